"""Graded problems for nbgrader. Each student's ID seeds their own."""

from diagwidgets.course.assignments.answers import Answer, Mistake, choice, reading, setting
from diagwidgets.course.assignments.costs import Costs
from diagwidgets.course.assignments.mysteries import Mysteries
from diagwidgets.course.assignments.problem import Problem, answer_key
from diagwidgets.course.assignments.selection import ModelSelection
from diagwidgets.course.assignments.spam import Spam

__all__ = [
    "Answer",
    "Costs",
    "Mistake",
    "ModelSelection",
    "Mysteries",
    "Problem",
    "Spam",
    "answer_key",
    "choice",
    "reading",
    "setting",
]
