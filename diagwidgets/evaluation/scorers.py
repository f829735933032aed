"""The Metric for whatever the user passes: our name, scikit-learn's, a scorer or a function."""

import inspect
import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from diagwidgets import wording
from diagwidgets.arrays import Array, Floats
from diagwidgets.data.data import Data
from diagwidgets.data.splitting.split import Split
from diagwidgets.data.target import find_class
from diagwidgets.evaluation.metrics import METRICS, Metric, available, each_fit, predicted_class

_OURS = {
    "neg_mean_squared_error": "mse",
    "neg_root_mean_squared_error": "rmse",
    "neg_mean_absolute_error": "mae",
    "neg_log_loss": "log_loss",
}
_PROBED = 200  # training rows on which a function is tried out
_LEAST = 1e-6  # of the mean target: what stands for a prediction that a metric needs to be positive


def _right(y: Array, scores: Floats, threshold: float) -> Any:
    return (predicted_class(y, scores, threshold) == y).astype(float)


_ACCURACY = Metric("accuracy", "accuracy", True, _right, higher_is_better=True, perfect=1.0)


@dataclass(frozen=True)
class _Call:
    """A function of (y_true, predictions), as a Metric's formula."""

    function: Callable[..., float]
    classes: int
    labels: bool = False  # it takes predicted classes, and not scores
    flipped: bool = False  # its positive class is our negative one
    probabilities: bool = True
    names: tuple[Any, ...] = ()  # the user's labels, if it takes those in place of positions

    def __call__(
        self, y: Array, scores: Floats, threshold: float, weights: Floats | None = None
    ) -> Any:
        said: Array = predicted_class(y, scores, threshold) if self.labels else scores
        if self.flipped:
            y, said = 1 - y, int(self.labels or self.probabilities) - said
        with warnings.catch_warnings():  # such as "no row is predicted positive", in a small fit
            warnings.simplefilter("ignore")
            return each_fit(self._of_classes if self.classes else self._of_values, y, said, weights)

    def _of_values(self, y: Array, said: Floats, **weights: Floats) -> float:
        """A metric that takes a logarithm refuses predictions below 0: those count as about 0."""
        try:
            value = self.function(y, said, **weights)
            if np.isfinite(value) or said.min() > 0:
                return value
        except ValueError:
            if said.min() > 0:
                raise
        return self.function(y, said.clip(min=_LEAST * np.abs(y).mean()), **weights)

    def _of_classes(self, y: Array, said: Array, **weights: Floats) -> float:
        if self.names:
            names = pd.Series(self.names[::-1] if self.flipped else self.names).to_numpy()
            y = names[y]
            if self.labels or said.ndim > 1:
                said = names[said] if self.labels else said[:, np.argsort(names)]
        try:
            return self.function(y, said, **weights)
        except ValueError:
            if len(set(y.tolist())) == self.classes:
                raise
            return np.nan  # it is undefined on rows that lack a class


def find_metric(given: Any, data: Data, split: Split, probabilities: bool) -> Metric:
    """The metric for a name, a scorer, a function or None."""
    classify = bool(data.target.classes)
    names = available(classify, probabilities)
    if isinstance(given, Metric):
        return given
    if callable(given):
        return _from_callable(given, None, data, split, probabilities)
    name = _OURS.get(given, given) if isinstance(given, str) else given
    if name is None or (isinstance(name, str) and name in names):
        return METRICS[name or names[0]]
    if name == "accuracy" and classify:
        return _ACCURACY
    if name == "log_loss" and classify:
        why = "This model gives no probabilities, so it has no log loss."
    elif isinstance(name, str) and name in (*METRICS, "accuracy"):
        why = f"{given!r} is not a metric for {'classification' if classify else 'regression'}."
    else:
        from sklearn.metrics import get_scorer, get_scorer_names

        for known in get_scorer_names():
            if name in (known, plain := known.removeprefix("neg_")):
                return _from_callable(get_scorer(known), plain, data, split, probabilities)
        why, names = f"Unknown metric {given!r}.", names + get_scorer_names()
    raise ValueError(f"{why} {wording.choices(given, names)}")


def _from_callable(
    given: Any, name: str | None, data: Data, split: Split, probabilities: bool
) -> Metric:
    """Try the function on good and bad predictions, to learn what it takes and which way is up."""
    classes = data.target.classes
    function, keywords, methods = _unwrapped(given)
    if name is None:
        name = getattr(function, "__name__", "metric").strip("<>")
        name = "metric" if name == "lambda" else name
        name = f"your {name}" if name in METRICS else name  # or it would be taken for ours
    theirs = getattr(function, "__module__", "").startswith("sklearn.metrics")
    if theirs and not classes and not function.__module__.endswith("_regression"):
        raise ValueError(f"{name!r} is not a metric for regression.")
    if methods == ("predict_proba",) and not probabilities:
        raise ValueError(f"This model gives no probabilities, so it has no {name}.")
    if data.weights is not None and not _takes(function, "sample_weight", or_any=True):
        raise TypeError(f"With weights=, the metric {name!r} must take sample_weight=.")
    call = _Call(function, len(classes), probabilities=probabilities)
    ways = [methods == ("predict",)] if methods else [False, True]
    failure = None
    for labels in ways if classes else [False]:
        call = replace(call, labels=labels)
        call = _with_keywords(call, function, keywords, classes, bool(methods), theirs)
        try:
            with np.errstate(all="ignore"):
                y, *tried = _trials(data, split)
                better, worse, perfect = (call(y, scores, 0.5) for scores in tried)
        except (ValueError, TypeError) as error:
            failure = error
            continue
        if abs(better - worse) > 0 or methods:
            # Agreement scores ignore how classes are named, so our bad predictions may tie.
            higher = bool(better > worse) if abs(better - worse) > 1e-12 else given._sign > 0
            best = float(perfect) if np.isfinite(perfect) else 0.0
            return Metric(
                name, name, bool(classes), None, call, higher, best, weighted=call, source=given
            )
    if methods:
        raise ValueError(f"The scorer {name!r} does not suit this target: {failure}") from failure
    raise ValueError(
        f"The metric {name!r} must take (y_true, predictions) and return one number that differs "
        f"between good and bad predictions{f'; it raised: {failure}' if failure else '.'}"
    ) from failure


def _unwrapped(given: Any) -> tuple[Any, dict[str, Any], tuple[str, ...]]:
    """The function, its keywords and, for a scorer, the methods whose output it takes."""
    if hasattr(given, "_score_func"):
        function, keywords, _ = _unwrapped(given._score_func)
        return function, keywords | given._kwargs, tuple(np.atleast_1d(given._response_method))
    if isinstance(given, partial) and not given.args:
        return given.func, dict(given.keywords), ()
    return given, {}, ()


def _with_keywords(
    call: _Call,
    function: Any,
    keywords: dict[str, Any],
    classes: tuple[Any, ...],
    scorer: bool,
    theirs: bool,
) -> _Call:
    """``pos_label`` and ``labels`` name the user's labels, and the function gets positions.

    Only the user's own function in a scorer gets the labels themselves, as it does in scikit-learn.
    """
    keywords, binary = dict(keywords), len(classes) == 2
    named = keywords.get("pos_label") if binary else None
    flipped = named is not None and find_class(named, classes) == 0
    if classes and scorer and not theirs:
        if binary and named is None and _takes(function, "pos_label"):
            keywords["pos_label"] = classes[1]
        elif binary and named is None:
            flipped = classes[0] == max(classes)  # its scores are for the last label in order
        return replace(call, function=partial(function, **keywords), flipped=flipped, names=classes)
    if named is not None:
        keywords["pos_label"] = 1
    if classes and keywords.get("labels") is not None:
        found = [abs(find_class(label, classes) - flipped) for label in keywords["labels"]]
        keywords["labels"] = found if call.labels else sorted(found)
    elif classes and theirs and not call.labels and _takes(function, "labels"):
        keywords["labels"] = list(range(len(classes)))  # some rows may lack a class
    return replace(call, function=partial(function, **keywords), flipped=flipped)


def _takes(function: Any, keyword: str, or_any: bool = False) -> bool:
    try:
        taken = inspect.signature(function).parameters.values()
    except ValueError:  # it is written in C
        return False
    return any(p.name == keyword or (or_any and p.kind is p.VAR_KEYWORD) for p in taken)


def _trials(data: Data, split: Split) -> tuple[Array, Floats, Floats, Floats]:
    """Some training targets, which hold every class; and good, bad and exact predictions."""
    y, classes = data.target.y[split.train], len(data.target.classes)
    y = np.append(y[:_PROBED], np.arange(classes) if classes else [y.min(), y.max()])
    if not classes:
        exact = y.astype(float)
        bad = np.sort(exact)[::-1][exact.argsort().argsort()]  # the largest for the smallest
        return y, 0.99 * exact + 0.01 * exact.mean(), bad, exact
    exact = np.eye(classes)[y] if classes > 2 else y.astype(float)
    wrong = np.roll(exact, 1, axis=1) if classes > 2 else 1 - exact
    return y, 0.9 * exact + 0.1 * wrong, 0.1 * exact + 0.9 * wrong, exact
