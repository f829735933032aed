import numpy as np
import pytest
from sklearn import metrics

import diagwidgets as dw
from diagwidgets.evaluation.metrics import METRICS, available
from tests import oracle

CASES = [
    (task, name)
    for task in ("regression", "binary", "multiclass")
    for name in available(task != "regression", True)
]


@pytest.mark.parametrize(("task", "name"), CASES)
def test_against_scikit_learn(task, name):
    frame = oracle.mixed_table(900 if task == "regression" else 120, task)
    exp = dw.Experiment(frame, "y", metric=name)
    oracle.check_curve(
        exp, frame, exp.learning_curve([20, 40, 72], 4 if task == "regression" else 2)
    )
    oracle.check_sweep(exp, frame, exp.sweep(lam=[0.1, 10]))


@pytest.mark.parametrize("name", ["average_precision", "roc_auc", "f1"])
def test_tied_scores(name):
    rng = np.random.default_rng(0)
    y, scores = rng.integers(2, size=(4, 60)), rng.integers(5, size=(4, 60)) / 4
    expected = list(map(oracle.METRICS[name], y, scores))
    assert METRICS[name](y[0], scores[0], 0.5) == pytest.approx(expected[0])
    assert METRICS[name](y, scores, 0.5) == pytest.approx(expected)  # many fits are sorted at once


@pytest.mark.parametrize(
    ("task", "function", "name", "higher"),
    [
        ("regression", metrics.mean_absolute_error, "mae", False),
        ("regression", metrics.r2_score, "r2", True),
        ("binary", metrics.log_loss, "log_loss", False),
        ("binary", metrics.roc_auc_score, "roc_auc", True),
        ("binary", metrics.f1_score, "f1", True),
        ("binary", lambda y, said: np.mean(y != said), "misclassification", False),
        ("multiclass", metrics.zero_one_loss, "misclassification", False),
        ("multiclass", metrics.log_loss, "log_loss", False),
    ],
)
def test_a_callable_gets_what_it_needs_and_its_direction_is_found(task, function, name, higher):
    exp = dw.Experiment(oracle.mixed_table(task=task), "y", metric=function)
    assert exp.setup.metric.higher_is_better == higher
    found = exp.learning_curve([20, 90], 2)
    exp.update(metric=name)
    expected = exp.learning_curve([20, 90], 2)
    np.testing.assert_allclose(
        [found.train, found.validation], [expected.train, expected.validation]
    )


def test_a_callable_is_not_taken_for_the_metric_of_its_name():
    def f1(y, said):
        return metrics.f1_score(y, said, average="macro")

    exp = dw.Experiment(dw.datasets.shapes(), metric=f1)
    test = dw.datasets.shapes().frame.iloc[exp.split.test]
    assert exp.evaluate().value == pytest.approx(f1(test["label"], exp.fit().classify(test)))


def test_undefined_values_are_nan():
    assert np.isnan(METRICS["r2"](np.full(7, 0.1), np.arange(7.0), 0))
    assert np.isnan(METRICS["f1"](np.array([0, 0]), np.zeros(2), 0.5))
    assert METRICS["f1"](np.array([0, 1]), np.zeros(2), 0.5) == 0


@pytest.mark.parametrize(
    ("metric", "message"),
    [("f1", "not a metric for regression"), ("rsme", "Did you mean"), (len, "y_true, predictions")],
)
def test_unfit_metrics(metric, message):
    with pytest.raises(ValueError, match=message):
        dw.Experiment(dw.datasets.noisy_curve(), metric=metric)
