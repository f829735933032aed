"""Where LightGBM, XGBoost and CatBoost differ from scikit-learn. None of them is imported."""

import inspect
from collections.abc import Mapping
from typing import Any

# What a parameter is when it is None or left out, by each library's documentation.
_DEFAULTS: dict[str, dict[str, Any]] = {
    "xgboost": {
        "n_estimators": 100, "learning_rate": 0.3, "max_depth": 6, "max_leaves": 0,
        "min_child_weight": 1, "gamma": 0, "reg_lambda": 1, "reg_alpha": 0,
    },
    "catboost": {"iterations": 1000, "depth": 6, "l2_leaf_reg": 3, "min_data_in_leaf": 1},
}  # fmt: skip
# CatBoost refuses to be given two names of one parameter.
_SYNONYMS = (
    ("iterations", "n_estimators", "num_boost_round", "num_trees"),
    ("depth", "max_depth"),
    ("l2_leaf_reg", "reg_lambda"),
    ("learning_rate", "eta"),
    ("border_count", "max_bin"),
    ("rsm", "colsample_bylevel"),
    ("random_seed", "random_state"),
    ("od_wait", "early_stopping_rounds"),
    ("max_leaves", "num_leaves"),
    ("min_data_in_leaf", "min_child_samples"),
    ("loss_function", "objective"),
)
_STOPPING = (
    "early_stopping_rounds", "early_stopping_round", "early_stopping", "n_iter_no_change",
    "od_wait", "od_type", "use_best_model",
)  # fmt: skip


def library_of(estimator: Any) -> str | None:
    """Which of the three libraries an estimator is from, if any."""
    homes = (kind.__module__.partition(".")[0] for kind in type(estimator).__mro__)
    return next((home for home in homes if home in ("lightgbm", "xgboost", "catboost")), None)


def unstated(estimator: Any) -> dict[str, Any]:
    """The parameters that ``get_params`` omits or gives as None, with their values in effect."""
    library = library_of(estimator)
    if library not in _DEFAULTS:
        return {}
    given = {name: value for name, value in estimator.get_params().items() if value is not None}
    if given.get("booster") == "gblinear":  # it has no trees
        return {}
    found = dict(_DEFAULTS[library])
    if library == "catboost":
        found = dict.fromkeys(inspect.signature(type(estimator)).parameters) | found
        for names in _SYNONYMS:
            value = next((given[name] for name in names if name in given), found.get(names[0]))
            found |= dict.fromkeys(names, value)
    return {name: value for name, value in found.items() if name not in given}


def name_in_use(estimator: Any, name: str) -> str:
    """The name under which to set a parameter: the one that the estimator already goes by."""
    if library_of(estimator) != "catboost":
        return name
    names = synonyms(name)
    return next((other for other in names if other in estimator.get_params()), names[0])


def synonyms(name: str) -> tuple[str, ...]:
    """Every name that CatBoost has for a parameter, the usual one first."""
    return next((names for names in _SYNONYMS if name in names), (name,))


def quiet(estimator: Any) -> dict[str, Any]:
    """The settings under which it prints nothing and writes no folder, over hundreds of fits."""
    library = library_of(estimator)
    if library == "catboost":
        unset = dict.fromkeys({"verbose", "silent"} & estimator.get_params().keys())
        return unset | {"logging_level": "Silent", "allow_writing_files": False}
    if library == "lightgbm":
        return {"verbosity" if "verbosity" in estimator.get_params() else "verbose": -1}
    return {}


def stops_early(estimator: Any) -> bool:
    """Whether it is set to stop early, on rows that it must be handed."""
    if library_of(estimator) is None:
        return False
    params = estimator.get_params()
    watchers = [type(callback).__name__ for callback in params.get("callbacks") or ()]
    return any(params.get(name) for name in _STOPPING) or "EarlyStopping" in watchers


def watching(estimator: Any, x: Any, y: Any, weights: Any) -> Mapping[str, Any]:
    """The arguments of ``fit`` that hand it rows to stop early on."""
    library = library_of(estimator)
    if library == "xgboost":
        weighed = {} if weights is None else {"sample_weight_eval_set": [weights]}
        return {"eval_set": [(x, y)], "verbose": False} | weighed
    weighed = {"eval_sample_weight": [weights]} if library == "lightgbm" else {}
    return {"eval_set": [(x, y)]} | ({} if weights is None else weighed)
