"""Rules of one or two conditions under which a model errs more than chance allows.

Each condition is a row of bits, so counting a pair is an AND and a bit count. A rule's p-value
is the exact hypergeometric tail, multiplied by the number of rules searched (Bonferroni).
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, overload

import numpy as np
import pandas as pd

from diagwidgets import wording
from diagwidgets.arrays import Array, Bools, Floats, Ints, ReadOnly
from diagwidgets.data.columns import Column
from diagwidgets.diagnostics.conditions import conditions
from diagwidgets.progress import steps

if TYPE_CHECKING:
    from diagwidgets.diagnostics.predictions import Predictions

ALPHA = 0.05
_MOST_PAIRED = 700  # conditions; where there are more, the most telling are paired
_SHORTLIST = 60


@dataclass(frozen=True, eq=False, repr=False)
class Slice(ReadOnly):
    """Rows where the model does badly.

    Attributes
    ----------
    positions : the rows, by position among the predictions as given.
    error : the share of them that are wrong; for regression, their mean squared error.
    rest_error : the same for all other rows.
    share : their share of all error.
    p_value : the chance of so strong a rule among all those searched, if errors fell at random.
    """

    rule: str
    positions: Ints
    error: float
    rest_error: float
    share: float
    p_value: float
    regression: bool

    def __repr__(self) -> str:
        show = wording.number if self.regression else wording.percent
        return (
            f"{self.rule}: {wording.count(len(self.positions), 'row')}, error {show(self.error)} "
            f"against {show(self.rest_error)} elsewhere, {wording.percent(self.share)} of all error"
        )


@dataclass(frozen=True, repr=False)
class Slices(Sequence[Slice]):
    """The slices found, strongest first; empty when errors look random."""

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
        """One row per slice."""
        rows = [(s.rule, len(s.positions), s.error, s.rest_error, s.share, s.p_value) for s in self]
        return pd.DataFrame(
            rows, columns=["rule", "rows", "error", "rest_error", "share", "p_value"]
        )

    def __repr__(self) -> str:
        nothing = f"No slice: none of {wording.count(self.searched, 'rule')} has more errors than chance allows."
        return "\n".join(map(repr, self.items)) or nothing


@dataclass(frozen=True, eq=False)
class _Bits:
    """Conditions × words of bits, with the wrong rows packed apart from the right ones."""

    wrong: Array
    right: Array
    texts: list[tuple[str, str | None]]

    def rules(self, wrong: Array, right: Array, least: int) -> tuple[list[tuple[Any, ...]], int]:
        """The strongest rules among the rows set in the masks, and how many were searched.

        A rule is a tuple of (condition, holds) pairs.
        """
        a, b = self.wrong & wrong, self.right & right
        total = np.array([_count(wrong), _count(right)])
        single = np.array([_count(a), _count(b)])
        has_opposite = np.array([opposite is not None for _, opposite in self.texts])
        sides = {True: single, False: (total[:, None] - single) * has_opposite}
        found, searched = [], 0
        for holds, counts in sides.items():
            strength = _strength(counts, total, least)
            found += [(strength[i], ((i, holds),)) for i in _top(strength, _SHORTLIST // 4)]
            searched += int(np.count_nonzero(counts.sum(axis=0)))
        telling = np.maximum(*(_strength(counts, total, least) for counts in sides.values()))
        kept = np.sort(np.argsort(-telling, kind="stable")[:_MOST_PAIRED])
        a, b, (i, j) = a[kept], b[kept], np.triu_indices(len(kept), 1)
        shared = [
            [_count(bits[k] & bits[k + 1 :]) for k in steps(range(len(kept)), "Slicing")]
            for bits in (a, b)
        ]
        both, i, j = np.array([np.concatenate(counts) for counts in shared]), kept[i], kept[j]
        only_i, only_j = single[:, i] - both, single[:, j] - both
        quadrants = {
            (True, True): both,
            (True, False): only_i * has_opposite[j],
            (False, True): only_j * has_opposite[i],
            (False, False): (total[:, None] - both - only_i - only_j)
            * (has_opposite[i] & has_opposite[j]),
        }
        pairs = []
        for (first, second), counts in quadrants.items():
            strength = _strength(counts, total, least)
            pairs += [
                (strength[k], ((i[k], first), (j[k], second))) for k in _top(strength, _SHORTLIST)
            ]
        found += sorted(pairs, reverse=True)[:_SHORTLIST]
        return [rule for _, rule in found], searched

    def select(self, rule: tuple[Any, ...], wrong: Array, right: Array) -> tuple[Array, Array]:
        """Narrow the masks to the rows that meet a rule."""
        for i, holds in rule:
            wrong = wrong & (self.wrong[i] if holds else ~self.wrong[i])
            right = right & (self.right[i] if holds else ~self.right[i])
        return wrong, right


def find_slices(p: "Predictions", most: int) -> Slices:
    """Take the strongest rule, set its rows aside, and search again: no slice repeats another."""
    wrong, loss = p.wrong, p.loss
    order, split = np.argsort(~wrong, kind="stable"), int(wrong.sum())
    least = max(5, len(p) // 500)
    columns = list(p.columns.values())
    if p.classes:
        columns.append(Column("true class", "category", p.y_true.astype(int), p.classes))
    texts, packed = [], []
    for column in steps(columns, "Slicing"):
        for condition in conditions(replace(column, values=column.values[order]), least):
            texts.append((condition.text, condition.opposite))
            packed.append((_pack(condition.rows[:split]), _pack(condition.rows[split:])))
    if not texts or split in (0, len(p)):
        return Slices((), len(texts))
    bits = _Bits(np.array([a for a, _ in packed]), np.array([b for _, b in packed]), texts)
    everything = left = _pack(np.ones(split, bool)), _pack(np.ones(len(p) - split, bool))
    weights = np.ones(len(p)) if p.weights is None else p.weights

    def rows_of(masks: tuple[Array, Array]) -> Bools:
        rows = np.zeros(len(p), dtype=bool)
        rows[order] = np.concatenate([_unpack(masks[0], split), _unpack(masks[1], len(p) - split)])
        return rows

    def log_p(rule: tuple[Any, ...], among: tuple[Array, Array]) -> float:
        inside = bits.select(rule, *among)
        counts = np.array([[_count(m) for m in masks] for masks in (inside, among)], dtype=float)
        if p.groups is not None:
            counts /= _design_effect(wrong, rows_of(inside), rows_of(among), p.groups)
        return _log_tail(*counts.ravel())

    found: list[Slice] = []
    searched = 0
    while len(found) < most:
        rules, singles = bits.rules(*left, least)
        tests = {1: max(singles, 1), 2: max(singles * (singles - 1) // 2, 1)}
        searched = searched or sum(tests.values())
        # Half of α goes to single conditions and half to pairs.
        ranked = sorted((log_p(rule, left) + np.log(2 * tests[len(rule)]), rule) for rule in rules)
        for adjusted, rule in [r for r in ranked if r[0] < np.log(ALPHA)]:
            # Each half of a pair must add something to the other, allowing for the search.
            halves = [(rule[:1], rule[1:]), (rule[1:], rule[:1])] if len(rule) == 2 else []
            if all(log_p(a, bits.select(b, *left)) < np.log(ALPHA / singles) for a, b in halves):
                break
        else:
            break
        inside = bits.select(rule, *everything)
        rows, left = rows_of(inside), (left[0] & ~inside[0], left[1] & ~inside[1])
        found.append(
            Slice(
                " and ".join(str(texts[i][0 if holds else 1]) for i, holds in rule),
                np.flatnonzero(rows) if p.kept is None else p.kept[rows],
                float(np.average(loss[rows], weights=weights[rows])),
                float(np.average(loss[~rows], weights=weights[~rows])),
                float(loss[rows] @ weights[rows] / (loss @ weights)),
                float(np.exp(adjusted)),
                p.task == "regression",
            )
        )
    return Slices(tuple(found), searched)


def _pack(rows: Bools) -> Array:
    packed = np.zeros(-(-len(rows) // 64) * 8, dtype=np.uint8)
    packed[: -(-len(rows) // 8)] = np.packbits(rows)
    return packed.view(np.uint64)


def _unpack(words: Array, count: int) -> Bools:
    return np.unpackbits(words.view(np.uint8), count=count).view(bool)


def _count(words: Array) -> Any:
    return np.bitwise_count(words).sum(axis=-1, dtype=np.int32)


def _top(strength: Floats, count: int) -> Ints:
    best = (
        np.argpartition(-strength, count)[:count]
        if len(strength) > count
        else np.arange(len(strength))
    )
    return best[strength[best] > 0]


def _strength(counts: Ints, total: Ints, least: int) -> Floats:
    """The likelihood ratio for more errors inside than outside: a quick stand-in for −log p."""
    size, rate = counts.sum(axis=0), total[0] / max(total.sum(), 1)
    strength = np.zeros(len(size))
    expected = size * rate
    likely = np.flatnonzero(
        (size >= least) & (counts[0] - expected > np.sqrt(expected * (1 - rate)))
    )
    inside = counts[:, likely].astype(float)
    for cells in (inside, total[:, None] - inside):
        by_chance = np.outer([rate, 1 - rate], cells.sum(axis=0))
        strength[likely] += (
            cells * np.log(np.maximum(cells, 1e-9) / np.maximum(by_chance, 1e-9))
        ).sum(axis=0)
    return strength


def _log_tail(wrong: float, right: float, all_wrong: float, all_right: float) -> float:
    """log P(at least this many wrong rows), drawing this many rows at random from them all."""
    from scipy.special import gammaln

    def log_choose(n: float, k: Floats) -> Floats:
        return np.asarray(gammaln(n + 1) - gammaln(k + 1) - gammaln(n - k + 1))

    if wrong * all_right <= right * all_wrong:
        return 0.0
    more = np.arange(min(all_wrong - wrong, right, 30 + 10 * np.sqrt(wrong)) + 1e-9)
    terms = log_choose(all_wrong, wrong + more) + log_choose(all_right, right - more)
    return float(
        np.logaddexp.reduce(terms) - log_choose(all_wrong + all_right, np.array(wrong + right))
    )


def _design_effect(wrong: Bools, inside: Bools, among: Bools, groups: Ints) -> float:
    """How many rows make one independent observation, given how alike a group's errors are."""
    units = np.unique(groups[among], return_inverse=True)[1]
    residual = wrong[among] - wrong[among].mean()
    sizes, within = np.bincount(units), np.bincount(units, inside[among])
    pairs = np.sum(np.bincount(units, residual) ** 2) - residual @ residual
    alike = pairs / max((sizes @ (sizes - 1)) * residual.var(), 1e-12)
    return float(1 + np.clip(alike, 0, 1) * (within @ within / max(within.sum(), 1) - 1).clip(0))
