"""Notes on what would flatter a score: given when it is there, and only then."""

import numpy as np
import pandas as pd
import pytest

import diagwidgets as dw


def copies(exp):
    return next((note for note in exp.notes if "value for value" in note), None)


@pytest.mark.parametrize(
    ("target", "leak"),
    [
        ("y", lambda f: f.y.map({0: "kept", 1: "closed"})),
        ("y", lambda f: f.y * (5 + f.b)),
        ("y", lambda f: f.b.where(f.y == 1)),
        ("a", lambda f: np.exp(f.a)),
    ],
)
def test_a_column_that_gives_the_target_away_is_named(target, leak, frame):
    notes = dw.Experiment(frame.assign(leak=leak), target).notes
    assert [note.split()[0] for note in notes if "ignore=" in note] == ["'leak'"]
    assert dw.Experiment(frame, target).notes == []


def test_the_column_that_a_target_was_made_from_is_no_feature(frame):
    exp = dw.Experiment(frame, np.exp(frame.a))
    assert exp.columns == ("b", "y")
    assert "'a' holds what was passed as the target" in exp.notes[0]


@pytest.mark.parametrize("columns", [["a", "b", "y"], ["a", "y"]])
def test_copied_rows_are_counted(columns, frame):
    exp = dw.Experiment(pd.concat([frame, frame[:30]])[columns], "y", groups=False)
    held = np.concatenate([exp.split.validation, exp.split.test])
    assert f" {np.isin(held % 200, exp.split.train % 200).sum()} validation" in copies(exp)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("rows", "columns", "scale"), [(300, 4, 3), (2000, 20, 0.6), (5000, 3, 30), (200, 1, 300)]
)
def test_rounded_rows_that_are_equal_by_chance_are_not(rows, columns, scale, seed):
    rng = np.random.default_rng(seed)
    size = rng.normal(size=(rows, 1))
    x = (scale * (size + 0.3 * rng.normal(size=(rows, columns)))).round()
    assert len(np.unique(x, axis=0)) < rows
    assert copies(dw.Experiment(x, size > 0)) is None


def test_real_sets(reference):
    assert copies(dw.Experiment(dw.datasets.penguins().only("bill_length_mm"))) is None
    assert copies(dw.Experiment(reference("adult"), "income", ignore="fnlwgt")) is None
    assert copies(dw.Experiment(reference("esl_spam"), "spam", groups=False))
    assert "'group' alone" in dw.Experiment(reference("spamassassin_features"), "spam").notes[0]
