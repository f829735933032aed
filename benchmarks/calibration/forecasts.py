"""Is the forecast for four times the rows right, on tables that its weights never saw?

A ratio is the forecast's mean error over that of assuming no change. The relative error,
|forecast / truth − 1|, is ruled by the few curves that fall a long way. The log error,
|log(forecast / truth)|, weighs curves more evenly. ``sequels.py`` says how the curves are made.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

import diagwidgets as dw
from benchmarks.calibration.figures import Figure
from benchmarks.calibration.sequels import TIMES, Sequel, describe, sequels
from benchmarks.fit_forecast import fit
from diagwidgets.diagnostics.curves.forecast import WEIGHTS

FEW_REPEATS, MANY_REPEATS = 3, 50


def scored(one: Sequel, step: int) -> dict[str, float]:
    """The misses at ``TIMES[step]`` times the rows."""
    truth = one.now / np.exp(one.falls[step])
    m = np.array([TIMES[step] * one.sizes[-1]], float)
    value, best, worst = one.forecaster.band(m)[:, 0] / truth
    rough = one.with_repeats(FEW_REPEATS).forecaster.band(m)[0, 0] / truth
    return {
        "relative": abs(value - 1),
        "relative_unchanged": abs(one.now / truth - 1),
        "log": abs(np.log(value)),
        "log_unchanged": abs(one.falls[step]),
        "covered": best <= 1 <= worst,
        "width": worst - best,
        "unsteady": abs(rough / value - 1) if one.train.shape[1] == MANY_REPEATS else np.nan,
    }


def ratio(found: pd.DataFrame, error: str) -> float:
    return found[error].mean() / found[f"{error}_unchanged"].mean()


def figures(name: str, found: pd.DataFrame, most: float | None = None) -> Iterator[Figure]:
    relative = ratio(found, "relative")
    yield Figure(f"{name} ({len(found):,}): ratio of relative error", relative, None, most, ".2f")
    yield Figure("    ratio of log error", ratio(found, "log"), form=".2f")
    yield Figure("    90% intervals that cover", found.covered.mean(), least=0.85)


def run() -> Iterator[Figure]:
    drift = np.abs(np.subtract(fit(), WEIGHTS)).max()
    yield Figure("largest difference of the shipped weights from a refit", drift, None, 0.05, ".2f")
    curves = sequels("held out")
    twice, found = (
        describe(curves).join(pd.DataFrame([scored(one, step) for one in curves]))
        for step in range(len(TIMES))
    )
    yield Figure("held-out tables", found.table.nunique(), form="d")
    usual, trees = found[found.default_metric], found.model.isin(["boosted", "forest"])
    yield from figures("default metrics", usual, most=0.5)
    by_table = [ratio(one, "relative") for _, one in usual.groupby("table")]
    yield Figure("    ratio of relative error on the median table", np.median(by_table), form=".2f")
    yield Figure("    median relative error", usual.relative.median())
    yield Figure("    median width of an interval, as a share of the truth", usual.width.median())
    yield from figures("default metrics, many validation rows", usual[~usual.few])
    yield from figures("default metrics, m / 3 validation rows", usual[usual.few])
    yield from figures("default metrics, trees", found[trees & found.default_metric])
    yield from figures("default metrics, twice the rows", twice[twice.default_metric])
    yield from figures("other metrics", found[~found.default_metric])
    yield from figures("flat curves, all metrics", found[found.flat], most=1.1)
    change = f"from {FEW_REPEATS} repeats to {MANY_REPEATS}"
    yield Figure(f"mean change in the forecast, {change}", found.unsteady.mean(), most=0.05)
    exp = dw.Experiment(dw.datasets.wdbc())
    for repeats in (FEW_REPEATS, MANY_REPEATS):
        value = exp.learning_curve(repeats=repeats).forecast(4 * len(exp.split.train)).value
        yield Figure(f"the forecast for wdbc, from {repeats} repeats", value, form=".4f")
