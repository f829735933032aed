"""A file's cells before anything is known about them, and the lines that they came from."""

from typing import NamedTuple

import pandas as pd

from diagwidgets.arrays import Ints

HEAD = 100
"""The layout is worked out from this many rows."""


class Row(NamedTuple):
    """One row: its place in the grid, its line in the file, and its cells as stripped text."""

    place: int
    line: int
    text: list[str]

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.text if cell]

    def __str__(self) -> str:
        return f"line {self.line} ({', '.join(self.filled)[:60]!r})"


class Grid(NamedTuple):
    """Cells indexed by line, with NaN for an empty one, and how many cells each row had."""

    cells: pd.DataFrame
    widths: Ints

    def rows(self, start: int = 0, stop: int | None = None) -> list[Row]:
        """The rows in this range that are not empty."""
        part = self.cells.iloc[start:stop]
        rows = (
            Row(i, part.index[i - start], [str(cell).strip() for cell in cells[: self.widths[i]]])
            for i, cells in enumerate(part.to_numpy(object, na_value="").tolist(), start)
        )
        return [row for row in rows if any(row.text)]
