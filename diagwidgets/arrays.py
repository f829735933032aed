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
