"""How a model describes what can be tuned: its knobs, and the remedies that suit it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np

from diagwidgets.arrays import Floats

LAMBDAS = (0.0, *(float(f"{digit}e{power}") for power in range(-3, 4) for digit in (1, 3)), 1e4)
BIAS, VARIANCE = "high bias", "high variance"
Options = list[dict[str, Any]]
"""Settings to try, each ready for ``update``."""


@dataclass(frozen=True)
class Knob:
    """A parameter that makes the model simpler or more flexible, and the values worth trying."""

    name: str
    values: tuple[Any, ...]
    simpler: str | None  # "high" or "low": which end is the simpler model, if known


class Size(NamedTuple):
    """How large a problem is, for a model to judge what it can afford to offer."""

    rows: int
    numbers: int  # numeric columns
    outputs: int
    width: int = 0  # columns of features


class Move(NamedTuple):
    """A remedy to try: its name, the fault that it fixes, its options, and why there are none."""

    name: str
    fixes: str
    options: Options
    excuse: str = ""
    escalates: bool = False  # each option goes further than the last


def flexibility(values: Sequence[Any], simpler: str | None) -> Floats:
    """A number for each value of a setting: lower for a simpler model; all 0 if that is unknown."""

    def size(value: Any) -> float:
        if isinstance(value, tuple):  # layers count their units; columns and words, themselves
            return float(sum(part if isinstance(part, int) else 1 for part in value))
        return math.inf if value is None else 1.0 if isinstance(value, str) else float(value)

    if simpler is None:
        return np.zeros(len(values))
    sign = 1 if simpler == "low" else -1
    return np.array([sign * size(value) for value in values])


def checked_lam(lam: Any) -> float:
    """λ as a float, or a ValueError."""
    number = isinstance(lam, float | Real) and not isinstance(lam, bool)
    if not number or not 0 <= float(lam) < math.inf:
        raise ValueError(f"lam must be a finite number, 0 or more; got {lam!r}.")
    return float(lam)


def checked_count(value: Any, name: str, most: int, least: int = 1) -> int:
    """A whole number from ``least`` to ``most``, or a ValueError."""
    whole = isinstance(value, Integral) and not isinstance(value, bool)
    if not whole or not least <= int(value) <= most:
        raise ValueError(f"{name} must be a whole number from {least} to {most:,}; got {value!r}.")
    return int(value)
