"""What kind each column is, and its values in that kind."""

import datetime
import re
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from pandas.api import types

from diagwidgets import wording
from diagwidgets.arrays import Array, Ints
from diagwidgets.data.errors import DataError
from diagwidgets.data.labels import code_labels, find_labels
from diagwidgets.data.parsing import day_orders, decimal_marks, parse_dates, parse_numbers
from diagwidgets.data.text import count_words

KINDS = ("number", "category", "boolean", "date", "text", "id")
_ID_NAME = re.compile(
    r"(?i:^(unnamed: ?\d+|index|idx|rownames?|row[ _.]?(n|no|num|number)?|uuid|guid|key|#)$)"
    r"|(?i:(^|[ _.-])id$|^id[ _.-])|[a-z](Id|ID)$"
)
_TRUTH = {"true": 1.0, "yes": 1.0, "y": 1.0, "t": 1.0, "1": 1.0, "1.0": 1.0}
_TRUTH |= {"false": 0.0, "no": 0.0, "n": 0.0, "f": 0.0, "0": 0.0, "0.0": 0.0}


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

    def read(self, values: pd.Series, original: pd.Series) -> "Column":
        """New rows of this column, in its kind and with its levels.

        ``original`` is the column as it was given: it shows what "1,234" or "01/02/2024" means.
        """
        if values.dtype.kind == original.dtype.kind == "O":
            if self.kind == "number" and len(marks := decimal_marks(original)) == 1:
                parsed = parse_numbers(values, decimal=marks.pop(), force=True)
                values = _forced(parsed, values, "numbers")
            elif self.kind == "date" and len(orders := day_orders(original)) == 1:
                parsed = parse_dates(values, dayfirst=orders.pop(), force=True)
                values = _forced(parsed, values, "dates")
        new = type_column(values, self.kind)
        if self.kind != "category":
            return new
        recode = np.append(find_labels(new.levels, self.levels), -1)
        recode[:-1][recode[:-1] < 0] = len(self.levels)  # a level never seen is not a gap
        return replace(self, values=recode[new.values])


def type_column(values: pd.Series, kind: str | None = None) -> Column:
    """Read a column as ``kind``, or as the kind that its name and values suggest."""
    name = values.name
    if kind is not None and kind not in KINDS:
        raise DataError(f"Unknown kind {kind!r} for {name!r}. {wording.choices(kind, KINDS)}")
    if types.is_complex_dtype(values.dtype):
        raise DataError(f"{name!r} holds complex numbers. Pass their real and imaginary parts.")
    if isinstance(values.dtype, pd.SparseDtype):
        values = values.sparse.to_dense()
    if kind is not None:
        return _as_kind(values, kind)
    if values.dtype == object:
        values = _settle(values)
    if types.is_bool_dtype(values.dtype):
        return _as_kind(values, "boolean")
    if values.dtype.kind == "M":
        return _as_kind(values, "date", "holds dates: time, month and weekday are features")
    if _ID_NAME.search(str(name)) and (column := _named_id(values)):
        return column
    if _is_numeric(values):
        return _as_kind(values, "number")
    if isinstance(values.dtype, pd.CategoricalDtype):
        return _as_kind(values, "category")
    if (numbers := parse_numbers(values)) is not None:
        return _as_kind(numbers, "number", "holds numbers as text: read as numbers")
    if (dates := parse_dates(values)) is not None:
        return type_column(dates)
    return _from_strings(values)


def _settle(values: pd.Series) -> pd.Series:
    """An object column of booleans, numbers or dates, in its proper dtype."""
    inferred = types.infer_dtype(values, skipna=True)
    if inferred == "boolean":
        return values.astype("boolean")
    numeric = ("integer", "floating", "mixed-integer-float", "decimal")
    if inferred in numeric or values.isna().all():
        return pd.Series(values.to_numpy(float, na_value=np.nan), values.index, name=values.name)
    if inferred == "timedelta":
        return pd.to_timedelta(values)
    if inferred in ("date", "datetime"):
        return pd.to_datetime(values, utc=True)
    first = values.dropna().iloc[0]
    if isinstance(first, list | dict | set | tuple | np.ndarray | datetime.time):
        return values.map(str, na_action="ignore")
    return values


def _is_numeric(values: pd.Series) -> bool:
    return bool(types.is_numeric_dtype(values.dtype) or values.dtype.kind == "m")


def _named_id(values: pd.Series) -> Column | None:
    """A column called something like "id": labels at best, never a quantity."""
    present = values.dropna()
    if present.empty:
        return None
    if types.is_float_dtype(values.dtype) and (present % 1 != 0).any():
        return None  # a measured index, say
    distinct = present.nunique()
    if distinct == len(present):
        return _as_kind(values, "id", "is an ID, so it is not a feature")
    if distinct > len(present) / 10 and distinct > 20:
        note = f"is an ID, so it is not a feature; it repeats, so consider groups={values.name!r}"
        return _as_kind(values, "id", note)
    if distinct <= 2 or not re.search("(?i)id", str(values.name)):
        return None
    return _as_kind(values, "category", "looks like a code, so it is read as categories")


def _from_strings(values: pd.Series) -> Column:
    """Text has many words or many phrases; an ID is one word that differs in each row."""
    present = values.dropna()
    sample = present.iloc[:: max(len(present) // 300, 1)].tolist()
    words = sum(count_words(str(cell)) for cell in sample) / max(len(sample), 1)
    distinct = present.nunique()
    variety = distinct / max(len(present), 1)
    if (
        (words >= 5 and variety > 0.3)
        or (words >= 3 and distinct > 30)
        or (words >= 2 and (distinct > 100 or (distinct > 30 and variety > 0.3)))
        or (words >= 1.5 and distinct >= 10 and variety > 0.7)
    ):
        return _as_kind(values, "text", "is free text: each common word is a 0/1 feature")
    if variety > 0.95 and distinct >= 10:
        return _as_kind(values, "id", "differs in nearly every row, so it is not a feature")
    return _as_kind(values, "category")


def _as_kind(values: pd.Series, kind: str, inference: str = "") -> Column:
    name = values.name
    notes = [f"{name!r} {inference}."] if inference else []
    levels: tuple[Any, ...] = ()
    if kind == "number":
        if values.dtype.kind == "m":
            values = values / pd.Timedelta(days=1)
        elif not _is_numeric(values):
            values = _forced(parse_numbers(values.astype(object), force=True), values, "numbers")
        notes += values.attrs.get("notes", [])
        plain = isinstance(values.dtype, np.dtype)
        array = values.to_numpy(float) if plain else values.to_numpy(float, na_value=np.nan)
        if np.isinf(array).any():
            array = np.where(np.isinf(array), np.nan, array)
    elif kind == "boolean":
        spelled = values.astype(object).map(lambda v: _TRUTH.get(str(v).strip().lower(), np.nan))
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


def _forced(parsed: pd.Series, given: pd.Series, what: str) -> pd.Series:
    if parsed.isna().all() and given.nunique() > 1:
        examples = wording.listing(given.dropna().unique(), 3)
        raise DataError(f"{given.name!r} holds {examples}, not {what}. Choose another kind.")
    return parsed
