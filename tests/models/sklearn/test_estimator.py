"""Outside estimators: what they are given, how they are tuned, and how they fail."""

import joblib
import numpy as np
import pytest
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import GradientBoostingRegressor, RandomForestClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import MultinomialNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, OrdinalEncoder, StandardScaler
from sklearn.svm import SVC

import diagwidgets as dw
from diagwidgets.models.sklearn.parameters import find_param

PENGUINS = dw.datasets.penguins()
MOONS = dw.datasets.shapes(n=150)


def pipeline():
    numbers = make_pipeline(SimpleImputer(), StandardScaler())
    columns = make_column_transformer(
        (OneHotEncoder(handle_unknown="ignore"), ["island"]),
        (numbers, ["bill_length_mm", "body_mass_g"]),
    )
    return make_pipeline(columns, LogisticRegression())


@pytest.mark.parametrize(
    ("model", "task"),
    [(RandomForestClassifier(5), None), (SVC(), None), (SVC(), "binary"), (pipeline(), None)],
)
def test_every_call_works(model, task):
    exp = dw.Experiment(PENGUINS, model=model, task=task, positive="Gentoo")
    curve = exp.learning_curve([20, 60, 206], 2)
    assert curve.validation[-1].mean() <= curve.validation[0].mean()
    assert np.isfinite(exp.sweep(lam=exp.model.knobs["lam"].values[:2]).validation).all()
    assert exp.predictions().wrong.mean() < 0.1
    assert exp.predictions().thresholds().roc_auc > 0.95
    assert np.isfinite(exp.evaluate().value)


def test_a_pipeline_gets_the_raw_columns():
    exp, frame = dw.Experiment(PENGUINS, model=pipeline()), PENGUINS.frame
    train, validation = frame.iloc[exp.split.train], frame.iloc[exp.split.validation]
    expected = pipeline().fit(train, train.species).predict_proba(validation)
    np.testing.assert_allclose(exp.predictions().scores, expected)
    np.testing.assert_allclose(exp.fit().predict(validation), expected)
    assert exp.notes == []  # nothing was filled or encoded for it


def test_a_text_pipeline_gets_the_texts():
    emails, model = dw.datasets.emails(200), make_pipeline(TfidfVectorizer(), SVC())
    exp = dw.Experiment(emails, model=model, columns="body")
    train, validation = (emails.frame.iloc[rows] for rows in exp.split.folds[0])
    expected = clone(model).fit(train.body, train.spam).decision_function(validation.body)
    np.testing.assert_allclose(exp.predictions().scores, expected)
    assert (exp.threshold, exp.metric) == (0, "misclassification")
    with pytest.raises(dw.DataError, match="columns="):
        dw.Experiment(emails, model=model)


def test_a_bare_estimator_gets_the_encoded_matrix():
    ours, theirs = (
        dw.Experiment(PENGUINS, "body_mass_g", model=model).learning_curve([30, 100], 2)
        for model in (dw.LinearRegression(lam=3), Ridge(alpha=3))
    )
    np.testing.assert_allclose(ours.validation, theirs.validation)


@pytest.mark.parametrize("model", [MultinomialNB(), LinearDiscriminantAnalysis(), SVC()])
def test_an_estimator_that_refuses_negative_or_sparse_or_64_bit_input(model):
    exp = dw.Experiment(
        dw.datasets.emails(300), model=model, vocabulary=[f"w{i}" for i in range(700)]
    )
    assert exp.predictions().thresholds().roc_auc > 0.8  # from the headers alone


def test_margins_point_to_the_positive_class():
    curves = [
        dw.Experiment(MOONS, model=SVC(), positive=c).predictions().thresholds() for c in (0, 1)
    ]
    assert min(curve.roc_auc for curve in curves) > 0.9


def test_the_users_estimator_is_never_touched():
    model = RandomForestClassifier(3)
    exp = dw.Experiment(MOONS, model=model)
    exp.update(max_depth=2)
    exp.fit()
    assert model.get_params() == RandomForestClassifier(3).get_params()
    assert not hasattr(model, "estimators_")
    model.n_estimators = 99
    assert exp.model.parameters()["n_estimators"] == 3


@pytest.mark.parametrize(
    ("model", "param", "simpler"),
    [
        (Ridge(), "alpha", "high"),
        (SVC(), "C", "low"),
        (make_pipeline(StandardScaler(), SVC()), "svc__C", "low"),
        (GradientBoostingRegressor(), "max_depth", "low"),
        (GridSearchCV(SVC(), {"C": [1, 2]}), "estimator__gamma", "low"),
    ],
)
def test_the_parameter_to_drive_is_found(model, param, simpler):
    knob = dw.Estimator(model).knobs["lam"]
    assert (knob.name, knob.simpler) == (param, simpler)


def test_any_parameter_can_be_named():
    model = dw.Estimator(RandomForestClassifier(8), "n_estimators", simpler="low")
    assert model.knobs["lam"].values == (1, 2, 4, 8, 16, 32)
    assert model.with_parameters(lam=2).estimator.n_estimators == 2
    assert dw.Estimator(LinearRegression()).knobs == {}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((SVC,), "an instance"),
        ((StandardScaler(),), "fit and predict"),
        ((SVC(), "c"), "no parameter 'c'"),
        ((GridSearchCV(SVC(), {"C": [1, 2]}), "estimator__C"), "search sets"),
    ],
)
def test_what_is_no_model_is_refused(arguments, cause):
    with pytest.raises((TypeError, ValueError), match=cause):
        dw.Estimator(*arguments)


def test_a_failure_is_reported_with_its_size_and_parameters():
    exp = dw.Experiment(MOONS, model=KNeighborsClassifier(30))
    with pytest.raises(dw.FitError, match="on 12 training rows with n_neighbors=30") as caught:
        exp.learning_curve([12, 60])
    assert isinstance(caught.value.__cause__, ValueError)
    with pytest.raises(dw.FitError, match=r"on 90 training rows with .*weights='far'"):
        exp.sweep(weights=["uniform", "far"])
    assert np.isfinite(exp.learning_curve([60], 1).validation).all()


def test_a_pipeline_that_cannot_take_raw_columns_is_told_the_remedy():
    model = make_pipeline(StandardScaler(), SVC())
    with pytest.raises(dw.FitError, match="raw=False"):
        dw.Experiment(PENGUINS, model=model).fit()
    assert (
        dw.Experiment(PENGUINS, model=dw.Estimator(model, raw=False)).predictions().wrong.mean()
        < 0.1
    )


def forest_curve(n_jobs):
    exp = dw.Experiment(MOONS, model=RandomForestClassifier(3), n_jobs=n_jobs)
    return exp.learning_curve([20, 50, 90], 2).to_frame()


def test_threads_give_the_serial_answer():
    with joblib.parallel_config("threading"):
        assert forest_curve(2).equals(forest_curve(1))


@pytest.mark.parametrize("n_jobs", [None, -1])
def test_a_dask_cluster_gives_the_serial_answer(n_jobs):
    distributed = pytest.importorskip("distributed")
    local = {"host": "127.0.0.1", "protocol": "tcp://", "dashboard_address": "127.0.0.1:0"}
    with (
        distributed.LocalCluster(
            n_workers=2, threads_per_worker=1, processes=False, **local
        ) as cluster,
        distributed.Client(cluster) as client,
        joblib.parallel_config("dask"),
    ):
        curve = forest_curve(n_jobs)
        assert sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values()) > 0
    assert curve.equals(forest_curve(1))


@pytest.mark.parametrize("encoder", [OneHotEncoder(), OrdinalEncoder()], ids=repr)
def test_a_level_that_a_subset_lacks_is_no_failure(encoder):
    frame = dw.datasets.noisy_curve(100).frame.assign(shop=["rare"] + ["a", "b", "c"] * 33)
    part = np.where(np.arange(100) < 70, "train", "validation")
    frame.loc[99, "shop"] = "rare"
    model = make_pipeline(make_column_transformer((encoder, ["shop"])), Ridge())
    curve = dw.Experiment(frame, "y", model=model, split=part).learning_curve(sizes=[10, 70])
    assert any(0 not in curve.rows(0, r) for r in range(curve.train.shape[1]))
    residuals = clone(model).fit(frame[:70], frame.y[:70]).predict(frame[70:]) - frame.y[70:]
    assert curve.validation[-1] == pytest.approx(np.mean(residuals**2) / 2)
    frame.loc[99, "shop"] = "new"  # the user's own fit would fail on this one too
    with pytest.raises(dw.FitError, match="handle_unknown"):
        dw.Experiment(frame, "y", model=model, split=part).predictions()


def test_a_retired_parameter_is_not_the_one_that_is_driven():
    assert find_param({"C": "deprecated", "alpha": 1.0}) == "alpha"
    assert find_param({"C": 2.0, "alpha": 1.0}) == "C"
