"""The one way from a change to the screen.

A control or a trait issues a command, and the store swaps its snapshot. Each widget then builds
a View from the snapshot and its own options, and shows it unless a newer one has been asked for.
From code all this is synchronous. From the browser, commands run in order on one worker, views
are built on another, and errors go to the banner. Either way, slow work shows a bar with Cancel.
"""

import threading
from collections.abc import Callable, Hashable, Mapping
from contextvars import ContextVar
from dataclasses import replace
from functools import partial
from typing import Any, ClassVar

import ipywidgets

from diagwidgets.evaluation.setup import Setup
from diagwidgets.experiment.snapshot import ExperimentSnapshot
from diagwidgets.html.render import render
from diagwidgets.progress import Cancelled
from diagwidgets.widgets.base.display.renderer import Renderer
from diagwidgets.widgets.base.display.status import COMMAND, DRAWING, OUTDATED, REFUSAL, Status
from diagwidgets.widgets.base.findings import Searched, with_findings
from diagwidgets.widgets.base.view import Memo, Options, View
from diagwidgets.widgets.base.worker import Inline, Threads, Worker

_from_browser: ContextVar[bool] = ContextVar("from_browser", default=False)


class Loop(ipywidgets.VBox):  # type: ignore[misc]
    """The moving parts of a widget. The control ``name`` calls ``_on_<name>(key, value)``."""

    runner: Inline = Threads()
    """What runs the work that the browser asks for."""
    INSTANT: ClassVar[tuple[str, ...]] = ("cancel", "seen")  # these wait for no other command

    _store: Any = None
    _view: View | None = None  # the one on screen
    _policy: Mapping[str, str]  # the controls that are "hidden" or "locked"
    _failures: list[Exception] | None = None  # of drawing, while ``_loudly`` listens
    _searched: Searched | None = None  # the latest search for findings
    _open = _paused = _seen = _cancelled = False
    _watched = False  # whether it is on the screen, or will be if it is slow

    @staticmethod
    def _build_view(snapshot: Any, options: Options, memo: Memo) -> View:
        """A pure function, which may take long and may run on any thread."""
        raise NotImplementedError

    def _source(self, snapshot: Any, options: Options) -> str:
        """The Python that makes this widget."""
        raise NotImplementedError

    def _arrange(self) -> None:
        """Make or pause the widgets inside this one, before it is drawn."""

    def _resume(self) -> None:
        """Draw the widgets inside this one, once they have their place on the screen."""

    def _after_showing(self) -> None:
        """Called when the screen has changed."""

    def _make_more_frames(self, view: View, show: Callable[[], None]) -> None:
        """Compute the frames that a view left for later, calling ``show`` as they come."""

    def _start(self) -> None:
        self._lock = threading.RLock()
        self._option_names = self.trait_names(option=True)
        self._shared_names = self.trait_names(shared=True)
        self._announced: dict[str, Any] = {}
        self._status = Status(self._receive, self._dim)
        self._renderer = Renderer(self._status, self._receive, self._scrubbed)
        self._commands = Worker(self.runner, partial(self._status.progress, COMMAND))
        self._drawing = Worker(self.runner, partial(self._status.progress, DRAWING))
        self.children, self._open = self._renderer.children, True

    def _dim(self, dimmed: bool) -> None:
        (self.add_class if dimmed else self.remove_class)("dw-stale")

    def _wait(self) -> None:
        """Return once all that the browser asked for is done."""
        self._commands.wait()
        self._drawing.wait()

    # Reading

    @property
    def _snapshot(self) -> Any:
        return None if self._store is None else self._store.snapshot

    def _value(self, name: str) -> Any:
        """An option, or a shared setting; None if the model has no such setting."""
        if name in self._option_names:
            return getattr(self, name)
        return None if self._store is None else self._snapshot.settings.get(name)

    def _options(self, saving: bool = False, draft: bool = False) -> Options:
        values = {name.lstrip("_"): getattr(self, name) for name in self._option_names}
        return Options(policy=self._policy, saving=saving, draft=draft, **values)

    def _memo(self) -> Memo:
        return Memo(None if self._view is None else self._view.memo)

    def _build(self, saving: bool = False, draft: bool = False) -> View:
        snapshot, options, memo = self._snapshot, self._options(saving, draft), self._memo()
        setup, searched = self._setup(snapshot), self._searched
        options.searched = setup is not None and searched is not None and searched.covers(setup)
        view = self._build_view(snapshot, options, memo)
        if setup is not None:
            view = with_findings(view, setup, options, searched)
        if snapshot is None:
            return view
        asked = options.code_request
        source = (asked, self._source(snapshot, options)) if asked else None
        return replace(view, header=(snapshot.title, snapshot.notes), source=source, memo=memo)

    @staticmethod
    def _setup(snapshot: Any) -> Setup | None:
        return snapshot.setup if isinstance(snapshot, ExperimentSnapshot) else None

    def _search(self) -> bool:
        """Look for every finding, unless that is done or not wanted. True if it has looked."""
        setup, last = self._setup(self._snapshot), self._searched
        if setup is None or not self._value("answers") or (last and last.covers(setup)):
            return False
        self._searched = Searched.of(setup)
        return True

    # Commands

    def _assign(self, name: str, value: Any) -> None:
        """What setting a shared trait does."""
        self._loudly(self._store.change, {name: value})

    def _loudly(self, command: Callable[..., None], *args: Any) -> None:
        """Issue a command from code, and raise if this widget cannot draw the result."""
        outer, failures = self._failures, list[Exception]()
        self._failures = failures
        try:
            command(*args)
        finally:
            self._failures = outer
        if failures:
            raise failures[0]

    def _set(self, name: str, value: Any, drag: Hashable = None) -> None:
        """What using a control does."""
        if name in self._policy:
            return
        if name in self._option_names:
            setattr(self, name, value)
        else:
            self._store.change({name: value}, drag=drag)

    # From a change to the screen

    def _follow(self) -> None:
        """The store's observer. A view that fails says so in its own banner."""
        try:
            self._refresh()
        except Exception as error:
            if self._failures is not None:
                self._failures.append(error)
        self._announce()

    def _announce(self) -> None:
        """Tell the observers of the shared traits about each value that has changed."""
        now = {name: self._value(name) for name in self._shared_names}
        before, self._announced = self._announced, now
        for name, old in before.items():
            if old is not now[name] and old != now[name]:
                self._notify_trait(name, old, now[name])

    def _refresh(self) -> None:
        if not self._open:
            return
        self._status.say(REFUSAL, "")
        self._cancelled = False
        if self._paused:
            self._drawing.cancel()
        elif _from_browser.get():
            self._arrange()
            self._drawing.submit(self._draw, supersede=True)
            self._resume()
        else:
            self._drawing.run_here(partial(self._draw, from_code=True))
            self._resume()

    def _draw(self, ticket: int, from_code: bool = False) -> None:
        try:
            if from_code:
                self._arrange()
            self._show(ticket, view := self._build(draft=self._watched))
            if view.draft:
                self._show(ticket, self._build())
        except Cancelled:
            raise
        except BaseException as error:
            if ticket == self._drawing.ticket:
                self._status.error(OUTDATED, error)
            if from_code:
                raise
        else:
            self._fill_in()

    def _show(self, ticket: int, view: View, repaint: bool = False) -> None:
        with self._lock:
            if self._open and ticket == self._drawing.ticket:
                self._view = view
                self._renderer.show(view, self._policy, repaint)
                self._renderer.scrubber.point_at(self._value)
                self._status.say(OUTDATED, "")
                self._after_showing()

    def _fill_in(self) -> None:
        """Once somebody is looking, compute the findings and other frames in the background."""
        if not self._seen or self._paused or (view := self._view) is None or view.draft:
            return

        def job(ticket: int) -> None:
            try:
                if view.most_findings and not view.diagnosed and self._search():
                    self._show(ticket, self._build())
                self._make_more_frames(view, lambda: self._show(ticket, self._build()))
            except Exception:  # the stop that fails will say why if the user goes there
                return

        self._drawing.submit(job, quiet=True)

    # From the browser

    def _receive(self, name: str, key: Any, value: Any) -> None:
        if name not in self._policy:
            self._dispatch(partial(self._act, name, key, value), name in self.INSTANT)

    def _scrubbed(self, name: str, value: Any, drag: Hashable) -> None:
        """A slider's stops need no slow check, so a move waits only behind earlier commands."""
        self._dispatch(partial(self._set, name, value, drag), not self._commands.busy)

    def _dispatch(self, command: Callable[[], None], at_once: bool) -> None:
        def job(_: int = 0) -> None:
            token = _from_browser.set(True)
            try:
                command()
            except Cancelled:
                raise
            except Exception as error:
                self._status.error(REFUSAL, error)
                self._renderer.revert()
            finally:
                _from_browser.reset(token)

        if at_once:
            job()
        else:
            self._commands.submit(job)

    def _act(self, name: str, key: Any, value: Any) -> None:
        for control in () if self._view is None else (*self._view.controls, *self._view.more):
            if control.name == name and control.kind != "button":
                self._set(name, control.parse(value))
                return
        getattr(self, f"_on_{name}")(key, value)

    def _on_seen(self, *_: Any) -> None:
        self._seen = self._watched = True
        self._after_showing()
        self._fill_in()

    def _on_cancel(self, *_: Any) -> None:
        if self._commands.busy:
            self._commands.cancel()
            self._renderer.revert()
            self._status.say(REFUSAL, render("parts.banner", "Cancelled.", alarm=False))
        elif self._drawing.busy:
            self._drawing.cancel()
            self._cancelled, message = True, "Cancelled."
            if self._view is not None and not self._view.draft:
                message += " What you see is for the earlier settings."
            self._status.say(OUTDATED, render("parts.banner", message, retry=True, alarm=False))

    def _on_finding(self, label: str, text: str) -> None:
        """A click on a finding that has gone since does nothing."""
        for finding in () if self._view is None else self._view.findings:
            if finding.text == text:
                self._store.change(finding.fixes[label], reason=finding.kind)

    def _on_retry(self, *_: Any) -> None:
        self._refresh()
