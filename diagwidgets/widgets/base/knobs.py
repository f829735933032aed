"""The traits, controls and sliders for a model's knobs, for the widgets that refit it."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any

from diagwidgets import wording
from diagwidgets.arrays import Floats
from diagwidgets.diagnostics.curves.stops import stops
from diagwidgets.evaluation.metrics import available
from diagwidgets.evaluation.setup import Setup
from diagwidgets.widgets.base.controls import Control, choice
from diagwidgets.widgets.base.traits import Shared
from diagwidgets.widgets.base.view import Track
from diagwidgets.widgets.base.widget import Widget


class ModelWidget(Widget):
    """Each trait is the Experiment's setting, or None if the model has no such setting."""

    lam = Shared("The penalty λ. For your own estimator, its param.")
    degree = Shared("The highest power of the numeric columns.")
    knots = Shared("How many bends each numeric column may have.")
    width = Shared("The units in each of a network's hidden layers.")
    layers = Shared("How many hidden layers a network has.")
    rounds = Shared("How many rounds of boosting to run.")
    leaves = Shared("The most leaves that a tree may have.")
    learning_rate = Shared("The share of each tree's correction that boosting takes.")
    metric = Shared("The name of the Experiment's metric. Assign a name or a function.")


def sliding_knob(setup: Setup, wanted: str | None = None) -> str | None:
    """The knob that a slider moves: the wanted one if the model has it, else the model's first."""
    knobs = setup.model.knobs
    return wanted if wanted in knobs else next(iter(knobs), None)


def apart_from(setup: Setup, *names: str) -> Hashable:
    """What decides the frames of a slider over these knobs: everything but their own values."""
    fixed = setup.changed(**{name: setup.model.knobs[name].values[0] for name in names})
    return fixed.score_key(), setup.target_error


def knob_track(
    setup: Setup,
    name: str,
    values: Sequence[Any],
    handles: Mapping[str, tuple[Floats, None]] | None = None,
) -> Track:
    """A slider over one of the model's knobs."""
    role = label = _title(setup, name)
    if name == "lam":
        role = "Lambda" if label == "λ" else f"Lambda ({label})"
    texts = [wording.setting(value) for value in values]
    return Track(name, role, label, values, texts, handles=handles or {})


def knob_controls(setup: Setup, but: str | None) -> list[Control]:
    """A drop-down list for each of the model's knobs, except the one that has a slider."""
    values = setup.model.parameters()
    offered = {name: stops(setup, name) for name in setup.model.knobs if name != but}
    return [
        choice(name, _title(setup, name), values[name], options)
        for name, options in offered.items()
        if len(options) > 1
    ]


def metric_control(setup: Setup) -> Control:
    """A list of the metrics that suit the task."""
    names = available(bool(setup.data.target.classes), setup.model.probabilities)
    return choice("metric", "Metric", setup.metric.name, names)


def _title(setup: Setup, name: str) -> str:
    """A knob's label on a control. λ, and an estimator's own name for it, stay as written."""
    label = setup.model.label(name)
    return label if name == "lam" else label.replace("_", " ").capitalize()
