"""The target: which task it poses, its classes, and which class is positive."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from diagwidgets import wording
from diagwidgets.arrays import Array, Bools, Floats
from diagwidgets.data.columns.column import type_column
from diagwidgets.data.columns.labels import code_labels, find_labels, tidy
from diagwidgets.data.errors import DataError
from diagwidgets.data.limits import check_size

TASKS = ("regression", "binary", "multiclass")
_LARGEST = 1e60  # intervals take the variance of squared errors, which is a fourth power
_NO_LABEL = ("NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "?")  # "None" is a class
_CLASS_NAME = re.compile(r"(?i)(^|[ _.-])(class|category|cluster|label|species|type)(_?id)?$")


@dataclass(frozen=True, eq=False)
class Target:
    """What is predicted.

    ``y`` holds floats for regression, else positions in ``classes``; for a binary task the
    positive class is 1. ``known`` is False where the target is missing.
    """

    name: str
    task: str
    y: Array
    known: Bools
    classes: tuple[Any, ...] = ()
    positive: Any = None
    notes: tuple[str, ...] = ()


def read_target(
    values: pd.Series, task: str | None, positive: Any, classify: bool | None = None
) -> Target:
    """Type the target. ``classify`` is what the model can do, which settles a doubtful case."""
    if task is not None and task not in TASKS:
        raise ValueError(f"Unknown task {task!r}. {wording.choices(task, TASKS)}")
    name = "y" if values.name is None else str(values.name)
    values = values.rename(name)
    column = type_column(values.rename("y"))
    numeric = column.kind == "number"
    if column.kind == "date" and task in (None, "regression"):
        raise DataError(f"The target {name!r} holds dates. Predict a duration in days instead.")
    notes = [note.replace("'y'", repr(name), 1) for note in column.notes] if numeric else []
    if task is not None or positive is not None:
        classify = task != "regression"
    elif not numeric:
        classify = True
    elif classify is None:
        classify = looks_like_classes(column.values, bool(_CLASS_NAME.search(name)))
    if classify:
        labels = pd.Series(column.values, name=name) if numeric else values
        return _classes(labels, task, positive, notes)
    if positive is not None:
        raise ValueError("positive= names a class, but the task is regression. Drop one of them.")
    y = column.values if numeric else type_column(values, "number").values
    present = y[~np.isnan(y)]
    if len(present) and present.min() == present.max():
        only = wording.listing([tidy(present[0])])
        raise DataError(f"The target {name!r} holds only {only}, so there is nothing to predict.")
    if len(huge := np.flatnonzero(np.abs(y) > _LARGEST)):
        raise DataError(
            f"The target {name!r} is {wording.number(y[huge[0]])} in row {huge[0]:,}, which is too "
            "large to square and sum. Correct it, or use larger units."
        )
    if task is None and (levels := _whole_levels(present)) and len(present) >= 5 * levels:
        notes.append(
            f"{name!r} is read as a quantity; for {levels} classes, pass task='multiclass'."
        )
    return Target(name, "regression", y, ~np.isnan(y), notes=tuple(notes))


def natural_positive(classes: tuple[Any, ...]) -> Any:
    """1 or True where the labels are 0/1, ±1 or booleans, even as text; else None."""
    spelled = {label.casefold(): label for label in classes if isinstance(label, str)}
    for no, yes in ("0", "1"), ("false", "true"):
        if len(classes) == 2 and spelled.keys() == {no, yes}:
            return spelled[yes]
    if set(classes) <= {0, 1} or set(classes) <= {-1, 1}:
        return True if any(isinstance(label, bool) for label in classes) else 1
    return None


def find_class(label: Any, classes: tuple[Any, ...]) -> int:
    """The position of ``label`` among the classes."""
    position = int(find_labels([label], classes)[0])
    if position < 0:
        raise DataError(f"There is no class {label!r}. Choose from {wording.listing(classes, 12)}.")
    return position


def looks_like_classes(y: Floats, named_so: bool = False) -> bool:
    """Two values, or a short run of whole numbers that each come up several times.

    Under a name such as "class", they need not be a run.
    """
    y = y[~np.isnan(y)]
    if len(np.unique(y[:200])) > (100 if named_so else 20):
        return False
    distinct, counts = np.unique(y, return_counts=True)
    if len(distinct) <= 2:
        return len(distinct) == 2
    if (distinct % 1 != 0).any() or len(y) < 5 * len(distinct):
        return False
    run = distinct[0] in (-1, 0, 1) and (np.diff(distinct) == 1).all() and len(distinct) <= 12
    # A count, of visits say, thins out towards its highest value.
    tapers = (
        len(counts) >= 5
        and counts[-1] < 10
        and counts[-2:].sum() < 0.1 * len(y)
        and counts[-2] <= counts[-3]
    )
    return named_so or bool(run and not tapers)


def _whole_levels(y: Floats) -> int:
    """How many values there are, if they are 3 to 12 whole numbers; else 0."""
    distinct = np.unique(y if len(np.unique(y[:200])) <= 12 else y[:200])
    return len(distinct) if 3 <= len(distinct) <= 12 and not (distinct % 1).any() else 0


def _written_gaps(classes: tuple[Any, ...], positive: Any) -> list[Any]:
    """The labels that stand for no label, as R's "NA" does. Beside "EU" and "APAC" it is a code."""
    gaps = [c for c in classes if str(c).strip() in _NO_LABEL and c != positive]
    rest = {str(c) for c in classes if c not in gaps}
    answers = rest in ({"YES", "NO"}, {"TRUE", "FALSE"}, {"MALE", "FEMALE"})
    if not answers and any(re.fullmatch("[A-Z]{2,5}", label) for label in rest):
        gaps = [c for c in gaps if c != "NA"]
    return gaps if len(rest) >= 2 else []


def _classes(values: pd.Series, task: str | None, positive: Any, notes: list[str]) -> Target:
    name = str(values.name)
    codes, classes, merged = code_labels(values)
    notes += merged
    if gaps := _written_gaps(classes, positive):
        notes.append(
            f"In {name!r}, {wording.listing(gaps)} is read as no value. If a class, rename it."
        )
        unknown = np.isin(codes, find_labels(gaps, classes))
        codes, classes, _ = code_labels(values.mask(unknown))
    known = codes >= 0
    if len(classes) < 2:
        held = f"only {wording.listing(classes)}" if classes else "no values"
        raise DataError(f"The target {name!r} holds {held}. It needs at least two classes.")
    remedy = "If it is a quantity, pass task='regression'; else merge the rare classes."
    check_size("classes", len(classes), f"The target {name!r}", remedy)
    if task == "binary" and len(classes) > 2 and positive is None:
        raise DataError(
            f"The target {name!r} has {len(classes)} classes: {wording.listing(classes)}. "
            "Pass positive= to take one against the rest, or task='multiclass'."
        )
    binary = task == "binary" or len(classes) == 2
    if positive is None:
        positive = natural_positive(classes)
    if positive is None:
        counts = np.bincount(codes[known])
        positive = classes[len(classes) - 1 - int(np.argmin(counts[::-1]))]  # ties: the last
        if binary:
            notes.append(f"The positive class of {name!r} is the rarer, {positive!r}.")
    index = find_class(positive, classes)
    positive = classes[index]
    if binary:
        other = classes[1 - index] if len(classes) == 2 else f"not {positive}"
        y = (codes == index).astype(np.intp)
        return Target(name, "binary", y, known, (other, positive), positive, tuple(notes))
    if task is None and values.dtype.kind == "f":
        notes.append(
            f"{name!r} is read as {len(classes)} classes; for a quantity, pass task='regression'."
        )
    return Target(name, "multiclass", codes, known, classes, positive, tuple(notes))
