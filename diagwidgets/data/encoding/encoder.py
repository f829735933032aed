"""Typed columns to a matrix of numbers, by rules learned from the training rows alone."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from diagwidgets.arrays import Array, Floats, Ints, Matrix
from diagwidgets.data.columns.column import Column
from diagwidgets.data.encoding import polynomial
from diagwidgets.data.encoding.text import TextOptions, word_vectors
from diagwidgets.data.limits import check_size

FEW_LEVELS = 12  # a column with no more levels than this keeps them all
RARE = 3  # else a level needs this many training rows to have a column of its own
MOST_LEVELS = 200
DENSE_WIDTH = 600  # indicator columns beyond which the matrix is sparse
_BLOCK = 2**17  # cells worked on at a time: a block stays in the processor's cache
_CALENDAR = {
    "month": tuple("Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split()),  # noqa: SIM905
    "weekday": ("Thu", "Fri", "Sat", "Sun", "Mon", "Tue", "Wed"),  # 1970 began on a Thursday
    "hour": tuple(range(24)),
}


@dataclass(frozen=True, eq=False)
class Number:
    """A numeric column: gaps are filled, then it is standardised."""

    source: Any
    fill: float
    mean: float
    sd: float


@dataclass(frozen=True, eq=False)
class Indicators:
    """0/1 columns, at most one of them set in a row."""

    source: Any
    aspect: str  # "level", "true", "missing" or a key of _CALENDAR
    slots: Ints  # the column of each code, or −1; the last slot is for gaps
    names: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Encoder:
    """Makes the matrix: polynomial terms, then indicators, then words, then any sparse input."""

    degree: int = 1
    text: TextOptions = field(default_factory=TextOptions)
    numbers: list[Number] = field(default_factory=list)
    indicators: list[Indicators] = field(default_factory=list)
    vocabularies: dict[Any, tuple[str, ...]] = field(default_factory=dict)
    sparse_width: int = 0
    rows: int = 0  # how many it was learned from

    @property
    def scaled(self) -> int:
        """How many leading columns are numeric, and so standardised by each fit."""
        return polynomial.count_terms(len(self.numbers), self.degree)

    @property
    def width(self) -> int:
        """The number of columns."""
        zero_one = sum(len(group.names) for group in self.indicators)
        words = sum(map(len, self.vocabularies.values()))
        return self.scaled + zero_one + words + self.sparse_width

    @property
    def dense(self) -> bool:
        """Whether matrices are arrays. All are or none is: some estimators insist on that."""
        rest = self.width - self.scaled
        return self.sparse_width == 0 and rest <= DENSE_WIDTH and rest * self.rows <= 5e7

    @property
    def names(self) -> list[str]:
        """A name for each column."""
        numeric = [str(number.source) for number in self.numbers]
        every = polynomial.terms(len(numeric), self.degree)
        names = [polynomial.term_name(term, numeric) for term in every]
        names += [name for group in self.indicators for name in group.names]
        names += [f"{c} has {word!r}" for c, words in self.vocabularies.items() for word in words]
        return names + [f"x{j}" for j in range(self.sparse_width)]

    @property
    def sources(self) -> list[Any]:
        """The user's column behind each column of a matrix of degree 1."""
        sources = [number.source for number in self.numbers]
        sources += [group.source for group in self.indicators for _ in group.names]
        return sources + [name for name, words in self.vocabularies.items() for _ in words]

    def check_size(self, rows: int) -> None:
        """Refuse a matrix past the limits, before it is made."""
        subject = f"Degree {self.degree} on {len(self.numbers)} numeric columns"
        if self.degree > 1:
            check_size("polynomial terms", self.scaled, subject, "Lower the degree or use fewer.")
        remedy = "Lower the degree, or use fewer rows or columns."
        cells = rows * (self.width if self.dense else self.scaled)
        check_size("cells", cells, f"{subject} and {rows:,} rows", remedy)

    def encode(
        self,
        columns: Mapping[Any, Column],
        sparse: Matrix,
        rows: Ints,
        known: Mapping[Any, Matrix] | None = None,
    ) -> Matrix:
        """The matrix of these rows. ``known`` holds word vectors that are already made."""
        self.check_size(len(rows))
        scaled, dense = self.scaled, self.dense
        x = np.zeros((len(rows), self.width if dense else scaled))
        self._write_numbers(columns, rows, x[:, :scaled])
        hot, start = [], scaled
        for group in self.indicators:
            slots = group.slots[_codes(columns[group.source], group.aspect, rows)]
            hot.append((np.flatnonzero(slots >= 0), start + slots[slots >= 0]))
            start += len(group.names)
        words = [
            known[name] if known else word_vectors(columns[name].values[rows], self.text, words)[0]
            for name, words in self.vocabularies.items()
        ]
        if dense:
            for cells in hot:
                x[cells] = 1.0
            if words:
                x[:, start:] = np.hstack([block.toarray() for block in words])
            return x
        from scipy.sparse import csr_array, hstack

        i, j = np.hstack([np.zeros((2, 0), int), *hot])
        ones = csr_array((np.ones(len(i)), (i, j - scaled)), shape=(len(rows), start - scaled))
        blocks = [csr_array(x), ones, *words] + ([] if sparse is None else [sparse[rows]])
        x = csr_array(hstack(blocks, format="csr"))
        # Many of scikit-learn's solvers take 32-bit indices only; the limit on cells fits them.
        x.indices, x.indptr = x.indices.astype(np.int32), x.indptr.astype(np.int32)
        return x

    def _write_numbers(self, columns: Mapping[Any, Column], rows: Ints, out: Floats) -> None:
        if not self.numbers:
            return
        fill, mean, sd = np.array([[n.fill, n.mean, n.sd] for n in self.numbers]).T[:, :, None]
        step = max(_BLOCK // out.shape[1], 1024)
        for start in range(0, len(rows), step):
            block = rows[start : start + step]
            z = np.array([columns[number.source].values[block] for number in self.numbers])
            np.copyto(z, fill, where=np.isnan(z))
            z -= mean
            z /= sd
            out[start : start + step] = polynomial.expand(z, self.degree).T


def learn_encoder(
    columns: Sequence[Column], sparse: Matrix, rows: Ints, text: TextOptions
) -> tuple[Encoder, dict[Any, Matrix]]:
    """The encoder of degree 1 for these training rows, and their word vectors."""
    encoder = Encoder(
        text=text, sparse_width=0 if sparse is None else sparse.shape[1], rows=len(rows)
    )
    vectors = {}
    for column in columns:
        name = column.name
        aspects = []
        if column.kind == "text":
            vectors[name], encoder.vocabularies[name] = word_vectors(column.values[rows], text)
        elif column.kind == "category":
            aspects = ["level"]
        else:
            values = column.values[rows]
            gaps = np.isnan(values)
            if gaps.any():
                aspects, values = ["missing"], values[~gaps]
            if len(values) == 0 or values.min() == values.max():
                pass  # nothing to learn from the values, though their absence may tell
            elif column.kind == "boolean":
                aspects.append("true")
            else:
                encoder.numbers.append(_number(name, values, len(rows)))
                aspects += _calendar_aspects(values) if column.kind == "date" else []
        groups = (_indicators(column, aspect, rows) for aspect in aspects)
        encoder.indicators.extend(group for group in groups if group is not None)
    return encoder, vectors


def _number(name: Any, present: Floats, rows: int) -> Number:
    fill, filled = None, present
    if len(present) < rows:
        fill = float(np.median(present))
        filled = np.append(present, np.full(rows - len(present), fill))
    # Squares of 1e200 or 1e-200 are out of range. Scaling by a power of two loses no digit.
    unit = 2.0 ** (math.frexp(max(-float(filled.min()), float(filled.max()), 1e-300))[1] - 1)
    scaled = filled * (1 / unit)
    mean = float(scaled.mean())
    scaled -= mean
    mean, sd = mean * unit, math.sqrt(scaled @ scaled / rows) * unit
    return Number(name, mean if fill is None else fill, mean, sd)


def _calendar_aspects(days: Floats) -> list[str]:
    """The cycles that the training rows go round about twice or more, and step through."""
    periods = {"month": 365, "weekday": 7, "hour": 1}
    span, step = np.ptp(days), np.diff(np.unique(days)).min()
    return [aspect for aspect, period in periods.items() if 1.9 * period <= span and step < period]


def _codes(column: Column, aspect: str, rows: Ints) -> Array:
    values: Array = column.values[rows]
    if aspect == "level":
        return values
    gaps: Array = np.isnan(values)
    if aspect == "missing":
        return gaps.astype(int)
    if aspect == "true":
        return np.where(values == 1, 1, 0)
    hours = np.floor(np.where(gaps, 0, values) * 24 + 1e-6).astype(np.int64)
    if aspect == "month":
        codes = hours.astype("datetime64[h]").astype("datetime64[M]").astype(np.int64) % 12
    else:
        codes = hours % 24 if aspect == "hour" else hours // 24 % 7
    return np.asarray(np.where(gaps, -1, codes))


def _indicators(column: Column, aspect: str, rows: Ints) -> Indicators | None:
    codes, name = _codes(column, aspect, rows), column.name
    if codes.min() == codes.max():
        return None
    if aspect in ("missing", "true"):
        label = f"{name} is missing" if aspect == "missing" else str(name)
        return Indicators(name, aspect, np.array([-1, 0]), (label,))
    levels = column.levels if aspect == "level" else _CALENDAR[aspect]
    subject = name if aspect == "level" else f"{name} {aspect}"
    seen, first, counts = np.unique(codes[codes >= 0], return_index=True, return_counts=True)
    ranked = np.lexsort((first, -counts))  # by the training rows alone, not by spelling
    if aspect == "level" and len(seen) > FEW_LEVELS:
        ranked = ranked[counts[ranked] >= RARE][:MOST_LEVELS]
        if len(ranked) == 0 and codes.min() >= 0:
            return None
    names = [f"{subject} = {levels[code]}" for code in seen[ranked]]
    slots = np.full(len(levels) + 2, -1)  # then one slot for unseen levels, and one for gaps
    if len(ranked) < len(seen):
        slots[:-1] = len(names)
        names.append(f"{subject} is rare")
    slots[seen[ranked]] = np.arange(len(ranked))
    if aspect == "level" and codes.min() < 0:
        slots[-1] = len(names)
        names.append(f"{subject} is missing")
    return Indicators(name, aspect, slots, tuple(names))
