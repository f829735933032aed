"""Run every diagnostic, and lay the results out."""

import base64
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from markupsafe import Markup

from diagwidgets.charts import thresholds
from diagwidgets.charts.chart import Chart
from diagwidgets.charts.learning_curves import learning_curve_chart
from diagwidgets.charts.results import class_confusion, drift_charts
from diagwidgets.charts.still import png
from diagwidgets.charts.sweeps import sweep_chart
from diagwidgets.diagnostics.advice import try_remedies
from diagwidgets.diagnostics.curves.learning_curve import learning_curve
from diagwidgets.diagnostics.curves.stops import stops
from diagwidgets.diagnostics.curves.sweep import sweep
from diagwidgets.diagnostics.final_score import Evaluation
from diagwidgets.diagnostics.findings.drift import drift
from diagwidgets.diagnostics.mistakes.tally import tally
from diagwidgets.diagnostics.predictions import Predictions
from diagwidgets.diagnostics.verdict.diagnosis import diagnose
from diagwidgets.evaluation.setup import Setup
from diagwidgets.html.render import STYLE, render
from diagwidgets.html.saving import page_path


class Contents(NamedTuple):
    """An Experiment's state at one moment, as plain values."""

    name: str
    title: str
    notes: Sequence[str]
    setup: Setup
    predictions: Predictions  # at the chosen threshold
    tags: Mapping[int, tuple[str, ...]]
    evaluation: Evaluation | None
    changed_since_look: bool


def write_report(contents: Contents, path: str | os.PathLike[str]) -> Path:
    """Run every diagnostic on the validation rows, and write the page. Test rows stay sealed."""
    target = page_path(path)
    if not target.parent.is_dir():
        raise FileNotFoundError(f"The folder {target.parent} does not exist.")
    setup, p = contents.setup, contents.predictions
    diagnosis, curve = diagnose(setup), learning_curve(setup)
    charts, swept = [learning_curve_chart(curve, diagnosis)], None
    if knob := next(iter(setup.model.knobs), None):
        swept = sweep(setup, {knob: stops(setup, knob)})
        charts.append(sweep_chart(swept))
    page = render(
        "report.page",
        contents=contents,
        style=Markup(STYLE),
        remedies=try_remedies(setup),
        curve=curve,
        swept=swept,
        curves=_picture(charts),
        over_time=_picture(drift_charts(drift(setup))) if diagnosis.mismatch else None,
        threshold=_threshold(p) if p.task == "binary" else None,
        confusion=class_confusion(p)[0] if p.task == "multiclass" else None,
        slices=p.slices(),
        tags=tally(p, contents.tags),
    )
    target.write_text(page, encoding="utf-8", errors="replace")
    return target


def _threshold(p: Predictions) -> dict[str, Any]:
    curve = p.thresholds()
    point, best = curve.at(p.threshold), curve.best() if curve.prevalence else None
    pictures = thresholds.precision_recall(curve, best), thresholds.histograms(curve, p.classes)
    return {
        "point": point,
        "best": best,
        "confusion": thresholds.confusion(point, p.classes),
        "picture": _picture([each.chart.with_marks(each.marks(point)) for each in pictures]),
    }


def _picture(charts: list[Chart]) -> str:
    return "data:image/png;base64," + base64.b64encode(png(charts, dpi=160)).decode()
