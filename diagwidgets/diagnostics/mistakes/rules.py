"""Rows picked by what a person types: "age > 60 and sex = F", or just some text to find."""

import operator
import re
from typing import Any

import numpy as np
import pandas as pd

from diagwidgets.arrays import Bools

_COMPARISONS = {
    **dict.fromkeys(("<=", "≤"), operator.le),
    **dict.fromkeys((">=", "≥"), operator.ge),
    **dict.fromkeys(("!=", "≠"), operator.ne),
    **dict.fromkeys(("==", "="), operator.eq),
    "<": operator.lt,
    ">": operator.gt,
}
_CONDITION = re.compile(rf"(.+?)\s*({'|'.join(_COMPARISONS)}| contains | is missing$)\s*(.*)", re.I)


def matching(frame: pd.DataFrame, rule: str) -> Bools:
    """The rows that meet every condition. Text that is no rule is looked for in every cell."""
    names = {str(name).strip().casefold(): i for i, name in enumerate(frame.columns)}
    parts = [_CONDITION.fullmatch(part) for part in re.split(r"\s+and\s+", rule.strip())]
    conditions = [part for part in parts if part and part[1].casefold() in names]
    if len(conditions) < len(parts):
        numeric = not np.isnan(_number(rule))
        columns = [frame.index.to_series(), *(values for _, values in frame.items())]
        found = [
            (values == _number(rule)).fillna(False).to_numpy(bool)
            if values.dtype.kind in "iuf"
            else _contains(values, rule.strip())
            for values in columns
            if numeric or values.dtype.kind not in "iuf"
        ]
        return np.asarray(np.any([np.zeros(len(frame), bool), *found], axis=0))
    met = [
        _meets(frame.iloc[:, names[c[1].casefold()]], c[2].strip().lower(), c[3].strip("'\""))
        for c in conditions
    ]
    return np.asarray(np.all(met, axis=0))


def _number(text: str) -> float:
    plain = re.sub(r",(?=\d{3}\b)", "", text).replace("−", "-")
    return float(pd.to_numeric(plain, errors="coerce"))


def _each_distinct(values: pd.Series, test: Any) -> Bools:
    """Apply a test to each distinct value's text. A gap never passes."""
    codes, distinct = pd.factorize(
        values.map(str, na_action="ignore") if values.dtype == object else values
    )
    passed = [test(str(value).casefold()) for value in distinct]
    return np.asarray(np.array([*passed, False])[codes])


def _contains(values: pd.Series, text: str) -> Bools:
    wanted = text.casefold()
    return _each_distinct(values, lambda cell: wanted in cell)


def _meets(values: pd.Series, relation: str, text: str) -> Bools:
    if relation == "is missing":
        return np.asarray(values.isna())
    if relation == "contains":
        return _contains(values, text)
    compare, number = _COMPARISONS[relation], _number(text)
    if not np.isnan(number) and values.dtype.kind != "M":
        numbers = pd.to_numeric(values, errors="coerce").to_numpy(float, na_value=np.nan)
        return np.asarray(compare(numbers, number) & ~np.isnan(numbers))
    if values.dtype.kind in "iuf":
        raise ValueError(f"{values.name!r} holds numbers, so compare it with one, not {text!r}.")
    return _each_distinct(
        values, lambda cell: compare(cell.strip().removesuffix(" 00:00:00"), text.casefold())
    )
