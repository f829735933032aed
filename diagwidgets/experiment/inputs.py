"""From an Experiment's arguments to its first snapshot."""

import os
from collections.abc import Mapping
from numbers import Integral
from pathlib import Path
from typing import Any

from diagwidgets.data.joining import join_tables
from diagwidgets.data.roles import GROUPS, ORDER, SPLIT, TARGET, WEIGHTS, read_roles
from diagwidgets.data.splitting.split import are_shares
from diagwidgets.data.table import column_names
from diagwidgets.datasets import Dataset
from diagwidgets.evaluation import matrices
from diagwidgets.evaluation.cache import Cache
from diagwidgets.evaluation.setup import Setup
from diagwidgets.experiment.history import History
from diagwidgets.experiment.snapshot import ExperimentSnapshot
from diagwidgets.experiment.source import as_source, keywords_as_source
from diagwidgets.models import as_model

CACHE_BYTES = 200_000_000  # or the table's own size, if that is more


def first_snapshot(
    data: Any,
    target: Any,
    model: Any,
    fixed: Mapping[str, Any],
    defaults: Mapping[str, Any],
    settings: Mapping[str, Any],
) -> ExperimentSnapshot:
    """``fixed`` holds the keywords that ``update`` cannot change, and ``settings`` the others."""
    model = None if model is None else as_model(model)
    setup = _read(data, target, model, settings.get("columns"), **fixed)
    setup = setup.changed(model=model, **settings)
    matrices.check(setup)
    dataset, answer = setup.dataset, setup.data.target
    name = Path(data).name if isinstance(data, str | os.PathLike) else "Your data"
    return ExperimentSnapshot(
        name=dataset.name if dataset else name,
        arguments=(
            dataset.code if dataset else as_source(data, "data"),
            *([] if target is None else [as_source(target, "target")]),
            *keywords_as_source(fixed, defaults),
        ),
        history=History.starting_at(setup),
        task=answer.task,
        classes=answer.classes,
        positive=answer.positive,
    )


def _read(
    data: Any,
    target: Any,
    model: Any,
    columns: Any,
    *,
    validation: Any,
    test: Any,
    task: str | None,
    positive: Any,
    split: Any,
    groups: Any,
    order_by: Any,
    weights: Any,
    folds: int | None,
    ignore: Any,
    kinds: Mapping[Any, str] | None,
    seed: int,
    n_jobs: int | None,
    **reading: Any,
) -> Setup:
    """Type the columns and split the rows. ``reading`` holds the options for a file."""
    if not isinstance(seed, Integral) or seed < 0:
        raise ValueError(f"seed must be a whole number, 0 or more; got {seed!r}.")
    if n_jobs is not None and not (isinstance(n_jobs, Integral) and n_jobs != 0):
        raise ValueError(f"n_jobs must be a number of processes, or -1 for all; got {n_jobs!r}.")
    if split is None or isinstance(split, float):
        raise ValueError(
            f"split must be shares, as in (0.6, 0.2, 0.2), or each row's part; got {split!r}."
        )
    dataset = data if isinstance(data, Dataset) else None
    if target is None and dataset is None:
        raise TypeError("Say what to predict: pass a column name, or one value per row.")
    ignored = _ignored(ignore, dataset, target)
    if dataset:
        data, target = dataset.frame, dataset.target if target is None else target
        groups = False if groups is None and dataset.shuffled else groups

    validation, test = (t.frame if isinstance(t, Dataset) else t for t in (validation, test))
    joined = join_tables(data, target, validation, test, ignored, reading)
    table, target = joined.table, joined.target
    own = None if are_shares(split) else split
    roles = {TARGET: target, GROUPS: groups, ORDER: order_by, SPLIT: own, WEIGHTS: weights}
    roles = joined.checked(roles, folds)
    classify = None if model is None else model.classifies
    features = [] if table.sparse is not None else column_names(columns)
    typed = read_roles(table, roles, ignored, kinds or {}, task, positive, classify, features)
    given = split if own is None else table.per_row(own, SPLIT)[0]
    parts = joined.split(typed, given, folds, seed, roles)
    cells = table.frame.size if table.sparse is None else 2 * table.sparse.nnz
    cache, model = Cache(max(CACHE_BYTES, 8 * cells)), as_model(model, typed.target.task)
    return Setup(
        typed,
        parts,
        model,
        typed.usable,
        cache,
        seed=int(seed),
        n_jobs=n_jobs,
        dataset=dataset,
        unseen=validation is not None,
    )


def _ignored(ignore: Any, dataset: Dataset | None, target: Any) -> list[Any]:
    names = column_names(ignore)
    if dataset is None:
        return names
    # A Dataset ignores the columns that give its target away. If one of those is predicted
    # instead, the usual target gives that one away, so it is ignored too.
    swapped = isinstance(target, str) and target in dataset.ignore
    return [*names, *dataset.ignore, *([dataset.target] if swapped else [])]
