"""Bias², variance and noise, against least squares' own formulas and a plain loop."""

import numpy as np
import pytest
from sklearn.linear_model import LinearRegression
from sklearn.tree import DecisionTreeRegressor

import diagwidgets as dw

CURVE = dw.datasets.noisy_curve(400)


def test_parts_match_a_plain_bootstrap():
    exp = dw.Experiment(CURVE, degree=3, lam=0)
    train, held = (CURVE.frame.iloc[rows] for rows in (exp.split.train, exp.split.validation))
    x, y = train.to_numpy().T
    samples = np.random.default_rng(0).integers(len(x), size=(1000, len(x)))
    fits = np.array([np.polyval(np.polyfit(x[rows], y[rows], 3), held.x) for rows in samples])
    found = exp.decompose(1000)
    assert found.variance == pytest.approx(fits.var(axis=0).mean(), rel=0.1)
    assert found.bias2 == pytest.approx(np.mean((fits.mean(0) - CURVE.truth(held)) ** 2), rel=0.02)
    assert found.noise == pytest.approx(0.3**2)
    expected = np.mean((fits - CURVE.truth(held)) ** 2) + 0.3**2
    assert [found.total, found.to_frame().mse.sum()] == pytest.approx([expected] * 2, rel=0.02)


def test_the_variance_of_least_squares_is_noise_times_columns_over_rows():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(3000, 9))
    found = dw.Experiment(x, rng.normal(x[:, 0], 2), lam=0).decompose(200)
    assert found.variance == pytest.approx(4 * 10 / 1800, rel=0.15)


def test_unknown_truth_leaves_bias_and_noise_together():
    known, unknown = dw.Experiment(CURVE).decompose(), dw.Experiment(CURVE.frame, "y").decompose()
    assert list(known.parts) == ["bias²", "variance", "noise"]
    assert list(unknown.parts) == ["bias² + noise", "variance"]
    assert unknown.bias2 == pytest.approx(known.bias2 + known.noise, rel=0.2)


def test_another_target_has_no_known_truth():
    assert dw.Experiment(CURVE, "x").decompose().noise is None


def test_an_outside_estimator_agrees_with_the_engine():
    ours = dw.Experiment(CURVE, lam=0).decompose(10)
    theirs = dw.Experiment(CURVE, model=LinearRegression()).decompose(10)
    assert theirs.parts == pytest.approx(ours.parts)


def test_depth_trades_bias_for_variance():
    stump, tree = (
        dw.Experiment(CURVE, model=DecisionTreeRegressor(max_depth=depth)).decompose(20)
        for depth in (2, None)
    )
    assert stump.bias2 > tree.bias2
    assert dw.Experiment(CURVE).decompose().variance < tree.variance / 5


def test_whole_groups_are_resampled():
    split, each = np.resize(["train", "validation"], 400), np.repeat(np.arange(400), 6)
    once = dw.Experiment(CURVE.frame, "y", split=split, lam=0).decompose(300)
    copies = dw.Experiment(CURVE.frame.iloc[each], "y", split=split[each], groups=each, lam=0)
    assert copies.decompose(300).variance == pytest.approx(once.variance, rel=0.25)


def test_refusals():
    with pytest.raises(ValueError, match="for regression"):
        dw.Experiment(dw.datasets.shapes()).decompose()
    with pytest.raises(ValueError, match="at least 2"):
        dw.Experiment(CURVE).decompose(1)
