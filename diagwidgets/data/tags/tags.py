"""Each row's tags, and the commands that change them and their file together."""

import os
import threading
from collections.abc import Callable, Iterable, Mapping
from numbers import Integral
from pathlib import Path
from typing import Any

from diagwidgets import wording
from diagwidgets.data.columns.labels import tidy
from diagwidgets.data.errors import DataError
from diagwidgets.data.tags import file
from diagwidgets.data.tags.entries import Entry, distinct, matched, without
from diagwidgets.data.tags.file import Line
from diagwidgets.data.tags.rows import Rows
from diagwidgets.data.tags.status import TagsStatus, labelled, number_keys

ByRow = dict[int, tuple[str, ...]]


class Tags:
    """Each row's tags, keyed by its position in the data as given.

    Every command takes the file's lock, reads the file, makes its change and saves, so that
    notebooks and spreadsheets can share one file.
    """

    def __init__(self, rows: Rows) -> None:
        self.by_row: ByRow = {}
        self.path: Path | None = None
        self.status = TagsStatus()
        self._rows = rows
        self._entries: list[Entry] = []
        self._removed: list[Entry] = []
        self._read: dict[bytes, list[Entry]] = {}  # the last few contents, parsed and matched
        self._prints: dict[int, tuple[str, str]] = {}  # a row's label and fingerprint
        self._lock = threading.RLock()

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_lock": None, "_read": {}}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _lock=threading.RLock())

    def attach(self, path: str | os.PathLike[str]) -> None:
        """Load this file if it exists, keeping the tags made so far, and save to it from now on."""
        path = Path(path).expanduser().resolve()
        if path == self.path:
            return self.refresh()
        if self.path is not None:
            raise ValueError(
                f"These tags are already saved in {self.path}, and cannot have two files. Leave "
                "out tags_file=, or call exp.tags.detach() first."
            )
        file.check_name(path)
        if path.exists():
            self._entries_in(path)  # a file that is not ours gets no lock file beside it
        mine = [entry for entry in self._entries if entry.at is not None]
        return self._apply(path, lambda entries, removed: ([*entries, *mine], removed))

    def detach(self) -> None:
        """Stop saving. The tags stay, and so does the file."""
        with self._lock:
            self.path = None
            self._adopt([entry for entry in self._entries if entry.at is not None], [])

    def load(self, path: str | os.PathLike[str]) -> None:
        """Add the tags of a file, and leave the file alone."""
        stored = self._entries_in(Path(path).expanduser())
        self._apply(self.path, lambda entries, removed: ([*entries, *stored], removed))

    def refresh(self) -> None:
        """Take in what has happened to the file."""
        self._apply(self.path, lambda entries, removed: (entries, removed))

    def restore(self) -> None:
        """Put back what an edit made elsewhere removed."""
        self._apply(self.path, lambda entries, removed: ([*entries, *removed], []))

    def dismiss(self) -> None:
        """Accept that the tags which were reported as removed are gone."""
        seen = {entry.identity for entry in self._removed}
        self._apply(
            self.path, lambda kept, gone: (kept, [e for e in gone if e.identity not in seen])
        )

    def replace(self, wanted: Mapping[Any, Any]) -> None:
        """Make these the tags. Changes that reached the file from elsewhere are kept."""
        with self._lock:
            new = self._checked(wanted)
            old = {(row, tag) for row, tags in self.by_row.items() for tag in tags}
            self._edit([pair for pair in new if pair not in old], old - set(new))

    def change(self, rows: Iterable[int], tag: str, present: bool = True) -> None:
        """Add a tag to these rows, or take it off them."""
        pairs = self._checked(dict.fromkeys(rows, (_tidy(tag),)))
        self._edit(pairs if present else [], set() if present else set(pairs))

    def _checked(self, given: Mapping[Any, Any]) -> list[tuple[int, str]]:
        if bad := [row for row in given if not isinstance(row, Integral) or int(row) < 0]:
            raise DataError(f"Tags are keyed by row position, not by {wording.listing(bad)}.")
        if bad := [row for row in given if self._rows.place(int(row)) is None]:
            raise DataError(f"There is no row at position {max(bad):,} to tag.")
        listed = {int(row): [t] if isinstance(t, str) else t for row, t in given.items()}
        return [(row, _tidy(tag)) for row, tags in listed.items() for tag in tags]

    def _edit(self, add: list[tuple[int, str]], drop: set[tuple[int, str]]) -> None:
        def edited(entries: list[Entry], removed: list[Entry]) -> tuple[list[Entry], list[Entry]]:
            # A line that holds a comment loses only its tag.
            kept = [
                Entry(e.at, e.line._replace(tag="", key="")) if e.identity in drop else e
                for e in entries
                if e.identity not in drop or any(cell for _, cell in e.line.own)
            ]
            return [*kept, *(Entry(row, Line(tag=tag)) for row, tag in add)], removed

        self._apply(self.path, edited)

    def _apply(
        self, path: Path | None, edit: Callable[..., tuple[list[Entry], list[Entry]]]
    ) -> None:
        """Run ``edit(entries, removed)`` on the file as it is now, and save what it returns."""
        if path is None:
            with self._lock:
                return self._adopt(distinct(edit(self._entries, [])[0]), [])
        with self._lock, file.locked(path):
            copy = file.beside(path, "last")
            # While a program saves the file, it may be empty or away for a moment.
            whole = path.exists() and path.stat().st_size > 3
            stored = self._entries_in(path) if whole else self._entries if self.path else []
            last = self._entries_in(copy) if copy.exists() else []
            entries, removed = edit(stored, without(last, stored))
            entries = distinct(entries)
            removed = without(removed, entries)
            keys = number_keys([*entries, *removed], self.status.keys)
            if entries != distinct(stored) or not (whole or self.path):
                entries = self._save(path, entries, keys, path)
            if {e.identity for e in [*entries, *removed]} != {e.identity for e in last}:
                self._save(copy, [*entries, *removed], keys, path)
            self.path = path
            return self._adopt(entries, removed)

    def _adopt(self, entries: list[Entry], removed: list[Entry]) -> None:
        by_row: dict[int, list[str]] = {}
        for at, line in entries:
            if at is not None and line.tag:
                by_row.setdefault(at, []).append(line.tag)
        self.by_row = {row: tuple(dict.fromkeys(by_row[row])) for row in sorted(by_row)}
        unmatched = [entry for entry in entries if entry.at is None]
        keys = number_keys([*entries, *removed], self.status.keys)
        self.status = TagsStatus(keys, labelled(unmatched), labelled(removed))
        self._entries, self._removed = entries, removed

    def _save(
        self, path: Path, entries: list[Entry], keys: dict[str, str], like: Path
    ) -> list[Entry]:
        """Write each matched line as its row is now, so that small changes do not add up."""
        key_of, fresh = {tag: key for key, tag in keys.items()}, []
        for at, line in entries:
            if at is not None:
                if at not in self._prints:
                    label = tidy(self._rows.label(at))
                    self._prints[at] = label, str(self._rows.fingerprint(at))
                label, fingerprint = self._prints[at]
                line = Line(
                    str(at), label, line.tag, key_of.get(line.tag, ""), fingerprint, line.own
                )
            fresh.append(Entry(at, line))
        fresh.sort(key=lambda entry: (entry.at is None, entry.at or 0))
        data = file.spell([line for _, line in fresh])
        file.save(path, data, like)
        self._remember(data, fresh)
        return fresh

    def _entries_in(self, path: Path) -> list[Entry]:
        data = path.read_bytes()
        if data not in self._read:
            self._remember(data, matched(file.parse(data, path.name), self._rows))
        return self._read[data]

    def _remember(self, data: bytes, entries: list[Entry]) -> None:
        self._read = dict([*self._read.items()][-2:]) | {data: entries}


def _tidy(tag: Any) -> str:
    text: str = tidy(tag.replace("\0", " ")) if isinstance(tag, str) else ""
    if not text:
        raise DataError(f"A tag must be some text; got {tag!r}.")
    return text
