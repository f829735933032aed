"""What reading numbers and reading dates share: gaps, distinct cells and stray words."""

import re
from collections import Counter
from collections.abc import Callable

import numpy as np
import pandas as pd

from diagwidgets.arrays import Bools, Ints

MISSING = frozenset(
    {"", "n/a", "n.a.", "na", "<na>", "nan", "nat", "null", "none", "nil", "missing", "\\n"}
    | {"?", "-", "--", "–", "—", ".", "..", "..."}
    | {"#div/0!", "#n/a", "#name?", "#null!", "#num!", "#ref!", "#value!"}
)
"""Casefolded markers for "no value". They count only among numbers or dates: NA is Namibia too."""

# Typographic minus signs, spaces and apostrophes, and full-width digits.
PLAIN = str.maketrans("−–－\u00a0\u202f\u2009’０１２３４５６７８９．，", "---   '0123456789.,")


def worth_trying(values: pd.Series, test: Callable[[str], bool]) -> bool:
    """Turn most columns away on a sample, spread out because rows may be sorted."""
    sample = values.iloc[:: len(values) // 100 + 1].dropna()
    counts = Counter(map(str, sample.tolist()))
    cells = {cell: n for cell, n in counts.items() if cell.strip().casefold() not in MISSING}
    return sum(n for cell, n in cells.items() if test(cell)) >= 0.3 * sum(cells.values())


def distinct(values: pd.Series) -> tuple[pd.Series, Ints]:
    """The distinct cells as tidy text, with "" for a gap, and each row's place among them."""
    codes, cells = pd.factorize(values.astype("string").fillna(""))
    text = pd.Series(cells, dtype="string")
    unusual = ~matches(text, "[ -~]*")
    if unusual.any():
        text[unusual] = text[unusual].str.translate(PLAIN)
    text = text.str.strip()
    return text.mask(text.str.lower().isin(MISSING), ""), codes


def matches(text: pd.Series, pattern: str) -> Bools:
    """Which cells fit the pattern from end to end."""
    if len(text) < 2000:  # pandas takes milliseconds to prepare a long pattern, every time
        return np.array([*map(re.compile(pattern).fullmatch, text.tolist())], dtype=bool)
    return np.array(text.str.fullmatch(pattern), dtype=bool)


def mostly(read: Bools, read_kinds: int, stray: Bools, stray_kinds: int) -> bool:
    """Whether the rows that could not be read are slips, rather than categories."""
    if not read.any():
        return False
    share = stray.sum() / (stray.sum() + read.sum())
    if read_kinds <= 10:  # in 0, 1, 2, "3+" the last is a level like the others
        return bool(share <= 0.02 or (stray.sum() == 1 and share <= 0.25))
    return bool(share <= 0.1 or (stray_kinds <= 3 and share <= 0.5))


def stray_notes(values: pd.Series, stray: Bools, kind: str) -> list[str]:
    """A note on the rows that could not be read, if there are any."""
    if not stray.any():
        return []
    examples = ", ".join(repr(str(cell)[:40]) for cell in values[stray].unique()[:3])
    count = "1 other value counts" if stray.sum() == 1 else f"{stray.sum():,} other values count"
    return [f"Column {values.name!r} holds {kind}; {count} as missing: {examples}."]


def noted(parsed: object, values: pd.Series, notes: list[str]) -> pd.Series:
    """The parsed values under the index and name of ``values``, carrying the notes."""
    result = pd.Series(parsed, index=values.index, name=values.name)
    result.attrs = {"notes": notes}
    return result
