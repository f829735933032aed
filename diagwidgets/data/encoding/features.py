"""The form in which a model wants its features."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Features:
    """By default: standardised numbers with gaps filled, and a 0/1 column for each level or word.

    Attributes
    ----------
    degree : the highest power and cross term of the numbers.
    knots : how many places each number may bend at.
    gaps : leave gaps in numbers as NaN.
    coded_above : a category with more levels than this is one column of codes, and not 0/1 columns.
    dense_words : keep only so many of the commonest words or sparse columns, and make them dense.
    raw : the user's own columns, untouched.
    texts : with ``raw``, one column as a list of texts.
    """

    degree: int = 1
    knots: int = 0
    gaps: bool = False
    coded_above: int | None = None
    dense_words: int | None = None
    raw: bool = False
    texts: bool = False
