"""Texts as vectors of words, word pairs and pieces of words."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from diagwidgets import wording
from diagwidgets.arrays import Array, Floats, Ints, Matrix

# A word; a currency sign or "!"; or, one at a time, the characters of scripts with no spaces.
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff\u0e00-\u0e7f"
_LETTER = rf"(?:[^\W{_UNSPACED}]|[\u0300-\u036f\u0900-\u0dff])"
TOKEN = re.compile(rf"{_LETTER}+(?:['’@$]{_LETTER}+)*|[$£€!{_UNSPACED}]")
_ASCII_TOKEN = re.compile(r"\w+(?:['@$]\w+)*|[$!]", re.ASCII)  # the same, and twice as fast
_UNSPACED_PAIR = re.compile(rf"[{_UNSPACED}]{{2}}")
_DISGUISES = str.maketrans("013457@$", "oieastas")
_SWITCHES = ("lowercase", "unmask", "word_pairs", "characters", "tfidf")
_RUNS = (3, 4)  # characters in a piece of a word
_LENGTH = 4.0  # of a TF-IDF vector: that of 16 ones, so that a λ means much the same for both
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
    word_pairs : also count each two words in a row, such as "not good".
    characters : also count the runs of three and four characters within words.
    tfidf : weigh each word by its count in the text and its rarity, in place of 0 or 1.
    """

    vocabulary: int | tuple[str, ...] = 5000
    lowercase: bool = True
    stop_words: bool | tuple[str, ...] = False
    stem: bool | str = False
    unmask: bool = False
    word_pairs: bool = False
    characters: bool = False
    tfidf: bool = False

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
            **dict.fromkeys(_SWITCHES, (bool, "True or False")),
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
    texts: Iterable[str],
    options: TextOptions,
    vocabulary: Sequence[str] | None = None,
    times: Floats | None = None,
) -> tuple[Matrix, tuple[str, ...]]:
    """A sparse texts × terms matrix, and its vocabulary (learned here, if not given).

    It holds 0 and 1 or, for TF-IDF, counts. The words come first, the commonest leading.
    ``times`` says how many times each text counts.
    """
    from scipy import sparse

    tokens = [(_ASCII_TOKEN if text.isascii() else TOKEN).findall(text) for text in texts]
    rows = np.repeat(np.arange(len(tokens)), [len(found) for found in tokens])
    codes, distinct = pd.factorize(np.fromiter(chain.from_iterable(tokens), object, len(rows)))
    word_codes, spelled = pd.factorize(np.array(options.words(distinct.tolist()), dtype=object))
    codes, words = word_codes[codes], spelled.tolist()
    kinds = [(_counts(rows, codes, len(tokens), len(words)), words)]
    if options.word_pairs:
        kinds.append(_pairs(rows, codes, len(tokens), words))
    if options.characters:
        kinds.append(_pieces(kinds[0][0], words))
    if vocabulary is None:
        own = options.vocabulary
        size = own if isinstance(own, int) else len(own)
        chosen = [_commonest(*kind, size, times) for kind in kinds]
        if isinstance(own, tuple):
            chosen[0] = [word for word in dict.fromkeys(options.words(own)) if word]
        vocabulary = list(chain.from_iterable(chosen))
    empty = sparse.csr_array((len(tokens), 1))  # the column of any term that no text holds
    every = sparse.hstack([*(counts for counts, _ in kinds), empty], format="csr")
    terms = pd.Index([term for _, terms in kinds for term in terms], dtype=object)
    found = every[:, terms.get_indexer(list(vocabulary)) % every.shape[1]]
    if not options.tfidf:
        found.data[:] = 1.0
    return found, tuple(vocabulary)


def rarities(counts: Matrix, times: Floats | None = None) -> Floats:
    """Each term's inverse document frequency, from the training texts' counts."""
    texts = counts.shape[0] if times is None else times.sum()
    return np.asarray(np.log((1 + texts) / (1 + _holding(counts, times))) + 1)


def tfidf(counts: Matrix, rarity: Floats) -> Matrix:
    """(1 + log count) × rarity, with every text's vector brought to one length."""
    weighted = counts.copy()
    weighted.data = (1 + np.log(counts.data)) * rarity[counts.indices]
    lengths = np.sqrt(weighted.power(2).sum(axis=1))
    weighted.data *= _LENGTH / np.repeat(lengths, np.diff(weighted.indptr))
    return weighted


def _counts(rows: Ints, codes: Ints, height: int, width: int) -> Matrix:
    from scipy import sparse

    return sparse.csr_array((np.ones(len(rows)), (rows, codes)), shape=(height, width))


def _pairs(rows: Ints, codes: Ints, texts: int, words: list[str]) -> tuple[Matrix, list[str]]:
    """The counts and names of each two words in a row. Stop words are passed over."""
    kept = np.array([bool(word) for word in words], dtype=bool)[codes]
    rows, codes = rows[kept], codes[kept]
    together = rows[:-1] == rows[1:]
    pair_codes, pairs = pd.factorize((codes[:-1] * len(words) + codes[1:])[together])
    names = [f"{words[pair // len(words)]} {words[pair % len(words)]}" for pair in pairs.tolist()]
    return _counts(rows[1:][together], pair_codes, texts, len(names)), names


def _pieces(counts: Matrix, words: list[str]) -> tuple[Matrix, list[str]]:
    """The counts and names of pieces of words. "[<wa]" starts a word, and "[es>]" ends one."""
    marked = [f"<{word}>" for word in words]
    each = [[f"[{w[i : i + n]}]" for n in _RUNS for i in range(len(w) - n + 1)] for w in marked]
    owners = np.repeat(np.arange(len(words)), [len(pieces) for pieces in each])
    codes, names = pd.factorize(np.fromiter(chain.from_iterable(each), object, len(owners)))
    return counts @ _counts(owners, codes, len(words), len(names)), names.tolist()


def _holding(counts: Matrix, times: Floats | None) -> Array:
    """How many texts hold each term."""
    each = None if times is None else np.repeat(times, np.diff(counts.indptr))
    return np.bincount(counts.indices, each, minlength=counts.shape[1])


def _commonest(counts: Matrix, terms: list[str], size: int, times: Floats | None) -> list[str]:
    holding = _holding(counts, times)
    ranked = sorted(zip((-holding).tolist(), terms, strict=True))
    # A term in one text says nothing about another, unless there is nothing else to go on.
    shared = [term for minus, term in ranked if term and minus < -1]
    return (shared or [term for _, term in ranked if term])[:size]


def _unmask(word: str) -> str:
    """Read digits and signs as letters where the word is mostly letters, but leave "150p"."""
    plain = word.translate(_DISGUISES)
    letters = sum(map(str.isalpha, word))
    return plain if plain.isalpha() and letters >= 3 and 2 * letters >= len(word) else word
