"""The way from a path to a table: bytes, then cells, then the table among them, then types."""

import codecs
import os
import re
from pathlib import Path

import pandas as pd

from diagwidgets.data.errors import DataError
from diagwidgets.data.files import local
from diagwidgets.data.files.decoding import decode
from diagwidgets.data.files.delimited import SPACES, Delimited
from diagwidgets.data.files.header import find_header
from diagwidgets.data.files.layout import body_of
from diagwidgets.data.files.records import read_parquet, read_records
from diagwidgets.data.files.rows import Grid
from diagwidgets.data.files.totals import drop_totals
from diagwidgets.data.files.typed import as_cell, decimal_of, type_cells
from diagwidgets.data.files.workbook import read_sheet

OPTIONS = ("sheet", "header", "decimal", "dayfirst", "encoding")
_LONG = 1000  # rows; a shorter file is read once, as text


def read_table(
    path: str | os.PathLike[str],
    *,
    sheet: str | int | None = None,
    header: bool | None = None,
    decimal: str | None = None,
    dayfirst: bool | None = None,
    encoding: str | None = None,
) -> pd.DataFrame:
    """Read delimited text, an Excel workbook, JSON lines or Parquet.

    The delimiter, the header row and the columns' types are worked out from the file. An option
    is needed only where the file can be read in several ways.

    Parameters
    ----------
    path : str or path
        A local file, which may be in a ``.gz`` or a ``.zip``; or a folder of Parquet parts.
    sheet : str or int, optional
        A sheet's name or its position from 0; in a zip of several tables, a file's name.
    header : bool, optional
        Whether the table starts with its column names. If not, they are ``x0``, ``x1``, ….
    decimal : {".", ","}, optional
        The decimal mark, for columns such as ``1,234`` that do not show their own.
    dayfirst : bool, optional
        Whether 01/02/2024 is 1 February, for columns that do not show it.
    encoding : str, optional
        A codec such as ``"cp1251"``, for text that is neither Unicode nor Windows-1252.

    Returns
    -------
    pandas.DataFrame
        The table. ``attrs["notes"]`` has a sentence for each thing skipped or inferred.

    Raises
    ------
    AmbiguousError
        If an option is needed. It is a DataError that names the option and its choices.
    DataError
        If the file cannot be read.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "sales.csv")
    ...     _ = path.write_text("Sales\\n\\nday;total\\n01/02/2024;1.234,5\\n02/02/2024;980\\n")
    ...     read_table(path, dayfirst=True)
             day   total
    0 2024-02-01  1234.5
    1 2024-02-02   980.0
    """
    _check_options(header, decimal, dayfirst, encoding)
    notes: list[str] = []
    with local.opened(path) as file:
        if file.is_dir():
            return _read_folder(file)
        name, data = local.unpack(file, sheet)
        suffix, sheet = Path(name).suffix.lower(), None if sheet == name else sheet
        if sheet is not None and suffix not in local.WORKBOOK:
            raise DataError("Only a workbook has sheets. Leave out sheet=.")
        if suffix in local.PARQUET:
            frame = read_parquet(data)
        elif suffix in local.JSON:
            frame = read_records(decode(data, encoding, notes))
            flat = frame.loc[:, ~frame.map(pd.api.types.is_list_like).any()]
            cells = pd.DataFrame({n: list(map(as_cell, c)) for n, c in flat.items()}, dtype=object)
            frame[list(flat)] = type_cells(cells, None, decimal, dayfirst, notes)
        elif suffix in local.WORKBOOK:
            grid = read_sheet(data, sheet)
            top, names = find_header(grid, header, False, notes)
            cells = body_of(_below(grid, top.place), top, names, notes)
            frame = type_cells(drop_totals(cells, notes), None, decimal, dayfirst, notes)
        elif suffix in local.TEXT:
            frame = _read_text(decode(data, encoding, notes), header, decimal, dayfirst, notes)
        else:
            raise DataError("This kind of file is not supported. Save it as .csv.")
    frame.attrs = {"notes": notes}
    return frame


def _check_options(header: object, decimal: object, dayfirst: object, encoding: str | None) -> None:
    if decimal not in (None, ".", ","):
        raise ValueError(f"decimal must be '.' or ',', not {decimal!r}.")
    if not isinstance(header, bool | None):  # to pandas, header=0 means the opposite of False
        raise ValueError(f"header must be True or False, not {header!r}.")
    if dayfirst not in (None, True, False):
        raise ValueError(f"dayfirst must be True or False, not {dayfirst!r}.")
    try:
        codecs.lookup(encoding or "utf-8")
    except LookupError:
        raise ValueError(f"encoding must be a name such as 'cp1251', not {encoding!r}.") from None


def _read_folder(folder: Path) -> pd.DataFrame:
    if not any(part.suffix.lower() in local.PARQUET for part in folder.rglob("*")):
        raise DataError("This is a folder. Give the path of one file, or use read_mail for mail.")
    frame = read_parquet(folder)
    frame.attrs = {"notes": []}
    return frame


def _read_text(
    text: str, header: bool | None, decimal: str | None, dayfirst: bool | None, notes: list[str]
) -> pd.DataFrame:
    if re.fullmatch(r"[\s,;]*", text):
        raise DataError("The file is empty.")
    if re.match(r'\s*(<!doctype|<html|<\?xml|\[?\s*\{\s*")', text, re.IGNORECASE):
        raise DataError("The file is a web page, XML or JSON. Export it as CSV, or name it .jsonl.")
    source = Delimited(text)
    delimiter, head = source.delimiter, source.grid(0, _LONG)
    # Among commas, a cell too many is more often a decimal comma than one of R's row names.
    row_names = delimiter in SPACES or bool(re.match(r'".*\n"', text))
    top, names = find_header(head, header, row_names, notes)
    body = _below(head, top.place)
    if len(source.widths) > _LONG:
        decimal = decimal_of(body.cells, delimiter, decimal)
        body = source.body(top.place + 1, body.cells, decimal or ("," if delimiter == ";" else "."))
    cells = drop_totals(body_of(body, top, names, notes), notes)
    return type_cells(cells, delimiter, decimal, dayfirst, notes)


def _below(grid: Grid, place: int) -> Grid:
    return Grid(grid.cells.iloc[place + 1 :], grid.widths[place + 1 :])


def read_rows(data: bytes) -> list[list[str]]:
    """The rows of delimited text that are not empty, with every cell as stripped text."""
    return [row.text for row in Delimited(decode(data, None, [])).grid().rows()]
