"""improve() applies remedies until none helps, and reads no test row."""

import numpy as np
import pytest
from sklearn.linear_model import Ridge
from sklearn.svm import SVC

import diagwidgets as dw
from diagwidgets.evaluation.fit import validation_error


@pytest.mark.parametrize(
    ("data", "model"),
    [
        (dw.datasets.auto_mpg(), None),
        (dw.datasets.noisy_curve(300), Ridge()),
        (dw.datasets.shapes("circles"), SVC(kernel="linear")),
    ],
)
def test_each_step_is_in_the_history_with_its_true_gain(data, model):
    exp = dw.Experiment(data, model=model)
    metric, steps = exp.metric, exp.improve()
    errors = np.array([validation_error(step.setup) for step in exp.history])
    assert errors[-1] < 0.7 * errors[0]
    assert (steps.before, steps.after) == pytest.approx((errors[0], errors[-1]))
    np.testing.assert_allclose(
        [s.gain.value for s in exp.history[1:]], 1 - errors[1:] / errors[:-1]
    )
    assert [step.reason for step in exp.history[1:]] == steps.to_frame().remedy.tolist()
    assert not any(remedy.promising and remedy.settings for remedy in exp.try_remedies())
    assert (exp.metric, exp.evaluation, len(exp.improve())) == (metric, None, 0)


def test_the_test_rows_change_nothing():
    frame, part = (
        dw.datasets.noisy_curve(300).frame,
        np.resize(["train", "train", "validation", "test"], 300),
    )
    spoiled = frame.mask(np.column_stack([part == "test"] * 2), -1e6)
    first, second = (dw.Experiment(rows, "y", split=part) for rows in (frame, spoiled))
    assert repr(first.improve()) == repr(second.improve())
    assert first.model == second.model != dw.LinearRegression()


def test_a_right_model_is_left_alone():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(3000, 2))
    assert "No remedy helps" in repr(dw.Experiment(x, rng.normal(x @ [2, 1])).improve())
