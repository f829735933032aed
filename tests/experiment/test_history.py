"""The history, and the snapshots that hold it."""

import pickle
import random

import pytest
from sklearn.svm import SVC

import diagwidgets as dw
from diagwidgets.evaluation import matrices


@pytest.fixture
def exp():
    return dw.Experiment(dw.datasets.shapes())


def changes(exp):
    return [step.change for step in exp.history[1:]]


def test_a_snapshot_never_changes(exp):
    before = exp.snapshot
    exp.update(degree=3, threshold=0.2)
    exp.tags.change([0], "odd")
    exp.choose_cell("fp")
    exp.evaluate()
    assert (before.setup.model.degree, before.threshold, before.cell) == (1, 0.5, None)
    assert (before.tags, len(before.looks), len(before.history.steps)) == ({}, 0, 1)


def test_only_a_change_that_can_alter_the_score_is_a_step(exp):
    exp.update(degree=3)
    exp.update(degree=3)
    exp.update(threshold=0.2, target_error=0.1)
    exp.update(metric="f1")
    exp.update(model=dw.NeuralNetwork((4,)))
    exp.update(width=8)
    assert changes(exp) == ["degree = 3", "metric = f1", repr(dw.NeuralNetwork((4,))), "width = 8"]


def test_each_drag_is_one_step_and_one_that_ends_where_it_began_is_none(exp):
    for drag, stops in enumerate([(3, 10, 30), (100, 300), (1000, 300)]):
        for lam in stops:
            exp.change({"lam": lam}, drag=drag)
    assert changes(exp) == ["λ = 30", "λ = 300"]
    assert exp.snapshot.history.replaced.setup.model.lam == 30


def test_going_back_keeps_the_target_and_restores_the_steps_own_threshold(exp):
    exp.threshold = 0.4
    exp.update(degree=3)
    exp.update(target_error=0.1, threshold=0.7)
    exp.go_back(0)
    assert (exp.model.degree, exp.threshold, exp.setup.target_error) == (1, 0.4, 0.1)
    exp.go_back(1)
    assert (exp.model.degree, exp.threshold, len(exp.history)) == (3, 0.7, 2)
    with pytest.raises(IndexError, match="0 to 1"):
        exp.go_back(2)


def test_a_target_does_not_go_back_to_another_metric(exp):
    exp.update(metric="f1", target_error=0.9)
    exp.go_back(0)
    assert exp.setup.target_error is None


def test_any_walk_can_be_retraced(exp):
    rng, seen = random.Random(0), {0: (exp.model, exp.threshold)}
    for _ in range(200):
        if rng.random() < 0.3:
            exp.go_back(step := rng.randrange(len(exp.history)))
            assert (exp.model, exp.threshold) == seen[step]
        else:
            exp.update(**{rng.choice(["lam", "degree", "threshold"]): rng.randint(1, 3)})
            seen[exp.snapshot.history.current] = exp.model, exp.threshold
    assert len(seen) == len(exp.history) > 20


def test_a_remedy_is_a_step_with_its_name_and_gain(exp):
    remedy = exp.try_remedies()["polynomial terms"]
    remedy.apply()
    step = pickle.loads(pickle.dumps(exp)).history[-1]
    assert (step.reason, step.gain) == ("polynomial terms", remedy.gain)


def test_margins_and_probabilities_each_keep_their_own_threshold(exp):
    exp.threshold = 0.3
    exp.update(model=SVC())
    assert (exp.snapshot.earlier_predictions().threshold, exp.threshold) == (0.3, 0)


def test_a_change_made_while_another_is_being_checked_is_not_lost(exp, monkeypatch):
    check = matrices.check

    def interrupted(setup):
        monkeypatch.setattr(matrices, "check", check)
        exp.update(lam=30)

    monkeypatch.setattr(matrices, "check", interrupted)
    exp.update(degree=3)
    assert changes(exp) == ["λ = 30", "degree = 3"]


def test_an_observer_cannot_fail_an_update(exp, caplog):
    calls = []
    exp.observe(lambda: 1 / 0)
    exp.observe(lambda: calls.append(exp.model.lam))
    exp.update(lam=3)
    assert calls == [3] and "ZeroDivisionError" in caplog.text


def test_changing_the_rows_of_predictions_changes_no_later_call(exp):
    before, rows = exp.predictions().rows.copy(), exp.predictions().rows
    rows.iloc[0, 0] = 99.0
    rows["x"] = 1
    assert exp.predictions().rows.equals(before)
