"""Half MSE, MSE, RMSE and R² all rank fits alike, so every judgement is made in the first."""

from dataclasses import replace
from typing import Any

import numpy as np

from diagwidgets.arrays import some
from diagwidgets.evaluation.metrics import METRICS, Metric
from diagwidgets.evaluation.setup import Setup, cached

_HALF_MSE = METRICS["half_mse"]


def for_judging(setup: Setup) -> Setup:
    """The Setup with half MSE in place of any squared metric, and its target error to match."""
    if setup.metric.from_mse is None or setup.metric == _HALF_MSE:
        return setup
    goal = setup.target_error
    goal = None if goal is None else as_mse(setup.metric, goal, _variance(setup)) / 2
    return replace(setup, metric=_HALF_MSE, chosen_metric="half_mse", target_error=goal)


def in_metric(setup: Setup, shortfall: Any) -> Any:
    """A validation shortfall of ``for_judging(setup)``, as a value of the Setup's own metric."""
    if setup.metric.from_mse is None:
        return setup.metric.from_shortfall(shortfall)
    return setup.metric.from_mse(2 * np.maximum(shortfall, 0), _variance(setup))


def as_mse(metric: Metric, value: float, variance: float) -> float:
    """The inverse of ``metric.from_mse``."""
    inverses = {"half_mse": 2 * value, "rmse": value * abs(value), "r2": (1 - value) * variance}
    return inverses.get(metric.name, value)


def typical_miss(setup: Setup, value: float) -> float | None:
    """A squared error or an R² as a root mean squared error, in the target's units."""
    if setup.metric.from_mse is None or setup.metric.name == "rmse":
        return None
    return float(np.sqrt(max(as_mse(setup.metric, value, _variance(setup)), 0)))


@cached(lambda setup: setup.split)
def _variance(setup: Setup) -> float:
    rows = np.concatenate([fold.validation for fold in setup.split.folds])
    y = setup.data.target.y[rows]
    return float(np.cov(y - y[0], aweights=some(setup.data.weights, rows), ddof=0))
