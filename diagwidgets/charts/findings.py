"""Charts of calibration, of the error over time, and of suspect labels."""

import numpy as np

from diagwidgets import wording
from diagwidgets.arrays import Floats
from diagwidgets.charts.axes import data_axis, error_axis, linear_axis
from diagwidgets.charts.chart import Chart, Mark, Style, upright
from diagwidgets.charts.thresholds import ThresholdPicture
from diagwidgets.diagnostics.findings.drift import Drift
from diagwidgets.diagnostics.findings.labels import SuspectLabels
from diagwidgets.diagnostics.thresholds.calibration import Calibration

_DOTTED = Style("line", "muted", 1.2, dash="dotted")


def reliability(result: Calibration) -> ThresholdPicture:
    """The share of positives against the probability given, and a line at the threshold."""
    x, y = result.predicted, result.observed
    whiskers = np.column_stack([result.low, result.high, np.full(len(x), np.nan)]).ravel()
    marks = {
        "perfect": Mark([0, 1], [0, 1], _DOTTED, "comes true"),
        "whiskers": Mark(
            np.repeat(x, 3), whiskers, Style("line", "validation", 1.2), "95% interval"
        ),
        "shares": Mark(x, y, Style("points", "validation", 7)),
    }
    brier, constant = wording.number(result.brier), wording.number(result.baseline)
    across, up = (linear_axis(name, 0, 1, 0.03) for name in ("probability", "share positive"))
    return ThresholdPicture(
        Chart(f"Brier score {brier} (a constant: {constant})", across, up, marks),
        lambda at: {"here": upright(at.threshold, up, Style("line", "ink", 1.6), "threshold")},
        lambda at: (at.threshold, None),
    )


def error_over_time(result: Drift) -> Chart:
    """The metric on each stretch of the ordered rows."""
    place, value, later = map(np.array, zip(*result.over_time, strict=True))
    marks = {}
    for rows, colour, label in (
        (~later, "train", "held-out training rows"),
        (later, "validation", "validation rows"),
    ):
        x, y = 100 * place[rows], value[rows]
        marks[colour] = Mark(x, y, Style("line", colour))
        marks[f"{colour}_points"] = Mark(x, y, Style("points", colour, 7), label)
    across = data_axis("time, as % of the rows", 100 * place)
    return Chart("The error over time", across, error_axis(result.metric, value), marks)


def doubts(result: SuspectLabels) -> Chart:
    """How wrong the most suspect rows look, in order."""
    shown: Floats = np.sort(result.doubt)[::-1][: max(4 * result.count, 50)]
    rank, marks = np.arange(1, len(shown) + 1), {}
    for rows, colour, label in (
        (rank > result.count, "muted", "others"),
        (rank <= result.count, "validation", "worth a second look"),
    ):
        step = len(shown) // 500 + 1
        marks[colour] = Mark(
            rank[rows][::step], shown[rows][::step], Style("points", colour, 5), label
        )
    up = data_axis("chance of another label" if result.classes else "size of the miss", shown)
    return Chart("Suspect labels", data_axis("rank", rank.astype(float)), up, marks)
