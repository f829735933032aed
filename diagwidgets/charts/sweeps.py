"""Error against one setting, a heat map for two, and coefficient paths."""

from collections.abc import Sequence
from itertools import product
from typing import Any

import numpy as np

from diagwidgets import wording
from diagwidgets.arrays import Floats
from diagwidgets.charts.axes import error_axis, linear_axis, scale_for, setting_axis, short_names
from diagwidgets.charts.chart import (
    TRAIN,
    VALIDATION,
    Axis,
    Chart,
    Grid,
    Mark,
    Style,
    band,
    strands,
)
from diagwidgets.diagnostics.curves.sweep import Sweep, complexity, simpler_end
from diagwidgets.evaluation.fit import constant_errors
from diagwidgets.evaluation.matrices import design, encoder


def sweep_axis(result: Sweep) -> tuple[Axis, Floats]:
    """The axis of a one-setting sweep, saying which end is the simpler model."""
    ((name, values),) = result.grid.items()
    arrow = {"high": "{}  (simpler model →)", "low": "(← simpler model)  {}"}
    label = arrow.get(simpler_end(result.setup, name) or "", "{}")
    model = result.setup.model
    label, meant = label.format(model.label(name)), [model.true_value(name, v) for v in values]
    if meant == list(values) or not all(isinstance(value, int | float) for value in meant):
        return setting_axis(label, values)
    order = np.argsort(meant, kind="stable")  # so that −1, for no limit, is beyond the largest
    axis, at = setting_axis(label, [wording.setting(values[i]) for i in order])
    return axis, at[np.argsort(order)]


def sweep_chart(result: Sweep, answers: bool = True, log: bool = False) -> Chart:
    """Both errors against one setting; with ``answers``, the best, simplest and bad regions."""
    setup, (across, at), ((name, values),) = result.setup, sweep_axis(result), result.grid.items()
    metric, shortfall = setup.metric, result.shortfall
    # A few exploding fits must not flatten the rest.
    most = max(1.5 * constant_errors(setup).mean(), 2 * shortfall.min())
    shown = np.append(
        result.train,
        result.validation if log else metric.from_shortfall(np.minimum(shortfall, most)),
    )
    up, order = error_axis(metric, shown, result.validation if log else None), np.argsort(at)
    marks = _regions(result, across, up, at, complexity(setup, name, values)) if answers else {}
    marks["train"] = Mark(at[order], result.train[order], TRAIN, "training")
    marks["validation"] = Mark(at[order], result.validation[order], VALIDATION, "validation")
    if answers:
        for label, cell, style in (
            ("simplest", result.simplest_cell, Style("points", "negative", 12, 0.9)),
            ("best", result.best_cell, Style("points", "ink", 9)),
        ):
            marks[label] = Mark([at[cell]], [result.validation[cell]], style, label)
    return Chart(f"Error against {setup.model.label(name)}", across, up, marks)


def _regions(
    result: Sweep, across: Axis, up: Axis, at: Floats, flexible: Floats
) -> dict[str, Mark]:
    """Shade what lies beyond every setting that is within a standard error of the best."""
    good = result.shortfall <= result.shortfall.min() + result.standard_error
    marks = {}
    for label, beyond in (
        ("underfit", flexible < flexible[good].min()),
        ("overfit", flexible > flexible[good].max()),
    ):
        if beyond.any():
            left = at[beyond].max() < at[~beyond].min()
            pair = (
                [at[beyond].max(), at[~beyond].min()]
                if left
                else [at[beyond].min(), at[~beyond].max()]
            )
            edge = np.sqrt(np.prod(pair)) if across.log else np.mean(pair)
            marks[label] = band(
                [edge, across.low if left else across.high], up.low, up.high, label, 0.14, label
            )
    return marks


def heat_map(result: Sweep, answers: bool = True) -> Grid:
    """Validation error, with the last setting across and the others down. Darker is better."""
    *down, (name, values) = result.grid.items()
    rows = [", ".join(map(wording.setting, row)) for row in product(*(v for _, v in down))]
    errors = result.validation.reshape(len(rows), -1)
    shortfall = np.maximum(result.shortfall.reshape(errors.shape), 1e-300)
    excess = np.log(shortfall / min(float(shortfall.min()), 1e300))
    shade = np.clip(1 - excess / np.clip(np.median(excess) * 1.5, 0.1, 3), 0, 1) ** 1.5
    badges: dict[tuple[int, ...], str] = {}
    if answers:
        for label, cell in (("simplest", result.simplest_cell), ("best", result.best_cell)):
            flat = int(np.ravel_multi_index(cell, result.validation.shape))
            badges[divmod(flat, len(values))] = label
    title, unit = scale_for(
        f"Validation {result.setup.metric.label}", abs(errors.item(int(shortfall.argmin())))
    )
    return Grid(
        title,
        rows,
        [wording.setting(value) for value in values],
        [[wording.number(error) for error in row] for row in (errors / unit).tolist()],
        shade,
        ", ".join(result.setup.model.label(n) for n, _ in down),
        result.setup.model.label(name),
        badges,
    )


def coefficient_paths(result: Sweep) -> Chart:
    """Each weight against λ, per standard deviation of its column; the largest are named."""
    assert result.weights is not None
    (across, at), problem = sweep_axis(result), design(result.setup, 0).problem
    numeric = problem.x[:5000, : problem.scaled]
    spread = np.ones(problem.x.shape[1])
    spread[: problem.scaled] = (
        numeric if isinstance(numeric, np.ndarray) else numeric.toarray()
    ).std(axis=0)
    paths = (result.weights[:, :, 1:] * spread).reshape(len(at), -1).T
    paths[:, result.unbounded] = np.nan  # with separable classes the weights grow for ever
    names: Sequence[Any] = encoder(result.setup, 0).names
    if problem.outputs > 1:
        names = [f"{name} → {label}" for label in problem.classes for name in names]
    middle = np.nan_to_num(np.abs(paths[:, len(at) // 3]))
    ranked, reach = np.argsort(-middle, kind="stable")[:40], 1.3 * middle.max()
    marks = {"others": strands(at, paths[ranked[5:]], Style("line", "muted", 1, 0.45))}
    labels = short_names([names[j] for j in ranked[:5]], 24)
    for k, j in enumerate(ranked[:5]):
        marks[f"path{k}"] = Mark(at, paths[j], Style("line", f"class{k}"), labels[k])
    return Chart("Coefficients", across, linear_axis("standardised weight", -reach, reach), marks)
