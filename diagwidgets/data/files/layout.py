"""Which rows below the header are not data: units, repeated headers, totals and footnotes."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd

from diagwidgets import wording
from diagwidgets.data.columns.parsing import MISSING, is_number, is_value, parse_numbers
from diagwidgets.data.errors import DataError
from diagwidgets.data.files.rows import HEAD, Row

_TOTAL = re.compile(
    r"(grand |sub-?)?(totals?|totale|totaal|sum|summe|gesamt|average|mean)( ?\(.*\))? ?:?",
    re.IGNORECASE,
)


def body_of(rows: Sequence[Row], header: Row, names: list[str], notes: list[str]) -> pd.DataFrame:
    """The cells below the header, less empty rows and footnotes. Ragged rows are an error."""
    body = [row for row in rows if row.line > header.line and not row.empty]
    end = len(body)
    while end > 1 and len(header.filled) > 1 and _is_remark(body[end - 1]):
        end -= 1
    # A row with one cell is data, unless a gap sets it apart or it lacks the delimiters.
    for i in range(end, len(body)):
        if body[i].line > body[i - 1].last + 1 or len(body[i].cells) == 1:
            notes.append(
                f"Skipped {wording.count(len(body) - i, 'row')} below the table, from {body[i]}."
            )
            del body[i:]
            break
    repeats = [row for row in body if row.cells == header.cells and len(names) > 1]
    if repeats:
        notes.append(
            f"Skipped {wording.count(len(repeats), 'row')} repeating the header, from {repeats[0]}."
        )
        body = [row for row in body if row.cells != header.cells]

    width = len(names)
    named = max(i for i, name in enumerate(header.text) if name) + 1
    usual = Counter(len(row.cells) for row in body).most_common(1)[0][0] if body else width
    for row in body:
        count = len(row.cells)
        # One cell too many is a trailing delimiter only if the other rows have it too.
        if count < named or (count > width and (count > usual or any(row.text[width:]))):
            raise DataError(
                f"The header on line {header.line} has {named} columns, but {row} has {count}. "
                "Give every row the same number of cells, and put quotes around any cell that "
                "holds the delimiter."
            )
    cells = [[*row.cells[:width], *[""] * (width - len(row.cells))] for row in body]
    return pd.DataFrame(cells, columns=names, dtype=object)


def drop_units(frame: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """Remove a first row such as ``, kg, cm``: words, where the rows below have numbers."""
    first = _cells(frame.iloc[0])
    if len(frame) < 3 or any(map(is_value, first.values())):
        return frame
    numeric = [name for name in first if holds_values(frame[name].iloc[1:HEAD].dropna())]
    # One word among numbers is a stray, unless the rest of its row is empty.
    if len(numeric) > 1 or len(numeric) == len(first) < frame.shape[1]:
        notes.append(
            f"Skipped a row of units below the header: {', '.join(first.values())[:60] or '-'}."
        )
        return frame.iloc[1:]
    return frame


def drop_totals(frame: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """Remove last rows that sum up the others."""
    while len(frame) > 1 and (last := _cells(frame.iloc[-1])):
        above = frame.iloc[:-1]
        column, label = next(iter(last.items()))
        numbers = {name: cell for name, cell in last.items() if is_number(cell)}
        gaps = [name for name in frame if name not in last and _cells(above[name].iloc[-1:])]
        if _TOTAL.fullmatch(label) and numbers:
            # Total is also a company, and "average" a rating, so the label is not enough.
            if (above[column] == label).any():
                notes.append(f"Column {column!r} has several {label!r} rows; they are kept.")
                break
            alone = len(last) == len(numbers) + 1 and gaps and "total" in label.lower()
            misplaced = holds_values(above[column].iloc[:HEAD].dropna())
            if not (alone or misplaced or any(_sums_up(above[n], c) for n, c in numbers.items())):
                notes.append(f"The last row, {label!r}, is kept: it does not sum up the others.")
                break
        elif not (
            len(above) > 2
            and frame.columns[0] in gaps
            and last == numbers
            and all(_sums_up(above[name], cell, means=False) for name, cell in numbers.items())
        ):
            break
        notes.append(f"Skipped a totals row at the end: {', '.join(last.values())[:60]}.")
        frame = above
    return frame


def holds_values(cells: Sequence[object]) -> bool:
    """Whether these cells are numbers or dates, apart from gaps and a totals label."""
    text = [cell for cell in map(str, cells) if cell.strip().casefold() not in MISSING]
    return bool(text) and all(is_value(cell) or _TOTAL.fullmatch(cell) for cell in text)


def _sums_up(column: pd.Series, cell: str, *, means: bool = True) -> bool:
    """Whether a cell is the column's sum, or its mean, under either decimal mark."""
    for mark in ".,":
        cells = pd.concat([column.astype(object), pd.Series([cell], dtype=object)])
        numbers = parse_numbers(cells, decimal=mark, force=True)
        assert numbers is not None
        above, total = numbers.iloc[:-1], numbers.iloc[-1]
        summaries = [above.sum(), above.mean()] if means else [above.sum()]
        if total and np.isclose(summaries, total, rtol=1e-3).any():
            return True
    return False


def _cells(cells: pd.Series) -> dict[str, str]:
    """The cells that hold something, as text."""
    text = {name: str(cell).strip() for name, cell in cells.dropna().items()}
    return {name: cell for name, cell in text.items() if cell.casefold() not in MISSING}


def _is_remark(row: Row) -> bool:
    return row.filled == row.text[:1] and not is_value(row.text[0])
