"""The rule language of slices, the filter and ``tag(where=)``: "20 < age < 30 and sex = F".

    rule      = all {"or" all}
    all       = term {"and" term}
    term      = "not" term | "(" rule ")" | [value sign] column [sign value | test]
    test      = "is" ["not"] ("missing" | "known" | value) | "contains" value
                | "has the word" value | "between" value "and" value

Names and values may hold spaces and keywords, so the parser looks for the table's own column
names, and does not cut the text into tokens first. Quotes settle any doubt.
"""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from diagwidgets import wording
from diagwidgets.arrays import Bools
from diagwidgets.data.columns.column import Column
from diagwidgets.data.columns.parsing import is_number
from diagwidgets.data.data import describing_columns
from diagwidgets.data.table import Table
from diagwidgets.diagnostics.mistakes.comparisons import RuleError, Tested, cells_that, number_in

_SIGN = r"(<=|>=|!=|<>|==|[≤≥≠=<>])"
_PLAIN_SIGN = {"≤": "<=", "≥": ">=", "≠": "!=", "<>": "!=", "==": "="}
_TEST = rf"\s*{_SIGN}|\s+(?:is|contains|has the word|between)\s"
_QUOTED = r"""'(?:[^']|'')*'|"(?:[^"]|"")*"|`[^`]*`|[“‘][^”’]*[”’]"""
_AND, _OR = r"(?:and\b|&&?)", r"(?:or\b|\|\|?)"
_JOINT = re.compile(rf"\s+(?:{_AND}|{_OR})\s*|\s*$", re.IGNORECASE)
_LOOKS_LIKE_RULE = re.compile(
    rf"{_SIGN}|\s(is (not )?(missing|known|true|false)\b|contains\b|has the word)", re.IGNORECASE
)
_OTHER_TESTS = r"\s+(is|in|not|between|like|has|does|equals|above|below|over|under|starts|ends)\b"


def matching(frame: pd.DataFrame, rule: str, columns: Mapping[Any, Column] | None = None) -> Bools:
    """The rows that meet a rule. Text that is no rule is looked for in every cell.

    ``columns`` holds any columns that are already typed; they need not be in the frame.

    >>> frame = pd.DataFrame({"amount": ["$1,200", "$80"], "team": ["Research and Sales", "IT"]})
    >>> matching(frame, "amount > 1000 AND team = Research and Sales").tolist()
    [True, False]
    """
    if not (rule := rule.strip()):
        return np.ones(len(frame), dtype=bool)
    if re.fullmatch(_QUOTED, rule):
        return _search(frame, _unquoted(rule))
    parser = _Parser(frame, columns or {}, rule)
    try:
        return parser.whole()
    except RuleError as error:
        found = _search(frame, rule)  # "a=b" may be just what a cell says
        if found.any() or not (_LOOKS_LIKE_RULE.search(rule) or parser.name_at(0, _OTHER_TESTS)):
            return found
        raise RuleError(
            f"The rule “{rule}” is not understood. {error} To find it as text, put it in quotes."
        ) from None


def written_name(name: Any) -> str:
    """A column's name as a rule has it: in quotes, unless it can only be read one way."""
    text = re.sub(r"[\r\n\t]", " ", str(name))
    plain = re.fullmatch(r"\w[\w.:/%-]*( [\w.:/%-]+)*", text)
    keyword = re.search(r"(?i)(^| )(and|or|not|is|contains|has|between)\b", text)
    return text if plain and not keyword else quoted(text)


def written_level(level: Any, levels: tuple[Any, ...]) -> str:
    """One of a column's levels, as a rule has it."""
    text = str(level)
    twin = any(str(other) == text and other != level for other in levels)
    doubtful = re.search(rf"(?i)^['\"`“‘]|[()]|(^|\s)({_AND}|{_OR})", text)
    return quoted(text) if doubtful or (twin and isinstance(level, str)) else text


def quoted(text: str) -> str:
    """In quotes. A quote inside is doubled, as in CSV and SQL."""
    mark = '"' if "'" in text else "'"
    return mark + text.replace(mark, mark * 2) + mark


def _unquoted(text: str) -> str:
    return text[1:-1].replace(text[0] * 2, text[0])


def _search(frame: pd.DataFrame, text: str) -> Bools:
    """The rows with this text in a cell or in their label. A number must be the whole number."""
    number = number_in(text) if is_number(text) else None
    found = np.zeros(len(frame), dtype=bool)
    for values in [frame.index.to_series(), *(values for _, values in frame.items())]:
        if values.dtype.kind not in "iuf":
            found |= cells_that(values, lambda cell: text.casefold() in cell.casefold())
        elif number is not None:
            found |= (values == number).fillna(False).to_numpy(bool)
    return found


class _Parser:
    """Reads a rule from left to right. Each method takes one line of the grammar."""

    def __init__(self, frame: pd.DataFrame, columns: Mapping[Any, Column], text: str) -> None:
        self.frame, self.columns, self.text = frame, columns, text
        self.names = list(dict.fromkeys([*frame.columns, *columns]))
        self.at = self.depth = 0

    def whole(self) -> Bools:
        rows = self.rule()
        if rest := self.text[self.at :].strip():
            raise RuleError(f"Expected “and” or “or” before {rest!r}.")
        return rows

    def rule(self) -> Bools:
        rows = self.all()
        while self.take(_OR):
            rows = rows | self.all()
        return rows

    def all(self) -> Bools:
        rows = self.term()
        while self.take(_AND):
            rows = rows & self.term()
        return rows

    def term(self) -> Bools:
        if found := self.name_at(self.at, _TEST):
            name, self.at = found
            return self.test(self.tested(name))
        if self.take(r"not\b"):
            return ~self.term()
        if self.take(r"\("):
            self.depth += 1
            rows = self.rule()
            self.depth -= 1
            if not self.take(r"\)"):
                raise RuleError("A bracket is not closed.")
            return rows
        # Now it can only be a value before its column, as in 20 < age < 30.
        left = self.take(rf"({_QUOTED}|.+?)\s*(?:{_SIGN}|\s(?:is|contains|has)\s|$)")
        found = self.name_at(self.at, r"(?!\w)") if left and left[2] else None
        if not left or not found:
            name = left[1] if left else ""
            raise RuleError(
                self.complaint(_unquoted(name) if re.fullmatch(_QUOTED, name) else name)
            )
        name, self.at = found
        tested, mirrored = self.tested(name), _sign(left[2]).translate(str.maketrans("<>", "><"))
        rows = tested.compare(mirrored, *_literal(left[1]))
        return rows & self.test(tested) if re.match(_TEST, self.text[self.at :]) else rows

    def test(self, tested: Tested) -> Bools:
        if sign := self.take(_SIGN):
            return tested.compare(_sign(sign[1]), *self.value())
        if self.take(r"contains\b"):
            start = self.at
            rows = tested.contains(self.value()[0])
            words = self.text[start : self.at].strip()
            if not rows.any() and not re.fullmatch(_QUOTED, words) and _JOINT.split(words)[1]:
                raise RuleError(f"Name the column in each condition, or put {words!r} in quotes.")
            return rows
        if self.take(r"has the word\b"):
            return tested.has_word(self.value()[0])
        if low := self.take(rf"(?:is\s+)?between\s+(.+?)\s+{_AND}"):
            return tested.compare(">=", *_literal(low[1])) & tested.compare("<=", *self.value())
        if not (verb := self.take(r"is(\s+not)?\b")):
            raise RuleError("Write a range as in: age between 20 and 30.")
        text, in_quotes = self.value()
        if in_quotes or text.lower() not in ("missing", "known"):
            return tested.compare("!=" if verb[1] else "=", text, in_quotes)
        return tested.missing() ^ bool(verb[1]) ^ (text.lower() == "known")

    def value(self) -> tuple[str, bool]:
        """The next value, and whether it is in quotes. A bare one runs up to the next condition."""
        if found := self.take(rf"(?:{_QUOTED})(?=[\s)&|]|$)"):
            return _literal(found[0].strip())
        joints = _JOINT.finditer(self.text, self.at)
        end = next(joint.start() for joint in joints if self.condition_at(joint.end()))
        text = self.text[self.at : end].rstrip()
        for _ in range(min(self.depth, text.count(")") - text.count("("))):
            text = text.removesuffix(")").rstrip()
        if not text.strip():
            raise RuleError("A value is missing.")
        self.at += len(text)
        return text.strip(), False

    def condition_at(self, at: int) -> bool:
        """Whether the rule ends here, or a condition starts, even a misspelt one."""
        rest = self.text[at:]
        part = f" {_JOINT.split(rest)[0]}"
        opens = not rest or re.match(r"(?i)not\b|[('\"`]", rest)
        return bool(opens or self.name_at(at, _TEST) or _LOOKS_LIKE_RULE.search(part))

    def name_at(self, at: int, followed_by: str) -> tuple[Any, int] | None:
        """The column that is named here, and where its name ends. Exact spelling comes first."""
        rest = self.text[at:].lstrip()
        in_quotes = re.match(_QUOTED, rest)
        ends = [found.start() for found in re.finditer(f"(?i)(?={followed_by})", rest)]
        spellings = [(_unquoted(in_quotes[0]), in_quotes.end())] if in_quotes else []
        spellings = [(text, end) for text, end in spellings if end in ends]
        spellings += [(rest[:end], end) for end in reversed(ends) if not rest[:end][-1:].isspace()]
        for same in (str, lambda name: " ".join(str(name).casefold().split())):
            names = {same(name): name for name in reversed(self.names)}
            for text, end in spellings:
                if same(text) in names and (text or end):
                    return names[same(text)], len(self.text) - len(rest) + end
        return None

    def tested(self, name: Any) -> Tested:
        if name not in self.frame:  # labels that only the caller has
            column = self.columns[name]
            return Tested(column, pd.Series(np.array([*column.levels, None])[column.values]))
        given = self.frame[name]
        typed = (
            self.columns if name in self.columns else describing_columns(Table(given.to_frame()))
        )
        return Tested(typed[name], given)

    def complaint(self, name: str) -> str:
        if not name or name in map(str, self.names):
            return "A condition is a column, a comparison and a value, as in age > 60."
        return f"There is no column {name!r}. {wording.choices(name, self.names)}"

    def take(self, pattern: str) -> re.Match[str] | None:
        """Move past this, if it comes next."""
        found = re.compile(rf"\s*(?:{pattern})", re.IGNORECASE).match(self.text, self.at)
        self.at = found.end() if found else self.at
        return found


def _sign(sign: str) -> str:
    return _PLAIN_SIGN.get(sign, sign)


def _literal(text: str) -> tuple[str, bool]:
    return (_unquoted(text), True) if re.fullmatch(_QUOTED, text) else (text, False)
