"""Delimited text to cells, by pandas' parser.

That parser pads short rows and lets an open quote swallow lines, both in silence. So the rows are
measured first, on an outline of the text in which every quoted cell is one letter.
"""

import csv
import io
import re
from collections import Counter
from typing import Any

import numpy as np
import pandas as pd

from diagwidgets.arrays import Ints
from diagwidgets.data.columns import parsing
from diagwidgets.data.errors import DataError
from diagwidgets.data.files.rows import HEAD, Grid
from diagwidgets.data.limits import check_size

SPACES = " \t"  # any run of these is one delimiter
NO_DELIMITER = "\x1f"  # stands in for the delimiter of a file with one column
# Before version 3.1, pandas rounds the last digit of a float wrongly unless told otherwise.
_OLD_PANDAS = tuple(map(int, pd.__version__.split(".")[:2])) < (3, 1)
_EXACT_FLOATS = {"float_precision": "round_trip"} if _OLD_PANDAS else {}
_GAPS = [form for gap in parsing.MISSING for form in (gap, gap.upper(), "NaN")]


class Delimited:
    """Text whose delimiter and quoting have been worked out. Every line ends with "\\n"."""

    def __init__(self, text: str) -> None:
        self.delimiter = delimiter = _find_delimiter(text)
        if delimiter == SPACES:
            text = re.sub(r"(?m)^[ \t]+|[ \t]+$", "", text)
        self.data, self.quoting = text.encode(), csv.QUOTE_MINIMAL
        outline = _outline(text, delimiter)
        self.widths = _widths(outline, delimiter)
        self.lines = np.arange(1, len(self.widths) + 1)
        if '"' not in text:
            return
        left_open = re.search(_opening(delimiter), outline) if '"' in outline else None
        if joined := text.count("\n") > len(self.widths):
            # The breaks inside cells are marked, to tell them from those that end a row.
            marked = _outline(text, delimiter, lambda cell: "\0" * cell[0].count("\n"))
            inside = _widths(marked, "\0") - 1
            self.lines += np.cumsum(inside) - inside
        # Many programs write TSV without quoting. Then each line is a whole row as it stands.
        if delimiter == "\t" and (left_open or joined) and not text.startswith('"'):
            plain = _widths(re.sub(r"(?m)^\s*\n", "", text), delimiter)
            if (plain[np.argmax(plain > 1) :] == plain[-1]).all():
                self.widths, self.quoting = _widths(text, delimiter), csv.QUOTE_NONE
                self.lines = np.arange(1, len(self.widths) + 1)
                return
        if left_open:
            line = self.lines[outline.count("\n", 0, left_open.start())]
            raise DataError(
                f"Line {line} has a quote that does not close at the end of its cell. Put the "
                'whole cell in quotes and double the quotes inside it: "a ""b"" c".'
            )

    def grid(self, start: int = 0, stop: int | None = None, **options: Any) -> Grid:
        """The rows in this range, as text unless ``options`` for pandas say otherwise."""
        widths, lines = self.widths[start:stop], self.lines[start:stop]
        check_size("cells", len(widths) * int(widths.max()), "The file", "Save a sample of it.")
        stream = io.BytesIO(self.data)
        for _ in range(lines[0] - 1):
            stream.readline()
        cells = pd.read_csv(
            stream,
            sep=r"\s+" if self.delimiter == SPACES else self.delimiter,
            names=range(widths.max()),
            nrows=len(widths),
            quoting=self.quoting,
            skipinitialspace=True,
            skip_blank_lines=False,
            keep_default_na=False,
            low_memory=False,
            **{"dtype": object, "na_values": [""], **_EXACT_FLOATS, **options},
        )
        return Grid(cells.set_axis(lines), widths)

    def body(self, start: int, sample: pd.DataFrame, mark: str) -> Grid:
        """The rows from ``start``. For speed, the parser converts columns of plain numbers."""
        plain = re.compile(rf"[-+]?(0|[1-9][0-9]*)([{mark}][0-9]+)?([eE][-+]?[0-9]+)?")
        numeric = [
            j
            for j, cells in sample.iloc[:HEAD, : self.widths[start:].max()].items()
            if mark != self.delimiter
            and all(plain.fullmatch(cell) or cell in _GAPS for cell in cells.dropna())
        ]
        whole = [j for j in numeric if mark not in "".join(sample[j].dropna())]
        if whole and self._has_leading_zeros():
            numeric = [j for j in numeric if j not in whole]
        while True:
            columns = range(self.widths[start:].max())
            cells, widths = self.grid(
                start,
                dtype={j: object for j in columns if j not in numeric},
                na_values={j: _GAPS if j in numeric else [""] for j in columns},
                decimal=mark if numeric else ".",
            )
            # Further down may come words, long IDs, or a row of "NA" that would pass for empty.
            doubtful = [j for j in numeric if not _are_exact(cells[j])]
            if (cells.isna().all(axis=1) & (widths == len(columns))).any():
                doubtful = numeric
            if not doubtful:
                return Grid(cells, widths)
            numeric = [j for j in numeric if j not in doubtful]

    def _has_leading_zeros(self) -> bool:
        """Whether any cell is like 00123. The zero comes first, so the search can skip to it."""
        edge = re.escape(self.delimiter) + r'\n"'
        return bool(re.search(rf"0(?<![^{edge} ]0)[0-9]+(?![^{edge}])".encode(), self.data))


def _are_exact(column: pd.Series) -> bool:
    return column.dtype.kind in "if" and not column.abs().max() >= parsing.EXACT


def _opening(delimiter: str) -> str:
    """The pattern of a quote that starts a cell."""
    inside = rf"[^{re.escape(delimiter)}\n]"
    if delimiter == SPACES:
        return rf'"(?<!{inside}")'
    # A pattern that starts with a character, not a look behind, lets the search skip ahead.
    return rf'[ "](?<!{inside}.)(?:(?<=")|(?<= ) *")'


def _outline(text: str, delimiter: str, stand_in: Any = "q") -> str:
    """The text with a stand-in for each quoted cell."""
    closing = rf'"{"" if delimiter == SPACES else " *"}(?![^{re.escape(delimiter)}\n])'
    cell = rf'{_opening(delimiter)}[^"]*(?:""[^"]*)*{closing}'
    return re.sub(cell, stand_in, text) if '"' in text else text


def _widths(outline: str, delimiter: str) -> Ints:
    """The number of cells on each line."""
    if delimiter == SPACES:
        outline, delimiter = re.sub(r"(?<=[^ \t\n])[ \t]+(?=[^ \t\n])", "\0", outline), "\0"
    others = bytes(set(range(256)) - {ord(delimiter), ord("\n")})
    marks = np.frombuffer(outline.encode().translate(None, others), np.uint8)
    return np.diff(np.flatnonzero(marks == ord("\n")), prepend=-1)


def _find_delimiter(text: str) -> str:
    """The delimiter that cuts the most rows into the same number of cells."""
    if stated := re.match(r'"?sep=([\t -!#-~])', text, re.IGNORECASE):
        return stated[1]
    start = text[: text.find("\n", 200_000) + 1 or None]

    def lines(delimiter: str) -> list[str]:
        outline = _outline(start, delimiter).split("\n")
        return [line for line in outline if line.strip(delimiter + SPACES)][:HEAD]

    def agreement(delimiter: str) -> int:
        widths = [line.count(delimiter) + 1 for line in lines(delimiter)]
        wide = Counter(width for width in widths if width > 1)
        if not wide or widths[0] > 1:
            return max(wide.values(), default=0)
        # Under a title, the table goes on being wide. In a column of sentences it does not.
        below = widths[next(i for i, width in enumerate(widths) if width > 1) :]
        count = max(wide.values())
        return count if count > max(1, below.count(1)) else 0

    # Commas come last because they lose ties: they also occur inside names and numbers.
    best = max("\t;|,", key=agreement)
    if _is_spaced(lines(SPACES), best if agreement(best) else None, start.startswith('"')):
        return SPACES
    first, *rest = lines(best) or [""]
    decimals = best not in first and all(map(parsing.is_number, rest))
    return best if agreement(best) and not decimals else NO_DELIMITER


def _is_spaced(lines: list[str], rival: str | None, quoted: bool) -> bool:
    """Whether spaces part the cells: between numbers, or between quoted cells as R writes."""
    first, *rest = [line.split() for line in lines if not line.startswith("#")] or [[]]
    widths = {len(row) for row in rest} or {len(first)}
    if len(widths) > 1 or max(widths) < 2:
        return False
    even, row_names = widths == {len(first)}, widths == {len(first) + 1}
    if quoted and set(first) == {"q"} and rival not in set(lines[0]):
        return even or row_names
    if rival is None:
        numbers = sum(map(parsing.is_number, lines[-1].split())) > 1
        return numbers and (even or (row_names and (len(first) > 2 or rest[0][0] == "1")))
    # A tab may be just one more space, if the "cell" before it is a run of numbers.
    cells = [cell for cell in lines[-1].split("\t") if not parsing.is_number(cell)]
    runs = any(sum(map(parsing.is_number, c.split())) > 2 for c in cells)
    return rival == "\t" and even and runs
