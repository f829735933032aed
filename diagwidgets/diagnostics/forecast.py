"""Where a learning curve goes next.

The weights and the interval's widths were fitted on some 400 curves whose sequel was known, from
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
    falls: Floats  # of log shortfall at four times the rows: the forecast, the most, the least

    @classmethod
    def of(cls, metric: Metric, sizes: Ints, train: Floats, validation: Floats) -> Self:
        """Read the end of a curve whose errors are sizes × repeats."""
        train, validation = metric.shortfall(train), metric.shortfall(validation)
        fitted, held = quantiles(train, 0.5), quantiles(validation, 0.5)
        known = (held > 0) & np.isfinite(held + fitted)
        if not known[-1]:  # the fit is perfect already, or its error is undefined
            return cls(metric, sizes, held, np.zeros(3))
        doublings = np.log2(sizes[known] / sizes[-1])
        fall = _fall(doublings, fitted[known], held[known])
        low, high = (quantiles(validation[known], q) for q in (0.2, 0.8))
        scatter = min(np.interp(-1, doublings, (high - low) / held[known]), 1)
        most = 1.8 * fall + 0.04 + 0.3 * scatter
        least = 0.25 * fall - 0.01 - 0.1 * scatter
        return cls(metric, sizes, held, np.array([fall, most, least]))

    def band(self, m: Floats) -> Floats:
        """3 × len(m) shortfalls: the forecast, the best case and the worst case."""
        # Squared error levels off at nearly 1/m. A classifier gains for longer.
        rate = 0.5 if self.metric.classification else 0.8
        progress = (1 - np.maximum(m / self.sizes[-1], 1) ** -rate) / (1 - 4**-rate)
        measured = np.interp(np.log(m), np.log(self.sizes), self.measured)
        # Doubt sets in faster than gain: the next few rows may be lucky or unlucky.
        doubt = np.outer(self.falls - self.falls[0], np.maximum(progress, np.sqrt(progress)))
        return np.asarray(measured * np.exp(-self.falls[0] * progress - doubt))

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


def _fall(doublings: Floats, train: Floats, validation: Floats) -> float:
    """How far the log of validation error should fall with four times the rows.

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
    return float(max(0.85 * last + 0.1 * before + 0.3 * (gap**2 - levelling) + 1.2 * unlucky, 0))
