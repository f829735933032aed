"""The child widgets that show a View."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import ipywidgets

from diagwidgets.html.render import render
from diagwidgets.widgets.base.display.page import Header, Page
from diagwidgets.widgets.base.display.panel import Panel
from diagwidgets.widgets.base.display.scrubber import OnMove, Scrubber
from diagwidgets.widgets.base.view import SCRUBBER, Frames, View


class Renderer:
    """Makes each panel when it is first needed, and sends the browser only what has changed."""

    def __init__(
        self, status: Page, on_act: Callable[[str, Any, Any], None], on_move: OnMove
    ) -> None:
        self._on_act = on_act
        self.header = Header("header", on_act)
        self.id = self.header.model_id
        self.status = status
        self.body = ipywidgets.Box(_dom_classes=("dw-body",))
        self.controls = Page("controls", on_act)
        self.scrubber = Scrubber(on_move)
        self.panels: dict[str, Any] = {SCRUBBER: self.scrubber}
        self._frames: Frames | None = None

    @property
    def children(self) -> tuple[Any, ...]:
        """The root's children."""
        return self.header, self.status, self.body, self.controls

    def show_header(self, title: str, notes: Sequence[str]) -> None:
        """Show the title, which needs no fit."""
        self.header.value = render("parts.header", title, notes, self.id)

    def show(self, view: View, policy: Mapping[str, str], repaint: bool = False) -> None:
        """Show a view. What the frames paint is left to the browser, unless ``repaint``."""
        self.show_header(*(view.header or ("", [])))
        frames, frame = view.frames, view.frames.frame(view.at)
        fresh = frames is not self._frames
        shown = []
        for name, content in view.panels.items():
            if isinstance(content, ipywidgets.Widget):
                shown.append(content)
                continue
            if name not in self.panels:
                self.panels[name] = (
                    Panel(name) if name in frames.charts else Page(name, self._on_act)
                )
            shown.append(panel := self.panels[name])
            if content is not None:
                panel.value = content
            elif name in frames.charts and (fresh or repaint):
                panel.show(frames.chart(name, view.at))
                panel.caption.value = frame.get(f"{name}.caption") or render(
                    "parts.caption", panel.chart.title
                )
            elif name in frame and (fresh or repaint):
                panel.value = frame[name]
        if fresh:
            self.scrubber.load(frames, self.panels, policy)
            self._frames = frames
        self.body.children = shown
        self.controls.value = render(
            "parts.controls", view.controls, view.more, policy, view.source, view.header is not None
        )

    def revert(self) -> None:
        """Put every input back to what the state says."""
        for page in (self.controls, *self.panels.values()):
            if isinstance(page, Page) and page.comm is not None:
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
        yield from reachable([getattr(value, key) for key in value.keys if key != "packed"], seen)
    elif isinstance(value, list | tuple | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from reachable(item, seen)
