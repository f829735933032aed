"""Arguments written back as the Python source that would give them."""

import os
from collections.abc import Collection, Mapping
from typing import Any

import numpy as np

from diagwidgets.arrays import plain
from diagwidgets.variables import Variable


def as_source(value: Any, name: str, prefix: str = "") -> str | Variable:
    """The argument ``name`` as code. What is too big to write out is the user's own variable."""
    if isinstance(value, os.PathLike):
        value = os.fspath(value)
    small = isinstance(value, Collection) and (
        name in ("ignore", "kinds") or (name == "split" and len(value) <= 3)
    )
    if small or np.isscalar(value):
        return prefix + repr(plain(value))
    return Variable(value, name, prefix)


def keywords_as_source(
    keywords: Mapping[str, Any], defaults: Mapping[str, Any]
) -> list[str | Variable]:
    """``name=value`` for each keyword that is not at its default."""
    written = {n: as_source(v, n, f"{n}=") for n, v in keywords.items() if v is not None}
    return [text for name, text in written.items() if text != f"{name}={defaults[name]!r}"]
