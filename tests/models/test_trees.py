"""BoostedTrees gives what scikit-learn's boosting gives on the user's own columns."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn import ensemble
from sklearn.linear_model import Ridge

import diagwidgets as dw
from diagwidgets.evaluation.fit import stopped_early, validation_error
from tests.oracle import mixed_table

TASKS = ["regression", "binary", "multiclass"]


@pytest.mark.parametrize("task", TASKS)
def test_it_matches_scikit_learn_with_gaps_left_in(task):
    frame = mixed_table(1000, task)[["a", "b", "y"]]
    exp = dw.Experiment(frame, "y", model=dw.BoostedTrees(20, 6, 0.2, 3.0))
    kind = "Regressor" if task == "regression" else "Classifier"
    peer = getattr(ensemble, f"HistGradientBoosting{kind}")(
        max_iter=20, max_leaf_nodes=6, learning_rate=0.2, l2_regularization=3.0,
        min_samples_leaf=10, max_features=0.4, max_bins=65, random_state=0,
    )  # fmt: skip
    train, held = frame.iloc[exp.split.train], frame.iloc[exp.split.validation][["a", "b"]]
    peer.fit(train[["a", "b"]], train["y"])
    expected = peer.predict(held) if task == "regression" else peer.predict_proba(held)
    expected = expected[:, 1] if task == "binary" else expected
    np.testing.assert_allclose(exp.predictions().scores, expected, atol=1e-5)


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize("on_top", [False, True])
def test_one_fit_gives_every_number_of_rounds(task, on_top, monkeypatch):
    linear = dw.LinearRegression() if task == "regression" else dw.LogisticRegression()
    model, frame = dw.BoostedTrees(base=linear if on_top else None), mixed_table(300, task)
    exp, fits = dw.Experiment(frame, "y", model=model), []
    booster = dw.BoostedTrees._booster
    monkeypatch.setattr(dw.BoostedTrees, "_booster", lambda *a: fits.append(1) or booster(*a))
    swept = exp.sweep(rounds=[12, 1, 5])
    assert len(fits) == 1
    for rounds, error in zip([12, 1, 5], swept.validation, strict=True):
        assert validation_error(exp.setup.changed(rounds=rounds)) == pytest.approx(error)
    stopped = stopped_early(exp.setup)
    fresh = dw.Experiment(frame, "y", model=stopped)
    assert validation_error(exp.setup.changed(model=stopped)) == validation_error(fresh.setup)


def stores(signal):
    rng = np.random.default_rng(0)
    store = np.repeat(np.arange(400), 30)
    y = signal * rng.normal(size=400)[store] + rng.normal(size=len(store))
    return pd.DataFrame({"store": [f"s{i}" for i in store], "x": rng.normal(size=len(y)), "y": y})


@pytest.mark.parametrize("model", [None, dw.BoostedTrees(40), Ridge()], ids=repr)
def test_many_levels_keep_what_they_know_and_leak_nothing(model):
    known, noise = (dw.Experiment(stores(s), "y", model=model, metric="r2") for s in (3, 0))
    assert validation_error(known.setup) > 0.87  # the true store means give 0.9
    assert -0.08 < validation_error(noise.setup) < 0.01
    new = pd.DataFrame({"store": ["never seen", None], "x": 0.0})
    assert np.abs(known.fit().predict(new)).max() < 1


def test_text_sparse_rows_and_a_class_that_training_lacks():
    assert (
        dw.Experiment(dw.datasets.emails(400), model=dw.BoostedTrees(20)).predictions().wrong.mean()
        < 0.2
    )
    x = np.random.default_rng(0).random((400, 300)) * (np.arange(300) % 2)
    exp = dw.Experiment(sparse.csr_array(x), x[:, 1] > 0.5, model=dw.BoostedTrees(20))
    assert exp.predictions().wrong.mean() < 0.05
    y = np.digitize(x[:, 1], [0.3, 0.9])
    part = np.where((y == 1) | (np.arange(400) % 4 == 0), "validation", "train")
    p = dw.Experiment(x[:, 1], y, split=part, model=dw.BoostedTrees(20)).predictions()
    assert p.scores[:, 1].max() < 1e-9
    assert (p.wrong == (p.y_true == 1)).all()


@pytest.mark.parametrize("bad", [{"rounds": 0}, {"leaves": 1}, {"learning_rate": 0}, {"lam": -1}])
def test_a_bad_setting_is_named(bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        dw.BoostedTrees(**bad)
