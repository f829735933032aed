"""LambdaSlider: how flexible should the model be?"""

from collections.abc import Mapping
from typing import Any

import numpy as np
import traitlets

from diagwidgets import wording
from diagwidgets.charts.chart import CURSOR, Mark, Style, upright
from diagwidgets.charts.fits import fan_mark, fit_picture
from diagwidgets.charts.sweeps import (
    coefficient_paths,
    heat_map,
    setting_name,
    sweep_axis,
    sweep_chart,
)
from diagwidgets.diagnostics.decomposition import decompose
from diagwidgets.diagnostics.fit import UNBOUNDED
from diagwidgets.diagnostics.preview import preview
from diagwidgets.diagnostics.setup import Setup
from diagwidgets.diagnostics.sweep import Sweep, complexity, sweep
from diagwidgets.models.linear import Polynomial
from diagwidgets.progress import steps
from diagwidgets.widgets.controls import button, choice, toggle
from diagwidgets.widgets.html import render
from diagwidgets.widgets.model_controls import (
    apart_from,
    metric_control,
    model_controls,
    setting_track,
    stops,
)
from diagwidgets.widgets.scene import SCRUBBER, Frame, Key, Reel, Scene, on_panel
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

    _values: tuple[Any, ...] = ()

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
                f"{name}={value!r} does not suit {setup.model!r} on this data. Choose from {wording.listing(dict.fromkeys(allowed[name]))}."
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
        name = self._name(setup)
        key = name, apart_from(setup, name)
        if setup.model.parameters()[name] not in self._values:
            self._memo.pop("sweep", None)
        result = self._remembered(
            "sweep", key, lambda: sweep(setup, {name: stops(setup, name)}, previews=True)
        )
        self._values = result.grid[name]
        return result

    def _compose(self) -> Scene:
        setup = self._subject.setup
        name, result = self._name(setup), self._sweep(setup)
        view = self.view if self.view in _views(setup, name) else "fit"
        key = result, view, self.answers, self.log_error
        reel = self._remembered("reel", key, lambda: self._reel(result, view))
        at = result.grid[name].index(setup.model.parameters()[name])
        self._shown = result
        panels: dict[str, Any] = dict.fromkeys(("headline", "fit", "curve", SCRUBBER))
        controls = model_controls(setup, name)
        if self.answers:
            controls += [button("best", "Go to best"), button("simplest", "Go to simplest")]
        settings = {knob: setting_name(setup, knob) for knob in setup.model.knobs}
        more = [metric_control(setup)]
        more += [choice("over", "Slide", name, settings)] * (len(settings) > 1)
        more += [choice("view", "Show", view, _views(setup, name))] * (len(_views(setup, name)) > 1)
        stills = []
        if (second := _second(setup)) is not None:
            more.append(toggle("heat_map", f"Heat map of {second} × λ", self.heat_map))
            if self.heat_map:
                panels["heat"], grid = self._heat_map(setup, second)
                stills.append(grid)
        more.append(toggle("log_error", "Log error", self.log_error))
        return Scene(
            " ".join(self._sentences(result, at)).strip(),
            panels,
            reel,
            [at],
            controls,
            more,
            stills,
        )

    def _heat_map(self, setup: Setup, second: str) -> tuple[str, Any]:
        grid = {second: stops(setup, second), "lam": stops(setup, "lam")}
        key = apart_from(setup.changed(lam=1.0), second), tuple(grid.items())
        self._map = result = self._remembered("map", key, lambda: sweep(setup, grid))
        now = tuple(values.index(setup.model.parameters()[name]) for name, values in grid.items())
        drawn = heat_map(result, self.answers)
        return render("parts.grid", drawn, None if "adopt" in self._policy else "adopt", now), drawn

    def _sentences(self, result: Sweep, i: int) -> tuple[str, str, str]:
        """A verdict on one stop, its numbers, and where the best is."""
        setup, ((name, values),) = result.setup, result.grid.items()

        def at(cell: int) -> str:
            return f"{setting_name(setup, name)} = {wording.setting(values[cell])}"

        train, held = wording.number(result.train[i]), wording.number(result.validation[i])
        text = f"At {at(i)}, {setup.metric.label} is {train} on training rows and {held} on validation rows."
        if not self.answers:
            return "", text, ""
        (best,), (simplest,) = result.best_cell, result.simplest_cell
        flexible = complexity(setup, name, values)
        title = {-1: "Underfitting.", 0: "Worse than the best.", 1: "Overfitting."}[
            int(flexible[i] > flexible[best]) - int(flexible[i] < flexible[best])
        ]
        if result.shortfall[i] <= result.shortfall[best] + result.standard_error:
            title = "Best." if i == best else "As good as the best, within noise."
        error = (
            f"{wording.number(result.validation[best])} ± {wording.number(result.standard_error)}"
        )
        return title, text, f"Best: {at(best)} ({error}). Simplest within noise: {at(simplest)}."

    def _reel(self, result: Sweep, view: str) -> Reel:
        setup, ((name, values),) = result.setup, result.grid.items()
        assert result.previews is not None
        shown, at = preview(setup), sweep_axis(result)[1]
        chart, picture = (
            sweep_chart(result, self.answers, self.log_error),
            fit_picture(setup, shown, result.previews),
        )
        beside = coefficient_paths(result) if view == "coefficients" else picture.chart
        frames: dict[Key, Frame] = {}
        for i, value in enumerate(steps(values, "Refitting")):
            marks = {
                "cursor": upright(at[i], chart.y, CURSOR),
                "train_here": Mark([at[i]], [result.train[i]], Style("points", "train", 8)),
                "validation_here": Mark(
                    [at[i]], [result.validation[i]], Style("points", "validation", 6)
                ),
            }
            moving, note = picture.marks(result.previews[i], len(shown.train)), ""
            if view == "coefficients":
                moving = {"cursor": upright(at[i], beside.y, CURSOR)}
            elif view == "refits":
                split = decompose(setup.changed(**{name: value}))
                note = " · ".join(
                    f"{part} {wording.number(size)}" for part, size in split.parts.items()
                )
                moving = ({} if split.fan is None else {"fan": fan_mark(shown, split.fan)}) | moving
            frames[i,] = {
                **on_panel("curve", marks),
                **on_panel("fit", moving),
                "headline": render(
                    "parts.headline",
                    *self._sentences(result, i),
                    UNBOUNDED * bool(result.unbounded[i]),
                ),
                "curve.caption": render(
                    "parts.caption",
                    chart.title,
                    train=result.train[i],
                    validation=result.validation[i],
                ),
                "fit.caption": render("parts.caption", "Refits" if note else beside.title, note),
            }
        handle = np.asarray(chart.x.share(at)), None
        handles = {"curve": handle} | ({"fit": handle} if view == "coefficients" else {})
        return Reel(
            {"fit": beside, "curve": chart}, [setting_track(setup, name, values, handles)], frames
        )


def _views(setup: Setup, name: str) -> list[str]:
    paths = isinstance(setup.model, Polynomial) and name == "lam"
    return ["fit", *["coefficients"] * paths, *["refits"] * (setup.data.classes is None)]


def _second(setup: Setup) -> str | None:
    """The setting that the heat map crosses with λ."""
    names = [name for name in ("degree", "width") if name in setup.model.knobs]
    return next((name for name in names if len(stops(setup, name)) > 1), None)
