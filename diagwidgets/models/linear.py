"""Linear and logistic regression, with polynomial terms, bends and a penalty λ."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from diagwidgets.arrays import Bools, Floats, Matrix, some
from diagwidgets.data.encoding.features import Features
from diagwidgets.data.encoding.polynomial import count_terms
from diagwidgets.data.limits import check_size
from diagwidgets.models.model import Fits, Model
from diagwidgets.models.problem import Problem, Subsets
from diagwidgets.models.solvers.iterative.paths import solve_newton
from diagwidgets.models.solvers.losses import as_scores
from diagwidgets.models.solvers.ridge import solve_ridge
from diagwidgets.models.tuning import BIAS, Knob, Move, Options, Size, checked_count, checked_lam
from diagwidgets.progress import steps

_WIDEST_GRAM = 2000  # columns; wider ridge problems are solved iteratively
_QUICK_TERMS = 700  # the most polynomial terms that a control offers
_WEIGHTS = 2**23  # held at once by the learning curves of several λ
_LEAST_LARGE_LAM = 0.03
_MADE_DENSE = 2100  # the most rows, or columns, of a sparse subset that is solved directly


@dataclass(frozen=True, eq=False)
class LinearFits(Fits):
    """``weights`` is fits × outputs × (1 + columns), intercept first, for x as it stands."""

    weights: Floats
    no_optimum: Bools
    classify: bool
    moments: Floats | None = None

    @property
    def unbounded(self) -> Bools:
        """See ``Fits.unbounded``."""
        return self.no_optimum

    @property
    def coefficients(self) -> Floats:
        """See ``Fits.coefficients``."""
        return self.weights

    def scores(self, x: Matrix, which: slice) -> Floats:
        """See ``Fits.scores``."""
        weights = self.weights[which]
        flat = weights.reshape(*x.shape[:-2], -1, weights.shape[2])
        z = flat[..., 1:] @ x.mT if isinstance(x, np.ndarray) else (x @ flat[:, 1:].T).T.copy()
        z += flat[..., :1]
        return as_scores(z.reshape(*weights.shape[:2], -1), self.classify)


@dataclass(frozen=True, repr=False)
class Polynomial(Model):
    """What linear and logistic regression share."""

    degree: int = 1
    lam: float = 1.0
    knots: int = 0

    def __post_init__(self) -> None:
        object.__setattr__(self, "degree", checked_count(self.degree, "degree", 30))
        object.__setattr__(self, "lam", checked_lam(self.lam))
        object.__setattr__(self, "knots", checked_count(self.knots, "knots", 50, least=0))

    def __repr__(self) -> str:
        knots = f", knots={self.knots}" * bool(self.knots)
        return f"{type(self).__name__}(degree={self.degree}, lam={self.lam!r}{knots})"

    @property
    def knobs(self) -> dict[str, Knob]:
        """λ, the degree and the knots."""
        return super().knobs | {
            "degree": Knob("degree", tuple(range(1, 13)), "low"),
            "knots": Knob("knots", (0, 1, 2, 3, 5, 8, 12, 20), "low"),
        }

    @property
    def features(self) -> Features:
        """Powers and cross terms up to the degree, and any bends."""
        return Features(self.degree, self.knots)

    @property
    def tame(self) -> bool:
        """Powers are not, unless bends hold the numbers to the training range."""
        return self.degree == 1 or self.knots > 0

    @property
    def summary(self) -> str:
        """See ``Model.summary``."""
        shape = "a linear model" if self.degree == 1 else f"a polynomial of degree {self.degree}"
        return shape + " with bends" * bool(self.knots)

    @property
    def has_coefficients(self) -> bool:
        """It is linear in its features."""
        return True

    @property
    def kind(self) -> str:
        """See ``Model.kind``."""
        return "linear"

    def stops(self, name: str, size: Size) -> tuple[Any, ...]:
        """Only the degrees and knots whose terms are few enough, and no λ that is very slow."""
        values, most = super().stops(name, size), min(_QUICK_TERMS, 5e7 / size.rows)
        if name == "knots":
            return tuple(k for k in values if k == 0 or 0 < (k + 3) * size.numbers <= most)
        if name == "lam":
            return tuple(lam for lam in values if lam >= self._least_quick_lam(size))
        if name != "degree":
            return values
        return tuple(d for d in values if d == 1 or 0 < count_terms(size.numbers, d) <= most)

    def _least_quick_lam(self, size: Size) -> float:
        """A large iterative fit takes ever longer as λ nears 0, and changes ever less."""
        iterative = self.classifies or size.width > _WIDEST_GRAM
        large = size.rows * size.width * size.outputs > 2e6 and size.width * size.outputs > 200
        return _LEAST_LARGE_LAM if iterative and large else 0.0

    def moves(self, size: Size) -> Iterator[Move]:
        """As for any model, but with no λ that is very slow."""
        least = min(self._least_quick_lam(size), self.lam)
        for move in super().moves(size):
            options = [o | {"lam": max(o["lam"], least)} if "lam" in o else o for o in move.options]
            yield move._replace(options=[o for i, o in enumerate(options) if o not in options[:i]])

    def simplifications(self) -> Options:
        """Lower degrees, and fewer knots."""
        degrees = sorted({self.degree - 1, self.degree // 2, self.degree // 4} - {0})
        knots = sorted({0, self.knots // 2} - {self.knots})
        return [{"degree": degree} for degree in degrees] + [{"knots": k} for k in knots]

    def _polynomial_terms(self, size: Size) -> Move:
        """The next degrees that are quick enough to fit."""
        if size.numbers == 0:
            return Move("polynomial terms", BIAS, [], "there is no numeric column")
        degrees = [self.degree + step for step in ((1, 2, 4) if size.numbers <= 3 else (1,))]
        most = min(2000, 3e7 / (size.rows * size.outputs))
        options = [
            {"degree": d} for d in degrees if d <= 30 and count_terms(size.numbers, d) <= most
        ]
        terms = count_terms(size.numbers, degrees[0])
        excuse = f"degree {degrees[0]} has {terms:,} terms; to try it, use update(degree=...)"
        return Move("polynomial terms", BIAS, options, excuse)

    def affordable_repeats(self, problem: Problem) -> float:
        """A repeat of least squares costs one Gram matrix, and a solve for each size.

        A logistic one costs some dozens of passes over the cells.
        """
        (m, n), dense = problem.x.shape, isinstance(problem.x, np.ndarray)
        if problem.classes:
            return float(1.1e6 / (max(problem.x.size, 1) * problem.outputs * (1 if dense else 5)))
        if not dense:
            return float(2e5 / max(problem.x.nnz, 1))
        return float(2.5e9 / (m * (n + 10) ** 2 + 10 * min(m, n) ** 3))

    def curves_at_once(self, weights: int) -> int:
        """As many as memory allows: the λ share most of their work."""
        return max(_WEIGHTS // weights, 1)

    def check(self, width: int, outputs: int) -> None:
        """Refuse more weights than the limit."""
        check_size("weights", width * outputs, "The model", "Use fewer columns or classes.")

    def fit(self, problem: Problem, subsets: Subsets, lams: Sequence[float]) -> LinearFits:
        """Fit every subset at every λ."""
        x, values, classify = problem.x, np.array(lams, dtype=float), bool(problem.classes)
        dense = isinstance(x, np.ndarray)
        subsets.check_weights(len(lams) * problem.outputs * (x.shape[1] + 1))
        shape = -1, problem.outputs, x.shape[1] + 1
        if dense and not classify and min(x.shape) <= _WIDEST_GRAM:
            weights, moments = solve_ridge(problem, subsets, values)
            none = np.zeros(moments[0].size, dtype=bool)
            return LinearFits(weights.reshape(shape), none, classify, moments.reshape(2, -1))
        if not dense and not classify:
            weights = _sparse_ridge(problem, subsets, values).reshape(shape)
            return LinearFits(weights, np.zeros(len(weights), dtype=bool), classify)
        weights, unbounded = solve_newton(problem, subsets, values)
        return LinearFits(weights.reshape(shape), unbounded.ravel(), classify)


def _sparse_ridge(problem: Problem, subsets: Subsets, lams: Floats) -> Floats:
    """Small subsets are made dense. So are larger ones where iterating would be slow."""
    (m, n), (orders, sizes, _) = problem.x.shape, subsets
    most = _MADE_DENSE if len(lams) > 1 or lams[0] < 0.01 else _MADE_DENSE / 7
    few = sum(min(size, n) <= most and size * n <= 1e7 for size in sizes)
    weights = np.zeros((len(sizes), len(orders), len(lams), n + 1))
    for i, size in enumerate(steps(sizes[:few], "Fitting")):
        whole = subsets.is_whole(size, m)
        for r, rows in enumerate(steps(orders[: 1 if whole else None, :size], "Fitting")):
            x = problem.x[rows]
            used = np.unique(x.indices)
            part = Problem(
                x[:, used].toarray(),
                problem.y[rows],
                int(np.sum(used < problem.scaled)),
                weights=some(problem.weights, rows),
            )
            found = solve_ridge(part, Subsets.whole(size), lams)[0][0, 0]
            weights[i, r][:, np.r_[0, used + 1]] = found
        if whole:
            weights[i] = weights[i, 0]
    if few < len(sizes):
        weights[few:] = solve_newton(problem, subsets._replace(sizes=sizes[few:]), lams)[0][
            ..., 0, :
        ]
    return weights


@dataclass(frozen=True, repr=False)
class LinearRegression(Polynomial):
    """Least squares with a ridge penalty: J + λ/2m · Σθ², as scikit-learn's ``Ridge(alpha=λ)``.

    Parameters
    ----------
    degree : int, default 1
        The highest power and cross term of the numeric columns.
    lam : float, default 1.0
        The penalty λ, 0 or more.
    knots : int, default 0
        How many places each number may bend at. With bends, predictions stay level outside the
        range of the training rows.

    Examples
    --------
    >>> cars = dw.datasets.auto_mpg().only("horsepower")
    >>> dw.Experiment(cars, model=dw.LinearRegression(knots=3)).fit()
    LinearRegression(degree=1, lam=1.0, knots=3), fitted on 235 rows.
    """

    def curve_sizes(self, rows: int, classes: int) -> tuple[int, int]:
        """More sizes than other models, as each costs so little."""
        return super().curve_sizes(rows, classes)[0], 20

    @property
    def least_squares(self) -> bool:
        """See ``Model.least_squares``."""
        return True

    @property
    def classifies(self) -> bool:
        """Regression only."""
        return False


@dataclass(frozen=True, repr=False)
class LogisticRegression(Polynomial):
    """Log loss with a ridge penalty, as scikit-learn's ``LogisticRegression(C=1/λ)``.

    More than two classes use the softmax.

    Parameters
    ----------
    degree : int, default 1
        The highest power and cross term of the numeric columns.
    lam : float, default 1.0
        The penalty λ, 0 or more.
    knots : int, default 0
        How many places each number may bend at. With bends, predictions stay level outside the
        range of the training rows.

    Examples
    --------
    >>> dw.Experiment(dw.datasets.wdbc(), model=dw.LogisticRegression(lam=3)).fit()
    LogisticRegression(degree=1, lam=3.0), fitted on 341 rows.
    """

    @property
    def classifies(self) -> bool:
        """Classification only."""
        return True
