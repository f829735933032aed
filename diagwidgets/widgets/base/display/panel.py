"""A Chart drawn by bqplot, with an HTML caption and legend."""

from typing import Any

import bqplot
import ipywidgets
import numpy as np

from diagwidgets.arrays import Floats
from diagwidgets.charts.chart import Axis, Chart, Mark, Style
from diagwidgets.html.render import colour, render
from diagwidgets.widgets.base.display.page import Text


class Panel(ipywidgets.VBox):  # type: ignore[misc]
    """Every mark is a bqplot Lines, points included: one SVG path redraws far faster than many.

    A point is a line of no length with a round or square cap. Log axes are drawn as linear
    ones, so that the scales never need replacing.
    """

    def __init__(self, name: str) -> None:
        self.scales = {side: bqplot.LinearScale(allow_padding=False) for side in "xy"}
        self.axes = {
            "x": bqplot.Axis(scale=self.scales["x"], side="bottom", label_offset="32px"),
            "y": bqplot.Axis(scale=self.scales["y"], side="left", label_offset="48px"),
        }
        self.figure = bqplot.Figure(
            axes=list(self.axes.values()),
            scale_x=self.scales["x"],
            scale_y=self.scales["y"],
            fig_margin={"top": 8, "right": 16, "bottom": 42, "left": 62},
            padding_y=0,
            display_toolbar=False,
            layout={"width": "auto", "min_width": "0"},
        )
        self.caption = Text(_dom_classes=("dw-caption",))
        self.legend = Text(_dom_classes=("dw-legend",))
        self.lines: dict[str, bqplot.Lines] = {}
        self.chart: Chart | None = None
        children = [self.caption, self.figure, self.legend]
        super().__init__(children, _dom_classes=("dw-panel", f"dw-{name}"))

    def show(self, chart: Chart) -> None:
        """Draw the chart, reusing the lines that keep their name and style."""
        old = {} if self.chart is None else self.chart.marks
        kept = {
            n: self.lines.pop(n)
            for n, m in chart.marks.items()
            if n in old and old[n].style == m.style
        }
        self.chart, spare = chart, self.lines.values()
        self._show_axis("x", chart.x)
        self._show_axis("y", chart.y)
        lines = {}
        for name, mark in chart.marks.items():
            x, y = self.coordinates(mark)
            if mark.style.kind == "points":
                x, y = (np.column_stack([np.full(len(a), np.nan), a]).ravel() for a in (x, y))
            if name in kept:
                with kept[name].hold_sync():
                    kept[name].x, kept[name].y = x, y
            lines[name] = kept.get(name) or bqplot.Lines(
                x=x, y=y, scales=self.scales, **_looks(mark.style)
            )
        self.lines, self.figure.marks = lines, list(lines.values())
        for line in spare:  # only now that they are detached
            line.close()
        self.legend.value = render("parts.legend", chart.legend)

    def coordinates(self, mark: Mark) -> tuple[Floats, Floats]:
        """A mark's points as bqplot needs them."""
        assert self.chart is not None
        x, y = self.chart.x.place(mark.x), self.chart.y.place(mark.y)
        drawn = np.flatnonzero(~np.isnan(x + y))
        if len(drawn) < 1 + (mark.style.kind != "points"):
            # bqplot needs two points even for an empty line, so put two outside the chart.
            return self.chart.x.place([np.inf] * 2), self.chart.y.place([np.inf] * 2)
        end = drawn[-1] + 1  # bqplot hangs a hidden label on the last point, which must exist
        return x[:end], np.where(np.isnan(x), np.nan, y)[:end]

    def _show_axis(self, side: str, axis: Axis) -> None:
        scale, drawn = self.scales[side], self.axes[side]
        with scale.hold_sync():
            scale.min, scale.max = axis.place([axis.low, axis.high]).tolist()
        at = axis.place(list(axis.ticks))
        # In this order, and apart: bqplot loses labels that it hears of just after their ticks.
        drawn.tick_labels = dict(zip(map(_as_javascript, at), axis.ticks.values(), strict=True))
        drawn.tick_values, drawn.label = at, axis.label


def _looks(style: Style) -> dict[str, Any]:
    shared = {"colors": [colour(style.colour)], "enable_hover": False}
    if style.kind == "band":
        filled = {
            "fill": "inside",
            "fill_colors": shared["colors"],
            "fill_opacities": [style.opacity],
        }
        return shared | filled | {"stroke_width": 0}
    return shared | {
        "stroke_width": style.size,
        "opacities": [style.opacity],
        "line_style": style.dash,
    }


def _as_javascript(value: float) -> str:
    """bqplot looks a tick's label up by JavaScript's text for its value."""
    if value == 0 or 1e-6 <= abs(value) < 1e21:
        return str(np.format_float_positional(value + 0.0, trim="-"))
    return str(np.format_float_scientific(value, trim="-", exp_digits=1))
