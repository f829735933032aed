"""Questions about an outside estimator, whatever it is nested in; and safe copies of it."""

import copy
from collections.abc import Iterator
from typing import Any

from diagwidgets.models.sklearn.libraries import library_of, name_in_use, unstated


def clone(estimator: Any) -> Any:
    """A copy that is safe to fit."""
    if library_of(estimator) == "catboost":  # scikit-learn cannot clone one with cat_features
        return type(estimator)(**estimator.get_params())
    if not hasattr(type(estimator), "__sklearn_clone__"):
        return copy.deepcopy(estimator)
    if is_pipeline(estimator):
        steps = [(name, clone(step)) for name, step in estimator.steps]
        return type(estimator)(**estimator.get_params(deep=False) | {"steps": steps})
    return estimator.__sklearn_clone__()


def thawed(estimator: Any) -> Any:
    """A clone that can learn anew: each FrozenEstimator that predicts gives way to its content."""
    if is_frozen(estimator):
        return thawed(estimator.estimator)
    made = clone(estimator)
    frozen = {path[:-2]: thawed(part) for path, part in parts_of(made) if _predicts_frozen(part)}
    return set_params(made, frozen)


def parts_of(estimator: Any) -> Iterator[tuple[str, Any]]:
    """The estimator and those inside it, each with the prefix of its parameters' names."""
    yield "", estimator
    for name, value in _stated(estimator).items():
        if hasattr(value, "get_params") and not isinstance(value, type):
            yield f"{name}__", value


def params_of(estimator: Any) -> dict[str, Any]:
    """The estimator's parameters, if it lists any, with its library's defaults filled in."""
    defaults = {
        path + name: value
        for path, part in parts_of(estimator)
        for name, value in unstated(part).items()
    }
    return _stated(estimator) | defaults


def owner_of(estimator: Any, name: str) -> Any:
    """The part that a parameter belongs to."""
    path = name.rpartition("__")[0]
    return _stated(estimator).get(path) if path else estimator


def set_params(estimator: Any, values: dict[str, Any]) -> Any:
    """The same estimator, with these parameters set."""
    for name, value in sorted(values.items(), key=lambda item: item[0].count("__")):
        path, mark, last = name.rpartition("__")
        estimator.set_params(**{path + mark + name_in_use(owner_of(estimator, name), last): value})
    return estimator


def chain(estimator: Any) -> list[Any]:
    """From the estimator inwards to the one that predicts, through Pipelines, searches and such."""
    if is_frozen(estimator) or is_search(estimator) or sets_threshold(estimator):
        return [estimator, *chain(estimator.estimator)]
    if is_pipeline(estimator):
        return [estimator, *chain(estimator.steps[-1][1])]
    return [estimator]


def offers(estimator: Any, method: str) -> bool:
    """Whether it has this method, or will once fitted, as a stack with a default top model does."""
    if hasattr(estimator, "predict"):
        return hasattr(estimator, method)
    return hasattr(type(chain(estimator)[-1]), method)


def tags_of(estimator: Any) -> Any:
    """What a scikit-learn estimator says of itself, or None."""
    return estimator.__sklearn_tags__() if hasattr(estimator, "__sklearn_tags__") else None


def is_fitted(estimator: Any) -> bool:
    """Whether it has been trained. By convention, what is learned has a name that ends in _."""
    if is_frozen(estimator) or (
        _is_a(estimator, "FixedThresholdClassifier") and is_fitted(estimator.estimator)
    ):
        return True
    if is_pipeline(estimator):
        return is_fitted(estimator.steps[-1][1])
    if hasattr(estimator, "__sklearn_is_fitted__"):
        return bool(estimator.__sklearn_is_fitted__())
    names = getattr(estimator, "__dict__", ())
    return any(name.endswith("_") and not name.startswith("__") for name in names)


def is_frozen(estimator: Any) -> bool:
    """Whether it is a FrozenEstimator, whose ``fit`` does nothing."""
    return _is_a(estimator, "FrozenEstimator")


def holds_frozen(estimator: Any) -> bool:
    """Whether it is, or is built on, a FrozenEstimator that predicts."""
    return any(_predicts_frozen(part) for _, part in parts_of(estimator))


def is_search(estimator: Any) -> bool:
    """Whether it is a search such as GridSearchCV."""
    return _is_a(estimator, "BaseSearchCV")


def sets_threshold(estimator: Any) -> bool:
    """Whether it is a FixedThresholdClassifier or a TunedThresholdClassifierCV."""
    return _is_a(estimator, "BaseThresholdClassifier")


def _predicts_frozen(estimator: Any) -> bool:
    return is_frozen(estimator) and hasattr(estimator, "predict")


def is_pipeline(estimator: Any) -> bool:
    return _is_a(estimator, "Pipeline")


def _is_a(estimator: Any, name: str) -> bool:
    """By the class's name, so that scikit-learn need not be imported."""
    return any(kind.__name__ == name for kind in type(estimator).__mro__)


def _stated(estimator: Any) -> dict[str, Any]:
    return dict(estimator.get_params()) if hasattr(estimator, "get_params") else {}
