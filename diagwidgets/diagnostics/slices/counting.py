"""Count the wrong and right rows under every condition and pair of conditions, and rank them.

Rows are counted by their codes, never by condition. A few columns share one code, so one
``bincount`` of two such codes gives the table of every pair of conditions between them.
"""

from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

import numpy as np

from diagwidgets.arrays import Array, Bools, Floats, Ints
from diagwidgets.data.columns.column import Column
from diagwidgets.data.splitting.shuffles import generator
from diagwidgets.diagnostics.slices.conditions import Binned, binned
from diagwidgets.progress import steps

Rule = tuple[int, ...]
"""One or two positions in ``Search.conditions``."""

_MOST_CODES = 150  # in a bundle, so that the table of two bundles fits the processor's cache
_MOST_PAIRED = 1200  # conditions; where there are more, the most telling columns are paired
_SHORTLIST = 40  # rules of each length
_ENOUGH_RIGHT = 20_000  # right rows to sample, or twice the wrong rows if that is more
_SAMPLING_STREAM = 9  # names the random stream


class _Bundle(NamedTuple):
    """Columns that share a code. ``meets`` is conditions × codes, for the conditions ``which``."""

    codes: Array
    meets: Floats
    which: Ints


class Search:
    """The conditions on some columns. Counts have a first axis of (wrong, right).

    Where right rows abound, rules are shortlisted on every wrong row and a sample of the others.
    """

    def __init__(self, columns: Iterable[Column], wrong: Bools, least: int) -> None:
        self.wrong, self.least = wrong, least
        self._binned: list[Binned] = []
        for column in steps(list(columns), "Slicing"):
            self._binned += binned(column, least)
        self.conditions = [condition for part in self._binned for condition in part.conditions]
        self.singles = len(self.conditions)
        self._homes = [(part.codes, meets) for part in self._binned for meets in part.meets]
        self._rows: dict[int, Bools] = {}
        mistakes = int(np.count_nonzero(wrong))
        share = min(max(_ENOUGH_RIGHT, 2 * mistakes) / max(len(wrong) - mistakes, 1), 1)
        sampled = generator(0, _SAMPLING_STREAM).random(len(wrong)) < share
        self._sample = np.flatnonzero(wrong | sampled)
        self._least_sampled = round(least * share)

    def rows(self, rule: Rule) -> Bools:
        """The rows that meet a rule."""
        for i in set(rule) - self._rows.keys():
            codes, meets = self._homes[i]
            self._rows[i] = meets.take(codes)
        return self._rows[rule[0]] & self._rows[rule[-1]]

    def strongest(self, left: Bools, searched: Mapping[int, int]) -> list[Rule]:
        """The likeliest rules among the rows ``left``, best first.

        ``searched`` gives the lengths to try, and how many rules of each there are to allow for.
        """
        still, least = left[self._sample], self._least_sampled
        gone, total = self._sample[~still], self._total(self._sample[still])
        found: list[tuple[float, Rule]] = []
        counts: Floats = self._all_singles - self._count_singles(gone)
        for merit, i in _shortlist(counts, total, least, searched[1]):
            found.append((merit, (i,)))
        if searched.get(2) and self._bundles:
            which = np.concatenate([bundle.which for bundle in self._bundles]).tolist()
            counts = self._all_pairs - self._count_pairs(gone) if len(gone) else self._all_pairs
            for merit, k in _shortlist(counts.reshape(2, -1), total, least, searched[2]):
                i, j = divmod(k, len(which))
                found.append((merit, (which[i], which[j])))
        return [rule for _, rule in sorted(found, key=lambda pair: -pair[0])]

    @cached_property
    def _all_singles(self) -> Floats:
        return self._count_singles(self._sample)

    @cached_property
    def _all_pairs(self) -> Floats:
        return self._count_pairs(self._sample)

    def _total(self, rows: Ints) -> Ints:
        wrong = np.count_nonzero(self.wrong[rows])
        return np.array([wrong, len(rows) - wrong])

    def _count_singles(self, rows: Ints) -> Floats:
        """2 × conditions."""
        right, counts = (~self.wrong[rows]).view(np.uint8), []
        for codes, _, meets in self._binned:
            table = np.bincount(2 * codes.take(rows) + right, minlength=2 * meets.shape[1])
            counts.append(meets @ table.reshape(-1, 2))
        return np.concatenate(counts).T.astype(float)

    def _count_pairs(self, rows: Ints) -> Floats:
        """2 × paired conditions × the same, filled above the diagonal."""
        right = (~self.wrong[rows]).astype(np.uint16)
        codes = [bundle.codes.take(rows) for bundle in self._bundles]
        ends = np.cumsum([0, *(len(bundle.which) for bundle in self._bundles)])
        counts = np.zeros((2, ends[-1], ends[-1]), dtype=np.float32)  # exact to 16 million rows
        for i, (_, first, _) in enumerate(steps(self._bundles, "Slicing")):
            size, mine = first.shape[1], slice(ends[i], ends[i + 1])
            own = right * size + codes[i]
            table = np.bincount(own, minlength=2 * size).reshape(2, 1, size)
            counts[:, mine, mine] = np.triu((first * table) @ first.T, 1)
            for j, (_, second, _) in enumerate(self._bundles[i + 1 :], i + 1):
                other = second.shape[1]
                flat = np.bincount(own * other + codes[j], minlength=2 * size * other)
                cells = flat.reshape(2, size, other).astype(np.float32)
                counts[:, mine, ends[j] : ends[j + 1]] = first @ cells @ second.T
        return counts

    @cached_property
    def _bundles(self) -> list[_Bundle]:
        sizes = np.array([len(part.conditions) for part in self._binned])
        starts = np.cumsum(sizes) - sizes
        each = strength(self._all_singles, self._total(self._sample), self._least_sampled)
        telling = np.maximum.reduceat(each, starts)
        order = np.argsort(-telling, kind="stable")
        bundles: list[_Bundle] = []
        for k in np.sort(order[np.cumsum(sizes[order]) <= _MOST_PAIRED]):
            codes, _, meets = self._binned[k]
            new = _Bundle(codes, meets.astype(np.float32), starts[k] + np.arange(sizes[k]))
            if bundles and bundles[-1].meets.shape[1] * meets.shape[1] <= _MOST_CODES:
                new = _joined(bundles.pop(), new)
            bundles.append(new)
        return bundles


def _joined(a: _Bundle, b: _Bundle) -> _Bundle:
    """One code for both, as two digits make one number."""
    first, second = a.meets.shape[1], b.meets.shape[1]
    meets = np.vstack([np.repeat(a.meets, second, axis=1), np.tile(b.meets, first)])
    return _Bundle(a.codes * second + b.codes, meets, np.append(a.which, b.which))


def _shortlist(
    counts: Floats, total: Ints, least: int, searched: int
) -> Iterator[tuple[float, int]]:
    """The strongest few that have any hope of significance, each with its merit."""
    bar = np.log(searched)
    merit = strength(counts, total, least, least_z=np.sqrt(max(bar, 1)))
    hopeful = np.flatnonzero(merit > bar)
    if len(hopeful) > _SHORTLIST:
        hopeful = np.sort(hopeful[np.argpartition(-merit[hopeful], _SHORTLIST)[:_SHORTLIST]])
    return zip((merit[hopeful] - bar).tolist(), hopeful.tolist(), strict=True)


def strength(counts: Array, total: Ints, least: int, least_z: float = 1) -> Floats:
    """The log likelihood ratio for more errors inside than outside: a quick stand-in for −log p.

    ``counts`` is (wrong, right) × rules. A rule scores 0 if it has fewer than ``least`` rows, or
    if its errors are within ``least_z`` standard deviations of what chance gives.
    """
    size, rows = counts[0] + counts[1], max(int(total.sum()), 1)
    rate, found = int(total[0]) / rows, np.zeros(len(size))
    excess = counts[0] - size * rate
    variance = size * (rows - size) * (rate * (1 - rate) / rows)
    unusual = excess**2 > float(least_z) ** 2 * variance
    likely = np.flatnonzero(unusual & (excess > 0) & (least <= size) & (size < rows))
    inside = counts[:, likely].astype(float)
    for cells in (inside, total[:, None] - inside):
        by_chance = np.outer([rate, 1 - rate], cells.sum(axis=0))
        ratio = np.maximum(cells, 1e-9) / np.maximum(by_chance, 1e-9)
        found[likely] += (cells * np.log(ratio)).sum(axis=0)
    return found
