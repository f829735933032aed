"""L-BFGS on many independent problems at once."""

from collections import deque
from typing import Protocol, Self

import numpy as np

from diagwidgets.arrays import Bools, Floats
from diagwidgets.progress import steps

_MEMORY = 6  # past steps that stand in for the Hessian


class Objective(Protocol):
    """Costs to minimise, one for each row of θ."""

    def __call__(self, theta: Floats) -> tuple[Floats, Floats]:
        """Each value and gradient."""

    def guide(self, gradient: Floats) -> Floats:
        """The gradient times a first guess at the inverse Hessian, of any scale."""

    def take(self, keep: Bools) -> Self:
        """Some of the problems."""


def minimise(cost: Objective, theta: Floats, rounds: int) -> Floats:
    """Minimise each row of θ.

    Every round tries one step per problem. A problem whose step fails stays where it is and
    tries a shorter one next round, so that no problem waits for another's line search.
    """
    answer, places = theta.copy(), np.arange(len(theta))
    value, gradient = cost(theta)
    history: deque[tuple[Floats, Floats, Floats]] = deque(maxlen=_MEMORY)
    scale = 0.5 / (np.sqrt(_dot(gradient, cost.guide(gradient))) + np.float32(1e-12))
    length, checkpoint = np.ones_like(scale), value
    for done in steps(range(1, rounds + 1), "Training"):
        step = gradient * -length
        shares = []
        for moved, turned, weight in reversed(history):
            shares.append(weight * _dot(moved, step))
            step -= shares[-1] * turned
        step = cost.guide(step) * scale
        for (moved, turned, weight), share in zip(history, reversed(shares), strict=True):
            step += (share - weight * _dot(turned, step)) * moved
        tried = theta + step
        new_value, new_gradient = cost(tried)
        better = (new_value <= value + 1e-4 * np.vecdot(gradient, step))[:, None]
        if not better.all():
            tried, new_gradient = (
                np.where(better, tried, theta),
                np.where(better, new_gradient, gradient),
            )
        turned = new_gradient - gradient
        bend = _dot(step, turned)
        useful = bend > 1e-12
        safe = np.where(useful, bend, 1)
        history.append((step, turned, useful / safe))
        scale = np.where(
            useful, safe / (_dot(turned, cost.guide(turned)) + np.float32(1e-20)), scale
        )
        length = np.where(better, np.where(useful, 1, np.minimum(length * 2, 8)), length / 4)
        theta, gradient, value = tried, new_gradient, np.where(better[:, 0], new_value, value)
        if done % 10:
            continue
        # A problem is finished once ten rounds gain it under 1%; less if its cost is still high,
        # for then it may only be crossing a plateau.
        keep, checkpoint = checkpoint - value > np.clip(0.01 * value, 1e-7, 1e-3), value
        if not keep.any():
            break
        if not keep.all():
            answer[places], cost = theta, cost.take(keep)
            places, theta, gradient = places[keep], theta[keep], gradient[keep]
            value, checkpoint, scale, length = value[keep], value[keep], scale[keep], length[keep]
            history = deque(((a[keep], b[keep], c[keep]) for a, b, c in history), _MEMORY)
    answer[places] = theta
    return answer


def _dot(a: Floats, b: Floats) -> Floats:
    return np.asarray(np.vecdot(a, b))[:, None]
