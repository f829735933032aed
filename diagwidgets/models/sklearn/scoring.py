"""Where a classifier's scores come from, and how they are held to its own ``predict``."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from diagwidgets.arrays import Floats, Ints
from diagwidgets.data.columns.labels import find_labels
from diagwidgets.models.sklearn.inspection import chain, is_fitted, offers, sets_threshold

PROBABILITIES, MARGINS, VOTES = "predict_proba", "decision_function", "predict"


@dataclass(frozen=True)
class ScoreRule:
    """The method that gives a classifier's scores, and the threshold that it cuts them at."""

    method: str
    threshold: float | None = None  # its own, if it has one
    pos_label: Any = None  # the class that its own threshold is for; None for the last
    tuned: bool = False  # each fit finds its own threshold, so scores are distances from that

    @classmethod
    def of(cls, estimator: Any) -> Self:
        """The most informative way in which this classifier gives scores."""
        method = next(m for m in (PROBABILITIES, MARGINS, VOTES) if offers(estimator, m))
        if (own := threshold_setter(estimator)) is None:
            return cls(method)
        method = method if own.response_method == "auto" else own.response_method
        if hasattr(own, "threshold"):
            return cls(method, None if own.threshold == "auto" else own.threshold, own.pos_label)
        if is_fitted(own):
            return cls(method, float(own.best_threshold_), own._curve_scorer._get_pos_label())
        return cls(method, tuned=True)

    @property
    def probabilities(self) -> bool:
        """Whether the scores are probabilities."""
        return self.method == PROBABILITIES and not self.tuned

    def cut(self, classes: tuple[Any, ...]) -> float:
        """The threshold on the score of our positive class at which it gives its own answers."""
        if self.threshold is None or len(classes) != 2:
            return 0.0 if self.method == MARGINS or self.tuned else 0.5
        label = sorted(as_labels(classes))[-1] if self.pos_label is None else self.pos_label
        if find_labels([label], classes)[0] == 1:
            return float(self.threshold)
        return float(-self.threshold if self.method == MARGINS else 1 - self.threshold)


def threshold_setter(estimator: Any) -> Any:
    """The part that cuts scores at a threshold of its own, or None."""
    estimator = getattr(estimator, "best_estimator_", estimator)
    return next((part for part in chain(estimator) if sets_threshold(part)), None)


def as_labels(classes: tuple[Any, ...]) -> Any:
    """Whole numbers and booleans as they are, and the rest as text: 0.5 is no class to them."""
    whole = all(isinstance(label, int) for label in classes)
    return np.array(classes) if whole else np.array([str(label) for label in classes], object)


def read_classes(scores: Floats, threshold: float) -> Ints:
    """The class that each row's scores stand for."""
    return scores.argmax(axis=1) if scores.ndim > 1 else (scores >= threshold).astype(np.intp)


def tied(scores: Floats, threshold: float) -> Any:
    """The rows whose scores, to rounding, stand for no one class."""
    if scores.ndim == 1:
        return np.abs(scores - threshold) <= 1e-12
    second, first = np.sort(scores, axis=1)[:, -2:].T
    return first - second <= 1e-12


def agreeing(scores: Floats, said: Ints, threshold: float) -> Floats:
    """The scores, with any row that reads as another class than was said moved to agree.

    Of two classes, it goes to just that side of the threshold; of more, two scores change places.
    """
    scores, off = scores.copy(), np.flatnonzero(read_classes(scores, threshold) != said)
    if scores.ndim == 1:
        scores[off] = np.where(said[off] == 1, threshold, np.nextafter(threshold, -np.inf))
    else:
        top, highest = scores[off].argmax(axis=1), scores[off].max(axis=1)
        scores[off, top] = scores[off, said[off]]
        scores[off, said[off]] = np.nextafter(highest, np.inf)
    return scores
