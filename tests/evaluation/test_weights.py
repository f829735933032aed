"""A whole weight gives the same values as that many copies of the row."""

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

import diagwidgets as dw
from diagwidgets.arrays import quantile
from diagwidgets.evaluation.metrics import available
from tests.oracle import mixed_table, sparse_table

TASKS = ["regression", "binary", "multiclass"]


def pair(rows, y, **settings):
    """A weighted Experiment, one on repeated rows, and the weights."""
    weights, part = (
        np.random.default_rng(1).integers(0, 4, len(y)),
        np.resize(["train", "validation", "train", "test"], len(y)),
    )
    copies = np.repeat(np.arange(len(y)), weights)
    repeated = rows.iloc[copies].reset_index(drop=True) if hasattr(rows, "iloc") else rows[copies]
    return (
        dw.Experiment(rows, np.asarray(y), weights=weights, split=part, **settings),
        dw.Experiment(repeated, np.asarray(y)[copies], split=part[copies], **settings),
        weights,
    )


def assert_same(weighted, repeated, lams=(0.03, 1, 30), rtol=1e-5):
    first, second = (exp.sweep(lam=lams) for exp in (weighted, repeated))
    np.testing.assert_allclose(
        [first.train, first.validation], [second.train, second.validation], rtol, 1e-9
    )
    first, second = weighted.evaluate(), repeated.evaluate()
    assert (first.value, first.baseline) == pytest.approx((second.value, second.baseline), rtol)


@pytest.mark.parametrize(
    ("task", "metric"), [(t, m) for t in TASKS for m in available(t != "regression", True)]
)
def test_every_metric(task, metric):
    frame = mixed_table(200, task)
    assert_same(*pair(frame.drop(columns="y"), frame.y, metric=metric, degree=2, knots=2)[:2])


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize("form", ["sparse", "wide", "text"])
def test_every_form_of_features(task, form):
    x, frame = sparse_table(task, width=100 if form == "sparse" else 150)
    if form == "text":
        x = pd.DataFrame(
            {"t": [" ".join(f"w{j}" for j in row.nonzero()[0]) for row in x.toarray()]}
        )
        settings = {"tfidf": True, "vocabulary": 60}
    else:
        x, settings = x if form == "sparse" else x.toarray(), {}
    assert_same(*pair(x, frame.y, **settings)[:2], rtol=1e-4)


@pytest.mark.parametrize("task", TASKS)
def test_a_sparse_matrix_of_many_rows(task):
    x, frame = sparse_table(task, 600)
    assert_same(*pair(x, frame.y)[:2], rtol=1e-4)


def test_no_penalty_a_log_target_and_a_network():
    frame = mixed_table(300)
    x, y = frame.drop(columns="y"), np.exp(frame.y / 3)
    assert_same(*pair(x, y, degree=6, log_target=True)[:2], lams=(0, 1))
    assert_same(*pair(x, y, model=dw.NeuralNetwork((1,), 10))[:2], lams=(10, 30), rtol=0.02)


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize("width", [3, 40])
def test_each_subset_of_a_learning_curve(task, width):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(240, width))
    y = rng.normal(x[:, 0])
    y = y if task == "regression" else np.digitize(y, [0] if task == "binary" else [-0.5, 0.5])
    exp, _, weights = pair(x, y)
    curve, held = exp.learning_curve([20, 60], 3), exp.split.validation
    for i, r in np.ndindex(curve.train.shape):
        rows = [np.repeat(part, weights[part]) for part in (curve.rows(i, r), held)]
        part, rows = np.repeat(["train", "validation"], list(map(len, rows))), np.concatenate(rows)
        one = dw.Experiment(x[rows], y[rows], split=part).sweep(lam=[1])
        assert (curve.train[i, r], curve.validation[i, r]) == pytest.approx(
            (*one.train, *one.validation), 1e-4
        )


@pytest.mark.parametrize(
    "model", [dw.BoostedTrees(60), dw.ChosenTerms(), dw.NeuralNetwork()], ids=repr
)
def test_every_model_follows_the_heavy_rows(model):
    rng = np.random.default_rng(0)
    heavy, x = rng.random(1000) < 0.5, rng.normal(size=1000)
    exp = dw.Experiment(
        x, 10.0 * heavy + x, weights=np.where(heavy, 9, 1), model=model, task="regression"
    )
    assert exp.predictions().scores.mean() == pytest.approx(9, abs=0.4)


def test_weights_reach_slices_remedies_and_your_own_metric():
    frame = mixed_table(400).assign(w=lambda f: 1 + 5 * f.flag)
    exp = dw.Experiment(frame, "y", weights="w", metric=metrics.mean_absolute_error)
    p = exp.predictions()
    assert "w" not in exp.columns
    np.testing.assert_array_equal(p.weights, frame.w.iloc[p.positions])
    before = np.average(abs(p.scores - p.y_true), weights=p.weights)
    assert exp.diagnose().validation == pytest.approx(before)
    remedy = exp.try_remedies()["polynomial terms"]
    remedy.apply()
    after = np.average(abs(exp.predictions().scores - p.y_true), weights=p.weights)
    assert remedy.change.value == pytest.approx(after - before)
    with pytest.raises(TypeError, match="sample_weight"):
        exp.update(metric=lambda y, said: np.abs(y - said).max())


@pytest.mark.parametrize("metric", ["mae", "misclassification"])
def test_the_interval_widens_where_few_rows_hold_the_weight_and_ignores_the_scale(metric):
    frame = mixed_table(2000, "regression" if metric == "mae" else "binary")
    uneven = np.where(np.arange(2000) % 20, 1.0, 100.0)
    found = [
        dw.Experiment(frame, "y", weights=w, metric=metric, lam=0).evaluate()
        for w in (None, uneven, uneven / 1e4)
    ]
    plain, heavy, scaled = (each.high - each.low for each in found)
    assert heavy > 2 * plain
    assert scaled == pytest.approx(heavy, 1e-3)


@pytest.mark.parametrize("bad", [-1, np.nan, np.inf, "heavy"])
def test_a_bad_weight_is_refused_by_its_row(bad):
    with pytest.raises(dw.DataError, match="rows 7"):
        dw.Experiment(
            mixed_table(), "y", weights=[bad if i == 7 else 1 + i % 3 for i in range(150)]
        )


def test_a_class_of_weight_0_is_absent():
    frame = mixed_table(task="multiclass")
    exp = dw.Experiment(frame, "y", weights=(frame.y < 2).to_numpy())
    assert (exp.task, exp.classes) == ("binary", (0, 1))
    assert f"{(frame.y == 2).sum()} rows of weight 0 left out." in exp.notes


def test_a_weighted_quantile_is_that_of_the_copies():
    rng = np.random.default_rng(0)
    values, weights, shares = rng.normal(size=30), rng.integers(1, 5, 30), np.linspace(0, 1, 17)
    expected = np.quantile(np.repeat(values, weights), shares)
    np.testing.assert_allclose(quantile(values, shares, weights), expected)


def test_a_feature_that_the_weights_follow_from_stays_a_feature():
    frame = mixed_table()
    assert "flag" in dw.Experiment(frame, "y", weights=1 + 5 * frame.flag).columns
