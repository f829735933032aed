"""The sliders and the dial. They hold every frame, and paint the current one in the browser."""

import threading
from collections.abc import Callable, Hashable, Mapping
from typing import Any

import anywidget
import ipywidgets
import numpy as np
import traitlets

from diagwidgets.arrays import Floats
from diagwidgets.charts.chart import Mark
from diagwidgets.widgets.base.display.page import STATIC
from diagwidgets.widgets.base.view import Frames, Track

OnMove = Callable[[str, Any, Hashable], None]
"""Takes a track's name, its new value, and what names the drag that moved it."""


class Scrubber(anywidget.AnyWidget):
    """A stop is known by its value's repr, which means the same when the stops change."""

    _esm = (STATIC / "scrubber.js").read_text(encoding="utf-8")
    packed = traitlets.Dict().tag(sync=True)
    """The tracks, the frames, and the pools of numbers and texts that frames point into."""
    targets = traitlets.List(traitlets.Instance(ipywidgets.Widget)).tag(
        sync=True, **ipywidgets.widget_serialization
    )
    """The models that frames write to."""
    stops = traitlets.Dict().tag(sync=True)
    """Each track's current stop."""
    drag = traitlets.Unicode().tag(sync=True)
    """The browser gives each drag, and each run of key presses, a new name."""

    def __init__(self, on_move: OnMove) -> None:
        super().__init__(_dom_classes=("dw-scrubber",))
        self._on_move, self._moving = on_move, threading.RLock()
        self._values: dict[str, dict[str, Any]] = {}
        self._agreed: dict[str, str] = {}  # the stops that the widget's traits last matched

    def load(self, frames: Frames, panels: Mapping[str, Any], policy: Mapping[str, str]) -> None:
        """Pack the frames, storing each distinct array and text once."""
        slots: dict[str, int] = {}
        targets: list[Any] = []
        texts: dict[str, int] = {}
        arrays: dict[bytes, tuple[int, int]] = {}
        filled = 0

        def pooled(values: Floats) -> tuple[int, int]:
            nonlocal filled
            if (data := values.tobytes()) not in arrays:
                arrays[data], filled = (filled, filled + len(values)), filled + len(values)
            return arrays[data]

        by_stop = {}
        for key, frame in frames.by_stop.items():
            packed = []
            for slot, content in frame.items():
                name, _, part = slot.partition(".")
                panel = panels[name]
                if slot not in slots:
                    slots[slot] = len(targets)
                    targets.append(
                        panel.lines[part]
                        if isinstance(content, Mark)
                        else getattr(panel, part, panel)
                    )
                if isinstance(content, Mark):
                    x, y = panel.coordinates(content)
                    packed.append(
                        [slots[slot], *pooled(x), *pooled(y), content.style.kind == "points"]
                    )
                else:
                    packed.append([slots[slot], texts.setdefault(str(content), len(texts))])
            by_stop[",".join("*" if stop is None else str(stop) for stop in key)] = packed
        self._values = {t.name: {repr(value): value for value in t.values} for t in frames.tracks}
        dropped = [target for target in self.targets if target not in targets]
        with self.hold_sync():
            self.targets = targets
            self.packed = {
                "tracks": [_described(track, policy.get(track.name)) for track in frames.tracks],
                "serial": self.packed.get("serial", 0) + 1,  # so that even equal frames repaint
                "frames": by_stop,
                "texts": list(texts),
                "numbers": b"".join(arrays),
            }
        for target in dropped:  # frames changed only the browser's copy, so reset it
            target.send_state()

    def point_at(self, value_of: Callable[[str], Any]) -> None:
        """Move to the tracks' values, unless that would only echo the user's own drag back."""
        with self._moving:
            wanted = {
                name: key
                for name, stops in self._values.items()
                for key, value in stops.items()
                if value == value_of(name)
            }
            if wanted != self._agreed and len(wanted) == len(self._values):
                self._agreed = self.stops = wanted

    @traitlets.observe("stops")
    def _moved(self, change: Mapping[str, Any]) -> None:
        with self._moving:
            for name, key in change["new"].items():
                if key != self._agreed.get(name) and key in self._values.get(name, ()):
                    self._on_move(name, self._values[name][key], (self.model_id, name, self.drag))
                    self._agreed = self._agreed | {name: key}


def _described(track: Track, state: str | None) -> dict[str, Any]:
    def listed(values: Floats | None) -> list[float | None] | None:
        return (
            None
            if values is None
            else [None if np.isnan(v) else round(v, 4) for v in values.tolist()]
        )

    return {
        "name": track.name,
        "role": track.role,
        "label": track.label,
        "keys": [repr(value) for value in track.values],
        "texts": list(track.texts),
        "turns": listed(track.turns),
        "handles": {name: [listed(x), listed(y)] for name, (x, y) in track.handles.items()},
        "ends": track.ends,
        "state": state,
    }
