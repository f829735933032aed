"""Which row names the columns, below any titles, and whether one does at all."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from diagwidgets import wording
from diagwidgets.data.columns.parsing import MISSING, is_value
from diagwidgets.data.errors import AmbiguousError, DataError
from diagwidgets.data.files.layout import holds_values
from diagwidgets.data.files.rows import HEAD, Grid, Row


def find_header(
    grid: Grid, named: bool | None, row_names: bool, notes: list[str]
) -> tuple[Row, list[str]]:
    """The row that names the columns, below any titles and export details, and the names.

    ``named`` says whether there is such a row; if not, one is made up, above the first.
    ``row_names`` allows a header that is one name short, as R writes it.
    """
    rows = grid.rows(0, HEAD) or grid.rows()
    if rows and re.fullmatch(r"sep=.?", rows[0].text[0], re.IGNORECASE):
        rows = rows[1:]
    if not rows:
        raise DataError("The file is empty.")
    if named is False:
        names = [f"x{j}" for j in range(len(rows[0].text))]
        return Row(rows[0].place - 1, rows[0].line, names), names
    places = range(1, min(len(rows), 30))
    place = max((i for i in places if _starts_table(rows[:i], rows[i], rows[i + 1 :])), default=0)
    if place:
        notes.append(f"Skipped {wording.count(place, 'row')} above the header, from {rows[0]}.")
    header, *below = rows[place:]
    longer = {row.text[0] for row in below if len(row.text) == len(header.text) + 1}
    if row_names and len(longer) == len(below) and any(row.text[-1] for row in below):
        header = header._replace(text=["", *header.text])
        notes.append("The header is one name short, so the first column is read as row names.")
    if named is None:
        _check_header(header, below, notes)

    names = [unicodedata.normalize("NFC", n) or f"Unnamed: {i}" for i, n in enumerate(header.text)]
    name, count = Counter(names).most_common(1)[0]
    if count > 1:
        raise DataError(
            f"The header on line {header.line} names {count} columns {name!r}. "
            "Give each column its own name."
        )
    return header, names


def _starts_table(above: Sequence[Row], row: Row, below: Sequence[Row]) -> bool:
    """Whether the rows above this one look like a preamble, and it like their header."""
    if below and _are_comments(above, row):
        return True
    if not below or any(is_value(title.filled[0]) for title in above if len(title.filled) > 1):
        return False
    # A header may leave its first column unnamed.
    widest = max(len(title.filled) + (not title.text[0]) for title in above)
    width = len(row.filled) + (not row.text[0])
    if all(len(title.filled) == 1 for title in above) and width > widest:
        return True
    if any(map(is_value, row.filled)):
        return False
    over_values = any(map(is_value, below[0].filled))
    if row.place > above[-1].place + 1:
        return width > widest or (width == widest == 2 and over_values and len(above) > 1)
    return (
        width > widest
        and over_values
        and bool(np.median([len(r.filled) for r in below]) > widest - 1)
    )


def _are_comments(above: Sequence[Row], row: Row) -> bool:
    """Whether "#" lines stand over a row of names. One line as wide as it may be "# of rooms"."""
    marked = all(line.text[0].startswith("#") for line in above)
    named = not row.text[0].startswith("#") and not any(map(is_value, row.filled))
    return marked and named and (len(above) > 1 or len(above[0].text) != len(row.text))


def _check_header(header: Row, below: Sequence[Row], notes: list[str]) -> None:
    """Refuse a first row that is data, because reading it as names would lose it."""
    rows = [row.text for row in below if row.text != header.text]
    columns = [
        (name, [row[i] for row in rows if i < len(row)])
        for i, name in enumerate(header.text)
        if name.casefold() not in MISSING
    ]
    if any(not is_value(name) and holds_values(cells) for name, cells in columns):
        return
    values = [name for name, _ in columns if is_value(name)]
    if values and _are_headings(values):
        notes.append(f"The numbers on {header} are read as column names.")
    elif values or any(_is_one_of(name, cells) for name, cells in columns):
        choices = {False: "it is data", True: "it names the columns"}
        doubt = f"The table seems to have no header: {header} looks like data."
        raise AmbiguousError(doubt, "header", choices)
    elif rows and not any(_stands_out(name, cells) for name, cells in columns):
        notes.append(f"The words on {header} are read as column names. If not, use header=False.")


def _is_one_of(name: str, cells: list[str]) -> bool:
    """Whether a first cell comes up again, or fits the pattern of the rest, as id1 above id2."""
    if name.casefold() in map(str.casefold, cells):
        return True
    patterns = {re.sub(r"\S+@\S+", "@", re.sub("[0-9]+", "0", c)) for c in (name, *cells) if c}
    return len(patterns) == 1 and any(cells)


def _stands_out(name: str, cells: list[str]) -> bool:
    """Whether a first cell is unlike the rest: new among a few labels, or a word over sentences."""
    cells = [cell for cell in cells if cell]
    if len(cells) < 2 or holds_values(cells[1:]):  # the first may be a unit
        return len(cells) >= 2
    labels = min(Counter(cells).values()) > 1
    return labels or (len(name.split()) == 1 and sum(" " in c for c in cells) > 0.8 * len(cells))


def _are_headings(names: list[str]) -> bool:
    """Whether these numbers are years, positions from 0, or a long scale such as wavelengths."""
    if len(names) < 2 or not all(re.fullmatch(r"[0-9]{1,9}(\.[0-9]+)?", name) for name in names):
        return False
    numbers = [float(name) for name in names]
    rising = all(a < b for a, b in pairwise(numbers))
    years = numbers[0] >= 1800 and numbers[-1] <= 2100
    return rising and (years or len(names) >= 10 or names == list(map(str, range(len(names)))))
