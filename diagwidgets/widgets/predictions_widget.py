"""The base of the widgets that need only predictions, and no model."""

import inspect
from typing import Any, Self

from diagwidgets.diagnostics.predictions import Predictions
from diagwidgets.widgets.widget import Widget


class PredictionsWidget(Widget):
    """Widgets made from one Predictions object, or from each other, stay in step."""

    NEEDS_MODEL = False

    @classmethod
    def from_predictions(cls, *args: Any, **keywords: Any) -> Self:
        """Make the widget from the arguments of ``Predictions``, and any of its own."""
        names = inspect.signature(Predictions).parameters
        given = {name: keywords.pop(name) for name in names if name in keywords}
        return cls(Predictions(*args, **given), **keywords)
