"""Thresholds written short, without moving any row across them."""

import math
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_EVEN, Context

from diagwidgets import wording
from diagwidgets.arrays import Floats


def written(threshold: float, *ascending: Floats) -> str:
    """The fewest digits, from three, that split each of these sorted scores in the same place."""

    def places(value: float) -> list[int]:
        return [int(scores.searchsorted(value)) for scores in ascending]

    threshold, wanted = float(threshold), places(threshold)
    for digits in range(3, 17) if math.isfinite(threshold) else ():
        for rounding in (ROUND_HALF_EVEN, ROUND_FLOOR, ROUND_CEILING):
            value = float(Context(digits, rounding).create_decimal(repr(threshold)))
            if places(value) == wanted:
                return wording.exact(value)
    return wording.exact(threshold)
