"""A preconditioner for conjugate gradients on sparse columns that are correlated.

The words of a template always appear together, and then the Hessian's diagonal says little about
the Hessian. Such words are common ones, so the true Hessian is made for the commonest columns.
"""

from collections.abc import Callable

import numpy as np

from diagwidgets.arrays import Floats
from diagwidgets.models.solvers.batch import Batch
from diagwidgets.models.solvers.hessian import NUDGE

_COLUMNS = 320  # the commonest, for which the block is made
_LEAST_ROUNDS = 20  # to be saved by a new block, however large the matrix
_USUAL = 25  # rounds of conjugate gradients that a Newton step takes on uncorrelated words
COST = 3e7  # making a block takes about as long as multiplying by this many nonzero cells


class BlockPreconditioner:
    """The Hessian of m·J for the intercept and the commonest columns of a sparse batch."""

    def __init__(self, batch: Batch, curvature: Floats) -> None:
        counts = np.bincount(batch.x.indices, minlength=batch.x.shape[1]) * batch.live[0, 0, 1:]
        chosen = np.argsort(-counts, kind="stable")[: min(_COLUMNS, np.count_nonzero(counts))]
        x, weights = batch.x[:, chosen], curvature.mean(axis=(0, 1))
        gram = np.empty((len(chosen) + 1,) * 2)
        gram[0] = gram[:, 0] = np.append(weights.sum(), x.T @ weights)
        gram[1:, 1:] = (x.T @ (x * weights[:, None]).tocsr()).toarray()
        # [1, x] · standardise is [1, (x − mean) · factor].
        standardise = np.diag(np.append(1, batch.factor[0, 0, chosen]))
        standardise[0, 1:] = -(batch.mean * batch.factor)[0, 0, chosen]
        self.columns = np.r_[0, chosen + 1]
        self.values, self.vectors = np.linalg.eigh(standardise.T @ gram @ standardise)

    def guide(self, ridge: Floats, diagonal: Floats) -> Callable[[Floats], Floats]:
        """Multiplication by the block's inverse, and in the other columns by ``diagonal``."""
        values = self.values + NUDGE * self.values[-1] + ridge[..., -1:]

        def apply(v: Floats) -> Floats:
            guided = v * diagonal
            guided[..., self.columns] = (
                v[..., self.columns] @ self.vectors / values @ self.vectors.T
            )
            return guided

        return apply


def renew(batch: Batch, curvature: Floats, rounds: int) -> None:
    """Count the rounds beyond the usual. When they have cost as much as a new block, make one."""
    batch.rounds += max(rounds - _USUAL, 0)
    if batch.rounds > _LEAST_ROUNDS + COST / (batch.x.nnz + 1):
        batch.preconditioner, batch.rounds = BlockPreconditioner(batch, curvature), 0
