"""From a Setup to the matrices that its model is fitted and scored on."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from diagwidgets.arrays import Array, Floats, Ints, Matrix, some
from diagwidgets.data.columns.column import Column
from diagwidgets.data.encoding.encoder import Encoder, learn_encoder
from diagwidgets.data.errors import DataError
from diagwidgets.data.limits import check_size
from diagwidgets.data.splitting.shuffles import generator, one_of_each_first, shuffle
from diagwidgets.data.splitting.split import Fold
from diagwidgets.data.table import Table
from diagwidgets.evaluation.forms import Form
from diagwidgets.evaluation.setup import Setup, cached
from diagwidgets.models.problem import Problem
from diagwidgets.models.tuning import Size

FINAL = -1  # as a fold number: the fit that the test rows score


@dataclass(frozen=True, eq=False)
class Design:
    """One fold's training problem, and its validation rows encoded alike."""

    problem: Problem
    x: Matrix
    y: Array
    weights: Floats | None = None


def fold_rows(setup: Setup, fold: int) -> Fold:
    """The rows of a fold. The final fit has no validation rows of its own when there are folds."""
    split = setup.split
    if fold == FINAL and len(split.folds) > 1:
        return Fold(split.fitted, split.fitted[:1])
    return split.folds[fold]


def final_fold(setup: Setup) -> int:
    """The fold number of the final fit."""
    return FINAL if len(setup.split.folds) > 1 else 0


@cached(Setup.features_key)
def _learned(setup: Setup, fold: int) -> tuple[Encoder, dict[Any, Matrix]]:
    columns = [setup.data.columns[name] for name in setup.columns]
    data, rows = setup.data, fold_rows(setup, fold).train
    return learn_encoder(columns, data.table.sparse, rows, setup.text, some(data.weights, rows))


@cached(lambda setup: (setup.features_key(), setup.model.features))
def encoder(setup: Setup, fold: int) -> Encoder:
    """The encoding learned from a fold's training rows, in the form that the model wants."""
    data, rows = setup.data, fold_rows(setup, fold).train
    plain = _learned(setup, fold)[0]
    return plain.adapted(
        setup.model.features, data.columns, data.table.sparse, rows, some(data.weights, rows)
    )


def parts(setup: Setup) -> list[Setup]:
    """A Setup for each model that this one is made of; none for most models."""
    return [setup.with_model(part) for part in setup.model.parts]


def leaves(setup: Setup) -> list[Setup]:
    """A Setup for each form of features that the model needs."""
    return [leaf for part in parts(setup) for leaf in leaves(part)] or [setup]


def check(setup: Setup) -> None:
    """Refuse a Setup that has no features or is past the limits, without building anything."""
    scores = len(setup.split.fitted) * len(setup.data.target.classes)
    check_size(
        "scores", scores, "A fit, at one for each row and class,", "Use fewer rows or classes."
    )
    for leaf in leaves(setup):
        _check(leaf)


def _check(setup: Setup) -> None:
    if setup.raw:
        if setup.model.features.texts and len(names := raw_columns(setup)) != 1:
            raise DataError(
                f"The model starts with a text vectoriser, so it takes one column; there are "
                f"{len(names)}. Name the text with columns=, or use a ColumnTransformer."
            )
        return
    found = encoder(setup, final_fold(setup))
    if found.width == 0:
        raise DataError(
            "There are no features: every column is an ID, ignored, or the same in all training "
            "rows. Add columns, or pass kinds= for one that was misread."
        )
    found.check_size(len(setup.split.fitted))
    setup.model.check(found.width, max(len(setup.data.target.classes), 1))


def matrix(
    setup: Setup,
    fold: int,
    rows: Ints,
    new: tuple[Table, Mapping[Any, Column]] | None = None,
) -> Matrix:
    """What the model is given for these rows of the data, or of a ``new`` table."""
    table, columns = new or (setup.data.table, setup.data.columns)
    return form(setup, fold).matrix(table, columns, rows)


def form(setup: Setup, fold: int) -> Form:
    """How rows become what the model is given, by what was learned from a fold."""
    if own := parts(setup):
        return Form(parts=tuple(form(part, fold) for part in own))
    if not setup.raw:
        return Form(setup.columns, encoder(setup, fold))
    names, given = tuple(raw_columns(setup)), setup.data.table.form
    texts = setup.model.features.texts or (given == "texts" and len(names) == 1)
    return Form(names, texts=texts, array=given == "array")


def raw_columns(setup: Setup) -> list[Any]:
    """The columns that a Pipeline gets: those in use, and any ID that it asks for.

    A fit of the user's gets those that it was trained on, even if they are ignored here.
    """
    data, fixed = setup.data, setup.model.fixed_columns
    if fixed is not None and setup.model.as_is:
        return list(fixed)
    every = list(data.columns)
    asked = setup.model.asks_for(every) | (set(fixed or ()) & set(data.table.frame.columns))
    used = set(setup.columns) | (asked - set(data.usable))
    return [name for name in dict.fromkeys([*(fixed or ()), *every]) if name in used]


def size_of(setup: Setup) -> Size:
    """How large the problem is."""
    classes = len(setup.data.target.classes)
    found = Encoder() if setup.raw else encoder(setup, 0)
    outputs = classes if classes > 2 else 1
    return Size(len(setup.split.fitted), len(found.numbers), outputs, found.width)


def matrix_key(setup: Setup) -> Hashable:
    """What decides the matrices."""
    if own := parts(setup):
        return tuple(map(matrix_key, own))
    return setup.features_key(), setup.model.features, setup.raw and tuple(raw_columns(setup))


@cached(matrix_key)
def design(setup: Setup, fold: int) -> Design:
    """A fold's matrices."""
    data, (train, validation) = setup.data, fold_rows(setup, fold)
    if own := parts(setup):
        made = [design(part, fold) for part in own]
        x = form(setup, fold).side_by_side([each.problem.x for each in made])
        held = form(setup, fold).side_by_side([each.x for each in made])
    elif setup.raw:
        x, held = matrix(setup, fold, train), matrix(setup, fold, validation)
    else:
        known = _learned(setup, fold)[1]
        x = encoder(setup, fold).encode(data.columns, data.table.sparse, train, known)
        held = matrix(setup, fold, validation)
    y, (scaled, levels) = data.target.y, form(setup, fold).layout
    weights, groups = some(data.weights, train), some(data.groups, train)
    problem = Problem(x, y[train], scaled, data.target.classes, setup.seed, levels, weights, groups)
    if any(leaf.raw for leaf in leaves(setup)):
        given = {name for leaf in leaves(setup) if leaf.raw for name in raw_columns(leaf)}
        spare = data.table.frame.columns.difference([*given, data.target_column], sort=False)
        problem = replace(problem, left_out=tuple(spare))
    return Design(problem, held, y[validation], some(data.weights, validation))


def orders(setup: Setup, rows: Ints, repeats: int, *purpose: int) -> Ints:
    """repeats × len(rows) shuffles of the positions in ``rows``; any prefix is a fair subset."""
    rng, (classes, groups) = generator(setup.seed, *purpose), setup.data.strata(rows)
    made = np.empty((repeats, len(rows)), dtype=np.int32)
    alone = repeats if groups is not None else int(classes is not None)
    for r in range(alone):
        order = shuffle(len(rows), rng, classes, groups)
        made[r] = order if classes is None else one_of_each_first(order, classes)
    if alone == repeats:
        return made
    rest = rng.permuted(np.broadcast_to(np.arange(len(rows)), made[alone:].shape), axis=1)
    if classes is None:
        made[:] = rest
        return made
    # The classes take the same turns in every repeat, so the rest copy the first's pattern.
    codes = classes.astype(np.uint8)
    turns = np.argsort(codes[made[0]], kind="stable")
    for order, shuffled in zip(made[1:], rest, strict=True):
        order[turns] = shuffled[np.argsort(codes[shuffled], kind="stable")]
    return made


def subset_orders(setup: Setup, fold: int, repeats: int) -> Ints:
    """The shuffles that learning curves cut. Asking for more repeats keeps the first ones."""
    return orders(setup, fold_rows(setup, fold).train, repeats, 2, fold)
