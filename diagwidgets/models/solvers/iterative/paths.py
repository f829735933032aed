"""The order in which Newton's method meets the fits, so that each starts near its answer.

At one λ, a subset starts from the fit to the next larger one. With many λ, a few spaced values,
the anchors, are fitted first. The rest start from an interpolation of the fits already made.
"""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from diagwidgets.arrays import Bools, Floats, Ints, some
from diagwidgets.models.problem import Problem, Subsets
from diagwidgets.models.solvers.batch import Batch, gather
from diagwidgets.models.solvers.iterative import hessian
from diagwidgets.models.solvers.iterative.copies import first_copies, merged
from diagwidgets.models.solvers.iterative.newton import Solution, minimise
from diagwidgets.models.solvers.iterative.split_batch import SplitBatch, SplitColumns
from diagwidgets.models.solvers.iterative.standardised import in_row_space, standardised
from diagwidgets.models.solvers.iterative.warm_starts import guess_at
from diagwidgets.models.solvers.losses import probabilities
from diagwidgets.progress import steps

_CELLS = 2**20  # worked on at once: enough to spread numpy's overhead, few enough to stay in cache
_MOST_AT_ONCE = 8  # values of λ fitted together
_LOOK_BACK = 4  # earlier anchors from which the next one is extrapolated
_RAREST = 1e-9  # the share given to a class with no rows, so that its logarithm is finite
LARGE = 200_000  # rows × columns × outputs; from here a SplitBatch is quicker than a Hessian
_NARROW = 100  # columns; on fewer, one output's exact Hessian is quicker however many the rows
_FEW_ROWS = 150  # of a sparse matrix, which are quicker in their own row space
Batches = Iterator[tuple[slice, Batch, Floats]]


def solve_newton(problem: Problem, subsets: Subsets, lams: Floats) -> tuple[Floats, Bools]:
    """Weights (sizes × repeats × λ × outputs × (1 + columns)), and which fits have no optimum."""
    shape = len(subsets.sizes), len(subsets.orders), len(lams)
    weights = np.empty((*shape, problem.outputs, problem.x.shape[1] + 1))
    unbounded = np.zeros(shape, dtype=bool)
    large = _is_large(problem, subsets.sizes[-1])
    if large and lams.any() and not lams.all():  # λ = 0 needs the plain columns
        for part in (lams == 0, lams > 0):
            weights[:, :, part], unbounded[:, :, part] = solve_newton(problem, subsets, lams[part])
        return weights, unbounded
    split = SplitColumns.of(problem.x, problem.scaled) if large and lams.all() else None
    batches = partial(_batches, problem, subsets, split, first_copies(problem) if split else None)
    if len(lams) == 1:
        _along_sizes(problem, subsets, batches, lams, weights[:, :, 0], unbounded[:, :, 0])
        return weights, unbounded
    for i, size in enumerate(steps(subsets.sizes, "Fitting")):
        for which, batch, y in batches(size):
            theta, endless = _along_lams(batch, y, lams, bool(problem.classes))
            weights[i, which], unbounded[i, which] = batch.unscale(theta).swapaxes(0, 1), endless.T
    return weights, unbounded


def _along_sizes(
    problem: Problem,
    subsets: Subsets,
    batches: Callable[[int], Batches],
    lam: Floats,
    weights: Floats,
    unbounded: Bools,
) -> None:
    """Fill in the answers for one λ, from the largest size down."""
    classify, theta, shared = bool(problem.classes), np.empty(weights.shape[1:]), None
    for nth, i in enumerate(steps(range(len(weights) - 1, -1, -1), "Fitting")):
        for which, batch, y in batches(subsets.sizes[i]):
            # At λ = 0 nothing pulls θ back from a neighbour's answer, so start from nothing.
            warm = nth > 0 and lam[0] > 0
            guess = Solution(theta[which], shared) if warm else _constant(batch, y, classify)
            found = minimise(batch, y, lam, classify, guess)
            theta[which], unbounded[i, which] = found.theta, found.unbounded
            weights[i, which] = batch.unscale(found.theta)
            # If a subset needed a Hessian of its own, so will all smaller ones.
            passed_on = shared if found.hessian is shared else None
            if nth == 0 and i > 0 and classify and found.hessian is not None:
                p = probabilities(batch.forward(found.theta))
                passed_on = hessian.build(batch, batch.weighed(p * (1 - p))).mean(
                    axis=0, keepdims=True
                )
            del batch  # it may hold much of the table, so let go before the next is copied out
        shared = passed_on


def _is_large(problem: Problem, size: int) -> bool:
    width, outputs = problem.x.shape[1], problem.outputs
    if not isinstance(problem.x, np.ndarray):
        return size > _FEW_ROWS
    return bool(size * width * outputs >= LARGE and (outputs > 1 or width > _NARROW))


def _batches(
    problem: Problem, subsets: Subsets, split: SplitColumns | None, copies: Ints | None, size: int
) -> Batches:
    """The subsets of one size, some repeats at a time: which ones, their rows, their targets."""
    x, (m, n), dense = problem.x, problem.x.shape, isinstance(problem.x, np.ndarray)
    split, whole = split if _is_large(problem, size) else None, subsets.is_whole(size, m)
    together = dense and split is None
    step = max(_CELLS // (max(size, 64) * (n + 8 * problem.outputs)), 1) if together else 1
    for first in steps(range(0, 1 if whole else len(subsets.orders), step), "Fitting"):
        which = slice(None) if whole else slice(first, first + step)
        rows = np.arange(m)[None] if whole else subsets.orders[which, :size]
        weights = some(problem.weights, rows)
        if split is None:
            own = gather(x, rows) if not whole else x[None] if dense else x
            yield which, Batch(own, problem.scaled, weights), problem.targets(rows)
            del own  # it may hold much of the table
            continue
        if copies is not None:
            rows, weights = (part[None] for part in merged(rows[0], copies, problem.weights))
        columns = split if whole and copies is None else split.rows(rows[0])
        yield which, SplitBatch(columns, weights), problem.targets(rows)


def _constant(batch: Batch, y: Floats, classify: bool) -> Solution:
    """The best fit that has only an intercept."""
    theta, share = np.zeros((*y.shape[:2], batch.live.shape[2])), batch.average(y)
    if classify:
        share = np.clip(share, _RAREST, 1 - _RAREST)
        share = np.log(share / (1 - share) if y.shape[1] == 1 else share)
    theta[..., 0] = share
    return Solution(theta)


def _along_lams(batch: Batch, y: Floats, given: Floats, classify: bool) -> tuple[Floats, Bools]:
    """θ as λ × repeats × outputs × (1 + columns), and which fits have no optimum."""
    lams, place = np.unique(given, return_inverse=True)
    constant = _constant(batch, y, classify)
    theta = np.empty((len(lams), *constant.theta.shape))
    unbounded = np.zeros(theta.shape[:2], dtype=bool)
    small = None if isinstance(batch, SplitBatch) else in_row_space(batch)
    batch = standardised(batch)
    if zeros := int(lams[0] == 0):
        theta[0], _, unbounded[0] = minimise(batch, y, lams[:1], classify, constant)
    if len(lams) > zeros:
        batch, basis = small or (batch, None)
        path = _path(batch, y, lams[zeros:][::-1], classify)[::-1]
        theta[zeros:] = path if basis is None else path @ basis
    return theta[place], unbounded[place]


def _path(batch: Batch, y: Floats, lams: Floats, classify: bool) -> Floats:
    """θ at each λ, largest first: the anchors, then the middles of all gaps until none is left."""
    found = _constant(batch, y, classify)
    at, theta = -np.log(lams), np.empty((len(lams), *found.theta.shape))
    anchors, hessians, made_at = _anchors(at), [], found.theta
    for k, j in enumerate(steps(anchors, "Fitting")):
        last, start = anchors[max(k - _LOOK_BACK, 0) : k], found
        if k > 1 and at[j] - at[last[-1]] < 2 * (at[last[-1]] - at[last[-2]]):
            start = guess_at(lams[[j]], batch, lams[last], theta[last], found.hessian)
        if batch.reach(start.theta - made_at).mean() > hessian.patience(batch, y.shape[1]) / 20:
            start = Solution(start.theta)  # θ is far from where the Hessian was made: drop it
        found = minimise(batch, y, lams[[j]], classify, start)
        theta[j], made_at = found.theta, made_at if found.hessian is start.hessian else found.theta
        hessians.append(found.hessian)
    known = np.array(anchors)
    at_once = min(max(_CELLS // 4 // y.size, 1), _MOST_AT_ONCE) if len(y) == 1 else 1
    for _ in steps(range(len(lams).bit_length()), "Fitting"):
        middles = np.setdiff1d((known[:-1] + known[1:]) // 2, known)
        for first in steps(range(0, len(middles), at_once), "Fitting"):
            which = middles[first : first + at_once]
            nearest = np.abs(at[which, None] - at[anchors]).argmin(axis=1)
            made = [each for k in nearest if (each := hessians[k]) is not None]
            near = np.concatenate(made) if made else None
            start = guess_at(lams[which], batch, lams[known], theta[known], near)
            fitted = minimise(batch, y, lams[which], classify, start).theta
            theta[which] = fitted.reshape(len(which), *theta.shape[1:])
        known = np.union1d(known, middles)
    return theta


def _anchors(at: Floats) -> list[int]:
    """Both ends, and between them each λ that is under half of the last."""
    anchors = [0]
    for j in range(1, len(at)):
        if j == len(at) - 1 or at[j] - at[anchors[-1]] > np.log(2):
            anchors.append(j)
    return anchors
