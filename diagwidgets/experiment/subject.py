"""What widgets watch: predictions, and the threshold and tags that go with them."""

import copy
import math
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable
from numbers import Real
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from diagwidgets import wording
from diagwidgets.data.tags import Tags
from diagwidgets.data.target import find_class
from diagwidgets.diagnostics.predictions import Predictions

CHANGING = threading.RLock()  # held for the moment that it takes to validate and swap settings


class Subject(ABC):
    """The state that widgets share, so that they stay in step."""

    def __init__(
        self, task: str, classes: tuple[Any, ...], positive: Any, threshold: float
    ) -> None:
        self.task, self.classes = task, classes
        self._positive, self._threshold = positive, threshold
        self.cell: str | None = None  # "tp", "fp", "fn" or "tn": the rows that tables list
        self.tags = Tags(self._rows_at)
        self._observers: list[Callable[[], None]] = []

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_observers": []}

    @property
    def threshold(self) -> float:
        """A row is predicted positive when its score is at least this. It never causes a refit."""
        return self._threshold

    @threshold.setter
    def threshold(self, value: float) -> None:
        self.update(threshold=value)

    @property
    def positive(self) -> Any:
        """The positive class; for multiclass, the one that the dial takes against the rest."""
        return self._positive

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
        """The predictions, at the current threshold."""

    @abstractmethod
    def _rows_at(self, positions: list[int]) -> pd.DataFrame:
        """Rows of the data as given, with their targets."""

    def _change(self, **settings: Any) -> bool:
        """Validate and take any other settings; say whether anything changed."""
        if settings:
            raise TypeError(
                f"Predictions have no model, so {wording.listing(settings)} cannot be set."
            )
        return False

    def update(self, **settings: Any) -> None:
        """Change settings, then notify once. A refused update changes nothing."""
        with CHANGING:
            threshold = settings.pop("threshold", _SAME)
            if threshold is not _SAME and not (
                isinstance(threshold, Real) and not math.isnan(threshold)
            ):
                raise ValueError(f"The threshold must be a number; got {threshold!r}.")
            positive = self._positive
            if "positive" in settings:
                positive = self.classes[find_class(settings.pop("positive"), self.classes)]
                if self.task == "binary" and positive != self._positive:
                    raise ValueError(
                        "The positive class of two is fixed: pass positive= with the data."
                    )
            before = self._threshold, self._positive
            changed = self._change(**settings)
            self._positive = positive
            if threshold is not _SAME:
                self._threshold = float(threshold)
        if changed or before != (self._threshold, self._positive):
            self.notify()

    def observe(self, callback: Callable[[], None]) -> None:
        """Call ``callback()`` after each change."""
        self._observers = [*self._observers, callback]

    def unobserve(self, callback: Callable[[], None]) -> None:
        """Stop calling it."""
        self._observers = [observer for observer in self._observers if observer != callback]

    def notify(self) -> None:
        """Call every observer, even if one fails; then raise the first failure."""
        failures = []
        for observer in self._observers:
            try:
                observer()
            except Exception as error:
                failures.append(error)
        if failures:
            raise failures[0]

    def _task_text(self) -> str:
        if self.task == "binary":
            return f"binary, positive = {self.positive}"
        return f"{len(self.classes)} classes" if self.classes else "regression"


_SAME: Any = object()


class GivenPredictions(Subject):
    """A subject with no model: scores that were made elsewhere."""

    def __init__(self, predictions: Predictions) -> None:
        p = self._predictions = predictions
        super().__init__(p.task, p.classes, p.positive, p.threshold)

    @classmethod
    def of(cls, predictions: Predictions) -> "GivenPredictions":
        """The one subject of these predictions, so that widgets made from them are linked."""
        return _SUBJECTS.setdefault(predictions, cls(copy.copy(predictions)))

    @property
    def title(self) -> str:
        """See ``Subject.title``."""
        rows = wording.count(len(self._predictions), "row")
        return f"Your predictions · {self._task_text()} · {rows}"

    @property
    def notes(self) -> list[str]:
        """See ``Subject.notes``."""
        return list(self._predictions.notes)

    def predictions(self) -> Predictions:
        """See ``Subject.predictions``."""
        return self._predictions.at(self.threshold, self.positive)

    def _rows_at(self, positions: list[int]) -> pd.DataFrame:
        p = self._predictions
        at = np.searchsorted(p.positions, positions).astype(int)
        if (p.positions[at] != positions).any():
            raise IndexError(positions)
        frame = pd.DataFrame(index=positions) if p.rows is None else p.rows.iloc[at]
        return with_target(frame, p.y_true[at], p.classes)


_SUBJECTS: WeakKeyDictionary[Predictions, GivenPredictions] = WeakKeyDictionary()


def with_target(frame: pd.DataFrame, y: Any, classes: tuple[Any, ...]) -> pd.DataFrame:
    """The rows with one more column: the target as the user wrote it."""
    frame = frame.set_axis(range(frame.shape[1]), axis=1)
    return frame.assign(target=np.array(classes, dtype=object)[y] if classes else y)
