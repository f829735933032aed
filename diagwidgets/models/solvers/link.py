"""A small map from a model's probabilities to better ones, learned on rows that it has not seen."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from diagwidgets.arrays import Array, Floats, Ints
from diagwidgets.models.solvers.losses import probabilities

_LEAST = 1e-6  # a probability of 0, as a tree gives, counts as this
_PULL = 0.01  # a slight penalty, which keeps the map finite where the classes are separable
_MOST_FLIPPED = 0.3
_SAMPLE = 20_000  # rows are plenty for so few parameters


def by_class(scores: Floats) -> Floats:
    """rows × classes, also for two classes."""
    return np.column_stack([1 - scores, scores]) if scores.ndim == 1 else scores


@dataclass(frozen=True, eq=False)
class Link:
    """softmax(slope · log p + shifts), after which a share of labels is ``flipped`` at random.

    For two classes and no flips this is Platt's scaling of the log odds.
    """

    slope: float
    shifts: Floats
    flipped: float = 0.0

    @classmethod
    def learn(
        cls, scores: Floats, y: Ints, weights: Floats | None = None, flips: bool = False
    ) -> Self:
        """The map that makes the labels y likeliest."""
        from scipy.optimize import minimize

        some = slice(None, None, len(y) // _SAMPLE + 1)
        logs, y = _logs(scores[some]), y[some]
        w = np.ones(len(y)) if weights is None else weights[some] / weights[some].mean()
        k, unit = len(logs), max(float(logs.std()), 1e-9)
        logs, given = logs / unit, y == np.arange(k)[:, None]

        def cost(theta: Floats) -> tuple[float, Floats]:
            slope, shifts, flipped = theta[0], theta[1:-1], theta[-1]
            p = probabilities(slope * logs + shifts[:, None])
            own, kept = (p * given).sum(axis=0), 1 - flipped * k / (k - 1)
            chance = kept * own + flipped / (k - 1) + 1e-300
            dz = (p - given) * (w * kept * own / chance)
            d_flipped = (w / chance) @ (own * k - 1) / (k - 1)
            pulled = np.append(theta[:-1], 0)
            gradient = np.array([np.sum(dz * logs), *dz.sum(axis=1), d_flipped]) + _PULL * pulled
            total = _PULL * pulled @ pulled / 2 - w @ np.log(chance)
            return total / len(y), gradient / len(y)

        start = [min(unit, 3.0), *np.zeros(k), 0.02 * flips]
        bounds = [(0, None), *[(None, None)] * k, (1e-6 * flips, _MOST_FLIPPED * flips)]
        theta = minimize(cost, start, jac=True, method="L-BFGS-B", bounds=bounds, tol=1e-7).x
        return cls(float(theta[0] / unit), theta[1:-1], float(theta[-1]))

    def __call__(self, scores: Floats) -> Floats:
        """The new probabilities, in the shape of the old."""
        p = probabilities(self.slope * _logs(scores) + self.shifts[:, None]).T
        p = (1 - self.flipped) * p + self.flipped * (1 - p) / (len(self.shifts) - 1)
        return np.asarray(p[:, 1] if scores.ndim == 1 else p)


def _logs(scores: Array) -> Floats:
    """classes × rows logarithms, centred in each row."""
    logs = np.log(np.maximum(by_class(scores).T, _LEAST, order="C"))
    return np.asarray(logs - logs.mean(axis=0))
