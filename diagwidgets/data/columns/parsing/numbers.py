"""Columns of numbers held as text: "1,234.5", "1 234,5 €", "(12)", "12%"."""

import re
from decimal import Decimal

import numpy as np
import pandas as pd

from diagwidgets.arrays import Bools, Floats
from diagwidgets.data.columns.parsing.cells import (
    PLAIN,
    distinct,
    matches,
    mostly,
    noted,
    stray_notes,
    worth_trying,
)
from diagwidgets.data.errors import AmbiguousError

EXACT = 2**53
"""Whole numbers from here on lose digits in a float."""

_CURRENCY = "[$€£¥₹₩₽₺₪¢]"


def _number_pattern(decimal: str, thousands: str) -> str:
    grouped = rf"[1-9][0-9]{{0,2}}(?:[{thousands} '][0-9]{{3}})+"
    lakhs = rf"[1-9][0-9]?(?:[{thousands}][0-9]{{2}})+[{thousands}][0-9]{{3}}"
    whole = f"[0-9]+|{grouped}|{lakhs}" if decimal == "." else f"[0-9]+|{grouped}"
    digits = f"(?:(?:{whole})(?:[{decimal}][0-9]*)?|[{decimal}][0-9]+)"
    amount = f"(?:{_CURRENCY} *)?{digits}(?: ?(?:{_CURRENCY}|%))?"
    signed = rf"[-+]?{amount}|{amount}-|{_CURRENCY} *-{digits}|(?:{_CURRENCY} *)?\({amount}\)"
    return f"(?:{signed}|[-+]?{digits}[eE][-+]?[0-9]+|[-+]?(?:inf|Inf|INF|[iI]nfinity))"


_WITH_POINT = _number_pattern(".", ",")
_WITH_COMMA = _number_pattern(",", ".")
_UNIT = r" [^0-9 .,$€£%)-][^0-9 ]{0,7}$"
_NUMBER = re.compile(f"(?:{_WITH_POINT}|{_WITH_COMMA})(?:{_UNIT})?")


def parse_numbers(
    values: pd.Series, *, decimal: str | None = None, force: bool = False
) -> pd.Series | None:
    """Read a column as numbers, if that is what it holds.

    ``"1,234.5"``, ``"1 234,5 €"`` and ``"(12)"`` are numbers, and ``"12%"`` is 0.12. Codes with
    leading zeros, and whole numbers too long for a float, are not.

    Parameters
    ----------
    values : text, or a mix of text and numbers. Messages call it ``values.name``.
    decimal : ``"."`` or ``","``, the decimal mark where the column's own values do not show it.
        Without it, ``"1.234"`` is 1.234 and ``"1,234"`` is an error.
    force : read whatever can be read, and never return None.

    Returns
    -------
    float64 values with NaN for gaps, or None. ``attrs["notes"]`` says what was inferred or lost.

    Raises
    ------
    AmbiguousError : if a value has two readings and nothing tells them apart.
    """
    if decimal not in (None, ".", ","):
        raise ValueError(f"decimal must be '.' or ',', not {decimal!r}.")
    if values.dtype.kind in "iuf" or (force and values.dtype.kind == "b"):
        return noted(values.to_numpy(dtype=float, na_value=np.nan), values, [])
    if not force and not worth_trying(values, is_number):
        return None

    ready = np.zeros(len(values), dtype=bool)
    if values.dtype in (object, "category") and pd.api.types.infer_dtype(values) != "string":
        # A float among text is already read: a decimal comma must not turn 1.234 into 1234.
        ready = np.array([_is_fraction(value) for value in values], dtype=bool)
    text, codes = distinct(values.astype(object).mask(ready) if ready.any() else values)
    text, notes = _drop_unit(text, values.name)
    point, comma = matches(text, _WITH_POINT), matches(text, _WITH_COMMA)
    readable = point | comma
    stray = ~readable & (text != "").to_numpy(dtype=bool)
    if not force:
        kinds = readable.sum() + values[ready].nunique()
        if not mostly(readable[codes] | ready, kinds, stray[codes], stray.sum()):
            return None
        if not ready.any() and _are_codes(text[readable]):
            return None

    mark, inferred = _settle_decimal(text, point, comma, decimal, values.name)
    use_comma = comma & (~point | (mark == ","))
    numbers = np.full(len(text), np.nan)
    numbers[use_comma] = _to_floats(text[use_comma], ",")
    numbers[readable & ~use_comma] = _to_floats(text[readable & ~use_comma], ".")
    result = numbers[codes]
    result[ready] = values[ready].to_numpy(dtype=float)
    notes += inferred + _sign_notes(text[readable], values.name)
    return noted(result, values, notes + stray_notes(values, stray[codes], "numbers"))


def is_number(cell: str) -> bool:
    """Whether one cell is a number, with either decimal mark."""
    return _NUMBER.fullmatch(cell.strip().translate(PLAIN)) is not None


def decimal_marks(values: pd.Series) -> set[str]:
    """The decimal marks that a column proves: ``"1,5"`` proves one, ``"1,500"`` does not."""
    if not worth_trying(values, is_number):
        return set()
    text, _ = _drop_unit(distinct(values)[0], values.name)
    return _proven_marks(matches(text, _WITH_POINT), matches(text, _WITH_COMMA))


def ambiguous_number(name: object, value: str) -> AmbiguousError:
    """The error for a value such as 1,234, whose mark may be for decimals or for thousands."""
    fraction, whole = value.replace(",", "."), re.sub("[.,]", "", value)
    choices = {mark: f"{value} is {fraction if mark in value else whole}" for mark in ".,"}
    doubt = f"Column {name!r} has {value!r}, whose mark may be for decimals or for thousands."
    return AmbiguousError(doubt, "decimal", choices)


def _is_fraction(value: object) -> bool:
    return isinstance(value, float | np.floating | Decimal) and value == value


def _drop_unit(text: pd.Series, name: object) -> tuple[pd.Series, list[str]]:
    """Remove a unit such as " kg", provided that the column has no other."""
    with_unit = text[matches(text, f".*[0-9]{_UNIT}")]
    units = {cell.rpartition(" ")[2] for cell in with_unit}
    if len(units) != 1 or 2 * len(with_unit) <= (text != "").sum():
        return text, []
    unit = units.pop()
    return text.str.removesuffix(f" {unit}"), [f"Column {name!r} is read without its {unit!r}."]


def _are_codes(text: pd.Series) -> bool:
    """Whether these are digits that a float would spoil: 00123, or a 19-digit ID."""
    if not matches(text, r"-?[0-9]+").all():
        return False
    long = text[text.str.len() > 15]
    return bool(matches(text, "0[0-9]+").any()) or any(abs(float(x)) >= EXACT for x in long)


def _proven_marks(point: Bools, comma: Bools) -> set[str]:
    return {mark for mark, only in ((".", point & ~comma), (",", comma & ~point)) if only.any()}


def _settle_decimal(
    text: pd.Series, point: Bools, comma: Bools, decimal: str | None, name: object
) -> tuple[str, list[str]]:
    """The decimal mark for values that can be read both ways, and notes on the choice."""
    proven = _proven_marks(point, comma)
    doubtful = text[point & comma & matches(text, ".*[.,].*")]
    if doubtful.empty:
        mixed = f"Column {name!r} mixes decimal points and decimal commas; both are read."
        return ".", [mixed] * (len(proven) == 2)
    if len(proven) == 1 and decimal in (None, *proven):
        return proven.pop(), []
    with_comma = doubtful[matches(doubtful, ".*,.*")]
    example = (doubtful if with_comma.empty else with_comma).iloc[0]
    if decimal is None and not proven and _commas_are_thousands(text, with_comma):
        decimal = "."
    if decimal is None and (proven or not with_comma.empty):
        raise ambiguous_number(name, example)
    mark = proven.pop() if len(proven) == 1 else decimal or "."
    if mark == "." and with_comma.empty and decimal != ",":
        return mark, []
    return mark, [f"Column {name!r} has values such as {example!r}; {mark!r} is its decimal mark."]


def _commas_are_thousands(text: pd.Series, with_comma: pd.Series) -> bool:
    """They are in $1,234, and in 1,200 beside 950: that would be 1,2, or the other 950,000."""
    if matches(with_comma, ".*[$£¥₹].*").any():
        return True
    return bool(matches(with_comma, ".*0").any() and matches(text, "[1-9][0-9]{2}").any())


def _to_floats(text: pd.Series, mark: str) -> Floats:
    """Convert cells that match the pattern for this decimal mark."""
    text = text.str.replace("," if mark == "." else ".", "", regex=False)
    text = text.str.replace(",", ".", regex=False)
    negative = matches(text, r".*[-)]")
    # Moving the exponent is exact, whereas 12.3 / 100 is 0.12300000000000001.
    text = text.str.replace(f"{_CURRENCY}|[ '()]|-$", "", regex=True)
    text = text.str.replace("%", "e-2", regex=False)
    numbers: Floats = text.to_numpy(dtype=object).astype(float)
    return np.where(negative, -numbers, numbers)


def _sign_notes(text: pd.Series, name: object) -> list[str]:
    joined = "".join(text.tolist())
    notes = [f"Column {name!r} has percentages; 50% is read as 0.5."] * ("%" in joined)
    signs = [sign for sign in _CURRENCY[1:-1] if sign in joined]
    if len(signs) > 1:
        notes.append(f"Column {name!r} mixes {' and '.join(signs)}; amounts are not converted.")
    return notes
