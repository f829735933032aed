"""The answers and hints for the lessons' exercises. Try them before you read on."""

from typing import Any

from diagwidgets import wording
from diagwidgets.course.checks import Exercise, Feedback
from diagwidgets.course.exercises import bias_and_variance, system_design

EXERCISES: dict[str, Exercise] = bias_and_variance.EXERCISES | system_design.EXERCISES


def check(exercise: str, answer: Any = ...) -> Feedback:
    """Say whether an answer is right, with a hint if it is not, as in ``check("1b", 0.25)``."""
    if exercise not in EXERCISES:
        remedy = wording.choices(exercise, EXERCISES)
        raise ValueError(f"There is no exercise {exercise!r}. {remedy}")
    return EXERCISES[exercise].check(answer)
