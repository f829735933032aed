"""What every widget offers its user."""

import base64
import os
from pathlib import Path
from typing import Any, ClassVar

import traitlets

from diagwidgets.charts.chart import Chart, Grid
from diagwidgets.experiment.experiment import Experiment
from diagwidgets.widgets.base.arguments import find_store
from diagwidgets.widgets.base.code import widget_code
from diagwidgets.widgets.base.controls import read_policy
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
    _code_shown = option(traitlets.Bool())

    def __init__(
        self,
        data: Any,
        target: Any = None,
        *,
        controls: Any = None,
        runner: Inline | None = None,
        **settings: Any,
    ) -> None:
        options = self._public_options()
        names = [*self.trait_names(shared=True), *options, *self.ACTIONS, "code"]
        self._policy = read_policy(controls, [n for n in names if n not in ("answers", "tags")])
        own = {name: settings.pop(name) for name in (*options, "layout") if name in settings}
        self._store = self._find_store(data, target, settings)
        self.runner = runner or self.runner
        super().__init__(_dom_classes=("dw-widget", f"dw-{type(self).__name__}"))
        try:
            self._start()
            for name, value in own.items():
                setattr(self, name, value)
            self._prepare()
            self._announce()
            if self._store is not None:
                self._store.observe(self._follow)
            self._refresh()
        except BaseException:
            self.close()
            raise
        self.observe(lambda _: self._refresh(), self.trait_names(option=True))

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
        return self._in_front()._build().summary

    def as_code(self) -> str:
        """Write the Python that makes this widget with its current settings.

        Returns
        -------
        str
            What is too big to write out, such as a frame, appears as a variable's name.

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

    def _on_code(self, *_: Any) -> None:
        self._code_shown = True

    def _front_view(self) -> View:
        front = self._in_front()
        return front._view or front._build()

    def _stills(self) -> list[Chart | Grid]:
        view = self._front_view()
        names = [name for name in view.panels if name in view.frames.charts]
        return [*(view.frames.chart(name, view.at) for name in names), *view.stills]

    def __repr__(self) -> str:
        name = type(self).__name__
        return f"{name}: {self._front_view().summary}" if self._open else f"{name} (closed)"

    def _repr_mimebundle_(self, **kwargs: Any) -> dict[str, Any]:
        """The live view, with a still and the summary for readers who have no kernel."""
        from diagwidgets.charts.still import png

        bundle: dict[str, Any] = super()._repr_mimebundle_(**kwargs) | {"text/plain": repr(self)}
        if self._open and (charts := self._stills()):
            bundle["image/png"] = base64.b64encode(png(charts, self._front_view().summary)).decode()
        return bundle
