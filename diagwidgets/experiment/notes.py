"""What was inferred, dropped or looks wrong, for the settings in force."""

from typing import Any

from diagwidgets.data.notes import column_notes, data_notes, encoding_notes, giveaway_note
from diagwidgets.data.splitting.leaks import giveaways
from diagwidgets.evaluation import matrices
from diagwidgets.evaluation.setup import Setup, cached


def notes_on(setup: Setup) -> list[str]:
    """The notes on the data, then those on the columns in use and on the model."""
    general, suspects = _whatever_the_settings(setup)
    used = matrices.raw_columns(setup) if setup.raw else setup.columns
    found = [giveaway_note(setup.data, name) for name in suspects if name in used]
    found += column_notes(setup.data, set(used), setup.raw)
    if not setup.raw:
        encoder = matrices.encoder(setup, matrices.final_fold(setup))
        found += encoding_notes(encoder, [setup.data.columns[name] for name in used])
    if setup.chosen_metric is None and setup.data.target.classes and not setup.model.probabilities:
        found.append("The model gives no probabilities, so the metric is misclassification.")
    return general + found


@cached(lambda setup: setup.split)
def _whatever_the_settings(setup: Setup) -> tuple[list[str], list[Any]]:
    """The notes on the data and the split, and the columns that give the target away."""
    return data_notes(setup.data, setup.split), giveaways(setup.data, setup.split.train)
