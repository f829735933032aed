"""PRThresholdDial's traits and commands."""

from collections.abc import Mapping
from typing import Any

import traitlets

from diagwidgets.charts.thresholds import CELLS
from diagwidgets.diagnostics.thresholds.curve import OperatingPoint, ThresholdCurve
from diagwidgets.diagnostics.thresholds.goals import Goal
from diagwidgets.widgets.base.predictions_widget import PredictionsWidget
from diagwidgets.widgets.base.traits import Shared, option
from diagwidgets.widgets.threshold_dial.view import dial_view, threshold_curve


def _amount(help: str) -> Any:
    return option(traitlets.Float(None, allow_none=True, help=help))


class PRThresholdDial(PredictionsWidget):
    """A dial for the threshold, with precision, recall and the confusion matrix.

    Parameters
    ----------
    data : Experiment, Predictions, widget or table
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
    threshold : float
        A row is predicted positive when its score is at least this. Linked widgets share it.
    positive : label
        The positive class; for multiclass, the one taken against the rest.
    curve : {"precision-recall", "roc"}
        The first chart.
    view : {"histogram", "metrics", "calibration"}
        The second chart: scores by class, the metrics against the threshold, or whether the
        probabilities come true.
    plain_average : bool
        Show (precision + recall) / 2 beside F1.
    fp_cost, fn_cost : float or None
        What a false alarm and a miss cost. If only one is given, the other is 1.
    min_precision, min_recall : float or None
        Floors to keep. Each gets a row with its best threshold.
    prevalence : float or None
        Restate the counts and precision for this share of positive rows.

    Examples
    --------
    >>> import diagwidgets as dw
    >>> dial = dw.PRThresholdDial(dw.datasets.shapes())
    >>> dial.threshold = 0
    >>> dial.point.recall
    1.0
    """

    ACTIONS = ("best", "go", "cell")

    threshold = Shared("A row is predicted positive when its score is at least this.")
    positive = Shared("The positive class; for multiclass, the one taken against the rest.")
    curve = option(
        traitlets.Enum(["precision-recall", "roc"], "precision-recall", help="The first chart.")
    )
    view = option(
        traitlets.Enum(
            ["histogram", "metrics", "calibration"], "histogram", help="The second chart."
        )
    )
    plain_average = option(traitlets.Bool(help="Show (precision + recall) / 2 beside F1."))
    fp_cost = _amount("What a false alarm costs.")
    fn_cost = _amount("What a miss costs.")
    min_precision = _amount("A floor to keep precision above.")
    min_recall = _amount("A floor to keep recall above.")
    prevalence = _amount("Restate the counts and precision for this share of positive rows.")

    _build_view = staticmethod(dial_view)

    @property
    def result(self) -> ThresholdCurve:
        """Precision and recall at every threshold."""
        return threshold_curve(self._snapshot, self.prevalence, self._memo())

    @property
    def point(self) -> OperatingPoint:
        """The counts, precision and recall at the current threshold."""
        return self.result.at(self._snapshot.threshold)

    def go_to_best(self, **goal: float) -> None:
        """Turn to the best threshold.

        Parameters
        ----------
        **goal : float
            ``beta``, ``min_precision``, ``min_recall``, or ``fp_cost`` with ``fn_cost``, as for
            ``ThresholdCurve.best``. With none, the goal is F1.

        Examples
        --------
        >>> import diagwidgets as dw
        >>> dial = dw.PRThresholdDial.from_predictions([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8])
        >>> dial.go_to_best(min_recall=1)
        >>> dial.threshold
        0.35
        """
        self.threshold = self.result.best(**goal).threshold

    def _on_best(self, *_: Any) -> None:
        self._set("threshold", self.result.best().threshold)

    def _on_go(self, threshold: str, _: Any) -> None:
        self._set("threshold", float(threshold))

    def _on_cell(self, cell: str, _: Any) -> None:
        name = CELLS[tuple(map(int, cell.split(",")))]
        self._store.choose_cell(None if self._snapshot.cell == name else name)

    @traitlets.validate("fp_cost", "fn_cost", "min_precision", "min_recall", "prevalence")
    def _validate_amount(self, proposal: Mapping[str, Any]) -> Any:
        name, value = proposal["trait"].name, proposal["value"]
        if value is not None and name == "prevalence":
            if not 0 < value < 1:
                raise ValueError(f"prevalence must be above 0 and below 1; got {value!r}.")
        elif value is not None:
            Goal(**({"fp_cost": 1, "fn_cost": 1} if name.endswith("cost") else {}) | {name: value})
        return value

    def _prepare(self) -> None:
        if not self._snapshot.classes:
            raise ValueError(
                "PRThresholdDial needs classes, and this is regression. "
                "If the target holds classes, pass task= or positive=."
            )
