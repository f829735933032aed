"""LearningCurveExplorer: would more data help?"""

from diagwidgets.widgets.learning_curve_explorer.widget import LearningCurveExplorer

__all__ = ["LearningCurveExplorer"]
