"""The tags file: a CSV that people may edit, beside a lock and a copy of what we last wrote."""

import csv
import io
import os
import re
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple

from diagwidgets.data.columns.labels import tidy
from diagwidgets.data.errors import AmbiguousError, DataError
from diagwidgets.data.files import SUFFIXES, read_rows

HEADER = ("row", "label", "tag", "key", "fingerprint")
_NOT_CSV = {*SUFFIXES, ".xls", ".ods", ".html", ".htm", ".ipynb", ".py"} - {".csv", ".tsv", ".txt"}
# What a spreadsheet would run as a formula, or turn into a number, a date or TRUE.
_GUARDED = re.compile(
    r"[-=+@'#]|[\W\d]*\d[\W\d]*(e\W?\d+|[ap]m)?$|(true|false)$"
    r"|(?=.*\d)[\W\d]*(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*[\W\d]*$",
    re.IGNORECASE,
)
_PATIENCE = 30  # seconds to wait for another process


class Line(NamedTuple):
    """One tag on one row, as the file has it. ``own`` holds the cells of the user's columns."""

    row: str = ""
    label: str = ""
    tag: str = ""
    key: str = ""
    fingerprint: str = ""
    own: tuple[tuple[str, str], ...] = ()

    @property
    def position(self) -> int | None:
        found = re.fullmatch(r"([0-9]+)(?:[.,]00?)?", self.row)
        return int(found[1]) if found else None


def check_name(path: Path) -> None:
    """Refuse a name that promises another format, or a place where nothing can be saved."""
    if path.suffix.lower() in _NOT_CSV:
        raise DataError(f"A tags file is CSV. Name it {path.stem}.csv, not {path.name}.")
    if not path.parent.is_dir():
        raise FileNotFoundError(f"The folder of tags_file, {path.parent}, does not exist.")
    for place in (path.parent, path):
        if place.exists() and not os.access(place, os.W_OK):
            raise PermissionError(f"{place} is read-only. Keep tags_file where it can be saved.")


def beside(path: Path, ending: str) -> Path:
    """A hidden file that goes with this one."""
    return path.with_name(f".{path.name}.{ending}")


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Keep other processes away from the file."""
    from filelock import FileLock

    with FileLock(beside(path, "lock"), timeout=_PATIENCE):
        yield


def parse(data: bytes, name: str) -> list[Line]:
    """The lines of a file in either format."""
    refusal = f"{name} is left as it is."
    try:
        rows = read_rows(data)
    except DataError as error:
        remedy = " Save it as CSV UTF-8." * isinstance(error, AmbiguousError)
        raise DataError(f"{error.args[0]}{remedy} {refusal}") from error
    needed = {"row", "tag", "fingerprint"}
    top = next((i for i, row in enumerate(rows) if needed <= set(map(str.lower, row))), None)
    if rows and top is None:
        raise DataError(
            f"A tags file has the columns row, tag and fingerprint. {refusal} "
            "Choose another tags_file."
        )
    names = rows[top or 0] if rows else []
    above = [row for row in rows[:top] if not row[0].lower().startswith("sep=")]
    titles = [Line(own=(("note", ", ".join(filter(None, row))),)) for row in above]
    return titles + [_line(names, row) for row in rows[(top or 0) + 1 :] if row != names]


def _line(names: list[str], row: list[str]) -> Line:
    ours: dict[str, str] = {}
    own: dict[str, str] = {}
    for j, (name, cell) in enumerate(zip_longest(names, row, fillvalue=""), 1):
        if name.lower() in HEADER and name.lower() not in ours:
            ours[name.lower()] = cell
        elif name or cell:
            own[name if name and name not in own else f"column {j}"] = cell
    line = Line(**ours, own=tuple(own.items()))
    if not line.tag and not line.key.isdigit():  # typed by hand, in the first format's order
        line = line._replace(tag=line.key, key="")
    tag, label = (_unguard(tidy(text)) for text in (line.tag, line.label))
    return line._replace(tag=tag, label=label, fingerprint=line.fingerprint.lower())


def spell(lines: Sequence[Line]) -> bytes:
    """The file that holds these lines. Excel knows UTF-8 by its byte-order mark."""
    names = list(dict.fromkeys(name for line in lines for name, _ in line.own))
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow([*HEADER, *names])
    for line in lines:
        row, own = line.row if line.position is None else line.position, dict(line.own)
        label = line.label if line.label == str(row) else _guard(line.label)
        ours = row, label, _guard(line.tag), line.key, line.fingerprint
        writer.writerow([*ours, *(own.get(name, "") for name in names)])
    return text.getvalue().encode("utf-8-sig", errors="replace")


def save(path: Path, data: bytes, like: Path) -> None:
    """Replace a file in one step, with the permissions of ``like``."""
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".tags-") as folder:
        draft = Path(folder) / path.name
        with draft.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        if like.exists():
            draft.chmod(like.stat().st_mode)
        draft.replace(path)


def _guard(text: str) -> str:
    return "'" + text if _GUARDED.match(text) else text


def _unguard(text: str) -> str:
    return text[1:] if text.startswith("'") and _GUARDED.match(text[1:]) else text
