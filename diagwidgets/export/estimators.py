"""An Experiment's model as a scikit-learn estimator on raw rows."""

from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from diagwidgets.arrays import Array, Floats
from diagwidgets.data.table import one_per_row
from diagwidgets.data.target import Target
from diagwidgets.evaluation.setup import Setup
from diagwidgets.export.fit import Fit, fit
from diagwidgets.export.recipe import Recipe, on_every_row


class _Exported(BaseEstimator):  # type: ignore[misc]
    recipe: Recipe

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        """Learn the encoding and fit the model, from these rows alone.

        Parameters
        ----------
        X : table
            Raw rows. Columns that the model does not use are ignored.
        y : array-like of shape (rows,)
            The target, in your own labels.
        sample_weight, groups : array-like of shape (rows,), optional
            Each row's weight; and its group, for an estimator that makes splits of its own.

        Returns
        -------
        self

        Examples
        --------
        >>> cars = dw.datasets.auto_mpg().frame
        >>> dw.Experiment(cars, "mpg").export().fit(cars[:100], cars.mpg[:100]).fit_
        LinearRegression(...), fitted on 100 rows.
        """
        y = one_per_row(y, len(y), "y")
        setup = self.recipe.setup(X, y, sample_weight, groups)
        return self._holding(fit(setup), _own_labels(setup.data.target, y))

    def _holding(self, made: Fit, labels: tuple[Any, ...]) -> Self:
        self.fit_ = replace(made, setup=None)
        if (layout := made.reader.layout).given_as == "frame":
            self.feature_names_in_ = pd.Index(layout.needed, tupleize_cols=False).to_numpy(object)
        return self

    def _fitted(self) -> Fit:
        check_is_fitted(self)
        return self.fit_

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = tags.input_tags.categorical = tags.input_tags.allow_nan = True
        tags.input_tags.sparse = self.recipe.layout.sparse_width is not None
        return tags


class ExportedRegressor(RegressorMixin, _Exported):  # type: ignore[misc]
    """A regressor on raw rows, from ``Experiment.export``.

    Parameters
    ----------
    recipe : Recipe
        The model, and how its columns are read.

    Examples
    --------
    >>> cars = dw.datasets.auto_mpg().frame
    >>> dw.Experiment(cars, "mpg").export().score(cars, cars.mpg) > 0.8
    True
    """

    def __init__(self, recipe: Recipe) -> None:
        self.recipe = recipe

    def predict(self, X: Any) -> Floats:
        """The predicted value of each raw row."""
        return self._fitted().predict(X)


class ExportedClassifier(ClassifierMixin, _Exported):  # type: ignore[misc]
    """A classifier on raw rows, from ``Experiment.export``.

    Parameters
    ----------
    recipe : Recipe
        The model, and how its columns are read.
    threshold : float
        Of two classes, a row is of the positive one when that one's score is at least this.

    Attributes
    ----------
    classes_ : ndarray
        Your own labels, sorted, as are the columns of ``predict_proba``.

    Examples
    --------
    >>> exp = dw.Experiment(dw.datasets.shapes())
    >>> exp.update(threshold=0.2)
    >>> exp.export().threshold
    0.2
    """

    def __init__(self, recipe: Recipe, threshold: float) -> None:
        self.recipe, self.threshold = recipe, threshold

    def _holding(self, made: Fit, labels: tuple[Any, ...]) -> Self:
        mixed = len({isinstance(label, str) for label in labels}) > 1  # as are 3 and "not 3"
        self.labels_ = pd.Series(labels).to_numpy()  # in the order of the fit's classes
        self.order_ = np.argsort(self.labels_.astype(str) if mixed else self.labels_)
        self.classes_ = self.labels_[self.order_]
        return super()._holding(made, labels)

    def predict(self, X: Any) -> Array:
        """The label of each raw row, at the threshold."""
        positions = self._fitted().positions(X, self.threshold)
        return np.asarray(self.labels_[positions])

    @available_if(lambda self: self.recipe.model.probabilities)  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Any) -> Floats:
        """rows × classes probabilities, in the order of ``classes_``."""
        scores = self._fitted().predict(X)
        table = scores if scores.ndim > 1 else np.column_stack([1 - scores, scores])
        return np.asarray(table[:, self.order_])

    @available_if(lambda self: not self.recipe.model.probabilities)  # type: ignore[untyped-decorator]
    def decision_function(self, X: Any) -> Floats:
        """rows × classes scores; of two classes, how far past the threshold the second is."""
        scores = self._fitted().predict(X)
        if scores.ndim > 1:
            return np.asarray(scores[:, self.order_])
        return np.asarray((scores - self.threshold) * (1 if self.order_[1] == 1 else -1))


def export(setup: Setup, threshold: float, refit: bool) -> Any:
    """A fitted estimator: on every row, or the fit that was judged."""
    data = setup.data
    given = None if data.target_column is None else data.table.frame[data.target_column]
    labels = data.target.classes if given is None else _own_labels(data.target, given)
    setup = on_every_row(setup) if refit else setup
    recipe = Recipe.of(setup, labels)
    made = ExportedClassifier(recipe, threshold) if labels else ExportedRegressor(recipe)
    return made._holding(fit(setup, threshold), labels)


def _own_labels(target: Target, given: pd.Series) -> tuple[Any, ...]:
    """Each class as the user most often wrote it. "The rest" has no label but ours."""
    found = []
    for i, label in enumerate(target.classes):
        written = given[(target.y == i) & target.known].value_counts()
        rest = i == 0 and label == f"not {target.positive}" and label not in written.index
        found.append(label if rest or written.empty else written.index.tolist()[0])
    return tuple(found)
