"""Subsets of one size, each standardised by its own rows without being copied."""

import copy
from functools import partial
from typing import Self

import numpy as np

from diagwidgets.arrays import Bools, Floats, Ints, Matrix, some

TINY = 1e-300  # added to a divisor that may be 0
_BARELY_VARIES = 1e-5  # a variance under this share of the mean square has lost five digits
_BLOCK_CELLS, _LEAST_BLOCK_ROWS = 2**16, 1024  # worked on at once, to stay in cache


def block_rows(columns: int) -> int:
    """How many rows of this width to work on at once."""
    return max(_BLOCK_CELLS // columns, _LEAST_BLOCK_ROWS)


def gather(x: Matrix, orders: Ints) -> Matrix:
    """repeats × rows × columns. A sparse matrix is never stacked: it takes one order."""
    return x.take(orders, axis=0) if isinstance(x, np.ndarray) else x[orders[0]]


class Batch:
    """The matrix [1, (x − mean) · factor] of each repeat, as something to multiply by.

    ``factor`` is 1/σ for a numeric column, 1 for an indicator, and 0 for a column that is
    constant in the subset. θ is fits × outputs × (1 + columns), intercept first. There is one
    fit for each repeat, or any number of them if there is one repeat.
    """

    def __init__(self, x: Matrix, scaled: int, weights: Floats | None = None) -> None:
        """``weights`` is repeats × rows. They enter the means; a solver weighs its own sums."""
        self.weights = None if weights is None else weights[:, None]
        self.x = x
        self.dense = isinstance(x, np.ndarray)
        self.rows = x.shape[-2]
        ones = np.full(self.rows, 1 / self.rows)
        if weights is not None:
            shares = weights / weights.sum(axis=1, keepdims=True)
            ones = shares[0]
        if self.dense and weights is not None:
            mean, square = (shares[:, None] @ x)[:, 0], np.einsum("rm,rmn,rmn->rn", shares, x, x)
        elif self.dense:
            mean, square = ones @ x, np.einsum("rmn,rmn->rn", x, x) / self.rows
        else:
            self.transposed, self.squares = x.T, x.T.power(2)
            mean, square = (self.transposed @ ones)[None], (self.squares @ ones)[None]
            self.square = square + TINY
        variance = square - mean**2
        # That subtraction loses its digits where a column barely varies: look at those again.
        r, j = np.nonzero((variance < _BARELY_VARIES * square) & (square > 0))
        if len(r):
            values = x[r, :, j] if self.dense else x[:, j].toarray().T
            average = partial(np.average, axis=1, weights=some(weights, r))
            spread = average((values - average(values)[:, None]) ** 2)
            variance[r, j] = np.where(np.ptp(values, axis=1) == 0, 0, spread)
        live = variance > 0
        unit = np.where(live, variance, 1)
        unit[:, scaled:] = 1
        self.mean = mean[:, None]
        self.factor = (live / np.sqrt(unit))[:, None]
        self.power = np.ones((len(live), 1, live.shape[1] + 1))  # each column's mean square
        self.power[:, 0, 1:] = variance / unit
        self.live = self.power > 0

    def take(self, fits: Bools) -> Self:
        """The batch for some of the fits."""
        if len(self.mean) == 1:
            return self
        part = copy.copy(self)
        for name in ("x", "mean", "factor", "power", "live"):
            setattr(part, name, getattr(self, name)[fits])
        part.weights = some(self.weights, fits)
        return part

    def weighed(self, values: Floats) -> Floats:
        """fits × outputs × rows values, each times its row's weight."""
        return values if self.weights is None else values * self.weights

    def average(self, y: Floats) -> Floats:
        """The weighted mean over the rows of repeats × outputs × rows values."""
        total = self.rows if self.weights is None else self.weights.sum(axis=2)
        return np.asarray(self.weighed(y).sum(axis=2) / total)

    def unscale(self, theta: Floats) -> Floats:
        """The same model, with weights for x as it stands."""
        raw = np.empty_like(theta)
        weights = np.multiply(theta[..., 1:], self.factor, out=raw[..., 1:])
        raw[..., 0] = theta[..., 0] - np.vecdot(weights, self.mean)
        return raw

    def reach(self, theta: Floats) -> Floats:
        """The typical size of the outputs that each θ gives, were the columns uncorrelated."""
        return np.asarray(np.vecdot(theta * self.power, theta).max(axis=1) ** 0.5)

    def forward(self, theta: Floats) -> Floats:
        """The outputs: fits × outputs × rows."""
        raw = self.unscale(theta).reshape(len(self.mean), -1, theta.shape[2])
        if self.dense:
            z = raw[..., 1:] @ self.x.mT
            z += raw[..., :1]
        else:
            z = np.add((self.x @ raw[0, :, 1:].T).T, raw[0, :, :1], order="C")
        return np.asarray(z.reshape(*theta.shape[:2], -1))

    def backward(self, residual: Floats) -> Floats:
        """The transpose of ``forward``: from residuals to a gradient."""
        flat = residual.reshape(len(self.mean), -1, self.rows)
        gradient = np.empty((*flat.shape[:2], self.power.shape[2]))
        total = np.add.reduce(flat, axis=2, keepdims=True, out=gradient[..., :1])
        summed = flat @ self.x if self.dense else (self.transposed @ flat[0].T).T
        np.multiply(summed - total * self.mean, self.factor, out=gradient[..., 1:])
        return gradient.reshape(*residual.shape[:2], -1)

    def standardised(self) -> Floats:
        """A dense batch's standardised columns, written out."""
        z = self.x - self.mean
        z *= self.factor
        return np.asarray(z)

    def gram(self, weights: Floats) -> Floats:
        """Xᵀ diag(w) X for a dense batch and each w in fits × blocks × rows weights."""
        repeats, rows, n = self.x.shape
        gram = np.zeros((*weights.shape[:2], n + 1, n + 1))
        step = block_rows(n + 1)
        for start in range(0, rows, step):
            x, roots = self.x[:, start : start + step], np.sqrt(weights[..., start : start + step])
            centred = np.ones((repeats, x.shape[1], n + 1))
            np.subtract(x, self.mean, out=centred[..., 1:])
            for block in range(weights.shape[1]):
                z = centred * roots[:, block, :, None]
                gram[:, block] += z.mT @ z
        factor = np.concatenate([np.ones((repeats, 1, 1)), self.factor], axis=2)
        gram *= (factor * factor.mT)[:, None]
        return gram

    def gram_diagonal(self, weights: Floats) -> Floats:
        """Roughly the diagonal of ``gram``, for a batch that is sparse or too wide to hold it."""
        total = weights.sum(axis=2, keepdims=True)
        if self.dense:
            return np.asarray(total * self.power)
        # A rare word's weight is that of the few rows that hold it, far from the mean of all.
        own = (self.squares @ weights.reshape(-1, self.rows).T).T.reshape(*weights.shape[:2], -1)
        return np.concatenate([total, own / self.square * self.power[..., 1:]], axis=2)
