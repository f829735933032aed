"""LearningCurveExplorer's frames: one for each training size and value of a knob."""

from collections.abc import Iterator
from time import monotonic
from typing import Any, NamedTuple

import numpy as np

from diagwidgets import wording
from diagwidgets.charts.chart import cursor_marks
from diagwidgets.charts.fits import fit_picture
from diagwidgets.charts.learning_curves import CurveView, curve_axes, curve_marks, pinned_marks
from diagwidgets.diagnostics.curves.learning_curve import (
    LearningCurve,
    learning_curve,
    learning_curves,
)
from diagwidgets.diagnostics.curves.stops import stops
from diagwidgets.diagnostics.verdict.diagnosis import diagnose
from diagwidgets.evaluation.fit import UNBOUNDED
from diagwidgets.evaluation.preview import preview
from diagwidgets.evaluation.setup import Setup
from diagwidgets.html.render import render
from diagwidgets.progress import steps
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


class CurveFamily:
    """A learning curve for each value of a knob, made on first use and then kept.

    The axes are set by the Setup's own value, and then hold still. ``roomy`` is as for curve_axes.
    """

    def __init__(self, setup: Setup, knob: str | None, plan: Plan, roomy: bool = False) -> None:
        began = monotonic()
        self.setup, self.knob, self.plan, self.roomy = setup, knob, plan, roomy
        self.values: tuple[Any, ...] = (None,) if knob is None else stops(setup, knob)
        self.made: dict[int, DrawnCurve] = {}
        for work in steps([self._curve, *[diagnose] * plan.view.forecast], "Diagnosing"):
            work(setup)  # under one progress bar; what follows finds the results in the cache
        curve = self._curve(setup)
        assert curve.previews is not None
        reference = diagnose(setup).reference if plan.view.forecast else None
        self._chart = curve_axes(curve, plan.view, reference, roomy)
        if plan.pinned is not None and plan.pinned.setup.metric == setup.metric:
            self._chart = self._chart.with_marks(pinned_marks(plan.pinned, plan.view))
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

    def curve_at(self, j: int) -> DrawnCurve:
        """The curve for the j-th value."""
        if j not in self.made:
            self._keep(j, self._curve(self._setup_at(j)))
        return self.made[j]

    def holds(self, value: Any) -> bool:
        """Whether this value has a stop, and its training error ends within the axes if it can."""
        if value not in self.values:
            return False
        errors = self.curve_at(self.values.index(value)).curve.train
        return self.roomy or bool(0 <= self._chart.y.share(self.plan.view.centre(errors))[-1] <= 1)

    def make_the_rest(self, value: Any) -> Iterator[None]:
        """Make the missing curves, nearest to this value first, and yield after each."""
        here, plan = self.values.index(value) if value in self.values else 0, self.plan
        waiting = sorted(set(range(len(self.values))) - set(self.made), key=lambda j: abs(j - here))
        curves: Iterator[LearningCurve] = (self._curve(self._setup_at(j)) for j in waiting)
        if waiting and self.knob == self.setup.model.path_setting == "lam":  # these share work
            lams = [self.values[j] for j in waiting]
            curves = learning_curves(self.setup, lams, plan.sizes, plan.repeats, previews=True)
        for j, curve in zip(waiting, curves, strict=True):
            self._keep(j, curve)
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

    def _keep(self, j: int, curve: LearningCurve) -> None:
        drawn = self._drawn(j, curve)
        self.made = self.made | {j: drawn}  # a new dict: another thread may be reading the old

    def _drawn(self, j: int, curve: LearningCurve) -> DrawnCurve:
        view, chart, tuned = self.plan.view, self._chart, len(self.values) > 1
        diagnosis = diagnose(curve.setup) if view.forecast else None
        assert curve.previews is not None
        said = "", f"Training and validation {self.setup.metric.label} as rows are added.", ""
        if diagnosis is not None:
            said = f"{diagnosis.title}.", diagnosis.explanation, self._outlook(curve)
        headline = render("parts.headline", *said, UNBOUNDED * bool(curve.unbounded.any()))
        whole = on_panel("curve", curve_marks(curve, view, chart, diagnosis))
        frames: dict[Key, Frame] = {(None, j)[: 1 + tuned]: whole | {"headline": headline}}
        centres = self.plan.sizes, view.centre(curve.train), view.centre(curve.validation)
        for i, (size, train, held) in enumerate(zip(*centres, strict=True)):
            rows = f"from {wording.count(size, 'training row')}"
            frames[(i, j)[: 1 + tuned]] = {
                **on_panel("curve", cursor_marks(chart, size, train, held)),
                **on_panel("fit", self._picture.marks(curve.previews[i], size)),
                "curve.caption": render("parts.caption", chart.title, train=train, validation=held),
                "fit.caption": render("parts.caption", self._picture.chart.title, rows),
            }
        return DrawnCurve(curve, " ".join(said) if diagnosis else "", frames)

    def _outlook(self, curve: LearningCurve) -> str:
        if (goal := self.plan.goal) is None:
            return curve.forecaster.sentence()
        return f"Reaching {wording.number(goal)}: {curve.size_for(goal)}."
