"""The classic next moves, each as a few settings to try."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from diagwidgets.diagnostics.verdict.reference import spare_columns
from diagwidgets.evaluation.matrices import design, encoder, size_of
from diagwidgets.evaluation.setup import Setup
from diagwidgets.models import as_model
from diagwidgets.models.tuning import BIAS, VARIANCE, Move, Options


def moves(setup: Setup) -> Iterator[Move]:
    """Every move but more examples, which no setting can give."""
    yield Move("fewer features", VARIANCE, _fewer_features(setup), "there is none to drop")
    yield Move("more features", BIAS, _more_features(setup), "every usable column is in use")
    yield from setup.model.moves(size_of(setup))


def _more_features(setup: Setup) -> Options:
    """The columns that are not in use, or more words."""
    spare, size = spare_columns(setup), setup.text.vocabulary
    options: Options = [{"columns": (*setup.columns, *spare)}] if spare else []
    if setup.has_text and not setup.raw and isinstance(size, int):
        full = any(len(words) == size for words in encoder(setup, 0).vocabularies.values())
        options += [{"vocabulary": size * 10}] * full
    return options


def _fewer_features(setup: Setup) -> Options:
    """Lower degrees, a smaller vocabulary, or the columns most related to the target."""
    options = setup.model.simplifications()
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
