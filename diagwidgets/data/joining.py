"""Validation and test rows that come as tables of their own, joined below the data."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from diagwidgets import wording
from diagwidgets.arrays import Array, Bools
from diagwidgets.data.data import Data
from diagwidgets.data.errors import DataError
from diagwidgets.data.roles import GROUPS, ORDER, SPLIT, TARGET
from diagwidgets.data.splitting.split import Split, make_split
from diagwidgets.data.table import Table, as_table

_USUAL = (0.6, 0.2, 0.2)


@dataclass(frozen=True, eq=False)
class Joined:
    """All the rows as one table. ``part`` says where each came from, if any came apart."""

    table: Table
    target: Any  # a column name, or one value for each row of the table
    part: Array | None = None  # "train" for the data, "validation" or "test"

    def checked(self, roles: Mapping[str, Any], folds: int | None) -> Mapping[str, Any]:
        """The roles, unless they or the folds cannot go with tables of their own."""
        if self.part is None:
            return roles
        if roles[SPLIT] is not None:
            raise ValueError("split= marks each row's part, as do validation= and test=. Pass one.")
        if folds is not None and "validation" in self.part:
            raise ValueError("folds= makes its own validation rows. Pass it or validation=.")
        for role, given in roles.items():
            if np.ndim(given) and len(given) == np.sum(self.part == "train") and role != TARGET:
                raise DataError(
                    f"The values for {role} cover the data alone. Name a column that every table "
                    "has, or give values for the data, validation and test rows in turn."
                )
        return {**roles, SPLIT: self.part} if "validation" in self.part else roles

    def split(
        self, data: Data, split: Any, folds: int | None, seed: int, roles: Mapping[str, Any]
    ) -> Split:
        """Each table is its own part. With only test rows, the data is cut in two."""
        if self.part is None:
            return make_split(data, split, folds, seed)
        if "validation" in self.part:
            if tuple(split) != _USUAL:
                raise ValueError("With validation=, all the data is for training. Drop split=.")
            return make_split(data, pd.Series(self.part), folds, seed)
        total = sum(split[:2]) or 1
        shares = [share / total for share in split[:2]]
        inner = make_split(_only(data, self.part == "train"), shares, folds, seed)
        part = np.where(self.part == "test", "test", "").astype(object)
        part[inner.train], part[inner.validation] = "train", "validation"
        # The user's test rows must keep to the groups and order that they state, and to no others.
        data = replace(data, grouped_by=None) if roles[GROUPS] is None else data
        data = replace(data, order=None) if roles[ORDER] is None else data
        whole = make_split(_only(data, part != ""), pd.Series(part), folds, seed)
        return replace(inner, test=whole.test)


def join_tables(
    data: Any,
    target: Any,
    validation: Any,
    test: Any,
    ignore: Sequence[Any],
    reading: Mapping[str, Any],
) -> Joined:
    """Read the data, and put any other tables below it. ``reading`` is for those that are files."""
    others = {k: v for k, v in (("validation", validation), ("test", test)) if v is not None}
    first = as_table(
        data, **reading if _is_path(data) or not any(map(_is_path, others.values())) else {}
    )
    if not others:
        return Joined(first, target)
    values, name = first.per_row(target, TARGET)
    optional = {first.find(column, "a column to ignore") for column in ignore}
    tables, targets = [first], [values]
    for part, given in others.items():
        rows, y = given if isinstance(given, tuple) and len(given) == 2 else (given, None)
        try:
            table = as_table(rows, **reading if _is_path(rows) else {})
            if y is None and name is None and values.name not in table.frame.columns:
                raise DataError("The target was passed as values, so pass a pair: (X, y).")
            y = y if y is not None else values.name if name is None else name
            targets.append(table.per_row(y, TARGET)[0])
            tables.append(_aligned(table, first, optional | {name}, targets[-1], name))
        except DataError as error:
            raise DataError(f"In {part}=: {error}") from error
    table = _stacked(tables)
    if name is None:
        target = _joined_values(targets).set_axis(table.frame.index).rename(values.name)
    return Joined(table, target, np.repeat(["train", *others], [len(t) for t in tables]))


def _is_path(given: Any) -> bool:
    return isinstance(given, str | os.PathLike)


def _only(data: Data, rows: Bools) -> Data:
    """The data as if only these rows had a target."""
    return replace(data, target=replace(data.target, known=data.target.known & rows))


def _aligned(table: Table, first: Table, optional: set[Any], y: pd.Series, target: Any) -> Table:
    """A table with the columns of the first: by name if both have names, else by position."""
    if (table.sparse is None) != (first.sparse is None):
        raise DataError("Either every table is a sparse matrix, or none is.")
    if first.sparse is not None:
        if table.sparse.shape[1] != (width := first.sparse.shape[1]):
            raise DataError(f"Expected {width:,} columns; got {table.sparse.shape[1]:,}.")
        return table
    names, frame = list(first.frame.columns), table.frame
    if not table.form == first.form == "frame":
        given = names if frame.shape[1] == len(names) else [n for n in names if n != target]
        if frame.shape[1] != len(given):
            raise DataError(
                f"Expected {wording.count(len(given), 'column')}; got {frame.shape[1]}."
            )
        table = replace(table, frame=frame.set_axis(given, axis=1))
    columns = {}
    for name in names:
        if name == target:
            columns[name] = y.array
        elif name in table.frame.columns or name not in optional:
            columns[name] = table.frame[table.find(name, "a feature")].array
    return replace(table, frame=pd.DataFrame(columns, frame.index).reindex(columns=names))


def _stacked(tables: list[Table]) -> Table:
    first = tables[0]
    notes = tuple(dict.fromkeys(note for table in tables for note in table.notes))
    index = first.frame.index.append([table.frame.index for table in tables[1:]])
    if first.sparse is not None:
        from scipy.sparse import vstack

        return as_table(vstack([table.sparse for table in tables]))
    if (
        all(isinstance(table.frame.index, pd.RangeIndex) for table in tables)
        and not index.is_unique
    ):
        index = pd.RangeIndex(len(index))  # each table counted its own rows from 0
    columns = {n: _joined_values([t.frame[n] for t in tables]) for n in first.frame.columns}
    return replace(first, frame=pd.DataFrame(columns).set_axis(index), notes=notes)


def _joined_values(parts: list[pd.Series]) -> pd.Series:
    """One column of every table. A categorical one stays so, with any new levels last."""
    joined = pd.concat(parts, ignore_index=True)
    if not isinstance(dtype := parts[0].dtype, pd.CategoricalDtype) or joined.dtype == dtype:
        return joined
    levels = dtype.categories.union(pd.Index(joined.dropna().astype(object).unique()), sort=False)
    return joined.astype(object).astype(pd.CategoricalDtype(levels, dtype.ordered))
