"""Arguments written back as the Python source that would give them."""

import os
from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
import pandas as pd


def as_source(value: Any, name: str) -> str:
    """The value as code. What is too big to write out becomes the variable ``name``."""
    if isinstance(value, os.PathLike):
        return repr(os.fspath(value))
    if isinstance(value, Collection) and not isinstance(value, str):
        written = name in ("ignore", "kinds") or (name == "split" and len(value) <= 3)
        return repr(plain(value)) if written else name
    return repr(plain(value)) if np.isscalar(value) else name


def plain(value: Any) -> Any:
    """The value in Python's own types, whose repr needs no import."""
    if isinstance(value, dict):
        return {plain(key): plain(item) for key, item in value.items()}
    if isinstance(value, tuple):
        return tuple(map(plain, value))
    if isinstance(value, list | set | np.ndarray | pd.Index | pd.Series):
        return list(map(plain, value))
    return value.item() if isinstance(value, np.generic) else value


def keywords_as_source(keywords: Mapping[str, Any], defaults: Mapping[str, Any]) -> list[str]:
    """``name=value`` for each keyword that is not at its default."""
    written = {name: as_source(v, name) for name, v in keywords.items() if v is not None}
    return [f"{name}={text}" for name, text in written.items() if text != repr(defaults[name])]
