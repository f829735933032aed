"""The test score, its interval and the count of looks."""

import numpy as np
import pytest
from scipy import stats
from sklearn import metrics
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import Ridge
from sklearn.svm import LinearSVC

import diagwidgets as dw
from diagwidgets.diagnostics.final_score import score_interval
from diagwidgets.evaluation.intervals import contributions, mean_interval
from diagwidgets.evaluation.metrics import METRICS

SHAPES = dw.datasets.shapes("moons", 500)


@pytest.mark.parametrize("model", [dw.LinearRegression(lam=0), Ridge(alpha=1e-9)], ids=repr)
def test_regression_score_and_baseline(model):
    frame = dw.datasets.noisy_curve(200).frame
    exp = dw.Experiment(frame, "y", model=model)
    train, test = frame.iloc[exp.split.train], frame.iloc[exp.split.test]
    said = np.polyval(np.polyfit(train.x, train.y, 1), test.x)
    found = exp.evaluate()
    assert found.low < found.value < found.high
    assert found.value == pytest.approx(np.mean((said - test.y) ** 2) / 2)
    assert found.baseline == pytest.approx(np.mean((train.y.mean() - test.y) ** 2) / 2)


def test_classification_uses_the_current_threshold():
    exp = dw.Experiment(SHAPES, metric="misclassification")
    exp.threshold = 0.8
    train, test = (SHAPES.frame.iloc[rows] for rows in (exp.split.train, exp.split.test))
    said = exp.fit().predict(test) >= 0.8
    found = exp.evaluate()
    exact = stats.binomtest(int((said != test.label).sum()), len(test))
    assert (found.value, found.low, found.high) == pytest.approx(
        (exact.statistic, *exact.proportion_ci())
    )
    assert found.point.precision == pytest.approx(metrics.precision_score(test.label, said))
    assert found.baseline == 1 - DummyClassifier().fit(train, train.label).score(test, test.label)


@pytest.mark.parametrize("metric", ["f1", "roc_auc", metrics.matthews_corrcoef])
def test_a_model_with_margins(metric):
    exp = dw.Experiment(SHAPES, model=LinearSVC(), metric=metric)
    test = SHAPES.frame.iloc[exp.split.test]
    margins, found = exp.fit().predict(test), exp.evaluate()
    if metric == "roc_auc":
        expected = metrics.roc_auc_score(test.label, margins)
    else:
        expected = (metrics.f1_score if metric == "f1" else metric)(test.label, margins >= 0)
    assert found.low < found.value == pytest.approx(expected)
    assert found.value < found.high


@pytest.mark.parametrize("change", [{"lam": 30}, {"threshold": 0.3}, {"columns": "x1"}], ids=str)
def test_looks_are_counted_and_tuning_after_one_is_told(change):
    exp = dw.Experiment(SHAPES)
    test = exp.split.test.copy()
    first, second = exp.evaluate(), exp.evaluate()
    exp.update(**change)
    third = exp.evaluate()
    assert [(e.looks, e.tuned) for e in (first, second, third)] == [(1, 0), (2, 0), (3, 1)]
    assert "tuned after a look" in repr(third)
    assert "tuned" not in repr(second)
    np.testing.assert_array_equal(exp.split.test, test)


def test_no_other_answer_reads_the_test_rows():
    frame = dw.datasets.noisy_curve(200).frame
    split = np.resize(["train", "train", "validation", "test"], 200)
    spoiled = frame.mask(np.outer(split == "test", [True, True]), frame * -50)

    def answers(rows):
        exp = dw.Experiment(rows, "y", split=split)
        found = exp.diagnose(), exp.try_remedies(), exp.decompose(), exp.predictions().slices()
        return repr(found), exp.evaluate().value

    (before, score), (after, spoiled_score) = answers(frame), answers(spoiled)
    assert before == after
    assert spoiled_score > 100 * score


def test_no_test_rows():
    with pytest.raises(dw.DataError, match="no test rows"):
        dw.Experiment(SHAPES, split=(0.8, 0.2, 0)).evaluate()


@pytest.mark.parametrize("metric", ["log_loss", "misclassification", "f1", "roc_auc"])
def test_copies_in_a_group_add_no_certainty(metric):
    split, each = np.resize(["train", "validation", "test"], 500), np.repeat(np.arange(500), 9)

    def width(rows, **keywords):
        frame = SHAPES.frame.iloc[rows]
        exp = dw.Experiment(frame, "label", split=split[rows], metric=metric, lam=0, **keywords)
        return exp.evaluate().high - exp.evaluation.low

    once = width(np.arange(500))
    assert width(each, groups=each) == pytest.approx(once, rel=0.01)
    assert width(each) < once / 2


@pytest.mark.parametrize("name", ["mse", "mae", "r2"])
def test_intervals_on_many_rows_are_near_the_bootstrap(name):
    rng = np.random.default_rng(0)
    y = rng.normal(size=4000)
    said, metric = rng.normal(y, 0.5), METRICS[name]
    rows = rng.integers(4000, size=(500, 4000))
    low, high = np.quantile(metric(y[rows], said[rows], 0.5), [0.025, 0.975])
    found = score_interval(metric, y, said, 0.5, None)
    assert found[1:] == pytest.approx((low, high), abs=(high - low) / 5)


def test_intervals_cover_skewed_losses():
    misses = np.random.default_rng(0).laplace(size=(400, 100))  # their mean square is 2
    found = [score_interval(METRICS["mse"], np.zeros(100), miss, 0.5, None) for miss in misses]
    assert 0.93 <= np.mean([low <= 2 <= high for _, low, high in found]) < 0.995


def test_mean_interval_is_students():
    values = np.random.default_rng(0).normal(size=12)
    expected = stats.ttest_1samp(values, 0).confidence_interval(0.9)
    assert mean_interval(values, 0.9)[1:] == pytest.approx(tuple(expected))


@pytest.mark.parametrize("name", ["log_loss", "f1", "average_precision"])
def test_contributions_average_to_the_metric_with_uneven_groups(name):
    rng = np.random.default_rng(0)
    y, scores, groups = rng.integers(2, size=300), rng.random(300), rng.integers(25, size=300)
    each = contributions(METRICS[name], y, scores, 0.5, groups)
    assert len(each) == 25
    assert each.mean() == pytest.approx(METRICS[name](y, scores, 0.5))


def test_a_test_set_with_no_positive_row_says_so():
    frame = SHAPES.frame.assign(rare=np.arange(500) < 2)
    assert "No test row is positive" in repr(dw.Experiment(frame, "rare").evaluate())
    assert "No test row" not in repr(dw.Experiment(SHAPES).evaluate())
