"""Leaks, dominant columns and importance."""

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.inspection import permutation_importance
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeRegressor

import diagwidgets as dw

RNG = np.random.default_rng(1)
PART, OTHER, NOISE = RNG.uniform(0.1, 0.9, 600), RNG.normal(size=600), RNG.normal(size=600)
LEAKS = {
    "logarithm": lambda f: f.assign(p=f.y, y=np.exp(f.y)),
    "noisy copy": lambda f: f.assign(p=f.y + 0.15 * NOISE),
    "two copies": lambda f: f.assign(p=f.y * 100, q=np.exp(f.y)),
    "sum": lambda f: f.assign(p=(f.y + 9) * PART, q=(f.y + 9) * (1 - PART)),
    "difference": lambda f: f.assign(p=50 * OTHER, q=50 * OTHER + f.y),
    "product": lambda f: f.assign(p=PART, q=(f.y + 9) / PART, y=f.y + 9),
    "three parts": lambda f: f.assign(p=3 * OTHER, q=3 * NOISE, r=f.y - 3 * OTHER - 3 * NOISE),
    "a class": lambda f: f.assign(p=np.where(f.y > 0, "closed", "open"), y=f.y > 0),
    "a class from two": lambda f: f.assign(p=5 * OTHER, q=5 * OTHER + f.y, y=f.y > 0),
}


def pipeline(*names):
    return make_pipeline(make_column_transformer((StandardScaler(), list(names))), Ridge())


@pytest.mark.parametrize("name", LEAKS)
def test_a_leak_is_the_verdict(name, line):
    frame = LEAKS[name](line)
    d = dw.Experiment(frame, "y").diagnose()
    assert (d.verdict, d.findings[0].kind) == ("possible leak", "leak")
    assert d.findings[0].columns == tuple(frame.columns[5:])
    assert repr(d).startswith("Possible leak. 'p'")


def test_the_error_without_is_that_of_an_honest_model(line):
    found = dw.Experiment(LEAKS["sum"](line), "y", metric="rmse").diagnose().findings[0]
    assert found.error < 0.01 and found.error_without == pytest.approx(0.85, rel=0.15)


@pytest.mark.parametrize(
    "keywords",
    [
        {"model": DecisionTreeRegressor(max_depth=3)},
        {"model": pipeline("a", "p", "q")},
        {"folds": 3},
        {"groups": np.arange(600) // 4},
        {"weights": PART},
        {"order_by": np.arange(600)},
    ],
)
def test_a_leak_is_found_whatever_the_model_and_split(keywords, line):
    frame = LEAKS["sum"](line).assign(note=[f"the order number {i} came late" for i in range(600)])
    assert dw.Experiment(frame, "y", **keywords).diagnose().findings[0].columns == ("p", "q")


@pytest.mark.parametrize("weights", [(1, 0, 0), (1, 2, 0), (1, 2, 3)])
def test_strong_causes_are_no_leak(weights, line):
    signal = line[["a", "b", "c"]] @ weights
    frame = line.assign(y=signal + 0.1 * signal.std() * NOISE)
    assert dw.Experiment(frame, "y").diagnose().verdict == "good fit"


def test_nothing_goes_on_until_the_user_has_answered(line):
    exp = dw.Experiment(LEAKS["sum"](line), "y", lam=1000)
    steps = exp.improve()
    assert len(steps) == 0 and steps.stopped_by.kind == "leak" and "Possible leak" in repr(steps)
    assert repr(exp.evaluate()).startswith("Possible leak") and {"p", "q"} <= {*exp.columns}
    assert not any(remedy.promising or remedy.settings for remedy in exp.try_remedies())
    exp.update(confirm=["p", "q"])
    assert exp.diagnose().verdict == "high bias" and exp.evaluate().leak is None
    assert len(exp.improve()) > 0
    exp.go_back(0)
    exp.update(ignore=exp.diagnose().findings[0].columns)
    exp.improve()
    assert not {"p", "q"} & {*exp.columns} and exp.diagnose().findings == ()


def test_a_leak_that_is_not_in_use_is_never_advised(line):
    exp = dw.Experiment(LEAKS["sum"](line), "y", columns=["a", "b", "p"])
    exp.improve()
    assert "c" in exp.columns and "q" not in exp.columns


def test_a_dominant_column_is_a_question_and_the_verdict_stands(rare):
    rng = np.random.default_rng(0)
    exp = dw.Experiment(rare.assign(fee=(rng.random(2000) < 0.95) * rare.y * 25.0), "y")
    d = exp.diagnose()
    (found,) = d.findings
    assert (found.kind, found.columns) == ("dominant column", ("fee",))
    assert d.verdict != "possible leak" and repr(d).startswith(repr(found))
    assert "times as high. Is it known when you predict?" in repr(found)
    exp.update(ignore="fee")
    assert exp.diagnose().findings == () and not exp.try_remedies()["more features"].settings


def test_near_copies_dominate_together(rare):
    rng = np.random.default_rng(0)
    fee = (rng.random(2000) < 0.9) * rare.y * rng.uniform(10, 50, 2000)
    exp = dw.Experiment(rare.assign(fee=fee, share=fee / rng.uniform(1, 2, 2000)), "y")
    assert exp.diagnose().findings[0].columns == ("fee", "share")


def test_a_dominant_column_among_many(line):
    others = pd.DataFrame(np.random.default_rng(2).normal(size=(600, 30))).add_prefix("z")
    frame = others.join(line).assign(late=line.y + 0.4 * NOISE)
    assert dw.Experiment(frame, "y").diagnose().findings[0].columns == ("late",)


def test_importance_agrees_with_scikit_learn(line):
    exp = dw.Experiment(line, "y", lam=0, metric="mse")
    x, split = line.drop(columns="y"), exp.split
    fitted = LinearRegression().fit(x.iloc[split.train], line.y[split.train])
    held = x.iloc[split.validation], line.y[split.validation]
    theirs = permutation_importance(
        fitted, *held, scoring="neg_mean_squared_error", n_repeats=50, random_state=0
    )
    ours = exp.importance().to_frame()
    assert ours.value.is_monotonic_decreasing and ours.index[-1] == "d"
    np.testing.assert_allclose(ours.value[x.columns], theirs.importances_mean, rtol=0.1, atol=0.01)
    assert (ours.low[["a", "b", "c"]] > 0).all() and ours.low["d"] < 0.01


@pytest.mark.parametrize(
    "keywords",
    [
        {"folds": 3},
        {"metric": "roc_auc"},
        {"model": dw.BoostedTrees(20)},
        {"groups": np.arange(600) // 3},
    ],
)
def test_importance_is_by_the_columns_as_given(keywords, line):
    words = np.where(line.b > 0, "the parcel came late again", "the parcel came on time")
    frame = line.assign(a=pd.qcut(line.a, 5).astype(str), b=words, y=line.y > 0)
    found = dw.Experiment(frame, "y", kinds={"b": "text"}, **keywords).importance().to_frame()
    assert sorted(found.index) == list("abcd") and found.index[-1] == "d"


def test_fewer_features_for_a_pipeline_that_names_its_columns(line):
    junk = pd.DataFrame(np.random.default_rng(2).normal(size=(600, 40))).add_prefix("z")
    frame = line.join(junk)[:110]
    exp = dw.Experiment(frame, "y", model=pipeline(*frame.columns.drop("y")))
    assert {*exp.importance().to_frame().index[:3]} == {"a", "b", "c"}
    before = exp.diagnose().validation
    exp.try_remedies()["fewer features"].apply()
    assert len(exp.columns) < 44 and exp.diagnose().validation < before


def test_a_leak_that_a_pipeline_names_can_be_ignored(line):
    exp = dw.Experiment(LEAKS["sum"](line), "y", model=pipeline("a", "b", "c", "p", "q"))
    exp.update(ignore=["p", "q"])
    honest = dw.Experiment(line.assign(y=LEAKS["sum"](line).y), "y", model=pipeline("a", "b", "c"))
    assert exp.diagnose().validation == pytest.approx(honest.diagnose().validation)
    with pytest.raises(dw.FitError, match="column"):
        dw.Experiment(line, "y", model=pipeline("a", "misspelt"), columns=["a"]).fit()
