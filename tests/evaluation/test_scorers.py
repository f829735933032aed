"""scikit-learn's names, scorers and functions as metrics, against scikit-learn."""

import warnings
from functools import partial

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from sklearn.linear_model import LogisticRegression, PoissonRegressor
from sklearn.svm import SVC

import diagwidgets as dw

RNG = np.random.default_rng(0)
X = pd.DataFrame(RNG.normal(size=(240, 2)), columns=["a", "b"])
Z = (X.a + RNG.normal(size=240)).to_numpy()
W = RNG.integers(1, 4, 240)
TARGETS = {"values": np.exp(Z), "two": (Z > 0.7) * 1, "three": np.digitize(Z, [-0.6, 0.6])}


def both(y, metric, scorer=None, weights=None, **settings):
    """Our value on the validation rows, and a function that gives scikit-learn's."""
    model = PoissonRegressor() if y.dtype.kind == "f" else LogisticRegression()
    model.fit(X[:120], y[:120])
    extra = {} if weights is None else {"sample_weight": weights[120:]}

    def ours():
        exp = dw.Experiment(
            X[:120], y[:120], validation=(X[120:], y[120:]), model=model, weights=weights,
            metric=metric, **settings,
        )  # fmt: skip
        p, found = exp.predictions(), exp.setup.metric
        return found(p.y_true, p.scores, p.threshold, p.weights), found

    return ours, lambda: (scorer or metrics.get_scorer(metric))(model, X[120:], y[120:], **extra)


@pytest.mark.parametrize("name", metrics.get_scorer_names())
def test_every_name(name):
    function = metrics.get_scorer(name)._score_func
    tasks = ["values"] if function.__module__.endswith("_regression") else ["two", "three"]
    # For this one scikit-learn prefers margins, which rank three classes otherwise.
    by_odds = metrics.make_scorer(function, response_method="predict_proba")
    for task in tasks:
        ours, theirs = both(TARGETS[task], name, by_odds if name == "average_precision" else None)
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                expected = theirs()
        except ValueError:
            if name not in ("f1", "roc_auc", "average_precision"):  # ours are macro averages
                with pytest.raises(ValueError, match="does not suit this target"):
                    ours()
            continue
        value, found = ours()
        negated = name.startswith("neg_")
        assert value == pytest.approx(-expected if negated else expected)
        assert found.higher_is_better != negated and not found.name.startswith("neg_")


def missed(y, said, sample_weight=None):
    return np.average((y == "sick") & (said == "well"), weights=sample_weight)


def mean_of_last(y, scores, sample_weight=None):
    return np.average(np.where(y == "well", scores, -scores), weights=sample_weight)


@pytest.mark.parametrize("weights", [None, W], ids=["plain", "weighted"])
@pytest.mark.parametrize("positive", ["sick", "well"])
@pytest.mark.parametrize(
    "scorer",
    [
        metrics.make_scorer(metrics.fbeta_score, beta=2, pos_label="sick"),
        metrics.make_scorer(metrics.recall_score, labels=["well"], average="macro", pos_label=None),
        metrics.make_scorer(
            metrics.average_precision_score, response_method="predict_proba", pos_label="well"
        ),
        metrics.make_scorer(missed, greater_is_better=False),
        metrics.make_scorer(mean_of_last, response_method="predict_proba"),
        metrics.get_scorer("balanced_accuracy"),
    ],
)
def test_a_scorer_names_the_users_labels(scorer, positive, weights):
    ours, theirs = both(
        np.where(Z > 0.7, "sick", "well"), scorer, scorer, weights, positive=positive
    )
    assert ours()[0] == pytest.approx(scorer._sign * theirs())


@pytest.mark.parametrize("positive", [0, 1])
@pytest.mark.parametrize("label", [0, 1])
def test_pos_label_names_the_users_label(positive, label):
    scorer = metrics.make_scorer(metrics.recall_score, pos_label=label)
    metric = partial(metrics.recall_score, pos_label=label)
    ours, theirs = both(TARGETS["two"], metric, scorer, positive=positive)
    assert ours()[0] == theirs()


@pytest.mark.parametrize(
    "function", [metrics.root_mean_squared_log_error, metrics.mean_poisson_deviance]
)
def test_a_metric_that_refuses_negative_predictions(function):
    counts = np.random.default_rng(0).poisson(np.exp(1.5 * X.a))
    assert dw.Experiment(X, counts, task="regression").predictions().scores.min() < -1
    exp = dw.Experiment(X, counts, model=PoissonRegressor(), metric=function)
    found, diagnosis = exp.predictions(), exp.diagnose()
    assert diagnosis.validation == pytest.approx(function(found.y_true, found.scores))
    assert np.isfinite(diagnosis.reference) and not exp.setup.metric.higher_is_better


@pytest.mark.parametrize("name", ["accuracy", "f1_macro", "neg_brier_score"])
def test_a_name_serves_every_call(name):
    exp = dw.Experiment(X[:100], TARGETS["two"][:100], metric=name)
    exp.update(metric=exp.metric)
    score = exp.evaluate()
    assert 0 < score.value < 1 and score.low < score.value < score.high
    assert (exp.learning_curve([30, 60], 2).validation > 0).all()


@pytest.mark.parametrize(
    ("task", "arguments", "cause"),
    [
        ("two", {"metric": "neg_brier_score", "model": SVC()}, "no probabilities"),
        ("two", {"metric": "f1_makro"}, "Did you mean 'f1_macro'"),
        ("values", {"metric": "f1_macro"}, "not a metric for regression"),
        ("values", {"metric": "neg_max_error", "weights": W}, "sample_weight"),
    ],
)
def test_a_scorer_that_does_not_suit(task, arguments, cause):
    with pytest.raises((ValueError, TypeError), match=cause):
        dw.Experiment(X, TARGETS[task], **arguments)
