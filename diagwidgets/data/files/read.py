"""The way from a path to a table: text or sheet, then rows, cells and typed columns."""

import os

import pandas as pd

from diagwidgets.data.errors import DataError
from diagwidgets.data.files import layout
from diagwidgets.data.files.delimited import read_delimited
from diagwidgets.data.files.header import find_header
from diagwidgets.data.files.local import opened, read_text
from diagwidgets.data.files.parquet import read_parquet
from diagwidgets.data.files.rows import find_delimiter, split_rows
from diagwidgets.data.files.typed import drop_padding, type_cells
from diagwidgets.data.files.workbook import read_sheet

_WORKBOOK = (".xlsx", ".xlsm")
_PARQUET = (".parquet", ".pq")


def read_table(
    path: str | os.PathLike[str],
    *,
    sheet: str | int | None = None,
    header: bool | None = None,
    decimal: str | None = None,
    dayfirst: bool | None = None,
) -> pd.DataFrame:
    """Read a CSV, TSV, Excel or Parquet file.

    The encoding, delimiter, header row and column types are worked out from the file.

    Parameters
    ----------
    path : a local ``.csv``, ``.tsv`` or ``.txt`` (each also ``.gz``), ``.xlsx`` or ``.parquet``.
    sheet : a sheet's name, or its position from 0. Needed if several sheets hold data.
    header : whether the table starts with its column names, where it does not show that.
        Without names, the columns are ``x0``, ``x1`` and so on.
    decimal : ``"."`` or ``","``, for columns such as ``1,234`` that do not show their own.
    dayfirst : whether 01/02/2024 is 1 February, for columns that do not show it.

    Returns
    -------
    The table. ``attrs["notes"]`` has a sentence for each thing that was skipped or inferred.

    Raises
    ------
    DataError : if the file cannot be read, or can be read in more than one way.
    """
    if decimal not in (None, ".", ","):
        raise ValueError(f"decimal must be '.' or ',', not {decimal!r}.")
    if not isinstance(header, bool | None):  # to pandas, header=0 means the opposite of False
        raise ValueError(f"header must be True or False, not {header!r}.")
    notes: list[str] = []
    with opened(path) as file:
        suffix = file.suffix.lower()
        if sheet is not None and suffix not in _WORKBOOK:
            raise DataError("Only a workbook has sheets. Leave out sheet=.")
        if suffix in _PARQUET:
            frame = read_parquet(file)
        elif suffix in _WORKBOOK:
            rows = read_sheet(file, sheet)
            cells = layout.body_of(rows, *find_header(rows, notes, header), notes)
            frame = type_cells(cells, None, decimal, dayfirst, notes)
        else:
            text = read_text(file, notes)
            delimiter = find_delimiter(text)
            cells, decimal = read_delimited(text, delimiter, header, decimal, notes)
            frame = type_cells(cells, delimiter, decimal, dayfirst, notes)
    frame.attrs = {"notes": notes}
    return frame


def read_cells(path: str | os.PathLike[str]) -> pd.DataFrame:
    """Read delimited text as `read_table` does, but leave every cell as it is written.

    Cells are unstripped strings, with ``""`` for an empty one. The table may have no rows.
    """
    notes: list[str] = []
    with opened(path) as file:
        text = read_text(file, notes)
        rows = list(split_rows(text, find_delimiter(text), strip=False))
        frame = drop_padding(layout.body_of(rows, *find_header(rows, notes), notes))
    frame.attrs = {"notes": notes}
    return frame
