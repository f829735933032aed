"""The typed rows that an Experiment works on."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from diagwidgets import wording
from diagwidgets.arrays import Floats, Ints
from diagwidgets.data.columns.column import Column, type_column
from diagwidgets.data.columns.kinds import KINDS
from diagwidgets.data.columns.labels import code_labels
from diagwidgets.data.encoding.text import count_words
from diagwidgets.data.errors import DataError
from diagwidgets.data.table import Table
from diagwidgets.data.target import Target


@dataclass(frozen=True, eq=False, repr=False)
class Data:
    """The table, its typed columns and target, and what ties or orders its rows."""

    table: Table
    columns: Mapping[Any, Column]  # all but the target and those ignored or given another role
    target: Target
    target_column: Any = None
    groups: Ints | None = None  # rows with one code stay on one side of every split
    grouped_by: Any = None  # None where the groups only tie identical texts or copies
    order: Ints | None = None  # each row's rank in time
    notes: tuple[str, ...] = ()
    weights: Floats | None = None  # a row of weight 0 is in no part of the split
    ordered_by: Any = None  # the date that the order was inferred from; it is still a feature
    inferred: str = ""  # what was done to the split unasked, in a few words

    @property
    def classes(self) -> Ints | None:
        """Each row's class, or None for regression."""
        return None if self.target.task == "regression" else self.target.y

    @property
    def usable(self) -> tuple[Any, ...]:
        """The columns that can be features."""
        return tuple(name for name, column in self.columns.items() if column.kind != "id")

    def strata(self, rows: Ints) -> tuple[Ints | None, Ints | None]:
        """The classes and the groups of these rows; each may be None."""
        classes, groups = self.classes, self.groups
        return None if classes is None else classes[rows], None if groups is None else groups[rows]


def type_columns(table: Table, skip: Iterable[Any], kinds: Mapping[Any, str]) -> dict[Any, Column]:
    """Type every column but those in ``skip``; ``kinds`` overrides what would be inferred."""
    chosen = {table.find(name, "a key of kinds="): kind for name, kind in kinds.items()}
    for name, kind in chosen.items():
        if kind not in KINDS:
            raise DataError(f"Unknown kind {kind!r} for {name!r}. {wording.choices(kind, KINDS)}")
    skipped = set(skip)
    columns = {}
    for name, values in table.frame.items():
        try:
            if name not in skipped:
                columns[name] = _typed(table, values, chosen.get(name))
        except DataError as error:
            raise DataError(f"{error} To do without it, pass ignore=[{name!r}].") from error
    return columns


def describing_columns(table: Table) -> dict[Any, Column]:
    """Type columns that only describe rows. One that can be read in two ways stays as labels."""
    columns: dict[Any, Column] = {}
    for name, values in table.frame.items():
        try:
            columns[name] = _typed(table, values, None)
        except DataError:
            columns[name] = type_column(values.astype(str), "category")
    return columns


def _typed(table: Table, values: pd.Series, kind: str | None) -> Column:
    column = type_column(values, kind or ("text" if table.form == "texts" else None))
    return _alone(column, values) if table.form == "series" and kind is None else column


def _alone(column: Column, values: pd.Series) -> Column:
    """Strings that are the whole of the data are texts, unless they are a few one-word labels."""
    if values.dtype.kind != "O" or isinstance(values.dtype, pd.CategoricalDtype):
        return column
    phrases = any(count_words(str(level)) > 2 for level in column.levels)
    return type_column(values, "text") if phrases or column.kind == "id" else column


def read_weights(weights: pd.Series) -> Floats:
    """One finite number, 0 or more, for each row."""
    values: Floats = type_column(weights.rename("weights"), "number").values
    if len(bad := np.flatnonzero(~(values >= 0))):
        raise DataError(f"Weights must be numbers, 0 or more; see rows {wording.listing(bad)}.")
    return values


def code_groups(values: pd.Series) -> Ints:
    """A code per group; a row with no group is a group of its own."""
    codes = code_labels(values)[0]
    return np.where(codes < 0, codes.max() + 1 + np.arange(len(codes)), codes)


def join_groups(first: Ints, second: Ints) -> Ints:
    """The smallest groups that keep together all the rows that either of these does."""
    from scipy.sparse import coo_array, csgraph

    start = int(first.max()) + 1
    size = start + int(second.max()) + 1
    links = coo_array((np.ones(len(first)), (first, start + second)), shape=(size, size))
    return np.asarray(csgraph.connected_components(links, directed=False)[1][first])
