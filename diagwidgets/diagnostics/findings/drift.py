"""How the validation rows differ from the training rows, and how the error moves over time."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from diagwidgets import wording
from diagwidgets.arrays import Array, Floats, Ints
from diagwidgets.data.splitting.copies import codes_of
from diagwidgets.data.splitting.shuffles import cut, generator
from diagwidgets.diagnostics.findings.finding import DRIFT, Finding, named
from diagwidgets.diagnostics.verdict.evidence import Evidence
from diagwidgets.evaluation.fit import score, scored, validation_error
from diagwidgets.evaluation.held_out import unseen_scores
from diagwidgets.evaluation.metrics import Metric
from diagwidgets.evaluation.setup import Setup, cached
from diagwidgets.evaluation.squared import in_metric

_SAMPLE = 5000  # rows from each side
_BINS = 10
_LEAST = 0.1  # a smaller distance does not matter, however sure
_STREAM = 12


class Shift(NamedTuple):
    """How far one column has moved, from 0 to 1, and its typical value on each side."""

    distance: float
    p_value: float
    moved: bool
    train: Any
    validation: Any


class Span(NamedTuple):
    """The metric on one stretch of time, by a fit on earlier rows."""

    place: float  # its middle, as a share of the way through the training and validation rows
    value: float
    validation: bool  # if not, these are held-out training rows


@dataclass(frozen=True, repr=False)
class Drift:
    """How each column in use, and the target, differs from training to validation rows.

    Attributes
    ----------
    columns : dict
        By name, furthest first. ``distance`` is the share of validation rows that would have to
        change their level, or their tenth of the range, to match the training rows. ``moved`` says
        that it is at least 0.1 and beyond chance. ``train`` and ``validation`` are the medians, or
        the commonest levels.
    over_time : tuple
        For ordered rows, the metric on each stretch of time.

    Examples
    --------
    >>> exp = dw.Experiment(dw.datasets.auto_mpg().frame, "mpg", order_by="year")
    >>> "mpg" in exp.drift().moved
    True
    """

    metric: Metric
    columns: dict[Any, Shift]
    over_time: tuple[Span, ...]

    @property
    def moved(self) -> tuple[Any, ...]:
        """The names of the columns that have clearly moved, furthest first."""
        return tuple(name for name, shift in self.columns.items() if shift.moved)

    def to_frame(self) -> pd.DataFrame:
        """A row for each column, furthest first.

        Returns
        -------
        DataFrame

        Examples
        --------
        >>> import diagwidgets as dw
        >>> exp = dw.Experiment(dw.datasets.shapes())
        >>> exp.drift().to_frame().columns.tolist()
        ['distance', 'p_value', 'moved', 'train', 'validation']
        """
        names = pd.Index(list(self.columns), name="column", tupleize_cols=False)
        return pd.DataFrame(list(self.columns.values()), names)

    def __repr__(self) -> str:
        if not self.moved:
            return "No column differs beyond chance between training and validation rows."
        return f"From training to validation rows, {named(self.moved)} moved."


@cached(Setup.score_key)
def drift(setup: Setup) -> Drift:
    """Compare the first fold's training rows with its validation rows, or with all later ones."""
    data, rng = setup.data, generator(setup.seed, _STREAM)
    first = setup.split.folds[0]
    sides = first.train, first.validation if data.order is None else scored(setup).rows
    train, held = (rng.choice(rows, min(len(rows), _SAMPLE), replace=False) for rows in sides)
    rows, target = np.append(train, held), data.target
    # The rows of a group move together, so each group counts as one.
    worth = 1.0 if data.groups is None else len(np.unique(data.groups[rows])) / len(rows)
    columns = [data.columns[name] for name in setup.columns if name != data.ordered_by]
    every = {c.name: (c.values[rows], c.levels) for c in columns}
    every[target.name if data.target_column is None else data.target_column] = (
        target.y[rows],
        target.classes,
    )
    found = {n: _shift(*column, len(train), worth, len(every)) for n, column in every.items()}
    ranked = sorted(found.items(), key=lambda pair: (not pair[1].moved, -pair[1].distance))
    return Drift(setup.metric, dict(ranked), _over_time(setup))


def _shift(values: Array, levels: tuple[Any, ...], first: int, worth: float, tests: int) -> Shift:
    """Pearson's test on the column in bins. The ``first`` values are the training rows'."""
    from scipy.special import chdtrc

    if values.dtype == object:
        values, first = _familiar_words(values, first)
    if levels:
        common = np.bincount(values + 1)[values + 1] >= 10
        codes = codes_of(np.where(common, values, -2))
    else:
        known = np.sort(values[~np.isnan(values)])
        edges = known[:: len(known) // _BINS + 1]
        between = np.searchsorted(edges, values)
        codes = codes_of(np.where(np.isnan(values), -2, between))
    sides = np.split(codes, [first])
    counts = np.array([np.bincount(side, minlength=codes.max() + 1) for side in sides])
    shares = counts / counts.sum(axis=1, keepdims=True)
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / len(codes)
    statistic = worth * np.sum((counts - expected) ** 2 / expected)
    p = float(chdtrc(counts.shape[1] - 1, statistic)) if counts.shape[1] > 1 else 1.0
    distance = float(np.abs(shares[0] - shares[1]).sum() / 2)
    before, after = (_typical(side, levels) for side in np.split(values, [first]))
    return Shift(distance, p, distance >= _LEAST and p < 0.01 / tests, before, after)


def _familiar_words(texts: Array, first: int) -> tuple[Floats, int]:
    """The share of each text's words that half of the training texts hold; those are left out."""
    words = [text[:2000].casefold().split() for text in texts]
    known = {word for text in words[: first // 2] for word in text}
    shares = [sum(w in known for w in text) / max(len(text), 1) for text in words[first // 2 :]]
    return np.array(shares), first - first // 2


def _typical(values: Array, levels: tuple[Any, ...]) -> Any:
    if levels:
        return (None, *levels)[np.bincount(values + 1).argmax()]
    known = values[~np.isnan(values)]
    return float(np.median(known)) if len(known) else np.nan


def _over_time(setup: Setup) -> tuple[Span, ...]:
    if (order := setup.data.order) is None:
        return ()
    every, spans = np.sort(order[np.union1d(setup.split.train, scored(setup).rows)]), []
    parts = unseen_scores(setup), (scored(setup).rows, scored(setup).scores)
    for validation, part in enumerate(parts):
        if part is None:
            continue
        rows, scores = part
        count = int(np.clip(len(rows) // 30, 1, 8))
        by_time: Ints = np.argsort(order[rows], kind="stable")
        for at in filter(len, cut(by_time, [1 / count] * count, order[rows])):
            ends = [np.searchsorted(every, order[rows[at]], side) for side in ("left", "right")]
            place = float(np.mean(ends) / len(every))
            spans.append(Span(place, score(setup, rows[at], scores[at]), bool(validation)))
    return tuple(spans)


def mismatch(setup: Setup, evidence: Evidence | None) -> Finding | None:
    """Validation rows that score clearly worse than held-out training rows, and what moved."""
    if evidence is None or not evidence.mismatch:
        return None
    error, inner = validation_error(setup), float(in_metric(setup, evidence.unseen))
    moved, ordered = drift(setup).moved, setup.data.order is not None
    why = "No column moved, so how they bear on the target has changed."
    text = (
        f"Validation rows ({wording.number(error)}) score worse than held-out training rows "
        f"({wording.number(inner)}). {f'{named(moved)} moved.' if moved else why}"
    )
    advice = (
        "Train on recent rows, and refit often."
        if ordered
        else "Train on rows from the same source."
    )
    return Finding(DRIFT, text, advice, moved, (), error, inner)
