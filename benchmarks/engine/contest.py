"""One piece of work, done by us and by peers whose answers must agree with ours."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn import config_context

Work = Callable[[], Any]


def worst_gap(ours: Any, theirs: Any) -> float:
    """The largest relative difference."""
    return float(np.max(np.abs(np.divide(ours, theirs) - 1)))


@dataclass(frozen=True)
class Peer:
    """Another way to the answer. Its ``gap`` from ours must be within ``tolerance``."""

    name: str
    work: Work
    tolerance: float
    gap: Callable[[Any, Any], float] = worst_gap


@dataclass(frozen=True)
class Contest:
    """``usual`` is the call that a user would write. Of the ``lean`` loops, the fastest counts."""

    title: str
    target: int  # times faster than the usual call
    ours: Work
    usual: Peer
    lean: list[Peer]


def unchecked(work: Work) -> Work:
    """The same work with scikit-learn's checks of its input turned off."""

    def run() -> Any:
        with config_context(assume_finite=True, skip_parameter_validation=True):
            return work()

    return run
