"""The one diagnostic that reads the test rows."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from diagwidgets import wording
from diagwidgets.arrays import Array, Floats, Ints, some
from diagwidgets.data.errors import DataError
from diagwidgets.diagnostics.findings.columns import leak
from diagwidgets.diagnostics.findings.finding import Finding
from diagwidgets.diagnostics.thresholds.curve import OperatingPoint, ThresholdCurve
from diagwidgets.evaluation.fit import constant_scores, final_fit
from diagwidgets.evaluation.intervals import (
    Estimate,
    contributions,
    effective_trials,
    loss_interval,
    mean_interval,
    share_interval,
    standard_error,
)
from diagwidgets.evaluation.matrices import final_fold, matrix
from diagwidgets.evaluation.metrics import METRICS, Metric, predicted_class
from diagwidgets.evaluation.setup import Setup

_TRIALS_PER_RARE_ROW = 4  # the most that a row of the rarest class may count for in an interval


@dataclass(frozen=True, repr=False)
class Evaluation:
    """The test score with its 95% interval, from ``Experiment.evaluate``.

    Attributes
    ----------
    value, low, high : float
        The metric on the test rows, and the ends of its interval.
    baseline : float
        The score of the best constant prediction.
    rows : int
        The number of test rows.
    point : OperatingPoint or None
        For two classes, the counts, precision and recall at the threshold.
    typical_miss : float or None
        Beside a squared error or R², the root mean squared error, in the target's units.
    looks : int
        How many times the test rows have been scored, this one included.
    tuned : bool
        Whether the model or threshold changed after an earlier look.
    leak : Finding or None
        A possible leak, which would make the score too good to be true.

    Examples
    --------
    >>> score = dw.Experiment(dw.datasets.noisy_curve(), degree=5).evaluate()
    >>> score.rows, score.looks, score.high < score.baseline
    (20, 1, True)
    """

    metric: Metric
    value: float
    low: float
    high: float
    baseline: float
    rows: int
    model: str
    point: OperatingPoint | None = None
    typical_miss: float | None = None
    looks: int = 1
    tuned: bool = False
    leak: Finding | None = None

    def to_frame(self) -> pd.DataFrame:
        """The score and, for two classes, precision, recall and F1.

        Returns
        -------
        DataFrame
            A row for each measure, with ``value``, ``low`` and ``high``.

        Examples
        --------
        >>> dw.Experiment(dw.datasets.shapes()).evaluate().to_frame().index.tolist()
        ['log_loss', 'precision', 'recall', 'f1']
        """
        found = {self.metric.name: Estimate(self.value, self.low, self.high)}
        if self.point is not None:
            found |= {name: self.point.interval(name) for name in ("precision", "recall", "f1")}
        return pd.DataFrame(list(found.values()), index=list(found))

    def __repr__(self) -> str:
        text = (
            f"Test {self.metric.label} is {Estimate(self.value, self.low, self.high)} on "
            f"{wording.count(self.rows, 'row')}; a constant scores {wording.number(self.baseline)}."
        )
        if self.typical_miss is not None:
            text += f" A typical miss is {wording.number(self.typical_miss)}."
        text += "" if self.point is None else f" {self.point}"
        text = text if self.leak is None else f"{self.leak} {text}"
        if self.point is not None and self.point.tp + self.point.fn == 0:
            text += (
                " No test row is positive, so this says nothing of how well positives are found."
            )
        if self.tuned:
            return (
                f"{text} Look {self.looks}: the model was tuned after a look, so this may flatter."
            )
        return text + f" Look {self.looks}." * (self.looks > 1)


def evaluate(setup: Setup, threshold: float) -> Evaluation:
    """Score the final fit on the test rows."""
    rows, metric = setup.split.test, setup.metric
    if len(rows) == 0:
        raise DataError(
            "There are no test rows. Pass some as test=, or set some aside, as with "
            "split=(0.6, 0.2, 0.2)."
        )
    y, groups = setup.data.target.y[rows], setup.data.strata(rows)[1]
    scores = final_fit(setup).scores(matrix(setup, final_fold(setup), rows), slice(None))[0]
    point, weights = None, some(setup.data.weights, rows)
    if setup.data.target.task == "binary":
        point = ThresholdCurve(y == 1, scores, weights, groups).at(threshold)
    score = score_interval(metric, y, scores, threshold, groups, weights)
    baseline = metric(
        y, constant_scores(setup, setup.split.fitted, len(rows)), setup.default_threshold, weights
    )
    miss, model = None, repr(setup.learner)
    if metric.from_mse is not None and metric != METRICS["rmse"]:
        miss = float(METRICS["rmse"](y, scores, threshold, weights))
    return Evaluation(
        metric, *score, float(baseline), len(rows), model, point, miss, leak=leak(setup)
    )


def score_interval(
    metric: Metric,
    y: Array,
    scores: Floats,
    threshold: float,
    groups: Ints | None,
    weights: Floats | None = None,
) -> Estimate:
    """A metric's value on these rows, with the kind of 95% interval that suits it."""
    value = float(metric(y, scores, threshold, weights))
    if metric == METRICS["misclassification"]:
        wrong = predicted_class(y, scores, threshold) != y
        return share_interval(value, effective_trials(wrong, weights, groups))
    if metric == METRICS["f1"] and scores.ndim == 1:
        return ThresholdCurve(y == 1, scores, weights, groups).at(threshold).interval("f1")
    if metric == METRICS["rmse"]:
        return Estimate(
            *np.sqrt(score_interval(METRICS["mse"], y, scores, threshold, groups, weights)).tolist()
        )
    each = contributions(metric, y, scores, threshold, groups, weights)
    if metric.source is not None:  # nothing is known of the range of the user's own metric
        return Estimate(value, *mean_interval(each)[1:])
    if metric.classification and metric.higher_is_better:
        return _like_a_share(value, standard_error(each), y, groups)
    ends = metric.from_shortfall(np.array(loss_interval(metric.shortfall(each))[1:]))
    return Estimate(value, float(ends.min()), float(ends.max()))


def _like_a_share(value: float, error: float, y: Array, groups: Ints | None) -> Estimate:
    """The interval for a score from 0 to 1, such as ROC AUC, treated as a share of n trials.

    Such a share p has variance p(1 − p)/n, so the standard error gives n. With few rows in the
    rarest class the standard error is often too small, so their number limits n.
    """
    units = np.arange(len(y)) if groups is None else groups
    counts = [len(np.unique(units[y == c])) for c in np.unique(y)]
    most = min(counts) * (len(counts) if len(counts) > 2 else 1)
    if not (0 < value < 1 and error > 0):
        return share_interval(value, most)
    return share_interval(value, min(value * (1 - value) / error**2, _TRIALS_PER_RARE_ROW * most))
