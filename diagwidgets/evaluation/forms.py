"""How rows become what a model is given. A Form holds what was learned, and no row."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from diagwidgets.arrays import Ints, Matrix
from diagwidgets.data.columns.column import Column
from diagwidgets.data.encoding.encoder import Encoder
from diagwidgets.data.table import Table
from diagwidgets.models.problem import SideBySide


@dataclass(frozen=True, eq=False)
class Form:
    """These columns through an encoder, or as they are; or a Form for each part of a model."""

    names: tuple[Any, ...] = ()
    encoder: Encoder | None = None
    texts: bool = False  # with no encoder: the one column, as texts
    array: bool = False  # with no encoder: an array, and not a frame
    parts: tuple["Form", ...] = ()

    @property
    def leaves(self) -> list["Form"]:
        """The Forms that have no parts."""
        return [leaf for part in self.parts for leaf in part.leaves] or [self]

    @property
    def layout(self) -> tuple[int, tuple[int, ...]]:
        """A Problem's ``scaled`` and ``levels``."""
        if self.encoder is None:
            return 0, ()
        return self.encoder.scaled, tuple(len(group.names) for group in self.encoder.coded)

    def matrix(self, table: Table, columns: Mapping[Any, Column], rows: Ints) -> Matrix:
        """These rows of a table, whose typed columns are ``columns``."""
        if self.parts:
            return self.side_by_side([part.matrix(table, columns, rows) for part in self.parts])
        if self.encoder is not None:
            return self.encoder.encode(columns, table.sparse, rows)
        if table.sparse is not None:
            return table.sparse[rows]
        frame = table.frame[list(self.names)].iloc[rows]
        if self.texts:
            return frame.iloc[:, 0].astype(object).where(frame.iloc[:, 0].notna(), "")
        return frame.to_numpy() if self.array else frame

    def side_by_side(self, matrices: list[Matrix]) -> SideBySide:
        """The parts' matrices, as one."""
        return SideBySide(tuple(matrices), tuple(part.layout for part in self.parts))
