"""The rules that turn errors into a verdict. All errors here are shortfalls: lower is better.

A part of the error is high when it is both large enough to matter and beyond noise. Noise is
judged from two fits on the very same rows, so that the luck of which rows were drawn cancels.
"""

from dataclasses import dataclass

import numpy as np

from diagwidgets.arrays import Floats
from diagwidgets.evaluation.held_out import HeldOut
from diagwidgets.evaluation.intervals import mean_interval, standard_error

MATERIAL = 0.15  # of the validation error: less is not worth calling high
NEGLIGIBLE = 0.01  # of a constant's error: less does not matter, whatever share it is
_SECOND_FAULT = 0.17  # of the held-out error: the gap that turns high bias into both


@dataclass(frozen=True, eq=False)
class Evidence:
    """Each array holds independent contributions, paired with the others on the same rows."""

    train: float
    validation: Floats
    reference: Floats
    reference_train: float | None  # the panel winner's training error; None for a target
    baseline: float
    inner: HeldOut
    own_split: bool  # the validation rows are later, or the user's choice, so they may differ
    wants_less_penalty: bool = False  # the panel's winner is this very model at a lower λ

    @property
    def mismatch(self) -> float:
        """How much worse the validation rows score than held-out training rows, if clearly so."""
        held, unseen = self.validation, self.inner.unseen
        shift = float(held.mean() - unseen.mean())
        noise = np.hypot(standard_error(held), standard_error(unseen))
        return shift if self.own_split and shift > max(MATERIAL * held.mean(), 2.5 * noise) else 0.0

    @property
    def unseen(self) -> float:
        """The error on unseen rows of the kind that were trained on."""
        return float(self.validation.mean()) - self.mismatch

    @property
    def material(self) -> float:
        """The least difference that matters."""
        return max(MATERIAL * self.unseen, self._negligible)

    @property
    def _negligible(self) -> float:
        """A user's target matters however small it is."""
        return 0 if self.reference_train is None else NEGLIGIBLE * self.baseline

    @property
    def excess(self) -> Floats:
        """How much worse than the reference the model does on unseen rows."""
        if self.mismatch and self.reference_train is None:
            return self.inner.unseen - float(self.reference.mean())
        return self.validation - self.reference

    @property
    def underfits(self) -> bool:
        """Whether the model falls short of the reference even on the rows that it has seen."""
        bias = self.train - float(self.reference.mean())
        if self.reference_train is None:
            noise = 1.65 * standard_error(self.inner.seen)
            return bool(bias > max(MATERIAL * self.train, noise) and self.excess.mean() > 0)
        # The winner's training error flatters it, and its validation error is of other rows.
        # A model that is behind on both counts is really behind.
        behind = self.train - self.reference_train
        least = max(self.material / 2, 2 * self._negligible)
        if min(bias, behind, mean_interval(self.excess).low) > least:
            return True  # on many rows, a smaller lead is sure enough to count
        clear = bias > 0 and min(behind, (bias + behind) / 2) > self.material
        return bool(clear and _exceeds(self.excess, least))

    @property
    def gap(self) -> Floats:
        """What having seen a row is worth. The fits had 4/5 of the rows, and it shrinks as 1/m."""
        return 0.8 * (self.inner.unseen - self.inner.seen)

    @property
    def has_gap(self) -> bool:
        """Whether rows score much better for having been seen, at a cost to other rows.

        A forest fits its training rows exactly and may be none the worse. A gap does harm only
        if the error is above the reference, is still falling as rows are added, or is far
        higher on held-out training rows.
        """
        _, unseen, halved = self.inner
        harmful = self.excess.mean() > self.material or _exceeds(self.excess, self.material / 2)
        if self.reference_train is not None:
            harmful = harmful or _exceeds(halved - unseen, self.material / 2)
            harmful = harmful or unseen.mean() > 1.5 * self.validation.mean()
        return bool(harmful and _exceeds(self.gap, self.material))

    @property
    def verdict(self) -> str:
        """One of ``VERDICTS``."""
        if self.underfits:
            # Where loosening this very model is the best cure, its variance is not the trouble.
            bar = max(_SECOND_FAULT * float(self.inner.unseen.mean()), self._negligible)
            return (
                "both" if _exceeds(self.gap, bar) and not self.wants_less_penalty else "high bias"
            )
        bias = self.train - float(self.reference.mean())
        if self.has_gap and self.unseen - self.train > max(bias, 0):
            return "high variance"
        value, _, high = mean_interval(self.excess, 0.8)
        limit = self.material / (2 if self._fits_worse else 1)
        close = value <= limit and high <= 3 * limit
        return "good fit" if close and not (self.has_gap or self.mismatch) else "inconclusive"

    @property
    def _fits_worse(self) -> bool:
        """Whether the panel's winner is well ahead on the training rows: grounds for suspicion."""
        rival = self.reference_train
        return rival is not None and self.train - rival > self.material


def _exceeds(differences: Floats, least: float) -> bool:
    """Whether the mean of paired differences is above ``least``, and above 0 beyond noise.

    One enormous difference swells the standard error as much as the mean, and so hides itself.
    Signed square roots tame it, and still average 0 if neither fit is better. The largest is
    also held to the size of the next.
    """
    if not differences.mean() > least:
        return False
    sizes = np.abs(differences)
    roots = np.sign(differences) * np.sqrt(sizes.clip(max=np.sort(sizes)[-2:].min()))
    return mean_interval(differences, 0.9).low > 0 or mean_interval(roots).low > 0
