"""What every widget shares: one way from a change to a redraw.

A change to the subject or to a trait calls ``_refresh``, which composes a Scene and shows it.
From code that is synchronous, and raises. From the browser it goes to a worker, and any error
goes to the banner.
"""

import base64
import os
import threading
from collections.abc import Callable, Hashable, Mapping
from contextvars import ContextVar
from functools import partial
from pathlib import Path
from typing import Any, ClassVar, TypeVar

import ipywidgets
import traitlets

from diagwidgets import wording
from diagwidgets.charts.chart import Chart, Grid
from diagwidgets.diagnostics.predictions import Predictions
from diagwidgets.experiment.experiment import Experiment
from diagwidgets.experiment.subject import GivenPredictions, Subject
from diagwidgets.progress import Cancelled
from diagwidgets.widgets import code, export
from diagwidgets.widgets.controls import read_policy
from diagwidgets.widgets.html import render
from diagwidgets.widgets.scene import Scene
from diagwidgets.widgets.stage import Stage
from diagwidgets.widgets.worker import Worker

T = TypeVar("T")
from_browser: ContextVar[bool] = ContextVar("from_browser", default=False)


class Validated(traitlets.Any):
    """Any value. Unlike ``traitlets.Any``, it takes None to the validators too."""

    allow_none = False


def shared() -> Any:
    """A trait that mirrors the subject's setting of the same name."""
    return Validated().tag(shared=True)


def option(trait: T) -> T:
    """A trait that changes only how this widget shows its subject."""
    return trait.tag(option=True)  # type: ignore[attr-defined, no-any-return]


class Widget(ipywidgets.VBox):  # type: ignore[misc]
    """The base of the widgets. A subclass declares its traits, and writes ``_compose``."""

    ACTIONS: ClassVar[tuple[str, ...]] = ()  # the controls that are not traits
    NEEDS_MODEL: ClassVar[bool] = True

    answers = option(traitlets.Bool(True))
    """False hides verdicts, forecasts and best marks, also from the still and the summary."""

    _stage: Stage | None = None
    _subject: Any = None

    def __init__(
        self, data: Any, target: Any = None, *, controls: Any = None, **settings: Any
    ) -> None:
        mirrored = self.class_trait_names(shared=True)
        self._options = [n for n in self.class_trait_names(option=True) if n != "answers"]
        self._policy = read_policy(controls, [*mirrored, *self._options, *self.ACTIONS, "code"])
        own = {n: settings.pop(n) for n in (*self._options, "answers", "layout") if n in settings}
        self._subject = self._find_subject(data, target, settings, mirrored)
        self._lock = threading.RLock()
        self._worker = Worker(self._on_progress)
        self._memo: dict[str, Any] = {}
        self._scene: Scene | None = None
        self._settled = 0  # the last ticket whose work ended
        self._paused = self._seen = self._code_shown = False
        super().__init__(_dom_classes=("dw-widget", f"dw-{type(self).__name__}"))
        try:
            self._stage = Stage(partial(self._handle, self._act), partial(self._handle, self._set))
            self.children = self._stage.children
            for name, value in own.items():
                setattr(self, name, value)
            self._prepare()
            self._refresh()
        except BaseException:
            self.close()
            raise
        self.observe(lambda _: self._refresh(), [*self._options, "answers"])
        if self._subject is not None:
            self._subject.observe(self._refresh)

    def _find_subject(
        self, data: Any, target: Any, settings: dict[str, Any], mirrored: list[str]
    ) -> Any:
        """Another widget's subject, an Experiment as it is, or a new one."""
        if isinstance(data, Widget):
            data = data._subject
        elif isinstance(data, Predictions):
            data = GivenPredictions.of(data)
        if not isinstance(data, Subject):
            later = {name: settings.pop(name) for name in ("threshold",) if name in settings}
            data, target, settings = Experiment(data, target, **settings), None, later
        if self.NEEDS_MODEL and not isinstance(data, Experiment):
            raise TypeError(
                f"{type(self).__name__} refits a model, so it needs data and not predictions."
            )
        if unknown := [
            *(["target"] if target is not None else []),
            *(settings.keys() - set(mirrored)),
        ]:
            known = wording.choices(unknown[0], [*mirrored, *self._options, "answers", "controls"])
            raise TypeError(
                f"{type(self).__name__} takes no {unknown[0]}= beside an Experiment. {known}"
            )
        data.update(**settings)
        return data

    def _prepare(self) -> None:
        """Check the subject, and set what depends on it, before the first scene."""

    def _compose(self) -> Scene:
        """The scene for the present state. It may take long, and may run on any thread."""
        raise NotImplementedError

    def _complete(self, show: Callable[[], None] | None) -> None:
        """Compute the frames that were left for later: all, or with ``show`` as they come."""

    @property
    def experiment(self) -> Experiment | None:
        """The Experiment behind this widget; None if it was made from predictions."""
        return self._subject if isinstance(self._subject, Experiment) else None

    @property
    def summary(self) -> str:
        """What the widget says, in one line."""
        return self._compose().summary

    def as_code(self) -> str:
        """The Python that makes this widget with its current settings."""
        return code.widget_code(self, self._subject, self._options)

    def save_html(self, path: str | os.PathLike[str]) -> Path:
        """Write a page on which the scrubbers work with no kernel."""
        views = self._exported()
        for view in views:
            view._complete(None)
            view._show(view._worker.cancel(), view._compose(), repaint=True)
        return export.write_page(views, self._subject.title, path)

    def _exported(self) -> list["Widget"]:
        return [self]

    def close(self) -> None:
        """Stop following the subject, and close every widget that this one is made of."""
        if self._stage is None:
            return
        self._worker.cancel()
        with self._lock:
            stage, self._stage, self.children = self._stage, None, ()
            if self._subject is not None:
                self._subject.unobserve(self._refresh)
            stage.close()
            super().close()
            self.layout.close()
            self._memo.clear()

    def __repr__(self) -> str:
        name = type(self).__name__
        return (
            f"{name} (closed)"
            if self._stage is None or self._scene is None
            else f"{name}: {self._scene.summary}"
        )

    def _repr_mimebundle_(self, **kwargs: Any) -> dict[str, Any]:
        """The live view, with a still and the summary for readers who have no kernel."""
        from diagwidgets.charts.still import png

        bundle: dict[str, Any] = super()._repr_mimebundle_(**kwargs) | {"text/plain": repr(self)}
        if self._scene is not None and (charts := self._stills()):
            bundle["image/png"] = base64.b64encode(png(charts, self._scene.summary)).decode()
        return bundle

    def _stills(self) -> list[Chart | Grid]:
        scene = self._scene or self._compose()
        names = [name for name in scene.panels if name in scene.reel.charts]
        return [*(scene.reel.chart(name, scene.at) for name in names), *scene.stills]

    # From a change to a redraw

    @traitlets.validate(
        "lam", "degree", "width", "layers", "metric", "target_error", "threshold", "positive"
    )
    def _validate_shared(self, proposal: Mapping[str, Any]) -> Any:
        name = proposal["trait"].name
        if proposal["value"] is not self._setting(name):
            self._subject.update(**{name: proposal["value"]})
        return self._setting(name)

    def _setting(self, name: str) -> Any:
        """The subject's value of a shared trait; None if its model has no such setting."""
        if name in ("threshold", "positive", "metric"):
            return getattr(self._subject, name)
        return self._subject.setup.settings().get(name)

    def _refresh(self) -> None:
        if self._stage is None:
            return
        for name in self.trait_names(shared=True):
            self.set_trait(name, self._setting(name))
        if self._paused:
            self._worker.cancel()
        elif from_browser.get():
            self._worker.submit(self._redraw)
        else:
            self._redraw(self._worker.cancel(), loudly=True)

    def _redraw(self, ticket: int, loudly: bool = False) -> None:
        try:
            self._show(ticket, self._compose())
        except Cancelled:
            raise
        except BaseException as error:
            self._settle(ticket, render("parts.banner", _message(error), retry=True), stale=True)
            if loudly:
                raise
        else:
            self._fill_in()

    def _fill_in(self) -> None:
        """Once somebody is looking, compute the remaining frames in the background."""

        def job(ticket: int) -> None:
            try:
                self._complete(lambda: self._show(ticket, self._compose()))
            except Exception:  # the stop that fails will say why if the user goes there
                return

        if self._seen and not self._paused:
            self._worker.submit(job, quiet=True)

    def _show(self, ticket: int, scene: Scene, repaint: bool = False) -> None:
        with self._lock:
            if ticket != self._worker.ticket or (stage := self._stage) is None:
                return
            subject = self._subject
            stage.header.value = render(
                "parts.header", *((subject.title, subject.notes) if subject else ("", []))
            )
            stage.show(scene, self._policy, repaint)
            stage.scrubber.point_at(partial(getattr, self))
            source = self.as_code() if self._code_shown else None
            stage.controls.value = render(
                "parts.controls",
                scene.controls,
                scene.more,
                self._policy,
                source,
                subject is not None,
            )
            self._scene = scene
            self._settle(ticket, "")

    def _settle(self, ticket: int, status: str, stale: bool = False) -> None:
        with self._lock:
            if ticket == self._worker.ticket and self._stage is not None:
                self._settled, self._stage.status.value = ticket, status
                (self.add_class if stale else self.remove_class)("dw-stale")

    def _on_progress(self, ticket: int, label: str, fraction: float) -> None:
        with self._lock:
            if self._settled < ticket == self._worker.ticket and self._stage is not None:
                self._stage.status.value = render("parts.progress", label, fraction)
                self.add_class("dw-stale")

    def _remembered(self, name: str, key: Hashable, build: Callable[[], T]) -> T:
        """What ``build`` gave last time, if the key is the same."""
        last: tuple[Hashable, T] | None = self._memo.get(name)
        if last is None or last[0] != key:
            last = self._memo[name] = key, build()
        return last[1]

    # From the browser

    def _handle(self, action: Callable[..., None], *args: Any) -> None:
        token = from_browser.set(True)
        try:
            action(*args)
        except Exception as error:
            if self._stage is not None:
                self._stage.status.value = render("parts.banner", _message(error))
                self._stage.revert()
        finally:
            from_browser.reset(token)

    def _set(self, name: str, value: Any) -> None:
        if name not in self._policy:
            setattr(self, name, value)

    def _act(self, name: str, key: Any, value: Any) -> None:
        if name in self._policy or self._scene is None:
            return
        for control in (*self._scene.controls, *self._scene.more):
            if control.name == name and control.kind != "button":
                self._set(name, control.parse(value))
                return
        getattr(self, f"_on_{name}")(key, value)

    def _on_seen(self, *_: Any) -> None:
        self._seen = True
        self._fill_in()

    def _on_cancel(self, *_: Any) -> None:
        message = "Cancelled. What you see is for the earlier settings."
        self._settle(
            self._worker.cancel(),
            render("parts.banner", message, retry=True, alarm=False),
            stale=True,
        )

    def _on_retry(self, *_: Any) -> None:
        self._refresh()

    def _on_code(self, *_: Any) -> None:
        self._code_shown = True
        self._refresh()


def _message(error: BaseException) -> str:
    return (
        "Interrupted."
        if isinstance(error, KeyboardInterrupt)
        else str(error) or type(error).__name__
    )
