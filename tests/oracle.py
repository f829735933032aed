"""The engine's work done again: fits by the textbook, encoding and metrics by other libraries."""

from functools import partial

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn import metrics
from sklearn.preprocessing import PolynomialFeatures

from diagwidgets.models import textbook

GROUPS, TIMES = np.arange(150) % 37, np.random.default_rng(0).permutation(150)
SPLITS = {  # for a table of 150 rows
    "random": {},
    "folds": {"folds": 3},
    "groups": {"groups": GROUPS},
    "order": {"order_by": TIMES},
    "groups, folds": {"groups": GROUPS, "folds": 3},
    "order, folds": {"order_by": TIMES, "folds": 3},
}


def mixed_table(n=150, task="regression", seed=0):
    """Two numbers (one with gaps), a category with gaps, a boolean, and a noisy target ``y``."""
    rng = np.random.default_rng(seed)
    a, b = rng.normal(size=(2, n))
    colour = rng.choice(["red", "green", "blue", None], n, p=[0.4, 0.3, 0.2, 0.1])
    flag = rng.random(n) < 0.4
    y = a + 0.5 * b**2 + (colour == "red") - flag + rng.normal(size=n)
    if task != "regression":
        y = np.digitize(y, [0.8] if task == "binary" else [0, 1])
    b[rng.random(n) < 0.1] = np.nan
    return pd.DataFrame({"a": 50 + 9 * a, "b": b, "colour": colour, "flag": flag, "y": y})


def sparse_table(task, n=150, width=100):
    """A sparse matrix, and a frame that holds only its target ``y``."""
    rng = np.random.default_rng(0)
    x = rng.random((n, width)) * (rng.random((n, width)) < 0.1)
    y = x[:, :20].sum(axis=1) + 0.3 * rng.normal(size=n)
    if task != "regression":
        y = np.digitize(y, [1] if task == "binary" else [0.7, 1.3])
    return sparse.csr_array(x), pd.DataFrame({"y": y})


def encode(features, train, degree):
    """The numeric terms and the 0/1 columns of every row, by rules from the training rows."""
    numbers = features.select_dtypes("number")
    marks = [numbers[c].isna() for c in numbers if numbers[c].iloc[train].isna().any()]
    for name in features.columns.difference(numbers.columns):
        column = features[name]
        if column.dtype == bool:
            marks.append(column)
        else:
            column = column.astype(object).fillna("?")
            marks += [column == level for level in column.iloc[train].unique()]
    filled = numbers.fillna(numbers.iloc[train].median()).to_numpy(float)
    z = (filled - filled[train].mean(axis=0)) / filled[train].std(axis=0)
    terms = PolynomialFeatures(degree, include_bias=False).fit_transform(z)
    return terms, np.array(marks, dtype=float).reshape(len(marks), len(features)).T


def scores(terms, marks, y, rows, lam, classify):
    """Every row's score from a fit on ``rows``."""
    x = np.hstack([textbook.standardise(terms, terms[rows]), marks])
    x = x[:, np.ptp(x[rows], axis=0) > 0]
    if classify:
        return textbook.probabilities(x, textbook.fit_logistic(x[rows], y[rows], lam))
    return textbook.with_ones(x) @ textbook.fit_ridge(x[rows], y[rows], lam)


def _said(p):
    return p.argmax(axis=1) if p.ndim == 2 else (p >= 0.5).astype(int)


def _one_hot(y, p):
    return np.eye(p.shape[1])[y] if p.ndim == 2 else y


METRICS = {
    "half_mse": textbook.half_mse,
    "mse": metrics.mean_squared_error,
    "rmse": metrics.root_mean_squared_error,
    "mae": metrics.mean_absolute_error,
    "r2": metrics.r2_score,
    "log_loss": lambda y, p: metrics.log_loss(y, p, labels=range(p.shape[1] if p.ndim > 1 else 2)),
    "misclassification": lambda y, p: metrics.zero_one_loss(y, _said(p)),
    "f1": lambda y, p: metrics.f1_score(y, _said(p), average="macro" if p.ndim > 1 else "binary"),
    "average_precision": lambda y, p: metrics.average_precision_score(_one_hot(y, p), p),
    "roc_auc": lambda y, p: metrics.roc_auc_score(_one_hot(y, p), p),
}


def _errors(exp, encoded, y, rows, held, lam, sizes):
    """Training and validation errors, 2 × sizes, of fits on the first of ``rows``."""
    predict = partial(scores, *encoded, y, lam=lam, classify=exp.task != "regression")
    return np.array(textbook.learning_curve(predict, y, rows, held, sizes, METRICS[exp.metric]))


def assert_close(found, expected, exp):
    """To 1e-8 for linear and 1e-5 for logistic models."""
    tolerance = 1e-8 if exp.task == "regression" else 1e-5
    np.testing.assert_allclose(found, expected, rtol=tolerance, atol=tolerance * 1e-3)


def check_curve(exp, frame, curve, encoded=None):
    """Fit every cell of a learning curve again. The target is the column ``y``."""
    y, folds = frame["y"].to_numpy(), exp.split.folds
    for r in range(curve.train.shape[1]):
        train, held = folds[r % len(folds)]
        x = encoded or encode(frame.drop(columns="y"), train, exp.model.degree)
        rows = curve.rows(-1, r)
        assert len(set(rows) & set(train)) == curve.sizes[-1]
        for i, size in enumerate(curve.sizes):
            np.testing.assert_array_equal(curve.rows(i, r), rows[:size])
        expected = _errors(exp, x, y, rows, held, exp.model.lam, curve.sizes)
        assert_close([curve.train[:, r], curve.validation[:, r]], expected, exp)


def check_sweep(exp, frame, sweep, encoded=None):
    """Fit every cell of a sweep over the degree and λ again."""
    y, folds = frame["y"].to_numpy(), exp.split.folds
    for cell in np.ndindex(sweep.train.shape):
        setting = exp.model.parameters() | sweep.setting(cell)
        each = []
        for train, held in folds:
            x = encoded or encode(frame.drop(columns="y"), train, setting["degree"])
            each.append(_errors(exp, x, y, train, held, setting["lam"], [len(train)])[:, 0])
        expected = np.average(each, axis=0, weights=[len(held) for _, held in folds])
        assert_close([sweep.train[cell], sweep.validation[cell]], expected, exp)
