"""LightGBM, XGBoost, CatBoost and imbalanced-learn, and scikit-learn's own odd corners."""

import numpy as np
import pandas as pd
import pytest
from catboost import CatBoostClassifier, CatBoostRegressor
from imblearn.over_sampling import SMOTE
from imblearn.pipeline import make_pipeline as make_sampling_pipeline
from lightgbm import LGBMClassifier, LGBMRegressor
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.ensemble import HistGradientBoostingClassifier, StackingClassifier
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import (
    FixedThresholdClassifier,
    GridSearchCV,
    GroupKFold,
    TunedThresholdClassifierCV,
)
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from xgboost import XGBClassifier, XGBRegressor

import diagwidgets as dw
from diagwidgets.charts.sweeps import sweep_axis
from diagwidgets.diagnostics.curves.stops import stops
from diagwidgets.models.tuning import BIAS, VARIANCE, Size

PENGUINS = dw.datasets.penguins().frame
RNG = np.random.default_rng(0)
X = pd.DataFrame(RNG.normal(size=(300, 3)), columns=["a", "b", "c"])
VALUE = (X.a + 0.5 * RNG.normal(size=300)).to_numpy()
YES = np.where(VALUE > 0.9, "yes", "no")


def raw(model):
    return dw.Estimator(model, raw=True)


def own(exp, model, x=X, y=YES, **arguments):
    """The estimator fitted by hand, and the validation rows."""
    train, held = exp.split.folds[0]
    return clone(model).fit(x.iloc[train], np.asarray(y)[train], **arguments), x.iloc[held]


def said(exp):
    return exp.predictions().to_frame()["predicted"].tolist()


def moves(model):
    return {move.name: move for move in dw.Estimator(model).moves(Size(100, 3, 1))}


@pytest.mark.parametrize(
    ("model", "least"),
    [
        (KNeighborsClassifier(25), 25),
        (make_sampling_pipeline(SMOTE(), LogisticRegression()), 5.5 / np.mean(YES == "yes")),
    ],
)
def test_a_curve_starts_where_the_model_can_fit(model, least, tmp_path):
    exp = dw.Experiment(X, YES, model=model)
    curve = exp.learning_curve()
    assert least <= curve.sizes[0] < 1.5 * least and curve.sizes[-1] == 180
    assert f"starts at {curve.sizes[0]} rows" in repr(curve) and "n_neighbors" in curve.note
    assert exp.try_remedies()["more examples"].gain is not None
    assert exp.report(tmp_path / "report.html").exists()
    explorer = dw.LearningCurveExplorer(exp)
    assert explorer.result.sizes.tolist() == curve.sizes.tolist()
    explorer.close()


def test_no_slider_offers_more_neighbours_than_there_are_rows():
    setup = dw.Experiment(X[:30], VALUE[:30], model=KNeighborsRegressor(3)).setup
    assert stops(setup, "lam") == (1, 2, 3, 5, 8)


def test_too_few_rows_to_hold_any_out_are_inconclusive():
    exp = dw.Experiment(X[:60], YES[:60], model=KNeighborsClassifier(25))
    assert exp.diagnose().verdict == "inconclusive"


@pytest.mark.parametrize(
    ("model", "lifted"), [(LGBMClassifier(), -1), (XGBClassifier(max_depth=0), 0)]
)
def test_no_limit_is_the_most_flexible(model, lifted):
    found = moves(model)
    assert (found["higher max_depth"].fixes, found["higher max_depth"].options) == (BIAS, [])
    assert found["lower max_depth"].fixes == VARIANCE
    assert [option["lam"] for option in found["lower max_depth"].options] == [20, 8, 3]
    exp = dw.Experiment(X, YES, model=model, n_estimators=30)
    assert stops(exp.setup, "lam")[-1] == lifted
    swept = exp.sweep(max_depth=[lifted, 1, 4])
    assert swept.simplest == {"max_depth": 1}
    assert np.argsort(sweep_axis(swept)[1]).tolist() == [1, 2, 0]


def test_remedies_go_by_the_parameters_own_name_and_by_the_classic_one():
    remedies = dw.Experiment(X, YES, model=LogisticRegression()).try_remedies()
    assert remedies["lower λ"] is remedies["higher C"] and remedies["lower λ"].settings["lam"] > 1
    assert not any("λ" in remedy.name for remedy in remedies)


def test_xgboost_takes_words_as_labels():
    model = XGBClassifier(n_estimators=5, scale_pos_weight=3)
    exp = dw.Experiment(X, YES, model=raw(model))
    fitted, held = own(exp, model, y=YES == "yes")
    np.testing.assert_allclose(exp.predictions().scores, fitted.predict_proba(held)[:, 1])


def test_xgboost_takes_rows_that_lack_a_class():
    y = np.where(VALUE > 0, 2, 0)
    y[-2:] = 1
    part = ["train"] * 200 + ["validation"] * 100
    exp = dw.Experiment(X, y, model=raw(XGBClassifier(n_estimators=5)), split=part)
    fitted, held = own(exp, XGBClassifier(n_estimators=5), y=y // 2)
    np.testing.assert_allclose(exp.predictions().scores[:, [0, 2]], fitted.predict_proba(held))


@pytest.mark.parametrize("weights", [None, RNG.integers(1, 4, 300)], ids=["plain", "weighted"])
@pytest.mark.parametrize(
    ("model", "rounds"),
    [
        (XGBClassifier(n_estimators=500, early_stopping_rounds=3), lambda m: m.best_iteration),
        (LGBMClassifier(n_estimators=500, early_stopping_rounds=3), lambda m: m.best_iteration_),
        (CatBoostClassifier(500, 0.3, 2, early_stopping_rounds=3), lambda m: m.tree_count_),
    ],
)
def test_early_stopping_watches_some_training_rows(model, rounds, weights, capfd):
    bare, piped = (
        dw.Experiment(100 * X + 1000, YES, model=given, weights=weights)
        for given in (model, make_pipeline(StandardScaler(), model))
    )
    assert bare.predictions().thresholds().roc_auc > 0.85
    alone, last = (exp.fit().fits.fitted[0].estimator for exp in (bare, piped))
    assert rounds(alone) == rounds(last[-1]) < 100  # the watched rows go through the Pipeline too
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("model", "name", "rounds"),
    [
        (XGBRegressor(), "n_estimators", 100),
        (LGBMRegressor(), "n_estimators", 100),
        (CatBoostRegressor(), "iterations", 1000),
        (CatBoostRegressor(n_estimators=40), "n_estimators", 40),
        (make_pipeline(CatBoostRegressor()), "catboostregressor__iterations", 1000),
    ],
)
def test_default_boosters_have_a_rounds_remedy(model, name, rounds):
    assert moves(model)["more boosting rounds"].options == [{name: 3 * rounds}]
    assert dw.Estimator(model).lam in (6, -1)


@pytest.mark.parametrize("given", [{}, {"max_depth": 3, "verbose": 1, "random_seed": 0}])
def test_catboost_sweeps_in_silence_and_leaves_no_folder(given, tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    exp = dw.Experiment(X, VALUE, model=raw(CatBoostRegressor(10, **given)), metric="mse")
    swept = exp.sweep(depth=[1, 4])
    assert capfd.readouterr() == ("", "") and list(tmp_path.iterdir()) == []
    for depth, error in zip([1, 4], swept.validation, strict=True):
        fitted, held = own(exp, CatBoostRegressor(10, depth=depth), y=VALUE)
        assert error == pytest.approx(np.mean((fitted.predict(held) - VALUE[held.index]) ** 2))


@pytest.mark.parametrize(("positive", "threshold"), [("yes", 0.15), ("no", 0.85)])
def test_a_fixed_threshold_is_the_default(positive, threshold):
    model = FixedThresholdClassifier(LogisticRegression(), threshold=0.15)
    exp = dw.Experiment(X, YES, model=raw(model), positive=positive)
    fitted, held = own(exp, model)
    assert exp.threshold == threshold and said(exp) == fitted.predict(held).tolist()
    assert said(exp) != fitted.estimator_.predict(held).tolist()


@pytest.mark.parametrize("positive", ["yes", "no"])
def test_a_tuned_threshold_is_each_fits_own(positive):
    model = TunedThresholdClassifierCV(LogisticRegression(), cv=2, random_state=0)
    exp = dw.Experiment(X, YES, model=raw(model), positive=positive)
    fitted, held = own(exp, model)
    assert said(exp) == fitted.predict(held).tolist() != fitted.estimator_.predict(held).tolist()


class Pairwise(ClassifierMixin, BaseEstimator):
    """Its margins are for pairs of classes, and no parameter says so."""

    def fit(self, x, y):
        self.inner_ = SVC(decision_function_shape="ovo").fit(x, y)
        self.classes_ = self.inner_.classes_
        return self

    def predict(self, x):
        return self.inner_.predict(x)

    def decision_function(self, x):
        return self.inner_.decision_function(x)


@pytest.mark.parametrize("model", [SVC(decision_function_shape="ovo"), Pairwise()])
def test_margins_for_pairs_of_classes(model):
    assert dw.Experiment(PENGUINS, "species", model=model).predictions().wrong.mean() == 0
    four = np.digitize(VALUE, [-1, 0, 1])
    exp = dw.Experiment(X, four, model=raw(model))
    fitted, held = own(exp, model, y=four)
    assert said(exp) == fitted.predict(held).tolist()


def test_a_tie_goes_the_way_of_the_models_own_predict():
    exp = dw.Experiment(X, YES, model=raw(KNeighborsClassifier(2)))
    fitted, held = own(exp, KNeighborsClassifier(2))
    assert (fitted.predict_proba(held) == 0.5).any() and said(exp) == fitted.predict(held).tolist()


class Eager(LogisticRegression):
    def predict(self, x):
        return self.classes_[(self.predict_proba(x)[:, 1] > 0.2) * 1]


def test_predict_overrules_probabilities_and_a_note_says_so():
    exp = dw.Experiment(X, YES, model=raw(Eager()))
    fitted, held = own(exp, Eager())
    assert said(exp) == fitted.predict(held).tolist()
    assert "contradicts" in exp.predictions().notes[0] and "contradicts" in repr(exp.fit())


def test_a_default_stack():
    model = StackingClassifier([("bayes", GaussianNB()), ("line", LogisticRegression())])
    exp = dw.Experiment(X, YES, model=raw(model))
    fitted, held = own(exp, model)
    np.testing.assert_allclose(exp.predictions().scores, fitted.predict_proba(held)[:, 1])
    with pytest.raises(TypeError, match="fit and predict"):
        dw.Estimator(make_pipeline(StandardScaler()))


def test_a_search_gets_the_groups():
    groups = np.arange(300) // 5
    model = GridSearchCV(Ridge(), {"alpha": [0.1, 100]}, cv=GroupKFold(3))
    exp = dw.Experiment(X, VALUE, model=raw(model), groups=groups)
    fitted, _ = own(exp, model, y=VALUE, groups=groups[exp.split.train])
    assert exp.fit().fits.fitted[0].estimator.best_score_ == pytest.approx(fitted.best_score_)
    assert np.isfinite(exp.learning_curve().validation).all()
    with pytest.raises(dw.FitError, match="Pass groups="):
        dw.Experiment(X, VALUE, model=model).fit()


@pytest.mark.parametrize(
    "model",
    [
        HistGradientBoostingClassifier(max_iter=10, categorical_features=["island", "sex"]),
        CatBoostClassifier(20, cat_features=["island", "sex"]),
        XGBClassifier(n_estimators=10, enable_categorical=True),
        raw(LGBMClassifier(n_estimators=10)),
    ],
)
def test_a_model_that_takes_categories_gets_the_columns(model):
    exp = dw.Experiment(PENGUINS, "species", model=model, columns=["island", "sex", "year"])
    commonest = PENGUINS.groupby("island").species.agg(lambda s: s.mode()[0])
    assert np.mean(said(exp) == commonest[PENGUINS.island[exp.split.validation]].to_numpy()) > 0.7
    assert np.isfinite(exp.learning_curve([20, 100], 1).validation).all()


class Single(Ridge):
    def fit(self, x, y):
        if not x.dtype == y.dtype == np.float32:
            raise RuntimeError("mat1 and mat2 must have the same dtype, but got Double and Float")
        return super().fit(x, y)

    def predict(self, x):
        assert x.dtype == np.float32
        return super().predict(x)


def test_a_model_that_needs_float32():
    single, double = (dw.Experiment(X, VALUE, model=m).predictions() for m in (Single(), Ridge()))
    np.testing.assert_allclose(single.scores, double.scores, atol=1e-5)


@pytest.mark.parametrize(
    "model",
    [
        Ridge(30),
        make_pipeline(StandardScaler(), Ridge(30)),
        GridSearchCV(make_pipeline(StandardScaler(), Ridge()), {"ridge__alpha": [30]}),
        dw.LogTarget(Ridge(30)),
    ],
    ids=["bare", "pipeline", "search", "log"],
)
def test_whole_weights_are_repeated_rows(model):
    times = np.append(RNG.integers(1, 5, 200), np.ones(100, int))
    frame = X.assign(y=np.exp(VALUE), part=["train"] * 200 + ["validation"] * 100)
    weighted = dw.Experiment(frame, "y", model=model, split="part", weights=times)
    repeated = dw.Experiment(frame.loc[frame.index.repeat(times)], "y", model=model, split="part")
    np.testing.assert_allclose(weighted.predictions().scores, repeated.predictions().scores)


@pytest.mark.parametrize(
    "model",
    [
        KNeighborsRegressor(),
        make_pipeline(StandardScaler(), KNeighborsRegressor()),
        make_sampling_pipeline(SMOTE(), LogisticRegression()),
    ],
)
def test_a_model_that_takes_no_weights_is_refused(model):
    with pytest.raises(dw.FitError, match="takes no sample_weight"):
        dw.Experiment(X, (VALUE > 0) * 1, model=model, weights=np.arange(1, 301)).fit()
