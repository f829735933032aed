"""Delimited text as rows that know their lines, and the delimiter that cuts it."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from diagwidgets.data.columns.parsing import is_number
from diagwidgets.data.errors import DataError

HEAD = 100
"""The layout is worked out from this many rows."""

NO_DELIMITER = "\x1f"
"""Stands in for the delimiter of a file with one column."""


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
