"""Rows that are copies of each other, told apart from rows that agree by chance."""

import numpy as np
import pandas as pd

from diagwidgets.arrays import Array, Floats, Ints
from diagwidgets.data.data import Data

_BEYOND_CHANCE = 80  # equal rows are copies if they are this many times what chance would give
_DESPITE_IDS = 0.05  # of the rows: so many must be equal before their differing IDs are doubted
_SAMPLE = 20_000  # rows, for a first look at how common each value is


def copies(data: Data) -> Ints | None:
    """A code for each row, shared by its copies; None if chance can explain the equal rows."""
    if data.table.sparse is not None:
        matrix = data.table.sparse
        features = [matrix @ np.random.default_rng(0).random(matrix.shape[1])]
    else:
        features = [data.columns[name].values for name in data.usable]
    columns, known = [*features, data.target.y], np.flatnonzero(data.target.known)
    if not features or _crowded(columns, known):
        return None
    rows, key = _equal_rows(columns, known)
    if len(rows) == 0:
        return None
    ids = [data.table.frame[n] for n, column in data.columns.items() if column.kind == "id"]
    if ids and len(rows) < _DESPITE_IDS * len(known):
        named = [values.iloc[rows].astype(str).to_numpy() for values in ids]
        kept, key = _equal_rows([key, *named], np.arange(len(rows)))
        rows = rows[kept]
        if len(rows) == 0:
            return None
    # Of n rows, about c · n at most find an equal by a chance of c or less.
    chance = _chance_of_equal(columns, rows, np.bincount(key)[key])
    if _BEYOND_CHANCE * np.quantile(chance, 0.25) * len(known) >= len(rows):
        return None
    codes = np.arange(len(data.target.y))
    codes[rows] = rows[np.unique(key, return_index=True)[1]][key]  # the first of its copies
    return codes


def _crowded(columns: list[Array], rows: Ints) -> bool:
    """Whether a large table has so few possible rows that most have equals. It saves time."""
    if len(rows) <= _SAMPLE:
        return False
    sample, possible = rows[:: len(rows) // _SAMPLE], 1
    for column in columns:
        possible *= len(pd.unique(column[sample]))
        if possible > len(rows):
            return False
    return True


def _equal_rows(columns: list[Array], rows: Ints) -> tuple[Ints, Ints]:
    """Those of the rows that agree with another in every column, and a code for each set."""
    key = np.zeros(len(rows), dtype=np.uint64)  # a hash of the columns so far
    for j, column in enumerate(columns, 1):
        values = column[rows]
        key = pd.util.hash_array(key + pd.util.hash_array(values, categorize=False))
        if j in (1, 4, 16, len(columns)):  # most tables have no row left after a few columns
            alike = pd.Series(key).duplicated(keep=False).to_numpy()
            rows, key = rows[alike], key[alike]
        if len(rows) == 0:
            break
    return rows, codes_of(key)


def _chance_of_equal(columns: list[Array], rows: Ints, equals: Ints) -> Floats:
    """For each of these rows, how many equals chance would give it.

    One estimate takes the columns as independent. Real columns go together, and then a row that
    has an equal by chance also has near twins, which differ from it in one column.
    """
    n = len(columns[0])
    coded = [codes_of(column).astype(np.int32) for column in columns]

    def hashed(j: int) -> Array:
        return np.asarray(pd.util.hash_array(coded[j] + np.int64(j * n)))

    whole = sum(map(hashed, range(len(columns))))
    independent, twins = np.full(len(rows), float(n)), np.zeros(len(rows))
    for j, codes in enumerate(coded):
        counts = np.bincount(codes)
        # A row's own few copies say nothing of how common its values are.
        share = (counts[codes[rows]] - np.minimum(equals, 5)) / n
        share = np.maximum(share, _coarseness(columns[j]))
        independent *= share
        if share.max() > 1e-4:  # else a near twin is no sign that an equal is likely
            others = codes_of(whole - hashed(j))
            near = np.bincount(others)[others[rows]] - equals
            twins = np.maximum(twins, near * share / (1 - share))
    return np.asarray(np.maximum(independent, twins))


def _coarseness(values: Array) -> float:
    """One over the number of values that the column could hold, given how it is rounded."""
    if values.dtype == object or len(distinct := np.unique(values[~np.isnan(values)])) < 2:
        return 0.0
    step = np.diff(distinct).min()
    return float(step / (np.ptp(distinct) + step))


def codes_of(values: Array) -> Ints:
    """A code for each distinct value, in order of appearance. A gap is a value."""
    return np.asarray(pd.factorize(values, use_na_sentinel=False)[0])
