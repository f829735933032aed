"""What LearningCurveExplorer shows, as a function of a snapshot and its options."""

from diagwidgets import wording
from diagwidgets.charts.axes import has_log_scale
from diagwidgets.charts.learning_curves import CurveView
from diagwidgets.diagnostics.curves.learning_curve import REPEATS, LearningCurve, default_sizes
from diagwidgets.diagnostics.curves.stops import with_stop
from diagwidgets.evaluation.setup import Setup
from diagwidgets.experiment.snapshot import ExperimentSnapshot
from diagwidgets.widgets.base.controls import Control, button, choice, number, toggle
from diagwidgets.widgets.base.knobs import apart_from, knob_controls, metric_control, sliding_knob
from diagwidgets.widgets.base.view import SCRUBBER, Memo, Options, View
from diagwidgets.widgets.learning_curve_explorer.frames import CurveFamily, Plan


def sizes_on_offer(setup: Setup, size: int, memo: Memo) -> tuple[int, ...]:
    """The default sizes and the chosen one. A stop stays while the user scrubs away from it."""
    family: CurveFamily | None = memo.last("family")
    sizes, last = default_sizes(setup), () if family is None else family.plan.sizes
    return last if {size, *sizes} <= set(last) else with_stop(sizes, size)


def explorer_view(snapshot: ExperimentSnapshot, options: Options, memo: Memo) -> View:
    """The verdict, the curve, and the fit at the chosen size."""
    setup, size = snapshot.setup, options.size
    logs = options.log_size, options.log_error and has_log_scale(setup.metric)
    style = CurveView(options.average, *logs, options.single_repeats, options.answers)
    sizes = sizes_on_offer(setup, size, memo)
    family = _family(
        setup, Plan(sizes, options.repeats, style, options.goal, options.pinned), options, memo
    )
    i, j = sizes.index(size), family.values.index(family.value_in(setup))
    curve, verdict, _, draft = family.curve_at(j, options.draft)
    memo.keep("curve", curve)
    frames = memo.reuse("frames", (family, family.progress), family.frames)
    train, held = (wording.number(style.centre(a)[i]) for a in (curve.train, curve.validation))
    numbers = (
        f"With {wording.count(size, 'row')}, {setup.metric.label} is {train} in training and "
        f"{held} in validation."
    )
    pin = button("pin", "Unpin" if options.pinned else "Pin curve")
    panels = dict.fromkeys(("headline", "fit", "curve", SCRUBBER))
    controls, at = [*knob_controls(setup, family.knob), pin], (i, j)[: len(frames.tracks)]
    more = _more(curve, options)
    return View((verdict, numbers), panels, frames, at, controls, more, draft=draft, diagnosed=True)


def _family(setup: Setup, plan: Plan, options: Options, memo: Memo) -> CurveFamily:
    """The last view's curves, unless something else changed or this one leaves their axes."""
    knob = sliding_knob(setup)
    key = apart_from(setup, *filter(None, [knob])), plan
    family = memo.reuse("family", key, lambda: CurveFamily(setup, knob, plan))
    complete = options.saving and knob not in options.policy  # a saved page cannot ask for more
    needed = [family.value_in(setup), *[family.simplest] * complete]
    if not all(map(family.holds, needed)):
        family = memo.keep("family", CurveFamily(setup, knob, plan, roomy=True), key)
    if complete:
        list(family.make_the_rest(family.value_in(setup)))
        for j in range(len(family.values)):
            family.curve_at(j)
    return family


def _more(curve: LearningCurve, options: Options) -> list[Control]:
    setup, repeats = curve.setup, curve.train.shape[1]
    answers = [
        number("target_error", "Target error", setup.target_error),
        number("goal", "How many rows for this error?", options.goal),
    ]
    return [
        metric_control(setup),
        choice("repeats", "Repeats", repeats, with_stop((1, *REPEATS), repeats)),
        choice("average", "Average", options.average, ["median", "mean"]),
        toggle("single_repeats", "Single repeats", options.single_repeats),
        toggle("log_size", "Log size", options.log_size),
        *[toggle("log_error", "Log error", options.log_error)] * has_log_scale(setup.metric),
        *answers * options.answers,
    ]
