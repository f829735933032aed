"""Which kind of column this is, judged by its name, dtype and values."""

import re
from typing import NamedTuple

import numpy as np
import pandas as pd
from pandas.api import types

from diagwidgets.arrays import Ints
from diagwidgets.data.columns.parsing import is_value, parse_clock, parse_dates, parse_numbers
from diagwidgets.data.encoding.text import count_words

KINDS = ("number", "category", "boolean", "date", "text", "id")
_FEW = 30  # distinct values; a column with no more is cheap to look at value by value
_ID_NAME = re.compile(
    r"(?i:^(unnamed: ?[\d.]+|index|idx|rownames?|row[ _.]?(n|no|num|number)?|uuid|guid|key|#)$)"
    r"|(?i:(^|[ _.-])id$|^id[ _.-])|[a-z](Id|ID)$"
)
# These also name quantities ("paid", "serial_ports"), so the values must count the rows.
_COUNTER_NAME = re.compile(r"(?i)^$|^level_\d|id$|(^|[ _.])(no|nr|num|number)\.?$|serial|record")
_IS_ID = "is an ID, so it is not a feature"


class Guess(NamedTuple):
    """A kind, the values converted as far as judging them took, and what to tell the user."""

    kind: str
    values: pd.Series
    remark: str = ""


def guess_kind(values: pd.Series) -> Guess:
    """The kind that a column's name and values suggest."""
    if values.dtype == object:
        values = _settle(values)
    if values.dtype == object and (nested := _nested(values)):
        return nested
    if types.is_bool_dtype(values.dtype):
        return Guess("boolean", values)
    if values.dtype.kind == "M":
        return Guess("date", values)
    if _ID_NAME.search(str(values.name)) and (named := _named_id(values)):
        return named
    if not is_numeric(values):
        return _from_strings(values)
    if _COUNTER_NAME.search(str(values.name)) and _counts_rows(values):
        return Guess("id", values, _IS_ID)
    return Guess("number", values)


def is_numeric(values: pd.Series) -> bool:
    """Whether the dtype is one of numbers or of durations."""
    return bool(types.is_numeric_dtype(values.dtype) or values.dtype.kind == "m")


def _settle(values: pd.Series) -> pd.Series:
    """An object column of booleans, numbers or dates, in its proper dtype."""
    inferred = types.infer_dtype(values, skipna=True)
    if inferred == "string":
        return values
    if inferred == "boolean":
        return values.astype("boolean")
    numeric = ("integer", "floating", "mixed-integer-float", "decimal")
    if inferred in numeric or values.isna().all():
        return pd.Series(values.to_numpy(float, na_value=np.nan), values.index, name=values.name)
    if inferred == "timedelta":
        return pd.to_timedelta(values)
    if inferred in ("date", "datetime"):
        return pd.to_datetime(values, utc=True)
    return values


def _nested(values: pd.Series) -> Guess | None:
    """Lists of words are text. Other lists, and records, would be nonsense as text."""
    if not types.infer_dtype(values).startswith("mixed"):
        return None
    cells = [cell for cell in values.tolist() if types.is_list_like(cell)]
    if not cells:
        return None
    words = (not isinstance(c, dict) and all(isinstance(w, str) for w in c) for c in cells[:1000])
    if all(words):
        return Guess("text", values)
    remark = "holds lists or records, so it is not a feature; give each entry a column of its own"
    return Guess("id", values, remark)


def _named_id(values: pd.Series) -> Guess | None:
    """A column called something like "id": labels at best, never a quantity."""
    present = values.dropna()
    if present.empty:
        return None
    if types.is_float_dtype(values.dtype) and (present % 1 != 0).any():
        return None  # a measured index, say
    distinct = present.nunique()
    if distinct == len(present) or (
        len(present) < len(values) / 2 and distinct > len(present) / 10
    ):
        return Guess("id", values, _IS_ID)
    if distinct > len(present) / 10 and distinct > 20:
        return Guess("id", values, f"{_IS_ID}; it repeats, so consider groups={values.name!r}")
    if distinct <= 2 or not re.search("(?i)id", str(values.name)):
        return None
    return Guess("category", values, "looks like a code, so it is read as categories")


def _counts_rows(values: pd.Series) -> bool:
    """Whether these are distinct whole numbers with few left out, in any order."""
    if values.dtype.kind not in "iu" or values.hasnans or len(values) < 10:
        return False
    return bool(int(values.max()) - int(values.min()) < 1.25 * len(values) and values.is_unique)


def _from_strings(values: pd.Series) -> Guess:
    """Numbers, dates or times held as text; else free text, an ID or categories."""
    codes, distinct = pd.factorize(values)
    cells = list(map(str, distinct[: _FEW + 1].tolist()))
    few = len(cells) <= _FEW
    if isinstance(values.dtype, pd.CategoricalDtype):
        # Having many categories, it may be text that was only stored so to save memory.
        if few or not types.is_string_dtype(values.dtype.categories):
            return Guess("category", values)
        values = values.astype(object)
    if not few or any(map(is_value, cells)):
        if (numbers := parse_numbers(values)) is not None:
            return Guess("number", numbers, "holds numbers as text: read as numbers")
        if (dates := parse_dates(values)) is not None:
            return Guess("date", dates)
    if not few and any(":" in cell for cell in cells[:3]):
        hours = parse_clock(values)
        if hours is not None:
            return Guess("number", hours, "holds times: 13:30 is read as 13.5")
    return _from_words(values, codes[codes >= 0], distinct)


def _from_words(values: pd.Series, codes: Ints, distinct: pd.Index) -> Guess:
    """Text has many words or many phrases; an ID is one word that differs in each row."""
    count, variety = len(distinct), len(distinct) / max(len(codes), 1)
    if count == 0 or (count <= _FEW and variety <= 0.3):
        return Guess("category", values)
    sample = distinct[codes[:: max(len(codes) // 300, 1)]].tolist()
    words = np.mean([count_words(str(cell)) for cell in sample])
    if (
        (words >= 5 and variety > 0.3)
        or (words >= 3 and count > _FEW)
        or (words >= 2 and (count > 100 or (count > _FEW and variety > 0.3)))
        or (words >= 1.5 and count >= 10 and variety > 0.7)
    ):
        return Guess("text", values)
    if variety > 0.95 and count >= 10:
        return Guess("id", values, "differs in nearly every row, so it is not a feature")
    return Guess("category", values)
