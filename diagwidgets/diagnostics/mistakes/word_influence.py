"""Which words pushed a score: delete each in turn, and see how far the score moves."""

from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from diagwidgets.arrays import Floats, Ints
from diagwidgets.data.encoding.text import TOKEN
from diagwidgets.evaluation.setup import Setup
from diagwidgets.export.fit import fit

LENGTH = 1200  # characters of a text that are examined
_TRIED = 60  # distinct words of each text
_MARKED = 4


def pushing_words(
    setup: Setup, column: Any, rows: Ints, actual: Ints, predicted: Ints
) -> list[dict[str, float]]:
    """For each row, its most telling words: positive if they push towards the wrong answer."""
    texts = [text[:LENGTH] for text in setup.data.columns[column].values[rows]]
    words = [list(dict.fromkeys(TOKEN.findall(text.lower())))[:_TRIED] for text in texts]
    variants = []
    for text, tried in zip(texts, words, strict=True):
        pieces = split_words(text)
        keys = [piece.lower() for piece in pieces]
        variants.append(text)
        variants += [
            "".join(p for p, key in zip(pieces, keys, strict=True) if key != word) for word in tried
        ]
    counts = [len(tried) + 1 for tried in words]
    frame = setup.data.table.frame.iloc[np.repeat(rows, counts)].copy()
    frame[column] = pd.array(variants, dtype=object)
    scores = fit(setup).predict(frame)
    found = []
    for i, own in enumerate(np.split(scores, np.cumsum(counts)[:-1])):
        lean = _lean(setup, own, actual[i], predicted[i])
        push = lean[0] - lean[1:]
        strongest = np.argsort(-np.abs(push), kind="stable")[:_MARKED]
        least = max(0.35 * np.abs(push).max(initial=0), 1e-9)
        found.append({words[i][j]: float(push[j]) for j in strongest if abs(push[j]) >= least})
    return found


def split_words(text: str) -> list[str]:
    """The text as alternating gaps and words, which join up to the text again."""
    edges = [0, *(edge for match in TOKEN.finditer(text) for edge in match.span()), len(text)]
    return [text[a:b] for a, b in pairwise(edges)]


def _lean(setup: Setup, scores: Floats, actual: Any, predicted: Any) -> Floats:
    """How far each score is on the wrong side, in log odds where there are probabilities."""
    if not setup.data.target.classes:
        return np.asarray(scores * np.sign(predicted - actual))
    if setup.model.probabilities:
        scores = np.clip(scores, 1e-12, 1 - 1e-12)
        scores = np.log(scores) - (np.log1p(-scores) if scores.ndim == 1 else 0)
    if scores.ndim == 1:
        return np.asarray(scores * (1 - 2 * actual))
    return np.asarray(np.delete(scores, actual, axis=1).max(axis=1) - scores[:, actual])
