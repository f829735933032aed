"""Powers and cross terms of the numeric columns, lowest degree first."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import combinations_with_replacement, product
from math import comb, prod

import numpy as np

from diagwidgets.arrays import Floats

Term = tuple[int, ...]  # the columns multiplied together: (0, 0, 2) is x0² · x2
_POWERS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


def count_terms(columns: int, degree: int) -> int:
    """How many terms there would be, without making them."""
    return comb(columns + degree, degree) - 1


@lru_cache(maxsize=64)
def terms(columns: int, degree: int) -> tuple[Term, ...]:
    """Every term. Those of a lower degree are a prefix of those of a higher one."""
    powers = range(1, degree + 1)
    return tuple(t for d in powers for t in combinations_with_replacement(range(columns), d))


def expand(z: Floats, degree: int) -> Floats:
    """columns × rows to terms × rows. Each term is a lower one times one column."""
    if degree == 1:
        return z
    every = terms(len(z), degree)
    place = {term: i for i, term in enumerate(every)}
    out = np.empty((len(every), z.shape[1]))
    out[: len(z)] = z
    for i, term in enumerate(every[len(z) :], len(z)):
        np.multiply(out[place[term[:-1]]], z[term[-1]], out=out[i])
    return out


def term_name(term: Term, names: Sequence[str]) -> str:
    """As in "weight²·year"."""
    powers = Counter(term).items()
    return "·".join(names[j] + (str(p).translate(_POWERS) if p > 1 else "") for j, p in powers)


def in_raw_units(weights: Floats, degree: int, mean: Floats, sd: Floats) -> tuple[float, Floats]:
    """Rewrite a polynomial in z = (x − mean) / sd as one in x: its constant, and its weights."""
    every = terms(len(mean), degree)
    raw: dict[Term, float] = dict.fromkeys(((), *every), 0.0)
    for term, weight in zip(every, weights, strict=True):
        powers = Counter(term).items()
        for kept in product(*(range(p + 1) for _, p in powers)):  # the binomial theorem
            parts = list(zip(powers, kept, strict=True))
            factor = prod(comb(p, k) * (-mean[j]) ** (p - k) / sd[j] ** p for (j, p), k in parts)
            raw[tuple(j for (j, _), k in parts for _ in range(k))] += weight * factor
    return float(raw[()]), np.array([raw[term] for term in every])
