"""All that it takes to fit an Experiment's model again, on any rows."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from diagwidgets.data.columns.column import type_column
from diagwidgets.data.data import Data, code_groups, read_weights
from diagwidgets.data.encoding.text import TextOptions
from diagwidgets.data.splitting.split import Fold, Split
from diagwidgets.data.table import one_per_row
from diagwidgets.data.target import read_target
from diagwidgets.evaluation.cache import Cache
from diagwidgets.evaluation.setup import Setup
from diagwidgets.export.new_rows import Layout, reader
from diagwidgets.models.model import Model

_CACHE_BYTES = 200_000_000


@dataclass(frozen=True, eq=False, repr=False)
class Recipe:
    """The model, and how the columns are read. Nothing in it was learned from the rows' values."""

    model: Model
    layout: Layout
    text: TextOptions
    seed: int
    task: str
    labels: tuple[Any, ...]  # the user's own for each class; of two, the positive is last

    @classmethod
    def of(cls, setup: Setup, labels: tuple[Any, ...]) -> Self:
        """The recipe for a Setup's model."""
        model, task = setup.learner.refitted(), setup.data.target.task
        return cls(model, reader(setup).layout, setup.text, setup.seed, task, labels)

    def setup(self, rows: Any, y: pd.Series, weights: Any, groups: Any) -> Setup:
        """A Setup whose training rows are these. All but ``rows`` have a value for each row."""
        table, notations = self.layout.table(rows), self.layout.notations
        columns = {
            name: type_column(notations[name].applied(table.frame[name]), kind)
            for name, kind in self.layout.kinds.items()
        }
        # What is needed and is no feature reaches the model only because it asks for it.
        columns = {n: columns.get(n) or type_column(v, "id") for n, v in table.frame.items()}
        target = read_target(one_per_row(y, len(table), "y"), self.task, self._positive(y))
        if weights is not None:
            weights = read_weights(one_per_row(weights, len(table), "sample_weight"))
            target = replace(target, known=target.known & (weights > 0))
        if groups is not None:
            groups = code_groups(one_per_row(groups, len(table), "groups"))
        data = Data(table, columns, target, groups=groups, weights=weights)
        every = np.flatnonzero(target.known)
        made = Setup(data, _all_for_training(every), self.model, data.usable, Cache(_CACHE_BYTES))
        return replace(made, text=self.text, seed=self.seed)

    def _positive(self, y: pd.Series) -> Any:
        if self.task != "binary":
            return None
        if set(y.unique()) == {0, 1} != set(self.labels):  # cross_val_predict numbers the labels
            return int(self.labels[1] == max(self.labels))
        return self.labels[1]

    def __repr__(self) -> str:
        return repr(self.model)


def on_every_row(setup: Setup) -> Setup:
    """The Setup with all its rows for training, and a model that is fitted anew."""
    split = _all_for_training(np.flatnonzero(setup.data.target.known))
    cache = Cache(setup.cache.limit)  # nothing that has seen the test rows is kept
    return replace(setup, split=split, model=setup.model.refitted(), cache=cache)


def _all_for_training(rows: Any) -> Split:
    return Split(rows, rows[:0], rows[:0], (Fold(rows, rows[:1]),))
