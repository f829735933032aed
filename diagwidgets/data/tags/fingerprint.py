"""What a tags file remembers of a row, so that the row can be found again."""

import re
from typing import NamedTuple

_TEXT = re.compile("v2" + "-([0-9]+)" * 4 + "-([0-9a-f]{8})" * 3 + "((?:-[0-9a-f]{16})*)")


class Fingerprint(NamedTuple):
    """Hashes of a row's cells, and what tells it from rows that look the same."""

    position: int
    twins: int  # rows whose parts are the same, itself included
    copies: int  # the twins whose target is the same too
    pooled: int  # if not 0, the last part stands for this many columns
    label: int  # the hash of its index label
    target: int  # the hash of its target
    order: int  # the hash of every row's target, in order
    parts: tuple[tuple[int, int], ...]  # for each column, the hashes of its name and of the cell

    def __str__(self) -> str:
        counts = "-".join(map(str, self[:4]))
        parts = "".join(f"-{name:08x}{cell:08x}" for name, cell in self.parts)
        return f"v2-{counts}-{self.label:08x}-{self.target:08x}-{self.order:08x}{parts}"

    @classmethod
    def read(cls, text: str) -> "Fingerprint | None":
        """The fingerprint that this text is, if it is one."""
        if not (found := _TEXT.fullmatch(text)):
            return None
        position, twins, copies, pooled = map(int, found.group(1, 2, 3, 4))
        label, target, order = (int(digits, 16) for digits in found.group(5, 6, 7))
        parts = tuple((int(p[:8], 16), int(p[8:], 16)) for p in found[8].split("-")[1:])
        return cls(position, twins, copies, pooled, label, target, order, parts)
