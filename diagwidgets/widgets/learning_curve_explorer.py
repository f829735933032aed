"""LearningCurveExplorer: would more data help?"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from time import monotonic
from typing import Any

import numpy as np
import traitlets

from diagwidgets import wording
from diagwidgets.charts.chart import CURSOR, Chart, Mark, Style, upright
from diagwidgets.charts.fits import FitPicture, fit_picture
from diagwidgets.charts.learning_curves import CurveView, curve_axes, curve_marks
from diagwidgets.diagnostics.fit import UNBOUNDED
from diagwidgets.diagnostics.learning_curve import (
    REPEATS,
    LearningCurve,
    default_sizes,
    learning_curve,
)
from diagwidgets.diagnostics.preview import preview
from diagwidgets.diagnostics.setup import Setup
from diagwidgets.diagnostics.verdict import diagnose
from diagwidgets.models.model import checked_count
from diagwidgets.progress import steps
from diagwidgets.widgets.controls import button, choice, number, toggle
from diagwidgets.widgets.html import render
from diagwidgets.widgets.model_controls import (
    apart_from,
    metric_control,
    model_controls,
    setting_track,
    stops,
)
from diagwidgets.widgets.scene import SCRUBBER, Frame, Key, Reel, Scene, Track, on_panel, with_stop
from diagwidgets.widgets.widget import Validated, Widget, option, shared

_SLOW = 3.0  # seconds; after a curve that took longer, other λ wait until they are asked for


@dataclass(eq=False)
class _Film:
    """The frames made so far for one set of settings. Each λ adds its own."""

    setup: Setup
    sizes: tuple[int, ...]
    lams: tuple[Any, ...]
    repeats: int | None
    view: CurveView
    goal: float | None
    chart: Chart
    picture: FitPicture
    seconds: float
    frames: dict[Key, Frame] = field(default_factory=dict)
    sentences: dict[int, str] = field(default_factory=dict)


class LearningCurveExplorer(Widget):
    """Training and validation error against the number of rows, with the verdict and a forecast.

    Takes an Experiment, another widget, or Experiment's own arguments; and any trait by name.
    ``controls=`` lists the controls to keep, or maps names to "hidden" or "locked".
    """

    ACTIONS = ("pin",)

    lam, degree, width, layers = shared(), shared(), shared(), shared()
    """The model's settings. For an outside estimator, ``lam`` is its ``param``."""
    metric, target_error = shared(), shared()
    """The Experiment's metric, and the error that would satisfy you."""
    size = option(Validated())
    """The number of training rows whose fit is shown. It starts at all of them."""
    repeats = option(traitlets.Any(None, allow_none=True))
    """Random subsets of each size; None for the default."""
    average = option(traitlets.Enum(["median", "mean"], "median"))
    """How the repeats are combined."""
    log_size, log_error = option(traitlets.Bool()), option(traitlets.Bool())
    """Log scales."""
    single_repeats = option(traitlets.Bool())
    """Draw each repeat, in place of the 10% to 90% bands."""
    goal = option(traitlets.Float(None, allow_none=True))
    """An error to reach: the headline says how many rows that needs."""

    _pinned: LearningCurve | None = None
    _film: _Film | None = None

    @property
    def result(self) -> LearningCurve:
        """The learning curve for the current settings."""
        setup = self._subject.setup
        return learning_curve(setup, self._sizes(setup), self.repeats, previews=True)

    def pin(self) -> None:
        """Keep the current curve in grey, to compare with the next setting."""
        self._pinned = self.result
        self._refresh()

    def unpin(self) -> None:
        """Remove the pinned curve."""
        self._pinned = None
        self._refresh()

    def _on_pin(self, *_: Any) -> None:
        self._pinned = None if self._pinned else self._shown
        self._refresh()

    @traitlets.validate("size")
    def _validate_size(self, proposal: Mapping[str, Any]) -> int:
        setup = self._subject.setup
        most, least = default_sizes(setup)[-1], max(len(setup.data.target.classes), 1)
        size = checked_count(most if proposal["value"] is None else proposal["value"], "size", most)
        if size < least:
            raise ValueError(f"size must be at least {least}, for a row of each class; got {size}.")
        return size

    @traitlets.validate("repeats")
    def _validate_repeats(self, proposal: Mapping[str, Any]) -> int | None:
        return (
            None if proposal["value"] is None else checked_count(proposal["value"], "repeats", 1000)
        )

    def _prepare(self) -> None:
        self.size = self.size

    def _sizes(self, setup: Setup) -> tuple[int, ...]:
        """The default sizes and the chosen one. A stop stays while the user scrubs away from it."""
        sizes, film = default_sizes(setup), self._film
        if film is not None and self.size in film.sizes and set(sizes) <= set(film.sizes):
            return film.sizes
        return with_stop(sizes, self.size)

    def _compose(self) -> Scene:
        setup, size = self._subject.setup, self.size
        sizes, lam = self._sizes(setup), setup.model.lam
        view = CurveView(
            self.average, self.log_size, self.log_error, self.single_repeats, self.answers
        )
        key = apart_from(setup, "lam"), sizes, self.repeats, view, self.goal, self._pinned
        if self._film is not None and lam not in self._film.lams:
            self._memo.pop("film", None)
        film = self._film = self._remembered("film", key, lambda: self._start(setup, sizes, view))
        at = (sizes.index(size), film.lams.index(lam))
        self._shown = self._shoot(film, at[1])
        reel = self._remembered("reel", (film, len(film.sentences)), lambda: self._reel(film))
        curve = self._shown
        train, held = (
            wording.number(view.centre(a)[at[0]]) for a in (curve.train, curve.validation)
        )
        numbers = f"With {wording.count(size, 'row')}, {setup.metric.label} is {train} on them and {held} on validation rows."
        controls = [
            *model_controls(setup, "lam"),
            button("pin", "Unpin" if self._pinned else "Pin curve"),
        ]
        more = [
            metric_control(setup),
            choice(
                "repeats",
                "Repeats",
                curve.train.shape[1],
                with_stop((1, *REPEATS), curve.train.shape[1]),
            ),
            choice("average", "Average", self.average, ["median", "mean"]),
            toggle("single_repeats", "Single repeats", self.single_repeats),
            toggle("log_size", "Log size", self.log_size),
            toggle("log_error", "Log error", self.log_error),
        ]
        if self.answers:
            more.append(number("target_error", "Target error", setup.target_error, "panel"))
            more.append(number("goal", "How many rows for this error?", self.goal))
        panels = dict.fromkeys(("headline", "fit", "curve", SCRUBBER))
        summary = f"{film.sentences[at[1]]} {numbers}".strip()
        return Scene(summary, panels, reel, at[: len(reel.tracks)], controls, more)

    def _start(self, setup: Setup, sizes: tuple[int, ...], view: CurveView) -> _Film:
        began = monotonic()
        curve = learning_curve(setup, sizes, self.repeats, previews=True)
        assert curve.previews is not None
        chart = curve_axes(curve, view, diagnose(setup).reference if self.answers else None)
        if (pinned := self._pinned) is not None and pinned.setup.metric == setup.metric:
            parts = (
                ("train", pinned.train, "dashed", ""),
                ("validation", pinned.validation, "solid", "pinned"),
            )
            chart = chart.with_marks(
                {
                    f"pinned_{name}": Mark(
                        pinned.sizes,
                        view.centre(errors),
                        Style("line", "muted", 1.6, 0.8, dash),
                        label,
                    )
                    for name, errors, dash, label in parts
                }
            )
        lams = stops(setup, "lam") if "lam" in setup.model.knobs else (None,)
        picture = fit_picture(setup, preview(setup), curve.previews)
        return _Film(
            setup, sizes, lams, self.repeats, view, self.goal, chart, picture, monotonic() - began
        )

    def _shoot(self, film: _Film, j: int) -> LearningCurve:
        """Make the frames for the j-th λ, unless they are made already."""
        tuned = len(film.lams) > 1
        setup = film.setup.changed(lam=film.lams[j]) if tuned else film.setup
        curve, view = learning_curve(setup, film.sizes, film.repeats, previews=True), film.view
        if j in film.sentences:
            return curve
        assert curve.previews is not None
        diagnosis = diagnose(setup) if view.forecast else None
        title, text, aside = (
            "",
            f"Training and validation {setup.metric.label} as rows are added.",
            "",
        )
        if diagnosis is not None:
            title, text, aside = (
                f"{diagnosis.title}.",
                diagnosis.explanation,
                curve.forecaster.sentence(),
            )
            if film.goal is not None:
                aside = f"Reaching {wording.number(film.goal)}: {curve.size_for(film.goal)}."
        warning = UNBOUNDED * bool(curve.unbounded.any())
        whole = on_panel("curve", curve_marks(curve, view, film.chart, diagnosis))
        frames: dict[Key, Frame] = {
            (None, j)[: 1 + tuned]: whole
            | {"headline": render("parts.headline", title, text, aside, warning)}
        }
        train, held = view.centre(curve.train), view.centre(curve.validation)
        for i, size in enumerate(film.sizes):
            marks = {
                "cursor": upright(size, film.chart.y, CURSOR),
                "train_here": Mark([size], [train[i]], Style("points", "train", 9)),
                "validation_here": Mark([size], [held[i]], Style("points", "validation", 8)),
            }
            frames[(i, j)[: 1 + tuned]] = {
                **on_panel("curve", marks),
                **on_panel("fit", film.picture.marks(curve.previews[i], size)),
                "curve.caption": render(
                    "parts.caption", film.chart.title, train=train[i], validation=held[i]
                ),
                "fit.caption": render(
                    "parts.caption",
                    film.picture.chart.title,
                    f"from {wording.count(size, 'training row')}",
                ),
            }
        film.frames = film.frames | frames
        film.sentences[j] = f"{title} {text} {aside}" if diagnosis else ""
        return curve

    def _reel(self, film: _Film) -> Reel:
        handles = {"curve": (film.chart.x.share(np.array(film.sizes)), None)}
        texts = [f"{size:,}" for size in film.sizes]
        tracks = [
            Track("size", "Training size", "Training size", film.sizes, texts, handles=handles)
        ]
        if len(film.lams) > 1:
            tracks.append(setting_track(film.setup, "lam", film.lams))
        return Reel({"fit": film.picture.chart, "curve": film.chart}, tracks, film.frames)

    def _complete(self, show: Callable[[], None] | None) -> None:
        film = self._film
        if film is None or "lam" in self._policy or (show is not None and film.seconds > _SLOW):
            return
        here = film.lams.index(self.lam) if self.lam in film.lams else 0
        waiting = sorted(
            set(range(len(film.lams))) - film.sentences.keys(), key=lambda j: abs(j - here)
        )
        shown = monotonic()
        for j in steps(waiting, "Every λ"):
            self._shoot(film, j)
            if show is not None and (j == waiting[-1] or monotonic() - shown > 1):
                show()
                shown = monotonic()
