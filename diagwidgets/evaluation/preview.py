"""The rows that a picture of a fit needs: a sample of each part, and a grid if it can be drawn."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from diagwidgets.arrays import Floats, Ints, Matrix
from diagwidgets.data.table import Table
from diagwidgets.evaluation.matrices import (
    fold_rows,
    matrix,
    matrix_key,
    orders,
    raw_columns,
    subset_orders,
)
from diagwidgets.evaluation.setup import Setup, cached

POINTS = 400  # of each part; only the drawing is thinned, never the numbers


@dataclass(frozen=True, eq=False)
class Preview:
    """``train`` is in the order of the first repeat, so a subset is a prefix of it.

    With ``axes`` (one or two features), ``probe`` is a grid over ``grid``'s values, the last
    axis running slowest. Without, it is the training and then the validation rows.
    """

    train: Ints
    validation: Ints
    axes: tuple[Any, ...]
    grid: tuple[Floats, ...]
    probe: Matrix


@cached(matrix_key)
def preview(setup: Setup, fold: int = 0) -> Preview:
    """The preview for a fold."""
    data, (train, validation) = setup.data, fold_rows(setup, fold)
    train = train[subset_orders(setup, max(fold, 0), 1)[0, :POINTS]]
    validation = validation[orders(setup, validation, 1, 3)[0, :POINTS]]
    rows = np.concatenate([train, validation])
    names = raw_columns(setup) if setup.raw else setup.columns
    columns = [data.columns[name] for name in names if name in data.columns]
    drawable = {"regression": (1,), "binary": (1, 2), "multiclass": (2,)}[data.target.task]
    numeric = all(c.kind == "number" and np.isfinite(c.values[rows]).any() for c in columns)
    if len(columns) not in drawable or len(columns) < len(names) or not numeric:
        return Preview(train, validation, (), (), matrix(setup, fold, rows))
    grid, probed = [], []
    for column in columns:
        low, high = np.nanmin(column.values[rows]), np.nanmax(column.values[rows])
        margin = 0.04 * (high - low) or 1.0
        grid.append(np.linspace(low - margin, high + margin, 160 if len(columns) == 1 else 56))
        # A Pipeline may take a logarithm, say, so it is never asked about values out of range.
        probed.append(grid[-1].clip(low, high) if setup.raw else grid[-1])
    mesh = {c.name: v.ravel() for c, v in zip(columns, np.meshgrid(*probed), strict=True)}
    new = Table(pd.DataFrame(mesh)), {c.name: replace(c, values=mesh[c.name]) for c in columns}
    probe = matrix(setup, fold, np.arange(len(new[0])), new)
    return Preview(train, validation, tuple(mesh), tuple(grid), probe)
