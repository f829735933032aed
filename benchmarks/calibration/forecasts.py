"""Is the forecast for four times the rows right, on real data?

The forecast comes from an Experiment that holds only m training rows. The truth is the median
error of fits on 4m rows, scored on the same validation rows.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

import diagwidgets as dw
from benchmarks.calibration.figures import Figure
from benchmarks.calibration.real import Real, real_sets

SEEDS = range(200, 205)
PARTS = (4, 8, 16)  # m is the training rows divided by each of these
FEWEST = 30


def trials(real: Real) -> Iterator[dict[str, object]]:
    for seed in SEEDS:
        whole = real.experiment(split=(0.75, 0.25, 0), seed=seed)
        held, rows = whole.split.validation, len(whole.split.train)
        for m in (rows // part for part in PARTS if rows // part >= FEWEST):
            truth = np.median(whole.learning_curve([4 * m], repeats=11).validation)
            frame = real.frame.iloc[np.append(whole.learning_curve([m], 1).rows(0, 0), held)]
            split = ["train"] * m + ["validation"] * len(held)
            small = dw.Experiment(
                frame, real.target, task=whole.task, kinds=whole.kinds, split=split, seed=seed
            )
            curve = small.learning_curve()
            value, low, high = curve.forecast(4 * m)
            fitted, now = np.median(curve.train[-1]), np.median(curve.validation[-1])
            yield {
                "name": real.name,
                "forecast": abs(value / truth - 1),
                "no_change": abs(now / truth - 1),
                "half_gap": abs((fitted + now) / 2 / truth - 1),
                "covered": low <= truth <= high,
                "width": (high - low) / truth,
            }


def run() -> Iterator[Figure]:
    found = pd.DataFrame([trial for real in real_sets() for trial in trials(real)])
    by_set = found.groupby("name", sort=False).mean()
    mean = by_set.mean()
    yield Figure("real sets", len(by_set), least=6, form="d")
    yield Figure("forecasts", len(found), form="d")
    yield Figure("mean relative error of the forecast", mean.forecast)
    yield Figure("mean relative error of assuming no change", mean.no_change)
    yield Figure("their ratio", mean.forecast / mean.no_change, most=0.5, form=".2f")
    half_gap = mean.half_gap / mean.no_change
    yield Figure("the same ratio for 'half the gap closes'", half_gap, form=".2f")
    yield Figure("90% intervals that cover", mean.covered, least=0.85)
    yield Figure("median width of an interval, as a share of the truth", found.width.median())
    for name, row in by_set.iterrows():
        label = f"ratio on {name} (no change is {row.no_change:.0%} off; {row.covered:.0%} covered)"
        yield Figure(label, row.forecast / row.no_change, form=".2f")
