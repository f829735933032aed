"""Damped Newton's method on many fits at once: logistic, softmax, and very wide ridge."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np

from diagwidgets.arrays import Bools, Floats
from diagwidgets.models.solvers.batch import TINY, Batch
from diagwidgets.models.solvers.iterative import hessian
from diagwidgets.models.solvers.iterative.hessian import Operator, Step, dot
from diagwidgets.models.solvers.iterative.preconditioner import Preconditioner
from diagwidgets.models.solvers.iterative.split_batch import SplitBatch
from diagwidgets.models.solvers.losses import cost, probabilities
from diagwidgets.progress import steps

TOLERANCE = 1e-6  # of a typical logit, for a fit on a thousand rows
_RIDGE_TOLERANCE = 1e-11  # of the target's standard deviation
_MOST_ROUNDS = 500  # of conjugate gradients, in one Newton step
# A fit has no optimum if a step still moves a logit this far, yet gains next to nothing per row.
_STILL_MOVING, _NO_GAIN = 0.1, 1e-8
_SEPARATED = 0.1  # if all rows' |p − y| add up to less than this, every row is on its own side
_LEAP = 8  # θ then only grows, so it is multiplied by this to save the steps
_ROUGHEST_SOLVE = 0.2  # the largest relative error allowed in a step
_FINEST_QUICK_SOLVE = 1e-3  # the least that single precision can be trusted to reach
_ENOUGH_FALL = 1e-2  # a step must gain this share of what the slope promises
_MOST_HALVINGS = 60


class Solution(NamedTuple):
    """Fits, or guesses at them. An array with one entry serves them all."""

    theta: Floats  # in standardised units
    hessian: Floats | None = None  # a recent one, which a neighbouring fit can use too
    unbounded: Bools | bool = False


def minimise(
    batch: Batch, y: Floats, lams: Floats, classify: bool, guess: Solution, rounds: int = 100
) -> Solution:
    """Minimise m·J + λ/2 · Σθ². y is repeats × outputs × rows. Every λ is 0, or none is."""
    theta, outputs, free = guess.theta * batch.live, y.shape[1], not lams.any()
    ridge = lams[:, None, None] * (np.arange(theta.shape[2]) > 0)
    # Errors in the logits average out over many rows, so few rows need a tighter tolerance.
    tolerance = TOLERANCE * min(max((batch.rows / 1000) ** 0.5, 0.2), 2)
    tolerance = tolerance if classify else _RIDGE_TOLERANCE * (float(y.std()) + TINY)
    # θ can run away without a penalty, and the intercept can if the subset lacks a class.
    loose = classify & (free | (y.min(axis=2) == y.max(axis=2)).any(axis=1))

    allowed = partial(_allowed_error, batch, tolerance, classify)
    # Least squares needs only one Newton step, so let conjugate gradients run on to finish it.
    most = _MOST_ROUNDS + (0 if classify else 20 * min(batch.rows, theta.shape[2]))
    total = batch.rows if batch.weights is None else batch.weights[0].sum()
    affordable = hessian.affordable(batch)
    known, inverse = guess.hessian if affordable else None, None
    stale, z = known is None, batch.forward(theta)
    active, unbounded = np.ones(len(theta), dtype=bool), np.zeros(len(theta), dtype=bool)
    for done in steps(range(1, rounds + 1), "Fitting"):
        p = probabilities(z) if classify else z
        gradient = batch.backward(batch.weighed(p - y)) + ridge * theta
        gradient[~active] = 0
        curvature = batch.weighed(p * (1 - p) if classify else np.ones_like(p))
        if fresh := affordable and stale:
            known, inverse = hessian.build(batch, curvature), None
        if known is not None and inverse is None:
            inverse = hessian.invert(batch, known, ridge)
        if isinstance(batch, SplitBatch):
            step = _quick_step(batch, p, curvature, ridge, gradient, allowed, most)
        elif fresh and outputs == 1:
            exact = hessian.guide(batch, inverse, curvature, ridge)(-gradient)
            step = Step(exact, batch.forward(exact), 0.0, 0)
        else:
            guided, bend = (
                hessian.guide(batch, inverse, curvature, ridge),
                _bend(batch, p, curvature),
            )
            step = hessian.conjugate_gradients(batch, bend, ridge, gradient, guided, allowed, most)
        stale = (free and outputs == 1) or step.rounds > hessian.patience(batch, outputs)
        slope = dot(gradient, step.theta)
        furthest = np.abs(step.z).max(axis=(1, 2)) if classify else np.zeros(1)
        if furthest.max() > 1:  # a shorter step is sure to go downhill
            length = _backtrack(batch, z, y, theta, ridge, step, slope)
            theta, z = theta + length * step.theta, z + length * step.z
        else:
            theta += step.theta
            z += step.z
        # What is left to go: the solve's error, and the change in curvature along the step.
        left = batch.reach(step.theta) * (step.error + np.minimum(furthest / 4, 1) + 1e-6)
        if loose.any():
            unbounded |= active & loose & (-slope < _NO_GAIN * total) & (furthest > _STILL_MOVING)
            if free and (parted := active & (np.abs(p - y).sum(axis=(1, 2)) < _SEPARATED)).any():
                theta[parted] *= _LEAP
                unbounded |= parted
        active &= ~unbounded & (left > tolerance)
        if not active.any():
            break
        if done < rounds and active.mean() <= 0.5:  # go on without those that have finished
            rest = Solution(theta[active], None if stale or known is None else _some(known, active))
            part = batch.take(active), _some(y, active), _some(lams, active)
            rest = minimise(*part, classify, rest, rounds - done)
            theta[active], unbounded[active] = rest.theta, rest.unbounded
            return Solution(theta, known, unbounded & free)
    # With a penalty only the intercept runs away, and the scores settle all the same.
    return Solution(theta, known, (unbounded | (active & loose)) & free)


def _quick_step(
    batch: SplitBatch,
    p: Floats,
    curvature: Floats,
    ridge: Floats,
    gradient: Floats,
    allowed: Operator,
    most: int,
) -> Step:
    """Newton's step in single precision, for a gradient that is scaled to suit it."""
    size = np.abs(gradient).max(axis=(1, 2), keepdims=True) + TINY
    if batch.preconditioner is None or batch.next_width is not None:
        batch.preconditioner = Preconditioner(batch, curvature, ridge, batch.next_width or 0)
    guided = batch.preconditioner
    found = hessian.conjugate_gradients(
        batch,
        _bend(batch, p, curvature, batch.quick),
        ridge.astype(batch.quick),
        (gradient / size).astype(batch.quick),
        guided.guide(curvature, ridge),
        lambda step: allowed(step * size).clip(min=_FINEST_QUICK_SOLVE),
        int(min(most, guided.patience)),
    )
    batch.next_width = guided.next_width(found.rounds)
    step = found.theta * size
    return found._replace(theta=step, z=batch.forward(step))


def _bend(batch: Batch, p: Floats, curvature: Floats, dtype: Any = float) -> Operator:
    """From a change in the outputs to the change in the weighted residuals."""
    if p.shape[1] == 1:
        return partial(np.multiply, curvature.astype(dtype, copy=False))
    return partial(_softmax_bend, *(a.astype(dtype, copy=False) for a in (p, batch.weighed(p))))


def _some(values: Floats, fits: Bools) -> Floats:
    return values if len(values) == 1 else values[fits]


def _allowed_error(batch: Batch, tolerance: float, classify: bool, step: Floats) -> Floats:
    """Newton's step is itself off by about its square, so a finer solve would be wasted."""
    size = batch.reach(step) + TINY
    error: Floats = np.maximum(tolerance / size, size if classify else 1e-5) / 2
    return error.clip(max=_ROUGHEST_SOLVE)


def _softmax_bend(p: Floats, weighed: Floats, dz: Floats) -> Floats:
    """How the probabilities change when the logits change by dz."""
    bent = dz - np.einsum("fkm,fkm->fm", p, dz)[:, None]
    bent *= weighed
    return np.asarray(bent)


def _backtrack(
    batch: Batch, z: Floats, y: Floats, theta: Floats, ridge: Floats, step: Step, slope: Floats
) -> Floats:
    """Halve each fit's step until its cost falls enough (Armijo's rule)."""

    def objective(z: Floats, theta: Floats) -> Floats:
        return cost(z, y, True, batch.weights) + dot(ridge * theta, theta) / 2

    length, before = np.ones((len(z), 1, 1)), objective(z, theta)
    for _ in range(_MOST_HALVINGS):
        after = objective(z + length * step.z, theta + length * step.theta)
        worse = ~(after <= before + _ENOUGH_FALL * length[:, 0, 0] * slope + 1e-13 * before)
        if not worse.any():
            break
        length[worse] /= 2
    return length
