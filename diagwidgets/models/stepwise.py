"""A linear or logistic model on bends and products that are chosen one at a time."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from diagwidgets.arrays import Bools, Floats, Matrix
from diagwidgets.data.encoding.features import Features
from diagwidgets.data.errors import DataError
from diagwidgets.models.linear import Polynomial
from diagwidgets.models.model import Fits, Model
from diagwidgets.models.problem import Problem, Subsets
from diagwidgets.models.solvers.stepwise import Terms, choose_terms
from diagwidgets.models.tuning import checked_lam
from diagwidgets.progress import steps

_SEARCHED = 600_000  # cells of candidate terms; past this, terms are chosen on a sample of rows


@dataclass(frozen=True, eq=False)
class TermFits(Fits):
    """Each subset's terms, and the linear fits on them along λ."""

    fitted: list[tuple[Terms, Fits]]

    @property
    def unbounded(self) -> Bools:
        """See ``Fits.unbounded``."""
        return np.concatenate([fits.unbounded for _, fits in self.fitted])

    def scores(self, x: Matrix, which: slice) -> Floats:
        """See ``Fits.scores``."""
        each = [fits.scores(terms.values(x), slice(None)) for terms, fits in self.fitted]
        return np.concatenate(each)[which]


@dataclass(frozen=True)
class ChosenTerms(Model):
    """Finds the few bends and products that matter among many columns, as Friedman's MARS does.

    It is for regression and for two classes.

    Parameters
    ----------
    lam : float, default 0.3
        The penalty λ on the chosen terms.

    Examples
    --------
    >>> exp = dw.Experiment(dw.datasets.shapes("xor"), model=dw.ChosenTerms())
    >>> bool(exp.predictions().wrong.mean() < 0.25)
    True
    """

    lam: float = 0.3

    def __post_init__(self) -> None:
        vars(self).update(lam=checked_lam(self.lam))

    def fit(self, problem: Problem, subsets: Subsets, path: Sequence[float]) -> TermFits:
        """Choose terms for each subset, and fit them at every λ."""
        fitted: list[tuple[Terms, Fits]] = []
        every = [order[:size] for size in subsets.sizes for order in subsets.orders]
        for rows in steps(every, "Choosing terms"):
            own = problem.take(rows)
            most = max(_SEARCHED // (own.x.shape[1] + 14 * own.scaled), 500)
            some = slice(None, None, len(rows) // min(most, 7000) + 1)
            terms = choose_terms(own.x[some], own.scaled, own.y[some], bool(own.classes))
            x = terms.values(own.x)
            chosen = replace(own, x=x, scaled=x.shape[1])
            fitted.append((terms, Polynomial().fit(chosen, Subsets.whole(len(rows)), path)))
        return TermFits(fitted)

    def affordable_repeats(self, problem: Problem) -> float:
        """Each fit is a search."""
        return 3

    def is_quick(self, problem: Problem) -> bool:
        """See ``Model.is_quick``."""
        return bool(problem.x.size <= 20_000)

    @property
    def fits_together(self) -> bool:
        """Each subset chooses terms of its own."""
        return False

    def curve_sizes(self, rows: int, classes: int) -> tuple[int, int]:
        """See ``Model.curve_sizes``."""
        return max(20, rows // 30), 8

    def check(self, width: int, outputs: int) -> None:
        """Refuse more than two classes."""
        if outputs > 2:
            raise DataError("ChosenTerms takes at most two classes. Use dw.BoostedTrees().")

    @property
    def features(self) -> Features:
        """A dense matrix."""
        return Features(dense_words=200)

    @property
    def summary(self) -> str:
        """See ``Model.summary``."""
        return "chosen bends and products"
