"""Counts and areas from the scores of each class, sorted once."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from diagwidgets.arrays import Array, Bools, Floats


@dataclass(frozen=True, eq=False)
class Ranked:
    """One class's scores, ascending. ``tail[i]`` is the weight from position i on."""

    scores: Floats
    tail: Floats | None = None  # None: every row weighs 1

    @property
    def total(self) -> Any:
        """The number, or weight, of rows."""
        return len(self.scores) if self.tail is None else self.tail[0]

    def reaching(self, thresholds: Any, strictly: bool = False) -> Any:
        """The number, or weight, of rows that score at least each threshold."""
        first = np.searchsorted(self.scores, thresholds, "right" if strictly else "left")
        return len(self.scores) - first if self.tail is None else self.tail[first]

    def steps(self) -> tuple[Floats, Array]:
        """The distinct scores, and what ``reaching`` gives for them."""
        new = np.ones(len(self.scores), dtype=bool)
        new[1:] = self.scores[1:] != self.scores[:-1]
        first = np.flatnonzero(new)
        reaching = len(self.scores) - first if self.tail is None else self.tail[first]
        return self.scores[first], reaching


def rank(scores: Floats, chosen: Bools, weights: Floats | None = None) -> Ranked:
    """Sort the chosen rows' scores. Sorting values is several times faster than argsort."""
    scores = np.compress(chosen, scores)
    if weights is None:
        scores.sort()
        return Ranked(scores)
    order = np.argsort(scores)
    return Ranked(scores[order], np.append(np.cumsum(weights[chosen][order][::-1])[::-1], 0.0))


class Steps(NamedTuple):
    """The counts at each threshold where recall rises. Arrays are (fits ×) thresholds."""

    gained: Array  # the positives that score just this; a step that gains none changes no area
    tp: Array
    fp: Array
    fp_above: Callable[[], Array]  # the negatives that score more. Only ROC AUC pays to count them.
    positives: Any
    negatives: Any


def average_precision(steps: Steps) -> Any:
    """Precision at each threshold, weighted by the recall gained there."""
    return ratio(np.vecdot(steps.gained, steps.tp / (steps.tp + steps.fp)), steps.positives)


def roc_auc(steps: Steps) -> Any:
    """The chance that a positive outscores a negative; a tie counts half."""
    lost = np.vecdot(steps.gained, steps.fp + steps.fp_above()) / 2
    return 1 - ratio(lost, steps.positives * steps.negatives)


def steps_of_one(positives: Ranked, negatives: Ranked) -> Steps:
    """One fit's steps, by binary search: the quicker way for many rows."""
    thresholds, tp = positives.steps()
    gained, fp = tp - np.append(tp[1:], 0), negatives.reaching(thresholds)
    fp_above = partial(negatives.reaching, thresholds, strictly=True)
    return Steps(gained, tp, fp, fp_above, positives.total, negatives.total)


def steps_of_many(positive: Bools, scores: Floats) -> Steps:
    """Many fits' steps, one for each row: the quicker way for few rows. Both are fits × rows."""
    rows, order = scores.shape[1], np.argsort(scores, axis=1)[:, ::-1]
    gained = np.take_along_axis(positive, order, axis=1)  # highest score first
    # Among the first 0, 1, 2, … rows, so many are positive.
    found = np.zeros((len(scores), rows + 1), dtype=np.intp)
    np.cumsum(gained, axis=1, out=found[:, 1:])
    # Tied rows move together: count up to the start of their run, or through its end.
    starts = np.ones(found.shape, dtype=bool)
    ordered = np.sort(scores, axis=1)[:, ::-1]
    starts[:, 1:-1] = ordered[:, 1:] != ordered[:, :-1]
    misses = np.arange(rows + 1) - found

    def through_ties(counts: Array) -> Array:
        return np.minimum.accumulate(np.where(starts, counts, rows)[:, :0:-1], axis=1)[:, ::-1]

    def fp_above() -> Array:
        return np.maximum.accumulate((starts * misses)[:, :-1], axis=1)

    tp, fp = found[:, 1:], misses[:, 1:]
    if not starts.all():
        tp, fp = through_ties(found), through_ties(misses)
    return Steps(gained, tp, fp, fp_above, found[:, -1], misses[:, -1])


def ratio(top: Any, bottom: Any) -> Any:
    """top / bottom, with NaN where the bottom is 0."""
    return top / np.where(bottom == 0, np.nan, bottom)
