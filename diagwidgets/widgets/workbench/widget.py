"""The Workbench's traits and commands, and the widgets in its tabs."""

import pickle
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd
import traitlets

from diagwidgets.data.errors import DataError
from diagwidgets.diagnostics.verdict.diagnosis import Diagnosis
from diagwidgets.models import menu
from diagwidgets.progress import checkpoint
from diagwidgets.widgets.base.traits import option
from diagwidgets.widgets.base.view import Options
from diagwidgets.widgets.base.widget import Widget
from diagwidgets.widgets.error_table import ErrorAnalysisTable
from diagwidgets.widgets.lambda_slider import LambdaSlider
from diagwidgets.widgets.learning_curve_explorer import LearningCurveExplorer
from diagwidgets.widgets.threshold_dial import PRThresholdDial
from diagwidgets.widgets.workbench.upload import UPLOAD_LIMIT, Upload
from diagwidgets.widgets.workbench.view import (
    TABS,
    open_tab,
    stamp,
    tabs_on_offer,
    workbench_view,
)

_WIDGETS: dict[str, type[Widget]] = {
    "curve": LearningCurveExplorer,
    "lambda": LambdaSlider,
    "threshold": PRThresholdDial,
    "errors": ErrorAnalysisTable,
}


class Workbench(Widget):
    """Data, the four widgets, remedies, a history and the test set, in tabs.

    With no arguments, it offers an upload box. Its controls are named after the tabs, and
    "apply", "improve", "back", "evaluate", "report", "export", "column", "model", "text" and,
    for a file from the box, "upload" and "kind".

    Parameters
    ----------
    data : Experiment, widget or table, optional
        What to follow; or the rows for a new Experiment, in any form that it takes.
    target : column name or array-like, optional
        What to predict, for a new Experiment.
    tags_file : str or Path, optional
        As for ErrorAnalysisTable.
    controls : list or dict, optional
        The names of the controls to keep; or names mapped to "hidden" or "locked".
    **settings
        Any attribute below; and, for a new Experiment, any of its arguments.

    Attributes
    ----------
    answers : bool, default True
        False hides verdicts, forecasts and best marks, also from the still and the summary.
    tab : {"data", "curve", "lambda", "threshold", "errors", "remedies", "history", "test"}
        The tab in view, at first "curve". The others compute nothing.

    Examples
    --------
    >>> import diagwidgets as dw
    >>> bench = dw.Workbench(dw.datasets.noisy_curve(), tab="remedies")
    >>> bench.result.verdict
    'high bias'
    """

    ACTIONS = (
        *(*TABS, "apply", "improve", "back", "evaluate", "report", "export"),
        *("column", "model", "text", "upload", "kind"),
    )
    INSTANT = (*Widget.INSTANT, "tab")

    tab = option(traitlets.Enum(list(TABS), "curve", help="The tab in view."))
    _upload = option(traitlets.Any(None))  # what the box holds
    _started = option(traitlets.Any(None))  # the Upload that the Experiment was made from

    _build_view = staticmethod(workbench_view)

    def __init__(
        self, data: Any = None, target: Any = None, *, tags_file: Any = None, **settings: Any
    ) -> None:
        self._tags_file = tags_file
        self._widgets: dict[str, Widget] = {}
        self._received = bytearray()
        super().__init__(data, target, **settings)

    def _find_store(self, data: Any, target: Any, settings: dict[str, Any]) -> Any:
        if data is not None:
            return super()._find_store(data, target, settings)
        if target is not None or settings:
            raise TypeError("Pass the data too, or no arguments at all for an upload box.")
        return None

    def _prepare(self) -> None:
        if self._store is not None and self._tags_file is not None:
            self._store.tags.attach(self._tags_file)

    @property
    def result(self) -> Diagnosis | None:
        """The verdict on the current model; None until there is data."""
        return None if self.experiment is None else self.experiment.diagnose()

    @property
    def history(self) -> pd.DataFrame:
        """What was tried on the Experiment, in order, with its validation score."""
        if self._store is None:
            return pd.DataFrame(columns=["change", "metric", "validation", "reason", "gain"])
        return self._snapshot.history.to_frame()

    def go_back(self, step: int) -> None:
        """Return to an earlier step's settings and threshold. This adds no step.

        Parameters
        ----------
        step : int
            A row of ``history``.

        Examples
        --------
        >>> import diagwidgets as dw
        >>> bench = dw.Workbench(dw.datasets.noisy_curve(), tab="history")
        >>> bench.experiment.update(lam=10)
        >>> bench.go_back(0)
        >>> bench.experiment.model.lam
        1.0
        """
        self._loudly(self._store.go_back, step)

    def close(self) -> None:
        """Close the Workbench and the widgets in its tabs.

        Examples
        --------
        >>> import diagwidgets as dw
        >>> bench = dw.Workbench()
        >>> bench.close()
        >>> bench
        Workbench (closed)
        """
        super().close()
        while self._widgets:
            self._widgets.popitem()[1].close()

    # The widgets in the tabs

    def _options(self, saving: bool = False, draft: bool = False) -> Options:
        return Options(**vars(super()._options(saving, draft)), widgets=dict(self._widgets))

    def _open_tab(self) -> str | None:
        return None if self._store is None else open_tab(self._snapshot, self._options())

    def _in_front(self) -> Widget:
        return self._widgets.get(self._open_tab() or "", self)

    def _arrange(self) -> None:
        tab = self._open_tab()
        for name, widget in list(self._widgets.items()):
            if name != tab and not widget._paused:
                widget._paused = True
                widget._refresh()
        if tab in _WIDGETS:
            self._inner(tab)

    def _resume(self) -> None:
        if (tab := self._open_tab()) in self._widgets:
            self._wake(tab)

    def _inner(self, name: str) -> Widget:
        """A tab's widget, which is made on first use, and starts paused."""
        if (widget := self._widgets.get(name)) is None:
            made = _WIDGETS[name](self._store, runner=self.runner, _inside=self)
            widget = self._widgets.setdefault(name, made)
            if widget is not made or not self._open:  # another thread got here first
                made.close()
        return widget

    def _wake(self, name: str) -> Widget:
        """A tab's widget, brought up to date."""
        widget = self._inner(name)
        widget.answers, widget._watched = self.answers, self._watched
        if widget._paused:
            widget._paused = False
            widget._refresh()
        return widget

    def _exported(self) -> list[Widget]:
        if self._store is None:
            raise ValueError("There is nothing to save until there is data.")
        tabs = tabs_on_offer(self._snapshot, self._options())
        widgets = [self._wake(name) for name in tabs if name in _WIDGETS]
        self._arrange()
        return widgets

    def _wait(self) -> None:
        super()._wait()
        for widget in list(self._widgets.values()):
            widget._wait()

    # Commands. All but "tab" run in order on a worker, with a progress bar and a Cancel button.

    def _on_tab(self, name: str, _: Any) -> None:
        if name not in self._policy:
            self.tab = name

    def _on_chunk(self, offset: int, data: memoryview) -> None:
        self._received[offset:] = data

    def _on_upload(self, name: str, size: int) -> None:
        content, self._received, name = self._received[:size], bytearray(), Path(name).name
        earlier, self._upload = self._upload or self._started, None
        if size > UPLOAD_LIMIT:
            raise ValueError(
                f"{name} is over {UPLOAD_LIMIT // 10**6} MB. Pass its path to Workbench instead."
            )
        if len(content) < size:
            raise ValueError(f"Only part of {name} arrived. Choose it again.")
        upload = Upload(name, bytes(content))
        if earlier is not None and earlier.name == name:  # a corrected file keeps what was chosen
            upload = replace(earlier, content=upload.content, questions=(), answers={})
        self._hold(upload.read())

    def _on_answer(self, option: str, choice: str) -> None:
        if choice:
            self._hold(self._upload.answered(option, int(choice)))

    def _on_choose(self, name: str, key: str) -> None:
        """Choose the shares of the split, or the column for a role."""
        if name == "shares":
            self._upload = replace(self._upload, shares=key)
        elif name in ("target", "groups", "order_by"):
            column = self._upload.columns[int(key)] if key else None
            self._upload = replace(self._upload, **{name: column})

    def _on_start(self, *_: Any) -> None:
        if self._upload is None or not self._upload.columns:
            raise DataError("Choose a table first.")
        if self._upload is not self._started:
            self._start_on(self._upload)

    def _on_kind(self, index: str, kind: str) -> None:
        old = self._store
        name = list(old.kinds)[int(index)]
        upload = replace(self._started, kinds={**self._started.kinds, name: kind})
        dropped = set(old.setup.data.usable) - set(old.columns) - {name}
        self._start_on(upload, dropped, model=old.model, log_target=old.setup.log_target)

    def _hold(self, upload: Upload) -> None:
        checkpoint()
        self._upload = upload

    def _start_on(self, upload: Upload, dropped: Any = (), **settings: Any) -> None:
        """Follow a new Experiment. On the same file, the tags and the count of looks stay."""
        exp, old = upload.experiment(), self._store
        if settings:
            settings = {name: v for name, v in settings.items() if name in exp.setup.settings()}
            exp.update(columns=[c for c in exp.columns if c not in dropped], **settings)
        same = old is not None and (upload.content, upload.answers) == (
            self._started.content,
            self._started.answers,
        )
        if same:
            exp._inherit_looks(old)
        if self._tags_file is not None:
            exp.tags.attach(self._tags_file)
        elif same and old.snapshot.tags:
            exp.tags.replace(old.snapshot.tags)
        checkpoint()
        self.tab = "data"
        if old is not None:
            old.unobserve(self._follow)
        earlier, self._widgets, self._store = self._widgets, {}, exp
        exp.observe(self._follow)
        self._upload = self._started = upload
        self._refresh()
        for widget in earlier.values():
            widget.close()

    def _on_report(self, *_: Any) -> None:
        with tempfile.TemporaryDirectory() as folder:
            page = self._store.report(Path(folder) / "report.html").read_bytes()
        checkpoint()
        self._renderer.panels["sheet"].download(f"{Path(self._store.name).stem} report.html", page)

    def _on_export(self, *_: Any) -> None:
        model = pickle.dumps(self._store.export())
        checkpoint()
        self._renderer.panels["sheet"].download(f"{Path(self._store.name).stem} model.pkl", model)

    def _on_apply(self, name: str, shown: str | None) -> None:
        """Only from the list for the current step: a second click on an older one does nothing."""
        now = self._snapshot
        drawn = self._memo().last("remedies for") == now.setup.score_key()
        if drawn and shown in (None, stamp(now)):
            self._store.try_remedies()[name].apply()

    def _on_improve(self, *_: Any) -> None:
        self._store.improve()

    def _on_back(self, step: str, _: Any) -> None:
        self._store.go_back(int(step))

    def _on_evaluate(self, _: Any, looks: str | None) -> None:
        """The button says how many looks it knew of, so a second click on it costs no look."""
        if looks in (None, str(len(self._snapshot.looks))):
            self._store.evaluate()

    def _on_column(self, index: str, used: bool) -> None:
        exp = self._store
        name = list(exp.kinds)[int(index)]
        exp.update(columns=[c for c in exp.columns if c != name] + [name] * used)

    def _on_model(self, _: Any, kind: str) -> None:
        self._store.update(model=menu(self._store.task)[kind])

    def _on_log_target(self, _: Any, on: bool) -> None:
        if "model" not in self._policy:
            self._store.update(log_target=on)

    def _on_text(self, name: str, value: bool) -> None:
        self._store.change({name: value})
