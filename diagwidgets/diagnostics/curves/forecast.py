"""Where a learning curve goes next.

Compare each fit on a quarter or more of the rows with the last fit of its repeat. Where it was
worse, the curve is still falling, and will fall further if training error is well below it. Where
it was better, the last fit was unlucky, and more rows should mend that. A weighted sum of these is
the fall in log error at four times the rows, and a power law carries it to other sizes.
"""

from dataclasses import dataclass
from numbers import Real
from typing import Any, NamedTuple, Self

import numpy as np

from diagwidgets import wording
from diagwidgets.arrays import Floats, Ints
from diagwidgets.evaluation.intervals import Estimate
from diagwidgets.evaluation.metrics import METRICS, Metric

SPAN = 4  # look back to a quarter of the rows, to see ahead to four times as many
HORIZON = 100  # times the present rows; beyond that an error counts as out of reach
LITTLE = 0.05  # a fall of less than this share of the error is called little


class Signs(NamedTuple):
    """What the end of a curve shows. Arrays of them describe many curves."""

    decline: Any  # the mean share of an earlier fit's error that the last fit has shed
    setback: Any  # the mean rise in log error from an earlier fit to the last
    gap: Any  # the share of the validation error by which training error is lower
    trust: Any  # few validation rows show declines and setbacks that are only their own luck
    luck: Any  # how far chance may move a curve this unsettled, on this few rows


class Weights(NamedTuple):
    """The fitted constants of the forecast."""

    decline: float
    decline_with_gap: float
    setback: float
    rate: float  # what is still to gain shrinks as rows to the power of −rate
    best_fall: float  # each end of the interval is a weighted sum of the fall and the luck
    best_luck: float
    worst_fall: float
    worst_luck: float

    def falls(self, signs: Signs, times: Any) -> Floats:
        """The fall in log error at so many times the rows: the forecast, best case and worst."""
        per_decline = self.decline + self.decline_with_gap * signs.gap
        progress = (1 - times**-self.rate) / (1 - SPAN**-self.rate)
        fall = progress * signs.trust * (per_decline * signs.decline + self.setback * signs.setback)
        luck = np.sqrt(progress) * signs.luck  # it sets in sooner: a few rows may change the fit
        best = self.best_fall * fall + self.best_luck * luck
        return np.array([fall, best, self.worst_fall * fall + self.worst_luck * luck])


# From ``python -m benchmarks.fit_forecast``.
WEIGHTS = Weights(
    decline=0.51,
    decline_with_gap=1.36,
    setback=3.39,
    rate=0.46,
    best_fall=3.71,
    best_luck=1.54,
    worst_fall=0.22,
    worst_luck=-1.35,
)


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
    """A curve's median shortfall (distance from perfect) at each size, and its continuation."""

    metric: Metric
    sizes: Ints
    measured: Floats
    signs: Signs

    @classmethod
    def of(
        cls, metric: Metric, sizes: Ints, train: Floats, validation: Floats, rows: int | None = None
    ) -> Self:
        """Read the end of a curve whose errors are sizes × repeats, on so many validation rows."""
        train, validation = metric.shortfall(train), metric.shortfall(validation)
        measured = quantiles(validation, 0.5)
        if not 0 < measured[-1] < np.inf:  # the fit is perfect already, or its error is undefined
            return cls(metric, sizes, measured, Signs(0, 0, 0, 0, 0))
        m = int(sizes[-1])
        rows = rows or max(m // 3, 1)  # as in the default split
        gap = np.nan_to_num(1 - quantiles(train, 0.5)[-1] / measured[-1]).clip(0, 1)
        decline, setback = _changes(sizes, validation, gap, rows)
        trust, noise = np.sqrt(rows / (rows + m)), np.sqrt(1 / m + 1 / rows)
        luck = np.sqrt(noise * (decline + setback + 1 / m))  # one row can move even a level curve
        return cls(metric, sizes, measured, Signs(decline, setback, gap, trust, luck))

    def band(self, m: Floats) -> Floats:
        """3 × len(m) shortfalls: the forecast, the best case and the worst case."""
        falls = WEIGHTS.falls(self.signs, np.maximum(m / self.sizes[-1], 1))
        measured = np.interp(np.log(m), np.log(self.sizes), self.measured)
        return np.asarray(np.minimum(measured * np.exp(-falls), self._ceiling))

    @property
    def _ceiling(self) -> float:
        """The worst shortfall there is. Of class metrics, only log loss has none.

        A user's own is taken to end at a score of 0 or an error of 1, unless it has been past that.
        """
        if not self.metric.classification or self.metric == METRICS["log_loss"]:
            return np.inf
        ceiling = self.metric.perfect if self.metric.higher_is_better else 1.0
        return np.inf if (self.measured > ceiling).any() else ceiling

    @property
    def gain(self) -> float:
        """The share of the shortfall that twice the rows should remove."""
        return float(1 - np.exp(-WEIGHTS.falls(self.signs, 2.0)[0]))

    @property
    def is_flat(self) -> bool:
        """Whether twice the rows should change little."""
        return self.gain < LITTLE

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
        twice, share = self.at(2 * int(self.sizes[-1])), wording.percent(self.gain)
        if not 0 <= self.measured[-1] < np.inf:
            return f"There is no forecast, as {self.metric.label} is {wording.number(twice.value)}."
        if self.measured[-1] == 0:
            return f"Twice the rows should change nothing: {self.metric.label} is already perfect."
        better = "closer to perfect" if self.metric.higher_is_better else "less error"
        if self.is_flat:
            return f"Twice the rows should change little: {share} {better}, at {twice}."
        if self.metric.higher_is_better:
            return f"Twice the rows should bring {self.metric.label} {share} {better}, to {twice}."
        return f"Twice the rows should cut the error by {share}, to {twice}."


def _changes(sizes: Ints, validation: Floats, gap: float, rows: int) -> tuple[float, float]:
    """The decline and the setback, from shortfalls of sizes × repeats.

    Both are means over the repeats, so more repeats make them surer but no larger. Each fit is
    compared within its repeat, because with folds the repeats are scored on different rows.
    """
    last = validation[-1]
    scored = (last > 0) & (last < np.inf)
    ratios = validation[:, scored] / last[scored]
    known = ~np.isnan(ratios).all(axis=1)
    times, ratios = sizes[known] / sizes[-1], ratios[known]
    if times[0] > 1 / SPAN:
        # The curve starts late. In theory half the gap is excess error, which grows as 1 / rows.
        start = ratios[0] + gap / 2 * (SPAN - 1 / times[0])
        times, ratios = np.append(1 / SPAN, times), np.vstack([start, ratios])
    at = np.log(np.geomspace(1 / SPAN, 1))  # even steps, whichever sizes were measured
    # An earlier fit may have made no mistake at all, and 0 has no logarithm: hence 1 / rows.
    decline, setback = (
        float(np.interp(at, np.log(times), np.nanmean(shares, axis=1)).mean())
        for shares in (1 - 1 / np.maximum(ratios, 1), -np.log(ratios.clip(1 / rows, 1)))
    )
    return decline, setback
