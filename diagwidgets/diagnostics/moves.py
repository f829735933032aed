"""The classic next moves, each as a few settings to try."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from diagwidgets import wording
from diagwidgets.data.polynomial import count_terms
from diagwidgets.diagnostics.design import design, encoder
from diagwidgets.diagnostics.reference import spare_columns
from diagwidgets.diagnostics.setup import Setup, as_model
from diagwidgets.diagnostics.sweep import complexity
from diagwidgets.models import Estimator, NeuralNetwork
from diagwidgets.models.known import boosting_rounds
from diagwidgets.models.linear import Polynomial

Options = list[dict[str, Any]]


class Move(NamedTuple):
    """What it is called, what it fixes, the settings to try, and what to say if there are none."""

    name: str
    fixes: str
    options: Options
    excuse: str


def moves(setup: Setup) -> Iterator[Move]:
    """Every move but more examples, which no setting can give."""
    yield Move("fewer features", "high variance", _fewer_features(setup), "there is none to drop")
    yield Move("more features", "high bias", _more_features(setup), "every usable column is in use")
    yield Move("polynomial terms", "high bias", *_higher_degrees(setup))
    yield Move("lower λ", "high bias", *_lam_options(setup, 1))
    yield Move("higher λ", "high variance", *_lam_options(setup, -1))
    if isinstance(setup.model, NeuralNetwork):
        hidden = setup.model.hidden
        larger: Options = [{"hidden": tuple(min(4 * units, 10_000) for units in hidden)}]
        larger += [{"layers": len(hidden) + 1}] * (len(hidden) < 20)
        smaller: Options = [{"width": max(hidden[0] // 4, 1)}] * (hidden[0] > 1)
        smaller += [{"layers": len(hidden) - 1}] * (len(hidden) > 1)
        yield Move("larger network", "high bias", larger, "it is as large as can be")
        yield Move("smaller network", "high variance", smaller, "it has one unit")
    if isinstance(setup.model, Estimator) and (name := boosting_rounds(setup.model.parameters())):
        rounds = setup.model.parameters()[name]
        fewer: Options = [{name: rounds // part} for part in (2, 4) if rounds >= part]
        yield Move("more boosting rounds", "high bias", [{name: 3 * rounds}], "")
        yield Move("fewer boosting rounds", "high variance", fewer, "it has one round")


def _more_features(setup: Setup) -> Options:
    """The columns that are not in use, or more words."""
    spare, size = spare_columns(setup), setup.text.vocabulary
    options: Options = [{"columns": (*setup.columns, *spare)}] if spare else []
    if setup.has_text and not setup.raw and isinstance(size, int):
        full = any(len(words) == size for words in encoder(setup, 0).vocabularies.values())
        options += [{"vocabulary": size * 10}] * full
    return options


def _higher_degrees(setup: Setup) -> tuple[Options, str]:
    """The next degrees that are quick enough to fit."""
    if not isinstance(setup.model, Polynomial):
        return [], "this model takes no degree"
    numbers = len(encoder(setup, 0).numbers)
    if numbers == 0:
        return [], "there is no numeric column"
    degrees = [setup.model.degree + step for step in ((1, 2, 4) if numbers <= 3 else (1,))]
    most = min(2000, 3e7 / (len(setup.split.train) * design(setup, 0).problem.outputs))
    options = [{"degree": d} for d in degrees if d <= 30 and count_terms(numbers, d) <= most]
    terms = count_terms(numbers, degrees[0])
    return options, f"degree {degrees[0]} has {terms:,} terms; to try it, use update(degree=...)"


def _lam_options(setup: Setup, way: int) -> tuple[Options, str]:
    """A near, a middling and a far value of λ, towards a more (1) or less (−1) flexible model."""
    knob = setup.model.knobs.get("lam")
    if knob is None or knob.simpler is None:
        return [], "say which parameter regularises, with dw.Estimator(param=, simpler=)"
    values = tuple(v for v in knob.values if v != 0)
    if setup.model.batched and setup.model.lam > 0:
        values = tuple(float(f"{setup.model.lam * 10 ** (k / 2):.2g}") for k in range(-8, 9) if k)
    ranks = way * complexity(setup, "lam", (*values, setup.model.lam))
    beyond = [values[i] for i in np.argsort(ranks[:-1]) if ranks[i] > ranks[-1]]
    # An outside estimator's grid is coarse, and its far end is seldom of any use.
    places = (1, 3, 7) if setup.model.batched else (0, len(beyond) // 3, 2 * len(beyond) // 3)
    picks = dict.fromkeys(beyond[min(i, len(beyond) - 1)] for i in places if beyond)
    return [{"lam": value} for value in picks], f"{wording.parameter(knob.name)} can go no further"


def _fewer_features(setup: Setup) -> Options:
    """Lower degrees, a smaller vocabulary, or the columns most related to the target."""
    degree = setup.model.degree
    options: Options = [{"degree": d} for d in sorted({degree - 1, degree // 2, degree // 4}) if d]
    plain = replace(setup, model=as_model(None, setup.data.target.task))
    found = encoder(plain, 0)
    if not setup.raw and isinstance(setup.text.vocabulary, int):
        words = max(map(len, found.vocabularies.values()), default=0)
        options += [{"vocabulary": words // 4}] * (words >= 40)
    if len(setup.columns) < 2 or found.width == 0:
        return options
    ranked = _by_correlation(plain)
    counts = sorted({max(len(ranked) // part, 1) for part in (2, 4, 10)})
    return options + [{"columns": tuple(ranked[:count])} for count in counts]


def _by_correlation(setup: Setup) -> list[Any]:
    """The columns in use, those most correlated with the target in the training rows first."""
    problem = design(setup, 0).problem
    rows = np.arange(len(problem.y))[:: len(problem.y) // 20_000 + 1]
    x, y = problem.x[rows], problem.targets(rows[None])[0]
    y = (y - y.mean(axis=1, keepdims=True)) / (y.std(axis=1, keepdims=True) + 1e-300)
    spread = np.sqrt(np.maximum((x * x).mean(axis=0) - x.mean(axis=0) ** 2, 1e-12))
    strength = pd.Series(np.abs(y @ x).max(axis=0) / spread)
    by_column = strength.groupby(pd.Series(encoder(setup, 0).sources), sort=False).max()
    return list(by_column.sort_values(ascending=False, kind="stable").index)
