"""What a user should know about their data: gaps, leaks, and what was pooled or left out."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from diagwidgets import wording
from diagwidgets.data.data import Data
from diagwidgets.data.encoding import Encoder
from diagwidgets.data.leaks import copied_rows, giveaways
from diagwidgets.data.split import Split

__all__ = ["data_notes", "encoding_notes", "giveaway_note", "giveaways"]


def data_notes(data: Data, split: Split) -> list[str]:
    """The notes that hold whatever the model is."""
    target = data.target
    notes = [*data.table.notes, *data.notes, *target.notes]
    if missing := int((~target.known).sum()):
        notes.append(f"{wording.count(missing, 'row')} with no {target.name!r} left out.")
    notes += [note for column in data.columns.values() for note in column.notes]
    notes += split.notes
    if data.groups is not None and data.grouped_by is None and not split.own:
        notes.append("Rows with the same text stay on one side of the split.")
    elif shared := copied_rows(data, split):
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
    return notes


def giveaway_note(data: Data, name: Any) -> str:
    """What to say of a column that gives the target away."""
    return (
        f"{name!r} alone gives {data.target.name!r} almost exactly. If it is not known when you "
        f"predict, pass ignore=[{name!r}]."
    )


def encoding_notes(encoder: Encoder, columns: Sequence[Any]) -> list[str]:
    """What the encoder filled, pooled or dropped."""
    used = set(encoder.sources)
    marks = [(g.source, g.aspect, name) for g in encoder.indicators for name in g.names]
    found = {
        "Gaps in {} are filled from the training rows, and marked by a 0/1 column.": [
            source for source, aspect, _ in marks if aspect == "missing"
        ],
        "Gaps in {} count as a category of their own.": [
            s for s, aspect, name in marks if aspect == "level" and name == f"{s} is missing"
        ],
        "Rare levels of {} are pooled.": [s for s, _, name in marks if name == f"{s} is rare"],
        "Not used, being the same in every training row: {}.": [
            name for name in columns if name not in used
        ],
    }
    return [text.format(wording.listing(names, 12)) for text, names in found.items() if names]
