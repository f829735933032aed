"""Splits, and that every fit of every diagnostic keeps to them."""

from itertools import combinations
from typing import ClassVar

import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator, ClassifierMixin

import diagwidgets as dw

ROWS = np.arange(200)
PERSON = ROWS * 7 % 40
WHEN = ROWS * 37 % 100  # out of order, with ties
OWN = np.take(["train", "Train", "val", "train", "test"], ROWS % 5)
SPLITS = {
    "stratified": {},
    "no test rows": {"split": (0.8, 0.2)},
    "own": {"split": OWN},
    "groups": {"groups": PERSON},
    "order": {"order_by": pd.Timestamp("2024") + pd.to_timedelta(WHEN, unit="D")},
    "folds": {"folds": 4},
    "own with folds": {"split": OWN, "folds": 3},
    "groups with folds": {"groups": PERSON, "folds": 4},
    "order with folds": {"order_by": WHEN, "folds": 3},
    "order and groups": {"order_by": WHEN, "groups": WHEN // 3},
}


class Spy(ClassifierMixin, BaseEstimator):
    """Records the rows that each fit is trained on and then asked about."""

    seen: ClassVar[list] = []

    def __init__(self, alpha=1.0):
        self.alpha = alpha

    def fit(self, x, y):
        self.rows_, self.classes_ = set(x["position"]), np.unique(y)
        return self

    def predict_proba(self, x):
        self.seen.append((self.rows_, set(x["position"])))
        return np.full((len(x), 2), 0.5)

    def predict(self, x):
        return np.full(len(x), self.classes_[1])


def parts(exp):
    return exp.split.train, exp.split.validation, exp.split.test


@pytest.mark.parametrize("how", SPLITS)
def test_the_parts_hold_each_row_once(how, frame):
    exp = dw.Experiment(frame, "y", **SPLITS[how])
    used = np.concatenate(parts(exp))
    assert len(set(used)) == len(used)
    assert len(used) == 200 or f"{200 - len(used)} rows left out" in " ".join(exp.notes)


@pytest.mark.parametrize("how", SPLITS)
def test_no_fit_of_a_curve_or_sweep_crosses_the_split(how, frame):
    keywords = SPLITS[how]
    exp = dw.Experiment(
        frame.assign(position=ROWS), "y", model=dw.Estimator(Spy(), raw=True), **keywords
    )
    Spy.seen.clear()
    exp.learning_curve([10, 40], 4)
    exp.learning_curve([10], 4, "matched")
    exp.sweep(lam=[1, 2])
    exp.predictions()
    for fitted, asked in Spy.seen:
        assert not (fitted | asked) & set(exp.split.test)
    # A fit is also asked about its own rows, for the training error and for a picture.
    pairs = [(list(fitted), list(asked)) for fitted, asked in Spy.seen if not asked & fitted]
    assert len(pairs) >= 2 * 4 + 4 + 3 * len(exp.split.folds)
    for fitted, scored in pairs:
        assert "folds" in keywords or np.isin(fitted, exp.split.train).all()
        if "groups" in keywords:
            assert not np.isin(keywords["groups"][scored], keywords["groups"][fitted]).any()
        if "order_by" in keywords:
            assert WHEN[fitted].max() < WHEN[scored].min()


@pytest.mark.parametrize("how", SPLITS)
def test_the_engines_own_fits_use_the_rows_that_they_claim(how, frame):
    exp = dw.Experiment(frame, "a", ignore="y", lam=0, **SPLITS[how])
    folds = exp.split.folds

    def error(fitted, scored):
        line = np.polyfit(frame.b[fitted], frame.a[fitted], 1)
        return np.mean((np.polyval(line, frame.b[scored]) - frame.a[scored]) ** 2) / 2

    curve = exp.learning_curve([10, 40], 4)
    for i, r in np.ndindex(2, 4):
        train, validation = folds[r % len(folds)]
        assert np.isin(curve.rows(i, r), train).all()
        assert curve.validation[i, r] == pytest.approx(error(curve.rows(i, r), validation))
    mean = np.average([error(*f) for f in folds], weights=[len(f.validation) for f in folds])
    assert exp.sweep(lam=[0]).validation[0] == pytest.approx(mean)


def test_rows_sorted_by_label_give_subsets_with_both_classes(rng):
    y = np.repeat([0, 1], 20)
    curve = dw.Experiment(rng.normal(size=(40, 2)), y).learning_curve(repeats=10)
    assert np.isfinite([curve.train, curve.validation]).all()
    assert all(set(y[curve.rows(i, r)]) == {0, 1} for i, r in np.ndindex(curve.train.shape))


def test_a_rare_class_is_shared_out_in_proportion(frame):
    exp = dw.Experiment(frame.assign(y=ROWS < 10), "y")
    assert [len(part) for part in parts(exp)] == [120, 40, 40]
    assert [np.sum(part < 10) for part in parts(exp)] == [6, 2, 2]


def test_the_seed_decides_the_split(frame):
    first, again, other = (dw.Experiment(frame, "y", seed=s).split.train for s in (1, 1, 2))
    assert first.tolist() == again.tolist() != other.tolist()


def test_folds_score_each_row_once(frame):
    exp = dw.Experiment(frame, "y", folds=5)
    assert exp.predictions().positions.tolist() == np.setdiff1d(ROWS, exp.split.test).tolist()


@pytest.mark.parametrize("in_index", [False, True])
@pytest.mark.parametrize(
    ("role", "values"), [("groups", PERSON), ("order_by", WHEN), ("split", OWN)]
)
def test_a_role_can_be_named_and_is_never_a_feature(role, values, in_index, frame):
    rows = frame.assign(c=values)
    exp = dw.Experiment(rows.set_index("c") if in_index else rows, "y", **{role: "c"})
    assert exp.columns == ("a", "b")
    assert (
        exp.split.train.tolist() == dw.Experiment(frame, "y", **{role: values}).split.train.tolist()
    )


def test_the_test_rows_keep_to_groups_and_order_too(frame):
    for early, late in combinations(parts(dw.Experiment(frame, "y", groups=PERSON)), 2):
        assert not set(PERSON[early]) & set(PERSON[late])
    for early, late in combinations(parts(dw.Experiment(frame, "y", order_by=WHEN)), 2):
        assert WHEN[early].max() < WHEN[late].min()


@pytest.mark.parametrize("keywords", [{}, {"folds": 3}, {"groups": ROWS // 2}])
def test_the_same_message_stays_on_one_side(keywords, frame):
    message = ROWS % 100
    texts = [f"Please call me about order {i}" for i in message[:100]]
    exp = dw.Experiment(texts + [f" {text.upper()}" for text in texts], frame.y, **keywords)
    for one, other in [*exp.split.folds, (exp.split.fitted, exp.split.test)]:
        assert not set(message[one]) & set(message[other])


@pytest.mark.parametrize(
    ("keywords", "cause"),
    [
        ({"split": (60, 20, 20)}, "adding up to 1"),
        ({"split": 0.8}, "shares"),
        ({"split": ["train", "holdout"] * 100}, "'holdout'"),
        ({"split": ["train", "test"] * 100}, "folds=5"),
        ({"split": OWN, "groups": ROWS // 5}, "one group"),
        ({"split": OWN, "order_by": WHEN}, "later than"),
        ({"groups": np.zeros(200)}, "more rows .or groups"),
        ({"order_by": ["soon", "late"] * 100}, "dates or numbers"),
        ({"order_by": np.where(ROWS == 3, np.nan, ROWS)}, "missing in rows 3"),
        ({"folds": 1}, "at least 2"),
        ({"folds": 500}, "fewer"),
    ],
)
def test_an_impossible_split_is_refused_with_its_cause(keywords, cause, frame):
    with pytest.raises(ValueError, match=cause):
        dw.Experiment(frame, "y", **keywords)
