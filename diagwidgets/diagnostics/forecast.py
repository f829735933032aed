"""Where a learning curve goes next."""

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
    """The measured shortfall at each size, and a power law that continues it."""

    metric: Metric
    sizes: Ints
    measured: Floats
    gain: float  # the share of the last shortfall that endless data would remove
    rate: float

    @classmethod
    def of(cls, metric: Metric, sizes: Ints, train: Floats, validation: Floats) -> Self:
        """Read the end of a curve whose errors are sizes × repeats."""
        fitted, held = (metric.shortfall(quantiles(a, 0.5)) for a in (train, validation))
        last = max(held[-1], 1e-300)
        earlier = np.interp(np.log(sizes[-1] / 2), np.log(sizes), held)
        by_slope = np.clip((earlier - last) / last / (2**0.8 - 1), 0, 0.9)
        by_gap = np.clip((last - fitted[-1]) / last / 2, 0, 0.9)
        return cls(metric, sizes, held, float(by_slope + by_gap) / 2, 0.8)

    def band(self, m: Floats) -> Floats:
        """3 × len(m) shortfalls: the forecast, the best case and the worst case."""
        closed = 1 - np.maximum(m / self.sizes[-1], 1) ** -self.rate
        centre = np.interp(np.log(m), np.log(self.sizes), self.measured) * (1 - self.gain * closed)
        spread = np.exp(closed * (0.05 + 0.6 * self.gain))
        return np.array([centre, centre / spread, centre * spread])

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
        return Reach(*(float(m[row.argmax()]) if row.any() else np.inf for row in reached))

    def sentence(self) -> str:
        """What twice the rows should bring."""
        _, low, high = map(wording.number, self.at(2 * int(self.sizes[-1])))
        return f"Twice the rows should give {low if low == high else f'{low} to {high}'}."
