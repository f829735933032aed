"""LearningCurveExplorer's frames: one for each training size and value of a knob."""

from collections.abc import Iterator
from dataclasses import replace
from time import monotonic
from typing import Any, NamedTuple

import numpy as np

from diagwidgets import wording
from diagwidgets.charts.chart import cursor_marks
from diagwidgets.charts.fits import fit_picture
from diagwidgets.charts.learning_curves import (
    CurveView,
    curve_axes,
    curve_marks,
    pinned_marks,
    reference_mark,
)
from diagwidgets.diagnostics.curves.learning_curve import (
    LearningCurve,
    learning_curve,
    learning_curves,
)
from diagwidgets.diagnostics.curves.stops import stops
from diagwidgets.diagnostics.phrases import at_threshold
from diagwidgets.diagnostics.verdict.diagnosis import Diagnosis, diagnose
from diagwidgets.evaluation.fit import UNBOUNDED
from diagwidgets.evaluation.metrics import METRICS
from diagwidgets.evaluation.preview import preview
from diagwidgets.evaluation.setup import Setup
from diagwidgets.html.render import render
from diagwidgets.widgets.base.knobs import knob_track
from diagwidgets.widgets.base.view import Frame, Frames, Key, Track, on_panel


class Plan(NamedTuple):
    """What decides the frames, besides the Setup."""

    sizes: tuple[int, ...]
    repeats: int | None
    view: CurveView
    goal: float | None
    pinned: LearningCurve | None


class DrawnCurve(NamedTuple):
    """The curve at one value of the knob, with its headline and its frames."""

    curve: LearningCurve
    sentence: str
    frames: dict[Key, Frame]
    draft: bool  # whether its verdict is still to come


class CurveFamily:
    """A learning curve for each value of a knob, made on first use and then kept.

    The axes are set by the Setup's own value, and then hold still. ``roomy`` is as for curve_axes.
    """

    def __init__(self, setup: Setup, knob: str | None, plan: Plan, roomy: bool = False) -> None:
        began = monotonic()
        self.setup, self.knob, self.plan, self.roomy = setup, knob, plan, roomy
        self.values: tuple[Any, ...] = (None,) if knob is None else stops(setup, knob)
        self.made: dict[int, DrawnCurve] = {}
        curve = self._curve(setup)
        assert curve.previews is not None
        # A linear axis starts at a perfect score, so it holds the reference without knowing it.
        reference = setup.target_error if plan.view.forecast else None
        if plan.view.forecast and plan.view.log_error:
            reference = diagnose(setup).reference
        self._chart = curve_axes(curve, plan.view, reference, roomy)
        self._widest = curve_axes(curve, plan.view, reference, roomy=True).y
        if plan.pinned is not None and (pinned := _rescored(plan.pinned, setup)) is not None:
            self._chart = self._chart.with_marks(pinned_marks(pinned, plan.view))
        self._picture = fit_picture(setup, preview(setup), curve.previews)
        self.seconds = monotonic() - began

    @property
    def simplest(self) -> Any:
        """The value with the highest training error, which needs the most room on the axes."""
        low = self.knob is not None and self.setup.model.simpler_end(self.knob) == "low"
        return self.values[0 if low else -1]

    def value_in(self, setup: Setup) -> Any:
        """The knob's value in a Setup."""
        return None if self.knob is None else setup.model.parameters()[self.knob]

    @property
    def shares_fits(self) -> bool:
        """Whether one fit to each subset gives the curves of many values, as for λ or rounds."""
        return (
            self.knob == self.setup.model.path_setting and self.setup.learner.curves_at_once(1) > 1
        )

    @property
    def progress(self) -> tuple[int, int]:
        """How many curves are made, and how many of those wait for their verdicts."""
        made = self.made
        return len(made), sum(drawn.draft for drawn in made.values())

    def curve_at(self, j: int, draft: bool = False) -> DrawnCurve:
        """The curve for the j-th value, with its verdict unless a ``draft`` will do."""
        if j not in self.made:
            self._keep(j, self._drawn(j, self._curve(self._setup_at(j))))
        if (drawn := self.made[j]).draft and not draft:
            self._keep(j, self._headed(j, drawn, diagnose(drawn.curve.setup)))
        return self.made[j]

    def holds(self, value: Any) -> bool:
        """Whether this value has a stop, and wider axes would show little more of its curves."""
        if value not in self.values:
            return False
        curve = self.curve_at(self.values.index(value), draft=True).curve
        late = self._chart.x.share(curve.sizes) >= self._chart.x.share(curve.sizes[-1]) / 2
        errors = [self.plan.view.centre(part)[late] for part in (curve.train, curve.validation)]
        here, wide = (np.abs(y.share(errors) - 0.5) <= 0.5 for y in (self._chart.y, self._widest))
        return self.roomy or bool((here | ~wide).all())

    def nearest(self, value: Any) -> list[int]:
        """The positions of all the values, nearest to this one first."""
        here = self.values.index(value) if value in self.values else 0
        return sorted(range(len(self.values)), key=lambda j: abs(j - here))

    def make_the_rest(self, value: Any) -> Iterator[None]:
        """Draft the missing curves, nearest to this value first, and yield after each."""
        waiting, plan = [j for j in self.nearest(value) if j not in self.made], self.plan
        curves: Iterator[LearningCurve] = (self._curve(self._setup_at(j)) for j in waiting)
        if waiting and self.shares_fits:
            path = [self.values[j] for j in waiting]
            curves = learning_curves(self.setup, path, plan.sizes, plan.repeats, previews=True)
        for j, curve in zip(waiting, curves, strict=True):
            if j not in self.made:
                self._keep(j, self._drawn(j, curve))
            yield

    def frames(self) -> Frames:
        """The frames made so far."""
        sizes, name = self.plan.sizes, "Training size"
        handles = {"curve": (self._chart.x.share(np.array(sizes)), None)}
        tracks = [Track("size", name, name, sizes, [f"{m:,}" for m in sizes], handles=handles)]
        if self.knob is not None and len(self.values) > 1:
            tracks.append(knob_track(self.setup, self.knob, self.values))
        frames = {key: frame for drawn in self.made.values() for key, frame in drawn.frames.items()}
        return Frames({"fit": self._picture.chart, "curve": self._chart}, tracks, frames)

    def _curve(self, setup: Setup) -> LearningCurve:
        return learning_curve(setup, self.plan.sizes, self.plan.repeats, previews=True)

    def _setup_at(self, j: int) -> Setup:
        return self.setup.changed(**{self.knob: self.values[j]}) if self.knob else self.setup

    def _keep(self, j: int, drawn: DrawnCurve) -> None:
        self.made = self.made | {j: drawn}  # a new dict: another thread may be reading the old

    def _key(self, i: int | None, j: int) -> Key:
        return (i, j) if len(self.values) > 1 else (i,)

    def _drawn(self, j: int, curve: LearningCurve) -> DrawnCurve:
        view, chart, setup = self.plan.view, self._chart, curve.setup
        assert curve.previews is not None
        frames: dict[Key, Frame] = {}
        average = f"{view.average} of {wording.count(curve.train.shape[1], 'repeat')}"
        centres = self.plan.sizes, view.centre(curve.train), view.centre(curve.validation)
        for i, (size, train, held) in enumerate(zip(*centres, strict=True)):
            title, rows = self._picture.chart.title, f"from {wording.count(size, 'training row')}"
            own = curve.validation[i, 0]  # the fit that is drawn is the first repeat's
            frames[self._key(i, j)] = {
                **on_panel("curve", cursor_marks(chart, size, train, held)),
                **on_panel("fit", self._picture.marks(curve.previews[i], size)),
                "curve.caption": render("parts.caption", chart.title, average, train, held, setup),
                "fit.caption": render(
                    "parts.caption", title, f"{rows}, one repeat", None, own, setup
                ),
            }
        frames[self._key(None, j)] = on_panel("curve", curve_marks(curve, view, chart))
        return self._headed(j, DrawnCurve(curve, "", frames, False), None)

    def _headed(self, j: int, drawn: DrawnCurve, diagnosis: Diagnosis | None) -> DrawnCurve:
        """The curve under its headline. With answers but no diagnosis yet, it is a draft."""
        curve, key, answers = drawn.curve, self._key(None, j), self.plan.view.forecast
        said = "", f"Training and validation {self.setup.metric.label} as rows are added.", ""
        whole, draft = dict(drawn.frames[key]), answers and diagnosis is None
        if answers:
            said = "", "The verdict is still to come.", self._outlook(curve)
            level = np.nan if diagnosis is None else diagnosis.reference
            whole |= on_panel("curve", reference_mark(self.setup, self._chart, level))
        if diagnosis is not None:
            said = f"{diagnosis.title}.", diagnosis.explanation, said[2]
        warning = UNBOUNDED * bool(curve.unbounded.any())
        whole["headline"] = render("parts.headline", *said, warning, draft)
        return DrawnCurve(curve, " ".join(said) * answers, drawn.frames | {key: whole}, draft)

    def _outlook(self, curve: LearningCurve) -> str:
        forecaster, goal = self.plan.view.forecaster(curve), self.plan.goal
        text = forecaster.sentence()
        if goal is not None:
            text = f"Reaching {wording.number(goal)}: {forecaster.size_for(goal)}."
        counted = at_threshold(self.setup)
        return text + f" Mistakes are counted{counted}." * bool(counted)


def _rescored(pinned: LearningCurve, now: Setup) -> LearningCurve | None:
    """The pinned curve in today's metric; None if its model gives no probabilities for that."""
    if pinned.setup.metric == now.metric:
        return pinned
    if now.metric == METRICS["log_loss"] and not pinned.setup.model.probabilities:
        return None
    setup = replace(pinned.setup, metric=now.metric, chosen_metric=now.chosen_metric)
    return learning_curve(setup, pinned.sizes.tolist(), pinned.train.shape[1])
