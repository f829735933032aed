"""Something like H⁻¹ for a SplitBatch, to guide conjugate gradients.

A category's levels, and the words of a template, go together, and each class has its own doubtful
rows. So each class gets the inverse of its own Hessian on the commonest columns, and the diagonal
on the rest. The blocks are made from a sample of the rows, which changes the speed and no answer.
"""

from collections.abc import Callable

import numpy as np

from diagwidgets.arrays import Floats
from diagwidgets.models.solvers.batch import TINY
from diagwidgets.models.solvers.iterative.split_batch import SplitBatch

COLUMNS = 360  # in the block of a single output; with more outputs, fewer in each
_ROWS_EACH = 8  # sampled for each column of a block
_WIDER, _WIDEST = 3, 2000  # blocks that do not guide well enough grow by this factor, up to this
_MOST_BLOCKS = 40  # more classes than this share one block
_NUDGE = 1e-4  # of each diagonal entry, so that rounding cannot leave a block with no inverse


class Preconditioner:
    """The inverted blocks, for the curvature (fits × outputs × rows) at one point."""

    def __init__(self, batch: SplitBatch, curvature: Floats, ridge: Floats, width: int = 0) -> None:
        from scipy.linalg import lapack

        self.batch, outputs = batch, curvature.shape[1]
        dense, sparse, _, mean, live = batch.blocks[batch.quick]
        self.width = width = width or _first_width(batch, outputs)
        self.columns, rare = batch.order[:width], slice(max(width - dense.shape[1], 0))
        sparse, weights = sparse[:, rare], curvature.mean(axis=0)
        self.scale = np.ones((outputs, 1), batch.quick)
        if outputs > _MOST_BLOCKS or not np.ptp(weights[:, :100], axis=1).any():
            self.scale[:, 0] = (weights.mean() + TINY) / (
                weights.mean(axis=1) + 1e-6 * weights.mean() + TINY
            )
            weights = weights.mean(axis=0, keepdims=True)
        penalty, inverses = ridge.mean(axis=(0, 1))[self.columns], []
        squares = sparse.power(2)
        for w in weights:
            # A row's chance is in proportion to its curvature, which for most rows is all but 0.
            chance = np.minimum(w * (_ROWS_EACH * width / (w.sum() + TINY)), 1)
            rows = np.flatnonzero(np.diff(np.floor(np.cumsum(chance) + 0.5), prepend=0))
            rest = (sparse[rows].toarray() - mean[rare]) * live[rare]
            x = np.hstack([dense[rows, :width], rest])
            x *= np.sqrt(w[rows] / chance[rows]).astype(x.dtype)[:, None]
            block = (x.T @ x).astype(float)
            sampled = block.diagonal().copy()
            missed = (w @ squares) * live[rare] - sampled[width - rest.shape[1] :]
            # Rare levels miss the sample.
            sampled[width - rest.shape[1] :] += missed.clip(min=0) / 2
            np.fill_diagonal(block, sampled * (1 + _NUDGE) + penalty + 1e-9)
            root = lapack.dtrtri(lapack.dpotrf(block, lower=1, clean=1)[0], lower=1)[0]
            root = root.astype(batch.quick)
            inverses.append(root.T @ root)
        self.inverses = np.array(inverses)

    def _worth(self, width: int) -> float:
        """The rounds in one step past which new blocks of this width would repay their cost."""
        batch, outputs = self.batch, len(self.scale)
        rows = min(_ROWS_EACH * width, batch.rows)
        making = min(outputs, _MOST_BLOCKS) * width**2 * (rows + 4 * width) / 10
        cells = batch.rows * (len(batch.first) + 10) + 10 * batch.rare.x.nnz
        return float(6 + 2 * making / (outputs * cells + 1e6))

    @property
    def _wider(self) -> int:
        return min(_WIDER * self.width, _WIDEST, len(self.batch.order), self.batch.rows)

    @property
    def patience(self) -> float:
        """The rounds after which a step is better cut short, to make wider blocks."""
        return 40 + self._worth(self._wider) / 2 if self._wider > self.width else np.inf

    def next_width(self, rounds: int) -> int | None:
        """After a step of so many rounds, the width of new blocks; None if these will do."""
        if rounds >= self.patience - 1:
            return self._wider
        return self.width if rounds > self._worth(self.width) else None

    def guide(self, curvature: Floats, ridge: Floats) -> Callable[[Floats], Floats]:
        """Multiplication by the blocks' inverses, and elsewhere by that of the diagonal."""
        batch, columns = self.batch, self.columns
        diagonal = curvature.sum(axis=2, keepdims=True) * batch.power
        if len(columns) < len(batch.order) and len(batch.rest):
            diagonal[..., batch.rest] = batch.rare.gram_diagonal(curvature)[..., 1:]
        inverse = (batch.live / (diagonal + ridge + 1e-12)).astype(batch.quick)

        def apply(v: Floats) -> Floats:
            guided = v * inverse
            guided[..., columns] = (v[:, :, None, columns] @ self.inverses)[:, :, 0] * self.scale
            if v.shape[1] > 1:  # adding the same to every class changes no probability
                guided -= guided.mean(axis=1, keepdims=True)
            return np.asarray(guided)

        return apply


def _first_width(batch: SplitBatch, outputs: int) -> int:
    """Enough for all the common columns, if they are not too many."""
    width, common = int(COLUMNS / outputs**0.35), len(batch.first)
    return min(common if width < common <= 2 * width else width, len(batch.order), batch.rows)
