"""PRThresholdDial: few false alarms, or few misses?"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import traitlets

from diagwidgets import wording
from diagwidgets.arrays import Floats
from diagwidgets.charts import thresholds as pictures
from diagwidgets.charts.axes import short, tick_text
from diagwidgets.diagnostics.thresholds import Goal, OperatingPoint, ThresholdCurve
from diagwidgets.widgets.controls import button, choice, number, toggle
from diagwidgets.widgets.html import render
from diagwidgets.widgets.predictions_widget import PredictionsWidget
from diagwidgets.widgets.scene import SCRUBBER, Frame, Key, Reel, Scene, Track, on_panel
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

    _stops: tuple[float, ...] = ()

    @property
    def result(self) -> ThresholdCurve:
        """Precision and recall at every threshold."""
        p = self._subject.predictions()
        key = id(p.scores), p.positive, self.prevalence

        def build() -> tuple[Any, ThresholdCurve]:
            curve = p.thresholds()
            return p.scores, curve if self.prevalence is None else curve.for_prevalence(
                self.prevalence
            )

        return self._remembered("curve", key, build)[1]  # the scores are kept, so their id is too

    @property
    def point(self) -> OperatingPoint:
        """The counts, precision and recall at the current threshold."""
        return self.result.at(self._subject.threshold)

    def go_to_best(self, **goal: float) -> None:
        """Turn to the best threshold: by F1, or by any goal that ``ThresholdCurve.best`` takes."""
        self.threshold = self.result.best(**goal).threshold

    def _on_best(self, *_: Any) -> None:
        self._on_go(repr(self._goals[0][1].threshold), None)

    def _on_go(self, threshold: str, _: Any) -> None:
        self._set("threshold", float(threshold))

    def _on_cell(self, cell: str, _: Any) -> None:
        i, j = map(int, cell.split(","))
        name = pictures.CELLS[i][j]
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
        subject, curve = self._subject, self.result
        threshold = subject.threshold
        amounts = self.fp_cost, self.fn_cost, self.min_precision, self.min_recall
        self._goals = goals = self._remembered(
            "goals", (curve, amounts, self.answers), lambda: self._find_goals(curve)
        )
        if threshold not in self._stops:
            self._memo.pop("reel", None)
        key = curve, amounts, self.curve, self.view, self.plain_average, self.answers, subject.cell
        reel = self._remembered("reel", key, lambda: self._reel(curve, threshold))
        self._stops = tuple(reel.tracks[0].values)
        panels: dict[str, Any] = dict.fromkeys(
            ("headline", SCRUBBER, "curve", "scores", "confusion", "measures")
        )
        if len(goals) > 1:
            panels["goals"] = render("dial.goals", goals, self._policy.keys() & {"go", "threshold"})
        controls = [number("threshold", "Exact threshold", threshold)]
        if subject.task == "multiclass":
            controls.append(choice("positive", "Class", subject.positive, subject.classes))
        controls += [button("best", "Go to best F1")] * bool(goals)
        more = [
            choice(
                "curve", "Curve", self.curve, {"precision-recall": "precision–recall", "roc": "ROC"}
            ),
            choice(
                "view",
                "Beside it",
                self.view,
                {"histogram": "scores by class", "metrics": "metrics against threshold"},
            ),
            toggle("plain_average", "(P + R) / 2", self.plain_average),
            number("fp_cost", "Cost of a false alarm", self.fp_cost, "1"),
            number("fn_cost", "Cost of a miss", self.fn_cost, "1"),
            number("min_precision", "Least precision", self.min_precision),
            number("min_recall", "Least recall", self.min_recall),
            number("prevalence", "Prevalence", self.prevalence, wording.number(curve.prevalence)),
        ]
        point = curve.at(threshold)
        measures = ", ".join(
            f"{name} {wording.number(getattr(point, name.lower()))}"
            for name in ("precision", "recall", "F1")
        )
        summary = f"At threshold {wording.number(threshold)}: {measures}. {' '.join(self._sentences(point))}"
        stills = [pictures.confusion(point, self._classes())]
        return Scene(
            " ".join(summary.split()),
            panels,
            reel,
            [self._stops.index(threshold)],
            controls,
            more,
            stills,
        )

    def _classes(self) -> tuple[Any, ...]:
        subject = self._subject
        return subject.classes if subject.task == "binary" else ("the rest", subject.positive)

    def _costs(self) -> dict[str, float]:
        given = {"fp_cost": self.fp_cost, "fn_cost": self.fn_cost}
        if all(cost is None for cost in given.values()):
            return {}
        return {name: 1.0 if cost is None else cost for name, cost in given.items()}

    def _find_goals(self, curve: ThresholdCurve) -> list[tuple[str, Any, Any]]:
        """Each goal's name, its best point (or why there is none), and the range that is as good."""
        if not (self.answers and curve.positives.total):
            return []
        goals: dict[str, dict[str, float]] = {"Best F1": {}}
        if costs := self._costs():
            goals["Lowest cost"] = costs
        for name in ("precision", "recall"):
            if (floor := getattr(self, f"min_{name}")) is not None:
                goals[f"{name.capitalize()} ≥ {floor:g}"] = {f"min_{name}": floor}
        found: list[tuple[str, Any, Any]] = []
        for label, goal in goals.items():
            try:
                best = curve.best(**goal)
                found.append((label, best, best.as_good))
            except ValueError as error:
                found.append((label, str(error), None))
        return found

    def _sentences(self, point: OperatingPoint) -> tuple[str, str, str, str]:
        """What happens at this threshold, where the best is, and any warning."""
        curve, label = point.curve, short(self._subject.positive, 30)
        if not curve.positives.total:
            return "", f"No row is truly {label}, so recall is undefined.", "", ""
        tp, total, fp = (f"{n:,.0f}" for n in (point.tp, point.tp + point.fn, point.fp))
        alarms = f"{fp} false alarm{'s' * (fp != '1')}"
        text = f"with {alarms}{f' at {self.prevalence * 100:g}% prevalence' if self.prevalence else ''}."
        if costs := self._costs():
            text += f" That costs {wording.number(costs['fp_cost'] * point.fp + costs['fn_cost'] * point.fn)}."
        aside = ""
        if self._goals:
            _, best, (low, high) = self._goals[0]
            aside = f"Best F1 is {wording.number(best.f1)} at {wording.number(best.threshold)}"
            aside += (
                f"; {wording.number(low)} to {wording.number(high)} is as good within noise."
                if low < high
                else "."
            )
        hard = len(curve.thresholds) <= 2
        warning = "The scores take no more than two values, so there is nothing to tune." * hard
        return f"Finds {tp} of {total} rows that are {label},", text, aside, warning

    def _reel(self, curve: ThresholdCurve, threshold: float) -> Reel:
        best = self._goals[0][1] if self._goals else None
        first = (
            pictures.roc(curve) if self.curve == "roc" else pictures.precision_recall(curve, best)
        )
        if self.view == "metrics":
            second = pictures.metric_curves(curve, self.plain_average)
        else:
            second = pictures.histograms(curve, self._classes())
        special = [threshold, *(point.threshold for _, point, span in self._goals if span)]
        values = _dial_stops(curve, special)
        chosen = [
            (i, j) for i in (0, 1) for j in (0, 1) if pictures.CELLS[i][j] == self._subject.cell
        ]
        act = None if "cell" in self._policy else "cell"
        frames: dict[Key, Frame] = {}
        by_counts: dict[tuple[float, float], dict[str, Any]] = {}  # many stops share their counts
        for i, value in enumerate(values.tolist()):
            point = curve.at(value)
            if (counts := (point.tp, point.fp)) not in by_counts:
                by_counts[counts] = {
                    **on_panel("curve", first.marks(point)),
                    "headline": render("parts.headline", *self._sentences(point)),
                    "confusion": render(
                        "parts.grid", pictures.confusion(point, self._classes()), act, *chosen
                    ),
                    "measures": render("dial.measures", point, self.plain_average),
                }
            frames[i,] = by_counts[counts] | on_panel("scores", second.marks(point))
        every, handles = curve.at(values), {}
        for name, picture in (("curve", first), ("scores", second)):
            x, y = picture.where(every)
            handles[name] = (
                picture.chart.x.share(x),
                None if y is None else picture.chart.y.share(y),
            )
        low, high = pictures.score_range(curve)
        turns = np.clip((values - low) / (high - low), 0, 1)
        ends = tick_text(float(f"{low:.2g}")), tick_text(float(f"{high:.2g}"))
        track = Track(
            "threshold",
            "Threshold",
            "Threshold",
            values.tolist(),
            [wording.number(v) for v in values],
            turns,
            handles,
            ends,
        )
        return Reel({"curve": first.chart, "scores": second.chart}, [track], frames)


def _dial_stops(curve: ThresholdCurve, special: list[float]) -> Floats:
    """Round steps across the range, and more wherever the positives' scores crowd together."""
    low, high = pictures.score_range(curve)
    step = 10.0 ** np.round(np.log10((high - low) / 100))
    even = [
        float(f"{k * step:.12g}")
        for k in range(int(np.floor(low / step)), int(np.ceil(high / step)) + 1)
    ]
    scores = np.unique(pictures.spread_scores(curve.positives, 80))
    between = np.searchsorted(even, scores)
    crowded = scores[np.bincount(between)[between] > 1] if len(scores) else scores
    return np.unique(np.concatenate([even, crowded, special]))
