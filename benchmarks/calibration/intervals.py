"""Do 95% intervals cover the value on endless fresh rows?

The model is fixed and the test rows are drawn again and again. The truth is scikit-learn's
metric on two million rows.
"""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from scipy.special import expit, logit
from sklearn import metrics

import diagwidgets as dw
from benchmarks.calibration.figures import Figure

RUNS = 1000
POPULATION = 2_000_000
GROUP = 8  # rows
ORACLES = {
    "half_mse": lambda y, s: metrics.mean_squared_error(y, s) / 2,
    "rmse": metrics.root_mean_squared_error,
    "mae": metrics.mean_absolute_error,
    "r2": metrics.r2_score,
    "log_loss": metrics.log_loss,
    "misclassification": lambda y, s: metrics.zero_one_loss(y, s >= 0.5),
    "f1": lambda y, s: metrics.f1_score(y, s >= 0.5),
    "average_precision": metrics.average_precision_score,
    "roc_auc": metrics.roc_auc_score,
    "precision": lambda y, s: metrics.precision_score(y, s >= 0.5),
    "recall": lambda y, s: metrics.recall_score(y, s >= 0.5),
}
Draw = Callable[[int, int, np.random.Generator], tuple[np.ndarray, np.ndarray]]


def noise(n: int, size: int, rng: np.random.Generator) -> np.ndarray:
    """Standard normal, with half of the variance shared within each group of this size."""
    return (rng.normal(size=n) + np.repeat(rng.normal(size=n // size), size)) / np.sqrt(2)


def numbers(n: int, size: int, rng: np.random.Generator, skewed: bool = False):
    x, miss = noise(n, size, rng), noise(n, size, rng)
    return x, 2 * x + (np.exp(0.6 * miss) if skewed else miss)


def classes(n: int, size: int, rng: np.random.Generator, prevalence: float):
    y = np.repeat(rng.random(n // size) < prevalence, size).astype(int)
    return expit(2.5 * (noise(n, size, rng) + 2.5 * y - 1.25) + logit(prevalence)), y


def coverage(draw: Draw, names: list[str], rows: int, size: int) -> dict[str, float]:
    rng = np.random.default_rng([21, rows, size])
    x, y = draw(2000, 1, rng)
    split = np.repeat(["train", "validation", "test"], [1800, 200, rows])
    groups = np.append(np.arange(2000), 2000 + np.arange(rows) // size) if size > 1 else None

    def experiment() -> dw.Experiment:
        test_x, test_y = draw(rows, size, rng)
        table = np.append(x, test_x)[:, None]
        return dw.Experiment(table, np.append(y, test_y), split=split, groups=groups)

    fresh_x, fresh_y = draw(POPULATION, 1, rng)
    scores = experiment().fit().predict(fresh_x[:, None])
    truth = {name: ORACLES[name](fresh_y, scores) for name in names}
    covered: dict[str, list[bool]] = {name: [] for name in names}
    for _ in range(RUNS):
        exp = experiment()
        for name in names:
            if name not in ("precision", "recall"):
                exp.update(metric=name)
                result = exp.evaluate()
            value, low, high = result.to_frame().loc[name]
            if not np.isnan(value):  # an undefined precision claims nothing
                covered[name].append(low <= truth[name] <= high)
    return {name: float(np.mean(hits)) for name, hits in covered.items()}


def run() -> Iterator[Figure]:
    regression, classification = list(ORACLES)[:4], list(ORACLES)[4:]
    rare, common = (partial(classes, prevalence=share) for share in (0.02, 0.3))
    for label, draw, names, rows, size in (
        ("normal noise, 80 rows", numbers, regression, 80, 1),
        ("skewed noise, 400 rows", partial(numbers, skewed=True), regression, 400, 1),
        (f"normal noise, 50 groups of {GROUP}", numbers, regression, 50 * GROUP, GROUP),
        ("30% positive, 200 rows", common, classification, 200, 1),
        ("2% positive, 1,000 rows", rare, classification, 1000, 1),
        (f"30% positive, 100 groups of {GROUP}", common, classification, 100 * GROUP, GROUP),
    ):
        for name, share in coverage(draw, names, rows, size).items():
            yield Figure(f"{label}: {name}", share, least=0.93)
