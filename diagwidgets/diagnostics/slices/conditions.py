"""The single conditions that slices are built from."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from diagwidgets.arrays import Array, Bools, Floats
from diagwidgets.data.columns.column import Column
from diagwidgets.data.encoding.text import TextOptions, word_vectors
from diagwidgets.diagnostics.mistakes.rules import quoted, written_level, written_name

_QUANTILES = (0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95)
_MOST_LEVELS = 30
_MOST_WORDS = 300
_SAMPLE = 4000  # values from which the quantiles are estimated


@dataclass(frozen=True, eq=False)
class Condition:
    """A statement about one column: "< cut" or "≥ cut", or else just its ``words``."""

    column: Column = field(repr=False)
    words: str
    cut: float | None = None

    def beyond(self, cut: float) -> Bools:
        """The rows that would meet a "<" or "≥" condition, were its cut here."""
        values = self.column.values
        return np.asarray(values < cut if self.words == "<" else values >= cut)

    def __str__(self) -> str:
        end = "" if self.cut is None else f" {_label(self.column, self.cut)}"
        return f"{written_name(self.column.name)} {self.words}{end}"


def describe(rule: Sequence[Condition]) -> str:
    """A rule in words. Two cuts on one column read low end first."""
    if len(rule) == 2 and rule[0].column is rule[1].column and rule[0].words == "<":
        rule = rule[::-1]
    return " and ".join(map(str, rule))


class Binned(NamedTuple):
    """A small code for each row. ``meets`` is conditions × codes: which codes meet which."""

    codes: Array
    conditions: list[Condition]
    meets: Bools


def binned(column: Column, least: int) -> Iterator[Binned]:
    """The conditions with ``least`` rows or more on each side. Text gives an item per word."""
    for codes, found, meets in _all(column):
        for rows in (codes[: 50 * least], codes):  # count all rows only if the first leave doubt
            sizes = meets @ np.bincount(rows, minlength=meets.shape[1])
            kept = np.flatnonzero((least <= sizes) & (sizes <= len(rows) - least))
            if len(kept) == len(found):
                break
        if len(kept):
            yield Binned(codes, [found[i] for i in kept], meets[kept])


def _all(column: Column) -> Iterator[Binned]:
    if column.kind == "text":
        options = TextOptions(vocabulary=_MOST_WORDS, stop_words=True)
        matrix, words = word_vectors(column.values, options)
        for word, rows in zip(words, matrix.T.astype(bool).toarray(), strict=True):
            condition = Condition(column, f"has the word {quoted(word)}")
            yield Binned(rows.astype(np.uint8), [condition], np.array([[False, True]]))
    elif column.kind == "category":
        yield _levels(column)
    elif column.kind != "id":
        yield _ranges(column)


def _levels(column: Column) -> Binned:
    """A code for each common level, one for gaps, and one for all the rare levels."""
    counts = np.bincount(column.values + 1, minlength=len(column.levels) + 1)[1:]
    common = np.argsort(-counts, kind="stable")[:_MOST_LEVELS]
    levels = column.levels
    found = [Condition(column, f"= {written_level(levels[i], levels)}") for i in common]
    found.append(Condition(column, "is missing"))
    recode = np.full(len(counts) + 1, len(found), dtype=np.uint8)
    recode[np.append(common, -1)] = np.arange(len(found))
    return Binned(recode[column.values], found, np.eye(len(found), len(found) + 1, dtype=bool))


def _ranges(column: Column) -> Binned:
    """A row's code is the number of cuts that it reaches. A gap is on neither side of any."""
    values = np.ascontiguousarray(column.values)
    gaps = np.isnan(values)
    cuts = list(_cuts(column, values[~gaps] if gaps.any() else values))
    codes, code = np.zeros(len(values), dtype=np.uint8), np.arange(len(cuts) + 1 + gaps.any())
    known, found, meets = code <= len(cuts), [], []
    for k, (below, above, cut) in enumerate(cuts):
        codes += (values >= cut).view(np.uint8)
        found += [below, above]
        meets += [code <= k, (code > k) & known]
    if gaps.any():
        codes[gaps] = code[-1]
        found += [Condition(column, "is missing"), Condition(column, "is known")]
        meets += [~known, known]
    return Binned(codes, found, np.array(meets, dtype=bool).reshape(-1, len(code)))


def _cuts(column: Column, present: Floats) -> Iterator[tuple[Condition, Condition, float]]:
    """Cuts at every value if there are few, and else at round numbers near the quantiles."""
    sample = np.sort(present[:: max(len(present) // _SAMPLE, 1)])
    distinct = np.unique(sample)
    if column.kind == "boolean":
        yield Condition(column, "is false"), Condition(column, "is true"), 0.5
    elif len(distinct) == 2 and np.isin(present, distinct).all() and column.kind == "number":
        low, high = (Condition(column, f"= {_label(column, value)}") for value in distinct.tolist())
        yield low, high, float(distinct[1])
    elif len(distinct) >= 2:
        cuts = distinct[1:]
        if len(distinct) > len(_QUANTILES) + 1:
            at = (np.array(_QUANTILES) * len(sample)).astype(int)
            # A cut on the least value would have nothing below it: use the next value up.
            ends = np.maximum(sample[[at, at + len(sample) // 100]], distinct[1])
            cuts = np.array([roundest(low, high) for low, high in ends.T.tolist()])
        for cut in np.unique(np.ceil(cuts) if column.kind == "date" else cuts).tolist():
            yield Condition(column, "<", cut), Condition(column, "≥", cut), cut


def roundest(low: float, high: float) -> float:
    """The number with the fewest digits from low to high, both included."""
    if low <= 0 <= high:
        return 0.0
    first = -math.floor(math.log10(max(abs(low), abs(high)))) - 1
    middles = (round(float(low + high) / 2, digits) for digits in range(first, first + 16))
    return next((middle for middle in middles if low <= middle <= high), float(high))


def _label(column: Column, value: float) -> str:
    if column.kind == "date":
        return str(np.datetime64(int(value), "D"))
    digits = 15 if float(f"{value:.15g}") == value else 17  # typed back, it must be the same cut
    return f"{value:,.{digits}g}" if abs(value) >= 10_000 else f"{value:.{digits}g}"
