"""How numbers, lists and settings are written, the same everywhere."""

import math
from collections.abc import Iterable, Mapping
from typing import Any

SCALES = {10**12: "trillion", 10**9: "billion", 10**6: "million"}
_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def number(value: float) -> str:
    """Three significant digits, as in "0.250", "12,300" and "303 million"; NaN is "undefined"."""
    if math.isnan(value):
        return "undefined"
    if math.isinf(value):
        return "∞" if value > 0 else "−∞"
    rounded = float(f"{value:.3g}") + 0.0
    if rounded == 0:
        text = "0"
    elif 100 <= abs(rounded) < 1e6:
        text = f"{rounded:,.0f}"
    elif 1e-4 <= abs(rounded) < 100:
        text = f"{rounded:#.3g}"
    elif 1e6 <= abs(rounded) < 1e15:
        unit = next(unit for unit in SCALES if abs(rounded) >= unit)
        text = f"{number(rounded / unit)} {SCALES[unit]}"
    else:
        mantissa, exponent = f"{rounded:.2e}".split("e")
        text = f"{mantissa} × {power_of_ten(int(exponent))}"
    return text.replace("-", "−")


def power_of_ten(exponent: int) -> str:
    """As in "10⁻⁷"."""
    return "10" + str(exponent).translate(_RAISED)


def exact(value: float) -> str:
    """As ``number`` does, but with every digit that is needed to type the same value back."""
    short = number(value)
    typable = value == 0 or 1e-4 <= abs(value) < 1e3
    if not math.isfinite(value) or (typable and float(f"{value:.3g}") == value):
        return short
    return repr(float(value)).removesuffix(".0")


def percent(share: float) -> str:
    """A share between 0 and 1 as a percentage, never rounded to 0% or 100%."""
    if math.isnan(share):
        return "undefined"
    if 0 < share < 0.0005:
        return "<0.1%"
    digits = 1 if 0 < abs(share) < 0.1 or 0.99 < share < 1 else 0
    return f"{0.999 if 0.999 < share < 1 else share:.{digits}%}"


def change(share: float) -> str:
    """A relative change, as in "−28%", "+3.5%" or "×12"."""
    if math.isnan(share):
        return "undefined"
    if share >= 9:
        return f"×{number(1 + share)}"
    return ("−" if share < 0 else "+") + percent(abs(share)) if abs(share) >= 0.0005 else "0%"


def count(n: int, noun: str) -> str:
    """As in "1 row" and "1,200 rows"."""
    return f"{n:,} {noun}{'' if n == 1 else 's'}"


def listing(items: Iterable[Any], most: int = 5) -> str:
    """The first few items, quoted, and how many more there are."""
    values = [item.item() if hasattr(item, "item") else item for item in items]
    shown = ", ".join(map(repr, values[:most]))
    return shown if len(values) <= most else f"{shown} and {len(values) - most:,} more"


def choices(wrong: Any, known: Iterable[Any]) -> str:
    """The remedy for an unknown name: the nearest known one, or the list."""
    import difflib

    names = [str(name) for name in known]
    near = difflib.get_close_matches(str(wrong), names, n=1, cutoff=0.7)
    return f"Did you mean {near[0]!r}?" if near else f"Choose from {listing(names, 14)}."


def setting(value: Any) -> str:
    """A parameter's value, short enough for a label."""
    if isinstance(value, float):
        return f"{value:g}"
    if isinstance(value, tuple | list) and value and isinstance(value[0], str):
        return listing(value, 3)
    return str(value)


def parameter(name: str) -> str:
    """A parameter's name as it is printed, without the Pipeline step that it belongs to."""
    return "λ" if name == "lam" else name.rpartition("__")[2]


def settings(values: Mapping[str, Any]) -> str:
    """As in "degree = 2, λ = 0.3"."""
    names = [parameter(name) for name in values]
    names = names if len(set(names)) == len(names) else list(values)  # two steps may each have a C
    return ", ".join(f"{n} = {setting(v)}" for n, v in zip(names, values.values(), strict=True))
