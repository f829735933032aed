"""The Experiment as a whole: real sets with no cleaning, updates, and interruptions."""

import pickle
import subprocess
import sys

import numpy as np
import pytest
from sklearn.datasets import load_iris
from sklearn.linear_model import Ridge
from sklearn.svm import SVC

import diagwidgets as dw
from diagwidgets import progress

TARGETS = {"adult": "income", "mammography": "calcification", "sms_spam": "label"}
VERDICTS = {
    "ames": "both",
    "penguins": "high bias",
    "digits": "high variance",
    "adult": "high bias",
    "mammography": "high bias",
    "sms_spam": "high variance",
}


@pytest.fixture
def exp():
    return dw.Experiment(dw.datasets.noisy_curve())


@pytest.mark.parametrize("name", VERDICTS)
def test_a_real_set_goes_through_every_call(name, request):
    if name in TARGETS:
        exp = dw.Experiment(request.getfixturevalue("reference")(name), TARGETS[name])
    else:
        exp = dw.Experiment(getattr(dw.datasets, name)())
    curve, predictions = exp.learning_curve(), exp.predictions()
    first, last = np.median(curve.validation, axis=1)[[0, -1]]
    assert last < first
    assert curve.sizes[-1] == len(exp.split.train)
    assert exp.sweep(lam=[0.1, 1, 10]).validation[1] == pytest.approx(last, rel=1e-3)
    assert exp.diagnose().verdict == VERDICTS[name]
    assert last / 3 < exp.evaluate().value < 3 * last
    results = [exp.fit(), curve, predictions, predictions.slices(), exp.try_remedies()]
    results.append(exp.decompose() if exp.task == "regression" else predictions.thresholds())
    for result in results:
        assert "nan" not in repr(result).split()
        assert result.to_frame().shape[1] > 0
    assert np.isfinite(curve.forecast(2 * curve.sizes[-1]).value)


def test_an_update_notifies_once_and_only_of_a_change(exp):
    calls = []
    exp.observe(lambda: calls.append(exp.model))
    exp.update(lam=3, degree=4)
    exp.update(lam=3)
    assert calls == [dw.LinearRegression(degree=4, lam=3)]


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        ({"degree": 0}, "degree"),
        ({"degree": 30}, "polynomial terms"),
        ({"lamda": 1}, "Did you mean 'lam'"),
        ({"metric": "r3"}, "r3"),
        ({"model": Ridge()}, "does not suit"),
        ({"columns": ["malignant"]}, "cannot be a feature"),
        ({"columns": []}, "empty"),
        ({"stem": True}, "text column"),
        ({"seed": 1}, "fixed"),
        ({"positive": 0}, "fixed"),
        ({"target_error": "low"}, "number"),
    ],
)
def test_a_refused_update_changes_nothing(bad, cause):
    exp = dw.Experiment(dw.datasets.wdbc())
    before = exp.setup
    exp.observe(lambda: pytest.fail("notified"))
    with pytest.raises((TypeError, ValueError), match=cause):
        exp.update(**{"lam": 5, "threshold": 0.2} | bad)
    assert exp.setup is before
    assert (exp.threshold, exp.positive) == (0.5, 1)


def test_the_threshold_causes_no_refit_and_follows_the_kind_of_score():
    exp = dw.Experiment(dw.datasets.shapes())
    fits = exp.fit().fits
    exp.threshold = 0.2
    assert exp.fit().fits is fits
    assert exp.predictions().threshold == 0.2
    exp.update(model=SVC())
    assert exp.threshold == 0


def test_a_target_error_does_not_outlive_its_metric(exp):
    exp.update(target_error=0.1)
    exp.update(metric="mae")
    assert exp.setup.target_error is None


def test_answers_do_not_depend_on_what_came_before(exp):
    expected = pickle.loads(pickle.dumps(exp)).learning_curve()
    exp.update(degree=5)
    exp.learning_curve(repeats=7)
    exp.diagnose()
    exp.update(degree=1)
    np.testing.assert_array_equal(exp.learning_curve().validation, expected.validation)


def test_looks_at_the_test_rows_are_counted(exp):
    assert "sealed" in repr(exp)
    assert exp.evaluate().looks == 1
    exp.update(degree=3)
    assert exp.changed_since_look
    assert exp.evaluate().looks == 2


@pytest.mark.parametrize("stop", [KeyboardInterrupt, progress.Cancelled])
@pytest.mark.parametrize("model", [None, Ridge()])
@pytest.mark.parametrize(
    "work",
    [lambda exp: exp.learning_curve([20, 30, 40], 3), lambda exp: exp.sweep(lam=[1, 2, 3])],
    ids=["curve", "sweep"],
)
def test_interrupted_work_leaves_the_experiment_usable(work, model, stop):
    exp, fresh = (dw.Experiment(dw.datasets.noisy_curve(), model=model, folds=3) for _ in range(2))

    def interrupt(label, fraction):
        if fraction > 0.3:
            raise stop

    with progress.listening(interrupt), pytest.raises(stop):
        work(exp)
    np.testing.assert_array_equal(work(exp).validation, work(fresh).validation)


def test_the_engine_loads_little_beyond_pandas():
    script = """
import sys, pandas
def loaded(): return {name.split(".")[0] for name in sys.modules} - sys.stdlib_module_names
before = loaded()
import diagwidgets as dw
print(*sorted(name for name in loaded() - before if name[0] != "_"))
exp = dw.Experiment(dw.datasets.penguins())
exp.learning_curve(), exp.sweep(lam=[1, 2]), exp.evaluate()
print(*loaded())
"""
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    on_import, in_use = (set(line.split()) for line in done.stdout.splitlines())
    assert on_import == {"cachetools", "diagwidgets"}
    assert not in_use & {"anywidget", "bqplot", "ipywidgets", "matplotlib", "sklearn"}


def test_groups_that_span_all_time_are_explained():
    frame = dw.datasets.noisy_curve(100).frame.assign(shop=np.arange(100) % 5, day=range(100))
    with pytest.raises(dw.DataError, match="order_by= alone"):
        dw.Experiment(frame, "y", groups="shop", order_by="day")


def test_a_bunch_is_explained():
    with pytest.raises(dw.DataError, match=r"\.data and its \.target"):
        dw.Experiment(load_iris(), "target")
