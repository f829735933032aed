"""Each column is read as what it is, and a note says so wherever that was a judgement."""

import datetime
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import diagwidgets as dw
from diagwidgets.data.columns import kinds

N = 200
ROWS = np.arange(N)
DAYS = pd.date_range("2021-01-13", periods=N, freq="5D")
SENTENCES = [f"the parcel {i} came {i % 7} days late" for i in ROWS]


def with_column(frame, values, name="c", **keywords):
    return dw.Experiment(frame.assign(**{name: values}), "y", **keywords)


def noted(exp, *parts):
    return any(all(part in note for part in parts) for note in exp.notes)


COLUMNS = {
    "number": {
        "decimals": [None, *(Decimal(i) / 7 for i in range(N - 1))],
        "durations": pd.to_timedelta(ROWS % 9, unit="D"),
        "times": [datetime.time(i % 24, i % 60) for i in ROWS],
        "sparse": pd.arrays.SparseArray(ROWS % 3),
        "stored as categories": pd.Categorical([f"{i / 8}" for i in ROWS]),
    },
    "boolean": {"plain": ROWS % 3 == 0, "with gaps": [True, False, None, True] * 50},
    "date": {
        "zoned": DAYS.tz_localize("Europe/Paris"),
        "objects": DAYS.date,
        "text": DAYS.strftime("%d/%m/%Y"),
        "periods": pd.period_range("2001", periods=N, freq="M"),
        "arrow": pd.array(DAYS.date, pd.ArrowDtype(pa.date32())),
    },
    "category": {
        "words": ["New York", "Rome", "NA", None] * 50,
        "mixed": [1, "a", 2.5, "b"] * 50,
        "open-ended": ["0", "1", "2", "3+"] * 50,
        "bins": pd.cut(ROWS % 17, 4),
        "declared": pd.Categorical(ROWS % 40),
        "codes with zeros": ["01", "02", "10", "11"] * 50,
    },
    "text": {
        "sentences": SENTENCES,
        "stored as categories": pd.Categorical(SENTENCES),
        "lists of words": [["red", "big"], ["red"], [], ["old"]] * 50,
    },
    "id": {
        "labels": [f"id{i}" for i in ROWS],
        "stored as categories": pd.Categorical([f"id{i}" for i in ROWS]),
        "vectors": list(np.eye(N)),
        "arrow lists": pd.array([[1, i] for i in ROWS], pd.ArrowDtype(pa.list_(pa.int64()))),
    },
}


@pytest.mark.parametrize(("kind", "case"), [(k, case) for k in COLUMNS for case in COLUMNS[k]])
def test_the_kind_is_found_and_new_rows_are_read_alike(kind, case, frame):
    frame = frame.assign(c=COLUMNS[kind][case])
    exp = dw.Experiment(frame, "y")
    assert exp.kinds["c"] == kind
    assert ("c" in exp.columns) == (kind != "id")
    assert kind not in ("date", "text", "id") or noted(exp, "'c'")
    again = exp.fit().predict(frame.iloc[exp.split.validation[:2]])
    np.testing.assert_allclose(again, exp.predictions().scores[:2])


@pytest.mark.parametrize(
    "name", ["id", "Unnamed: 0", "Unnamed: 0.1", "PassengerId", "userid", "S.No", "level_0", ""]
)
def test_row_numbers_under_such_a_name_are_no_feature(name, frame, rng):
    exp = with_column(frame, rng.permutation(N) + 1000, name)
    assert exp.columns == ("a", "b")
    assert noted(exp, repr(name), "not a feature")


@pytest.mark.parametrize(
    ("name", "values"),
    [("x", ROWS), ("year", 1990 + ROWS), ("paid", ROWS * 7), ("index", ROWS / 7), ("no", ROWS % 5)],
)
def test_what_only_resembles_an_id_is_a_feature(name, values, frame):
    assert with_column(frame, values, name).kinds[name] == "number"


def test_a_repeating_id_suggests_groups_where_none_are_inferred(frame):
    exp = with_column(frame, ROWS // 4, "patient_id", order_by=ROWS)
    assert noted(exp, "groups='patient_id'")


def test_a_kind_can_be_overridden(frame):
    exp = with_column(frame, ROWS % 3, kinds={"c": "category", "b": "id"})
    assert list(exp.fit().coefficients.index.sort_values()) == [
        "a",
        "c = 0",
        "c = 1",
        "c = 2",
        "intercept",
    ]
    with pytest.raises(dw.DataError, match="Did you mean 'category'"):
        with_column(frame, ROWS, kinds={"c": "categorical"})
    with pytest.raises(dw.DataError, match=r"'c' holds .* not numbers"):
        with_column(frame, ["u", "v"] * 100, kinds={"c": "number"})


@pytest.mark.parametrize("gap", ["n/a", "#DIV/0!", "ask Sam"])
def test_numbers_held_as_text_are_those_numbers(gap, frame, rng):
    numbers = np.r_[12, np.nan, rng.uniform(0, 9000, N - 2).round(1)]
    cells = [" 12 ", gap, *(f"{x:,}" for x in numbers[2:])]
    exp = with_column(frame, cells)
    assert exp.fit().coefficients.equals(with_column(frame, numbers).fit().coefficients)
    assert noted(exp, "'c'", "numbers")


def test_a_column_with_two_readings_is_refused_and_can_be_ignored(frame):
    with pytest.raises(dw.DataError, match=r"'01/02/2024'.*ignore=\['c'\]"):
        with_column(frame, "01/02/2024")
    assert with_column(frame, "01/02/2024", ignore="c").columns == ("a", "b")


@pytest.mark.parametrize("spellings", [["Yes", "yes", "YES "], ["café", "cafe\u0301", "Café"]])
def test_spellings_of_one_label_are_merged(spellings, frame):
    exp = with_column(frame, [*spellings, "other"] * 50)
    plain = with_column(frame, (["one"] * 3 + ["other"]) * 50)
    np.testing.assert_array_equal(exp.predictions().scores, plain.predictions().scores)
    assert noted(exp, "'c'", "one label")


def test_codes_whose_case_is_their_meaning_stay_apart(frame):
    names = with_column(frame, ["AA", "Aa", "aa", "aa"] * 50).fit().coefficients.index
    assert {"c = AA", "c = Aa", "c = aa"} <= set(names)


def test_markup_and_formulas_stay_as_written(frame):
    cells = ["<script>", "=SUM(A1)", "$x$", "$x$"] * 50
    exp = with_column(frame, cells, "<b>")
    assert {f"<b> = {cell}" for cell in cells} <= set(exp.fit().coefficients.index)


def test_a_few_words_are_not_tried_as_numbers_or_dates(frame, monkeypatch):
    monkeypatch.delattr(kinds, "parse_numbers")
    monkeypatch.delattr(kinds, "parse_dates")
    assert with_column(frame, ["Twn1", "Good"] * 100).kinds["c"] == "category"


def test_notes_cover_only_the_columns_in_use(frame):
    exp = with_column(frame.assign(d=ROWS.astype(str)), SENTENCES)
    assert noted(exp, "'c'") and noted(exp, "'d'")
    exp.update(columns=["a"])
    assert exp.notes == []
