"""Charts of a ThresholdCurve. Each comes with the marks that follow the threshold."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from diagwidgets import wording
from diagwidgets.arrays import Floats
from diagwidgets.charts.axes import linear_axis, log_axis, short_names
from diagwidgets.charts.chart import Axis, Chart, Grid, Mark, Style, band, upright
from diagwidgets.diagnostics.thresholds.curve import OperatingPoint, ThresholdCurve
from diagwidgets.evaluation.ranking import Ranked, ratio

CELLS: dict[tuple[int, ...], str] = {(0, 0): "tp", (0, 1): "fn", (1, 0): "fp", (1, 1): "tn"}
CELL_NAMES = {"tp": "found", "fn": "missed", "fp": "false alarms", "tn": "rightly cleared"}
_CURVE = Style("line", "validation", 2.2)
_HERE = Style("points", "ink", 10)
_LINE = Style("line", "ink", 1.6)
_CHANCE = Style("line", "muted", 1.2, dash="dotted")


class ThresholdPicture(NamedTuple):
    """A chart, its marks at one threshold, and where on it each threshold lies (x, y or None)."""

    chart: Chart
    marks: Callable[[OperatingPoint], dict[str, Mark]]
    where: Callable[[OperatingPoint], tuple[Any, Any]]

    def handle(self, every: OperatingPoint) -> tuple[Floats, Floats | None]:
        """Where these thresholds lie, as shares of the axes."""
        x, y = self.where(every)
        return self.chart.x.share(x), None if y is None else self.chart.y.share(y)


def score_range(curve: ThresholdCurve) -> tuple[float, float]:
    """0 to 1 for probabilities; for margins, the span of the scores."""
    low, high = float(curve.scores.min()), float(curve.scores.max())
    if low >= 0 and high <= 1:
        return 0.0, 1.0
    margin = 0.02 * (high - low) or 1.0
    return low - margin, high + margin


def spread_scores(ranked: Ranked, most: int) -> Floats:
    """Up to ``most`` of a class's scores, evenly spaced by rank."""
    n = len(ranked.scores)
    return np.asarray(ranked.scores[np.linspace(0, n - 1, min(n, most)).round().astype(int)])


def _outline(curve: ThresholdCurve) -> OperatingPoint:
    """The counts at enough thresholds to draw a curve, from the highest down."""
    positives, negatives = spread_scores(curve.positives, 400), curve.negatives
    above = np.nextafter(positives, np.inf)
    scores = [positives, above, spread_scores(negatives, 150), negatives.scores[-150:]]
    return curve.at(np.unique(np.concatenate(scores))[::-1])


def _unit(label: str) -> Axis:
    return linear_axis(label, 0, 1, 0.03)


def precision_recall(curve: ThresholdCurve, best: OperatingPoint | None = None) -> ThresholdPicture:
    """The stepped curve whose area is the average precision."""
    every = _outline(curve)
    defined = ~np.isnan(every.precision + every.recall)
    recall, precision = every.recall[defined], every.precision[defined]
    marks = {
        "chance": Mark([0, 1], [curve.prevalence] * 2, _CHANCE, "chance"),
        "curve": Mark(np.append(0, np.repeat(recall, 2))[:-1], np.repeat(precision, 2), _CURVE),
    }
    if best is not None:
        marks["best"] = Mark(
            [best.recall], [best.precision], Style("points", "negative", 12, 0.9), "best F1"
        )

    def moving(point: OperatingPoint) -> dict[str, Mark]:
        (p, p_low, p_high), (r, r_low, r_high) = (
            point.interval("precision"),
            point.interval("recall"),
        )
        cross = Mark(
            [r_low, r_high, np.nan, r, r],
            [p, p, np.nan, p_low, p_high],
            Style("line", "ink", 1.2, 0.6),
            "95% intervals",
        )
        return {"cross": cross, "here": Mark([r], [p], _HERE, "threshold")}

    title = f"Average precision {wording.number(curve.average_precision)}"
    chart = Chart(title, _unit("recall"), _unit("precision"), marks)
    return ThresholdPicture(chart, moving, lambda at: (at.recall, at.precision))


def roc(curve: ThresholdCurve) -> ThresholdPicture:
    """Recall against the false alarm rate."""

    def where(at: OperatingPoint) -> tuple[Any, Any]:
        return ratio(np.asarray(at.fp), at.fp + at.tn), at.recall

    x, y = where(_outline(curve))
    marks = {
        "chance": Mark([0, 1], [0, 1], _CHANCE, "chance"),
        "curve": Mark(np.append(0, x), np.append(0, y), _CURVE),
    }
    title = f"ROC AUC {wording.number(curve.roc_auc)}"
    chart = Chart(title, _unit("false alarm rate"), _unit("recall"), marks)
    return ThresholdPicture(
        chart, lambda at: {"here": Mark([where(at)[0]], [at.recall], _HERE, "threshold")}, where
    )


def _along_scores(chart: Chart) -> ThresholdPicture:
    return ThresholdPicture(
        chart,
        lambda at: {"here": upright(at.threshold, chart.y, _LINE, "threshold")},
        lambda at: (at.threshold, None),
    )


def histograms(curve: ThresholdCurve, classes: Sequence[Any]) -> ThresholdPicture:
    """Each class's scores, on a log scale so that a rare class shows."""
    low, high = score_range(curve)
    edges, marks, tallest = np.linspace(low, high, 26), {}, 10.0
    for colour, ranked, label in zip(
        ("negative", "positive"),
        (curve.negatives, curve.positives),
        short_names(classes, 18),
        strict=True,
    ):
        counts = -np.diff(np.append(ranked.reaching(edges[:-1]), 0))
        x, y = np.repeat(edges, 2), np.concatenate([[0], np.repeat(counts, 2), [0]])
        marks[f"{colour}_fill"] = band(x, 0, y, colour, 0.25)
        dash = "solid" if colour == "positive" else "dashed"
        marks[colour] = Mark(x, y, Style("line", colour, 1.5, dash=dash), label)
        tallest = max(tallest, counts.max())
    up = log_axis("rows", 0.6, 1.5 * tallest)
    return _along_scores(Chart("Scores by class", linear_axis("score", low, high, 0.02), up, marks))


def metric_curves(curve: ThresholdCurve, average: bool = False) -> ThresholdPicture:
    """Precision, recall and F1 against the threshold."""
    low, high = score_range(curve)
    at = curve.at(np.union1d(np.linspace(low, high, 200), spread_scores(curve.positives, 200)))
    marks = {
        "precision": Mark(
            at.threshold, at.precision, Style("line", "class4", dash="dashed"), "precision"
        ),
        "recall": Mark(at.threshold, at.recall, Style("line", "class0", dash="dotted"), "recall"),
        "f1": Mark(at.threshold, at.f1, Style("line", "class1", 2.4), "F1"),
    }
    if average:
        marks["average"] = Mark(
            at.threshold, (at.precision + at.recall) / 2, Style("line", "class2"), "(P + R) / 2"
        )
    return _along_scores(
        Chart(
            "Against the threshold",
            linear_axis("threshold", low, high, 0.02),
            _unit("value"),
            marks,
        )
    )


def confusion(point: OperatingPoint, classes: Sequence[Any]) -> Grid:
    """The 2 × 2 matrix, positive first, shaded by each cell's share of its row."""
    counts = np.reshape([float(getattr(point, cell)) for cell in CELLS.values()], (2, 2))
    labels = short_names(classes[::-1], 16)
    texts = [[f"{n:,.0f}" if n % 1 == 0 else wording.number(n) for n in row] for row in counts]
    badges = {at: CELL_NAMES[cell] for at, cell in CELLS.items()}
    shade = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1e-300)
    return Grid("Confusion matrix", labels, labels, texts, shade, "actual", "predicted", badges)
