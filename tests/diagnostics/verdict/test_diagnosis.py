"""Verdicts on problems whose fault is known by construction."""

import re

import numpy as np
import pytest
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import Ridge
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import diagwidgets as dw
from diagwidgets.models.solvers.stepwise import choose_terms


def table(signal, rows, width, seed=0):
    """Normal columns, and a target with noise of deviation 1: the least error is 0.5."""
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(rows, width))
    return x, rng.normal(signal(*x.T[:2]))


def plane(a, b):
    return 2 * a - b


def bowl(a, b):
    return 2 * a**2 + b


def nothing(a, b):
    return 0 * a


@pytest.mark.parametrize("model", [None, Ridge()], ids=repr)
@pytest.mark.parametrize(
    ("signal", "rows", "width", "verdict"),
    [
        (plane, 1000, 3, "good fit"),
        (bowl, 1000, 3, "high bias"),
        (plane, 200, 70, "high variance"),
        (bowl, 400, 70, "both"),
    ],
)
def test_regression(model, signal, rows, width, verdict):
    found = dw.Experiment(*table(signal, rows, width), model=model).diagnose()
    assert found.verdict == verdict
    assert not found.no_signal


@pytest.mark.parametrize(
    ("kind", "model", "verdict"),
    [
        ("blobs", None, "good fit"),
        ("circles", None, "high bias"),
        ("xor", dw.NeuralNetwork((1,)), "high bias"),
        ("blobs", DecisionTreeClassifier(random_state=0), "high variance"),
    ],
)
def test_classification(kind, model, verdict):
    exp = dw.Experiment(dw.datasets.shapes(kind, 1000, noise=0.3), model=model)
    assert exp.diagnose().verdict == verdict


@pytest.mark.parametrize("metric", ["rmse", "mae", "r2"])
@pytest.mark.parametrize("folds", [None, 5])
def test_the_verdict_holds_for_other_metrics_and_folds(metric, folds):
    exp = dw.Experiment(dw.datasets.noisy_curve(500), metric=metric, folds=folds)
    assert exp.diagnose().verdict == "high bias"
    assert exp.diagnose().bias > 0
    exp.update(degree=7, lam=0.01)
    assert exp.diagnose().verdict == "good fit"


def test_the_numbers():
    x, y = table(bowl, 3000, 3)
    exp = dw.Experiment(x, y, lam=0)
    train, held, ones = exp.split.train, exp.split.validation, np.c_[np.ones(3000), x]
    loss = (ones @ np.linalg.lstsq(ones[train], y[train])[0] - y) ** 2 / 2
    found = exp.diagnose()
    assert found.train == pytest.approx(loss[train].mean())
    assert found.variance == pytest.approx(loss[held].mean() - loss[train].mean())
    assert found.reference == pytest.approx(np.mean((bowl(*x.T[:2]) - y)[held] ** 2) / 2, rel=0.03)
    assert found.bias == pytest.approx(found.train - found.reference)
    assert found.baseline == pytest.approx(np.mean((y[held] - y[train].mean()) ** 2) / 2)
    assert "panel" in found.reference_name
    assert "the best tried, a linear model with bends" in found.explanation


def test_a_target_error_replaces_the_panel():
    exp = dw.Experiment(*table(plane, 1000, 3), target_error=0.1)
    assert (exp.diagnose().verdict, exp.diagnose().reference) == ("high bias", 0.1)
    assert "your target" in exp.diagnose().explanation
    exp.update(target_error=0.6)
    assert exp.diagnose().verdict == "good fit"


def test_a_large_gap_does_not_hide_a_missed_target():
    found = dw.Experiment(*table(plane, 250, 110), target_error=0.04).diagnose()
    assert 2 * 0.04 < found.train < found.validation / 8
    assert found.verdict == "both"


def test_one_enormous_error_does_not_hide_a_gap():
    cars = dw.datasets.auto_mpg().only("horsepower")
    exp = dw.Experiment(cars, degree=8, lam=0, split=(0.1, 0.6, 0.3), seed=3, target_error=11)
    assert exp.diagnose().verdict == "high variance"


def test_a_column_not_in_use_shows_as_bias():
    found = dw.Experiment(*table(plane, 600, 3), columns=[1, 2]).diagnose()
    assert found.verdict == "high bias"
    assert "all columns" in found.reference_name


def test_sampling_noise_decides_nothing():
    said = [dw.Experiment(*table(plane, 100, 2, seed)).diagnose().verdict for seed in range(20)]
    assert sum(verdict in ("good fit", "inconclusive") for verdict in said) >= 19


@pytest.mark.parametrize("classify", [False, True])
def test_features_that_do_not_hold_the_answer(classify):
    x, y = table(nothing, 800, 5)
    found = dw.Experiment(x, y > 0 if classify else y).diagnose()
    assert (found.verdict, found.no_signal) == ("inconclusive", True)
    assert "features may not hold the answer" in found.explanation
    assert "the features may not hold the answer" in found.explanation


def test_another_source_is_told_from_variance():
    x, y = table(plane, 900, 3)
    split = np.repeat(["train", "validation"], [600, 300])
    found = dw.Experiment(x, y + 2 * (split == "validation"), split=split).diagnose()
    assert found.title == "Data mismatch"
    assert found.mismatch == pytest.approx(2**2 / 2, rel=0.15)
    assert abs(found.variance) < 0.05
    assert dw.Experiment(x, y, split=split).diagnose().mismatch == 0


def test_overfitting_on_your_own_split_is_no_mismatch():
    x, y = table(plane, 400, 70)
    found = dw.Experiment(x, y, split=np.repeat(["train", "validation"], [120, 280])).diagnose()
    assert (found.verdict, found.mismatch) == ("high variance", 0)


def test_memorised_groups_are_variance():
    x, y = table(plane, 200, 2)
    groups = np.repeat(np.arange(200), 5)
    tree = DecisionTreeRegressor(random_state=0)
    found = dw.Experiment(x[groups], y[groups], model=tree, groups=groups).diagnose()
    assert found.verdict == "high variance"


def test_a_gap_that_does_no_harm_is_not_variance():
    x, y = table(lambda a, b: 3 * np.sign(a), 1500, 4)
    forest = RandomForestRegressor(20, min_samples_leaf=3, random_state=0)
    found = dw.Experiment(x, y, model=forest).diagnose()
    assert found.train < 0.6 * found.validation
    assert found.verdict == "good fit"


def test_too_few_rows():
    found = dw.Experiment(*table(plane, 7, 2)).diagnose()
    assert found.verdict == "inconclusive"
    assert "too few rows" in found.explanation


def test_chosen_terms_find_a_product_among_useless_columns():
    x, y = table(lambda a, b: 2 * a * b, 400, 30)
    terms = choose_terms(x, 30, y, False)
    assert sorted(terms.pieces.source[list(terms.products[0])]) == [0, 1]
    assert len(choose_terms(x[:, 2:], 28, y, False).products) <= 1


def test_high_variance_quotes_the_rows_that_show_the_gap():
    found = dw.Experiment(dw.datasets.shapes(n=300), degree=6, lam=0.01).diagnose()
    assert found.verdict == "high variance" and found.validation < 1.2 * found.train
    held_out, train = map(float, re.findall(r"\(([\d.]+)\)", found.explanation))
    assert "held-out" in found.explanation and held_out > 1.5 * train


def test_a_handful_of_positives_never_makes_a_good_fit():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(500, 1))
    verdicts = {}
    for positives in (4, 100):
        y = np.arange(500) < positives
        exp = dw.Experiment(x + 2.5 * y[:, None], y, metric="roc_auc", folds=3)
        verdicts[positives] = exp.diagnose().verdict
    assert verdicts == {4: "inconclusive", 100: "good fit"}


def test_an_error_many_times_the_reference_is_not_called_close():
    x = np.random.default_rng(0).normal(size=(200, 3))
    found = dw.Experiment(x, x.sum(axis=1), lam=3).diagnose()
    assert found.verdict == "good fit" and found.validation > 100 * found.reference
    assert "close" not in found.explanation and "constant" in found.explanation


@pytest.mark.parametrize("seed", range(4))
def test_one_fit_gets_one_verdict_and_one_remedy_in_every_squared_metric(seed):
    cars = dw.datasets.auto_mpg().only("horsepower")
    each = [dw.Experiment(cars, metric=m, seed=seed) for m in ("half_mse", "mse", "rmse", "r2")]
    found = [exp.try_remedies() for exp in each]
    assert len({(r.diagnosis.verdict, r[0].name, r[0].outcome) for r in found}) == 1
    half, mse, rmse, _ = (r.diagnosis.reference for r in found)
    assert (2 * half, rmse**2) == pytest.approx((mse, mse))


def test_the_headline_ends_with_the_best_remedy_and_its_gain():
    exp = dw.Experiment(dw.datasets.noisy_curve(300))
    found, before = exp.diagnose(), exp.predictions().loss.mean()
    exp.try_remedies()[0].apply()
    assert repr(found).endswith(
        f"cuts the error by {1 - exp.predictions().loss.mean() / before:.0%}."
    )
    assert f"A typical miss is {before**0.5:.3f}." in found.explanation
