"""What every model takes, gives and offers to tune."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from numbers import Integral, Real
from typing import Any, ClassVar, NamedTuple, Protocol, Self

import numpy as np

from diagwidgets.arrays import Array, Bools, Floats, Ints, Matrix
from diagwidgets.data.limits import check_size

LAMBDAS = (0.0, *(float(f"{digit}e{power}") for power in range(-3, 4) for digit in (1, 3)), 1e4)


@dataclass(frozen=True, eq=False)
class Problem:
    """Rows to fit: x is rows × columns, of which the first ``scaled`` are numeric."""

    x: Matrix
    y: Array  # floats, or positions in classes
    scaled: int
    classes: tuple[Any, ...] = ()  # empty for regression
    seed: int = 0

    @property
    def outputs(self) -> int:
        """One for regression or two classes, else one per class."""
        return len(self.classes) if len(self.classes) > 2 else 1

    def targets(self, rows: Ints) -> Floats:
        """repeats × rows positions to repeats × outputs × rows targets, one-hot for softmax."""
        y = self.y[rows][:, None, :]
        return (y == np.arange(self.outputs)[:, None] if self.outputs > 1 else y).astype(float)


class Subsets(NamedTuple):
    """Subset (i, r) is the first ``sizes[i]`` rows of ``orders[r]``. Sizes ascend."""

    orders: Ints
    sizes: Sequence[int]
    resampled: bool = False  # an order may hold a row twice

    def is_whole(self, size: int, rows: int) -> bool:
        """Whether every subset of this size is all the rows, so that one fit serves them all."""
        return size == rows and not self.resampled

    def check_weights(self, each: int) -> None:
        """Refuse to hold more weights than fit in memory, at ``each`` for every subset."""
        cells = len(self.sizes) * len(self.orders) * each
        check_size("cells", cells, "The table of weights", "Use fewer sizes, repeats or values.")

    @classmethod
    def whole(cls, rows: int) -> Self:
        """The one subset that holds every row."""
        return cls(np.arange(rows)[None], (rows,))


class Fits(Protocol):
    """Fitted models in one flat list: by size, within that by repeat, within that by λ."""

    @property
    def unbounded(self) -> Bools:
        """For each fit, whether its cost has no minimum (separable classes at λ = 0)."""

    def scores(self, x: Matrix, which: slice) -> Floats:
        """fits × rows predictions or positive-class scores; fits × rows × classes for more.

        A batched model also takes repeats × rows × columns: rows of its own for each repeat.
        """


@dataclass(frozen=True)
class Knob:
    """A parameter that makes the model simpler or more flexible, and the values worth trying."""

    name: str
    values: tuple[Any, ...]
    simpler: str | None  # "high" or "low": which end is the simpler model, if known


class Model(ABC):
    """A frozen description of a model. Subclasses are dataclasses."""

    batched: ClassVar[bool] = True  # False: each fit is a job of its own, run through joblib
    points: ClassVar[int] = 12  # sizes on a default learning curve
    lam: Any
    degree: int

    @abstractmethod
    def fit(self, problem: Problem, subsets: Subsets, lams: Sequence[Any]) -> Fits:
        """Fit every subset at every λ."""

    @abstractmethod
    def affordable_repeats(self, problem: Problem) -> float:
        """About how many repeats of a learning curve are quick, from the sizes alone."""

    @property
    def classifies(self) -> bool | None:
        """True or False if the model does only classification or only regression."""
        return None

    @property
    def probabilities(self) -> bool:
        """Whether a classifier's scores are probabilities, as opposed to margins or votes."""
        return True

    @property
    def cut(self) -> float:
        """The score from which a row is positive, unless a threshold says otherwise."""
        return 0.5

    @property
    def knobs(self) -> dict[str, Knob]:
        """The parameters that a slider can drive, by the name that ``update`` takes."""
        return {"lam": Knob("lam", LAMBDAS, "high")}

    def parameters(self) -> dict[str, Any]:
        """Every parameter that ``update`` and ``sweep`` accept, with its value."""
        return {field.name: getattr(self, field.name) for field in fields(self)}  # type: ignore[arg-type]

    def with_parameters(self, **changes: Any) -> Self:
        """A copy with these parameters."""
        return replace(self, **changes)  # type: ignore[type-var]

    def check(self, width: int, outputs: int) -> None:  # noqa: B027
        """Refuse a problem that is too large for this model."""


def checked_lam(lam: Any) -> float:
    """λ as a float, or a ValueError."""
    number = isinstance(lam, float | Real) and not isinstance(lam, bool)
    if not number or not 0 <= float(lam) < math.inf:
        raise ValueError(f"lam must be a finite number, 0 or more; got {lam!r}.")
    return float(lam)


def checked_count(value: Any, name: str, most: int) -> int:
    """A whole number from 1 to ``most``, or a ValueError."""
    if isinstance(value, bool) or not isinstance(value, Integral) or not 1 <= int(value) <= most:
        raise ValueError(f"{name} must be a whole number from 1 to {most:,}; got {value!r}.")
    return int(value)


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


def cost(z: Floats, y: Floats, classify: bool) -> Floats:
    """m·J for outputs and targets shaped … × outputs × rows: log loss, or half squared error."""
    if not classify:
        each = (z - y) ** 2 / 2
    elif z.shape[-2] == 1:
        each = np.log1p(np.exp(-np.abs(z))) + np.maximum(z, 0) - y * z
    else:
        z = z - z.max(axis=-2, keepdims=True)
        each = np.log(np.exp(z).sum(axis=-2, keepdims=True)) - (y * z).sum(axis=-2, keepdims=True)
    return np.asarray(each.sum(axis=(-2, -1), dtype=np.float64))


def as_scores(z: Floats, classify: bool) -> Floats:
    """fits × outputs × rows raw outputs, in the form that ``Fits.scores`` gives."""
    z = probabilities(z) if classify else z
    return z[:, 0] if z.shape[1] == 1 else z.swapaxes(1, 2)
