"""The errors that bad data raises."""

from collections.abc import Mapping
from typing import Any


class DataError(ValueError):
    """The data cannot be used as given. The message names the place, the cause and the remedy.

    Examples
    --------
    >>> import diagwidgets as dw
    >>> try:
    ...     dw.Experiment(dw.datasets.auto_mpg().frame, "mgp")
    ... except dw.DataError as error:
    ...     print(str(error).startswith("There is no column 'mgp'"))
    True
    """


class AmbiguousError(DataError):
    """A file can be read in several ways, and an option of ``read_table`` would choose one.

    Attributes
    ----------
    doubt : str
        What is unclear, in words that mention no code.
    option : str
        ``"sheet"``, ``"header"``, ``"decimal"``, ``"dayfirst"`` or ``"encoding"``.
    choices : dict
        Each value that the option could take, and a label for it.

    Examples
    --------
    >>> print(AmbiguousError("1/2 has two readings.", "dayfirst", {True: "Feb", False: "Jan"}))
    1/2 has two readings. Read the file with dayfirst=True (Feb) or dayfirst=False (Jan).
    """

    def __init__(self, doubt: str, option: str, choices: Mapping[Any, str]) -> None:
        super().__init__(doubt, option, dict(choices))
        self.option, self.choices = option, dict(choices)

    @property
    def doubt(self) -> str:
        return str(self.args[0])

    def __str__(self) -> str:
        ways = (f"{self.option}={value!r} ({label})" for value, label in self.choices.items())
        return f"{self.doubt} Read the file with {' or '.join(ways)}."
