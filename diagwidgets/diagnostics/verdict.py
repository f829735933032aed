"""Is it bias or variance?

bias = training error − reference, and variance = validation error − training error. Those
differences compare different rows, so they are noisy. Whether they are real is decided from
sharper comparisons, each of two fits on the very same rows.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from diagwidgets import wording
from diagwidgets.arrays import Floats
from diagwidgets.data.split import divide
from diagwidgets.diagnostics.cache import cached
from diagwidgets.diagnostics.design import design, orders
from diagwidgets.diagnostics.fit import (
    constant_errors,
    errors,
    scored,
    training_error,
    validation_error,
    validation_errors,
)
from diagwidgets.diagnostics.metrics import Metric
from diagwidgets.diagnostics.reference import panel_reference
from diagwidgets.diagnostics.setup import Setup
from diagwidgets.diagnostics.trials import subset_scores
from diagwidgets.diagnostics.uncertainty import mean_interval, standard_error
from diagwidgets.models.model import Subsets

VERDICTS = ("high bias", "high variance", "both", "good fit", "inconclusive")
MATERIAL = 0.15  # of the validation error: less is not worth calling high
NEGLIGIBLE = 0.01  # of the constant's error: less does not matter, whatever share it is


@dataclass(frozen=True, repr=False)
class Diagnosis:
    """The verdict, its numbers in the metric's units, and a sentence.

    Attributes
    ----------
    verdict : "high bias", "high variance", "both", "good fit" or "inconclusive".
    bias : how much worse the training error is than the reference.
    variance : how much worse the error on unseen rows is than the training error.
    mismatch : where your validation rows differ from the training rows, how much worse they
        score than held-out training rows; else 0.
    reference : your ``target_error``, or the best validation error of the engine's panel.
    no_signal : whether nothing tried beats a constant by much.
    """

    verdict: str
    explanation: str
    metric: Metric
    train: float
    validation: float
    reference: float
    reference_name: str
    baseline: float
    bias: float
    variance: float
    mismatch: float
    no_signal: bool

    def to_frame(self) -> pd.DataFrame:
        """The numbers, in one column."""
        names = ("train", "validation", "reference", "baseline", "bias", "variance", "mismatch")
        return pd.DataFrame({self.metric.name: {name: getattr(self, name) for name in names}})

    @property
    def title(self) -> str:
        """The verdict as a heading."""
        if self.mismatch and self.verdict == "inconclusive":
            return "Data mismatch"
        return (
            "High bias and high variance" if self.verdict == "both" else self.verdict.capitalize()
        )

    def __repr__(self) -> str:
        return f"{self.title}. {self.explanation}"


class _Range(NamedTuple):
    """A difference, and how far below and above it the truth may be."""

    value: float
    below: float
    above: float

    @classmethod
    def of(cls, differences: Floats) -> "_Range":
        value, low, high = mean_interval(differences)
        return cls(value, value - low, high - value)

    def minus(self, other: "_Range") -> "_Range":
        below, above = np.hypot([self.below, self.above], [other.above, other.below])
        return _Range(self.value - other.value, below, above)

    def high(self, material: float) -> bool:
        """Large enough to matter, and beyond noise."""
        return self.value > material and self.value > self.below

    def low(self, material: float) -> bool:
        """Too small to matter, and unlikely to be much larger."""
        return self.value <= material and self.value + self.above <= 3 * material


class _HeldOut(NamedTuple):
    """Errors on some training rows, by fits that saw them, did not, and saw half as many others."""

    seen: Floats
    unseen: Floats
    halved: Floats


@cached(Setup.score_key)
def _held_out(setup: Setup) -> _HeldOut | None:
    """Hold out a fifth of the training rows at a time."""
    data, train, problem = setup.data, setup.split.folds[0].train, design(setup, 0).problem
    parts = [part for part in divide(data, train, [0.2] * 5, setup.seed, 6) if len(part)]
    quick = setup.model.affordable_repeats(problem) >= 5 and len(train) < 5000
    held = parts[-1:] if data.order is not None else parts[: 5 if quick else 2]
    at = [np.searchsorted(train, part) for part in held]
    rest = [np.delete(np.arange(len(train)), part) for part in at]
    size = min(map(len, rest))
    lacking = data.classes is not None and any(np.ptp(problem.y[rows]) == 0 for rows in rest)
    if size < max(4, 2 * len(problem.classes)) or lacking:
        return None
    shuffles = [rows[orders(setup, train[rows], 1, 6, i)[0, :size]] for i, rows in enumerate(rest)]
    scores = subset_scores(
        setup, problem, Subsets(np.array(shuffles), (size // 2, size)), problem.x
    )
    halved, unseen = (np.concatenate([s[i][part] for i, part in enumerate(at)]) for s in scores)
    rows, seen = np.concatenate(held), scored(setup).training[0][np.concatenate(at)]
    return _HeldOut(*(errors(setup, rows, s) for s in (seen, unseen, halved)))


@cached(lambda setup: (setup.score_key(), setup.target_error))
def diagnose(setup: Setup) -> Diagnosis:
    """Compare training, validation and reference errors, allowing for noise."""
    metric, own, constant = setup.metric, validation_errors(setup), constant_errors(setup)
    panel, inner = panel_reference(setup), _held_out(setup)
    train, held = metric.shortfall(training_error(setup)), metric.shortfall(validation_error(setup))
    targeted = setup.target_error is not None
    goal = np.full(len(own), metric.shortfall(setup.target_error)) if targeted else panel.errors
    reference, baseline = float(goal.mean()), float(constant.mean())
    material = max(MATERIAL * held, 0 if targeted else NEGLIGIBLE * baseline)
    best = own if held < panel.errors.mean() else panel.errors
    no_signal = not _Range.of(constant - best).value > 0.05 * baseline
    verdict, mismatch = "inconclusive", 0.0
    if inner is not None:
        excess, gap = _Range.of(own - goal), _Range.of(inner.unseen - inner.seen)
        shift = held - inner.unseen.mean()
        noise = np.hypot(standard_error(own), standard_error(inner.unseen))
        if setup.split.own and len(setup.split.folds) == 1 and shift > max(material, 2.5 * noise):
            mismatch = float(shift)
            material *= 1 - mismatch / held
            excess = _Range.of(inner.unseen - reference) if targeted else excess
        # A gap does harm only if the error is above the reference, or still falls with more rows.
        falling = _Range.of(inner.halved - inner.unseen).high(material / 2) and not targeted
        harmful = falling or excess.high(material / 2)
        overfits = gap.high(material) and harmful and held - mismatch - train > material / 2
        underfits = excess.minus(gap).high(material) and train > reference
        if overfits or underfits:
            verdict = (
                "both" if overfits and underfits else "high variance" if overfits else "high bias"
            )
        elif excess.low(material) and not (
            no_signal or mismatch or (falling and gap.value > material)
        ):
            verdict = "good fit"
    name = "your target" if targeted else f"the best of the engine's panel, {panel.name}"
    numbers = [float(metric.from_shortfall(v)) for v in (train, held, reference, baseline)]
    found = Diagnosis(
        verdict,
        "",
        metric,
        numbers[0],
        numbers[1],
        numbers[2],
        name,
        numbers[3],
        float(train - reference),
        float(held - mismatch - train),
        mismatch,
        no_signal,
    )
    return Diagnosis(**vars(found) | {"explanation": _explain(found, targeted)})


def _explain(d: Diagnosis, targeted: bool) -> str:
    train, held, reference, baseline = map(
        wording.number, (d.train, d.validation, d.reference, d.baseline)
    )
    what = d.metric.label if d.metric.higher_is_better else "error"
    goal = (
        f"your target of {reference}"
        if targeted
        else f"the {reference} of the engine's best panel model"
    )
    if d.mismatch:
        inner = wording.number(
            d.metric.from_shortfall(d.metric.shortfall(d.validation) - d.mismatch)
        )
        return (
            f"The {what} is {train} on training rows, {inner} on held-out training rows and {held} "
            "on validation rows, which must differ from the training rows: train on rows like them."
        )
    if np.isnan(d.validation):
        return f"The validation {what} is undefined on these rows: choose another metric or split."
    if d.no_signal:
        return (
            f"Validation {what} is {held}, and nothing tried does much better than a constant "
            f"({baseline}): the features may not hold the answer, in which case neither more data "
            "nor a bigger model will help."
        )
    return {
        "high bias": f"Even on its training rows the {what} is {train}, short of {goal}: "
        "more data will not help, but a more flexible model should.",
        "high variance": f"The {what} is {train} on training rows but {held} on validation rows: "
        "more data or a simpler model should help.",
        "both": f"Training {what} is {train}, short of {goal}, and validation {what} is worse "
        f"again at {held}: try better features, with more data or a higher λ.",
        "good fit": f"Validation {what} is {held}, about as good as {goal} or better, and "
        f"training {what} is {train}: little is lost to bias or variance.",
        "inconclusive": f"Training {what} is {train} and validation {what} {held}, against {goal}: "
        "on these rows the differences could be noise (folds= scores more rows).",
    }[d.verdict]
