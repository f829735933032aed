"""Names for the array types, and the read-only rule that results share."""

from dataclasses import fields
from typing import Any, TypeAlias

import numpy as np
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
