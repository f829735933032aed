"""Which task a target poses, and which class is positive."""

import numpy as np
import pandas as pd
import pytest

import diagwidgets as dw
from diagwidgets.data.target import read_target

LABELS = {
    "words": (lambda y: y.map({0: "No", 1: "Yes"}), "Yes"),
    "careless words": (
        lambda y: y.map({0: "No", 1: "Yes"}).mask((y == 0) & (y.index < 9), "no "),
        "Yes",
    ),
    "1 and 2": (lambda y: y + 1, 2),
    "±1": (lambda y: 2 * y - 1, 1),
    "floats": (lambda y: y * 1.0, 1),
    "digits as text": (lambda y: y.astype(str), 1),
    "bool": (lambda y: y == 1, True),
    "Int64": (lambda y: y.astype("Int64"), 1),
    "unused levels": (lambda y: pd.Categorical.from_codes(y + 1, ["?", "z", "a", "!"]), "a"),
}


@pytest.mark.parametrize("form", LABELS)
def test_any_labels_give_the_numbers_of_0_and_1(form, frame):
    relabel, positive = LABELS[form]
    exp, plain = dw.Experiment(frame.assign(y=relabel(frame.y)), "y"), dw.Experiment(frame, "y")
    assert (exp.task, exp.positive) == ("binary", positive)
    assert f"positive = {positive}" in repr(exp)
    np.testing.assert_array_equal(*(e.learning_curve(repeats=2).validation for e in (exp, plain)))


@pytest.mark.parametrize(("labels", "positive"), [((1, 0), 1), (("TRUE", "FALSE"), "TRUE")])
def test_one_or_true_is_positive_even_where_it_is_the_commoner(labels, positive, frame):
    assert dw.Experiment(frame.assign(y=np.take(labels, frame.y)), "y").positive == positive


def test_one_class_against_the_rest(frame):
    exp = dw.Experiment(frame.assign(y=["a", "b", "c", "c"] * 50), "y", task="binary", positive="b")
    assert exp.classes == ("not b", "b")
    assert exp.predictions().y_true.mean() == 0.25


@pytest.mark.parametrize(
    ("name", "values", "task", "remedy"),
    [
        ("y", np.arange(200) % 4, "multiclass", "task='regression'"),
        ("y", np.repeat(range(7), [30, 55, 55, 35, 18, 6, 1]), "regression", "task='multiclass'"),
        ("y", np.arange(200) % 3 * 10, "regression", "task='multiclass'"),
        ("glass type", np.take([1, 2, 5, 7], np.arange(200) % 4), "multiclass", "regression"),
        ("y", [f"${i * 37:,}.50" for i in range(200)], "regression", "as numbers"),
    ],
)
def test_a_doubtful_task_is_noted(name, values, task, remedy, frame):
    exp = dw.Experiment(frame[["a", "b"]].assign(**{name: values}), name)
    assert exp.task == task
    assert any(remedy in note for note in exp.notes)


def test_the_model_settles_a_doubtful_task(frame):
    frame["y"] = frame.index % 4
    assert dw.Experiment(frame, "y", model=dw.LinearRegression()).task == "regression"


@pytest.mark.parametrize("labels", [(0, 1), ("no", "yes"), (0.5, 7.25)])
def test_rows_with_no_target_are_in_no_split(labels, frame):
    frame["y"] = pd.Series(np.take(labels, frame.y)).mask(frame.index < 7)
    exp = dw.Experiment(frame, "y")
    used = np.concatenate([exp.split.train, exp.split.validation, exp.split.test])
    assert sorted(used) == list(range(7, 200))
    assert "7 rows with no 'y' left out." in exp.notes


@pytest.mark.parametrize(
    ("values", "keywords", "cause"),
    [
        (["a"] * 99 + ["b"] * 100 + ["odd"], {}, "one row has the class 'odd'.*merge"),
        ([0] * 120 + [1] * 79 + [2], {}, "one row has the class 2"),
        ("a", {}, "only 'a'"),
        (0, {}, "only 0"),
        (np.nan, {}, "missing in every row"),
        (pd.date_range("2020", periods=200), {}, "dates"),
        (["a", "b"] * 100, {"positive": "c"}, "no class 'c'"),
        (["a", "b"] * 100, {"task": "regression"}, "not numbers"),
        (["a", "b", "c", "d"] * 50, {"task": "binary"}, "positive="),
    ],
)
def test_an_unusable_target_is_refused_with_its_cause(values, keywords, cause, frame):
    with pytest.raises(dw.DataError, match=cause):
        dw.Experiment(frame.assign(y=values), "y", **keywords)


@pytest.mark.parametrize(
    ("labels", "kept"),
    [
        (["yes", "no", "NA"], 2),
        (["MALE", "FEMALE", "NA"], 2),
        (["EU", "APAC", "?"], 2),
        (["EU", "APAC", "NA"], 3),
        (["Mild", "Severe", "None"], 3),
    ],
)
@pytest.mark.parametrize("dtype", [object, "category"])
def test_a_gap_written_as_a_word_is_no_class(labels, kept, dtype):
    target = read_target(pd.Series(labels * 10, dtype=dtype, name="answer"), None, None)
    assert set(target.classes) == set(labels[:kept])
    assert target.known.tolist() == [True, True, kept == 3] * 10
    assert any("read as no value" in note for note in target.notes) == (kept == 2)
