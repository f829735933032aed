"""Any classifier, with its probabilities mended on training rows that it was not fitted to."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from diagwidgets.arrays import Bools, Floats, Ints, Matrix, take_rows
from diagwidgets.models.combined.wrapper import Around
from diagwidgets.models.model import Fits
from diagwidgets.models.problem import Problem, Subsets
from diagwidgets.models.solvers.link import Link

_FOLDS = 3


@dataclass(frozen=True, eq=False)
class CalibratedFits(Fits):
    """The inner fits, and a map for each; None where the rows were too few to learn one."""

    inner: Fits
    links: list[Link | None]

    @property
    def unbounded(self) -> Bools:
        """See ``Fits.unbounded``."""
        return self.inner.unbounded

    def scores(self, x: Matrix, which: slice) -> Floats:
        """See ``Fits.scores``."""
        pairs = zip(self.links[which], self.inner.scores(x, which), strict=True)
        return np.stack([scores if link is None else link(scores) for link, scores in pairs])


@dataclass(frozen=True, repr=False)
class Calibrated(Around):
    """Rescales and shifts a classifier's log odds, so that "80%" comes true 80% of the time.

    The map is learned from three-fold predictions of the training rows. For two classes it keeps
    the order of the rows, and so the ROC curve.

    Parameters
    ----------
    model : model or estimator
        The classifier inside. It must give probabilities.

    Examples
    --------
    >>> from sklearn.naive_bayes import GaussianNB
    >>> dw.Calibrated(GaussianNB()).summary
    'GaussianNB, recalibrated'
    """

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.model.classifies is False or not self.model.probabilities:
            raise ValueError(f"{self.model!r} gives no probabilities, so it cannot be calibrated.")

    def fit(self, problem: Problem, subsets: Subsets, path: Sequence[Any]) -> CalibratedFits:
        """Fit the inner model, and learn a map for each subset and each value on the path."""
        every = [order[:size] for size in subsets.sizes for order in subsets.orders]
        links = [link for rows in every for link in self._links(problem.take(rows), path)]
        return CalibratedFits(self.model.fit(problem, subsets, path), links)

    def _links(self, problem: Problem, path: Sequence[Any]) -> Sequence[Link | None]:
        fold = _folds(problem)
        scores = np.empty((len(path), len(fold), problem.outputs))
        for k in np.unique(fold):
            rest, held = np.flatnonzero(fold != k), np.flatnonzero(fold == k)
            if len(np.unique(problem.y[rest])) < 2:
                return [None] * len(path)
            fits = self.model.fit(problem.take(rest), Subsets.whole(len(rest)), path)
            said = fits.scores(take_rows(problem.x, held), slice(None))
            scores[:, held] = said.reshape(len(path), len(held), -1)
        each = scores[..., 0] if problem.outputs == 1 else scores
        return [Link.learn(said, problem.y, problem.weights) for said in each]

    def affordable_repeats(self, problem: Problem) -> float:
        """Few: each subset takes four fits, and is fitted alone."""
        return min(self.model.affordable_repeats(problem), 3)

    @property
    def fits_together(self) -> bool:
        return False

    def curve_sizes(self, rows: int, classes: int) -> tuple[int, int]:
        least, count = self.model.curve_sizes(rows, classes)
        return max(3 * least // 2, 10 * classes), min(count, 8)

    @property
    def classifies(self) -> bool:
        return True

    @property
    def tame(self) -> bool:
        return self.model.tame

    @property
    def summary(self) -> str:
        return f"{self.model.summary}, recalibrated"


def _folds(problem: Problem) -> Ints:
    """Each row's fold: its group's, or else its third of its class, so neighbours stay together."""
    if problem.groups is not None:
        return np.unique(problem.groups, return_inverse=True)[1] % _FOLDS
    fold = np.empty(len(problem.y), dtype=int)
    for c in np.unique(problem.y):
        rows = np.flatnonzero(problem.y == c)
        fold[rows] = np.arange(len(rows)) * _FOLDS // len(rows)
    return fold
