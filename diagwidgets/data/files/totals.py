"""Rows that sum up other rows: totals at either end, and subtotals between."""

import re
from collections import Counter

import numpy as np
import pandas as pd

from diagwidgets import wording
from diagwidgets.arrays import Floats
from diagwidgets.data.columns.parsing import is_number, parse_numbers
from diagwidgets.data.files.layout import TOTAL, filled_cells, holds_values
from diagwidgets.data.files.rows import HEAD

_PLAIN = re.compile(rf"{TOTAL}( ?\(.*\))? ?:?", re.IGNORECASE)
_WORD = re.compile(rf"\b{TOTAL}\b", re.IGNORECASE)
_MEAN = re.compile("average|mean", re.IGNORECASE)
_STEMS = ("tota", "sum", "gesamt", "average", "mean")  # a quick test that spares most columns


def drop_totals(frame: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """Remove them. Total is also a company, and "average" a rating, so a label is not enough."""
    labels, end = _labels(frame), len(frame) - 1
    last = filled_cells(frame.iloc[end])
    unlabelled = frame.columns[0] not in last and last and all(map(is_number, last.values()))
    if end > 2 and unlabelled and frame.columns[0] in filled_cells(frame.iloc[end - 1]):
        labels[end] = ""
    if not labels or not end:
        return frame
    found = max((_summing(_numbers(frame, mark), labels) for mark in ".,"), key=len)
    # A label that mostly stands on ordinary rows is a category.
    uses, sums = Counter(labels.values()), Counter(labels[i] for i in found)
    found = {i for i in found if 2 * sums[labels[i]] > uses[labels[i]]}
    # At the end, a row may be a total that has gone out of date, or of rows that are not here.
    while end and (end in found or _PLAIN.fullmatch(labels.get(end, ""))):
        if end not in found and not (uses[labels[end]] == 1 and _is_unlike_data(frame, end)):
            notes.append(f"The last row, {labels[end]!r}, is kept: it does not sum up the others.")
            break
        found.add(end)
        end -= 1
    if found:
        first = ", ".join(filled_cells(frame.iloc[min(found)]).values())[:60]
        notes.append(f"Skipped {wording.count(len(found), 'row')} of totals, from {first!r}.")
    return frame.drop(index=frame.index[list(found)])


def _is_unlike_data(frame: pd.DataFrame, i: int) -> bool:
    """Whether a row's label stands among numbers or dates, or is a "Total" beside gaps."""
    cells = filled_cells(frame.iloc[i])
    words = [name for name, cell in cells.items() if not is_number(cell)]
    if not words or len(words) == len(cells):
        return False
    gaps = filled_cells(frame.iloc[i - 1]).keys() - cells.keys()
    alone = len(words) == 1 and gaps and "total" in cells[words[0]].lower()
    return bool(alone or holds_values(frame[words[0]][: min(i, HEAD)].dropna()))


def _labels(frame: pd.DataFrame) -> dict[int, str]:
    """The rows that are labelled as totals in one of the first columns of text."""
    labels: dict[int, str] = {}
    for name in frame.columns[frame.dtypes == "object"][:3]:
        cells = frame[name].to_numpy()
        distinct = pd.unique(cells)
        text = "".join(map(str, distinct)).lower()
        if not any(stem in text for stem in _STEMS):
            continue
        groups = {str(cell).strip() for cell in distinct} - {""}
        worded = [c for c in distinct if isinstance(c, str) and len(c) < 60 and _WORD.search(c)]
        for i in np.flatnonzero(frame[name].isin(worded)).tolist():
            label = cells[i].strip()
            at_end = all(_PLAIN.fullmatch(str(cell).strip()) for cell in cells[i : i + 9])
            if (
                _WORD.sub("", label).strip(" :-") in groups  # "North Total"
                or (_PLAIN.fullmatch(label) and (at_end or not _MEAN.search(label)))
                or (_WORD.match(label) and frame.iloc[i].count() < frame.iloc[i - 1].count())
            ):
                labels[i] = label
    return labels


def _numbers(frame: pd.DataFrame, mark: str) -> Floats:
    """The columns that hold numbers, under this decimal mark."""
    columns = [c for _, c in frame.items() if any(is_number(str(cell)) for cell in c[-HEAD:])]
    read = [parse_numbers(column, decimal=mark, force=True) for column in columns]
    return np.array(read, dtype=float).reshape(len(columns), len(frame)).T


def _summing(numbers: Floats, labels: dict[int, str]) -> set[int]:
    """The labelled rows whose numbers are sums, or means, of the rows since an earlier total."""
    known = np.isfinite(numbers)
    # Each row's values and counts, so that one subtraction gives both for a run of rows.
    rows = np.stack([np.where(known, numbers, 0), known], axis=1)
    running, dropped = rows.cumsum(axis=0), np.zeros_like(rows[0])
    starts, found = [dropped], set()
    for i, label in sorted(labels.items()):
        above = running[i] - rows[i] - dropped
        runs = above - np.array([starts[0], *starts[-50:]]) if i else running[-1:] - rows[0]
        sums, counts = runs[:, 0], runs[:, 1]
        if _MEAN.search(label) or (_PLAIN.fullmatch(label) and i == len(rows) - 1):
            sums = np.concatenate([sums, sums / np.maximum(counts, 1)])
            counts = np.concatenate([counts, counts])
        # A sum may be rounded, but the sum of one row is that row.
        agree = np.isclose(sums, numbers[i], rtol=1e-3 * (counts > 1), atol=0) & (sums != 0)
        given, matched = np.count_nonzero(rows[i, 0]), agree.sum(axis=1).max(initial=0)
        needed = given if not label else 1 if _PLAIN.fullmatch(label) else given // 2 + 1
        if matched >= max(needed, 1):
            found.add(i)
            dropped = dropped + rows[i]
            starts.append(above)
    return found
