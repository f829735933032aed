"""What every widget offers its user."""

import base64
import os
from contextlib import nullcontext
from pathlib import Path
from typing import Any, ClassVar

import traitlets

from diagwidgets.charts.chart import Chart, Grid
from diagwidgets.experiment.experiment import Experiment
from diagwidgets.html.render import render
from diagwidgets.progress import in_notebook
from diagwidgets.widgets.base.arguments import find_store
from diagwidgets.widgets.base.code import widget_code
from diagwidgets.widgets.base.controls import read_policy
from diagwidgets.widgets.base.display.outputs import Bundle, Stills, display, shown_if_slow
from diagwidgets.widgets.base.export import write_page
from diagwidgets.widgets.base.loop import Loop
from diagwidgets.widgets.base.traits import option
from diagwidgets.widgets.base.view import Options, View
from diagwidgets.widgets.base.worker import Inline


class Widget(Loop):
    """The base of the widgets. A subclass declares its traits, and names its ``_build_view``."""

    ACTIONS: ClassVar[tuple[str, ...]] = ()  # the controls that are not traits
    NEEDS_MODEL: ClassVar[bool] = True

    answers = option(traitlets.Bool(True, help="False hides verdicts, forecasts and best marks."))
    _code_request = option(traitlets.Unicode())  # names the latest click on "Copy as code"
    _pictured: View | None = None  # the view that the notebook's picture shows

    def __init__(
        self,
        data: Any,
        target: Any = None,
        *,
        controls: Any = None,
        runner: Inline | None = None,
        _inside: "Widget | None" = None,
        **settings: Any,
    ) -> None:
        options = self._public_options()
        names = [*self.trait_names(shared=True), *options, *self.ACTIONS, "code", "finding"]
        self._policy = read_policy(controls, [n for n in names if n not in ("answers", "tags")])
        own = {name: settings.pop(name) for name in (*options, "layout") if name in settings}
        self._store = self._find_store(data, target, settings)
        self.runner, self._paused = runner or self.runner, _inside is not None
        self._pictures: Stills = (
            Stills(self.runner, self._newer_still) if _inside is None else _inside._pictures
        )
        super().__init__(_dom_classes=("dw-widget", f"dw-{type(self).__name__}"))
        try:
            self._start()
            for name, value in own.items():
                setattr(self, name, value)
            self._prepare()
            self._announce()
            if self._store is not None:
                self._store.observe(self._follow)
            self._first_draw()
        except BaseException:
            self.close()
            raise
        self.observe(lambda _: self._refresh(), self.trait_names(option=True))

    def _first_draw(self) -> None:
        """In a notebook a slow widget appears at once, with its bar, while the cell waits."""
        early = self._watched = in_notebook() and not self._paused
        if self._store is not None:
            self._renderer.show_header(self._snapshot.title, [])
        with shown_if_slow(self.runner, *self._live()) if early else nullcontext():
            self._refresh()

    def _public_options(self) -> list[str]:
        return [name for name in self.trait_names(option=True) if not name.startswith("_")]

    def _find_store(self, data: Any, target: Any, settings: dict[str, Any]) -> Any:
        data = data._store if isinstance(data, Widget) else data
        return find_store(self, data, target, settings, [*self._public_options(), "controls"])

    def _prepare(self) -> None:
        """Check the store, and set what depends on it, before the first view."""

    @property
    def experiment(self) -> Experiment | None:
        """The Experiment behind this widget; None if it was made from predictions."""
        return self._store if isinstance(self._store, Experiment) else None

    @property
    def summary(self) -> str:
        """What the widget says, in one line."""
        self._in_front()._search()
        return self._in_front()._build().summary

    def as_code(self) -> str:
        """Write the Python that makes this widget with its current settings.

        Returns
        -------
        str
            What is too big to write out, such as a frame, appears as your variable's name; if no
            variable holds it, as a placeholder such as ``<your data>``.

        Examples
        --------
        >>> import diagwidgets as dw
        >>> slider = dw.LambdaSlider(dw.datasets.noisy_curve(), over="degree")
        >>> print(slider.as_code().splitlines()[-1])
        dw.LambdaSlider(exp, over='degree')
        """
        return self._source(self._snapshot, self._options())

    def _source(self, snapshot: Any, options: Options) -> str:
        values = {name: getattr(options, name) for name in self._public_options()}
        chosen = {n: value for n, value in values.items() if value != self.trait_defaults(n)}
        return widget_code(type(self).__name__, snapshot, chosen, self.trait_names(shared=True))

    def save_html(self, path: str | os.PathLike[str]) -> Path:
        """Write a page on which the sliders and the dial work with no kernel.

        Parameters
        ----------
        path : str or Path
            The file to write.

        Returns
        -------
        Path
            The file that was written.

        Examples
        --------
        >>> import tempfile
        >>> import diagwidgets as dw
        >>> slider = dw.LambdaSlider(dw.datasets.noisy_curve())
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     slider.save_html(f"{folder}/slider.html").name
        'slider.html'
        """
        widgets = self._exported()
        for widget in widgets:
            widget._search()
            widget._show(widget._drawing.cancel(), widget._build(saving=True), repaint=True)
        return write_page(widgets, self._snapshot.title, path)

    def _exported(self) -> list["Widget"]:
        return [self]

    def _in_front(self) -> "Widget":
        """The widget whose summary and still stand for this one."""
        return self

    def close(self) -> None:
        """Stop following the Experiment, and free everything that this widget is made of.

        Examples
        --------
        >>> import diagwidgets as dw
        >>> slider = dw.LambdaSlider(dw.datasets.noisy_curve())
        >>> slider.close()
        >>> slider
        LambdaSlider (closed)
        """
        if not self._open:
            return
        self._commands.cancel()
        self._drawing.cancel()
        with self._lock:
            self._open, self._view, self.children = False, None, ()
            if self._store is not None:
                self._store.unobserve(self._follow)
            self._renderer.close()
            super().close()
            self.layout.close()

    def _on_code(self, request: str | None, _: Any) -> None:
        self._code_request = request or "asked"

    def _front_view(self) -> View:
        front = self._in_front()
        if front._cancelled:  # building it now would undo the Cancel
            return front._view or View(["Cancelled."], {})
        view = front._view
        return front._build() if view is None or view.draft or front._drawing.busy else view

    def _stills(self, view: View | None = None) -> list[Chart | Grid]:
        view = view or self._front_view()
        names = [name for name in view.panels if name in view.frames.charts]
        return [*(view.frames.chart(name, view.at) for name in names), *view.stills]

    def __repr__(self) -> str:
        name = type(self).__name__
        if not self._open:
            return f"{name} (closed)"
        # On a screen, the findings come from the background, and a repr must not wait for them.
        return f"{name}: {self._front_view().summary if self._watched else self.summary}"

    # In a notebook

    def _live(self) -> tuple[Bundle, Bundle]:
        """The live view, and the metadata that Colab needs to show it."""
        view = {"version_major": 2, "version_minor": 0, "model_id": self.model_id}
        _, metadata = self._renderer.header._repr_mimebundle_() or ({}, {})
        return {"application/vnd.jupyter.widget-view+json": view}, metadata

    def _still(self, view: View) -> Bundle:
        """The summary and a picture, for readers who have no kernel."""
        from diagwidgets.charts.still import png

        still = {"text/plain": f"{type(self).__name__}: {view.summary}"}
        if charts := self._stills(view):
            still["image/png"] = base64.b64encode(png(charts, view.summary)).decode()
        return still

    def _hidden_still(self, view: View) -> Bundle:
        """The still, in markup that the live view hides."""
        still, self._pictured = self._still(view), view
        parts = self._renderer.id, view.summary, still.get("image/png")
        return still | {"text/html": str(render("parts.still", *parts))}

    def _newer_still(self) -> Bundle | None:
        view = self._in_front()._view if self._open else None
        if view is None or view.draft or view is self._pictured:
            return None
        return self._hidden_still(view)

    def _after_showing(self) -> None:
        if self._seen:  # with nobody looking, each cell keeps the picture that it made
            self._pictures.outdate()

    def _ipython_display_(self) -> None:
        """Two outputs: a notebook that is reopened can show no widget, nor anything beside one."""
        if not self._open:
            display({"text/plain": repr(self)}, raw=True)
            return
        live, metadata = self._live()
        display(live, metadata=metadata, raw=True)
        self._pictures.add(self._hidden_still(self._front_view()))

    def _repr_mimebundle_(self, **kwargs: Any) -> Bundle:
        """The live view and the still in one, for front ends other than IPython's."""
        if not self._open:
            return {"text/plain": repr(self)}
        return self._live()[0] | self._still(self._front_view())
