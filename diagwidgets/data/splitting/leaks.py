"""Two ways in which scores flatter: a column that holds the answer, and copied rows."""

from typing import Any

import numpy as np
import pandas as pd

from diagwidgets.arrays import Array, Floats, Ints
from diagwidgets.data.data import Data
from diagwidgets.data.splitting.split import Split

_SAMPLE = 5000  # training rows that the search for a giveaway reads
_BEYOND_CHANCE = 20  # equal rows are copies if they are this many times what chance would give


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
    """How many held-out rows equal a training row; 0 if chance can explain nearly all."""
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
    found = int(shared.sum())
    if found == 0:
        return 0
    # Of h held-out rows, about c · h at most find an equal by a chance of c or less.
    chance = _chance_of_equal(columns, rows[shared], np.bincount(key)[key[shared]], split)
    by_chance = np.quantile(chance, 0.25) * (len(split.validation) + len(split.test))
    return found if _BEYOND_CHANCE * by_chance < found / 4 else 0


def _chance_of_equal(columns: list[Array], rows: Ints, equals: Ints, split: Split) -> Floats:
    """For each of these rows, how many equals chance would put among the training rows.

    One estimate takes the columns as independent. Real columns go together, and then a row that
    has an equal by chance also has near twins, which differ from it in one column.
    """
    n = len(columns[0])

    def hashed(j: int) -> Array:
        return np.asarray(pd.util.hash_array(_codes(columns[j]) + j * n))

    whole = sum(map(hashed, range(len(columns))))
    independent, twins = np.full(len(rows), float(len(split.train))), np.zeros(len(rows))
    for j, codes in enumerate(map(_codes, columns)):
        # A row's own few copies say nothing of how common its values are.
        share = (np.bincount(codes)[codes[rows]] - np.minimum(equals, 5)) / n
        share = np.maximum(share, _coarseness(columns[j]))
        independent *= share
        others = _codes(whole - hashed(j))
        near = (np.bincount(others)[others[rows]] - equals) * len(split.train) / n
        twins = np.maximum(twins, near * share / (1 - share))
    return np.asarray(np.maximum(independent, twins))


def _coarseness(values: Array) -> float:
    """One over the number of values that the column could hold, given how it is rounded."""
    if values.dtype == object or len(distinct := np.unique(values[~np.isnan(values)])) < 2:
        return 0.0
    step = np.diff(distinct).min()
    return float(step / (np.ptp(distinct) + step))


def _codes(values: Array) -> Ints:
    return np.asarray(pd.factorize(values, use_na_sentinel=False)[0])
