"""PRThresholdDial: few false alarms, or few misses?"""

from collections.abc import Mapping
from typing import Any

import traitlets

from diagwidgets import wording
from diagwidgets.charts.thresholds import CELLS, confusion
from diagwidgets.diagnostics.thresholds.curve import OperatingPoint, ThresholdCurve
from diagwidgets.diagnostics.thresholds.goals import Goal
from diagwidgets.widgets.controls import Control, button, choice, number, toggle
from diagwidgets.widgets.dial_reel import DialView
from diagwidgets.widgets.html import render
from diagwidgets.widgets.predictions_widget import PredictionsWidget
from diagwidgets.widgets.scene import SCRUBBER, Scene
from diagwidgets.widgets.widget import option, shared


def _amount() -> Any:
    return option(traitlets.Float(None, allow_none=True))


class PRThresholdDial(PredictionsWidget):
    """A dial for the threshold, with precision, recall and the confusion matrix.

    Takes an Experiment, Predictions, another widget, or Experiment's own arguments; and any
    trait by name. ``controls=`` lists the controls to keep, or maps names to "hidden" or "locked".
    """

    ACTIONS = ("best", "go", "cell")

    threshold = shared()
    """A row is predicted positive when its score is at least this."""
    positive = shared()
    """The positive class; for multiclass, the one taken against the rest."""
    curve = option(traitlets.Enum(["precision-recall", "roc"], "precision-recall"))
    """The first chart."""
    view = option(traitlets.Enum(["histogram", "metrics"], "histogram"))
    """The second chart: scores by class, or the metrics against the threshold."""
    plain_average = option(traitlets.Bool())
    """Show (precision + recall) / 2 beside F1."""
    fp_cost, fn_cost = _amount(), _amount()
    """What a false alarm and a miss cost. If only one is given, the other is 1."""
    min_precision, min_recall = _amount(), _amount()
    """Floors to keep."""
    prevalence = _amount()
    """Restate everything for this share of positive rows."""

    @property
    def result(self) -> ThresholdCurve:
        """Precision and recall at every threshold."""
        p, prevalence = self._subject.predictions(), self.prevalence

        def build() -> tuple[Any, ThresholdCurve]:
            curve = p.thresholds()
            restated = curve if prevalence is None else curve.for_prevalence(prevalence)
            return p.scores, restated  # the scores are kept, so that their id stays theirs

        return self._remembered("curve", (id(p.scores), p.positive, prevalence), build)[1]

    @property
    def point(self) -> OperatingPoint:
        """The counts, precision and recall at the current threshold."""
        return self.result.at(self._subject.threshold)

    def go_to_best(self, **goal: float) -> None:
        """Turn to the best threshold: by F1, or by any goal that ``ThresholdCurve.best`` takes."""
        self.threshold = self.result.best(**goal).threshold

    def _on_best(self, *_: Any) -> None:
        self._set("threshold", self._view.result.best().threshold)

    def _on_go(self, threshold: str, _: Any) -> None:
        self._set("threshold", float(threshold))

    def _on_cell(self, cell: str, _: Any) -> None:
        name = CELLS[tuple(map(int, cell.split(",")))]
        self._subject.cell = None if self._subject.cell == name else name
        self._subject.notify()

    @traitlets.validate("fp_cost", "fn_cost", "min_precision", "min_recall", "prevalence")
    def _validate_amount(self, proposal: Mapping[str, Any]) -> Any:
        name, value = proposal["trait"].name, proposal["value"]
        if value is not None and name == "prevalence":
            if not 0 < value < 1:
                raise ValueError(f"prevalence must be above 0 and below 1; got {value!r}.")
        elif value is not None:
            Goal(**({"fp_cost": 1, "fn_cost": 1} if name.endswith("cost") else {}) | {name: value})
        return value

    def _prepare(self) -> None:
        if not self._subject.classes:
            raise ValueError(
                "PRThresholdDial needs classes, and this is regression. "
                "If the target holds classes, pass task= or positive=."
            )

    def _compose(self) -> Scene:
        subject, threshold = self._subject, self._subject.threshold
        classes = subject.classes if subject.task == "binary" else ("the rest", subject.positive)
        traits = {name: getattr(self, name) for name in (*self._options, "answers")}
        wanted = DialView(self.result, classes, subject.cell, "cell" not in self._policy, **traits)
        view = self._view = self._remembered("view", wanted, lambda: wanted)
        reel = self._remembered("reel", view, lambda: view.reel(threshold))
        if threshold not in reel.tracks[0].values:
            self._memo["reel"] = view, (reel := view.reel(threshold))
        names = "headline", SCRUBBER, "curve", "scores", "confusion", "measures"
        panels: dict[str, Any] = dict.fromkeys(names)
        if len(view.aims) > 1:
            locked = self._policy.keys() & {"go", "threshold"}
            panels["goals"] = render("dial.goals", view.aims, locked)
        controls = [number("threshold", "Exact threshold", threshold)]
        if subject.task == "multiclass":
            controls.append(choice("positive", "Class", subject.positive, subject.classes))
        controls += [button("best", "Go to best F1")] * bool(view.aims)
        point = view.result.at(threshold)
        at, p, r, f1 = map(wording.number, (threshold, point.precision, point.recall, point.f1))
        said = f"At threshold {at}: precision {p}, recall {r}, F1 {f1}.", *view.sentences(point)
        stop, stills = reel.tracks[0].values.index(threshold), [confusion(point, classes)]
        return Scene(said, panels, reel, [stop], controls, self._more(view), stills)

    def _more(self, view: DialView) -> list[Control]:
        curves = {"precision-recall": "precision–recall", "roc": "ROC"}
        views = {"histogram": "scores by class", "metrics": "metrics against threshold"}
        observed = wording.number(view.result.prevalence)
        return [
            choice("curve", "Curve", view.curve, curves),
            choice("view", "Beside it", view.view, views),
            toggle("plain_average", "(P + R) / 2", view.plain_average),
            number("fp_cost", "Cost of a false alarm", view.fp_cost, "1"),
            number("fn_cost", "Cost of a miss", view.fn_cost, "1"),
            number("min_precision", "Least precision", view.min_precision),
            number("min_recall", "Least recall", view.min_recall),
            number("prevalence", "Prevalence", view.prevalence, observed),
        ]
