"""What LambdaSlider shows, as a function of a snapshot and its options."""

from typing import Any

from diagwidgets.charts.axes import has_log_scale
from diagwidgets.charts.chart import Grid
from diagwidgets.charts.sweeps import heat_map
from diagwidgets.diagnostics.curves.stops import stops
from diagwidgets.diagnostics.curves.sweep import Sweep, sweep
from diagwidgets.evaluation.setup import Setup
from diagwidgets.experiment.snapshot import ExperimentSnapshot
from diagwidgets.html.render import render
from diagwidgets.widgets.base.controls import button, choice, toggle
from diagwidgets.widgets.base.knobs import apart_from, knob_controls, metric_control, sliding_knob
from diagwidgets.widgets.base.view import SCRUBBER, Memo, Options, View
from diagwidgets.widgets.lambda_slider.frames import sentences, sweep_frames


def slider_view(snapshot: ExperimentSnapshot, options: Options, memo: Memo) -> View:
    """Both errors against one knob, beside the fit."""
    setup, answers = snapshot.setup, options.answers
    if (name := sliding_knob(setup, options.over)) is None:
        said = "Nothing to slide.", why_no_knob(setup)
        return View(said, {"message": render("parts.headline", *said, "", "")})
    result, views = swept(setup, name, memo), views_on_offer(setup, name)
    view = options.view if options.view in views else "fit"
    key = result, view, answers, options.log_error and has_log_scale(setup.metric)
    frames = memo.reuse("frames", key, lambda: sweep_frames(*key))
    at = result.grid[name].index(setup.model.parameters()[name])
    panels: dict[str, Any] = dict.fromkeys(("headline", "fit", "curve", SCRUBBER))
    controls = knob_controls(setup, name)
    controls += [button("best", "Go to best"), button("simplest", "Go to simplest")] * answers
    labels = {knob: setup.model.label(knob) for knob in setup.model.knobs}
    more, stills = [metric_control(setup)], []
    more += [choice("over", "Slide", name, labels)] * (len(labels) > 1)
    more += [choice("view", "Show", view, views)] * (len(views) > 1)
    if pair := heat_map_knobs(setup):
        label = "Heat map of " + " × ".join(labels[knob] for knob in pair)
        more.append(toggle("heat_map", label, options.heat_map))
        if options.heat_map:
            panels["heat"], grid = _heat_map(setup, pair, options, memo)
            stills.append(grid)
    more += [toggle("log_error", "Log error", options.log_error)] * has_log_scale(setup.metric)
    return View(sentences(result, at, answers), panels, frames, [at], controls, more, stills)


def why_no_knob(setup: Setup) -> str:
    """What to tell the user of a model that has no knob."""
    return (
        f"{setup.model!r} has no parameter that is known to regularise it. "
        "Name one: model=dw.Estimator(estimator, param=..., values=[...])."
    )


def swept(setup: Setup, name: str, memo: Memo) -> Sweep:
    """The sweep over a knob. A stop that was set from code stays while the user scrubs away."""
    key = name, apart_from(setup, name)

    def build() -> Sweep:
        return sweep(setup, {name: stops(setup, name)}, previews=True)

    result = memo.reuse("sweep", key, build)
    has_stop = setup.model.parameters()[name] in result.grid[name]
    return result if has_stop else memo.keep("sweep", build(), key)


def views_on_offer(setup: Setup, name: str | None) -> list[str]:
    """What can stand beside the curve, while this knob slides."""
    paths = setup.model.has_coefficients and name == setup.model.path_setting
    return ["fit", *["coefficients"] * paths, *["refits"] * (not setup.data.target.classes)]


def heat_map_knobs(setup: Setup) -> tuple[str, ...]:
    """Down, the next knob that offers a choice; across, the model's first. Or none."""
    names = list(setup.model.knobs)
    return next(((name, names[0]) for name in names[1:] if len(stops(setup, name)) > 1), ())


def _heat_map(
    setup: Setup, pair: tuple[str, ...], options: Options, memo: Memo
) -> tuple[str, Grid]:
    grid = {name: stops(setup, name) for name in pair}
    key = apart_from(setup, *pair), tuple(grid.items())
    drawn = heat_map(memo.reuse("map", key, lambda: sweep(setup, grid)), options.answers)
    now = tuple(values.index(setup.model.parameters()[name]) for name, values in grid.items())
    return render("parts.grid", drawn, None if "adopt" in options.policy else "adopt", now), drawn
