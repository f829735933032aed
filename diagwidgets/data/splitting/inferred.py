"""What a shuffled split would leak: repeated IDs, copied rows, or a target that follows time."""

import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from diagwidgets.arrays import Floats, Ints
from diagwidgets.data.columns.column import type_column
from diagwidgets.data.data import Data, code_groups, join_groups
from diagwidgets.data.splitting.copies import copies

_PEOPLE = "patient|subject|participant|respondent|customer|client|user|person|member|student"
_PERSON = re.compile(rf"(^| )({_PEOPLE})( ?(id|no|nr|nbr|num|number|code|key))?$")
_THING = re.compile(r"(^| )(id|uuid|guid)$|^id ")
# "payment_type_id" numbers a short list of kinds, and every kind will be seen again.
_KIND = re.compile(
    r"\b(type|kind|category|cat|class|status|state|level|label|group|genre|gender|race|source|"
    r"method|mode|reason|disposition|code|region|country|day|week|month|year|hour|season) id$"
)
_CODE = r"\S*\d\S*"
_BIRTH = re.compile(r"birth|born|\bdob\b")  # such a date is an age, and orders no events
_FEWEST_GROUPS = 10
_FEWEST_COPIES = 0.005  # of the rows: fewer can flatter a score by under 1%, and get a note
_FEWEST_DATES = 20
_ALIKE = 0.3  # the least correlation between the targets of neighbours in time
_BEYOND_CHANCE = 5  # standard errors
_READ = 0.8  # of the rows, the earliest: the rest would be the test rows


def with_inferred(data: Data, groups: bool, order: bool, settled: Collection[Any]) -> Data:
    """The data with the groups or the order that its split needs, if it may infer them.

    ``settled`` are the columns that the user has given a role or a kind, or chosen as features.
    """
    if groups and data.order is None and (found := _repeated_id(data, settled)):
        return _grouped(data, *found)
    if order and data.grouped_by is None:
        for name, days in _dates(data):
            if _follows_time(data, days):
                return _ordered(data, name, days)
    if groups and data.order is None and (same := copies(data)) is not None:
        if np.mean(same != np.arange(len(same))) < _FEWEST_COPIES:
            return data
        if data.groups is not None:  # which tie equal texts
            return replace(data, groups=join_groups(same, data.groups))
        note = "Copies of a row stay on one side of the split. To undo that, pass groups=False."
        return replace(
            data, groups=same, inferred="split with copies together", notes=(*data.notes, note)
        )
    return data


def with_ids_as_categories(data: Data, settled: Collection[Any]) -> Data:
    """The data with each ID that would make groups as a category, unless it comes up seldom."""
    columns = dict(data.columns)
    for name, values, count in _repeated_ids(data, settled):
        if name in columns and columns[name].kind == "id" and 2 * count <= len(values):
            columns[name] = type_column(values, "category")
    return replace(data, columns=columns)


def _words(name: Any) -> str:
    """A name such as "PatientID" as "patient id"."""
    return " ".join(re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+", str(name))).lower()


def _repeated_ids(data: Data, skip: Collection[Any]) -> Iterator[tuple[Any, pd.Series, int]]:
    """Each column or index that is named as an ID and repeats, with its number of values."""
    frame = data.table.frame
    indexes = [name for name in frame.index.names if name is not None and name not in frame]
    for name in (*frame.columns, *indexes):
        words = _words(name)
        named = _PERSON.search(words) or (_THING.search(words) and not _KIND.search(words))
        if not named or name in skip:
            continue
        values = data.table.per_row(name, "groups")[0] if name in indexes else frame[name]
        present = values[data.target.known].dropna()
        if values.dtype.kind in "fM" and (values.dtype.kind == "M" or (present % 1 != 0).any()):
            continue  # a measurement
        if words.endswith("subject") and not present[:100].astype(str).str.fullmatch(_CODE).all():
            continue  # of a message, or at school
        counts = (present.astype(str) if present.dtype == object else present).value_counts()
        counts = counts[counts > 0]
        enough = len(counts) >= _FEWEST_GROUPS * (1 if _THING.search(words) else 2)
        if enough and 1 < counts.iloc[0] <= len(present) / 4 and 2 * len(present) >= len(values):
            yield name, values, len(counts)


def _repeated_id(data: Data, skip: Collection[Any]) -> tuple[Any, pd.Series] | None:
    """Of several, a person's ID; and then the one with the most groups, if they are not tiny."""

    def rank(found: tuple[Any, pd.Series, int]) -> tuple[bool, bool, int]:
        name, values, count = found
        return count < 0.9 * len(values), bool(_PERSON.search(_words(name))), count

    best = max(_repeated_ids(data, skip), key=rank, default=None)
    return None if best is None or data.usable == (best[0],) else best[:2]


def _grouped(data: Data, name: Any, values: pd.Series) -> Data:
    columns = dict(data.columns)
    if name in columns:  # as an ID it is no feature, though a Pipeline that names it still gets it
        columns[name] = type_column(values, "id")
    groups = code_groups(values)
    note = (
        f"{name!r} repeats, so each one's rows stay on one side of the split, and it is not a "
        "feature. If you will predict for the same ones again, pass groups=False."
    )
    return replace(
        data,
        columns=columns,
        groups=groups if data.groups is None else join_groups(groups, data.groups),
        grouped_by=name,
        inferred=f"split by {name}",
        notes=(*data.notes, note),
    )


def _dates(data: Data) -> Iterator[tuple[Any, Floats]]:
    index = data.table.frame.index
    for level in range(index.nlevels):
        if (values := index.get_level_values(level)).dtype.kind == "M":
            yield values.name or "the index", type_column(pd.Series(values), "date").values
    for name, column in data.columns.items():
        if column.kind == "date" and not _BIRTH.search(_words(name)):
            yield name, column.values


def _follows_time(data: Data, days: Floats) -> bool:
    """Whether each row's target is much like that of the row before it in time."""
    rows = np.flatnonzero(data.target.known & ~np.isnan(days))
    if len(rows) < 0.9 * data.target.known.sum():
        return False
    # Shuffled first, so that the rows of one date are not left sorted by the target.
    rows = np.random.default_rng(0).permutation(rows)
    rows = rows[np.argsort(days[rows])][: int(_READ * len(rows))]
    if np.count_nonzero(np.diff(days[rows])) < _FEWEST_DATES:
        return False
    alike = _neighbours_agree(data.target.y[rows], data.classes is not None)
    return bool(alike > max(_ALIKE, _BEYOND_CHANCE / np.sqrt(len(rows))))


def _neighbours_agree(y: Ints | Floats, classify: bool) -> float:
    """1 if neighbours always agree, and 0 if no more than any two rows do."""
    if classify:
        apart, by_chance = np.mean(y[1:] != y[:-1]), 1 - np.sum((np.bincount(y) / len(y)) ** 2)
        by_chance *= by_chance * len(y) >= 20  # a few rare rows may be neighbours by luck
    else:
        edges = np.quantile(y[:: len(y) // 5000 + 1], np.linspace(0, 1, 51))
        ranks = np.searchsorted(edges, y)
        apart, by_chance = np.mean(np.diff(ranks) ** 2), 2 * ranks.var()
    return float(1 - apart / by_chance) if by_chance else 0.0


def _ordered(data: Data, name: Any, days: Floats) -> Data:
    note = (
        f"Rows that are near in {name!r} have like targets, so earlier rows train and later ones "
        "validate and test. To shuffle them, pass order_by=False."
    )
    return replace(
        data,
        order=np.unique(np.nan_to_num(days, nan=-np.inf), return_inverse=True)[1],  # undated: first
        ordered_by=name,
        inferred=f"ordered by {name}",
        notes=(*data.notes, note),
    )
