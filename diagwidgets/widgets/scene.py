"""Everything that a widget shows, as plain data."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import Any

from diagwidgets.arrays import Floats
from diagwidgets.charts.chart import Chart, Grid, Mark
from diagwidgets.widgets.controls import Control

Frame = Mapping[str, Mark | str]
"""What changes at one stop: "panel.mark" to a Mark, and "panel" or "panel.caption" to markup."""
Key = tuple[int | None, ...]
"""A stop on each track; None is any stop."""
SCRUBBER = "scrubber"  # the name under which the scrubber takes its place among the panels


@dataclass(frozen=True, eq=False)
class Track:
    """A slider or dial for the trait ``name``, with a stop at each value.

    ``handles`` gives each stop's place on a panel, as shares of its x and y axes (y may be
    None), so that dragging on that chart moves the track.
    """

    name: str
    role: str  # the accessible name
    label: str
    values: Sequence[Any]
    texts: Sequence[str]
    turns: Floats | None = None  # for a dial, how far round each stop is, from 0 to 1
    handles: Mapping[str, tuple[Floats, Floats | None]] = field(default_factory=dict)
    ends: tuple[str, str] = ("", "")


@dataclass(frozen=True, eq=False)
class Reel:
    """Charts, and the frames that move them. It is sent once, however much the user scrubs."""

    charts: Mapping[str, Chart] = field(default_factory=dict)
    tracks: Sequence[Track] = ()
    frames: Mapping[Key, Frame] = field(default_factory=dict)

    def frame(self, at: Sequence[int]) -> dict[str, Mark | str]:
        """Everything that the frames say about these stops."""
        keys = product(*((None, stop) for stop in at))
        return {slot: v for key in keys for slot, v in self.frames.get(key, {}).items()}

    def chart(self, name: str, at: Sequence[int]) -> Chart:
        """A chart as it looks at these stops."""
        slots = ((slot.split("."), v) for slot, v in self.frame(at).items() if isinstance(v, Mark))
        return self.charts[name].with_marks(
            {mark: v for (panel, mark), v in slots if panel == name}
        )


@dataclass(frozen=True, eq=False)
class Scene:
    """``panels`` is in reading order: markup, a widget, or None for a part of the reel."""

    sentences: Sequence[str]
    panels: Mapping[str, Any]
    reel: Reel = field(default_factory=Reel)
    at: Sequence[int] = ()  # the current stop on each track
    controls: Sequence[Control] = ()
    more: Sequence[Control] = ()
    stills: Sequence[Chart | Grid] = ()  # drawn in the still, after the reel's charts

    @property
    def summary(self) -> str:
        """The sentences, as one line."""
        return " ".join(" ".join(self.sentences).split())


def on_panel(panel: str, marks: Mapping[str, Mark]) -> dict[str, Mark | str]:
    """Marks as the slots of a frame."""
    return {f"{panel}.{name}": mark for name, mark in marks.items()}
