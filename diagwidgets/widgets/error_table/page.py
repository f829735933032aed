"""One page of the error table: only this crosses to the browser."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from diagwidgets import wording
from diagwidgets.arrays import Ints
from diagwidgets.charts.axes import short
from diagwidgets.charts.chart import Grid
from diagwidgets.diagnostics.mistakes.word_influence import pushing_words
from diagwidgets.evaluation.setup import Setup
from diagwidgets.widgets.error_table.cells import Cell, cell, pixel_columns, thumbnail
from diagwidgets.widgets.error_table.listing import Listing

_MOST_COLUMNS = 100


class Row(NamedTuple):
    """A row's position in the data as given, its index label, and what to show of it."""

    position: int
    label: str
    cells: list[Cell]
    image: str | None


class TablePage(NamedTuple):
    """The columns, each by its position in the listing's frame and its name, and the rows."""

    columns: list[tuple[int, Any]]
    rows: list[Row]

    @property
    def marked(self) -> bool:
        """Whether any word is marked."""
        return any(push for row in self.rows for c in row.cells for _, push in c.pieces)

    @property
    def labelled(self) -> bool:
        """Whether any index label is not its row's position, so that both need showing."""
        return any(row.label != str(row.position) for row in self.rows)

    def still(self, tags: Mapping[int, tuple[str, ...]]) -> Grid:
        """The first rows and columns, as plain text. A long text ends the row, and gets room."""
        rows, count = self.rows[:8], min(len(self.columns), 8)
        count = next((j + 1 for j in range(count) if any(r.cells[j].long for r in rows)), count)
        texts = [
            [", ".join(tags.get(row.position, ())), *(c.text for c in row.cells[:count])]
            for row in rows
        ]
        names = ["tags", *(str(name) for _, name in self.columns[:count])]
        heads = [f"{row.position}" + f" ({short(row.label)})" * self.labelled for row in rows]
        return Grid("", heads, names, texts)


def table_page(listing: Listing, rows: Ints, setup: Setup | None) -> TablePage:
    """The prediction first, then the user's texts, then their other columns."""
    p, frame = listing.p, listing.frame.iloc[rows]
    pixels, own = pixel_columns(listing.frame), frame.shape[1] - listing.added
    texts = [column.name for column in p.columns.values() if column.kind == "text"]
    theirs = [j for j in range(own) if frame.columns[j] not in pixels]
    theirs.sort(key=lambda j: frame.columns[j] not in texts)
    columns = [
        (j, frame.columns[j]) for j in (*range(own, frame.shape[1]), *theirs[:_MOST_COLUMNS])
    ]
    pushes = {
        name: pushing_words(setup, name, p.positions[rows], p.y_true[rows], p.predicted[rows])
        for name in texts
        if setup is not None and name in setup.columns and len(rows)
    }
    computed = own + 2 * bool(p.classes)  # the first of our columns that holds numbers
    shown = []
    for i, (label, *values) in enumerate(frame.itertuples()):
        cells = [
            Cell([(wording.number(values[j]), 0)], numeric=True)
            if j >= computed
            else cell(values[j], pushes[name][i] if name in pushes else None)
            for j, name in columns
        ]
        image = thumbnail(frame[pixels].iloc[i].to_numpy(float)) if pixels else None
        shown.append(Row(int(p.positions[rows[i]]), short(label, 24), cells, image))
    return TablePage(columns, shown)
