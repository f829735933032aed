"""LambdaSlider's traits and commands."""

from collections.abc import Mapping
from typing import Any

import traitlets

from diagwidgets import wording
from diagwidgets.diagnostics.curves.sweep import Sweep
from diagwidgets.widgets.base.knobs import ModelWidget, sliding_knob
from diagwidgets.widgets.base.traits import Validated, option
from diagwidgets.widgets.lambda_slider.view import (
    heat_map_knobs,
    slider_view,
    swept,
    views_on_offer,
    why_no_knob,
)


class _SlidingKnob(Validated):
    """Reads as the knob that slides: the one that was set, while the model has it."""

    def get(self, obj: Any, cls: Any = None) -> str | None:
        return sliding_knob(obj._store.setup, obj._trait_values.get(self.name))


class LambdaSlider(ModelWidget):
    """Training and validation error against one of the model's knobs, beside the fit.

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
    over : str
        The knob that the slider moves, such as "lam" or "degree". Default: the model's first.
    view : {"fit", "coefficients", "refits"}
        Beside the curve: the fit, coefficient paths, or refits with their bias² and variance.
    heat_map : bool
        Also show the model's first two knobs against each other, such as degree × λ.
    log_error : bool
        A log scale for the error.

    Examples
    --------
    >>> import diagwidgets as dw
    >>> slider = dw.LambdaSlider(dw.datasets.noisy_curve(), degree=8)
    >>> slider.lam = 10_000
    >>> slider.summary.split(".")[0]
    'Underfitting'
    """

    ACTIONS = ("best", "simplest", "adopt")

    over = option(_SlidingKnob(help="The knob that the slider moves. Default: the model's first."))
    view = option(
        traitlets.Enum(["fit", "coefficients", "refits"], "fit", help="What is beside the curve.")
    )
    heat_map = option(traitlets.Bool(help="Also show the first two knobs against each other."))
    log_error = option(traitlets.Bool(help="A log scale for the error."))

    _build_view = staticmethod(slider_view)

    @property
    def result(self) -> Sweep:
        """The sweep over the slider's stops."""
        setup = self._store.setup
        if (name := sliding_knob(setup, self.over)) is None:
            raise ValueError(why_no_knob(setup))
        return swept(setup, name, self._memo())

    def go_to_best(self) -> None:
        """Move to the setting with the best validation error.

        Examples
        --------
        >>> import diagwidgets as dw
        >>> slider = dw.LambdaSlider(dw.datasets.noisy_curve(), degree=8)
        >>> slider.go_to_best()
        >>> slider.lam == slider.result.best["lam"]
        True
        """
        self._loudly(self._store.change, self.result.best)

    def go_to_simplest(self) -> None:
        """Move to the simplest setting within one standard error of the best.

        Examples
        --------
        >>> import diagwidgets as dw
        >>> slider = dw.LambdaSlider(dw.datasets.noisy_curve(), degree=8)
        >>> slider.go_to_simplest()
        >>> slider.lam >= slider.result.best["lam"]
        True
        """
        self._loudly(self._store.change, self.result.simplest)

    def _on_best(self, *_: Any) -> None:
        self.go_to_best()

    def _on_simplest(self, *_: Any) -> None:
        self.go_to_simplest()

    def _on_adopt(self, cell: str, _: Any) -> None:
        self._store.change(self._memo().last("map").setting(tuple(map(int, cell.split(",")))))

    def _prepare(self) -> None:
        if self.over is None:
            raise ValueError(why_no_knob(self._store.setup))

    @traitlets.default("over")
    def _first_knob(self) -> str | None:
        return sliding_knob(self._store.setup)

    @traitlets.validate("over", "view", "heat_map")
    def _validate_suits_model(self, proposal: Mapping[str, Any]) -> Any:
        name, value, setup = proposal["trait"].name, proposal["value"], self._store.setup
        allowed: dict[str, list[Any]] = {
            "over": list(setup.model.knobs),
            "view": views_on_offer(setup, setup.model.path_setting),
            "heat_map": [False, bool(heat_map_knobs(setup))],
        }
        if value not in allowed[name]:
            raise ValueError(
                f"{name}={value!r} does not suit {setup.model!r} on this data. "
                f"Choose from {wording.listing(dict.fromkeys(allowed[name]))}."
            )
        return value
