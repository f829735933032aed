"""Forecasts, against curves whose sequel is known."""

import numpy as np
import pytest
from sklearn import metrics
from sklearn.linear_model import Ridge

import diagwidgets as dw
from diagwidgets.diagnostics.curves.forecast import Forecaster, quantiles
from diagwidgets.evaluation.metrics import METRICS, available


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


def drawn(metric, train, validation, rows=100):
    """A forecaster for errors at 100, 200 and 400 rows, given as one list for each repeat."""
    validation = np.array(validation, float, ndmin=2).T
    train = np.full(validation.shape, train)
    return Forecaster.of(METRICS[metric], np.array([100, 200, 400]), train, validation, rows)


def test_the_forecast_is_the_formula_in_the_manual():
    # The error goes from 20 down to 8 and up to 10. Each share is a triangle over the stretch.
    decline, setback, gap = 0.5 / 4, np.log(10 / 8) / 2, 1 - 4 / 10
    fall = (100 / 500) ** 0.5 * ((0.51 + 1.36 * gap) * decline + 3.39 * setback)
    luck = ((1 / 400 + 1 / 100) ** 0.5 * (decline + setback + 1 / 400)) ** 0.5
    falls = np.array([fall, 3.71 * fall + 1.54 * luck, 0.22 * fall - 1.35 * luck])
    found = drawn("mse", 4, [20, 8, 10])
    assert np.log(10 / np.array(found.at(1600))) == pytest.approx(falls, rel=0.02)
    assert np.log(10 / found.at(1e15).value) == pytest.approx(fall / (1 - 4**-0.46), rel=0.02)


@pytest.mark.parametrize("train", [0, 5, 12])
def test_a_flat_curve_stays_flat_whatever_the_gap(train):
    found = drawn("mse", train, [10, 10, 10])
    assert found.at(1e6).value == 10
    assert found.is_flat


def test_folds_of_unlike_difficulty_are_no_sign():
    assert drawn("mse", 1, [[2, 2, 2], [10, 10, 10], [90, 90, 90]]).at(1600).value == 10


def test_a_fold_with_no_error_or_an_undefined_one_is_passed_over():
    good = [[0.4, 0.3, 0.2]] * 3
    found = drawn("misclassification", 0.1, [*good, [0.1, 0, 0], [np.nan] * 3])
    assert found.at(1600) == pytest.approx(drawn("misclassification", 0.1, good).at(1600))


@pytest.mark.parametrize("seed", range(4))
def test_the_number_of_repeats_hardly_matters(seed):
    exp = dw.Experiment(dw.datasets.wdbc(), seed=seed)
    few, many = (exp.learning_curve(repeats=n).forecast(4 * 341).value for n in (3, 50))
    assert few == pytest.approx(many, rel=0.15)


@pytest.mark.parametrize("metric", available(False, True) + available(True, True))
def test_no_curve_leads_out_of_a_metrics_range(metric):
    rng, found = np.random.default_rng(0), METRICS[metric]
    most = 1 if found.classification and metric != "log_loss" else np.inf
    for _ in range(100):
        train, validation = found.from_shortfall(rng.integers(11, size=(2, 3, 3)) / 10)
        forecaster = Forecaster.of(found, np.array([5, 10, 20]), train, validation, 10)
        value, best, worst = forecaster.band(np.geomspace(20, 1e9, 20))
        assert ((best >= 0) & (best <= value) & (value <= worst) & (worst <= most)).all()
        assert (np.diff(value) <= 0).all()


@pytest.mark.parametrize("metric", ["f1", metrics.f1_score])
def test_an_f1_near_zero_is_not_forecast_below_it(metric):
    rng = np.random.default_rng(0)
    exp = dw.Experiment(rng.normal(size=(200, 12)), rng.random(200) < 0.15, metric=metric)
    assert exp.learning_curve().forecast(10**6).low == 0


@pytest.mark.parametrize(
    ("metric", "train", "validation", "words"),
    [
        ("mse", 2, [40, 20, 10], "should cut the error by 17%, to 8.35"),
        ("r2", 0.98, [0.6, 0.8, 0.9], "should bring R² 17% closer to perfect, to 0.917"),
        ("mse", 9, [11, 10.4, 10], "should change little: 0.7% less error, at 9.93"),
        ("f1", 1, [0.9, 1, 1], "should change nothing: F1 is already perfect."),
        ("f1", 1, [np.nan] * 3, "no forecast, as F1 is undefined."),
        ("mse", -2, [-1] * 3, "There is no forecast"),
    ],
)
def test_the_sentence(metric, train, validation, words):
    assert words in drawn(metric, train, validation).sentence()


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
