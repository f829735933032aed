"""A large subset as a dense block of its common columns, beside a sparse block of the rare ones.

A table of categories or words is mostly zeros, yet a few columns hold most of its other cells.
Each block gets the product that suits it. Single precision halves the cost again, and is enough
for Newton's step: the gradient is exact, so the next step mends this one's rounding.
"""

from typing import Any, NamedTuple, Self

import numpy as np

from diagwidgets.arrays import Bools, Floats, Ints, Matrix
from diagwidgets.models.solvers.batch import Batch

_COMMON = 0.1  # a column is dense if it is nonzero in this share of the rows
_SAMPLE = 4000  # rows that settle which columns are common
_MOST_POWER = 1e10  # a mean square above this, or below 1 over it, needs double precision


class SplitColumns(NamedTuple):
    """``order`` lists the columns of ``common``, numbers first, and then those of ``rare``."""

    common: Floats
    rare: Matrix
    order: Ints
    scaled: int

    @classmethod
    def of(cls, x: Matrix, scaled: int) -> Self:
        """The columns of a dense or sparse matrix, whose first ``scaled`` are numeric."""
        from scipy.sparse import csr_array

        dense, sample = isinstance(x, np.ndarray), x[:: x.shape[0] // _SAMPLE + 1]
        shares = np.asarray((sample != 0).sum(axis=0)) / sample.shape[0]
        shares[:scaled] = 1
        order = np.argsort(-shares, kind="stable")
        common, rare = np.split(order, [np.count_nonzero(shares >= _COMMON)])
        if not dense:
            return cls(x[:, common].toarray(), x[:, rare], order, scaled)
        place = np.full(x.shape[1], -1, dtype=np.int32)
        place[rare] = np.arange(len(rare))
        i, j = np.divmod(np.flatnonzero((x != 0) & (place >= 0)), x.shape[1])
        rest = csr_array((x[i, j], (i.astype(np.int32), place[j])), (len(x), len(rare)))
        return cls(
            x.take(common, axis=1) if len(rare) else x,
            rest,
            order if len(rare) else np.arange(x.shape[1]),
            scaled,
        )

    def rows(self, rows: Ints) -> Self:
        """Some of the rows."""
        return self._replace(common=self.common.take(rows, axis=0), rare=self.rare[rows])


class SplitBatch(Batch):
    """One subset. ``forward`` and ``backward`` work in the precision of what they are given."""

    preconditioner: Any = None  # the latest, which the next fit on these rows can use too
    next_width: int | None = None  # of its blocks, once it is due to be made anew

    def __init__(self, columns: SplitColumns, weights: Floats | None) -> None:
        common = Batch(columns.common[None], columns.scaled, weights)
        self.rare = rare = Batch(columns.rare, 0, weights)
        self.rows, self.weights, self.dense = common.rows, common.weights, False
        back, count = np.argsort(columns.order), columns.common.shape[1]
        self.mean = np.concatenate([common.mean, rare.mean], axis=2)[..., back]
        self.factor = np.concatenate([common.factor, rare.factor], axis=2)[..., back]
        self.order = np.append(0, columns.order + 1)  # of the entries of θ
        self.power = np.empty((1, 1, len(self.order)))
        self.power[..., self.order] = np.concatenate([common.power, rare.power[..., 1:]], axis=2)
        self.live = self.power > 0
        self.first, self.rest = np.split(self.order, [count + 1])
        block = np.ones((self.rows, count + 1))  # the intercept's column, then standardised ones
        np.subtract(columns.common, common.mean[0], out=block[:, 1:])
        block[:, 1:] *= common.factor[0]
        usual = np.abs(np.log(self.power[self.live])).max() < np.log(_MOST_POWER)
        self.quick = np.dtype(np.float32 if usual else float)
        self.blocks = {}
        for dtype in {np.dtype(float), self.quick}:
            sparse = columns.rare.astype(dtype, copy=False)
            centre = rare.mean[0, 0].astype(dtype), rare.factor[0, 0].astype(dtype)
            self.blocks[dtype] = block.astype(dtype, copy=False), sparse, sparse.T, *centre

    def take(self, fits: Bools) -> Self:
        """All the fits share the one subset."""
        return self

    def forward(self, theta: Floats) -> Floats:
        """See ``Batch.forward``."""
        dense, sparse, _, mean, live = self.blocks[theta.dtype]
        flat = theta.reshape(-1, theta.shape[2])
        first, rest = flat[:, self.first], flat[:, self.rest] * live
        first[:, 0] -= rest @ mean
        z = first @ dense.T
        if len(self.rest):
            z += (sparse @ rest.T).T
        return np.asarray(z.reshape(*theta.shape[:2], -1))

    def backward(self, residual: Floats) -> Floats:
        """See ``Batch.backward``."""
        dense, _, transposed, mean, live = self.blocks[residual.dtype]
        flat = residual.reshape(-1, self.rows)
        gradient = np.empty((len(flat), len(self.order)), residual.dtype)
        gradient[:, self.first] = flat @ dense
        if len(self.rest):
            gradient[:, self.rest] = ((transposed @ flat.T).T - gradient[:, :1] * mean) * live
        return gradient.reshape(*residual.shape[:2], -1)
