"""Where to start Newton's method at a new λ, from the fits at other values."""

import numpy as np

from diagwidgets.arrays import Floats, Ints
from diagwidgets.models.solvers.batch import Batch
from diagwidgets.models.solvers.iterative import hessian
from diagwidgets.models.solvers.iterative.newton import Solution

_NEAR = 0.1  # a change in the logits so small that the Hessian stays much the same
_POINTS = 8  # known fits that the polynomial passes through
_WILD = 30  # the most that the polynomial may magnify errors in those fits


def guess_at(
    to: Floats, batch: Batch, lams: Floats, theta: Floats, near: Floats | None
) -> Solution:
    """θ at each λ in ``to``, on the polynomial in log λ through the nearest of ``lams``.

    ``theta`` is λ × repeats × outputs × (1 + columns). ``near`` holds Hessians made nearby.
    """
    nearest, shares = _shares(np.log(lams), np.log(to))
    shape = -1, *theta.shape[2:]
    guess = np.einsum("fa,fa...->f...", shares, theta[nearest]).reshape(shape)
    moved = batch.reach(guess - theta[nearest[:, 0]].reshape(shape)).max()
    if near is not None and guess.shape[1] == 1 and moved < _NEAR:
        # At a known fit the gradient of m·J is −λθ. Interpolating that too gives the gradient at
        # the guess, and so a Newton step that never looks at the rows.
        pulls = shares * (to[:, None] - lams[nearest])
        gradient = np.einsum("fa,fa...->f...", pulls, theta[nearest]).reshape(shape)
        penalised = np.arange(guess.shape[2]) > 0
        inverse = hessian.invert(batch, near, to[:, None, None] * penalised)
        guess -= (gradient * penalised) @ inverse[:, 0]
    return Solution(guess, near)


def _shares(at: Floats, to: Floats) -> tuple[Ints, Floats]:
    """The known points nearest to each of ``to``, and their weights in Lagrange's formula."""
    nearest = np.argsort(np.abs(to[:, None] - at), axis=1)[:, :_POINTS]
    points = at[nearest]
    apart = points[:, :, None] - points[:, None]
    ratios = (to[:, None] - points)[:, None] / np.where(apart == 0, 1, apart)
    shares = np.where(apart == 0, 1, ratios).prod(axis=2)
    # Far from points that are close together, the polynomial swings: use the nearest point alone.
    shares[np.abs(shares).sum(axis=1) > _WILD] = np.eye(nearest.shape[1])[0]
    return nearest, shares
