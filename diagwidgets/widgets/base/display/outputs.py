"""A widget's outputs in a notebook cell: an early one while it is slow, and a picture of it."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from IPython import display as ipython

from diagwidgets.progress import blank_output
from diagwidgets.widgets.base.worker import Inline

display: Any = ipython.display  # it has no type hints
Bundle = dict[str, Any]
"""An output, by MIME type."""
_SLOW = 0.4  # seconds of building, after which a widget appears unfinished
_AT_REST = 1.0  # seconds without a change, after which the picture is drawn again


class Interrupted(KeyboardInterrupt):
    """Stops the cell as any interrupt does, but IPython prints one line for it."""

    def _render_traceback_(self) -> list[str]:
        return ["Cancelled. Run the cell again to make the widget."]


@contextmanager
def shown_if_slow(runner: Inline, live: Bundle, metadata: Bundle) -> Iterator[None]:
    """Show a widget in the running cell for as long as this block lasts, unless it is quick."""
    lock, done, outputs = threading.Lock(), threading.Event(), []

    def appear() -> None:
        with lock:
            if not done.is_set():
                outputs.append(blank_output())
                outputs[0].update(live, metadata=metadata, raw=True)

    runner.later(_SLOW, appear)
    try:
        yield
    except KeyboardInterrupt:
        raise Interrupted from None
    finally:
        with lock:
            done.set()
            for output in outputs:
                output.update({}, raw=True)


class Stills:
    """The outputs that hold a widget's picture. A notebook that is saved keeps the latest."""

    def __init__(self, runner: Inline, current: Callable[[], Bundle | None]) -> None:
        """``current`` gives the picture, or None if there is no newer one."""
        self._runner, self._current = runner, current
        self._outputs: list[Any] = []
        self._changes, self._lock = 0, threading.Lock()

    def add(self, still: Bundle) -> None:
        """Show it in the running cell. Tools such as nbval compare only the text that is first."""
        self._outputs.append(
            display({"text/plain": still["text/plain"]}, raw=True, display_id=True)
        )
        self._outputs[-1].update(still, raw=True)

    def outdate(self) -> None:
        """Draw the picture again, once the widget has come to rest."""
        self._changes = change = self._changes + 1

        def redraw() -> None:
            with self._lock:
                if change == self._changes and (still := self._current()) is not None:
                    for output in self._outputs:
                        output.update(still, raw=True)

        if self._outputs:
            self._runner.later(_AT_REST, redraw)
