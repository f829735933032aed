"""Newton's step, H⁻¹ · gradient, without paying for H⁻¹ each time.

Multiplying by the Hessian H takes two passes over the rows, and conjugate gradients need nothing
else. They converge in a few rounds when guided by something like H⁻¹: the inverse of an earlier
or a neighbouring fit's Hessian or, where that is too large, of the diagonal.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from diagwidgets.arrays import Floats
from diagwidgets.models.solvers.batch import TINY, Batch
from diagwidgets.progress import steps

Operator = Callable[[Floats], Floats]
WIDEST = 700  # columns; past this no Hessian is made
_CELLS = 2**17  # in the blocks of one softmax's Hessian
_NARROW = 64  # columns; up to this a Hessian is made however few the rows
NUDGE = 1e-11  # of the largest entry, added to the diagonal so that there is an inverse


class Step(NamedTuple):
    """A step for θ, what it adds to the outputs, its relative error, and the rounds it took."""

    theta: Floats
    z: Floats
    error: Floats | float
    rounds: int


def affordable(batch: Batch) -> bool:
    """Whether to make a Hessian: not for sparse columns, very many, or more than the rows."""
    n = batch.power.shape[2]
    return batch.dense and n <= min(max(batch.rows, _NARROW), WIDEST)


def patience(batch: Batch, outputs: int) -> float:
    """The rounds of conjugate gradients past which a new Hessian would have been cheaper."""
    n = batch.power.shape[2]
    # Rough costs, in rounds. They decide only how fast the answer comes, never what it is.
    making, inverting = n / 17, n**2 / (4 * batch.rows + 800)
    return float(1.5 + making + inverting) * min(outputs, 2)


def build(batch: Batch, curvature: Floats) -> Floats:
    """The Hessian of J without its penalty: fits × blocks × (1 + columns) × (1 + columns).

    For softmax, the blocks between classes are left out. If the rest are still too large, one
    block, their mean, stands for all classes.
    """
    if curvature.shape[1] * batch.power.shape[2] ** 2 > _CELLS:
        curvature = curvature.mean(axis=1, keepdims=True)
    return np.asarray(batch.gram(curvature) / batch.rows)


def invert(batch: Batch, hessian: Floats, ridge: Floats) -> Floats:
    """The inverse of m · hessian + λI, nudged so that dependent columns do not make it singular."""
    diagonal = np.einsum("...jj->...j", hessian) * batch.rows
    diagonal = diagonal + ridge + NUDGE * diagonal.max(axis=2, keepdims=True) + 1e-200
    full = np.multiply(hessian, batch.rows, out=np.empty((*diagonal.shape, diagonal.shape[2])))
    np.einsum("...jj->...j", full)[...] = diagonal
    return np.asarray(np.linalg.inv(full))


def guide(batch: Batch, inverse: Floats | None, curvature: Floats, ridge: Floats) -> Operator:
    """The preconditioner: a function that multiplies by an approximation of H⁻¹."""
    if inverse is None and not ridge.any():
        return np.copy  # any scaling would lead away from the solution of least norm
    scale = (
        batch.live / (batch.gram_diagonal(curvature) + ridge + 1e-12)
        if inverse is None
        else batch.live
    )

    def apply(v: Floats) -> Floats:
        if inverse is not None:
            v = (v.reshape(len(v), inverse.shape[1], -1, v.shape[2]) @ inverse).reshape(v.shape)
        v = v * scale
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
    step, exact = np.zeros_like(gradient), gradient.dtype == float
    change = np.zeros((*gradient.shape[:2], batch.rows * exact))  # of no use in single precision
    residual = -gradient
    direction = guided(residual)
    norm = dot(residual, direction)
    first, going, rounds = norm.astype(float) + TINY, norm > 0, 0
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
        if exact:
            change += np.multiply(dz, length, out=dz)
        residual -= length * product
        better = guided(residual)
        previous, norm = norm, dot(residual, better)
        if rounds < 2 or rounds % 4 == 0:  # the step's size changes little, so seldom measure it
            enough = first * allowed(step) ** 2
        going &= norm > enough
        direction *= (norm / np.where(going, previous, np.inf))[:, None, None]
        direction += better
        rounds += 1
    return Step(step, change, np.sqrt(np.abs(norm / first)), rounds)


def dot(a: Floats, b: Floats) -> Floats:
    """One product for each fit."""
    return np.asarray(np.vecdot(a.reshape(len(a), -1), b.reshape(len(b), -1)))
