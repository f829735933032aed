"""Training and validation error over a grid of settings."""

import copy
import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from diagwidgets import wording
from diagwidgets.arrays import Bools, Floats, ReadOnly
from diagwidgets.data.limits import check_size
from diagwidgets.diagnostics.phrases import beside
from diagwidgets.evaluation.fit import UNBOUNDED, validation_errors
from diagwidgets.evaluation.intervals import standard_error
from diagwidgets.evaluation.matrices import Design, check, design, encoder
from diagwidgets.evaluation.preview import preview
from diagwidgets.evaluation.ranking import ratio
from diagwidgets.evaluation.setup import Setup, cached
from diagwidgets.evaluation.trials import Trial, can_condense, run
from diagwidgets.models import as_model
from diagwidgets.models.problem import Subsets
from diagwidgets.models.solvers.ridge import condense
from diagwidgets.models.tuning import flexibility

# Of these settings, which belong to no model, less or False is simpler.
_FEATURE_SETTINGS = (
    "columns",
    "vocabulary",
    "stem",
    "unmask",
    "stop_words",
    "word_pairs",
    "characters",
)


@dataclass(frozen=True, eq=False, repr=False)
class Sweep(ReadOnly):
    """Training and validation error for every combination of some settings.

    Attributes
    ----------
    grid : mapping
        Each setting's values.
    train, validation : ndarray
        The metric, with one axis for each setting. With folds, the mean over the folds.
    unbounded : ndarray of bool
        The fits that have no optimum: separable classes at λ = 0.

    Examples
    --------
    >>> import diagwidgets as dw
    >>> swept = dw.Experiment(dw.datasets.noisy_curve()).sweep(degree=[1, 5], lam=[0.1, 1, 10])
    >>> swept.validation.shape, swept.best["degree"]
    ((2, 3), 5)
    """

    setup: Setup
    grid: Mapping[str, tuple[Any, ...]]
    train: Floats
    validation: Floats
    unbounded: Bools
    previews: Floats | None = None  # each cell's scores on the preview's probe, in a flat list
    weights: Floats | None = None  # a linear model's weights along λ

    def setting(self, cell: tuple[Any, ...]) -> dict[str, Any]:
        """The settings of a cell, ready for ``update``."""
        return {name: values[i] for (name, values), i in zip(self.grid.items(), cell, strict=True)}

    @property
    def best_cell(self) -> tuple[int, ...]:
        """The index of the best validation error; of equals, the simplest."""
        return self._simplest_within(0.0)

    @property
    def simplest_cell(self) -> tuple[int, ...]:
        """The index of ``simplest``."""
        return self._simplest_within(self.standard_error)

    @property
    def best(self) -> dict[str, Any]:
        """The settings with the best validation error."""
        return self.setting(self.best_cell)

    @property
    def simplest(self) -> dict[str, Any]:
        """The simplest settings within one standard error of the best."""
        return self.setting(self.simplest_cell)

    @cached_property
    def standard_error(self) -> float:
        """Of the best validation error; 0 where there are too few rows to tell."""
        return float(
            np.nan_to_num(standard_error(validation_errors(self.setup.changed(**self.best))))
        )

    @property
    def shortfall(self) -> Floats:
        """Validation error turned so that lower is better; ∞ where it is undefined."""
        shortfall = self.setup.metric.shortfall(self.validation)
        return np.asarray(np.where(np.isnan(shortfall), np.inf, shortfall))

    def _simplest_within(self, slack: float) -> tuple[int, ...]:
        """The model's size decides before its λ; where neither does, validation error."""
        shortfall = self.shortfall
        cells = np.argwhere(shortfall <= shortfall.min() + slack)
        axes = sorted(enumerate(self.grid), key=lambda axis: axis[1] == "lam")
        keys = [complexity(self.setup, name, self.grid[name])[cells[:, i]] for i, name in axes]
        return tuple(cells[np.lexsort([shortfall[tuple(cells.T)], *keys[::-1]])[0]].tolist())

    def to_frame(self) -> pd.DataFrame:
        """One row per cell.

        Returns
        -------
        DataFrame

        Examples
        --------
        >>> import diagwidgets as dw
        >>> exp = dw.Experiment(dw.datasets.noisy_curve())
        >>> exp.sweep(lam=[1, 10]).to_frame().columns.tolist()
        ['lam', 'train', 'validation']
        """
        frame = pd.DataFrame(list(product(*self.grid.values())), None, list(self.grid), object)
        # A setting of None, as in max_depth=None, must not turn into NaN.
        frame = frame.apply(lambda axis: axis if axis.hasnans else axis.infer_objects())
        return frame.assign(train=self.train.ravel(), validation=self.validation.ravel())

    def __repr__(self) -> str:
        error, noise = map(wording.number, (self.validation[self.best_cell], self.standard_error))
        describe = self.setup.model.describe
        text = (
            f"Best of {wording.count(self.train.size, 'setting')}: {describe(self.best)}, "
            f"with validation {self.setup.metric.label} {error} ± {noise}"
            f"{beside(self.setup, self.validation[self.best_cell])}."
        )
        if self.simplest_cell != self.best_cell:
            text += f" The simplest within that noise: {describe(self.simplest)}."
        text += self.setup.refit_note
        return f"{text} {UNBOUNDED}" if self.unbounded.any() else text


def simpler_end(setup: Setup, name: str) -> str | None:
    """The end of a setting, "high" or "low", at which the model is simpler, if known."""
    if name in _FEATURE_SETTINGS and name not in setup.model.parameters():
        return "low"
    return setup.model.simpler_end(name)


def complexity(setup: Setup, name: str, values: tuple[Any, ...]) -> Floats:
    """A number per value that is lower for a simpler model; all 0 if that is unknown."""
    return flexibility([setup.model.true_value(name, v) for v in values], simpler_end(setup, name))


def sweep(setup: Setup, grid: Mapping[str, Any], previews: bool = False) -> Sweep:
    """Fit every combination of the settings in ``grid``."""
    if not grid:
        raise TypeError("Say what to sweep, as in sweep(lam=[0.1, 1, 10]).")
    axes = {}
    for name, given in grid.items():
        if name in ("metric", "target_error"):
            raise TypeError(
                f"{name} changes no fit, so it cannot be swept. Use update({name}=...)."
            )
        if isinstance(given, str) or not np.iterable(given) or not (values := list(given)):
            raise ValueError(f"Give {name} a list of values to try; got {given!r}.")
        axes[name] = tuple(
            as_model(v, setup.data.target.task) if name == "model" else _frozen(v) for v in values
        )
    fits = math.prod(len(values) for values in axes.values()) * len(setup.split.folds)
    check_size("fits", fits, "This sweep", "Try fewer values.")
    found = _sweep(setup, _Grid(repr(axes), axes), previews)
    return found if found.setup == setup else replace(found, setup=setup)  # target_error differs


@dataclass(frozen=True)
class _Grid:
    """A grid as a cache key. Its text tells 1 from True and 1.0, and hashes where dicts do not."""

    text: str
    axes: dict[str, tuple[Any, ...]] = field(hash=False)


def _frozen(value: Any) -> Any:
    """A value that the caller can no longer change."""
    if isinstance(value, float):
        return float(value)
    if isinstance(value, list | np.ndarray | pd.Index | pd.Series):
        return tuple(map(_frozen, value))
    return value.item() if isinstance(value, np.generic) else copy.deepcopy(value)


@cached(Setup.score_key)
def _sweep(setup: Setup, key: _Grid, previews: bool) -> Sweep:
    grid, folds = key.axes, setup.split.folds
    # One fit runs through every value of the model's path setting; the others need a fit each.
    along = setup.model.path_setting if "model" not in grid else None
    along = along if along in grid else None
    outer = {name: values for name, values in grid.items() if name != along}
    path = setup.model.checked_path(grid[along]) if along else None
    cells = [setup.changed(**dict(zip(outer, c, strict=True))) for c in product(*outer.values())]
    top = (
        max(cells, key=lambda cell: cell.model.features.degree)
        if set(outer) <= {"degree"}
        else None
    )
    for cell in cells if top is None else [top]:  # if the highest degree fits, they all do
        check(cell)
        if cell.metric != setup.metric:
            raise ValueError(f"{cell.model!r} has no {setup.metric.label}. Choose another metric.")

    def jobs() -> Iterator[Trial]:
        for fold in range(len(folds)):
            small = None if top is None else _condensed(top, fold)
            for cell in cells:
                made, values = small or design(cell, fold), path or [cell.model.path_value]
                if small is not None:
                    made = _lower_degree(small, encoder(cell, fold).scaled)
                    # λ weighs against a sum over the rows, so it shrinks with them.
                    share = len(made.problem.y) / len(folds[fold].train)
                    values = [lam * share for lam in values]
                probe = preview(cell).probe if previews and fold == 0 else None
                whole = Subsets.whole(len(made.problem.y))
                yield Trial(
                    cell.learner, made, whole, values, cell.metric, cell.default_threshold, probe
                )

    outcomes = run(setup, jobs(), len(folds) * len(cells), "Sweeping")
    shape = [len(values) for values in outer.values()] + ([len(path)] if path else [])
    weights = setup.data.weights
    rows = np.array([len(held) if weights is None else weights[held].sum() for _, held in folds])
    shares = rows / rows.sum()

    def mean(per_job: list[Any]) -> Floats:
        """Over the folds in which the metric is defined: one may hold no positive row."""
        each = np.moveaxis(np.reshape(per_job, (len(folds), *shape)), 0, -1).astype(float)
        defined = ~np.isnan(each)
        values: Floats = ratio(np.where(defined, each, 0) @ shares, defined @ shares)
        return np.moveaxis(values, -1, list(grid).index(along)) if along else values

    seen = [outcome.previews[0] for outcome in outcomes if outcome.previews is not None]
    return Sweep(
        setup,
        dict(grid),
        mean([outcome.train for outcome in outcomes]),
        mean([outcome.validation for outcome in outcomes]),
        mean([outcome.unbounded for outcome in outcomes]) > 0,
        np.concatenate(seen) if seen else None,
        outcomes[0].weights if along and not outer else None,
    )


def _condensed(setup: Setup, fold: int) -> Design | None:
    """One QR of the highest degree serves every degree and λ, where the rows are many."""
    made = design(setup, fold)
    if not can_condense(setup.learner, setup.metric, made):
        return None
    x, y = condense(made.problem.x, made.problem.y)
    return Design(replace(made.problem, x=x, y=y), *condense(made.x, made.y))


def _lower_degree(made: Design, scaled: int) -> Design:
    keep = np.array([*range(scaled), *range(made.problem.scaled, made.x.shape[1])], dtype=int)
    return Design(
        replace(made.problem, x=made.problem.x[:, keep], scaled=scaled), made.x[:, keep], made.y
    )
