"""How sure a number is. Every interval treats a group of rows as one observation."""

from typing import NamedTuple

import numpy as np

from diagwidgets import wording
from diagwidgets.arrays import Array, Bools, Floats, Ints, some
from diagwidgets.data.splitting.shuffles import generator
from diagwidgets.evaluation.metrics import Metric

_BLOCKS = 40  # the jackknife leaves out one block of rows at a time
_JACKKNIFE_STREAM = 4  # names the random stream that deals rows into blocks


class Estimate(NamedTuple):
    """A value, and the ends of its interval.

    Attributes
    ----------
    value : float
        The best single figure.
    low, high : float
        The ends of the interval; NaN where there is none.

    Examples
    --------
    >>> estimate = dw.Estimate(0.25, 0.2, 0.3)
    >>> estimate
    0.250 (0.200 to 0.300)
    >>> value, low, high = estimate
    """

    value: float
    low: float
    high: float

    def __repr__(self) -> str:
        value, low, high = map(wording.number, self)
        return value if np.isnan(self.low) else f"{value} ({low} to {high})"


def contributions(
    metric: Metric,
    y: Array,
    scores: Floats,
    threshold: float,
    groups: Ints | None,
    weights: Floats | None = None,
) -> Floats:
    """Independent numbers whose mean is the metric, so that their spread is its uncertainty.

    They are the rows' own losses where the metric is a mean, and otherwise jackknife
    pseudo-values. Two models' contributions on the same rows pair up, and can be subtracted.
    """
    units = np.arange(len(y)) if groups is None else np.unique(groups, return_inverse=True)[1]
    if metric.per_row is not None:
        losses: Floats = metric.per_row(y, scores, threshold)
        if groups is None and weights is None:
            return losses
        shares = np.full(len(y), 1 / len(y)) if weights is None else weights / weights.sum()
        excess = np.bincount(units, shares * (losses - losses @ shares))
        return np.asarray(losses @ shares + excess * len(excess))
    count = min(int(units.max()) + 1, _BLOCKS)
    if count < 2:
        return np.array([metric(y, scores, threshold, weights)])
    block = (generator(0, _JACKKNIFE_STREAM).permutation(units.max() + 1) % count)[units]
    kept = (block != b for b in range(count))
    without = np.array([metric(y[k], scores[k], threshold, some(weights, k)) for k in kept])
    return np.asarray(
        metric(y, scores, threshold, weights) + (count - 1) * (without.mean() - without)
    )


def standard_error(values: Floats) -> float:
    """The standard error of the mean of independent values."""
    return float(values.std(ddof=1) / np.sqrt(len(values))) if len(values) > 1 else np.nan


def mean_interval(values: Floats, level: float = 0.95) -> Estimate:
    """Student's interval for a mean. It suits paired differences, which have two tails."""
    from scipy.special import stdtrit

    mean = float(values.mean())
    reach = float(standard_error(values) * stdtrit(len(values) - 1, 0.5 + level / 2))
    return Estimate(mean, mean - reach, mean + reach)


def gain_interval(gains: Floats, level: float = 0.95) -> Estimate:
    """Student's interval for the mean of paired differences, shifted for their skew.

    A few very large gains widen it upwards, and say little against the gain. The shift is the
    first term of the Cornish–Fisher expansion, and comes close to a bootstrap's percentiles.
    """
    plain, error = mean_interval(gains, level), standard_error(gains)
    if not error > 0:
        return plain
    skew = float(np.sum(((gains - plain.value) / (error * len(gains))) ** 3))  # of the mean
    reach = min((plain.high - plain.value) / error, 3.0)
    shift = error * skew * (reach**2 - 1) / 6
    return Estimate(plain.value, plain.low + shift, plain.high + shift)


def loss_interval(losses: Floats) -> Estimate:
    """The 95% interval for a mean of losses, which have a floor at 0 and one long tail.

    The mean is taken to be gamma-distributed. A sample that missed the rare large losses looks
    both better and surer than it is, so the upper end allows for one more as large as the worst.
    """
    from scipy.special import gammaincinv, ndtri, stdtrit

    n, mean, error = len(losses), float(losses.mean()), standard_error(losses)
    if not (error > 1e-9 * mean > 0):
        return Estimate(mean, mean - error, mean + error)
    error *= stdtrit(n - 1, 0.975) / ndtri(0.975)  # the spread is itself an estimate
    worst = (float(losses.max()) - mean) / n

    def quantile(centre: float, variance: float, q: float) -> float:
        return float(gammaincinv(centre**2 / variance, q) * variance / centre)

    low = quantile(mean, error**2, 0.025)
    return Estimate(mean, low, quantile(mean + worst, error**2 + worst**2, 0.975))


def share_interval(share: float, trials: float, level: float = 0.95) -> Estimate:
    """The exact (Clopper–Pearson) interval for a share of so many independent trials."""
    from scipy.special import betaincinv

    if not trials > 0 or np.isnan(share):
        return Estimate(np.nan, np.nan, np.nan)
    hits, misses = share * trials, (1 - share) * trials
    low = betaincinv(hits, misses + 1, (1 - level) / 2) if hits > 0 else 0.0
    high = betaincinv(hits + 1, misses, (1 + level) / 2) if misses > 0 else 1.0
    return Estimate(float(share), float(low), float(high))


def effective_trials(hit: Bools, weights: Floats | None, groups: Ints | None) -> float:
    """How many independent rows would pin down the share of hits as well as these rows do."""
    if len(hit) == 0 or (weights is None and groups is None):
        return len(hit)
    w = np.ones(len(hit)) if weights is None else weights
    units = np.arange(len(hit)) if groups is None else np.unique(groups, return_inverse=True)[1]
    sizes, share = np.bincount(units, w), w @ hit / w.sum()
    least, most = sizes.sum() ** 2 / (sizes @ sizes), w.sum() ** 2 / (w @ w)
    spread = np.sum(np.bincount(units, w * (hit - share)) ** 2) / w.sum() ** 2
    if spread < 1e-18 or len(sizes) < 2:
        return float(least)
    return float(np.clip(share * (1 - share) / spread * (1 - 1 / len(sizes)), least, most))
