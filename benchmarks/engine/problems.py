"""Seeded arrays to work on, and the arithmetic that the lean loops share."""

from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import expit

import diagwidgets as dw
from diagwidgets.arrays import Array, Floats, Ints, Matrix

Arrays = tuple[Matrix, Array]


def arrays(dataset: Any) -> Arrays:
    """A data set's features and target."""
    frame = dataset.frame
    return frame.drop(columns=dataset.target).to_numpy(float), frame[dataset.target].to_numpy()


def table(rows: int, columns: int, classify: bool) -> Arrays:
    """Correlated columns in different units, and a noisy linear target."""
    rng = np.random.default_rng(0)
    z = rng.normal(size=(rows, columns))
    z += rng.normal(size=(rows, 5)) @ rng.normal(0, 0.4, (5, columns))
    signal = z @ rng.normal(size=columns)
    signal *= 2 / signal.std()
    x = z * rng.uniform(0.5, 20, columns) + rng.normal(0, 10, columns)
    if classify:
        return x, (rng.random(rows) < expit(signal)).astype(int)
    return x, signal + rng.normal(size=rows)


def words(rows: int, vocabulary: int) -> Arrays:
    """Which words each text holds. Their frequencies follow Zipf's law, and some tell its class."""
    rng = np.random.default_rng(0)
    y = (rng.random(rows) < 0.3).astype(int)
    text = np.repeat(np.arange(rows), rng.geometric(1 / 30, rows) + 4)
    word = np.empty(len(text), dtype=int)
    for label in (0, 1):
        use = rng.lognormal(0, 0.6, vocabulary) / (np.arange(vocabulary) + 3)
        here = y[text] == label
        word[here] = rng.choice(vocabulary, here.sum(), p=use / use.sum())
    cells = text.astype(np.int32), word.astype(np.int32)
    return sparse.csr_array((np.ones(len(text)), cells), (rows, vocabulary)).sign(), y


def split(x: Matrix, y: Array) -> tuple[Ints, Ints]:
    """The training and validation rows that we use, so that the peers can use them too."""
    parts = dw.Experiment(x, y).split
    return parts.train, parts.validation


def standardise(fitted: Floats, held: Floats) -> tuple[Floats, Floats]:
    """Both, in the units of the first."""
    mean = fitted.mean(axis=0)
    centred = fitted - mean
    sd = np.sqrt(np.einsum("mn,mn->n", centred, centred) / len(fitted))
    sd[sd == 0] = 1
    centred /= sd
    return centred, (held - mean) / sd


def log_loss(z: Floats, y: Array) -> Any:
    """The mean log loss of logits shaped … × rows."""
    return np.log1p(np.exp(z * (1 - 2 * y))).mean(axis=-1)
