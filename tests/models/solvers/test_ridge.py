"""Every route to a ridge fit against an independent solver, and the traps on the way."""

import mpmath
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import diagwidgets as dw
from diagwidgets.models import linear
from diagwidgets.models.solvers import ridge
from tests import oracle


def numeric_table(n, width, seed=0):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(n, width))
    return pd.DataFrame(x).add_prefix("x").assign(y=x[:, :3].sum(axis=1) + rng.normal(size=n))


@pytest.fixture
def routes(monkeypatch):
    """The names of the routes that were taken."""
    taken = set()

    def watch(module, name):
        real = getattr(module, name)
        monkeypatch.setattr(module, name, lambda *args: (taken.add(name), real(*args))[1])

    for name in ("_by_gram", "_by_rows", "_by_svd", "condense"):
        watch(ridge, name)
    watch(linear, "solve_newton")
    return taken


@pytest.mark.parametrize("degree", [1, 3])
def test_by_gram_matrix(routes, degree):
    frame = oracle.mixed_table()
    exp = dw.Experiment(frame, "y", degree=degree, lam=0.3)
    oracle.check_curve(exp, frame, exp.learning_curve([1 + degree, 6, 15, 40, 90], 4))
    assert "_by_gram" in routes


@pytest.mark.parametrize("lam", [0, 2])
def test_fewer_rows_than_columns(routes, lam):
    frame = numeric_table(150, 40)
    exp = dw.Experiment(frame, "y", lam=lam)
    oracle.check_curve(exp, frame, exp.learning_curve([2, 10, 40, 41, 90], 3))
    assert {"_by_rows", "_by_gram"} <= routes


def test_least_norm_at_zero_lambda(routes):
    frame = numeric_table(60, 10)
    exp = dw.Experiment(frame, "y", lam=0)
    curve = exp.learning_curve([2, 3, 7, 10, 11, 36], 4)
    oracle.check_curve(exp, frame, curve)
    assert curve.train[:5].max() < 1e-20


@pytest.mark.parametrize("wobble", [0, 1e-7])
@pytest.mark.parametrize("width", [3, 40])
def test_dependent_columns_are_told_from_nearly_dependent_ones(routes, wobble, width):
    """XᵀX looks singular either way, but the small difference between two columns predicts y."""
    frame = numeric_table(200, width)
    frame["again"] = frame["x0"] + wobble * frame["y"]
    frame.iloc[1] = frame.iloc[0]  # dependent rows too
    exp = dw.Experiment(frame, "y", lam=0, split=["train"] * 120 + ["validation"] * 80)
    curve = exp.learning_curve([20, 100], shuffle=False)
    assert ("_by_svd" in routes) == bool(wobble)
    if wobble:
        assert curve.validation[-1, 0] < 1e-12
    else:
        oracle.check_curve(exp, frame, curve)


@pytest.mark.parametrize("n", [1000, 60_000])
def test_dependent_columns_on_condensed_rows(routes, n, monkeypatch):
    monkeypatch.setattr(ridge, "CONDITION", 1)  # trust no Gram matrix
    frame = oracle.mixed_table(n)  # the indicators of colour add up to 1
    frame["a_again"] = frame["a"] * 2
    exp = dw.Experiment(frame, "y", lam=0)
    oracle.check_curve(exp, frame, exp.learning_curve([n // 4, n * 3 // 5], 2))
    oracle.check_sweep(exp, frame, exp.sweep(degree=[1, 2], lam=[0, 5]))
    assert {"_by_svd", "condense"} <= routes


def test_condensed_rows_keep_means_and_covariances():
    frame = numeric_table(5000, 4).to_numpy() + 1e3
    made = np.column_stack(ridge.condense(frame[:, :-1], frame[:, -1]))
    assert len(made) == 10
    np.testing.assert_allclose(made.mean(axis=0), frame.mean(axis=0), rtol=1e-13)
    np.testing.assert_allclose(np.cov(made.T, ddof=0), np.cov(frame.T, ddof=0), atol=1e-11)


@pytest.mark.parametrize("lam", [0, 0.01, 3])
@pytest.mark.parametrize("dense", [0, 50, 1000])
def test_sparse(routes, lam, dense, monkeypatch):
    monkeypatch.setattr(linear, "_MADE_DENSE", dense)
    rng = np.random.default_rng(0)
    x = rng.random((200, 60)) * (rng.random((200, 60)) < 0.2)
    frame = pd.DataFrame({"y": x[:, :9].sum(axis=1) + rng.normal(size=200)})
    exp, encoded = dw.Experiment(sparse.csr_array(x), frame["y"], lam=lam), (x[:, :0], x)
    oracle.check_curve(exp, frame, exp.learning_curve([6, 30, 120], 2), encoded)
    oracle.check_sweep(exp, frame, exp.sweep(lam=[lam, 1, 10, 100]), encoded)
    assert ("solve_newton" in routes) == (dense < 1000)
    assert (routes == {"solve_newton"}) == (dense == 0)


def test_iterations_converge_on_an_ill_conditioned_sparse_matrix(monkeypatch):
    """With no penalty this takes thousands of rounds of conjugate gradients."""
    monkeypatch.setattr(linear, "_MADE_DENSE", 0)
    rng = np.random.default_rng(0)
    x = (rng.random((670, 400)) < 0.05) * np.geomspace(1, 0.03, 400)
    frame = pd.DataFrame({"y": rng.normal(size=670)})
    exp = dw.Experiment(sparse.csr_array(x), frame["y"])
    oracle.check_sweep(exp, frame, exp.sweep(lam=[0]), (x[:, :0], x))


def test_a_sparse_subset_with_no_entries():
    x = sparse.csr_array(np.eye(20)[:, 10:])
    exp = dw.Experiment(x, np.arange(20.0), lam=0, split=["train"] * 15 + ["validation"] * 5)
    assert exp.learning_curve([4], shuffle=False).train[0, 0] == pytest.approx(np.var(range(4)) / 2)


@pytest.mark.parametrize("lam", [0, 1])
def test_too_wide_for_a_gram_matrix(routes, monkeypatch, lam):
    monkeypatch.setattr(linear, "_WIDEST_GRAM", 50)
    frame = numeric_table(150, 720)
    exp = dw.Experiment(frame, "y", lam=lam)
    oracle.check_curve(exp, frame, exp.learning_curve([20, 90], 2))
    assert routes == {"solve_newton"}


def exact_error(x, y, rows, held, degree):
    """Half the mean squared error of a least-squares polynomial, to 80 digits."""
    with mpmath.workdps(80):

        def powers(part):
            return mpmath.matrix([[mpmath.mpf(v) ** k for k in range(degree + 1)] for v in x[part]])

        a = powers(rows)
        theta = mpmath.lu_solve(a.T * a, a.T * mpmath.matrix(y[rows]))
        return float(
            mpmath.norm(powers(held) * theta - mpmath.matrix(y[held])) ** 2 / 2 / len(held)
        )


def test_degree_15_with_no_penalty():
    data = dw.datasets.noisy_curve(200)
    x, y = data.frame.to_numpy().T
    exp = dw.Experiment(data, degree=15, lam=0)
    curve, held = exp.learning_curve([60, 120], 1), exp.split.validation
    for i in range(2):
        expected = exact_error(x, y, curve.rows(i, 0), held, 15)
        assert curve.validation[i, 0] == pytest.approx(expected, rel=1e-8)
    swept = exp.sweep(degree=[3, 15], lam=[0, 1])
    assert swept.validation[1, 0] == pytest.approx(expected, rel=1e-8)


@pytest.mark.parametrize("lam", [0, 1])
def test_a_column_constant_within_a_subset(lam):
    frame = numeric_table(100, 2)
    frame["rare"] = np.where(np.arange(100) % 20 == 0, 0.7, 0.1)
    exp = dw.Experiment(frame, "y", lam=lam)
    curve = exp.learning_curve([6, 12, 60], 6)
    assert any(frame["rare"].iloc[curve.rows(0, r)].nunique() == 1 for r in range(6))
    oracle.check_curve(exp, frame, curve)


def test_offsets_and_units_do_not_matter():
    frame = (numeric_table(100, 2) * 1024).round() / 1024  # so that adding 1e9 loses nothing
    moved = frame.assign(x0=frame["x0"] + 1e9, x1=frame["x1"] * 1e-12)
    plain, shifted = (dw.Experiment(f, "y", degree=3).learning_curve() for f in (frame, moved))
    np.testing.assert_allclose(shifted.validation, plain.validation, rtol=1e-5)
    plain, shifted = (dw.Experiment(f, "y").learning_curve() for f in (frame, moved))
    np.testing.assert_allclose(shifted.validation, plain.validation, rtol=1e-8)


def test_a_huge_outlier_outside_the_subset():
    frame = numeric_table(100, 1)
    frame.loc[59, "x0"] = 1e8
    exp = dw.Experiment(frame, "y", lam=0, split=["train"] * 60 + ["validation"] * 40)
    curve = exp.learning_curve([10, 59], shuffle=False)
    x, y = frame.to_numpy().T
    for i, size in enumerate(curve.sizes):
        expected = exact_error(x, y, np.arange(size), np.arange(60, 100), 1)
        assert curve.validation[i, 0] == pytest.approx(expected, rel=1e-8)


@pytest.mark.parametrize("n", [100, 3000])
def test_a_near_perfect_fit_has_a_tiny_true_error(n):
    rng = np.random.default_rng(0)
    x = rng.normal(size=n)
    exp = dw.Experiment(x, 1e3 * x + 5 + 1e-7 * rng.normal(size=n), lam=0)
    for result in (exp.learning_curve([50, 60], 10), exp.sweep(lam=[0])):
        np.testing.assert_allclose([result.train, result.validation], 0.5e-14, rtol=0.6)
