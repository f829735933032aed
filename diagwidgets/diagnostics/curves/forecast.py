"""Where a learning curve goes next.

A few signs, read from the end of the curve, are weighed into the fall to expect at four times the
rows. The weights and the interval's widths were fitted on some 2,700 curves whose sequel was known,
from data sets other than those that ``benchmarks.calibration`` reports on.
"""

from dataclasses import dataclass
from numbers import Real
from typing import NamedTuple, Self

import numpy as np

from diagwidgets import wording
from diagwidgets.arrays import Floats, Ints
from diagwidgets.evaluation.intervals import Estimate
from diagwidgets.evaluation.metrics import Metric

HORIZON = 100  # times the present rows; beyond that an error counts as out of reach


class _Signs(NamedTuple):
    """What the end of a curve shows. Errors are in logarithms, so these are relative changes."""

    slope: float  # how much higher the error was, over the last stretch of sizes
    levelling: float  # training error rises to meet validation error as the curve levels off
    gap: float  # the gap's share of the error, times the fall over the last two doublings
    spread: float  # among subsets of one size: the fit still depends on which rows it gets
    dip: float  # how far the luckiest smaller subset beat the last point: that error can be had
    gap_dip: float  # a dip promises more where there is a gap to close


class _Habit(NamedTuple):
    """How one kind of curve goes on: three weighted sums."""

    fall: tuple[float, ...]  # weighs the ``_Signs``
    best: tuple[float, ...]  # each end of the interval weighs the fall, dip, spread and noise
    worst: tuple[float, ...]


# By (classification, whether the curve ends in one fit that its repeats can be compared with).
_HABITS = {
    (False, True): _Habit(
        (0.15, -0.2, 0.15, 0.6, 0.95, 0.25), (3.4, -2.05, 0.25, 0.65), (-0.1, 1.25, -0.95, -0.3)
    ),
    (True, True): _Habit(
        (1.2, -1.2, 0.5, 0.55, 0.95, 0.8), (1.25, 1.1, 2.4, 0.5), (0.15, 0.45, -1.1, -0.3)
    ),
    (False, False): _Habit((0.55, -0.05, 0.55, 0, 0, 0), (1, 0, 3.5, 0.2), (0.05, 0, -0.55, -0.1)),
    (True, False): _Habit((1.7, -0.65, 0.5, 0, 0, 0), (1, 0, 4.1, 1.25), (0.05, 0, -0.4, -0.2)),
}
_RATES = {False: 0.8, True: 0.5}  # squared error levels off at nearly 1/m; a classifier, later
_STRETCH = np.linspace(-1.5, -0.25, 6)  # in doublings from the last size


def quantiles(values: Floats, q: float) -> Floats:
    """A quantile of each row's defined values; NaN where it has none."""
    ordered, count = np.sort(values, axis=1), (~np.isnan(values)).sum(axis=1)
    at, rows = np.maximum(count - 1, 0) * q, np.arange(len(values))
    below, above = ordered[rows, np.floor(at).astype(int)], ordered[rows, np.ceil(at).astype(int)]
    return np.asarray(below + (above - below) * (at % 1))


class Reach(NamedTuple):
    """Training rows needed for an error, with a 90% interval. ``math.inf`` is out of reach."""

    value: float
    low: float
    high: float

    @property
    def reachable(self) -> bool:
        """Whether the central forecast gets there."""
        return bool(np.isfinite(self.value))

    def __repr__(self) -> str:
        value, low, high = (f"{float(f'{rows:.2g}'):,.0f}" for rows in self)
        if not self.reachable:
            return "out of reach" + f" (at best {low} rows)" * bool(np.isfinite(self.low))
        if self.low == self.high:
            return f"about {value} rows"
        return f"about {value} rows ({low} to {high if np.isfinite(self.high) else 'out of reach'})"


@dataclass(frozen=True, eq=False)
class Forecaster:
    """The measured shortfall at each size, and a power law in its logarithm that continues it."""

    metric: Metric
    sizes: Ints
    measured: Floats
    rate: float
    # Of log shortfall at four times the rows, in the forecast, the best case and the worst.
    gain: tuple[float, ...] = (0, 0, 0)
    luck: tuple[float, ...] = (0, 0, 0)

    @classmethod
    def of(
        cls, metric: Metric, sizes: Ints, train: Floats, validation: Floats, rows: int | None = None
    ) -> Self:
        """Read the end of a curve whose errors are sizes × repeats, on so many validation rows."""
        train, validation = metric.shortfall(train), metric.shortfall(validation)
        held, rate = quantiles(validation, 0.5), _RATES[metric.classification]
        known = (held > 0) & np.isfinite(held + quantiles(train, 0.5))
        if not known[-1]:  # the fit is perfect already, or its error is undefined
            return cls(metric, sizes, held, rate)
        rows = rows or max(int(sizes[-1]) // 3, 1)  # as in the default split
        signs = _signs(sizes[known], train[known], validation[known], rows)
        # With folds or matched rows, repeats also differ by who scores them, so a dip is no sign.
        one_fit = validation.shape[1] > 1 and np.allclose(validation[-1], held[-1], atol=0)
        habit = _HABITS[metric.classification, one_fit]
        fall = max(float(np.dot(signs, habit.fall)), 0)
        ends = np.array([habit.best, habit.worst])
        noise = np.sqrt(1 / sizes[-1] + 1 / rows)  # of so many training and validation rows
        ends *= [fall, signs.dip, signs.spread, noise]
        (best, worst), luck = ends[:, :2].sum(axis=1), ends[:, 2:].sum(axis=1)
        return cls(metric, sizes, held, rate, (fall, max(best, fall), min(worst, fall)), (0, *luck))

    def band(self, m: Floats) -> Floats:
        """3 × len(m) shortfalls: the forecast, the best case and the worst case."""
        progress = (1 - np.maximum(m / self.sizes[-1], 1) ** -self.rate) / (1 - 4**-self.rate)
        # Luck sets in faster than gain: even the next few rows may change the fit.
        falls = np.outer(self.gain, progress) + np.outer(self.luck, np.sqrt(progress))
        return np.asarray(np.interp(np.log(m), np.log(self.sizes), self.measured) * np.exp(-falls))

    def at(self, m: float) -> Estimate:
        """See ``LearningCurve.forecast``."""
        if not (isinstance(m, Real) and self.sizes[0] <= m < np.inf):
            raise ValueError(f"m must be a number of rows, at least {self.sizes[0]}; got {m!r}.")
        value, *ends = self.metric.from_shortfall(self.band(np.array([m], float))[:, 0]).tolist()
        return Estimate(value, min(ends), max(ends))

    def size_for(self, error: float) -> Reach:
        """See ``LearningCurve.size_for``."""
        if not (isinstance(error, Real) and np.isfinite(error)):
            raise ValueError(f"Give the {self.metric.label} to reach as a number; got {error!r}.")
        m = np.union1d(
            np.geomspace(self.sizes[0], self.sizes[-1] * HORIZON, 2000).round(), self.sizes
        )
        reached = self.band(m) <= self.metric.shortfall(error)
        past = m <= self.sizes[-1]  # a lucky dip does not count: the curve must stay down
        reached[:, past] = np.logical_and.accumulate(reached[:, past][:, ::-1], axis=1)[:, ::-1]
        return Reach(*(float(m[row.argmax()]) if row.any() else np.inf for row in reached))

    def sentence(self) -> str:
        """What twice the rows should bring."""
        _, low, high = map(wording.number, self.at(2 * int(self.sizes[-1])))
        return f"Twice the rows should give {low if low == high else f'{low} to {high}'}."


def _signs(sizes: Ints, train: Floats, validation: Floats, rows: int) -> _Signs:
    """The errors are shortfalls, sizes × repeats; ``rows`` counts the validation rows."""
    from scipy.special import ndtri

    doublings, repeats = np.log2(sizes / sizes[-1]), validation.shape[1]
    now = quantiles(validation, 0.5)[-1]
    fitted = quantiles(train, 0.5) / now
    median, least = (np.log(np.maximum(quantiles(validation, q) / now, 1e-9)) for q in (0.5, 0))
    # The least of n normal values lies about this many deviations below their middle (Blom).
    deviations = max(ndtri((repeats - 0.375) / (repeats + 0.25)), 0.5)
    slope, spread = (np.interp(_STRETCH, doublings, a).mean() for a in (median, median - least))
    levelling = np.clip(fitted[-1] - np.interp(-1, doublings, fitted), -0.3, 0.3)
    # A gap alone promises nothing: it may be the rows' luck, or a tree that fits any rows.
    gap, fallen, dip = np.clip(
        [1 - fitted[-1], np.interp(-2, doublings, median), -least[doublings >= -2].min()], 0, 1
    )
    spread = min(spread / deviations, 1)
    # A dip is luck of the training rows or of the validation rows. More rows mend only the first.
    mendable = dip * rows / (rows + sizes[-1])
    return _Signs(np.clip(slope, -1, 1), levelling, gap * fallen, spread, mendable, gap * dip)
