"""True values beside a model's scores: what the dial, the table and slices work from."""

import copy
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from diagwidgets import wording
from diagwidgets.arrays import Array, Bools, Floats, Ints, ReadOnly, quantile, some
from diagwidgets.data.columns.column import Column
from diagwidgets.data.data import describing_columns
from diagwidgets.data.scores import read_predictions
from diagwidgets.data.table import Table
from diagwidgets.data.target import find_class
from diagwidgets.diagnostics.own_predictions import own_predictions
from diagwidgets.diagnostics.slices.search import Slices, find_slices
from diagwidgets.diagnostics.thresholds.calibration import Calibration, calibration
from diagwidgets.diagnostics.thresholds.curve import ThresholdCurve
from diagwidgets.evaluation.fit import scored
from diagwidgets.evaluation.metrics import Metric, predicted_class
from diagwidgets.evaluation.setup import Setup, cached

LARGE_SHARE = 0.15  # in regression, the rows with the largest residuals count as the errors


@dataclass(frozen=True, eq=False, repr=False, init=False)
class Predictions(ReadOnly):
    """Any model's output on rows that it was not trained on.

    Parameters
    ----------
    y_true : array-like of shape (rows,)
        The true values. Rows with none are left out.
    scores : array-like of shape (rows,) or (rows, classes)
        Predicted values or labels; or probabilities or margins for the positive class; or a
        column for each class, in the order of ``classes``.
    rows : table, optional
        The rows themselves, in any form that an Experiment takes, for slices and the table.
    positive : label, optional
        The positive class. Needed unless the labels are 0/1, ±1 or booleans.
    task : {"regression", "binary", "multiclass"}, optional
        Inferred if not given.
    weights : array-like of shape (rows,), optional
        A weight of 0 is as if the row were absent.
    groups : array-like of shape (rows,), optional
        Rows of one group count as one observation in intervals.
    classes : sequence, optional
        The label of each column of ``scores``, such as a model's ``classes_``. By default, a
        DataFrame's column names, or else the sorted labels.

    Attributes
    ----------
    y_true : ndarray of shape (rows,)
        Floats for regression; else positions in ``classes``. Of two classes, 1 is positive.
    positions : ndarray of shape (rows,)
        Each row's position in the data as given.
    threshold : float
        The threshold at which rows count as right or wrong.

    Examples
    --------
    >>> p = dw.Predictions(["no", "no", "yes", "yes"], [0.1, 0.4, 0.35, 0.8], positive="yes")
    >>> p.wrong.tolist()
    [False, False, True, False]
    """

    y_true: Array
    scores: Floats
    rows: pd.DataFrame | None
    task: str
    classes: tuple[Any, ...]
    positive: Any
    weights: Floats | None
    groups: Ints | None
    kept: Ints | None  # each row's position in y_true as given; None if no row was left out
    threshold: float
    notes: tuple[str, ...]
    form: str = "frame"  # how ``rows`` was given: see ``Table``
    metric: Metric | None = None  # the Experiment's, in which slices are reported
    log_target: bool = False  # whether the model was fitted to the target's logarithm

    def __init__(
        self,
        y_true: Any,
        scores: Any,
        rows: Any = None,
        positive: Any = None,
        task: str | None = None,
        weights: Any = None,
        *,
        groups: Any = None,
        classes: Sequence[Any] | None = None,
    ) -> None:
        parts = read_predictions(y_true, scores, rows, positive, task, weights, groups, classes)
        vars(self).update(parts)
        self.__post_init__()

    @classmethod
    def of(cls, **parts: Any) -> Self:
        """Predictions from parts that are already checked and typed."""
        made = cls.__new__(cls)
        vars(made).update({"weights": None, "kept": None, "notes": ()} | parts)
        made.__post_init__()
        return made

    @classmethod
    def from_model(
        cls, model: Any, rows: Any, target: Any, *, positive: Any = None, **options: Any
    ) -> Self:
        """A fitted model's own predictions, on rows that it was not trained on.

        Parameters
        ----------
        model : estimator
            Fitted. It gets the columns that it was trained on, as they are.
        rows : table
            In any form that an Experiment takes.
        target : column name or array-like
            The true values.
        positive : label, optional
            The positive class. Default: 1 or True where there is one, else the rarer class.
        **options : column name or array-like
            ``weights`` and ``groups``.

        Returns
        -------
        Predictions
            At the model's own threshold.

        Examples
        --------
        >>> from sklearn.tree import DecisionTreeClassifier
        >>> tree = DecisionTreeClassifier().fit([[1], [2], [8], [9]], ["no", "no", "yes", "yes"])
        >>> dw.Predictions.from_model(tree, [[0], [3], [7]], ["no", "yes", "yes"]).wrong.tolist()
        [False, True, False]
        """
        arguments, threshold, caveat = own_predictions(model, rows, target, positive, options)
        made = cls(**arguments)
        vars(made).update(threshold=threshold, notes=made.notes + (caveat,) * bool(caveat))
        return made

    def at(self, threshold: float, positive: Any = None) -> Self:
        """The same predictions, judged at another threshold.

        Parameters
        ----------
        threshold : float
            A row is predicted positive when its score is at least this.
        positive : label, optional
            Among more than two classes, the one to set against the rest.

        Returns
        -------
        Predictions
            A copy; these stay as they are.

        Examples
        --------
        >>> p = dw.Predictions([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8])
        >>> p.at(0.3).predicted.tolist()
        [0, 1, 1, 1]
        """
        made = copy.copy(self)
        vars(made).update(threshold=threshold)
        if self.task == "multiclass" and positive is not None:
            vars(made).update(positive=self.classes[find_class(positive, self.classes)])
        return made

    def __len__(self) -> int:
        return len(self.y_true)

    @cached_property
    def positions(self) -> Ints:
        """Each row's position in the data as given."""
        return np.arange(len(self)) if self.kept is None else self.kept

    @cached_property
    def columns(self) -> Mapping[Any, Column]:
        """The typed columns of ``rows``."""
        return {} if self.rows is None else describing_columns(Table(self.rows, self.form))

    @property
    def predicted(self) -> Array:
        """The predicted value, or the position of the predicted class."""
        if self.task == "regression":
            return self.scores
        return predicted_class(self.y_true, self.scores, self.threshold)

    @property
    def loss(self) -> Floats:
        """Each row's squared residual, or 1 for a mistake and 0 otherwise."""
        miss = self.predicted - self.y_true
        return np.asarray(miss**2 if self.task == "regression" else miss != 0, dtype=float)

    @property
    def wrong(self) -> Bools:
        """The mistakes; for regression, the 15% of rows with the largest residuals."""
        loss = self.loss
        return loss > (
            quantile(loss, 1 - LARGE_SHARE, self.weights) if self.task == "regression" else 0
        )

    @property
    def badness(self) -> Floats:
        """How far each row is from right, for listing the worst first."""
        if self.task == "multiclass":
            return np.asarray(
                self.scores.max(axis=1) - self.scores[np.arange(len(self)), self.y_true]
            )
        if self.task == "binary":
            return np.asarray((self.scores - self.threshold) * (1 - 2 * self.y_true))
        return np.asarray(np.abs(self.scores - self.y_true))

    def thresholds(self, positive: Any = None) -> ThresholdCurve:
        """Precision and recall at every threshold.

        Parameters
        ----------
        positive : label, optional
            Among more than two classes, the one to set against the rest.

        Returns
        -------
        ThresholdCurve

        Examples
        --------
        >>> p = dw.Predictions([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8])
        >>> p.thresholds().roc_auc
        0.75
        """
        if self.task == "regression":
            raise ValueError(
                "Thresholds need a classifier's scores, and this is regression. "
                "If the target holds classes, pass task= or positive=."
            )
        index = find_class(self.positive if positive is None else positive, self.classes)
        if self.task == "binary" and index == 0:
            raise ValueError(
                f"These scores are for {self.positive!r}; pass positive= with the data."
            )
        scores = self.scores if self.task == "binary" else self.scores[:, index]
        return ThresholdCurve(self.y_true == index, scores, self.weights, self.groups)

    def calibration(self, positive: Any = None) -> Calibration:
        """Whether the probabilities come true, bin by bin, and the Brier score.

        Parameters
        ----------
        positive : label, optional
            Among more than two classes, the one to set against the rest.

        Returns
        -------
        Calibration

        Examples
        --------
        >>> p = dw.Predictions([0, 0, 1, 1], [0.0, 0.5, 0.5, 1.0])
        >>> p.calibration().brier
        0.125
        """
        curve = self.thresholds(positive)
        return calibration(curve.is_positive, curve.scores, self.weights, self.groups)

    def slices(self, most: int = 8) -> Slices:
        """Rules of one or two conditions under which errors are more common than chance allows.

        Parameters
        ----------
        most : int, default 8
            The most slices to return.

        Returns
        -------
        Slices
            The strongest first; empty when the errors look random.

        Examples
        --------
        >>> ages = list(range(100))
        >>> said = [int(age >= 80) for age in ages]  # the truth is 0, so these are the mistakes
        >>> p = dw.Predictions([0] * 100, said, {"age": ages}, task="binary")
        >>> p.slices()[0].rule
        'age ≥ 80'
        """
        return find_slices(self, most)

    def to_frame(self) -> pd.DataFrame:
        """The true value, the prediction and the scores, under the user's own index.

        Returns
        -------
        DataFrame
            ``actual``, ``predicted`` and, for classes, the scores.

        Examples
        --------
        >>> p = dw.Predictions([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8])
        >>> p.to_frame()["predicted"].tolist()
        [0, 0, 0, 1]
        """
        frame = pd.DataFrame(index=self.positions if self.rows is None else self.rows.index)
        if self.task == "regression":
            return frame.assign(actual=self.y_true, predicted=self.scores)
        labels = pd.Series(self.classes).to_numpy()
        frame = frame.assign(actual=labels[self.y_true], predicted=labels[self.predicted])
        if self.task == "binary":
            return frame.assign(score=self.scores)
        return frame.assign(**{f"score {c}": self.scores[:, i] for i, c in enumerate(self.classes)})

    def __repr__(self) -> str:
        rows = wording.count(len(self), "row")
        loss = float(np.average(self.loss, weights=self.weights))
        if self.task == "regression":
            return (
                f"Predictions for {rows}, with root mean squared error {wording.number(loss**0.5)}."
            )
        at = (
            f" at threshold {self.thresholds().written(self.threshold)}"
            if self.task == "binary"
            else ""
        )
        return f"Predictions for {rows}, {wording.percent(loss)} of them wrong{at}."


@cached(Setup.score_key)
def predictions(setup: Setup) -> Predictions:
    """The validation rows' predictions; out of fold, with folds."""
    found = scored(setup)
    return predictions_of(setup, found.rows, found.scores, found.caveat)


def predictions_of(setup: Setup, rows: Ints, scores: Floats, note: str = "") -> Predictions:
    """Some of the data's rows, with scores for them."""
    data = setup.data
    frame = data.table.frame.iloc[rows]
    return Predictions.of(
        y_true=data.target.y[rows],
        scores=scores,
        rows=frame.drop(columns=[] if data.target_column is None else [data.target_column]),
        task=data.target.task,
        classes=data.target.classes,
        positive=data.target.positive,
        weights=some(data.weights, rows),
        groups=data.strata(rows)[1],
        threshold=setup.default_threshold,
        metric=setup.metric,
        log_target=setup.log_target,
        notes=(note,) * bool(note),
        positions=rows,
        columns={name: column.take(rows) for name, column in data.columns.items()},
    )
