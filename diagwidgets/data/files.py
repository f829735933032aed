"""Read a table from a file, as people and spreadsheets save it."""

import gzip
import io
import os
import re
import warnings
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd
from bs4 import UnicodeDammit
from python_calamine import CalamineError, CalamineWorkbook

from diagwidgets.data import layout, parsing
from diagwidgets.data.errors import DataError
from diagwidgets.data.layout import Row

MAX_BYTES = 2 * 10**9
"""The largest file that is read, on disk or once decompressed."""

_TEXT = (".csv", ".tsv", ".txt")
_WORKBOOK = (".xlsx", ".xlsm")
_PARQUET = (".parquet", ".pq")
_LONG = 1000  # rows; below this, the careful reader takes no time worth saving
# Before version 3.1, pandas rounds the last digit of a float wrongly unless told otherwise.
_OLD_PANDAS = tuple(map(int, pd.__version__.split(".")[:2])) < (3, 1)
_EXACT_FLOATS = {"float_precision": "round_trip"} if _OLD_PANDAS else {}


def read_table(
    path: str | os.PathLike[str],
    *,
    sheet: str | int | None = None,
    decimal: str | None = None,
    dayfirst: bool | None = None,
) -> pd.DataFrame:
    """Read a CSV, TSV, Excel or Parquet file.

    The encoding, delimiter, header row and column types are worked out from the file.

    Parameters
    ----------
    path : a local ``.csv``, ``.tsv`` or ``.txt`` (each also ``.gz``), ``.xlsx`` or ``.parquet``.
    sheet : a sheet's name, or its position from 0. Needed if several sheets hold data.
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
    notes: list[str] = []
    with opened(path) as file:
        suffix = file.suffix.lower()
        if sheet is not None and suffix not in _WORKBOOK:
            raise DataError("Only a workbook has sheets. Leave out sheet=.")
        if suffix in _PARQUET:
            frame = _read_parquet(file)
        elif suffix in _WORKBOOK:
            rows = _read_sheet(file, sheet)
            cells = layout.body_of(rows, *layout.find_header(rows, notes), notes)
            frame = _typed(cells, None, decimal, dayfirst, notes)
        else:
            text = _read_text(file, notes)
            delimiter = layout.find_delimiter(text)
            cells, decimal = _read_delimited(text, delimiter, decimal, notes)
            frame = _typed(cells, delimiter, decimal, dayfirst, notes)
    frame.attrs = {"notes": notes}
    return frame


def read_cells(path: str | os.PathLike[str]) -> pd.DataFrame:
    """Read delimited text as `read_table` does, but leave every cell as it is written.

    Cells are unstripped strings, with ``""`` for an empty one. The table may have no rows.
    """
    notes: list[str] = []
    with opened(path) as file:
        text = _read_text(file, notes)
        rows = list(layout.split_rows(text, layout.find_delimiter(text), strip=False))
        frame = _drop_padding(layout.body_of(rows, *layout.find_header(rows, notes), notes))
    frame.attrs = {"notes": notes}
    return frame


@contextmanager
def opened(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Check a local path, and put its name in front of any error met while reading it."""
    name = os.fspath(path)
    if re.match(r"[A-Za-z][\w+]+://", name):
        raise DataError(f"{name} is a URL. Download the file, and give its path.")
    file = Path(os.path.expanduser(name))  # noqa: PTH111 (Path's own raises on "~$book.xlsx")
    try:
        check_size(file.stat().st_size)
        yield file
    except FileNotFoundError as error:
        raise DataError(f"There is no file {file.absolute()}. Check the path.") from error
    except OSError as error:
        raise DataError(f"{file.name}: Cannot be read: {error.strerror or error}.") from error
    except DataError as error:
        raise DataError(f"{file.name}: {error}") from error.__cause__


def check_size(size: int, doubt: str = "") -> None:
    """Refuse data that would not fit in a laptop's memory once parsed."""
    if size > MAX_BYTES:
        raise DataError(
            f"The data is over the limit of {MAX_BYTES / 1e9:g} GB{doubt}. Save a sample of it."
        )


# Delimited text


def _read_text(file: Path, notes: list[str]) -> str:
    if file.is_dir():
        raise DataError("This is a folder. Give the path of one file, or use read_mail for mail.")
    if not file.name.lower().removesuffix(".gz").endswith(_TEXT):
        raise DataError("This kind of file is not supported. Save it as .csv.")
    data = _gunzip(file) if file.suffix.lower() == ".gz" else file.read_bytes()
    decoded = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"])
    text = decoded.unicode_markup or ""
    if re.fullmatch(r"(ÿþ)?[\s,;]*", text):  # ÿþ is a UTF-16 byte-order mark with nothing after it
        raise DataError("The file is empty.")
    if "\0" in text or decoded.contains_replacement_characters:
        raise DataError("The file holds bytes that are not text. Save it as CSV UTF-8.")
    if re.match(r'\s*(<!doctype|<html|<\?xml|\[?\s*\{\s*")', text, re.IGNORECASE):
        raise DataError("The file is a web page, XML or JSON, not a table. Export it as CSV.")
    if decoded.original_encoding == "windows-1252":
        notes.append("The file is not UTF-8, and is read as Windows-1252.")
    return text


def _gunzip(file: Path) -> bytes:
    try:
        with gzip.open(file) as stream:
            # Gzip packs at most 1,032 bytes into one. Seeking measures without using memory.
            if file.stat().st_size * 1032 > MAX_BYTES:
                with file.open("rb") as packed:
                    packed.seek(-4, os.SEEK_END)  # gzip ends with its size, modulo 2**32
                    stated = int.from_bytes(packed.read(), "little")
                check_size(stated, " (or the file is cut short)")
                check_size(stream.seek(MAX_BYTES + 1))
                stream.seek(0)
            return stream.read()
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise DataError("The file is not gzip, or is cut short. Fetch it again.") from error


def _read_delimited(
    text: str, delimiter: str, decimal: str | None, notes: list[str]
) -> tuple[pd.DataFrame, str | None]:
    """The cells, and the decimal mark if it had to be settled to read them."""
    rows = layout.split_rows(text, delimiter)
    head = list(islice(rows, _LONG))
    header, names = layout.find_header(head, notes)
    if len(head) == _LONG:
        sample = layout.body_of(head, header, names, [])
        decimal = _decimal_of(sample.iloc[: layout.HEAD], delimiter, decimal)
        mark = decimal or ("," if delimiter == ";" else ".")
        frame = _read_regular(text, delimiter, mark, header, sample)
        if frame is not None:
            return frame, decimal
    return layout.body_of([*head, *rows], header, names, notes), decimal


def _read_regular(
    text: str, delimiter: str, mark: str, header: Row, sample: pd.DataFrame
) -> pd.DataFrame | None:
    """Read the body with pandas' C parser, or return None if any row needs a closer look."""
    if mark == delimiter or delimiter not in (*",;\t| ", layout.NO_DELIMITER):
        return None
    start = next(islice(re.finditer(r"\r\n?|\n", text), header.last - 1, None)).end()
    body = text[start:].encode()
    names = list(sample)

    def read(numeric: list[str], **options: object) -> pd.DataFrame:
        gaps = [form for gap in parsing.MISSING for form in (gap, gap.upper(), "NaN")]
        with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
            return pd.read_csv(
                io.BytesIO(body),
                sep=delimiter,
                header=None,
                names=names,
                decimal=mark,
                na_values={name: gaps if name in numeric else [""] for name in names},
                keep_default_na=False,
                skipinitialspace=True,
                **_EXACT_FLOATS,
                **options,
            )

    plain = re.compile(rf"[-+]?(0|[1-9][0-9]*)([{mark}][0-9]+)?([eE][-+]?[0-9]+)?")
    first = {name: set(sample[name].iloc[: layout.HEAD]) for name in names}
    numeric = [
        name
        for name, cells in first.items()
        if all(plain.fullmatch(cell) or cell.casefold() in parsing.MISSING for cell in cells)
    ]
    try:
        frame = read(numeric)
    except pd.errors.ParserError:
        return None
    if not isinstance(frame.index, pd.RangeIndex):  # a cell too many became the index
        return None

    # Further down, a column may turn out to hold words, long IDs or codes such as 00123.
    whole = [name for name in numeric if not any(mark in cell for cell in first[name])]
    doubtful = whole if whole and _has_leading_zeros(body, delimiter) else []
    doubtful += [
        name
        for name in numeric
        if name not in doubtful
        and (frame[name].dtype.kind not in "if" or not frame[name].abs().max() < parsing.EXACT)
    ]
    # Asking for text from the start is slower than checking that text is what came.
    kinds = {name: pd.api.types.infer_dtype(frame[name]) for name in names if name not in numeric}
    doubtful += [name for name, kind in kinds.items() if kind != "string"]
    if doubtful:
        frame[doubtful] = read([], usecols=doubtful, dtype=str)[doubtful]

    words = [name for name in names if name not in numeric or name in doubtful]
    quoted = ""
    for name in words if b'"' in body else []:
        cells = frame[name].dropna().astype(str)
        quoted += "".join(cells[cells.str.contains(f"[\n{delimiter}]")].tolist())
    # The C parser pads short rows in silence, so the delimiters are counted.
    delimiters = body.count(delimiter.encode()) - quoted.count(delimiter)
    regular = (
        delimiters == len(frame) * (len(names) - 1)
        and "\n" not in quoted  # perhaps a quote left open
        and not frame.isna().all(axis=1).any()
        and frame.iloc[-1].count() > min(1, len(names) - 1)  # else perhaps a footnote
        and not (names[0] in words and (frame[names[0]] == names[0]).any())  # a second header
    )
    return frame if regular else None


def _has_leading_zeros(body: bytes, delimiter: str) -> bool:
    """Whether any cell is like 00123. The zero comes first so that the search can skip to it."""
    edge = re.escape(delimiter) + r'\r\n"'
    return re.search(rf"0(?<![^{edge} ]0)[0-9]+(?![^{edge}])".encode(), body) is not None


# Workbooks and Parquet


def _read_sheet(file: Path, sheet: str | int | None) -> list[Row]:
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


def _choose_sheet(book: CalamineWorkbook, sheet: str | int | None) -> str:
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


def _read_parquet(file: Path) -> pd.DataFrame:
    try:
        import pyarrow
        import pyarrow.parquet
    except ImportError as error:
        raise ImportError("Reading Parquet needs pyarrow. Run: pip install pyarrow") from error
    try:
        with file.open("rb") as stream:
            source = pyarrow.parquet.ParquetFile(stream)
            groups = map(source.metadata.row_group, range(source.num_row_groups))
            check_size(sum(group.total_byte_size for group in groups))
            table = source.read()
    except pyarrow.ArrowException as error:
        raise DataError("The file is not Parquet, or is damaged. Save it again.") from error
    # Whole numbers with gaps would become floats, and long IDs would lose digits.
    frame = table.to_pandas(integer_object_nulls=True, date_as_object=False)
    for name in frame.columns[frame.dtypes == "object"].unique():
        if pd.api.types.infer_dtype(frame[name]) == "integer":
            long = frame[name].dropna().abs().max() >= parsing.EXACT
            frame[name] = pd.array(frame[name].tolist()) if long else frame[name].astype(float)
    frame = frame.reset_index(drop=not any(frame.index.names))
    frame.columns = [str(name).strip() for name in frame.columns]
    if frame.columns.has_duplicates:
        name = frame.columns[frame.columns.duplicated()][0]
        raise DataError(f"Several columns are named {name!r}. Give each column its own name.")
    return _with_rows(frame)


# From cells to typed columns


def _typed(
    cells: pd.DataFrame,
    delimiter: str | None,
    decimal: str | None,
    dayfirst: bool | None,
    notes: list[str],
) -> pd.DataFrame:
    cells = _with_rows(_drop_padding(cells))
    cells = layout.drop_totals(layout.drop_units(cells, notes), notes).reset_index(drop=True)
    decimal = _decimal_of(cells, delimiter, decimal)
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


def _with_rows(frame: pd.DataFrame) -> pd.DataFrame:
    if frame.empty:
        raise DataError("The file has a header but no rows.")
    return frame


def _drop_padding(cells: pd.DataFrame) -> pd.DataFrame:
    """Remove columns with neither name nor content, which a trailing delimiter leaves."""
    unnamed = [name for i, name in enumerate(cells) if name == f"Unnamed: {i}"]
    empty = [name for name in unnamed if all(not str(x).strip() for x in cells[name].dropna())]
    return cells.drop(columns=empty) if empty else cells


def _text_columns(cells: pd.DataFrame) -> list[pd.Series]:
    """The start of each column that is not yet numbers: enough to show the file's habits."""
    return [column for _, column in cells.iloc[:_LONG].items() if column.dtype.kind == "O"]


def _decimal_of(cells: pd.DataFrame, delimiter: str | None, decimal: str | None) -> str | None:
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
