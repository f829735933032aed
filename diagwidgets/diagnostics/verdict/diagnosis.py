"""Is it bias or variance? The numbers, the verdict and a sentence.

bias = training error − reference, and variance = validation error − training error.
``evidence.py`` decides whether either is high.
"""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from diagwidgets import wording
from diagwidgets.diagnostics.findings.checks import findings
from diagwidgets.diagnostics.findings.finding import LEAK, Finding
from diagwidgets.diagnostics.remedies.measure import from_the_panel, measured, more_examples
from diagwidgets.diagnostics.remedies.remedy import HELPS
from diagwidgets.diagnostics.verdict.evidence import Evidence
from diagwidgets.diagnostics.verdict.explanation import next_step, reason
from diagwidgets.diagnostics.verdict.reference import panel_reference
from diagwidgets.evaluation.fit import (
    constant_errors,
    scored,
    training_error,
    validation_error,
    validation_errors,
)
from diagwidgets.evaluation.held_out import held_out
from diagwidgets.evaluation.intervals import gain_interval, mean_interval
from diagwidgets.evaluation.matrices import design
from diagwidgets.evaluation.metrics import Metric
from diagwidgets.evaluation.setup import Setup, cached
from diagwidgets.evaluation.squared import for_judging, in_metric

VERDICTS = ("high bias", "high variance", "both", "good fit", "inconclusive", "possible leak")
FEWEST = 5  # validation rows of the rarer of two classes, below which no fit is called good
SIGNAL = 0.05  # of a constant's error: the least gain that shows the features to hold something


@dataclass(frozen=True, repr=False)
class Diagnosis:
    """The verdict, its numbers in the metric's units, and a sentence.

    Attributes
    ----------
    verdict : str
        "high bias", "high variance", "both", "good fit", "inconclusive" or "possible leak".
    findings : tuple of Finding
        What is wrong with the data, worst first.
    explanation : str
        ``reason``, with the numbers that decided; then ``advice``, the best measured next step.
    train, validation : float
        The metric on each kind of row.
    bias : float
        How much worse the training error is than the reference.
    variance : float
        How much worse the error on unseen rows is than the training error.
    mismatch : float
        Where your validation rows differ from the training rows, how much worse they score than
        held-out training rows; else 0.
    reference : float
        Your ``target_error``, or the best validation error of a panel of models.
    reference_name : str
        Which of those it is.
    baseline : float
        The validation error of a constant prediction.
    no_signal : bool
        Whether nothing tried beats a constant by much.

    Examples
    --------
    >>> dw.Experiment(dw.datasets.noisy_curve(300)).diagnose().verdict
    'high bias'
    """

    verdict: str
    reason: str
    advice: str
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
    findings: tuple[Finding, ...] = ()

    @property
    def explanation(self) -> str:
        """Why, and what to do next."""
        return f"{self.reason} {self.advice}"

    @property
    def cause(self) -> Finding | None:
        """The finding that stands in place of a verdict on the model, if one does."""
        first = self.findings[0] if self.findings else None
        unclear = self.verdict == "inconclusive" and self.mismatch
        return first if first and (first.decisive or unclear) else None

    @property
    def remarks(self) -> tuple[Finding, ...]:
        """The findings that ``explanation`` does not hold."""
        return self.findings[self.cause is not None :]

    def to_frame(self) -> pd.DataFrame:
        """The numbers, in one column.

        Returns
        -------
        DataFrame

        Examples
        --------
        >>> import diagwidgets as dw
        >>> exp = dw.Experiment(dw.datasets.noisy_curve())
        >>> exp.diagnose().to_frame().columns.tolist()
        ['half_mse']
        """
        names = ("train", "validation", "reference", "baseline", "bias", "variance", "mismatch")
        return pd.DataFrame({self.metric.name: {name: getattr(self, name) for name in names}})

    @property
    def title(self) -> str:
        """The verdict as a heading."""
        if self.cause is not None:
            return self.cause.title
        return (
            "High bias and high variance" if self.verdict == "both" else self.verdict.capitalize()
        )

    def __repr__(self) -> str:
        verdict, remarks = f"{self.title}. {self.explanation}", list(map(repr, self.remarks))
        lead = int(self.cause is None)  # the worst finding comes first
        return "\n".join([*remarks[:lead], verdict, *remarks[lead:]])


@cached(lambda setup: (setup.score_key(), setup.target_error))
def diagnose(setup: Setup) -> Diagnosis:
    """Compare training, validation and reference errors, allowing for noise."""
    metric, target, judged = setup.metric, setup.target_error, for_judging(setup)
    panel, evidence, no_signal = panel_reference(judged), gather(judged), _no_signal(judged)
    every = not setup.has_text and setup.learner.is_quick(design(setup, 0).problem)
    found = findings_on(setup)
    decided = bool(found) and found[0].decisive
    remedies = () if decided else measured(setup) if every else from_the_panel(setup)
    verdict = evidence.verdict if evidence else "inconclusive"
    if decided:
        verdict = "possible leak" if found[0].kind == LEAK else "inconclusive"
    if verdict == "good fit" and (_too_rare(setup) or (no_signal and target is None)):
        verdict = "inconclusive"  # to match a panel that found nothing is no achievement
    helped = any(remedy.outcome == HELPS for remedy in remedies)
    if verdict in ("high bias", "both") and target is None and not helped:
        verdict = "inconclusive"  # the winner's lead is not sure enough to act on
    if verdict in ("high variance", "both") and not any(r.promising for r in remedies):
        remedies = (*remedies, more_examples(setup))
    train, validation = training_error(setup), validation_error(setup)
    reference = float(in_metric(setup, panel.errors.mean())) if target is None else target
    shifted = evidence is not None and evidence.mismatch > 0
    unseen = float(in_metric(setup, evidence.unseen)) if evidence and shifted else validation
    made = Diagnosis(
        verdict=verdict,
        reason="" if decided else reason(setup, verdict, evidence, panel.name, no_signal),
        advice=next_step(remedies, every),
        metric=metric,
        train=train,
        validation=validation,
        reference=reference,
        reference_name=f"the panel's best, {panel.name}" if target is None else "your target",
        baseline=float(in_metric(setup, constant_errors(judged).mean())),
        bias=metric.shortfall(train) - metric.shortfall(reference),
        variance=metric.shortfall(unseen) - metric.shortfall(train),
        mismatch=abs(validation - unseen) if shifted else 0.0,
        no_signal=no_signal,
        findings=found,
    )
    if made.cause is not None:
        made = replace(made, reason=made.cause.text, advice=made.cause.advice)
    if _worse_than_a_constant(judged):
        worse = f"This model does worse than a constant ({wording.number(made.baseline)})."
        made = replace(made, reason=f"{made.reason} {worse}")
    return made


@cached(Setup.score_key)
def findings_on(setup: Setup) -> tuple[Finding, ...]:
    """What is wrong with the data, worst first, without trying the remedies."""
    return findings(setup, gather(for_judging(setup)))


def gather(setup: Setup) -> Evidence | None:
    """What the verdict rests on; None where the rows are too few to hold any out."""
    inner, panel, own = held_out(setup), panel_reference(setup), validation_errors(setup)
    if inner is None:
        return None
    model, winner, shortfall = setup.learner, panel.model, setup.metric.shortfall
    same = winner is not None and (winner.kind, winner.features) == (model.kind, model.features)
    evidence = Evidence(
        train=shortfall(training_error(setup)),
        validation=own,
        reference=panel.errors,
        reference_train=panel.train,
        baseline=float(constant_errors(setup).mean()),
        inner=inner,
        own_split=setup.data.order is not None or (setup.split.own and len(setup.split.folds) == 1),
        wants_less_penalty=same and winner is not None and winner.lam < model.lam,
    )
    if setup.target_error is None:
        return evidence
    goal = np.full(len(own), shortfall(setup.target_error))
    return replace(evidence, reference=goal, reference_train=None, wants_less_penalty=False)


def _worse_than_a_constant(setup: Setup) -> bool:
    constant = constant_errors(setup)
    behind = gain_interval(validation_errors(setup) - constant, 0.8)
    return bool(behind.value > SIGNAL * constant.mean() and behind.low > 0)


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
