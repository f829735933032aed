"""One condition of a rule, such as "amount > 1,000", tested on a column's typed values."""

import operator
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from diagwidgets import wording
from diagwidgets.arrays import Bools
from diagwidgets.data.columns import parsing
from diagwidgets.data.columns.column import TRUTH, Column
from diagwidgets.data.columns.labels import find_labels, tidy
from diagwidgets.data.encoding.text import TOKEN, TextOptions, word_vectors
from diagwidgets.data.errors import DataError

COMPARISONS: dict[str, Callable[[Any, Any], Any]] = {
    "=": operator.eq, "!=": operator.ne, "<": operator.lt, "<=": operator.le, ">": operator.gt,
    ">=": operator.ge,
}  # fmt: skip


class RuleError(ValueError):
    """A rule is not understood."""


@dataclass(frozen=True)
class Tested:
    """A column as it is typed and as it was given. A gap meets no comparison."""

    column: Column
    given: pd.Series

    def missing(self) -> Bools:
        values, kind = self.column.values, self.column.kind
        if kind in ("text", "id"):
            return ~cells_that(self.given, lambda cell: bool(cell.strip()))
        return np.asarray(values < 0 if kind == "category" else np.isnan(values))

    def contains(self, text: str) -> Bools:
        return cells_that(self.given, lambda cell: text.casefold() in cell.casefold())

    def has_word(self, word: str) -> Bools:
        """Whole words, cut and compared as in the search for slices."""
        if not TOKEN.fullmatch(word):
            raise RuleError(f"{word!r} is not one word. Use contains.")
        options, texts = TextOptions(), self.given.astype(object).fillna("").map(str)
        return np.asarray(word_vectors(texts, options, options.words([word]))[0].sum(axis=1) > 0)

    def compare(self, sign: str, text: str, quoted: bool) -> Bools:
        kind = self.column.kind
        if sign == "!=":
            return ~self.compare("=", text, quoted) & ~self.missing()
        if sign == "=" and kind == "category":
            return np.isin(self.column.values, self._levels(text, quoted))
        if sign == "=" and kind in ("text", "id") and self.given.dtype.kind != "f":
            return self._spelled(text)
        if kind == "date":
            # A day stands for the whole of it: noon on the 1st is not "> the 1st".
            days = self.column.values if ":" in text else np.floor(self.column.values)
            return np.asarray(COMPARISONS[sign](days, self._day(text)))
        if sign == "=" and self.given.dtype.kind == "O" and (spelled := self._spelled(text)).any():
            return spelled | np.isin(self._numbers(), self._numbers()[spelled])
        number = self._number(text)
        if sign == "=" and self.given.dtype == np.float32:
            number = float(np.float32(number))
        return np.asarray(COMPARISONS[sign](self._numbers(), number))

    def _spelled(self, text: str) -> Bools:
        wanted = tidy(text).casefold()
        return cells_that(self.given, lambda cell: tidy(cell).casefold() == wanted)

    def _levels(self, text: str, quoted: bool) -> list[int]:
        """Quotes tell the level "1" from the level 1, where a column has both."""
        levels = self.column.levels
        alike = [i for i, level in enumerate(levels) if str(level) == text]
        found = [i for i in alike if isinstance(levels[i], str) == quoted] or alike
        found = found or [i for i in find_labels([text], levels).tolist() if i >= 0]
        if not found and (number := number_in(text)) is not None:
            found = [i for i, level in enumerate(levels) if number_in(str(level)) == number]
        if not found:
            remedy = wording.choices(text, levels)
            raise RuleError(f"No row has {self.column.name!r} = {text!r}. {remedy}")
        return found

    def _numbers(self) -> Any:
        if self.column.kind in ("number", "boolean"):
            return self.column.values
        numbers = parsing.parse_numbers(self.given.astype(object), decimal=".", force=True)
        if numbers is None or numbers.count() <= np.count_nonzero(~self.missing()) / 2:
            raise RuleError(f"{self.column.name!r} holds words. Use =, != or contains.")
        return numbers.to_numpy()

    def _number(self, text: str) -> float:
        self._numbers()  # a column of words is the first thing to complain of
        if (number := number_in(text)) is None:
            name = self.column.name
            raise RuleError(f"{name!r} holds numbers, so compare it with one, not {text!r}.")
        return number

    def _day(self, text: str) -> float:
        """Days since 1970, as a column of dates holds them."""
        try:
            dates = parsing.parse_dates(pd.Series([text], dtype=object))
        except DataError:
            dates = None
        if dates is None or len(text) < len("1/1/2025"):  # 2025-01 is a month, not a day
            name = self.column.name
            raise RuleError(f"{name!r} holds dates. Write one like 2025-01-31, not {text!r}.")
        return float((dates[0] - pd.Timestamp(0).as_unit("s")) / pd.Timedelta(days=1))


def number_in(text: str) -> float | None:
    """The number that was typed: 1,200, $5, 12%, 13:30, or 1 and 0 for true and false."""
    if text.lower() in TRUTH:
        return TRUTH[text.lower()]
    cell = pd.Series([text], dtype=object)
    read = parsing.parse_clock(cell) if ":" in text else None
    if parsing.is_number(text):
        read = parsing.parse_numbers(cell, decimal=".", force=True)
    return None if read is None or np.isnan(read[0]) else float(read[0])


def cells_that(values: pd.Series, test: Callable[[str], bool]) -> Bools:
    """Apply a test to the text of each distinct value. A gap never passes."""
    cells = values.map(str, na_action="ignore") if values.dtype == object else values
    codes, distinct = pd.factorize(cells)
    return np.asarray(np.array([*(test(str(value)) for value in distinct), False])[codes])
