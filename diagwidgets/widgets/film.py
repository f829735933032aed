"""LearningCurveExplorer's frames: one for each training size and λ, made a λ at a time."""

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
from diagwidgets.progress import steps
from diagwidgets.widgets.html import render
from diagwidgets.widgets.model_controls import setting_track
from diagwidgets.widgets.scene import Frame, Key, Reel, Track, on_panel


class Plan(NamedTuple):
    """What decides the frames, besides the Setup."""

    sizes: tuple[int, ...]
    repeats: int | None
    view: CurveView
    goal: float | None
    pinned: LearningCurve | None


class Shot(NamedTuple):
    """One λ's curve, its headline and its frames."""

    curve: LearningCurve
    sentence: str
    frames: dict[Key, Frame]


class Film:
    """The axes are set by the first λ, and then hold still. ``roomy`` is as for curve_axes."""

    def __init__(self, setup: Setup, plan: Plan, roomy: bool = False) -> None:
        began = monotonic()
        self.setup, self.plan, self.roomy = setup, plan, roomy
        self.lams: tuple[Any, ...] = stops(setup, "lam") if "lam" in setup.model.knobs else (None,)
        self.shots: dict[int, Shot] = {}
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

    def shoot(self, j: int) -> Shot:
        """The j-th λ's shot, made on first use."""
        if j not in self.shots:
            self._keep(j, self._curve(self._setup_at(j)))
        return self.shots[j]

    def holds(self, lam: Any) -> bool:
        """Whether this λ has a stop, and its curve ends within the axes or as near as can be."""
        if lam not in self.lams:
            return False
        errors = self.shoot(self.lams.index(lam)).curve.train  # a high λ is what raises these
        return self.roomy or bool(0 <= self._chart.y.share(self.plan.view.centre(errors))[-1] <= 1)

    def shoot_the_rest(self, here: int) -> Iterator[None]:
        """Make the missing shots, nearest to stop ``here`` first, and yield after each."""
        waiting = sorted(set(range(len(self.lams))) - set(self.shots), key=lambda j: abs(j - here))
        lams, plan = [self.lams[j] for j in waiting], self.plan
        if not waiting:
            return
        curves = learning_curves(self.setup, lams, plan.sizes, plan.repeats, previews=True)
        for j, curve in zip(waiting, curves, strict=True):
            self._keep(j, curve)
            yield

    def reel(self) -> Reel:
        """The frames made so far."""
        sizes, name = self.plan.sizes, "Training size"
        handles = {"curve": (self._chart.x.share(np.array(sizes)), None)}
        tracks = [Track("size", name, name, sizes, [f"{m:,}" for m in sizes], handles=handles)]
        if len(self.lams) > 1:
            tracks.append(setting_track(self.setup, "lam", self.lams))
        frames = {key: frame for shot in self.shots.values() for key, frame in shot.frames.items()}
        return Reel({"fit": self._picture.chart, "curve": self._chart}, tracks, frames)

    def _curve(self, setup: Setup) -> LearningCurve:
        return learning_curve(setup, self.plan.sizes, self.plan.repeats, previews=True)

    def _setup_at(self, j: int) -> Setup:
        return self.setup.changed(lam=self.lams[j]) if len(self.lams) > 1 else self.setup

    def _keep(self, j: int, curve: LearningCurve) -> None:
        shot = self._shot(j, curve)
        self.shots = self.shots | {j: shot}  # a new dict: another thread may be reading the old

    def _shot(self, j: int, curve: LearningCurve) -> Shot:
        view, chart, tuned = self.plan.view, self._chart, len(self.lams) > 1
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
        return Shot(curve, " ".join(said) if diagnosis else "", frames)

    def _outlook(self, curve: LearningCurve) -> str:
        if (goal := self.plan.goal) is None:
            return curve.forecaster.sentence()
        return f"Reaching {wording.number(goal)}: {curve.size_for(goal)}."
