"""Shuffles whose every prefix is a fair sample. Splits, folds and subsets all cut them."""

import numpy as np

from diagwidgets.arrays import Ints


def generator(seed: int, *purpose: int) -> np.random.Generator:
    """A random stream of its own for each purpose, so that no call disturbs another."""
    return np.random.default_rng([seed, *purpose])


def shuffle(
    n: int, rng: np.random.Generator, classes: Ints | None = None, groups: Ints | None = None
) -> Ints:
    """An order of ``range(n)`` with each class spread evenly and each group kept together."""
    if groups is not None:
        groups = np.unique(groups, return_inverse=True)[1]
        of_group = None
        if classes is not None:  # a group counts as the rarest class that it holds
            rarity = np.argsort(np.argsort(np.bincount(classes)))[classes]
            of_group = np.full(groups.max() + 1, rarity.max())
            np.minimum.at(of_group, groups, rarity)
        place = np.argsort(shuffle(int(groups.max()) + 1, rng, of_group))
        rows = rng.permutation(n)
        return rows[np.argsort(place[groups[rows]], kind="stable")]
    rows = rng.permutation(n)
    if classes is None:
        return rows
    # The k-th of a class's c rows goes (k + ½) / c of the way along.
    counts = np.bincount(classes)
    rows = rows[np.argsort(classes[rows].astype(np.int16), kind="stable")]
    along = np.concatenate([(np.arange(c) + 0.5) / max(c, 1) for c in counts.tolist()])
    return np.asarray(rows[np.argsort(along, kind="stable")])


def one_of_each_first(order: Ints, classes: Ints) -> Ints:
    """Move each class's first row to the front, so that the smallest subset holds every class."""
    shuffled = classes[order]
    first = np.sort([np.argmax(shuffled == c) for c in np.flatnonzero(np.bincount(shuffled))])
    return np.concatenate([order[first], np.delete(order, first)])


def cut(order: Ints, shares: list[float], blocks: Ints | None = None) -> list[Ints]:
    """Cut an order into sorted parts of about these shares, never inside a block of rows.

    ``blocks`` gives each row's block (its group, or its date); a block's rows are adjacent.
    """
    n = len(order)
    ends = np.floor(np.cumsum(shares)[:-1] * n + 1e-9).astype(int)
    if blocks is not None:
        edges = np.concatenate([[0], np.flatnonzero(np.diff(blocks[order])) + 1, [n]])
        wanted = np.array(shares) > 0
        chosen = 0
        for i, end in enumerate(ends):  # the nearest edge that leaves each part a block
            latest = len(edges) - 1 - int(wanted[i + 1 :].sum())
            nearest = int(np.argmin(np.abs(edges - end)))
            chosen = max(min(max(nearest, chosen + int(wanted[i])), latest), chosen)
            ends[i] = edges[chosen]
    return [np.sort(part) for part in np.split(order, ends)]
