"""A few cells so far from the rest that they ruin the fit, or its score."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from diagwidgets import wording
from diagwidgets.arrays import Floats, Ints
from diagwidgets.data.errors import DataError
from diagwidgets.data.splitting.split import Fold
from diagwidgets.diagnostics.findings.best import by_loss, in_terms_of
from diagwidgets.diagnostics.findings.finding import OUTLIER, Finding
from diagwidgets.evaluation.fit import errors, scored, validation_error, validation_errors
from diagwidgets.evaluation.intervals import gain_interval
from diagwidgets.evaluation.matrices import check
from diagwidgets.evaluation.setup import Setup, cached
from diagwidgets.models import FitError

_FAR = 5  # times as far from the median as any ordinary value
_FEW = 0.02  # of the rows: more are a kind of row, and no slip
_HARM = 1.15  # times the loss, with the rows


class Cell(NamedTuple):
    """A far-off value, and the range of the others in its column."""

    column: Any
    row: int
    value: float
    low: float
    high: float


@cached(Setup.score_key)
def outlier(setup: Setup) -> Finding | None:
    """Far-off cells, if the model does clearly better without their rows."""
    cells = [c for c in _far_cells(setup) if c.column in (*setup.columns, _target(setup))]
    if not cells:
        return None
    rows, now = np.unique([cell.row for cell in cells]), by_loss(setup)
    if (clean := _without(now, rows)) is None:
        return None
    if not validation_error(now) > _HARM * validation_error(clean):
        return None
    kept = ~np.isin(scored(now).rows, rows)
    before = errors(now, scored(now).rows[kept], scored(now).scores[kept])
    sure = gain_interval(before - validation_errors(clean)).low > 0
    if not (sure or validation_error(now) > 2 * validation_error(clean)):
        return None
    error, without = validation_error(setup), validation_error(in_terms_of(clean, setup.metric))
    first, one = cells[0], len(rows) == 1
    more = f" So far off too: {_cells(cells[1:])}." if len(cells) > 1 else ""
    text = (
        f"{first.column!r} is {first.value:.6g} in row {first.row}, and otherwise from "
        f"{wording.number(first.low)} to {wording.number(first.high)}.{more} Without "
        f"{'that row' if one else f'those {len(rows):,} rows'}, validation {setup.metric.label} is "
        f"{wording.number(without)}, not {wording.number(error)}."
    )
    advice = f"Correct or blank the cell{'s' * (len(cells) > 1)}, or drop the row{'s' * (not one)}."
    columns = tuple(dict.fromkeys(cell.column for cell in cells))
    return Finding(
        OUTLIER, text, advice, columns, tuple(rows.tolist()), error, without, decisive=True
    )


def _cells(cells: list[Cell]) -> str:
    shown = ", ".join(f"{cell.column!r} in row {cell.row}" for cell in cells[:2])
    return shown + f" and {len(cells) - 2:,} more" * (len(cells) > 2)


def _target(setup: Setup) -> Any:
    data = setup.data
    return data.target.name if data.target_column is None else data.target_column


@cached(lambda setup: setup.split)
def _far_cells(setup: Setup) -> list[Cell]:
    """Among all but the test rows, the furthest first."""
    data, rows = setup.data, np.append(setup.split.train, setup.split.validation)
    columns = {name: c.values for name, c in data.columns.items() if c.kind == "number"}
    columns |= {} if data.target.classes else {_target(setup): data.target.y}
    cells = [cell for name, values in columns.items() for cell in _far(name, values[rows], rows)]
    return sorted(cells, key=lambda cell: (cell.high - cell.low) / abs(cell.value - cell.low))


def _far(name: Any, values: Floats, rows: Ints) -> list[Cell]:
    """The few values beyond a wide, empty stretch. A long tail has no such stretch."""
    known = ~np.isnan(values)
    values, rows = values[known], rows[known]
    if len(values) < 15:
        return []
    distance = np.abs(values - np.median(values[:: len(values) // 1000 + 1]))
    most = max(int(_FEW * len(values)), 2)
    top = np.sort(np.partition(distance, -most - 1)[-most - 1 :])
    jumps = np.flatnonzero((top[1:] > _FAR * top[:-1]) & (top[:-1] > 0))
    if len(jumps) == 0:
        return []
    far = distance > top[jumps[0]]
    low, high = float(values[~far].min()), float(values[~far].max())
    found = zip(rows[far].tolist(), values[far].tolist(), strict=True)
    return [Cell(name, row, value, low, high) for row, value in found]


def _without(setup: Setup, rows: Ints) -> Setup | None:
    """The Setup with these rows in no part of the split; None if it cannot do without them."""
    split, y = setup.split, setup.data.target.y
    folds = tuple(Fold(*(part[~np.isin(part, rows)] for part in fold)) for fold in split.folds)
    if any(min(map(len, fold)) < 2 or np.ptp(y[fold.train]) == 0 for fold in folds):
        return None
    clean = replace(setup, split=replace(split, folds=folds))
    try:
        check(clean)
        scored(clean)
    except (DataError, FitError):
        return None
    return clean
