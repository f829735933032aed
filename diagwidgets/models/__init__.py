"""Models, and the solvers that fit many subsets and many settings in one call."""

from typing import Any

from diagwidgets.models.combined.average import Average
from diagwidgets.models.combined.calibrated import Calibrated
from diagwidgets.models.combined.log_target import LogTarget
from diagwidgets.models.linear import LinearRegression, LogisticRegression
from diagwidgets.models.model import FitError, Model
from diagwidgets.models.network import NeuralNetwork
from diagwidgets.models.sklearn.estimator import Estimator, adapted
from diagwidgets.models.stepwise import ChosenTerms
from diagwidgets.models.trees import BoostedTrees

__all__ = [
    "Average",
    "BoostedTrees",
    "Calibrated",
    "ChosenTerms",
    "Estimator",
    "FitError",
    "LinearRegression",
    "LogTarget",
    "LogisticRegression",
    "NeuralNetwork",
    "as_model",
    "menu",
]


def menu(task: str) -> dict[str, Model]:
    """The models that a drop-down list offers for a task, by name. The default comes first."""
    linear: dict[str, Model] = (
        {"linear regression": LinearRegression()}
        if task == "regression"
        else {"logistic regression": LogisticRegression()}
    )
    return linear | {"boosted trees": BoostedTrees(), "neural network": NeuralNetwork()}


def as_model(given: Any, task: str | None = None) -> Model:
    """The default model for None, and an Estimator for anything that is not ours."""
    if given is None:
        return LinearRegression() if task == "regression" else LogisticRegression()
    model = adapted(given)
    if task is not None and model.classifies == (task == "regression"):
        wanted = "LinearRegression" if task == "regression" else "LogisticRegression"
        raise ValueError(
            f"{model!r} does not suit this {task} task. Use a model such as dw.{wanted}(), "
            "or pass task= if the target was misread."
        )
    return model
