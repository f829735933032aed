"""A table that knows its own target and credit."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import pandas as pd

from diagwidgets import wording
from diagwidgets.arrays import Floats
from diagwidgets.data.errors import DataError


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """A table that an Experiment or a widget takes with no other argument.

    Attributes
    ----------
    frame : the rows, with the target among the columns.
    target : the target's column.
    credit : who made the data, or that it is generated.
    code : the call that makes this set again.
    ignore : columns that describe the answer, and so must never be features.
    truth : for a generated curve, the noise-free target as a function of a frame.
    noise : for a generated curve, the standard deviation of the noise.
    """

    name: str
    frame: pd.DataFrame
    target: str
    credit: str
    code: str
    ignore: tuple[str, ...] = ()
    truth: Callable[[pd.DataFrame], Floats] | None = None
    noise: float | None = None

    def only(self, *columns: str) -> "Dataset":
        """The same set with just these features."""
        for name in columns:
            if name not in self.frame:
                raise DataError(f"There is no column {name!r}. {wording.choices(name, self.frame)}")
        frame = self.frame[list(dict.fromkeys([*columns, *self.ignore, self.target]))]
        return replace(self, frame=frame, code=f"{self.code}.only({repr(list(columns))[1:-1]})")

    def __repr__(self) -> str:
        rows, columns = self.frame.shape
        return (
            f"{self.name}: {rows:,} rows × {columns} columns, target {self.target!r}. {self.credit}"
        )
