"""Jupyter widgets that say what to try next when a model is not good enough."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from diagwidgets import datasets
from diagwidgets.data.errors import AmbiguousError, DataError
from diagwidgets.data.files import read_table
from diagwidgets.data.files.mail import read_mail
from diagwidgets.diagnostics.predictions import Predictions
from diagwidgets.evaluation.intervals import Estimate
from diagwidgets.experiment.experiment import Experiment
from diagwidgets.models import (
    Average,
    BoostedTrees,
    Calibrated,
    ChosenTerms,
    Estimator,
    FitError,
    LinearRegression,
    LogisticRegression,
    LogTarget,
    NeuralNetwork,
)

if TYPE_CHECKING:
    from diagwidgets.charts.still import plot
    from diagwidgets.widgets.error_table import ErrorAnalysisTable
    from diagwidgets.widgets.lambda_slider import LambdaSlider
    from diagwidgets.widgets.learning_curve_explorer import LearningCurveExplorer
    from diagwidgets.widgets.threshold_dial import PRThresholdDial
    from diagwidgets.widgets.workbench import Workbench

__version__ = "0.1.0"
__all__ = [
    "AmbiguousError",
    "Average",
    "BoostedTrees",
    "Calibrated",
    "ChosenTerms",
    "DataError",
    "ErrorAnalysisTable",
    "Estimate",
    "Estimator",
    "Experiment",
    "FitError",
    "LambdaSlider",
    "LearningCurveExplorer",
    "LinearRegression",
    "LogTarget",
    "LogisticRegression",
    "NeuralNetwork",
    "PRThresholdDial",
    "Predictions",
    "Workbench",
    "datasets",
    "plot",
    "read_mail",
    "read_table",
]

# Whatever draws is imported on first use, so that the engine alone loads quickly.
_DRAWING = {
    "plot": "charts.still",
    "ErrorAnalysisTable": "widgets.error_table",
    "LambdaSlider": "widgets.lambda_slider",
    "LearningCurveExplorer": "widgets.learning_curve_explorer",
    "PRThresholdDial": "widgets.threshold_dial",
    "Workbench": "widgets.workbench",
}


def __getattr__(name: str) -> Any:
    if name not in _DRAWING:
        raise AttributeError(f"module 'diagwidgets' has no attribute {name!r}")
    return getattr(import_module(f"diagwidgets.{_DRAWING[name]}"), name)


def __dir__() -> list[str]:
    return __all__
