"""LearningCurveExplorer: would more data help?"""

from collections.abc import Callable, Mapping
from time import monotonic
from typing import Any

import traitlets

from diagwidgets import wording
from diagwidgets.charts.learning_curves import CurveView
from diagwidgets.diagnostics.curves.learning_curve import (
    REPEATS,
    LearningCurve,
    default_sizes,
    learning_curve,
)
from diagwidgets.diagnostics.curves.stops import with_stop
from diagwidgets.evaluation.setup import Setup
from diagwidgets.models.tuning import checked_count
from diagwidgets.widgets.controls import Control, button, choice, number, toggle
from diagwidgets.widgets.film import Film, Plan
from diagwidgets.widgets.model_controls import (
    apart_from,
    metric_control,
    model_controls,
)
from diagwidgets.widgets.scene import SCRUBBER, Scene
from diagwidgets.widgets.widget import Validated, Widget, option, shared

_SLOW = 3.0  # seconds; after a curve that took longer, other λ wait until they are asked for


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
    _film: Film | None = None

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
        sizes, last = default_sizes(setup), self._film.plan.sizes if self._film else ()
        return last if {self.size, *sizes} <= set(last) else with_stop(sizes, self.size)

    def _compose(self) -> Scene:
        setup, size = self._subject.setup, self.size
        logs = self.log_size, self.log_error
        view = CurveView(self.average, *logs, self.single_repeats, self.answers)
        plan = Plan(
            with_stop(self._sizes(setup), size), self.repeats, view, self.goal, self._pinned
        )
        key = apart_from(setup, "lam"), plan
        film = self._remembered("film", key, lambda: Film(setup, plan))
        if not film.holds(setup.model.lam):
            self._memo["film"] = key, (film := Film(setup, plan, roomy=True))
        i, j = plan.sizes.index(size), film.lams.index(setup.model.lam)
        curve, verdict, _ = film.shoot(j)
        self._film, self._shown = film, curve
        reel = self._remembered("reel", (film, len(film.shots)), film.reel)
        train, held = (wording.number(view.centre(a)[i]) for a in (curve.train, curve.validation))
        numbers = (
            f"With {wording.count(size, 'row')}, {setup.metric.label} is {train} in training and "
            f"{held} in validation."
        )
        pin = button("pin", "Unpin" if self._pinned else "Pin curve")
        panels = dict.fromkeys(("headline", "fit", "curve", SCRUBBER))
        controls, at = [*model_controls(setup, "lam"), pin], (i, j)[: len(reel.tracks)]
        return Scene((verdict, numbers), panels, reel, at, controls, self._more(curve))

    def _more(self, curve: LearningCurve) -> list[Control]:
        setup, repeats = curve.setup, curve.train.shape[1]
        answers = [
            number("target_error", "Target error", setup.target_error),
            number("goal", "How many rows for this error?", self.goal),
        ]
        return [
            metric_control(setup),
            choice("repeats", "Repeats", repeats, with_stop((1, *REPEATS), repeats)),
            choice("average", "Average", self.average, ["median", "mean"]),
            toggle("single_repeats", "Single repeats", self.single_repeats),
            toggle("log_size", "Log size", self.log_size),
            toggle("log_error", "Log error", self.log_error),
            *answers * self.answers,
        ]

    def _complete(self, show: Callable[[], None] | None) -> None:
        film = self._film
        if film is None or "lam" in self._policy or (show is not None and film.seconds > _SLOW):
            return
        if show is None and not film.holds(film.lams[-1]):  # a saved page cannot ask for more room
            film = Film(self._subject.setup, film.plan, roomy=True)
            self._memo["film"] = self._memo["film"][0], film
        here = film.lams.index(self.lam) if self.lam in film.lams else 0
        shown = monotonic()
        for _ in film.shoot_the_rest(here):
            if show is not None and (len(film.shots) == len(film.lams) or monotonic() - shown > 1):
                show()
                shown = monotonic()
