"""Fit the forecast's ``WEIGHTS`` on the "fitting" tables, and print them.

    python -m benchmarks.fit_forecast

Paste the line into diagnostics/curves/forecast.py. ``python -m benchmarks.calibration forecasts``
then scores it on the "held out" tables, which this script never reads.
"""

import numpy as np
from scipy.optimize import minimize

from benchmarks.calibration.sequels import TIMES, describe, sequels
from diagwidgets.diagnostics.curves.forecast import Signs, Weights

FLAT_WEIGHT = 3  # to promise a gain where there is none is the worse mistake
DEFAULT_METRIC_WEIGHT = 2  # most users keep it
# The forecast is the median fall, and the interval runs from the 95th percentile to the 5th.
STAGES = (
    (0.5, ("decline", "decline_with_gap", "setback", "rate")),
    (0.95, ("best_fall", "best_luck")),
    (0.05, ("worst_fall", "worst_luck")),
)


def fit() -> Weights:
    """Quantile regression of the true fall in log error, at twice and four times the rows."""
    curves = sequels("fitting")
    facts = describe(curves)
    signs = Signs(*np.array([one.forecaster.signs for one in curves]).T)
    truth, times = np.array([one.falls for one in curves]).T, np.array(TIMES, float)[:, None]
    importance = np.where(facts.default_metric, DEFAULT_METRIC_WEIGHT, 1)

    def pinball_loss(values: np.ndarray, weights: Weights, stage: int) -> float:
        quantile, names = STAGES[stage]
        tried = weights._replace(**dict(zip(names, values, strict=True)))
        miss = truth - tried.falls(signs, times)[stage]
        # Misses of an end count in units of luck. Otherwise the wildest curves would set the
        # width, and the interval would cover well over 90%.
        each = importance * (1 / signs.luck if stage else np.where(facts.flat, FLAT_WEIGHT, 1))
        return float(np.mean(each * np.maximum(quantile * miss, (quantile - 1) * miss)))

    weights = Weights(*np.ones(len(Weights._fields)))
    for stage, (_, names) in enumerate(STAGES):
        start, options = np.ones(len(names)), {"xatol": 1e-4, "fatol": 1e-9, "maxfev": 5000}
        found = minimize(pinball_loss, start, (weights, stage), "Nelder-Mead", options=options)
        weights = weights._replace(**dict(zip(names, found.x.round(2).tolist(), strict=True)))
    return weights


if __name__ == "__main__":
    print(f"WEIGHTS = {fit()}")
