"""One fit on the training rows, and its predictions for the validation rows."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from diagwidgets.arrays import Floats, Ints, ReadOnly, quantile, some
from diagwidgets.evaluation.intervals import contributions
from diagwidgets.evaluation.matrices import Design, design, final_fold
from diagwidgets.evaluation.setup import Setup, cached
from diagwidgets.evaluation.trials import run
from diagwidgets.models.model import Fits, Model
from diagwidgets.models.problem import Scoring

UNBOUNDED = "At λ = 0 the classes can be separated, at least in part, so no fit is best: raise λ."


@dataclass(frozen=True, eq=False)
class Scored(ReadOnly):
    """Each validation row's score, in the data's order."""

    rows: Ints
    scores: Floats
    caveat: str = ""  # see ``Fits.caveat``


def fold_fit(setup: Setup, fold: int, made: Fits | None = None) -> Fits:
    """A fold's one fit, from the cache. ``made`` is that fit, if it is at hand."""

    def compute() -> Fits:
        model = setup.learner
        known = made or model.fit_from_parts(lambda part: fold_fit(setup.with_model(part), fold))
        if known is not None:
            return known
        problem = design(setup, fold).problem
        return model.as_trained(problem) or model.fit_all(problem)

    return setup.cache.get((fold_fit, setup.fit_key(), fold), compute)


@cached(Setup.fit_key)
def stopped_early(setup: Setup) -> Model | None:
    """The model with its path setting where the first fold's validation rows gain no more.

    None if the model cannot stop early. The fit is kept, so it is not made again.
    """
    made = design(setup, 0)
    if (
        found := setup.learner.stopped_early(made.problem, Scoring(made.x, made.y, made.weights))
    ) is None:
        return None
    model = setup.model.with_parameters(**{str(setup.model.path_setting): found[0]})
    fold_fit(replace(setup, model=model), 0, found[1])
    return model


def final_fit(setup: Setup) -> Fits:
    """The one fit that the test rows score."""
    return fold_fit(setup, final_fold(setup))


def _score_fold(model: Model, made: Design) -> tuple[Floats, Floats]:
    fits = model.fit_all(made.problem)
    return fits.scores(made.x, slice(None))[0], fits.scores(made.problem.x, slice(None))[0]


@cached(Setup.fit_key)
def _cross_validated(setup: Setup) -> list[tuple[Floats, Floats]]:
    """Each fold's scores on its validation rows, and on its own."""
    count = len(setup.split.folds)
    jobs = (partial(_score_fold, setup.learner, design(setup, i)) for i in range(count))
    return run(setup, jobs, count, "Cross-validating")


@cached(Setup.fit_key)
def scored(setup: Setup) -> Scored:
    """Fit each fold, and score its validation rows."""
    if len(setup.split.folds) > 1:
        return Scored(*in_data_order(setup, [held for held, _ in _cross_validated(setup)]))
    fits = fold_fit(setup, 0)
    per_fold = [fits.scores(design(setup, 0).x, slice(None))[0]]
    return Scored(*in_data_order(setup, per_fold), fits.caveat)


@cached(Setup.fit_key)
def training_scores(setup: Setup) -> list[Floats]:
    """Each fold's scores on its own training rows."""
    if len(setup.split.folds) > 1:
        return [own for _, own in _cross_validated(setup)]
    return [fold_fit(setup, 0).scores(design(setup, 0).problem.x, slice(None))[0]]


def in_data_order(setup: Setup, per_fold: list[Floats]) -> tuple[Ints, Floats]:
    """Join each fold's validation scores: the rows, ascending, and their scores."""
    rows = np.concatenate([fold.validation for fold in setup.split.folds])
    order = np.argsort(rows, kind="stable")
    return rows[order], np.concatenate(per_fold)[order]


def constant_scores(setup: Setup, train: Ints, count: int) -> Floats:
    """The best prediction that ignores the features, for ``count`` rows."""
    target = setup.data.target
    y, weights = target.y[train], some(setup.data.weights, train)
    if not target.classes:
        median = setup.metric.name == "mae"
        return np.full(
            count, quantile(y, 0.5, weights) if median else np.average(y, weights=weights)
        )
    counts = np.bincount(y, weights, minlength=len(target.classes))
    shares = counts / counts.sum()
    if len(shares) > 2:
        return np.tile(shares, (count, 1))
    if setup.metric.name == "f1":  # saying no to all scores 0; saying yes to all does better
        return np.ones(count)
    return np.full(count, shares[1] - 0.5 + setup.default_threshold)


def errors(setup: Setup, rows: Ints, scores: Floats) -> Floats:
    """The metric's contributions on these rows, turned so that lower is better."""
    groups = setup.data.strata(rows)[1]
    each = contributions(
        setup.metric,
        setup.data.target.y[rows],
        scores,
        setup.default_threshold,
        groups,
        some(setup.data.weights, rows),
    )
    return setup.metric.shortfall(each)  # type: ignore[no-any-return]


@cached(Setup.score_key)
def validation_errors(setup: Setup) -> Floats:
    """``errors`` of the model on the validation rows."""
    return errors(setup, scored(setup).rows, scored(setup).scores)


@cached(lambda setup: (setup.split, setup.metric, setup.default_threshold))
def constant_errors(setup: Setup) -> Floats:
    """``errors`` of the best constant on the validation rows."""
    per_fold = [constant_scores(setup, train, len(held)) for train, held in setup.split.folds]
    return errors(setup, *in_data_order(setup, per_fold))


def score(setup: Setup, rows: Ints, scores: Floats) -> float:
    """The metric on these rows."""
    y, weights = setup.data.target.y[rows], some(setup.data.weights, rows)
    return float(setup.metric(y, scores, setup.default_threshold, weights))


def validation_error(setup: Setup) -> float:
    """The metric on the validation rows."""
    return score(setup, scored(setup).rows, scored(setup).scores)


def training_error(setup: Setup) -> float:
    """The metric on the training rows, averaged over any folds."""
    pairs = zip(setup.split.folds, training_scores(setup), strict=True)
    return float(np.mean([score(setup, fold.train, scores) for fold, scores in pairs]))
