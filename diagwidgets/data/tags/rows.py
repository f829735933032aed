"""The rows that tags are on: each one's fingerprint, and the row that a fingerprint means now."""

from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from diagwidgets.arrays import Array, Ints, Matrix
from diagwidgets.data.data import Data
from diagwidgets.data.tags import hashes
from diagwidgets.data.tags.fingerprint import Fingerprint

MOST_PARTS = 16  # columns with a hash of their own; any others share one
_LOW = 2**32 - 1  # a file stores the low 32 bits of a hash
_SPARSE = hashes.text_hash("sparse matrix")


@dataclass(eq=False)
class Rows:
    """A table as given. Rows are named by ``positions``, which skip any that were left out."""

    frame: pd.DataFrame
    y: Array
    classes: tuple[Any, ...]
    positions: Ints
    target_column: Any = None
    sparse: Matrix = None
    _parts: dict[int, Array] = field(default_factory=dict)
    _sorted: dict[tuple[int, ...], tuple[Array, Ints]] = field(default_factory=dict)

    @classmethod
    def of(cls, data: Data) -> "Rows":
        """The rows of an Experiment."""
        table, target = data.table, data.target
        positions = np.arange(len(table))
        return cls(
            table.frame, target.y, target.classes, positions, data.target_column, table.sparse
        )

    def place(self, position: int) -> int | None:
        """Where in the frame the row at this position is, if there is one."""
        i = int(np.searchsorted(self.positions, min(position, 2**62)))
        return i if i < len(self.positions) and self.positions[i] == position else None

    def label(self, position: int) -> str:
        """The row's index label."""
        return str(self.frame.index[self.place(position)])

    def labelled(self, label: str) -> int | None:
        """The position of the only row with this index label."""
        (found,) = np.nonzero(self._labels == hashes.text_hash(label))
        return int(self.positions[found[0]]) if len(found) == 1 else None

    def fingerprint(self, position: int) -> Fingerprint:
        """What is stored of the row at this position."""
        i, (names, pooled) = self.place(position), self._layout
        parts = tuple((name, int(self._parts[name][i])) for name in names)
        twins, target = self._agreeing(parts), int(self._targets[i])
        copies = int(np.count_nonzero(self._targets[twins] == target))
        label = hashes.text_hash(self.label(position))
        return Fingerprint(position, len(twins), copies, pooled, label, target, self._order, parts)

    def find(self, stored: Fingerprint, taken: Collection[int | None] = ()) -> int | None:
        """The position of the row that this was, or None: no row is better than a wrong one.

        Among rows that cannot be told apart, those at ``taken`` are chosen last.
        """
        known = self._known(stored)
        twins = self._agreeing(known)
        copies = twins[self._targets[twins] == stored.target]
        if known and len(known) == len(stored.parts) and len(twins):
            i = self._among_twins(stored, twins, copies, taken)
        elif self._in_place(stored, known):
            return stored.position
        else:
            # Some columns have gone. The others will do if they tell nearly all rows apart.
            enough = len(twins) == len(copies) == 1 and known and self._variety(known) > 0.99
            i = copies[0] if enough else None
        return None if i is None else int(self.positions[i])

    def find_first_format(self, position: int | None, label: str, digest: str) -> int | None:
        """As ``find``. That format's hash ignores which column holds what, so labels come first."""
        moved = position is None or self.place(position) is None or self.label(position) != label
        for row in [self.labelled(label)] * moved + [position]:
            i = None if row is None else self.place(row)
            if i is not None and any(
                self._first_format(slice(i, i + 1), end) == [digest] for end in ("\n", "\r\n", "\r")
            ):
                return row
        (found,) = np.nonzero(self._all_first_format == digest)
        return int(self.positions[found[0]]) if len(found) == 1 and self.frame.size else None

    def _among_twins(
        self, stored: Fingerprint, twins: Ints, copies: Ints, taken: Collection[int | None]
    ) -> Any:
        """Choose among the rows whose every part is as stored."""
        fewer = len(copies) < stored.copies
        # With as many twins as before but fewer copies, a target has been corrected.
        corrected = fewer and len(twins) == stored.twins
        among = twins if corrected else copies
        place = self.place(stored.position)
        if place is not None and place in among and self._has_label(place, stored):
            named = [place]  # the usual case, which spares hashing every label
        else:
            named = among[self._labels[among] == stored.label].tolist() if stored.twins > 1 else []
        if corrected and len(twins) == 1:
            return twins[0]
        renumbered = self.frame.index.equals(pd.RangeIndex(len(self.frame)))
        if fewer and not named and not renumbered:
            return None  # the row was dropped, and the others only look like it
        choices = [*named, *copies[: len(taken) + 1]]
        free = (i for i in choices if self.positions[i] not in taken)
        return next(free, choices[0] if choices else None)

    def _in_place(self, stored: Fingerprint, known: tuple[tuple[int, int], ...]) -> bool:
        """Whether no row has moved, and this one is as it was but for a cell or a column."""
        i = self.place(stored.position)
        if i is None or stored.order != self._order or not self._has_label(i, stored):
            return False
        same = sum(self._parts[name][i] == cell for name, cell in known)
        if same == len(known):
            return 2 * same >= len(stored.parts)
        return bool(same >= 2 and len(known) - same <= max(1, len(known) // 4))

    def _has_label(self, i: int | None, stored: Fingerprint) -> bool:
        return hashes.text_hash(self.frame.index[i]) == stored.label

    def _known(self, stored: Fingerprint) -> tuple[tuple[int, int], ...]:
        """The parts whose columns the table still has."""
        names = [name for name, _ in stored.parts]
        if stored.pooled and names and names[-1] not in self._parts:
            others = [name for name in self._columns if name not in names]
            # New columns usually come last. Where the target stood is not known.
            self._pool([n for n in others if n != self._target_name][: stored.pooled])
        return tuple(part for part in stored.parts if self._hash(part[0]))

    def _hash(self, name: int) -> bool:
        """Make sure that this part is hashed, and say whether the table has it."""
        if name not in self._parts and name in self._columns:
            self._parts[name] = (self._column_hashes(name) & _LOW).astype(np.uint32)
        return name in self._parts

    def _column_hashes(self, name: int) -> Array:
        if name == _SPARSE:
            return hashes.sparse_hashes(self.sparse)
        return hashes.column_hashes(self.frame.iloc[:, self._columns[name]])

    def _pool(self, names: list[int]) -> int:
        """Make one part of these columns, in whatever order they come, and return its name."""
        pool = hashes.text_hash(sorted(names))
        if names and pool not in self._parts:
            total = sum(hashes.mixed(self._column_hashes(n) + np.uint64(n)) for n in names)
            self._parts[pool] = (np.asarray(total) & _LOW).astype(np.uint32)
        return pool

    def _agreeing(self, parts: tuple[tuple[int, int], ...]) -> Ints:
        """The rows that have these parts."""
        keys, order = self._index(tuple(name for name, _ in parts))
        key = _key([np.array([cell], dtype=np.uint32) for _, cell in parts], 1)[0]
        return order[np.searchsorted(keys, key) : np.searchsorted(keys, key, "right")]

    def _variety(self, parts: tuple[tuple[int, int], ...]) -> float:
        keys, _ = self._index(tuple(name for name, _ in parts))
        return float((np.count_nonzero(np.diff(keys)) + 1) / len(keys))

    def _index(self, names: tuple[int, ...]) -> tuple[Array, Ints]:
        """One key for each row from these parts, sorted, and the row that each belongs to."""
        if names not in self._sorted:
            keys = _key([self._parts[name] for name in names], len(self.frame))
            order = np.argsort(keys, kind="stable")
            self._sorted[names] = keys[order], order
        return self._sorted[names]

    @cached_property
    def _columns(self) -> dict[int, int]:
        """Each column's place, by the hash of its name."""
        found = {hashes.text_hash(name): j for j, name in enumerate(self.frame.columns)}
        return found if self.sparse is None else found | {_SPARSE: -1}

    @cached_property
    def _target_name(self) -> int | None:
        return None if self.target_column is None else hashes.text_hash(self.target_column)

    @cached_property
    def _layout(self) -> tuple[list[int], int]:
        """The parts of a new fingerprint, and how many columns share the last."""
        names = [name for name in self._columns if name != self._target_name]
        own = names
        if len(names) > MOST_PARTS:  # the most varied columns say the most about a row
            sample = self.frame.iloc[:: len(self.frame) // 300 + 1].astype(str).nunique().to_numpy()
            own = sorted(names, key=lambda name: -sample[self._columns[name]])[:MOST_PARTS]
        pooled = [name for name in names if name not in own]
        return [*filter(self._hash, own), *[self._pool(pooled)] * bool(pooled)], len(pooled)

    @cached_property
    def _target(self) -> pd.Series:
        """The target as the user wrote it."""
        if self.target_column is not None:
            return self.frame[self.target_column]
        return pd.Series(np.array(self.classes, dtype=object)[self.y] if self.classes else self.y)

    @cached_property
    def _targets(self) -> Array:
        return hashes.column_hashes(self._target) & _LOW

    @cached_property
    def _order(self) -> int:
        return (
            int(hashes.mixed(self._targets + (self.positions.astype(np.uint64) << 32)).sum()) & _LOW
        )

    @cached_property
    def _labels(self) -> Array:
        return np.array([*map(hashes.text_hash, self.frame.index)], dtype=np.uint32)

    def _first_format(self, part: slice, line_end: str = "\n") -> list[str]:
        """The release that wrote that format kept a file's own line ends inside its cells."""
        rows = [list(row[1:]) for row in self.frame.iloc[part].itertuples()]
        if self.target_column is None:
            rows = [[*row, y] for row, y in zip(rows, self._target.iloc[part], strict=True)]
        return [hashes.first_format_hash(row, line_end) for row in rows]

    @cached_property
    def _all_first_format(self) -> Array:
        return np.array(self._first_format(slice(None)))


def _key(parts: list[Array], rows: int) -> Array:
    """One number for each row from all its parts."""
    key = np.zeros(rows, dtype=np.uint64)
    for part in parts:
        key = key * np.uint64(0x9E3779B97F4A7C15) + part
    return key
