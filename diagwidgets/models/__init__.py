"""Models, and the solvers that fit many subsets and many λ in one call."""

from diagwidgets.models.estimator import Estimator, FitError
from diagwidgets.models.linear import LinearRegression, LogisticRegression
from diagwidgets.models.network import NeuralNetwork

__all__ = ["Estimator", "FitError", "LinearRegression", "LogisticRegression", "NeuralNetwork"]
