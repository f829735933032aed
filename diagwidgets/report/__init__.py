"""One self-contained HTML page, with no scripts and no network."""

import base64
import os
from pathlib import Path
from typing import Any

from markupsafe import Markup

from diagwidgets.charts import thresholds
from diagwidgets.charts.chart import Chart
from diagwidgets.charts.learning_curves import learning_curve_chart
from diagwidgets.charts.results import class_confusion
from diagwidgets.charts.still import png
from diagwidgets.charts.sweeps import sweep_chart
from diagwidgets.diagnostics.curves.stops import stops
from diagwidgets.diagnostics.mistakes.tally import tally
from diagwidgets.experiment.experiment import Experiment
from diagwidgets.widgets.html import STATIC, render


def write_report(exp: Experiment, path: str | os.PathLike[str]) -> Path:
    """Run every diagnostic on the validation rows, and write the page. Test rows stay sealed."""
    target = Path(path).expanduser()
    if not target.parent.is_dir():
        raise FileNotFoundError(f"The folder {target.parent} does not exist.")
    diagnosis, curve, p = exp.diagnose(), exp.learning_curve(), exp.predictions()
    charts, swept = [learning_curve_chart(curve, diagnosis)], None
    if "lam" in exp.model.knobs:
        swept = exp.sweep(lam=stops(exp.setup, "lam"))
        charts.append(sweep_chart(swept))
    page = render(
        "report.page",
        exp=exp,
        style=Markup((STATIC / "widgets.css").read_text(encoding="utf-8")),
        remedies=exp.try_remedies(),
        curve=curve,
        swept=swept,
        curves=_picture(charts),
        threshold=_threshold(exp) if exp.task == "binary" else None,
        confusion=class_confusion(p)[0] if exp.task == "multiclass" else None,
        slices=p.slices(),
        tags=tally(p, exp.tags.by_row),
    )
    target.write_text(page, encoding="utf-8", errors="replace")
    return target


def _threshold(exp: Experiment) -> dict[str, Any]:
    curve = exp.predictions().thresholds()
    point, best = curve.at(exp.threshold), curve.best() if curve.prevalence else None
    pictures = thresholds.precision_recall(curve, best), thresholds.histograms(curve, exp.classes)
    return {
        "point": point,
        "best": best,
        "confusion": thresholds.confusion(point, exp.classes),
        "picture": _picture([each.chart.with_marks(each.marks(point)) for each in pictures]),
    }


def _picture(charts: list[Chart]) -> str:
    return "data:image/png;base64," + base64.b64encode(png(charts, dpi=160)).decode()
