"""Planted slices are found and described; random errors give none."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import chi2_contingency, fisher_exact

import diagwidgets as dw
from diagwidgets.diagnostics.slices.conditions import roundest
from diagwidgets.diagnostics.slices.counting import Search
from diagwidgets.diagnostics.slices.fisher import log_p_value

ROWS = 3000


@pytest.fixture(scope="module")
def loans():
    rng = np.random.default_rng(0)
    words = np.where(rng.random(ROWS) < 0.08, "password", "meeting")
    return pd.DataFrame(
        {
            "income": rng.integers(10, 120, ROWS) * 1000.0,
            "age": np.where(rng.random(ROWS) < 0.08, np.nan, rng.integers(18, 80, ROWS)),
            "term": rng.choice(["36 months", "60 months"], ROWS),
            "note": [f"please see the note about the {w} at desk {i}" for i, w in enumerate(words)],
        }
    )


def with_errors(rows, chance, seed=1, **keywords):
    rng = np.random.default_rng(seed)
    y = rng.integers(2, size=len(rows))
    return dw.Predictions(y, 0.1 + 0.8 * (y ^ (rng.random(len(y)) < chance)), rows, **keywords)


@pytest.mark.parametrize(
    ("rule", "inside"),
    [
        ("age is missing", lambda f: f.age.isna()),
        ("note has the word 'password'", lambda f: f.note.str.contains("password")),
        ("income ≥ 97,000", lambda f: f.income >= 97_000),
        (
            "income < 40,000 and term = 60 months",
            lambda f: (f.income < 40_000) & (f.term == "60 months"),
        ),
    ],
)
def test_a_planted_slice_is_found_once(loans, rule, inside):
    inside = inside(loans).to_numpy()
    p = with_errors(loans, np.where(inside, 0.7, 0.05))
    (found,) = p.slices()
    assert found.rule == rule
    np.testing.assert_array_equal(found.positions, np.flatnonzero(inside))
    assert found.error == pytest.approx(p.wrong[inside].mean())
    assert found.rest_error == pytest.approx(p.wrong[~inside].mean())
    assert found.share == pytest.approx(p.wrong[inside].sum() / p.wrong.sum())


def test_the_p_value_allows_for_the_search(loans):
    gap = loans.age.isna().to_numpy()
    p = with_errors(loans, np.where(gap, 0.25, 0.05))
    alone = fisher_exact(pd.crosstab(gap, p.wrong), "greater").pvalue
    assert 40 * alone < p.slices()[0].p_value < 0.05


def test_near_duplicates_merge_and_the_worse_of_two_comes_first(loans):
    rows = loans.assign(salary=loans.income / 12 + np.random.default_rng(2).normal(0, 50, ROWS))
    chance = np.select([rows.income >= 100_000, rows.age.isna()], [0.7, 0.4], 0.05)
    first, second = with_errors(rows, chance).slices()
    assert first.rule.startswith(("income ≥", "salary ≥"))
    assert second.rule == "age is missing"
    assert len(with_errors(rows, chance).slices(most=1)) == 1


def test_regression(loans):
    rng, gap = np.random.default_rng(3), loans.age.isna().to_numpy()
    y = rng.normal(size=ROWS)
    said = rng.normal(y, np.where(gap, 3, 1))
    (found,) = dw.Predictions(y, said, loans).slices()
    assert found.rule == "age is missing"
    assert found.error == pytest.approx(np.mean((said - y)[gap] ** 2))


def test_a_small_slice_among_many_rows():
    rows = pd.DataFrame(np.random.default_rng(5).integers(10, size=(80_000, 3)), columns=[*"abc"])
    inside = ((rows.a < 1) & (rows.c >= 9)).to_numpy()
    (found,) = with_errors(rows, np.where(inside, 0.08, 0.01)).slices()
    np.testing.assert_array_equal(found.positions, np.flatnonzero(inside))


def test_a_true_class():
    rng = np.random.default_rng(4)
    y = rng.integers(10, size=1000)
    said = (y + (rng.random(1000) < np.where(y == 8, 0.5, 0.05))) % 10
    assert [s.rule for s in dw.Predictions(y, np.eye(10)[said]).slices()] == ["true class = 8"]


def test_weights_count_and_rows_of_no_weight_keep_their_places(loans):
    gap, weights = loans.age.isna().to_numpy(), np.arange(ROWS) % 3
    wrong = with_errors(loans, np.where(gap, 0.7, 0.05)).wrong
    (found,) = with_errors(loans, np.where(gap, 0.7, 0.05), weights=weights).slices()
    np.testing.assert_array_equal(found.positions, np.flatnonzero(gap & (weights > 0)))
    assert found.error == pytest.approx(np.average(wrong[gap], weights=weights[gap]))


def test_random_errors_give_nothing(loans):
    found = [with_errors(loans.drop(columns="note"), 0.15, seed).slices() for seed in range(40)]
    assert sum(map(bool, found)) <= 2
    assert repr(min(found, key=len)).startswith("No slice")


@pytest.mark.parametrize("chance", [0, 1])
def test_all_right_or_all_wrong_gives_nothing(loans, chance):
    assert with_errors(loans, chance).slices().to_frame().empty


def test_copies_of_a_row_are_no_evidence_once_grouped(loans):
    few, groups = with_errors(loans[:200], 0.2), np.repeat(np.arange(200), 15)
    copies = few.y_true[groups], few.scores[groups], loans.drop(columns="note").iloc[groups]
    assert dw.Predictions(*copies).slices()
    assert not dw.Predictions(*copies, groups=groups).slices()


@pytest.mark.parametrize("n", [30, 500, 50_000])
def test_fisher(n):
    rng = np.random.default_rng(n)
    inside, among = rng.random((2, n)) < [[0.3], [0.8]]
    wrong = rng.random(n) < 0.3 + inside * 3 / np.sqrt(n)
    expected = fisher_exact(pd.crosstab(inside[among], wrong[among]), "greater").pvalue
    assert log_p_value(wrong, inside, among, None) == pytest.approx(np.log(expected))


def test_the_search_finds_the_pair_that_brute_force_does(loans):
    rows = loans.drop(columns="note")
    p = with_errors(rows, np.where((rows.income > 80_000) & (rows.age < 40), 0.3, 0.1))
    search, left = Search(p.columns.values(), p.wrong, 5), np.arange(ROWS) % 7 > 0

    def g_test(rule):
        inside, wrong = search.rows(rule)[left], p.wrong[left]
        if inside.sum() < 5 or wrong[inside].mean() <= wrong.mean():
            return 0
        table = np.bincount(2 * inside + wrong, minlength=4).reshape(2, 2)
        return chi2_contingency(table, correction=False, lambda_="log-likelihood").statistic

    pairs = [(i, j) for j in range(search.singles) for i in range(j)]
    assert search.strongest(left, {1: 1, 2: 1})[0] == max(pairs, key=g_test)


@pytest.mark.parametrize(
    ("low", "high", "expected"),
    [
        (39_200, 40_700, 40_000),
        (-0.3, 2, 0),
        (0.123, 0.131, 0.13),
        (-77, -68, -70),
        (7.25, 7.25, 7.25),
    ],
)
def test_cuts_are_round(low, high, expected):
    assert roundest(low, high) == expected


def test_a_slice_is_never_better_than_the_rows_it_is_shown_against():
    shop = np.repeat(["a", "b", "c"], [100, 200, 1700])
    residuals = np.repeat([30.0, 2.0, 0.1], [100, 200, 1700])
    residuals *= np.random.default_rng(0).uniform(0.9, 1.1, 2000)
    residuals[100:300] *= 2.5  # 25 against 0.01 in "c", but against 50 in "a" and "c" together
    y = np.linspace(0, 1, 2000)
    found = dw.Predictions(y, y + residuals, rows=pd.DataFrame({"shop": shop})).slices()
    assert found
    assert all(s.error > s.rest_error for s in found)
