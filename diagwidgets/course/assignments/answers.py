"""The kinds of answer: what form each takes, and which values earn the marks."""

import math
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any

from diagwidgets import wording

Given = Mapping[str, Any]  # the answers to one question, by name
TOLERANCE = 0.01  # widgets show three digits, which are within 0.5%


class Mistake(AssertionError):
    """An answer that is missing, malformed or wrong."""

    def _render_traceback_(self) -> list[str]:
        """Jupyter shows the message alone: the frames above it would help no student."""
        return [str(self)]


@dataclass(frozen=True, repr=False)
class Answer:
    """One blank in a notebook.

    Attributes
    ----------
    form : tidies what was typed, or raises ValueError with what was expected. Students see this
        before they submit, so it must not depend on the right answer.
    right : a right answer. It may follow from the student's other answers.
    accepts : whether a tidied value earns the marks, given the student's other answers.
    hint : where to look. It is shown with every failure.
    """

    form: Callable[[Any], Any]
    right: Callable[[Given], Any]
    accepts: Callable[[Any, Given], bool]
    hint: str


def reading(
    truth: float | Callable[[Given], float],
    hint: str,
    *,
    most: float = math.inf,
    whole: bool = False,
) -> Answer:
    """A number read off a widget: within 1%, or exact if ``whole``.

    A function of the other answers gives the reading at the student's own setting.
    """
    right = truth if callable(truth) else lambda _: truth

    def accepts(value: float, given: Given) -> bool:
        return math.isclose(value, right(given), rel_tol=0 if whole else TOLERANCE)

    def shown(given: Given) -> float:
        return round(right(given)) if whole else float(f"{right(given):.3g}")

    return Answer(lambda value: number(value, most, whole), shown, accepts, hint)


def setting(best: float, good: Collection[float], stops: Sequence[float], hint: str) -> Answer:
    """A stop of a slider. ``good`` holds those that are as good as the best, within noise."""

    def form(value: Any) -> float:
        typed = number(value)
        for stop in stops:
            if math.isclose(typed, stop):
                return stop
        raise ValueError(f"one of the slider's stops: {', '.join(map(wording.setting, stops))}")

    return Answer(form, lambda _: best, lambda value, _: value in good, hint)


def choice(right: str | Sequence[str], options: Sequence[str], hint: str) -> Answer:
    """One of a few phrases, in any case. Several may be right."""
    good = [right] if isinstance(right, str) else right
    named = {option.casefold(): option for option in options}

    def form(value: Any) -> str:
        typed = " ".join(str(value).casefold().replace("λ", "lambda").split())
        if not isinstance(value, str) or typed not in named:
            raise ValueError(f"one of {wording.listing(options, len(options))}")
        return named[typed]

    return Answer(form, lambda _: good[0], lambda value, _: value in good, hint)


def number(value: Any, most: float = math.inf, whole: bool = False) -> float:
    """The form of a number from 0 to ``most``."""
    if isinstance(value, bool) or not isinstance(value, Real) or not math.isfinite(value):
        raise ValueError("one number, with no quotes, commas or % sign")
    if not 0 <= float(value) <= most:
        limit = "0 or more" if most == math.inf else f"from 0 to {most:g}"
        raise ValueError(limit + " (write 12.5% as 0.125)" * (most == 1))
    if whole and float(value) % 1:
        raise ValueError("a whole number")
    return float(value)
