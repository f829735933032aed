"""Axes whose ticks are few, round and short enough never to overlap."""

import math
from collections.abc import Sequence
from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np

from diagwidgets import wording
from diagwidgets.arrays import Floats
from diagwidgets.charts.chart import Axis
from diagwidgets.evaluation.metrics import Metric


def short(label: Any, most: int = 12) -> str:
    """A user's label, cut to fit."""
    text = " ".join(str(label).split())
    return text if len(text) <= most else text[: most - 1] + "…"


def short_names(labels: Sequence[Any], most: int) -> list[str]:
    """Labels cut to fit, and still told apart: by what follows a shared start, or by a number."""
    whole = [" ".join(str(label).split()) for label in labels]
    names = cut = [short(text, most) for text in whole]
    for name in {name for name in cut if cut.count(name) > 1}:
        alike = [text for text, c in zip(whole, cut, strict=True) if c == name]
        letters = enumerate(zip(*alike, strict=False))
        shared = next((i for i, each in letters if len(set(each)) > 1), min(map(len, alike)))
        start = alike[0].rfind(" ", 0, shared) + 1  # keep the word in which they part, if it fits
        start = start if shared - start < most // 2 else shared
        names = [
            short("…" + text[start:], most) if c == name else own
            for text, c, own in zip(whole, cut, names, strict=True)
        ]
    return [
        name if names.count(name) == 1 else f"{short(name, most - 3)} {i + 1}"
        for i, name in enumerate(names)
    ]


def tick_text(value: float) -> str:
    """As in 0.25, 2000, 30,000 and 3×10⁶."""
    value = float(f"{value:.12g}") + 0.0
    digits, exponent = np.format_float_scientific(abs(value), trim="-").split("e")
    if value == 0 or 1e-4 <= abs(value) < 1e5 or (abs(value) > 1 and len(digits) > 4):
        return format(value, ",.12g" if abs(value) >= 1e4 else ".12g").replace("-", "−")
    return "−" * (value < 0) + f"{digits}×" * (digits != "1") + wording.power_of_ten(int(exponent))


def scale_for(label: str, size: float) -> tuple[str, float]:
    """The unit in which numbers of about this size are short, and the label that names it."""
    if size == 0 or 1e-3 <= size < 1e5 or not math.isfinite(size):
        return label, 1.0
    exponent = 3 * math.floor(math.log10(size) / 3)
    name = (wording.SCALES | {1000: "thousand"}).get(10**exponent)
    unit = f"{name}s" if name else f"× {wording.power_of_ten(exponent)}"
    return f"{label} ({unit})", 10.0**exponent


def linear_axis(label: str, low: float, high: float, pad: float = 0.0) -> Axis:
    """Up to six ticks at multiples of 1, 2 or 5. ``pad`` widens both ends by that share."""
    if not (math.isfinite(low) and math.isfinite(high)):
        low, high = 0.0, 1.0
    if high - low <= max(1e-9 * abs(high), 1e-300):
        low, high = low - max(abs(low) / 10, 0.5), high + max(abs(high) / 10, 0.5)
    low, high = low - pad * (high - low), high + pad * (high - low)
    power = 10.0 ** math.floor(math.log10((high - low) / 6))
    step = next(power * k for k in (1, 2, 5, 10, 20) if (high - low) / (power * k) < 6)
    values = np.arange(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1) * step
    label, unit = scale_for(label, float(np.abs(values).max()))
    ticks = {float(f"{value:.12g}"): tick_text(value / unit) for value in values}
    if max(map(len, ticks.values())) > 7:
        ticks = dict(list(ticks.items())[::2])
    return Axis(label, float(low), float(high), ticks)


def log_axis(label: str, low: float, high: float) -> Axis:
    """Ticks at powers of ten, with 2 and 5 or 3 between them where there is room."""
    powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
    for digits in ((1, 2, 5), (1, 3), (1,)):
        values = [v for p in powers for d in digits if low <= (v := float(f"{d}e{p}")) <= high]
        if len(values) <= 7:
            break
    if len(values) < 2:
        return replace(linear_axis(label, low, high), log=True)
    values, unit = values[:: math.ceil(len(values) / 7)], 1.0
    if values[0] >= 1e4 and values[-1] < 1e5 * values[0]:  # more decades read best as powers
        label, unit = scale_for(label, min(10 * values[0], values[-1]))
    ticks = {value: tick_text(value / unit) for value in values}
    return Axis(label, float(low), float(high), ticks, log=True)


def data_axis(label: Any, values: Floats, pad: float = 0.06) -> Axis:
    """An axis that holds all these values."""
    values = values[np.isfinite(values)]
    low, high = (values.min(), values.max()) if len(values) else (0.0, 1.0)
    return linear_axis(short(label, 36), float(low), float(high), pad)


def named_axis(label: str, names: Sequence[Any], most: int = 10) -> Axis:
    """One place for each name, at 0, 1, 2, ..."""
    every = math.ceil(len(names) / 12)
    ticks = {float(i): name for i, name in enumerate(short_names(names, most)) if i % every == 0}
    return Axis(label, -0.6, len(names) - 0.4, ticks)


def error_axis(metric: Metric, shown: Floats, log_around: Floats | None = None) -> Axis:
    """From a perfect score to a little beyond the worst of the values that must be ``shown``.

    For a log axis, pass the validation errors: it keeps to the decades around the lowest.
    """
    shown = shown[np.isfinite(shown)]
    if log_around is not None and has_log_scale(metric) and (shown > 0).any():
        best = log_around[log_around > 0].min(initial=shown.max())
        kept = np.clip(shown[shown > 0], best / 100, best * 1000)
        return log_axis(metric.label, kept.min() / 2, kept.max() * 3)
    worst = 1.15 * float(metric.shortfall(shown).max(initial=0)) or 1.0
    low, high = sorted(metric.from_shortfall(np.array([-0.02 * worst, worst])))
    if metric.classification and metric.source is None:
        low = max(low, -0.02 * worst)
    return linear_axis(metric.label, low, high)


def has_log_scale(metric: Metric) -> bool:
    """Whether it falls towards 0. A score such as R² rises, and may be negative."""
    return not metric.higher_is_better


def setting_axis(label: str, values: Sequence[Any]) -> tuple[Axis, Floats]:
    """An axis for a setting's values, and each one's place. On a log scale 0 gets its own stop."""
    if len(values) < 2 or not all(isinstance(v, Real) and not isinstance(v, bool) for v in values):
        texts = [wording.setting(value) for value in values]
        axis = named_axis(label, texts, max(48 // len(texts), 5))
        return axis, np.arange(len(values), dtype=float)
    at = np.array(values, dtype=float)
    positive = at[at > 0]
    if at.min() < 0 or not len(positive) or positive.max() < 30 * positive.min():
        axis = linear_axis(label, at.min(), at.max(), 0.04)
        whole = len(at) <= 12 and (np.diff(np.sort(at)) == 1).all()
        return (
            Axis(label, axis.low, axis.high, {v: tick_text(v) for v in at.tolist()})
            if whole
            else axis
        ), at
    zero = positive.min() / (positive.max() / positive.min()) ** 0.16
    at[at == 0] = zero
    margin = (at.max() / at.min()) ** 0.03
    ticks = {zero: "0"} if 0 in values else {}
    if len(positive) <= 7:
        ticks |= {value: tick_text(value) for value in positive.tolist()}
    else:
        ticks |= {v: tick_text(v) for v in log_axis(label, positive.min(), positive.max()).ticks}
    return Axis(label, at.min() / margin, at.max() * margin, ticks, log=True), at
