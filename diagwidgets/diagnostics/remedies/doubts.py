"""Two ways in which a win on the validation rows can mislead, each checked on training rows."""

import numpy as np

from diagwidgets.arrays import Ints, some, take_rows
from diagwidgets.evaluation.fit import errors, scored, validation_errors
from diagwidgets.evaluation.held_out import held_out_scores
from diagwidgets.evaluation.matrices import design
from diagwidgets.evaluation.metrics import METRICS
from diagwidgets.evaluation.setup import Setup, cached
from diagwidgets.models import as_model

_CONFIRMED = 0.2  # of its gain on the validation rows, as shares of the error
FEW_ROWS = 1000  # for training; up to here, a gain on the validation rows needs a second opinion


def borne_out(new: Setup, old: Setup) -> bool:
    """Whether ``new`` keeps some of its lead on held-out training rows.

    Of a dozen models on a hundred validation rows, one will look good by luck.
    """
    if len(old.split.folds) > 1 or len(old.split.train) > FEW_ROWS:
        return True
    first, second = held_out_scores(new, 3), held_out_scores(old, 3)
    if first is None or second is None or not np.array_equal(first[0], second[0]):
        return True
    rows = first[0]
    after, before = errors(new, rows, first[1][0]).mean(), errors(old, rows, second[1][0]).mean()
    now, then = validation_errors(old).mean(), validation_errors(new).mean()
    return not (before - after) * now < _CONFIRMED * (now - then) * before


@cached(Setup.fit_key)
def risk(setup: Setup) -> float:
    """What rows beyond the training range would add to the error, as a share of it.

    Such rows are so few that the validation rows may hold none, and one is enough to ruin a mean.
    So the most extreme training rows are held out, and the loss on them is set against a line's.
    """
    if setup.learner.tame:
        return 0.0
    line = setup.with_model(as_model(None, setup.data.target.task))
    if len(_extreme_rows(line)) == 0:
        return 0.0
    loss, found = METRICS["log_loss" if setup.data.target.classes else "half_mse"], scored(setup)
    usual = float(
        loss(
            setup.data.target.y[found.rows], found.scores, 0.5, some(setup.data.weights, found.rows)
        )
    )
    return max(_extreme_loss(setup) - _extreme_loss(line), 0) / max(usual, 1e-300)


@cached(Setup.fit_key)
def _extreme_loss(setup: Setup) -> float:
    """The held-out loss of the extreme rows, spread over all the training rows."""
    rows = _extreme_rows(setup.with_model(as_model(None, setup.data.target.task)))
    problem = design(setup, 0).problem
    fits = setup.learner.fit_all(problem.take(np.delete(np.arange(len(problem.y)), rows)))
    scores = fits.scores(take_rows(problem.x, rows), slice(None))[0]
    loss = METRICS["log_loss" if problem.classes else "half_mse"]
    weights = np.ones(len(problem.y)) if problem.weights is None else problem.weights
    return float(
        loss(problem.y[rows], scores, 0.5, weights[rows]) * weights[rows].sum() / weights.sum()
    )


@cached(Setup.features_key)
def _extreme_rows(line: Setup) -> Ints:
    """About two rows for each number, furthest from the mean; none if that leaves too few."""
    problem = design(line, 0).problem
    count = min(max(2 * problem.scaled, 4), len(problem.y) // 15)
    if problem.scaled == 0 or count == 0:
        return np.zeros(0, dtype=int)
    z = abs(problem.x[:, : problem.scaled]).max(axis=1)
    return np.argsort(-(z if isinstance(z, np.ndarray) else z.toarray().ravel()))[:count]
