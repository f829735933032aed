"""All the state that widgets share, at one moment. A change makes a new snapshot."""

import math
from abc import ABC, abstractmethod
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from numbers import Real
from pathlib import Path
from typing import Any, Self

import pandas as pd

from diagwidgets import wording
from diagwidgets.data.tags import Rows, TagsStatus
from diagwidgets.data.target import find_class
from diagwidgets.diagnostics.predictions import Predictions, predictions
from diagwidgets.evaluation import matrices
from diagwidgets.evaluation.setup import Setup
from diagwidgets.experiment.history import History
from diagwidgets.experiment.looks import Looks
from diagwidgets.experiment.notes import notes_on
from diagwidgets.models import FitError
from diagwidgets.variables import Variable


@dataclass(frozen=True, kw_only=True, repr=False)
class Snapshot(ABC):
    """What the dial and the table need, with or without a model."""

    task: str
    classes: tuple[Any, ...]
    positive: Any
    cell: str | None = None  # "tp", "fp", "fn" or "tn": the rows that tables list
    tags: Mapping[int, tuple[str, ...]] = field(default_factory=dict)
    tags_file: Path | None = None
    tags_status: TagsStatus = field(default_factory=TagsStatus)

    @property
    @abstractmethod
    def threshold(self) -> float:
        """A row is predicted positive when its score is at least this."""

    @property
    @abstractmethod
    def title(self) -> str:
        """One line on the data, the task and the split."""

    @property
    @abstractmethod
    def notes(self) -> list[str]:
        """What was inferred, dropped or looks wrong."""

    @abstractmethod
    def predictions(self) -> Predictions:
        """The predictions, at the threshold. Their ``rows`` are shared: do not change them."""

    @abstractmethod
    def rows(self) -> Rows:
        """The rows of the data as given, with their targets, for tags to be put on."""

    @abstractmethod
    def updated(self, settings: Mapping[str, Any], **step: Any) -> Self:
        """The snapshot with these settings, or an error. ``step`` is for ``History.after``."""

    def earlier_predictions(self) -> Predictions | None:
        """The predictions from before the last change of model, if there was one."""
        return None

    def scores_key(self) -> Hashable:
        """What decides the scores."""
        return None

    def earlier_key(self) -> Hashable:
        """What decides the earlier predictions, apart from the threshold in force."""
        return None

    @cached_property
    def settings(self) -> dict[str, Any]:
        """Every value that a trait can show, by name."""
        return {"threshold": self.threshold, "positive": self.positive}

    def _read_decision(self, settings: Mapping[str, Any]) -> tuple[Any, Any, dict[str, Any]]:
        """The checked threshold (None if not given) and positive class, and the other settings."""
        rest, threshold, positive = dict(settings), None, self.positive
        if "threshold" in rest:
            if not isinstance(given := rest.pop("threshold"), Real) or math.isnan(given):
                raise ValueError(f"The threshold must be a number; got {given!r}.")
            threshold = float(given)
        if "positive" in rest:
            positive = self.classes[find_class(rest.pop("positive"), self.classes)]
            if self.task == "binary" and positive != self.positive:
                raise ValueError(
                    "With two classes, the positive one is fixed. Pass positive= with the data."
                )
        return threshold, positive, rest

    def _task_text(self) -> str:
        if self.task == "binary":
            return f"binary, positive = {self.positive}"
        return f"{len(self.classes)} classes" if self.classes else "regression"


@dataclass(frozen=True, kw_only=True, repr=False)
class ExperimentSnapshot(Snapshot):
    """An Experiment's state. The Setup and the threshold are those of the step in force."""

    name: str
    arguments: tuple[str | Variable, ...]  # the constructor's, as source
    history: History
    looks: Looks = field(default_factory=Looks)

    @property
    def setup(self) -> Setup:
        """The data, the split, the model and the metric."""
        return self.history.now.setup

    @property
    def threshold(self) -> float:
        return self.history.now.threshold

    @property
    def changed_since_look(self) -> bool:
        """Whether the latest test score is for an earlier model or threshold."""
        return self.looks.outdated_by(self.setup, self.threshold)

    @property
    def title(self) -> str:
        split, looks = self.setup.split, len(self.looks)
        seal = "" if not len(split.test) else f" (seen {looks}×)" if looks else " (sealed)"
        data, model = self.setup.data, self.setup.learner
        parts = f"{self.name} → {data.target.name}", self._task_text(), f"{split}{seal}"
        own = "your model as it is" if model.as_is else "your model refitted" * model.came_fitted
        return " · ".join(filter(None, (*parts, data.inferred, own)))

    @property
    def notes(self) -> list[str]:
        return notes_on(self.setup) + self.tags_status.notes

    @cached_property
    def settings(self) -> dict[str, Any]:
        return self.setup.settings() | super().settings | {"metric": self.setup.metric.name}

    def predictions(self) -> Predictions:
        return predictions(self.setup).at(self.threshold, self.positive)

    def earlier_predictions(self) -> Predictions | None:
        """At today's threshold, unless one model gives probabilities and the other margins."""
        if (step := self.history.replaced) is None:
            return None
        alike = step.setup.default_threshold == self.setup.default_threshold
        try:
            found = predictions(step.setup)
        except FitError:  # a model that cannot be fitted has no mistakes to compare
            return None
        return found.at(self.threshold if alike else step.threshold, self.positive)

    def scores_key(self) -> Hashable:
        return self.setup.fit_key()

    def earlier_key(self) -> Hashable:
        step = self.history.replaced
        return None if step is None else (step.setup.fit_key(), step.threshold)

    def rows(self) -> Rows:
        return Rows.of(self.setup.data)

    def updated(self, settings: Mapping[str, Any], **step: Any) -> Self:
        threshold, positive, rest = self._read_decision(settings)
        old = new = self.setup
        if rest:  # moving only the threshold must cost nothing
            new = old.changed(**rest)
            matrices.check(new)
            if new.metric != old.metric and "target_error" not in rest:
                new = replace(new, target_error=None)  # it was in the old metric's units
        if threshold is None:
            threshold = new.threshold_after(old, self.threshold)
        return replace(self, positive=positive, history=self.history.after(new, threshold, **step))


@dataclass(frozen=True, kw_only=True, repr=False)
class PredictionsSnapshot(Snapshot):
    """The state of scores that were made elsewhere."""

    given: Predictions
    variable: Variable  # the user's own object
    chosen_threshold: float

    @property
    def threshold(self) -> float:
        return self.chosen_threshold

    @property
    def title(self) -> str:
        return f"Your predictions · {self._task_text()} · {wording.count(len(self.given), 'row')}"

    @property
    def notes(self) -> list[str]:
        return [*self.given.notes, *self.tags_status.notes]

    def predictions(self) -> Predictions:
        return self.given.at(self.threshold, self.positive)

    def rows(self) -> Rows:
        p = self.given
        frame = pd.DataFrame(index=p.positions) if p.rows is None else p.rows
        return Rows(frame, p.y_true, p.classes, p.positions)

    def updated(self, settings: Mapping[str, Any], **step: Any) -> Self:
        threshold, positive, rest = self._read_decision(settings)
        if rest:
            raise TypeError(f"Predictions have no model, so {wording.listing(rest)} cannot be set.")
        threshold = self.threshold if threshold is None else threshold
        return replace(self, positive=positive, chosen_threshold=threshold)
