"""Fit a model on many subsets and λ, and score every fit. All curves come through here."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple, TypeVar

import numpy as np

from diagwidgets.arrays import Array, Bools, Floats, Ints, Matrix
from diagwidgets.diagnostics.design import Design
from diagwidgets.diagnostics.metrics import Metric
from diagwidgets.diagnostics.setup import Setup
from diagwidgets.models import LinearRegression
from diagwidgets.models.fitted import FitError, Part, take_rows
from diagwidgets.models.linear import LinearFits
from diagwidgets.models.model import Fits, Model, Problem, Subsets
from diagwidgets.models.ridge import condense
from diagwidgets.progress import steps

T = TypeVar("T")
_CELLS = 2**17  # scores held at once: few enough to stay in cache


class Outcome(NamedTuple):
    """Each array is sizes × repeats × λ, but ``previews``: sizes × λ × rows, for repeat 0."""

    train: Floats
    validation: Floats
    unbounded: Bools
    previews: Floats | None = None
    weights: Floats | None = None  # λ × outputs × (1 + columns), for a linear model's last subset


@dataclass(frozen=True, eq=False)
class Trial:
    """A job that needs nothing but its fields, so that it can run in another process."""

    model: Model
    design: Design
    subsets: Subsets
    lams: Sequence[Any]
    metric: Metric
    cut: float
    probe: Matrix = None  # more rows to predict, for a picture of the fit
    matched: Ints | None = None  # orders of the validation rows, to score as many as were fitted
    fits: Fits | None = None  # if they are made already

    def __call__(self) -> Outcome:
        problem, (orders, sizes, _) = self.design.problem, self.subsets
        fits = self.fits or self.model.fit(problem, self.subsets, self.lams)
        shape = len(sizes), len(orders), len(self.lams)
        count = shape[1] * shape[2]
        # Every repeat of the whole split is the same fit, and is scored once.
        twins = count - shape[2] if self.subsets.is_whole(sizes[-1], len(problem.y)) else 0
        train, validation = self._training(fits, count, twins), self._validation(fits, count, twins)
        previews = weights = None
        if self.probe is not None:
            firsts = (slice(i * count, i * count + shape[2]) for i in range(len(sizes)))
            previews = np.stack([self._preview(fits, which) for which in firsts])
            weights = getattr(fits, "weights", None)
        return Outcome(
            train.reshape(shape),
            validation.reshape(shape),
            fits.unbounded.reshape(shape),
            previews,
            weights,
        )

    def _training(self, fits: Fits, count: int, twins: int) -> Floats:
        """sizes × (repeats and λ) errors, each on the fit's own rows."""
        problem, (orders, sizes, _) = self.design.problem, self.subsets
        errors = np.full((len(sizes), count), np.nan)
        if isinstance(fits, LinearFits) and fits.moments is not None and self.metric.from_mse:
            errors[:] = self.metric.from_mse(*fits.moments).reshape(errors.shape)
        for i in steps(np.flatnonzero(np.isnan(errors).any(axis=1)).tolist(), "Scoring"):
            if self.subsets.is_whole(sizes[i], len(problem.y)):
                once = self._errors(fits, i * count, count - twins, problem.x, problem.y)
                errors[i].reshape(-1, len(once))[:] = once
            else:
                rows = orders[:, : sizes[i]]
                errors[i] = self._own_errors(fits, i * count, problem.x, problem.y, rows)
        return errors

    def _validation(self, fits: Fits, count: int, twins: int) -> Floats:
        """sizes × (repeats and λ) errors on the validation rows."""
        x, y, sizes = self.design.x, self.design.y, self.subsets.sizes
        errors = np.empty((len(sizes), count))
        if self.matched is not None:
            for i, size in enumerate(steps(sizes, "Scoring")):
                errors[i] = self._own_errors(fits, i * count, x, y, self.matched[:, :size])
            return errors
        if can_condense(self.model, self.metric, x) and errors.size > x.shape[1]:
            x, y = condense(x, y)
        errors.ravel()[: errors.size - twins] = self._errors(fits, 0, errors.size - twins, x, y)
        if twins:
            errors[-1] = np.resize(errors[-1, : count - twins], count)
        return errors

    def _preview(self, fits: Fits, which: slice) -> Floats:
        """NaN if an estimator refuses the made-up rows: a picture must not cost the curve."""
        try:
            return fits.scores(self.probe, which)
        except FitError:
            classes = self.design.problem.outputs
            shape = len(self.lams), self.probe.shape[0]
            return np.full(shape if classes == 1 else (*shape, classes), np.nan)

    def _errors(self, fits: Fits, first: int, count: int, x: Matrix, y: Array) -> Floats:
        """The metric of ``count`` fits, all on the same rows."""
        errors = np.empty(count)
        step = max(_CELLS // (len(y) * self.design.problem.outputs), 10)
        for start in steps(range(0, count, step), "Scoring"):
            scores = fits.scores(x, slice(first + start, first + min(start + step, count)))
            errors[start : start + step] = self.metric(y[None], scores, self.cut)
        return errors

    def _own_errors(self, fits: Fits, first: int, x: Matrix, y: Array, rows: Ints) -> Floats:
        """The metric of one size's fits, each on its own repeat's ``rows``."""
        (repeats, size), each = rows.shape, len(self.lams)
        errors, outputs = np.empty(repeats * each), each * self.design.problem.outputs
        dense = self.model.batched and isinstance(x, np.ndarray)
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
            errors[low:high] = self.metric(y.take(own).repeat(each, axis=0), scores, self.cut)
        return errors


def can_condense(model: Model, metric: Metric, x: Matrix) -> bool:
    """Whether a few made-up rows can stand in for these: see ``condense``."""
    squared = isinstance(model, LinearRegression) and metric.from_mse is not None
    return squared and isinstance(x, np.ndarray) and x.shape[0] > 16 * (x.shape[1] + 2)


def run(setup: Setup, jobs: Iterable[Callable[[], T]], total: int, label: str) -> list[T]:
    """Run jobs in order: the engine's here, an outside estimator's through joblib."""
    if setup.model.batched or total == 1:
        results = []
        for job in steps(jobs, label, total):
            results.append(job())
        return results
    from joblib import Parallel, delayed

    parallel = Parallel(n_jobs=setup.n_jobs, return_as="generator")
    with closing(parallel(delayed(job)() for job in jobs)) as finished:  # or the rest would run on
        return list(steps(finished, label, total))


def alone(problem: Problem, rows: Ints) -> tuple[Problem, Subsets]:
    """One subset as a problem of its own, so that a job carries only the rows that it needs."""
    rows = np.sort(rows)
    part = replace(problem, x=take_rows(problem.x, rows), y=problem.y[rows])
    return Part(**vars(part)) if len(rows) < len(problem.y) else part, Subsets.whole(len(rows))


def subset_scores(setup: Setup, problem: Problem, subsets: Subsets, x: Matrix) -> Floats:
    """Each subset's fit, scoring the rows of x: sizes × repeats × rows (× classes)."""
    model, (orders, sizes, _) = setup.model, subsets

    def jobs() -> Iterator[Callable[[], Floats]]:
        if model.batched:
            yield partial(_fit_and_score, model, problem, subsets, x)
            return
        for size in sizes:
            for order in orders:
                yield partial(_fit_and_score, model, *alone(problem, order[:size]), x)

    total = 1 if model.batched else len(sizes) * len(orders)
    scores = np.concatenate(run(setup, jobs(), total, "Fitting"))
    return scores.reshape(len(sizes), len(orders), *scores.shape[1:])


def _fit_and_score(model: Model, problem: Problem, subsets: Subsets, x: Matrix) -> Floats:
    return model.fit(problem, subsets, [model.lam]).scores(x, slice(None))
