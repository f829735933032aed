"""From a widget's arguments to the store that it follows."""

from collections.abc import Mapping, Sequence
from typing import Any

from diagwidgets import wording
from diagwidgets.diagnostics.predictions import Predictions
from diagwidgets.experiment.experiment import Experiment
from diagwidgets.experiment.store import Store, store_of


def find_store(
    widget: Any, data: Any, target: Any, settings: Mapping[str, Any], others: Sequence[str]
) -> Store[Any]:
    """The given store, that of given Predictions, or a new Experiment; with these settings.

    ``others`` names the widget's keywords that are not settings, to suggest after a misspelling.
    """
    name, shared, settings = type(widget).__name__, widget.trait_names(shared=True), dict(settings)
    store = store_of(data) if isinstance(data, Predictions) else data
    if not isinstance(store, Store):
        later = {"threshold": settings.pop("threshold")} if "threshold" in settings else {}
        store, target, settings = Experiment(data, target, **settings), None, later
    if widget.NEEDS_MODEL and not isinstance(store, Experiment):
        raise TypeError(f"{name} refits a model, so it needs data and not predictions.")
    if unknown := ["target"] * (target is not None) + [n for n in settings if n not in shared]:
        known = wording.choices(unknown[0], [*shared, *others])
        raise TypeError(f"{name} takes no {unknown[0]}= beside an Experiment. {known}")
    store.change(settings)
    return store
