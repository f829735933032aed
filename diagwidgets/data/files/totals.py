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
    numbers = sum(map(is_number, last.values()))
    gaps = [name for name in filled_cells(frame.iloc[end - 1]) if name not in last]
    if end > 2 and frame.columns[0] in gaps and numbers == len(last) > 0:
        labels[end] = ""
    if not labels or not end:
        return frame
    found = max((_summing(_numbers(frame, mark), labels) for mark in ".,"), key=len)
    # A label that mostly stands on ordinary rows is a category.
    uses, sums = Counter(labels.values()), Counter(labels[i] for i in found)
    found = {i for i in found if 2 * sums[labels[i]] > uses[labels[i]]}
    if _PLAIN.fullmatch(label := labels.get(end, "")) and numbers and end not in found:
        alone = len(last) == numbers + 1 and gaps and "total" in label.lower()
        misplaced = holds_values(frame[next(iter(last))][: min(end, HEAD)].dropna())
        if uses[label] == 1 and (alone or (misplaced and label == next(iter(last.values())))):
            found.add(end)
        else:
            notes.append(f"The last row, {label!r}, is kept: it does not sum up the others.")
    if found:
        first = ", ".join(filled_cells(frame.iloc[min(found)]).values())[:60]
        notes.append(f"Skipped {wording.count(len(found), 'row')} of totals, from {first!r}.")
    return frame.drop(index=frame.index[list(found)])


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
            if (
                _WORD.sub("", label).strip(" :-") in groups  # "North Total"
                or (_PLAIN.fullmatch(label) and (i == len(cells) - 1 or not _MEAN.search(label)))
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
