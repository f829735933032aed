"""A classifier that ranks the rows well enough, but whose probabilities do not come true."""

import numpy as np

from diagwidgets import wording
from diagwidgets.arrays import some
from diagwidgets.diagnostics.findings.best import by_loss, contenders
from diagwidgets.diagnostics.findings.finding import CALIBRATION, Finding
from diagwidgets.diagnostics.remedies.moves import recalibration
from diagwidgets.diagnostics.remedies.panel import panel, with_all_columns
from diagwidgets.evaluation.fit import errors, score, scored, validation_error, validation_errors
from diagwidgets.evaluation.held_out import unseen_scores
from diagwidgets.evaluation.intervals import gain_interval
from diagwidgets.evaluation.setup import Setup
from diagwidgets.evaluation.squared import for_judging
from diagwidgets.models.solvers.link import by_class

_GAIN = 0.08  # of the log loss: the least that recalibrating must remove
_NEAR = 1.15  # times the best log loss: a recalibrated model that is within this ranks well


def miscalibration(setup: Setup) -> Finding | None:
    """Probabilities that a map, learned on held-out training rows, clearly improves."""
    move, mended = recalibration(setup)
    if mended is None:
        return None
    now, rows = by_loss(setup), scored(setup).rows
    before, after = validation_errors(now), errors(now, rows, mended)
    if not (
        after.mean() < (1 - _GAIN) * before.mean() and gain_interval(before - after, 0.9).low > 0
    ):
        return None
    skew, behind = _skew(setup), after - _NEAR * validation_errors(contenders(setup)[0])
    ranks_well = (gain_interval(behind, 0.8).low if skew else behind.mean()) <= 0
    # Where the panel has this very kind of model, too much or too little confidence is down to λ.
    members = panel(with_all_columns(for_judging(setup)))
    tunable = any(member.setup.model.kind == setup.model.kind for member in members)
    if not skew and (tunable or not ranks_well):
        return None
    fault = skew or "model is too sure, or not sure enough"
    text = f"The ranking is fine, but the {fault}." if ranks_well else f"The {fault}."
    loss, less = wording.number(before.mean()), wording.number(after.mean())
    advice = f"Recalibrating on held-out training rows cuts log loss from {loss} to {less}."
    error, without = validation_error(setup), score(setup, rows, mended)
    matters = setup.metric.shortfall(without) < (1 - _GAIN) * setup.metric.shortfall(error)
    fixes = {"Recalibrate": move.options[0]}
    decisive = bool(skew and ranks_well and matters)
    return Finding(CALIBRATION, text, advice, (), (), error, without, fixes, decisive=decisive)


def _skew(setup: Setup) -> str:
    """In words, the class that is most overrated on held-out training rows, if any clearly is."""
    found = unseen_scores(setup)
    assert found is not None
    rows, p = found[0], by_class(found[1])
    target, weights = setup.data.target, some(setup.data.weights, rows)
    given = np.eye(p.shape[1])[target.y[rows]]
    said, true = (np.average(a, axis=0, weights=weights) for a in (p, given))
    beyond = np.abs(said - true) / ((p - given).std(axis=0) / np.sqrt(len(rows)) + 1e-12)
    c = 1 if target.task == "binary" else int(np.argmax(beyond * (said > true)))
    if beyond[c] < 4 or abs(said[c] - true[c]) < 0.15 * min(true[c], 1 - true[c]):
        return ""
    return (
        f"mean chance given to the class {target.classes[c]!r} is {wording.percent(said[c])}, "
        f"where {wording.percent(true[c])} of rows have it"
    )
