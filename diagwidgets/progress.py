"""Progress and cancelling for long loops: a bar from code, a listener in a widget."""

import html
import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import contextmanager
from time import monotonic
from typing import Any, TypeVar

T = TypeVar("T")
PATIENCE = 1.0  # seconds before a bar appears


class Cancelled(Exception):
    """Raised by a listener to abandon the work that it watches."""


class _State(threading.local):
    def __init__(self) -> None:
        self.loops: list[list[int]] = []  # [done, total] of each open loop, outermost first
        self.listener: Callable[[str, float], None] | None = None
        self.label = ""
        self.started = 0.0
        self.bar: Any = None


_state = _State()


@contextmanager
def listening(listener: Callable[[str, float], None]) -> Iterator[None]:
    """Send this thread's progress to ``listener(label, fraction)``, which may raise Cancelled."""
    previous = dict(vars(_state))
    _state.listener, _state.loops, _state.bar = listener, [], None
    try:
        yield
    finally:
        vars(_state).update(previous)


def steps(items: Iterable[T], label: str, total: int | None = None) -> Iterator[T]:
    """Yield the items, reporting progress. Nested loops share the outermost one's bar.

    Use it in a ``for`` statement. On Python 3.11 a comprehension that fails keeps its loop open
    for as long as the traceback lives, and a notebook keeps the last one.
    """
    loop = [0, len(items) if isinstance(items, Sized) else total or 1]
    loops = _state.loops
    if not loops:
        _state.label, _state.started = label, monotonic()
    loops.append(loop)
    try:
        _report()
        for item in items:
            yield item
            loop[0] += 1
            _report()
    finally:
        loops[:] = [other for other in loops if other is not loop]
        if not loops and _state.bar is not None:
            _state.bar.close()
            _state.bar = None


def checkpoint() -> None:
    """Raise Cancelled if this thread's work has been cancelled. Call it before a lasting change."""
    if _state.listener is not None:
        _state.listener(*((_state.label, _fraction()) if _state.loops else ("Working", 0.0)))


def _fraction() -> float:
    fraction = 0.0
    for done, total in reversed(_state.loops):
        fraction = min((done + fraction) / max(total, 1), 1.0)
    return fraction


def _report() -> None:
    if _state.listener is None and monotonic() - _state.started < PATIENCE:
        return
    fraction = _fraction()
    if _state.listener is not None:
        _state.listener(_state.label, fraction)
        return
    if _state.bar is None:
        _state.bar = _NotebookBar(_state.label) if in_notebook() else _text_bar(_state.label)
    _state.bar.update(max(fraction - _state.bar.n, 0.0))


def in_notebook() -> bool:
    """Whether this is a Jupyter kernel, which can show more than text."""
    ipython = sys.modules.get("IPython")  # slow to import, and loaded already in any kernel
    return ipython is not None and hasattr(ipython.get_ipython(), "kernel")


def _text_bar(label: str) -> Any:
    from tqdm import tqdm

    return tqdm(desc=label, total=1.0, leave=False, bar_format="{l_bar}{bar}|")


class _NotebookBar:
    """An output that starts and ends empty, so that a saved notebook shows no trace of it."""

    def __init__(self, label: str) -> None:
        self.n, self._label, self._shown = 0.0, html.escape(label), -1.0
        self._output = blank_output()

    def update(self, step: float) -> None:
        self.n += step
        if self.n - self._shown >= 0.01:
            self._shown = self.n
            bar = f'{self._label}… <progress value="{self.n:.2f}"></progress>'
            self._output.update({"text/html": bar}, raw=True)

    def close(self) -> None:
        self._output.update({}, raw=True)


def blank_output() -> Any:
    """A new, empty output in the running cell, whose ``update`` fills it."""
    from IPython.display import display

    show: Any = display  # it has no type hints
    return show({}, raw=True, display_id=True)
