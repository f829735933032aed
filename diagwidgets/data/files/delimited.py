"""Delimited text to cells: by pandas' C parser where every row is regular, else row by row."""

import io
import re
import warnings
from itertools import islice

import pandas as pd

from diagwidgets.data.columns import parsing
from diagwidgets.data.files import layout
from diagwidgets.data.files.header import find_header
from diagwidgets.data.files.rows import HEAD, NO_DELIMITER, Row, split_rows
from diagwidgets.data.files.typed import decimal_of

_LONG = 1000  # rows; below this, the careful reader takes no time worth saving
# Before version 3.1, pandas rounds the last digit of a float wrongly unless told otherwise.
_OLD_PANDAS = tuple(map(int, pd.__version__.split(".")[:2])) < (3, 1)
_EXACT_FLOATS = {"float_precision": "round_trip"} if _OLD_PANDAS else {}


def read_delimited(
    text: str, delimiter: str, named: bool | None, decimal: str | None, notes: list[str]
) -> tuple[pd.DataFrame, str | None]:
    """The cells, and the decimal mark if it had to be settled to read them."""
    rows = split_rows(text, delimiter)
    head = list(islice(rows, _LONG))
    header, names = find_header(head, notes, named)
    if len(head) == _LONG:
        sample = layout.body_of(head, header, names, [])
        decimal = decimal_of(sample.iloc[:HEAD], delimiter, decimal)
        mark = decimal or ("," if delimiter == ";" else ".")
        frame = _read_regular(text, delimiter, mark, header, sample)
        if frame is not None:
            return frame, decimal
    return layout.body_of([*head, *rows], header, names, notes), decimal


def _read_regular(
    text: str, delimiter: str, mark: str, header: Row, sample: pd.DataFrame
) -> pd.DataFrame | None:
    """Read the body with pandas' C parser, or return None if any row needs a closer look."""
    if mark == delimiter or delimiter not in (*",;\t| ", NO_DELIMITER):
        return None
    start = next(islice(re.finditer(r"^|\r\n?|\n", text), header.last, None)).end()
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
    first = {name: set(sample[name].iloc[:HEAD]) for name in names}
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
