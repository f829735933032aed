"""Subsets of one size, each standardised by its own rows without being copied."""

import numpy as np

from diagwidgets.arrays import Floats, Ints, Matrix


def gather(x: Matrix, orders: Ints) -> Matrix:
    """repeats × rows × columns. A sparse matrix is never stacked: it takes one order."""
    return np.take(x, orders, axis=0) if isinstance(x, np.ndarray) else x[orders[0]]


def prefix(stack: Matrix, size: int) -> Matrix:
    """The first ``size`` rows of each repeat."""
    return stack[:, :size] if isinstance(stack, np.ndarray) else stack[:size]


def repeats_at_once(x: Matrix, rows: int) -> int:
    """How many repeats to stack: enough to spread numpy's overhead, few enough to stay in cache."""
    return max(2**19 // max(rows * x.shape[1], 1), 1) if isinstance(x, np.ndarray) else 1


class Batch:
    """The matrix [1, (x − mean) · factor] of each repeat, as something to multiply by.

    ``factor`` is 1/σ for a numeric column, 1 for an indicator, and 0 for a column that is
    constant in the subset. θ is repeats × outputs × (1 + columns), intercept first.
    """

    def __init__(self, x: Matrix, scaled: int) -> None:
        self.x = x
        self.dense = isinstance(x, np.ndarray)
        self.rows = x.shape[-2]
        ones = np.full(self.rows, 1 / self.rows)
        if self.dense:
            mean, square = ones @ x, np.einsum("rmn,rmn->rn", x, x) / self.rows
        else:
            self.transposed, self.squares = x.T, x.multiply(x).T
            mean, square = (self.transposed @ ones)[None], (self.squares @ ones)[None]
        variance = square - mean**2
        # That subtraction loses its digits where a column barely varies: look at those again.
        r, j = np.nonzero((variance < 1e-5 * square) & (square > 0))
        if len(r):
            values = x[r, :, j] if self.dense else x[:, j].toarray().T
            variance[r, j] = np.where(np.ptp(values, axis=1) == 0, 0, values.var(axis=1))
        live = variance > 0
        variance[:, scaled:] = 1
        self.mean = mean[:, None, :]
        self.factor = (live / np.sqrt(np.where(live, variance, 1)))[:, None, :]
        self.live = np.concatenate([np.ones((len(live), 1), bool), live], axis=1)[:, None, :]

    def unscale(self, theta: Floats) -> Floats:
        """The same model, with weights for x as it stands."""
        raw = np.empty_like(theta)
        raw[..., 1:] = theta[..., 1:] * self.factor
        raw[..., 0] = theta[..., 0] - np.vecdot(raw[..., 1:], self.mean)
        return raw

    def forward(self, theta: Floats) -> Floats:
        """The outputs: repeats × outputs × rows."""
        raw = self.unscale(theta)
        if self.dense:
            z = raw[..., 1:] @ self.x.swapaxes(1, 2)
        else:
            z = np.ascontiguousarray((self.x @ raw[0, :, 1:].T).T)[None]
        z += raw[..., :1]
        return np.asarray(z)

    def backward(self, residual: Floats) -> Floats:
        """The transpose of ``forward``: from residuals to a gradient."""
        total = residual.sum(axis=2, keepdims=True)
        summed = residual @ self.x if self.dense else (self.transposed @ residual[0].T).T[None]
        return np.concatenate([total, (summed - total * self.mean) * self.factor], axis=2)

    def standardised(self) -> Floats:
        """A dense batch's standardised columns, written out."""
        z = self.x - self.mean
        z *= self.factor
        return np.asarray(z)

    def gram(self, weights: Floats) -> Floats:
        """Xᵀ diag(weights) X for a dense batch; weights are repeats × rows."""
        repeats, rows, n = self.x.shape
        gram = np.zeros((repeats, n + 1, n + 1))
        step = max(2**17 // max(n, 1), 1024)
        for start in range(0, rows, step):
            x = self.x[:, start : start + step]
            z = np.ones((*x.shape[:2], n + 1))
            np.subtract(x, self.mean, out=z[..., 1:])
            z *= np.sqrt(weights[:, start : start + step, None])
            gram += z.swapaxes(1, 2) @ z
        factor = np.concatenate([np.ones((repeats, 1, 1)), self.factor], axis=2)
        return np.asarray(gram * factor * factor.swapaxes(1, 2))

    def gram_diagonal(self, weights: Floats) -> Floats:
        """The diagonal of ``gram``, for a batch that is sparse or too wide to hold it."""
        total = weights.sum(axis=1)[:, None, None]
        if self.dense:
            first = weights[:, None] @ self.x
            second = np.einsum("rm,rmn,rmn->rn", weights, self.x, self.x)[:, None]
        else:
            first, second = self.transposed @ weights[0], self.squares @ weights[0]
        centred = np.maximum(second - 2 * self.mean * first + self.mean**2 * total, 0)
        return np.concatenate([total, centred * self.factor**2], axis=2)
