"""Charts drawn by matplotlib: for ``dw.plot``, the report, and readers with no kernel."""

import io
import textwrap
import threading
import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator

from diagwidgets.charts.axes import short
from diagwidgets.charts.chart import COLOURS, SQUARE, Chart, Grid
from diagwidgets.charts.results import chart_of

_TEXT: dict[str, Any] = {"parse_math": False, "usetex": False, "fontsize": 9}  # "$x$" stays text
_SHADES = LinearSegmentedColormap.from_list("diagwidgets", ["white", "#8fc1e3"])
_TABLE_WIDTH = 118  # characters
_POINT = 0.75  # points in a CSS pixel
_DRAWING = threading.Lock()  # matplotlib's fonts are not safe to share between threads


class Still(Figure):
    """A figure that shows itself in a notebook, once, without pyplot."""

    def _repr_png_(self) -> bytes:
        buffer = io.BytesIO()
        with _DRAWING, warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing")
            FigureCanvasAgg(self).print_png(buffer, metadata={"Software": None})
        return buffer.getvalue()


def plot(result: Any, ax: Axes | None = None) -> Figure:
    """Draw any result with matplotlib.

    Parameters
    ----------
    result : object
        What a method of an Experiment or of Predictions returned, such as a learning curve.
    ax : matplotlib.axes.Axes, optional
        Where to draw. Default: a new figure, which shows itself in a notebook.

    Returns
    -------
    matplotlib.figure.Figure
        The figure that holds the chart.

    Examples
    --------
    >>> import diagwidgets as dw
    >>> exp = dw.Experiment(dw.datasets.noisy_curve())
    >>> figure = dw.plot(exp.sweep(degree=[1, 2, 3]))
    >>> figure.axes[0].get_title("left")
    'Error against degree'
    """
    chart = chart_of(result)
    if ax is None:
        wide = isinstance(chart, Grid) and len(chart.columns) > 8
        ax = Still(figsize=(9 if wide else 6.4, 3.8), dpi=100, layout="constrained").add_subplot()
    draw(chart, ax)
    figure: Any = ax.figure
    return figure.figure  # type: ignore[no-any-return]


def png(charts: Sequence[Chart | Grid], heading: str = "", dpi: int = 90) -> bytes:
    """Charts side by side under a sentence. Fixed margins are several times quicker than fitted."""
    lines = textwrap.wrap(heading, 128)
    top, height = 0.45 + 0.19 * len(lines), 3.5 + 0.19 * len(lines)
    figure = Still(figsize=(10, height), dpi=dpi)
    figure.text(0.01, 1 - 0.08 / height, "\n".join(lines), va="top", fontsize=10, parse_math=False)
    for i, chart in enumerate(charts):
        names = chart.rows if isinstance(chart, Grid) else chart.y.ticks.values()
        left = 0.04 + 0.0072 * max(map(len, names), default=0)
        box = (
            i / len(charts) + left,
            0.8 / height,
            1 / len(charts) - left - 0.015,
            1 - (0.8 + top) / height,
        )
        draw(chart, figure.add_axes(box), 4 if len(charts) > 2 else 6)
    return figure._repr_png_()


def draw(chart: Chart | Grid, ax: Axes, legend_columns: int = 6) -> None:
    """Draw one chart on matplotlib axes."""
    ax.set_title(chart.title, loc="left", fontweight="bold", y=1.0, **_TEXT)
    ax.tick_params(length=0)
    if isinstance(chart, Grid):
        (_draw_table if chart.shade is None else _draw_grid)(chart, ax)
        return
    handles = {}
    for mark in chart.marks.values():
        x, y, style = chart.x.clean(mark.x), chart.y.clean(mark.y), mark.style
        shared: dict[str, Any] = {"color": COLOURS[style.colour], "alpha": style.opacity}
        size = style.size * _POINT
        if style.kind == "band":
            drawn: Any = ax.fill(x, y, linewidth=0, **shared)
        elif style.kind == "points":
            marker = "s" if style.colour in SQUARE else "o"
            drawn = ax.plot(x, y, marker, markersize=size, markeredgewidth=0, **shared)
        else:
            drawn = ax.plot(x, y, linewidth=size, linestyle=style.dash, **shared)
        if mark.label and drawn:
            handles[mark.label] = drawn[0]
    for axis, side in ((chart.x, "x"), (chart.y, "y")):
        ax.set(
            **{f"{side}scale": "log" if axis.log else "linear", f"{side}lim": (axis.low, axis.high)}
        )
        line = getattr(ax, f"{side}axis")
        line.set_ticks(list(axis.ticks), list(axis.ticks.values()), **_TEXT)
        line.set_minor_locator(NullLocator())
        line.set_label_text(axis.label, **_TEXT)
    ax.grid(color="#e8e8e8", linewidth=0.6)
    ax.set_axisbelow(True)
    ax.spines[:].set_visible(False)
    if handles:
        legend = ax.legend(
            handles.values(), handles.keys(), loc="upper center", bbox_to_anchor=(0.5, -0.18),
            ncols=legend_columns, frameon=False, fontsize=8, handlelength=1.5, columnspacing=1,
            handletextpad=0.4, borderaxespad=0,
        )  # fmt: skip
        for text in legend.get_texts():
            text.set(parse_math=False, usetex=False)


def _draw_grid(grid: Grid, ax: Axes) -> None:
    assert grid.shade is not None
    ax.imshow(grid.shade, cmap=_SHADES, vmin=0, vmax=1, aspect="auto")
    small: dict[str, Any] = _TEXT | {"fontsize": 9 if len(grid.columns) <= 8 else 7}
    for (i, j), _ in np.ndenumerate(grid.shade):
        badge = grid.badges.get((i, j))
        text = grid.texts[i][j] + (f"\n{badge}" if badge else "")
        ax.text(j, i, text, ha="center", va="center", linespacing=0.95, **small)
    slanted: dict[str, Any] = {"rotation": 30, "ha": "right"} if grid.crowded else {}
    ax.set_xticks(range(len(grid.columns)), grid.columns, **small | slanted)
    ax.set_yticks(range(len(grid.rows)), grid.rows, **_TEXT)
    ax.set_xlabel(grid.column_label, **_TEXT)
    ax.set_ylabel(grid.row_label, **_TEXT)
    ax.spines[:].set_visible(False)


def _draw_table(grid: Grid, ax: Axes) -> None:
    """Plain text, in as many columns as fit."""
    lines = [["row", *grid.columns]]
    lines += [[label, *texts] for label, texts in zip(grid.rows, grid.texts, strict=True)]
    left = -_TABLE_WIDTH // 20  # where tick labels would be
    for column in zip(*lines, strict=True):
        width = min(max(map(len, column)), _TABLE_WIDTH - left)
        if width < min(max(map(len, column)), 10):
            break
        for i, text in enumerate(column):
            ax.text(left, i, short(text, width), color="#212121" if i else "#666666", **_TEXT)
        left += width + 3
    ax.set(xlim=(0, _TABLE_WIDTH), ylim=(7.5, 0))
    ax.set_axis_off()
