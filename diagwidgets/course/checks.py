"""The kinds of exercise, and what each says about an answer. No answer makes one raise."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from html import escape
from typing import Any, Literal

import numpy as np

from diagwidgets import wording
from diagwidgets.course.typed import (
    ONE_NUMBER,
    TOLERANCE,
    is_blank,
    is_near,
    is_number,
    listed,
    named_option,
)

_LOOKS = {
    "right": ("✓ Right.", "#009e73"),
    "wrong": ("✗ Not yet.", "#d55e00"),
    "blank": ("○ Not answered yet.", "#999999"),
}


@dataclass(frozen=True, repr=False)
class Feedback:
    """What a check says. It is true if the answer was right."""

    outcome: Literal["right", "wrong", "blank"]
    message: str

    def __bool__(self) -> bool:
        return self.outcome == "right"

    def __repr__(self) -> str:
        return f"{_LOOKS[self.outcome][0]} {self.message}"

    def _repr_html_(self) -> str:
        heading, colour = _LOOKS[self.outcome]
        style = f"border-left: 4px solid {colour}; padding: 0.3em 0.8em"
        return f'<div style="{style}"><b>{heading}</b> {escape(self.message)}</div>'


BLANK = Feedback("blank", "Replace each ... with your answer, and run the cell again.")


@dataclass(frozen=True, kw_only=True)
class Exercise:
    """A question's feedback.

    Attributes
    ----------
    hint : str
        Said of a wrong answer. It points the way without giving the answer.
    why : str
        Said of the right answer.
    """

    hint: str
    why: str

    def check(self, given: Any) -> Feedback:
        """Judge an answer; ``...`` stands for none."""
        return BLANK if is_blank(given) else self._judge(given)

    def _judge(self, given: Any) -> Feedback:
        raise NotImplementedError

    def _verdict(self, right: bool, hint: str | None = None) -> Feedback:
        return Feedback("right", self.why) if right else Feedback("wrong", hint or self.hint)


@dataclass(frozen=True)
class Number(Exercise):
    """A number, to within a share of itself. ``slips`` maps likely wrong ones to their hints."""

    answer: float
    within: float = TOLERANCE
    slips: Mapping[float, str] = field(default_factory=dict)

    def _judge(self, given: Any) -> Feedback:
        if not is_number(given):
            return Feedback("wrong", f"The answer is {ONE_NUMBER}.")
        slips = (hint for slip, hint in self.slips.items() if is_near(given, slip, self.within))
        return self._verdict(is_near(given, self.answer, self.within), next(slips, None))


@dataclass(frozen=True)
class Choice(Exercise):
    """One of some phrases. ``others`` maps each wrong one to its hint, or to "" for ``hint``."""

    answer: str
    others: Mapping[str, str]
    listed: bool = True  # if False, an unknown phrase gets the hint, and the options stay hidden

    def _judge(self, given: Any) -> Feedback:
        options = [self.answer, *self.others]
        said = named_option(given, options)
        if said is None and self.listed:
            return Feedback("wrong", f"Answer with one of {listed(options)}.")
        return self._verdict(said == self.answer, self.others.get(said or ""))


@dataclass(frozen=True)
class Choices(Exercise):
    """All of the right phrases, in any order, and none of the ``others``."""

    answer: Sequence[str]
    others: Mapping[str, str]

    def _judge(self, given: Any) -> Feedback:
        options, wanted = [*self.answer, *self.others], set(self.answer)
        phrases = given if isinstance(given, list | tuple | set) else [given]
        said = {named_option(phrase, options) for phrase in phrases}
        if None in said:
            return Feedback("wrong", f"Answer with a list chosen from {listed(options)}.")
        if extra := sorted(self.others.keys() & said):
            return self._verdict(False, self.others[extra[0]])
        return self._verdict(said == wanted, f"There is more to add. {self.hint}")


@dataclass(frozen=True)
class Formula(Exercise):
    """A function that agrees with ``answer`` on each of ``cases``. Lists go in as arrays."""

    answer: Callable[..., float]
    cases: Sequence[tuple[Any, ...]]

    def _judge(self, given: Any) -> Feedback:
        if not callable(given):
            return Feedback("wrong", "Pass the function itself, with no brackets after its name.")
        for case in self.cases:
            shown = " and ".join(map(repr, case))
            try:
                got = given(*_arguments(case))
            except Exception as error:
                problem = f"Given {shown}, it raised {type(error).__name__}: {error}."
                return Feedback("wrong", f"{problem} {self.hint}")
            if got is ...:
                return BLANK
            if not is_number(got):
                return Feedback("wrong", f"It must return one number. {self.hint}")
            if not math.isclose(got, wanted := self.answer(*_arguments(case)), rel_tol=1e-6):
                gave, right = wording.number(got), wording.number(wanted)
                return Feedback("wrong", f"Given {shown}, it gave {gave}, not {right}. {self.hint}")
        return self._verdict(True)


@dataclass(frozen=True)
class Target(Exercise):
    """Any number that meets a goal. ``attempt`` runs it: whether it does, and what happened."""

    attempt: Callable[[Any], tuple[bool, str]]

    def _judge(self, given: Any) -> Feedback:
        if not is_number(given):
            return Feedback("wrong", f"The answer is {ONE_NUMBER}.")
        try:
            met, happened = self.attempt(given)
        except (ValueError, TypeError, OverflowError) as error:
            return Feedback("wrong", f"{error} {self.hint}")
        verdict = self._verdict(met)
        return Feedback(verdict.outcome, f"{happened} {verdict.message}")


def _arguments(case: tuple[Any, ...]) -> list[Any]:
    return [np.array(value) if isinstance(value, list) else value for value in case]
