"""Texts as 0/1 word vectors."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from diagwidgets import wording
from diagwidgets.arrays import Matrix

# A word; a currency sign or "!"; or, one at a time, the characters of scripts with no spaces.
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff\u0e00-\u0e7f"
_LETTER = rf"(?:[^\W{_UNSPACED}]|[\u0300-\u036f\u0900-\u0dff])"
TOKEN = re.compile(rf"{_LETTER}+(?:['’@$]{_LETTER}+)*|[$£€!{_UNSPACED}]")
_ASCII_TOKEN = re.compile(r"\w+(?:['@$]\w+)*|[$!]", re.ASCII)  # the same, and twice as fast
_UNSPACED_PAIR = re.compile(rf"[{_UNSPACED}]{{2}}")
_DISGUISES = str.maketrans("013457@$", "oieastas")
_STOP_WORDS = (
    "a about after all also am an and any are as at be because been before but by can could did "
    "do does for from had has have he her here him his how i if in into is it its just me my of "
    "on or our out over she so some than that the their them then there these they this to up us "
    "was we were what when where which who why will with would you your"
)


@dataclass(frozen=True)
class TextOptions:
    """How text becomes words.

    Attributes
    ----------
    vocabulary : how many of the commonest training words to keep, or your own list of words.
    lowercase : treat "Deal" and "deal" as one word.
    stop_words : drop common English words (True), or the words that you list.
    stem : treat "discount" and "discounted" as one word: True for English, or a language.
    unmask : undo disguised spellings, so that "w4tches" is "watches".
    """

    vocabulary: int | tuple[str, ...] = 5000
    lowercase: bool = True
    stop_words: bool | tuple[str, ...] = False
    stem: bool | str = False
    unmask: bool = False

    def __post_init__(self) -> None:
        for name, value in list(vars(self).items()):
            if isinstance(value, np.generic):
                object.__setattr__(self, name, value.item())
            elif isinstance(value, Iterable) and not isinstance(value, str):
                words = sorted(value) if isinstance(value, set | frozenset) else value
                object.__setattr__(self, name, tuple(map(str, words)))
        if isinstance(self.stem, str):
            object.__setattr__(self, "stem", self.stem.lower())
        if str(self.stop_words) == "english":  # as scikit-learn spells it
            object.__setattr__(self, "stop_words", True)
        listed = self.vocabulary if isinstance(self.vocabulary, tuple) else ()
        if odd := [word for word in listed if not TOKEN.fullmatch(word)]:
            raise ValueError(f"vocabulary takes single words; got {wording.listing(odd)}.")
        size: Any = len(listed) or self.vocabulary
        if isinstance(size, bool) or not isinstance(size, int) or size < 1:
            raise ValueError(
                f"vocabulary must be a number of words or a list of them; got {self.vocabulary!r}."
            )
        allowed: dict[str, tuple[Any, str]] = {
            "lowercase": (bool, "True or False"),
            "unmask": (bool, "True or False"),
            "stop_words": (bool | tuple, "True, False or a list of words"),
            "stem": (bool | str, "True, False or a language"),
        }
        for name, (kind, expected) in allowed.items():
            if not isinstance(getattr(self, name), kind):
                raise ValueError(f"{name} must be {expected}; got {getattr(self, name)!r}.")
        if isinstance(self.stem, str):
            import snowballstemmer

            if self.stem not in (known := snowballstemmer.algorithms()):
                raise ValueError(f"No stemmer for {self.stem!r}. Choose from {', '.join(known)}.")

    def words(self, tokens: Sequence[str]) -> list[str]:
        """The word that each token counts as; "" for a stop word."""
        words = [unicodedata.normalize("NFC", token).replace("’", "'") for token in tokens]
        if self.unmask:
            words = [_unmask(word) for word in words]
        if self.lowercase:
            words = [word.casefold() for word in words]
        if self.stop_words:
            listed = _STOP_WORDS.split() if self.stop_words is True else self.stop_words
            stop = {word.casefold() for word in listed}
            words = ["" if word.casefold() in stop else word for word in words]
        if self.stem:
            import snowballstemmer

            stemmer = snowballstemmer.stemmer("english" if self.stem is True else self.stem)
            words = stemmer.stemWords(words)
        return words


TEXT_OPTIONS = tuple(field.name for field in fields(TextOptions))


def count_words(text: str) -> int:
    """About how many words a text has. In scripts with no spaces, two characters make one."""
    return len(text.split()) + (0 if text.isascii() else len(_UNSPACED_PAIR.findall(text)))


def word_vectors(
    texts: Iterable[str], options: TextOptions, vocabulary: Sequence[str] | None = None
) -> tuple[Matrix, tuple[str, ...]]:
    """A sparse texts × words matrix of 0 and 1, and its vocabulary (learned here, if not given)."""
    from scipy import sparse

    tokens = [(_ASCII_TOKEN if text.isascii() else TOKEN).findall(text) for text in texts]
    rows = np.repeat(np.arange(len(tokens)), [len(found) for found in tokens])
    codes, distinct = pd.factorize(np.fromiter(chain.from_iterable(tokens), object, len(rows)))
    word_codes, words = pd.factorize(np.array(options.words(distinct.tolist()), dtype=object))
    shape = len(tokens), len(words) + 1  # the last column is empty: words that no text holds
    present = sparse.csr_array((np.ones(len(rows)), (rows, word_codes[codes])), shape=shape)
    present.data[:] = 1.0
    if vocabulary is None and isinstance(options.vocabulary, tuple):
        vocabulary = [word for word in dict.fromkeys(options.words(options.vocabulary)) if word]
    elif vocabulary is None:
        assert isinstance(options.vocabulary, int)
        counts = np.bincount(present.indices, minlength=len(words))
        ranked = sorted(zip((-counts).tolist(), words.tolist(), strict=True))
        # A word in one text says nothing about another, unless there is nothing else to go on.
        shared = [word for minus, word in ranked if word and minus < -1]
        vocabulary = (shared or [word for _, word in ranked if word])[: options.vocabulary]
    columns = pd.Index(words, dtype=object).get_indexer(list(vocabulary)) % shape[1]
    return present[:, columns], tuple(vocabulary)


def _unmask(word: str) -> str:
    """Read digits and signs as letters where the word is mostly letters, but leave "150p"."""
    plain = word.translate(_DISGUISES)
    letters = sum(map(str.isalpha, word))
    return plain if plain.isalpha() and letters >= 3 and 2 * letters >= len(word) else word
