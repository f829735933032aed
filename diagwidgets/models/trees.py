"""Gradient-boosted trees, on scikit-learn's HistGradientBoosting."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any, Self

import numpy as np

from diagwidgets.arrays import Bools, Floats, Matrix
from diagwidgets.data.encoding.features import Features
from diagwidgets.models.model import Fits, Model
from diagwidgets.models.problem import Columns, Problem, Scoring, Subsets
from diagwidgets.models.solvers.boosting import Booster
from diagwidgets.models.tuning import (
    BIAS,
    VARIANCE,
    Knob,
    Move,
    Options,
    Size,
    checked_count,
    checked_lam,
)
from diagwidgets.progress import steps

MOST_ROUNDS = 10_000
_ROUNDS = (1, 2, 3, 5, 8, 12, 20, 30, 50, 75, 100, 150, 200, 300, 400)
_WORDS = 200  # of each text column, the commonest


@dataclass(frozen=True, eq=False)
class TreeFits(Fits):
    """One booster for each subset, read after each of these numbers of rounds."""

    boosters: list[Booster]
    rounds: Sequence[int]

    @property
    def unbounded(self) -> Bools:
        """Boosting always stops, so no fit is marked."""
        return np.zeros(len(self.boosters) * len(self.rounds), dtype=bool)

    def scores(self, x: Matrix, which: slice) -> Floats:
        """See ``Fits.scores``."""
        subset, stop = np.divmod(np.arange(len(self.unbounded))[which], len(self.rounds))
        rounds = np.array(self.rounds)[stop]
        each = [self.boosters[i].scores(x, rounds[subset == i]) for i in np.unique(subset)]
        return np.concatenate(each)


@dataclass(frozen=True, repr=False)
class BoostedTrees(Model):
    """Small trees, each fitted to what the ones before it got wrong. For regression or classes.

    They take categories and gaps as they are. One fit gives every number of rounds up to
    ``rounds``, so LambdaSlider scrubs them live.

    Parameters
    ----------
    rounds : int, default 100
        How many trees are added up; for more than two classes, how many for each class.
    leaves : int, default 12
        The most leaves in a tree.
    learning_rate : float, default 0.1
        The share of each tree that is added, above 0 and at most 1.
    lam : float, default 1.0
        The penalty λ on the square of each leaf's value.
    base : model, optional
        A model to build on, such as ``LinearRegression()``. For regression the trees fit its
        residuals; for classes they see its log odds beside the features.

    Examples
    --------
    >>> exp = dw.Experiment(dw.datasets.auto_mpg(), model=dw.BoostedTrees(leaves=6))
    >>> exp.sweep(rounds=[1, 10, 100]).best
    {'rounds': 100}
    """

    rounds: int = 100
    leaves: int = 12
    learning_rate: float = 0.1
    lam: float = 1.0
    base: Model | None = None

    def __post_init__(self) -> None:
        rate: Any = self.learning_rate
        if isinstance(rate, bool) or not (isinstance(rate, Real) and 0 < float(rate) <= 1):
            raise ValueError(f"learning_rate must be above 0 and at most 1; got {rate!r}.")
        if not isinstance(self.base, Model | None):
            raise TypeError(
                f"base must be a model such as dw.LinearRegression(); got {self.base!r}."
            )
        vars(self).update(
            rounds=checked_count(self.rounds, "rounds", MOST_ROUNDS),
            leaves=checked_count(self.leaves, "leaves", 1000, least=2),
            learning_rate=float(rate),
            lam=checked_lam(self.lam),
        )

    def __repr__(self) -> str:
        return self._written(repr(self.base))

    def as_code(self) -> str:
        """See ``Model.as_code``."""
        return "dw." + self._written(self.base.as_code() if self.base else "")

    def _written(self, base: str) -> str:
        own = ", ".join(f"{name}={getattr(self, name)!r}" for name in self.knobs)
        return f"BoostedTrees({own}{f', base={base}' if self.base else ''})"

    def adopted(self, columns: Columns | None) -> Self:
        """The base is always fitted anew."""
        return replace(self, base=self.base.adopted(columns).refitted()) if self.base else self

    def fit(self, problem: Problem, subsets: Subsets, path: Sequence[int]) -> TreeFits:
        """Boost each subset for the most rounds that are asked for."""
        every = [order[:size] for size in subsets.sizes for order in subsets.orders]
        boosters = []
        for rows in steps(every, "Boosting"):
            boosters.append(self._booster(problem.take(rows), max(path)))
        return TreeFits(boosters, path)

    def stopped_early(self, problem: Problem, held: Scoring) -> tuple[int, TreeFits]:
        """Boost for at most ``rounds``, and keep as many as suit the held rows best."""
        booster = self._booster(problem, self.rounds, held)
        return booster.best_rounds, TreeFits([booster], [booster.best_rounds])

    def _booster(self, problem: Problem, rounds: int, held: Scoring | None = None) -> Booster:
        under = None if self.base is None else self.base.fit_all(problem.part(1))
        settings = {
            "max_iter": rounds,
            "max_leaf_nodes": self.leaves,
            "learning_rate": self.learning_rate,
            "l2_regularization": self.lam,
        }
        return Booster(problem, settings, under, held)

    def affordable_repeats(self, problem: Problem) -> float:
        """Every tree has a fixed cost, however few the rows."""
        return 3

    def is_quick(self, problem: Problem) -> bool:
        """Only few rounds on few cells are."""
        cells = problem.x.shape[0] * problem.x.shape[1]
        return bool(self.rounds * problem.outputs * (cells + 1e5) <= 2e7)

    @property
    def path_setting(self) -> str:
        """Fewer rounds are a prefix of more."""
        return "rounds"

    def checked_path(self, values: Sequence[Any]) -> list[int]:
        """See ``Model.checked_path``."""
        return [checked_count(rounds, "rounds", MOST_ROUNDS) for rounds in values]

    @property
    def fits_together(self) -> bool:
        """Subsets share no work."""
        return False

    def curves_at_once(self, weights: int) -> int:
        """All of them: the fit with the most rounds holds the others."""
        return MOST_ROUNDS

    def curve_sizes(self, rows: int, classes: int) -> tuple[int, int]:
        """Few sizes, and none too small to split."""
        return max(20, 3 * classes, rows // 30), 7

    @property
    def features(self) -> Features:
        """Gaps and categories as they are."""
        return Features(gaps=True, coded_above=1, dense_words=_WORDS)

    @property
    def parts(self) -> tuple[Model, ...]:
        """With a base: the trees alone, and the base."""
        return () if self.base is None else (self.with_parameters(base=None), self.base)

    @property
    def classifies(self) -> bool | None:
        """Either, unless the base does only one."""
        return None if self.base is None else self.base.classifies

    @property
    def tame(self) -> bool:
        """Trees are; the base may not be."""
        return self.base is None or self.base.tame

    @property
    def knobs(self) -> dict[str, Knob]:
        """The rounds first."""
        return {
            "rounds": Knob("rounds", _ROUNDS, "low"),
            "leaves": Knob("leaves", (2, 4, 6, 8, 12, 20, 32, 64), "low"),
            "learning_rate": Knob("learning_rate", (0.01, 0.02, 0.05, 0.1, 0.2, 0.5), "low"),
            "lam": Knob("lam", (0.0, 1.0, 10.0, 100.0, 1000.0), "high"),
        }

    def moves(self, size: Size) -> Iterator[Move]:
        """Also more and fewer rounds, and larger and smaller trees."""
        yield from super().moves(size)
        rounds, leaves = self.rounds, self.leaves
        fewer: Options = [{"rounds": rounds // part} for part in (2, 4) if rounds >= part]
        smaller: Options = [{"leaves": max(leaves // 3, 2)}] * (leaves > 2)
        yield Move("more boosting rounds", BIAS, [{"rounds": min(2 * rounds, MOST_ROUNDS)}])
        yield Move("fewer boosting rounds", VARIANCE, fewer, "it has one round")
        yield Move("larger trees", BIAS, [{"leaves": min(3 * leaves, 1000)}])
        yield Move("smaller trees", VARIANCE, smaller, "each has one split")

    def _lams_to_try(self, way: int) -> list[Any]:
        """One value each way: every fit is slow, and λ matters little to trees."""
        return [0.0] * (self.lam > 0) if way > 0 else [max(30 * self.lam, 30.0)]

    @property
    def kind(self) -> str:
        """See ``Model.kind``."""
        return "trees"

    @property
    def summary(self) -> str:
        """See ``Model.summary``."""
        return "boosted trees" if self.base is None else f"trees on top of {self.base.summary}"
