"""ErrorAnalysisTable: what do the mistakes have in common?"""

import os
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import traitlets
from markupsafe import Markup

from diagwidgets import wording
from diagwidgets.arrays import Ints
from diagwidgets.charts.results import class_confusion
from diagwidgets.diagnostics.mistakes.rules import matching
from diagwidgets.diagnostics.mistakes.tally import tally
from diagwidgets.diagnostics.predictions import Predictions
from diagwidgets.diagnostics.slices.search import Slice
from diagwidgets.widgets.controls import Control, choice, toggle
from diagwidgets.widgets.html import render
from diagwidgets.widgets.listing import Listing, Selection
from diagwidgets.widgets.predictions_widget import PredictionsWidget
from diagwidgets.widgets.scene import Scene
from diagwidgets.widgets.table_page import table_page
from diagwidgets.widgets.widget import option, shared


class ErrorAnalysisTable(PredictionsWidget):
    """The rows that the model gets wrong, worst first, to read, filter and tag.

    Takes an Experiment, Predictions, another widget, or Experiment's own arguments; and any
    trait by name. ``tags_file=`` is a CSV that holds the tags, and is saved on every change.
    ``controls=`` lists the controls to keep, or maps names to "hidden" or "locked".
    """

    ACTIONS = ("tag", "untag", "hotkey", "tag_all", "pair", "clear")

    threshold = shared()
    """The threshold at which rows count as wrong. It follows the dial."""
    tags = traitlets.Dict()
    """Each tagged row's position in the data as given, and its tags. Assign to change."""
    show = option(traitlets.Enum(["errors", "fixed", "broken", "tagged"], "errors"))
    """The mistakes, the rows that the last model change fixed or broke, or every tagged row."""
    search = option(traitlets.Unicode())
    """Text to find, or a rule such as "age > 60 and sex = F"."""
    slice = option(traitlets.Unicode(None, allow_none=True))
    """The rule of the slice to list."""
    only_tag = option(traitlets.Unicode(None, allow_none=True))
    """List only rows with this tag; "" lists the untagged."""
    sample = option(traitlets.Bool())
    """List a random 100 of the mistakes, and work out the tally's shares from those."""
    sort = option(traitlets.Any(None, allow_none=True))
    """The column to sort by; None is worst first."""
    descending = option(traitlets.Bool())
    """The direction of ``sort``."""
    page = option(traitlets.Int(0, min=0))
    """Counted from 0."""
    page_size = option(traitlets.Int(8, min=1, max=100))
    """Rows on a page. Only these cross to the browser."""

    def __init__(
        self, data: Any, target: Any = None, *, tags_file: str | os.PathLike[str] | None = None,
        tags: Mapping[int, Any] | None = None, **settings: Any,
    ) -> None:  # fmt: skip
        self._initial = tags_file, tags or {}
        self._models: list[Predictions] = []  # the last two models' predictions
        self._pair: tuple[int, int] | None = None  # a cell of the multiclass confusion matrix
        self._palette: list[str] = []  # the tags in order of first use, for the keys 1 to 9
        super().__init__(data, target, **settings)

    def _prepare(self) -> None:
        (path, tags), store = self._initial, self._subject.tags
        if path is not None:
            store.attach(path)
        for row, names in tags.items():
            for name in [names] if isinstance(names, str) else names:
                store.change([row], name)
        if path is not None or tags:
            self._subject.notify()

    @property
    def result(self) -> pd.DataFrame:
        """The listed rows, in order: your own columns, then the prediction and the tags."""
        listing, rows = self._listed()
        tags = [
            self._subject.tags.by_row.get(row, ()) for row in listing.p.positions[rows].tolist()
        ]
        frame = listing.frame.iloc[rows].copy()
        frame.insert(
            frame.shape[1], "tags", pd.Series(tags, dtype=object).to_numpy(), allow_duplicates=True
        )
        return frame

    @property
    def positions(self) -> Ints:
        """The listed rows' positions in the data as given, which are the keys of ``tags``."""
        listing, rows = self._listed()
        return listing.p.positions[rows]

    @property
    def tally(self) -> pd.DataFrame:
        """Each tag's rows, its share of the error, and the error if it were all fixed."""
        listing = self._listing()
        return tally(listing.p, self._subject.tags.by_row, listing.sample if self.sample else None)

    def tag(self, name: str, where: Any = None) -> None:
        """Tag the listed rows, or those of them that ``where`` picks.

        ``where`` is a rule as for ``search``, a slice, a function of the ``result`` frame that
        gives a True or False per row, or positions in the data (listed or not).
        """
        self._change(self._picked(where), name, True)

    def untag(self, name: str, where: Any = None) -> None:
        """Take a tag off rows, which are picked as for ``tag``."""
        self._change(self._picked(where), name, False)

    def _picked(self, where: Any) -> Ints:
        listing, rows = self._listed()
        if isinstance(where, Slice):
            rows = rows[listing.within(where)[rows]]
        elif isinstance(where, str):
            rows = rows[matching(listing.frame.iloc[rows], where)]
        elif where is not None:
            chosen = np.atleast_1d(where(self.result) if callable(where) else where)
            if chosen.dtype.kind in "iu" or not chosen.size:
                return np.asarray(chosen, dtype=int)
            if chosen.dtype != bool or chosen.shape != rows.shape:
                raise ValueError(
                    "where= must give positions, or a True or False for each of the "
                    f"{len(rows):,} listed rows."
                )
            rows = rows[chosen]
        return listing.p.positions[rows]

    def _change(self, positions: Any, name: str, present: bool) -> None:
        self._subject.tags.change(positions, name, present)
        self._subject.notify()

    @traitlets.validate("tags")
    def _validate_tags(self, proposal: Mapping[str, Any]) -> dict[int, tuple[str, ...]]:
        store = self._subject.tags
        if proposal["value"] != store.by_row:
            store.replace(proposal["value"])
            self._subject.notify()
        return dict(store.by_row)

    @traitlets.validate("sort", "search")
    def _validate_listing(self, proposal: Mapping[str, Any]) -> Any:
        frame, value = self._listing().frame, proposal["value"]
        if proposal["trait"].name == "search":
            matching(frame.iloc[:0], value)
        elif value is not None and value not in frame.columns:
            raise ValueError(
                f"There is no column {value!r} to sort by. {wording.choices(value, frame.columns)}"
            )
        return value

    def _refresh(self) -> None:
        self.tags = self._subject.tags.by_row
        super()._refresh()

    def _listing(self) -> Listing:
        p = self._subject.predictions()
        if not self._models or self._models[-1].scores is not p.scores:
            self._models = [*self._models[-1:], p]
        self._models[-1] = p
        before = self._models[0] if len(self._models) > 1 else None
        return self._remembered(
            "listing", (id(p.scores), p.threshold, p.positive, before), lambda: Listing(p, before)
        )

    def _selection(self) -> Selection:
        chosen = self.show, self.search, self.slice, self.only_tag, self.sample
        return Selection(*chosen, self._subject.cell, self._pair, self.sort, self.descending)

    def _listed(self) -> tuple[Listing, Ints]:
        listing = self._listing()
        return listing, listing.rows(self._selection(), self._subject.tags.by_row)

    def _compose(self) -> Scene:
        (listing, rows), tags, size = self._listed(), self._subject.tags.by_row, self.page_size
        self._visible, chosen = (listing, rows), self._selection()
        number = min(self.page, max(len(rows) - 1, 0) // size)
        visible, setup = rows[number * size :][:size], getattr(self._subject, "setup", None)
        key = listing, visible.tobytes()
        page = self._remembered("page", key, lambda: table_page(listing, visible, setup))
        _, totals = self._remembered(
            "tally", (listing, id(tags), self.sample), lambda: (tags, self.tally)
        )
        used = [name for name in self._palette if name in totals.index]
        self._palette = list(dict.fromkeys([*used, *totals.index]))
        said = listing.sentences(self.answers)
        panels = {
            "headline": render("parts.headline", *said, ""),
            **self._overview(listing, totals),
        }
        place = number, size, len(rows), listing.describe(chosen)
        panels["rows"] = render("table.rows", page, tags, chosen, self._policy, *place)
        shows = {"errors": "mistakes", "tagged": "tagged rows"} | listing.changes()
        controls = [
            Control("text", "search", "Filter", self.search, hint="text, or age > 60"),
            toggle("sample", "Sample 100", self.sample),
            choice("show", "List", self.show, shows),
        ]
        names = {None: "any", "": "untagged"} | {name: name for name in self._palette}
        more = [
            choice("only_tag", "Tag", self.only_tag, names),
            choice("page_size", "Rows a page", size, [8, 20, 50, 100]),
        ]
        counted = ", ".join(f"{name} {n:,}" for name, n in totals["rows"].items())
        sentences = *said, f"Tags: {counted}." * bool(counted)
        return Scene(sentences, panels, controls=controls, more=more, stills=[page.still(tags)])

    def _overview(self, listing: Listing, totals: pd.DataFrame) -> dict[str, Markup]:
        """The slices, the tally and the confusion matrix, where there are any."""
        p, policy = listing.p, self._policy
        # Empty ones keep their place: inserting a panel would take the focus from the rows.
        panels = dict.fromkeys(("slices", "tally"), Markup())
        if self.answers and (slices := listing.slices):
            panels["slices"] = render("table.slices", slices, self.slice, "slice" not in policy)
        if len(totals):
            picking = self.only_tag, "only_tag" not in policy
            panels["tally"] = render("table.tally", totals, self._palette, not p.classes, *picking)
        if p.task == "multiclass":
            grid, self._classes = class_confusion(p)
            now = tuple(self._classes.index(c) for c in self._pair or () if c in self._classes)
            panels["classes"] = render(
                "parts.grid", grid, None if "pair" in policy else "pair", now
            )
        return panels

    def _set(self, name: str, value: Any) -> None:
        with self.hold_trait_notifications():
            super()._set(name, value)
            self.page = self.page if name == "page" else 0

    def _on_page(self, page: str, _: Any) -> None:
        self._set("page", int(page))

    def _on_sort(self, column: str, _: Any) -> None:
        """Ascending, then descending, then back to worst first."""
        name = self._visible[0].frame.columns[int(column)]
        again = name == self.sort
        with self.hold_trait_notifications():
            self.sort = None if again and self.descending else name
            self.descending, self.page = again and not self.descending, 0

    def _on_slice(self, rule: str, _: Any) -> None:
        self._set("slice", None if rule == self.slice else rule)

    def _on_pair(self, cell: str, _: Any) -> None:
        actual, predicted = (self._classes[int(i)] for i in cell.split(","))
        self._pair = None if self._pair == (actual, predicted) else (actual, predicted)
        self.page = 0
        self._refresh()

    def _on_clear(self, *_: Any) -> None:
        self._pair = self._subject.cell = None
        for name in ("slice", "only_tag", "search", "show"):
            self._set(name, self.trait_defaults(name))
        self._subject.notify()

    def _on_pick_tag(self, name: str, _: Any) -> None:
        self._set("only_tag", None if name == self.only_tag else name)

    def _on_tag(self, position: str, name: str) -> None:
        self._change([int(position)], name, True)

    def _on_untag(self, key: str, _: Any) -> None:
        position, name = key.split(" ", 1)
        self._change([int(position)], name, False)

    def _on_hotkey(self, position: str, digit: str) -> None:
        if "tag" not in self._policy and int(digit) <= len(self._palette):
            name = self._palette[int(digit) - 1]
            self._change(
                [int(position)], name, name not in self._subject.tags.by_row.get(int(position), ())
            )

    def _on_tag_all(self, _: Any, name: str) -> None:
        listing, rows = self._visible
        self._change(listing.p.positions[rows], name, True)
