"""Everything that a widget shows, as plain data."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from types import SimpleNamespace
from typing import Any, TypeVar

from diagwidgets.arrays import Floats
from diagwidgets.charts.chart import Chart, Grid, Mark
from diagwidgets.diagnostics.findings.finding import Finding
from diagwidgets.widgets.base.controls import Control

T = TypeVar("T")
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
class Frames:
    """Charts, and a frame for each stop of their sliders. They are sent once, not on each move."""

    charts: Mapping[str, Chart] = field(default_factory=dict)
    tracks: Sequence[Track] = ()
    by_stop: Mapping[Key, Frame] = field(default_factory=dict)

    def frame(self, at: Sequence[int]) -> dict[str, Mark | str]:
        """Everything that the frames say about these stops."""
        keys = product(*((None, stop) for stop in at))
        return {slot: v for key in keys for slot, v in self.by_stop.get(key, {}).items()}

    def chart(self, name: str, at: Sequence[int]) -> Chart:
        """A chart as it looks at these stops."""
        slots = ((slot.split("."), v) for slot, v in self.frame(at).items() if isinstance(v, Mark))
        return self.charts[name].with_marks(
            {mark: v for (panel, mark), v in slots if panel == name}
        )


class Options(SimpleNamespace):
    """A copy of a widget's own traits at one moment, without any leading underscores.

    It also has ``policy``, the controls that are hidden or locked; ``saving``, which is true
    for a page that will have no kernel; and ``draft``, which is true if somebody is waiting to see
    whatever is quick to compute. While a view is built, ``searched`` says whether the background
    search for findings is over, so that there is time for other slow parts.
    """


class Memo:
    """The parts that one view was made from, by name.

    The next view reuses those that still hold, and a click on the view looks up what it showed.
    Building a view writes only to its own Memo, so one that is abandoned leaves no trace.
    """

    def __init__(self, last: "Memo | None" = None) -> None:
        self._parts: dict[str, tuple[Any, Any]] = {} if last is None else dict(last._parts)

    def reuse(self, name: str, key: Any, build: Callable[[], T]) -> T:
        """The part that was made for an equal key, or else a new one."""
        last: tuple[Any, T] | None = self._parts.get(name)
        return last[1] if last is not None and last[0] == key else self.keep(name, build(), key)

    def keep(self, name: str, part: T, key: Any = None) -> T:
        """Remember a part, and return it."""
        self._parts[name] = key, part
        return part

    def last(self, name: str) -> Any:
        """The latest part of this name, or None."""
        return self._parts.get(name, (None, None))[1]


@dataclass(frozen=True, eq=False)
class View:
    """``panels`` is in reading order: markup, a widget, or None for a part of ``frames``."""

    sentences: Sequence[str]
    panels: Mapping[str, Any]
    frames: Frames = field(default_factory=Frames)
    at: Sequence[int] = ()  # the current stop on each track
    controls: Sequence[Control] = ()
    more: Sequence[Control] = ()
    stills: Sequence[Chart | Grid] = ()  # drawn in the still, after the frames' charts
    header: tuple[str, Sequence[str]] | None = None  # the title and the notes, once there is data
    source: tuple[str, str] | None = None  # which click on "Copy as code" it answers, and the code
    draft: bool = False  # whether a slow part was left out, as ``options.draft`` allows
    diagnosed: bool = False  # whether it took a verdict, so that every finding is at hand
    most_findings: int = 1  # to show above it
    findings: Sequence[Finding] = ()  # those that are shown
    memo: Memo = field(default_factory=Memo)

    @property
    def summary(self) -> str:
        """The sentences, as one line."""
        return " ".join(" ".join(self.sentences).split())


def on_panel(panel: str, marks: Mapping[str, Mark]) -> dict[str, Mark | str]:
    """Marks as the slots of a frame."""
    return {f"{panel}.{name}": mark for name, mark in marks.items()}
