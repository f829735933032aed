"""Where a page may be saved."""

import os
from pathlib import Path

from diagwidgets.data.files import SUFFIXES


def page_path(path: str | os.PathLike[str]) -> Path:
    """The path, unless a page there would replace or pose as the user's data, tags or notebook."""
    target = Path(path).expanduser()
    real = target.resolve()  # a link named report.html may lead to a table
    if real.suffix.lower() in (".html", ".htm"):
        return target
    start = b""
    if real.is_file():
        with real.open("rb") as file:
            start = file.read(14).lower()
    if real.suffix.lower() in SUFFIXES or start not in (b"", b"<!doctype html"):
        raise ValueError(
            f"A web page is not saved as {real.name}, which may hold your own work. "
            f"Choose a name such as {real.stem}.html."
        )
    return target
