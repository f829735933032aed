import numpy as np
import pytest
from sklearn.svm import SVC

import diagwidgets as dw
from diagwidgets.diagnostics.curves.learning_curve import learning_curve, learning_curves
from diagwidgets.evaluation.matrices import orders
from diagwidgets.evaluation.preview import preview
from tests import oracle


@pytest.mark.parametrize("task", ["regression", "binary", "multiclass"])
@pytest.mark.parametrize("split", oracle.SPLITS)
def test_every_cell(task, split):
    frame = oracle.mixed_table(task=task)
    exp = dw.Experiment(frame, "y", **oracle.SPLITS[split])
    most = min(len(fold.train) for fold in exp.split.folds)
    curve = exp.learning_curve([10, most], 4)
    oracle.check_curve(exp, frame, curve)
    for r in range(4):
        rows, held = curve.rows(1, r), exp.split.folds[r % len(exp.split.folds)].validation
        if "groups" in split:
            assert not set(oracle.GROUPS[rows]) & set(oracle.GROUPS[held])
        if "order" in split:
            assert oracle.TIMES[rows].max() < oracle.TIMES[held].min()


@pytest.mark.parametrize("task", ["regression", "binary", "multiclass"])
@pytest.mark.parametrize("split", ["groups, folds", "order, folds"])
def test_every_cell_of_a_sparse_matrix(task, split):
    x, frame = oracle.sparse_table(task)
    exp, dense = dw.Experiment(x, frame["y"], **oracle.SPLITS[split]), x.toarray()
    oracle.check_curve(exp, frame, exp.learning_curve([10, 50], 4), (dense[:, :0], dense))
    oracle.check_sweep(exp, frame, exp.sweep(lam=[0.1, 1, 10]), (dense[:, :0], dense))


@pytest.mark.parametrize("task", ["regression", "binary", "multiclass"])
@pytest.mark.parametrize("form", ["mixed", "sparse"])
def test_every_cell_of_many_lams_at_once(task, form):
    """At 6 rows there are fewer rows than columns. λ = 0.015 and 0.012 lie between anchors."""
    x, frame = oracle.sparse_table(task)
    encoded, settings = (np.empty((150, 0)), x.toarray()), {"folds": 2}
    if form == "mixed":
        frame, encoded, settings = oracle.mixed_table(task=task), None, {"degree": 2}
        x = frame.drop(columns="y")
    exp, lams = dw.Experiment(x, frame["y"], **settings), [1, 0.01, 0.012, 0.015, 0.02, 0.1, 1e3]
    for lam, curve in zip(lams, learning_curves(exp.setup, lams, [6, 25, 55], 3), strict=True):
        exp.update(lam=lam)
        assert curve.setup == exp.setup
        oracle.check_curve(exp, frame, curve, encoded)


@pytest.mark.parametrize("model", [dw.LogisticRegression(), dw.NeuralNetwork((2,)), SVC()])
def test_many_lams_at_once_keep_their_previews(model):
    exp = dw.Experiment(dw.datasets.shapes(), model=model)
    for curve in learning_curves(exp.setup, [10, 0.1], [20, 60], 2, previews=True):
        alone = learning_curve(curve.setup, [20, 60], 2, previews=True)
        np.testing.assert_allclose(curve.previews, alone.previews, atol=1e-5)
        np.testing.assert_allclose(curve.validation, alone.validation, rtol=1e-5)


@pytest.mark.parametrize("task", ["regression", "binary", "multiclass"])
def test_matched_validation_scores_as_many_rows_as_were_fitted(task):
    frame = oracle.mixed_table(500, task)
    exp, y = dw.Experiment(frame, "y"), frame["y"].to_numpy()
    curve, held = exp.learning_curve([5, 40, 300], 2, "matched"), exp.split.validation
    encoded = oracle.encode(frame.drop(columns="y"), exp.split.train, 1)
    for r, order in enumerate(orders(exp.setup, held, 2, 5, 0)):
        for i, size in enumerate(curve.sizes):
            p = oracle.scores(*encoded, y, curve.rows(i, r), 1, task != "regression")
            rows = held[order[:size]]
            expected = oracle.METRICS[exp.metric](y[rows], p[rows])
            oracle.assert_close(curve.validation[i, r], expected, exp)


def test_defaults():
    exp = dw.Experiment(dw.datasets.noisy_curve())
    curve = exp.learning_curve()
    assert curve.sizes[-1] == len(exp.split.train)
    assert curve.train.shape == curve.validation.shape == (len(curve.sizes), 50)
    assert len(curve.to_frame()) == curve.train.size
    assert repr(curve).startswith("With 60 training rows, half mean squared error is")
    with pytest.raises(ValueError, match="read-only"):
        curve.train[0, 0] = 0


def test_subsets_are_nested_and_more_repeats_keep_the_first():
    exp = dw.Experiment(dw.datasets.shapes())
    few, many = exp.learning_curve([10, 30], 2), exp.learning_curve([10, 30], 5)
    assert set(few.rows(0, 1)) < set(few.rows(1, 1))
    assert set(few.rows(0, 0)) != set(few.rows(0, 1))
    np.testing.assert_allclose(many.validation[:, :2], few.validation, rtol=1e-5)


@pytest.mark.parametrize(
    "bad",
    [
        {"sizes": [10, 61]},
        {"sizes": [0.5]},
        {"sizes": []},
        {"sizes": 10},
        {"repeats": 0},
        {"validation": "some"},
    ],
)
def test_bad_arguments_are_named(bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        dw.Experiment(dw.datasets.noisy_curve()).learning_curve(**bad)


def test_another_metric_scores_the_same_fits(monkeypatch):
    frame = oracle.mixed_table(task="binary")
    exp = dw.Experiment(frame, "y")
    exp.learning_curve([20, 90], 2)
    monkeypatch.setattr(dw.LogisticRegression, "fit", lambda *_: pytest.fail("fitted again"))
    exp.update(metric="roc_auc")
    oracle.check_curve(exp, frame, exp.learning_curve([20, 90], 2))


def test_a_callable_metric_gets_fewer_repeats():
    exp = dw.Experiment(dw.datasets.noisy_curve(), metric=lambda y, said: abs(y - said).max())
    assert exp.learning_curve().train.shape[1] == 10


def test_a_remembered_curve_carries_the_current_setup():
    exp = dw.Experiment(dw.datasets.noisy_curve())
    first = exp.learning_curve()
    exp.update(target_error=0.1)
    assert exp.learning_curve().setup.target_error == 0.1
    assert exp.learning_curve().train is first.train


@pytest.mark.parametrize(
    ("data", "axes"),
    [(dw.datasets.noisy_curve, 1), (dw.datasets.shapes, 2), (dw.datasets.penguins, 0)],
)
def test_previews_show_the_first_repeat(data, axes):
    exp = dw.Experiment(data())
    curve, shown = learning_curve(exp.setup, repeats=2, previews=True), preview(exp.setup)
    assert len(shown.axes) == axes
    np.testing.assert_array_equal(shown.train[: curve.sizes[1]], curve.rows(1, 0))
    expected = exp.fit().fits.scores(shown.probe, slice(None))[0]
    np.testing.assert_allclose(curve.previews[-1], expected, atol=1e-6)
