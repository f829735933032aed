"""Rows to predict, read as the Experiment's own rows were, by rules that hold none of those."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from diagwidgets.arrays import Ints, Matrix
from diagwidgets.data.columns.column import Column, Notation
from diagwidgets.data.encoding.indicators import Indicators
from diagwidgets.data.errors import DataError
from diagwidgets.data.table import Table, as_table
from diagwidgets.evaluation.forms import Form
from diagwidgets.evaluation.matrices import final_fold, form, matrix_key
from diagwidgets.evaluation.setup import Setup, cached


@dataclass(frozen=True, eq=False)
class Layout:
    """Which columns a model needs, and how each is written."""

    needed: tuple[Any, ...]
    orders: tuple[tuple[Any, ...], ...]  # what unnamed columns may be, by their number
    kinds: Mapping[Any, str]  # of the needed columns that are features
    notations: Mapping[Any, Notation]
    given_as: str  # the data's form: see ``Table``
    sparse_width: int | None = None

    def table(self, rows: Any) -> Table:
        """The needed columns of new rows. Unnamed columns go by position."""
        one = isinstance(rows, pd.Series) and len(self.needed) > 1
        if (one or isinstance(rows, Mapping)) and all(np.ndim(v) == 0 for _, v in rows.items()):
            rows = [dict(rows)]  # one row, such as frame.iloc[0]
        table = as_table(rows)
        if (width := self.sparse_width) is not None:
            from scipy.sparse import csr_array

            table = as_table(csr_array(table.frame.to_numpy())) if table.sparse is None else table
            if table.sparse.shape[1] != width:
                raise DataError(f"Expected {width:,} columns; got {table.sparse.shape[1]:,}.")
            return table
        if table.form == "frame":
            frame = table.frame[[table.find(name, "a feature") for name in self.needed]]
            return Table(frame.set_axis(list(self.needed), axis=1), self.given_as)
        names = next((order for order in self.orders if len(order) == table.frame.shape[1]), None)
        if names is None:
            raise DataError(f"Expected rows × {len(self.needed)} columns; got {table.frame.shape}.")
        return Table(table.frame.set_axis(list(names), axis=1)[list(self.needed)], self.given_as)


@dataclass(frozen=True, eq=False)
class Reader:
    """From new rows to what one fit is given."""

    layout: Layout
    columns: Mapping[Any, Column]  # those that are encoded, with their levels and no values
    form: Form

    def matrix(self, rows: Any) -> Matrix:
        """The matrix of rows in any form that an Experiment takes, or of one row."""
        table, notations = self.layout.table(rows), self.layout.notations
        typed = {c: known.read(table.frame[c], notations[c]) for c, known in self.columns.items()}
        return self.form.matrix(table, typed, np.arange(len(table)))


@cached(matrix_key)
def reader(setup: Setup) -> Reader:
    """The Reader for the final fit."""
    data, whole = setup.data, form(setup, final_fold(setup))
    frame, sparse = data.table.frame, data.table.sparse
    wanted = {name for leaf in whole.leaves for name in leaf.names}
    needed = tuple(name for name in frame.columns if name in wanted)
    kinds = {name: data.columns[name].kind for name in needed if name in data.usable}
    layout = Layout(
        needed,
        (tuple(data.columns), needed, tuple(frame.columns)),
        kinds,
        {name: Notation.of(frame[name], kind) for name, kind in kinds.items()},
        data.table.form,
        None if sparse is None else sparse.shape[1],
    )
    # A column lists every row's level. Only those that the encoder tells apart are taken along.
    encoders = [leaf.encoder for leaf in whole.leaves if leaf.encoder is not None]
    groups = [group for encoder in encoders for group in (*encoder.indicators, *encoder.coded)]
    kept = {g.source: np.flatnonzero(g.slots[:-2] != g.slots[-2]) for g in groups if _of_levels(g)}
    columns = {}
    for name in setup.columns if encoders else ():
        column = data.columns[name]
        levels = tuple(column.levels[i] for i in kept.get(name, ()))
        columns[name] = Column(name, column.kind, np.zeros(0), levels)
    return Reader(layout, columns, _with_levels(whole, kept))


def _of_levels(group: Indicators) -> bool:
    return group.aspect == "level"


def _with_levels(whole: Form, kept: Mapping[Any, Ints]) -> Form:
    """The same Form, for columns that have only the ``kept`` levels."""
    if (encoder := whole.encoder) is None:
        return replace(whole, parts=tuple(_with_levels(part, kept) for part in whole.parts))

    def fewer(groups: list[Indicators]) -> list[Indicators]:
        return [
            replace(g, slots=g.slots[[*kept[g.source], -2, -1]]) if _of_levels(g) else g
            for g in groups
        ]

    encoder = replace(encoder, indicators=fewer(encoder.indicators), coded=fewer(encoder.coded))
    return replace(whole, encoder=encoder)
