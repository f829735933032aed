"""What makes one threshold better than another."""

from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from diagwidgets.evaluation.ranking import ratio


@dataclass(frozen=True)
class Goal:
    """What "best" means: the arguments of ``ThresholdCurve.best``."""

    beta: float | None = None
    min_precision: float | None = None
    min_recall: float | None = None
    fp_cost: float | None = None
    fn_cost: float | None = None

    def __post_init__(self) -> None:
        given = {name: value for name, value in vars(self).items() if value is not None}
        for name, value in given.items():
            most = 1 if name.startswith("min_") else np.finfo(float).max
            if not (isinstance(value, Real) and 0 <= float(value) <= most):
                allowed = "from 0 to 1" if most == 1 else "0 or more"
                raise ValueError(f"{name} must be a number, {allowed}; got {value!r}.")
        if ("fp_cost" in given) != ("fn_cost" in given) or len(given) > 1 + ("fp_cost" in given):
            raise ValueError(
                "Choose one goal: beta=, min_precision=, min_recall=, or fp_cost= with fn_cost=."
            )

    def merit(self, tp: Any, fp: Any, positives: float) -> Any:
        """How good these counts are: higher is better, and −∞ misses a required minimum."""
        if self.fp_cost is not None and self.fn_cost is not None:
            return -(self.fp_cost * fp + self.fn_cost * (positives - tp))
        if self.min_precision is not None:
            return np.where(ratio(tp, tp + fp) >= self.min_precision, ratio(tp, positives), -np.inf)
        if self.min_recall is not None:
            enough = (ratio(tp, positives) >= self.min_recall) & (tp > 0)
            return np.where(enough, ratio(tp, tp + fp), -np.inf)
        square = 1.0 if self.beta is None else self.beta**2
        bottom = tp + fp + square * positives
        return (1 + square) * tp / np.maximum(bottom, 1e-300)

    def without_floor(self) -> "Goal":
        """The same measure of merit, with any floor at 0."""
        floors = {
            name: 0 for name in ("min_precision", "min_recall") if vars(self)[name] is not None
        }
        return Goal(**floors) if floors else self
