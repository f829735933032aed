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
    frame : DataFrame
        The rows, with the target among the columns.
    target : str
        The target's column.
    credit : str
        Who made the data, or that it is generated.
    code : str
        The call that makes this set again.
    ignore : tuple of str
        Columns that describe the answer, and so must never be features.
    truth : callable or None
        For a generated curve, the noise-free target as a function of a frame.
    noise : float or None
        For a generated curve, the standard deviation of the noise.
    shuffled : bool
        Whether its default split is a plain shuffle, as with ``groups=False``.

    Examples
    --------
    >>> dw.Experiment(dw.datasets.penguins()).task
    'multiclass'
    """

    name: str
    frame: pd.DataFrame
    target: str
    credit: str
    code: str
    ignore: tuple[str, ...] = ()
    truth: Callable[[pd.DataFrame], Floats] | None = None
    noise: float | None = None
    shuffled: bool = False

    def only(self, *columns: str) -> "Dataset":
        """The same set with just these features.

        Parameters
        ----------
        *columns : str
            The features to keep. The target is always kept.

        Returns
        -------
        Dataset

        Examples
        --------
        >>> dw.datasets.auto_mpg().only("horsepower").frame.columns.tolist()
        ['horsepower', 'mpg']
        """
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
