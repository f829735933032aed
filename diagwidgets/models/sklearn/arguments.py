"""What an estimator's ``fit`` needs beside x and y: weights, groups, and rows to stop early on."""

import inspect
import warnings
from typing import Any

import numpy as np

from diagwidgets.arrays import Array, Ints, Matrix, some, take_rows
from diagwidgets.data.splitting.shuffles import cut, generator, shuffle
from diagwidgets.models.problem import Problem
from diagwidgets.models.sklearn.inspection import (
    chain,
    clone,
    is_pipeline,
    is_search,
    params_of,
    set_params,
    sets_threshold,
)
from diagwidgets.models.sklearn.libraries import stops_early, watching

_WATCHED = 0.15  # of a fit's own rows are set aside for an estimator that stops early


def fit_estimator(estimator: Any, x: Matrix, y: Array, problem: Problem) -> None:
    """Fit it on x and y, which are the problem's rows in the form that it takes."""
    weights, groups, extra = problem.weights, problem.groups, {}
    if stops_early(last := chain(estimator)[-1]):
        kept, held = _set_aside(problem)
        watched = take_rows(x, held), y[held], some(weights, held)
        x, y, weights, groups = take_rows(x, kept), y[kept], some(weights, kept), some(groups, kept)
        prefix = "".join(f"{p.steps[-1][0]}__" for p in chain(estimator) if is_pipeline(p))
        seen = _as_last_step_sees(watched[0], estimator, x, y, weights)
        extra = {prefix + k: v for k, v in watching(last, seen, *watched[1:]).items()}
    if weights is not None:
        extra |= dict.fromkeys(weight_names(estimator), weights)
    # Not every fit takes groups=, but every cv= takes the folds themselves.
    splitters = {} if groups is None else _group_splitters(estimator)
    set_params(estimator, {name: list(cv.split(x, y, groups)) for name, cv in splitters.items()})
    with warnings.catch_warnings():  # LightGBM would rather have eval_y, but that takes no words
        warnings.filterwarnings("ignore", ".*eval_set.* deprecated")
        estimator.fit(x, y, **extra)
    set_params(estimator, splitters)


def weight_names(estimator: Any) -> list[str]:
    """The keywords under which ``fit`` takes row weights; none if the predictor takes none."""
    if is_search(estimator):
        return weight_names(estimator.estimator)
    if sets_threshold(estimator):
        return ["sample_weight"] * _routes_metadata()
    if not is_pipeline(estimator):
        taken = inspect.signature(estimator.fit).parameters.values()
        takes = any(p.name == "sample_weight" or p.kind is p.VAR_KEYWORD for p in taken)
        return ["sample_weight"] * takes
    if _routes_metadata():
        return ["sample_weight"]
    *first, (name, last) = estimator.steps
    if any(hasattr(step, "fit_resample") for _, step in first):
        return []  # the resampled rows would no longer match their weights
    own = [f"{name}__{keyword}" for keyword in weight_names(last)]
    return own and own + [f"{name}__sample_weight" for name, step in first if _weighs(step)]


def _weighs(step: Any) -> bool:
    """Whether a step before the last takes weights, as StandardScaler does."""
    return hasattr(step, "fit") and "sample_weight" in inspect.signature(step.fit).parameters


def _routes_metadata() -> bool:
    """Whether the user has asked scikit-learn to pass weights to the steps that request them."""
    from sklearn import get_config

    return bool(get_config()["enable_metadata_routing"])


def _group_splitters(estimator: Any) -> dict[str, Any]:
    return {
        name: value
        for name, value in params_of(estimator).items()
        if hasattr(value, "split") and "Group" in type(value).__name__
    }


def _set_aside(problem: Problem) -> list[Ints]:
    """The rows to fit, which hold every class, and those to watch. Groups stay whole."""
    classes = problem.y if problem.classes else None
    order = shuffle(len(problem.y), generator(problem.seed, 12), classes, problem.groups)
    kept, held = cut(order, [1 - _WATCHED, _WATCHED], problem.groups)
    lacking = ~np.isin(problem.y[held], problem.y[kept]) & bool(problem.classes)
    return [np.union1d(kept, held[lacking]), held[~lacking]]


def _as_last_step_sees(held: Matrix, estimator: Any, x: Matrix, y: Array, weights: Any) -> Matrix:
    """The held rows, through the earlier steps of a Pipeline as they are when fitted on x."""
    pipeline = next((part for part in chain(estimator) if is_pipeline(part)), None)
    if pipeline is None:
        return held
    head = clone(pipeline).set_params(**{pipeline.steps[-1][0]: "passthrough"})
    weighing = [f"{name}__sample_weight" for name, step in head.steps if _weighs(step)]
    head.fit(x.copy(), y, **{} if weights is None else dict.fromkeys(weighing, weights))
    return head.transform(held)
