"""Rules pick rows by typed values, and whatever a slice prints can be typed back."""

import numpy as np
import pandas as pd
import pytest

import diagwidgets as dw
from diagwidgets.data.data import describing_columns
from diagwidgets.data.table import Table
from diagwidgets.diagnostics.mistakes.rules import matching
from diagwidgets.diagnostics.slices.conditions import binned, describe
from diagwidgets.diagnostics.slices.search import class_column

FRAME = pd.DataFrame(
    {
        "age": [18, 25, 61, np.nan],
        "amount": ["$1,200", "$80", "$1,000", "n/a"],
        "when": ["31/12/2024 09:00", "01/01/2025 12:00", "02/01/2025 00:00", None],
        "vip": [True, False, True, False],
        "member": ["Yes", "no", "yes ", "No"],
        "region": ["Research and Development", "Sales", "Research", None],
        "food and drink": [1, 2, 3, 4],
        "note": ["see a=b", "this is true", "cat or dog", "Catalogue"],
        "id": [2**60, 2**60 + 1, 7, 8],
        "small": np.float32([0.1, 0.7, 0.1, 0.2]),
    },
    index=list("abcd"),
)


@pytest.mark.parametrize(
    ("rule", "rows"),
    [
        *[("amount > 1000", "a"), ("amount >= $1,000", "ac"), ("amount is missing", "d")],
        *[("when > 2025-01-01", "c"), ("when = 1 Jan 2025", "b"), ("when ≤ 2025-01-01", "ab")],
        ("when > 2025-01-01 11:00", "bc"),
        *[("vip is true", "ac"), ("vip = no", "bd"), ("member is true", "ac")],
        *[("member = YES", "ac"), ("vip is not true", "bd"), ("age is known", "abc")],
        *[("age is not missing", "abc"), ("age != 25", "ac"), ("not age = 25", "acd")],
        *[("region = Research and Development", "a"), ("region = Research and age > 9", "c")],
        ("region = Research and Development and food and drink < 3", "a"),
        *[("region ≠ sales", "ac"), ("food and drink > 2", "cd"), ("`food and drink` == 1", "a")],
        *[("age > 20 AND vip is true", "c"), ("age < 20 or age > 60", "ac"), ("AGE>60", "c")],
        ("age < 20 or age > 20 and vip is false", "ab"),
        ("(age < 20 or region = Sales) and vip is false", "b"),
        *[("(age > 20) & (vip == True)", "c"), ("not (age > 20 or (vip is true))", "d")],
        *[("20 < age < 30", "b"), ("60 <= age", "c"), ("age between 18 and 25", "ab")],
        *[("note contains CAT", "cd"), ("note has the word 'cat'", "c")],
        *[("note contains cat or dog", "c"), ("note contains cat or note contains see", "acd")],
        *[(f"id = {2**60 + 1}", "b"), ("id < 8", "c"), ("small = 0.1", "ac")],
        *[("a=b", "a"), ("this is true", "b"), ("'age > 60'", ""), ("61", "c"), ("zebra", "")],
        *[("research and dev", "a"), ("", "abcd")],
    ],
)
def test_rules(rule, rows):
    assert "".join(FRAME.index[matching(FRAME, rule)]) == rows


@pytest.mark.parametrize(
    ("rule", "cause"),
    [
        ("agee > 60", "no column 'agee'. Did you mean 'age'"),
        ("note contains cat and agee > 60", "no column 'agee'"),
        ("agee is missing", "no column 'agee'"),
        ("age > old", "holds numbers"),
        ("age > 60 and", "A condition is"),
        ("age > 20 and < 30", "no column"),
        ("age >", "value is missing"),
        ("(age > 60", "bracket"),
        ("age in (1, 2)", "no column|A condition is"),
        ("age between 20", "range"),
        ("region = Sale", "Did you mean 'Sales'"),
        ("region = Sales or Research", "No row has"),
        ("region > 3", "holds words"),
        ("when > 01/02/2025", "holds dates"),
        ("when > 2025", "holds dates"),
        ("note contains see or dog", "each condition"),
        ("note has the word 'a b'", "one word"),
    ],
)
def test_a_rule_that_is_not_understood_says_so(rule, cause):
    with pytest.raises(ValueError, match=f"not understood.*({cause})"):
        matching(FRAME, rule)


AWKWARD = [
    "food and drink", "a or b", "not", "x > 1", "it's", 'say "hi"', "'q'", "(a)", "a)", " pad ",
    "A", "a", "is missing", "missing", "two\nlines", "<=50K", "= 1", "R & D", "größe", "1", 1,
    "and", "true class", "20 < x", "2019", "contains", "`", "“x”", "x", "x and", "3.50",
]  # fmt: skip


def awkward_table(rng, n=120):
    def pick(values, gaps=True):
        cells = pd.Series([*values, None][: len(values) + gaps], dtype=object)
        return cells.iloc[rng.integers(0, len(cells), n)].reset_index(drop=True)

    def some(count):
        return [AWKWARD[i] for i in rng.permutation(len(AWKWARD))[:count]]

    words = ["cat", "catalogue", "Don't", "$", "Straße", "東", "w@tch", "dog", "1", "x_y"]
    columns = [
        pick(some(5)),
        pick(some(8)),
        pick(rng.normal(size=6) * 10.0 ** rng.integers(-20, 20)),
        pd.Series(rng.normal(size=n) * 1e5),
        pick([0.1, 0.7], gaps=False).astype("float32"),
        pick(["36 months", "60 months"]),
        pick(["$1,200", "$80", "$15,000.50", "n/a"]),
        pick([True, False]),
        pd.Series(pd.Timestamp("1969-12-01") + pd.to_timedelta(rng.integers(0, 2000, n), "h")),
        pd.Series([" ".join(rng.choice(words, 6)) for _ in range(n)]),
    ]
    names = list({str(name): name for name in [*some(4), ("t", 1), *some(12)]}.values())[
        :10
    ]  # never both 1 and "1"
    return pd.concat(columns, axis=1).set_axis(pd.Index(names, tupleize_cols=False), axis=1)


@pytest.mark.parametrize("seed", range(12))
def test_every_condition_and_pair_can_be_typed_back(seed):
    rng = np.random.default_rng(seed)
    frame = awkward_table(rng)
    columns = describing_columns(Table(frame))
    found = [
        (condition, meets[bins.codes])
        for column in columns.values()
        for bins in binned(column, 1)
        for condition, meets in zip(bins.conditions, bins.meets, strict=True)
    ]
    assert len({condition.column.name for condition, _ in found}) == 10
    for condition, rows in found:
        other, others = found[rng.integers(len(found))]
        for rule, expected in ([condition], rows), ([condition, other], rows & others):
            assert (matching(frame, describe(rule), columns) == expected).all(), describe(rule)


@pytest.mark.parametrize("seed", range(20))
def test_every_slice_can_be_typed_back(seed):
    rng = np.random.default_rng(seed)
    frame = awkward_table(rng, 600)
    cells = frame.iloc[:, seed % 10].astype(str).fillna("")
    y = rng.integers(0, 2, 600)
    wrong = cells <= cells.sort_values().iloc[100] if seed % 7 else y == 1
    p = dw.Predictions(y, np.where(wrong, 0.9 - 0.8 * y, 0.1 + 0.8 * y), frame)
    columns = {**p.columns, class_column(p).name: class_column(p)}
    assert p.slices()
    for found in p.slices():
        assert np.array_equal(np.flatnonzero(matching(frame, found.rule, columns)), found.positions)
