"""A fully connected network with tanh hidden layers, trained by L-BFGS in float32."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from numbers import Integral
from typing import Any, Self

import numpy as np

from diagwidgets.arrays import Bools, Floats, Ints, Matrix, some
from diagwidgets.data.limits import check_size
from diagwidgets.data.splitting.shuffles import generator
from diagwidgets.models.model import Fits, Model
from diagwidgets.models.problem import Problem, Subsets
from diagwidgets.models.solvers.backprop import CELLS, Training, forward, layers, whitening
from diagwidgets.models.solvers.batch import Batch, gather
from diagwidgets.models.solvers.lbfgs import minimise
from diagwidgets.models.solvers.losses import as_scores
from diagwidgets.models.tuning import (
    BIAS,
    VARIANCE,
    Knob,
    Move,
    Options,
    Size,
    checked_count,
    checked_lam,
)
from diagwidgets.progress import steps

ROUNDS = 150  # at most


@dataclass(frozen=True, eq=False)
class NetworkFits(Fits):
    """``theta`` is fits × parameters, for x and y as they stand."""

    theta: Floats
    shape: tuple[int, ...]
    classify: bool

    @property
    def unbounded(self) -> Bools:
        """Training always stops, so no fit is marked."""
        return np.zeros(len(self.theta), dtype=bool)

    def scores(self, x: Matrix, which: slice) -> Floats:
        """See ``Fits.scores``."""
        network = layers(self.theta[which], self.shape)
        if x.ndim == 3 and len(x) < len(network[0][0]):
            x = np.repeat(x, len(network[0][0]) // len(x), axis=0)
        step = max(4 * CELLS // (len(network[0][0]) * max(self.shape[1:])), 256)
        blocks = (x[i : i + step] for i in range(0, max(x.shape[0], 1), step))
        z = [forward(network, rows)[-1] for rows in ([x] if x.ndim == 3 else blocks)]
        return as_scores(np.concatenate(z, axis=2), self.classify)


@dataclass(frozen=True)
class NeuralNetwork(Model):
    """A network for regression or classification. λ penalises the weights, not the biases.

    ``update`` and ``sweep`` also take ``width`` (units in every layer) and ``layers``.

    Parameters
    ----------
    hidden : tuple of int, default (16,)
        The number of units in each hidden layer.
    lam : float, default 1.0
        The penalty λ, 0 or more.

    Examples
    --------
    >>> exp = dw.Experiment(dw.datasets.shapes("moons"), model=dw.NeuralNetwork((8,)))
    >>> exp.update(layers=2)
    >>> exp.model
    NeuralNetwork(hidden=(8, 8), lam=1.0)
    """

    hidden: tuple[int, ...] = (16,)
    lam: float = 1.0

    def __post_init__(self) -> None:
        given: Any = (self.hidden,) if isinstance(self.hidden, Integral) else self.hidden
        if not isinstance(given, tuple | list) or not 1 <= len(given) <= 20:
            raise ValueError(f"hidden must give 1 to 20 layer sizes, as in (16,); got {given!r}.")
        hidden = tuple(checked_count(units, "A layer's width", 10_000) for units in given)
        object.__setattr__(self, "hidden", hidden)
        object.__setattr__(self, "lam", checked_lam(self.lam))

    @property
    def knobs(self) -> dict[str, Knob]:
        """λ, the width and the number of layers."""
        return {
            "lam": Knob("lam", (0.0, 0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0, 30.0, 100.0), "high"),
            "width": Knob("width", (1, 2, 4, 8, 16, 32, 64), "low"),
            "layers": Knob("layers", (1, 2, 3, 4), "low"),
        }

    @property
    def kind(self) -> str:
        """See ``Model.kind``."""
        return "network"

    @property
    def summary(self) -> str:
        """See ``Model.summary``."""
        return f"a network of {sum(self.hidden)} units"

    def simpler_end(self, name: str) -> str | None:
        """Fewer units are simpler."""
        return "low" if name == "hidden" else super().simpler_end(name)

    def moves(self, size: Size) -> Iterator[Move]:
        """Also a larger and a smaller network."""
        yield from super().moves(size)
        hidden = self.hidden
        larger: Options = [{"hidden": tuple(min(4 * units, 10_000) for units in hidden)}]
        larger += [{"layers": len(hidden) + 1}] * (len(hidden) < 20)
        smaller: Options = [{"width": max(hidden[0] // 4, 1)}] * (hidden[0] > 1)
        smaller += [{"layers": len(hidden) - 1}] * (len(hidden) > 1)
        yield Move("larger network", BIAS, larger, "it is as large as can be")
        yield Move("smaller network", VARIANCE, smaller, "it has one unit")

    def curve_sizes(self, rows: int, classes: int) -> tuple[int, int]:
        """Few sizes, as each is slow to train."""
        return super().curve_sizes(rows, classes)[0], 8

    def parameters(self) -> dict[str, Any]:
        """The fields, and the width and number of layers that they imply."""
        return super().parameters() | {"width": self.hidden[0], "layers": len(self.hidden)}

    def with_parameters(self, **changes: Any) -> Self:
        """A copy with these parameters. Added layers are as wide as the last."""
        width, depth = changes.pop("width", None), changes.pop("layers", None)
        model = replace(self, **changes)
        hidden = model.hidden if width is None else (width,) * len(model.hidden)
        if depth is not None:
            hidden = (hidden + hidden[-1:] * 20)[: checked_count(depth, "layers", 20)]
        return replace(model, hidden=hidden)

    def size(self, width: int, outputs: int) -> int:
        """The number of weights and biases."""
        return sum((a + 1) * b for a, b in pairwise((width, *self.hidden, outputs)))

    def check(self, width: int, outputs: int) -> None:
        """Refuse more weights than the limit."""
        remedy = "Use narrower layers, or fewer columns."
        check_size("weights", self.size(width, outputs), "The network", remedy)

    def affordable_repeats(self, problem: Problem) -> float:
        """A round costs a few passes over the weights for each row."""
        m, n = problem.x.shape
        return float(min(4e6 / (m * (self.size(n, problem.outputs) + 300)), 10))

    def fit(self, problem: Problem, subsets: Subsets, lams: Sequence[float]) -> NetworkFits:
        """Fit every subset at every λ, all from the same random start."""
        (m, n), (orders, sizes, _) = problem.x.shape, subsets
        shape, total = (n, *self.hidden, problem.outputs), self.size(n, problem.outputs)
        subsets.check_weights(len(lams) * total)
        theta = np.empty((len(sizes), len(orders), len(lams), total))
        dense = isinstance(problem.x, np.ndarray)
        for i, size in steps(list(enumerate(sizes)), "Training"):
            rows = np.arange(m)[None] if subsets.is_whole(size, m) else orders[:, :size]
            at_once = max(CELLS // (size * max(shape[1:]) + 4 * total), 1)
            repeats = max(at_once // len(lams), 1) if dense else 1
            chunks = [
                (slice(r, r + repeats), slice(j, j + at_once))
                for r in range(0, len(rows), repeats)
                for j in range(0, len(lams), at_once)
            ]
            for repeat, which in steps(chunks, "Training"):
                theta[i, repeat, which] = _train(problem, shape, total, rows[repeat], lams[which])
            theta[i, len(rows) :] = theta[i, 0]
        return NetworkFits(theta.reshape(-1, total), shape, bool(problem.classes))


def _train(
    problem: Problem, shape: tuple[int, ...], total: int, rows: Ints, lams: Sequence[float]
) -> Floats:
    """repeats × λ × parameters. Training is in standardised units; the answer is not."""
    batch = Batch(gather(problem.x, rows), problem.scaled, some(problem.weights, rows))
    y = problem.targets(rows)
    classify, fits = bool(problem.classes), len(rows) * len(lams)
    y_mean = batch.average(y)[..., None]
    y_sd = np.sqrt(batch.average((y - y_mean) ** 2))[..., None]
    if not classify:
        y = (y - y_mean) / np.where(y_sd > 0, y_sd, 1)
    mean = batch.mean * batch.dense  # centring would fill a sparse matrix

    def per_fit(values: Floats) -> Floats:
        return values if len(values) == 1 else np.repeat(values, len(lams), axis=0)

    x = batch.standardised() if batch.dense else batch.x.multiply(batch.factor[0]).tocsr()
    if batch.dense:
        x = x[0] if len(rows) == 1 else per_fit(x)
    x = x.astype(np.float32)
    start, rng = np.zeros((fits, total), dtype=np.float32), generator(problem.seed, 7)
    for weights, biases in layers(start, shape):  # Glorot's rule
        bound = np.sqrt(6 / sum(weights.shape[1:]))
        weights[:] = rng.uniform(-bound, bound, weights.shape[1:])
        biases[:] = rng.uniform(-bound, bound, biases.shape[1:])
    each = np.tile(np.array(lams, dtype=np.float32), len(rows))
    objective = Training(shape, x, per_fit(y).astype(np.float32), each, classify, whitening(x))
    if batch.weights is not None:
        objective = replace(objective, weights=per_fit(batch.weights).astype(np.float32))
    with np.errstate(over="ignore", invalid="ignore"):  # a step that overflows is simply refused
        theta = minimise(objective, start, ROUNDS).astype(float)
    network = layers(theta, shape)
    weights, biases = network[0]
    weights *= per_fit(batch.factor)
    biases -= weights @ per_fit(mean).swapaxes(1, 2)
    if not classify:
        weights, biases = network[-1]
        weights *= per_fit(y_sd)
        biases[:] = biases * per_fit(y_sd) + per_fit(y_mean)
    return theta.reshape(len(rows), len(lams), total)
