"""The models as the formulas give them: one fit at a time, and with no tricks for speed.

The widgets use faster code, which is tested against this. Throughout, ``x`` is m rows × n
features, ``y`` holds the m targets, and training minimises J + λ/2m · Σθ² without the intercept.

>>> x, y = np.array([[1.0], [2.0], [3.0]]), np.array([3.0, 5.0, 7.0])
>>> fit_ridge(x, y, lam=0).round(6).tolist()  # y = 1 + 2x
[1.0, 2.0]
"""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.special import log_softmax, softmax

from diagwidgets.arrays import Array, Floats, Ints

Layer = tuple[Floats, Floats]  # weights (inputs × units), and a bias for each unit
_NEGLIGIBLE = 1e-12  # a share of a number so small that it may be rounding


def standardise(x: Floats, training: Floats) -> Floats:
    """z = (x − μ) / σ, by the training rows' μ and σ. A feature that is constant there gives 0."""
    varies = np.ptp(training, axis=0) > 0
    sigma = np.where(varies, training.std(axis=0), np.inf)
    return np.asarray((x - training.mean(axis=0)) / sigma)


def with_ones(x: Floats) -> Floats:
    """Put a column of ones first, so that θ₀ is the intercept."""
    return np.column_stack([np.ones(len(x)), x])


def half_mse(y: Array, h: Floats) -> float:
    """J = 1/2m · Σ(h − y)², for predictions h."""
    return float(np.mean((h - y) ** 2) / 2)


def fit_ridge(x: Floats, y: Floats, lam: float) -> Floats:
    """θ = (XᵀX + λI)⁻¹ Xᵀy on centred rows, intercept first. Predict with ``with_ones(x) @ θ``."""
    n, x_mean, y_mean = x.shape[1], x.mean(axis=0), y.mean()
    # The penalty is the squared error of n more rows, √λ · I, whose targets are 0. Least squares
    # on these gives the θ above, and where there is no inverse, the smallest θ that fits.
    rows = np.vstack([x - x_mean, np.sqrt(lam) * np.eye(n)])
    targets = np.append(y - y_mean, np.zeros(n))
    theta = np.linalg.lstsq(rows, targets, rcond=_NEGLIGIBLE)[0]
    return np.append(y_mean - x_mean @ theta, theta)


def sigmoid(z: Floats) -> Floats:
    """1 / (1 + e⁻ᶻ), in a form that cannot overflow."""
    return np.asarray(np.exp(-np.logaddexp(0, -z)))


def output(z: Floats, y: Floats, classify: bool) -> tuple[Floats, float]:
    """The predictions h for weighted sums z, and their total loss m·J. All are m × outputs.

    Two classes have one output, and y is 0 or 1. More have one each, and y marks the right one.
    In every case, the slope of the loss by z is h − y.
    """
    if not classify:
        return z, float(np.sum((z - y) ** 2) / 2)
    if z.shape[1] == 1:  # −y log h − (1 − y) log(1 − h)
        return sigmoid(z), float(np.sum(y * np.logaddexp(0, -z) + (1 - y) * np.logaddexp(0, z)))
    return softmax(z, axis=1), float(-np.sum(y * log_softmax(z, axis=1)))  # h = eᶻ / Σeᶻ


def fit_logistic(x: Floats, labels: Ints, lam: float, rounds: int = 100) -> Floats:
    """θ, as (1 + n) × outputs, for labels 0, 1, …; with more than two, softmax regression.

    Newton's method: take the step H⁻¹ · gradient, where H holds the cost's second derivatives.
    """
    x, classes = with_ones(x), labels.max() + 1
    y = np.eye(classes)[labels] if classes > 2 else labels[:, None].astype(float)
    outputs = range(y.shape[1])
    theta = np.zeros((x.shape[1], y.shape[1]))
    penalty = np.full(theta.shape, float(lam))
    penalty[0] = 0  # the intercept goes free

    def cost(theta: Floats) -> float:
        return output(x @ theta, y, True)[1] + float(np.sum(penalty * theta**2)) / 2

    for _ in range(rounds):
        h = output(x @ theta, y, True)[0]
        gradient = x.T @ (h - y) + penalty * theta
        # A block for each pair of outputs. With one output, this is Xᵀ diag(h(1 − h)) X.
        blocks = [[x.T * (h[:, j] * ((j == k) - h[:, k])) @ x for k in outputs] for j in outputs]
        hessian = np.block(blocks) + np.diag(penalty.T.ravel())
        # H may have no inverse: adding the same to every class changes no probability.
        step = np.linalg.lstsq(hessian, gradient.T.ravel())[0].reshape(theta.T.shape).T
        before = cost(theta)
        while cost(theta - step) > before * (1 + _NEGLIGIBLE):  # it overshot
            step /= 2
        theta -= step
        if before - cost(theta) <= before * _NEGLIGIBLE:
            break
    return theta


def probabilities(x: Floats, theta: Floats) -> Floats:
    """From ``fit_logistic``'s θ: each row's chance of class 1, or with more classes, of each."""
    z = with_ones(x) @ theta
    return sigmoid(z[:, 0]) if z.shape[1] == 1 else np.asarray(softmax(z, axis=1))


def backpropagate(
    network: Sequence[Layer], x: Floats, y: Floats, lam: float, classify: bool
) -> tuple[float, list[Layer]]:
    """A network's cost, and its slope by every weight and bias. y is as for ``output``."""
    m = len(x)
    # Forward: each hidden layer bends a weighted sum of the layer before.
    inputs = [x]
    for weights, biases in network[:-1]:
        inputs.append(np.tanh(inputs[-1] @ weights + biases))
    weights, biases = network[-1]
    h, loss = output(inputs[-1] @ weights + biases, y, classify)
    penalty = lam / 2 * sum(float(np.sum(weights**2)) for weights, _ in network)
    # Backward: δ is the slope of the loss by a layer's weighted sums.
    delta = h - y
    gradient: list[Layer] = []
    for (weights, _), a in zip(reversed(network), reversed(inputs), strict=True):
        gradient.insert(0, ((a.T @ delta + lam * weights) / m, delta.sum(axis=0) / m))
        delta = (delta @ weights.T) * (1 - a**2)  # the chain rule, with tanh′ = 1 − tanh²
    return (loss + penalty) / m, gradient


def learning_curve(
    predict: Callable[[Ints], Floats],
    y: Array,
    training: Ints,
    validation: Ints,
    sizes: Sequence[int],
    error: Callable[[Array, Floats], float] = half_mse,
) -> tuple[list[float], list[float]]:
    """The training and validation errors of a fit to the first m training rows, for each m.

    ``training`` and ``validation`` are positions in y. ``predict(rows)`` fits a model to the rows
    at those positions, and gives its predictions for all rows.

    >>> x, y = np.arange(4.0)[:, None], np.array([0.0, 1.0, 4.0, 9.0])
    >>> def line(rows):
    ...     return with_ones(x) @ fit_ridge(x[rows], y[rows], lam=0)
    >>> np.round(learning_curve(line, y, np.arange(3), np.array([3]), [2, 3]), 2).tolist()
    [[0.0, 0.11], [18.0, 5.56]]
    """
    train_errors, validation_errors = [], []
    for m in sizes:
        rows = training[:m]
        h = predict(rows)
        train_errors.append(error(y[rows], h[rows]))  # only the rows that it was fitted to
        validation_errors.append(error(y[validation], h[validation]))  # all of them, every time
    return train_errors, validation_errors
