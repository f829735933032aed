"""The error that can be had: the best of a small panel of the engine's own models."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from diagwidgets import wording
from diagwidgets.arrays import Floats
from diagwidgets.data.notes import giveaways
from diagwidgets.data.polynomial import count_terms
from diagwidgets.data.split import Fold
from diagwidgets.diagnostics.cache import cached
from diagwidgets.diagnostics.design import design, encoder, subset_orders
from diagwidgets.diagnostics.fit import constant_errors, errors, in_data_order
from diagwidgets.diagnostics.setup import Setup, as_model
from diagwidgets.models import NeuralNetwork
from diagwidgets.models.model import Model, Subsets
from diagwidgets.progress import steps

_LAMS = (0.01, 0.3, 3.0, 30.0, 300.0)
_NETWORK_LAMS = (0.3, 3.0)


@dataclass(frozen=True, eq=False)
class Reference:
    """The winner's name, and its errors on the validation rows."""

    name: str
    errors: Floats


def spare_columns(setup: Setup) -> list[object]:
    """The usable columns that are not in use, less any that give the target away."""
    spare = [name for name in setup.data.usable if name not in setup.columns]
    leaks = giveaways(setup.data, setup.split.train) if spare else []
    return [name for name in spare if name not in leaks]


@cached(lambda setup: (setup.features_key(), setup.metric, setup.cut))
def panel_reference(setup: Setup) -> Reference:
    """Fit the panel on every usable column, and keep the member with the best validation error."""
    spare = spare_columns(setup)
    columns = tuple(c for c in setup.data.usable if c in setup.columns or c in spare)
    base = replace(setup, model=as_model(None, setup.data.target.task), columns=columns)
    best = Reference("a constant", constant_errors(setup))
    for model, lams, most_rows in steps(list(_panel(base)), "Finding a reference"):
        member = _thinned(replace(base, model=model), most_rows)
        per_fold = []
        for fold in range(len(setup.split.folds)):
            made = design(member, fold)
            fits = model.fit(made.problem, Subsets.whole(len(made.problem.y)), lams)
            per_fold.append(fits.scores(made.x, slice(None)).swapaxes(0, 1))
        rows, scores = in_data_order(setup, per_fold)
        y = setup.data.target.y[rows]
        values = setup.metric.shortfall(setup.metric(y[None], scores.swapaxes(0, 1), base.cut))
        j = int(np.nan_to_num(values, nan=np.inf).argmin())
        if values[j] < best.errors.mean():
            name = _describe(model.with_parameters(lam=lams[j])) + " on all columns" * bool(spare)
            best = Reference(name, errors(base, rows, scores[:, j]))
    return best


def _panel(base: Setup) -> Iterator[tuple[Model, tuple[float, ...], int]]:
    """Each member, its λ values, and the most rows that it can be fitted on quickly."""
    problem, found = design(base, 0).problem, encoder(base, 0)
    rows = len(problem.y)
    yield base.model, _LAMS, rows
    if not isinstance(problem.x, np.ndarray):
        return
    for degree in (2, 3, 5, 8):
        terms = count_terms(len(found.numbers), degree)
        width = (terms + found.width) * problem.outputs
        if 0 < terms <= (250 if degree == 2 else 70) and width * len(base.split.validation) < 2e7:
            yield base.model.with_parameters(degree=degree), _LAMS, max(int(1e8 / width**2), 2000)
    network = NeuralNetwork((16,))
    yield network, _NETWORK_LAMS, max(int(3e6 / network.size(found.width, problem.outputs)), 500)


def _thinned(setup: Setup, most: int) -> Setup:
    folds = setup.split.folds
    if len(folds[0].train) <= most:
        return setup
    kept = [
        np.sort(fold.train[subset_orders(setup, i, 1)[0, :most]]) for i, fold in enumerate(folds)
    ]
    fewer = tuple(Fold(train, fold.validation) for train, fold in zip(kept, folds, strict=True))
    return replace(setup, split=replace(setup.split, folds=fewer))


def _describe(model: Model) -> str:
    lam = wording.settings({"lam": model.lam})
    if isinstance(model, NeuralNetwork):
        return f"a network of {model.hidden[0]} units with {lam}"
    return f"{'a linear model' if model.degree == 1 else f'degree {model.degree}'} with {lam}"
