"""What leaves an Experiment: it holds no row, and behaves as scikit-learn expects."""

import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import recall_score
from sklearn.model_selection import KFold, cross_val_predict, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC

import diagwidgets as dw

PENGUINS = dw.datasets.penguins().frame


def table(n):
    """Every row carries a marker, in cells that no model needs to remember."""
    rng = np.random.default_rng(0)
    x, shop = rng.normal(size=n), rng.integers(80, size=n)
    return pd.DataFrame(
        {
            "x": x,
            "price": [f"{v:.2f}".replace(".", ",") for v in 5 + rng.random(n)],
            "shop": [f"MARKER{i}" if i % 10 == 0 else f"shop {s}" for i, s in enumerate(shop)],
            "note": [f"the {'good' if v > 0 else 'bad'} thing MARKER{i}" for i, v in enumerate(x)],
            "name": [f"MARKER {i}" for i in range(n)],
            "y": np.exp(x / 2 + shop / 80 + rng.normal(size=n) / 5),
        },
        index=[f"MARKER-{i}" for i in range(n)],
    )


@pytest.mark.parametrize(
    "model",
    [
        dw.LinearRegression(knots=3),
        dw.NeuralNetwork((2,)),
        dw.ChosenTerms(),
        dw.BoostedTrees(3, 4, base=dw.LinearRegression()),
        dw.LogTarget(dw.LinearRegression()),
        dw.Average(dw.BoostedTrees(3, 4), dw.LogTarget(Ridge())),
        make_pipeline(make_column_transformer((StandardScaler(), ["x"])), Ridge()),
    ],
    ids=lambda model: type(model).__name__,
)
def test_no_row_is_taken_along(model):
    sizes = []
    for frame in table(1500), table(6000):
        settings = {"kinds": {"shop": "category", "note": "text"}, "vocabulary": 4}
        if hasattr(model, "steps"):
            del settings["vocabulary"]
        exp = dw.Experiment(frame, "y", model=model, ignore=["name"], **settings)
        dumps = [pickle.dumps(made) for made in (exp.fit(), exp.export(False), exp.export())]
        assert not any(b"marker" in dump.lower() for dump in dumps)
        sizes.append([len(dump) for dump in dumps])
        for dump in dumps[:2]:
            scores = pickle.loads(dump).predict(frame.iloc[exp.split.validation])
            np.testing.assert_allclose(scores, exp.predictions().scores, rtol=1e-5)
    assert (np.diff(sizes, axis=0) < 4500).all()  # under a byte for each further row


def test_the_threshold_goes_with_the_fit_and_the_export():
    data = dw.datasets.screening()
    exp = dw.Experiment(data)
    exp.update(threshold=0.02)
    test = data.frame.iloc[exp.split.test]
    recall = exp.evaluate().point.recall
    assert recall_score(test[data.target], exp.fit().classify(test)) == recall
    assert recall_score(test[data.target], exp.export(refit=False).predict(test)) == recall
    assert recall_score(test[data.target], exp.fit().classify(test, 0.5)) < recall


@pytest.mark.parametrize("weights", [None, "year"])
def test_the_export_is_fitted_on_every_row(weights):
    frame = PENGUINS.dropna().assign(year=lambda f: f.year - 2006)
    names, times = ["bill_length_mm", "bill_depth_mm"], weights and frame[weights]
    exported = dw.Experiment(frame, "body_mass_g", columns=names, lam=30, weights=weights).export()
    x = StandardScaler().fit(frame[names], sample_weight=times).transform(frame[names])
    expected = Ridge(30).fit(x, frame.body_mass_g, times).predict(x)
    np.testing.assert_allclose(exported.predict(frame), expected)
    again = clone(exported).fit(frame, frame.body_mass_g, sample_weight=times)
    np.testing.assert_allclose(again.predict(frame), expected)


def test_a_clone_learns_from_its_own_rows_alone():
    frame, kinds = table(600), {"shop": "category", "note": "text"}
    blank = clone(dw.Experiment(frame, "y", ignore=["name"], kinds=kinds).export())
    assert b"shop 1" not in pickle.dumps(blank)
    with pytest.raises(NotFittedError):
        blank.predict(frame)
    parts = ["train"] * 300 + ["validation"] * 300
    expected = dw.Experiment(frame, "y", ignore=["name"], kinds=kinds, split=parts).predictions()
    found = blank.fit(frame[:300].drop(columns="y"), frame.y[:300]).predict(frame[300:])
    np.testing.assert_allclose(found, expected.scores)


@pytest.mark.parametrize("labels", [("a ", "b "), ("b", "a"), (2, 1), ("0", "1"), (False, True)])
@pytest.mark.parametrize("model", [LogisticRegression(), LinearSVC()], ids=["odds", "margins"])
def test_cross_validation_in_the_users_labels(labels, model):
    frame = dw.datasets.shapes(n=120).frame
    x, y = frame.drop(columns="label"), np.array(labels)[frame.label]
    exported = dw.Experiment(x, y, model=model, positive=labels[1]).export()
    theirs, cv = make_pipeline(StandardScaler(), model), KFold(3, shuffle=True, random_state=0)
    for scoring in "accuracy", "roc_auc":
        ours, expected = (
            cross_val_score(m, x, y, scoring=scoring, cv=cv) for m in (exported, theirs)
        )
        np.testing.assert_allclose(ours, expected)
    method = "predict_proba" if hasattr(model, "predict_proba") else "decision_function"
    ours, expected = (cross_val_predict(m, x, y, cv=cv, method=method) for m in (exported, theirs))
    np.testing.assert_allclose(ours, expected, atol=1e-3)


def test_a_sparse_matrix_cross_validates():
    frame = dw.datasets.shapes(n=120).frame
    x, y = csr_array(frame.drop(columns="label").to_numpy()), frame.label.to_numpy()
    exported = dw.Experiment(x, y, model=LogisticRegression()).export()
    expected = cross_val_score(LogisticRegression(), x, y, scoring="neg_log_loss")
    np.testing.assert_allclose(cross_val_score(exported, x, y, scoring="neg_log_loss"), expected)


def test_a_pickle_opens_in_a_fresh_process(tmp_path):
    exported = dw.Experiment(PENGUINS, "species").export()
    (tmp_path / "model.pkl").write_bytes(pickle.dumps((exported, PENGUINS[::40])))
    code = "import pickle; m, rows = pickle.load(open('model.pkl', 'rb')); print(*m.predict(rows))"
    done = subprocess.run(
        [sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.stdout.split() == PENGUINS.species[::40].tolist(), done.stderr


def test_an_export_can_come_back_as_a_model():
    exported = dw.Experiment(PENGUINS[::2], "species").export()
    exp = dw.Experiment(PENGUINS[::2], "species", model=exported, validation=PENGUINS[1::2])
    np.testing.assert_allclose(exp.predictions().scores, exported.predict_proba(PENGUINS[1::2]))
    assert dw.Experiment(PENGUINS, "species", model=exported).predictions().wrong.mean() < 0.05
