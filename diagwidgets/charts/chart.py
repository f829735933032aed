"""The description of a chart: plain data that either renderer can draw."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from diagwidgets.arrays import Floats

# Okabe and Ito's colour-blind-safe palette, then Tol's for further classes.
COLOURS = {
    "train": "#0072b2",
    "validation": "#d55e00",
    "positive": "#aa3377",
    "negative": "#009e73",
    "ink": "#212121",
    "muted": "#767676",
    "overfit": "#e69f00",
    "underfit": "#56b4e9",
}
_CLASSES = "#009e73 #aa3377 #e69f00 #56b4e9 #7766cc #999933 #cc6677 #44aa99 #996644 #888888"
COLOURS |= {f"class{i}": colour for i, colour in enumerate(_CLASSES.split())}
SQUARE = ("validation", "negative")  # drawn as squares, so that they differ in shape as well


@dataclass(frozen=True)
class Style:
    """How a mark looks. ``size`` is a line's width or a point's diameter, in pixels."""

    kind: str  # "line", "band" (a filled outline) or "points"
    colour: str
    size: float = 2.0
    opacity: float = 1.0
    dash: str = "solid"  # or "dashed", "dotted"


@dataclass(frozen=True, eq=False)
class Mark:
    """Points in the data's units. NaN breaks a line. A label puts it in the legend."""

    x: Any
    y: Any
    style: Style
    label: str = ""


@dataclass(frozen=True)
class Axis:
    """Fixed limits, and the text of every tick."""

    label: str
    low: float
    high: float
    ticks: Mapping[float, str]
    log: bool = False

    def clean(self, values: Any) -> Floats:
        """Values that are safe to draw: far-off ones, ∞ and 0 on a log scale are pulled in."""
        low, high, reach = self.low, self.high, 20 * (self.high - self.low)
        limits = (low / 1e3, high * 1e3) if self.log else (low - reach, high + reach)
        return np.asarray(values, dtype=np.float64).clip(*limits)

    def place(self, values: Any) -> Floats:
        """Cleaned values on a linear scale."""
        return np.log10(self.clean(values)) if self.log else self.clean(values)

    def share(self, values: Any) -> Floats:
        """How far along the axis each value is, from 0 to 1."""
        low, high = self.place([self.low, self.high])
        return np.asarray((self.place(values) - low) / (high - low))


@dataclass(frozen=True, eq=False)
class Chart:
    """Marks by name, drawn in order."""

    title: str
    x: Axis
    y: Axis
    marks: Mapping[str, Mark] = field(default_factory=dict)

    def with_marks(self, marks: Mapping[str, Mark]) -> "Chart":
        """The chart with these marks replaced or added."""
        return replace(self, marks={**self.marks, **marks})

    @property
    def legend(self) -> list[Mark]:
        """One mark for each label."""
        return list({mark.label: mark for mark in self.marks.values() if mark.label}.values())


@dataclass(frozen=True, eq=False)
class Grid:
    """A table of texts, shaded from 0 to 1: a heat map or a confusion matrix."""

    title: str
    rows: Sequence[str]
    columns: Sequence[str]
    texts: Sequence[Sequence[str]]
    shade: Floats | None = None
    row_label: str = ""
    column_label: str = ""
    badges: Mapping[tuple[int, ...], str] = field(default_factory=dict)  # such as "best"

    @property
    def crowded(self) -> bool:
        """Whether the columns' names are too long to stand side by side."""
        longest = max(map(len, self.columns), default=0)
        return longest > 5 and longest * len(self.columns) > 40 and self.rows == self.columns


def band(x: Any, low: Any, high: Any, colour: str, opacity: float = 0.15, label: str = "") -> Mark:
    """The area between two curves."""
    x, low, high = np.broadcast_arrays(x, low, high)
    drawn = ~np.isnan(low + high)
    x, low, high = x[drawn], low[drawn], high[drawn]
    style = Style("band", colour, opacity=opacity)
    return Mark(np.append(x, x[::-1]), np.append(low, high[::-1]), style, label)


def strands(x: Any, ys: Floats, style: Style, label: str = "") -> Mark:
    """Many lines over the same x (ys is lines × points), as one mark."""
    gap = np.full((len(ys), 1), np.nan)
    return Mark(np.tile(np.append(x, np.nan), len(ys)), np.hstack([ys, gap]).ravel(), style, label)


def upright(at: float, y: Axis, style: Style, label: str = "") -> Mark:
    """A vertical line across the chart."""
    return Mark([at, at], [y.low, y.high], style, label)


def cursor_marks(chart: Chart, at: float, train: float, validation: float) -> dict[str, Mark]:
    """Where the slider is on a chart of both errors."""
    return {
        "cursor": upright(at, chart.y, CURSOR),
        "train_here": Mark([at], [train], Style("points", "train", 8)),
        "validation_here": Mark([at], [validation], Style("points", "validation", 6.5)),
    }


CURSOR = Style("line", "ink", 1.0, 0.55)
TRAIN = Style("line", "train", 2.2, dash="dashed")
VALIDATION = Style("line", "validation", 2.4)
