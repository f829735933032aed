"""Tables with one planted fault each, and the same tables without it."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

import diagwidgets as dw

Fault = tuple[dw.Experiment, str, set[Any]]  # the kind of finding, and the columns it must name


def features(rng: np.random.Generator) -> tuple[pd.DataFrame, np.ndarray]:
    """Some rows, and a signal of deviation 1, which is curved half of the time."""
    x = pd.DataFrame(rng.normal(size=(rng.choice([1000, 2000, 3000]), rng.integers(4, 12))))
    x = x.add_prefix("x")
    signal = x.x0 - 0.9 * x.x1 + 0.8 * x.x2 + rng.choice([0, 1]) * np.abs(x.x3)
    return x, ((signal - signal.mean()) / signal.std()).to_numpy()


def quantity(rng: np.random.Generator, noise: float = 0.6) -> pd.DataFrame:
    x, signal = features(rng)
    return x.assign(y=signal + rng.normal(0, noise, len(x)))


def classes(rng: np.random.Generator, strength: float, shift: float = 0) -> pd.DataFrame:
    x, signal = features(rng)
    return x.assign(y=(rng.random(len(x)) < expit(strength * signal + shift)).astype(int))


def flipped(frame: pd.DataFrame, target: str, rng: np.random.Generator) -> pd.DataFrame:
    """The frame with 5% of its labels changed, each to another class at random."""
    codes, labels = pd.factorize(frame[target])
    rows = rng.choice(len(frame), round(0.05 * len(frame)), replace=False)
    codes[rows] = (codes[rows] + rng.integers(1, len(labels), len(rows))) % len(labels)
    return frame.assign(**{target: labels[codes]})


def logarithm(rng: np.random.Generator) -> Fault:
    frame = quantity(rng)
    return dw.Experiment(frame.assign(log=frame.y, y=np.exp(frame.y / 2)), "y"), "leak", {"log"}


def noisy_copy(rng: np.random.Generator) -> Fault:
    frame = quantity(rng)
    frame["later"] = frame.y + rng.normal(0, 0.1, len(frame))
    return dw.Experiment(frame, "y"), "leak", {"later"}


def two_parts(rng: np.random.Generator) -> Fault:
    frame = quantity(rng)
    total = rng.poisson(50 * np.exp(frame.y / 2))
    casual = rng.binomial(total, rng.uniform(0.1, 0.7, len(frame)))
    frame = frame.assign(casual=casual, registered=total - casual, y=total)
    return dw.Experiment(frame, "y"), "leak", {"casual", "registered"}


def fee(rng: np.random.Generator) -> Fault:
    frame = classes(rng, 1.7, -1.5)
    charged = rng.random(len(frame)) < np.where(frame.y == 1, 0.95, 0.01)
    frame["fee"] = charged * rng.uniform(10, 50, len(frame))
    return dw.Experiment(frame, "y"), "dominant column", {"fee"}


def shift(rng: np.random.Generator) -> Fault:
    frame = quantity(rng, 0.3)
    frame.loc[int(rng.uniform(0.6, 0.68) * len(frame)) :, "x0"] += 3  # the sensor, not the cause
    return dw.Experiment(frame, "y", order_by=np.arange(len(frame))), "drift", {"x0"}


def slip(rng: np.random.Generator) -> Fault:
    frame, column = quantity(rng, 0.1), str(rng.choice(["x0", "y"]))
    frame.loc[rng.choice(dw.Experiment(frame, "y").split.train), column] = 9999
    return dw.Experiment(frame, "y"), "outlier", {column}


def balanced(rng: np.random.Generator) -> Fault:
    model = LogisticRegression(class_weight="balanced")
    return dw.Experiment(classes(rng, 1.7, -2.8), "y", model=model), "calibration", set()


def flips(rng: np.random.Generator) -> Fault:
    frame = classes(rng, rng.choice([8, 15, 100]))
    return dw.Experiment(flipped(frame, "y", rng), "y"), "labels", set()


FAULTS: dict[str, Callable[[np.random.Generator], Fault]] = {
    "a logarithm of the target": logarithm,
    "a noisy copy of the target": noisy_copy,
    "two columns that add up to the target": two_parts,
    "a fee that 95% of positives have": fee,
    "a column that shifts in later rows": shift,
    "one cell of 9999": slip,
    "balanced class weights": balanced,
    "5% of labels flipped": flips,
}
