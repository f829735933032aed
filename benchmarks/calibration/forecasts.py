"""Is the forecast for four times the rows right, on real data?

The forecast comes from an Experiment that holds only m training rows. The truth is the median
error of fits on 4m rows, scored on the same validation rows. Those are a quarter of the set, and
then only m / 3, as under the default split.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

import diagwidgets as dw
from benchmarks.calibration.figures import Figure
from benchmarks.calibration.real import Real, real_sets

SEEDS = range(400, 405)
PARTS = (4, 8, 16)  # m is the training rows divided by each of these
FEWEST_TRAINING, FEWEST_VALIDATION = 30, 15


def trial(real: Real, whole: dw.Experiment, m: int, held: np.ndarray) -> dict[str, object]:
    def on(train: np.ndarray) -> dw.Experiment:
        frame, seed = real.frame.iloc[np.append(train, held)], whole.setup.seed
        split = ["train"] * len(train) + ["validation"] * len(held)
        return dw.Experiment(
            frame, real.target, task=whole.task, kinds=whole.kinds, split=split, seed=seed
        )

    truth = np.median(on(whole.split.train).learning_curve([4 * m], repeats=11).validation)
    curve = on(whole.learning_curve([m], 1).rows(0, 0)).learning_curve()
    value, low, high = curve.forecast(4 * m)
    fitted, now = np.median(curve.train[-1]), np.median(curve.validation[-1])
    return {
        "name": real.name,
        "forecast": abs(value / truth - 1),
        "no_change": abs(now / truth - 1),
        "half_gap": abs((fitted + now) / 2 / truth - 1),
        "covered": low <= truth <= high,
        "width": (high - low) / truth,
    }


def trials(real: Real, few: bool) -> Iterator[dict[str, object]]:
    for seed in SEEDS:
        whole = real.experiment(split=(0.75, 0.25, 0), seed=seed)
        shuffled = np.random.default_rng(seed).permutation(whole.split.validation)
        if whole.classes:  # even steps through rows sorted by class keep the classes' shares
            shuffled = shuffled[np.argsort(whole.setup.data.target.y[shuffled], kind="stable")]
        for m in (len(whole.split.train) // part for part in PARTS):
            count = m // 3 if few else len(shuffled)
            held = shuffled[((np.arange(count) + 0.5) * len(shuffled) / count).astype(int)]
            if m >= FEWEST_TRAINING and len(held) >= FEWEST_VALIDATION:
                yield trial(real, whole, m, held)


def figures(few: bool) -> Iterator[Figure]:
    found = pd.DataFrame([one for real in real_sets() for one in trials(real, few)])
    by_set = found.groupby("name", sort=False).mean()
    mean, scorers = by_set.mean(), "m / 3 rows" if few else "a quarter of the set"
    yield Figure(f"real sets, validated on {scorers}", len(by_set), least=6, form="d")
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


def run() -> Iterator[Figure]:
    yield from figures(few=False)
    yield from figures(few=True)
