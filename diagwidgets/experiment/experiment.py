"""The one mutable object: it holds a Setup, and every diagnostic is a method of it."""

import os
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from diagwidgets.data.notes import column_notes, data_notes, encoding_notes, giveaway_note
from diagwidgets.data.roles import GROUPS, ORDER, SPLIT, TARGET, read_roles
from diagwidgets.data.splitting.leaks import giveaways
from diagwidgets.data.splitting.split import Split, are_shares, make_split
from diagwidgets.data.table import as_table
from diagwidgets.datasets import Dataset
from diagwidgets.diagnostics.curves.decomposition import Decomposition, decompose
from diagwidgets.diagnostics.curves.learning_curve import LearningCurve, learning_curve
from diagwidgets.diagnostics.curves.sweep import Sweep, sweep
from diagwidgets.diagnostics.final_score import Evaluation, evaluate
from diagwidgets.diagnostics.predictions import Predictions, predictions
from diagwidgets.diagnostics.remedies.remedy import Remedies, try_remedies
from diagwidgets.diagnostics.verdict.diagnosis import Diagnosis, diagnose
from diagwidgets.evaluation import matrices
from diagwidgets.evaluation.cache import Cache
from diagwidgets.evaluation.fit import Fit, fit
from diagwidgets.evaluation.setup import Setup
from diagwidgets.experiment.source import as_source, keywords_as_source
from diagwidgets.experiment.subject import Subject, with_target
from diagwidgets.models import as_model
from diagwidgets.models.model import Model

CACHE_BYTES = 200_000_000  # or the table's own size, if that is more


class Experiment(Subject):
    """Data, a split, a model and a metric.

    Parameters
    ----------
    data : a pandas or Polars frame, array, sparse matrix, list of texts, file path or Dataset.
    target : a column name, or one value per row. A Dataset knows its own.
    model : an engine model or a scikit-learn-style estimator. Default: linear or logistic.
    task : "regression", "binary" or "multiclass". Inferred if not given.
    positive : the positive class. Default: 1 or True where there is one, else the rarer class.
    metric : a name or a callable. Default: "half_mse" or "log_loss".
    split : shares of training, validation and test rows; or each row's "train", "validation"
        or "test", as a column name or values.
    groups : a column name or values. Rows of one group stay on one side of every split.
    order_by : a column name or values. No fit sees a row later than one that scores it.
    folds : cross-validate over the training and validation rows, instead of one hold-out.
    ignore : columns that are never features.
    kinds : column name to "number", "category", "boolean", "date", "text" or "id".
    target_error : the error that would satisfy you, as the reference for ``diagnose``.
    seed : decides every split, subset and starting point.
    n_jobs : processes for an outside estimator's fits, as in joblib.
    **settings : anything that ``update`` takes, such as degree=, lam=, columns= or stem=.
    """

    def __init__(
        self,
        data: Any,
        target: Any = None,
        *,
        model: Any = None,
        task: str | None = None,
        positive: Any = None,
        metric: Any = None,
        split: Any = (0.6, 0.2, 0.2),
        groups: Any = None,
        order_by: Any = None,
        folds: int | None = None,
        ignore: Any = (),
        kinds: Mapping[Any, str] | None = None,
        target_error: float | None = None,
        seed: int = 0,
        n_jobs: int | None = None,
        **settings: Any,
    ) -> None:
        if not isinstance(seed, Integral) or seed < 0:
            raise ValueError(f"seed must be a whole number, 0 or more; got {seed!r}.")
        if n_jobs is not None and not (isinstance(n_jobs, Integral) and n_jobs != 0):
            raise ValueError(
                f"n_jobs must be a number of processes, or -1 for all; got {n_jobs!r}."
            )
        if split is None or isinstance(split, float):
            raise ValueError(
                f"split must be shares, as in (0.6, 0.2, 0.2), or each row's part; got {split!r}."
            )
        dataset = data if isinstance(data, Dataset) else None
        if target is None and dataset is None:
            raise TypeError("Say what to predict: pass a column name, or one value per row.")
        keywords = {
            "task": task, "positive": positive, "split": split, "groups": groups,
            "order_by": order_by, "folds": folds, "ignore": ignore, "kinds": kinds, "seed": seed,
            "n_jobs": n_jobs,
        }  # fmt: skip
        self.arguments: list[str] = [
            dataset.code if dataset else as_source(data, "data"),
            *([] if target is None else [as_source(target, "target")]),
            *keywords_as_source(keywords, Experiment.__init__.__kwdefaults__ or {}),
        ]
        self.name: str = Path(data).name if isinstance(data, str | os.PathLike) else "Your data"
        ignored = _ignored(ignore, dataset, target)
        if dataset:
            self.name, data = dataset.name, dataset.frame
            target = dataset.target if target is None else target

        table, model = as_table(data), None if model is None else as_model(model)
        own = None if are_shares(split) else split
        roles = {TARGET: target, GROUPS: groups, ORDER: order_by, SPLIT: own}
        classify = None if model is None else model.classifies
        typed = read_roles(table, roles, ignored, kinds or {}, task, positive, classify)
        parts = make_split(
            typed, split if own is None else table.per_row(own, SPLIT)[0], folds, seed
        )
        cells = table.frame.size if table.sparse is None else 2 * table.sparse.nnz
        cache, model = Cache(max(CACHE_BYTES, 8 * cells)), as_model(model, typed.target.task)
        setup = Setup(
            typed, parts, model, typed.usable, cache, seed=int(seed), n_jobs=n_jobs, dataset=dataset
        )
        self._setup: Setup = setup.changed(metric=metric, target_error=target_error, **settings)
        matrices.check(self._setup)
        self._looks: list[Hashable] = []
        self.evaluation: Evaluation | None = None  # the latest look at the test rows
        super().__init__(
            typed.target.task,
            typed.target.classes,
            typed.target.positive,
            self._setup.default_threshold,
        )

    @property
    def setup(self) -> Setup:
        """Everything that decides an answer, as one immutable value."""
        return self._setup

    @property
    def model(self) -> Model:
        """The current model."""
        return self._setup.model

    @property
    def metric(self) -> str:
        """The current metric's name."""
        return self._setup.metric.name

    @property
    def columns(self) -> tuple[Any, ...]:
        """The columns in use as features."""
        return self._setup.columns

    @property
    def kinds(self) -> dict[Any, str]:
        """How each column was read."""
        return {name: column.kind for name, column in self._setup.data.columns.items()}

    @property
    def split(self) -> Split:
        """``.train``, ``.validation`` and ``.test``: row positions in the data as given."""
        return self._setup.split

    @property
    def title(self) -> str:
        """See ``Subject.title``."""
        seal = f" (seen {len(self._looks)}×)" if self._looks else " (sealed)"
        what = f"{self.name} → {self._setup.data.target.name}"
        return f"{what} · {self._task_text()} · {self.split}{seal * bool(len(self.split.test))}"

    @cached_property
    def _data_notes(self) -> list[str]:
        return data_notes(self._setup.data, self.split)

    @cached_property
    def _giveaways(self) -> list[Any]:
        return giveaways(self._setup.data, self.split.train)

    @property
    def notes(self) -> list[str]:
        """What was inferred, dropped or looks wrong, naming the column."""
        setup = self._setup
        used = matrices.raw_columns(setup) if setup.raw else setup.columns
        found = [giveaway_note(setup.data, c) for c in self._giveaways if c in used]
        found += column_notes(setup.data, set(used), setup.raw)
        if not setup.raw:
            encoder = matrices.encoder(setup, matrices.final_fold(setup))
            found += encoding_notes(encoder, [setup.data.columns[name] for name in used])
        if setup.chosen_metric is None and self.classes and not setup.model.probabilities:
            found.append("The model gives no probabilities, so the metric is misclassification.")
        return self._data_notes + found

    def _change(self, **settings: Any) -> bool:
        if not settings:  # only the threshold moves, which must cost nothing
            return False
        old, new = self._setup, self._setup.changed(**settings)
        matrices.check(new)
        if new.metric != old.metric and "target_error" not in settings:
            new = replace(new, target_error=None)  # it was in the old metric's units
        self._setup = new
        if new.default_threshold != old.default_threshold:
            self._threshold = new.default_threshold
        return new != old

    def fit(self) -> Fit:
        """The model fitted on the training rows: ``.predict(rows)``, ``.coefficients``."""
        return fit(self._setup)

    def learning_curve(
        self,
        sizes: Sequence[int] | None = None,
        repeats: int | None = None,
        validation: str = "all",
        *,
        shuffle: bool = True,
    ) -> LearningCurve:
        """Training and validation error against the number of training rows.

        Parameters
        ----------
        sizes : numbers of rows. Default: a log scale up to the whole training split.
        repeats : random subsets of each size. Default: 50, or fewer for large or slow work.
        validation : "all" scores every validation row; "matched", as many as were fitted.
        shuffle : False takes the first rows as they stand.
        """
        return learning_curve(self._setup, sizes, repeats, validation, shuffle)

    def sweep(self, **grid: Any) -> Sweep:
        """Errors for every combination of settings, as in ``sweep(degree=[1, 2], lam=[0, 1])``."""
        return sweep(self._setup, grid)

    def diagnose(self) -> Diagnosis:
        """High bias, high variance, both, a good fit, or inconclusive, and why."""
        return diagnose(self._setup)

    def try_remedies(self) -> Remedies:
        """Run each classic remedy, and list them by measured effect. Each has ``apply()``."""
        return try_remedies(self._setup).bound(self.update)

    def decompose(self, repeats: int | None = None) -> Decomposition:
        """For regression: bias², variance and noise over fits on resampled rows."""
        return decompose(self._setup, repeats)

    def predictions(self) -> Predictions:
        """Predictions for the validation rows; with folds, out of fold."""
        return predictions(self._setup).at(self.threshold, self.positive)

    def evaluate(self) -> Evaluation:
        """Score the current model and threshold on the test rows. Every look is counted."""
        setup, threshold = self._setup, self.threshold
        result = evaluate(setup, threshold)
        self._looks.append((setup.fit_key(), threshold))
        self.evaluation = replace(result, looks=len(self._looks), tuned=len(set(self._looks)) > 1)
        self.notify()
        return self.evaluation

    @property
    def changed_since_look(self) -> bool:
        """Whether ``evaluation`` describes an earlier model or threshold."""
        return bool(self._looks) and self._looks[-1] != (self._setup.fit_key(), self.threshold)

    def report(self, path: str | os.PathLike[str]) -> Path:
        """Write one self-contained HTML page. It shows a test score only if you have evaluated."""
        from diagwidgets.report import write_report

        return Path(write_report(self, path))

    def _rows_at(self, positions: list[int]) -> pd.DataFrame:
        data = self._setup.data
        frame = data.table.frame.iloc[positions]
        if data.target_column is not None:
            return frame
        return with_target(frame, data.target.y[positions], self.classes)

    def __repr__(self) -> str:
        return f"{self.title} · {self.model!r}"


def _ignored(ignore: Any, dataset: Dataset | None, target: Any) -> list[Any]:
    names = [] if ignore is None else [ignore] if np.isscalar(ignore) else list(ignore)
    if dataset is None:
        return names
    # A set ignores the columns that describe its answer: to predict one is to give up the answer.
    swapped = isinstance(target, str) and target in dataset.ignore
    return [*names, *dataset.ignore, *([dataset.target] if swapped else [])]
