"""The textbook, which judges the fast engine, against scikit-learn and finite differences."""

from itertools import pairwise

import numpy as np
import pytest
from sklearn import metrics, model_selection
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.preprocessing import StandardScaler

from diagwidgets.models import textbook


def table(m, n, classes=0):
    rng = np.random.default_rng(0)
    x = 3 + rng.normal(size=(m, n))
    y = x[:, 0] - x[:, 1] + rng.normal(size=m)
    return x, y.argsort().argsort() * classes // m if classes else y


def test_standardising_uses_the_training_rows_alone():
    x, _ = table(30, 3)
    x[:10, 2] = 0.1
    z = textbook.standardise(x, x[:10])
    np.testing.assert_allclose(z[:, :2], StandardScaler().fit(x[:10]).transform(x)[:, :2])
    assert not z[:, 2].any()


@pytest.mark.parametrize("shape", [(50, 4), (8, 20)])
@pytest.mark.parametrize("lam", [1e-3, 1, 1e4])
def test_ridge(shape, lam):
    x, y = table(*shape)
    theirs = Ridge(alpha=lam, solver="svd").fit(x, y)
    expected = [theirs.intercept_, *theirs.coef_]
    np.testing.assert_allclose(textbook.fit_ridge(x, y, lam), expected, rtol=1e-9)


def test_too_few_rows_and_no_penalty_give_the_smallest_weights():
    x, y = table(8, 20)
    smallest = np.linalg.pinv(x - x.mean(axis=0), rcond=1e-10) @ y
    np.testing.assert_allclose(textbook.fit_ridge(x, y, 0)[1:], smallest, rtol=1e-9)


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize(("m", "n", "lam"), [(200, 3, 0), (200, 3, 5), (12, 20, 1e-3)])
def test_logistic_and_softmax(classes, m, n, lam):
    x, y = table(m, n, classes)
    theirs = LogisticRegression(C=1 / lam if lam else np.inf, solver="newton-cholesky", tol=1e-13)
    expected = theirs.fit(x, y).predict_proba(x + 0.5)
    found = textbook.probabilities(x + 0.5, textbook.fit_logistic(x, y, lam))
    np.testing.assert_allclose(found, expected[:, 1] if classes == 2 else expected, rtol=1e-7)


def targets(y, classes):
    return np.eye(classes)[y] if classes > 2 else y[:, None]


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("classes", [0, 2, 3])
def test_a_networks_cost(classes):
    x, y = table(40, 3, classes)
    kind = MLPClassifier if classes else MLPRegressor
    peer = kind(hidden_layer_sizes=(4, 2), activation="tanh", max_iter=5, random_state=0).fit(x, y)
    if classes:
        loss = metrics.log_loss(y, peer.predict_proba(x))
    else:
        loss = metrics.mean_squared_error(y, peer.predict(x)) / 2
    penalty = 7 / (2 * 40) * sum(np.sum(weights**2) for weights in peer.coefs_)
    network = list(zip(peer.coefs_, peer.intercepts_, strict=True))
    cost, _ = textbook.backpropagate(network, x, targets(y, classes), 7, classes > 0)
    assert cost == pytest.approx(loss + penalty, rel=1e-12)


@pytest.mark.parametrize("classes", [0, 2, 3])
@pytest.mark.parametrize("hidden", [(1,), (4, 2, 3)])
def test_backpropagation_against_finite_differences(classes, hidden):
    (x, y), rng = table(40, 3, classes), np.random.default_rng(1)
    y = targets(y, classes)
    sizes = pairwise((3, *hidden, y.shape[1]))
    network = [(rng.normal(size=shape), rng.normal(size=shape[1])) for shape in sizes]

    def run():
        return textbook.backpropagate(network, x - 3, y, 7, classes > 0)

    for layer, slopes in zip(network, run()[1], strict=True):
        for values, slope in zip(layer, slopes, strict=True):
            for at, value in np.ndenumerate(values.copy()):
                values[at] = value + 1e-6
                above = run()[0]
                values[at] = value - 1e-6
                below = run()[0]
                values[at] = value
                assert slope[at] == pytest.approx((above - below) / 2e-6, abs=1e-8)


def test_learning_curve():
    x, y = table(60, 3)
    split, sizes = np.split(np.random.default_rng(0).permutation(60), [40]), [5, 20, 40]
    _, *theirs = model_selection.learning_curve(
        Ridge(2), x, y, train_sizes=sizes, cv=[split], scoring="neg_mean_squared_error"
    )

    def predict(rows):
        return textbook.with_ones(x) @ textbook.fit_ridge(x[rows], y[rows], 2)

    found = textbook.learning_curve(predict, y, *split, sizes)
    np.testing.assert_allclose(found, -np.squeeze(theirs) / 2, rtol=1e-9)
