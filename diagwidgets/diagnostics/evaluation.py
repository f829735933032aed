"""The one diagnostic that reads the test rows."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from diagwidgets import wording
from diagwidgets.arrays import Array, Floats, Ints
from diagwidgets.data.errors import DataError
from diagwidgets.diagnostics.design import final_fold, matrix
from diagwidgets.diagnostics.fit import constant_scores, fit
from diagwidgets.diagnostics.metrics import METRICS, Metric, predicted_class
from diagwidgets.diagnostics.setup import Setup
from diagwidgets.diagnostics.thresholds import OperatingPoint, ThresholdCurve
from diagwidgets.diagnostics.uncertainty import (
    Estimate,
    contributions,
    effective_trials,
    mean_interval,
    share_interval,
    standard_error,
)


@dataclass(frozen=True, repr=False)
class Evaluation:
    """The test score with its 95% interval.

    Attributes
    ----------
    baseline : the score of the best constant prediction.
    looks : how many times the test rows have been scored, this one included.
    tuned : whether the model or threshold changed after an earlier look.
    point : for two classes, the counts, precision and recall at the threshold.
    """

    metric: Metric
    value: float
    low: float
    high: float
    baseline: float
    rows: int
    model: str
    point: OperatingPoint | None = None
    looks: int = 1
    tuned: bool = False

    def to_frame(self) -> pd.DataFrame:
        """The score and, for two classes, precision, recall and F1."""
        found = {self.metric.name: Estimate(self.value, self.low, self.high)}
        if self.point is not None:
            found |= {name: self.point.interval(name) for name in ("precision", "recall", "f1")}
        return pd.DataFrame(list(found.values()), index=list(found))

    def __repr__(self) -> str:
        text = (
            f"Test {self.metric.label} is {Estimate(self.value, self.low, self.high)} on "
            f"{wording.count(self.rows, 'row')}; a constant scores {wording.number(self.baseline)}."
        )
        text += "" if self.point is None else f" {self.point}"
        if self.tuned:
            return (
                f"{text} Look {self.looks}: the model was tuned after a look, so this may flatter."
            )
        return text + f" Look {self.looks}." * (self.looks > 1)


def evaluate(setup: Setup, threshold: float) -> Evaluation:
    """Score the final fit on the test rows."""
    rows, metric = setup.split.test, setup.metric
    if len(rows) == 0:
        raise DataError("There are no test rows. Set some aside, as with split=(0.6, 0.2, 0.2).")
    y, groups = setup.data.target.y[rows], setup.data.strata(rows)[1]
    scores = fit(setup).fits.scores(matrix(setup, final_fold(setup), rows), slice(None))[0]
    point = None
    if setup.data.target.task == "binary":
        point = ThresholdCurve(y == 1, scores, None, groups).at(threshold)
    if point is not None and metric.name == "f1":
        score = point.interval("f1")
    else:
        score = _interval(metric, y, scores, threshold, groups)
    baseline = metric(y, constant_scores(setup, setup.split.fitted, len(rows)), setup.cut)
    return Evaluation(metric, *score, float(baseline), len(rows), repr(setup.model), point)


def _interval(
    metric: Metric, y: Array, scores: Floats, cut: float, groups: Ints | None
) -> Estimate:
    value = float(metric(y, scores, cut))
    if metric is METRICS["misclassification"]:
        wrong = predicted_class(y, scores, cut) != y
        return share_interval(value, effective_trials(wrong, None, groups))
    if metric is METRICS["rmse"]:
        return Estimate(*np.sqrt(_interval(METRICS["mse"], y, scores, cut, groups)).tolist())
    each = contributions(metric, y, scores, cut, groups)
    if metric.classification and metric.higher_is_better and metric.source is None:
        # A share-like score: as sure as its spread says, but never surer than its rarest class.
        counts = np.bincount(y)
        most = counts[counts > 0].min() * (1 if scores.ndim == 1 else len(counts))
        by_spread = value * (1 - value) / max(standard_error(each) ** 2, 1e-300)
        return share_interval(value, min(by_spread, 2 * most) if by_spread > 0 else most)
    _, low, high = mean_interval(each)
    if metric.source is not None:
        return Estimate(value, low, high)
    return (
        Estimate(value, low, min(high, 1))
        if metric.higher_is_better
        else Estimate(value, max(low, 0), high)
    )
