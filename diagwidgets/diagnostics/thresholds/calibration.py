"""Whether probabilities come true: of the rows given about 80%, are about 80% positive?"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from diagwidgets import wording
from diagwidgets.arrays import Bools, Floats, Ints, ReadOnly, some
from diagwidgets.evaluation.intervals import effective_trials, share_interval

_BINS = 10
_FEWEST = 15  # rows in a bin; a smaller one joins its neighbour


@dataclass(frozen=True, eq=False, repr=False)
class Calibration(ReadOnly):
    """The rows in bins of their probability, each with the share that turned out positive.

    Attributes
    ----------
    predicted, observed, low, high, rows : ndarray of shape (bins,)
        The mean probability; the share of positives, with its 95% interval; the number of rows.
    brier : float
        The mean squared difference between the probability and the outcome, 0 or 1.
    baseline : float
        The Brier score of always saying the share of positives.
    off : bool
        Whether some bin is further from its probability than chance allows.

    Examples
    --------
    >>> dw.Predictions([0, 0, 1, 1], [0.0, 0.5, 0.5, 1.0]).calibration().brier
    0.125
    """

    predicted: Floats
    observed: Floats
    low: Floats
    high: Floats
    rows: Ints
    brier: float
    baseline: float
    off: bool

    def to_frame(self) -> pd.DataFrame:
        """A row for each bin.

        Returns
        -------
        DataFrame

        Examples
        --------
        >>> import diagwidgets as dw
        >>> exp = dw.Experiment(dw.datasets.shapes())
        >>> exp.predictions().calibration().to_frame().columns.tolist()
        ['predicted', 'observed', 'low', 'high', 'rows']
        """
        names = "predicted", "observed", "low", "high", "rows"
        return pd.DataFrame({name: getattr(self, name) for name in names})

    def __repr__(self) -> str:
        brier, baseline = wording.number(self.brier), wording.number(self.baseline)
        said = "are off" if self.off else "come true, within noise"
        return f"Brier score {brier}; a constant scores {baseline}. The probabilities {said}."


def calibration(
    positive: Bools, scores: Floats, weights: Floats | None, groups: Ints | None
) -> Calibration:
    """Bin the rows by tenths of probability."""
    if scores.min() < 0 or scores.max() > 1:
        raise ValueError("Calibration needs probabilities, and these scores are not from 0 to 1.")
    bins, found, off = _bins(scores), [], False
    for b in range(count := int(bins.max()) + 1):
        rows = np.flatnonzero(bins == b)
        hit, own = positive[rows], some(weights, rows)
        said, share = (float(np.average(a, weights=own)) for a in (scores[rows], hit))
        trials = effective_trials(hit, own, None if groups is None else groups[rows])
        found.append((said, *share_interval(share, trials), len(rows)))
        _, low, high = share_interval(share, trials, 1 - 0.01 / count)  # any bin may be the one
        off |= not low <= said <= high
    predicted, observed, lows, highs, sizes = map(np.array, zip(*found, strict=True))
    brier = float(np.average((scores - positive) ** 2, weights=weights))
    share = float(np.average(positive, weights=weights))
    return Calibration(predicted, observed, lows, highs, sizes, brier, share * (1 - share), off)


def _bins(scores: Floats) -> Ints:
    tenths = np.minimum(scores * _BINS, _BINS - 1).astype(int)
    joined, current, held = [], 0, 0
    for count in np.bincount(tenths, minlength=_BINS):
        joined.append(current)
        current, held = (current + 1, 0) if held + count >= _FEWEST else (current, held + count)
    return np.asarray(np.minimum(joined, max(current - 1, 0))[tenths])
