"""LambdaSlider: how flexible should the model be?"""

from collections.abc import Mapping
from typing import Any

import traitlets

from diagwidgets import wording
from diagwidgets.charts.sweeps import (
    heat_map,
)
from diagwidgets.diagnostics.curves.stops import stops
from diagwidgets.diagnostics.curves.sweep import Sweep, sweep
from diagwidgets.evaluation.setup import Setup
from diagwidgets.widgets.controls import button, choice, toggle
from diagwidgets.widgets.html import render
from diagwidgets.widgets.model_controls import (
    apart_from,
    metric_control,
    model_controls,
)
from diagwidgets.widgets.scene import SCRUBBER, Scene
from diagwidgets.widgets.sweep_reel import sentences, sweep_reel
from diagwidgets.widgets.widget import Widget, option, shared


class LambdaSlider(Widget):
    """Training and validation error against λ, degree or network size, beside the fit.

    Takes an Experiment, another widget, or Experiment's own arguments; and any trait by name.
    ``controls=`` lists the controls to keep, or maps names to "hidden" or "locked".
    """

    ACTIONS = ("best", "simplest", "adopt")

    lam, degree, width, layers = shared(), shared(), shared(), shared()
    """The model's settings. For an outside estimator, ``lam`` is its ``param``."""
    metric = shared()
    """The Experiment's metric."""
    over = option(traitlets.Enum(["lam", "degree", "width", "layers"], "lam"))
    """The setting that the slider moves."""
    view = option(traitlets.Enum(["fit", "coefficients", "refits"], "fit"))
    """Beside the curve: the fit, coefficient paths, or refits with their bias² and variance."""
    heat_map = option(traitlets.Bool())
    """Also show degree (or width) × λ."""
    log_error = option(traitlets.Bool())
    """A log scale for the error."""

    @property
    def result(self) -> Sweep:
        """The sweep over the slider's stops."""
        return self._sweep(self._subject.setup)

    def go_to_best(self) -> None:
        """Move to the setting with the best validation error."""
        self._subject.update(**self.result.best)

    def go_to_simplest(self) -> None:
        """Move to the simplest setting within one standard error of the best."""
        self._subject.update(**self.result.simplest)

    def _on_best(self, *_: Any) -> None:
        self._subject.update(**self._shown.best)

    def _on_simplest(self, *_: Any) -> None:
        self._subject.update(**self._shown.simplest)

    def _on_adopt(self, cell: str, _: Any) -> None:
        self._subject.update(**self._map.setting(tuple(map(int, cell.split(",")))))

    @traitlets.validate("over", "view", "heat_map")
    def _validate_suits_model(self, proposal: Mapping[str, Any]) -> Any:
        name, value, setup = proposal["trait"].name, proposal["value"], self._subject.setup
        allowed = {
            "over": list(setup.model.knobs),
            "view": _views(setup, "lam"),
            "heat_map": [False, _second(setup) is not None],
        }
        if value not in allowed[name]:
            raise ValueError(
                f"{name}={value!r} does not suit {setup.model!r} on this data. "
                f"Choose from {wording.listing(dict.fromkeys(allowed[name]))}."
            )
        return value

    def _name(self, setup: Setup) -> str:
        if not setup.model.knobs:
            raise ValueError(
                f"{setup.model!r} has no parameter that is known to regularise it. "
                "Name one: model=dw.Estimator(estimator, param=..., values=[...])."
            )
        return str(self.over) if self.over in setup.model.knobs else "lam"

    def _sweep(self, setup: Setup) -> Sweep:
        """A stop that was set from code stays while the user scrubs away from it."""
        name = self._name(setup)
        key = name, apart_from(setup, name)

        def build() -> Sweep:
            return sweep(setup, {name: stops(setup, name)}, previews=True)

        result = self._remembered("sweep", key, build)
        if setup.model.parameters()[name] not in result.grid[name]:
            self._memo["sweep"] = key, (result := build())
        return result

    def _compose(self) -> Scene:
        setup, answers = self._subject.setup, self.answers
        name, result = self._name(setup), self._sweep(setup)
        views = _views(setup, name)
        view = self.view if self.view in views else "fit"
        key = result, view, answers, self.log_error
        reel = self._remembered("reel", key, lambda: sweep_reel(*key))
        at = result.grid[name].index(setup.model.parameters()[name])
        self._shown = result
        panels: dict[str, Any] = dict.fromkeys(("headline", "fit", "curve", SCRUBBER))
        controls = model_controls(setup, name)
        controls += [button("best", "Go to best"), button("simplest", "Go to simplest")] * answers
        settings = {knob: setup.model.label(knob) for knob in setup.model.knobs}
        more, stills = [metric_control(setup)], []
        more += [choice("over", "Slide", name, settings)] * (len(settings) > 1)
        more += [choice("view", "Show", view, views)] * (len(views) > 1)
        if (second := _second(setup)) is not None:
            more.append(toggle("heat_map", f"Heat map of {second} × λ", self.heat_map))
            if self.heat_map:
                panels["heat"], grid = self._heat_map(setup, second)
                stills.append(grid)
        more.append(toggle("log_error", "Log error", self.log_error))
        return Scene(sentences(result, at, answers), panels, reel, [at], controls, more, stills)

    def _heat_map(self, setup: Setup, second: str) -> tuple[str, Any]:
        grid = {second: stops(setup, second), "lam": stops(setup, "lam")}
        key = apart_from(setup.changed(lam=1.0), second), tuple(grid.items())
        self._map = result = self._remembered("map", key, lambda: sweep(setup, grid))
        now = tuple(values.index(setup.model.parameters()[name]) for name, values in grid.items())
        drawn = heat_map(result, self.answers)
        return render("parts.grid", drawn, None if "adopt" in self._policy else "adopt", now), drawn


def _views(setup: Setup, name: str) -> list[str]:
    paths = setup.model.has_coefficients and name == "lam"
    return ["fit", *["coefficients"] * paths, *["refits"] * (not setup.data.target.classes)]


def _second(setup: Setup) -> str | None:
    """The setting that the heat map crosses with λ."""
    names = [name for name in ("degree", "width") if name in setup.model.knobs]
    return next((name for name in names if len(stops(setup, name)) > 1), None)
