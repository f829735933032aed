"""Is the simplest degree for Auto MPG the same from seed to seed?"""

from collections.abc import Iterator

import diagwidgets as dw
from benchmarks.calibration.figures import Figure


def degrees(seed: int) -> tuple[int, int]:
    """The simplest degree and the best, for mpg against horsepower."""
    exp = dw.Experiment(dw.datasets.auto_mpg(), columns=["horsepower"], folds=10, seed=seed)
    found = exp.sweep(degree=range(1, 11))
    return found.simplest["degree"], found.best["degree"]


def run() -> Iterator[Figure]:
    simplest, best = zip(*map(degrees, range(100)), strict=True)
    yield Figure(".simplest is degree 2, of seeds 0 to 9", simplest[:10].count(2), 9, form="d")
    yield Figure(".simplest is degree 2, of seeds 0 to 99", simplest.count(2), 90, form="d")
    yield Figure(".best is degree 2, of seeds 0 to 99", best.count(2), form="d")
