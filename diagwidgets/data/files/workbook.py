"""The rows of one sheet of an Excel workbook."""

import warnings
import zipfile
from pathlib import Path
from typing import TYPE_CHECKING

from diagwidgets.data.columns import parsing
from diagwidgets.data.errors import DataError
from diagwidgets.data.files.local import check_size
from diagwidgets.data.files.rows import Row

if TYPE_CHECKING:
    from python_calamine import CalamineWorkbook


def read_sheet(file: Path, sheet: str | int | None) -> list[Row]:
    """The rows of the chosen sheet, or of the only one that holds data."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with zipfile.ZipFile(file) as archive:
            check_size(sum(member.file_size for member in archive.infolist()))
        # Calamine warns of a change to merged cells, through an option that old versions lack.
        quiet = warnings.catch_warnings(action="ignore", category=DeprecationWarning)
        with quiet, CalamineWorkbook.from_path(str(file)) as book:
            name = _choose_sheet(book, sheet)
            found = book.get_sheet_by_name(name)
            first_line = (found.start or (0, 0))[0] + 1
            rows = found.to_python()
    except (zipfile.BadZipFile, CalamineError) as error:
        raise DataError(
            "The file is not an Excel workbook, or is damaged, or has a password. "
            "Save it again as .xlsx or .csv."
        ) from error
    return [Row(i, i, list(map(_sheet_cell, row))) for i, row in enumerate(rows, first_line)]


def _choose_sheet(book: "CalamineWorkbook", sheet: str | int | None) -> str:
    names = book.sheet_names
    if sheet is None:
        used = [name for name in names if book.get_sheet_by_name(name).height]
        if len(used) > 1:
            raise DataError(f"Several sheets hold data: {used}. Pass one, as sheet={used[0]!r}.")
        return (used or names)[0]
    if isinstance(sheet, str) and sheet in names:
        return sheet
    if not isinstance(sheet, str) and 0 <= sheet < len(names):
        return names[sheet]
    raise DataError(f"There is no sheet {sheet!r}. The sheets are {names}.")


def _sheet_cell(cell: object) -> str | float:
    """A cell as CSV would hold it. Fractions stay floats, so no decimal mark applies to them."""
    if isinstance(cell, float):
        return str(int(cell)) if cell.is_integer() and abs(cell) < parsing.EXACT else cell
    return str(cell)
