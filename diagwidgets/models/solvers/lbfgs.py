"""L-BFGS on many independent problems at once."""

from collections import deque
from typing import Protocol, Self

import numpy as np

from diagwidgets.arrays import Bools, Floats
from diagwidgets.progress import steps

_MEMORY = 6  # past steps that stand in for the Hessian
_FIRST_STEP = 0.5  # its length
_ENOUGH_FALL = 1e-4  # a step must gain this share of what the slope promises (Armijo's rule)
_LONGEST = 8  # times the usual step, where the cost does not curve upwards
_CHECK_EVERY = 10  # rounds
# A problem is finished when the rounds between two checks gain under 1% of its cost. The gain
# that is asked for has a ceiling, as a fit whose cost is still high may only be on a plateau.
_GAIN, _LEAST_GAIN, _MOST_GAIN = 0.01, 1e-7, 1e-3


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
    scale = _FIRST_STEP / (np.sqrt(_dot(gradient, cost.guide(gradient))) + np.float32(1e-12))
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
        better = (new_value <= value + _ENOUGH_FALL * np.vecdot(gradient, step))[:, None]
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
        length = np.where(better, np.where(useful, 1, np.minimum(length * 2, _LONGEST)), length / 4)
        theta, gradient, value = tried, new_gradient, np.where(better[:, 0], new_value, value)
        if done % _CHECK_EVERY:
            continue
        keep = checkpoint - value > np.clip(_GAIN * value, _LEAST_GAIN, _MOST_GAIN)
        checkpoint = value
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
