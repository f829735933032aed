"""Which rows below the header are not data: repeated headers, footnotes and units."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from diagwidgets import wording
from diagwidgets.data.columns.parsing import MISSING, is_value
from diagwidgets.data.errors import DataError
from diagwidgets.data.files.rows import HEAD, Grid, Row

TOTAL = r"(grand |sub[- ]?)?(totals?|totale|totaal|sum|summe|zwischensumme|gesamt|average|mean)"
# What stands in a row of units, and what stands for a value that somebody did not have.
_UNIT = re.compile(
    r"[(\[].*|.*[/%°²³$€£?].*|[kmcµdn]?(g|m|l|s|w|j|v|pa|hz|wh|cal|mol)|in|ft|lbs?|oz|mp[gh]|hp|h"
    r"|min|sec|eur|usd|gbp|chf|pcs|text|string|name|label|id|code|date|number|count|percent"
    r"|(year|yr|month|week|day|hour|minute|second|unit|piece|point|degree|.*met(er|re)|.*gram)s?",
    re.IGNORECASE,
)
_NO_VALUE = re.compile(
    r"\W*(unknown|refused|pending|tb[acd]|n/[a-z]|not? .*)\W*|\?+", re.IGNORECASE
)


def body_of(grid: Grid, header: Row, names: list[str], notes: list[str]) -> pd.DataFrame:
    """The named cells of the rows below the header, less those that are not data."""
    cells, widths = grid

    def skip(places: Sequence[int], where: str) -> None:
        (first,) = grid.rows(places[0], places[0] + 1)
        notes.append(f"Skipped {wording.count(len(places), 'row')} {where}, from {first}.")
        kept[places] = False

    kept = np.zeros(len(cells), dtype=bool)
    for _, column in cells.items():  # after the first column, few rows are left to look at
        kept[~kept] = _are_filled(column[~kept])
    body = np.flatnonzero(kept).tolist()
    end = len(body)
    while end > 1 and len(header.filled) > 1 and _is_remark(grid, body[end - 1]):
        end -= 1
    # A row with one cell is data, unless a gap sets it apart or it lacks the delimiters.
    apart = [i for i in range(end, len(body)) if body[i] > body[i - 1] + 1 or widths[body[i]] == 1]
    if apart:
        skip(body[apart[0] :], "below the table")
    start = cells.iloc[:, min(header.text.index(header.filled[0]), cells.shape[1] - 1)]
    texts = start.unique() if start.dtype == object else []
    alike = np.flatnonzero(start.isin([t for t in texts if str(t).strip() == header.filled[0]]))
    repeats = [i for i in alike.tolist() if kept[i] and grid.rows(i, i + 1)[0].text == header.text]
    if repeats and len(names) > 1:
        skip(repeats, "repeating the header")
    if not kept.any():
        raise DataError("The file has a header but no rows.")

    named = max(i for i, name in enumerate(header.text) if name) + 1
    # One cell too many is a trailing delimiter only if the other rows have it too.
    ragged = (widths < named) | (widths > max(len(names), int(np.bincount(widths[kept]).argmax())))
    for _, column in cells.iloc[:, len(names) :].items():
        ragged |= _are_filled(column)
    for i in np.flatnonzero(ragged & kept)[:1].tolist():
        raise DataError(
            f"The header on line {header.line} has {named} columns, but {grid.rows(i, i + 1)[0]} "
            f"has {widths[i]}. Give every row the same number of cells, and put quotes around "
            "any cell that holds the delimiter."
        )
    frame = (cells if kept.all() else cells[kept]).reindex(columns=range(len(names)))
    padding = [j for j, n in enumerate(header.text) if not n and not _are_filled(frame[j]).any()]
    return _drop_units(frame.drop(columns=padding).rename(columns=names.__getitem__), notes)


def holds_values(cells: Sequence[object]) -> bool:
    """Whether these cells are numbers or dates, apart from gaps and a totals label."""
    text = [cell for cell in map(str, cells) if cell.strip().casefold() not in MISSING]
    return bool(text) and all(is_value(c) or re.match(TOTAL, c, re.IGNORECASE) for c in text)


def filled_cells(row: pd.Series) -> dict[str, str]:
    """The cells that hold something, as text."""
    text = {name: str(cell).strip() for name, cell in row.dropna().items()}
    return {name: cell for name, cell in text.items() if cell.casefold() not in MISSING}


def _drop_units(frame: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """Remove a first row such as ``, kg, cm``: words, where the rows below have numbers."""
    first = filled_cells(frame.iloc[0])
    if len(frame) < 3 or any(map(is_value, first.values())):
        return frame
    words = [cell for name, cell in first.items() if holds_values(frame[name][1:HEAD].dropna())]
    known = sum(bool(_UNIT.fullmatch(cell)) or cell == name for name, cell in first.items())
    # "Ann, unknown, unknown" is somebody's row: it has a name, and its words are no units.
    like_units = len(words) == len(first) or 2 * known >= max(len(words), 3)
    if words and like_units and frame.shape[1] > 1 and not any(map(_NO_VALUE.fullmatch, words)):
        notes.append(f"Skipped a row of units below the header: {', '.join(first.values())[:60]}.")
        return frame.iloc[1:]
    return frame


def _are_filled(column: pd.Series) -> np.ndarray:
    filled = np.array(column.notna())
    if column.dtype == object:
        filled[filled] = [not str(cell).isspace() for cell in column[filled].tolist()]
    return filled


def _is_remark(grid: Grid, place: int) -> bool:
    (row,) = grid.rows(place, place + 1)
    return row.filled == row.text[:1] and not is_value(row.text[0])
