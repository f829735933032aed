"""Could so many of a slice's rows be wrong by chance?"""

import numpy as np

from diagwidgets.arrays import Bools, Floats, Ints


def log_p_value(wrong: Bools, inside: Bools, among: Bools, groups: Ints | None) -> float:
    """Fisher's exact test: are rows ``inside`` wrong more often than the others ``among``?"""
    inside = inside & among
    cells = inside & wrong, inside & ~wrong, among & wrong, among & ~wrong
    counts = np.array([np.count_nonzero(cell) for cell in cells], dtype=float)
    if groups is not None and counts[2:].all():
        counts /= _design_effect(wrong, inside, among, groups)
    return _log_tail(*counts)


def _log_tail(wrong: float, right: float, all_wrong: float, all_right: float) -> float:
    """log P(at least this many wrong rows), drawing this many rows at random from them all."""
    from scipy.special import gammaln

    def log_choose(n: float, k: Floats) -> Floats:
        return np.asarray(gammaln(n + 1) - gammaln(k + 1) - gammaln(n - k + 1))

    if wrong * all_right <= right * all_wrong:
        return 0.0
    # The terms fall off quickly: those past ten standard deviations add nothing.
    more = np.arange(min(all_wrong - wrong, right, 30 + 10 * np.sqrt(wrong)) + 1e-9)
    terms = log_choose(all_wrong, wrong + more) + log_choose(all_right, right - more)
    return float(
        np.logaddexp.reduce(terms) - log_choose(all_wrong + all_right, np.array(wrong + right))
    )


def _design_effect(wrong: Bools, inside: Bools, among: Bools, groups: Ints) -> float:
    """How many rows make one independent observation: Kish's 1 + ρ · (rows per group − 1)."""
    units = groups[among]
    residual = wrong[among] - wrong[among].mean()
    sizes, within = np.bincount(units), np.bincount(units, inside[among])
    pairs = np.sum(np.bincount(units, residual) ** 2) - residual @ residual
    alike = pairs / max((sizes @ (sizes - 1)) * residual.var(), 1e-12)
    return float(1 + np.clip(alike, 0, 1) * (within @ within / max(within.sum(), 1) - 1).clip(0))
