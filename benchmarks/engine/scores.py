"""Work on scores that are given: the best threshold, and the slice with the most errors."""

from itertools import combinations

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn import metrics

import diagwidgets as dw
from benchmarks.engine.contest import Contest, Peer, unchecked
from diagwidgets.arrays import Bools, Floats

BINS = 10


def threshold(small: bool) -> Contest:
    """An answer is the threshold with the best F1, and that F1."""
    rng, rows = np.random.default_rng(0), 10_000 if small else 1_000_000
    y = (rng.random(rows) < 0.05).astype(int)
    scores = expit(rng.normal(2.5 * y - 2))

    def ours() -> tuple[float, float]:
        best = dw.Predictions(y, scores).thresholds().best()
        return best.threshold, best.f1

    def usual() -> tuple[float, float]:
        precision, recall, thresholds = metrics.precision_recall_curve(y, scores)
        f1 = 2 * precision * recall / np.maximum(precision + recall, 1e-300)
        return thresholds[f1.argmax()], f1.max()

    def lean() -> tuple[float, float]:
        _, fp, fn, tp, thresholds = metrics.confusion_matrix_at_thresholds(y, scores)
        f1 = 2 * tp / (2 * tp + fp + fn)
        return thresholds[f1.argmax()], f1.max()

    loop = Peer("confusion_matrix_at_thresholds", unchecked(lean), 1e-12)
    title = "Best threshold among 1,000,000 scores"
    return Contest(title, 10, ours, Peer("precision_recall_curve", usual, 1e-12), [loop])


def slices(small: bool) -> Contest:
    """An answer marks the rows of the worst slice. The peers try every corner of decile grids."""
    rng, rows, columns = np.random.default_rng(0), *((20_000, 8) if small else (100_000, 20))
    x = rng.random((rows, columns))
    y = rng.integers(2, size=rows)
    flipped = rng.random(rows) < np.where((x[:, 2] > 0.7) & (x[:, 5] < 0.3), 0.5, 0.05)
    scores = np.where(y != flipped, 0.9, 0.1)

    def ours() -> Bools:
        found = dw.Predictions(y, scores, rows=pd.DataFrame(x)).slices()
        marked = np.zeros(rows, dtype=bool)
        marked[found[0].positions] = True
        return marked

    def usual() -> Bools:
        frame = pd.DataFrame(x).apply(pd.qcut, q=BINS, labels=False)
        codes = frame.to_numpy().T
        frame["wrong"] = (scores >= 0.5) != y
        tables = [
            frame.groupby([a, b])["wrong"].agg(["sum", "size"]).to_numpy(float).T
            for a, b in combinations(range(columns), 2)
        ]
        return _worst_corner(np.array(tables), codes)

    def lean() -> Bools:
        """scikit-learn has nothing for this, so the loop is numpy's."""
        edges = np.quantile(x, np.arange(1, BINS) / BINS, axis=0).T
        codes = np.array([np.searchsorted(e, column) for e, column in zip(edges, x.T, strict=True)])
        first = codes * BINS + BINS**2 * ((scores >= 0.5) != y)
        counts = [
            np.bincount(first[a] + codes[b], minlength=2 * BINS**2).reshape(2, -1)
            for a, b in combinations(range(columns), 2)
        ]
        return _worst_corner(np.array([[wrong, right + wrong] for right, wrong in counts]), codes)

    def gap(ours: Bools, theirs: Bools) -> float:
        return float((ours ^ theirs).sum() / (ours | theirs).sum())

    title = "Slices, 100,000 × 20, pairs"
    loop = Peer("bincount", lean, 0.1, gap)
    return Contest(title, 15, ours, Peer("groupby", usual, 0.1, gap), [loop])


def _worst_corner(tables: Floats, codes: Floats) -> Bools:
    """The rows with the highest z-score; ``tables`` is pairs × (errors, rows) × cells."""
    below = np.tri(BINS, dtype=bool)
    sides = np.vstack([below, ~below])  # the bins up to each cut, then those past it
    wrong, rows = np.moveaxis(sides @ tables.reshape(-1, 2, BINS, BINS) @ sides.T, 1, 0)
    excess = (wrong - rows * wrong.max() / rows.max()) / np.sqrt(np.maximum(rows, 1))
    pair, i, j = np.unravel_index(excess.argmax(), excess.shape)
    a, b = list(combinations(range(len(codes)), 2))[pair]
    return np.asarray(sides[i][codes[a]] & sides[j][codes[b]])
