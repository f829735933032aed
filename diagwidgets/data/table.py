"""The one way in: whatever holds the user's rows becomes a private DataFrame."""

import os
import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from diagwidgets import wording
from diagwidgets.arrays import Ints, Matrix
from diagwidgets.data.errors import DataError
from diagwidgets.data.files import read_table
from diagwidgets.data.limits import check_size


@dataclass(frozen=True, eq=False)
class Table:
    """The user's rows. A sparse matrix stays in ``sparse``, beside a frame with no columns."""

    frame: pd.DataFrame
    form: str = "frame"  # as given: "frame", "series", "array", "texts", "sparse"
    sparse: Matrix = None
    notes: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.frame)

    def take(self, rows: Ints) -> "Table":
        """The rows at these positions."""
        sparse = None if self.sparse is None else self.sparse[rows]
        return replace(self, frame=self.frame.iloc[rows], sparse=sparse)

    def find(self, name: Any, role: str) -> Any:
        """The column that ``name`` means, whatever its letter case and outer spaces."""
        if name in self.frame.columns:
            return name
        if self.form == "array" and name == -1:
            return self.frame.columns[-1]
        if self.form == "array" and f"x{name}" in self.frame.columns:
            return f"x{name}"
        alike = [c for c in self.frame.columns if _plain(c) == _plain(name)]
        if len(alike) != 1:
            remedy = wording.choices(name, self.frame.columns)
            raise DataError(f"There is no column {name!r} to use as {role}. {remedy}")
        return alike[0]

    def per_row(self, given: Any, role: str) -> tuple[pd.Series, Any]:
        """A column name or one value per row, as a Series and the column's name (or None)."""
        columns, index = self.frame.columns, self.frame.index
        if isinstance(given, str) and given in index.names and given not in columns:
            return pd.Series(index.get_level_values(given), index), None
        if isinstance(given, list) and 0 < len(given) < len(self) and given[0] in list(columns):
            if len(given) > 1:
                raise DataError(f"Name one column as {role}; got {wording.listing(given)}.")
            given = given[0]
        if np.isscalar(given) or (isinstance(given, tuple) and 1 < len(given) == columns.nlevels):
            name = self.find(given, role)
            return self.frame[name], name
        labelled = self.form in ("frame", "series")
        return one_per_row(given, index if labelled else len(self), role), None


def as_table(data: Any, **reading: Any) -> Table:
    """Copy a frame, array, sparse matrix, list of texts or file into a Table.

    ``reading`` holds options of ``read_table``, for a file.
    """
    if isinstance(data, str | os.PathLike):
        frame = read_table(data, **reading)
        return replace(as_table(frame), notes=tuple(frame.attrs.get("notes", ())))
    if given := [f"{name}=" for name, value in reading.items() if value is not None]:
        raise DataError(
            f"{' and '.join(given)} can only say how to read a file. Pass the file's path, or "
            "convert the columns yourself."
        )
    if is_sparse(data):
        return _from_sparse(data)
    if hasattr(data, "collect_schema") and hasattr(data, "collect"):
        data = data.collect()  # a Polars LazyFrame
    _check_shape(getattr(data, "shape", None) or (len(data) if isinstance(data, list) else 1,))
    form = "frame"
    if isinstance(data, pd.DataFrame):
        frame = data.copy()  # deeply: a frame can be a view of an array that the user changes
    elif isinstance(data, pd.Series):
        frame, form = data.to_frame("x" if data.name is None else data.name).copy(), "series"
    elif hasattr(data, "get_columns"):  # Polars, without needing pyarrow
        frame = pd.DataFrame({column.name: _from_polars(column) for column in data.get_columns()})
    elif hasattr(data, "column_names") and hasattr(data, "to_pandas"):  # an Arrow table
        frame = data.to_pandas()
    elif _has_named_fields(data):
        frame = _from_fields(data)
    else:
        frame, form = _from_values(data)
    if len(frame) == 0:
        raise DataError("The data has no rows.")
    if frame.columns.has_duplicates:
        twice = wording.listing(frame.columns[frame.columns.duplicated()].unique())
        raise DataError(f"More than one column is named {twice}. Rename or drop the repeats.")
    frame.attrs = {}
    return Table(frame, form)


def one_per_row(given: Any, index: pd.Index | int, role: str) -> pd.Series:
    """Values that pair with rows: by label if both sides have labels, else by position."""
    if isinstance(given, pd.DataFrame) and given.shape[1] == 1:
        given = given.iloc[:, 0]
    if not isinstance(given, pd.Series):
        values = given if isinstance(given, pd.Categorical) else as_array(given)
        if values.ndim == 2 and values.shape[1] == 1:
            values = values[:, 0]
        if values.ndim != 1:
            raise DataError(f"Expected one value per row for {role}; got shape {values.shape}.")
        series = pd.Series(values, copy=True)
    else:
        series = given.copy()
        series.attrs = {}
    n = index if isinstance(index, int) else len(index)
    if len(series) != n:
        raise DataError(f"There are {n:,} rows but {len(series):,} values for {role}.")
    if isinstance(index, int) or not isinstance(given, pd.Series) or series.index.equals(index):
        return series
    if index.is_unique and series.index.is_unique and index.isin(series.index).all():
        return series.reindex(index)
    raise DataError(
        f"The index of {role} differs from the data's, so rows could be mispaired. "
        "Give them the same index, or pass .to_numpy() to pair them by position."
    )


def column_names(given: Any) -> list[Any]:
    """None, one name or several, as a list."""
    return [] if given is None else [given] if np.isscalar(given) else list(given)


def is_sparse(data: Any) -> bool:
    """Whether ``data`` is a scipy sparse matrix, without paying to import scipy."""
    return "scipy.sparse" in sys.modules and bool(sys.modules["scipy.sparse"].issparse(data))


def _plain(name: Any) -> str:
    return str(name).strip().casefold()


def as_array(values: Any) -> Any:
    """An array that keeps texts as objects: fixed-width strings would pad to the longest."""
    if isinstance(values, Sequence) and any(isinstance(value, str) for value in values):
        return np.array(values, dtype=object)
    if isinstance(values, np.ma.MaskedArray):
        return np.ma.filled(values.astype(float), np.nan)
    try:
        return np.asarray(list(values) if isinstance(values, Iterator) else values)
    except ValueError as error:
        raise DataError("The rows differ in length. Give every row the same columns.") from error


def _check_shape(shape: tuple[int, ...]) -> None:
    remedy = "Pass a sample of the rows, or fewer columns."
    check_size("rows", shape[0], "The data", remedy)
    if len(shape) == 2:
        check_size("columns", shape[1], "The data", "Pass fewer columns, or a sparse matrix.")
        check_size("cells", shape[0] * shape[1], "The data", remedy)


def _has_named_fields(data: Any) -> bool:
    """Whether this is a dict of columns, a list of dicts or a structured array."""
    if isinstance(data, np.ndarray):
        return data.dtype.names is not None
    return isinstance(data, Mapping) or (
        isinstance(data, list) and bool(data) and isinstance(data[0], Mapping)
    )


def _from_polars(column: Any) -> Any:
    return (
        pd.Series(column.to_list(), dtype=object) if column.dtype.is_nested() else column.to_numpy()
    )


def _from_fields(data: Any) -> pd.DataFrame:
    if isinstance(data, Mapping) and {"data", "target", "DESCR"} <= data.keys():
        raise DataError("This is a scikit-learn Bunch. Pass its .data and its .target.")
    try:
        return pd.DataFrame(data).copy()
    except ValueError as error:
        raise DataError("Give each column a list of values, all of one length.") from error


def _from_values(data: Any) -> tuple[pd.DataFrame, str]:
    values = as_array(data)
    if values.ndim not in (1, 2):
        got = f"shape {values.shape}" if values.ndim else type(data).__name__
        raise DataError(
            "Expected a DataFrame, an array of rows × columns, a sparse matrix, a list of texts "
            f"or a file path; got {got}."
        )
    if values.ndim == 1 and values.dtype.kind in "OUT" and any(isinstance(v, str) for v in values):
        return pd.DataFrame({"text": values.astype(object)}), "texts"
    values = np.array(values[:, None] if values.ndim == 1 else values, order="F")
    names = [f"x{j}" for j in range(values.shape[1])]
    return pd.DataFrame(values, columns=names, copy=False), "array"


def _from_sparse(data: Any) -> Table:
    from scipy import sparse

    if data.ndim != 2 or data.shape[0] == 0:
        raise DataError(f"Expected a sparse matrix of rows × columns; got shape {data.shape}.")
    check_size("rows", data.shape[0], "The data", "Pass a sample of the rows.")
    check_size("cells", data.nnz, "The data", "Pass a sample of the rows.")
    matrix = sparse.csr_array(data, dtype=np.float64, copy=True)
    matrix.sum_duplicates()
    if not np.isfinite(matrix.data).all():
        raise DataError("The sparse matrix holds NaN or infinite values. Replace them first.")
    return Table(pd.DataFrame(index=pd.RangeIndex(matrix.shape[0])), "sparse", matrix)
