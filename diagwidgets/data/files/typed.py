"""From a file's cells to typed columns, with one decimal mark and day order for the file."""

import re

import numpy as np
import pandas as pd

from diagwidgets.data.columns import parsing

_SAMPLE = 1000  # rows that are searched for the file's habits


def type_cells(
    cells: pd.DataFrame,
    delimiter: str | None,
    decimal: str | None,
    dayfirst: bool | None,
    notes: list[str],
) -> pd.DataFrame:
    """The table, with numbers and dates read."""
    cells = cells.reset_index(drop=True)
    decimal = decimal_of(cells, delimiter, decimal)
    if dayfirst is None:
        orders = {order for column in _text_columns(cells) for order in parsing.day_orders(column)}
        dayfirst = orders.pop() if len(orders) == 1 else None

    columns = {}
    for name, column in cells.items():
        if decimal is None and delimiter == ";":
            parsed = _semicolon_numbers(column)
        else:
            parsed = parsing.parse_numbers(column, decimal=decimal)
        if parsed is None:
            parsed = parsing.parse_dates(column, dayfirst=dayfirst)
        if parsed is None:
            columns[name] = _words(column)
        else:
            notes += parsed.attrs.pop("notes")
            columns[name] = parsed.astype("int64") if _is_whole(parsed) else parsed
            if _are_serial_days(parsed):
                notes.append(
                    f"Column {name!r} is read as numbers, but may be a spreadsheet's day counts. "
                    "If it is, format it as dates and save the file again."
                )
    return pd.DataFrame(columns, copy=False)


def as_cell(value: object) -> object:
    """A typed value as CSV would hold it. Fractions stay floats: no decimal mark applies."""
    if isinstance(value, float):
        return str(int(value)) if value.is_integer() and abs(value) < parsing.EXACT else value
    return np.nan if value is None or value == "" else str(value)


def _text_columns(cells: pd.DataFrame) -> list[pd.Series]:
    """The start of each column that is not yet numbers: enough to show the file's habits."""
    return [column for _, column in cells.iloc[:_SAMPLE].items() if column.dtype.kind == "O"]


def decimal_of(cells: pd.DataFrame, delimiter: str | None, decimal: str | None) -> str | None:
    """The file's decimal mark, if the caller, the columns or the delimiter settle it."""
    if decimal:
        return decimal
    marks = {mark for column in _text_columns(cells) for mark in parsing.decimal_marks(column)}
    if delimiter == ",":
        # Here 1.234 is always a fraction, so a decimal comma elsewhere only casts doubt on 1,234.
        return None if "," in marks else "."
    return marks.pop() if len(marks) == 1 else None


def _semicolon_numbers(column: pd.Series) -> pd.Series | None:
    """Semicolons suggest decimal commas, but too weakly to turn 1.234 into 1234."""
    numbers = parsing.parse_numbers(column, decimal=",")
    if numbers is None or column.dtype.kind != "O":
        return numbers
    dotted = column[numbers.notna() & column.str.contains(".", regex=False, na=False)]
    if dotted.empty:
        return numbers
    if not parsing.decimal_marks(column):
        raise parsing.ambiguous_number(column.name, dotted.iloc[0])
    return parsing.parse_numbers(column)


def _is_whole(column: pd.Series) -> bool:
    values = column.to_numpy()
    return values.dtype.kind == "f" and bool(
        ((np.abs(values) < parsing.EXACT) & (values == np.trunc(values))).all()
    )


def _are_serial_days(column: pd.Series) -> bool:
    """Whether a column called a date holds numbers such as 45306, Excel's 15 January 2024."""
    named = re.search("(?<![a-z])(date|datum|day|when|time)(?![a-z])", str(column.name).lower())
    return bool(named and column.dtype.kind == "f" and column.dropna().between(2e4, 6e4).all())


def _words(column: pd.Series) -> pd.Series:
    """A column that is neither numbers nor dates: long IDs, true and false, or text."""
    text = column.astype("string").fillna("").str.strip()
    filled = text != ""
    if not filled.any():
        return pd.Series(np.nan, index=column.index)
    first = text[filled].iloc[0].lower()
    if first in ("true", "false") and text.str.lower().isin(["true", "false"]).all():
        return (text.str.lower() == "true").astype(bool)
    if first.lstrip("-").isdigit() and text[filled].str.fullmatch("-?[1-9][0-9]{0,18}|0").all():
        ids = [int(cell) if cell else None for cell in text.tolist()]
        if all(abs(number or 0) < 2**63 for number in ids):
            return pd.Series(ids, dtype="int64" if filled.all() else "Int64")
    return text.astype(str).where(filled.to_numpy(dtype=bool))
