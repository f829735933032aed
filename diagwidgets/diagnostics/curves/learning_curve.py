"""Training and validation error against the number of training rows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from diagwidgets import wording
from diagwidgets.arrays import Bools, Floats, Ints, ReadOnly, take_rows
from diagwidgets.data.limits import check_size
from diagwidgets.diagnostics.curves.forecast import Forecaster, Reach, quantiles
from diagwidgets.diagnostics.phrases import beside
from diagwidgets.evaluation.fit import UNBOUNDED
from diagwidgets.evaluation.intervals import Estimate
from diagwidgets.evaluation.matrices import design, orders, subset_orders
from diagwidgets.evaluation.preview import preview
from diagwidgets.evaluation.setup import Setup, cached
from diagwidgets.evaluation.trials import (
    Cell,
    Outcome,
    Trial,
    count_jobs,
    jobs_of,
    run,
    subset_scores,
    with_kept_fits,
)
from diagwidgets.models.model import FitError
from diagwidgets.models.problem import Subsets
from diagwidgets.models.tuning import checked_count
from diagwidgets.progress import steps

REPEATS = (3, 5, 10, 20, 50)
_CUSTOM_METRIC_REPEATS = 10  # at most, by default: the user's function scores one fit at a time
_MATCHED_STREAM = 5  # names the random stream that picks matched validation rows


@dataclass(frozen=True, eq=False, repr=False)
class LearningCurve(ReadOnly):
    """Errors against the number of training rows, from ``Experiment.learning_curve``.

    Every repeat is kept. With k folds, repeat r uses fold r mod k.

    Attributes
    ----------
    sizes : ndarray of shape (sizes,)
        The numbers of training rows, ascending.
    train, validation : ndarray of shape (sizes, repeats)
        Each fit's metric on its own rows, and on the validation rows.
    unbounded : ndarray of shape (sizes, repeats)
        True for a fit with no optimum: separable classes at λ = 0.
    note : str
        Why the curve starts late, if your estimator cannot fit few rows; else "".

    Examples
    --------
    >>> curve = dw.Experiment(dw.datasets.noisy_curve(), degree=5).learning_curve([20, 60], 3)
    >>> curve.sizes.tolist(), curve.validation.shape
    ([20, 60], (2, 3))
    """

    setup: Setup
    sizes: Ints
    train: Floats
    validation: Floats
    unbounded: Bools
    shuffled: bool = True
    previews: Floats | None = None  # the first repeat's scores at the points that a widget draws
    note: str = ""

    def rows(self, i: int, r: int) -> Ints:
        """The rows that one fit was trained on.

        Parameters
        ----------
        i : int
            A position in ``sizes``.
        r : int
            The repeat.

        Returns
        -------
        ndarray of int
            Positions in the data as given.

        Examples
        --------
        >>> curve = dw.Experiment(dw.datasets.noisy_curve(), degree=5).learning_curve([20, 60], 3)
        >>> set(curve.rows(0, 2)) < set(curve.rows(1, 2))  # a subset extends the one before
        True
        """
        folds = self.setup.split.folds
        nth, fold = divmod(range(self.train.shape[1])[r], len(folds))
        order = _orders(self.setup, fold, nth + 1, self.shuffled)[nth]
        return np.asarray(folds[fold].train[order[: self.sizes[i]]])

    @property
    def forecaster(self) -> Forecaster:
        """The curve's continuation."""
        rows = len(self.setup.split.folds[0].validation)
        return Forecaster.of(self.setup.metric, self.sizes, self.train, self.validation, rows)

    def forecast(self, m: float) -> Estimate:
        """The median validation error to expect from m training rows.

        Parameters
        ----------
        m : float
            A number of rows, no less than the smallest size.

        Returns
        -------
        Estimate
            With a 90% interval. Up to the largest size, it is the measured curve.

        Examples
        --------
        >>> curve = dw.Experiment(dw.datasets.noisy_curve(), degree=5).learning_curve([20, 60], 3)
        >>> curve.forecast(120).value <= curve.forecast(60).value
        True
        """
        return self.forecaster.at(m)

    def size_for(self, error: float) -> Reach:
        """How many training rows a validation error needs.

        Parameters
        ----------
        error : float
            The value of the metric to reach.

        Returns
        -------
        Reach
            ``value``, ``low`` and ``high`` in rows, with ``math.inf`` for out of reach.

        Examples
        --------
        >>> curve = dw.Experiment(dw.datasets.noisy_curve(), degree=5).learning_curve([20, 60], 3)
        >>> curve.size_for(0).reachable
        False
        """
        return self.forecaster.size_for(error)

    def to_frame(self) -> pd.DataFrame:
        """One row per size and repeat.

        Returns
        -------
        DataFrame
            ``size``, ``repeat``, ``train``, ``validation`` and ``unbounded``.

        Examples
        --------
        >>> curve = dw.Experiment(dw.datasets.noisy_curve(), degree=5).learning_curve([20, 60], 3)
        >>> curve.to_frame()["size"].tolist()
        [20, 20, 20, 60, 60, 60]
        """
        size, repeat = np.meshgrid(self.sizes, range(self.train.shape[1]), indexing="ij")
        columns = {"size": size, "repeat": repeat, "train": self.train}
        columns |= {"validation": self.validation, "unbounded": self.unbounded}
        return pd.DataFrame({name: values.ravel() for name, values in columns.items()})

    def __repr__(self) -> str:
        train, held = (quantiles(a, 0.5)[-1] for a in (self.train, self.validation))
        warning = f" {UNBOUNDED}" if self.unbounded.any() else ""
        return (
            f"With {wording.count(int(self.sizes[-1]), 'training row')}, {self.setup.metric.label} "
            f"is {wording.number(train)} on them and {wording.number(held)} on validation rows"
            f"{beside(self.setup, held)}, as the median of "
            f"{wording.count(self.train.shape[1], 'repeat')}.{warning}{self.setup.refit_note}"
            f"{self.note and f' {self.note}'}"
        )


def default_sizes(setup: Setup) -> tuple[int, ...]:
    """Evenly spaced on a log scale, from where the model can fit to the whole training split."""
    return _spaced(setup, _start(setup)[0])


def _spaced(setup: Setup, least: int) -> tuple[int, ...]:
    most = min(len(fold.train) for fold in setup.split.folds)
    classes = len(setup.data.target.classes)
    usual, count = setup.model.curve_sizes(most, classes)
    least = max(least, min(usual, max(most // 3, 2, classes), most))
    return tuple(np.unique(np.geomspace(least, most, count).round()).astype(int).tolist())


@cached(Setup.fit_key)
def _start(setup: Setup) -> tuple[int, str]:
    """The first of the usual sizes that the model can fit; and why it is late, if it is."""
    if not setup.model.is_outside:
        return 0, ""
    why, folds = "", len(setup.split.folds)
    *smaller, most = _spaced(setup, 0)
    repeats = -(-default_repeats(setup) // folds)
    for size in steps(smaller, "Learning curve"):
        try:
            for fold in range(folds):
                made, subsets = design(setup, fold), subset_orders(setup, fold, repeats)
                subset_scores(
                    setup, made.problem, Subsets(subsets, [size]), take_rows(made.x, slice(1))
                )
        except FitError as error:
            why = str(error)
        else:
            return size, why
    return most, why


def default_repeats(setup: Setup) -> int:
    """The largest of ``REPEATS`` that is quick for this model, as a multiple of the folds."""
    affordable = setup.learner.affordable_repeats(design(setup, 0).problem)
    if setup.metric.source is not None:
        affordable = min(affordable, _CUSTOM_METRIC_REPEATS)
    repeats = max([REPEATS[0], *(count for count in REPEATS if count <= affordable)])
    k = len(setup.split.folds)
    return max(repeats // k, 1) * k


def learning_curve(
    setup: Setup,
    sizes: Sequence[int] | None = None,
    repeats: int | None = None,
    validation: str = "all",
    shuffle: bool = True,
    previews: bool = False,
) -> LearningCurve:
    """Fit nested subsets of the training rows, and score each."""
    return _together([setup], sizes, repeats, validation, shuffle, previews)[0]


def learning_curves(
    setup: Setup,
    path: Sequence[Any],
    sizes: Sequence[int] | None = None,
    repeats: int | None = None,
    previews: bool = False,
) -> Iterator[LearningCurve]:
    """A curve for each value of the model's path setting, such as λ or rounds, in order.

    The model says how many to fit at once.
    """
    setups = [setup.changed(**{setup.model.path_setting or "lam": value}) for value in path]
    problem, count = design(setup, 0).problem, len(default_sizes(setup) if sizes is None else sizes)
    weights = (problem.x.shape[-1] + 1) * max(len(problem.classes), 1)
    at_once = setup.learner.curves_at_once(weights * count * (repeats or default_repeats(setup)))
    for first in steps(range(0, len(setups), at_once), "Learning curves"):
        yield from _together(setups[first : first + at_once], sizes, repeats, "all", True, previews)


def _together(
    setups: list[Setup],
    sizes: Sequence[int] | None,
    repeats: int | None,
    validation: str,
    shuffle: bool,
    previews: bool,
) -> list[LearningCurve]:
    """The curves of Setups that differ only in the path setting."""
    setup = setups[0]
    if validation not in ("all", "matched"):
        raise ValueError(f"validation must be 'all' or 'matched'; got {validation!r}.")
    chosen = default_sizes(setup) if sizes is None else _checked_sizes(setup, sizes)
    if repeats is None:
        repeats = default_repeats(setup) if shuffle else len(setup.split.folds)
    repeats = checked_count(repeats, "repeats", 10**9)
    check_size("fits", len(chosen) * repeats, "This learning curve", "Use fewer sizes or repeats.")
    rows = repeats * len(setup.split.fitted)
    check_size("cells", rows, "The shuffling of this learning curve", "Use fewer repeats.")
    # Slow models' fits are not kept, so score a widget's points now to save fitting them again.
    previews = previews or not setup.model.fits_together
    others = tuple(other.model.path_value for other in setups[1:])
    found = _curves(
        setup, others, chosen, repeats, validation == "matched", bool(shuffle), previews
    )
    least, why = _start(setup) if sizes is None else (0, "")
    if why:
        found = [
            replace(curve, note=f"The curve starts at {least:,} rows: {why}") for curve in found
        ]
    return [
        curve if curve.setup == own else replace(curve, setup=own)  # the path or target differs
        for curve, own in zip(found, setups, strict=True)
    ]


def _checked_sizes(setup: Setup, sizes: Any) -> tuple[int, ...]:
    most = min(len(fold.train) for fold in setup.split.folds)
    least = max(len(setup.data.target.classes), 1)
    values = np.asarray(list(sizes) if np.iterable(sizes) else [])
    numeric = values.ndim == 1 and values.size and values.dtype.kind in "iuf"
    if not numeric or not ((values % 1 == 0) & (values >= least) & (values <= most)).all():
        raise ValueError(
            f"sizes must be a list of whole numbers of rows, from {least} to the {most:,} that "
            f"there are for training; got {sizes!r}."
        )
    return tuple(np.unique(values).astype(int).tolist())


def _orders(setup: Setup, fold: int, repeats: int, shuffled: bool) -> Ints:
    if shuffled:
        return subset_orders(setup, fold, repeats)
    return np.tile(np.arange(len(setup.split.folds[fold].train)), (repeats, 1))


@cached(Setup.score_key)
def _curves(
    setup: Setup,
    others: tuple[Any, ...],
    sizes: tuple[int, ...],
    repeats: int,
    matched: bool,
    shuffled: bool,
    previews: bool,
) -> list[LearningCurve]:
    path, folds = [setup.model.path_value, *others], len(setup.split.folds)
    cells: list[tuple[slice, Cell]] = []

    def jobs() -> Iterator[Trial]:
        for fold in range(min(folds, repeats)):
            mine = slice(fold, repeats, folds)
            trial = _trial(setup, fold, path, len(range(repeats)[mine]), sizes, matched, shuffled)
            if previews and fold == 0:
                trial = replace(trial, probe=preview(setup).probe)
            for cell, job in jobs_of(trial):
                cells.append((mine, cell))
                yield job

    total = folds * count_jobs(setup.model, len(sizes) * -(-repeats // folds))
    outcomes: list[Outcome] = run(setup, jobs(), total, "Learning curve")
    train, validation = np.empty((2, len(sizes), repeats, len(path)))
    unbounded = np.zeros(train.shape, dtype=bool)
    for (mine, cell), outcome in zip(cells, outcomes, strict=True):
        for whole, part in zip((train, validation, unbounded), outcome[:3], strict=True):
            whole[:, mine][cell] = part
    seen = [outcome.previews for outcome in outcomes if outcome.previews is not None]
    curves = []
    for j in range(len(path)):
        errors = train[..., j].copy(), validation[..., j].copy(), unbounded[..., j].copy()
        pictures = np.concatenate([part[:, j] for part in seen]) if seen else None
        curves.append(LearningCurve(setup, np.array(sizes), *errors, shuffled, pictures))
    return curves


def _trial(
    setup: Setup,
    fold: int,
    path: Sequence[Any],
    repeats: int,
    sizes: Sequence[int],
    matched: bool,
    shuffled: bool,
) -> Trial:
    """All of one fold's fits, as one job."""
    subsets = Subsets(_orders(setup, fold, repeats, shuffled), sizes)
    rows = setup.split.folds[fold].validation
    held = orders(setup, rows, repeats, _MATCHED_STREAM, fold) if matched else None
    if held is not None and not shuffled:
        held = np.sort(held, axis=1)
    trial = Trial(
        setup.learner, design(setup, fold), subsets, path, setup.metric, setup.default_threshold
    )
    key = fold, tuple(path), repeats, tuple(sizes), shuffled
    return with_kept_fits(setup, replace(trial, matched=held), key)
