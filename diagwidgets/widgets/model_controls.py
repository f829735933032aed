"""The controls and tracks that change the model, for the widgets that refit it."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any

from diagwidgets import wording
from diagwidgets.arrays import Floats
from diagwidgets.diagnostics.curves.stops import stops
from diagwidgets.evaluation.metrics import available
from diagwidgets.evaluation.setup import Setup
from diagwidgets.widgets.controls import Control, choice
from diagwidgets.widgets.scene import Track

_ROLES = {"lam": "Lambda", "degree": "Degree", "width": "Width", "layers": "Layers"}


def apart_from(setup: Setup, name: str) -> Hashable:
    """What decides a reel that scrubs this setting: everything but the setting itself."""
    knob = setup.model.knobs.get(name)
    fixed = setup if knob is None else setup.changed(**{name: knob.values[0]})
    return fixed.score_key(), setup.target_error


def setting_track(
    setup: Setup,
    name: str,
    values: Sequence[Any],
    handles: Mapping[str, tuple[Floats, None]] | None = None,
) -> Track:
    """A slider over one of the model's settings."""
    label = setup.model.label(name)
    role = _ROLES[name] + (f" ({label})" if name == "lam" and label != "λ" else "")
    texts = [wording.setting(value) for value in values]
    return Track(name, role, label if name == "lam" else role, values, texts, handles=handles or {})


def model_controls(setup: Setup, but: str) -> list[Control]:
    """A list for each of the model's settings, except the one that is being scrubbed."""
    values = setup.model.parameters()
    offered = {name: stops(setup, name) for name in setup.model.knobs if name != but}
    return [
        choice(
            name,
            setup.model.label(name) if name == "lam" else _ROLES[name],
            values[name],
            options,
        )
        for name, options in offered.items()
        if len(options) > 1
    ]


def metric_control(setup: Setup) -> Control:
    """A list of the metrics that suit the task."""
    names = available(bool(setup.data.target.classes), setup.model.probabilities)
    return choice("metric", "Metric", setup.metric.name, names)
