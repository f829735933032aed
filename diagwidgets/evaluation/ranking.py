"""Counts and areas from the scores of each class, sorted once."""

from dataclasses import dataclass
from typing import Any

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


def average_precision(positives: Ranked, negatives: Ranked) -> float:
    """Precision at each threshold, weighted by the recall gained there."""
    if not positives.total:
        return np.nan
    thresholds, tp = positives.steps()
    gained = tp - np.append(tp[1:], 0)
    return float(gained @ (tp / (tp + negatives.reaching(thresholds))) / positives.total)


def roc_auc(positives: Ranked, negatives: Ranked) -> float:
    """The chance that a positive outscores a negative; a tie counts half."""
    if not (positives.total and negatives.total):
        return np.nan
    thresholds, tp = positives.steps()
    above = (negatives.reaching(thresholds) + negatives.reaching(thresholds, strictly=True)) / 2
    return float(1 - (tp - np.append(tp[1:], 0)) @ above / positives.total / negatives.total)


def areas(positive: Bools, scores: Floats) -> dict[str, Floats]:
    """Both areas for each of many fits: ``scores`` is fits × rows."""
    rows, order = scores.shape[1], np.argsort(scores, axis=1)
    y = np.take_along_axis(positive, order, axis=1)
    # The rows that score less than each one are those before the first of its ties.
    below = np.zeros(scores.shape, dtype=np.intp)
    below[:, 1:] = (np.diff(np.sort(scores, axis=1)) > 0) * np.arange(1, rows)
    np.maximum.accumulate(below, axis=1, out=below)
    total = y.sum(axis=1)
    missed = np.take_along_axis(y.cumsum(axis=1) - y, below, axis=1)  # positives among those
    precision = (total[:, None] - missed) / (rows - below)
    lead = np.where(y, below - missed, -missed).sum(axis=1)  # pairs won, less pairs lost
    return {
        "average_precision": ratio((precision * y).sum(axis=1), total),
        "roc_auc": (1 + ratio(lead, total * (rows - total))) / 2,
    }


def ratio(top: Any, bottom: Any) -> Any:
    """top / bottom, with NaN where the bottom is 0."""
    return top / np.where(bottom == 0, np.nan, bottom)
