"""Forecasts, against curves whose sequel is known."""

import numpy as np
import pytest
from sklearn.linear_model import Ridge

import diagwidgets as dw
from diagwidgets.diagnostics.curves.forecast import quantiles


def linear(rows, width, seed=0, **keywords):
    """So many training rows, and enough validation rows that their luck is small."""
    rng = np.random.default_rng(seed)
    x, split = rng.normal(size=(rows + 3000, width)), ["train"] * rows + ["validation"] * 3000
    return dw.Experiment(x, rng.normal(2 * x[:, 0]), split=split, **keywords)


def least_squares(rows, width):
    """The expected error of least squares on normal columns, with noise of deviation 1."""
    return (1 + 1 / rows) * (1 + width / (rows - width - 2)) / 2


@pytest.mark.parametrize("model", [None, Ridge()], ids=repr)
def test_the_forecast_follows_the_theory_of_least_squares(model):
    curves = [linear(100, 30, seed, model=model).learning_curve() for seed in range(6)]
    truth = least_squares(400, 30)
    value, low, high = np.array([curve.forecast(400) for curve in curves]).T
    now = np.array([np.median(curve.validation[-1]) for curve in curves])
    assert np.abs(value - truth).mean() < np.abs(now - truth).mean() / 2
    assert ((low < truth) & (truth < high)).sum() >= 5


def test_a_level_curve_promises_nothing():
    curve = linear(3000, 2).learning_curve()
    assert curve.forecast(12_000).value == pytest.approx(curve.validation[-1, 0], rel=0.01)
    assert not curve.size_for(0.4).reachable
    assert repr(curve.size_for(0.1)) == "out of reach"


def test_a_gap_that_is_the_luck_of_the_rows_promises_little():
    rng = np.random.default_rng(0)
    x, split = rng.normal(size=(2000, 2)), np.repeat(["train", "validation"], 1000)
    y = rng.normal(x[:, 0], np.where(split == "train", 1, 1.5))
    curve = dw.Experiment(x, y, split=split).learning_curve()
    assert curve.train[-1, 0] < curve.validation[-1, 0] / 2
    assert curve.forecast(4000).value > 0.95 * curve.validation[-1, 0]


def test_more_rows_promise_little_to_a_model_that_underfits():
    curves = [dw.Experiment(dw.datasets.noisy_curve(seed=s)).learning_curve() for s in range(10)]
    assert np.mean([c.forecast(240).value / c.validation[-1, 0] for c in curves]) > 0.9


def test_size_for_inverts_the_forecast():
    curve = linear(100, 30).learning_curve()
    value, low, high = curve.size_for(curve.forecast(250).value)
    assert value == pytest.approx(250, rel=0.01)
    assert 100 <= low < value < high


def test_measured_sizes_give_the_measured_median():
    curve = linear(100, 5).learning_curve()
    assert curve.forecast(curve.sizes[-3]).value == pytest.approx(np.median(curve.validation[-3]))


@pytest.mark.parametrize("metric", ["f1", "roc_auc"])
def test_scores_rise_and_stay_below_one(metric):
    curve = dw.Experiment(dw.datasets.shapes(noise=0.4), degree=5, metric=metric).learning_curve()
    near, far = curve.forecast(500), curve.forecast(10**9)
    assert near.low < near.value < near.high
    assert near.value <= far.value <= far.high <= 1


@pytest.mark.parametrize("sizes", [[100], [90, 100], [5, 100]], ids=str)
def test_a_curve_of_few_sizes(sizes):
    value, low, high = linear(100, 10).learning_curve(sizes, repeats=1).forecast(400)
    assert 0 < low < value < high < 1


def test_a_perfect_fit_stays_perfect():
    x = np.arange(200) % 2
    exp = dw.Experiment(x[:, None], x, metric="misclassification")
    assert exp.learning_curve().forecast(1000) == (0, 0, 0)


@pytest.mark.parametrize("m", [1, -5, np.nan, np.inf, "many"])
def test_a_size_must_be_a_number_of_rows(m):
    with pytest.raises(ValueError, match="number of rows"):
        linear(50, 2).learning_curve().forecast(m)


def test_quantiles_skip_undefined_values():
    values = np.random.default_rng(0).normal(size=(4, 9))
    values[values > 0.6] = np.nan
    np.testing.assert_allclose(quantiles(values, 0.3), np.nanquantile(values, 0.3, axis=1))


def test_the_simplest_degree_for_auto_mpg():
    exp = dw.Experiment(dw.datasets.auto_mpg(), columns="horsepower", folds=10)
    swept = exp.sweep(degree=range(1, 11))
    exp.update(**swept.best)
    losses = exp.predictions().loss / 2
    within = swept.validation <= swept.validation.min() + losses.std(ddof=1) / len(losses) ** 0.5
    assert swept.simplest == {"degree": within.argmax() + 1} == {"degree": 2}
