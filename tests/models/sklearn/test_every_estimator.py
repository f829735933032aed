"""Every estimator of scikit-learn, and the boosters, against its own predictions."""

import inspect
import re
import warnings

import numpy as np
import pandas as pd
import pytest
from catboost import CatBoostClassifier, CatBoostRegressor
from imblearn.ensemble import BalancedRandomForestClassifier
from imblearn.over_sampling import SMOTE
from imblearn.pipeline import make_pipeline
from lightgbm import LGBMClassifier, LGBMRegressor
from sklearn.base import clone, is_classifier
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.naive_bayes import GaussianNB
from sklearn.tree import DecisionTreeRegressor
from sklearn.utils import all_estimators
from xgboost import XGBClassifier, XGBRegressor

import diagwidgets as dw

RNG = np.random.default_rng(0)
X = pd.DataFrame(RNG.integers(1, 9, size=(150, 3)) + RNG.random((150, 3)), columns=["a", "b", "c"])
VALUE = (X.a + X.b / 2 + RNG.normal(size=150) + 3).to_numpy()
LABELS = np.where(np.median(VALUE) < VALUE, "yes", "no").astype(object)
THREE = np.array(["low", "mid", "high"], object)[
    np.digitize(VALUE, np.quantile(VALUE, [0.35, 0.7]))
]
QUICK = {"n_estimators": 5, "max_iter": 20, "cv": 2, "alphas": 5, "max_subpopulation": 20}
QUICK |= {"max_trials": 10, "Cs": 2, "n_components": 1, "radius": 6.0, "random_state": 0}
# These want one feature, or several targets.
UNSUITED = ("Isotonic", "MultiOutput", "MultiTask", "ClassifierChain", "RegressorChain")


def made(kind):
    """With what it must be given, and few iterations."""
    classify = "Classifier" in kind.__name__
    inner = [LogisticRegression(), GaussianNB()] if classify else [Ridge(), DecisionTreeRegressor()]
    inner[1].set_params(**{} if classify else {"max_depth": 2, "random_state": 0})
    needs = inspect.signature(kind).parameters
    if "estimators" in needs:
        model = kind(list(zip("ab", inner, strict=True)))
    else:
        wraps = "estimator" in needs and not re.search(
            "Ada|Bagging|Calibrated|RANSAC", kind.__name__
        )
        model = kind(inner[0]) if wraps else kind()
    known = model.get_params(deep=False)
    quick = {name: value for name, value in QUICK.items() if name in known}
    quick |= {"alphas": known["alphas"]} if "Ridge" in kind.__name__ and "alphas" in known else {}
    quick |= {"max_iter": 5} if "Hist" in kind.__name__ else {}
    quick |= {"max_iter": 3} if "OrthogonalMatchingPursuitCV" in kind.__name__ else {}
    quick |= {"cv": None} if "Chain" in kind.__name__ else {}
    return model.set_params(**quick)


with warnings.catch_warnings():
    warnings.simplefilter("ignore")
    MODELS = [made(kind) for _, kind in all_estimators(["regressor", "classifier"])]
CAT = {"iterations": 5, "depth": 2, "verbose": False, "allow_writing_files": False}
MODELS += [
    *(kind(n_estimators=5, verbose=-1, random_state=0) for kind in (LGBMClassifier, LGBMRegressor)),
    *(kind(n_estimators=5) for kind in (XGBClassifier, XGBRegressor)),
    *(kind(**CAT) for kind in (CatBoostClassifier, CatBoostRegressor)),
    make_pipeline(SMOTE(random_state=0), LogisticRegression()),
    BalancedRandomForestClassifier(3, random_state=0),
]


@pytest.fixture(scope="module")
def experiments():
    """One for each target, so that the panel of reference models is fitted once."""
    return {
        "value": dw.Experiment(X, VALUE, metric="mae"),
        "two": dw.Experiment(X, LABELS, metric="misclassification"),
        "three": dw.Experiment(X, THREE, metric="misclassification"),
    }


def error_of(model, y, train, rows):
    """By the estimator alone. XGBoost takes only numbered classes."""
    y = np.unique(y, return_inverse=True)[1] if isinstance(model, XGBClassifier) else y
    said = clone(model).fit(X.iloc[train], y[train]).predict(X.iloc[rows]).ravel()
    return np.mean(said != y[rows] if is_classifier(model) else np.abs(said - y[rows]))


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("model", MODELS, ids=lambda model: type(model).__name__)
def test_it_agrees_with_its_own_predictions_or_is_refused_for_its_own_reason(model, experiments):
    name, y = ("two", LABELS) if is_classifier(model) else ("value", VALUE)
    exp = experiments[name]
    exp.update(model=dw.Estimator(model, raw=True))
    train, validation, test = exp.split.train, exp.split.validation, exp.split.test
    if type(model).__name__.startswith(UNSUITED):
        with pytest.raises((ValueError, IndexError)) as theirs:
            error_of(model, y, train, test)
        for call in exp.diagnose, exp.learning_curve, exp.evaluate:
            with pytest.raises(dw.FitError) as ours:
                call()
            assert str(theirs.value)[:30] in str(ours.value)
        return
    expected = error_of(model, y, train, validation)
    assert exp.diagnose().validation == pytest.approx(expected, rel=1e-5)
    assert exp.learning_curve([40, 90], 1).validation[-1, 0] == pytest.approx(expected, rel=1e-5)
    assert exp.evaluate().value == pytest.approx(error_of(model, y, train, test), rel=1e-5)

    exp.update(model=model)  # on the encoded matrix, as by default
    assert len(exp.predictions()) == len(validation)
    if is_classifier(model) and "Threshold" not in type(model).__name__:
        exp = experiments["three"]
        exp.update(model=dw.Estimator(model, raw=True))
        expected = error_of(model, THREE, exp.split.train, exp.split.validation)
        assert exp.predictions().wrong.mean() == pytest.approx(expected)
