"""What a model is given: rows to fit, subsets of them, and rows to score."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from diagwidgets.arrays import Array, Floats, Ints, Matrix, some, take_rows
from diagwidgets.data.limits import check_size


@dataclass(frozen=True, eq=False)
class SideBySide:
    """The same rows in the form that each of a model's ``parts`` wants, to be cut as one matrix."""

    matrices: tuple[Matrix, ...]
    layouts: tuple[tuple[int, tuple[int, ...]], ...]  # each one's ``scaled`` and ``levels``

    @property
    def shape(self) -> tuple[int, int]:
        """The rows, and the columns of all."""
        return self.matrices[0].shape[0], sum(math.prod(x.shape[1:]) for x in self.matrices)

    def __getitem__(self, rows: Any) -> Self:
        return replace(self, matrices=tuple(take_rows(x, rows) for x in self.matrices))


def stack_rows(top: Matrix, bottom: Matrix) -> Matrix:
    """The rows of two dense matrices of one form."""
    if isinstance(top, SideBySide):
        return replace(top, matrices=tuple(map(stack_rows, top.matrices, bottom.matrices)))
    return pd.concat([top, bottom]) if hasattr(top, "iloc") else np.vstack([top, bottom])


@dataclass(frozen=True, eq=False)
class Problem:
    """Rows to fit: x is rows × columns, of which the first ``scaled`` are numeric.

    The next columns hold codes, from 0 to each number in ``levels``; −1 is an unknown level.
    """

    x: Matrix
    y: Array  # floats, or positions in classes
    scaled: int
    classes: tuple[Any, ...] = ()  # empty for regression
    seed: int = 0
    levels: tuple[int, ...] = ()
    weights: Floats | None = None  # of each row: its loss counts so many times
    groups: Ints | None = None  # for a model that holds rows out by itself
    left_out: tuple[Any, ...] = ()  # the user's columns that a Pipeline may name, and is not given

    def take(self, rows: Ints) -> "Problem":
        """Some of the rows, in the data's order, as a problem of their own."""
        rows = np.sort(rows)
        own = {"weights": some(self.weights, rows), "groups": some(self.groups, rows)}
        part = replace(self, x=take_rows(self.x, rows), y=self.y[rows], **own)
        return Part(**vars(part)) if len(rows) < len(self.y) else part

    def part(self, i: int) -> Self:
        """The problem as one of a model's ``parts`` sees it. x is ``SideBySide``."""
        scaled, levels = self.x.layouts[i]
        return replace(self, x=self.x.matrices[i], scaled=scaled, levels=levels)

    @property
    def outputs(self) -> int:
        """One for regression or two classes, else one per class."""
        return len(self.classes) if len(self.classes) > 2 else 1

    def targets(self, rows: Ints) -> Floats:
        """repeats × rows positions to repeats × outputs × rows targets, one-hot for softmax."""
        y = self.y[rows][:, None, :]
        return (y == np.arange(self.outputs)[:, None] if self.outputs > 1 else y).astype(float)


class Part(Problem):
    """Some of the training rows, and not all, as a problem of their own."""


class Scoring(NamedTuple):
    """Rows to score a fit on."""

    x: Matrix
    y: Array
    weights: Floats | None


class Columns(NamedTuple):
    """The columns of a table that a model which came fitted may have been trained on."""

    used: tuple[Any, ...]  # the features in use
    typed: tuple[Any, ...]  # with the IDs
    every: tuple[Any, ...]  # all but the target


class Subsets(NamedTuple):
    """Subset (i, r) is the first ``sizes[i]`` rows of ``orders[r]``. Sizes ascend."""

    orders: Ints
    sizes: Sequence[int]
    resampled: bool = False  # an order may hold a row twice

    def is_whole(self, size: int, rows: int) -> bool:
        """Whether every subset of this size is all the rows, so that one fit serves them all."""
        return size == rows and not self.resampled

    def check_weights(self, each: int) -> None:
        """Refuse to hold more weights than fit in memory, at ``each`` for every subset."""
        cells = len(self.sizes) * len(self.orders) * each
        check_size("cells", cells, "The table of weights", "Use fewer sizes, repeats or values.")

    @classmethod
    def whole(cls, rows: int) -> Self:
        """The one subset that holds every row."""
        return cls(np.arange(rows)[None], (rows,))
