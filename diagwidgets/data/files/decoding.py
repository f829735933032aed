"""Bytes to text: Unicode, Western Windows text, or the encoding that the user names."""

import io
import json
import re

from diagwidgets.data.errors import AmbiguousError, DataError

ENCODINGS = {
    "utf-8": "UTF-8", "cp1252": "Western", "cp1250": "Central European", "cp1251": "Cyrillic",
    "cp1253": "Greek", "cp1254": "Turkish", "cp1255": "Hebrew", "cp1256": "Arabic",
    "gb18030": "Simplified Chinese", "big5": "Traditional Chinese", "cp932": "Japanese",
    "cp949": "Korean", "mac-roman": "Western, from a Mac",
}  # fmt: skip
_UNREADABLE = "\ufffd"
# What other scripts turn into when they are read as Windows-1252: Ìîñêâà, ±±¾©, Wroc³aw.
_NOT_WESTERN = re.compile(
    "[\ufffdƒ]|[À-ÿ]{4}|(?<![A-Za-z¡-ÿ])[°-ÿ][¡-ÿ]+(?![A-Za-z¡-ÿ])|[a-z][³¹¾¿Ÿˆ‡Ž][a-z]"
)


def decode(data: bytes, encoding: str | None, notes: list[str]) -> str:
    """The text, with "\\n" at the end of every line."""
    encoding = encoding or _evident_encoding(data, notes)
    text = data.decode(encoding, errors="replace").removeprefix("\ufeff")
    if "\0" in text:
        raise DataError("The file holds bytes that are not text. Save it as CSV UTF-8.")
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    if _UNREADABLE in text:
        line = text.count("\n", 0, text.index(_UNREADABLE)) + 1
        notes.append(f"What is not {encoding} is shown as {_UNREADABLE}, first on line {line}.")
    return text if text.endswith("\n") else text + "\n"


def _evident_encoding(data: bytes, notes: list[str]) -> str:
    """The encoding, where only one gives sensible text. Otherwise the user is asked."""
    unicode = json.detect_encoding(data)  # by the byte-order mark; else UTF-8
    if unicode != "utf-8" or data.isascii():
        return unicode
    text = data.decode(errors="replace")
    bad = text.count(_UNREADABLE) - data.count(_UNREADABLE.encode())
    good = len(text) - len(text.encode("ascii", "ignore")) - bad
    if good > 2 * bad or b"\0" in data:
        return unicode
    if not good and not _NOT_WESTERN.search(data.decode("cp1252", "replace")):
        notes.append("The file is not UTF-8, and is read as Windows-1252.")
        return "cp1252"
    odd_line = next(line for line in io.BytesIO(data) if not line.isascii())
    sample = b" ".join(word for word in re.split(rb'[\s,;"]', odd_line) if not word.isascii())
    choices = {
        name: f"{script}: {sample.decode(name, 'replace')[:20]}"
        for name, script in ENCODINGS.items()
        if name == "utf-8" or _UNREADABLE not in data[:100_000].decode(name, "replace")[:-1]
    }
    raise AmbiguousError("The file is not UTF-8, and does not say what it is.", "encoding", choices)
