"""What a user should know about their data: gaps, leaks, and what was pooled or left out."""

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np

from diagwidgets import wording
from diagwidgets.data.columns.column import Column
from diagwidgets.data.data import Data
from diagwidgets.data.encoding.encoder import Encoder
from diagwidgets.data.encoding.indicators import FEW_LEVELS
from diagwidgets.data.splitting.copies import copies
from diagwidgets.data.splitting.split import Split


def data_notes(data: Data, split: Split) -> list[str]:
    """The notes that hold whatever the model is."""
    target = data.target
    notes = [*data.table.notes, *data.notes, *target.notes]
    weighed = True if data.weights is None else data.weights > 0
    if missing := int((~target.known & weighed).sum()):
        notes.append(f"{wording.count(missing, 'row')} with no {target.name!r} left out.")
    notes += split.notes
    if data.groups is not None and data.grouped_by is None and not split.own:
        tied = any(column.kind == "text" for column in data.columns.values())
        notes += ["Rows with the same text stay on one side of the split."] * tied
    elif shared := _copied_rows(data, split):
        notes.append(
            f"The training rows also hold {wording.count(shared, 'validation or test row')}, "
            "value for value. If they are copies, scores flatter: drop them, or pass groups=."
        )
    if data.classes is not None:
        scored = np.concatenate([fold.validation for fold in split.folds])
        for part, rows in (("training", split.fitted), ("validation", scored)):
            counts = np.bincount(data.classes[rows], minlength=len(target.classes))
            if absent := [target.classes[c] for c in np.flatnonzero(counts == 0)]:
                notes.append(f"No {part} row has {target.name!r} = {wording.listing(absent)}.")
    return notes


def _copied_rows(data: Data, split: Split) -> int:
    """How many held-out rows are copies of a training row."""
    if (codes := copies(data)) is None:
        return 0
    return int(np.isin(codes[np.append(split.validation, split.test)], codes[split.train]).sum())


def column_notes(data: Data, used: Collection[Any], raw: bool) -> list[str]:
    """Why columns are left out, and how those in use were read, unless they are passed raw."""
    return [
        note
        for name, column in data.columns.items()
        if (not raw if name in used else column.kind == "id")
        for note in column.notes
    ]


def giveaway_note(data: Data, name: Any) -> str:
    """What to say of a column that gives the target away."""
    return (
        f"{name!r} alone gives {data.target.name!r} almost exactly. If it is not known when you "
        f"predict, pass ignore=[{name!r}]."
    )


def encoding_notes(encoder: Encoder, columns: Sequence[Column]) -> list[str]:
    """What the encoder made of text and dates, and what it filled, pooled or dropped."""
    used = set(encoder.sources)
    unused = [column for column in columns if column.name not in used]
    groups = [*encoder.coded, *encoder.indicators]
    marks = [(g.source, g.aspect, name) for g in groups for name in g.names]
    found = {
        "Read as free text, with a 0/1 feature for each common word: {}.": [
            name for name, words in encoder.vocabularies.items() if words
        ],
        "Gaps in {} are filled from the training rows, and marked by a 0/1 column.": [
            source for source, aspect, _ in marks if aspect == "missing"
        ],
        "Gaps in {} count as a category of their own.": [
            s for s, aspect, name in marks if aspect == "level" and name == f"{s} is missing"
        ],
        "Rare levels of {} are pooled.": [s for s, _, name in marks if name == f"{s} is rare"],
        "Not used, being the same in every training row: {}.": [
            column.name for column in unused if len(column.levels) <= FEW_LEVELS
        ],
        "Not used, having only rare levels: {}.": [
            column.name for column in unused if len(column.levels) > FEW_LEVELS
        ],
    }
    notes = [text.format(wording.listing(names, 12)) for text, names in found.items() if names]
    for name in (c.name for c in columns if c.kind == "date" and c.name in used):
        cycles = [g.aspect for g in groups if g.source == name and g.aspect != "missing"]
        notes.append(f"{name!r} holds dates, used as: {', '.join(['time', *cycles])}.")
    if encoder.degree > 1 and not encoder.numbers:
        notes.append("The degree has no effect: only dense numeric columns are raised to powers.")
    return notes
