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
OTHERS = dict.fromkeys(["bends", "boosted trees", "trees on top", "log target"], "high bias")
OTHERS |= {"mean of two models": "high variance"}
CURVE = dw.datasets.noisy_curve(300)


def table(rows, width):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(rows, width))
    return x, rng.normal(2 * x[:, 0] - x[:, 1])


def test_the_six_moves_and_which_are_predicted():
    found = dw.Experiment(CURVE).try_remedies()
    assert {remedy.name: remedy.fixes for remedy in found} == CLASSIC | OTHERS
    assert all(remedy.predicted == (remedy.fixes == "high bias") for remedy in found)
    assert found[0].fixes == "high bias"
    assert {found[name].outcome for name in ("polynomial terms", "bends")} == {"helps"}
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
def test_the_classic_cure_comes_first_of_the_six_and_applies_in_one_call(
    rows, width, settings, best
):
    exp = dw.Experiment(*table(rows, width), **settings)
    before, found = exp.predictions().loss.mean() / 2, exp.try_remedies()
    cure = next(remedy for remedy in found if remedy in map(found.__getitem__, CLASSIC))
    assert (cure, cure.outcome, cure.predicted) == (found[best], "helps", True)
    cure.apply()
    assert exp.predictions().loss.mean() / 2 - before == pytest.approx(cure.change.value)


@pytest.mark.parametrize("copies", [1, 4])
def test_the_interval_is_the_paired_one_over_groups(copies):
    (x, y), groups = table(300, 3), np.repeat(np.arange(300), copies)
    exp = dw.Experiment(x[groups], y[groups], columns=[0, 2], groups=groups)
    before, remedy = exp.predictions().loss[::copies] / 2, exp.try_remedies()["more features"]
    remedy.apply()
    after = exp.predictions().loss[::copies] / 2
    student = np.array(stats.ttest_rel(after, before).confidence_interval())
    n, t = len(after), stats.t.ppf(0.975, len(after) - 1)
    skew = stats.skew(after - before) / n**0.5 * ((n - 1) / n) ** 1.5
    shift = stats.sem(after - before) * skew * (t**2 - 1) / 6
    assert remedy.change[1:] == pytest.approx(tuple(student + shift))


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
    assert found[0].outcome == found["polynomial terms"].outcome == "helps"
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
    assert {remedy.name for remedy in found} == {
        *CLASSIC,
        *OTHERS,
        "larger network",
        "smaller network",
    }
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
    best = remedies["more boosting rounds"]
    assert best.outcome == "helps"
    assert remedies["fewer boosting rounds"].outcome == "hurts"
    best.apply()
    assert exp.model.estimator[-1].n_estimators == 12
    assert validation_error(exp.setup) - before == pytest.approx(best.change.value)


def test_the_plainest_of_equally_good_remedies_leads():
    assert dw.Experiment(*table(600, 3), lam=3000).try_remedies()[0].name == "lower λ"
    stump = dw.Experiment(*table(600, 3), model=DecisionTreeRegressor(max_depth=1))
    assert stump.try_remedies()[0].settings["model"].kind == "linear"


@pytest.mark.parametrize(
    "model", [None, Ridge(), make_pipeline(DecisionTreeRegressor(max_depth=1))]
)
@pytest.mark.parametrize("columns", [None, [1, 2]])
def test_whatever_sets_the_reference_can_be_applied(model, columns):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(900, 8))
    exp = dw.Experiment(x, rng.normal(3 * x[:, 0] * x[:, 1]), model=model, columns=columns)
    found, reached = exp.try_remedies(), []
    for remedy in (remedy for remedy in found if remedy.settings):
        remedy.apply()
        reached.append(validation_error(exp.setup))
        exp.go_back(0)
    assert found.diagnosis.reference < found.diagnosis.validation / 3
    assert any(error == pytest.approx(found.diagnosis.reference) for error in reached)


def test_a_degree_that_explodes_beyond_the_training_range_does_not_lead():
    rng = np.random.default_rng(0)
    x = np.append(rng.uniform(-2, 2, 1195), [4, 6, -7, 9, 14])
    y = rng.normal(np.tanh(2 * x), 0.1)
    part = np.where(np.arange(1200) < 300, "validation", "train")
    exp = dw.Experiment(x, y, split=part, degree=3)
    best, remedy = exp.sweep(degree=[4, 5, 7]).best, exp.try_remedies()["polynomial terms"]
    assert (remedy.settings, remedy.outcome) == (best, "unstable")
    assert remedy.gain.low > 0
    assert exp.try_remedies()[0].outcome == "helps"


def test_a_win_on_few_validation_rows_needs_the_training_rows_to_agree():
    rng = np.random.default_rng(0)
    x, part = rng.normal(size=(400, 2)), np.repeat(["train", "validation"], [300, 100])
    y = rng.normal(3 * x[:, 0] + x[:, 1] * (part == "train"), 0.3)  # x1 tells only in training
    remedy = dw.Experiment(x, y, split=part).try_remedies()["fewer features"]
    assert remedy.gain.low > 0.5
    assert remedy.outcome == "unstable"


@pytest.mark.parametrize("name", ["TF-IDF", "word pairs", "character n-grams"])
def test_each_text_remedy_finds_what_plain_words_miss(name):
    rng = np.random.default_rng(0)
    y, letters = rng.random(900) < 0.5, list("abcdefghij")
    telling = {
        "TF-IDF": lambda up: "good " * (6 if up else 1) + "bad " * (1 if up else 6),
        "word pairs": lambda up: "not bad but good" if up else "not good but bad",
        "character n-grams": lambda up: (
            "".join(rng.choice(letters, 6)) + ("ness" if up else "ully")
        ),
    }[name]
    texts = [f"{telling(up)} " + " ".join(rng.choice(letters, 8)) for up in y]
    exp = dw.Experiment(texts, y)
    assert exp.predictions().wrong.mean() > 0.3
    exp.try_remedies()[name].apply()
    assert exp.predictions().wrong.mean() < 0.02


def test_a_mean_of_two_models_is_offered_on_a_gain_that_a_t_test_would_doubt():
    exp = dw.Experiment(dw.datasets.auto_mpg(), knots=3, seed=7)
    [mean] = [remedy for remedy in exp.try_remedies() if remedy.name == "mean of two models"]
    assert stats.ttest_rel(exp.predictions().loss / 2, mean.errors).pvalue > 0.3
    assert mean.gain.value > 0.01
    assert mean.outcome == "likely to help"
