"""What was inferred, dropped or looks wrong, for the settings in force."""

from diagwidgets.data.notes import column_notes, data_notes, encoding_notes, giveaway_note
from diagwidgets.diagnostics.remedies.panel import suspected
from diagwidgets.evaluation import matrices
from diagwidgets.evaluation.setup import Setup, cached


def notes_on(setup: Setup) -> list[str]:
    """The notes on the data, then those on the columns in use and on the model."""
    used = matrices.raw_columns(setup) if setup.raw else setup.columns
    used = [name for name in used if name in setup.data.columns]
    alone = [s.columns[0] for s in suspected(setup) if s.exact and len(s.columns) == 1]
    found = [giveaway_note(setup.data, name) for name in alone if name in used]
    found += column_notes(setup.data, set(used), setup.raw)
    if not setup.raw:
        encoder = matrices.encoder(setup, matrices.final_fold(setup))
        found += encoding_notes(encoder, [setup.data.columns[name] for name in used])
    if setup.chosen_metric is None and setup.data.target.classes and not setup.model.probabilities:
        found.append("The model gives no probabilities, so the metric is misclassification.")
    if setup.learner.as_is:
        found.append("Your fitted model is judged as it is. Curves and remedies refit clones.")
    elif setup.model.came_fitted and not setup.unseen:
        found.append(
            "Your fitted model may have seen any of these rows, so a clone is refitted. To judge "
            "it as it is, pass rows that it has not seen as validation=."
        )
    return _whatever_the_settings(setup) + found


@cached(lambda setup: setup.split)
def _whatever_the_settings(setup: Setup) -> list[str]:
    """The notes on the data and the split."""
    return data_notes(setup.data, setup.split)
