"""Where a learning curve goes next.

The weights and the interval's widths were fitted on some 850 curves whose sequel was known, from
data sets other than those that ``benchmarks.calibration`` reports on.
"""

from dataclasses import dataclass
from numbers import Real
from typing import NamedTuple, Self

import numpy as np

from diagwidgets import wording
from diagwidgets.arrays import Floats, Ints
from diagwidgets.diagnostics.metrics import Metric
from diagwidgets.diagnostics.uncertainty import Estimate

HORIZON = 100  # times the present rows; beyond that an error counts as out of reach


class _Habit(NamedTuple):
    """How the curves of one kind of task go on."""

    weights: tuple[float, ...]  # of the signs that ``_signs`` reads
    rate: float  # squared error levels off at nearly 1/m; a classifier gains for longer
    best_luck: tuple[float, float]  # per unit of scatter among repeats, and of 1/√m
    worst_luck: tuple[float, float]


_REGRESSION = _Habit((0.7, 0.05, 0.3, -0.1, 1.5), 0.8, (0.5, 0.7), (0.12, 0.15))
_CLASSIFICATION = _Habit((1.15, 0.1, 0.2, -0.45, 2.0), 0.5, (0.9, 1.3), (0.45, 0.1))
_CASES = (1.0, 1.4, 0.2)  # times the expected fall: the forecast, the best case, the worst case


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
    fall: float = 0.0  # of log shortfall, at four times the rows
    luck: tuple[float, float] = (0.0, 0.0)  # how much more it may fall, and how much less

    @classmethod
    def of(cls, metric: Metric, sizes: Ints, train: Floats, validation: Floats) -> Self:
        """Read the end of a curve whose errors are sizes × repeats."""
        habit = _CLASSIFICATION if metric.classification else _REGRESSION
        train, validation = metric.shortfall(train), metric.shortfall(validation)
        fitted, held = quantiles(train, 0.5), quantiles(validation, 0.5)
        known = (held > 0) & np.isfinite(held + fitted)
        if not known[-1]:  # the fit is perfect already, or its error is undefined
            return cls(metric, sizes, held, habit.rate)
        doublings = np.log2(sizes[known] / sizes[-1])
        fall = max(float(_signs(doublings, fitted[known], held[known]) @ habit.weights), 0)
        low, high = (quantiles(validation[known], q) for q in (0.2, 0.8))
        scatter = min(np.interp(-1, doublings, (high - low) / held[known]), 1)
        best, worst = np.dot([habit.best_luck, habit.worst_luck], [scatter, sizes[-1] ** -0.5])
        return cls(metric, sizes, held, habit.rate, fall, (best, worst))

    def band(self, m: Floats) -> Floats:
        """3 × len(m) shortfalls: the forecast, the best case and the worst case."""
        progress = (1 - np.maximum(m / self.sizes[-1], 1) ** -self.rate) / (1 - 4**-self.rate)
        falls = self.fall * np.outer(_CASES, progress)
        # Luck sets in faster than gain: even the next few rows may change the fit.
        falls += np.outer([0, self.luck[0], -self.luck[1]], np.sqrt(progress))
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


def _signs(doublings: Floats, train: Floats, validation: Floats) -> Floats:
    """Five signs of how far the log of validation error will fall.

    ``doublings`` is log₂ of each size over the last. The errors are medians, one per size.
    """
    now, logs = validation[-1], np.log(validation)
    quarter, half = np.interp([-2, -1], doublings, logs)
    span = np.clip(-doublings[0], 0.25, 1)  # the curve may cover less than one doubling
    last, before = np.clip([(half - logs[-1]) / span, quarter - half], 0, 1)
    # A gap alone promises little unless it is most of the error: some of it is the rows' luck.
    gap = np.clip(1 - train[-1] / now, 0, 1)
    # Training error rises to meet validation error as the curve levels off.
    levelling = np.clip((train[-1] - np.interp(-1, doublings, train)) / now, 0, 0.3)
    # The last point may be a single unlucky fit, which smaller ones have already beaten.
    unlucky = min(logs[-1] - logs[doublings >= -2].min(), 1)
    return np.array([last, before, gap**2, levelling, unlucky])
