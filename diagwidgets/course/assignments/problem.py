"""One student's problem: drawn from their ID, checked for form, and graded."""

import hashlib
import io
from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import redirect_stderr
from typing import Any, TypeVar

import numpy as np

from diagwidgets.course.assignments.answers import Answer, Mistake
from diagwidgets.course.assignments.students import grading, identify
from diagwidgets.course.typed import is_blank

T = TypeVar("T")
DRAWS = 500


class Problem(ABC):
    """The base of the assignments. A subclass writes ``draw``; its name is part of the seed.

    Parameters
    ----------
    student_id : str
        It seeds the problem. Case and spaces do not count.

    Examples
    --------
    >>> from diagwidgets.course.assignments import reading
    >>> class Double(Problem):
    ...     def draw(self, rng):
    ...         self.number = int(rng.integers(10, 100))
    ...         return {"twice": reading(2 * self.number, "Double it.", whole=True)}
    >>> Double("ada").check(twice=7)
    The form is right. Whether the answer is right is marked after you submit.
    """

    def __init__(self, student_id: str) -> None:
        self.student_id = identify(student_id)
        digest = hashlib.sha256(f"{type(self).__name__}/{self.student_id}".encode()).digest()
        rng = np.random.default_rng(int.from_bytes(digest))
        self._answers = until_clear(lambda: self.draw(rng))

    @abstractmethod
    def draw(self, rng: np.random.Generator) -> dict[str, Answer] | None:
        """Make the data, and give the answers by name; or None, if unclear, to draw again."""

    def check(self, **given: Any) -> None:
        """The visible test. It looks only at form, so that trying every option reveals nothing."""
        self._tidied(given)
        print("The form is right. Whether the answer is right is marked after you submit.")

    def grade(self, *names: str, **given: Any) -> None:
        """The hidden test: raise Mistake unless every answer is right.

        With ``names``, only those are marked, so that an earlier slip does not cost twice.
        Feedback shows students this call, so it marks only under ``nbgrader autograde``.
        """
        if absent := [name for name in names if name not in given]:
            raise TypeError(f"To mark {absent[0]}, pass it too, as in {absent[0]}={absent[0]}.")
        tidy = self._tidied(given)
        if not grading():
            print("Not marked: only `nbgrader autograde` marks answers.")
            return
        with redirect_stderr(io.StringIO()):  # nbgrader takes even a progress bar for a failure
            wrong = [
                f"{name} = {given[name]!r} is not right; {answer.right(tidy)!r} is. {answer.hint}"
                for name, answer in self._answers.items()
                if name in (names or tidy) and not answer.accepts(tidy[name], tidy)
            ]
        if wrong:
            raise Mistake("\n".join(wrong))

    def _tidied(self, given: dict[str, Any]) -> dict[str, Any]:
        if not given or not given.keys() <= self._answers.keys():
            raise TypeError(f"Pass answers by name, from: {', '.join(self._answers)}.")
        tidy, faults = {}, []
        for name, value in given.items():
            answer = self._answers[name]
            if value is None or is_blank(value):
                faults.append(f"{name} has no answer yet. {answer.hint}")
                continue
            try:
                tidy[name] = answer.form(value)
            except ValueError as expected:
                faults.append(f"{name} must be {expected}; got {value!r}. {answer.hint}")
        if faults:
            raise Mistake("\n".join(faults))
        return tidy

    def __repr__(self) -> str:
        return f"This is the problem for student {self.student_id!r}."


def until_clear(draw: Callable[[], T | None]) -> T:
    """The first draw that is not None."""
    for _ in range(DRAWS):
        if (drawn := draw()) is not None:
            return drawn
    raise RuntimeError(f"None of {DRAWS} draws gave a clear problem. Loosen its conditions.")


def answer_key(problem: Problem) -> dict[str, Any]:
    """For instructors: literals that earn full marks on this student's problem.

    Parameters
    ----------
    problem : Problem
        One student's problem.

    Returns
    -------
    dict
        A right answer for each name.

    Examples
    --------
    >>> from diagwidgets.course.assignments import Costs
    >>> answer_key(Costs("ada")) == answer_key(Costs("ADA"))
    True
    """
    key: dict[str, Any] = {}
    for name, answer in problem._answers.items():
        key[name] = answer.right(key)
    return key
