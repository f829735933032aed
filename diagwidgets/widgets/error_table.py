"""ErrorAnalysisTable: what do the mistakes have in common?"""

import os
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import traitlets

from diagwidgets import wording
from diagwidgets.arrays import Bools, Ints
from diagwidgets.charts.axes import short
from diagwidgets.charts.chart import Grid
from diagwidgets.charts.results import class_confusion
from diagwidgets.diagnostics.influence import pushing_words
from diagwidgets.diagnostics.predictions import Predictions
from diagwidgets.diagnostics.tag_rules import matching
from diagwidgets.diagnostics.slices import Slice, Slices
from diagwidgets.diagnostics.tally import tally
from diagwidgets.widgets.controls import Control, choice, toggle
from diagwidgets.widgets.html import render
from diagwidgets.widgets.listing import Listing, Selection
from diagwidgets.widgets.predictions_widget import PredictionsWidget
from diagwidgets.widgets.scene import Scene
from diagwidgets.widgets.table_cells import cell, pixel_columns, thumbnail
from diagwidgets.widgets.widget import option, shared

_MOST_COLUMNS = 100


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
    """Each tagged row's position in the data as given, and its tags. Assign a new dict to change."""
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
            p = listing.p
            rows = np.intersect1d(
                rows,
                where.positions if p.kept is None else np.searchsorted(p.kept, where.positions),
            )
        elif isinstance(where, str):
            rows = rows[matching(listing.frame.iloc[rows], where)]
        elif where is not None:
            chosen = np.atleast_1d(where(self.result) if callable(where) else where)
            if chosen.dtype.kind in "iu" or not chosen.size:
                return chosen.astype(int)
            if chosen.dtype != bool or chosen.shape != rows.shape:
                raise ValueError(
                    f"where= must give positions, or a True or False for each of the {len(rows):,} listed rows."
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
        (listing, rows), tags, policy = self._listed(), self._subject.tags.by_row, self._policy
        p, size = listing.p, self.page_size
        page = min(self.page, max(len(rows) - 1, 0) // size)
        self._visible = listing, rows
        totals = self._remembered(
            "tally", (listing, id(tags), self.sample), lambda: (tags, self.tally)
        )[1]
        self._palette = list(
            dict.fromkeys([*(t for t in self._palette if t in totals.index), *totals.index])
        )
        slices = listing.slices if self.answers else Slices((), 0)
        title, text, aside = listing.sentences(slices, self.answers)
        panels = {"headline": render("parts.headline", title, text, aside, "")}
        if slices:
            panels["slices"] = render("table.slices", slices, self.slice, "slice" not in policy)
        if p.task == "multiclass":
            grid, self._classes = class_confusion(p)
            now = (
                None
                if self._pair is None
                else tuple(self._classes.index(c) for c in self._pair if c in self._classes)
            )
            panels["classes"] = render(
                "parts.grid", grid, None if "pair" in policy else "pair", now
            )
        if len(totals):
            panels["tally"] = render(
                "table.tally",
                totals,
                self._palette,
                p.task == "regression",
                self.only_tag,
                "only_tag" not in policy,
            )
        columns, body = self._page(listing, rows[page * size :][:size])
        filters = listing.describe(self._selection())
        panels["rows"] = render(
            "table.rows",
            columns,
            body,
            self.sort,
            self.descending,
            policy,
            page,
            size,
            len(rows),
            filters,
        )
        controls = [
            Control("text", "search", "Filter", self.search, hint="text, or age > 60"),
            toggle("sample", "Sample 100", self.sample),
        ]
        shows = {"errors": "mistakes", "tagged": "tagged rows"} | listing.changes()
        controls.append(choice("show", "List", self.show, shows))
        more = [
            choice(
                "only_tag",
                "Tag",
                self.only_tag,
                {None: "any", "": "untagged"} | {t: t for t in self._palette},
            ),
            choice("page_size", "Rows a page", size, [8, 20, 50, 100]),
        ]
        counted = ", ".join(f"{name} {n:,}" for name, n in totals["rows"].items())
        summary = f"{title} {text} {aside}{f' Tags: {counted}.' * bool(counted)}"
        return Scene(
            " ".join(summary.split()),
            panels,
            controls=controls,
            more=more,
            stills=[_still(columns, body)],
        )

    def _page(
        self, listing: Listing, rows: Ints
    ) -> tuple[list[tuple[int, Any]], list[dict[str, Any]]]:
        """The columns to show, by position and name, and each row's cells."""
        p, frame = listing.p, listing.frame.iloc[rows]
        pixels = self._remembered("pixels", None, lambda: pixel_columns(listing.frame))
        own = frame.shape[1] - listing.added
        texts = [c.name for c in p.columns.values() if c.kind == "text"]
        rest = sorted(
            (j for j in range(own) if frame.columns[j] not in pixels),
            key=lambda j: frame.columns[j] not in texts,
        )
        columns = [
            (j, frame.columns[j]) for j in (*range(own, frame.shape[1]), *rest[:_MOST_COLUMNS])
        ]
        pushes = {}
        if (exp := self.experiment) is not None and len(rows):
            for name in set(texts) & set(exp.columns):
                key = listing, rows.tobytes()
                pushes[name] = self._remembered(
                    f"words in {name}", key,
                    lambda name=name: pushing_words(exp.setup, name, p.positions[rows], p.y_true[rows], p.predicted[rows]),  # type: ignore[misc]
                )  # fmt: skip
        body = []
        for i, (label, *values) in enumerate(frame.itertuples()):
            position = int(p.positions[rows[i]])
            rounded = {
                j: float(f"{values[j]:.3g}") for j in range(own + 1 + bool(p.classes), len(values))
            }
            cells = [
                cell(rounded.get(j, values[j]), pushes[name][i] if name in pushes else None)
                for j, name in columns
            ]
            image = thumbnail(frame[pixels].iloc[i].to_numpy(float)) if pixels else None
            tags = self._subject.tags.by_row.get(position, ())
            body.append(
                {
                    "position": position,
                    "label": short(label, 24),
                    "cells": cells,
                    "image": image,
                    "tags": tags,
                }
            )
        return columns, body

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
            self.sort, self.descending, self.page = (
                None if again and self.descending else name,
                again and not self.descending,
                0,
            )

    def _on_slice(self, rule: str, _: Any) -> None:
        self._set("slice", None if rule == self.slice else rule)

    def _on_pair(self, cell: str, _: Any) -> None:
        actual, predicted = (self._classes[int(i)] for i in cell.split(","))
        self._pair, self.page = (
            None if self._pair == (actual, predicted) else (actual, predicted),
            0,
        )
        self._refresh()

    def _on_clear(self, *_: Any) -> None:
        self._pair = self._subject.cell = None
        for name, value in (
            ("slice", None),
            ("only_tag", None),
            ("search", ""),
            ("show", "errors"),
        ):
            self._set(name, value)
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


def _still(columns: list[tuple[int, Any]], body: list[dict[str, Any]]) -> Grid:
    """The first rows and columns, as plain text. A long text gets the room of several columns."""
    first = body[:8]
    count = next(
        (j + 1 for j in range(min(len(columns), 8)) if any(row["cells"][j].long for row in first)),
        8,
    )
    room = 104 // (min(count, len(columns)) + 1)
    texts = [
        [short("".join(text for text, _ in c.pieces), room) for c in row["cells"][:count]]
        + [short(", ".join(row["tags"]), room)]
        for row in first
    ]
    return Grid(
        "",
        [short(row["label"]) for row in first],
        [short(name, room) for _, name in columns[:count]] + ["tags"],
        texts,
    )
