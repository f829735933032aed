"""The single conditions that slices are built from."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from diagwidgets.arrays import Bools, Floats
from diagwidgets.data.columns import Column
from diagwidgets.data.text import TextOptions, word_vectors

_QUANTILES = (0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95)
_MOST_LEVELS = 30
_MOST_WORDS = 300


@dataclass(frozen=True, eq=False)
class Condition:
    """A statement about one column: "< cut" or "≥ cut", or else just its ``words``."""

    column: Column = field(repr=False)
    words: str
    cut: float | None = None
    opposite: str | None = None  # the words for all other rows, if they are worth stating

    def negated(self) -> "Condition":
        """The condition that all other rows meet."""
        return replace(self, words=str(self.opposite), opposite=self.words)

    def beyond(self, cut: float) -> Bools:
        """The rows that would meet a "<" or "≥" condition, were its cut here."""
        values = self.column.values
        return np.asarray(values < cut if self.words == "<" else values >= cut)

    def __str__(self) -> str:
        end = "" if self.cut is None else f" {_label(self.column, self.cut)}"
        return f"{self.column.name} {self.words}{end}"


def describe(rule: Sequence[Condition]) -> str:
    """A rule in words. Two cuts on one column read low end first."""
    if len(rule) == 2 and rule[0].column is rule[1].column and rule[0].words == "<":
        rule = rule[::-1]
    return " and ".join(map(str, rule))


def conditions(column: Column, least: int) -> Iterator[tuple[Condition, Bools]]:
    """The conditions that at least ``least`` rows meet, and as many do not, with their rows."""
    for condition, rows in _all(column):
        if least <= np.count_nonzero(rows) <= len(rows) - least:
            yield condition, rows


def _all(column: Column) -> Iterator[tuple[Condition, Bools]]:
    values = column.values
    if column.kind == "text":
        matrix, words = word_vectors(values, TextOptions(vocabulary=_MOST_WORDS, stop_words=True))
        for word, rows in zip(words, matrix.T.astype(bool).toarray(), strict=True):
            yield Condition(column, f"contains {word!r}"), rows
    elif column.kind == "category":
        counts = np.bincount(values + 1, minlength=2)[1:]
        for code in np.argsort(-counts, kind="stable")[: min(_MOST_LEVELS, len(column.levels))]:
            yield Condition(column, f"= {column.levels[code]}"), values == code
        yield Condition(column, "is missing"), values < 0
    elif column.kind != "id":
        gaps = np.isnan(values)
        if gaps.any():
            yield Condition(column, "is missing", opposite="is known"), gaps
        for below, cut in _cuts(column, values[~gaps]):
            if gaps.any():  # a gap is on neither side, so the sides are not opposites
                yield replace(below, opposite=None), values < cut
                yield replace(below.negated(), opposite=None), values >= cut
            else:
                yield below, values < cut


def _cuts(column: Column, present: Floats) -> Iterator[tuple[Condition, float]]:
    """Cuts at every value if there are few, and else at round numbers near the quantiles."""
    sample = np.sort(present[:: max(len(present) // 4000, 1)])
    distinct = np.unique(sample)
    if column.kind == "boolean":
        yield Condition(column, "is false", opposite="is true"), 0.5
    elif len(distinct) == 2 and np.isin(present, distinct).all() and column.kind == "number":
        low, high = (f"= {_label(column, value)}" for value in distinct)
        yield Condition(column, low, opposite=high), distinct[1]
    elif len(distinct) >= 2:
        cuts = distinct[1:]
        if len(distinct) > len(_QUANTILES) + 1:
            at = (np.array(_QUANTILES) * len(sample)).astype(int)
            # A cut on the least value would have nothing below it: use the next value up.
            ends = np.maximum(sample[[at, at + len(sample) // 100]], distinct[1])
            cuts = np.array([roundest(low, high) for low, high in ends.T])
        for cut in np.unique(np.ceil(cuts) if column.kind == "date" else cuts).tolist():
            yield Condition(column, "<", cut, "≥"), cut


def roundest(low: float, high: float) -> float:
    """The number with the fewest digits from low to high, both included."""
    if low <= 0 <= high:
        return 0.0
    first = -int(np.floor(np.log10(max(abs(low), abs(high))))) - 1
    middles = (round(float(low + high) / 2, digits) for digits in range(first, first + 16))
    return next((middle for middle in middles if low <= middle <= high), float(high))


def _label(column: Column, value: float) -> str:
    if column.kind == "date":
        return str(np.datetime64(int(value), "D"))
    return f"{value:,.15g}" if abs(value) >= 10_000 else f"{value:.15g}"
