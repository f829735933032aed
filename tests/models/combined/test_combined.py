"""A log target and a mean of models, against the same done by hand."""

import numpy as np
import pytest
from sklearn.compose import make_column_transformer
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

import diagwidgets as dw
from tests.oracle import mixed_table

TABLE = mixed_table(300).assign(y=lambda frame: np.exp(frame.y / 2))
PIPELINE = make_pipeline(make_column_transformer(("passthrough", ["a"])), Ridge())


def scores(frame=TABLE, **settings):
    return dw.Experiment(frame, "y", **settings).predictions().scores


@pytest.mark.parametrize(
    "model", [None, dw.BoostedTrees(10), PIPELINE], ids=["linear", "trees", "raw"]
)
def test_a_log_target_is_the_fit_to_the_logarithm_scaled_to_the_mean(model):
    logged = dw.Experiment(TABLE.assign(y=np.log(TABLE.y)), "y", model=model)
    train = TABLE.iloc[logged.split.train]
    factor = train.y.sum() / np.exp(logged.fit().predict(train)).sum()
    expected = factor * np.exp(logged.predictions().scores)
    np.testing.assert_allclose(scores(model=model, log_target=True), expected, rtol=1e-9)


def test_a_log_target_takes_zeros_stays_in_bounds_and_refuses_what_it_cannot_fit():
    exp = dw.Experiment(TABLE.assign(y=TABLE.y.round()), "y", log_target=True)
    far = exp.fit().predict(TABLE.head(2).assign(a=[-1e9, 1e9]))
    assert 0 <= far[0] < far[1] < 3 * TABLE.y.max()
    with pytest.raises(dw.DataError, match="negative"):
        dw.Experiment(mixed_table(), "y", log_target=True)
    with pytest.raises(ValueError, match="for regression"):
        dw.Experiment(mixed_table(task="binary"), "y", log_target=True)


@pytest.mark.parametrize("folds", [None, 3])
def test_an_average_is_the_mean_of_its_models_each_on_its_own_features(folds):
    models = dw.LinearRegression(knots=2), dw.LogTarget(dw.BoostedTrees(10)), PIPELINE
    expected = np.mean([scores(model=model, folds=folds) for model in models], axis=0)
    exp = dw.Experiment(TABLE, "y", model=dw.Average(*models), folds=folds)
    np.testing.assert_allclose(exp.predictions().scores, expected)
    if folds is None:
        np.testing.assert_allclose(exp.fit().predict(TABLE.iloc[exp.split.validation]), expected)


@pytest.mark.parametrize(
    "model",
    [dw.Average(dw.LinearRegression(), dw.BoostedTrees(5)), dw.LogTarget(dw.LinearRegression())],
)
def test_sweeps_and_curves_agree_with_single_fits(model):
    exp = dw.Experiment(TABLE, "y", model=model, metric="mse")
    swept, curve = exp.sweep(lam=[0.1, 100]), exp.learning_curve([40, 180], 2)
    assert curve.validation[-1] == pytest.approx(exp.predictions().loss.mean())
    for lam, error in zip([0.1, 100], swept.validation, strict=True):
        exp.update(lam=lam)
        assert exp.predictions().loss.mean() == pytest.approx(error)


def test_margins_cannot_be_averaged():
    with pytest.raises(ValueError, match="no probabilities"):
        dw.Average(dw.LogisticRegression(), SVC())
