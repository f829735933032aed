"""Bends are scikit-learn's splines beside the straight line, and stay level outside the range."""

import numpy as np
import pytest
from sklearn.linear_model import Ridge
from sklearn.preprocessing import SplineTransformer

import diagwidgets as dw


@pytest.mark.parametrize("knots", [1, 4])
def test_an_unpenalised_fit_is_the_least_squares_spline(knots):
    frame = dw.datasets.noisy_curve(300).frame
    exp = dw.Experiment(frame, "y", knots=knots, lam=0)
    train, new = frame.iloc[exp.split.train], np.linspace(-1e3, 1e3, 20001)[:, None]
    splines = SplineTransformer(knots + 2, 2, knots="quantile", extrapolation="constant")
    x = splines.fit_transform(train[["x"]].to_numpy())
    expected = Ridge(1e-10, solver="svd").fit(x, train.y).predict(splines.transform(new))
    np.testing.assert_allclose(exp.fit().predict(new), expected, atol=1e-6)


def test_a_column_that_is_mostly_zero_still_bends_and_a_switch_does_not():
    rng = np.random.default_rng(0)
    x = np.column_stack([rng.random(900) * (rng.random(900) < 0.15), rng.random(900) < 0.5])
    exp = dw.Experiment(x, np.sin(6 * x[:, 0]), knots=3, lam=1e-3, metric="r2")
    assert exp.evaluate().value > 0.98
    assert not any(name.startswith("x1 bend") for name in exp.fit().coefficients.index)
