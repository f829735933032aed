"""True values beside a model's scores: what the dial, the table and slices work from."""

import copy
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd

from diagwidgets import wording
from diagwidgets.arrays import Array, Bools, Floats, Ints, ReadOnly
from diagwidgets.data.columns import Column, type_column
from diagwidgets.data.data import code_groups, type_columns
from diagwidgets.data.errors import DataError
from diagwidgets.data.labels import code_labels, find_labels
from diagwidgets.data.table import as_table, one_per_row
from diagwidgets.data.target import TASKS, find_class, looks_like_classes, natural_positive
from diagwidgets.diagnostics.metrics import predicted_class
from diagwidgets.diagnostics.thresholds import ThresholdCurve

if TYPE_CHECKING:
    from diagwidgets.diagnostics.slices import Slices

LARGE_SHARE = 0.15  # in regression, the rows with the largest residuals count as the errors


@dataclass(frozen=True, eq=False, repr=False, init=False)
class Predictions(ReadOnly):
    """Any model's output on rows that it was not trained on.

    Parameters
    ----------
    y_true : one true value per row. Rows with none are left out.
    scores : predictions; or probabilities or margins for the positive class; or rows × classes,
        in the order of the sorted labels (or of ``classes``, or of a DataFrame's column names).
    rows : the rows themselves, in any form that an Experiment takes, for slices and the table.
    positive : the positive label. Needed unless the labels are 0/1, ±1 or booleans.
    task : "regression", "binary" or "multiclass"; inferred if not given.
    weights : one weight per row. A weight of 0 is as if the row were absent.
    groups : rows of one group count as one observation in intervals.
    classes : the label of each column of ``scores``, such as a model's ``classes_``.

    Attributes
    ----------
    y_true : floats for regression; else positions in ``classes`` (binary: 1 is positive).
    positions : each row's position in the data as given.
    threshold : the threshold at which rows count as right or wrong.
    """

    y_true: Array
    scores: Floats
    rows: pd.DataFrame | None
    task: str
    classes: tuple[Any, ...]
    positive: Any
    weights: Floats | None
    groups: Ints | None
    kept: Ints | None  # where each row was among the arguments, if some were left out
    threshold: float
    notes: tuple[str, ...]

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
        if task is not None and task not in TASKS:
            raise ValueError(f"Unknown task {task!r}. {wording.choices(task, TASKS)}")
        if np.ndim(y_true) == 0 or len(y_true) == 0:
            raise DataError("y_true is empty. Give one true value per row.")
        table = None if rows is None else as_table(rows)
        frame = None if table is None else table.frame
        labelled = [a for a in (rows, y_true, scores) if isinstance(a, pd.Series | pd.DataFrame)]
        index = labelled[0].index if labelled else len(y_true if frame is None else frame)
        if frame is not None and len(frame) != len(y_true):
            raise DataError(f"There are {len(frame):,} rows but {len(y_true):,} values in y_true.")
        truth = one_per_row(y_true, index, "y_true").rename("y_true")
        values, named = _read_scores(scores, index)
        weights = None if weights is None else _read_weights(one_per_row(weights, index, "weights"))
        keep = truth.notna().to_numpy() & (True if weights is None else weights > 0)
        if not keep.any():
            raise DataError("No row has both a true value and a weight above 0.")
        if frame is None and labelled:
            frame = pd.DataFrame(index=index)
        groups = None if groups is None else code_groups(one_per_row(groups, index, "groups"))
        kept, notes = None, []
        if not keep.all():
            kept = np.flatnonzero(keep)
            if unknown := int(truth.isna().sum()):
                notes.append(f"{wording.count(unknown, 'row')} with no true value left out.")
            truth, values = truth.iloc[kept], values[kept]
            weights, groups = (None if a is None else a[kept] for a in (weights, groups))
            frame = None if frame is None else frame.iloc[kept]
        low, high = values.min(), values.max()
        if not np.isfinite([low, high]).all():
            bad = np.flatnonzero(~np.isfinite(values.reshape(len(values), -1)).all(axis=1))
            where = wording.listing((truth.index if labelled else np.flatnonzero(keep))[bad])
            raise DataError(f"The scores are NaN or infinite in rows {where}. Mend or drop them.")
        if task is None and positive is None and _is_regression(truth, values):
            task = "regression"
        if task == "regression":
            if values.ndim > 1:
                raise DataError(f"Regression needs one prediction per row; got {values.shape}.")
            read = {
                "y_true": _read_numbers(truth),
                "scores": values,
                "classes": (),
                "positive": None,
            }
        else:
            read = _read_classes(truth, values, positive, task, classes, named)
            task = "multiclass" if read["scores"].ndim == 2 else "binary"
        vars(self).update(read, rows=frame, task=task, weights=weights, groups=groups, kept=kept)
        vars(self).update(threshold=0.5 if low >= 0 and high <= 1 else 0.0, notes=tuple(notes))
        if table is not None and table.form == "texts":
            vars(self)["columns"] = {"text": type_column(frame["text"], "text")}  # type: ignore[index]
        self.__post_init__()

    @classmethod
    def of(cls, **parts: Any) -> Self:
        """Predictions from parts that are already checked and typed."""
        made = cls.__new__(cls)
        vars(made).update({"weights": None, "kept": None, "notes": ()} | parts)
        made.__post_init__()
        return made

    def at(self, threshold: float, positive: Any = None) -> Self:
        """The same predictions, judged at another threshold (multiclass: for another class)."""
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
        return {} if self.rows is None else type_columns(as_table(self.rows), (), {})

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
        return loss > (np.quantile(loss, 1 - LARGE_SHARE) if self.task == "regression" else 0)

    @property
    def badness(self) -> Floats:
        """How far each row is from right, for listing the worst first."""
        if self.task == "multiclass":
            return np.asarray(
                self.scores.max(axis=1) - self.scores[np.arange(len(self)), self.y_true]
            )
        if self.task == "binary":
            return (self.scores - self.threshold) * (1 - 2 * self.y_true)
        return np.abs(self.scores - self.y_true)

    def thresholds(self, positive: Any = None) -> ThresholdCurve:
        """Precision and recall at every threshold; for multiclass, of one class against the rest."""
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

    def slices(self, most: int = 8) -> "Slices":
        """Rules of one or two conditions under which errors are more common than chance allows."""
        from diagwidgets.diagnostics.slices import find_slices

        return find_slices(self, most)

    def to_frame(self) -> pd.DataFrame:
        """The true value, the prediction and the scores, under the user's own index."""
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
        at = f" at threshold {wording.number(self.threshold)}" if self.task == "binary" else ""
        return f"Predictions for {rows}, {wording.percent(loss)} of them wrong{at}."


def _read_scores(scores: Any, index: pd.Index | int) -> tuple[Floats, list[Any]]:
    """The scores as floats, and the names of their columns if they have any."""
    if np.ndim(scores) == 2 and np.shape(scores)[1] > 1:
        named = isinstance(scores, pd.DataFrame)
        columns = [c for _, c in scores.items()] if named else list(np.asarray(scores).T)
        table = np.column_stack([_read_scores(column, index)[0] for column in columns])
        return table, list(scores.columns) if named else []
    series = one_per_row(scores, index, "the scores")
    try:
        return (series.astype(float) if series.dtype != float else series).to_numpy(), []
    except (TypeError, ValueError) as error:
        raise DataError(
            f"The scores must be numbers; got {wording.listing(series.unique(), 3)}. "
            "Pass predict_proba or decision_function output, or labels compared with the positive."
        ) from error


def _read_weights(weights: pd.Series) -> Floats:
    values: Floats = pd.to_numeric(weights, errors="coerce").to_numpy(float, na_value=np.nan)
    if len(bad := np.flatnonzero(~np.isfinite(values) | (values < 0))):
        raise DataError(f"Weights must be numbers, 0 or more; see rows {wording.listing(bad)}.")
    return values


def _read_numbers(truth: pd.Series) -> Floats:
    values = type_column(truth, "number").values
    if len(bad := np.flatnonzero(np.isnan(values))):
        raise DataError(f"y_true is no finite number in rows {wording.listing(bad)}. Drop them.")
    return values


def _is_regression(truth: pd.Series, scores: Floats) -> bool:
    if scores.ndim > 1 or truth.dtype.kind not in "iuf":
        return False
    if len(np.unique(truth.iloc[:200])) <= 2 and truth.iloc[200:].nunique() <= 2:
        return bool(truth.nunique() > 2) if len(truth) < 1000 else False
    # Classes have probabilities for scores, or hard predictions; a quantity has neither.
    hard = np.isin(scores, truth.unique()).all() or (scores.min() >= 0 and scores.max() <= 1)
    return not (hard and looks_like_classes(truth.to_numpy(float)))


def _read_classes(
    truth: pd.Series,
    scores: Floats,
    positive: Any,
    task: str | None,
    classes: Sequence[Any] | None,
    named: list[Any],
) -> dict[str, Any]:
    codes, labels, _ = code_labels(truth)
    if (codes < 0).any():
        raise DataError(f"y_true is blank in rows {wording.listing(np.flatnonzero(codes < 0))}.")
    if positive is None and (positive := natural_positive(labels)) is not None and scores.ndim == 2:
        positive = positive if scores.shape[1] == 2 else None
    if len(labels) == 1 and positive is not None and find_labels([positive], labels)[0] < 0:
        labels = (*labels, positive)  # no row is positive, which is allowed
    if scores.ndim == 2:
        if classes is None and named and (find_labels(labels, named) >= 0).all():
            classes = named
        if classes is None and len(labels) == 1 and natural_positive(labels):
            classes = (0, 1)
        # scikit-learn's columns follow Python's own order of the labels.
        order = tuple(sorted(labels) if classes is None else np.asarray(classes).tolist())
        place = find_labels(labels, order)
        if len(order) != scores.shape[1] or (place < 0).any():
            raise DataError(
                f"The scores have {scores.shape[1]} columns, but y_true holds "
                f"{wording.listing(labels)}. Pass classes= with the label of each column."
            )
        codes, labels = place[codes], order
        if len(labels) > 2 and task != "binary":
            counts = np.bincount(codes, minlength=len(labels))
            rarest = labels[int(np.where(counts > 0, counts, len(codes) + 1).argmin())]
            positive = labels[find_class(rarest if positive is None else positive, labels)]
            return {"y_true": codes, "scores": scores, "classes": labels, "positive": positive}
    elif task == "multiclass" or (len(labels) > 2 and positive is None):
        raise DataError(
            f"y_true has {len(labels)} classes, but there is one score per row. Pass rows × classes "
            "scores, or positive= for the class that they score, or task='regression'."
        )
    if positive is None:
        raise DataError(
            f"The labels are {wording.listing(labels)}, and nothing says which way the scores "
            "point. Pass positive= with the label that high scores stand for."
        )
    index = find_class(positive, labels)
    other = labels[1 - index] if len(labels) == 2 else f"not {labels[index]}"
    return {
        "y_true": (codes == index).view(np.int8),
        "scores": scores if scores.ndim == 1 else scores[:, index].copy(),
        "classes": (other, labels[index]),
        "positive": labels[index],
    }
