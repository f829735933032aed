"""Labels as people type them: "Yes", "yes" and "YES " are one label; "AA" and "Aa" are two."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from diagwidgets import wording
from diagwidgets.arrays import Ints

# One letter that is no usual abbreviation, or letters in pairs, as in genotypes: "AaBb".
_CODE = re.compile(r"[^\W\dyntfm]|(?:([a-z])\1+)+")


def tidy(label: Any) -> Any:
    """A label without outer spaces and with composed accents; 2.0 becomes 2."""
    if isinstance(label, str):
        return " ".join(unicodedata.normalize("NFC", label).split())
    label = label.item() if isinstance(label, np.generic) else label
    return int(label) if isinstance(label, float) and label.is_integer() else label


def code_labels(values: pd.Series) -> tuple[Ints, tuple[Any, ...], list[str]]:
    """Each row's position among the sorted labels (−1 for a gap), the labels, and any note."""
    if (labels := _zeros_and_ones(values)) is not None:
        return values.to_numpy(np.intp), labels, []
    try:
        codes, uniques = pd.factorize(values)
    except TypeError:  # lists or dicts in the cells
        codes, uniques = pd.factorize(values.map(str, na_action="ignore"))
    spellings = uniques.tolist()
    tidied = [tidy(spelling) for spelling in spellings]
    keys = tidied if _case_matters(tidied) else [_fold(label) for label in tidied]
    members = defaultdict(list)
    for i in np.argsort(-np.bincount(codes + 1, minlength=1)[1:], kind="stable").tolist():
        if keys[i] != "":
            members[keys[i]].append(i)  # the commonest spelling comes first, and names the label
    order = sorted(members, key=lambda key: (0, key) if _is_number(key) else (1, str(key)))
    place = {key: i for i, key in enumerate(order)}
    recode = np.array([place.get(key, -1) for key in keys] + [-1])
    merged = [[spellings[i] for i in group] for group in members.values() if len(group) > 1]
    notes = []
    if merged:
        others = f", as are the spellings of {len(merged) - 1} more" if len(merged) > 1 else ""
        notes = [f"In {values.name!r}, {wording.listing(merged[0])} are one label{others}."]
    return recode[codes], tuple(tidied[members[key][0]] for key in order), notes


def find_labels(wanted: Sequence[Any], labels: Sequence[Any]) -> Ints:
    """The position of each wanted label among ``labels``, or −1."""
    exact = {label: i for i, label in enumerate(labels)}
    loose = {} if _case_matters(labels) else {_fold(str(key)): i for key, i in exact.items()}
    found = [exact.get(tidy(w), loose.get(_fold(str(tidy(w))), -1)) for w in wanted]
    return np.array(found, dtype=np.intp)


def _zeros_and_ones(values: pd.Series) -> tuple[Any, ...] | None:
    """The labels, if they are 0 and 1 or both booleans: such values are their own codes."""
    if not isinstance(values.dtype, np.dtype) or values.dtype.kind not in "iub" or values.empty:
        return None
    ends = values.to_numpy().min().item(), values.to_numpy().max().item()
    return ends if ends == (0, 1) else None


def _is_number(label: Any) -> bool:
    return isinstance(label, int | float)


def _fold(label: Any) -> Any:
    return label.casefold() if isinstance(label, str) else label


def _case_matters(labels: Sequence[Any]) -> bool:
    """Whether some labels that differ only by case are codes, not words typed carelessly."""
    texts = {label for label in labels if isinstance(label, str)}
    spellings = Counter(text.casefold() for text in texts)
    return any(_is_code(text) for text in texts if spellings[text.casefold()] > 1)


def _is_code(text: str) -> bool:
    """Such as "b", "Aa", or a key like "x7Qp", whose capitals fall where no word's would."""
    scrambled = text not in (text.lower(), text.upper(), text.title(), text.capitalize())
    key = scrambled and text.isalnum() and not text.isalpha()
    return key or _CODE.fullmatch(text.casefold()) is not None
