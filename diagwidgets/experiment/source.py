"""Arguments written back as the Python source that would give them."""

import os
from collections.abc import Collection, Mapping
from typing import Any

import numpy as np

from diagwidgets.arrays import plain


def as_source(value: Any, name: str) -> str:
    """The value as code. What is too big to write out becomes the variable ``name``."""
    if isinstance(value, os.PathLike):
        return repr(os.fspath(value))
    if isinstance(value, Collection) and not isinstance(value, str):
        written = name in ("ignore", "kinds") or (name == "split" and len(value) <= 3)
        return repr(plain(value)) if written else name
    return repr(plain(value)) if np.isscalar(value) else name


def keywords_as_source(keywords: Mapping[str, Any], defaults: Mapping[str, Any]) -> list[str]:
    """``name=value`` for each keyword that is not at its default."""
    written = {name: as_source(v, name) for name, v in keywords.items() if v is not None}
    return [f"{name}={text}" for name, text in written.items() if text != repr(defaults[name])]
