"""Columns that the model could not do without: leaks, and single dominant columns."""

import math
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from diagwidgets import wording
from diagwidgets.data.errors import DataError
from diagwidgets.diagnostics.findings.best import best_on_its_columns, by_loss, in_terms_of
from diagwidgets.diagnostics.findings.finding import DOMINANT, LEAK, Finding, named
from diagwidgets.diagnostics.findings.importance import shuffled_errors
from diagwidgets.diagnostics.remedies.panel import panel, suspected
from diagwidgets.evaluation.fit import constant_errors, validation_error, validation_errors
from diagwidgets.evaluation.intervals import gain_interval
from diagwidgets.evaluation.matrices import check
from diagwidgets.evaluation.setup import Setup, cached
from diagwidgets.evaluation.squared import for_judging, in_metric
from diagwidgets.models import FitError, as_model

_LEAK = 7.0  # times the loss, without the columns
_EXACT_LEAK = 1.5  # the same for a formula, which no model of ours need find exactly
_DOMINANT = 2.5
_AMONG_RIVALS = 4.0  # the same, where the model leans on others about as much
_SLIGHT = 0.15  # of a constant's loss: a model that keeps below it does well without the column
_WORTH_A_REFIT = 2.0  # the rise in loss from shuffling, as a multiple of the loss
_NEAR_COPY = 0.9  # rank correlation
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
    """One column, with any near copies of it, without which the loss is several times as high."""
    best = best_on_its_columns(setup)
    loss, constant = validation_error(best), _loss(best, None)
    if len(setup.columns) < 2 or not _DOMINANT * loss < constant:
        return None
    harm = _screened(best)
    # Shuffling a column hurts more than refitting without it, and far more if others can stand in.
    tried = [
        (rise, *_stand_ins(setup, name)) for name, rise in harm.items() if rise > _WORTH_A_REFIT
    ]
    if not tried:
        return None
    rise, names, _ = max(tried, key=lambda each: each[0] * each[2])
    rival = max((other for name, other in harm.items() if name not in names), default=0.0)
    if len(setup.columns) == len(names) or (len(setup.columns) == 2 and rival > rise / 4):
        return None  # of two columns, both are needed
    rest = _without(best, names)
    after = constant_errors(best) if rest is None else validation_errors(rest)
    sure = gain_interval(after - 1.5 * validation_errors(best), 0.9).low > 0
    without, least = _loss(best, rest), _DOMINANT if rival < rise / 2 else _AMONG_RIVALS
    if not (sure and without > max(least * loss, _SLIGHT * constant)):
        return None
    times = without / max(loss, 1e-300)
    much = "over 100" if times > 100 else f"{times:.0f}" if times >= 3 else f"{times:.1f}"
    what = "error" if for_judging(setup).metric == best.metric else best.metric.label
    text = f"Without {named(names)} the {what} is {much} times as high."
    return _question(setup, DOMINANT, names, text, *_reported(setup, best, rest))


def _screened(setup: Setup) -> dict[Any, float]:
    """The rise in loss, as a multiple of it, from shuffling each of the likeliest columns.

    Many columns are shuffled a block at a time, and only the worst block is looked into.
    """
    settled, columns = (*setup.confirmed, setup.data.ordered_by), setup.data.columns
    names = [n for n in setup.columns if n not in settled and columns[n].kind != "text"]
    while names:
        size = 1 if len(names) <= 12 else math.isqrt(len(names))
        blocks = [names[start : start + size] for start in range(0, len(names), size)]
        plain, *shuffled = (e.mean() for e in shuffled_errors(setup, [[], *blocks], _SCREENED))
        rises = [float(error / max(plain, 1e-300) - 1) for error in shuffled]
        if size == 1:
            return dict(zip(names, rises, strict=True))
        names = blocks[int(np.argmax(rises))] if max(rises) > _WORTH_A_REFIT else []
    return {}


def _stand_ins(setup: Setup, name: Any) -> tuple[tuple[Any, ...], float]:
    """A column with its near copies, and the share of it that other numbers cannot explain."""
    data, rows = setup.data, setup.split.train[:: len(setup.split.train) // 500 + 1]
    numbers = [n for n in setup.columns if data.columns[n].kind in ("number", "boolean")]
    if name not in numbers or len(numbers) > len(rows) / 4:
        return (name,), 1.0
    x = pd.DataFrame([data.columns[n].values[rows] for n in numbers]).T.rank()
    z = ((x - x.mean()) / x.std(ddof=0)).fillna(0).to_numpy()
    own = z[:, numbers.index(name)]
    alike = (np.abs(own @ z) > _NEAR_COPY * len(z)) & [n not in setup.confirmed for n in numbers]
    alike &= alike.sum() <= 3  # more are a family of measurements
    alike[numbers.index(name)] = True
    left = own - z[:, ~alike] @ np.linalg.lstsq(z[:, ~alike], own)[0]
    return tuple(n for n, near in zip(numbers, alike, strict=True) if near), float(left.var())


def _without(setup: Setup, names: tuple[Any, ...]) -> Setup | None:
    """The same model without these columns; None if that leaves no features."""
    kept = tuple(name for name in setup.columns if name not in names)
    rest = replace(setup, columns=kept, model=setup.model.refitted())
    # An estimator may insist on those columns, or on their number. Then a linear model stands in.
    for tried in (rest, rest.with_model(as_model(None, setup.data.target.task))) if kept else ():
        with suppress(DataError, FitError):
            check(tried)
            validation_error(tried)
            return tried
    return None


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
