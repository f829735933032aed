"""What makes one threshold better than another, and which are as good within noise."""

from dataclasses import dataclass, replace
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from diagwidgets.diagnostics.thresholds import OperatingPoint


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

    def merit(self, at: "OperatingPoint") -> Any:
        """Higher is better; −∞ where a floor is broken."""
        if self.fp_cost is not None and self.fn_cost is not None:
            return -(self.fp_cost * at.fp + self.fn_cost * at.fn)
        if self.min_precision is not None:
            return np.where(at.precision >= self.min_precision, at.recall, -np.inf)
        if self.min_recall is not None:
            return np.where((at.recall >= self.min_recall) & (at.tp > 0), at.precision, -np.inf)
        square = 1.0 if self.beta is None else self.beta**2
        bottom = at.tp + at.fp + square * at.curve.positives.total
        return (1 + square) * at.tp / np.maximum(bottom, 1e-300)

    def as_good(self, best: "OperatingPoint") -> tuple[float, float]:
        """The lowest and highest thresholds whose merit is within two standard errors of the best.

        Two thresholds differ only by the rows between them, so those alone carry the noise.
        """
        curve = best.curve
        every = curve.at(np.union1d(curve.thresholds, [best.threshold]))
        top = self.merit(best)
        free = Goal(min_precision=0) if self.min_precision is not None else self
        free = Goal(min_recall=0) if self.min_recall is not None else free
        nudge = 1e-6 * curve.positives.total
        per_tp = free.merit(replace(best, tp=best.tp + nudge, fn=best.fn - nudge)) - top
        per_fp = free.merit(replace(best, fp=best.fp + nudge)) - top
        tp, fp = every.tp - best.tp, every.fp - best.fp
        loss, tp, fp = -(per_tp * tp + per_fp * fp), np.abs(tp), np.abs(fp)
        # A short run of one class looks surer than it is, so the variance is at least what these
        # rows would have if the two thresholds were equally good.
        seen = per_tp**2 * tp + per_fp**2 * fp * curve.negative_scale
        variance = np.maximum(seen, np.abs(per_tp * per_fp) * (tp * curve.negative_scale + fp))
        error = np.sqrt(variance * curve.row_worth(best.threshold))
        close = every.threshold[(loss <= 2 * error) & (self.merit(every) > -np.inf)]
        return float(close[0]), float(close[-1])
