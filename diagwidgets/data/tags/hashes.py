"""Hashes of cells. Tags files store them, so what these functions return must never change."""

import hashlib
import unicodedata
import zlib
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from diagwidgets.arrays import Array, Floats, Matrix
from diagwidgets.data.columns import parsing
from diagwidgets.data.errors import DataError

_TRUTH = {"true": 1.0, "false": 0.0}


def text_hash(text: Any) -> int:
    """32 bits for a name, a label or a cell of text, however it is spaced."""
    plain = " ".join(unicodedata.normalize("NFC", str(text)).split())
    return zlib.crc32(plain.encode(errors="replace"))


def column_hashes(values: pd.Series) -> Array:
    """64 bits for each cell: the same for 1200, 1200.0 and "$1,200", and for any kind of gap."""
    if values.dtype.kind == "M":
        return _number_hashes(_seconds(values))
    if values.dtype.kind in "biuf":
        numbers = values.to_numpy(float, na_value=np.nan)
        if values.dtype.kind == "f" or not (np.abs(numbers) >= parsing.EXACT).any():
            return _number_hashes(numbers)
    codes, distinct = pd.factorize(values.astype(object).map(str, na_action="ignore"))
    text = pd.Series(distinct, dtype=object)
    plain = text.str.strip().str.lower()
    numbers = np.where(plain.isin(_TRUTH), plain.map(_TRUTH), _as_numbers(text)).astype(float)
    # A float would not tell one long ID from the next, so those stay text.
    words = ~(np.abs(numbers) < parsing.EXACT) & ~plain.isin(parsing.MISSING).to_numpy()
    hashes = _number_hashes(np.append(numbers, np.nan))  # the last is for gaps, whose code is −1
    hashes[:-1][words] = mixed(np.array([*map(text_hash, text[words])], dtype=np.uint64))
    return np.asarray(hashes[codes])


def sparse_hashes(matrix: Matrix) -> Array:
    """64 bits for each row of a CSR matrix, from its entries and the columns that they are in."""
    entries = mixed(_number_hashes(matrix.data) + matrix.indices.astype(np.uint64))
    sums = np.cumsum(np.insert(entries * (matrix.data != 0), 0, 0), dtype=np.uint64)
    return mixed(np.diff(sums[matrix.indptr]))


def mixed(bits: Array) -> Array:
    """Scramble 64-bit numbers, as the last step of SplitMix64 does."""
    bits = (bits ^ (bits >> 30)) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> 27)) * np.uint64(0x94D049BB133111EB)
    return np.asarray(bits ^ (bits >> 31))


def first_format_hash(values: list[Any], line_end: str) -> str:
    """A row's fingerprint in the first format: of its sorted values, target included."""

    def spelled(value: Any) -> str:
        if pd.api.types.is_scalar(value) and pd.isna(value):
            return ""
        return f"{float(value):.10g}" if isinstance(value, Real) else str(value).strip()

    text = "\x1f".join(sorted(spelled(value).replace("\n", line_end) for value in values))
    return "r" + hashlib.sha256(text.encode(errors="replace")).hexdigest()[:12]


def _as_numbers(text: pd.Series) -> Floats:
    """Numbers and dates that are held as text, and NaN for the other cells."""
    try:
        if parsing.worth_trying(text, parsing.is_number):
            return np.asarray(parsing.parse_numbers(text, decimal=".", force=True), dtype=float)
        dates = parsing.parse_dates(text)
    except DataError:  # dates that can be read in two ways
        dates = None
    return np.full(len(text), np.nan) if dates is None else _seconds(dates)


def _seconds(dates: pd.Series) -> Floats:
    since = pd.to_datetime(dates, utc=True) - pd.Timestamp(0, tz="UTC").as_unit("s")
    return np.asarray(since.dt.total_seconds(), dtype=float)


def _number_hashes(numbers: Floats) -> Array:
    """Fractions keep 36 bits, or about 11 digits: readers of CSV differ in the last ones."""
    fraction, exponent = np.frexp(np.where(np.isfinite(numbers), numbers, 0))
    rounded = np.ldexp(np.round(fraction * 2.0**36), exponent - 36)
    kept = np.where(numbers == np.trunc(numbers), numbers, rounded) + 0.0  # −0.0 becomes 0.0
    return mixed(np.where(np.isnan(numbers), np.uint64(2**64 - 1), kept.view(np.uint64)))
