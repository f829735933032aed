"""The chart for each kind of result."""

from collections.abc import Sequence
from functools import singledispatch
from typing import Any

import numpy as np

from diagwidgets import wording
from diagwidgets.charts import findings, thresholds
from diagwidgets.charts.axes import data_axis, linear_axis, named_axis, short, short_names
from diagwidgets.charts.chart import Axis, Chart, Grid, Mark, Style, upright
from diagwidgets.charts.fits import fit_picture
from diagwidgets.charts.learning_curves import learning_curve_chart
from diagwidgets.charts.sweeps import heat_map, sweep_chart
from diagwidgets.diagnostics.advice import Remedies
from diagwidgets.diagnostics.comparison import Comparison
from diagwidgets.diagnostics.curves.decomposition import Decomposition
from diagwidgets.diagnostics.curves.learning_curve import LearningCurve
from diagwidgets.diagnostics.curves.sweep import Sweep
from diagwidgets.diagnostics.final_score import Evaluation
from diagwidgets.diagnostics.findings.drift import Drift
from diagwidgets.diagnostics.findings.importance import Importance
from diagwidgets.diagnostics.findings.labels import SuspectLabels
from diagwidgets.diagnostics.predictions import Predictions
from diagwidgets.diagnostics.slices.search import Slices
from diagwidgets.diagnostics.thresholds.calibration import Calibration
from diagwidgets.diagnostics.thresholds.curve import OperatingPoint, ThresholdCurve
from diagwidgets.diagnostics.verdict.diagnosis import Diagnosis
from diagwidgets.evaluation.matrices import final_fold
from diagwidgets.evaluation.preview import preview
from diagwidgets.export.fit import Fit

MOST_CLASSES = 20  # in a confusion matrix
_MOST_BARS = 12


@singledispatch
def chart_of(result: Any) -> Chart | Grid:
    """The chart that shows a result."""
    raise TypeError(
        f"Expected a result, such as exp.learning_curve(); got {type(result).__name__}."
    )


chart_of.register(LearningCurve, learning_curve_chart)


@chart_of.register
def _(result: Sweep) -> Chart | Grid:
    return sweep_chart(result) if len(result.grid) == 1 else heat_map(result)


@chart_of.register
def _(result: ThresholdCurve) -> Chart:
    return thresholds.precision_recall(result, result.best() if result.prevalence else None).chart


@chart_of.register
def _(result: OperatingPoint) -> Chart:
    picture = thresholds.precision_recall(result.curve)
    return picture.chart.with_marks(picture.marks(result))


@chart_of.register
def _(result: Fit) -> Chart:
    if result.setup is None:
        raise ValueError("A fit that was pickled holds no rows to draw. Plot exp.fit() instead.")
    setup, shown = result.setup, preview(result.setup, final_fold(result.setup))
    scores = result.fits.scores(shown.probe, slice(None))[0]
    picture = fit_picture(setup, shown, scores)
    return picture.chart.with_marks(picture.marks(scores, len(shown.train)))


@chart_of.register
def _(result: Predictions) -> Chart | Grid:
    if result.task == "multiclass":
        return class_confusion(result)[0]
    if result.task == "binary":
        curve = result.thresholds()
        picture = thresholds.histograms(curve, result.classes)
        return picture.chart.with_marks(picture.marks(curve.at(result.threshold)))
    y, scores = (a[:: len(a) // 2000 + 1] for a in (result.y_true, result.scores))
    across = data_axis("actual", y)
    ends = [across.low, across.high]
    marks = {
        "perfect": Mark(ends, ends, Style("line", "muted", 1.2, dash="dotted"), "perfect"),
        "rows": Mark(y, scores, Style("points", "validation", 4.5, 0.55)),
    }
    return Chart("Predicted against actual", across, data_axis("predicted", scores), marks)


@chart_of.register
def _(result: Diagnosis) -> Chart:
    rows = [("constant", result.baseline, "muted"), ("reference", result.reference, "muted")]
    rows += [("training", result.train, "train"), ("validation", result.validation, "validation")]
    return _bars(result.title, result.metric.label, rows)


@chart_of.register
def _(result: Decomposition) -> Chart:
    rows = [(name, value, "validation") for name, value in result.in_metric.items()]
    return _bars("Where the error comes from", result.label, rows)


@chart_of.register
def _(result: Slices) -> Chart:
    rows = [(found.rule, found.value, "validation") for found in result]
    rows += [("all other rows", result[0].rest_value, "muted")] if result else []
    title = "Slices with high error" if result else "No slice stands out"
    return _bars(title, result[0].metric.label if result else "error", rows)


@chart_of.register
def _(result: Remedies) -> Chart:
    rows = [(r.name, np.minimum(-100 * np.array(r.gain), 100)) for r in result if r.gain]
    return _intervals("Remedies", "change in the error, %, up to +100", rows, 0, "no change")


@chart_of.register
def _(result: Comparison) -> Chart:
    rows = [(str(name), rival.change) for name, rival in result.items()]
    way = "higher" if result.metric.higher_is_better else "lower"
    label = f"change in {result.metric.label} ({way} is better)"
    return _intervals("Against the current model", label, rows, 0, "current model")


@chart_of.register
def _(result: Evaluation) -> Chart:
    rows = [("test rows", (result.value, result.low, result.high))]
    return _intervals("Test score", result.metric.label, rows, result.baseline, "constant")


@chart_of.register
def _(result: Importance) -> Chart:
    rows = [(str(name), rise) for name, rise in result.columns.items()][:_MOST_BARS]
    label = f"{'fall' if result.metric.higher_is_better else 'rise'} in {result.metric.label}"
    return _intervals("Importance, by shuffling", label, rows, 0, "no use")


@chart_of.register
def _(result: Drift) -> Chart:
    return drift_charts(result)[0]


def drift_charts(result: Drift) -> list[Chart]:
    """For ordered rows, the error over time; then how far each column has moved."""
    shifts = list(result.columns.items())[:_MOST_BARS]
    rows = [(str(n), s.distance, "validation" if s.moved else "muted") for n, s in shifts]
    bars = _bars("Drift" if result.moved else "No column has moved", "distance, 0 to 1", rows)
    return [findings.error_over_time(result), bars] if result.over_time else [bars]


@chart_of.register
def _(result: Calibration) -> Chart:
    return findings.reliability(result).chart


chart_of.register(SuspectLabels, findings.doubts)


def class_confusion(p: Predictions) -> tuple[Grid, list[int]]:
    """The confusion matrix, and the classes in it: all, or those in the most mistakes."""
    k = len(p.classes)
    counts = np.bincount(p.y_true * k + p.predicted, minlength=k * k).reshape(k, k)
    mistakes = counts - np.diag(counts.diagonal())
    kept = np.sort(np.argsort(-(mistakes + mistakes.T).sum(axis=1), kind="stable")[:MOST_CLASSES])
    counts, mistakes = (a[np.ix_(kept, kept)] for a in (counts, mistakes))
    labels = short_names([p.classes[c] for c in kept], 20)
    texts = [[f"{n:,}" if n else "·" for n in row] for row in counts]
    shade = mistakes / max(mistakes.max(), 1)
    return Grid(
        "Confusion matrix", labels, labels, texts, shade, "actual", "predicted"
    ), kept.tolist()


def _down(names: Sequence[str]) -> Axis:
    return named_axis("", names[::-1], 44)


def _bars(title: str, label: str, rows: Sequence[tuple[str, float, str]]) -> Chart:
    marks = {}
    for i, (_, value, colour) in enumerate(rows[::-1]):
        y = i + np.array([-0.3, -0.3, 0.3, 0.3])
        marks[f"bar{i}"] = Mark([0, value, value, 0], y, Style("band", colour, opacity=0.8))
    values = np.nan_to_num([0, *(value for _, value, _ in rows)])
    names = [f"{short(name, 34)}  {wording.number(value)}" for name, value, _ in rows] or [""]
    return Chart(title, linear_axis(label, values.min(), 1.05 * values.max()), _down(names), marks)


def _intervals(
    title: str, label: str, rows: Sequence[tuple[str, Any]], at: float, meaning: str
) -> Chart:
    value, low, high = np.array([estimate for _, estimate in rows[::-1]]).reshape(-1, 3).T
    y, up = np.arange(len(rows)), _down([name for name, _ in rows] or [""])
    whiskers = np.column_stack([low, high, np.full(len(y), np.nan)]).ravel()
    marks = {
        "mark": upright(at, up, Style("line", "muted", 1.2, dash="dotted"), meaning),
        "whiskers": Mark(whiskers, np.repeat(y, 3), Style("line", "validation"), "interval"),
        "values": Mark(value, y, Style("points", "validation", 8)),
    }
    return Chart(title, data_axis(label, np.concatenate([value, low, high, [at]])), up, marks)
