"""Tables of their own, and a model that comes fitted."""

import pickle

import numpy as np
import pandas as pd
import pytest
from catboost import CatBoostClassifier
from lightgbm import LGBMClassifier
from scipy import sparse
from sklearn.ensemble import RandomForestClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import log_loss
from sklearn.model_selection import FixedThresholdClassifier, TunedThresholdClassifierCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

import diagwidgets as dw

RNG = np.random.default_rng(1)
FRAME = pd.DataFrame(RNG.normal(50, 10, (300, 3)), columns=["a", "b b", "c"])
FRAME["y"] = np.where(FRAME.a + RNG.normal(0, 8, 300) > 56, "churn", "stay")
TRAIN, VALIDATION, TEST = FRAME[:160], FRAME[160:240], FRAME[240:]
USED = ["b b", "a"]  # fewer than the table has, and in another order


def trained(model):
    """On other rows than the Experiment's, so that no refit can pass for it."""
    return model.fit(TRAIN[USED][:60], TRAIN.y[:60])


def experiment(model, **settings):
    return dw.Experiment(TRAIN, "y", model=model, validation=VALIDATION, test=TEST, **settings)


def test_tables_are_parts_in_order(tmp_path):
    parts = ["train"] * 160 + ["validation"] * 80 + ["test"] * 60
    expected = dw.Experiment(FRAME, "y", split=parts)
    TEST.rename(columns=str.upper).iloc[:, ::-1].to_csv(tmp_path / "test.csv", index=False)
    pairs = [(part.drop(columns="y"), part.y) for part in (TRAIN, VALIDATION, TEST)]
    arrays = [(x.to_numpy(), y.to_numpy()) for x, y in pairs]
    for exp in (
        dw.Experiment(TRAIN, "y", validation=pairs[1], test=tmp_path / "test.csv"),
        dw.Experiment(*pairs[0], validation=pairs[1], test=pairs[2]),
        dw.Experiment(*arrays[0], validation=arrays[1], test=arrays[2]),
    ):
        assert exp.split.test.tolist() == list(range(240, 300))
        np.testing.assert_allclose(exp.predictions().scores, expected.predictions().scores)
        assert exp.evaluate().value == pytest.approx(expected.evaluate().value)
    matrices = [(sparse.csr_array(x), y) for x, y in arrays]
    assert len(dw.Experiment(*matrices[0], validation=matrices[1]).predictions()) == 80


@pytest.mark.parametrize("folds", [None, 3])
def test_with_only_test_rows_the_data_is_cut_in_two(folds):
    split = dw.Experiment(TRAIN, "y", test=TEST, folds=folds).split
    assert (len(split.train), len(split.validation)) == (120, 40)
    assert split.test.tolist() == list(range(160, 220))
    assert max(rows.max() for fold in split.folds for rows in fold) < 160


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"validation": VALIDATION.drop(columns="c")}, "In validation=: There is no column 'c'"),
        ({"test": TEST.drop(columns="y")}, "In test=: There is no column 'y'"),
        ({"validation": VALIDATION, "folds": 3}, "folds= makes its own"),
        ({"validation": VALIDATION, "split": (0.5, 0.5)}, "Drop split="),
        ({"test": TEST, "weights": np.ones(160)}, "cover the data alone"),
        ({"test": TEST, "groups": np.arange(220) % 20}, "one group"),
    ],
)
def test_what_does_not_go_with_tables(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        dw.Experiment(TRAIN, "y", **arguments)


@pytest.mark.parametrize(
    "model",
    [
        RandomForestClassifier(4, random_state=0),
        make_pipeline(StandardScaler(), SVC()),
        FixedThresholdClassifier(LogisticRegression(), threshold=0.8),
        TunedThresholdClassifierCV(LogisticRegression(), cv=2),
        LGBMClassifier(n_estimators=10, min_child_samples=3, verbose=-1),
        CatBoostClassifier(10, verbose=False, allow_writing_files=False),
    ],
    ids=lambda model: type(model).__name__,
)
@pytest.mark.parametrize("wrap", [lambda model: model, FrozenEstimator], ids=["plain", "frozen"])
def test_a_fitted_model_is_judged_as_it_is_everywhere(model, wrap):
    model = trained(model)
    exp = experiment(wrap(model), metric="misclassification")

    def error(part):
        return np.mean(model.predict(part[USED]) != part.y)

    assert exp.predictions().to_frame().predicted.tolist() == list(model.predict(VALIDATION[USED]))
    diagnosis = exp.diagnose()
    assert (diagnosis.train, diagnosis.validation) == (error(TRAIN), error(VALIDATION))
    assert exp.evaluate().value == error(TEST)
    assert exp.export(refit=False).predict(FRAME).tolist() == list(model.predict(FRAME[USED]))
    ours = experiment(None, metric="misclassification")
    assert ours.compare({"mine": wrap(model)})["mine"].value == error(VALIDATION)
    assert dw.Predictions.from_model(wrap(model), TEST, "y").wrong.mean() == error(TEST)
    assert "as it is" in exp.title and exp.columns == ("a", "b b")


def test_curves_and_remedies_refit_clones_and_say_so():
    exp = experiment(trained(LogisticRegression()))
    refitted = LogisticRegression().fit(TRAIN[USED], TRAIN.y).predict_proba(VALIDATION[USED])
    curve, remedies = exp.learning_curve([40, 160], 1), exp.try_remedies()
    assert curve.validation[-1, 0] == pytest.approx(log_loss(VALIDATION.y, refitted))
    assert all("clones" in repr(result) for result in (curve, remedies, exp.sweep(C=[1, 2])))
    assert remedies["more features"].change is not None


@pytest.mark.parametrize("change", [{"max_depth": 2}, {"columns": ["a"]}])
def test_a_change_makes_it_a_clone(change):
    model = trained(DecisionTreeClassifier(max_depth=3, random_state=0))
    exp = experiment(model)
    before = exp.predictions().scores
    exp.update(**change)
    names = change.get("columns", USED)
    tree = DecisionTreeClassifier(max_depth=change.get("max_depth", 3), random_state=0)
    expected = tree.fit(TRAIN[names], TRAIN.y).predict_proba(VALIDATION[names])[:, 0]
    np.testing.assert_allclose(exp.predictions().scores, expected)
    assert "refitted" in exp.title
    model.fit(TEST[USED], TEST.y)  # which the Experiment's copy does not follow
    exp.go_back(0)
    assert exp.fit().predict(VALIDATION).tolist() == before.tolist()


def test_a_model_that_was_trained_on_an_array_or_an_ignored_column():
    x = FRAME[["a", "b b", "c"]]
    for given, settings in (x.to_numpy(), {}), (x, {"ignore": ["c"]}):
        model = Ridge().fit(given[:50], np.arange(50))
        exp = dw.Experiment(
            x[:200], np.arange(200), model=model, validation=(x[200:], np.arange(100)), **settings
        )
        np.testing.assert_allclose(exp.predictions().scores, model.predict(given[200:]))
        assert exp.notes and np.isfinite(exp.learning_curve([50], 1).validation).all()
        assert set(exp.importance().to_frame().index) >= {"a", "b b"}
        assert exp.export().fit(x, np.arange(300)).predict(x).shape == (300,)
    with pytest.raises(dw.DataError, match="trained on 2 columns, and the data has 3"):
        experiment(LogisticRegression().fit(TRAIN[USED].to_numpy(), TRAIN.y))


def test_without_a_validation_table_it_is_refitted_and_a_frozen_one_is_refused():
    model = trained(LogisticRegression())
    exp, fresh = (dw.Experiment(FRAME, "y", model=m) for m in (model, LogisticRegression()))
    assert exp.predictions().scores.tolist() == fresh.predictions().scores.tolist()
    assert "refitted" in exp.title and "refitted" not in fresh.title
    for frozen in FrozenEstimator(model), FixedThresholdClassifier(FrozenEstimator(model)):
        for tables in {}, {"test": TEST}:
            with pytest.raises(ValueError, match="validation="):
                dw.Experiment(TRAIN, "y", model=frozen, **tables)


def test_from_model_on_rows_that_lack_a_class():
    penguins = dw.datasets.penguins().frame.dropna()
    names = ["bill_length_mm", "bill_depth_mm"]
    model = LogisticRegression(max_iter=500).fit(penguins[names], penguins.species)
    rows = penguins[penguins.species != "Gentoo"]
    found = dw.Predictions.from_model(model, rows, "species", weights="year")
    np.testing.assert_allclose(found.scores, model.predict_proba(rows[names]))
    assert found.weights.tolist() == rows.year.tolist()
    with pytest.raises(ValueError, match="not fitted"):
        dw.Predictions.from_model(LogisticRegression(), rows, "species")


def test_from_model_needs_only_predict():
    class Rule:
        def predict(self, rows):
            return np.where(rows["a"] > 56, "churn", "stay")

    found = dw.Predictions.from_model(Rule(), TEST, "y")
    assert found.wrong.tolist() == (Rule().predict(TEST) != TEST.y).tolist()


def test_in_a_mean_it_is_still_the_users_own_fit():
    model = trained(DecisionTreeClassifier(max_depth=2, random_state=0))
    exp, ours = experiment(dw.Average(model, dw.LogisticRegression())), experiment(None)
    expected = (model.predict_proba(VALIDATION[USED])[:, 0] + ours.predictions().scores) / 2
    np.testing.assert_allclose(exp.predictions().scores, expected)
    exported = pickle.loads(pickle.dumps(exp.export(refit=False)))
    np.testing.assert_allclose(exported.predict_proba(VALIDATION)[:, 0], expected)
    assert exp.export().fit_.rows == len(FRAME)


def test_a_finding_that_drops_a_column_refits_a_clone():
    x = FRAME[["a", "b b", "c"]]
    y = x.a + np.random.default_rng(0).normal(0, 5, 300)
    model = Ridge().fit(x, y)  # which has seen the validation rows, and so beats the panel
    exp = dw.Experiment(x[:200], y[:200], model=model, validation=(x[200:], y[200:]))
    assert ("dominant column", ("a",)) in [(f.kind, f.columns) for f in exp.diagnose().findings]
