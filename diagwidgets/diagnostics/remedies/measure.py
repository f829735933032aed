"""Run each move, and judge its effect on the validation rows, paired row by row."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from diagwidgets.arrays import Floats
from diagwidgets.data.errors import DataError
from diagwidgets.diagnostics.curves.learning_curve import learning_curve
from diagwidgets.diagnostics.remedies.doubts import borne_out, risk
from diagwidgets.diagnostics.remedies.moves import (
    MEAN,
    RECALIBRATE,
    best_mean,
    describe,
    moves,
    recalibration,
    winner_move,
)
from diagwidgets.diagnostics.remedies.panel import OTHER, panel, with_all_columns
from diagwidgets.diagnostics.remedies.remedy import HELPS, LIKELY, MORE_EXAMPLES, Remedy
from diagwidgets.evaluation.fit import errors, scored, validation_errors
from diagwidgets.evaluation.intervals import Estimate, gain_interval, standard_error
from diagwidgets.evaluation.matrices import check, design
from diagwidgets.evaluation.setup import Setup, cached
from diagwidgets.evaluation.squared import for_judging, in_metric
from diagwidgets.models import FitError
from diagwidgets.models.tuning import VARIANCE, Move
from diagwidgets.progress import steps

SLIGHT = 0.01  # of the validation error: a smaller change is no help and no harm, however sure
ALIKE = 0.1  # of the validation error: a plainer remedy leads only if it is no further behind


@cached(Setup.score_key)
def measured(setup: Setup) -> tuple[Remedy, ...]:
    """Every remedy that a setting can give, best first."""
    found = []
    for move in steps(list(moves(for_judging(setup))), "Trying remedies"):
        found.append(_run(setup, move))
    if last := winner_move(for_judging(setup)):  # whatever sets the reference can be applied
        winner = _run(setup, last)
        if winner.settings and all(remedy.settings != winner.settings for remedy in found):
            taken = any(remedy.name == winner.name for remedy in found)
            found.append(replace(winner, name=OTHER) if taken else winner)
    return _confirmed(setup, found)


def from_the_panel(setup: Setup) -> tuple[Remedy, ...]:
    """The remedies that need no further fit: the panel's winner, a mean, and recalibrating."""
    judged, found = for_judging(setup), []
    if move := winner_move(judged):
        winner = panel(with_all_columns(judged))[0].setup
        found.append(_judged(setup, move, move.options[0], validation_errors(winner)))
    whole = judged.columns == with_all_columns(judged).columns
    for move, scores in [recalibration(judged), *([best_mean(judged)] if whole else [])]:
        if scores is not None:
            after = errors(judged, scored(judged).rows, scores)
            found.append(_judged(setup, move, move.options[0], after))
    return _confirmed(setup, found)


def more_examples(setup: Setup) -> Remedy:
    """The forecast for twice the rows."""
    curve = learning_curve(setup)
    rows = int(curve.sizes[-1])
    now, twice = curve.forecaster.band(np.array([rows, 2.0 * rows])).T
    remedy = Remedy(MORE_EXAMPLES, VARIANCE, f"forecast for {2 * rows:,} rows")
    if np.isnan(twice).any():
        return replace(remedy, detail="the learning curve is undefined")
    value, most, least = (now[0] - twice).tolist()
    outcome = _outcome(Estimate(value, least, most), now[0], True)
    if curve.forecaster.is_flat and outcome in (HELPS, LIKELY):
        outcome = "within noise"
    shortfalls = np.append(now[0], twice)
    change, gain = _change(setup.metric.from_shortfall(shortfalls)), _gain(shortfalls)
    return replace(remedy, change=change, gain=gain, outcome=outcome, action="Doubling the rows")


def ranked(remedies: list[Remedy]) -> tuple[Remedy, ...]:
    """The promising ones first, each group by its gain; then the unstable, then those not run.

    The lead goes to the plainest change that is as good as the best, within noise.
    """

    def place(remedy: Remedy) -> tuple[int, float]:
        group = 0 if remedy.promising else 2 if remedy.outcome == "unstable" else 1
        return (3, 0.0) if remedy.gain is None else (group, -remedy.gain.value)

    found = sorted(remedies, key=place)
    if found and (best := found[0].errors) is not None:
        alike = [
            r for r in found if r.promising and r.errors is not None and _alike(r.errors, best)
        ]
        lead = min(alike, key=_intricacy, default=None)
        found.sort(key=lambda remedy: remedy is not lead)
    return tuple(found)


def _intricacy(remedy: Remedy) -> int:
    """0 for a change of setting, 1 for a linear model, 2 for any other, and 3 for a mean."""
    if "model" not in remedy.settings or remedy.name == RECALIBRATE:
        return 0
    return 1 if remedy.settings["model"].has_coefficients else 3 if remedy.name == MEAN else 2


def _alike(errors: Floats, best: Floats) -> bool:
    behind = errors - best
    allowed = np.clip(
        np.nan_to_num(standard_error(behind)), SLIGHT * best.mean(), ALIKE * best.mean()
    )
    return bool(behind.mean() <= allowed)


def _confirmed(setup: Setup, remedies: list[Remedy]) -> tuple[Remedy, ...]:
    """The remedies in order, led by the best that held-out training rows bear out."""
    judged, found = for_judging(setup), list(ranked(remedies))
    for i, remedy in enumerate(found):
        if not remedy.promising or borne_out(judged.changed(**remedy.settings), judged):
            break
        found[i] = _unstable(remedy, "held-out training rows do not bear it out")
    return ranked(found)


def _unstable(remedy: Remedy, why: str) -> Remedy:
    return replace(remedy, outcome="unstable", detail=f"{remedy.detail}; {why}")


def _run(setup: Setup, move: Move) -> Remedy:
    """The best of a move's options."""
    judged, excuse = for_judging(setup), move.excuse
    before, scores = validation_errors(judged), scored(judged).scores
    slow = not judged.learner.is_quick(design(judged, 0).problem)
    tried: list[tuple[Setup, dict[str, Any]]] = []
    for settings in steps(move.options, "Trying remedies"):
        try:
            check(changed := judged.changed(**settings))
            after = validation_errors(changed)
        except (DataError, FitError) as error:
            excuse = str(error).rstrip(".")
            continue
        if np.abs(scored(changed).scores - scores).max() <= 1e-9 * np.ptp(scores):
            same = changed.fit_key() == judged.fit_key()
            excuse = "in use" if same else f"{describe(setup, settings)[0]} changes no prediction"
        elif np.isnan((after - before).mean()):
            excuse = f"{setup.metric.label} is undefined on the validation rows"
        else:
            tried.append((changed, settings))
            if move.escalates and slow and after.mean() > (1 - SLIGHT) * before.mean():
                break
    found: list[Remedy] = []
    for changed, settings in sorted(tried, key=lambda pair: validation_errors(pair[0]).mean()):
        after = validation_errors(changed)
        remedy = _judged(setup, move, settings, after, len(tried))
        gain = before.mean() - after.mean()
        if gain <= 0 or risk(changed) * after.mean() - risk(judged) * before.mean() <= gain / 2:
            return found[0] if found and not remedy.promising else remedy
        found.append(_unstable(remedy, "it fails on rows beyond the training range"))
    return found[0] if found else Remedy(move.name, move.fixes, excuse)


def _judged(
    setup: Setup, move: Move, settings: Mapping[str, Any], after: Floats, among: int = 1
) -> Remedy:
    """A remedy whose validation errors are ``after``, and which was the best ``among`` some."""
    before = validation_errors(for_judging(setup))
    # The best of several looks better than it is, so its interval is wider (Bonferroni).
    gain = gain_interval(before - after, 1 - 0.05 / among)
    # A mean of two good models usually beats both, so it needs less evidence than other changes.
    likely = gain.value > 0 if move.name == MEAN else gain_interval(before - after, 0.8).low > 0
    outcome = _outcome(gain, before.mean(), likely)
    detail, action = describe(setup, settings)
    remedy = Remedy(
        move.name,
        move.fixes,
        detail,
        outcome=outcome,
        settings=settings,
        action=action,
        errors=after,
    )
    now, gains = before.mean(), np.array([0, gain.value, gain.high, gain.low])
    # The noise in a large gain is mostly that of the larger error, so shares are taken of that.
    shares = gains / np.where(gains > 0, min(now, after.mean()) + gains, now or 1.0)
    return replace(
        remedy,
        change=_change(in_metric(setup, now - gains)),
        gain=_gain(setup.metric.shortfall(in_metric(setup, (now or 1.0) * (1 - shares)))),
    )


def _outcome(gain: Estimate, error: float, likely: bool) -> str:
    slight = SLIGHT * abs(error)
    if abs(gain.value) <= slight:
        sure = gain.low > 0 or gain.high <= slight
        return "no effect" if sure else "within noise"
    if gain.low > 0 or gain.high < 0:
        return HELPS if gain.low > 0 else "hurts"
    return LIKELY if likely else "within noise"


def _change(values: Floats) -> Estimate:
    """``values`` holds the metric now, then with the remedy: expected, at best and at worst."""
    change, *ends = (values[1:] - values[0]).tolist()
    return Estimate(change, min(ends), max(ends))


def _gain(shortfalls: Floats) -> Estimate:
    """The share of the error that is removed, from shortfalls in the same order."""
    value, most, least = (1 - shortfalls[1:] / (shortfalls[0] or np.inf)).tolist()
    return Estimate(value, least, most) if shortfalls[0] else Estimate(0.0, 0.0, 0.0)
