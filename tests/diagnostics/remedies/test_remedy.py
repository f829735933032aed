"""Each remedy's reported change is what applying it does."""

import numpy as np
import pytest
from scipy import sparse, stats
from sklearn.ensemble import GradientBoostingRegressor
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeRegressor

import diagwidgets as dw
from diagwidgets.evaluation.fit import validation_error

CLASSIC = {
    "more examples": "high variance",
    "fewer features": "high variance",
    "higher λ": "high variance",
    "more features": "high bias",
    "polynomial terms": "high bias",
    "lower λ": "high bias",
}
CURVE = dw.datasets.noisy_curve(300)


def table(rows, width):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(rows, width))
    return x, rng.normal(2 * x[:, 0] - x[:, 1])


def test_the_six_moves_and_which_are_predicted():
    found = dw.Experiment(CURVE).try_remedies()
    assert {remedy.name: remedy.fixes for remedy in found} == CLASSIC
    assert all(remedy.predicted == (remedy.fixes == "high bias") for remedy in found)
    assert (found[0].name, found[0].outcome) == ("polynomial terms", "helps")
    assert "help" not in found["more examples"].outcome
    assert found["more features"].outcome == found[-1].outcome == "not run"


@pytest.mark.parametrize(
    ("rows", "width", "settings", "best"),
    [
        (600, 3, {"lam": 3000}, "lower λ"),
        (600, 3, {"columns": [1, 2]}, "more features"),
        (150, 60, {"lam": 0.01}, "fewer features"),
        (600, 3, {"model": dw.Estimator(Ridge(alpha=1000), "alpha")}, "lower λ"),
        (
            600,
            3,
            {"model": dw.Estimator(DecisionTreeRegressor(max_depth=1), "max_depth")},
            "lower λ",
        ),
    ],
)
def test_the_cure_comes_first_and_applies_in_one_call(rows, width, settings, best):
    exp = dw.Experiment(*table(rows, width), **settings)
    before, found = exp.predictions().loss.mean() / 2, exp.try_remedies()
    assert (found[0].name, found[0].outcome, found[0].predicted) == (best, "helps", True)
    found[0].apply()
    assert exp.predictions().loss.mean() / 2 - before == pytest.approx(found[0].change.value)


@pytest.mark.parametrize("copies", [1, 4])
def test_the_interval_is_the_paired_one_over_groups(copies):
    (x, y), groups = table(300, 3), np.repeat(np.arange(300), copies)
    exp = dw.Experiment(x[groups], y[groups], columns=[0, 2], groups=groups)
    before, remedy = exp.predictions().loss[::copies] / 2, exp.try_remedies()["more features"]
    remedy.apply()
    paired = stats.ttest_rel(exp.predictions().loss[::copies] / 2, before)
    assert remedy.change[1:] == pytest.approx(tuple(paired.confidence_interval()))


@pytest.mark.parametrize(
    "make",
    [
        lambda: dw.Experiment(dw.datasets.emails(300)),
        lambda: dw.Experiment(dw.datasets.penguins(), folds=3),
        lambda: dw.Experiment(CURVE, order_by=np.arange(300), metric="r2"),
        lambda: dw.Experiment(sparse.csr_array(table(200, 8)[0]), table(200, 8)[1]),
        lambda: dw.Experiment(dw.datasets.shapes(), model=dw.Estimator(SVC(C=0.05), "C")),
    ],
    ids=["text", "multiclass folds", "ordered", "sparse", "margins"],
)
def test_every_change_is_what_applying_it_does(make):
    exp = make()
    found, settings = exp.try_remedies(), exp.setup.settings()
    ran = [remedy for remedy in found if remedy.settings]
    assert len(ran) >= 2
    for remedy in ran:
        remedy.apply()
        change = validation_error(exp.setup) - found.diagnosis.validation
        assert change == pytest.approx(remedy.change.value, abs=1e-12)
        exp.update(**{name: settings[name] for name in remedy.settings})


def test_a_gain_in_a_score_is_a_rise():
    found = dw.Experiment(dw.datasets.shapes("circles"), metric="roc_auc").try_remedies()
    assert (found[0].name, found[0].outcome) == ("polynomial terms", "helps")
    assert 0 < found[0].change.low < found[0].change.value < found[0].change.high


def test_more_examples_come_from_the_forecast():
    exp = dw.Experiment(*table(150, 50))
    curve, remedy = exp.learning_curve(), exp.try_remedies()["more examples"]
    now = np.median(curve.validation[-1])
    assert remedy.change.value == pytest.approx(curve.forecast(180).value - now)
    assert remedy.outcome == ("helps" if remedy.change.high < 0 else "likely to help")
    with pytest.raises(ValueError, match="Only you"):
        remedy.apply()


def test_nothing_helps_a_good_fit():
    found = dw.Experiment(*table(3000, 2)).try_remedies()
    assert not any(remedy.predicted or "help" in remedy.outcome for remedy in found)
    assert found["fewer features"].outcome == "hurts"


def test_networks_grow_and_shrink():
    exp = dw.Experiment(CURVE, model=dw.NeuralNetwork((1,), lam=0.1))
    found = exp.try_remedies()
    assert {remedy.name for remedy in found} == {*CLASSIC, "larger network", "smaller network"}
    assert found["larger network"].outcome == "helps"
    with pytest.raises(ValueError, match="one unit"):
        found["smaller network"].apply()


def test_a_column_that_gives_the_answer_away_is_not_offered():
    frame = CURVE.frame.assign(copy=CURVE.frame.y * 2)
    assert dw.Experiment(frame, "y", columns="x").try_remedies()["more features"].change is None


def test_a_move_that_changes_no_prediction_is_not_ranked():
    tree = dw.Estimator(DecisionTreeRegressor(max_depth=1, random_state=0), "max_depth")
    remedy = dw.Experiment(*table(300, 4), model=tree).try_remedies()["fewer features"]
    assert remedy.change is None
    assert "changes no prediction" in remedy.detail


def test_trying_changes_nothing_and_names_are_forgiving():
    exp = dw.Experiment(CURVE)
    setup, found = exp.setup, exp.try_remedies()
    assert exp.setup is setup
    assert found["lower lambda"] is found["lower λ"]
    assert found.to_frame().remedy.tolist() == [remedy.name for remedy in found]
    with pytest.raises(KeyError, match="more examples"):
        found["more example"]


def test_a_boosted_model_that_stops_early_is_told_to_go_on():
    exp = dw.Experiment(CURVE, model=make_pipeline(GradientBoostingRegressor(n_estimators=4)))
    before, remedies = validation_error(exp.setup), exp.try_remedies()
    best = remedies[0]
    assert (best.name, best.outcome) == ("more boosting rounds", "helps")
    assert remedies["fewer boosting rounds"].outcome == "hurts"
    best.apply()
    assert exp.model.estimator[-1].n_estimators == 12
    assert validation_error(exp.setup) - before == pytest.approx(best.change.value)
