"""The base of the widgets that need only predictions, and no model."""

import inspect
from typing import Any, Self

from diagwidgets.diagnostics.predictions import Predictions
from diagwidgets.widgets.base.widget import Widget


class PredictionsWidget(Widget):
    """Widgets made from one Predictions object, or from each other, stay in step."""

    NEEDS_MODEL = False

    @classmethod
    def from_predictions(cls, *args: Any, **keywords: Any) -> Self:
        """Make the widget from scores that were made elsewhere, with no Experiment.

        Parameters
        ----------
        *args, **keywords
            The arguments of ``Predictions``, from ``y_true`` and ``scores`` on; and by name, any
            of the widget's own.

        Returns
        -------
        widget
            Pass it to the other widget that needs no model, to link the two.

        Examples
        --------
        >>> import diagwidgets as dw
        >>> dial = dw.PRThresholdDial.from_predictions([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8])
        >>> dial.point.recall
        0.5
        """
        names = inspect.signature(Predictions).parameters
        given = {name: keywords.pop(name) for name in names if name in keywords}
        return cls(Predictions(*args, **given), **keywords)
