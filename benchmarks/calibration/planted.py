"""Problems with a known best possible error, and an oracle that says what is wrong with a model.

The oracle shares nothing with ``diagnose``: it scores the fit on 10,000 fresh rows, by its own
formulas, against the true function.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import count
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit, xlogy
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import diagwidgets as dw

FRESH = 10_000
HIGH, LOW = 0.25, 0.07  # of the error on fresh rows; a part between the two is not clear

# Each family is (the columns that matter, the signal as a function of them).
Families = dict[str, tuple[int, Callable[..., Any]]]
TUNING: Families = {
    "plane": (3, lambda a, b, c: a - 0.7 * b + 0.5 * c),
    "bowl": (2, lambda a, b: a**2 + 0.5 * b),
    "wave": (1, lambda a: np.sin(2 * a) + 0.3 * a),
    "saddle": (2, lambda a, b: a * b + 0.3 * a),
    "kink": (2, lambda a, b: np.abs(a) - 0.4 * b),
}
REPORTING: Families = {
    "slope": (5, lambda *x: sum((-0.8) ** i * column for i, column in enumerate(x))),
    "line": (1, lambda a: a),
    "cubic": (1, lambda a: a**3 - 2 * a),
    "ring": (2, lambda a, b: np.hypot(a, b)),
    "bump": (2, lambda a, b: 3 * np.exp(-(a**2)) + 0.4 * b),
    "mixed": (4, lambda a, b, c, d: a * b + np.cos(1.5 * c) + 0.5 * d),
}


@dataclass(frozen=True)
class Source:
    """An endless supply of rows."""

    family: tuple[int, Callable[..., Any]]
    width: int
    classify: bool
    strength: float  # the signal's deviation, in units of the noise or in logits
    uniform: bool

    def features(self, n: int, rng: np.random.Generator) -> pd.DataFrame:
        shape = n, self.width
        x = rng.uniform(-2, 2, shape) if self.uniform else rng.normal(size=shape).clip(-2.5, 2.5)
        return pd.DataFrame(x).add_prefix("x")

    def truth(self, x: pd.DataFrame) -> np.ndarray:
        """The mean of y, which for classes is the chance of a 1."""
        used, signal = self.family
        typical = signal(*self.features(2000, np.random.default_rng(0)).to_numpy().T[:used])
        z = (signal(*x.to_numpy().T[:used]) - typical.mean()) / typical.std() * self.strength
        return expit(z) if self.classify else z

    def labels(self, x: pd.DataFrame, rng: np.random.Generator) -> np.ndarray:
        mean = self.truth(x)
        return (rng.random(len(x)) < mean).astype(int) if self.classify else rng.normal(mean)

    def loss(self, y: np.ndarray, said: np.ndarray) -> float:
        if not self.classify:
            return float(np.mean((said - y) ** 2) / 2)
        said = said.clip(1e-15, 1 - 1e-15)
        return float(-np.mean(xlogy(y, said) + xlogy(1 - y, 1 - said)))


@dataclass(frozen=True)
class Planted:
    """An Experiment, where its rows came from, and fresh rows from the same place."""

    exp: dw.Experiment
    source: Source
    x: pd.DataFrame
    y: np.ndarray
    fresh_x: pd.DataFrame
    fresh_y: np.ndarray

    def fresh_error(self, exp: dw.Experiment) -> float:
        return self.source.loss(self.fresh_y, exp.fit().predict(self.fresh_x))

    def redrawn(self, seed: int) -> "Planted":
        """The same source, size and model, with other rows."""
        rng = np.random.default_rng([seed, self.exp.setup.seed])
        x = self.source.features(len(self.x), rng)
        y = self.source.labels(x, rng)
        return replace(self, exp=dw.Experiment(x, y, model=self.exp.model), x=x, y=y)

    def truth(self) -> str | None:
        """The right verdict for these rows, or None where there is no clear one."""
        rows = self.exp.split.train
        train = self.source.loss(self.y[rows], self.exp.fit().predict(self.x.iloc[rows]))
        fresh = self.fresh_error(self.exp)
        bayes = self.source.loss(self.fresh_y, self.source.truth(self.fresh_x))
        bias, variance = (train - bayes) / fresh, (fresh - train) / fresh
        if LOW < bias < HIGH or LOW < variance < HIGH:
            return None
        excess = (fresh - bayes) / fresh
        if max(bias, variance) <= LOW:
            return "good fit" if excess <= LOW else None
        if excess < HIGH:  # a lucky or unlucky training error, and little really lost
            return None
        return "both" if min(bias, variance) >= HIGH else (
            "high bias" if bias >= HIGH else "high variance"
        )  # fmt: skip


def problems(
    families: Families, seed: int, classify: bool, crowded: bool = False
) -> Iterator[Planted]:
    """Random sources, sizes and models, without end, under the default split.

    ``crowded`` keeps to many columns for the rows, which is where bias and variance come together.
    """
    for i in count():
        rng = np.random.default_rng([seed, classify, crowded, i])
        family = list(families.values())[rng.integers(len(families))]
        width = family[0] + rng.choice([30, 50] if crowded else [0, 0, 2, 8, 30, 50])
        strength = rng.uniform(2.5, 6) if classify else rng.uniform(1, 4)
        source = Source(family, width, classify, strength, rng.random() < 0.5)
        x = source.features(rng.choice([300, 450] if crowded else [150, 300, 600, 1500, 3000]), rng)
        y, fresh_x = source.labels(x, rng), source.features(FRESH, rng)
        degree = rng.choice(
            [d for d, widest in ((1, 99), (2, 15), (4, 5), (9, 2)) if width <= widest]
        )
        lam = float(rng.choice([0.01, 0.01, 1, 1, 1000]))
        model = (dw.LogisticRegression if classify else dw.LinearRegression)(int(degree), lam)
        if not crowded and rng.random() < 0.2:
            model = other_model(classify, rng)
        exp = dw.Experiment(x, y, model=model, seed=i)
        yield Planted(exp, source, x, y, fresh_x, source.labels(fresh_x, rng))


def other_model(classify: bool, rng: np.random.Generator) -> Any:
    """A network, or a scikit-learn tree: a stump, or one grown in full."""
    if rng.random() < 0.5:
        return dw.NeuralNetwork((int(rng.choice([1, 16])),), float(rng.choice([0.01, 1, 100])))
    tree = DecisionTreeClassifier if classify else DecisionTreeRegressor
    return dw.Estimator(tree(max_depth=[1, None][rng.integers(2)], random_state=0), "max_depth")
