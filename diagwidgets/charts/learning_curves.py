"""The learning curve: error against the number of training rows."""

from dataclasses import dataclass, replace

import numpy as np

from diagwidgets.arrays import Floats
from diagwidgets.charts.axes import error_axis, linear_axis, log_axis
from diagwidgets.charts.chart import TRAIN, VALIDATION, Chart, Mark, Style, band, strands
from diagwidgets.diagnostics.curves.forecast import Forecaster, quantiles
from diagwidgets.diagnostics.curves.learning_curve import LearningCurve
from diagwidgets.diagnostics.verdict.diagnosis import Diagnosis
from diagwidgets.evaluation.fit import constant_errors
from diagwidgets.evaluation.setup import Setup


@dataclass(frozen=True)
class CurveView:
    """The ways in which a learning curve can be shown."""

    average: str = "median"
    log_size: bool = False
    log_error: bool = False
    single_repeats: bool = False
    forecast: bool = True

    def centre(self, errors: Floats) -> Floats:
        """The median or mean over the repeats."""
        if self.average == "median":
            return quantiles(errors, 0.5)
        return np.asarray(np.ma.masked_invalid(errors).mean(axis=1).filled(np.nan))

    def forecaster(self, curve: LearningCurve) -> Forecaster:
        """The continuation of the validation curve as it is drawn."""
        drawn = curve.setup.metric.shortfall(self.centre(curve.validation))
        return replace(curve.forecaster, measured=drawn)


def curve_axes(
    curve: LearningCurve, view: CurveView, reference: float | None = None, roomy: bool = False
) -> Chart:
    """An empty chart. A roomy one reaches the constant's error, to hold the curve of any λ."""
    metric, most = curve.setup.metric, int(curve.sizes[-1])
    if view.log_size:
        across = log_axis(
            "training rows", curve.sizes[0] / 1.1, most * (4 if view.forecast else 1.1)
        )
    else:
        across = linear_axis("training rows", 0, most * (2 if view.forecast else 1.03))
    train, held = view.centre(curve.train), view.centre(curve.validation)
    top = constant_errors(curve.setup).mean()
    if not roomy:  # fit the axis to these curves, or a good model's would lie along 0
        top = min(top, max(4 * float(metric.shortfall(held[-1])), top / 50))
    shown = [metric.from_shortfall(top), held[-1], train[-1], reference or np.nan]
    if view.log_error:
        shown += [*held, train[len(train) // 2]]
    up = error_axis(metric, np.array(shown), held if view.log_error else None)
    return Chart("Learning curve", across, up)


def curve_marks(curve: LearningCurve, view: CurveView, chart: Chart) -> dict[str, Mark]:
    """The two curves with their spread, and the forecast."""
    sizes, marks = curve.sizes, {}
    parts = {"train": curve.train, "validation": curve.validation}
    for name, errors in parts.items():
        if view.single_repeats:
            marks[f"{name}_spread"] = strands(sizes, errors.T[:50], Style("line", name, 0.8, 0.3))
        else:
            marks[f"{name}_spread"] = band(
                sizes, quantiles(errors, 0.1), quantiles(errors, 0.9), name
            )
    marks["train"] = Mark(sizes, view.centre(curve.train), TRAIN, "training")
    marks["validation"] = Mark(sizes, view.centre(curve.validation), VALIDATION, "validation")
    if view.forecast:
        m = np.geomspace(sizes[-1], chart.x.high, 12)
        centre, best, worst = curve.setup.metric.from_shortfall(view.forecaster(curve).band(m))
        marks["forecast_band"] = band(m, best, worst, "validation", 0.1)
        marks["forecast"] = Mark(
            m, centre, Style("line", "validation", 2, dash="dotted"), "forecast"
        )
    return marks


def reference_mark(setup: Setup, chart: Chart, reference: float) -> dict[str, Mark]:
    """The level that the verdict compares the curves with. NaN draws nothing."""
    label = "reference" if setup.target_error is None else "your target"
    ends, style = [chart.x.low, chart.x.high], Style("line", "negative", 1.3)
    return {"reference": Mark(ends, [reference] * 2, style, label)}


def pinned_marks(curve: LearningCurve, view: CurveView) -> dict[str, Mark]:
    """An earlier curve, in grey."""
    grey = Style("line", "muted", 1.6, 0.8)
    return {
        "pinned_train": Mark(curve.sizes, view.centre(curve.train), replace(grey, dash="dashed")),
        "pinned_validation": Mark(curve.sizes, view.centre(curve.validation), grey, "pinned"),
    }


def learning_curve_chart(curve: LearningCurve, diagnosis: Diagnosis | None = None) -> Chart:
    """The whole chart, in the default view."""
    view = CurveView(forecast=len(curve.sizes) >= 4)
    chart = curve_axes(curve, view, None if diagnosis is None else diagnosis.reference)
    level = {} if diagnosis is None else reference_mark(curve.setup, chart, diagnosis.reference)
    return chart.with_marks(curve_marks(curve, view, chart) | level)
