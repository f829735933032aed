"""The reliability table and the map that mends it, against scikit-learn and SciPy."""

import numpy as np
import pytest
from scipy.special import expit, logit
from scipy.stats import binomtest
from sklearn.calibration import calibration_curve
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import brier_score_loss
from sklearn.naive_bayes import GaussianNB
from sklearn.svm import LinearSVC

import diagwidgets as dw
from diagwidgets.models.solvers.link import Link

RNG = np.random.default_rng(0)
P = RNG.uniform(0.001, 0.999, 3000)
Y = (RNG.random(3000) < P).astype(int)


def test_bins_intervals_and_brier():
    found = dw.Predictions(Y, P).calibration()
    np.testing.assert_allclose(
        (found.observed, found.predicted), calibration_curve(Y, P, n_bins=10)
    )
    assert found.brier == pytest.approx(brier_score_loss(Y, P)) and not found.off
    exact = binomtest(int(Y[P < 0.1].sum()), int((P < 0.1).sum())).proportion_ci()
    assert (found.low[0], found.high[0]) == pytest.approx(tuple(exact))
    assert dw.Predictions(Y, P**2).calibration().off and dw.plot(found).axes


def test_weights_count_as_repeats():
    times = RNG.integers(1, 4, 3000)
    weighed = dw.Predictions(Y, P, weights=times).calibration()
    repeated = dw.Predictions(Y.repeat(times), P.repeat(times)).calibration()
    assert weighed.brier == pytest.approx(repeated.brier)
    np.testing.assert_allclose(weighed.observed, repeated.observed)


def test_margins_are_refused():
    with pytest.raises(ValueError, match="needs probabilities"):
        dw.Predictions(Y, logit(P)).calibration()
    with pytest.raises(ValueError, match="no probabilities"):
        dw.Calibrated(LinearSVC())


def test_the_map_is_logistic_regression_on_the_log_odds():
    z = logit(P) / 2 + 1
    exact = LogisticRegression(C=1e9, tol=1e-10).fit(z[:, None], Y).predict_proba(z[:, None])[:, 1]
    np.testing.assert_allclose(Link.learn(expit(z), Y)(expit(z)), exact, atol=2e-3)


@pytest.mark.parametrize("inner", [GaussianNB(), dw.LogisticRegression(), dw.BoostedTrees(5)])
def test_a_calibrated_model_has_curves(inner):
    exp = dw.Experiment(dw.datasets.penguins(), model=dw.Calibrated(inner))
    assert np.isfinite(exp.learning_curve([30, 100], repeats=2).validation).all()
    np.testing.assert_allclose(exp.predictions().scores.sum(axis=1), 1)
    if exp.model.path_setting == "lam":
        assert exp.sweep(lam=[1, 10]).validation.ravel()[0] == pytest.approx(
            exp.diagnose().validation
        )
