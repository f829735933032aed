"""LearningCurveExplorer's traits and commands."""

from collections.abc import Callable, Iterator, Mapping
from time import monotonic
from typing import Any

import traitlets

from diagwidgets.diagnostics.curves.learning_curve import (
    LearningCurve,
    default_sizes,
    learning_curve,
)
from diagwidgets.models.tuning import checked_count
from diagwidgets.progress import steps
from diagwidgets.widgets.base.knobs import ModelWidget
from diagwidgets.widgets.base.traits import Shared, Validated, option
from diagwidgets.widgets.base.view import View
from diagwidgets.widgets.learning_curve_explorer.frames import CurveFamily
from diagwidgets.widgets.learning_curve_explorer.view import explorer_view, sizes_on_offer

_SLOW = 3.0  # seconds; after a curve or verdict that took longer, others wait to be asked for


class LearningCurveExplorer(ModelWidget):
    """Training and validation error against the number of rows, with the verdict and a forecast.

    One slider moves the size, and the other the model's first knob, such as λ.

    Parameters
    ----------
    data : Experiment, widget or table
        What to follow; or the rows for a new Experiment, in any form that it takes.
    target : column name or array-like, optional
        What to predict, for a new Experiment.
    controls : list or dict, optional
        The names of the controls to keep; or names mapped to "hidden" or "locked".
    **settings
        Any attribute below; and, for a new Experiment, any of its arguments.

    Attributes
    ----------
    answers : bool, default True
        False hides verdicts, forecasts and best marks, also from the still and the summary.
    lam, degree, knots, width, layers, rounds, leaves, learning_rate : number or None
        The Experiment's settings; None where the model has none. For your own estimator,
        ``lam`` is its ``param``.
    metric : str
        The Experiment's metric.
    target_error : float or None
        The error that would satisfy you, as the verdict's reference.
    size : int
        The number of training rows whose fit is shown. It starts at all of them.
    repeats : int or None
        Random subsets of each size; None for the default.
    average : {"median", "mean"}
        How the repeats are combined.
    single_repeats : bool
        Draw each repeat, in place of the 10% to 90% bands.
    log_size, log_error : bool
        Log scales.
    goal : float or None
        An error to reach: the headline says how many rows that needs. A new metric clears it.

    Examples
    --------
    >>> import diagwidgets as dw
    >>> explorer = dw.LearningCurveExplorer(dw.datasets.noisy_curve(), size=20)
    >>> explorer.summary.split(".")[0]
    'High bias'
    """

    ACTIONS = ("pin",)

    target_error = Shared("The error that would satisfy you, as the verdict's reference.")
    size = option(Validated(help="The number of training rows whose fit is shown."))
    repeats = option(traitlets.Any(None, help="Random subsets of each size; None for the default."))
    average = option(traitlets.Enum(["median", "mean"], "median", help="How repeats are combined."))
    log_size = option(traitlets.Bool(help="A log scale for the size."))
    log_error = option(traitlets.Bool(help="A log scale for the error."))
    single_repeats = option(traitlets.Bool(help="Draw each repeat, in place of the bands."))
    goal = option(traitlets.Float(None, allow_none=True, help="An error to find the size for."))
    _pinned = option(traitlets.Any(None))

    _build_view = staticmethod(explorer_view)

    @property
    def result(self) -> LearningCurve:
        """The learning curve for the current settings."""
        setup = self._store.setup
        sizes = sizes_on_offer(setup, self.size, self._memo())
        return learning_curve(setup, sizes, self.repeats, previews=True)

    def pin(self) -> None:
        """Keep the current curve in grey, to compare with the next setting.

        Examples
        --------
        >>> import diagwidgets as dw
        >>> explorer = dw.LearningCurveExplorer(dw.datasets.noisy_curve())
        >>> explorer.pin()
        >>> explorer.degree = 3
        """
        self._pinned = self.result

    def unpin(self) -> None:
        """Remove the pinned curve.

        Examples
        --------
        >>> import diagwidgets as dw
        >>> explorer = dw.LearningCurveExplorer(dw.datasets.noisy_curve())
        >>> explorer.pin()
        >>> explorer.unpin()
        """
        self._pinned = None

    def _on_pin(self, *_: Any) -> None:
        self._pinned = None if self._pinned else self._memo().last("curve")

    @traitlets.validate("size")
    def _validate_size(self, proposal: Mapping[str, Any]) -> int:
        setup = self._store.setup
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

    @traitlets.observe("metric")
    def _clear_goal(self, _: Any) -> None:
        self.goal = None  # it was in the old metric's units

    def _prepare(self) -> None:
        self.size = self.size

    def _make_more_frames(self, view: View, show: Callable[[], None]) -> None:
        family: CurveFamily = view.memo.last("family")
        if family.knob in self._policy:
            return
        shown, before = monotonic(), family.progress
        for pause in _remaining_work(family, family.value_in(view.memo.last("curve").setup)):
            if family.progress != before and (pause or monotonic() - shown > 1):
                show()
                shown, before = monotonic(), family.progress


def _remaining_work(family: CurveFamily, value: Any) -> Iterator[bool]:
    """Make the other curves and then their verdicts, while they are quick; True ends a stage."""
    if family.seconds > _SLOW * (len(family.values) if family.shares_fits else 1):
        return
    for _ in family.make_the_rest(value):
        yield False
    yield True
    for j in steps(family.nearest(value), "Diagnosing"):
        began = monotonic()
        family.curve_at(j)
        if monotonic() - began > _SLOW:
            break
        yield False
    yield True
