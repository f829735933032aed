"""Equal rows are fitted once, with a weight. A large table of categories has few distinct rows."""

import numpy as np
import pandas as pd

from diagwidgets.arrays import Floats, Ints
from diagwidgets.models.problem import Problem

FEWEST_ROWS = 10_000  # on fewer, the search costs about as much as it could save
_MOSTLY_DISTINCT = 0.7  # of a sample's rows


def first_copies(problem: Problem) -> Ints | None:
    """For each row, the first with the same features and target; None if that would save little."""
    x, y = problem.x, problem.y
    if not isinstance(x, np.ndarray) or len(y) < FEWEST_ROWS:
        return None
    mix = np.random.default_rng(0).normal(size=x.shape[1])
    some = slice(None, None, len(y) // FEWEST_ROWS)
    if len(np.unique(np.vecdot(x[some], mix) + y[some])) > _MOSTLY_DISTINCT * len(y[some]):
        return None
    codes = pd.factorize(np.vecdot(x, mix) + y)[0]
    first = np.unique(codes, return_index=True)[1][codes]
    for start in range(0, len(y), FEWEST_ROWS):  # rows that only look equal stay apart
        rows = np.arange(start, min(start + FEWEST_ROWS, len(y)))
        equal = (x[rows] == x[first[rows]]).all(axis=1) & (y[rows] == y[first[rows]])
        first[rows] = np.where(equal, first[rows], rows)
    return np.asarray(first)


def merged(rows: Ints, first: Ints, weights: Floats | None) -> tuple[Ints, Floats]:
    """The distinct rows among these, and the weight that each stands for."""
    total = np.bincount(first[rows], None if weights is None else weights[rows]).astype(float)
    distinct = np.flatnonzero(total)
    return distinct, total[distinct]
