"""Columns from which the target can be read off: one alone, or a few by a formula.

No model is fitted here, so it is cheap. The "leak" finding confirms each suspect with a refit.
"""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from diagwidgets.arrays import Array, Floats, Ints
from diagwidgets.data.data import Data
from diagwidgets.data.splitting.copies import codes_of

NEARLY = 0.03  # of the target's variation: a suspect leaves no more than this unexplained
EXACT = 0.001  # and a formula, no more than this
_SAMPLE = 2000  # training rows that are read
_MOST_NUMBERS = 150  # of a wider table, formulas use those most related to the target
_MOST_TERMS = 6
_MOST_FORMULAS = 3


class Suspect(NamedTuple):
    """Columns that together give the target, and whether they do so all but exactly."""

    columns: tuple[Any, ...]
    exact: bool


def suspects(data: Data, train: Ints, names: Sequence[Any]) -> list[Suspect]:
    """The sets of these columns that give the target away, on these training rows.

    A strong cause explains nearly all of the target too, but then the other columns explain only
    what it leaves. Beside a leak they explain much, and add nothing.
    """
    rows = _independent_rows(data, train)
    names = [n for n in names if data.columns[n].kind != "text" and n != data.ordered_by]
    if len(data.usable) < 2 or len(rows) < 20 or np.ptp(y := data.target.y[rows]) == 0:
        return []
    classify = data.classes is not None
    ranks = y if classify else pd.Series(y).rank().to_numpy()
    values = {name: data.columns[name].values[rows] for name in names}
    left = {name: _left_by(column, ranks, classify) for name, column in values.items()}
    found = {(name,): share for name, share in left.items() if share < NEARLY}
    numbers = [n for n in names if data.columns[n].kind != "category" and (n,) not in found]
    numbers = sorted(numbers, key=left.__getitem__)[:_MOST_NUMBERS]
    for _ in range(_MOST_FORMULAS):
        if len(numbers) < 2:
            break
        x = np.column_stack([values[name] for name in numbers])
        share, terms = min(_formulas(x, y, ranks, classify), default=(1.0, ()))
        if share >= NEARLY:
            break
        found[tuple(n for n in names if n in [numbers[j] for j in terms])] = share
        numbers = [name for j, name in enumerate(numbers) if j not in terms]
    if not found:
        return []
    rest = [name for name in names if not any(name in columns for columns in found)]
    others = max((_explained(values[name], ranks, classify) for name in rest), default=0.0)
    others += any(column.kind == "text" for column in data.columns.values())  # words surely do
    kept = []
    for columns, share in found.items():
        exact = len(columns) == 1 if classify else share < EXACT
        if exact or others > 2 * share:
            kept.append(Suspect(columns, exact))
    return kept


def _independent_rows(data: Data, train: Ints) -> Ints:
    """A shuffled sample, with one row of each group: a group's rows give each other away."""
    size = min(len(train), _SAMPLE * (1 if data.groups is None else 20))
    rows = np.random.default_rng(0).choice(train, size, replace=False)
    if data.groups is not None:
        first = np.sort(np.unique(data.groups[rows], return_index=True)[1])
        rows = rows[first] if len(first) >= 50 else rows
    return rows[:_SAMPLE]


def _left_by(values: Array, y: Array, classify: bool) -> float:
    """How much rows that are neighbours in ``values`` differ in y, as a share of how any two do.

    y holds classes, or for regression ranks.
    """
    order = np.argsort(values)
    codes = codes_of(values[order])
    common = np.bincount(codes)[codes] >= 5
    # From one common value to the next y may change: each value can have an answer of its own.
    border = (np.diff(codes) != 0) & common[1:] & common[:-1]
    every = np.diff(y[order])
    steps = every[~border]
    if classify:
        counts = np.bincount(y)
        by_chance = len(steps) * (1 - np.sum((counts / len(y)) ** 2))
        needed = max(int(np.count_nonzero(counts) - 1 - np.count_nonzero(every[border])), 0)
        return float((np.count_nonzero(steps) - needed) / by_chance) if by_chance >= 6 else 1.0
    # Neighbouring ranks differ by 1 at best; any two differ by 2σ² in the square, on average.
    return float((np.mean(steps**2) - 1) / (2 * y.var()))


def _explained(values: Array, y: Array, classify: bool) -> float:
    """The share of y's variance that a column in a few bins explains, less what luck could."""
    codes = codes_of(values)
    if values.dtype.kind == "f" and codes.max() >= 8:
        codes = codes_of(np.searchsorted(np.sort(values)[len(y) // 5 :: len(y) // 5], values))
    target = np.eye(y.max() + 1)[y] if classify else y[:, None]
    target, counts = target - target.mean(axis=0), np.bincount(codes)
    between = sum(np.sum(np.bincount(codes, column) ** 2 / counts) for column in target.T)
    luck = (len(counts) + 6 * np.sqrt(2 * len(counts))) / len(y)
    return float(between / np.sum(target**2) - luck)


def _formulas(
    x: Floats, y: Array, ranks: Array, classify: bool
) -> Iterator[tuple[float, tuple[int, ...]]]:
    """Sums and products of columns of x that come near y: the share that each leaves, its terms."""
    if classify and y.max() > 1:
        return
    with np.errstate(all="ignore"):  # a row with no logarithm counts as a gap
        forms = [(x, y.astype(float))]
        if not classify:
            forms += [(np.log(x), np.log(y)), (x, np.exp(y - y.max()))][: 1 + (np.ptp(y) < 15)]
        for i, (terms, total) in enumerate(forms):
            left = _left_by_pairs(terms, total)
            a, b = divmod(int(left.argmin()), len(left))
            if left[a, b] == 1:
                continue
            if not classify:
                yield (float(left[a, b]), (a, b)) if left[a, b] < EXACT else _longer(terms, total)
                yield float(left[a, b]) if i == 0 else 1.0, (a, b)
            if i == 0 and left[a, b] < 0.8:  # y may be a step or a curve of such a formula
                for both in (x[:, a] + x[:, b], x[:, a] - x[:, b], x[:, a] / x[:, b]):
                    yield _left_by(both, ranks, classify), (a, b)


def _standardised(x: Floats) -> Floats:
    """Each column with mean 0 and deviation 1; NaN for a gap, and throughout a constant column."""
    known = np.isfinite(x)
    z, count = np.where(known, x, 0), known.sum(axis=0)
    z = z / np.abs(z).max(axis=0)
    z = (z - z.sum(axis=0) / count) * known
    return np.where(known, z / np.sqrt((z * z).sum(axis=0) / count), np.nan)


def _left_by_pairs(x: Floats, y: Floats) -> Floats:
    """columns × columns: 1 − R² of least squares on each pair, over the rows that have both."""
    x, y = _standardised(x), _standardised(y)
    known = (~np.isnan(x) & ~np.isnan(y)[:, None]).astype(float)
    x, y = np.nan_to_num(x) * known, np.nan_to_num(y)[:, None] * known
    n = known.T @ known
    mean, mean_y = x.T @ known / n, y.T @ known / n
    variance, variance_y = (x * x).T @ known / n - mean**2, (y * y).T @ known / n - mean_y**2
    r = ((x * y).T @ known / n - mean * mean_y) / np.sqrt(variance * variance_y)
    between = (x.T @ x / n - mean * mean.T) / np.sqrt(variance * variance.T)
    left = 1 - (r**2 + r.T**2 - 2 * r * r.T * between) / (1 - between**2)
    sound = (n >= max(len(x) / 2, 20)) & (between**2 < 1 - 1e-9) & np.isfinite(left)
    return np.where(sound, left, 1.0)


def _longer(x: Floats, y: Floats) -> tuple[float, tuple[int, ...]]:
    """A sum of a few columns that is exactly y, if least squares on all of them finds one."""
    x, y = _standardised(x), _standardised(y)
    full = np.flatnonzero(np.isnan(x).mean(axis=0) < 0.02)
    rows = ~np.isnan(x[:, full]).any(axis=1) & ~np.isnan(y)
    if len(full) < 3 or rows.sum() < 3 * len(full) + 20:
        return 1.0, ()
    x, y = np.column_stack([x[rows][:, full], np.ones(rows.sum())]), y[rows]
    weights = np.linalg.solve(x.T @ x + 1e-9 * len(y) * np.eye(x.shape[1]), x.T @ y)
    left, terms = float(np.var(y - x @ weights) / y.var()), full[np.abs(weights[:-1]) > 0.01]
    exact = left < EXACT**2 and len(terms) <= min(_MOST_TERMS, len(full) - 1)
    return (left, tuple(terms.tolist())) if exact else (1.0, ())
