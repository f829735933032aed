"""Typed columns to a matrix of numbers, by rules learned from the training rows alone."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from diagwidgets.arrays import Bools, Floats, Ints, Matrix, quantile, some
from diagwidgets.data.columns.column import Column
from diagwidgets.data.encoding import polynomial
from diagwidgets.data.encoding.bends import Bend
from diagwidgets.data.encoding.features import Features
from diagwidgets.data.encoding.indicators import Indicators, calendar_aspects, learn_indicators
from diagwidgets.data.encoding.text import TextOptions, rarities, tfidf, word_vectors
from diagwidgets.data.limits import check_size

DENSE_WIDTH = 600  # indicator columns beyond which the matrix is sparse
_BLOCK = 2**17  # cells worked on at a time: a block stays in the processor's cache


@dataclass(frozen=True, eq=False)
class Number:
    """A numeric column: gaps are filled, then it is standardised."""

    source: Any
    fill: float
    mean: float
    sd: float

    def bend(self, values: Floats, knots: int, weights: Floats | None) -> Bend:
        """Where its standardised values may bend, given its training values."""
        known = ~np.isnan(values)
        return Bend.of((values[known] - self.mean) / self.sd, knots, some(weights, known))


@dataclass(frozen=True, eq=False)
class Encoder:
    """Makes the matrix: polynomial terms, codes, bends, indicators, words, any sparse input."""

    features: Features = field(default_factory=Features)
    text: TextOptions = field(default_factory=TextOptions)
    numbers: list[Number] = field(default_factory=list)
    coded: list[Indicators] = field(default_factory=list)  # each as one column of its slots
    bends: list[Bend] = field(default_factory=list)  # one for each number, or none
    indicators: list[Indicators] = field(default_factory=list)
    vocabularies: dict[Any, tuple[str, ...]] = field(default_factory=dict)
    rarities: dict[Any, Floats] = field(default_factory=dict)  # of each word, for TF-IDF
    sparse_width: int = 0
    sparse_kept: Ints | None = None  # the sparse input's columns that are used, if not all
    rows: int = 0  # how many it was learned from

    @property
    def degree(self) -> int:
        """The highest power."""
        return self.features.degree

    @property
    def scaled(self) -> int:
        """How many leading columns are numeric, and so standardised by each fit."""
        return polynomial.count_terms(len(self.numbers), self.degree)

    @property
    def _filled(self) -> int:
        """How many leading columns are seldom 0."""
        return self.scaled + len(self.coded) + sum(bend.width for bend in self.bends)

    @property
    def width(self) -> int:
        """The number of columns."""
        zero_one = sum(len(group.names) for group in self.indicators)
        words = sum(map(len, self.vocabularies.values()))
        return self._filled + zero_one + words + self.sparse_width

    @property
    def dense(self) -> bool:
        """Whether matrices are arrays. All are or none is: some estimators insist on that."""
        rest = self.width - self._filled
        narrow = self.sparse_width == 0 and rest <= DENSE_WIDTH and rest * self.rows <= 5e7
        return narrow or self.features.dense_words is not None

    @property
    def names(self) -> list[str]:
        """A name for each column."""
        numeric = [str(number.source) for number in self.numbers]
        every = polynomial.terms(len(numeric), self.degree)
        names = [polynomial.term_name(term, numeric) for term in every]
        names += [str(group.source) for group in self.coded]
        for name, bend in zip(numeric, self.bends, strict=False):
            names += [f"{name} bend {k + 1}" for k in range(bend.width)]
        names += [name for group in self.indicators for name in group.names]
        names += [f"{c} has {word!r}" for c, words in self.vocabularies.items() for word in words]
        return names + [f"x{j}" for j in range(self.sparse_width)]

    @property
    def sources(self) -> list[Any]:
        """The user's column behind each column of a matrix of degree 1 with no bends."""
        sources = [number.source for number in self.numbers] + [
            group.source for group in self.coded
        ]
        sources += [group.source for group in self.indicators for _ in group.names]
        return sources + [name for name, words in self.vocabularies.items() for _ in words]

    def adapted(
        self,
        features: Features,
        columns: Mapping[Any, Column],
        sparse: Matrix,
        rows: Ints,
        weights: Floats | None = None,
    ) -> Self:
        """This plain encoder, in the form that a model wants. ``rows`` are the training rows."""
        groups, most, kept = self.indicators, features.dense_words, None
        if features.gaps:  # NaN marks a gap by itself
            numeric = {number.source for number in self.numbers}
            groups = [g for g in groups if g.aspect != "missing" or g.source not in numeric]
        limit = math.inf if features.coded_above is None else features.coded_above
        bent = self.numbers if features.knots else []
        if sparse is not None and most is not None:
            counts = np.bincount(sparse[rows].indices, minlength=sparse.shape[1])
            kept = np.sort(np.argsort(-counts, kind="stable")[:most])
        return replace(
            self,
            features=features,
            coded=[group for group in groups if len(group.names) > limit],
            bends=[n.bend(columns[n.source].values[rows], features.knots, weights) for n in bent],
            indicators=[group for group in groups if len(group.names) <= limit],
            vocabularies={name: words[:most] for name, words in self.vocabularies.items()},
            sparse_width=self.sparse_width if kept is None else len(kept),
            sparse_kept=kept,
        )

    def check_size(self, rows: int) -> None:
        """Refuse a matrix past the limits, before it is made."""
        subject = f"Degree {self.degree} on {len(self.numbers)} numeric columns"
        if self.degree > 1:
            check_size("polynomial terms", self.scaled, subject, "Lower the degree or use fewer.")
        remedy = "Lower the degree or the knots, or use fewer rows or columns."
        cells = rows * (self.width if self.dense else self._filled)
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
        filled, dense = self._filled, self.dense
        x = np.zeros((len(rows), self.width if dense else filled))
        self._write_numbers(columns, rows, x)
        for j, group in enumerate(self.coded, self.scaled):
            x[:, j] = group.slots_of(columns[group.source], rows)
        hot, start = [], filled
        for group in self.indicators:
            slots = group.slots_of(columns[group.source], rows)
            hot.append((np.flatnonzero(slots >= 0), start + slots[slots >= 0]))
            start += len(group.names)
        blocks = [self._words(columns[name], rows, known) for name in self.vocabularies]
        if sparse is not None:
            kept = self.sparse_kept
            blocks.append(sparse[rows] if kept is None else sparse[rows][:, kept])
        if dense:
            for cells in hot:
                x[cells] = 1.0
            if blocks:
                x[:, start:] = np.hstack([block.toarray() for block in blocks])
            return x
        from scipy.sparse import csr_array, hstack

        i, j = np.hstack([np.zeros((2, 0), int), *hot])
        ones = csr_array((np.ones(len(i)), (i, j - filled)), shape=(len(rows), start - filled))
        x = csr_array(hstack([csr_array(x), ones, *blocks], format="csr"))
        # Many of scikit-learn's solvers take 32-bit indices only; the limit on cells fits them.
        x.indices, x.indptr = x.indices.astype(np.int32), x.indptr.astype(np.int32)
        return x

    def _words(self, column: Column, rows: Ints, known: Mapping[Any, Matrix] | None) -> Matrix:
        name, words = column.name, self.vocabularies[column.name]
        found = known[name] if known else word_vectors(column.values[rows], self.text, words)[0]
        found = found if found.shape[1] == len(words) else found[:, : len(words)]
        return tfidf(found, self.rarities[name][: len(words)]) if self.text.tfidf else found

    def _write_numbers(self, columns: Mapping[Any, Column], rows: Ints, x: Floats) -> None:
        if not self.numbers:
            return
        fill, mean, sd = np.array([[n.fill, n.mean, n.sd] for n in self.numbers]).T[:, :, None]
        scaled = self.scaled
        step = max(_BLOCK // scaled, 1024)
        for start in range(0, len(rows), step):
            block, out = rows[start : start + step], x[start : start + step]
            z = np.array([columns[number.source].values[block] for number in self.numbers])
            if not self.features.gaps:
                np.copyto(z, fill, where=np.isnan(z))
            z -= mean
            z /= sd
            at = scaled + len(self.coded)
            for j, bend in enumerate(self.bends):
                z[j] = bend.held(z[j])
                out[:, at : at + bend.width] = bend.bumps(z[j])
                at += bend.width
            out[:, :scaled] = polynomial.expand(z, self.degree).T


def learn_encoder(
    columns: Sequence[Column],
    sparse: Matrix,
    rows: Ints,
    text: TextOptions,
    weights: Floats | None = None,
) -> tuple[Encoder, dict[Any, Matrix]]:
    """The plain encoder for these training rows, and their word vectors.

    ``weights`` are those of the rows. Towards being common, a row counts at least once.
    """
    times = None if weights is None else np.maximum(weights, 1)
    encoder = Encoder(
        text=text, sparse_width=0 if sparse is None else sparse.shape[1], rows=len(rows)
    )
    vectors = {}
    for column in columns:
        name = column.name
        aspects = []
        if column.kind == "text":
            vectors[name], encoder.vocabularies[name] = word_vectors(
                column.values[rows], text, times=times
            )
            if text.tfidf:
                encoder.rarities[name] = rarities(vectors[name], times)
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
                encoder.numbers.append(
                    _number(name, column.values[rows] if gaps.any() else values, gaps, weights)
                )
                aspects += calendar_aspects(values) if column.kind == "date" else []
        groups = (learn_indicators(column, aspect, rows, times) for aspect in aspects)
        encoder.indicators.extend(group for group in groups if group is not None)
    return encoder, vectors


def _number(name: Any, filled: Floats, gaps: Bools, weights: Floats | None) -> Number:
    fill = None
    if gaps.any():
        fill = float(quantile(filled[~gaps], 0.5, some(weights, ~gaps)))
        filled = np.where(gaps, fill, filled)
    # Squares of 1e200 or 1e-200 are out of range. Scaling by a power of two loses no digit.
    unit = 2.0 ** (math.frexp(max(-float(filled.min()), float(filled.max()), 1e-300))[1] - 1)
    scaled = filled * (1 / unit)
    mean = float(scaled.mean() if weights is None else np.average(scaled, weights=weights))
    scaled -= mean
    square = (
        scaled @ scaled / len(scaled) if weights is None else scaled**2 @ weights / weights.sum()
    )
    mean, sd = mean * unit, math.sqrt(square) * unit
    return Number(name, mean if fill is None else fill, mean, sd)
