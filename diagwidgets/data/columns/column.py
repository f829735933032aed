"""A column's values, in the form that its kind calls for."""

import datetime
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from pandas.api import types

from diagwidgets import wording
from diagwidgets.arrays import Array, Ints
from diagwidgets.data.columns.kinds import guess_kind, is_numeric
from diagwidgets.data.columns.labels import code_labels, find_labels
from diagwidgets.data.columns.parsing import (
    day_orders,
    decimal_marks,
    parse_clock,
    parse_dates,
    parse_numbers,
)
from diagwidgets.data.errors import DataError

TRUTH = {"true": 1.0, "yes": 1.0, "y": 1.0, "t": 1.0, "1": 1.0, "1.0": 1.0}
TRUTH |= {"false": 0.0, "no": 0.0, "n": 0.0, "f": 0.0, "0": 0.0, "0.0": 0.0}


@dataclass(frozen=True)
class Notation:
    """What "1,234" or "01/02/2024" means in a column. A few new rows may not show that."""

    decimal: str | None = None
    dayfirst: bool | None = None

    @classmethod
    def of(cls, original: pd.Series, kind: str) -> "Notation":
        """That of a column as it was given."""
        if original.dtype.kind == "O" and kind == "number":
            return cls(decimal="," if decimal_marks(original) == {","} else ".")
        if original.dtype.kind == "O" and kind == "date":
            return cls(dayfirst=orders.pop() if len(orders := day_orders(original)) == 1 else None)
        return cls()

    def applied(self, values: pd.Series) -> pd.Series:
        """Text as numbers or dates, where the notation says how."""
        if values.dtype.kind == "O" and self.decimal is not None:
            return _numbers(values, self.decimal)
        if values.dtype.kind == "O" and self.dayfirst is not None:
            return _forced(parse_dates(values, dayfirst=self.dayfirst, force=True), values, "dates")
        return values


@dataclass(frozen=True, eq=False)
class Column:
    """One typed column.

    ``values`` holds floats for numbers and booleans and days since 1970 for dates (NaN for a
    gap), positions in ``levels`` for categories (−1 for a gap), and strings for text.
    """

    name: Any
    kind: str
    values: Array
    levels: tuple[Any, ...] = ()
    notes: tuple[str, ...] = ()

    def take(self, rows: Ints) -> "Column":
        """The rows at these positions."""
        return replace(self, values=self.values[rows])

    def read(self, values: pd.Series, notation: Notation) -> "Column":
        """New rows of this column, in its kind and with its levels."""
        new = type_column(notation.applied(values), self.kind)
        if self.kind != "category":
            return new
        recode = np.append(find_labels(new.levels, self.levels), -1)
        recode[:-1][recode[:-1] < 0] = len(self.levels)  # a level never seen is not a gap
        return replace(self, values=recode[new.values])


def type_column(values: pd.Series, kind: str | None = None) -> Column:
    """Read a column as ``kind``, or as the kind that its name and values suggest."""
    name = values.name
    if types.is_complex_dtype(values.dtype):
        raise DataError(f"{name!r} holds complex numbers. Pass their real and imaginary parts.")
    if isinstance(values.dtype, pd.SparseDtype):
        values = values.sparse.to_dense()
    if isinstance(values.dtype, pd.ArrowDtype) and values.dtype.type in (datetime.date, list, dict):
        values = pd.Series(
            values.tolist(), values.index, object, name
        )  # Arrow computes little on these
    return _as_kind(*guess_kind(values)) if kind is None else _as_kind(kind, values)


def _as_kind(kind: str, values: pd.Series, inference: str = "") -> Column:
    name = values.name
    notes = [f"{name!r} {inference}."] if inference else []
    levels: tuple[Any, ...] = ()
    if kind == "number":
        if values.dtype.kind == "m":
            values = values / pd.Timedelta(days=1)
        elif not is_numeric(values):
            values = _numbers(values)
        notes += values.attrs.get("notes", [])
        plain = isinstance(values.dtype, np.dtype)
        array = values.to_numpy(float) if plain else values.to_numpy(float, na_value=np.nan)
        if np.isinf(array).any():
            array = np.where(np.isinf(array), np.nan, array)
    elif kind == "boolean":
        spelled = values.astype(object).map(lambda v: TRUTH.get(str(v).strip().lower(), np.nan))
        numeric = (
            values if types.is_bool_dtype(values.dtype) else _forced(spelled, values, "yes/no")
        )
        array = numeric.to_numpy(float, na_value=np.nan)
    elif kind == "date":
        if values.dtype.kind != "M":
            values = _forced(parse_dates(values, force=True), values, "dates")
        notes += values.attrs.get("notes", [])
        days = (values.dt.tz_localize(None) - pd.Timestamp(0).as_unit("s")) / pd.Timedelta(days=1)
        array = days.to_numpy(float, na_value=np.nan)
    elif kind == "category":
        array, levels, merged = code_labels(values)
        notes += merged
    elif kind == "text":
        array = values.astype(object).where(values.notna(), "").map(str).to_numpy(object)
    else:
        array = np.zeros(len(values), dtype=bool)
    return Column(name, kind, array, levels, tuple(notes))


def _numbers(values: pd.Series, decimal: str | None = None) -> pd.Series:
    parsed = parse_numbers(values.astype(object), decimal=decimal, force=True)
    assert parsed is not None
    hours = parse_clock(values) if parsed.isna().all() else None
    return _forced(parsed, values, "numbers") if hours is None else hours


def _forced(parsed: pd.Series, given: pd.Series, what: str) -> pd.Series:
    if parsed.isna().all() and given.nunique() > 1:
        examples = wording.listing(given.dropna().unique(), 3)
        raise DataError(f"{given.name!r} holds {examples}, not {what}. Choose another kind.")
    return parsed
