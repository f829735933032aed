"""What is known of other libraries' parameters: which to tune, over what, and to what end."""

import math
from numbers import Integral, Real
from typing import Any

import numpy as np

from diagwidgets.models.sklearn.inspection import owner_of, params_of
from diagwidgets.models.sklearn.libraries import library_of, name_in_use, synonyms, unstated

_DECADES = tuple(float(f"{digit}e{power}") for power in range(-3, 3) for digit in (1, 3))
# The parameters that are found without help, most telling first.
_KNOWN = {
    "C": ((*_DECADES, 1e3), "low"),
    "alpha": ((1e-4, 3e-4, *_DECADES, 1e3), "high"),
    "n_neighbors": ((1, 2, 3, 5, 8, 12, 20), "high"),
    "depth": ((1, 2, 3, 4, 6, 8), "low"),  # CatBoost's trees are full, so each level doubles them
    "max_depth": ((1, 2, 3, 4, 6, 8, 12, 20), "low"),
    "max_leaf_nodes": ((2, 4, 8, 16, 32, 64, 128), "low"),
    "min_samples_leaf": ((1, 2, 5, 10, 20, 50, 100), "high"),
    "l2_regularization": ((0.0, *_DECADES[4:], 1e3), "high"),
    "reg_lambda": ((0.0, *_DECADES[4:], 1e3), "high"),
    "var_smoothing": (tuple(10.0**power for power in range(-9, 2)), "high"),
    "gamma": (_DECADES[:9], "low"),
    "degree": ((1, 2, 3, 4, 5), "low"),
}
# Those that a slider drives only when it is told to, and what is known of each.
_OTHERS: dict[str, tuple[tuple[Any, ...] | None, str]] = {
    **dict.fromkeys(("num_leaves", "max_leaves"), _KNOWN["max_leaf_nodes"]),
    **dict.fromkeys(("l2_leaf_reg", "reg_alpha"), _KNOWN["reg_lambda"]),
    **dict.fromkeys(
        ("min_child_samples", "min_data_in_leaf", "min_child_weight"), _KNOWN["min_samples_leaf"]
    ),
}
_LIMITS = ("max_depth", "max_leaves", "max_leaf_nodes")  # None, 0 or −1 lifts each of them


def known_knob(estimator: Any, name: str) -> tuple[tuple[Any, ...] | None, str | None]:
    """The values worth trying and the simpler end, each None for a parameter that is not known."""
    owner = owner_of(estimator, name)
    last = name_in_use(owner, name.rsplit("__")[-1])
    if library_of(owner) == "xgboost" and last == "gamma":  # the least gain of a split
        return _KNOWN["reg_lambda"]
    if library_of(owner) == "catboost" and last == "max_depth":
        return _KNOWN["depth"]
    if name == boosting_rounds(estimator):
        return None, "low"
    return (_OTHERS | _KNOWN).get(last, (None, None))


def true_value(estimator: Any, name: str, value: Any) -> Any:
    """What a value stands for: the library's default for None, and ∞ for "no limit"."""
    owner, last = owner_of(estimator, name), name.rsplit("__")[-1]
    if value is None and library_of(owner):
        value = unstated(type(owner)()).get(last)
    lifted = value is None or (isinstance(value, Real) and float(value) <= 0)
    return math.inf if last in _LIMITS and lifted else value


def find_param(params: dict[str, Any]) -> str | None:
    """The most telling known parameter, from a Pipeline's last step if several steps have it."""
    taken = searched(params)
    # scikit-learn marks a parameter that another has replaced, as alpha has replaced C.
    retired = {k for k, v in params.items() if isinstance(v, str) and v == "deprecated"}
    free = [name for name in reversed(params) if name not in taken | retired]
    for known in _KNOWN:
        for name in free:
            step = name.removesuffix(known)
            # In gradient boosting, alpha is a quantile and not a penalty.
            quantile = known == "alpha" and f"{step}n_estimators" in params
            if step != name and (not step or step.endswith("__")) and not quantile:
                return name
    return None


def searched(params: dict[str, Any]) -> set[str]:
    """The parameters that a search such as GridSearchCV sets itself, whatever they were."""
    found = set()
    for name, given in params.items():
        if name.endswith(("param_grid", "param_distributions")):
            step = name.rpartition("param_")[0]
            grids = [given] if isinstance(given, dict) else given
            found |= {f"{step}estimator__{key}" for grid in grids for key in grid}
    for name in list(found):  # to search over one name of a parameter is to search over all
        step, mark, last = name.rpartition("__")
        found |= {step + mark + other for other in synonyms(last)}
    return found


def for_unseen_levels(params: dict[str, Any]) -> dict[str, Any]:
    """The settings under which one-hot and ordinal encoders accept a level that is new to them."""
    found: dict[str, Any] = {}
    for name, value in params.items():
        step = name.removesuffix("handle_unknown")
        if step == name or value != "error":
            continue
        if f"{step}unknown_value" in params:
            found |= {name: "use_encoded_value", f"{step}unknown_value": -1}
        elif f"{step}drop" in params:
            found[name] = "ignore"
    return found


def boosting_rounds(estimator: Any) -> str | None:
    """The parameter that counts a boosted model's rounds: it goes with a learning rate."""
    params = params_of(estimator)
    taken = searched(params)
    for name in reversed(params):
        step, mark, last = name.rpartition("__")
        if last not in ("n_estimators", "max_iter") or not isinstance(params[name], Integral):
            continue
        owner = owner_of(estimator, name)
        boosts = library_of(owner) or isinstance(params.get(f"{step}{mark}learning_rate"), Real)
        if boosts and (own := step + mark + name_in_use(owner, last)) not in taken:
            return own
    return None


def grid_around(value: Any) -> tuple[Any, ...]:
    """A grid for a parameter that we know nothing about but its present value."""
    if isinstance(value, bool) or not isinstance(value, Real) or not float(value) > 0:
        raise ValueError(
            f"Say which values to try around {value!r}: dw.Estimator(..., values=[...])."
        )
    grid = float(value) * np.array([1 / 16, 1 / 8, 1 / 4, 1 / 2, 1, 2, 4])
    if isinstance(value, Integral):
        return tuple(sorted({max(round(v), 1) for v in grid.tolist()}))
    return tuple(v for v in grid.tolist() if v <= 1 or float(value) > 1)  # it may be a share
