"""The lines of a tags file, each matched to its row."""

import re
from typing import NamedTuple

from diagwidgets.data.tags.file import Line
from diagwidgets.data.tags.fingerprint import Fingerprint
from diagwidgets.data.tags.rows import Rows


class Entry(NamedTuple):
    """A line of the file, and the position of its row if the table has it."""

    at: int | None
    line: Line

    @property
    def identity(self) -> tuple[int | str, str]:
        unmatched = self.line.fingerprint or self.line.row or self.line.label
        return unmatched if self.at is None else self.at, self.line.tag


def matched(lines: list[Line], rows: Rows) -> list[Entry]:
    """Find the row of each line."""
    prints = {line.fingerprint: Fingerprint.read(line.fingerprint) for line in lines}
    found: dict[str, int | None] = {}
    taken: set[int | None] = set()  # tagged rows that are copies of each other must stay apart
    for text, stored in prints.items():
        if stored:
            found[text] = rows.find(stored, taken)
            taken.add(found[text])

    def row_of(line: Line) -> int | None:
        position, stored = line.position, prints[line.fingerprint]
        if stored and position in (None, stored.position):
            return found[line.fingerprint]
        if re.fullmatch("r[0-9a-f]{12}", line.fingerprint):
            return rows.find_first_format(position, line.label, line.fingerprint)
        if line.fingerprint and not stored:
            return None
        # The line was typed, or copied and given another row.
        if position is None:
            return rows.labelled(line.label) if line.label and not line.row else None
        return None if rows.place(position) is None else position

    return [Entry(row_of(line), line) for line in lines]


def distinct(entries: list[Entry]) -> list[Entry]:
    """Each tag once on each row. A line with words of the user's own always stays."""
    seen, kept = set(), []
    for entry in entries:
        if entry.identity not in seen or not entry.line.tag or any(c for _, c in entry.line.own):
            kept.append(entry)
        seen.add(entry.identity)
    return kept


def without(entries: list[Entry], others: list[Entry]) -> list[Entry]:
    """The tags that are not among the others."""
    present = {entry.identity for entry in others}
    return [entry for entry in entries if entry.line.tag and entry.identity not in present]
