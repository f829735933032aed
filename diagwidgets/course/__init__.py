"""The course: checks for the lessons' exercises, and copies of the lessons to work in."""

from diagwidgets.course.exercises import check
from diagwidgets.course.lessons import copy_lessons, lessons

__all__ = ["check", "copy_lessons", "lessons"]
