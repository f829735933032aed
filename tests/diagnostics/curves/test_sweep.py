import numpy as np
import pytest
from sklearn.tree import DecisionTreeRegressor

import diagwidgets as dw
from tests import oracle


@pytest.mark.parametrize("folds", [None, 3])
@pytest.mark.parametrize(
    ("task", "n"), [("regression", 100), ("regression", 2000), ("binary", 100), ("multiclass", 100)]
)
def test_every_cell(task, n, folds):
    frame = oracle.mixed_table(n, task)
    exp = dw.Experiment(frame, "y", folds=folds)
    swept = exp.sweep(lam=[10, 0.1, 1], degree=[3, 1])
    assert swept.validation.shape == (3, 2)
    oracle.check_sweep(exp, frame, swept)
    oracle.check_sweep(exp, frame, exp.sweep(degree=[2, 1]))


@pytest.mark.parametrize("task", ["regression", "binary", "multiclass"])
@pytest.mark.parametrize("split", ["groups", "order", "groups, folds", "order, folds"])
def test_every_cell_by_group_or_in_time(task, split):
    frame = oracle.mixed_table(task=task)
    exp = dw.Experiment(frame, "y", **oracle.SPLITS[split])
    oracle.check_sweep(exp, frame, exp.sweep(lam=[0.1, 10], degree=[2]))


def test_best_and_simplest():
    exp = dw.Experiment(dw.datasets.noisy_curve(300))
    swept = exp.sweep(degree=range(1, 11), lam=[0, 0.01, 1])
    assert swept.validation[swept.best_cell] == swept.validation.min()
    assert 3 <= swept.simplest["degree"] <= swept.best["degree"]
    assert swept.validation[swept.simplest_cell] <= swept.validation.min() + swept.standard_error
    assert exp.model == dw.LinearRegression()
    exp.update(metric="r2")
    assert exp.sweep(degree=range(1, 11), lam=[0, 0.01, 1]).best == swept.best


def test_columns_and_models_can_be_swept():
    exp = dw.Experiment(oracle.mixed_table(), "y")
    swept = exp.sweep(
        columns=[["flag"], None], model=[dw.LinearRegression(2), DecisionTreeRegressor()]
    )
    for cell in np.ndindex(2, 2):
        exp.update(**swept.setting(cell))
        assert swept.validation[cell] == pytest.approx(exp.predictions().loss.mean() / 2)


def test_an_estimators_parameter_goes_by_its_own_name():
    exp = dw.Experiment(dw.datasets.noisy_curve(), model=DecisionTreeRegressor())
    swept = exp.sweep(lam=[1, 3, None])
    assert "max_depth = " in repr(swept)
    assert "λ" not in repr(swept)
    assert swept.to_frame()["lam"].tolist() == [1, 3, None]


def test_a_fold_with_no_positive_row_does_not_spoil_the_mean():
    x = np.arange(100.0)
    exp = dw.Experiment(x, x >= 96, folds=8, metric="roc_auc")
    assert exp.sweep(lam=[1]).validation.tolist() == [1.0]


@pytest.mark.parametrize(
    ("grid", "message"),
    [
        ({}, "what to sweep"),
        ({"lam": 1}, "list of values"),
        ({"lam": [-1]}, "0 or more"),
        ({"degre": [1]}, "Did you mean 'degree'"),
        ({"metric": ["mae"]}, "cannot be swept"),
        ({"stem": [True]}, "text column"),
    ],
)
def test_bad_grids(grid, message):
    with pytest.raises((TypeError, ValueError), match=message):
        dw.Experiment(dw.datasets.noisy_curve()).sweep(**grid)
