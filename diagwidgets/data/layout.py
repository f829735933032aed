"""Where the table is among a file's rows: its delimiter, its header, and what is not data."""

import csv
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise
from statistics import median
from typing import NamedTuple

import numpy as np
import pandas as pd

from diagwidgets.data.errors import DataError
from diagwidgets.data.parsing import MISSING, is_date, is_number, parse_numbers

HEAD = 100
"""The layout is worked out from this many rows."""

NO_DELIMITER = "\x1f"
"""Stands in for the delimiter of a file with one column."""

_TOTAL = re.compile(
    r"(grand |sub-?)?(totals?|totale|totaal|sum|summe|gesamt|average|mean)( ?\(.*\))? ?:?",
    re.IGNORECASE,
)


class Row(NamedTuple):
    """A row's cells (text, or a workbook's floats) and its first and last lines, from 1."""

    line: int
    last: int
    cells: Sequence[str | float]

    @property
    def text(self) -> list[str]:
        return [str(cell).strip() for cell in self.cells]

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.text if cell]

    @property
    def empty(self) -> bool:
        return not any(str(cell).strip() for cell in self.cells)

    def __str__(self) -> str:
        return f"line {self.line} ({', '.join(self.filled)[:60]!r})"


def split_rows(text: str, delimiter: str, *, strip: bool = True) -> Iterator[Row]:
    """The rows of delimited text. A quote left open is an error: it would swallow rows."""
    csv.field_size_limit(2**31 - 1)  # a cell may hold a whole document
    lines = (found[0] for found in re.finditer(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+", text))
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=strip, strict=True)
    line = 1
    try:
        for cells in reader:
            yield Row(line, reader.line_num, cells)
            line = reader.line_num + 1
    except csv.Error as error:
        raise DataError(
            f"Line {line} has a quote that does not close at the end of its cell. Put the whole "
            'cell in quotes and double the quotes inside it: "a ""b"" c".'
        ) from error


def find_delimiter(text: str) -> str:
    """The delimiter that cuts the most rows into the same number of cells."""
    start = text[:200_000]
    if stated := re.match(r'"?sep=([^"\r\n])', start, re.IGNORECASE):
        return stated[1]

    def cut(delimiter: str) -> list[list[str]]:
        lines = io.StringIO(start, newline="")
        rows = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
        return list(islice((row for row in rows if "".join(row).strip()), HEAD))

    def agreement(delimiter: str) -> int:
        widths = [len(row) for row in cut(delimiter)]
        wide = Counter(width for width in widths if width > 1)
        if not wide or widths[0] > 1:
            return max(wide.values(), default=0)
        # Under a title, the table goes on being wide. In a column of sentences it does not.
        below = widths[next(i for i, width in enumerate(widths) if width > 1) :]
        count = max(wide.values())
        return count if count > max(1, below.count(1)) else 0

    csv.field_size_limit(2**31 - 1)
    lines = [row[0] for row in cut(NO_DELIMITER)]
    # Commas come last because they lose ties: they also occur inside names and numbers.
    best = max("\t;|,", key=agreement)
    if agreement(best):
        decimals = len(cut(best)[0]) == 1 and all(map(is_number, lines[1:]))
        return NO_DELIMITER if decimals else best
    words = [line.split() for line in lines]
    aligned = len({len(row) for row in words}) == 1 and sum(map(is_number, words[-1])) > 1
    return " " if aligned else NO_DELIMITER


def find_header(rows: Sequence[Row], notes: list[str]) -> tuple[Row, list[str]]:
    """The row that names the columns, below any titles and export details, and the names."""
    rows = [row for row in rows[:HEAD] if not row.empty]
    if rows and re.fullmatch(r"sep=.?", rows[0].text[0], re.IGNORECASE):
        rows = rows[1:]
    if not rows:
        raise DataError("The file is empty.")
    place = 0
    for candidate in range(1, min(len(rows), 30)):
        if _starts_table(rows[:candidate], rows[candidate], rows[candidate + 1 :]):
            place = candidate
    if place:
        notes.append(f"Skipped {_count(place)} above the header, from {rows[0]}.")
    header = rows[place]
    _check_header(header, rows[place + 1 :], notes)

    names = [unicodedata.normalize("NFC", name) for name in header.text]
    names = [name or f"Unnamed: {i}" for i, name in enumerate(names)]
    for name, count in Counter(names).items():
        if count > 1:
            raise DataError(
                f"The header on line {header.line} names {count} columns {name!r}. "
                "Give each column its own name."
            )
    return header, names


def body_of(rows: Sequence[Row], header: Row, names: list[str], notes: list[str]) -> pd.DataFrame:
    """The cells below the header, less empty rows and footnotes. Ragged rows are an error."""
    body = [row for row in rows if row.line > header.line and not row.empty]
    end = len(body)
    while end > 1 and len(header.filled) > 1 and _is_remark(body[end - 1]):
        end -= 1
    # A row with one cell is data, unless a gap sets it apart or it lacks the delimiters.
    for i in range(end, len(body)):
        if body[i].line > body[i - 1].last + 1 or len(body[i].cells) == 1:
            notes.append(f"Skipped {_count(len(body) - i)} below the table, from {body[i]}.")
            del body[i:]
            break
    repeats = [row for row in body if row.cells == header.cells and len(names) > 1]
    if repeats:
        notes.append(f"Skipped {_count(len(repeats))} repeating the header, from {repeats[0]}.")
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
    if len(frame) < 3 or any(map(_is_value, first.values())):
        return frame
    numeric = [name for name in first if _holds_values(frame[name].iloc[1:HEAD].dropna())]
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
            misplaced = _holds_values(above[column].iloc[:HEAD].dropna())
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


def _starts_table(above: Sequence[Row], row: Row, below: Sequence[Row]) -> bool:
    """Whether the rows above this one look like a preamble, and it like their header."""
    if not below or any(_is_value(title.filled[0]) for title in above if len(title.filled) > 1):
        return False
    # A header may leave its first column unnamed.
    widest = max(len(title.filled) + (not title.text[0]) for title in above)
    width = len(row.filled) + (not row.text[0])
    if all(len(title.filled) == 1 for title in above) and width > widest:
        return True
    if any(map(_is_value, row.filled)):
        return False
    over_values = any(map(_is_value, below[0].filled))
    if row.line > above[-1].last + 1:
        return width > widest or (width == widest == 2 and over_values and len(above) > 1)
    return width > widest and over_values and median(len(r.filled) for r in below) > widest - 1


def _check_header(header: Row, below: Sequence[Row], notes: list[str]) -> None:
    """Refuse a first row that is data, because reading it as names would lose it."""
    rows = [row.text for row in below if row.cells != header.cells]
    columns = [
        (name, [row[i] for row in rows if i < len(row)])
        for i, name in enumerate(header.text)
        if name.casefold() not in MISSING
    ]
    if any(not _is_value(name) and _holds_values(cells) for name, cells in columns):
        return
    values = [name for name, _ in columns if _is_value(name)]
    if values and _are_headings(values):
        notes.append(f"The numbers on {header} are read as column names.")
    elif values or any(cells.count(name) > 1 for name, cells in columns):
        raise DataError(
            f"The table has no header: {header} looks like data. Add a first row that names "
            "the columns in words."
        )


def _are_headings(names: list[str]) -> bool:
    """Whether these numbers are years, positions from 0, or a long scale such as wavelengths."""
    if len(names) < 2 or not all(re.fullmatch(r"[0-9]{1,9}(\.[0-9]+)?", name) for name in names):
        return False
    numbers = [float(name) for name in names]
    rising = all(a < b for a, b in pairwise(numbers))
    years = numbers[0] >= 1800 and numbers[-1] <= 2100
    return rising and (years or len(names) >= 10 or names == list(map(str, range(len(names)))))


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


def _is_value(cell: str) -> bool:
    return is_number(cell) or is_date(cell)


def _holds_values(cells: Sequence[object]) -> bool:
    text = [cell for cell in map(str, cells) if cell.strip().casefold() not in MISSING]
    return bool(text) and all(_is_value(cell) or _TOTAL.fullmatch(cell) for cell in text)


def _is_remark(row: Row) -> bool:
    return row.filled == row.text[:1] and not _is_value(row.text[0])


def _count(rows: int) -> str:
    return "1 row" if rows == 1 else f"{rows:,} rows"
