"""The order in which Newton's method meets the fits, so that each starts near its answer.

A subset starts from the next larger one. Along λ a few anchors are fitted in turn, and the rest
start on the curve through those that are known.
"""

from collections.abc import Iterator

import numpy as np

from diagwidgets.arrays import Bools, Floats
from diagwidgets.models import hessian
from diagwidgets.models.batch import Batch, gather
from diagwidgets.models.model import Problem, Subsets, probabilities
from diagwidgets.models.newton import Solution, minimise
from diagwidgets.progress import steps

_CELLS = 2**20  # worked on at once: enough to spread numpy's overhead, few enough to stay in cache


def solve_newton(problem: Problem, subsets: Subsets, lams: Floats) -> tuple[Floats, Bools]:
    """Weights (sizes × repeats × λ × outputs × (1 + columns)), and which fits have no optimum."""
    classify, n = bool(problem.classes), problem.x.shape[1] + 1
    shape = len(subsets.sizes), len(subsets.orders), len(lams)
    weights, unbounded = np.empty((*shape, problem.outputs, n)), np.zeros(shape, dtype=bool)
    theta, shared = np.empty((shape[1], problem.outputs, n)), None
    for nth, i in enumerate(steps(range(shape[0] - 1, -1, -1), "Fitting")):
        for some, batch, y in _batches(problem, subsets, subsets.sizes[i], len(lams) == 1):
            if len(lams) > 1:
                found = _along_lams(batch, y, lams, classify)
            else:
                # At λ = 0 nothing pulls θ back from a neighbour's answer, so start from nothing.
                warm = nth > 0 and lams[0] > 0
                guess = Solution(theta[some], shared) if warm else _constant(y, n, classify)
                found = minimise(batch, y, lams, classify, guess)
                theta[some] = found.theta
            weights[i, some] = batch.unscale(found.theta).reshape(len(y), *weights.shape[2:])
            unbounded[i, some] = np.reshape(found.unbounded, (len(y), -1))
        if nth == 0 and i > 0 and classify and found.hessian is not None:
            p = probabilities(batch.forward(found.theta))
            shared = hessian.build(batch, p * (1 - p)).mean(axis=0, keepdims=True)
        elif found.hessian is not shared:
            shared = None  # a subset needed a Hessian of its own, and so will all smaller ones
    return weights, unbounded


def _batches(
    problem: Problem, subsets: Subsets, size: int, stack: bool
) -> Iterator[tuple[slice, Batch, Floats]]:
    """The subsets of one size, some repeats at a time: which ones, their rows, their targets."""
    x, (m, n), dense = problem.x, problem.x.shape, isinstance(problem.x, np.ndarray)
    if subsets.is_whole(size, m):
        y = problem.targets(np.arange(m)[None])
        yield slice(None), Batch(x[None] if dense else x, problem.scaled), y
        return
    step = max(_CELLS // (max(size, 64) * (n + 8 * problem.outputs)), 1) if dense and stack else 1
    for first in steps(range(0, len(subsets.orders), step), "Fitting"):
        rows = subsets.orders[first : first + step, :size]
        batch = Batch(gather(x, rows), problem.scaled)
        yield slice(first, first + step), batch, problem.targets(rows)


def _constant(y: Floats, n: int, classify: bool) -> Solution:
    """The best fit that has only an intercept."""
    theta, share = np.zeros((*y.shape[:2], n)), y.mean(axis=2)
    if classify:
        share = np.clip(share, 1e-9, 1 - 1e-9)
        share = np.log(share / (1 - share) if y.shape[1] == 1 else share)
    theta[..., 0] = share
    return Solution(theta)


def _along_lams(batch: Batch, y: Floats, given: Floats, classify: bool) -> Solution:
    """One subset at every λ."""
    lams, place = np.unique(given, return_inverse=True)
    constant = _constant(y, batch.live.shape[2], classify)
    theta, unbounded = np.empty((len(lams), *constant.theta.shape[1:])), np.zeros(len(lams), bool)
    if zeros := int(lams[0] == 0):
        theta[:1], _, unbounded[:1] = minimise(batch, y, lams[:1], classify, constant)
    if len(lams) > zeros:
        theta[zeros:] = _path(batch, y, lams[zeros:][::-1], classify, constant)[::-1]
    return Solution(theta[place], None, unbounded[place])


def _path(batch: Batch, y: Floats, lams: Floats, classify: bool, found: Solution) -> Floats:
    """θ at each λ, largest first: the anchors, then the middles of all gaps until none is left."""
    at, theta = -np.log(lams), np.empty((len(lams), *found.theta.shape[1:]))
    anchors, hessians = _anchors(at), []
    for k, j in enumerate(steps(anchors, "Fitting")):
        last = anchors[max(k - 2, 0) : k]
        if k > 1 and at[j] - at[last[1]] < 2 * (at[last[1]] - at[last[0]]):
            found = Solution(_interpolate(at[last], theta[last], at[[j]]), found.hessian)
        found = minimise(batch, y, lams[[j]], classify, found)
        theta[j] = found.theta[0]
        hessians.append(found.hessian)
    known, at_once = np.array(anchors), min(max(_CELLS // 4 // y.size, 1), 8)
    for _ in steps(range(len(lams).bit_length()), "Fitting"):
        middles = np.setdiff1d((known[:-1] + known[1:]) // 2, known)
        for first in steps(range(0, len(middles), at_once), "Fitting"):
            some = middles[first : first + at_once]
            nearest = np.abs(at[some, None] - at[anchors]).argmin(axis=1)
            near = [made for k in nearest if (made := hessians[k]) is not None]
            guess = _interpolate(at[known], theta[known], at[some])
            start = Solution(guess, np.concatenate(near) if near else None)
            theta[some] = minimise(batch, y, lams[some], classify, start).theta
        known = np.union1d(known, middles)
    return theta


def _anchors(at: Floats) -> list[int]:
    """Both ends, and between them each λ that is over five times smaller than the last."""
    anchors = [0]
    for j in range(1, len(at)):
        if j == len(at) - 1 or at[j] - at[anchors[-1]] > np.log(5):
            anchors.append(j)
    return anchors


def _interpolate(at: Floats, theta: Floats, to: Floats) -> Floats:
    """The polynomial through the nearest known points (Lagrange's formula), at each of ``to``."""
    near = np.argsort(np.abs(to[:, None] - at), axis=1)[:, :8]
    points = at[near]
    apart = points[:, :, None] - points[:, None]
    ratios = (to[:, None] - points)[:, None] / np.where(apart == 0, 1, apart)
    shares = np.where(apart == 0, 1, ratios).prod(axis=2)
    # Points in a huddle make a wild polynomial, and then the nearest alone is the better guess.
    shares[np.abs(shares).sum(axis=1) > 30] = np.eye(near.shape[1])[0]
    return np.asarray(np.einsum("fa,fakn->fkn", shares, theta[near]))
