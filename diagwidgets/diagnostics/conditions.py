"""The single conditions that slices are built from, each as the rows that meet it."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from diagwidgets.arrays import Array, Bools, Floats
from diagwidgets.data.columns import Column
from diagwidgets.data.text import TextOptions, word_vectors

_QUANTILES = (0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95)
_MOST_LEVELS = 30
_MOST_WORDS = 150


class Condition(NamedTuple):
    """A statement about one column, and its opposite if that is worth stating too."""

    column: Any
    text: str
    rows: Bools
    opposite: str | None = None


def conditions(column: Column, least: int) -> Iterator[Condition]:
    """The conditions on a column that at least ``least`` rows meet, and as many do not."""
    n = len(column.values)
    for condition in _all(column):
        if least <= np.count_nonzero(condition.rows) <= n - least:
            yield condition


def _all(column: Column) -> Iterator[Condition]:
    name, values = column.name, column.values
    if column.kind == "text":
        matrix, words = word_vectors(values, TextOptions(vocabulary=_MOST_WORDS, stop_words=True))
        for word, rows in zip(words, matrix.T.astype(bool).toarray(), strict=True):
            yield Condition(name, f"{name} contains {word!r}", rows)
    elif column.kind == "category":
        counts = np.bincount(values + 1, minlength=2)[1:]
        for code in np.argsort(-counts, kind="stable")[: min(_MOST_LEVELS, len(column.levels))]:
            yield Condition(name, f"{name} = {column.levels[code]}", values == code)
        yield Condition(name, f"{name} is missing", values < 0)
    elif column.kind != "id":
        gaps = np.isnan(values)
        whole = not gaps.any()
        if not whole:
            yield Condition(name, f"{name} is missing", gaps, f"{name} is known")
        for yes, no, cut in _cuts(column, values if whole else values[~gaps]):
            yield Condition(name, f"{name} {yes}", values < cut, f"{name} {no}" if whole else None)
            if not whole:  # a gap is on neither side
                yield Condition(name, f"{name} {no}", values >= cut)


def _cuts(column: Column, present: Floats) -> Iterator[tuple[str, str, float]]:
    """Round numbers near the quantiles, with the words for below and for at or above."""
    sample = np.sort(present[:: max(len(present) // 4000, 1)])
    distinct = np.unique(sample)
    if column.kind == "boolean":
        yield "is false", "is true", 0.5
        return
    if len(distinct) < 2:
        return
    cuts: Array = distinct[1:]
    if len(distinct) > len(_QUANTILES) + 1:
        at = (np.array(_QUANTILES) * len(sample)).astype(int)
        near = np.maximum(
            sample[np.minimum(at + len(sample) // 100, len(sample) - 1)] - sample[at], 0
        )
        # A cut on the least value would have nothing below it: use the next value up.
        cuts = np.unique(
            [_round(max(v, distinct[1]), d) for v, d in zip(sample[at], near, strict=True)]
        )
    for cut in np.unique(np.ceil(cuts)) if column.kind == "date" else cuts:
        label = str(np.datetime64(int(cut), "D")) if column.kind == "date" else _label(cut)
        two = len(distinct) == 2 and len(np.unique(present)) == 2 and column.kind == "number"
        yield (
            (f"= {_label(distinct[0])}", f"= {label}", cut)
            if two
            else (f"< {label}", f"≥ {label}", cut)
        )


def _round(value: float, slack: float) -> float:
    return float(value if slack <= 0 else round(value, -int(np.floor(np.log10(2 * slack)))))


def _label(value: float) -> str:
    return f"{value:,.12g}" if abs(value) >= 10_000 else f"{value:.12g}"
