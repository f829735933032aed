"""What a user should know about their data: gaps, leaks, and what was pooled or left out."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from diagwidgets import wording
from diagwidgets.arrays import Array, Ints
from diagwidgets.data.columns import Column
from diagwidgets.data.data import Data
from diagwidgets.data.encoding import Encoder
from diagwidgets.data.split import Split

_SAMPLE = 5000  # training rows that the search for a leak reads


def data_notes(data: Data, split: Split) -> list[str]:
    """The notes that hold whatever the model is."""
    target = data.target
    notes = [*data.table.notes, *target.notes]
    if missing := int((~target.known).sum()):
        notes.append(f"{wording.count(missing, 'row')} with no {target.name!r} left out.")
    notes += [note for column in data.columns.values() for note in column.notes]
    notes += split.notes
    if data.groups is not None and data.grouped_by is None and not split.own:
        notes.append("Rows with the same text stay on one side of the split.")
    elif shared := _shared_rows(data, split):
        notes.append(
            f"{wording.count(shared, 'validation or test row')} also among the training rows, "
            "value for value. If they are copies, scores flatter: drop them, or pass groups=."
        )
    if data.classes is not None:
        scored = np.concatenate([fold.validation for fold in split.folds])
        for part, rows in (("training", split.fitted), ("validation", scored)):
            counts = np.bincount(data.classes[rows], minlength=len(target.classes))
            if absent := [target.classes[c] for c in np.flatnonzero(counts == 0)]:
                notes.append(f"No {part} row has {target.name!r} = {wording.listing(absent)}.")
    return notes + [
        f"{name!r} alone gives {target.name!r} almost exactly. If it is not known when you "
        f"predict, pass ignore=[{name!r}]."
        for name in giveaways(data, split.train)
    ]


def encoding_notes(encoder: Encoder, columns: Sequence[Any]) -> list[str]:
    """What the encoder filled, pooled or dropped."""
    used = set(encoder.sources)
    marked = [(group.source, name) for group in encoder.indicators for name in group.names]
    found = {
        "Gaps in {} are filled from the training rows, and marked by a 0/1 column.": [
            source for source, name in marked if name == f"{source} is missing"
        ],
        "Rare levels of {} are pooled.": [s for s, name in marked if name == f"{s} is rare"],
        "Not used, being the same in every training row: {}.": [
            c for c in columns if c not in used
        ],
    }
    return [text.format(wording.listing(names, 12)) for text, names in found.items() if names]


def giveaways(data: Data, train: Ints) -> list[Any]:
    """The columns from which alone the target can be read off, on these training rows."""
    if len(data.usable) < 2 or len(train) < 20:
        return []
    rows = train[:: max(len(train) // _SAMPLE, 1)]
    y = data.target.y[rows]
    if np.ptp(y) == 0:
        return []
    columns = [data.columns[name].take(rows) for name in data.usable]
    classify = data.classes is not None
    return [c.name for c in columns if c.kind != "text" and _gives_away(c, y, classify)]


def _gives_away(column: Column, y: Array, classify: bool) -> bool:
    """Sort the rows by the column: if neighbours then agree on the target, it is given away."""
    mixed = np.random.default_rng(0).permutation(len(y))  # so that ties hide no sorted target
    order = mixed[np.argsort(column.values[mixed], kind="stable")]
    if classify:
        chance = 1 - np.sum((np.bincount(y) / len(y)) ** 2)
        changes = np.count_nonzero(np.diff(y[order]))
        distinct = len(np.unique(column.values))
        needed = (distinct if distinct <= min(30, len(y) / 10) else len(np.unique(y))) - 1
        return bool(changes - needed <= 0.02 * chance * len(y) and changes < chance * len(y) / 2)
    ranks = pd.Series(y).rank().to_numpy()
    return bool(np.mean(np.diff(ranks[order]) ** 2) / 2 < 0.004 * ranks.var() + 0.5)


def _shared_rows(data: Data, split: Split) -> int:
    """How many held-out rows equal a training row. Each column narrows the candidates."""
    rows = np.concatenate([split.train, split.validation, split.test])
    held = np.arange(len(rows)) >= len(split.train)
    key = np.zeros(len(rows), dtype=np.int64)
    if data.table.sparse is not None:
        matrix = data.table.sparse
        values = [matrix @ np.random.default_rng(0).random(matrix.shape[1])]
    else:
        values = [data.columns[name].values for name in data.usable]
    for column in (*values, data.target.y):
        codes = pd.factorize(column[rows], use_na_sentinel=False)[0]
        key = pd.factorize(key * len(rows) + codes)[0]
        alike = np.bincount(key)[key] > 1
        rows, held, key = rows[alike], held[alike], pd.factorize(key[alike])[0]
        if len(rows) == 0:
            return 0
    return int(np.isin(key[held], key[~held]).sum())
