"""The dial's frames: what it shows at each threshold."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from diagwidgets import wording
from diagwidgets.arrays import Floats
from diagwidgets.charts import thresholds as pictures
from diagwidgets.charts.axes import short, tick_text
from diagwidgets.charts.findings import reliability
from diagwidgets.diagnostics.thresholds.calibration import Calibration
from diagwidgets.diagnostics.thresholds.curve import OperatingPoint, ThresholdCurve
from diagwidgets.html.render import render
from diagwidgets.widgets.base.view import Frame, Frames, Key, Track, on_panel


class Aim(NamedTuple):
    """A goal, its best point and the thresholds that are as good; or why it has none."""

    label: str
    best: OperatingPoint | None
    span: tuple[float, float] | None = None
    why: str = ""


@dataclass(frozen=True)
class DialPictures:
    """Everything that decides the frames. Most fields are the dial's traits."""

    result: ThresholdCurve
    classes: tuple[Any, Any]  # negative, positive
    cell: str | None
    clickable: bool  # whether the cells of the confusion matrix are buttons
    answers: bool
    curve: str
    view: str
    plain_average: bool
    fp_cost: float | None
    fn_cost: float | None
    min_precision: float | None
    min_recall: float | None
    prevalence: float | None
    calibration: Calibration | None  # if that is the view, and the scores are probabilities

    @property
    def costs(self) -> dict[str, float]:
        """Both costs, or neither."""
        given = {"fp_cost": self.fp_cost, "fn_cost": self.fn_cost}
        if all(cost is None for cost in given.values()):
            return {}
        return {name: 1.0 if cost is None else cost for name, cost in given.items()}

    @cached_property
    def aims(self) -> list[Aim]:
        """The best F1 first, then each goal that the user has set."""
        if not (self.answers and self.result.positives.total):
            return []
        goals: dict[str, dict[str, float]] = {"Best F1": {}}
        if self.costs:
            goals["Lowest cost"] = self.costs
        for name, floor in (("precision", self.min_precision), ("recall", self.min_recall)):
            if floor is not None:
                goals[f"{name.capitalize()} ≥ {floor:g}"] = {f"min_{name}": floor}
        return [self._aim(label, goal) for label, goal in goals.items()]

    def _aim(self, label: str, goal: Mapping[str, float]) -> Aim:
        try:
            best = self.result.best(**goal)
        except ValueError as error:
            return Aim(label, None, why=str(error))
        return Aim(label, best, best.as_good)

    def sentences(self, point: OperatingPoint) -> tuple[str, str, str, str]:
        """What happens at this threshold, where the best is, and any warning."""
        negative, positive = self.classes
        named = isinstance(positive, str) or isinstance(negative, str)
        rows = f"“{short(positive, 30)}” rows" if named else "positive rows"
        if not self.result.positives.total:
            return "", f"There are no {rows}, so recall is undefined.", "", ""
        alarms = wording.count(round(point.fp), "false alarm")
        restated = f" at {self.prevalence * 100:g}% prevalence" if self.prevalence else ""
        text = f"with {alarms}{restated}."
        if costs := self.costs:
            total = costs["fp_cost"] * point.fp + costs["fn_cost"] * point.fn
            text += f" That costs {f'{total:,.0f}' if total % 1 == 0 else wording.number(total)}."
        title = f"Finds {point.tp:,.0f} of {point.tp + point.fn:,.0f} {rows},"
        return title, text, self._where_best, self._warning

    @cached_property
    def _where_best(self) -> str:
        if not self.aims:
            return ""
        _, best, span, _ = self.aims[0]
        assert best is not None and span is not None
        low, high = map(self.result.written, span)
        return f"Best F1 is {wording.number(best.f1)} at {best.written}" + (
            "." if low == high else f"; {low} to {high} is as good within noise."
        )

    @cached_property
    def _warning(self) -> str:
        if self.view == "calibration" and self.calibration is None:
            return "The scores are not probabilities, so there is no calibration to show."
        hard = len(self.result.thresholds) <= 2
        return "The scores take no more than two values, so there is nothing to tune." * hard

    def frames(self, threshold: float) -> Frames:
        """Frames for stops across the range, this threshold and every aim's among them."""
        result = self.result
        if self.curve == "roc":
            first = pictures.roc(result)
        else:
            first = pictures.precision_recall(result, self.aims[0].best if self.aims else None)
        if self.calibration is not None:
            second = reliability(self.calibration)
        elif self.view == "metrics":
            second = pictures.metric_curves(result, self.plain_average)
        else:
            second = pictures.histograms(result, self.classes)
        values = _stops(result, [threshold, *(aim.best.threshold for aim in self.aims if aim.best)])
        frames: dict[Key, Frame] = {}
        by_counts: dict[tuple[float, float], dict[str, Any]] = {}  # many stops share their counts
        for i, point in enumerate(map(result.at, values.tolist())):
            if (counts := (point.tp, point.fp)) not in by_counts:
                by_counts[counts] = on_panel("curve", first.marks(point)) | self._texts(point)
            frames[i,] = by_counts[counts] | on_panel("scores", second.marks(point))
        every = result.at(values)
        handles = {"curve": first.handle(every), "scores": second.handle(every)}
        charts = {"curve": first.chart, "scores": second.chart}
        return Frames(charts, [_dial(result, values, handles)], frames)

    def _texts(self, point: OperatingPoint) -> dict[str, str]:
        matrix, act = pictures.confusion(point, self.classes), "cell" if self.clickable else None
        chosen = next((at for at, name in pictures.CELLS.items() if name == self.cell), None)
        return {
            "headline": render("parts.headline", *self.sentences(point)),
            "confusion": render("parts.grid", matrix, act, chosen),
            "measures": render("dial.measures", point, self.plain_average),
        }


def _stops(curve: ThresholdCurve, special: list[float]) -> Floats:
    """Round steps across the range, and more wherever the positives' scores crowd together."""
    low, high = pictures.score_range(curve)
    step = 10.0 ** np.round(np.log10((high - low) / 100))
    multiples = range(int(np.floor(low / step)), int(np.ceil(high / step)) + 1)
    even = [float(f"{k * step:.12g}") for k in multiples]
    scores = np.unique(pictures.spread_scores(curve.positives, 80))
    between = np.searchsorted(even, scores)
    crowded = scores[np.bincount(between)[between] > 1] if len(scores) else scores
    return np.unique(np.concatenate([even, crowded, special]))


def _dial(curve: ThresholdCurve, values: Floats, handles: Mapping[str, Any]) -> Track:
    low, high = pictures.score_range(curve)
    turns = np.clip((values - low) / (high - low), 0, 1)
    ends = tick_text(float(f"{low:.2g}")), tick_text(float(f"{high:.2g}"))
    texts, name = [curve.written(value) for value in values], "Threshold"
    return Track("threshold", name, name, values.tolist(), texts, turns, handles, ends)
