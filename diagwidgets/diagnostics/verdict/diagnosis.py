"""Is it bias or variance? The numbers, the verdict and a sentence.

bias = training error − reference, and variance = validation error − training error.
``evidence.py`` decides whether either is high.
"""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from diagwidgets import wording
from diagwidgets.diagnostics.verdict.evidence import MATERIAL, Evidence
from diagwidgets.diagnostics.verdict.held_out import held_out
from diagwidgets.diagnostics.verdict.reference import panel_reference
from diagwidgets.evaluation.fit import (
    constant_errors,
    scored,
    training_error,
    validation_error,
    validation_errors,
)
from diagwidgets.evaluation.intervals import mean_interval
from diagwidgets.evaluation.metrics import Metric
from diagwidgets.evaluation.setup import Setup, cached

VERDICTS = ("high bias", "high variance", "both", "good fit", "inconclusive")
FEWEST = 5  # validation rows of the rarer of two classes, below which no fit is called good
SIGNAL = 0.05  # of a constant's error: the least gain that shows the features to hold something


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
    reference_name : which of those it is.
    baseline : the validation error of a constant prediction.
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


@cached(lambda setup: (setup.score_key(), setup.target_error))
def diagnose(setup: Setup) -> Diagnosis:
    """Compare training, validation and reference errors, allowing for noise."""
    metric, panel, evidence = setup.metric, panel_reference(setup), gather(setup)
    train, validation, target = training_error(setup), validation_error(setup), setup.target_error
    reference = float(metric.from_shortfall(panel.errors.mean())) if target is None else target
    verdict, mismatch = (evidence.verdict, evidence.mismatch) if evidence else ("inconclusive", 0.0)
    no_signal = _no_signal(setup)
    if no_signal and verdict == "good fit" and target is None:
        verdict = "inconclusive"  # matching a panel that found nothing is no achievement
    if verdict == "good fit" and _too_rare(setup):
        verdict = "inconclusive"
    found = Diagnosis(
        verdict=verdict,
        explanation="",
        metric=metric,
        train=train,
        validation=validation,
        reference=reference,
        reference_name=f"the panel's best, {panel.name}" if target is None else "your target",
        baseline=float(metric.from_shortfall(constant_errors(setup).mean())),
        bias=metric.shortfall(train) - metric.shortfall(reference),
        variance=metric.shortfall(validation) - mismatch - metric.shortfall(train),
        mismatch=mismatch,
        no_signal=no_signal,
    )
    return replace(found, explanation=_explain(found, evidence, target is not None))


def gather(setup: Setup) -> Evidence | None:
    """What the verdict rests on; None where the rows are too few to hold any out."""
    inner, panel, own = held_out(setup), panel_reference(setup), validation_errors(setup)
    if inner is None:
        return None
    model, winner, shortfall = setup.model, panel.model, setup.metric.shortfall
    same = winner is not None and (winner.kind, winner.features) == (model.kind, model.features)
    evidence = Evidence(
        train=shortfall(training_error(setup)),
        validation=own,
        reference=panel.errors,
        reference_train=panel.train,
        baseline=float(constant_errors(setup).mean()),
        inner=inner,
        own_split=setup.split.own and len(setup.split.folds) == 1,
        wants_less_penalty=same and winner is not None and winner.lam < model.lam,
    )
    if setup.target_error is None:
        return evidence
    goal = np.full(len(own), shortfall(setup.target_error))
    return replace(evidence, reference=goal, reference_train=None, wants_less_penalty=False)


def _too_rare(setup: Setup) -> bool:
    y = setup.data.target.y[scored(setup).rows]
    return setup.data.target.task == "binary" and np.bincount(y, minlength=2).min().item() < FEWEST


def _no_signal(setup: Setup) -> bool:
    """Whether neither the model nor the panel beats a constant by much, and beyond noise."""
    constant = constant_errors(setup)
    least = SIGNAL * constant.mean()
    tried = validation_errors(setup), panel_reference(setup).errors
    gains = [mean_interval(constant - errors, 0.9) for errors in tried]
    # A large gain on few rows may be luck, but it is no reason to say that nothing is there.
    return all(g.value <= least or (g.low <= 0 and g.value <= 4 * least) for g in gains)


def _explain(d: Diagnosis, evidence: Evidence | None, targeted: bool) -> str:
    """One short sentence, with the numbers that decided."""
    train, held, baseline = map(wording.number, (d.train, d.validation, d.baseline))
    what = d.metric.label if d.metric.higher_is_better else "error"
    whose = "your target" if targeted else "the best of a panel of models"
    goal = f"{whose} ({wording.number(d.reference)})"
    if np.isnan(d.validation):
        return f"Validation {what} is undefined on these rows: choose another metric or split."
    if evidence is None:
        return f"Training {what} is {train} and validation {held}, on too few rows to judge."
    inner = wording.number(d.metric.from_shortfall(evidence.inner.unseen.mean()))
    if d.mismatch:
        return (
            f"Validation rows ({held}) score worse than held-out training rows ({inner}): "
            "train on rows from the same source."
        )
    if d.no_signal and d.verdict != "good fit":
        return (
            f"Nothing beats a constant ({baseline}) by much: the features may not hold the "
            "answer, so neither more data nor a bigger model will help."
        )
    if d.verdict == "inconclusive" and evidence.has_gap:
        return f"Validation {what} ({held}) looks lucky beside held-out training rows ({inner})."
    if d.verdict == "high variance" and d.variance < evidence.material:  # lucky validation rows
        return (
            f"On held-out training rows, {what} ({inner}) is well behind training ({train}): "
            "try more data or a simpler model."
        )
    if d.verdict == "good fit" and d.bias + d.variance > MATERIAL * evidence.unseen:
        return (
            f"Validation {what} ({held}) trails {goal} by little, beside a constant ({baseline})."
        )
    shown = d.variance > evidence.material
    unseen = f"validation ({held})" if shown else f"held-out {what} ({inner})"
    near = "close to" if d.bias + d.variance > 0 else "no worse than"
    return {
        "high bias": f"Even training {what} ({train}) is worse than {goal}: "
        "try a more flexible model.",
        "high variance": f"Validation {what} ({held}) is well behind training ({train}): "
        "try more data or a simpler model.",
        "both": f"Training {what} ({train}) is worse than {goal}, and {unseen} is worse again.",
        "good fit": f"Validation {what} ({held}) is {near} {goal}.",
        "inconclusive": f"These rows cannot settle whether validation {what} ({held}) "
        f"trails {goal}, or why.",
    }[d.verdict]
