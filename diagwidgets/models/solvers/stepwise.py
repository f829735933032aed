"""Bends and products of columns, chosen one at a time, that let a linear model follow a curve.

Each step adds the term that most improves the fit, as in Friedman's MARS. It ignores
columns that do not matter, so it finds structure with fewer rows than a full polynomial needs.
"""

from dataclasses import dataclass

import numpy as np

from diagwidgets.arrays import Floats, Ints
from diagwidgets.models.solvers.batch import Batch
from diagwidgets.models.solvers.iterative.newton import Solution, minimise
from diagwidgets.models.solvers.losses import probabilities

_KNOTS = (0.03, 0.1, 0.3, 0.5, 0.7, 0.9, 0.97)  # the quantiles at which a column may bend
_MOST_TERMS = 24
_MOST_PARENTS = 60  # plain columns that may start a product
_SHORTLIST = 30


@dataclass(frozen=True, eq=False)
class Pieces:
    """Piece k is column ``source[k]``, held between ``low[k]`` and ``high[k]``, less ``zero[k]``.

    A piece is the whole column, or the part of it above or below a knot.
    """

    source: Ints
    low: Floats
    high: Floats
    zero: Floats

    @classmethod
    def of(cls, x: Floats, numeric: int) -> "Pieces":
        """Every column of x whole, then the first ``numeric`` on each side of each knot."""
        low, high = x.min(axis=0), x.max(axis=0)
        # A product of outliers would swamp the fit, so the far tails are cut off.
        low[:numeric], high[:numeric] = np.quantile(x[:, :numeric], [0.005, 0.995], axis=0)
        found = list(zip(range(x.shape[1]), low, high, x.mean(axis=0), strict=True))
        for j, knots in enumerate(np.quantile(x[:, :numeric], _KNOTS, axis=0).T):
            for knot in np.unique(knots[(low[j] < knots) & (knots < high[j])]):
                found += [(j, low[j], knot, knot), (j, knot, high[j], knot)]
        return cls(*map(np.array, zip(*found, strict=True)))

    def values(self, x: Floats, which: Ints) -> Floats:
        """rows × len(which)."""
        held = np.clip(x[:, self.source[which]], self.low[which], self.high[which])
        return np.asarray(held - self.zero[which])


@dataclass(frozen=True, eq=False)
class Terms:
    """Each term is a product of pieces."""

    pieces: Pieces
    products: list[tuple[int, ...]]

    def values(self, x: Floats) -> Floats:
        """rows × terms; one column of zeros if none was chosen."""
        each = [self.pieces.values(x, np.array(term)).prod(axis=1) for term in self.products]
        return np.column_stack(each or [np.zeros(len(x))])


def choose_terms(x: Floats, numeric: int, y: Floats, classify: bool) -> Terms:
    """Add terms while they beat chance. x is rows × columns; y holds numbers, or 0 and 1."""
    n, pieces = len(x), Pieces.of(x, numeric)
    table = pieces.values(x, np.arange(len(pieces.source))).astype(np.float32)
    squares = table**2
    # A candidate is a parent (1, a plain column, or a term already chosen) times a piece.
    parents: list[tuple[int, ...]] = [(), *((j,) for j in range(min(numeric, _MOST_PARENTS)))]
    chosen: list[tuple[int, ...]] = []
    basis: Floats = np.ones((n, 1))
    theta: Floats = np.zeros(1)
    while len(chosen) < min(_MOST_TERMS, n // 5):
        theta, residual, weights = _refit(basis, y, theta, classify)
        factors = np.array([table[:, term].prod(axis=1) for term in parents])
        # Under log loss, a few rows that are confidently wrong would flatter any term on them.
        doubt = (weights + residual**2) / 2 if classify else weights
        i, k = _shortlist(factors, table, squares, residual, doubt)
        columns = factors[i].T.astype(float) * table[:, k]
        columns = (columns - columns.mean(axis=0)) / (columns.std(axis=0) + 1e-300)
        ridge = 1.0 if classify else 1e-6 * float(weights.sum())
        new = _unexplained(columns, basis, weights, ridge)
        step = residual @ new / (weights @ new**2 + ridge)
        gain = _logistic_gain(basis @ theta, y, new, step) if classify else step * (residual @ new)
        # The best of N useless terms gains about 2 ln N, so a product must clear a higher bar.
        gain -= 2 * np.log(table.shape[1] * np.where(i == 0, 1, len(parents)))
        best = int(gain.argmax())
        if not gain[best] > 0:
            break
        chosen.append((*parents[i[best]], int(k[best])))
        basis, theta = np.column_stack([basis, columns[:, best]]), np.append(theta, 0)
        if len(chosen[-1]) < 3 and chosen[-1] not in parents:
            parents.append(chosen[-1])
    return Terms(pieces, chosen)


def _refit(basis: Floats, y: Floats, theta: Floats, classify: bool) -> tuple[Floats, ...]:
    """θ, and each row's slope and curvature of the log-likelihood, after a few Newton steps."""
    if not classify:
        theta = np.linalg.solve(basis.T @ basis + 1e-6 * np.eye(len(theta)), basis.T @ y)
        residual = y - basis @ theta
        noise = residual.var() + 1e-9 * y.var() + 1e-30
        return theta, residual / noise, np.full(len(y), 1 / noise)
    batch = Batch(basis[None, :, 1:], scaled=0)  # the terms are centred and scaled already
    start = Solution(theta[None, None])
    theta = minimise(batch, y[None, None].astype(float), np.ones(1), True, start, 5).theta[0, 0]
    p = probabilities((basis @ theta)[None])[0]
    return theta, y - p, p * (1 - p)


def _shortlist(
    factors: Floats, table: Floats, squares: Floats, residual: Floats, weights: Floats
) -> tuple[Ints, Ints]:
    """The (parent, piece) pairs that go best with the residual: products, then pieces alone."""
    r, w = ((a / (np.abs(a).max() + 1e-300)).astype(np.float32) for a in (residual, weights))
    rough = ((factors * r) @ table) ** 2 / ((factors**2 * w) @ squares + 1e-3)
    i, k = np.unravel_index(np.argsort(-rough, axis=None)[:_SHORTLIST], rough.shape)
    alone = np.argsort(-rough[0])[:_SHORTLIST]
    return np.append(i, np.zeros_like(alone)), np.append(k, alone)


def _unexplained(columns: Floats, basis: Floats, weights: Floats, ridge: float) -> Floats:
    """What is left of each column once the basis has explained all that it can."""
    weighted = basis.T * weights
    known = np.linalg.solve(weighted @ basis + ridge * np.eye(len(weighted)), weighted @ columns)
    return np.asarray(columns - basis @ known)


def _logistic_gain(z: Floats, y: Floats, new: Floats, step: Floats) -> Floats:
    """Twice the log-likelihood that a Newton step along each new column adds, or half a step."""
    sign = (1 - 2 * y).astype(np.float32)
    start, change = (sign * z).astype(np.float32), (new.T * step[:, None] * sign).astype(np.float32)

    def loss(margin: Floats) -> Floats:
        each = np.maximum(margin, 0) + np.log1p(np.exp(-np.abs(margin).clip(max=30)))
        return np.asarray(each.sum(axis=-1, dtype=float))

    after = [2 * loss(start + part * change) + (part * step) ** 2 for part in (0.4, 1.0)]
    return np.asarray(2 * loss(start) - np.minimum(*after))
