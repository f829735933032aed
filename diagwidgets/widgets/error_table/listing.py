"""Which rows the error table lists, and in what order."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from diagwidgets import wording
from diagwidgets.arrays import Bools, Ints
from diagwidgets.charts.thresholds import CELL_NAMES
from diagwidgets.data.columns.column import Column
from diagwidgets.diagnostics.mistakes.rules import matching
from diagwidgets.diagnostics.predictions import Predictions
from diagwidgets.diagnostics.slices.search import Slice, Slices, class_column

SAMPLE = 100
FILTERS = ("cell", "pair", "show", "sample", "slice", "only_tag", "search")


class Selection(NamedTuple):
    """The table's filters and order. See its traits."""

    show: str
    search: str
    slice: str | None
    only_tag: str | None
    sample: bool
    cell: str | None
    pair: tuple[int, int] | None
    sort: Any
    descending: bool


@dataclass(eq=False)
class Listing:
    """The predictions at one threshold, with the orders and searches made of them so far."""

    p: Predictions
    before: Predictions | None  # the previous model's
    _orders: dict[tuple[Any, bool], Ints] = field(default_factory=dict)
    _matches: dict[str, Bools] = field(default_factory=dict)  # the last few rules' rows

    @cached_property
    def _outcome(self) -> pd.DataFrame:
        p = self.p
        frame = p.to_frame()[["actual", "predicted"]]
        if p.task == "regression":
            return frame.assign(residual=p.scores - p.y_true)
        if p.task == "binary":
            return frame.assign(score=p.scores)
        dialled = {f"score of {p.positive}": p.scores[:, p.classes.index(p.positive)]}
        return frame.assign(score=p.scores.max(axis=1), **dialled)

    @property
    def added(self) -> int:
        """How many columns at the end of ``frame`` are ours."""
        return int(self._outcome.shape[1])

    @cached_property
    def frame(self) -> pd.DataFrame:
        """The user's columns, then the true value, the prediction and its score or residual."""
        own = self.p.rows
        if own is None:
            return self._outcome
        ours = self._outcome.rename(columns=lambda name: f"model's {name}" if name in own else name)
        return own.assign(**{name: values.array for name, values in ours.items()})

    @cached_property
    def wrong(self) -> Bools:
        """The mistakes."""
        return self.p.wrong

    @cached_property
    def slices(self) -> Slices:
        """Where the mistakes gather."""
        return self.p.slices()

    @cached_property
    def sample(self) -> Bools:
        """Random mistakes. A row keeps its random number, so a refit changes the sample little."""
        lots = np.where(self.wrong, np.random.default_rng(0).random(len(self.p)), 2.0)
        last = min(SAMPLE, len(lots)) - 1
        return np.asarray(self.wrong & (lots <= np.partition(lots, last)[last]))

    @cached_property
    def _moved(self) -> dict[str, Bools]:
        """The rows that the last change of model fixed, and broke."""
        p, was = self.p, self.wrong
        if self.before is not None and p.task == "regression":  # one cut-off for both models
            was = self.before.loss > p.loss[~self.wrong].max(initial=0)
        elif self.before is not None:
            was = self.before.wrong
        return {"fixed": was & ~self.wrong, "broken": ~was & self.wrong}

    def changes(self) -> dict[str, str]:
        """The lists that a change of model offers, with their labels."""
        return (
            {}
            if self.before is None
            else {k: f"{k} ({rows.sum():,})" for k, rows in self._moved.items()}
        )

    def rows(self, chosen: Selection, tags: Mapping[int, tuple[str, ...]]) -> Ints:
        """Positions among the predictions."""
        p = self.p

        def having(name: str | None) -> Bools:
            return np.isin(
                p.positions, [row for row, names in tags.items() if not name or name in names]
            )

        if chosen.show == "tagged":
            keep = having(None)
        elif chosen.show == "errors":  # a cell of a matrix may hold rows that are right
            keep = self.wrong | bool(chosen.cell or chosen.pair)
        else:
            keep = self._moved[chosen.show]
        if chosen.cell is not None:
            curve = p.thresholds()
            said = (curve.scores >= p.threshold) == (chosen.cell[1] == "p")
            keep = keep & said & (curve.is_positive == (chosen.cell in ("tp", "fn")))
        if chosen.pair is not None:
            keep = keep & (p.y_true == chosen.pair[0]) & (p.predicted == chosen.pair[1])
        if chosen.sample:
            keep = keep & self.sample
        if chosen.only_tag is not None:
            keep = keep & (having(chosen.only_tag) == bool(chosen.only_tag))
        for rule in filter(None, (chosen.slice, chosen.search)):
            keep = keep & self.matching(rule)
        order = self._order(chosen.sort, chosen.descending)
        return order.compress(keep[order])

    def matching(self, rule: str) -> Bools:
        """The rows that meet a rule, or that hold a text."""
        if (rows := self._matches.get(rule)) is None:
            rows = matching(self.frame, rule, self._typed)
            self._matches = dict([*self._matches.items()][-3:]) | {rule: rows}
        return rows

    @cached_property
    def _typed(self) -> dict[Any, Column]:
        """The columns that rules name, as far as they are typed. A class counts even if unseen."""
        p, typed = self.p, dict(self.p.columns)
        if p.classes:
            actual, predicted = self.frame.columns[-self.added :][:2]
            true = class_column(p)
            typed |= {true.name: true, actual: replace(true, name=actual)}
            typed[predicted] = replace(true, name=predicted, values=p.predicted.astype(int))
        return typed

    def within(self, found: Slice) -> Bools:
        """The rows of a slice."""
        p = self.p
        return np.isin(np.arange(len(p)) if p.kept is None else p.kept, found.positions)

    @property
    def _badness(self) -> pd.Series:
        return pd.Series(self.p.badness)

    def _order(self, column: Any, descending: bool) -> Ints:
        if column is None or column not in self.frame:  # another list may have had that column
            column, descending = None, True
        if (column, descending) not in self._orders:
            values = self._badness if column is None else self.frame[column].reset_index(drop=True)
            if column in self.p.columns and self.p.columns[column].kind in ("number", "date"):
                values = pd.Series(self.p.columns[column].values)  # "1,200" sorts as a number
            elif values.dtype == object:
                values = values.map(str, na_action="ignore")
            self._orders[column, descending] = values.sort_values(
                ascending=not descending, kind="stable"
            ).index.to_numpy()
        return self._orders[column, descending]

    def filters(self, chosen: Selection) -> dict[str, str]:
        """The filters in force, in words, by their names in the Selection."""
        p, tag = self.p, chosen.only_tag
        against = f" for {p.positive}" * (p.task == "multiclass")
        said = {
            "cell": chosen.cell and CELL_NAMES[chosen.cell] + against,
            "pair": chosen.pair and "{} taken for {}".format(*(p.classes[c] for c in chosen.pair)),
            "show": chosen.show != "errors" and chosen.show,
            "sample": chosen.sample and f"sample of {SAMPLE} mistakes",
            "slice": chosen.slice,
            "only_tag": tag is not None and f"tag: {tag or 'none'}",
            "search": chosen.search.strip(),
        }
        return {name: str(text) for name, text in said.items() if text}

    def sentences(self, answers: bool) -> tuple[str, str, str]:
        """How many mistakes there are, where they gather, and what the last change did."""
        p, n, text = self.p, int(self.wrong.sum()), ""
        if p.task == "regression":
            share = wording.percent(float(p.loss[self.wrong].sum() / (p.loss.sum() or 1)))
            title = f"The {n:,} largest of {len(p):,} residuals hold {share} of the squared error."
        else:
            binary = p.task == "binary"
            at = f" at threshold {p.thresholds().written(p.threshold)}" if binary else ""
            mistakes, rows = wording.count(n, "mistake"), wording.count(len(p), "row")
            title = f"{mistakes} in {rows} ({wording.percent(n / len(p))}){at}."
        if answers and self.slices:
            worst = self.slices[0]
            text = f"{wording.percent(worst.share)} of the error is where {worst.rule}."
        elif answers and n and self.slices.searched:
            text = "No slice of the rows stands out from chance."
        fixed, broken = (int(rows.sum()) for rows in self._moved.values())
        change = f"The last change of model fixed {fixed:,} and broke {broken:,}."
        return title, text, change * (self.before is not None)
