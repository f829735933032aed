"""What a student's typing counts as. The lessons' exercises and the assignments agree on it."""

import math
from collections.abc import Iterable
from numbers import Real
from typing import Any

TOLERANCE = 0.01  # widgets show three digits, which are within 0.5%
ONE_NUMBER = "one number, with no quotes, commas or % sign"


def is_blank(given: Any) -> bool:
    """Whether the ``...`` that stands for an answer is still there, alone or in a list."""
    return given is ... or (isinstance(given, list | tuple | set) and any(map(is_blank, given)))


def is_number(given: Any) -> bool:
    """Whether this is one finite number. True and False are not."""
    real = isinstance(given, Real) and not isinstance(given, bool)
    return real and bool(-math.inf < given < math.inf)


def is_near(given: float, wanted: float, within: float = TOLERANCE) -> bool:
    """Whether a number is off by at most this share of the one wanted."""
    margin = within * abs(wanted)
    return bool(wanted - margin <= given <= wanted + margin)


def named_option(given: Any, options: Iterable[str]) -> str | None:
    """The option that was typed, if any. Case and spacing do not count, and λ may be spelled."""
    return {_plain(option): option for option in options}.get(_plain(given))


def listed(options: Iterable[str]) -> str:
    """The options as they can be typed. They are sorted, so that the order gives nothing away."""
    return ", ".join(map(repr, sorted(options)))


def _plain(phrase: Any) -> str:
    words = str(phrase).casefold().split()
    return " ".join("λ" if word in ("lam", "lambda") else word for word in words)
