"""A picture of a fit: a curve, a boundary, predicted against actual, or scores by class."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from contourpy import contour_generator

from diagwidgets.arrays import Floats, Ints
from diagwidgets.charts.axes import data_axis, linear_axis, named_axis, short, short_names
from diagwidgets.charts.chart import Chart, Mark, Style, strands, upright
from diagwidgets.evaluation.preview import Preview
from diagwidgets.evaluation.setup import Setup

FIT = Style("line", "ink", 2.2)
_TRAIN = Style("points", "train", 5.5, 0.75)
_VALIDATION = Style("points", "validation", 4.5, 0.55)
_GUIDE = Style("line", "muted", 1.2, dash="dotted")
_MOVING = 250  # the most training, or validation, points to draw when they move with a slider


class FitPicture(NamedTuple):
    """The chart, and the marks for one fit: ``marks(scores on the probe, rows fitted)``."""

    chart: Chart
    marks: Callable[[Floats, int], dict[str, Mark]]


def fit_picture(setup: Setup, shown: Preview, scores: Floats) -> FitPicture:
    """Choose the picture that suits the features. ``scores`` set the axes where margins need it."""
    if len(shown.axes) == 1:
        return _curve(setup, shown)
    if len(shown.axes) == 2:
        return _boundary(setup, shown)
    return (
        _by_class(setup, shown, scores)
        if setup.data.target.classes
        else _against_actual(setup, shown)
    )


def fan_mark(shown: Preview, fan: Floats) -> Mark:
    """Refits on resampled rows, as faint lines."""
    return strands(shown.grid[0][::2], fan[:30, ::2], Style("line", "muted", 1, 0.45), "refits")


def _curve(setup: Setup, shown: Preview) -> FitPicture:
    target, (grid,) = setup.data.target, shown.grid
    x, y = setup.data.columns[shown.axes[0]].values, target.y.astype(float)
    across = linear_axis(short(shown.axes[0], 36), grid[0], grid[-1])
    if not target.classes:
        up = data_axis(target.name, y[np.append(shown.train, shown.validation)], 0.15)
    elif setup.model.probabilities:
        up = linear_axis(f"probability of {short(target.positive)}", 0, 1, 0.06)
    else:
        y, up = 2 * y - 1, linear_axis(f"margin for {short(target.positive)}", -2.5, 2.5)
    marks = {
        "validation": Mark(x[shown.validation], y[shown.validation], _VALIDATION, "validation")
    }
    if setup.dataset is not None and setup.dataset.truth is not None:
        truth = setup.dataset.truth(pd.DataFrame({shown.axes[0]: grid}))
        marks["truth"] = Mark(grid, truth, Style("line", "negative", 1.8, dash="dotted"), "truth")

    def moving(scores: Floats, size: int) -> dict[str, Mark]:
        rows = shown.train[:size]
        return {
            "train": Mark(x[rows], y[rows], _TRAIN, "training"),
            "fit": Mark(grid, scores, FIT, "fit"),
        }

    return FitPicture(Chart("The fit", across, up, marks), moving)


def _boundary(setup: Setup, shown: Preview) -> FitPicture:
    classes, y, (xs, ys) = setup.data.target.classes, setup.data.target.y, shown.grid
    a, b = (setup.data.columns[name].values for name in shown.axes)
    across, up = (
        linear_axis(short(n, 36), g[0], g[-1]) for n, g in zip(shown.axes, shown.grid, strict=True)
    )

    def points(rows: Ints, part: str, size: float, opacity: float) -> dict[str, Mark]:
        marks = {}
        for c, label in enumerate(short_names(classes, 20)):
            colour = ("negative", "positive")[c] if len(classes) == 2 else f"class{c % 10}"
            own, style = rows[y[rows] == c], Style("points", colour, size, opacity)
            marks[f"{part}{c}"] = Mark(a[own], b[own], style, label * (part == "train"))
        return marks

    def moving(scores: Floats, size: int) -> dict[str, Mark]:
        if scores.ndim == 1:
            leads = [scores - setup.default_threshold]
        else:  # each class's lead over the best of the others
            leads = [
                scores[:, c] - np.delete(scores, c, axis=1).max(axis=1) for c in range(len(classes))
            ]
        pieces = [np.empty((0, 2))]
        for lead in leads:
            lines: Any = contour_generator(xs, ys, lead.reshape(len(ys), -1)).lines(0)
            pieces += [np.vstack([line, [np.nan, np.nan]]) for line in lines]
        across, up = np.concatenate(pieces).T
        return points(shown.train[:size], "train", 6, 0.85) | {
            "fit": Mark(across, up, FIT, "boundary")
        }

    marks = points(shown.validation, "validation", 3.5, 0.35)
    marks["key"] = Mark([], [], Style("points", "muted", 3.5, 0.5), "faint: validation")
    return FitPicture(Chart("The decision boundary", across, up, marks), moving)


def _parts(shown: Preview, scores: Floats, size: int) -> list[tuple[str, Ints, Floats, Style, str]]:
    """For each part: a mark's name, the rows to draw, their scores, a style and a label."""
    held, size = scores[len(shown.train) :][:_MOVING], min(size, _MOVING, len(shown.train))
    return [
        ("train", shown.train[:size], scores[:size], _TRAIN, "training"),
        ("validation", shown.validation[:_MOVING], held, _VALIDATION, "validation"),
    ]


def _against_actual(setup: Setup, shown: Preview) -> FitPicture:
    target = setup.data.target
    values = target.y[np.append(shown.train[:_MOVING], shown.validation[:_MOVING])]
    across, up = data_axis(f"actual {target.name}", values), data_axis("predicted", values, 0.12)
    ends = [across.low, across.high]

    def moving(scores: Floats, size: int) -> dict[str, Mark]:
        parts = _parts(shown, scores, size)
        return {
            name: Mark(target.y[rows], s, style, label) for name, rows, s, style, label in parts
        }

    marks = {"perfect": Mark(ends, ends, _GUIDE, "perfect")}
    return FitPicture(Chart("Predicted against actual", across, up, marks), moving)


def _by_class(setup: Setup, shown: Preview, all_scores: Floats) -> FitPicture:
    target = setup.data.target
    binary = target.task == "binary"
    label = f"score for {short(target.positive, 24)}" if binary else "score given to the true class"
    across = (
        linear_axis(label, 0, 1, 0.03)
        if setup.model.probabilities
        else data_axis(label, all_scores.ravel())
    )
    up = named_axis("", target.classes, 9)
    jitter = np.random.default_rng(0).uniform(0.04, 0.36, _MOVING)

    def moving(scores: Floats, size: int) -> dict[str, Mark]:
        marks = {}
        for name, rows, s, style, text in _parts(shown, scores, size):
            y, side = target.y[rows], 1 if name == "train" else -1
            own = s if binary else s[np.arange(len(y)), y]
            marks[name] = Mark(own, y + side * jitter[: len(y)], style, text)
        return marks

    marks = {"cut": upright(setup.default_threshold, up, _GUIDE)} if binary else {}
    return FitPicture(Chart("Scores by true class", across, up, marks), moving)
