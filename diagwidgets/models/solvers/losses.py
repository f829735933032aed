"""From a model's raw outputs to probabilities, scores and the cost J."""

import numpy as np

from diagwidgets.arrays import Floats


def probabilities(z: Floats) -> Floats:
    """Logits shaped … × outputs × rows: the sigmoid for one output, else the softmax."""
    if z.shape[-2] == 1:
        p = np.negative(z)
        with np.errstate(over="ignore"):  # 1 / ∞ is 0, as it should be
            np.exp(p, out=p)
        p += 1
        return np.asarray(np.reciprocal(p, out=p))
    p = z - z.max(axis=-2, keepdims=True)
    np.exp(p, out=p)
    p /= p.sum(axis=-2, keepdims=True)
    return np.asarray(p)


def cost(z: Floats, y: Floats, classify: bool, weights: Floats | None = None) -> Floats:
    """m·J for outputs and targets shaped … × outputs × rows: log loss, or half squared error."""
    if not classify:
        each = (z - y) ** 2 / 2
    elif z.shape[-2] == 1:
        each = np.log1p(np.exp(-np.abs(z))) + np.maximum(z, 0) - y * z
    else:
        z = z - z.max(axis=-2, keepdims=True)
        each = np.log(np.exp(z).sum(axis=-2, keepdims=True)) - (y * z).sum(axis=-2, keepdims=True)
    each = each if weights is None else each * weights
    return np.asarray(each.sum(axis=(-2, -1), dtype=np.float64))


def as_scores(z: Floats, classify: bool) -> Floats:
    """fits × outputs × rows raw outputs, in the form that ``Fits.scores`` gives."""
    z = probabilities(z) if classify else z
    return z[:, 0] if z.shape[1] == 1 else z.swapaxes(1, 2)
