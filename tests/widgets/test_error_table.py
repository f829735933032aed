import numpy as np
import pandas as pd
import pytest

import diagwidgets as dw
from tests.widgets.user import act, banner, page


@pytest.fixture
def table():
    """Rows a, c, d and f are wrong; d is the worst, then a, f and c."""
    rows = pd.DataFrame(
        {"age": [70, 20, 35, None, 50, 61], "town": ["Ayr", "Ely", "Ely", "Ayr", "Ayr", "Rye"]},
        index=list("abcdef"),
    )
    y, scores = [1, 1, 0, 0, 0, 1], [0.1, 0.9, 0.6, 0.99, 0.2, 0.3]
    return dw.ErrorAnalysisTable.from_predictions(y, scores, rows=rows, page_size=3)


def listed(table):
    return "".join(cell.text for cell in page(table).select(".dw-listing tbody th"))


def test_the_users_rows_come_worst_first_a_page_at_a_time(table):
    assert "".join(table.result.index) == "dafc"
    assert listed(table) == "daf"
    act(table, "page", "1")
    assert listed(table) == "c"


def test_sorting_goes_up_then_down_then_back_with_gaps_last(table):
    for expected in ("cfa", "afc", "daf"):
        act(table, "sort", "0")
        assert listed(table) == expected


@pytest.mark.parametrize(
    ("search", "expected"),
    [
        ("ayr", "da"),
        ("age > 60", "af"),
        ("Age ≥ 35 and town != Rye", "ac"),
        ("age is missing", "d"),
        ("town contains 'y' and actual = 1", "af"),
        ("35", "c"),
        ("(", ""),
    ],
)
def test_filters(table, search, expected):
    act(table, "search", value=search)
    assert listed(table) == expected
    act(table, "clear")
    assert listed(table) == "daf"


def test_a_rule_that_makes_no_sense_says_why(table):
    act(table, "search", value="age > old")
    assert "holds numbers" in banner(table)


def test_tags_by_hand_key_bulk_and_rule(table):
    act(table, "tag", "3", " label  noise ")
    act(table, "hotkey", "0", "1")
    table.tag("old", "age > 60")
    table.search = "ely"
    act(table, "tag_all", value="fens")
    act(table, "untag", "5 old")
    assert table.tags == {0: ("label noise", "old"), 2: ("fens",), 3: ("label noise",)}
    assert table.tally.loc["label noise"].tolist() == pytest.approx([2, 0.5, 4 / 6, 2 / 6])
    table.search, table.only_tag = "", ""
    assert listed(table) == "f"


def test_assigning_tags_reaches_a_linked_table(table):
    other = dw.ErrorAnalysisTable(table)
    table.tags = {2: ["x", "y"]}
    assert other.tags == {2: ("x", "y")}
    with pytest.raises(dw.DataError, match="no row at position 9"):
        table.tags = {9: "x"}


def test_a_fair_sample_stands_for_all_the_errors():
    rng = np.random.default_rng(0)
    rows = pd.DataFrame({"u": rng.random(4000)})
    table = dw.ErrorAnalysisTable.from_predictions(
        rng.random(4000) < 0.5, rng.random(4000), rows=rows, sample=True
    )
    assert len(table.result) == 100
    table.tag("low", "u < 0.3")
    assert table.tally["share"]["low"] == pytest.approx((table.result["u"] < 0.3).mean())


def test_tags_outlast_a_refit_which_shows_what_it_fixed_and_broke(moons):
    table = dw.ErrorAnalysisTable(moons)
    before = set(table.positions)
    table.tag("hard")
    moons.update(degree=6, lam=0.01)
    after = set(table.positions)
    assert set(table.tags) == before
    assert f"fixed {len(before - after)} and broke {len(after - before)}" in table.summary
    table.show = "fixed"
    assert set(table.positions) == before - after != set()


def test_clicking_a_slice_filters_to_it():
    rng = np.random.default_rng(0)
    rows, y = pd.DataFrame({"shop": rng.choice(list("abcde"), 2000)}), rng.random(2000) < 0.5
    wrong = rng.random(2000) < np.where(rows["shop"] == "c", 0.5, 0.05)
    table = dw.ErrorAnalysisTable.from_predictions(y, 0.1 + 0.8 * (y ^ wrong), rows=rows)
    act(table, "slice", page(table).select_one("[data-act=slice]")["data-key"])
    assert sorted(table.positions) == np.flatnonzero(wrong & (rows["shop"] == "c")).tolist()


def test_regression_lists_the_largest_residuals(cars):
    residuals = dw.ErrorAnalysisTable(cars).result["residual"].abs()
    p = cars.predictions()
    np.testing.assert_allclose(residuals, np.sort(abs(p.scores - p.y_true))[::-1][: len(residuals)])


def test_the_word_that_misled_the_model_is_marked():
    rng = np.random.default_rng(0)
    filler = [" ".join(f"w{j}" for j in rng.integers(0, 9, 8)) for _ in range(400)]
    loud = rng.random(400) < 0.5
    texts = [f"{'PRIZE' if up else 'lunch'} {rest}" for up, rest in zip(loud, filler, strict=True)]
    table = dw.ErrorAnalysisTable(texts, loud ^ (rng.random(400) < 0.08))
    rows = page(table).select(".dw-listing tbody tr")
    assert rows and all(
        {"PRIZE", "lunch"} & {m.text for m in r.select(".dw-misleads")} for r in rows
    )


def test_digits_get_thumbnails_and_a_matrix_that_filters():
    table = dw.ErrorAnalysisTable(dw.datasets.digits())
    assert len(page(table).select(".dw-listing img")) == 8
    actual, predicted = table.result.iloc[0][["actual", "predicted"]]
    act(table, "pair", f"{actual},{predicted}")
    assert table.result[["actual", "predicted"]].drop_duplicates().values.tolist() == [
        [actual, predicted]
    ]


def test_a_perfect_model_lists_nothing():
    table = dw.ErrorAnalysisTable.from_predictions([0, 1], [0.1, 0.9])
    assert "No rows to list" in page(table).text
    assert table._repr_mimebundle_()["text/plain"].startswith("ErrorAnalysisTable: 0 mistakes")


def filters(table):
    return {chip["data-key"]: chip.text for chip in page(table).select(".dw-filter")}


def test_a_cell_combines_with_the_other_filters_and_each_can_be_removed(table):
    dial = dw.PRThresholdDial(table)
    table.tag("x", where=[0, 1, 3])
    act(table, "show", value="'tagged'")
    act(dial, "cell", "0,1")
    act(table, "search", value="age > 9")
    assert (listed(table), list(filters(table))) == ("a", ["cell", "show", "search"])
    for name, expected in ("show", "af"), ("cell", "afc"), ("search", "daf"):
        act(table, "unfilter", name)
        assert listed(table) == expected
    assert filters(table) == {}


def test_the_list_control_does_not_call_a_cell_of_right_rows_mistakes(table):
    act(dw.PRThresholdDial(table), "cell", "0,0")
    assert listed(table) == "b"
    assert page(table).select_one("[data-act=show] [selected]").text == "the chosen cell"


def test_another_list_starts_at_its_first_page(table):
    dial, table.page_size = dw.PRThresholdDial(table), 1
    for choose in (lambda: act(dial, "cell", "0,1"), lambda: setattr(table, "slice", "age > 9")):
        table.page = 1
        choose()
        assert (table.page, listed(table)) == (0, "a")
    table.page = 1
    table.tag("x")
    assert listed(table) == "f"


def test_a_chosen_slice_outlasts_the_threshold_that_found_it():
    table = dw.ErrorAnalysisTable(dw.datasets.hypothyroid(), threshold=0.99)
    (found, *_) = table.experiment.predictions().slices()
    table.slice, table.threshold = found.rule, 0.01
    p = table.experiment.predictions()
    assert found.rule not in [other.rule for other in p.slices()]
    assert set(table.positions) == set(p.positions[found.positions]) & set(p.positions[p.wrong])
    assert filters(table) == {"slice": found.rule}


def test_multiclass_rows_show_the_score_of_the_dials_class():
    scores = np.array([[0.5, 0.3, 0.2], [0.1, 0.6, 0.3], [0.2, 0.7, 0.1]])
    table = dw.ErrorAnalysisTable.from_predictions(["b", "c", "a"], scores)
    dial = dw.PRThresholdDial(table)
    for j, name in enumerate("abc"):
        dial.positive = name
        assert table.result[f"score of {name}"].tolist() == scores[table.positions, j].tolist()
        assert f"score of {name}" in page(table).select_one(".dw-listing thead").text


def test_the_row_that_is_shown_is_the_one_that_where_tags():
    table = dw.ErrorAnalysisTable(dw.datasets.auto_mpg().frame[::-1], "mpg")
    position, label = (c.text for c in page(table).select(".dw-listing tbody tr > *")[:2])
    table.tag("x", where=[int(position)])
    assert table.result["tags"][int(label)] == ("x",)
    assert position != label


def test_rules_see_typed_values_and_every_class():
    rows = pd.DataFrame({"amount": ["$1,200", "$80", "$5,000", "$7"]})
    table = dw.ErrorAnalysisTable.from_predictions([1, 1, 0, 1], [0.1, 0.2, 0.3, 0.4], rows=rows)
    table.tag("large", "amount > 1000 and true class = 1")
    table.tag("none", "predicted = 1")
    assert table.tags == {0: ("large",)}
    with pytest.raises(ValueError, match="Did you mean 'amount'"):
        table.tag("typo", "amont > 1000")


def test_unmatched_and_removed_tags_are_shown(tmp_path):
    cars, path = dw.datasets.auto_mpg().frame, tmp_path / "tags.csv"
    table = dw.ErrorAnalysisTable(cars, "mpg", tags_file=path, tags={5: "<b>old"})
    stale = path.read_bytes()
    table.tag("new", where=[6, 7])
    path.write_bytes(stale)
    act(table, "look")
    assert "removed 2 tags from the tags file: 'new' on 2 rows" in page(table).text
    act(table, "restore")
    assert (list(table.tags), page(table).select("[data-act=restore]")) == ([5, 6, 7], [])
    other = dw.ErrorAnalysisTable(cars.drop(5), "mpg", tags_file=path)
    assert "'<b>old' on row 5" in page(other).select_one(".dw-banner[role=status]").text
    assert "No row here matches 1 tag" in other.experiment.notes[-1]
