"""Precision and recall at every threshold, and the best threshold for a purpose."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from diagwidgets import wording
from diagwidgets.arrays import Array, Bools, Floats, Ints
from diagwidgets.diagnostics.thresholds.goals import Goal
from diagwidgets.diagnostics.thresholds.rounding import written
from diagwidgets.evaluation import ranking
from diagwidgets.evaluation.intervals import Estimate, effective_trials, share_interval
from diagwidgets.evaluation.ranking import Ranked, ratio

_MANY_ROWS = 50_000  # beyond this, it pays not to sort the scores that cannot matter
_UNSORTED_SHARE = 0.8  # of the scores: the lowest, among which the best threshold seldom lies
_SAMPLE = 1000  # scores from which that quantile is estimated


@dataclass(frozen=True, repr=False)
class OperatingPoint:
    """The confusion counts at a threshold (or, as arrays, at many). 0/0 is NaN.

    Attributes
    ----------
    threshold : float or ndarray
        A row is predicted positive when its score is at least this.
    tp, fp, fn, tn : number or ndarray
        The count, or weight, of true and false positives, and of false and true negatives.
    precision, recall, f1, accuracy : float or ndarray
        What follows from the counts.
    as_good : (float, float) or None
        For a point from ``best``, the range of thresholds that are as good within noise.

    Examples
    --------
    >>> curve = dw.Predictions([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8]).thresholds()
    >>> point = curve.at(0.5)
    >>> point.tp, point.fn, point.recall
    (1, 1, 0.5)
    """

    threshold: Any
    tp: Any
    fp: Any
    fn: Any
    tn: Any
    curve: "ThresholdCurve" = field(compare=False)
    goal: Goal | None = field(default=None, compare=False)

    @property
    def precision(self) -> Any:
        """Of the rows predicted positive, the share that are."""
        return _plain(ratio(self.tp, self.tp + self.fp))

    @property
    def recall(self) -> Any:
        """Of the positive rows, the share that are found."""
        return _plain(ratio(self.tp, self.tp + self.fn))

    @property
    def f1(self) -> Any:
        """2PR / (P + R); 0 when there are positives and none is found."""
        return _plain(ratio(2 * self.tp, 2 * self.tp + self.fp + self.fn))

    @property
    def accuracy(self) -> Any:
        """The share of all rows that are right."""
        return _plain(ratio(self.tp + self.tn, self.tp + self.tn + self.fp + self.fn))

    @property
    def written(self) -> str:
        """The threshold in few digits, but enough to give these same counts if typed back."""
        return self.curve.written(self.threshold)

    def interval(self, name: str) -> Estimate:
        """A measure with its 95% interval.

        Parameters
        ----------
        name : {"precision", "recall", "f1", "accuracy"}
            The measure.

        Returns
        -------
        Estimate

        Examples
        --------
        >>> curve = dw.Predictions([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8]).thresholds()
        >>> curve.at(0.5).interval("recall")
        0.500 (0.0126 to 0.987)
        """
        if name not in _TRIALS:
            raise ValueError(f"No interval for {name!r}. {wording.choices(name, _TRIALS)}")
        return self.curve.interval(self, name)

    @property
    def as_good(self) -> tuple[float, float] | None:
        """From ``best``: the lowest and highest thresholds that are as good within noise."""
        return None if self.goal is None else _as_good(self.goal, self)

    def to_frame(self) -> pd.DataFrame:
        """One row per threshold.

        Returns
        -------
        DataFrame
            The threshold, the four counts and the four measures.

        Examples
        --------
        >>> curve = dw.Predictions([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8]).thresholds()
        >>> curve.at([0.2, 0.5]).to_frame()["recall"].tolist()
        [1.0, 0.5]
        """
        names = ("threshold", "tp", "fp", "fn", "tn", *_TRIALS)
        return pd.DataFrame({name: np.atleast_1d(getattr(self, name)) for name in names})

    def __repr__(self) -> str:
        if np.ndim(self.threshold):
            return f"Counts at {wording.count(len(self.threshold), 'threshold')}."
        text = (
            f"At threshold {self.written}, precision is "
            f"{self.interval('precision')}, recall {self.interval('recall')} and F1 "
            f"{self.interval('f1')}."
        )
        if (span := self.as_good) and span[0] < span[1]:
            low, high = map(self.curve.written, span)
            text += f" Thresholds from {low} to {high} are as good within noise."
        return text


# Each measure is a share of hits among trials: (the cells that are hits, those that are misses).
# F1 is 2J / (1 + J), where J is tp's share of tp + fp + fn.
_TRIALS = {
    "precision": (("tp",), ("fp",)),
    "recall": (("tp",), ("fn",)),
    "f1": (("tp",), ("fp", "fn")),
    "accuracy": (("tp", "tn"), ("fp", "fn")),
}


@dataclass(frozen=True, eq=False, repr=False)
class ThresholdCurve:
    """Precision and recall at every threshold, from ``Predictions.thresholds``.

    A row is predicted positive when its score is at least the threshold.

    Attributes
    ----------
    thresholds : ndarray
        Every distinct score, ascending.
    average_precision, roc_auc : float
        The areas under the precision–recall curve and the ROC curve.
    prevalence : float
        The share of rows that are positive.

    Examples
    --------
    >>> curve = dw.Predictions([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8]).thresholds()
    >>> round(curve.average_precision, 2), curve.roc_auc
    (0.83, 0.75)
    """

    is_positive: Bools
    scores: Floats
    weights: Floats | None = None
    groups: Ints | None = None
    negative_scale: float = 1  # what each negative counts for, to restate the prevalence

    @cached_property
    def positives(self) -> Ranked:
        """The positive rows' scores, sorted."""
        return ranking.rank(self.scores, self.is_positive, self.weights)

    @cached_property
    def negatives(self) -> Ranked:
        """The negative rows' scores, sorted."""
        ranked = ranking.rank(self.scores, ~self.is_positive, self.weights)
        if self.negative_scale == 1:
            return ranked
        tail = np.arange(len(ranked.scores), -1, -1) if ranked.tail is None else ranked.tail
        return Ranked(ranked.scores, tail * self.negative_scale)

    @cached_property
    def thresholds(self) -> Floats:
        """Every distinct score, ascending."""
        distinct = np.union1d(self.positives.scores, self.negatives.scores)
        distinct.flags.writeable = False
        return distinct

    @cached_property
    def average_precision(self) -> float:
        """The area under the stepped precision–recall curve."""
        return float(
            ranking.average_precision(ranking.steps_of_one(self.positives, self.negatives))
        )

    @cached_property
    def roc_auc(self) -> float:
        """The area under the ROC curve."""
        return float(ranking.roc_auc(ranking.steps_of_one(self.positives, self.negatives)))

    @property
    def prevalence(self) -> float:
        """The share of rows that are positive."""
        return float(self.positives.total / (self.positives.total + self.negatives.total))

    def at(self, threshold: Any) -> OperatingPoint:
        """The counts at a threshold, or at each of an array of them.

        Parameters
        ----------
        threshold : float or array-like
            A row is predicted positive when its score is at least this.

        Returns
        -------
        OperatingPoint

        Examples
        --------
        >>> curve = dw.Predictions([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8]).thresholds()
        >>> curve.at(0.4).precision
        0.5
        """
        if np.asarray(threshold).dtype.kind not in "iuf" or np.isnan(threshold).any():
            raise ValueError(f"The threshold must be a number; got {threshold!r}.")
        tp = self.positives.reaching(threshold)
        return self._point(np.asarray(threshold, float), tp, self.negatives)

    def written(self, threshold: float) -> str:
        """A threshold in as few digits, from three, as keep every row on its side of it.

        Parameters
        ----------
        threshold : float
            The exact value.

        Returns
        -------
        str

        Examples
        --------
        >>> curve = dw.Predictions([0, 1], [0.12341, 0.12378]).thresholds()
        >>> curve.written(0.12378)
        '0.1237'
        """
        return written(threshold, self.positives.scores, self.negatives.scores)

    def _point(self, threshold: Floats, tp: Any, negatives: Ranked) -> OperatingPoint:
        fp = negatives.reaching(threshold)
        counts = tp, fp, self.positives.total - tp, negatives.total - fp
        tp, fp, fn, tn = map(_plain, counts)
        return OperatingPoint(_plain(threshold), tp, fp, fn, tn, self)

    def best(
        self,
        *,
        beta: float | None = None,
        min_precision: float | None = None,
        min_recall: float | None = None,
        fp_cost: float | None = None,
        fn_cost: float | None = None,
    ) -> OperatingPoint:
        """The best of all thresholds: by F1, unless another goal is given. Ties go to the highest.

        Parameters
        ----------
        beta : float, optional
            Maximise F-beta, in which recall counts beta times as much as precision.
        min_precision : float, optional
            Maximise recall, keeping precision at least this.
        min_recall : float, optional
            Maximise precision, keeping recall at least this.
        fp_cost, fn_cost : float, optional
            The costs of one false alarm and one miss. Give both, to minimise the total.

        Returns
        -------
        OperatingPoint

        Raises
        ------
        ValueError
            If no threshold reaches ``min_precision`` or ``min_recall``.

        Examples
        --------
        >>> curve = dw.Predictions([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8]).thresholds()
        >>> curve.best().threshold, curve.best(min_precision=1).threshold
        (0.35, 0.8)
        """
        goal = Goal(beta, min_precision, min_recall, fp_cost, fn_cost)
        plain = self.weights is None and self.negative_scale == 1
        if plain and len(self.scores) > _MANY_ROWS and "negatives" not in vars(self):
            floor, negatives = self._high_negatives()
            found = self._best(goal, negatives)
            if found is not None and found.threshold >= floor:
                return found
        if (found := self._best(goal, self.negatives)) is None:
            scores = self.positives.scores
            most = wording.number(self.at(scores).precision.max(initial=0))
            why = (
                f"the highest precision is {most}" if len(scores) else "there are no positive rows"
            )
            raise ValueError(f"No threshold meets that floor: {why}.")
        return found

    def _best(self, goal: Goal, negatives: Ranked) -> OperatingPoint | None:
        """Try only the positives' scores: lowering the threshold past a negative gains nothing."""
        thresholds, tp = self.positives.steps()
        highest = max(thresholds[-1:].tolist() + negatives.scores[-1:].tolist())
        thresholds = np.append(thresholds, np.nextafter(highest, np.inf))[::-1]  # or say no to all
        tp = np.append(tp, 0)[::-1]
        merit = goal.merit(tp, negatives.reaching(thresholds), self.positives.total)
        k = merit.argmax()
        point = self._point(thresholds[k], tp[k], negatives)
        return replace(point, goal=goal) if merit[k] > -np.inf else None

    def _high_negatives(self) -> tuple[float, Ranked]:
        """A high score, the floor, and the negatives with only those that reach it sorted.

        The rest are put at −∞. Thresholds below the floor then look better than they are, and
        those above it are exact. So if the best threshold is above the floor, it is the true best.
        """
        sample = self.scores[:: len(self.scores) // _SAMPLE]
        floor = float(np.quantile(sample, _UNSORTED_SHARE, method="lower"))
        high = ranking.rank(self.scores, (self.scores >= floor) & ~self.is_positive).scores
        tail: Array = np.arange(len(high) + 1, -1, -1)
        tail[0] = len(self.scores) - self.positives.total
        return floor, Ranked(np.append(-np.inf, high), tail)

    def for_prevalence(self, prevalence: float) -> "ThresholdCurve":
        """The curve if this share of rows were positive: recall stays, and precision moves.

        Parameters
        ----------
        prevalence : float
            Above 0 and below 1.

        Returns
        -------
        ThresholdCurve

        Examples
        --------
        >>> curve = dw.Predictions([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8]).thresholds()
        >>> round(curve.for_prevalence(0.1).at(0.4).precision, 2)
        0.1
        """
        if not (isinstance(prevalence, Real) and 0 < prevalence < 1):
            raise ValueError(f"prevalence must be above 0 and below 1; got {prevalence!r}.")
        if not 0 < self.prevalence < 1:
            raise ValueError("Restating the prevalence needs rows of both classes.")
        odds = self.positives.total / self.negatives.total * self.negative_scale
        return replace(self, negative_scale=float(odds * (1 - prevalence) / prevalence))

    def interval(self, point: OperatingPoint, name: str) -> Estimate:
        """See ``OperatingPoint.interval``."""
        scale, value = self.negative_scale, getattr(point, name)
        if scale != 1 and name == "accuracy":
            return Estimate(value, np.nan, np.nan)
        if scale != 1 and name == "f1":
            both = np.array([self.interval(point, n)[1:] for n in ("precision", "recall")])
            return Estimate(value, *ratio(2 * both.prod(axis=0), both.sum(axis=0)).tolist())
        seen = {"tp": point.tp, "fn": point.fn, "fp": point.fp / scale, "tn": point.tn / scale}
        hits, misses = (sum(seen[cell] for cell in cells) for cells in _TRIALS[name])
        trials = hits + misses
        if self.weights is not None or self.groups is not None:
            trials = self._effective_trials(point.threshold, name)
        ends = np.array(share_interval(float(ratio(hits, hits + misses)), trials)[1:])
        if name == "f1":
            ends = 2 * ends / (1 + ends)
        elif name == "precision":
            ends = ends / (ends + (1 - ends) * scale)
        return Estimate(value, *ends.tolist())

    def row_worth(self, threshold: float) -> float:
        """The weight of one independent observation: 1, unless rows are weighted or grouped."""
        if self.weights is None and self.groups is None:
            return 1.0
        return float(self.positives.total / max(self._effective_trials(threshold, "recall"), 1))

    def _effective_trials(self, threshold: float, name: str) -> float:
        said, real = self.scores >= threshold, self.is_positive
        cells = {"tp": said & real, "fp": said & ~real, "fn": ~said & real, "tn": ~said & ~real}
        hit, miss = (np.any([cells[cell] for cell in part], axis=0) for part in _TRIALS[name])
        rows = hit | miss
        weights, groups = (None if a is None else a[rows] for a in (self.weights, self.groups))
        return effective_trials(hit[rows], weights, groups)

    def to_frame(self) -> pd.DataFrame:
        """One row per distinct score.

        Returns
        -------
        DataFrame
            The threshold, the four counts, precision, recall, F1 and accuracy.

        Examples
        --------
        >>> curve = dw.Predictions([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8]).thresholds()
        >>> curve.to_frame()["fp"].tolist()
        [2, 1, 1, 0]
        """
        return self.at(self.thresholds).to_frame()

    def __repr__(self) -> str:
        return (
            f"{wording.count(len(self.scores), 'row')}, {wording.percent(self.prevalence)} "
            f"positive: average precision {wording.number(self.average_precision)}, "
            f"ROC AUC {wording.number(self.roc_auc)}."
        )


def _as_good(goal: Goal, best: OperatingPoint) -> tuple[float, float]:
    """The lowest and highest thresholds whose merit is within two standard errors of the best.

    Two thresholds differ only by the rows between them, so those alone carry the noise.
    """
    curve, free, positives = best.curve, goal.without_floor(), best.curve.positives.total
    every = curve.at(np.union1d(curve.thresholds, [best.threshold]))
    top, nudge = goal.merit(best.tp, best.fp, positives), 1e-6 * positives
    per_tp = free.merit(best.tp + nudge, best.fp, positives) - top
    per_fp = free.merit(best.tp, best.fp + nudge, positives) - top
    tp, fp = every.tp - best.tp, every.fp - best.fp
    loss, tp, fp = -(per_tp * tp + per_fp * fp), np.abs(tp), np.abs(fp)
    # A few rows that happen to be of one class would understate the variance. So it is at least
    # what these rows would have if the two thresholds were equally good.
    seen = per_tp**2 * tp + per_fp**2 * fp * curve.negative_scale
    variance = np.maximum(seen, np.abs(per_tp * per_fp) * (tp * curve.negative_scale + fp))
    error = np.sqrt(variance * curve.row_worth(best.threshold))
    allowed = goal.merit(every.tp, every.fp, positives) > -np.inf
    close = every.threshold[(loss <= 2 * error) & allowed]
    return float(close[0]), float(close[-1])


def _plain(value: Array) -> Any:
    """A Python number for one value, and the array for many."""
    return np.asarray(value).item() if np.ndim(value) == 0 else value
