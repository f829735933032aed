"""Two ways in which scores flatter: a column that holds the answer, and copied rows."""

from typing import Any

import numpy as np
import pandas as pd

from diagwidgets.arrays import Array, Ints
from diagwidgets.data.data import Data
from diagwidgets.data.split import Split

_SAMPLE = 5000  # training rows that the search for a giveaway reads
_FLUKE = 1e-3  # a row less likely than this to find its equal by chance is a copy


def giveaways(data: Data, train: Ints) -> list[Any]:
    """The columns from which alone the target can be read off, on these training rows."""
    if len(data.usable) < 2 or len(train) < 20:
        return []
    # Shuffled, so that rows which tie on a column are not left sorted by the target.
    rows = np.random.default_rng(0).permutation(train)[:_SAMPLE]
    y, classify = data.target.y[rows], data.classes is not None
    if not classify:
        y = pd.Series(y).rank().to_numpy()
    columns = [data.columns[name] for name in data.usable]
    return [
        c.name for c in columns if c.kind != "text" and _gives_away(c.values[rows], y, classify)
    ]


def _gives_away(values: Array, y: Array, classify: bool) -> bool:
    """Whether rows that are neighbours in ``values`` differ in y far less than any two rows do.

    y holds classes, or for regression ranks.
    """
    order = np.argsort(values, kind="stable")
    codes = _codes(values[order])
    common = np.bincount(codes)[codes] >= 5
    # From one common value to the next y may change: each value can have an answer of its own.
    border = (np.diff(codes) != 0) & common[1:] & common[:-1]
    steps = np.diff(y[order])[~border]
    if classify:
        by_chance = len(steps) * (1 - np.sum((np.bincount(y) / len(y)) ** 2))
        needed = max(len(np.unique(y)) - 1 - int(np.count_nonzero(np.diff(y[order])[border])), 0)
        return bool(by_chance >= 6 and np.count_nonzero(steps) - needed <= 0.02 * by_chance)
    # Neighbouring ranks differ by 1 at best; any two differ by 2σ² in the square, on average.
    return bool(y.var() > 0 and np.mean(steps**2) - 1 < 0.004 * 2 * y.var())


def copied_rows(data: Data, split: Split) -> int:
    """How many held-out rows equal a training row; 0 if chance can explain most of them."""
    if data.table.sparse is not None:
        matrix = data.table.sparse
        features = [matrix @ np.random.default_rng(0).random(matrix.shape[1])]
    else:
        features = [data.columns[name].values for name in data.usable]
    columns = [*features, data.target.y]
    rows = np.concatenate([split.train, split.validation, split.test])
    held = np.arange(len(rows)) >= len(split.train)
    key = np.zeros(len(rows), dtype=np.int64)  # equal for rows that agree on the columns so far
    for column in columns:
        key = pd.factorize(key * len(rows) + _codes(column[rows]))[0]
        alike = np.bincount(key)[key] > 1
        rows, held, key = rows[alike], held[alike], pd.factorize(key[alike])[0]
        if len(rows) == 0:
            return 0
    shared = held & np.isin(key, key[~held])
    # The chance of an equal among the training rows, were the columns independent. A row's own
    # few copies say nothing of how common its values are.
    copies = np.minimum(np.bincount(key)[key[shared]], 5)
    chance = np.full(len(copies), float(len(split.train)))
    for codes in map(_codes, columns):
        chance *= (np.bincount(codes)[codes[rows[shared]]] - copies) / len(codes)
    return len(chance) if np.count_nonzero(chance < _FLUKE) > len(chance) / 2 else 0


def _codes(values: Array) -> Ints:
    return np.asarray(pd.factorize(values, use_na_sentinel=False)[0])
