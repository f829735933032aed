"""A network's outputs, and its cost and gradient by backpropagation, for many fits at once."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Self

import numpy as np

from diagwidgets.arrays import Bools, Floats, Matrix, some
from diagwidgets.models.solvers.losses import cost, probabilities

CELLS = 2**19  # activations held at once: few enough to stay in cache
_LEAST_BLOCK = 256  # rows worked on at once, however wide the network
_WIDEST_WHITENING = 500  # columns; past this, inverting their covariance costs more than it saves
Layer = tuple[Floats, Floats]  # weights (fits × outputs × inputs), biases (fits × outputs × 1)


def layers(theta: Floats, shape: Sequence[int]) -> list[Layer]:
    """Views of each layer in θ, which is fits × parameters."""
    found, start = [], 0
    for inputs, outputs in pairwise(shape):
        middle = start + inputs * outputs
        weights = theta[:, start:middle].reshape(len(theta), outputs, inputs)
        found.append((weights, theta[:, middle : middle + outputs, None]))
        start = middle + outputs
    return found


def forward(network: list[Layer], x: Matrix) -> list[Floats]:
    """Each layer's activations, fits × units × rows; the last are the raw outputs.

    x is rows × columns, shared by all fits, or fits × rows × columns.
    """
    activations: list[Floats] = []
    for weights, biases in network:
        if activations:
            z = weights @ np.tanh(activations[-1], out=activations[-1])
        else:
            z = _times(weights, x.mT if isinstance(x, np.ndarray) else x.T)
        z += biases
        activations.append(z)
    return activations


def _times(stack: Floats, x: Matrix) -> Floats:
    """stack @ x, as one product if all fits share x."""
    if x.ndim == 3:
        return np.asarray(stack @ x)
    product = np.ascontiguousarray(stack.reshape(-1, stack.shape[2]) @ x)
    return product.reshape(*stack.shape[:2], -1)


@dataclass(frozen=True, eq=False)
class Training:
    """J + λ/2m · Σw² for each fit. x is as for ``forward``, and y is (fits ×) outputs × rows."""

    shape: tuple[int, ...]
    x: Matrix
    y: Floats
    lams: Floats
    classify: bool
    whitening: Floats | None = None  # (fits ×) columns × columns: see ``whitening``
    weights: Floats | None = None  # (fits ×) 1 × rows

    def __call__(self, theta: Floats) -> tuple[Floats, Floats]:
        """Each fit's cost and gradient."""
        m, dense = self.y.shape[-1], isinstance(self.x, np.ndarray)
        network, gradient, value = (
            layers(theta, self.shape),
            np.zeros_like(theta),
            np.zeros(len(theta)),
        )
        sums = layers(gradient, self.shape)
        step = max(CELLS // max(self.shape[1:]), _LEAST_BLOCK) if dense else m
        for start in range(0, m, step):
            rows = self.x[..., start : start + step, :] if dense else self.x
            *hidden, z = forward(network, rows)
            block = np.s_[..., start : start + step]
            loss, delta = _loss(z, self.y[block], self.classify, some(self.weights, block))
            value += loss
            ones = np.ones((z.shape[2], 1), z.dtype)
            for (weights, _), (to_weights, to_biases) in zip(
                network[::-1], sums[::-1], strict=True
            ):
                to_biases += delta @ ones
                if hidden:
                    a = hidden.pop()
                    to_weights += delta @ a.mT
                    delta = weights.mT * delta if weights.shape[1] == 1 else weights.mT @ delta
                    delta *= np.subtract(1, np.square(a, out=a), out=a)  # tanh′ = 1 − tanh²
                else:
                    to_weights += _times(delta, rows)
        for (weights, _), (to_weights, _) in zip(network, sums, strict=True):
            value += self.lams / 2 * np.einsum("foi,foi->f", weights, weights)
            to_weights += self.lams[:, None, None] * weights
        if self.weights is None:
            return value / m, gradient / m
        total = self.weights.sum(axis=2)
        return value / total[:, 0], gradient / total

    def guide(self, gradient: Floats) -> Floats:
        """The gradient, as it would be if the columns were uncorrelated."""
        if self.whitening is None:
            return gradient
        guided = gradient.copy()
        ((weights, _),) = layers(guided, self.shape[:2])
        weights[:] = _times(weights, self.whitening)
        return guided

    def take(self, keep: Bools) -> Self:
        """Some of the fits."""
        if self.x.ndim == 2:
            return replace(self, lams=self.lams[keep])
        own = None if self.whitening is None else self.whitening[keep]
        return replace(
            self,
            x=self.x[keep],
            y=self.y[keep],
            lams=self.lams[keep],
            whitening=own,
            weights=some(self.weights, keep),
        )


def whitening(x: Matrix) -> Floats | None:
    """A damped inverse of the columns' covariance, unless they are too many to be worth it.

    Correlated columns make a narrow valley of the cost. Steps that allow for them need about
    half as many rounds, and lead to the same minima.
    """
    m, n = x.shape[-2:]
    if not isinstance(x, np.ndarray) or not 2 < n <= min(2 * m, _WIDEST_WHITENING):
        return None
    return np.asarray(np.linalg.inv(2 * (x.mT @ x) / m + np.eye(n, dtype=x.dtype)))


def _loss(z: Floats, y: Floats, classify: bool, weights: Floats | None) -> tuple[Floats, Floats]:
    """m·J, and its gradient by the outputs z, which it may overwrite."""
    if weights is not None:
        return cost(z, y, classify, weights), ((probabilities(z) if classify else z) - y) * weights
    if not classify or z.shape[1] == 1:
        return cost(z, y, classify), (probabilities(z) if classify else z) - y
    z -= z.max(axis=1, keepdims=True)  # softmax; the loss and its gradient share one exp
    right = np.vecdot(z, y).sum(axis=1, dtype=np.float64)
    total = np.exp(z, out=z).sum(axis=1, keepdims=True)
    z /= total
    z -= y
    return np.log(total).sum(axis=(1, 2), dtype=np.float64) - right, z
