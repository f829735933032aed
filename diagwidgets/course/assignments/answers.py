"""The kinds of answer: what form each takes, and which values earn the marks."""

import math
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from diagwidgets import wording
from diagwidgets.course.typed import ONE_NUMBER, TOLERANCE, is_near, is_number, listed, named_option

Given = Mapping[str, Any]  # the answers to one question, by name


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
    form : callable
        Tidies what was typed, or raises ValueError with what was expected. Students see this
        before they submit, so it must not depend on the right answer.
    right : callable
        Gives a right answer, from the student's other answers by name.
    accepts : callable
        Says whether a tidied value earns the marks, given the student's other answers.
    hint : str
        Where to look. It is shown with every failure.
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
    """A number read off a widget, to within 1%.

    Parameters
    ----------
    truth : float or callable
        The number; or a function of the other answers that gives it at the student's own
        setting.
    hint : str
        Where to look.
    most : float, optional
        The largest value that makes sense, such as 1 for a share.
    whole : bool, default False
        Whether it is a count, which must be exact.

    Returns
    -------
    Answer

    Examples
    --------
    >>> answer = reading(0.25, "Read the recall.", most=1)
    >>> answer.accepts(0.251, {}), answer.accepts(0.26, {})
    (True, False)
    """
    right = truth if callable(truth) else lambda _: truth

    def accepts(value: float, given: Given) -> bool:
        return is_near(value, right(given), 0 if whole else TOLERANCE)

    def shown(given: Given) -> float:
        return round(right(given)) if whole else float(f"{right(given):.3g}")

    return Answer(lambda value: number(value, most, whole), shown, accepts, hint)


def setting(best: float, good: Collection[float], stops: Sequence[float], hint: str) -> Answer:
    """A stop of a slider.

    Parameters
    ----------
    best : float
        The stop that the answer key gives.
    good : collection of float
        The stops that earn the marks: those as good as the best, within noise.
    stops : sequence of float
        All of the slider's stops.
    hint : str
        Where to look.

    Returns
    -------
    Answer

    Examples
    --------
    >>> setting(0.3, [0.3, 1], [0, 0.3, 1, 3], "Drag λ.").accepts(1, {})
    True
    """

    def form(value: Any) -> float:
        typed = number(value)
        for stop in stops:
            if math.isclose(typed, stop):
                return stop
        raise ValueError(f"one of the slider's stops: {', '.join(map(wording.setting, stops))}")

    return Answer(form, lambda _: best, lambda value, _: value in good, hint)


def choice(right: str | Sequence[str], options: Sequence[str], hint: str) -> Answer:
    """One of a few phrases, in upper or lower case.

    Parameters
    ----------
    right : str or sequence of str
        The option, or options, that earn the marks.
    options : sequence of str
        All that may be typed.
    hint : str
        Where to look.

    Returns
    -------
    Answer

    Examples
    --------
    >>> choice("high bias", ["high bias", "high variance"], "Compare.").form("High  Bias")
    'high bias'
    """
    good = [right] if isinstance(right, str) else right

    def form(value: Any) -> str:
        if (said := named_option(value, options)) is None:
            raise ValueError(f"one of {listed(options)}")
        return said

    return Answer(form, lambda _: good[0], lambda value, _: value in good, hint)


def number(value: Any, most: float = math.inf, whole: bool = False) -> float:
    """A number from 0 to ``most``, as a float; or ValueError with what was expected."""
    if not is_number(value):
        raise ValueError(ONE_NUMBER)
    if not 0 <= float(value) <= most:
        limit = "0 or more" if most == math.inf else f"from 0 to {most:g}"
        raise ValueError(limit + " (write 12.5% as 0.125)" * (most == 1))
    if whole and float(value) % 1:
        raise ValueError("a whole number")
    return float(value)
