"""One page of the user's rows, ready for a template: texts, marked words and thumbnails."""

import base64
import io
import math
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from diagwidgets import wording
from diagwidgets.arrays import Floats
from diagwidgets.diagnostics.mistakes.word_influence import LENGTH, split_words

_PIXEL = re.compile(r"(?i)(pixel|px|pix)[ _]?\d+(_\d+)?|\d+x\d+")
_IMAGE_SIZES = (64, 256, 784, 1024)  # for the unnamed columns of an array
LONG = 90  # characters; a longer text opens on a click


class Cell(NamedTuple):
    """A cell's text in pieces, each with its push on the score: 1, −1 or 0."""

    pieces: list[tuple[str, int]]
    numeric: bool = False
    long: bool = False

    @property
    def text(self) -> str:
        """The pieces, joined."""
        return "".join(piece for piece, _ in self.pieces)


def cell(value: Any, pushes: Mapping[str, float] | None = None) -> Cell:
    """The user's value as they would write it; a gap is a dash."""
    if pd.api.types.is_scalar(value) and pd.isna(value):
        return Cell([("–", 0)], True)
    if isinstance(value, float | np.floating):
        digits = 10 if abs(float(value)) >= 1e4 else 5
        return Cell([(f"{value:.{digits}g}".replace("-", "−", 1), 0)], True)
    text = str(value).removesuffix(" 00:00:00") if isinstance(value, pd.Timestamp) else str(value)
    if len(text) > LENGTH:
        text = f"{text[:LENGTH]}… ({wording.count(len(text), 'character')})"
    pieces = (
        [(piece, int(np.sign(pushes.get(piece.lower(), 0)))) for piece in split_words(text)]
        if pushes
        else [(text, 0)]
    )
    return Cell(pieces, isinstance(value, int | np.integer), len(text) > LONG)


def pixel_columns(frame: pd.DataFrame) -> list[Any]:
    """The columns that make up a square grey image, if there are any."""
    numeric = [name for name, dtype in frame.dtypes.items() if dtype.kind in "iuf"]
    named = [name for name in numeric if _PIXEL.fullmatch(str(name))]
    if len(named) >= 16 and math.isqrt(len(named)) ** 2 == len(named):
        return named
    if len(numeric) in _IMAGE_SIZES and numeric == [f"x{j}" for j in range(len(numeric))]:
        sample = frame[numeric].iloc[:200].to_numpy(float)
        if sample.min() == 0 and (sample == 0).mean() > 0.3:  # ink on a blank ground
            return numeric
    return []


def thumbnail(pixels: Floats) -> str:
    """A row of pixels as a data URL: dark ink on white."""
    from PIL import Image

    pixels = np.nan_to_num(pixels).reshape(math.isqrt(len(pixels)), -1)
    grey = 255 - 255 * (pixels - pixels.min()) / (np.ptp(pixels) or 1)
    buffer = io.BytesIO()
    Image.fromarray(grey.astype(np.uint8)).save(buffer, "png")
    return "data:image/png;base64," + base64.b64encode(buffer.getvalue()).decode()
