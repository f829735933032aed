"""The network against the textbook's backpropagation and scikit-learn's perceptron."""

from itertools import pairwise

import numpy as np
import pytest
from scipy import sparse
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import diagwidgets as dw
from diagwidgets.models import textbook
from diagwidgets.models.solvers import backprop
from tests import oracle


def by_the_textbook(theta, shape, x, y, lam, classify):
    """One network's cost, and its gradient laid out as θ is. y is outputs × rows."""
    network = []
    for inputs, units in pairwise(shape):
        weights, biases, theta = np.split(theta, [units * inputs, units * (inputs + 1)])
        network.append((weights.reshape(units, inputs).T, biases))
    cost, slopes = textbook.backpropagate(network, x, y.T, lam, classify)
    return cost, np.concatenate([np.append(weights.T, biases) for weights, biases in slopes])


@pytest.mark.parametrize("task", ["regression", "binary", "multiclass"])
@pytest.mark.parametrize("hidden", [(1,), (4, 2, 3)])
@pytest.mark.parametrize("rows", ["shared", "own", "sparse"])
def test_gradient_check(task, hidden, rows, monkeypatch):
    monkeypatch.setattr(backprop, "CELLS", 1)  # so that 300 rows take two blocks
    rng, lams = np.random.default_rng(0), np.array([0.0, 7.0])
    x = rng.normal(size=(2 if rows == "own" else 1, 300, 3))
    y = np.eye(3)[rng.integers(3, size=x.shape[:2])].mT
    y = {"regression": rng.normal(size=y[:, :1].shape), "binary": y[:, :1], "multiclass": y}[task]
    shape = (3, *hidden, y.shape[1])
    theta = rng.normal(size=(2, dw.NeuralNetwork(hidden).size(3, y.shape[1])))
    given = {"own": x, "shared": x[0], "sparse": sparse.csr_array(x[0])}[rows]
    value, gradient = backprop.Training(shape, given, y, lams, task != "regression")(theta)
    for fit, lam in enumerate(lams):
        own = x[fit % len(x)], y[fit % len(y)]
        cost, slopes = by_the_textbook(theta[fit], shape, *own, lam, task != "regression")
        assert value[fit] == pytest.approx(cost, rel=1e-12)
        np.testing.assert_allclose(gradient[fit], slopes, atol=1e-8)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("hidden", [(16,), (32, 32)])
def test_digits_within_a_point_of_scikit_learn(hidden):
    """One point is under four of a split's 359 rows, so three splits are averaged."""
    frame, gaps = dw.datasets.digits().frame, []
    x, y = frame.drop(columns="digit").to_numpy(float), frame["digit"].to_numpy()
    for seed in range(3):
        exp = dw.Experiment(x, y, model=dw.NeuralNetwork(hidden), seed=seed)
        train, held = exp.split.train, exp.split.validation
        peer = MLPClassifier(hidden, "tanh", solver="lbfgs", alpha=1.0, random_state=seed)
        theirs = make_pipeline(StandardScaler(), peer).fit(x[train], y[train])
        gaps.append(
            np.mean(exp.fit().classify(x[held]) == y[held]) - theirs.score(x[held], y[held])
        )
    assert abs(np.mean(gaps)) < 0.01


def test_each_cell_of_a_sweep_over_width_and_layers_is_that_network():
    exp = dw.Experiment(dw.datasets.shapes(), model=dw.NeuralNetwork(lam=0.1))
    swept = exp.sweep(width=[1, 8], layers=[1, 2, 3])
    for (i, j), error in np.ndenumerate(swept.validation):
        exp.update(model=dw.NeuralNetwork(((1, 8)[i],) * (j + 1), lam=0.1))
        found = exp.predictions()
        assert error == pytest.approx(oracle.METRICS["log_loss"](found.y_true, found.scores))
    assert swept.best["width"] == 8  # one unit can only draw a straight boundary
    assert swept.train[1].max() < 0.7 * swept.train[0].min()


def test_a_batch_of_lams_is_as_good_as_each_alone():
    exp = dw.Experiment(dw.datasets.noisy_curve(300), model=dw.NeuralNetwork((8,)))
    lams = [0.1, 3, 1000]
    swept = exp.sweep(lam=lams)
    np.testing.assert_allclose(swept.train, [exp.sweep(lam=[v]).train[0] for v in lams], rtol=0.05)
    assert (np.diff(swept.train) > 0).all()
    y = dw.datasets.noisy_curve(300).frame.iloc[exp.split.train, -1]
    assert swept.train[-1] == pytest.approx(y.var(ddof=0) / 2, rel=1e-3)  # the biases are free


def test_regression_reaches_the_noise_in_any_units():
    rng = np.random.default_rng(0)
    x = rng.uniform(-3, 3, 1000)
    y = np.sin(2 * x) + 0.1 * rng.normal(size=1000)
    model = dw.NeuralNetwork(lam=0.01)
    exp = dw.Experiment(1e6 + 1e-3 * x, 5e4 + 1e3 * y, model=model, metric="rmse")
    assert exp.sweep(lam=[0.01]).validation[0] == pytest.approx(100, rel=0.2)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_a_learning_curve_fits_each_subset_by_its_own_rows(form):
    rng = np.random.default_rng(0)
    x = (rng.random((200, 6)) < 0.5).astype(float)
    y = x[:, 0] + x[:, 1] + 0.3 * rng.normal(size=200) > 1
    exp = dw.Experiment(form(x), y, model=dw.NeuralNetwork((4,)))
    curve, held = exp.learning_curve([40, 120], 2), exp.split.validation
    for i, r in np.ndindex(2, 2):
        rows = np.concatenate([curve.rows(i, r), held])
        parts = ["train"] * curve.sizes[i] + ["validation"] * len(held)
        alone = dw.Experiment(form(x[rows]), y[rows], model=exp.model, split=parts).sweep(lam=[1])
        found = curve.train[i, r], curve.validation[i, r]
        np.testing.assert_allclose(found, [alone.train[0], alone.validation[0]], rtol=0.03)


@pytest.mark.parametrize("hidden", [(), (0,), (2.5,), "wide"])
def test_bad_layers_are_refused(hidden):
    with pytest.raises(ValueError, match="layer"):
        dw.NeuralNetwork(hidden)
