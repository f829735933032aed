"""Columns that the model could not do without: leaks, and single dominant columns."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from diagwidgets import wording
from diagwidgets.data.errors import DataError
from diagwidgets.diagnostics.findings.best import best_on_its_columns, by_loss, in_terms_of
from diagwidgets.diagnostics.findings.finding import DOMINANT, LEAK, Finding, named
from diagwidgets.diagnostics.findings.importance import shuffled_errors
from diagwidgets.diagnostics.remedies.panel import panel, suspected
from diagwidgets.evaluation.fit import constant_errors, validation_error, validation_errors
from diagwidgets.evaluation.intervals import gain_interval
from diagwidgets.evaluation.matrices import check, leaves
from diagwidgets.evaluation.setup import Setup, cached
from diagwidgets.evaluation.squared import for_judging, in_metric
from diagwidgets.models import as_model

_LEAK = 7.0  # times the loss, without the columns
_EXACT_LEAK = 1.5  # the same for a formula, which no model of ours need find exactly
_DOMINANT = 2.5
_AMONG_RIVALS = 4.0  # the same, where the model leans on others about as much
_SLIGHT = 0.15  # of a constant's loss: a model that keeps below it does well without the column
_SCREENED = 200  # validation rows


@cached(Setup.score_key)
def leak(setup: Setup) -> Finding | None:
    """Columns in use that give the target away, if the loss is far higher without them."""
    found = [s for s in suspected(setup) if {*s.columns} <= {*setup.columns}]
    doubted = {name for s in found for name in s.columns} - {*setup.confirmed}
    if not (names := tuple(name for name in setup.columns if name in doubted)):
        return None
    exact = any(suspect.exact for suspect in found)
    if names == setup.columns and len(names) > 1:  # a formula is all that there is
        return None
    members = [by_loss(member.setup) for member in panel(for_judging(setup))]
    best = min(members, key=validation_error, default=by_loss(setup))
    rest = _without(best, names)
    if not _loss(best, rest) > (_EXACT_LEAK if exact else _LEAK) * validation_error(best):
        return None
    now, then = _reported(setup, best, rest)
    it = "it" if len(names) == 1 else "them"
    text = (
        f"{named(names)} give{'s' * (len(names) == 1)} {setup.data.target.name!r} away: at best, "
        f"{_what(setup)} is {wording.number(now)} with {it} and {wording.number(then)} without."
    )
    return _question(setup, LEAK, names, text, now, then)


def dominant_column(setup: Setup) -> Finding | None:
    """One column without which the loss is several times as high."""
    best = best_on_its_columns(setup)
    loss, columns = validation_error(best), setup.data.columns
    settled = *setup.confirmed, setup.data.ordered_by
    names = [n for n in setup.columns if n not in settled and columns[n].kind != "text"]
    if not names or len(setup.columns) < 2 or not _DOMINANT * loss < _loss(best, None):
        return None
    # Shuffling a column hurts more than refitting without it. Many are screened a block at a time.
    rival = 0.0  # the most that shuffling any other columns did
    while True:
        size = 1 if len(names) <= 12 else math.isqrt(len(names))
        blocks = [names[start : start + size] for start in range(0, len(names), size)]
        plain, *shuffled = (e.mean() for e in shuffled_errors(best, [[], *blocks], _SCREENED))
        names = blocks[int(np.argmax(shuffled))]
        if not max(shuffled) > 1.2 * _DOMINANT * plain:
            return None
        rival = max([rival, *sorted(shuffled)[:-1]])
        if len(setup.columns) == 2 and rival > max(shuffled) / 4:
            return None  # of two columns, both are needed
        if len(names) == 1:
            break
    rest = _without(best, tuple(names))
    after = constant_errors(best) if rest is None else validation_errors(rest)
    sure = gain_interval(after - 1.5 * validation_errors(best), 0.9).low > 0
    matters, times = (
        _loss(best, rest) > _SLIGHT * _loss(best, None),
        _loss(best, rest) / max(loss, 1e-300),
    )
    if not (
        sure and matters and times >= (_DOMINANT if rival < max(shuffled) / 2 else _AMONG_RIVALS)
    ):
        return None
    much = "over 100" if times > 100 else f"{times:.0f}" if times >= 3 else f"{times:.1f}"
    what = "error" if for_judging(setup).metric == best.metric else best.metric.label
    text = f"Without {named(tuple(names))} the {what} is {much} times as high."
    return _question(setup, DOMINANT, tuple(names), text, *_reported(setup, best, rest))


def _without(setup: Setup, names: tuple[Any, ...]) -> Setup | None:
    """The same model without these columns; None if that leaves no features."""
    rest = replace(setup, columns=tuple(name for name in setup.columns if name not in names))
    if any(leaf.model.asks_for(names) for leaf in leaves(setup)):  # it cannot be fitted so
        rest = rest.with_model(as_model(None, setup.data.target.task))
    try:
        check(rest)
    except DataError:
        return None
    return rest if rest.columns else None


def _loss(best: Setup, rest: Setup | None) -> float:
    """The loss of ``rest``, or of a constant if that is less."""
    constant = float(constant_errors(best).mean())
    return constant if rest is None else min(validation_error(rest), constant)


def _reported(setup: Setup, best: Setup, rest: Setup | None) -> tuple[float, float]:
    """The validation scores with and without the columns, in the user's metric."""
    now = validation_error(in_terms_of(best, setup.metric))
    if rest is None:
        return now, float(in_metric(setup, constant_errors(for_judging(setup)).mean()))
    return now, validation_error(in_terms_of(rest, setup.metric))


def _what(setup: Setup) -> str:
    return setup.metric.label if setup.metric.higher_is_better else "the error"


def _question(
    setup: Setup, kind: str, names: tuple[Any, ...], text: str, now: float, then: float
) -> Finding:
    """Only the user knows whether the columns are there when they predict."""
    asked = f"{'Is it' if len(names) == 1 else 'Are they'} known when you predict?"
    known = [*setup.confirmed, *names]
    advice = f"{asked} If not, pass ignore={list(names)!r}; if so, confirm={known!r}."
    question = f"{'Is' if len(names) == 1 else 'Are'} {named(names)} known when you predict?"
    fixes = {"No: ignore": {"ignore": list(names)}, "Yes: keep": {"confirm": known}}
    return Finding(kind, text, advice, names, (), now, then, fixes, question, kind == LEAK)
