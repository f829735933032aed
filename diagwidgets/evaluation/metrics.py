"""The measures of error. Each scores many fits at once, and none is ever negated.

``y`` is … × rows. ``scores`` has the same shape, with a last axis of classes for multiclass.
``threshold`` matters only to the metrics that count mistakes. ``weights`` broadcast against ``y``.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from diagwidgets.arrays import Array, Floats
from diagwidgets.evaluation import ranking

Formula = Callable[[Array, Floats, float], Any]
_FEW_ROWS = 1500  # below this, it is quicker to sort all fits in one call than one by one
_EPS = np.finfo(float).eps  # the least probability that log loss believes, as in scikit-learn


@dataclass(frozen=True)
class Metric:
    """A measure of error: ``overall``, or the mean of ``per_row``. If it has both, they agree."""

    name: str
    label: str
    classification: bool
    per_row: Formula | None = None
    overall: Formula | None = None
    higher_is_better: bool = False
    perfect: float = 0.0
    from_mse: Callable[[Any, Any], Any] | None = None  # given the MSE and the variance of y
    weighted: Callable[..., Any] | None = None  # ``overall`` with a fourth argument, the weights
    source: Any = field(default=None, compare=False)  # the user's callable

    def __reduce_ex__(self, protocol: Any) -> Any:
        """A built-in metric is the same object after pickling."""
        builtin = METRICS.get(self.name) is self
        return (_builtin, (self.name,)) if builtin else super().__reduce_ex__(protocol)

    def __call__(
        self, y: Array, scores: Floats, threshold: float, weights: Floats | None = None
    ) -> Any:
        if weights is not None:
            if self.per_row is not None:
                return _weighted_mean(self.per_row(y, scores, threshold), weights)
            assert self.weighted is not None
            return self.weighted(y, scores, threshold, weights)
        if self.overall is not None:
            return self.overall(y, scores, threshold)
        assert self.per_row is not None
        return self.per_row(y, scores, threshold).mean(axis=-1)

    def shortfall(self, value: Any) -> Any:
        """How far a value is from perfect: lower is better, whatever the metric."""
        return self.perfect - value if self.higher_is_better else value - self.perfect

    def from_shortfall(self, shortfall: Any) -> Any:
        """The inverse of ``shortfall``."""
        return self.perfect - shortfall if self.higher_is_better else self.perfect + shortfall


def predicted_class(y: Array, scores: Floats, threshold: float) -> Array:
    """The likeliest class, or for two classes whether the score reaches the threshold."""
    return scores.argmax(axis=-1) if scores.ndim > y.ndim else (scores >= threshold).astype(np.int8)


def _weighted_mean(values: Floats, weights: Floats) -> Any:
    return np.vecdot(values, weights) / weights.sum(axis=-1)


def _squared(y: Array, scores: Floats, threshold: float) -> Any:
    residual = scores - y
    return np.square(residual, out=residual)


def _half_squared(y: Array, scores: Floats, threshold: float) -> Any:
    return np.multiply(squared := _squared(y, scores, threshold), 0.5, out=squared)


def _absolute(y: Array, scores: Floats, threshold: float) -> Any:
    return np.abs(scores - y)


def _as_mse(mse: Any, variance: Any) -> Any:
    return mse


def _as_half(mse: Any, variance: Any) -> Any:
    return mse / 2


def _as_rmse(mse: Any, variance: Any) -> Any:
    return np.sqrt(mse)


def _as_r2(mse: Any, variance: Any) -> Any:
    return 1 - ranking.ratio(mse, variance)


def _mse(y: Array, scores: Floats, threshold: float) -> Any:
    residual = scores - y
    return np.vecdot(residual, residual) / residual.shape[-1]


def _half_mse(y: Array, scores: Floats, threshold: float) -> Any:
    return _mse(y, scores, threshold) / 2


def _rmse(y: Array, scores: Floats, threshold: float) -> Any:
    return np.sqrt(_mse(y, scores, threshold))


def _r2(y: Array, scores: Floats, threshold: float) -> Any:
    variance = (y - y[..., :1]).var(axis=-1)  # exactly 0 if y is constant
    return _as_r2(_mse(y, scores, threshold), variance)


def _weighted_squares(
    convert: Any, y: Array, scores: Floats, threshold: float, weights: Floats
) -> Any:
    y, scores = y - y[..., :1], scores - y[..., :1]
    variance = _weighted_mean((y - _weighted_mean(y, weights)[..., None]) ** 2, weights)
    return convert(_weighted_mean((scores - y) ** 2, weights), variance)


def _likelihood(y: Array, scores: Floats) -> Any:
    """The probability that each row's own class was given."""
    if scores.ndim > y.ndim:
        given = np.take_along_axis(scores, y[..., None], axis=-1)[..., 0]
    else:
        given = (1.0 - y) - scores
        np.abs(given, out=given)
    return np.maximum(given, _EPS, out=given)


def _log_loss(y: Array, scores: Floats, threshold: float) -> Any:
    return 0 - np.log(_likelihood(y, scores))


def _mean_log_loss(y: Array, scores: Floats, threshold: float) -> Any:
    """Logarithms are slow, so take one for a product of 16 rows, which cannot underflow."""
    given = _likelihood(y, scores).astype(float, copy=False)
    *fits, rows = given.shape
    products = given[..., rows % 16 :].reshape(*fits, 16, rows // 16).prod(axis=-2)
    total = np.log(products).sum(axis=-1) + np.log(given[..., : rows % 16]).sum(axis=-1)
    return 0 - total / rows


def _wrong(y: Array, scores: Floats, threshold: float) -> Any:
    return (predicted_class(y, scores, threshold) != y).astype(float)


def _f1(y: Array, scores: Floats, threshold: float, weights: Floats | None = None) -> Any:
    said = predicted_class(y, scores, threshold)
    classes = range(scores.shape[-1]) if scores.ndim > y.ndim else [1]
    pairs = [(y == c, said == c) for c in classes]

    def count(rows: Array) -> Any:
        return rows.sum(-1) if weights is None else np.vecdot(rows, weights)

    return _macro([ranking.ratio(2 * count(a & b), count(a) + count(b)) for a, b in pairs])


def _area(
    area: Callable[[ranking.Steps], Any],
    y: Array,
    scores: Floats,
    threshold: float,
    weights: Floats | None = None,
) -> Any:
    if scores.ndim > y.ndim:
        return _macro(
            [
                _area(area, y == c, scores[..., c], threshold, weights)
                for c in range(scores.shape[-1])
            ]
        )
    if weights is None and scores.ndim == 2 and len(scores) > 1 and 0 < scores.shape[1] < _FEW_ROWS:
        return area(ranking.steps_of_many(y == 1, scores))

    def one(y: Array, scores: Floats, sample_weight: Floats | None = None) -> float:
        classes = (ranking.rank(scores, rows, sample_weight) for rows in (y == 1, y != 1))
        return float(area(ranking.steps_of_one(*classes)))

    return each_fit(one, y, scores, weights)


def _macro(values: list[Any]) -> Any:
    """The mean over the classes for which the metric is defined."""
    return ranking.ratio(np.nansum(values, axis=0), np.isfinite(values).sum(axis=0))


def each_fit(
    function: Callable[..., float], y: Array, scores: Array, weights: Floats | None
) -> Any:
    """The function of each fit. It gets any weights as ``sample_weight``, as in scikit-learn."""
    lead = scores.shape[: y.ndim - 1]
    y = np.broadcast_to(y, (*lead, y.shape[-1]))
    named = {} if weights is None else {"sample_weight": np.broadcast_to(weights, y.shape)}
    each = [
        function(y[i], scores[i], **{k: w[i] for k, w in named.items()}) for i in np.ndindex(lead)
    ]
    return np.reshape([float(value) for value in each], lead)[()]


def _higher(name: str, label: str, overall: Formula) -> Metric:
    return Metric(name, label, True, None, overall, True, 1.0, weighted=overall)


METRICS = {
    metric.name: metric
    for metric in (
        Metric(
            "half_mse",
            "half mean squared error",
            False,
            _half_squared,
            _half_mse,
            from_mse=_as_half,
        ),
        Metric("mse", "mean squared error", False, _squared, _mse, from_mse=_as_mse),
        Metric(
            "rmse",
            "root mean squared error",
            False,
            overall=_rmse,
            from_mse=_as_rmse,
            weighted=partial(_weighted_squares, _as_rmse),
        ),
        Metric("mae", "mean absolute error", False, _absolute),
        Metric("r2", "R²", False, None, _r2, True, 1.0, _as_r2, partial(_weighted_squares, _as_r2)),
        Metric("log_loss", "log loss", True, _log_loss, _mean_log_loss),
        Metric("misclassification", "misclassification", True, _wrong),
        _higher("f1", "F1", _f1),
        _higher(
            "average_precision", "average precision", partial(_area, ranking.average_precision)
        ),
        _higher("roc_auc", "ROC AUC", partial(_area, ranking.roc_auc)),
    )
}


def _builtin(name: str) -> Metric:
    return METRICS[name]


def available(classification: bool, probabilities: bool) -> list[str]:
    """The names of the metrics that suit a task and a model; the default comes first."""
    names = [name for name, metric in METRICS.items() if metric.classification == classification]
    return [name for name in names if probabilities or name != "log_loss"]
