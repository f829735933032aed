"""Ridge regression on nested subsets: θ = (XᵀX + λI)⁻¹ Xᵀy, with X standardised per subset.

Each subset extends the last, so XᵀX is a running sum, and one batched solve fits them all.
Squaring X also squares its condition number, so doubtful fits are redone by SVD.
"""

from collections.abc import Iterator

import numpy as np

from diagwidgets.arrays import Bools, Floats, Ints
from diagwidgets.models.batch import Batch, gather
from diagwidgets.models.model import Problem, Subsets
from diagwidgets.progress import steps

CONDITION = 1e7  # the worst condition number at which a Gram matrix is trusted
_NARROW = 24  # up to this many columns, even a subset of fewer rows is quickest by XᵀX


def solve_ridge(problem: Problem, subsets: Subsets, lams: Floats) -> Floats:
    """Weights for x as it stands, intercept first: sizes × repeats × λ × (1 + columns)."""
    x, n = problem.x, problem.x.shape[1]
    offset = problem.y.mean()
    y = problem.y - offset
    sizes = np.asarray(subsets.sizes)
    short = int(np.sum(sizes <= n)) if n > _NARROW else 0
    weights = np.empty((len(sizes), len(subsets.orders), len(lams), n + 1))
    step = max(2**21 // (len(sizes) * (n + 1) * (n + 1 + len(lams))), 1)
    for start in steps(range(0, len(subsets.orders), step), "Fitting"):
        orders, out = subsets.orders[start : start + step], weights[:, start : start + step]
        trusted = np.empty(out.shape[:2], dtype=bool)
        for i, size in enumerate(sizes[:short]):
            out[i], trusted[i] = _by_rows(x, y, problem.scaled, orders[:, :size], lams)
        if short < len(sizes):
            out[short:], trusted[short:] = _by_gram(
                x, y, problem.scaled, orders, sizes[short:], lams
            )
        for i in steps(np.flatnonzero(~trusted.all(axis=1)).tolist(), "Fitting"):
            redo = np.flatnonzero(~trusted[i])
            out[i, redo] = _by_svd(x, y, problem.scaled, orders[redo, : sizes[i]], lams)
    weights[..., 0] += offset
    return weights


def condense(x: Floats, y: Floats, rows: Ints | None = None) -> tuple[Floats, Floats]:
    """A few made-up rows with the same means and covariances as many real ones.

    Every linear model has the same mean squared error on both. If the centred rows are QR,
    the made-up ones are the mean plus and minus each row of R, suitably scaled.
    """
    rows = np.arange(len(y)) if rows is None else rows
    first = np.append(x[rows[0]], y[rows[0]])  # a constant column becomes exact zeros
    r = np.zeros((0, len(first) + 1))
    for block in _blocks(rows[None], len(first)):
        stacked = np.empty((len(first) + 1, len(r) + block.shape[1])).T
        stacked[: len(r)], new = r, stacked[len(r) :]
        new[:, 0], new[:, 1:-1], new[:, -1] = 1, x[block[0]], y[block[0]]
        new[:, 1:] -= first
        r = np.asarray(np.linalg.qr(stacked, mode="r"))
    # With a column of ones in front, R's first row holds the means and the rest is centred.
    mean, spread = first + r[0, 1:] / r[0, 0], r[1:, 1:] * np.sqrt((len(r) - 1) / len(rows))
    made = np.vstack([mean + spread, mean - spread])
    return made[:, :-1], made[:, -1]


def _blocks(orders: Ints, width: int) -> Iterator[Ints]:
    step = max(2**16 // max(width * len(orders), 1), 16 * width // len(orders), 64)
    return (orders[:, start : start + step] for start in range(0, orders.shape[1], step))


def _by_gram(
    x: Floats, y: Floats, scaled: int, orders: Ints, sizes: Ints, lams: Floats
) -> tuple[Floats, Bools]:
    """Through the columns × columns Gram matrix, accumulated along each order."""
    repeats, n = len(orders), x.shape[1]
    xx, x1y = np.zeros((len(sizes), repeats, n, n)), np.zeros((len(sizes), repeats, 2, n))
    varies = np.zeros((len(sizes), repeats, n), dtype=bool)
    ones_y = np.stack([np.ones(orders.shape), y[orders]], axis=1)
    first, done, all_vary = x[orders[:, :1]], 0, False
    for i, size in enumerate(sizes):
        if i:
            xx[i], x1y[i], varies[i] = xx[i - 1], x1y[i - 1], varies[i - 1]
        for rows in _blocks(orders[:, done:size], n):
            block, begun, done = gather(x, rows), done, done + rows.shape[1]
            xx[i] += block.swapaxes(1, 2) @ block
            x1y[i] += ones_y[:, :, begun:done] @ block
            if not all_vary:
                varies[i] |= (block != first).any(axis=1)
                all_vary = bool(varies[i].all())
    m = sizes[:, None, None]
    mean, y_mean = x1y[:, :, 0] / m, ones_y[:, 1].cumsum(axis=1)[:, sizes - 1].T[..., None] / m
    square = np.einsum("...jj->...j", xx) / m
    variance = np.where(varies, np.maximum(square - mean**2, 1e-300), 1)
    # Centring by subtraction loses digits when the subset sits far from the centre of all rows.
    lost = np.max(np.where(varies, square, 0) / np.maximum(variance, 1e-30), axis=2, initial=1)
    variance[..., scaled:] = 1
    factor = np.where(varies & (lost < CONDITION)[..., None], variance**-0.5, 0)
    xx -= x1y[:, :, 0, :, None] * mean[:, :, None, :]
    xx *= factor[..., None] * factor[:, :, None, :]
    np.einsum("...jj->...j", xx)[...] += m * (factor == 0)  # a dropped column is no singularity
    theta, condition = _solve(xx, (x1y[:, :, 1] - x1y[:, :, 0] * y_mean) * factor, lams)
    theta *= factor[:, :, None]
    intercept = y_mean - np.vecdot(theta, mean[:, :, None])
    trusted = (condition * np.maximum(lost / 100, 1) < CONDITION) & (lost < 1e5)
    return np.concatenate([intercept[..., None], theta], axis=-1), trusted


def _by_rows(x: Floats, y: Floats, scaled: int, rows: Ints, lams: Floats) -> tuple[Floats, Bools]:
    """With fewer rows than columns, θ = Xᵀ (XXᵀ + λI)⁻¹ y needs the smaller matrix."""
    batch, target = Batch(gather(x, rows), scaled), y[rows]
    z, y_mean = batch.standardised(), target.mean(axis=1, keepdims=True)
    # Centred rows sum to zero. Adding 1 to every cell fills that null direction, and y has none.
    alpha, condition = _solve(z @ z.swapaxes(1, 2) + 1, target - y_mean, lams)
    return _with_intercept(batch, alpha @ z, y_mean), condition < CONDITION


def _solve(gram: Floats, right: Floats, lams: Floats) -> tuple[Floats, Floats]:
    """(gram + λI)⁻¹ right for each λ (… × λ × n), and a bound on the worst condition number."""
    n, least = gram.shape[-1], lams.min()
    if len(lams) == 1 and least > 0:
        bound = np.sqrt(np.einsum("...ij,...ij->...", gram, gram)) / least + 1
        if (bound < CONDITION).all():
            np.einsum("...jj->...j", gram)[...] += least
            return np.linalg.solve(gram, right[..., None]).swapaxes(-1, -2), bound
    if n == 0:
        return np.zeros((*gram.shape[:-2], len(lams), 0)), np.ones(gram.shape[:-2])
    values, vectors = np.linalg.eigh(gram)  # one decomposition serves every λ
    values = np.maximum(values, 1e-16 * values[..., -1:])
    along = (right[..., None, :] @ vectors) / (values[..., None, :] + lams[:, None])
    return along @ vectors.swapaxes(-1, -2), (values[..., -1] + least) / (values[..., 0] + least)


def _by_svd(x: Floats, y: Floats, scaled: int, rows: Ints, lams: Floats) -> Floats:
    """Slower, and as accurate as can be. At λ = 0 it gives the solution of least norm."""
    m, n = rows.shape[1], x.shape[1]
    if m > 4 * (n + 1) and m * n > 2000:
        made = [condense(x, y, order) for order in rows]
        stack, target = np.stack([a for a, _ in made]), np.stack([b for _, b in made])
    else:
        stack, target = gather(x, rows), y[rows]
    batch, y_mean = Batch(stack, scaled), target.mean(axis=1, keepdims=True)
    u, s, vt = np.linalg.svd(batch.standardised(), full_matrices=False)
    # Below this a singular value is rounding, which condensed rows inherit from the real ones.
    keep = s > s[:, :1] * np.finfo(float).eps * max(m, n, 1000)
    keep[:, m - 1 :] = False  # centring leaves m rows a rank of at most m − 1
    s = np.where(keep, s, 1)[:, None]
    # λ weighs against a sum over the rows, so it shrinks with them when they are condensed.
    gain = keep[:, None] * s / (s**2 + lams[:, None] * stack.shape[1] / m)
    return _with_intercept(batch, (gain * ((target - y_mean)[:, None] @ u)) @ vt, y_mean)


def _with_intercept(batch: Batch, theta: Floats, y_mean: Floats) -> Floats:
    intercept = np.broadcast_to(y_mean[..., None], (*theta.shape[:2], 1))
    return batch.unscale(np.concatenate([intercept, theta], axis=2))
