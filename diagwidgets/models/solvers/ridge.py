"""Ridge regression on nested subsets: θ = (XᵀX + λI)⁻¹ Xᵀy, with X standardised per subset.

Each subset extends the last, so XᵀX is a running sum, and one batched solve fits them all.
Squaring X also squares its condition number, so doubtful fits are redone by SVD.
"""

import math
from collections.abc import Callable

import numpy as np

from diagwidgets.arrays import Bools, Floats, Ints, some
from diagwidgets.models.problem import Problem, Subsets
from diagwidgets.models.solvers.batch import TINY, Batch, gather
from diagwidgets.progress import steps

CONDITION = 1e7  # the worst condition number at which a Gram matrix is trusted
_ROUNDING = 1000 * np.finfo(float).eps  # a singular value this far below the largest is 0
_NARROW = 24  # up to this many columns, even a subset of fewer rows is quickest by XᵀX
_SMALL_FIT = 2**15  # m·n²; one fit this small is quicker by SVD than by a checked Gram matrix
_GRAM_CELLS = 2**21  # in the Gram matrices and weights that are held at once
_MOST_LOST = 1e5  # a difference this many times smaller than its terms has too few digits left
_BLOCK = 2**16  # cells worked on at a time: a block stays in the processor's cache


def solve_ridge(problem: Problem, subsets: Subsets, lams: Floats) -> tuple[Floats, Floats]:
    """Weights for x as it stands, intercept first: sizes × repeats × λ × (1 + columns).

    Also each fit's mean squared error on its own rows and the variance of y on them, as
    2 × sizes × repeats × λ, where the Gram matrix gives them accurately, and else NaN.
    """
    x, (m, n), scaled = problem.x, problem.x.shape, problem.scaled
    offset = problem.y.sum() / m
    y, sizes = problem.y - offset, np.asarray(subsets.sizes)
    shape = len(sizes), len(subsets.orders), len(lams)
    weights, moments = np.empty((*shape, n + 1)), np.full((2, *shape), np.nan)
    trusted = np.zeros(shape[:2], dtype=bool)
    if trusted.size > 1 or m * n * n > _SMALL_FIT:
        short = int(np.sum(sizes <= n)) if n > _NARROW else 0
        step = max(_GRAM_CELLS // (len(sizes) * (n + 2) * (n + 2 + len(lams))), 1)
        table = np.column_stack([np.ones(m), x, y]) if short < len(sizes) else x
        if problem.weights is not None and short < len(sizes):
            table *= np.sqrt(problem.weights)[:, None]  # so every sum over the rows is weighted
        last = len(sizes) - subsets.is_whole(int(sizes[-1]), m)
        if last < len(sizes) and m <= n and short:  # one fit of all the rows serves every repeat
            weights[-1], trusted[-1] = _by_rows(problem, y, subsets.orders[:1], lams)
        elif last < len(sizes):
            gram = (table.T @ table)[None, None]
            found = _by_gram(gram, x, scaled, subsets.orders[:1], sizes[-1:], lams)
            weights[-1:], moments[:, -1:], trusted[-1:] = found
        for start in steps(range(0, shape[1], step), "Fitting"):
            which, tall = slice(start, start + step), slice(short, last)
            orders = subsets.orders[which]
            for i in range(min(short, last)):
                rows = orders[:, : sizes[i]]
                weights[i, which], trusted[i, which] = _by_rows(problem, y, rows, lams)
            if short < last:
                gram = _running_grams(table, orders, sizes[tall])
                found = _by_gram(gram, x, scaled, orders, sizes[tall], lams)
                weights[tall, which], moments[:, tall, which], trusted[tall, which] = found
    for i in steps(np.flatnonzero(~trusted.all(axis=1)).tolist(), "Fitting"):
        redo = np.flatnonzero(~trusted[i])
        rows = subsets.orders[redo[:1] if subsets.is_whole(sizes[i], m) else redo, : sizes[i]]
        weights[i, redo], moments[:, i, redo] = _by_svd(problem, y, rows, lams), np.nan
    weights[..., 0] += offset
    return weights, moments


def condense(x: Floats, y: Floats) -> tuple[Floats, Floats]:
    """A few made-up rows with the same means and covariances as many real ones.

    Every linear model has the same mean squared error on both. If the centred rows are QR,
    the made-up ones are the mean plus and minus each row of R, suitably scaled.
    """
    first = np.append(x[0], y[0])  # subtracting it makes a constant column exactly 0
    r = np.zeros((0, len(first) + 1))
    step = max(_BLOCK // len(first), 16 * len(first))
    for start in range(0, len(y), step):
        block = x[start : start + step]
        stacked = np.empty((len(r) + len(block), len(first) + 1), order="F")
        stacked[: len(r)], new = r, stacked[len(r) :]
        new[:, 0], new[:, 1:-1], new[:, -1] = 1, block, y[start : start + step]
        new[:, 1:] -= first
        r = np.asarray(np.linalg.qr(stacked, mode="r"))
    # With a column of ones in front, R's first row holds the means and the rest is centred.
    mean, spread = first + r[0, 1:] / r[0, 0], r[1:, 1:] * np.sqrt((len(r) - 1) / len(y))
    made = np.concatenate([mean + spread, mean - spread])
    return made[:, :-1], made[:, -1]


def _running_grams(table: Floats, orders: Ints, sizes: Ints) -> Floats:
    """AᵀA for each size and repeat."""
    width = table.shape[1]
    gram = np.zeros((len(sizes), len(orders), width, width))
    step, ends = max(_BLOCK // width, 4 * width), [0, *sizes.tolist()]
    for i in range(len(sizes)):
        if i:
            gram[i] = gram[i - 1]
        for start in range(ends[i], ends[i + 1], step):
            rows = orders[:, start : min(start + step, ends[i + 1])]
            repeats = step // rows.shape[1]
            for r in range(0, len(rows), repeats):
                block = table.take(rows[r : r + repeats], axis=0)
                gram[i, r : r + repeats] += block.mT @ block
    return gram


def _by_gram(
    gram: Floats, x: Floats, scaled: int, orders: Ints, sizes: Ints, lams: Floats
) -> tuple[Floats, Floats, Bools]:
    """Weights, moments and which to trust, from the Gram matrices of [1, x, y]."""
    m, sums = gram[..., 0, :1], gram[..., 0, 1:]
    mean, square = sums / m, np.einsum("...jj->...j", gram)[..., 1:] / m
    variance = square - mean**2
    # Centring by subtraction loses digits when the subset sits far from the centre of all rows.
    lost = (square / np.maximum(variance, 1e-16 * square + TINY))[..., :-1]
    for i in np.flatnonzero(lost.max(axis=(1, 2), initial=0) >= _MOST_LOST):
        # A column that is constant in the subset looks the same, but is simply dropped.
        r, j = np.nonzero(lost[i] >= _MOST_LOST)
        constant = np.ptp(x[orders[r, : sizes[i]], j[:, None]], axis=1) == 0
        lost[i, r[constant], j[constant]] = 0
    live, worst = (lost > 0) & (lost < _MOST_LOST), lost.max(axis=2, initial=1)
    factor = live / np.sqrt(
        np.where(live & (np.arange(x.shape[1]) < scaled), variance[..., :-1], 1)
    )
    xx = np.einsum("...i,...j->...ij", sums[..., :-1], mean[..., :-1])
    np.subtract(gram[..., 1:-1, 1:-1], xx, out=xx)
    xx *= np.einsum("...i,...j->...ij", factor, factor)
    np.einsum("...jj->...j", xx)[...] += m * ~live  # so dropped columns leave an inverse
    xy = (gram[..., -1, 1:-1] - sums[..., :-1] * mean[..., -1:]) * factor

    def stretch(vectors: Floats) -> Floats:
        lengths = np.zeros(vectors.shape[:2])
        for i, r in np.argwhere(vectors.any(axis=(2, 3))):
            raw = factor[i, r, :, None] * vectors[i, r]
            lengths[i, r] = _length(x, orders[r, : sizes[i]], mean[i, r, :-1], raw)
        return lengths

    theta, condition = _solve(xx, xy, lams, stretch)
    weights = np.empty((*theta.shape[:3], 1 + theta.shape[3]))
    raw = np.multiply(theta, factor[:, :, None], out=weights[..., 1:])
    weights[..., 0] = mean[..., -1:] - np.vecdot(raw, mean[:, :, None, :-1])
    # At the optimum, the residuals' sum of squares is yᵀy − θᵀXᵀy − λθᵀθ. A near-perfect fit
    # leaves that to rounding, and is better scored from its residuals.
    mse = (
        variance[..., -1:] - (np.vecdot(theta, xy[:, :, None]) + lams * np.vecdot(theta, theta)) / m
    )
    terms = np.vecdot(np.abs(raw), np.sqrt(square[:, :, None, :-1])) ** 2 + square[..., -1:]
    mse[mse <= terms / _MOST_LOST] = np.nan
    trusted = (condition * np.maximum(worst / 100, 1) < CONDITION) & (worst < _MOST_LOST)
    return weights, np.stack(np.broadcast_arrays(mse, variance[..., -1:])), trusted


def _length(x: Floats, rows: Ints, mean: Floats, vectors: Floats) -> float:
    """‖(x[rows] − mean) · vectors‖, without copying all the rows at once."""
    step, shift = max(_BLOCK // len(mean), 256), mean @ vectors
    blocks = (x.take(rows[i : i + step], axis=0) @ vectors for i in range(0, len(rows), step))
    return math.hypot(*(np.linalg.norm(block - shift) for block in blocks))


def _by_rows(problem: Problem, y: Floats, rows: Ints, lams: Floats) -> tuple[Floats, Bools]:
    """With fewer rows than columns, θ = Xᵀ (XXᵀ + λI)⁻¹ y needs the smaller matrix."""
    batch = Batch(gather(problem.x, rows), problem.scaled, some(problem.weights, rows))
    z, target, y_mean = _centred(batch, y[rows])
    ones = 1 if batch.weights is None else np.sqrt(batch.weights * batch.weights.mT)
    # Centred rows sum to zero, so XXᵀ has no inverse. Adding 1 to every cell gives it one, and
    # leaves the answer as it is, because the centred y sums to zero too.
    alpha, condition = _solve(
        z @ z.mT + ones, target, lams, lambda u: np.linalg.norm(u.mT @ z, axis=(1, 2))
    )
    return _with_intercept(batch, alpha @ z, y_mean), condition < CONDITION


def _solve(
    gram: Floats, right: Floats, lams: Floats, stretch: Callable[[Floats], Floats]
) -> tuple[Floats, Floats]:
    """(gram + λI)⁻¹ right for each λ (… × λ × n), and a bound on the worst condition number.

    ``gram`` is AᵀA, and ``stretch`` gives ‖AV‖ for a stack of matrices V.
    """
    n, least = gram.shape[-1], lams.min()
    if len(lams) == 1 and least > 0:
        bound = np.sqrt(np.einsum("...ij,...ij->...", gram, gram)) / least + 1
        if (bound < CONDITION).all():
            np.einsum("...jj->...j", gram)[...] += least
            return np.linalg.solve(gram, right[..., None]).swapaxes(-1, -2), bound
    if n == 0:
        return np.zeros((*gram.shape[:-2], len(lams), 0)), np.ones(gram.shape[:-2])
    values, vectors = np.linalg.eigh(gram)  # one decomposition serves every λ
    top = values[..., -1:]
    values = np.maximum(values, 1e-16 * top)
    # Dependent columns, such as a category's indicators, give eigenvalues of 0 that do no harm.
    # AᵀA cannot tell those from tiny ones, so ask A itself, and leave out the true zeros.
    flat = (values < 1e-13 * top) & (top > least * CONDITION / 10)
    if count := flat.sum(axis=-1).max():
        lengths = stretch(vectors[..., :count] * flat[..., None, :count])
        values[flat & (lengths[..., None] <= _ROUNDING * np.sqrt(top))] = np.inf
    along = (right[..., None, :] @ vectors) / (values[..., None, :] + lams[:, None])
    return along @ vectors.swapaxes(-1, -2), (top[..., 0] + least) / (values.min(axis=-1) + least)


def _by_svd(problem: Problem, y: Floats, rows: Ints, lams: Floats) -> Floats:
    """Slower, and as accurate as can be. At λ = 0 it gives the solution of least norm."""
    x, (m, n) = problem.x, (rows.shape[1], problem.x.shape[1])
    if m > 4 * (n + 1) and m * n > 2000 and problem.weights is None:
        made = [condense(x[order], y[order]) for order in rows]
        stack, target = np.stack([a for a, _ in made]), np.stack([b for _, b in made])
    else:
        stack, target = gather(x, rows), y[rows]
    batch = Batch(stack, problem.scaled, some(problem.weights, rows))
    z, target, y_mean = _centred(batch, target)
    u, s, vt = np.linalg.svd(z, full_matrices=False)
    # Below this a singular value is rounding, which condensed rows inherit from the real ones.
    keep = s > s[:, :1] * _ROUNDING * max(m / 1000, n / 1000, 1)
    keep[:, m - 1 :] = False  # centring leaves m rows a rank of at most m − 1
    s = np.where(keep, s, 1)[:, None]
    # λ weighs against a sum over the rows, so it shrinks with them when they are condensed.
    gain = keep[:, None] * s / (s**2 + lams[:, None] * stack.shape[1] / m)
    return _with_intercept(batch, (gain * (target[:, None] @ u)) @ vt, y_mean)


def _centred(batch: Batch, y: Floats) -> tuple[Floats, Floats, Floats]:
    """The standardised rows and centred y, each times the root of its weight; and y's mean."""
    z, y_mean = batch.standardised(), batch.average(y[:, None])
    if batch.weights is None:
        return z, y - y_mean, y_mean
    roots = np.sqrt(batch.weights)
    return z * roots.mT, (y - y_mean) * roots[:, 0], y_mean


def _with_intercept(batch: Batch, theta: Floats, y_mean: Floats) -> Floats:
    whole = np.empty((*theta.shape[:2], 1 + theta.shape[2]))
    whole[..., 0], whole[..., 1:] = y_mean, theta
    return batch.unscale(whole)
