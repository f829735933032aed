"""Logistic and softmax fits against the textbook's."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import diagwidgets as dw
from diagwidgets.models.solvers.iterative import copies, hessian, paths, preconditioner
from tests import oracle

TASKS = pytest.mark.parametrize("task", ["binary", "multiclass"])


@TASKS
@pytest.mark.parametrize("widest", [700, 0], ids=["hessian", "diagonal"])
def test_dense(task, widest, monkeypatch):
    monkeypatch.setattr(hessian, "WIDEST", widest)
    frame = oracle.mixed_table(task=task)
    exp = dw.Experiment(frame, "y", degree=2, lam=0.1)
    oracle.check_curve(exp, frame, exp.learning_curve([6, 15, 40, 90], 3))
    oracle.check_sweep(
        exp, frame, exp.sweep(lam=[1e-3, 0.01, 0.03, 0.1, 0.3, 1, 1e4], degree=[1, 3])
    )


@TASKS
def test_no_penalty(task):
    frame = oracle.mixed_table(500, task)[["a", "b", "flag", "y"]]
    exp = dw.Experiment(frame, "y", lam=0)
    curve = exp.learning_curve([150, 300], 3)
    oracle.check_curve(exp, frame, curve)
    oracle.check_sweep(exp, frame, exp.sweep(lam=[0, 1]))
    assert not curve.unbounded.any()


@pytest.mark.parametrize("classes", [2, 4])
def test_sparse(classes):
    rng = np.random.default_rng(0)
    x = rng.random((200, 150)) * (rng.random((200, 150)) < 0.1)
    frame = pd.DataFrame({"y": (x[:, :classes] + 0.2 * rng.random((200, classes))).argmax(axis=1)})
    exp, encoded = dw.Experiment(sparse.csr_array(x), frame["y"], lam=0.1), (x[:, :0], x)
    oracle.check_curve(exp, frame, exp.learning_curve([10, 50, 120], 2), encoded)
    oracle.check_sweep(exp, frame, exp.sweep(lam=[0.003, 0.01, 0.03, 0.1, 1, 10]), encoded)


@pytest.mark.parametrize("classes", [2, 3])
def test_words_that_go_together_take_fewer_rounds_and_give_the_same_fit(classes, monkeypatch):
    rng = np.random.default_rng(0)
    templates = rng.random((600, 25)) < 0.15
    x = (templates @ (rng.random((25, 400)) < 0.04) | (rng.random((600, 400)) < 0.002)) * 1.0
    frame = pd.DataFrame({"y": (templates[:, :classes] + 2 * rng.random((600, classes))).argmax(1)})
    rounds, solve = [], hessian.conjugate_gradients

    def counted(*args):
        rounds.append((step := solve(*args)).rounds)
        return step

    monkeypatch.setattr(hessian, "conjugate_gradients", counted)
    totals = []
    for columns in (2, preconditioner.COLUMNS):
        monkeypatch.setattr(preconditioner, "COLUMNS", columns)
        exp = dw.Experiment(sparse.csr_array(x), frame["y"])
        swept = exp.sweep(lam=[0.01, 0.1, 1])
        totals.append(sum(rounds) - sum(totals))
    oracle.check_sweep(exp, frame, swept, (x[:, :0], x))
    assert totals[1] < 0.7 * totals[0]


@TASKS
@pytest.mark.parametrize("columns", [6, 360], ids=["small blocks", "whole blocks"])
def test_common_and_rare_columns_apart(task, columns, monkeypatch):
    monkeypatch.setattr(paths, "LARGE", 0)
    monkeypatch.setattr(paths, "_NARROW", 0)
    monkeypatch.setattr(preconditioner, "COLUMNS", columns)
    frame = oracle.mixed_table(400, task)
    frame["town"] = np.random.default_rng(0).choice(list("abcdefghijkl"), 400)
    exp = dw.Experiment(frame, "y", degree=2, lam=0.1)
    oracle.check_curve(exp, frame, exp.learning_curve([8, 30, 240], 2))
    oracle.check_sweep(exp, frame, exp.sweep(lam=[1e-3, 0.01, 0.02, 0.03, 0.1, 1, 1e4]))


@pytest.mark.parametrize("scale", [1e-4, 1, 1e7])
def test_a_sparse_matrix_of_any_scale_with_a_constant_and_an_empty_column(scale):
    rng = np.random.default_rng(0)
    x = rng.random((500, 12)) * (rng.random((500, 12)) < np.linspace(0.02, 0.5, 12))
    frame = pd.DataFrame({"y": np.digitize(rng.normal(x.sum(axis=1)), [1, 2])})
    x = np.column_stack([x, np.ones(500), np.zeros(500)])
    exp = dw.Experiment(sparse.csr_array(x * scale), frame["y"], lam=scale**2)
    plain = dw.Experiment(sparse.csr_array(x), frame["y"], lam=1)
    oracle.check_sweep(plain, frame, plain.sweep(lam=[1]), (x[:, :0], x))
    np.testing.assert_allclose(exp.predictions().scores, plain.predictions().scores, atol=1e-5)


def test_warm_starts_on_small_subsets_converge():
    frame = dw.datasets.wdbc().frame.rename(columns={"malignant": "y"})
    exp = dw.Experiment(frame, "y", lam=0.01)
    oracle.check_curve(exp, frame, exp.learning_curve([4, 8, 16, 341], 12))


def test_an_outlier_outside_the_subset():
    frame = oracle.mixed_table(task="binary")
    frame.loc[89, "a"] = 1e8
    exp = dw.Experiment(frame, "y", split=["train"] * 90 + ["validation"] * 60)
    oracle.check_curve(exp, frame, exp.learning_curve([30, 89, 90], shuffle=False))


@pytest.mark.parametrize("classes", [2, 3])
def test_separable_classes_are_marked_and_said(classes):
    x = np.arange(90.0)
    exp = dw.Experiment(x, x // (90 / classes), lam=0)
    swept = exp.sweep(lam=[0, 1e-3, 1])
    assert swept.unbounded.tolist() == [True, False, False]
    assert np.isfinite(swept.validation).all()
    assert exp.fit().unbounded
    assert exp.learning_curve(repeats=3).unbounded.all()
    for result in (swept, exp.fit(), exp.learning_curve(repeats=3)):
        assert "raise λ" in repr(result)


def test_a_subset_that_lacks_a_class_is_not_blamed_on_lambda():
    frame = oracle.mixed_table(task="binary").sort_values("y")
    curve = dw.Experiment(frame, "y").learning_curve([10, 90], shuffle=False)
    assert curve.train[0, 0] < 1e-6
    assert not curve.unbounded.any()


def test_equal_rows_are_fitted_once_with_the_same_answer(monkeypatch):
    monkeypatch.setattr(paths, "LARGE", 0)
    monkeypatch.setattr(copies, "FEWEST_ROWS", 100)
    frame = (
        oracle.mixed_table(900, "multiclass")
        .assign(a=lambda f: (f.a / 20).round())
        .drop(columns="b")
    )
    exp, sizes, merged = (
        dw.Experiment(frame, "y", split=np.resize(["train", "validation"], 900)),
        [],
        paths.merged,
    )
    monkeypatch.setattr(paths, "merged", lambda *a: sizes.append(len(merged(*a)[0])) or merged(*a))
    oracle.check_curve(exp, frame, exp.learning_curve([100, 450], 2))
    oracle.check_sweep(exp, frame, exp.sweep(lam=[0.1, 1, 10]))
    assert 0 < max(sizes) < 100
