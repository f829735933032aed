"""LambdaSlider's frames: what it shows at each value of one setting."""

import numpy as np

from diagwidgets import wording
from diagwidgets.charts.chart import CURSOR, cursor_marks, upright
from diagwidgets.charts.fits import fan_mark, fit_picture
from diagwidgets.charts.sweeps import coefficient_paths, sweep_axis, sweep_chart
from diagwidgets.diagnostics.curves.decomposition import decompose
from diagwidgets.diagnostics.curves.sweep import Sweep, complexity
from diagwidgets.diagnostics.phrases import beside
from diagwidgets.evaluation.fit import UNBOUNDED
from diagwidgets.evaluation.preview import preview
from diagwidgets.html.render import render
from diagwidgets.progress import steps
from diagwidgets.widgets.base.knobs import knob_track
from diagwidgets.widgets.base.view import Frame, Frames, Key, on_panel


def sentences(result: Sweep, i: int, answers: bool) -> tuple[str, str, str]:
    """A verdict on one stop, its numbers, and where the best is."""
    setup, ((name, values),) = result.setup, result.grid.items()

    def at(cell: int) -> str:
        return f"{setup.model.label(name)} = {wording.setting(values[cell])}"

    train, held = wording.number(result.train[i]), wording.number(result.validation[i])
    text = (
        f"At {at(i)}, {setup.metric.label} is {train} in training and {held} in validation"
        f"{beside(setup, result.validation[i])}."
    )
    if not answers:
        return "", text, ""
    (best,), (simplest,) = result.best_cell, result.simplest_cell
    flexible = complexity(setup, name, values)
    if result.shortfall[i] <= result.shortfall[best] + result.standard_error:
        title = f"Best {setup.model.label(name)}." if i == best else "Near the best, within noise."
    elif flexible[i] == flexible[best]:
        title = "Worse than the best."
    else:
        title = "Overfitting." if flexible[i] > flexible[best] else "Underfitting."
    # The best stop is not the best model, and the other widgets may well advise another kind.
    aside = f"Changing only {setup.model.label(name)}, the best is {wording.setting(values[best])}"
    if 0 < result.shortfall[best] < result.shortfall[i] < np.inf:
        gain = wording.percent(1 - result.shortfall[best] / result.shortfall[i])
        aside += f", with {gain} less error"
    aside += f"; the simplest within noise is {wording.setting(values[simplest])}."
    if result.shortfall[i] <= result.shortfall[best] + result.standard_error:
        aside += " Other remedies may gain more."
    return title, text, aside


def sweep_frames(result: Sweep, view: str, answers: bool, log: bool) -> Frames:
    """The error curve, and beside it the fit, the coefficients or the refits."""
    setup, ((name, values),) = result.setup, result.grid.items()
    assert result.previews is not None
    shown, at = preview(setup), sweep_axis(result)[1]
    chart, picture = sweep_chart(result, answers, log), fit_picture(setup, shown, result.previews)
    other = coefficient_paths(result) if view == "coefficients" else picture.chart
    frames: dict[Key, Frame] = {}
    for i, value in enumerate(steps(values, "Refitting")):
        moving, caption = picture.marks(result.previews[i], len(shown.train)), (other.title, "")
        if view == "coefficients":
            moving = {"cursor": upright(at[i], other.y, CURSOR)}
        elif view == "refits":
            split = decompose(setup.changed(**{name: value}))
            parts = (f"{part} {wording.number(size)}" for part, size in split.in_metric.items())
            caption = f"Refits’ {split.label}", ", ".join(parts)
            moving = ({} if split.fan is None else {"fan": fan_mark(shown, split.fan)}) | moving
        train, held, warning = result.train[i], result.validation[i], bool(result.unbounded[i])
        frames[i,] = {
            **on_panel("curve", cursor_marks(chart, at[i], train, held)),
            **on_panel("fit", moving),
            "headline": render(
                "parts.headline", *sentences(result, i, answers), UNBOUNDED * warning
            ),
            "curve.caption": render("parts.caption", chart.title, "", train, held, setup),
            "fit.caption": render("parts.caption", *caption),
        }
    handle = np.asarray(chart.x.share(at)), None
    handles = {"curve": handle} | ({"fit": handle} if view == "coefficients" else {})
    track = knob_track(setup, name, values, handles)
    return Frames({"fit": other, "curve": chart}, [track], frames)
