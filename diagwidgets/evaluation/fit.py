"""One fit on the training rows, and its predictions for the validation rows."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from diagwidgets import wording
from diagwidgets.arrays import Array, Floats, Ints, ReadOnly, quantile, some
from diagwidgets.data.encoding import polynomial
from diagwidgets.evaluation.intervals import contributions
from diagwidgets.evaluation.matrices import Design, design, encoder, final_fold, matrix
from diagwidgets.evaluation.metrics import predicted_class
from diagwidgets.evaluation.new_rows import read_rows
from diagwidgets.evaluation.setup import Setup, cached
from diagwidgets.evaluation.trials import run
from diagwidgets.models.model import Fits, Model, Scoring

UNBOUNDED = "At λ = 0 the classes can be separated, at least in part, so no fit is best: raise λ."


@dataclass(frozen=True, eq=False, repr=False)
class Fit:
    """The model, fitted on the training rows (with folds, on training and validation rows)."""

    setup: Setup
    fits: Fits

    @property
    def unbounded(self) -> bool:
        """Whether the classes are separable at λ = 0, so that the weights grow without end."""
        return bool(self.fits.unbounded[0])

    def predict(self, rows: Any) -> Floats:
        """Predictions for new rows: values, the positive class's score, or rows × classes."""
        table, columns = read_rows(self.setup, rows)
        x = matrix(self.setup, final_fold(self.setup), np.arange(len(table)), (table, columns))
        return self.fits.scores(x, slice(None))[0]  # type: ignore[no-any-return]

    def classify(self, rows: Any, threshold: float | None = None) -> Array:
        """The predicted labels of new rows; the default threshold is 0.5, or 0 for margins."""
        if not (classes := self.setup.data.target.classes):
            raise ValueError("This is regression: use predict.")
        scores = self.predict(rows)
        threshold = self.setup.default_threshold if threshold is None else threshold
        said = predicted_class(np.empty(len(scores)), scores, threshold)
        return np.asarray(pd.Series(classes).to_numpy()[said])

    @property
    def coefficients(self) -> Any:
        """A linear model's weights in the data's own units, intercept first.

        A Series, or for multiclass a DataFrame with a column per class.
        """
        if self.fits.coefficients is None:
            raise AttributeError(f"Only linear models have coefficients, not {self.setup.model!r}.")
        found = encoder(self.setup, final_fold(self.setup))
        mean, sd = np.reshape([[n.mean, n.sd] for n in found.numbers], (-1, 2)).T
        weights, numeric = self.fits.coefficients[0].copy(), slice(1, 1 + found.scaled)
        for row in weights:
            shift, row[numeric] = polynomial.in_raw_units(row[numeric], found.degree, mean, sd)
            row[0] += shift
        names = ["intercept", *found.names]
        if len(weights) == 1:
            return pd.Series(weights[0], names, name="coefficient")
        return pd.DataFrame(weights.T, names, self.setup.data.target.classes)

    @property
    def scaling(self) -> pd.DataFrame:
        """The μ and σ of each numeric column, from the rows that were fitted."""
        numbers = encoder(self.setup, final_fold(self.setup)).numbers
        values = [[n.mean, n.sd] for n in numbers]
        return pd.DataFrame(values, [n.source for n in numbers], ["mean", "sd"])

    def to_frame(self) -> pd.DataFrame:
        """The coefficients of a linear model; for any other, its parameters."""
        if self.fits.coefficients is not None:
            return pd.DataFrame(self.coefficients)
        return pd.Series(self.setup.model.parameters(), name="value").to_frame()

    def __repr__(self) -> str:
        rows = wording.count(len(self.setup.split.fitted), "row")
        warning = f" {UNBOUNDED}" if self.unbounded else ""
        return f"{self.setup.learner!r}, fitted on {rows}.{warning}"


@dataclass(frozen=True, eq=False)
class Scored(ReadOnly):
    """Each validation row's score, in the data's order."""

    rows: Ints
    scores: Floats


def fold_fit(setup: Setup, fold: int, made: Fits | None = None) -> Fits:
    """A fold's one fit, from the cache. ``made`` is that fit, if it is at hand."""

    def compute() -> Fits:
        model = setup.learner
        known = made or model.fit_from_parts(lambda part: fold_fit(setup.with_model(part), fold))
        return known or model.fit_all(design(setup, fold).problem)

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


def fit(setup: Setup) -> Fit:
    """The final fit."""
    return Fit(setup, fold_fit(setup, final_fold(setup)))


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
        per_fold = [held for held, _ in _cross_validated(setup)]
    else:
        per_fold = [fold_fit(setup, 0).scores(design(setup, 0).x, slice(None))[0]]
    return Scored(*in_data_order(setup, per_fold))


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
