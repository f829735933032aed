"""Each exercise takes a worked answer, turns down a likely slip, and survives nonsense."""

import re

import numpy as np
import pytest
from sklearn.metrics import f1_score, mean_squared_error
from sklearn.preprocessing import StandardScaler

import diagwidgets as dw
from diagwidgets.course import check, lessons
from diagwidgets.course.exercises import EXERCISES

FOR_BIAS = ["lower lambda", "More features", "polynomial terms"]
FOR_VARIANCE = ["higher λ", "fewer features", "more examples"]


def standardise(value, training):
    return StandardScaler().fit(training[:, None]).transform([[value]]).item()


def f1(tp, fp, fn):
    return f1_score([1] * tp + [0] * fp + [1] * fn, [1] * (tp + fp) + [0] * fn)


# The right answer, and then a wrong one.
ANSWERS = {
    "1a": (lambda h, y: mean_squared_error(y, h) / 2, mean_squared_error),
    "1b": (np.mean((np.array([0.9, 0.4, 0.6, 0.2, 0.5]) >= 0.5) != [1, 1, 0, 0, 1]), 0.6),
    "1c": ("test", "validation"),
    "2a": ("High  bias", "high variance"),
    "2b": (3, 4),
    "2c": (5, 12),
    "3a": (standardise, lambda value, training: value - training.mean() / training.std()),
    "3b": ("lower lambda", "raise λ"),
    "3c": (0.01, 0),
    "4a": ("high variance", "high bias"),
    "4b": (12.1, 1.2),
    "4c": (9, 8),
    "5a": (FOR_VARIANCE, FOR_BIAS),
    "5b": (FOR_BIAS, FOR_BIAS[:2]),
    "5c": (10, 3),
    "6a": (dw.NeuralNetwork((10,)).size(20, 1), 210),
    "6b": ("higher lam", "more units"),
    "6c": (32, 4),
    "7a": ("1001", "2001"),
    "7b": ("within noise", "a real gain"),
    "7c": (400, 50),
    "8a": (lambda error, read, tagged: error * (read - tagged) / read, lambda e, r, t: e * t / r),
    "8b": ("blurred", "dogs"),
    "9a": (40 / 200, 40 / 50),
    "9b": (f1, lambda tp, fp, fn: (tp / (tp + fp) + tp / (tp + fn)) / 2),
    "9c": ("b", "A"),
    "10a": (["false alarms", "recall"], ["recall", "precision"]),
    "10b": (19 / 20, 1 / 20),
    "10c": (0.4, 0.5),
    "11a": (["grammar", "digits"], ["digits", "grammar", "salary"]),
    "11b": ("more columns", "more houses"),
    "11c": (406, 1758),
    "12a": ("groups", "folds"),
    "12b": (320, 400),
    "12c": ("too low", "fair"),
}


@pytest.mark.parametrize("name", ANSWERS)
def test_right_and_wrong_answers(name):
    right, wrong = (check(name, answer) for answer in ANSWERS[name])
    assert right, right
    assert wrong.outcome == "wrong"
    assert EXERCISES[name].why in right.message
    assert EXERCISES[name].why not in wrong.message


def test_false_alarms_are_counted_as_the_table_counts_them():
    table = dw.ErrorAnalysisTable(dw.datasets.emails(6000), split=(0.4, 0.4, 0.2))
    table.search = "kind = ham"
    assert check("8c", len(table.result))
    assert not check("8c", len(table.result) + 1)
    table.close()


def test_the_lessons_ask_every_exercise_once_in_order():
    asked = [re.findall(r'check\(\\"(\w+)', path.read_text("utf-8")) for path in lessons()[1:]]
    assert asked == [[f"{n}{letter}" for letter in "abc"] for n in range(1, 13)]
    assert {name for names in asked for name in names} == set(EXERCISES) == {*ANSWERS, "8c"}


@pytest.mark.parametrize("name", EXERCISES)
def test_nonsense_gets_a_hint_and_never_an_exception(name):
    assert check(name, ...).outcome == check(name, [...]).outcome == "blank"
    for nonsense in (None, "<b>?", True, [], {}, np.arange(3), len, float("nan"), -1.5):
        feedback = check(name, nonsense)
        assert feedback.outcome == "wrong"


def test_what_a_student_typed_stays_text_in_the_feedback():
    def fails(predicted, actual):
        raise ValueError("<i>?")

    assert "&lt;i&gt;?" in check("1a", fails)._repr_html_()


def test_a_likely_slip_gets_its_own_hint():
    assert "That is the recall" in check("9a", 0.8).message
    assert "gave 10.0, not 5.00" in check("1a", mean_squared_error).message
    assert check("1a", lambda predicted, actual: ...).outcome == "blank"


def test_an_unknown_exercise_is_refused():
    with pytest.raises(ValueError, match="no exercise '13a'"):
        check("13a", 1)
