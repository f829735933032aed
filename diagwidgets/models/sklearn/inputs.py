"""Our matrix, or the user's own columns, in the form that one fit of an estimator is given them."""

from typing import Any

import numpy as np
import pandas as pd

from diagwidgets.arrays import Floats, Matrix
from diagwidgets.data.limits import check_size
from diagwidgets.models.level_means import LevelMeans
from diagwidgets.models.problem import Problem
from diagwidgets.models.sklearn.inspection import is_pipeline, params_of, tags_of
from diagwidgets.models.sklearn.libraries import library_of
from diagwidgets.models.solvers.batch import Batch

_CATEGORICAL = ("categorical_features", "categorical_feature", "cat_features", "text_features")


class Inputs:
    """The user's own columns, untouched. Each call gives a copy, which an estimator may change."""

    scaled = 0  # how many columns were standardised

    def learn(self, problem: Problem) -> Matrix:
        """Learn what is needed from the training rows, and give those rows."""
        return self(problem.x)

    def __call__(self, x: Matrix) -> Matrix:
        return x.copy()


class Unnamed(Inputs):
    """The user's own columns as an array, for a model that was trained on one."""

    def __call__(self, x: Matrix) -> Matrix:
        return x.to_numpy(copy=True) if isinstance(x, pd.DataFrame) else x.copy()


class Categories(Inputs):
    """The user's own columns, for a booster that takes labels as they are, but only in one type."""

    def __init__(self, estimator: Any) -> None:
        self.as_text = library_of(estimator) == "catboost"
        self.types: dict[Any, pd.CategoricalDtype] = {}

    def learn(self, problem: Problem) -> Matrix:
        if isinstance(problem.x, pd.DataFrame):
            self.types = {
                name: pd.CategoricalDtype(pd.Categorical(values.astype(object)).categories)
                for name, values in problem.x.items()
                if values.dtype.kind == "O"
            }
        return self(problem.x)

    def __call__(self, x: Matrix) -> Matrix:
        x = x.copy()
        for name, dtype in self.types.items():
            values = x[name].astype(object)
            if self.as_text:
                x[name] = values.where(values.notna(), "").map(str)
            else:
                x[name] = values.where(values.isin(dtype.categories)).astype(dtype)
        return x


class Standardised(Inputs):
    """The encoded matrix: numbers standardised by the fit's own rows, and codes as mean targets."""

    def __init__(self, estimator: Any) -> None:
        tags = tags_of(estimator)
        self.dense = tags is not None and not tags.input_tags.sparse
        self.positive = tags is not None and tags.input_tags.positive_only  # as MultinomialNB

    def learn(self, problem: Problem) -> Matrix:
        x, weights = problem.x, problem.weights
        self.coded = slice(problem.scaled, problem.scaled + len(problem.levels))
        self.scaled, self.means = problem.scaled + len(problem.levels) * problem.outputs, []
        if problem.levels:
            targets = problem.targets(np.arange(len(problem.y))[None])[0]
            learned = [
                LevelMeans.learn(column, levels, targets, problem.seed, weights)
                for column, levels in zip(self._codes(x), problem.levels, strict=True)
            ]
            self.means = [means for means, _ in learned]
            x = self._with_means(x, [own for _, own in learned])
        if self.scaled:
            numeric = _dense(x[:, : self.scaled])
            batch = Batch(numeric[None], self.scaled, None if weights is None else weights[None])
            self.mean, self.factor, self.floor = batch.mean[0], batch.factor[0], -np.inf
            if self.positive:
                self.mean, self.floor = numeric.min(axis=0), 0.0
        return self._standardised(x)

    def __call__(self, x: Matrix) -> Matrix:
        if self.means:
            x = self._with_means(x, [m(c) for m, c in zip(self.means, self._codes(x), strict=True)])
        return self._standardised(x)

    def _codes(self, x: Matrix) -> Floats:
        return np.asarray(_dense(x[:, self.coded]).T)

    def _with_means(self, x: Matrix, means: list[Floats]) -> Matrix:
        """x with its columns of codes replaced."""
        numeric = np.hstack([_dense(x[:, : self.coded.start]), *means])
        return _beside(numeric, x[:, self.coded.stop :])

    def _standardised(self, x: Matrix) -> Matrix:
        if self.dense and hasattr(x, "toarray"):
            subject = "The dense matrix that this estimator needs"
            check_size("cells", x.shape[0] * x.shape[1], subject, "Use a smaller vocabulary.")
            x = x.toarray()
        if not self.scaled:
            return x.copy()
        z = np.maximum((_dense(x[:, : self.scaled]) - self.mean) * self.factor, self.floor)
        return _beside(z, x[:, self.scaled :])


def inputs_for(estimator: Any, raw: bool) -> Inputs:
    """What prepares the rows for a new fit of this estimator."""
    if not raw:
        return Standardised(estimator)
    bare = getattr(estimator, "estimator", estimator)  # a search wraps it
    return Categories(bare) if library_of(bare) else Inputs()


def wants_own_columns(estimator: Any) -> bool:
    """Whether it encodes columns itself, or refers to some, so that ours would be no use to it."""
    params = params_of(estimator)
    if picked_columns(params) or any(map(is_pipeline, (estimator, *params.values()))):
        return True
    native = any(value is True for name, value in params.items() if "enable_categorical" in name)
    return native or bool((tags := tags_of(estimator)) and tags.input_tags.string)


def picked_columns(params: dict[str, Any]) -> list[Any]:
    """The names and positions by which the parameters refer to columns."""
    picks: list[Any] = []
    for name, value in params.items():
        if name.endswith("transformers"):
            chosen = [step[2] for step in value if not callable(step[2])]
            picks += [pick for columns in chosen for pick in np.atleast_1d(columns).tolist()]
        elif name.endswith(_CATEGORICAL) and not isinstance(value, str):
            picks += list(value) if np.iterable(value) else []
        elif name.endswith(("monotonic_cst", "monotone_constraints")) and isinstance(value, dict):
            picks += list(value)
    return picks


def _dense(x: Matrix) -> Matrix:
    return x if isinstance(x, np.ndarray) else x.toarray()


def _beside(numeric: Floats, rest: Matrix) -> Matrix:
    if isinstance(rest, np.ndarray):
        return np.hstack([numeric, rest])
    from scipy.sparse import csr_array, hstack

    return hstack([csr_array(numeric), rest], format="csr")
