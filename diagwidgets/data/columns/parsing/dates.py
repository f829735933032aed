"""Columns of dates and times held as text, day first, month first or with month names."""

import re
from datetime import date

import numpy as np
import pandas as pd

from diagwidgets.data.columns.parsing.cells import (
    PLAIN,
    distinct,
    matches,
    mostly,
    noted,
    stray_notes,
    worth_trying,
)
from diagwidgets.data.errors import AmbiguousError, DataError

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
_BORN = re.compile(r"birth|born|(?<![a-z])dob|b_?day|geb[ou]|naiss|nacim", re.IGNORECASE)
_DUE = re.compile(r"expir|matur|due|until|deadline|retire|(?<![a-z])end", re.IGNORECASE)
_ZONE = r"Z|UTC|GMT|[-+]\d\d(?::?\d\d)?"
_CLOCK = re.compile(rf"[T ](\d\d?)(:\d\d(?::\d\d(?:\.\d+)?)?) ?([AaPp][Mm])? ?({_ZONE})?$")
_HOURS = r"^([0-9]{1,3}):([0-5][0-9])(?::([0-5][0-9](?:\.[0-9]+)?))? ?([AaPp][Mm])?$"
_ISO = r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[-+]\d\d:?\d\d)?)?"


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
        return noted(_in_utc(values), values, [])
    if not force and not worth_trying(values, is_date):
        return None

    text, codes = distinct(values)
    iso, notes = text.astype(object), list[str]()
    other = ~matches(text, _ISO) & (text != "").to_numpy(dtype=bool)
    if other.any():
        days = text[other].str.replace(_CLOCK, "", regex=True)
        # Many rows share a day, so each day is worked out once.
        parts = {day: _day_parts(day) for day in days.unique()}
        notes = _settle_century(parts, values.name)
        dayfirst, order_notes = _settle_order(parts, dayfirst, values.name)
        notes += order_notes
        iso_days = {day: _iso_day(found, dayfirst) for day, found in parts.items()}
        iso[other] = [
            iso_days[day] + _iso_clock(cell) for day, cell in zip(days, text[other], strict=True)
        ]
    dates = _in_utc(iso)
    readable = dates.notna().to_numpy()
    stray = ~readable & (text != "").to_numpy(dtype=bool)
    if not force and not mostly(readable[codes], readable.sum(), stray[codes], stray.sum()):
        return None
    if matches(iso[readable], r".*:\d\d(?:\.\d+)?[-+][\d:]+").any():
        notes.append(f"Column {values.name!r} has time zones; its times are given in UTC.")
    notes += stray_notes(values, stray[codes], "dates")
    return noted(dates.to_numpy()[codes], values, notes)


def parse_clock(values: pd.Series) -> pd.Series | None:
    """Read a column such as "13:30" or "1:30 PM" as hours, or return None if it is not one."""
    text, codes = distinct(values)
    parts = text.str.extract(_HOURS)
    if parts[0].isna().all() or (parts[0].isna() & (text != "")).any():
        return None
    hours, minutes, seconds = parts[[0, 1, 2]].to_numpy(float, na_value=np.nan).T
    half = parts[3].fillna("").str.lower().to_numpy(object)
    hours = np.where(half == "", hours, hours % 12 + 12 * (half == "pm"))
    return noted((hours + minutes / 60 + np.nan_to_num(seconds) / 3600)[codes], values, [])


def is_date(cell: str) -> bool:
    """Whether one cell has the form of a date."""
    return len(cell) < 60 and bool(_day_parts(_CLOCK.sub("", cell.translate(PLAIN).strip())))


def day_orders(values: pd.Series) -> set[bool]:
    """The values of ``dayfirst`` that a column proves: 31/01/2024 proves True."""
    if not worth_trying(values, is_date):
        return set()
    days = distinct(values)[0].str.replace(_CLOCK, "", regex=True)
    return set(_proven_orders({day: _day_parts(day) for day in days.unique()}))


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
            doubt = f"Column {name!r} has {doubtful[0]!r}, and no date shows which is the month."
            choices = {
                first: f"{order} first: {_iso_day(parts[doubtful[0]], first)}"
                for first, order in ((True, "day"), (False, "month"))
            }
            raise AmbiguousError(doubt, "dayfirst", choices)
        dayfirst = True  # wherever dates are written with dots, the day comes first
    order = "day" if dayfirst else "month"
    notes = [f"Column {name!r} is read {order} first, as in {day!r}." for day in doubtful[:1]]
    return bool(dayfirst), notes


def _year(parts: dict[str, str]) -> int:
    """Two digits run from 1969 to 2068, as in POSIX."""
    year = int(parts["year"])
    return year if len(parts["year"]) > 2 else year + (1900 if year >= 69 else 2000)


def _settle_century(parts: dict[str, dict[str, str]], name: object) -> list[str]:
    """Move two-digit years that would lie in the future back a century, if they belong there."""
    now, dated = date.today().year, {day: found for day, found in parts.items() if found}
    ahead = {day: _year(f) for day, f in dated.items() if len(f["year"]) == 2 and _year(f) > now}
    if not ahead:
        return []
    others = [now, *(_year(found) for day, found in dated.items() if day not in ahead)]
    day, first = min(ahead.items(), key=lambda item: item[1])
    # Beside 72 and 85, 55 is 1955: that keeps the column's years closest together.
    closer = np.ptp([*others, first - 100]) < np.ptp([*others, max(ahead.values())])
    due = _DUE.search(str(name))
    if _BORN.search(str(name)) or (closer and not due and min(others) < 2000):
        for moved, year in ahead.items():
            parts[moved]["year"] = str(year - 100)
    elif first > now + 10 and not due:
        raise DataError(
            f"Column {name!r} has {day!r}, which may be in {first - 100} or in {first}. "
            "Write its years with four digits."
        )
    return [f"Column {name!r} has two-digit years; {day!r} is read as in {_year(parts[day])}."]


def _iso_day(parts: dict[str, str], dayfirst: bool) -> str:
    """The day as 2024-01-31, or "" if there is no such day."""
    if not parts:
        return ""
    if "first" in parts:
        day, month = (parts["first"], parts["second"])[:: 1 if dayfirst else -1]
    else:
        day, month = parts.get("day", "1"), parts["month"]
    try:
        number = int(month) if month.isdigit() else _MONTHS.index(month[:3].lower()) + 1
        return date(_year(parts), number, int(day)).isoformat()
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
