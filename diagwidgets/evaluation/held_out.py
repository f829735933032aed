"""Training rows scored by fits that did and did not see them.

Training and validation rows differ by luck, and perhaps by source. The same rows scored twice
differ only by having been seen, so this measures overfitting far more sharply.
"""

from typing import NamedTuple

import numpy as np

from diagwidgets.arrays import Floats, Ints
from diagwidgets.data.splitting.split import divide
from diagwidgets.evaluation.fit import errors, training_scores
from diagwidgets.evaluation.matrices import design, orders
from diagwidgets.evaluation.setup import Setup, cached
from diagwidgets.evaluation.trials import subset_scores
from diagwidgets.models.model import FitError
from diagwidgets.models.problem import Subsets

_PARTS = 5


class HeldOut(NamedTuple):
    """Errors on some training rows, by fits that saw them, did not, and saw half as many others."""

    seen: Floats
    unseen: Floats
    halved: Floats


@cached(Setup.score_key)
def held_out(setup: Setup) -> HeldOut | None:
    """Hold out a fifth of the training rows at a time. None if there are too few for that."""
    if (found := held_out_scores(setup, _PARTS, (2, 1))) is None:
        return None
    rows, (halved, unseen) = found
    seen = training_scores(setup)[0][np.searchsorted(setup.split.folds[0].train, rows)]
    return HeldOut(*(errors(setup, rows, s) for s in (seen, unseen, halved)))


def unseen_scores(setup: Setup) -> tuple[Ints, Floats] | None:
    """The rows of ``held_out``, and their scores by the fits that did not see them."""
    found = held_out_scores(setup, _PARTS, (2, 1))
    return None if found is None else (found[0], found[1][1])


@cached(Setup.fit_key)
def held_out_scores(
    setup: Setup, count: int, divisors: tuple[int, ...] = (1,)
) -> tuple[Ints, list[Floats]] | None:
    """Cut the training rows into ``count`` parts, and score each by a fit on the others.

    Gives the rows that were scored, and their scores by fits on 1/divisor of the other rows.
    Of more than three parts, only two are scored where fits are slow.
    """
    data, train, problem = setup.data, setup.split.folds[0].train, design(setup, 0).problem
    parts = [p for p in divide(data, train, [1 / count] * count, setup.seed, 6) if len(p)]
    slow = len(train) > 500 and setup.learner.affordable_repeats(problem) < 5
    if data.order is not None:
        parts = parts[-1:]  # no fit may see a row later than one that scores it
    elif count > 3 and (len(train) > 5000 or slow):
        parts = parts[:2]
    at = [np.searchsorted(train, part) for part in parts]
    rest = [np.delete(np.arange(len(train)), part) for part in at]
    size = min(map(len, rest))
    if size < max(4, 2 * len(problem.classes)):
        return None
    if problem.classes and any(np.ptp(problem.y[rows]) == 0 for rows in rest):
        return None
    shuffles = [rows[orders(setup, train[rows], 1, 6, i)[0, :size]] for i, rows in enumerate(rest)]
    subsets = Subsets(np.array(shuffles), [size // divisor for divisor in divisors])
    try:
        scores = subset_scores(setup, problem, subsets, problem.x)
    except FitError:  # an outside estimator needs more rows than these
        return None
    return np.concatenate(parts), [
        np.concatenate([s[i][part] for i, part in enumerate(at)]) for s in scores
    ]
