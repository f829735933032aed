"""Text to values: columns of numbers and of dates, as people write them."""

import re
from collections import Counter
from collections.abc import Callable
from datetime import date
from decimal import Decimal

import numpy as np
import pandas as pd

from diagwidgets.arrays import Bools, Floats, Ints
from diagwidgets.data.errors import DataError

MISSING = frozenset(
    {"", "n/a", "n.a.", "na", "<na>", "nan", "nat", "null", "none", "nil", "missing", "\\n"}
    | {"?", "-", "--", "–", "—", ".", "..", "..."}
    | {"#div/0!", "#n/a", "#name?", "#null!", "#num!", "#ref!", "#value!"}
)
"""Casefolded markers for "no value". They count only among numbers or dates: NA is Namibia too."""

EXACT = 2**53
"""Whole numbers from here on lose digits in a float."""

# Typographic minus signs, spaces and apostrophes, and full-width digits.
_PLAIN = str.maketrans("−–－\u00a0\u202f\u2009’０１２３４５６７８９．，", "---   '0123456789.,")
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

_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_MONTH = f"(?:{'|'.join(_MONTHS)})(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_YEAR = r"(?P<year>\d{4}|\d\d)"
_DAY_FORMS = [
    re.compile(rf"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?{form},?", re.IGNORECASE)
    for form in (
        rf"(?P<year>\d{{4}})[-/.](?P<month>\d\d?|{_MONTH})[-/.]{_DAY}",
        r"(?P<year>\d{4})-(?P<month>\d\d)",
        rf"(?P<first>\d\d?)[-/](?P<second>\d\d?)[-/]{_YEAR}",
        # With dots, 1.2.10 is a version number: a date has its century or its zeros.
        rf"(?=.*\d{{4}}|.{{8}})(?P<first>\d\d?)\.(?P<second>\d\d?)\.{_YEAR}",
        rf"{_DAY}\.?[-/ ]?(?P<month>{_MONTH})[.,]?[-/ ]?{_YEAR}",
        rf"(?P<month>{_MONTH})\.?[-/ ]{_DAY},?[-/ ]{_YEAR}",
        rf"(?P<month>{_MONTH})\.?[-/ ](?P<year>\d{{4}})",
    )
]
_ZONE = r"Z|UTC|GMT|[-+]\d\d(?::?\d\d)?"
_CLOCK = re.compile(rf"[T ](\d\d?)(:\d\d(?::\d\d(?:\.\d+)?)?) ?([AaPp][Mm])? ?({_ZONE})?$")
_ISO = r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[-+]\d\d:?\d\d)?)?"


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
    DataError : if a value has two readings and nothing tells them apart.
    """
    if decimal not in (None, ".", ","):
        raise ValueError(f"decimal must be '.' or ',', not {decimal!r}.")
    if values.dtype.kind in "iuf" or (force and values.dtype.kind == "b"):
        return _column(values.to_numpy(dtype=float, na_value=np.nan), values, [])
    if not force and not _worth_trying(values, is_number):
        return None

    ready = np.zeros(len(values), dtype=bool)
    if values.dtype in (object, "category") and pd.api.types.infer_dtype(values) != "string":
        # A float among text is already read: a decimal comma must not turn 1.234 into 1234.
        ready = np.array([_is_fraction(value) for value in values], dtype=bool)
    text, codes = _distinct(values.astype(object).mask(ready) if ready.any() else values)
    text, notes = _drop_unit(text, values.name)
    point, comma = _matches(text, _WITH_POINT), _matches(text, _WITH_COMMA)
    readable = point | comma
    stray = ~readable & (text != "").to_numpy(dtype=bool)
    if not force:
        kinds = readable.sum() + values[ready].nunique()
        if not _mostly(readable[codes] | ready, kinds, stray[codes], stray.sum()):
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
    return _column(result, values, notes + _stray_notes(values, stray[codes], "numbers"))


def parse_dates(
    values: pd.Series, *, dayfirst: bool | None = None, force: bool = False
) -> pd.Series | None:
    """Read a column as dates, if that is what it holds.

    Parameters
    ----------
    values : text or dates, with or without times. Messages call it ``values.name``.
    dayfirst : whether 01/02/2024 is 1 February, where the column's own values do not show it.
    force : read whatever can be read, and never return None.

    Returns
    -------
    Naive datetime64 values with NaT for gaps, or None. Times with a zone are given in UTC.
    ``attrs["notes"]`` says what was inferred or lost.

    Raises
    ------
    DataError : if nothing tells the day from the month, or the column has both orders.
    """
    if values.dtype.kind == "M":
        return _column(_in_utc(values), values, [])
    if not force and not _worth_trying(values, is_date):
        return None

    text, codes = _distinct(values)
    iso, notes = text.astype(object), list[str]()
    other = ~_matches(text, _ISO) & (text != "").to_numpy(dtype=bool)
    if other.any():
        days = text[other].str.replace(_CLOCK, "", regex=True)
        # Many rows share a day, so each day is worked out once.
        parts = {day: _day_parts(day) for day in days.unique()}
        dayfirst, notes = _settle_order(parts, dayfirst, values.name)
        iso_days = {day: _iso_day(found, dayfirst) for day, found in parts.items()}
        iso[other] = [
            iso_days[day] + _iso_clock(cell) for day, cell in zip(days, text[other], strict=True)
        ]
    dates = _in_utc(iso)
    readable = dates.notna().to_numpy()
    stray = ~readable & (text != "").to_numpy(dtype=bool)
    if not force and not _mostly(readable[codes], readable.sum(), stray[codes], stray.sum()):
        return None
    if _matches(iso[readable], r".*:\d\d(?:\.\d+)?[-+][\d:]+").any():
        notes.append(f"Column {values.name!r} has time zones; its times are given in UTC.")
    notes += _stray_notes(values, stray[codes], "dates")
    return _column(dates.to_numpy()[codes], values, notes)


def is_number(cell: str) -> bool:
    """Whether one cell is a number, with either decimal mark."""
    return _NUMBER.fullmatch(cell.strip().translate(_PLAIN)) is not None


def is_date(cell: str) -> bool:
    """Whether one cell has the form of a date."""
    return len(cell) < 60 and bool(_day_parts(_CLOCK.sub("", cell.translate(_PLAIN).strip())))


def decimal_marks(values: pd.Series) -> set[str]:
    """The decimal marks that a column proves: ``"1,5"`` proves one, ``"1,500"`` does not."""
    if not _worth_trying(values, is_number):
        return set()
    text, _ = _drop_unit(_distinct(values)[0], values.name)
    return _proven_marks(_matches(text, _WITH_POINT), _matches(text, _WITH_COMMA))


def day_orders(values: pd.Series) -> set[bool]:
    """The values of ``dayfirst`` that a column proves: 31/01/2024 proves True."""
    if not _worth_trying(values, is_date):
        return set()
    days = _distinct(values)[0].str.replace(_CLOCK, "", regex=True)
    return set(_proven_orders({day: _day_parts(day) for day in days.unique()}))


def ambiguous_number(name: object, value: str) -> DataError:
    """The error for a value such as 1,234, whose mark may be for decimals or for thousands."""
    return DataError(
        f"Column {name!r} has {value!r}, which may be {value.replace(',', '.')} or "
        f"{re.sub('[.,]', '', value)}. Give read_table the decimal mark, decimal='.' or "
        "decimal=',', or convert the column to numbers first."
    )


# Shared by numbers and dates


def _worth_trying(values: pd.Series, test: Callable[[str], bool]) -> bool:
    """Turn most columns away on a sample, spread out because rows may be sorted."""
    sample = values.iloc[:: len(values) // 100 + 1].dropna()
    counts = Counter(map(str, sample.tolist()))
    cells = {cell: n for cell, n in counts.items() if cell.strip().casefold() not in MISSING}
    return sum(n for cell, n in cells.items() if test(cell)) >= 0.3 * sum(cells.values())


def _distinct(values: pd.Series) -> tuple[pd.Series, Ints]:
    """The distinct cells as tidy text, with "" for a gap, and each row's place among them."""
    codes, cells = pd.factorize(values.astype("string").fillna(""))
    text = pd.Series(cells, dtype="string")
    unusual = ~_matches(text, "[ -~]*")
    if unusual.any():
        text[unusual] = text[unusual].str.translate(_PLAIN)
    text = text.str.strip()
    return text.mask(text.str.lower().isin(MISSING), ""), codes


def _matches(text: pd.Series, pattern: str) -> Bools:
    return np.array(text.str.fullmatch(pattern), dtype=bool)


def _mostly(read: Bools, read_kinds: int, stray: Bools, stray_kinds: int) -> bool:
    """Whether the rows that could not be read are slips, rather than categories."""
    if not read.any():
        return False
    share = stray.sum() / (stray.sum() + read.sum())
    if read_kinds <= 10:  # in 0, 1, 2, "3+" the last is a level like the others
        return bool(share <= 0.02 or (stray.sum() == 1 and share <= 0.25))
    return bool(share <= 0.1 or (stray_kinds <= 3 and share <= 0.5))


def _stray_notes(values: pd.Series, stray: Bools, kind: str) -> list[str]:
    if not stray.any():
        return []
    examples = ", ".join(repr(str(cell)[:40]) for cell in values[stray].unique()[:3])
    count = "1 other value counts" if stray.sum() == 1 else f"{stray.sum():,} other values count"
    return [f"Column {values.name!r} holds {kind}; {count} as missing: {examples}."]


def _column(parsed: object, values: pd.Series, notes: list[str]) -> pd.Series:
    result = pd.Series(parsed, index=values.index, name=values.name)
    result.attrs = {"notes": notes}
    return result


# Numbers


def _is_fraction(value: object) -> bool:
    return isinstance(value, float | np.floating | Decimal) and value == value


def _drop_unit(text: pd.Series, name: object) -> tuple[pd.Series, list[str]]:
    """Remove a unit such as " kg", provided that the column has no other."""
    with_unit = text[_matches(text, f".*[0-9]{_UNIT}")]
    units = {cell.rpartition(" ")[2] for cell in with_unit}
    if len(units) != 1 or 2 * len(with_unit) <= (text != "").sum():
        return text, []
    unit = units.pop()
    return text.str.removesuffix(f" {unit}"), [f"Column {name!r} is read without its {unit!r}."]


def _are_codes(text: pd.Series) -> bool:
    """Whether these are digits that a float would spoil: 00123, or a 19-digit ID."""
    if not _matches(text, r"-?[0-9]+").all():
        return False
    long = text[text.str.len() > 15]
    return bool(_matches(text, "0[0-9]+").any()) or any(abs(float(x)) >= EXACT for x in long)


def _proven_marks(point: Bools, comma: Bools) -> set[str]:
    return {mark for mark, only in ((".", point & ~comma), (",", comma & ~point)) if only.any()}


def _settle_decimal(
    text: pd.Series, point: Bools, comma: Bools, decimal: str | None, name: object
) -> tuple[str, list[str]]:
    """The decimal mark for values that can be read both ways, and notes on the choice."""
    proven = _proven_marks(point, comma)
    doubtful = text[point & comma & _matches(text, ".*[.,].*")]
    if doubtful.empty:
        mixed = f"Column {name!r} mixes decimal points and decimal commas; both are read."
        return ".", [mixed] * (len(proven) == 2)
    if len(proven) == 1 and decimal in (None, *proven):
        return proven.pop(), []
    with_comma = doubtful[_matches(doubtful, ".*,.*")]
    example = (doubtful if with_comma.empty else with_comma).iloc[0]
    if decimal is None and (proven or not with_comma.empty):
        raise ambiguous_number(name, example)
    mark = proven.pop() if len(proven) == 1 else decimal or "."
    if mark == "." and with_comma.empty and decimal != ",":
        return mark, []
    return mark, [f"Column {name!r} has values such as {example!r}; {mark!r} is its decimal mark."]


def _to_floats(text: pd.Series, mark: str) -> Floats:
    """Convert cells that match the pattern for this decimal mark."""
    text = text.str.replace("," if mark == "." else ".", "", regex=False)
    text = text.str.replace(",", ".", regex=False)
    negative = _matches(text, r".*[-)]")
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


# Dates


def _day_parts(day: str) -> dict[str, str]:
    """The named parts of the first form that fits, or nothing."""
    return next((found.groupdict() for form in _DAY_FORMS if (found := form.fullmatch(day))), {})


def _proven_orders(parts: dict[str, dict[str, str]]) -> dict[bool, str]:
    """For each value of dayfirst, a day that can be read in no other way."""
    return {
        int(found["first"]) > 12: day
        for day, found in parts.items()
        if "first" in found and bool(_iso_day(found, True)) != bool(_iso_day(found, False))
    }


def _settle_order(
    parts: dict[str, dict[str, str]], dayfirst: bool | None, name: object
) -> tuple[bool, list[str]]:
    """Whether the day comes first, and notes on the choice."""
    proven = _proven_orders(parts)
    if len(proven) == 2:
        raise DataError(
            f"Column {name!r} has both {proven[True]!r} (day first) and {proven[False]!r} "
            "(month first). Write its dates in one way, such as 2024-01-31."
        )
    doubtful = [
        day
        for day, found in parts.items()
        if "" != _iso_day(found, True) != _iso_day(found, False) != ""
    ]
    if proven:
        dayfirst = True in proven
    elif doubtful and dayfirst is None:
        if any("." not in day for day in doubtful):
            raise DataError(
                f"Column {name!r} has {doubtful[0]!r}, and no date that shows whether the day or "
                "the month comes first. Give read_table dayfirst=True or dayfirst=False, or "
                "write the dates like 2024-01-31."
            )
        dayfirst = True  # wherever dates are written with dots, the day comes first
    order = "day" if dayfirst else "month"
    notes = [f"Column {name!r} is read {order} first, as in {day!r}." for day in doubtful[:1]]
    return bool(dayfirst), notes


def _iso_day(parts: dict[str, str], dayfirst: bool) -> str:
    """The day as 2024-01-31, or "" if there is no such day."""
    if not parts:
        return ""
    if "first" in parts:
        day, month = (parts["first"], parts["second"])[:: 1 if dayfirst else -1]
    else:
        day, month = parts.get("day", "1"), parts["month"]
    year = int(parts["year"])
    if len(parts["year"]) == 2:
        year += 1900 if year >= 69 else 2000  # the POSIX rule
    try:
        number = int(month) if month.isdigit() else _MONTHS.index(month[:3].lower()) + 1
        return date(year, number, int(day)).isoformat()
    except ValueError:
        return ""


def _iso_clock(cell: str) -> str:
    """The time that ends a cell, as T13:05:00+01:00, or "" if there is none."""
    if not (found := _CLOCK.search(cell)):
        return ""
    hours, rest, half, zone = found.groups("")
    hour = int(hours) % 12 + 12 * (half.lower() == "pm") if half else int(hours)
    return f"T{hour:02}{rest}{'' if zone.isalpha() else zone}"


def _in_utc(values: pd.Series) -> pd.Series:
    dates = pd.to_datetime(values, format="ISO8601", utc=True, errors="coerce")
    return dates.dt.tz_localize(None).dt.as_unit("us")
