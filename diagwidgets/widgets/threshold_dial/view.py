"""What PRThresholdDial shows, as a function of a snapshot and its options."""

from dataclasses import fields
from typing import Any

from diagwidgets import wording
from diagwidgets.charts.thresholds import confusion
from diagwidgets.diagnostics.thresholds.curve import ThresholdCurve
from diagwidgets.experiment.snapshot import Snapshot
from diagwidgets.html.render import render
from diagwidgets.widgets.base.controls import Control, button, choice, number, toggle
from diagwidgets.widgets.base.view import SCRUBBER, Memo, Options, View
from diagwidgets.widgets.threshold_dial.frames import DialPictures


def threshold_curve(snapshot: Snapshot, prevalence: float | None, memo: Memo) -> ThresholdCurve:
    """The counts at every threshold, restated for a prevalence if one is given."""

    def build() -> ThresholdCurve:
        curve = snapshot.predictions().thresholds()
        return curve if prevalence is None else curve.for_prevalence(prevalence)

    return memo.reuse("curve", (snapshot.scores_key(), snapshot.positive, prevalence), build)


def dial_view(snapshot: Snapshot, options: Options, memo: Memo) -> View:
    """The dial, two charts, the confusion matrix and the goals."""
    threshold, curve = snapshot.threshold, threshold_curve(snapshot, options.prevalence, memo)
    classes = snapshot.classes if snapshot.task == "binary" else ("the rest", snapshot.positive)
    own = {f.name: vars(options)[f.name] for f in fields(DialPictures) if f.name in vars(options)}
    own["calibration"] = None
    if options.view == "calibration" and 0 <= curve.scores.min() <= curve.scores.max() <= 1:
        key = snapshot.scores_key(), snapshot.positive
        own["calibration"] = memo.reuse("calibration", key, snapshot.predictions().calibration)
    wanted = DialPictures(curve, classes, snapshot.cell, "cell" not in options.policy, **own)
    pictures = memo.reuse("pictures", wanted, lambda: wanted)  # the last one knows its goals' bests
    frames = memo.reuse("frames", pictures, lambda: pictures.frames(threshold))
    if threshold not in frames.tracks[0].values:
        frames = memo.keep("frames", pictures.frames(threshold), pictures)
    names = "headline", SCRUBBER, "curve", "scores", "confusion", "measures"
    panels: dict[str, Any] = dict.fromkeys(names)
    if len(pictures.aims) > 1:
        locked = options.policy.keys() & {"go", "threshold"}
        panels["goals"] = render("dial.goals", pictures.aims, locked)
    controls = [number("threshold", "Exact threshold", threshold)]
    if snapshot.task == "multiclass":
        controls.append(choice("positive", "Class", snapshot.positive, snapshot.classes))
    controls += [button("best", "Go to best F1")] * bool(pictures.aims)
    point = curve.at(threshold)
    at, (p, r, f1) = point.written, map(wording.number, (point.precision, point.recall, point.f1))
    said = [f"At threshold {at}: precision {p}, recall {r}, F1 {f1}.", *pictures.sentences(point)]
    said += [repr(pictures.calibration)] * (pictures.calibration is not None)
    stop, stills = frames.tracks[0].values.index(threshold), [confusion(point, classes)]
    return View(said, panels, frames, [stop], controls, _more(curve, options), stills)


def _more(curve: ThresholdCurve, options: Options) -> list[Control]:
    curves = {"precision-recall": "precision–recall", "roc": "ROC"}
    views = {
        "histogram": "scores by class",
        "metrics": "metrics against threshold",
        "calibration": "calibration",
    }
    return [
        choice("curve", "Curve", options.curve, curves),
        choice("view", "Beside it", options.view, views),
        toggle("plain_average", "(P + R) / 2", options.plain_average),
        number("fp_cost", "Cost of a false alarm", options.fp_cost, "1"),
        number("fn_cost", "Cost of a miss", options.fn_cost, "1"),
        number("min_precision", "Least precision", options.min_precision),
        number("min_recall", "Least recall", options.min_recall),
        number("prevalence", "Prevalence", options.prevalence, wording.number(curve.prevalence)),
    ]
