"""Names for the array types, and what every layer does with arrays."""

from dataclasses import fields
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Bools: TypeAlias = NDArray[np.bool_]
Array: TypeAlias = NDArray[Any]
Matrix: TypeAlias = Any
"""Rows × columns: a numpy array or a CSR matrix (a DataFrame for an estimator that wants one)."""


class ReadOnly:
    """A base for frozen dataclasses whose arrays are frozen too: cached results are shared."""

    def __post_init__(self: Any) -> None:
        for field in fields(self):
            value = getattr(self, field.name)
            if isinstance(value, np.ndarray):
                value.flags.writeable = False


def some(values: Array | None, which: Any) -> Any:
    """``values[which]``, or None where there are no values, as for rows with no weights."""
    return None if values is None else values[which]


def quantile(values: Floats, shares: Any, weights: Floats | None) -> Any:
    """``np.quantile``, where a whole weight is that many copies of a value."""
    if weights is None:
        return np.quantile(values, shares)
    order = np.argsort(values)
    ends = np.cumsum(weights[order] / min(weights.min(), 1))  # one past each value's last copy
    at = np.asarray(shares) * (ends[-1] - 1)
    places = np.searchsorted(ends, [np.floor(at), np.ceil(at)], "right").clip(max=len(ends) - 1)
    below, above = values[order][places]
    return below + (above - below) * (at % 1)


def take_rows(x: Matrix, rows: Any) -> Matrix:
    """Rows by position, from an array, a sparse matrix or a DataFrame."""
    return x.iloc[rows] if hasattr(x, "iloc") else x[rows]


def plain(value: Any) -> Any:
    """The value in Python's own types, whose repr needs no import."""
    if isinstance(value, dict):
        return {plain(key): plain(item) for key, item in value.items()}
    if isinstance(value, tuple):
        return tuple(map(plain, value))
    if isinstance(value, list | set | np.ndarray | pd.Index | pd.Series):
        return list(map(plain, value))
    return value.item() if isinstance(value, np.generic) else value
