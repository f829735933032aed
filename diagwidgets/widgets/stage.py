"""The child widgets that show a Scene."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

import ipywidgets

from diagwidgets.widgets.html import render
from diagwidgets.widgets.page import Header, Page
from diagwidgets.widgets.panel import Panel
from diagwidgets.widgets.scene import SCRUBBER, Reel, Scene
from diagwidgets.widgets.scrubber import Scrubber


class Stage:
    """Makes each panel when it is first needed, and sends the browser only what has changed."""

    def __init__(
        self, on_act: Callable[[str, Any, Any], None], on_move: Callable[[str, Any], None]
    ) -> None:
        self._on_act = on_act
        self.header = Header("header", on_act)
        self.status = Page("status", on_act)
        self.body = ipywidgets.Box(_dom_classes=("dw-body",))
        self.controls = Page("controls", on_act)
        self.scrubber = Scrubber(on_move)
        self.panels: dict[str, Any] = {SCRUBBER: self.scrubber}
        self._reel: Reel | None = None

    @property
    def children(self) -> tuple[Any, ...]:
        """The root's children."""
        return self.header, self.status, self.body, self.controls

    def show(self, scene: Scene, policy: Mapping[str, str], repaint: bool = False) -> None:
        """Show a scene. What the frames paint is left to the browser, unless ``repaint``."""
        reel, frame = scene.reel, scene.reel.frame(scene.at)
        fresh = reel is not self._reel
        shown = []
        for name, content in scene.panels.items():
            if isinstance(content, ipywidgets.Widget):
                shown.append(content)
                continue
            if name not in self.panels:
                self.panels[name] = Panel(name) if name in reel.charts else Page(name, self._on_act)
            shown.append(panel := self.panels[name])
            if content is not None:
                panel.value = content
            elif name in reel.charts and (fresh or repaint):
                panel.show(reel.chart(name, scene.at))
                panel.caption.value = frame.get(f"{name}.caption") or render(
                    "parts.caption", panel.chart.title
                )
            elif name in frame and (fresh or repaint):
                panel.value = frame[name]
        if fresh:
            self.scrubber.load(reel, self.panels, policy)
            self._reel = reel
        self.body.children = shown

    def revert(self) -> None:
        """Put every input back to what the state says."""
        for page in (self.controls, *self.panels.values()):
            if isinstance(page, Page):
                page.revert()

    def close(self) -> None:
        """Close everything that was made here, parents first."""
        self.body.children = ()
        for widget in list(reachable([*self.children, *self.panels.values()])):
            widget.close()


def reachable(value: Any, seen: set[int] | None = None) -> Iterator[Any]:
    """The widgets in a value, and all that they refer to through synced traits."""
    seen = set() if seen is None else seen
    if isinstance(value, ipywidgets.Widget) and id(value) not in seen:
        seen.add(id(value))
        yield value
        yield from reachable([getattr(value, key) for key in value.keys if key != "reel"], seen)
    elif isinstance(value, list | tuple | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from reachable(item, seen)
