"""The form in which a model wants its features."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Features:
    """By default: standardised numbers with gaps filled, and a 0/1 column for each level or word.

    Attributes
    ----------
    degree : the highest power and cross term of the numbers.
    raw : the user's own columns, untouched.
    texts : with ``raw``, one column as a list of texts.
    """

    degree: int = 1
    raw: bool = False
    texts: bool = False
