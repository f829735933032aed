"""Workbench: the whole loop on one screen, from a file to the test score."""

import tempfile
from pathlib import Path
from typing import Any

import pandas as pd
import traitlets

from diagwidgets.charts.results import chart_of
from diagwidgets.data.files import read_table
from diagwidgets.diagnostics.remedies.remedy import Remedies
from diagwidgets.diagnostics.verdict.diagnosis import Diagnosis
from diagwidgets.experiment.experiment import Experiment
from diagwidgets.models import menu
from diagwidgets.widgets.error_table import ErrorAnalysisTable
from diagwidgets.widgets.history import History
from diagwidgets.widgets.html import render
from diagwidgets.widgets.lambda_slider import LambdaSlider
from diagwidgets.widgets.learning_curve_explorer import LearningCurveExplorer
from diagwidgets.widgets.scene import Scene
from diagwidgets.widgets.threshold_dial import PRThresholdDial
from diagwidgets.widgets.widget import Widget, from_browser, option

TABS = {
    "data": "Data",
    "curve": "Learning curve",
    "lambda": "Complexity",
    "threshold": "Threshold",
    "errors": "Errors",
    "remedies": "Remedies",
    "history": "History",
    "test": "Test",
}
_WIDGETS: dict[str, type[Widget]] = {
    "curve": LearningCurveExplorer,
    "lambda": LambdaSlider,
    "threshold": PRThresholdDial,
    "errors": ErrorAnalysisTable,
}
UPLOAD_LIMIT = 200_000_000  # bytes


class Workbench(Widget):
    """Data, the four widgets, remedies, a history and the test set, in tabs.

    Takes an Experiment, another widget, or Experiment's own arguments; with none, it offers an
    upload box. ``tags_file=`` is as for ErrorAnalysisTable. ``controls=`` takes the names of
    the tabs and of "apply", "back", "evaluate", "column", "model" and "text".
    """

    ACTIONS = (*TABS, "apply", "back", "evaluate", "column", "model", "text")

    tab = option(traitlets.Enum(list(TABS), "curve"))
    """The tab in view. The others compute nothing."""

    def __init__(
        self, data: Any = None, target: Any = None, *, tags_file: Any = None, **settings: Any
    ) -> None:
        self._tags_file = tags_file
        self._views: dict[str, Widget] = {}
        self._history = History()
        self._received = bytearray()
        self._upload: tuple[str, bytes | pd.DataFrame] | None = None
        self._target: Any = None  # chosen in the browser, and not yet acted on
        self._evaluating = False
        super().__init__(data, target, **settings)

    def _find_subject(
        self, data: Any, target: Any, settings: dict[str, Any], mirrored: list[str]
    ) -> Any:
        if data is not None:
            return super()._find_subject(data, target, settings, mirrored)
        if target is not None or settings:
            raise TypeError("Pass the data too, or no arguments at all for an upload box.")
        return None

    def _prepare(self) -> None:
        if self._subject is not None and self._tags_file is not None:
            self._subject.tags.attach(self._tags_file)

    @property
    def result(self) -> Diagnosis | None:
        """The verdict on the current model; None until there is data."""
        return None if self.experiment is None else self.experiment.diagnose()

    @property
    def history(self) -> pd.DataFrame:
        """What was tried, in order, with its validation score."""
        return self._history.to_frame()

    def go_back(self, step: int) -> None:
        """Return to the settings of a row of ``history``."""
        self._subject.update(**self._history.settings(step))

    def close(self) -> None:
        """Close the Workbench and the widgets in its tabs."""
        super().close()
        while self._views:
            self._views.popitem()[1].close()

    def _tabs(self) -> dict[str, str]:
        exp = self._subject
        absent = {
            "threshold": not exp.classes,
            "lambda": not exp.model.knobs,
            "remedies": not self.answers,
        }
        return {
            k: v for k, v in TABS.items() if not absent.get(k) and self._policy.get(k) != "hidden"
        }

    def _view(self, name: str) -> Widget:
        """A tab's widget, made on first use and brought up to date."""
        if name not in self._views:
            made = _WIDGETS[name](self._subject, answers=self.answers)
            with self._lock:
                if self._stage is None or self._views.setdefault(name, made) is not made:
                    made.close()
                    return self._views.get(name, made)
        elif (view := self._views[name])._paused:
            view._paused = False
            try:
                view.answers = self.answers
                view._refresh()
            except BaseException:
                view._paused = True
                raise
        return self._views[name]

    def _exported(self) -> list[Widget]:
        if self._subject is None:
            raise ValueError("There is nothing to save until there is data.")
        views = [self._view(name) for name in self._tabs() if name in _WIDGETS]
        self._pause_hidden()
        return views

    def _pause_hidden(self) -> None:
        for name, view in list(self._views.items()):
            if name != self.tab and not view._paused:
                view._paused = True
                view._refresh()

    def _refresh(self) -> None:
        self._pause_hidden()
        if self._subject is not None:
            self._history.record(self._subject.setup, from_browser.get())
        super()._refresh()

    def _compose(self) -> Scene:
        if self._subject is None and not self._start():
            name, table = self._upload or ("", None)
            return Scene(
                ["Upload a table to begin."],
                {"sheet": render("workbench.upload", name, table, UPLOAD_LIMIT)},
            )
        exp, tabs = self._subject, self._tabs()
        tab = self.tab if self.tab in tabs else next(iter(tabs), "data")
        panels: dict[str, Any] = {"tabs": render("workbench.tabs", tabs, tab, self._policy)}
        if tab in _WIDGETS:
            panels[tab] = view = self._view(tab)
            self._pause_hidden()
            assert view._scene is not None
            return Scene(view._scene.sentences, panels, stills=view._stills())
        summary, stills = exp.title, []
        if tab == "data":
            panels["sheet"] = render(
                "workbench.data",
                exp,
                _column_facts(exp),
                list(menu(exp.task).items()),
                self._policy,
            )
        elif tab == "remedies":
            self._remedies: Remedies = exp.try_remedies()
            panels["sheet"] = render(
                "workbench.remedies", self._remedies, "apply" not in self._policy
            )
            summary, stills = (
                f"{self._remedies.diagnosis.title}. First remedy: {self._remedies[0]}.",
                [chart_of(self._remedies)],
            )
        elif tab == "history":
            panels["sheet"] = render("workbench.history", self.history, "back" not in self._policy)
        else:
            if self._evaluating:
                exp.fit()  # the slow part, which can be cancelled without costing a look
                self._evaluating = False
                exp.evaluate()
            panels["sheet"] = render("workbench.test", exp, "evaluate" not in self._policy)
            summary = repr(exp.evaluation or summary)
        return Scene([summary], panels, stills=stills)

    def _start(self) -> bool:
        """Read an upload, and make the Experiment once its target is chosen."""
        if self._upload is None:
            return False
        name, content = self._upload
        if isinstance(content, bytes):
            self._upload = None
            with tempfile.TemporaryDirectory() as folder:
                (Path(folder) / name).write_bytes(content)
                self._upload = name, content = name, read_table(Path(folder) / name)
        target, self._target = self._target, None
        if target is None:
            return False
        self._subject = exp = Experiment(content, target)
        exp.name, exp.arguments[0] = name, repr(name)
        self._prepare()
        self._history.record(exp.setup)
        exp.observe(self._refresh)
        return True

    def _on_chunk(self, offset: int, data: memoryview) -> None:
        self._received[offset:] = data

    def _on_upload(self, name: str, size: int) -> None:
        content, self._received = bytes(self._received[:size]), bytearray()
        if size > UPLOAD_LIMIT:
            raise ValueError(
                f"{name} is over {UPLOAD_LIMIT // 10**6} MB. Pass its path to Workbench instead."
            )
        self._upload = Path(name).name, content
        self._refresh()

    def _on_start(self, _: Any, column: str) -> None:
        if self._upload is not None and isinstance(table := self._upload[1], pd.DataFrame):
            self._target, self.tab = table.columns[int(column)], "data"
            self._refresh()

    def _on_tab(self, name: str, _: Any) -> None:
        if name not in self._policy:
            self.tab = name

    def _on_apply(self, name: str, _: Any) -> None:
        self._remedies[name].apply()

    def _on_back(self, step: str, _: Any) -> None:
        self.go_back(int(step))

    def _on_evaluate(self, *_: Any) -> None:
        self._evaluating = True
        self._refresh()

    def _on_column(self, index: str, used: bool) -> None:
        exp = self._subject
        name = list(exp.kinds)[int(index)]
        exp.update(columns=[c for c in exp.columns if c != name] + [name] * used)

    def _on_model(self, _: Any, kind: str) -> None:
        self._subject.update(model=menu(self._subject.task)[kind])

    def _on_text(self, name: str, value: bool) -> None:
        self._subject.update(**{name: value})


def _column_facts(exp: Experiment) -> list[dict[str, Any]]:
    """For each column: its kind, its gaps and some examples, from the training rows."""
    frame = exp.setup.data.table.frame.iloc[exp.split.train[:5000]]
    return [
        {
            "name": name,
            "kind": kind,
            "used": name in exp.columns,
            "gaps": float(frame[name].isna().mean()),
            "examples": ", ".join(
                dict.fromkeys(
                    f"{v:.5g}" if isinstance(v, float) else str(v)[:40]
                    for v in frame[name].iloc[:: len(frame) // 12 + 1].dropna()
                )
            )[:70],
        }
        for name, kind in list(exp.kinds.items())[:300]
    ]
