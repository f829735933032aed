"""The strip under a widget's title, for progress and for what went wrong."""

import threading
from collections.abc import Callable
from typing import Any

from diagwidgets.html.render import render
from diagwidgets.widgets.base.display.page import Page
from diagwidgets.widgets.base.worker import Progress

# What the strip can be about. If there are several, it shows the first.
COMMAND, REFUSAL, DRAWING, OUTDATED = TOPICS = "command", "refusal", "drawing", "outdated"


class Status(Page):
    """Calls ``on_dim(True)`` while the view below is not, or may not stay, the current one."""

    def __init__(
        self, on_act: Callable[[str, Any, Any], None], on_dim: Callable[[bool], None]
    ) -> None:
        super().__init__("status", on_act)
        self._on_dim, self._changing = on_dim, threading.Lock()
        self._said = dict.fromkeys(TOPICS, "")

    def progress(self, topic: str, progress: Progress | None) -> None:
        """Show a bar with a Cancel button, or take it away."""
        self.say(topic, "" if progress is None else render("parts.progress", *progress))

    def error(self, topic: str, error: BaseException) -> None:
        """Show an error. A view that could not be drawn can be tried again."""
        text = "Interrupted." if isinstance(error, KeyboardInterrupt) else str(error)
        self.say(topic, render("parts.banner", text or type(error).__name__, topic == OUTDATED))

    def say(self, topic: str, markup: str) -> None:
        """Replace what is said on one topic."""
        with self._changing:
            if self.comm is not None and self._said[topic] != markup:
                self._said[topic] = markup
                self.value = next(filter(None, self._said.values()), "")
                self._on_dim(any(self._said[other] for other in TOPICS if other != REFUSAL))
