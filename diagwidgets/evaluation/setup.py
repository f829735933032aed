"""Everything that decides an answer, in one immutable value."""

import math
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from functools import wraps
from numbers import Real
from typing import Any, Concatenate, ParamSpec, TypeVar

import numpy as np

from diagwidgets import wording
from diagwidgets.data.data import Data
from diagwidgets.data.encoding.text import TEXT_OPTIONS, TextOptions
from diagwidgets.data.errors import DataError
from diagwidgets.data.splitting.split import Split
from diagwidgets.data.table import column_names
from diagwidgets.datasets import Dataset
from diagwidgets.evaluation.cache import Cache
from diagwidgets.evaluation.metrics import METRICS, Metric
from diagwidgets.evaluation.scorers import find_metric
from diagwidgets.models import LogTarget, as_model
from diagwidgets.models.combined.log_target import log_shift
from diagwidgets.models.model import Model
from diagwidgets.models.problem import Columns

P = ParamSpec("P")
R = TypeVar("R")
_FIXED = (
    "validation",
    "test",
    "task",
    "split",
    "groups",
    "order_by",
    "weights",
    "folds",
    "kinds",
    "seed",
    "n_jobs",
)


@dataclass(frozen=True, repr=False)
class Setup:
    """The data and split, and the settings that ``update`` and ``sweep`` change."""

    data: Data
    split: Split
    model: Model
    columns: tuple[Any, ...]  # those in use
    cache: Cache = field(compare=False)
    metric: Metric = METRICS["half_mse"]
    text: TextOptions = field(default_factory=TextOptions)
    log_target: bool = False
    target_error: float | None = None
    ignored: tuple[Any, ...] = ()  # usable columns that the user has ruled out since the start
    confirmed: tuple[Any, ...] = ()  # columns that the user says are known when they predict
    seed: int = 0
    chosen_metric: Any = field(default=None, compare=False)  # None: the model's default
    n_jobs: int | None = field(default=None, compare=False)
    dataset: Dataset | None = field(default=None, compare=False)
    unseen: bool = False  # the validation rows came as a table of their own: no model has seen them

    @property
    def learner(self) -> Model:
        """What is fitted: the model, on the logarithm of the target if ``log_target`` says so."""
        return LogTarget(self.model) if self.log_target else self.model

    def with_model(self, model: Model) -> "Setup":
        """The same data, features and metric for another model, with no log target."""
        return replace(self, model=model, log_target=False)

    def features_key(self) -> Hashable:
        """What decides the encoding."""
        return self.split, self.columns, self.text

    def fit_key(self) -> Hashable:
        """What decides a fit."""
        return self.features_key(), self.learner

    def score_key(self) -> Hashable:
        """What decides a fit's score, and the advice on it."""
        return self.fit_key(), self.metric, self.ignored, self.confirmed

    @property
    def default_threshold(self) -> float:
        """The threshold that curves use: the model's own, 0.5 for probabilities, 0 for margins."""
        return self.model.default_threshold(self.data.target.classes)

    def threshold_after(self, old: "Setup", threshold: float) -> float:
        """A threshold chosen under another Setup holds, unless their scores mean other things."""
        alike = self.default_threshold == old.default_threshold
        return threshold if alike else self.default_threshold

    @property
    def refit_note(self) -> str:
        """What a result that rests on new fits adds, where the model is judged as it is."""
        return " These fits are clones, and not your fitted model." * self.learner.as_is

    @property
    def has_text(self) -> bool:
        """Whether a text column is in use."""
        return any(self.data.columns[name].kind == "text" for name in self.columns)

    @property
    def raw(self) -> bool:
        """Whether the model gets the user's own columns, and not the encoded matrix."""
        return self.model.features.raw

    def settings(self) -> dict[str, Any]:
        """Every setting that ``changed`` takes, with its value."""
        own: dict[str, Any] = {
            "model": self.model,
            "metric": self.chosen_metric,
            "columns": self.columns,
        }
        own |= {} if self.data.target.classes else {"log_target": self.log_target}
        text = vars(self.text) if self.has_text and not self.raw else {}
        # Ours come last, and win: a Pipeline may have a step called "model".
        return self.model.parameters() | text | own | {"target_error": self.target_error}

    def changed(self, **changes: Any) -> "Setup":
        """A copy with these settings. Raises, naming the cause, if one is unknown or unfit."""
        new, chooses = self, "columns" in changes or "ignore" in changes
        if "columns" in changes:
            columns = _columns(self.data, changes.pop("columns"))
            ignored = tuple(name for name in self.ignored if name not in columns)
            new = replace(new, columns=columns, ignored=ignored)
        if ruled_out := column_names(changes.pop("ignore", None)):
            ignored = _columns(self.data, [*new.ignored, *ruled_out])
            if not (columns := tuple(name for name in new.columns if name not in ignored)):
                raise DataError(f"Without {wording.listing(ignored)} there is no feature left.")
            new = replace(new, columns=columns, ignored=ignored)
        if "model" in changes:
            new = new._adopting(changes.pop("model"), narrow=not chooses)
        if chooses and new.model.as_is:
            taken = new._taken() or self.columns
            if set(taken) - set(new.columns) or set(new.columns) - {*taken, *self.columns}:
                new = replace(new, model=new.model.refitted())  # it has lost or gained a column
        if "confirm" in changes:
            names = column_names(changes.pop("confirm"))
            new = replace(new, confirmed=_columns(self.data, names) if names else ())
        if "log_target" in changes:
            new = replace(new, log_target=_log_target(self, changes.pop("log_target")))
        known = new.settings()
        for name in changes.keys() - known.keys():
            if name in TEXT_OPTIONS:
                raise TypeError(f"{name}= needs a text column that diagwidgets encodes; none is.")
            if name in _FIXED:
                raise TypeError(f"{name}= is fixed once an Experiment is made. Make another one.")
            remedy = wording.choices(name, known)
            raise TypeError(f"{name!r} is not a setting with {new.model!r}. {remedy}")
        if "target_error" in changes:
            new = replace(new, target_error=_target_error(changes.pop("target_error")))
        chosen = changes.pop("metric", new.chosen_metric)
        parameters = new.model.parameters()
        if text := {name: changes.pop(name) for name in changes.keys() - parameters.keys()}:
            new = replace(new, text=replace(new.text, **text))
        if changes:
            new = replace(new, model=new.model.with_parameters(**changes))
        same = chosen is new.chosen_metric and new.metric.source is not None
        if same and new.model.probabilities == self.model.probabilities:
            return new
        metric = find_metric(chosen, self.data, self.split, new.model.probabilities)
        metric = new.metric if metric == new.metric else metric
        if metric is new.metric and chosen is new.chosen_metric:
            return new
        return replace(new, metric=metric, chosen_metric=chosen)

    def _adopting(self, given: Any, narrow: bool) -> "Setup":
        """With this model; and, if ``narrow``, with the columns that a fit of the user's takes."""
        data = self.data
        every = tuple(name for name in data.table.frame.columns if name != data.target_column)
        columns = Columns(self.columns, tuple(data.columns), every) if self.unseen else None
        new = replace(self, model=as_model(given, data.target.task).adopted(columns))
        return replace(new, columns=new._taken() or new.columns) if narrow else new

    def _taken(self) -> tuple[Any, ...]:
        """The usable columns that a fit of the user's takes."""
        taken = self.model.fixed_columns if self.model.as_is else None
        return tuple(name for name in self.data.usable if name in (taken or ()))


def cached(
    key: Callable[[Setup], Hashable],
) -> Callable[[Callable[Concatenate[Setup, P], R]], Callable[Concatenate[Setup, P], R]]:
    """Remember a function of a Setup. ``key`` picks the parts of the Setup that it reads."""

    def decorate(
        function: Callable[Concatenate[Setup, P], R],
    ) -> Callable[Concatenate[Setup, P], R]:
        @wraps(function)
        def remembered(setup: Setup, /, *args: P.args, **kwargs: P.kwargs) -> R:
            name = function, key(setup), args, tuple(kwargs.items())
            return setup.cache.get(name, lambda: function(setup, *args, **kwargs))

        return remembered

    return decorate


def _columns(data: Data, given: Any) -> tuple[Any, ...]:
    if given is None:
        return data.usable
    if data.table.sparse is not None:
        raise DataError("columns= does not apply to a sparse matrix. Slice the matrix instead.")
    names = {data.table.find(c, "a feature") for c in column_names(given)}
    if barred := [name for name in names if name not in data.usable]:
        raise DataError(
            f"{wording.listing(barred)} cannot be a feature: it is the target, an ID, ignored, or "
            "used for the split. For an ID that is really a feature, pass kinds= with its kind."
        )
    if not names:
        raise DataError("columns= is empty. Name at least one feature.")
    return tuple(name for name in data.usable if name in names)


def _log_target(setup: Setup, value: Any) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise ValueError(f"log_target must be True or False; got {value!r}.")
    if value and setup.data.target.classes:
        raise ValueError("log_target is for regression, and this target holds classes.")
    if value:
        log_shift(setup.data.target.y[setup.split.fitted])  # refuses a negative value
    return bool(value)


def _target_error(value: Any) -> float | None:
    if value is not None and not (isinstance(value, Real) and math.isfinite(value)):
        raise ValueError(f"target_error must be a number in the metric's units; got {value!r}.")
    return None if value is None else float(value)
