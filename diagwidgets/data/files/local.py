"""Open a local file within the limit on size, and unpack it."""

import gzip
import os
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from diagwidgets.data.errors import AmbiguousError, DataError

MAX_BYTES = 2 * 10**9
"""The largest file that is read, on disk or once decompressed."""

TEXT = (".csv", ".tsv", ".txt", ".data", ".dat", ".tab")
JSON = (".jsonl", ".ndjson", ".json")
WORKBOOK = (".xlsx", ".xlsm")
PARQUET = (".parquet", ".pq")
TABLES = (*TEXT, *JSON, *WORKBOOK, *PARQUET)
SUFFIXES = (*TABLES, ".gz", ".zip")
"""How the name of a file that ``read_table`` reads may end."""

_PACKAGING = re.compile(r"(^|/)(\.|__MACOSX|readme|licen[cs]e)", re.IGNORECASE)


@contextmanager
def opened(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Check a local path, and put its name in front of any error met while reading it."""
    name = os.fspath(path)
    if re.match(r"[A-Za-z][\w+]+://", name):
        raise DataError(f"{name} is a URL. Download the file, and give its path.")
    file = Path(os.path.expanduser(name))  # noqa: PTH111 (Path's own raises on "~$book.xlsx")
    try:
        check_size(file.stat().st_size)
        yield file
    except FileNotFoundError as error:
        raise DataError(f"There is no file {file.absolute()}. Check the path.") from error
    except OSError as error:
        raise DataError(f"{file.name}: Cannot be read: {error.strerror or error}.") from error
    except DataError as error:
        error.args = (f"{file.name}: {error.args[0]}", *error.args[1:])
        raise


def check_size(size: int) -> None:
    """Refuse data that would not fit in a laptop's memory once parsed."""
    if size > MAX_BYTES:
        raise DataError(
            f"The data is over the limit of {MAX_BYTES / 1e9:g} GB. Save a sample of it."
        )


def unpack(file: Path, sheet: str | int | None) -> tuple[str, bytes]:
    """The name and bytes of the table in a file, which may be a gzip or a zip of it."""
    suffix = file.suffix.lower()
    try:
        if suffix == ".gz":
            with gzip.open(file) as stream:
                # Measured first and in pieces, so that a huge one never fills the memory.
                check_size(stream.seek(MAX_BYTES + 1))
            return file.stem, gzip.decompress(file.read_bytes())
        if suffix == ".zip":
            with zipfile.ZipFile(file) as archive:
                name = _choose_member(archive.namelist(), sheet)
                check_size(archive.getinfo(name).file_size)
                return name, archive.read(name)
    except (gzip.BadGzipFile, zipfile.BadZipFile, EOFError, zlib.error, RuntimeError) as error:
        kind = "gzip" if suffix == ".gz" else "zip"
        raise DataError(f"The file is not {kind}, is cut short, or has a password.") from error
    return file.name, file.read_bytes()


def _choose_member(names: list[str], sheet: str | int | None) -> str:
    tables = [n for n in names if n.lower().endswith(TABLES) and not _PACKAGING.search(n)]
    if not tables:
        raise DataError("The zip holds no table. Unpack it, and save the table as .csv.")
    if len(tables) > 1 and sheet not in tables:
        choices = {name: name for name in tables}
        raise AmbiguousError("The zip holds several tables.", "sheet", choices)
    return str(sheet) if sheet in tables else tables[0]
