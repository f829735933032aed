"""Damped Newton's method for logistic and softmax regression, and for very wide ridge.

A Hessian is dear and changes slowly, so each Newton step is found by conjugate gradients,
with an earlier Hessian as the preconditioner. Fits start from their neighbours' answers.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from diagwidgets.arrays import Bools, Floats
from diagwidgets.models.batch import Batch, gather, prefix, repeats_at_once
from diagwidgets.models.model import Problem, Subsets, cost, probabilities
from diagwidgets.progress import steps

Operator = Callable[[Floats], Floats]
_WIDEST_HESSIAN = 700  # columns; past this only the Hessian's diagonal preconditions


class Solution(NamedTuple):
    """θ in standardised units, and what a neighbouring fit can reuse."""

    theta: Floats
    inverse: Floats | None = None  # of a recent Hessian
    unbounded: Bools | bool = False


def solve_newton(problem: Problem, subsets: Subsets, lams: Floats) -> tuple[Floats, Bools]:
    """Weights (sizes × repeats × λ × outputs × (1 + columns)), and which fits have no optimum."""
    orders, sizes, _ = subsets
    x, classify = problem.x, bool(problem.classes)
    shape = len(sizes), len(orders), len(lams)
    weights = np.empty((*shape, problem.outputs, x.shape[1] + 1))
    unbounded = np.zeros(shape, dtype=bool)
    start = None
    if subsets.is_whole(sizes[-1], x.shape[0]):
        batch = Batch(x[None] if isinstance(x, np.ndarray) else x, problem.scaled)
        y = problem.targets(np.arange(sizes[-1])[None])
        weights[-1], unbounded[-1], start = _along_lams(batch, y, lams, classify, None)
        sizes = sizes[:-1]
    step = repeats_at_once(x, sizes[-1]) if len(sizes) else 1
    for first in steps(range(0, len(orders) if len(sizes) else 0, step), "Fitting"):
        chunk = slice(first, first + step)
        rows = orders[chunk, : sizes[-1]]
        stack, y, near = gather(x, rows), problem.targets(rows), start
        for i in steps(range(len(sizes) - 1, -1, -1), "Fitting"):
            batch = Batch(prefix(stack, sizes[i]), problem.scaled)
            found = _along_lams(batch, y[..., : sizes[i]], lams, classify, near)
            weights[i, chunk], unbounded[i, chunk], near = found
            if start is None:
                start = Solution(near.theta[:1], None if near.inverse is None else near.inverse[:1])
    return weights, unbounded


def _along_lams(
    batch: Batch, y: Floats, lams: Floats, classify: bool, near: Solution | None
) -> tuple[Floats, Bools, Solution]:
    """Go from the largest λ down, guessing each θ by extending the path through the last few."""
    repeats, outputs, _ = y.shape
    constant = np.zeros((repeats, outputs, batch.live.shape[2]))
    share = y.mean(axis=2)
    if classify:
        share = np.clip(share, 1e-9, 1 - 1e-9)
        share = np.log(share / (1 - share) if outputs == 1 else share)
    constant[..., 0] = share
    weights = np.empty((repeats, len(lams), *constant.shape[1:]))
    unbounded = np.zeros((repeats, len(lams)), dtype=bool)
    path: list[tuple[float, Solution]] = []
    for lam in steps(np.unique(lams)[::-1], "Fitting"):
        if lam == 0 or (near is None and not path):
            # At λ = 0 nothing pulls θ back from a neighbour's answer, so start from nothing.
            guess = Solution(constant)
        elif path:
            guess = Solution(_extend(path[-3:], lam), path[-1][1].inverse)
        elif near is not None:
            guess = Solution(near.theta * batch.live, near.inverse)
        found = _minimise(batch, y, lam, classify, guess)
        path.append((lam, found))
        weights[:, lams == lam] = batch.unscale(found.theta)[:, None]
        unbounded[:, lams == lam] = np.reshape(found.unbounded, (-1, 1))
    return weights, unbounded, path[0][1]


def _extend(path: list[tuple[float, Solution]], lam: float) -> Floats:
    """The polynomial in log λ through the path's points (Lagrange's formula), if λ is near."""
    at, to = np.log([lam for lam, _ in path]), np.log(lam)
    if len(path) == 1 or at[-1] - to > 1.5 * np.min(-np.diff(at)):
        return path[-1][1].theta
    shares = [np.prod([(to - b) / (a - b) for b in at if b != a]) for a in at]
    return np.asarray(sum(s * found.theta for s, (_, found) in zip(shares, path, strict=True)))


def _minimise(batch: Batch, y: Floats, lam: float, classify: bool, guess: Solution) -> Solution:
    theta, inverse = guess.theta, guess.inverse
    ridge = np.append(0, np.full(theta.shape[2] - 1, lam))
    tolerance = 1e-6 if classify else 1e-11 * (y.std() + 1e-300)
    has_hessian = batch.dense and len(ridge) <= _WIDEST_HESSIAN
    # θ can run away without a penalty, and the intercept can if the subset lacks a class.
    loose = classify & ((lam == 0) | (np.ptp(y, axis=2) == 0).any(axis=1))

    def objective(z: Floats, theta: Floats) -> Floats:
        return cost(z, y, classify) + _dot(ridge * theta, theta) / 2

    z = batch.forward(theta)
    active, unbounded = np.ones(len(y), dtype=bool), np.zeros(len(y), dtype=bool)
    stale, size = lam == 0, np.ones(len(y))
    for _ in steps(range(100), "Fitting"):
        p = probabilities(z) if classify else z
        gradient = (batch.backward(p - y) + ridge * theta) * active[:, None, None]
        curvature = p * (1 - p) if classify else np.ones_like(p)
        fresh = has_hessian and (inverse is None or stale)
        if fresh:
            hessian = batch.gram(curvature.mean(axis=1))
            diagonal = np.einsum("rjj->rj", hessian)
            diagonal += ridge + 1e-11 * diagonal.max(axis=1, keepdims=True) + 1e-200
            inverse = np.linalg.inv(hessian)
        precondition = _preconditioner(batch, inverse, curvature, ridge)
        if fresh and y.shape[1] == 1:
            step, error, stale = -precondition(gradient), 0.0, lam == 0
            change = batch.forward(step)
        else:
            # Solve loosely while far away, and no more finely than the last step needs.
            error = float(np.clip(tolerance / max(size.max(), 1e-300), 0.03, 0.3))
            step, change, used = _conjugate_gradients(
                batch, p, curvature, ridge, gradient, precondition, error
            )
            stale = used > (4 if y.shape[1] == 1 else 10)
        slope = _dot(gradient, step)
        length: Floats = np.ones((len(y), 1, 1))
        if classify and np.abs(change).max() > 0.5:  # a shorter step is sure to go downhill
            length = _backtrack(objective, z, change, theta, step, slope)
        theta, z = theta + length * step, z + length * change
        size = np.sqrt(_dot(step, step))
        unbounded |= active & loose & (-slope < 1e-8 * batch.rows) & (size > 0.01)
        # Newton's method squares the error, less what the inexact solve left.
        active &= ~unbounded & (size * (np.minimum(size, 1) * classify + error) > tolerance)
        if not active.any():
            break
    # With a penalty only the intercept runs away, and the scores settle all the same.
    return Solution(theta, inverse, (unbounded | (active & loose)) & (lam == 0))


def _preconditioner(
    batch: Batch, inverse: Floats | None, curvature: Floats, ridge: Floats
) -> Operator:
    if inverse is not None:
        return lambda v: (v @ inverse) * batch.live
    if not ridge.any():  # any other scaling would lead away from the solution of least norm
        return lambda v: v
    diagonal = batch.gram_diagonal(curvature.mean(axis=1)) + ridge + 1e-12
    return lambda v: v / diagonal


def _conjugate_gradients(
    batch: Batch,
    p: Floats,
    curvature: Floats,
    ridge: Floats,
    gradient: Floats,
    precondition: Operator,
    error: float,
) -> tuple[Floats, Floats, int]:
    """Solve H · step = −gradient to a relative error: the step, its change in z, and the count."""
    step, change = np.zeros_like(gradient), np.zeros_like(p)
    residual = -gradient
    direction = precondition(residual)
    norm = _dot(residual, direction)
    goal = norm * error**2
    used = 0
    while used < 500 and (going := norm > goal).any():
        dz = batch.forward(direction)
        if p.shape[1] == 1:
            bent = curvature * dz
        else:
            bent = p * (dz - np.einsum("rkm,rkm->rm", p, dz)[:, None])
        product = batch.backward(bent) + ridge * direction
        bend = _dot(direction, product)
        length = _ratio(norm, bend, going & (bend > 0))
        step += length * direction
        change += length * dz
        residual = residual - length * product
        guided = precondition(residual)
        previous, norm = norm, _dot(residual, guided) * (bend > 0)
        direction = guided + _ratio(norm, previous, going) * direction
        used += 1
    return step, change, used


def _backtrack(
    objective: Callable[[Floats, Floats], Floats],
    z: Floats,
    change: Floats,
    theta: Floats,
    step: Floats,
    slope: Floats,
) -> Floats:
    """Halve each repeat's step until the cost falls enough (Armijo's rule)."""
    length, before = np.ones((len(z), 1, 1)), objective(z, theta)
    for _ in range(60):
        after = objective(z + length * change, theta + length * step)
        worse = ~(after <= before + 1e-2 * length[:, 0, 0] * slope + 1e-13 * before)
        if not worse.any():
            break
        length[worse] /= 2
    return length


def _dot(a: Floats, b: Floats) -> Floats:
    return np.asarray(np.einsum("rkn,rkn->r", a, b))


def _ratio(top: Floats, bottom: Floats, where: Bools) -> Floats:
    return np.asarray(np.divide(top, bottom, out=np.zeros_like(top), where=where))[:, None, None]
