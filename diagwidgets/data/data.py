"""The typed rows that an Experiment works on."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from diagwidgets import wording
from diagwidgets.arrays import Ints
from diagwidgets.data.columns import Column, type_column
from diagwidgets.data.errors import DataError
from diagwidgets.data.labels import code_labels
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
    grouped_by: Any = None  # None where the groups only tie identical texts
    order: Ints | None = None  # each row's rank in time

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
    if table.form == "texts":
        chosen.setdefault("text", "text")
    skipped = set(skip)
    return {
        name: type_column(values, chosen.get(name))
        for name, values in table.frame.items()
        if name not in skipped
    }


def code_groups(values: pd.Series) -> Ints:
    """A code per group; a row with no group is a group of its own."""
    codes = code_labels(values)[0]
    return np.where(codes < 0, codes.max() + 1 + np.arange(len(codes)), codes)


def rank_order(values: pd.Series, target: Target) -> Ints:
    """Each row's rank by a date or a number; equal values share a rank."""
    if isinstance(values.dtype, pd.CategoricalDtype) and values.cat.ordered:
        values = values.cat.codes.where(values.notna())
    if isinstance(values.dtype, pd.DatetimeTZDtype):
        values = values.dt.tz_convert("UTC")
    column = type_column(values.rename("order_by"))
    if column.kind not in ("number", "date"):
        raise DataError(
            f"order_by needs dates or numbers; got {wording.listing(values.dropna().unique(), 3)}. "
            "Convert them with pandas.to_datetime."
        )
    gaps = np.flatnonzero(np.isnan(column.values) & target.known)
    if len(gaps):
        raise DataError(f"order_by is missing in rows {wording.listing(gaps)}. Fill or drop them.")
    return np.unique(column.values, return_inverse=True)[1]


def tie_rows(columns: Mapping[Any, Column], groups: Ints | None) -> Ints | None:
    """The groups, joined so that rows with the same message stay together."""
    usable = [column for column in columns.values() if column.kind != "id"]
    texts = [column for column in usable if column.kind == "text"]
    alone = len(texts) == len(usable)
    # Beside other columns, a short text is a name or a title and not what makes the row.
    words = [np.mean([len(text.split()) for text in c.values[:500]]) for c in texts]
    if not texts or (not alone and max(words) < 4):
        return groups
    message = (
        pd.Series(texts[int(np.argmax(words))].values).str.casefold().str.split().str.join(" ")
    )
    same = pd.factorize(message)[0]
    repeats = np.bincount(same)[same]
    stock = (message == "").to_numpy() | (not alone and repeats > max(0.05 * len(same), 10))
    if not (repeats[~stock] > 1).any():
        return groups
    n = len(same)
    same = np.where(stock, n + np.arange(n), same)
    if groups is None:
        return same
    from scipy.sparse import coo_array, csgraph

    size = 2 * n + int(groups.max()) + 1
    links = coo_array((np.ones(n), (same, 2 * n + groups)), shape=(size, size))
    return np.asarray(csgraph.connected_components(links, directed=False)[1][same])
