"""Tags on rows: the user's own work, kept in a CSV that is replaced atomically on each change."""

import csv
import hashlib
import os
import tempfile
import threading
from collections.abc import Callable, Iterable, Mapping
from numbers import Integral, Real
from pathlib import Path
from typing import Any

import pandas as pd

from diagwidgets import wording
from diagwidgets.data.errors import DataError
from diagwidgets.data.files import read_cells

ByRow = dict[int, tuple[str, ...]]
HEADER = ("row", "label", "fingerprint", "tag")
_GUARDED = ("=", "+", "-", "@", "'")  # a spreadsheet would run a cell that starts with one


class Tags:
    """Each row's tags, keyed by its position in the data as given.

    ``describe`` gives the rows at some positions, target included, and raises IndexError for a
    position that is not there.
    """

    def __init__(self, describe: Callable[[list[int]], pd.DataFrame]) -> None:
        self.by_row: ByRow = {}
        self.path: Path | None = None
        self._describe = describe
        self._identities: dict[int, tuple[str, str]] = {}
        self._stamp: tuple[int, ...] | None = None  # of the file as we last saw it
        self._lock = threading.RLock()

    def __reduce__(self) -> tuple[Any, ...]:
        return Tags, (self._describe,), {"by_row": self.by_row, "path": self.path}

    def attach(self, path: str | os.PathLike[str]) -> None:
        """Load this file if it exists, keeping the tags made so far, and save to it from now on."""
        path = Path(path).expanduser().resolve()
        if not path.parent.is_dir():
            raise FileNotFoundError(f"The folder of tags_file, {path.parent}, does not exist.")
        with self._lock:
            stored = self._read(path) if path.exists() else {}
            merged = {
                row: (*stored.get(row, ()), *self.by_row.get(row, ()))
                for row in stored | self.by_row
            }
            if (merged := self._checked(merged)) != stored:
                self._write(path, merged)
            self.path, self.by_row, self._stamp = path, merged, _stamp(path)

    def replace(self, wanted: Mapping[Any, Any]) -> None:
        """Make these the tags. Changes that reached the file from elsewhere are kept."""
        with self._lock:
            new, old = self._checked(wanted), self.by_row
            if self.path is not None:
                if self.path.exists() and _stamp(self.path) != self._stamp:
                    stored = self._read(self.path)
                    for row in old.keys() | new.keys():
                        before, after = old.get(row, ()), new.get(row, ())
                        kept = [t for t in stored.get(row, ()) if t in after or t not in before]
                        stored[row] = (*kept, *(t for t in after if t not in before))
                    new = self._checked(stored)
                self._write(self.path, new)
                self._stamp = _stamp(self.path)
            self.by_row = new

    def change(self, rows: Iterable[int], tag: str, present: bool = True) -> None:
        """Add a tag to these rows, or take it off them."""
        tag = _tidy(tag)
        with self._lock:
            new = dict(self.by_row)
            for row in map(int, rows):
                had = new.get(row, ())
                new[row] = (*had, tag) if present else tuple(t for t in had if t != tag)
            self.replace(new)

    def _checked(self, given: Mapping[Any, Any]) -> ByRow:
        if bad := [row for row in given if not isinstance(row, Integral) or int(row) < 0]:
            raise DataError(f"Tags are keyed by row position, not by {wording.listing(bad)}.")
        listed = {int(row): [t] if isinstance(t, str) else t for row, t in given.items()}
        tags = {row: tuple(dict.fromkeys(map(_tidy, t))) for row, t in sorted(listed.items()) if t}
        try:
            self._describe([max(tags)] if tags else [])
        except IndexError:
            raise DataError(f"There is no row at position {max(tags):,} to tag.") from None
        return tags

    def _identify(self, rows: Iterable[int]) -> dict[int, tuple[str, str]]:
        """The index label and fingerprint of these rows, among others."""
        new = [row for row in rows if row not in self._identities]
        frame = self._describe(new)
        for row, (label, *values) in zip(new, frame.itertuples(), strict=True):
            # Sorted, so that reordering the columns keeps the tags.
            text = "\x1f".join(sorted(map(_canonical, values)))
            digest = hashlib.sha256(text.encode(errors="replace")).hexdigest()
            self._identities[row] = str(label), "r" + digest[:12]  # the letter keeps it text
        return self._identities

    def _read(self, path: Path) -> ByRow:
        refusal = (
            f"{path.name} is left as it is; choose another tags_file, or the data it was made on."
        )
        if path.stat().st_size == 0:
            return {}
        cells = read_cells(path).rename(columns=lambda name: str(name).strip().casefold())
        if sorted(cells.columns) != sorted(HEADER):
            raise DataError(f"A tags file has just the columns {', '.join(HEADER)}. {refusal}")
        numbers = pd.to_numeric(cells["row"].str.strip(), errors="coerce")
        if (bad := numbers.isna() | (numbers % 1 != 0) | (numbers < 0)).any():
            raise DataError(f"{wording.listing(cells['row'][bad])} is no row position. {refusal}")
        rows = numbers.astype(int).tolist()
        try:
            known = self._identify(set(rows))
        except IndexError:
            raise DataError(
                f"The tags are for row {max(rows):,}, which is not there. {refusal}"
            ) from None
        prints = cells["fingerprint"].str.strip().str.lower()
        if moved := [row for row, p in zip(rows, prints, strict=True) if known[row][1] != p]:
            raise DataError(
                f"Rows {wording.listing(moved)} are not those that were tagged. {refusal}"
            )
        stored: dict[int, list[str]] = {}
        for row, tag in zip(rows, cells["tag"].str.strip(), strict=True):
            if tag:
                guarded = tag.startswith("'") and tag[1:].startswith(_GUARDED)
                stored.setdefault(row, []).append(tag[guarded:])
        return self._checked(stored)

    def _write(self, path: Path, tags: ByRow) -> None:
        known = self._identify(tags)
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".tags-") as folder:
            draft = Path(folder) / path.name
            with draft.open("w", encoding="utf-8-sig", errors="replace", newline="") as file:
                writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
                writer.writerow(HEADER)
                for row, names in tags.items():
                    label, fingerprint = known[row]
                    writer.writerows((row, _guard(label), fingerprint, _guard(t)) for t in names)
                file.flush()
                os.fsync(file.fileno())
            if path.exists():
                draft.chmod(path.stat().st_mode)
            draft.replace(path)


def _tidy(tag: Any) -> str:
    if not isinstance(tag, str) or not tag.strip():
        raise DataError(f"A tag must be some text; got {tag!r}.")
    return " ".join(tag.split())


def _guard(text: str) -> str:
    text = " ".join(text.split())
    return "'" + text if text.startswith(_GUARDED) else text


def _canonical(value: Any) -> str:
    """The same text for the same value, whatever dtype holds it."""
    if pd.api.types.is_scalar(value) and pd.isna(value):
        return ""
    return f"{float(value):.10g}" if isinstance(value, Real) else str(value).strip()


def _stamp(path: Path) -> tuple[int, ...] | None:
    stat = path.stat() if path.exists() else None
    return None if stat is None else (stat.st_ino, stat.st_mtime_ns, stat.st_size)
