"""A category with very many levels, as each level's mean target."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from diagwidgets.arrays import Floats, Ints
from diagwidgets.data.splitting.shuffles import generator

_PARTS = 10


@dataclass(frozen=True, eq=False)
class LevelMeans:
    """``table`` is (levels + 1) × outputs. Its last row, 0, is for a level that is unknown."""

    table: Floats

    @classmethod
    def learn(
        cls, codes: Floats, levels: int, y: Floats, seed: int, weights: Floats | None = None
    ) -> tuple[Self, Floats]:
        """The means of y (outputs × rows), and what stands for each of these training rows.

        A row's own target must not reach its feature, or the model would learn to trust the
        feature too much. So each tenth of the rows gets the means of the other nine.
        """
        w = np.ones(len(codes)) if weights is None else weights / weights.mean()
        at, y = codes.astype(np.intp) % (levels + 1), y - (y @ w / len(w))[:, None]
        part = generator(seed, 10).permutation(len(at)) % _PARTS
        own = np.empty(y.T.shape)
        for held in (part == k for k in range(_PARTS)):
            own[held] = _shrunk_means(at[~held], levels, y[:, ~held], w[~held])[at[held]]
        return cls(_shrunk_means(at, levels, y, w)), own

    def __call__(self, codes: Floats) -> Floats:
        """rows × outputs."""
        return np.asarray(self.table[codes.astype(np.intp)])


def _shrunk_means(at: Ints, levels: int, y: Floats, w: Floats) -> Floats:
    """Each level's mean, pulled towards 0 as far as its few rows call for (empirical Bayes)."""
    counts = np.bincount(at, w, levels + 1)[:, None]
    sums = np.column_stack([np.bincount(at, output * w, levels + 1) for output in y])
    total, explained = y**2 @ w, np.sum(sums**2 / (counts + 1e-300), axis=0)
    within = (total - explained) / max(len(at) - np.count_nonzero(counts), 1)
    between = (total / max(len(at), 1) - within).clip(min=0)
    means = sums * between / (counts * between + within + 1e-300)
    means[-1] = 0
    return np.asarray(means)
