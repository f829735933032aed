"""Fit a model on many subsets and settings, and score every fit. All curves come through here."""

import math
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple, TypeVar

import numpy as np

from diagwidgets.arrays import Bools, Floats, Ints, Matrix, some, take_rows
from diagwidgets.evaluation.matrices import Design
from diagwidgets.evaluation.metrics import Metric
from diagwidgets.evaluation.setup import Setup
from diagwidgets.models.model import FitError, Fits, Model
from diagwidgets.models.problem import Problem, Scoring, Subsets
from diagwidgets.models.solvers.ridge import condense
from diagwidgets.progress import steps

T = TypeVar("T")
Cell = tuple[slice, slice]  # some sizes, and some repeats
_CELLS = 2**17  # scores held at once: few enough to stay in cache


class Outcome(NamedTuple):
    """Each array is sizes × repeats × path, but ``previews``: sizes × path × rows, for repeat 0."""

    train: Floats
    validation: Floats
    unbounded: Bools
    previews: Floats | None = None
    weights: Floats | None = (
        None  # path × outputs × (1 + columns), for a linear model's last subset
    )


@dataclass(frozen=True, eq=False)
class Trial:
    """A job that needs nothing but its fields, so that it can run in another process."""

    model: Model
    design: Design
    subsets: Subsets
    path: Sequence[Any]  # values of the model's ``path_setting``
    metric: Metric
    threshold: float
    probe: Matrix = None  # more rows to predict, for a picture of the fit
    matched: Ints | None = None  # orders of the validation rows, to score as many as were fitted
    fits: Fits | None = None  # if they are made already

    def __call__(self) -> Outcome:
        problem, (orders, sizes, _) = self.design.problem, self.subsets
        fits = self.fits or self.model.fit(problem, self.subsets, self.path)
        shape = len(sizes), len(orders), len(self.path)
        count = shape[1] * shape[2]
        # Every repeat of the whole split is the same fit, and is scored once.
        twins = count - shape[2] if self.subsets.is_whole(sizes[-1], len(problem.y)) else 0
        train, validation = self._training(fits, count, twins), self._validation(fits, count, twins)
        previews = weights = None
        if self.probe is not None:
            firsts = (slice(i * count, i * count + shape[2]) for i in range(len(sizes)))
            previews = np.stack([self._preview(fits, which) for which in firsts])
            weights = fits.coefficients
        return Outcome(
            train.reshape(shape),
            validation.reshape(shape),
            fits.unbounded.reshape(shape),
            previews,
            weights,
        )

    def scores(self) -> Floats:
        """Each fit's scores on the validation rows."""
        fits = self.model.fit(self.design.problem, self.subsets, self.path)
        return fits.scores(self.design.x, slice(None))

    def _training(self, fits: Fits, count: int, twins: int) -> Floats:
        """sizes × (repeats and path) errors, each on the fit's own rows."""
        problem, (orders, sizes, _) = self.design.problem, self.subsets
        errors, own = (
            np.full((len(sizes), count), np.nan),
            Scoring(problem.x, problem.y, problem.weights),
        )
        if fits.moments is not None and self.metric.from_mse:
            errors[:] = self.metric.from_mse(*fits.moments).reshape(errors.shape)
        for i in steps(np.flatnonzero(np.isnan(errors).any(axis=1)).tolist(), "Scoring"):
            if self.subsets.is_whole(sizes[i], len(problem.y)):
                once = self._errors(fits, i * count, count - twins, own)
                errors[i].reshape(-1, len(once))[:] = once
            else:
                rows = orders[:, : sizes[i]]
                errors[i] = self._own_errors(fits, i * count, own, rows)
        return errors

    def _validation(self, fits: Fits, count: int, twins: int) -> Floats:
        """sizes × (repeats and path) errors on the validation rows."""
        made, sizes = self.design, self.subsets.sizes
        held = Scoring(made.x, made.y, made.weights)
        errors = np.empty((len(sizes), count))
        if self.matched is not None:
            for i, size in enumerate(steps(sizes, "Scoring")):
                errors[i] = self._own_errors(fits, i * count, held, self.matched[:, :size])
            return errors
        if can_condense(self.model, self.metric, made) and errors.size > made.x.shape[1]:
            held = Scoring(*condense(made.x, made.y), None)
        errors.ravel()[: errors.size - twins] = self._errors(fits, 0, errors.size - twins, held)
        if twins:
            errors[-1] = np.resize(errors[-1, : count - twins], count)
        return errors

    def _preview(self, fits: Fits, which: slice) -> Floats:
        """NaN if an estimator refuses the made-up rows: a picture must not cost the curve."""
        try:
            return fits.scores(self.probe, which)
        except FitError:
            classes = self.design.problem.outputs
            shape = len(self.path), self.probe.shape[0]
            return np.full(shape if classes == 1 else (*shape, classes), np.nan)

    def _errors(self, fits: Fits, first: int, count: int, on: Scoring) -> Floats:
        """The metric of ``count`` fits, all on the same rows."""
        errors, (x, y, weights) = np.empty(count), on
        step = max(_CELLS // (len(y) * self.design.problem.outputs), 10)
        for start in steps(range(0, count, step), "Scoring"):
            scores = fits.scores(x, slice(first + start, first + min(start + step, count)))
            errors[start : start + step] = self.metric(y[None], scores, self.threshold, weights)
        return errors

    def _own_errors(self, fits: Fits, first: int, on: Scoring, rows: Ints) -> Floats:
        """The metric of one size's fits, each on its own repeat's ``rows``."""
        (x, y, weights), (repeats, size), each = on, rows.shape, len(self.path)
        errors, outputs = np.empty(repeats * each), each * self.design.problem.outputs
        dense = repeats > 1 and isinstance(x, np.ndarray)
        # To copy a row out costs about as much as to score four, so large subsets are left in.
        among_all = dense and each == 1 and 4 * size > len(y)
        cells = outputs * len(y) if among_all else size * max(x.shape[-1], outputs)
        step = max(_CELLS // cells, 10 if among_all else 1) if dense else 1
        for start in range(0, repeats, step):
            own = rows[start : start + step]
            low, high = start * each, (start + len(own)) * each
            which = slice(first + low, first + high)
            if among_all:
                scores = fits.scores(x, which)
                flat = own + len(y) * np.arange(len(own))[:, None]
                scores = scores.reshape(-1, *scores.shape[2:]).take(flat, axis=0)
            else:
                scores = fits.scores(x.take(own, axis=0) if dense else take_rows(x, own[0]), which)
            own = own.repeat(each, axis=0) if each > 1 else own
            errors[low:high] = self.metric(y.take(own), scores, self.threshold, some(weights, own))
        return errors


def can_condense(model: Model, metric: Metric, made: Design) -> bool:
    """Whether a few made-up rows can stand in for these: see ``condense``."""
    x, squared = (
        made.x,
        model.least_squares and metric.from_mse is not None and made.weights is None,
    )
    return squared and isinstance(x, np.ndarray) and x.shape[0] > 16 * (x.shape[1] + 2)


def run(setup: Setup, jobs: Iterable[Callable[[], T]], total: int, label: str) -> list[T]:
    """Run jobs in order: here, or through joblib if the model fits one subset at a time."""
    if setup.model.fits_together or total == 1:
        results = []
        for job in steps(jobs, label, total):
            results.append(job())
        return results
    from joblib import Parallel, delayed

    parallel = Parallel(n_jobs=setup.n_jobs, return_as="generator")
    with closing(parallel(delayed(job)() for job in jobs)) as finished:  # or the rest would run on
        return list(steps(finished, label, total))


def jobs_of(trial: Trial) -> Iterator[tuple[Cell, Trial]]:
    """A trial as one job, or as one for each subset; with the sizes and repeats that each fills."""
    if trial.model.fits_together:
        yield (slice(None), slice(None)), trial
        return
    problem, subsets, held = trial.design.problem, trial.subsets, trial.matched
    for i, size in enumerate(subsets.sizes):
        once = subsets.is_whole(size, len(problem.y)) and held is None
        for r, order in enumerate(subsets.orders[:1] if once else subsets.orders):
            job = replace(
                trial,
                design=replace(trial.design, problem=problem.take(order[:size])),
                subsets=Subsets.whole(size),
                probe=trial.probe if r == 0 else None,
                matched=None if held is None else held[r : r + 1],
            )
            yield (slice(i, i + 1), slice(None) if once else slice(r, r + 1)), job


def count_jobs(model: Model, subsets: int) -> int:
    """About how many jobs ``jobs_of`` makes of so many subsets."""
    return 1 if model.fits_together else subsets


def with_kept_fits(setup: Setup, trial: Trial, key: Hashable) -> Trial:
    """The trial with its fits from the cache, so that another metric only has to score them.

    Fits that are made one at a time may be large, and in other processes, so they are not kept.
    """
    if not trial.model.fits_together:
        return trial
    fit = partial(trial.model.fit, trial.design.problem, trial.subsets, trial.path)
    return replace(trial, fits=setup.cache.get((Trial, setup.fit_key(), key), fit))


def subset_scores(setup: Setup, problem: Problem, subsets: Subsets, x: Matrix) -> Floats:
    """Each subset's fit, scoring the rows of x: sizes × repeats × rows (× classes)."""
    model, shape = setup.learner, (len(subsets.sizes), len(subsets.orders))
    made = Design(problem, x, problem.y[:0])
    trial = Trial(model, made, subsets, [model.path_value], setup.metric, setup.default_threshold)
    jobs = (job.scores for _, job in jobs_of(trial))
    scores = np.concatenate(run(setup, jobs, count_jobs(model, math.prod(shape)), "Fitting"))
    return scores.reshape(*shape, *scores.shape[1:])
