"""The answers and hints for the lessons' exercises. Try them before you read on."""

from typing import Any

from diagwidgets import wording
from diagwidgets.course.checks import Exercise, Feedback
from diagwidgets.course.exercises import bias_and_variance, system_design

EXERCISES: dict[str, Exercise] = bias_and_variance.EXERCISES | system_design.EXERCISES


def check(exercise: str, answer: Any = ...) -> Feedback:
    """Say whether an answer to a lesson's exercise is right, with a hint if it is not.

    Parameters
    ----------
    exercise : str
        The lesson's number and the exercise's letter, such as "1b".
    answer : object, optional
        A number, phrase, list or function, as the exercise asks. ``...`` stands for none yet.

    Returns
    -------
    Feedback
        It shows as a message, and is true if the answer is right.

    Examples
    --------
    >>> from diagwidgets.course import check
    >>> check("1c", "training").outcome
    'wrong'
    """
    if exercise not in EXERCISES:
        remedy = wording.choices(exercise, EXERCISES)
        raise ValueError(f"There is no exercise {exercise!r}. {remedy}")
    return EXERCISES[exercise].check(answer)
