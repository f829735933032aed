"""The cells of one sheet of an Excel workbook."""

import io
import warnings
import zipfile
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from diagwidgets import wording
from diagwidgets.data.errors import AmbiguousError, DataError
from diagwidgets.data.files.local import check_size
from diagwidgets.data.files.rows import Grid
from diagwidgets.data.files.typed import as_cell

if TYPE_CHECKING:
    from python_calamine import CalamineWorkbook


def read_sheet(data: bytes, sheet: str | int | None) -> Grid:
    """The cells of the chosen sheet, or of the only one that holds data."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            check_size(sum(member.file_size for member in archive.infolist()))
        # Calamine warns of a change to merged cells, through an option that old versions lack.
        quiet = warnings.catch_warnings(action="ignore", category=DeprecationWarning)
        with quiet, CalamineWorkbook.from_filelike(io.BytesIO(data)) as book:
            found = book.get_sheet_by_name(_choose_sheet(book, sheet))
            rows = [list(map(as_cell, row)) for row in found.to_python(skip_empty_area=True)]
    except (zipfile.BadZipFile, CalamineError) as error:
        raise DataError(
            "The file is not an Excel workbook, or is damaged, or has a password. "
            "Save it again as .xlsx or .csv."
        ) from error
    lines = np.arange(len(rows)) + (found.start or (0, 0))[0] + 1
    cells = pd.DataFrame(rows, lines, dtype=object)
    return Grid(cells, np.full(len(rows), cells.shape[1]))


def _choose_sheet(book: "CalamineWorkbook", sheet: str | int | None) -> str:
    from python_calamine import SheetVisibleEnum

    names = book.sheet_names
    if sheet is None:
        heights = {name: rows for name in names if (rows := book.get_sheet_by_name(name).height)}
        # A hidden sheet may hold the data behind a visible summary; a very hidden one is a macro's.
        secret = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.VeryHidden]
        used = [name for name in heights if name not in secret] or list(heights)
        if len(used) > 1:
            choices = {n: f"{n}: {wording.count(heights[n], 'row')}" for n in used}
            raise AmbiguousError("Several sheets hold data.", "sheet", choices)
        return (used or names)[0]
    if isinstance(sheet, str) and sheet in names:
        return sheet
    if str(sheet).isdecimal() and int(sheet) < len(names):
        return names[int(sheet)]
    raise DataError(f"There is no sheet {sheet!r}. The sheets are {names}.")
