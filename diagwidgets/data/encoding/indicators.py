"""Categories, booleans, gaps and the calendar, as groups of 0/1 columns."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from diagwidgets.arrays import Array, Floats, Ints
from diagwidgets.data.columns.column import Column

FEW_LEVELS = 12  # a column with no more levels than this keeps them all
RARE = 3  # else a level needs this many training rows to have a column of its own
MOST_LEVELS = 20_000
_CALENDAR = {
    "month": tuple("Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split()),  # noqa: SIM905
    "weekday": ("Thu", "Fri", "Sat", "Sun", "Mon", "Tue", "Wed"),  # 1970 began on a Thursday
    "hour": tuple(range(24)),
}


@dataclass(frozen=True, eq=False)
class Indicators:
    """0/1 columns, at most one of them set in a row."""

    source: Any
    aspect: str  # "level", "true", "missing" or a key of _CALENDAR
    slots: Ints  # the column of each code, or −1; the last slot is for gaps
    names: tuple[str, ...]

    def slots_of(self, column: Column, rows: Ints) -> Ints:
        """Which of the group's columns each row sets; −1 for none."""
        return np.asarray(self.slots[_codes(column, self.aspect, rows)])


def calendar_aspects(days: Floats) -> list[str]:
    """The cycles that the training rows go round about twice or more, and step through."""
    periods = {"month": 365, "weekday": 7, "hour": 1}
    span, step = np.ptp(days), np.diff(np.unique(days)).min()
    return [aspect for aspect, period in periods.items() if 1.9 * period <= span and step < period]


def _codes(column: Column, aspect: str, rows: Ints) -> Array:
    values: Array = column.values[rows]
    if aspect == "level":
        return values
    gaps: Array = np.isnan(values)
    if aspect == "missing":
        return gaps.astype(int)
    if aspect == "true":
        return np.where(values == 1, 1, 0)
    hours = np.floor(np.where(gaps, 0, values) * 24 + 1e-6).astype(np.int64)
    if aspect == "month":
        codes = hours.astype("datetime64[h]").astype("datetime64[M]").astype(np.int64) % 12
    else:
        codes = hours % 24 if aspect == "hour" else hours // 24 % 7
    return np.asarray(np.where(gaps, -1, codes))


def learn_indicators(
    column: Column, aspect: str, rows: Ints, times: Floats | None
) -> Indicators | None:
    """The group for one aspect of a column; None if it is the same in all these rows."""
    codes, name = _codes(column, aspect, rows), column.name
    if codes.min() == codes.max():
        return None
    if aspect in ("missing", "true"):
        label = f"{name} is missing" if aspect == "missing" else str(name)
        return Indicators(name, aspect, np.array([-1, 0]), (label,))
    levels = column.levels if aspect == "level" else _CALENDAR[aspect]
    subject = name if aspect == "level" else f"{name} {aspect}"
    seen, first, counts = np.unique(codes[codes >= 0], return_index=True, return_counts=True)
    if times is not None:
        counts = np.bincount(codes + 1, times)[seen + 1]
    ranked = np.lexsort((first, -counts))  # by the training rows alone, not by spelling
    if aspect == "level" and len(seen) > FEW_LEVELS:
        ranked = ranked[counts[ranked] >= RARE][:MOST_LEVELS]
        if len(ranked) == 0 and codes.min() >= 0:
            return None
    names = [f"{subject} = {levels[code]}" for code in seen[ranked]]
    slots = np.full(len(levels) + 2, -1)  # then one slot for unseen levels, and one for gaps
    if len(ranked) < len(seen):
        slots[:-1] = len(names)
        names.append(f"{subject} is rare")
    slots[seen[ranked]] = np.arange(len(ranked))
    if aspect == "level" and codes.min() < 0:
        slots[-1] = len(names)
        names.append(f"{subject} is missing")
    return Indicators(name, aspect, slots, tuple(names))
