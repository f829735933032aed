"""A batch with its standardised columns written out: one copy makes every product cheaper."""

import copy
from typing import Self

import numpy as np

from diagwidgets.arrays import Bools, Floats, some
from diagwidgets.models.solvers.batch import Batch, block_rows

_FEW_ROWS = 150  # of a sparse matrix; with more, it is quicker left sparse
_FEWER = 0.75  # rows per column, below which the change of axes saves time
_CELLS = 2**23  # past this a copy takes too much memory


class StandardisedBatch(Batch):
    """``x`` is repeats × (1 + columns) × rows, and its first column is all ones."""

    def __init__(self, x: Floats, power: Floats, weights: Floats | None) -> None:
        self.weights = weights
        self.x, self.dense, self.rows = x, True, x.shape[2]
        self.power, self.live = power, power > 0

    def take(self, fits: Bools) -> Self:
        """See ``Batch.take``."""
        if len(self.x) == 1:
            return self
        part = copy.copy(self)
        part.x, part.power, part.live = self.x[fits], self.power[fits], self.live[fits]
        part.weights = some(self.weights, fits)
        return part

    def forward(self, theta: Floats) -> Floats:
        """See ``Batch.forward``."""
        flat = theta.reshape(len(self.x), -1, theta.shape[2])
        return (flat @ self.x).reshape(*theta.shape[:2], -1)  # type: ignore[no-any-return]

    def backward(self, residual: Floats) -> Floats:
        """See ``Batch.backward``."""
        flat = residual.reshape(len(self.x), -1, self.rows)
        return (flat @ self.x.mT).reshape(*residual.shape[:2], -1)  # type: ignore[no-any-return]

    def gram(self, weights: Floats) -> Floats:
        """See ``Batch.gram``."""
        _, n, rows = self.x.shape
        gram, roots = np.zeros((*weights.shape[:2], n, n)), np.sqrt(weights)[:, :, None]
        step = block_rows(n)
        for start in range(0, rows, step):
            for block in range(weights.shape[1]):
                z = self.x[..., start : start + step] * roots[:, block, :, start : start + step]
                gram[:, block] += z @ z.mT
        return gram


def standardised(batch: Batch) -> Batch:
    """The same batch, written out if it is dense and not too large."""
    if not batch.dense or batch.x.size > _CELLS:
        return batch
    x = np.empty((len(batch.x), batch.power.shape[2], batch.rows))
    x[:, 0], x[:, 1:] = 1, batch.x.mT
    x[:, 1:] -= batch.mean.mT
    x[:, 1:] *= batch.factor.mT
    return StandardisedBatch(x, batch.power, batch.weights)


def in_row_space(batch: Batch) -> tuple[Batch, Floats] | None:
    """m − 1 columns in place of many, and the basis that leads back: θ = θ′ · basis.

    With a penalty, the weights are a mixture of the m centred rows, which span m − 1 directions.
    Turning the axes to lie along those changes no output, and no Σθ².
    """
    repeats, _, n = batch.power.shape
    m = batch.rows
    if not 1 < m < _FEWER * n or (not batch.dense and m > _FEW_ROWS):
        return None
    used = np.flatnonzero(batch.live[:, 0, 1:].any(axis=0))
    if len(used) < m or repeats * m * n > _CELLS:
        return None
    x = batch.x[..., used] if batch.dense else batch.x[:, used].toarray()
    z = (x - batch.mean[..., used]) * batch.factor[..., used]
    q = np.linalg.qr(z[:, 1:].mT)[0]
    basis = np.zeros((repeats, m, n))
    basis[:, 0, 0], basis[:, 1:, 1 + used] = 1, q.mT
    turned = np.concatenate([np.ones((repeats, 1, m)), (z @ q).mT], axis=1)
    return StandardisedBatch(turned, np.ones((repeats, 1, m)), batch.weights), basis
