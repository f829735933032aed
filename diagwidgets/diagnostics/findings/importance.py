"""How much the model leans on each column: the rise in error when that column is shuffled."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from diagwidgets import wording
from diagwidgets.arrays import Floats, Ints
from diagwidgets.data.errors import DataError
from diagwidgets.data.splitting.shuffles import generator
from diagwidgets.evaluation.fit import errors, fold_fit
from diagwidgets.evaluation.intervals import Estimate, gain_interval
from diagwidgets.evaluation.matrices import design, leaves, matrix, raw_columns
from diagwidgets.evaluation.metrics import Metric
from diagwidgets.evaluation.setup import Setup, cached
from diagwidgets.progress import steps

_MOST_ROWS = 4000  # validation rows that are scored
_ENOUGH = 1500  # on fewer rows than this, each column is shuffled several times
_CELLS = 2_000_000  # scored in one call
_STREAM = 11


@dataclass(frozen=True, repr=False)
class Importance:
    """For each column in use, how much worse the validation metric gets when it is shuffled.

    Columns that can stand in for each other may each look unimportant.

    Attributes
    ----------
    columns : dict
        Each column's name and its ``Estimate``, with a 95% interval, largest first.

    Examples
    --------
    >>> dw.Experiment(dw.datasets.auto_mpg()).importance().to_frame().index[0]
    'weight'
    """

    metric: Metric
    columns: dict[Any, Estimate]

    def to_frame(self) -> pd.DataFrame:
        """A row for each column, largest first, with ``value``, ``low`` and ``high``.

        Returns
        -------
        DataFrame

        Examples
        --------
        >>> import diagwidgets as dw
        >>> exp = dw.Experiment(dw.datasets.shapes())
        >>> exp.importance().to_frame().columns.tolist()
        ['value', 'low', 'high']
        """
        names = pd.Index(list(self.columns), name="column", tupleize_cols=False)
        return pd.DataFrame(list(self.columns.values()), names)

    def __repr__(self) -> str:
        top = "; ".join(f"{name!r} {rise}" for name, rise in list(self.columns.items())[:3])
        sure = sum(rise.low > 0 for rise in self.columns.values())
        return (
            f"Shuffling a column worsens {self.metric.label} by: {top}. Of "
            f"{wording.count(len(self.columns), 'column')}, {sure} clearly "
            f"matter{'s' * (sure == 1)}."
        )


@cached(Setup.score_key)
def importance(setup: Setup, most: int = _MOST_ROWS, enough: int = _ENOUGH) -> Importance:
    """Shuffle each column among at most so many validation rows, until ``enough`` are scored."""
    if setup.data.table.sparse is not None:
        raise DataError("A sparse matrix has no named columns to shuffle. Pass a table.")
    names = list(dict.fromkeys(n for leaf in leaves(setup) for n in _given_to(leaf)))
    count = min(sum(len(fold.validation) for fold in setup.split.folds), most)
    repeats = int(np.clip(enough // count, 1, 10))
    sets = [[name] for name in names for _ in range(repeats)]
    plain, *each = shuffled_errors(setup, [[], *sets], most, len(setup.split.folds))
    rises = np.reshape(each, (len(names), repeats, -1)).mean(axis=1) - plain
    found = sorted(
        zip(names, map(gain_interval, rises), strict=True), key=lambda pair: -pair[1].value
    )
    return Importance(setup.metric, dict(found))


def _given_to(setup: Setup) -> Sequence[Any]:
    return raw_columns(setup) if setup.raw else setup.columns


def shuffled_errors(
    setup: Setup, sets: Sequence[Sequence[Any]], most: int, folds: int = 1
) -> list[Floats]:
    """``errors`` on at most so many validation rows, with each set of columns shuffled in turn."""
    rng, rows, scores = generator(setup.seed, _STREAM), [], []
    for fold in steps(range(folds), "Shuffling columns"):
        held = setup.split.folds[fold].validation
        held = rng.choice(held, min(len(held), max(most // folds, 1)), replace=False)
        problem = design(setup, fold).problem
        width = min(int(np.prod(problem.x.shape[1:])), 1000) + len(setup.columns)
        step, found = max(_CELLS // (len(held) * width), 1), []
        for start in steps(range(0, len(sets), step), "Shuffling columns"):
            found.append(_scores(setup, fold, held, sets[start : start + step], rng))
        rows.append(held)
        scores.append(np.concatenate(found))
    return [errors(setup, np.concatenate(rows), each) for each in np.concatenate(scores, axis=1)]


def _scores(
    setup: Setup, fold: int, rows: Ints, sets: Sequence[Sequence[Any]], rng: np.random.Generator
) -> Floats:
    """sets × rows scores, from one call on a copy of the rows for each set."""
    data, same = setup.data, np.tile(rows, (len(sets), 1))
    source: dict[Any, Ints] = {}  # for each shuffled column, the row that each cell comes from
    for i, names in enumerate(sets):
        others = rng.permutation(rows)
        for name in names:
            source.setdefault(name, same.copy())[i] = others
    columns = {n: data.columns[n].take(source.get(n, same).ravel()) for n in setup.columns}
    table = data.table
    if any(leaf.raw for leaf in leaves(setup)):
        frame = table.frame.iloc[same.ravel()].reset_index(drop=True)
        for name, origin in source.items():
            frame[name] = table.frame[name].iloc[origin.ravel()].reset_index(drop=True)
        table = replace(table, frame=frame)
    x = matrix(setup, fold, np.arange(same.size), (table, columns))
    scores = fold_fit(setup, fold).scores(x, slice(None))[0]
    return np.asarray(scores.reshape(*same.shape, *scores.shape[1:]))
