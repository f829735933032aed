"""The error that can be had: the best of a small panel of the engine's own models."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from diagwidgets import wording
from diagwidgets.arrays import Floats
from diagwidgets.data.encoding.polynomial import count_terms
from diagwidgets.data.notes import giveaways
from diagwidgets.data.splitting.split import Fold
from diagwidgets.evaluation.fit import constant_errors, errors, in_data_order
from diagwidgets.evaluation.matrices import Design, design, encoder, subset_orders
from diagwidgets.evaluation.setup import Setup, cached
from diagwidgets.models import NeuralNetwork, as_model
from diagwidgets.models.model import Model, Subsets
from diagwidgets.models.solvers.stepwise import choose_terms
from diagwidgets.progress import steps

_LAMS = (0.01, 0.3, 3.0, 30.0, 300.0)


@dataclass(frozen=True, eq=False)
class Reference:
    """The winner's name, its errors on the validation rows, and its training shortfall."""

    name: str
    errors: Floats
    train: float
    model: Model | None = None  # None for a constant, or for chosen terms


class _Member(NamedTuple):
    name: str
    model: Model
    lams: tuple[float, ...]
    most_rows: int  # that it can be fitted on quickly
    chosen_terms: bool = False


def spare_columns(setup: Setup) -> list[object]:
    """The usable columns that are not in use, less any that give the target away."""
    spare = [name for name in setup.data.usable if name not in setup.columns]
    leaks = giveaways(setup.data, setup.split.train) if spare else []
    return [name for name in spare if name not in leaks]


@cached(lambda setup: (setup.features_key(), setup.metric, setup.default_threshold))
def panel_reference(setup: Setup) -> Reference:
    """Fit the panel on every usable column, and keep the member with the best validation error."""
    spare, constant = spare_columns(setup), constant_errors(setup)
    columns = tuple(c for c in setup.data.usable if c in setup.columns or c in spare)
    base = replace(setup, model=as_model(None, setup.data.target.task), columns=columns)
    best = Reference("a constant", constant, float(constant.mean()))
    for member in steps(list(_panel(base)), "Finding a reference"):
        found = _at_best_lam(base, member)
        if found.errors.mean() < best.errors.mean():
            best = replace(found, name=found.name + " on all columns" * bool(spare))
    return best


def _panel(base: Setup) -> Iterator[_Member]:
    problem, found = design(base, 0).problem, encoder(base, 0)
    if found.width == 0:
        return
    yield _Member("a linear model", base.model, (*_LAMS, 3000.0), len(base.split.fitted))
    if not isinstance(problem.x, np.ndarray):
        return
    for degree in (2, 3, 5, 8):
        terms = count_terms(len(found.numbers), degree)
        width = (terms + found.width) * problem.outputs
        if 0 < terms <= (250 if degree == 2 else 70) and width * len(base.split.validation) < 2e7:
            model = base.model.with_parameters(degree=degree)
            yield _Member(f"degree {degree}", model, _LAMS, max(int(1e8 / width**2), 2000))
    if problem.outputs == 1:
        rows = max(int(6e5 / (found.width + 14 * len(found.numbers))), 500)
        yield _Member("chosen bends and products", base.model, _LAMS[:3], min(rows, 7000), True)
    network = NeuralNetwork((16,))
    rows = max(int(2e6 / (network.size(found.width, problem.outputs) + 300)), 500)
    yield _Member("a network of 16 units", network, (0.3, 3.0), rows)


def _at_best_lam(base: Setup, member: _Member) -> Reference:
    setup, metric = _thinned(replace(base, model=member.model), member.most_rows), base.metric
    held, train = [], []
    for fold in range(len(setup.split.folds)):
        made = design(setup, fold)
        made = _with_chosen_terms(made) if member.chosen_terms else made
        x, y = made.problem.x, made.problem.y
        fits = member.model.fit(made.problem, Subsets.whole(len(y)), member.lams)
        held.append(fits.scores(made.x, slice(None)).swapaxes(0, 1))
        train.append(metric(y[None], fits.scores(x, slice(None)), base.default_threshold))
    rows, scores = in_data_order(base, held)  # rows × λ
    values = metric(base.data.target.y[rows][None], scores.swapaxes(0, 1), base.default_threshold)
    j = int(np.nan_to_num(metric.shortfall(values), nan=np.inf).argmin())
    name = f"{member.name} with {wording.settings({'lam': member.lams[j]})}"
    fitted = float(metric.shortfall(np.mean(train, axis=0)[j]))
    model = None if member.chosen_terms else member.model.with_parameters(lam=member.lams[j])
    return Reference(name, errors(base, rows, scores[:, j]), fitted, model)


def _with_chosen_terms(made: Design) -> Design:
    problem = made.problem
    terms = choose_terms(problem.x, problem.scaled, problem.y, bool(problem.classes))
    if not terms.products:
        return made
    x = terms.values(problem.x)
    return Design(replace(problem, x=x, scaled=x.shape[1]), terms.values(made.x), made.y)


def _thinned(setup: Setup, most: int) -> Setup:
    """The same Setup with at most so many training rows in each fold."""
    folds = setup.split.folds
    if max(len(fold.train) for fold in folds) <= most:
        return setup
    fewer = tuple(
        Fold(np.sort(train[subset_orders(setup, i, 1)[0, :most]]), validation)
        for i, (train, validation) in enumerate(folds)
    )
    return replace(setup, split=replace(setup.split, folds=fewer))
