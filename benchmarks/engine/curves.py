"""Learning curves. An answer is repeats × sizes × (training, validation)."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression, Ridge, ridge_regression
from sklearn.model_selection import learning_curve
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler

import diagwidgets as dw
from benchmarks.engine import problems
from benchmarks.engine.contest import Contest, Peer, unchecked
from diagwidgets.arrays import Array, Floats

Solver = Callable[[Floats, Array], tuple[Floats, float]]  # to the weights and the intercept


class Curve:
    """One learning curve, three ways. The peers are given our subsets, free of charge."""

    def __init__(self, x: Floats, y: Array, points: int, repeats: int, degree: int = 1) -> None:
        self.x, self.y, self.repeats, self.degree = x, y, repeats, degree
        exp = dw.Experiment(x, y, degree=degree)
        self.train, self.held = exp.split.train, exp.split.validation
        most = len(self.train)
        self.sizes = np.geomspace(max(most // 100, 10), most, points).round().astype(int)
        curve = exp.learning_curve([most], repeats)
        self.orders = [curve.rows(0, r) for r in range(repeats)]

    def ours(self) -> Floats:
        exp = dw.Experiment(self.x, self.y, degree=self.degree)
        curve = exp.learning_curve(self.sizes.tolist(), self.repeats)
        return np.stack([curve.train, curve.validation]).T

    def usual(self, model: Any, scoring: str, factor: float) -> Floats:
        x, steps = self.x, [StandardScaler(), model]
        if self.degree > 1:
            x = StandardScaler().fit(x[self.train]).transform(x)
            steps.insert(0, PolynomialFeatures(self.degree, include_bias=False))
        cv = [(order, self.held) for order in self.orders]
        _, *scores = learning_curve(
            make_pipeline(*steps), x, self.y, train_sizes=self.sizes, cv=cv, scoring=scoring
        )
        return factor * np.stack(scores).T

    def lean(self, solve: Solver, error: Callable[[Floats, Array], float]) -> Floats:
        """Powers are taken once, rows gathered once a repeat, and the whole split fitted once."""
        x, y = self.x, self.y
        if self.degree > 1:
            x = problems.standardise(x[self.train], x)[1] ** np.arange(1, self.degree + 1)
        held, y_held = x[self.held], y[self.held]
        found = np.empty((self.repeats, len(self.sizes), 2))
        for r, order in enumerate(self.orders):
            rows, targets = x[order], y[order]
            for i, size in reversed(list(enumerate(self.sizes))):
                if r and size == len(order):
                    found[r, i] = found[0, i]
                    continue
                mean = rows[:size].mean(axis=0)
                z = rows[:size] - mean
                sd = np.sqrt(np.einsum("mn,mn->n", z, z) / size)
                z /= sd
                theta, intercept = solve(z, targets[:size])
                raw = theta / sd
                found[r, i, 0] = error(z @ theta + intercept, targets[:size])
                found[r, i, 1] = error(held @ raw + (intercept - mean @ raw), y_held)
        return found


def _ridge(title: str, target: int, curve: Curve) -> Contest:
    def solve(z: Floats, y: Array) -> tuple[Floats, float]:
        mean = y.mean()
        return ridge_regression(z, y - mean, 1.0, solver="cholesky", check_input=False), mean

    def error(said: Floats, y: Array) -> float:
        said -= y
        return float(said @ said / 2 / len(y))

    usual = partial(curve.usual, Ridge(), "neg_mean_squared_error", -0.5)
    lean = Peer("ridge_regression", unchecked(partial(curve.lean, solve, error)), 1e-8)
    return Contest(title, target, curve.ours, Peer("learning_curve", usual, 1e-8), [lean])


def _logistic(title: str, target: int, curve: Curve) -> Contest:
    """The peers stop at their default tolerance, so they are less exact than we are."""

    def lean(solver: str) -> Floats:
        model = LogisticRegression(solver=solver, warm_start=True)

        def solve(z: Floats, y: Array) -> tuple[Floats, float]:
            model.fit(z, y)
            return model.coef_[0], model.intercept_[0]

        return curve.lean(solve, problems.log_loss)

    usual = partial(curve.usual, LogisticRegression(), "neg_log_loss", -1)
    loops = [
        Peer(f"warm {solver}", unchecked(partial(lean, solver)), 0.1)
        for solver in ("lbfgs", "newton-cholesky")
    ]
    return Contest(title, target, curve.ours, Peer("learning_curve", usual, 0.1), loops)


def ridge_small(small: bool) -> Contest:
    curve = Curve(*problems.arrays(dw.datasets.noisy_curve(200)), 20, 2 if small else 50, 8)
    return _ridge("Ridge learning curve, 20 sizes × 50 repeats, 200 rows, degree 8", 500, curve)


def ridge_large(small: bool) -> Contest:
    data = problems.table(2000 if small else 20_000, 50, classify=False)
    return _ridge("The same, 20,000 × 50", 30, Curve(*data, 20, 2 if small else 50))


def logistic_small(small: bool) -> Contest:
    curve = Curve(*problems.arrays(dw.datasets.wdbc()), 10, 2 if small else 20)
    return _logistic("Logistic learning curve, 10 sizes × 20 repeats, wdbc", 20, curve)


def logistic_large(small: bool) -> Contest:
    data = problems.table(2000 if small else 20_000, 50, classify=True)
    return _logistic("The same, 20,000 × 50", 12, Curve(*data, 10, 2 if small else 20))
