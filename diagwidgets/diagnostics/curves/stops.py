"""The values of a setting that a slider, a list or the report offers."""

import math
from collections.abc import Sequence
from typing import Any

from diagwidgets.evaluation.matrices import size_of
from diagwidgets.evaluation.setup import Setup


def stops(setup: Setup, name: str) -> tuple[Any, ...]:
    """The model's own grid for one of its knobs, and the current value. "No limit" is last."""
    model = setup.model
    every = with_stop(model.stops(name, size_of(setup)), model.parameters()[name])
    return tuple(sorted(every, key=lambda value: model.true_value(name, value) == math.inf))


def with_stop(values: Sequence[Any], value: Any) -> tuple[Any, ...]:
    """The stops with one more, in order; what is not a number goes last."""
    every = dict.fromkeys((*values, value))
    numbers = sorted(v for v in every if isinstance(v, int | float))
    return (*numbers, *(v for v in every if not isinstance(v, int | float)))
