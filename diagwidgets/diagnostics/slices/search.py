"""Rules of one or two conditions under which a model errs more than chance allows.

A rule's p-value is Fisher's exact one, multiplied by the number of rules searched (Bonferroni).
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, Protocol, overload

import numpy as np
import pandas as pd

from diagwidgets import wording
from diagwidgets.arrays import Array, Bools, Floats, Ints, ReadOnly, some
from diagwidgets.data.columns.column import Column, type_column
from diagwidgets.diagnostics.slices.conditions import Condition, describe, roundest
from diagwidgets.diagnostics.slices.counting import Rule, Search, strength
from diagwidgets.diagnostics.slices.fisher import log_p_value
from diagwidgets.evaluation.metrics import METRICS, Metric
from diagwidgets.models.tuning import checked_count

ALPHA = 0.05
LEAST_LIFT = 1.5  # times the error elsewhere: on many rows, a smaller rise is real but trivial
LEAST_SHARE = 0.02  # of all error
_LEAST_ROWS = 5  # in a slice
_MOST_PARTS = 500  # a slice holds at least 1/500 of the rows
_MOST_CUTS = 2000  # tried among the wrong rows, and as many among the right ones


@dataclass(frozen=True, eq=False, repr=False)
class Slice(ReadOnly):
    """Rows where the model does badly: one item of ``Slices``.

    Attributes
    ----------
    rule : str
        The one or two conditions that the rows meet.
    positions : ndarray of int
        The rows, by position among the predictions as given.
    error : float
        The share of them that are wrong; for regression, their mean squared error.
    rest_error : float
        The same for all other rows.
    share : float
        Their share of all error.
    p_value : float
        The chance of so strong a rule among all those searched, if errors fell at random.
    value, rest_value : float
        The Experiment's metric on these rows, and on all others. R² is against the variance of
        all rows, so that the two compare. Without an Experiment, they repeat the errors.
    large_targets : bool
        Whether the misses are larger only as the targets are, so that a log target may help.
    """

    rule: str
    positions: Ints
    error: float
    rest_error: float
    share: float
    p_value: float
    metric: Metric
    value: float
    rest_value: float
    large_targets: bool

    @property
    def figures(self) -> dict[str, tuple[str, str]]:
        """What to print for these rows and for the rest, by its name."""
        both, errors = (self.value, self.rest_value), (self.error, self.rest_error)
        figures = {self.metric.label: (wording.number(both[0]), wording.number(both[1]))}
        if self.metric.classification:
            wrong = {"wrong": (wording.percent(errors[0]), wording.percent(errors[1]))}
            return wrong if self.metric.name == "misclassification" else wrong | figures
        if self.metric.from_mse is not None and self.metric.name != "rmse":
            here, rest = (wording.number(error**0.5) for error in errors)
            figures["typical miss"] = here, rest
        return figures

    @property
    def hint(self) -> str:
        """What to make of a slice that only holds large targets; else nothing."""
        text = "These rows only have large targets, and in percent are no worse: try a log target."
        return text * self.large_targets

    def __repr__(self) -> str:
        figures = (f"{name} {a} against {b} elsewhere" for name, (a, b) in self.figures.items())
        text = (
            f"{self.rule}: {wording.count(len(self.positions), 'row')}, {', '.join(figures)}, "
            f"{wording.percent(self.share)} of all error"
        )
        return f"{text}. {self.hint}" if self.hint else text


@dataclass(frozen=True, repr=False)
class Slices(Sequence[Slice]):
    """The slices found, strongest first; empty when errors look random.

    Attributes
    ----------
    searched : int
        The number of rules tried, which each p-value allows for.

    Examples
    --------
    >>> ages = list(range(100))
    >>> said = [int(age >= 80) for age in ages]  # the truth is 0, so these are the mistakes
    >>> p = dw.Predictions([0] * 100, said, {"age": ages}, task="binary")
    >>> [(found.rule, found.error, found.rest_error) for found in p.slices()]
    [('age ≥ 80', 1.0, 0.0)]
    """

    items: tuple[Slice, ...]
    searched: int

    @overload
    def __getitem__(self, key: int) -> Slice: ...
    @overload
    def __getitem__(self, key: slice) -> Sequence[Slice]: ...
    def __getitem__(self, key: int | slice) -> Slice | Sequence[Slice]:
        return self.items[key]

    def __len__(self) -> int:
        return len(self.items)

    def to_frame(self) -> pd.DataFrame:
        """One row per slice.

        Returns
        -------
        DataFrame
            ``rule``, ``rows``, ``error``, ``rest_error``, ``share``, ``p_value``, ``value`` and
            ``rest_value``.

        Examples
        --------
        >>> ages = list(range(100))
        >>> said = [int(age >= 80) for age in ages]  # the truth is 0, so these are the mistakes
        >>> p = dw.Predictions([0] * 100, said, {"age": ages}, task="binary")
        >>> p.slices().to_frame()["rows"].tolist()
        [20]
        """
        names = ["error", "rest_error", "share", "p_value", "value", "rest_value"]
        rows = [(s.rule, len(s.positions), *(getattr(s, name) for name in names)) for s in self]
        return pd.DataFrame(rows, columns=["rule", "rows", *names])

    def __repr__(self) -> str:
        if not self.searched:
            return "No slice: there are too few rows, or no columns, to search."
        rules = wording.count(self.searched, "rule")
        nothing = f"No slice: of {rules} tried, none has clearly more errors than the rest."
        return "\n".join(map(repr, self.items)) or nothing


class Judged(Protocol):
    """Rows that are each right or wrong: what the search reads of ``Predictions``."""

    @property
    def task(self) -> str: ...
    @property
    def classes(self) -> tuple[Any, ...]: ...
    @property
    def y_true(self) -> Array: ...
    @property
    def scores(self) -> Floats: ...
    @property
    def threshold(self) -> float: ...
    @property
    def metric(self) -> Metric | None: ...
    @property
    def log_target(self) -> bool: ...
    @property
    def loss(self) -> Floats: ...
    @property
    def wrong(self) -> Bools: ...
    @property
    def weights(self) -> Floats | None: ...
    @property
    def groups(self) -> Ints | None: ...
    @property
    def kept(self) -> Ints | None: ...
    @property
    def rows(self) -> pd.DataFrame | None: ...
    @property
    def columns(self) -> Mapping[Any, Column]: ...
    def __len__(self) -> int: ...


def find_slices(p: Judged, most: int) -> Slices:
    """Search the columns and, apart from them, the true classes.

    A class is never paired with a column: "true class = 1 and x is low" only restates the
    model's boundary, and would be found for every model.
    """
    most, wrong = checked_count(most, "most", 1000), p.wrong
    least = max(_LEAST_ROWS, len(p) // _MOST_PARTS)
    classes = [class_column(p)] if p.classes else []
    by_column, by_class = Search(_columns(p), wrong, least), Search(classes, wrong, least)
    # The number of rules of each length. Half of α goes to single conditions and half to pairs.
    searched = {1: by_column.singles + by_class.singles}
    searched[2] = by_column.singles * (by_column.singles - 1) // 2
    found = [
        *islice(_one_by_one(p, by_column, searched), most),
        *islice(_one_by_one(p, by_class, {1: searched[1]}), most),
    ]
    found.sort(key=lambda pair: pair[0])
    return Slices(tuple(made for _, made in found[:most]), sum(searched.values()))


def class_column(p: Judged) -> Column:
    """Each row's true class, under a name that none of the user's columns has."""
    taken = p.rows is not None and "true class" in p.rows
    name = "target's true class" if taken else "true class"
    return Column(name, "category", p.y_true.astype(int), p.classes)


def _columns(p: Judged) -> Iterator[Column]:
    """The columns to search. Text with two values keeps its spelling: "term = 60 months"."""
    rows = pd.DataFrame() if p.rows is None else p.rows
    strings = {name for name, dtype in rows.dtypes.items() if dtype.kind == "O"}
    for name, column in p.columns.items():
        spelled = column.kind == "number" and name in strings and rows[name].nunique() == 2
        spelled = spelled and pd.Series(column.values).nunique() == 2  # neither is "n/a"
        yield type_column(rows[name], "category") if spelled else column


def _one_by_one(
    p: Judged, search: Search, searched: dict[int, int]
) -> Iterator[tuple[float, Slice]]:
    """Take the strongest rule, set its rows aside, and search again: no slice repeats another."""
    left, loss = np.ones(len(p), dtype=bool), p.loss
    weights = np.ones(len(p)) if p.weights is None else p.weights
    weighted = loss * weights
    groups = None if p.groups is None else np.unique(p.groups, return_inverse=True)[1]

    def error(rows: Bools) -> float:
        return float(weighted @ rows / max(weights @ rows, 1e-300))

    def share(rows: Bools) -> float:
        return float(weighted @ rows / weighted.sum())

    def log_p(rule: Rule, among: Bools) -> float:
        return log_p_value(search.wrong, search.rows(rule), among, groups)

    def stands(rule: Rule) -> bool:
        """Whether the rule holds enough error, and each of its conditions is needed."""
        rows = search.rows(rule) & left
        halves = [(rule[:1], rule[1:]), (rule[1:], rule[:1])] if len(rule) == 2 else []
        bar = np.log(ALPHA / search.singles)
        return (
            share(rows) >= LEAST_SHARE
            and error(rows) >= LEAST_LIFT * error(left & ~rows)
            and all(log_p(a, left & search.rows(b)) < bar for a, b in halves)
        )

    while search.singles and search.wrong[left].any():
        rules = search.strongest(left, searched)
        ranked = ((log_p(r, left) + np.log(2 * searched[len(r)]), r) for r in rules)
        best = next(((lp, r) for lp, r in ranked if lp < np.log(ALPHA) and stands(r)), None)
        if best is None:
            return
        rule, rows = _sharpened(search, best[1], left)
        left &= ~rows
        positions = np.flatnonzero(rows) if p.kept is None else p.kept[rows]
        numbers = error(rows), error(~rows), share(rows), float(np.exp(best[0]))
        # The rule was tested without the earlier slices' rows. It must stand out with them too.
        if numbers[0] > numbers[1]:
            metric = p.metric or METRICS["misclassification" if p.classes else "mse"]
            values = _in_metric(p, metric, rows), _in_metric(p, metric, ~rows)
            large = not p.classes and not p.log_target and _only_large(p, rows)
            yield best[0], Slice(describe(rule), positions, *numbers, metric, *values, large)


def _in_metric(p: Judged, metric: Metric, rows: Bools) -> float:
    chosen = np.flatnonzero(rows)
    weights = some(p.weights, chosen)
    if metric.from_mse is not None:
        variance = np.cov(p.y_true, aweights=p.weights, ddof=0)
        return float(metric.from_mse(np.average(p.loss[chosen], weights=weights), variance))
    try:
        return float(metric(p.y_true[chosen], p.scores[chosen], p.threshold, weights))
    except ValueError:  # a user's metric may refuse rows that are all of one class
        return np.nan


def _only_large(p: Judged, rows: Bools) -> bool:
    """Whether these rows have larger targets than the rest, and misses no larger in proportion."""
    weights = np.ones(len(p)) if p.weights is None else p.weights
    (size, loss), (rest_size, rest_loss) = (
        np.average([p.y_true[part] ** 2, p.loss[part]], 1, weights[part]) for part in (rows, ~rows)
    )
    larger = p.y_true.min() >= 0 and size > LEAST_LIFT * rest_size
    return bool(larger and loss * rest_size < LEAST_LIFT * rest_loss * size)


def _sharpened(search: Search, rule: Rule, left: Bools) -> tuple[list[Condition], Bools]:
    """Move each cut from the search's coarse grid to where the errors really begin."""
    parts = [search.conditions[part] for part in rule]
    rows = [search.rows((part,)) for part in rule]
    for k, part in enumerate(parts):
        if part.cut is not None:
            others = np.logical_and.reduce([left, *rows[:k], *rows[k + 1 :]])
            cut = _best_cut(part, search, others, left)
            parts[k], rows[k] = replace(part, cut=cut), part.beyond(cut)
    return parts, np.logical_and.reduce(rows)


def _best_cut(part: Condition, search: Search, others: Bools, left: Bools) -> float:
    """Of the cuts that best separate wrong rows from right, the one with the fewest digits."""
    values, wrong = part.column.values, search.wrong
    others = others & ~np.isnan(values)
    ordered = [np.sort(np.compress(others & side, values)) for side in (wrong, ~wrong)]
    cuts = np.concatenate([side[:: len(side) // _MOST_CUTS + 1] for side in ordered])
    cuts = np.unique(np.ceil(cuts) if part.column.kind == "date" else cuts)
    counts = np.array([np.searchsorted(side, cuts) for side in ordered])
    if part.words == "≥":
        counts = np.array([[len(side)] for side in ordered]) - counts
    total = np.array([np.count_nonzero(left & side) for side in (wrong, ~wrong)])
    strengths = strength(counts, total, search.least)
    best = int(strengths.argmax())
    if best == 0 or strengths[best] == 0:
        return float(part.cut or 0)
    weaker = np.flatnonzero(strengths < strengths[best] - 1)
    first = int(weaker[weaker < best].max(initial=0)) + 1
    last = weaker[weaker > best].min(initial=len(cuts)) - 1
    # Any cut above one value and up to the next selects the same rows; keep integers whole.
    whole = not np.any(cuts % 1)
    return roundest(
        cuts[first - 1] + 1 if whole else np.nextafter(cuts[first - 1], np.inf), cuts[last]
    )
