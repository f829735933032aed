"""Any regression model, fitted to the logarithm of the target."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from diagwidgets.arrays import Bools, Floats, Matrix, take_rows
from diagwidgets.data.errors import DataError
from diagwidgets.models.combined.wrapper import Around
from diagwidgets.models.model import Fits
from diagwidgets.models.problem import Problem, Scoring, Subsets

_MARGIN = 0.1  # of the range of log y: how far beyond it a prediction may go
_SAMPLE = 4000  # of a fit's rows, to measure its factor on


@dataclass(frozen=True, eq=False)
class LogFits(Fits):
    """A prediction is factor · exp(z) − shift, where z is the inner fit's, held within limits."""

    inner: Fits
    shift: float
    limits: tuple[float, float]
    factors: Floats

    @property
    def unbounded(self) -> Bools:
        """See ``Fits.unbounded``."""
        return self.inner.unbounded

    @property
    def coefficients(self) -> Floats | None:
        """Those of a linear model inside, which are for the logarithm."""
        return self.inner.coefficients

    def scores(self, x: Matrix, which: slice) -> Floats:
        """Predictions in the target's own units."""
        grown = np.exp(self.inner.scores(x, which).clip(*self.limits))
        return np.asarray((grown * self.factors[which, None] - self.shift).clip(min=0))


@dataclass(frozen=True, repr=False)
class LogTarget(Around):
    """Fits log y, and predicts y. ``update(log_target=True)`` puts it around the current model.

    exp of the mean of log y is below the mean of y, so predictions are scaled up until their
    mean on the training rows is right. A target with zeros is first shifted by a small value.

    Parameters
    ----------
    model : model or estimator
        The model inside.

    Examples
    --------
    >>> both = dw.Average(dw.LinearRegression(), dw.LogTarget(dw.LinearRegression()))
    >>> both.summary
    'the mean of a linear model and a linear model on a log target'
    """

    def fit(self, problem: Problem, subsets: Subsets, path: Sequence[Any]) -> LogFits:
        """Fit the inner model to log y."""
        shift = log_shift(problem.y)
        logged = replace(problem, y=np.log(problem.y + shift))
        return _undone(self.model.fit(logged, subsets, path), logged, shift, subsets)

    def stopped_early(self, problem: Problem, held: Scoring) -> tuple[Any, Fits] | None:
        """See ``Model.stopped_early``."""
        shift = log_shift(problem.y)
        logged = replace(problem, y=np.log(problem.y + shift))
        y = np.log(held.y.clip(min=problem.y.min()) + shift)
        found = self.model.stopped_early(logged, held._replace(y=y))
        whole = Subsets.whole(len(problem.y))
        return found and (found[0], _undone(found[1], logged, shift, whole))

    def affordable_repeats(self, problem: Problem) -> float:
        """Half as many as the inner model: each fit also scores its own rows."""
        return self.model.affordable_repeats(problem) / 2

    @property
    def fits_together(self) -> bool:
        return self.model.fits_together

    def curve_sizes(self, rows: int, classes: int) -> tuple[int, int]:
        return self.model.curve_sizes(rows, classes)

    @property
    def classifies(self) -> bool:
        return False

    @property
    def tame(self) -> bool:
        """exp turns a straight line into a steep curve."""
        return self.model.tame and not self.model.has_coefficients

    @property
    def summary(self) -> str:
        return f"{self.model.summary} on a log target"


def log_shift(y: Floats) -> float:
    """What is added to y before its logarithm is taken: 0, or with zeros a small positive value."""
    if y.min() < 0:
        raise DataError(f"A log target cannot be negative, and a training row has {y.min():.3g}.")
    return 0.0 if y.min() > 0 else float(np.quantile(y[y > 0], 0.1)) if y.any() else 1.0


def _undone(inner: Fits, logged: Problem, shift: float, subsets: Subsets) -> LogFits:
    """The inner fits, each with the factor that makes its mean on its own rows right."""
    margin = _MARGIN * float(np.ptp(logged.y))
    limits = float(logged.y.min()) - margin, float(logged.y.max()) + margin
    every = [order[:size] for size in subsets.sizes for order in subsets.orders]
    factors = np.empty((len(every), len(inner.unbounded) // len(every)))
    for i, rows in enumerate(every):
        rows = np.sort(rows)[:: len(rows) // _SAMPLE + 1]
        own = slice(i * factors.shape[1], (i + 1) * factors.shape[1])
        z = inner.scores(take_rows(logged.x, rows), own).clip(*limits)
        w = np.ones(len(rows)) if logged.weights is None else logged.weights[rows]
        factors[i] = (np.exp(logged.y[rows]) @ w) / (np.exp(z) @ w)
    return LogFits(inner, shift, limits, factors.ravel())
