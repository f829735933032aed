"""ErrorAnalysisTable's traits and commands."""

import os
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import traitlets

from diagwidgets import wording
from diagwidgets.arrays import Ints
from diagwidgets.diagnostics.slices.search import Slice
from diagwidgets.widgets.base.predictions_widget import PredictionsWidget
from diagwidgets.widgets.base.traits import Shared, option
from diagwidgets.widgets.error_table.listing import FILTERS, Listing, Selection
from diagwidgets.widgets.error_table.view import (
    listed_rows,
    selection,
    shown_listing,
    table_view,
    tag_totals,
)


class ErrorAnalysisTable(PredictionsWidget):
    """The rows that the model gets wrong, worst first, to read, filter and tag.

    Parameters
    ----------
    data : Experiment, Predictions, widget or table
        What to follow; or the rows for a new Experiment, in any form that it takes.
    target : column name or array-like, optional
        What to predict, for a new Experiment.
    tags_file : str or Path, optional
        A CSV that holds the tags. It is loaded if it exists, and saved on every change.
    controls : list or dict, optional
        The names of the controls to keep; or names mapped to "hidden" or "locked".
    **settings
        Any attribute below; and, for a new Experiment, any of its arguments.

    Attributes
    ----------
    answers : bool, default True
        False hides verdicts, forecasts and best marks, also from the still and the summary.
    threshold : float
        The threshold at which rows count as wrong. It follows the dial.
    tags : dict
        Each tagged row's position in the data as given, and its tags. Assign to change.
    show : {"errors", "fixed", "broken", "tagged", "suspect"}
        The mistakes, the rows that the last change of model fixed or broke, or every tagged row.
        Or the labels that look wrong, training rows included, each with a likelier one.
    search : str
        Text to find, or a rule such as "age > 60 and sex = F".
    slice : str or None
        The rule of the slice to list. It holds until it is removed, even after a refit.
    only_tag : str or None
        List only rows with this tag; "" lists the untagged.
    sample : bool
        List a random 100 of the mistakes, and work out the tally's shares from those.
    sort : column name or None
        The column to sort by; None is worst first.
    descending : bool
        The direction of ``sort``.
    page, page_size : int
        The page, counted from 0, and the rows on each.

    Examples
    --------
    >>> import diagwidgets as dw
    >>> table = dw.ErrorAnalysisTable.from_predictions([0, 0, 1, 1], [0.1, 0.6, 0.2, 0.8])
    >>> table.positions.tolist()
    [2, 1]
    """

    ACTIONS = ("tag", "untag", "hotkey", "tag_all", "pair", "clear")

    threshold = Shared("The threshold at which rows count as wrong. It follows the dial.")
    tags = Shared("Each tagged row's position in the data as given, and its tags.")
    show = option(
        traitlets.Enum(
            ["errors", "fixed", "broken", "tagged", "suspect"], "errors", help="Which rows to list."
        )
    )
    search = option(traitlets.Unicode(help="Text to find, or a rule such as 'age > 60'."))
    slice = option(traitlets.Unicode(None, allow_none=True, help="The rule of the slice to list."))
    only_tag = option(traitlets.Unicode(None, allow_none=True, help="List only this tag's rows."))
    sample = option(traitlets.Bool(help="List a random 100 of the mistakes."))
    sort = option(traitlets.Any(None, help="The column to sort by; None is worst first."))
    descending = option(traitlets.Bool(help="The direction of the sort."))
    page = option(traitlets.Int(0, min=0, help="The page in view, counted from 0."))
    page_size = option(traitlets.Int(8, min=1, max=100, help="Rows on a page."))
    _pair = option(traitlets.Any(None))  # a cell of the multiclass confusion matrix

    _shown: tuple[Selection, int] | None = None  # the list on screen, and its page size

    _build_view = staticmethod(table_view)

    def __init__(
        self, data: Any, target: Any = None, *, tags_file: str | os.PathLike[str] | None = None,
        tags: Mapping[int, Any] | None = None, **settings: Any,
    ) -> None:  # fmt: skip
        self._initial = tags_file, tags or {}
        super().__init__(data, target, **settings)

    def _prepare(self) -> None:
        path, given = self._initial
        if path is not None:
            self._store.tags.attach(path)
        if given:
            tags = dict(self._snapshot.tags)
            for row, names in given.items():
                tags[row] = *tags.get(row, ()), *([names] if isinstance(names, str) else names)
            self._store.tags.replace(tags)

    @property
    def result(self) -> pd.DataFrame:
        """The listed rows, in order: your own columns, then the prediction and the tags."""
        (listing, rows), by_row = self._listed(), self._snapshot.tags
        tags = [by_row.get(row, ()) for row in listing.p.positions[rows].tolist()]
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
        return tag_totals(self._snapshot, self.sample, self._memo()).copy()

    def tag(self, name: str, where: Any = None) -> None:
        """Tag the listed rows, or some of them.

        Parameters
        ----------
        name : str
            The tag.
        where : str, slice, callable or list of int, optional
            A rule as for ``search``; one of ``Predictions.slices()``; a function of ``result``
            that gives a True or False for each row; or positions in the data, listed or not.

        Examples
        --------
        >>> import diagwidgets as dw
        >>> table = dw.ErrorAnalysisTable.from_predictions([0, 0, 1, 1], [0.1, 0.6, 0.2, 0.8])
        >>> table.tag("missed", where="actual = 1")
        >>> table.tags
        {2: ('missed',)}
        """
        self._loudly(self._store.tags.change, self._picked(where), name, True)

    def untag(self, name: str, where: Any = None) -> None:
        """Take a tag off the listed rows, or off some of them.

        Parameters
        ----------
        name : str
            The tag.
        where : str, slice, callable or list of int, optional
            As for ``tag``.

        Examples
        --------
        >>> import diagwidgets as dw
        >>> table = dw.ErrorAnalysisTable.from_predictions([0, 0, 1, 1], [0.1, 0.6, 0.2, 0.8])
        >>> table.tag("odd")
        >>> table.untag("odd", where=[2])
        >>> table.tags
        {1: ('odd',)}
        """
        self._loudly(self._store.tags.change, self._picked(where), name, False)

    def _listed(self) -> tuple[Listing, Ints]:
        return listed_rows(self._snapshot, self._options(), self._memo())

    def _picked(self, where: Any) -> Ints:
        listing, rows = self._listed()
        if isinstance(where, Slice):
            rows = rows[listing.within(where)[rows]]
        elif isinstance(where, str):
            rows = rows[listing.matching(where)[rows]]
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

    def _value(self, name: str) -> Any:
        return dict(self._snapshot.tags) if name == "tags" else super()._value(name)

    def _assign(self, name: str, value: Any) -> None:
        if name != "tags":
            super()._assign(name, value)
        elif isinstance(value, Mapping):
            self._loudly(self._store.tags.replace, value)
        else:
            raise traitlets.TraitError(f"tags must map row positions to tags; got {value!r}.")

    @traitlets.validate("show")
    def _validate_show(self, proposal: Mapping[str, Any]) -> Any:
        if proposal["value"] == "suspect" and self.experiment is None:
            raise ValueError("Suspect labels take refits, so they need an Experiment.")
        return proposal["value"]

    @traitlets.validate("sort", "search", "slice")
    def _validate_listing(self, proposal: Mapping[str, Any]) -> Any:
        listing, value = shown_listing(self._snapshot, self.show, self._memo()), proposal["value"]
        frame = listing.frame
        if proposal["trait"].name != "sort":
            listing.matching(value or "")
        elif value is not None and value not in frame.columns:
            raise ValueError(
                f"There is no column {value!r} to sort by. {wording.choices(value, frame.columns)}"
            )
        return value

    def _refresh(self) -> None:
        """Another list starts at its first page, whichever widget or line of code chose it."""
        before, self._shown = (
            self._shown,
            (selection(self._snapshot, self._options()), self.page_size),
        )
        if before not in (None, self._shown) and self.page:
            self.page = 0  # which refreshes
        else:
            super()._refresh()

    def _on_page(self, page: str, _: Any) -> None:
        self._set("page", int(page))

    def _on_sort(self, column: str, _: Any) -> None:
        """Ascending, then descending, then back to worst first."""
        name = self._memo().last("listed")[0].frame.columns[int(column)]
        again = name == self.sort
        self.sort = None if again and self.descending else name
        self.descending = again and not self.descending

    def _on_slice(self, rule: str, _: Any) -> None:
        self._set("slice", None if rule == self.slice else rule)

    def _on_pair(self, cell: str, _: Any) -> None:
        pair = tuple(self._memo().last("classes")[int(i)] for i in cell.split(","))
        self._set("_pair", None if pair == self._pair else pair)

    def _on_unfilter(self, name: str, _: Any) -> None:
        if name == "cell":
            self._store.choose_cell(None)
        elif name in FILTERS and name not in self._policy:
            trait = "_pair" if name == "pair" else name
            self._set(trait, self.trait_defaults(trait))

    def _on_clear(self, *_: Any) -> None:
        for name in FILTERS:
            self._on_unfilter(name, None)

    def _on_look(self, *_: Any) -> None:
        self._store.tags.refresh()

    def _on_restore(self, *_: Any) -> None:
        self._store.tags.restore()

    def _on_dismiss(self, *_: Any) -> None:
        self._store.tags.dismiss()

    def _on_pick_tag(self, name: str, _: Any) -> None:
        self._set("only_tag", None if name == self.only_tag else name)

    def _on_tag(self, position: str, name: str) -> None:
        self._store.tags.change([int(position)], name, True)

    def _on_untag(self, key: str, _: Any) -> None:
        position, name = key.split(" ", 1)
        self._store.tags.change([int(position)], name, False)

    def _on_hotkey(self, position: str, digit: str) -> None:
        row, name = int(position), self._snapshot.tags_status.keys.get(digit)
        if "tag" not in self._policy and name is not None:
            self._store.tags.change([row], name, name not in self._snapshot.tags.get(row, ()))

    def _on_tag_all(self, _: Any, name: str) -> None:
        listing, rows = self._memo().last("listed")
        self._store.tags.change(listing.p.positions[rows], name, True)
