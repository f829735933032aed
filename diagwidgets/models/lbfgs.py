"""L-BFGS on many independent problems at once."""

from collections import deque
from collections.abc import Callable

import numpy as np

from diagwidgets.arrays import Floats
from diagwidgets.progress import steps

_MEMORY = 6  # past steps that stand in for the Hessian


def minimise(cost: Callable[[Floats], tuple[Floats, Floats]], theta: Floats, rounds: int) -> Floats:
    """Minimise each row of θ; ``cost`` gives each row's value and gradient.

    Every round tries one step per problem. A problem whose step fails stays where it is and
    tries a shorter one next round, so that no problem waits for another's line search.
    """
    value, gradient = cost(theta)
    history: deque[tuple[Floats, Floats, Floats]] = deque(maxlen=_MEMORY)
    scale = 0.5 / (np.sqrt(_dot(gradient, gradient)) + np.float32(1e-12))
    length = np.ones_like(scale)
    active, checkpoint = np.ones(len(theta), dtype=bool), value
    for done in steps(range(1, rounds + 1), "Training"):
        step = -gradient
        shares = []
        for moved, turned, weight in reversed(history):
            shares.append(weight * _dot(moved, step))
            step -= shares[-1] * turned
        step *= scale
        for (moved, turned, weight), share in zip(history, reversed(shares), strict=True):
            step += (share - weight * _dot(turned, step)) * moved
        step *= length * active[:, None]
        new_value, new_gradient = cost(theta + step)
        better = (new_value <= value + 1e-4 * _dot(gradient, step)[:, 0])[:, None]
        turned = new_gradient - gradient
        bend = _dot(step, turned)
        useful = better & (bend > 1e-12)
        safe = np.where(useful, bend, 1)
        history.append((step, turned, useful / safe))
        scale = np.where(useful, safe / (_dot(turned, turned) + np.float32(1e-20)), scale)
        length = np.where(better, np.where(useful, 1, np.minimum(length * 2, 8)), length / 4)
        theta, gradient = theta + step * better, np.where(better, new_gradient, gradient)
        value = np.where(better[:, 0], new_value, value)
        if done % 10 == 0:  # a problem is finished once ten rounds gain it under 0.1%
            active &= checkpoint - value > 1e-3 * value + 1e-7
            checkpoint = value
            if not active.any():
                break
    return theta


def _dot(a: Floats, b: Floats) -> Floats:
    return np.asarray(np.vecdot(a, b))[:, None]
