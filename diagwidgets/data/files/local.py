"""Open a local file within the limit on size, and get its text."""

import gzip
import os
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from diagwidgets.data.errors import DataError

MAX_BYTES = 2 * 10**9
"""The largest file that is read, on disk or once decompressed."""

_TEXT = (".csv", ".tsv", ".txt")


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
        raise DataError(f"{file.name}: {error}") from error.__cause__


def check_size(size: int, doubt: str = "") -> None:
    """Refuse data that would not fit in a laptop's memory once parsed."""
    if size > MAX_BYTES:
        raise DataError(
            f"The data is over the limit of {MAX_BYTES / 1e9:g} GB{doubt}. Save a sample of it."
        )


def read_text(file: Path, notes: list[str]) -> str:
    """The text of a delimited file, which may be gzipped."""
    from bs4 import UnicodeDammit

    if file.is_dir():
        raise DataError("This is a folder. Give the path of one file, or use read_mail for mail.")
    if not file.name.lower().removesuffix(".gz").endswith(_TEXT):
        raise DataError("This kind of file is not supported. Save it as .csv.")
    data = _gunzip(file) if file.suffix.lower() == ".gz" else file.read_bytes()
    decoded = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"])
    text = decoded.unicode_markup or ""
    if re.fullmatch(r"(ÿþ)?[\s,;]*", text):  # ÿþ is a UTF-16 byte-order mark with nothing after it
        raise DataError("The file is empty.")
    if "\0" in text or decoded.contains_replacement_characters:
        raise DataError("The file holds bytes that are not text. Save it as CSV UTF-8.")
    if re.match(r'\s*(<!doctype|<html|<\?xml|\[?\s*\{\s*")', text, re.IGNORECASE):
        raise DataError("The file is a web page, XML or JSON, not a table. Export it as CSV.")
    if decoded.original_encoding == "windows-1252":
        notes.append("The file is not UTF-8, and is read as Windows-1252.")
    return text


def _gunzip(file: Path) -> bytes:
    if file.stat().st_size * 1032 > MAX_BYTES:  # gzip packs at most 1,032 bytes into one
        with file.open("rb") as packed:
            packed.seek(-4, os.SEEK_END)  # it ends with its size, modulo 2**32
            check_size(int.from_bytes(packed.read(), "little"), " (or the file is cut short)")
    try:
        with gzip.open(file) as stream:
            data = stream.read(MAX_BYTES + 1)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise DataError("The file is not gzip, or is cut short. Fetch it again.") from error
    check_size(len(data))
    return data
