"""Newton's step, H⁻¹ · gradient, without paying for H⁻¹ each time.

Multiplying by the Hessian H takes two passes over the rows, and conjugate gradients need nothing
else. They converge in a few rounds when guided by something like H⁻¹: the inverse of an earlier
or a neighbouring fit's Hessian or, where that is too large, of the diagonal.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from diagwidgets.arrays import Floats
from diagwidgets.models.solvers.batch import Batch
from diagwidgets.progress import steps

Operator = Callable[[Floats], Floats]
WIDEST = 700  # columns; past this no Hessian is made
_CELLS = 2**17  # in the blocks of one softmax's Hessian


class Step(NamedTuple):
    """A step for θ, what it adds to the outputs, its relative error, and the rounds it took."""

    theta: Floats
    z: Floats
    error: Floats | float
    rounds: int


def affordable(batch: Batch) -> bool:
    """Whether a Hessian repays its making: not with many columns and fewer rows."""
    n = batch.power.shape[2]
    return batch.dense and n <= min(max(batch.rows, 64), WIDEST)


def patience(batch: Batch, outputs: int) -> float:
    """The rounds of conjugate gradients past which a new Hessian would have been cheaper."""
    n = batch.power.shape[2]
    making, inverting = n / 17, n**2 / (4 * batch.rows + 800)
    return float(1.5 + making + inverting) * min(outputs, 2)


def build(batch: Batch, curvature: Floats) -> Floats:
    """The Hessian of J without its penalty: fits × blocks × (1 + columns) × (1 + columns).

    Of the softmax's, only each class's own block is made; of a large one, only their mean.
    """
    if curvature.shape[1] * batch.power.shape[2] ** 2 > _CELLS:
        curvature = curvature.mean(axis=1, keepdims=True)
    return np.asarray(batch.gram(curvature) / batch.rows)


def invert(batch: Batch, hessian: Floats, ridge: Floats) -> Floats:
    """The inverse of m · hessian + λI, nudged so that dependent columns do not make it singular."""
    diagonal = np.einsum("...jj->...j", hessian) * batch.rows
    diagonal = diagonal + ridge + 1e-11 * diagonal.max(axis=2, keepdims=True) + 1e-200
    full = np.multiply(hessian, batch.rows, out=np.empty((*diagonal.shape, diagonal.shape[2])))
    np.einsum("...jj->...j", full)[...] = diagonal
    return np.asarray(np.linalg.inv(full))


def guide(batch: Batch, inverse: Floats | None, curvature: Floats, ridge: Floats) -> Operator:
    """Multiplication by something like H⁻¹."""
    if inverse is None and not ridge.any():
        return np.copy  # any scaling would lead away from the solution of least norm
    scale = (
        batch.live / (batch.gram_diagonal(curvature) + ridge + 1e-12)
        if inverse is None
        else batch.live
    )
    rescale: Operator = partial(np.multiply, scale)
    if batch.preconditioner is not None:
        rescale = batch.preconditioner.guide(ridge, scale)

    def apply(v: Floats) -> Floats:
        if inverse is not None:
            v = (v.reshape(len(v), inverse.shape[1], -1, v.shape[2]) @ inverse).reshape(v.shape)
        v = rescale(v)
        if v.shape[1] > 1:  # adding the same to every class changes no probability
            v -= v.sum(axis=1, keepdims=True) / v.shape[1]
        return v

    return apply


def conjugate_gradients(
    batch: Batch,
    bend: Operator,
    ridge: Floats,
    gradient: Floats,
    guided: Operator,
    allowed: Operator,
    most: int,
) -> Step:
    """Solve H · step = −gradient, where H · v is backward(bend(forward(v))) + ridge · v.

    ``allowed`` gives the relative error that will do for a step, and ``most`` limits the rounds.
    """
    step, change = np.zeros_like(gradient), np.zeros((*gradient.shape[:2], batch.rows))
    residual = -gradient
    direction = guided(residual)
    norm = dot(residual, direction)
    first, going, rounds = norm + 1e-300, norm > 0, 0
    for _ in steps(range(most), "Fitting"):
        if not going.any():
            break
        dz = batch.forward(direction)
        product = batch.backward(bend(dz))
        product += ridge * direction
        curve = dot(direction, product)
        going &= curve > 0
        length = (norm / np.where(going, curve, np.inf))[:, None, None]
        step += length * direction
        change += np.multiply(dz, length, out=dz)
        residual -= length * product
        better = guided(residual)
        previous, norm = norm, dot(residual, better)
        if rounds < 2 or rounds % 4 == 0:  # the step's size soon settles
            enough = first * allowed(step) ** 2
        going &= norm > enough
        direction *= (norm / np.where(going, previous, np.inf))[:, None, None]
        direction += better
        rounds += 1
    return Step(step, change, np.sqrt(np.abs(norm / first)), rounds)


def dot(a: Floats, b: Floats) -> Floats:
    """One product for each fit."""
    return np.asarray(np.vecdot(a.reshape(len(a), -1), b.reshape(len(b), -1)))
