"""The matrix is made by rules that the training rows alone decide."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.ensemble import RandomForestClassifier

import diagwidgets as dw

PARTS = np.array(["train"] * 120 + ["validation"] * 40 + ["test"] * 40)


@pytest.mark.parametrize("gap", [np.nan, np.inf, -np.inf])
def test_gaps_get_the_training_median_and_an_indicator(gap, frame):
    missing = frame.index % 7 == 0
    exp = dw.Experiment(frame.assign(a=frame.a.mask(missing, gap)), "y", split=PARTS)
    median = frame.a[~missing & (PARTS == "train")].median()
    by_hand = frame.assign(a=frame.a.mask(missing, median), gap=missing)
    expected = dw.Experiment(by_hand, "y", split=PARTS).predictions().scores
    np.testing.assert_allclose(exp.predictions().scores, expected)
    assert any("Gaps in 'a'" in note for note in exp.notes)


def test_missing_can_be_a_slice(rng):
    x = rng.normal(size=2000)
    frame = pd.DataFrame({"x": np.where(rng.random(2000) < 0.2, np.nan, x), "y": x > 0})
    assert "missing" in dw.Experiment(frame, "y").predictions().slices()[0].rule


def test_a_category_first_seen_in_validation_sets_no_indicator(frame):
    frame["c"] = np.where(PARTS == "train", ["u", "v"] * 100, "new")
    exp = dw.Experiment(frame, "y", split=PARTS)
    weights, rows = exp.fit().coefficients, frame[PARTS == "validation"]
    z = weights["intercept"] + rows.a * weights["a"] + rows.b * weights["b"]
    np.testing.assert_allclose(exp.predictions().scores, 1 / (1 + np.exp(-z)))


def test_rare_levels_are_pooled(frame):
    frame["c"] = [f"v{i}" if i % 4 == 0 else "usual" for i in range(200)]
    frame["d"] = [f"v{i // 2}" for i in range(200)]
    exp = dw.Experiment(frame, "y")
    assert list(exp.fit().coefficients.index[3:]) == ["c = usual", "c is rare"]
    assert exp.notes == [
        "Rare levels of 'c' are pooled.",
        "Not used, having only rare levels: 'd'.",
    ]


@pytest.mark.parametrize(
    ("step", "used"),
    [("h", "time, hour"), ("5D", "time, month, weekday"), ("MS", "time, month"), ("YS", "time")],
)
def test_a_date_gives_the_cycles_that_it_goes_round(step, used, frame):
    exp = dw.Experiment(frame.assign(c=pd.date_range("2001", periods=200, freq=step)), "y")
    assert exp.notes == [f"'c' holds dates, used as: {used}."]


@pytest.mark.parametrize(("factor", "offset"), [(1e200, 0), (1e-200, 0), (1000, 1e9)])
def test_units_and_offsets_never_matter(factor, offset, frame):
    plain = dw.Experiment(frame, "y", degree=3).predictions().scores
    exp = dw.Experiment(frame.assign(a=frame.a * factor + offset), "y", degree=3)
    np.testing.assert_allclose(exp.predictions().scores, plain, atol=1e-6)


def test_a_degree_with_nothing_to_raise_is_noted(frame):
    exp = dw.Experiment(frame[["a"]] > 0, frame.y, degree=2)
    assert any("degree has no effect" in note for note in exp.notes)


WORDS = ["buy", "Buy", "now", "meeting", "meetings", "w4tches", "lunch", "unheard"]
CELLS = {
    "x": st.floats(-1e12, 1e12) | st.sampled_from([np.nan, np.inf]),
    "kind": st.sampled_from(["a", "b", "c", "k0", "aardvark", "zebra", None]),
    "day": st.datetimes(pd.Timestamp("1900"), pd.Timestamp("2100")).map(lambda t: pd.Timestamp(t)),
    "flag": st.booleans(),
    "text": st.lists(st.sampled_from(WORDS), max_size=6).map(" ".join),
    "y": st.integers(0, 1),
}
MODELS = [
    dw.LogisticRegression(degree=2),
    dw.LinearRegression(degree=2),
    dw.NeuralNetwork(hidden=(3,)),
    RandomForestClassifier(3),
]


def mixed_rows():
    rng = np.random.default_rng(1)
    return pd.DataFrame(
        {
            "x": np.where(rng.random(80) < 0.1, np.nan, rng.normal(size=80)),
            "kind": [*(f"k{i}" for i in range(14)), *rng.choice(["a", "b", "c"], 66)],
            "day": pd.date_range("2020", periods=80, freq="17D", unit="us"),
            "flag": rng.random(80) < 0.5,
            "text": [" ".join(rng.choice(WORDS[:-1], 5)) for _ in range(80)],
            "y": rng.integers(0, 2, 80),
        }
    )


@settings(max_examples=25, deadline=None, derandomize=True, database=None)
@given(
    changes=st.dictionaries(st.integers(50, 79), st.fixed_dictionaries(CELLS), min_size=1),
    model=st.sampled_from(MODELS),
    folds=st.sampled_from([None, 3]),
)
def test_changing_held_out_rows_never_changes_a_fitted_model(changes, model, folds):
    # With folds the validation rows are fitted too, so every row that changes is a test row.
    parts = ["train"] * 50 + ["test" if folds else "validation"] * 15 + ["test"] * 15
    original, changed = mixed_rows(), mixed_rows()
    for row, cells in changes.items():
        for name, cell in cells.items():
            changed.loc[row, name] = cell
    before, after = (
        dw.Experiment(rows, "y", model=model, split=parts, folds=folds, kinds={"text": "text"})
        for rows in (original, changed)
    )
    np.testing.assert_array_equal(before.fit().predict(original), after.fit().predict(original))
    np.testing.assert_array_equal(*(e.learning_curve([20], 1).train for e in (before, after)))
