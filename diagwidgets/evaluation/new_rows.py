"""Rows to predict, read as the Experiment's own rows were."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from diagwidgets.data.columns.column import Column
from diagwidgets.data.errors import DataError
from diagwidgets.data.table import Table, as_table
from diagwidgets.evaluation.matrices import leaves, raw_columns
from diagwidgets.evaluation.setup import Setup


def read_rows(setup: Setup, rows: Any) -> tuple[Table, Mapping[Any, Column]]:
    """New rows, typed as the Experiment's own were. Unnamed columns go by position."""
    data = setup.data
    named = isinstance(rows, Mapping) or (isinstance(rows, pd.Series) and len(setup.columns) > 1)
    if named and all(np.ndim(value) == 0 for _, value in rows.items()):
        rows = [dict(rows)]  # one row, such as frame.iloc[0]
    table = as_table(rows)
    if data.table.sparse is not None:
        from scipy.sparse import csr_array

        table = table if table.sparse is not None else as_table(csr_array(table.frame.to_numpy()))
        if table.sparse.shape[1] != (width := data.table.sparse.shape[1]):
            raise DataError(f"Expected {width:,} columns; got {table.sparse.shape[1]:,}.")
        return table, {}
    forms = leaves(setup)
    needed = max((raw_columns(f) if f.raw else list(f.columns) for f in forms), key=len)
    if table.form == "frame":
        frame = table.frame[[table.find(name, "a feature") for name in needed]]
        frame = frame.set_axis(needed, axis=1)
    else:
        width = table.frame.shape[1]
        layouts = list(data.columns), needed, list(data.table.frame.columns)
        names = next((layout for layout in layouts if len(layout) == width), None)
        if names is None:
            raise DataError(f"Expected rows × {len(needed)} columns; got {table.frame.shape}.")
        frame = table.frame.set_axis(names, axis=1)
    typed = () if all(form.raw for form in forms) else setup.columns
    return Table(frame), {c: data.columns[c].read(frame[c], data.table.frame[c]) for c in typed}
