"""Workbench: the whole loop on one screen, from a file to the test score."""

from diagwidgets.widgets.workbench.widget import Workbench

__all__ = ["Workbench"]
