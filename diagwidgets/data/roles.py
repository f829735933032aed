"""Which column plays which role: the target, groups, order, the split, or a feature."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from diagwidgets import wording
from diagwidgets.arrays import Ints
from diagwidgets.data.columns.column import Column, type_column
from diagwidgets.data.data import Data, code_groups, join_groups, read_weights, type_columns
from diagwidgets.data.encoding.text import count_words
from diagwidgets.data.errors import DataError
from diagwidgets.data.splitting.inferred import with_ids_as_categories, with_inferred
from diagwidgets.data.table import Table
from diagwidgets.data.target import Target, read_target

TARGET, GROUPS, ORDER, SPLIT = "the target", "groups", "order_by", "the split"
WEIGHTS = "weights"


def read_roles(
    table: Table,
    roles: Mapping[str, Any],
    ignore: Iterable[Any],
    kinds: Mapping[Any, str],
    task: str | None,
    positive: Any,
    classify: bool | None,
    features: Iterable[Any] = (),
) -> Data:
    """Type the target and the features. A column with another role is never a feature.

    ``roles`` gives each role a column name, one value per row, or None. Groups and order are
    inferred unless they are False. ``features`` are those that the user chose, if any.
    """
    refused = {role for role in (GROUPS, ORDER) if roles.get(role) is False}
    stated = {role: v for role, v in roles.items() if v is not None and role not in refused}
    given = {role: table.per_row(v, role) for role, v in stated.items()}
    taken = {table.find(name, "a column to ignore") for name in ignore}
    taken |= {name for _, name in given.values() if name is not None}
    insisted = {table.find(name, "a key of kinds=") for name in kinds}
    notes = []
    for role, (values, name) in given.items():
        if name is None:
            values = values.rename(None) if role == WEIGHTS else values  # they may follow a feature
            free = [c for c in table.frame.columns if c not in taken]
            sources = [c for c in free if c not in insisted and _is_source(table.frame[c], values)]
            if 0 < len(sources) < len(free):  # all the features cannot be a slip
                taken.update(sources)
                notes += [
                    f"{c!r} holds what was passed as {role}, so it is not a feature. "
                    "To use it all the same, give its kind in kinds=."
                    for c in sources
                ]
    values, target_column = given[TARGET]
    weights = None
    if WEIGHTS in given:
        column = given[WEIGHTS][0]
        weights = read_weights(column.mask(column.isna().to_numpy() & values.isna().to_numpy(), 0))
        if not weights.any():
            raise DataError("Every weight is 0. Give some rows a weight above 0.")
        if absent := int(np.count_nonzero((weights == 0) & values.notna().to_numpy())):
            notes.append(f"{wording.count(absent, 'row')} of weight 0 left out.")
            whole = values.dtype.kind in "biu"  # which cannot hold a gap
            values = (values.convert_dtypes() if whole else values).mask(weights == 0)
    target = read_target(values, task, positive, classify)
    if not target.known.any():
        raise DataError(f"The target {target.name!r} is missing in every row.")
    columns = type_columns(table, taken, kinds)
    groups = grouped_by = order = None
    if GROUPS in given:
        values, name = given[GROUPS]
        groups, grouped_by = code_groups(values), GROUPS if name is None else name
    if ORDER in given:
        order = _rank_order(given[ORDER][0], target)
    groups = None if GROUPS in refused else _tie_rows(columns, groups)
    data = Data(
        table, columns, target, target_column, groups, grouped_by, order, tuple(notes), weights
    )
    settled = insisted | {name for _, name in given.values() if name is not None}
    if GROUPS in refused:
        data = with_ids_as_categories(data, settled)
    if SPLIT in given:
        return data
    settled |= {table.find(name, "a feature") for name in features}
    may_group, may_order = (role not in refused and role not in given for role in (GROUPS, ORDER))
    return with_inferred(data, may_group, may_order, settled)


def _is_source(column: pd.Series, values: pd.Series) -> bool:
    """Whether values that were passed beside the table are this column of it.

    They are if they equal it, or if they bear its name and follow from it, as do
    ``np.log(df["price"])`` and ``df["churned"] == "Yes"``.
    """
    if _same(column, values, 50) and _same(column, values):
        return True
    if values.name != column.name:
        return False
    pairs = pd.DataFrame({"from": column.array, "to": values.array}).dropna().drop_duplicates()
    if pairs["from"].duplicated().any():
        return False
    if len(pairs) <= len(column) / 4:  # each value comes up often, and always with one answer
        return True
    ordered = pairs.sort_values("from", key=lambda v: v.astype(str) if v.dtype == object else v)[
        "to"
    ]
    runs = np.count_nonzero(np.diff(pd.factorize(ordered)[0])) + 1
    if ordered.dtype.kind not in "iuf":
        return bool(runs == ordered.nunique())
    return bool(ordered.is_monotonic_increasing or ordered.is_monotonic_decreasing)


def _same(a: pd.Series, b: pd.Series, first: int | None = None) -> bool:
    """Whether they are equal by position, whatever their dtypes; gaps equal gaps."""
    left, right = a.values, b.values
    if all(isinstance(v, np.ndarray) and v.dtype.kind in "biuf" for v in (left, right)):
        left, right = left[:first], right[:first]
        return bool(((left == right) | ((left != left) & (right != right))).all())
    parts = a.iloc[:first], b.iloc[:first]
    left, right = (np.where(s.isna(), None, s.to_numpy(object)) for s in parts)
    try:
        return bool(np.all(left == right))
    except ValueError:  # cells that hold arrays
        return False


def _rank_order(values: pd.Series, target: Target) -> Ints:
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


def _tie_rows(columns: Mapping[Any, Column], groups: Ints | None) -> Ints | None:
    """The groups, joined so that rows with the same message stay together."""
    usable = [column for column in columns.values() if column.kind != "id"]
    texts = [column for column in usable if column.kind == "text"]
    alone = len(texts) == len(usable)
    # Beside other columns, a short text is a name or a title and not what makes the row.
    words = [np.mean([count_words(text) for text in c.values[:500]]) for c in texts]
    if not texts or (not alone and max(words) < 4):
        return groups
    longest = texts[int(np.argmax(words))]
    message = np.array([" ".join(text.casefold().split()) for text in longest.values], dtype=object)
    same = pd.factorize(message)[0]
    repeats = np.bincount(same)[same]
    # No text, or a stock phrase such as "no comment" beside other columns, ties nothing.
    stock = (message == "") | (not alone and repeats > max(0.05 * len(same), 10))
    if not (repeats[~stock] > 1).any():
        return groups
    n = len(same)
    same = np.where(stock, n + np.arange(n), same)
    return same if groups is None else join_groups(same, groups)
