"""True values and scores made elsewhere, checked, paired and typed."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from diagwidgets import wording
from diagwidgets.arrays import Floats
from diagwidgets.data.columns.column import type_column
from diagwidgets.data.columns.labels import code_labels, find_labels, tidy
from diagwidgets.data.data import code_groups, read_weights
from diagwidgets.data.errors import DataError
from diagwidgets.data.limits import LIMITS
from diagwidgets.data.table import as_array, as_table, one_per_row
from diagwidgets.data.target import TASKS, find_class, looks_like_classes, natural_positive

_ROUNDING = 1e-6  # how far outside 0 to 1 a probability may stray, as a sum in float32 does


def read_predictions(
    y_true: Any,
    scores: Any,
    rows: Any,
    positive: Any,
    task: str | None,
    weights: Any,
    groups: Any,
    classes: Sequence[Any] | None,
) -> dict[str, Any]:
    """The fields of a Predictions, from its arguments."""
    if task is not None and task not in TASKS:
        raise ValueError(f"Unknown task {task!r}. {wording.choices(task, TASKS)}")
    if task == "regression" and positive is not None:
        raise ValueError("positive= names a class, but the task is regression. Drop one of them.")
    if np.isscalar(y_true) or not hasattr(y_true, "__len__") or len(y_true) == 0:
        raise DataError("y_true is empty, or no list. Give one true value per row.")
    table = None if rows is None else as_table(rows)
    if table is not None and len(table) != len(y_true):
        raise DataError(f"There are {len(table):,} rows but {len(y_true):,} values in y_true.")
    labelled = [a for a in (rows, y_true, scores) if isinstance(a, pd.Series | pd.DataFrame)]
    index = labelled[0].index if labelled else len(y_true)
    frame = pd.DataFrame(index=index) if labelled else None
    if table is not None:
        frame = table.frame.set_axis(index) if labelled else table.frame

    truth = one_per_row(y_true, index, "y_true").rename("y_true")
    scores = scores if isinstance(scores, pd.Series | pd.DataFrame) else as_array(scores)
    if task != "regression" and (votes := _votes(truth, scores, index)) is not None:
        scores, classes = votes, None
    values, named = _read_scores(scores, index)
    weights = None if weights is None else read_weights(one_per_row(weights, index, "weights"))
    groups = None if groups is None else code_groups(one_per_row(groups, index, "groups"))
    known = truth.notna().to_numpy()
    keep = known if weights is None else known & (weights > 0)
    if not keep.any():
        raise DataError("No row has both a true value and a weight above 0.")
    kept, notes = None, []
    if not keep.all():
        kept = np.flatnonzero(keep)
        truth, values = truth.iloc[kept], values[kept]
        weights, groups = (None if a is None else a[kept] for a in (weights, groups))
        frame = None if frame is None else frame.iloc[kept]
    if not known.all():
        notes.append(f"{wording.count(int((~known).sum()), 'row')} with no true value left out.")

    low, high = values.min(), values.max()
    if not np.isfinite([low, high]).all():
        bad = ~np.isfinite(values.reshape(len(values), -1)).all(axis=1)
        where = wording.listing((truth.index if frame is None else frame.index)[bad])
        raise DataError(f"The scores are NaN or infinite in rows {where}. Mend or drop them.")
    if task == "regression" or (
        task is None and positive is None and _is_regression(truth, values)
    ):
        read = _read_quantity(truth, values)
    else:
        read = _read_classes(truth, values, positive, task, classes, named, notes)
    unsigned, within = low >= -_ROUNDING * high, high <= 1 + _ROUNDING
    threshold = 0.5 if unsigned and within else 0.0
    if read["task"] == "binary" and unsigned and not within:  # points or percentages
        threshold = float(np.quantile(read["scores"], 1 - read["y_true"].mean()))
        notes.append(
            "The scores are neither probabilities nor margins, so the threshold starts where as "
            "many rows are flagged as are positive."
        )
    return read | {
        "rows": frame,
        "form": "frame" if table is None else table.form,
        "weights": weights,
        "groups": groups,
        "kept": kept,
        "threshold": threshold,
        "notes": tuple(notes),
    }


def _votes(truth: pd.Series, scores: Any, index: pd.Index | int) -> pd.DataFrame | None:
    """Predicted labels as rows × classes of 0 and 1; None if these are scores or quantities."""
    if scores.ndim != 1 or len(pd.unique(scores[:1000])) > LIMITS["classes"]:
        return None
    series = one_per_row(scores, index, "the scores")
    codes, said, _ = code_labels(series)
    if set(said) <= {-1, 0, 1} and truth.nunique() <= 2:
        return None  # these point to the positive class, whichever that is
    labels = code_labels(truth)[1]
    numeric = not any(isinstance(label, str) for label in labels)
    found = find_labels(said, labels)
    if (codes < 0).any() or (found < 0).all() or len(labels) > LIMITS["classes"]:
        return None
    if numeric and (
        (found < 0).any() or not looks_like_classes(type_column(truth, "number").values)
    ):
        return None
    # A model may predict a class that no row here has.
    labels += tuple(label for label, i in zip(said, found, strict=True) if i < 0)
    votes = np.eye(len(labels))[find_labels(said, labels)[codes]]
    return pd.DataFrame(votes, truth.index, pd.Index(labels, dtype=object))


def _read_scores(scores: Any, index: pd.Index | int) -> tuple[Floats, list[Any]]:
    """The scores as floats, and the names of their columns if they have any."""
    if scores.ndim == 2 and scores.shape[1] > 1:
        named = isinstance(scores, pd.DataFrame)
        columns = [c for _, c in scores.items()] if named else list(scores.T)
        table = np.column_stack([_read_scores(column, index)[0] for column in columns])
        return table, list(scores.columns) if named else []
    series = one_per_row(scores, index, "the scores")
    try:
        return _as_floats(series), []
    except (TypeError, ValueError) as error:
        raise DataError(
            f"The scores must be numbers; got {wording.listing(series.unique(), 3)}. "
            "Pass what predict_proba, decision_function or predict gives."
        ) from error


def _as_floats(series: pd.Series) -> Floats:
    plain = isinstance(series.dtype, np.dtype) and series.dtype.kind != "O"
    return np.asarray(series.to_numpy(float) if plain else series.to_numpy(float, na_value=np.nan))


def _read_quantity(truth: pd.Series, scores: Floats) -> dict[str, Any]:
    if scores.ndim > 1:
        raise DataError(f"Regression needs one prediction per row; got shape {scores.shape}.")
    values = type_column(truth, "number").values
    if len(bad := np.flatnonzero(np.isnan(values))):
        raise DataError(f"y_true is no finite number in rows {wording.listing(bad)}. Drop them.")
    return {
        "task": "regression",
        "y_true": values,
        "scores": scores,
        "classes": (),
        "positive": None,
    }


def _is_regression(truth: pd.Series, scores: Floats) -> bool:
    """Whether these are more than two numbers, and no short run of classes with their scores."""
    truth = truth.infer_objects()
    if scores.ndim > 1 or truth.dtype.kind not in "iuf":
        return False
    y = truth.to_numpy(getattr(truth.dtype, "numpy_dtype", None))
    if ((y == y.min()) | (y == y.max())).all():
        return False
    probabilities = scores.min() >= -_ROUNDING and scores.max() <= 1 + _ROUNDING
    return not (looks_like_classes(y.astype(float)) and (probabilities or np.isin(scores, y).all()))


def _read_classes(
    truth: pd.Series,
    scores: Floats,
    positive: Any,
    task: str | None,
    classes: Sequence[Any] | None,
    named: list[Any],
    notes: list[str],
) -> dict[str, Any]:
    codes, labels, merged = code_labels(truth)
    notes += merged
    if (codes < 0).any():
        raise DataError(f"y_true is blank in rows {wording.listing(np.flatnonzero(codes < 0))}.")
    if positive is None and (positive := natural_positive(labels)) is not None and scores.ndim == 2:
        positive = positive if scores.shape[1] == 2 else None
    if len(labels) == 1 and positive is not None and find_labels([positive], labels)[0] < 0:
        labels = (*labels, positive)  # no row is positive, which is allowed
    if scores.ndim == 2:
        order = _column_labels(labels, scores.shape[1], classes, named)
        codes, labels = find_labels(labels, order)[codes], order
        if len(labels) > 2 and task != "binary":
            counts = np.bincount(codes, minlength=len(labels))
            rarest = labels[int(np.where(counts > 0, counts, len(codes) + 1).argmin())]
            positive = labels[find_class(rarest if positive is None else positive, labels)]
            return {
                "task": "multiclass",
                "y_true": codes,
                "scores": scores,
                "classes": labels,
                "positive": positive,
            }
    elif task == "multiclass" or (len(labels) > 2 and positive is None):
        raise DataError(
            f"y_true has {len(labels)} classes, but there is one score per row. Pass rows × "
            "classes scores, or positive= for the class that they score, or task='regression'."
        )
    if positive is None:
        raise DataError(
            f"The labels are {wording.listing(labels)}, and nothing says which way the scores "
            "point. Pass positive= with the label that high scores stand for."
        )
    index = find_class(positive, labels)
    other = labels[1 - index] if len(labels) == 2 else f"not {labels[index]}"
    return {
        "task": "binary",
        "y_true": (codes == index).view(np.int8),
        "scores": scores if scores.ndim == 1 else scores[:, index].copy(),
        "classes": (other, labels[index]),
        "positive": labels[index],
    }


def _column_labels(
    labels: tuple[Any, ...], width: int, classes: Sequence[Any] | None, named: list[Any]
) -> tuple[Any, ...]:
    """The label that each column of scores stands for."""
    if classes is not None:
        order = tuple(map(tidy, classes))
    elif named and (find_labels(labels, named) >= 0).all():
        order = tuple(named)
    elif labels == (1,):
        order = (0, 1)
    else:  # as in scikit-learn, where "Zebra" comes before "ant"
        order = tuple(sorted(labels, key=lambda label: (isinstance(label, str), label)))
    if len(set(order)) != width or len(order) != width or (find_labels(labels, order) < 0).any():
        raise DataError(
            f"The scores have {width} columns, but y_true holds {wording.listing(labels)}. "
            "Pass classes= with the label of each column."
        )
    return order
