"""The verdict in words: the numbers that decided it, and the next step."""

from collections.abc import Sequence

import numpy as np

from diagwidgets import wording
from diagwidgets.diagnostics.remedies.remedy import Remedy
from diagwidgets.diagnostics.verdict.evidence import MATERIAL, Evidence
from diagwidgets.evaluation.fit import training_error, validation_error
from diagwidgets.evaluation.setup import Setup
from diagwidgets.evaluation.squared import in_metric, typical_miss


def reason(
    setup: Setup, verdict: str, evidence: Evidence | None, winner: str, no_signal: bool
) -> str:
    """One sentence for the verdict and, for a squared error, one in the target's own units."""
    validation = validation_error(setup)
    what = setup.metric.label if setup.metric.higher_is_better else "error"
    if np.isnan(validation):
        return f"Validation {what} is undefined on these rows: choose another metric or split."
    train, held = wording.number(training_error(setup)), wording.number(validation)
    if evidence is None:
        text = f"Training {what} is {train} and validation {held}, on too few rows to judge."
    else:
        text = _why(setup, verdict, evidence, winner, no_signal, (what, train, held))
    miss = typical_miss(setup, validation)
    return text if miss is None else f"{text} A typical miss is {wording.number(miss)}."


def _why(
    setup: Setup,
    verdict: str,
    evidence: Evidence,
    winner: str,
    no_signal: bool,
    words: tuple[str, str, str],
) -> str:
    what, train, held = words
    reference, inner, baseline = (
        wording.number(in_metric(setup, shortfall))
        for shortfall in (
            evidence.reference.mean(),
            evidence.inner.unseen.mean(),
            evidence.baseline,
        )
    )
    goal = f"the best tried, {winner} ({reference})"
    if setup.target_error is not None:
        goal = f"your target ({wording.number(setup.target_error)})"
    gap, behind = evidence.unseen - evidence.train, evidence.unseen - evidence.reference.mean()
    # With a mismatch, which a finding reports, the verdict is on rows of the training kind.
    telling = gap > evidence.material and not evidence.mismatch
    if no_signal and verdict != "good fit":
        return (
            f"Nothing beats a constant ({baseline}) by much: the features may not hold the answer."
        )
    if verdict == "inconclusive" and evidence.has_gap:
        return f"Validation {what} ({held}) looks lucky beside held-out training rows ({inner})."
    if verdict == "high variance" and not telling:  # the validation rows are lucky, or differ
        return f"On held-out training rows, {what} ({inner}) is much worse than training ({train})."
    if verdict == "good fit" and behind > MATERIAL * evidence.unseen:
        return (
            f"Validation {what} ({held}) is worse than {goal}, but both are all but perfect: "
            f"a constant scores {baseline}."
        )
    unseen = f"validation ({held})" if telling else f"held-out {what} ({inner})"
    return {
        "high bias": f"Even training {what} ({train}) is worse than {goal}.",
        "high variance": f"Validation {what} ({held}) is much worse than training ({train}).",
        "both": f"Training {what} ({train}) is worse than {goal}, and {unseen} is worse again.",
        "good fit": f"Validation {what} ({held}) is "
        f"{'close to' if behind > 0 else 'no worse than'} {goal}.",
        "inconclusive": f"Validation {what} ({held}) is {'worse than' if behind > 0 else 'near'} "
        f"{goal}, but these rows show neither bias nor variance clearly.",
    }[verdict]


def next_step(remedies: Sequence[Remedy], every: bool) -> str:
    """The best measured remedy; else a good forecast; else that nothing helps.

    ``every`` says whether all the remedies were run, and not only those of the panel.
    """
    promising = [remedy for remedy in remedies if remedy.promising]
    if best := next((remedy for remedy in promising if remedy.settings), None):
        return best.sentence
    nothing = "Nothing tried helps" if every else "No other model tried helps"
    return f"{nothing} on these rows. {promising[0].sentence}" if promising else f"{nothing}."
