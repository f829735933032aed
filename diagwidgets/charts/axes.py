"""Axes whose ticks are few, round and short enough never to overlap."""

import math
from collections.abc import Sequence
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


def tick_text(value: float) -> str:
    """As in 0.25, 2000, 30k and 1.5M."""
    value = float(f"{value:.12g}") + 0.0
    size = abs(value)
    for unit, suffix, start in ((1e9, "G", 1e9), (1e6, "M", 1e6), (1e3, "k", 1e4)):
        if start <= size < 1e12:
            return f"{value / unit:.12g}{suffix}".replace("-", "−")
    return f"{value:.12g}".replace("e-0", "e-").replace("e+", "e").replace("-", "−")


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
    ticks = {float(f"{value:.12g}"): tick_text(value) for value in values}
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
        return Axis(label, low, high, linear_axis(label, low, high).ticks, log=True)
    ticks = {value: tick_text(value) for value in values[:: math.ceil(len(values) / 7)]}
    return Axis(label, float(low), float(high), ticks, log=True)


def data_axis(label: Any, values: Floats, pad: float = 0.06) -> Axis:
    """An axis that holds all these values."""
    values = values[np.isfinite(values)]
    low, high = (values.min(), values.max()) if len(values) else (0.0, 1.0)
    return linear_axis(short(label, 36), float(low), float(high), pad)


def named_axis(label: str, names: Sequence[Any], most: int = 10) -> Axis:
    """One place for each name, at 0, 1, 2, ..."""
    every = math.ceil(len(names) / 12)
    ticks = {float(i): short(name, most) for i, name in enumerate(names) if i % every == 0}
    return Axis(label, -0.6, len(names) - 0.4, ticks)


def error_axis(metric: Metric, shown: Floats, log_around: Floats | None = None) -> Axis:
    """From a perfect score to a little beyond the worst of the values that must be ``shown``.

    For a log axis, pass the validation errors: it keeps to the decades around the lowest.
    """
    shown = shown[np.isfinite(shown)]
    if log_around is not None and not metric.higher_is_better and (shown > 0).any():
        best = log_around[log_around > 0].min(initial=shown.max())
        kept = np.clip(shown[shown > 0], best / 100, best * 1000)
        return log_axis(metric.label, kept.min() / 2, kept.max() * 3)
    worst = 1.15 * float(metric.shortfall(shown).max(initial=0)) or 1.0
    low, high = sorted(metric.from_shortfall(np.array([-0.02 * worst, worst])))
    if metric.classification and metric.source is None:
        low = max(low, -0.02 * worst)
    return linear_axis(metric.label, low, high)


def setting_axis(label: str, values: Sequence[Any]) -> tuple[Axis, Floats]:
    """An axis for a setting's values, and each one's place. On a log scale 0 gets its own stop."""
    if len(values) < 2 or not all(isinstance(v, Real) and not isinstance(v, bool) for v in values):
        texts = [wording.setting(value) for value in values]
        return named_axis(label, texts, max(60 // len(texts), 5)), np.arange(
            len(values), dtype=float
        )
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
        ticks |= log_axis(label, positive.min(), positive.max()).ticks
    return Axis(label, at.min() / margin, at.max() * margin, ticks, log=True), at
