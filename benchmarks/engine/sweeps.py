"""Sweeps of λ, the degree and a network's width."""

from functools import partial

import numpy as np
from sklearn.linear_model import LogisticRegression, LogisticRegressionCV, Ridge, ridge_regression
from sklearn.model_selection import validation_curve
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler

import diagwidgets as dw
from benchmarks.engine import problems
from benchmarks.engine.contest import Contest, Peer, unchecked
from diagwidgets.arrays import Array, Floats, Matrix


def degrees(small: bool) -> Contest:
    """An answer is degrees × (training, validation) × λ."""
    x, y = problems.arrays(dw.datasets.noisy_curve(1000 if small else 20_000))
    train, held = problems.split(x, y)
    powers, lams = range(1, 11), np.geomspace(1e-3, 1e4, 3 if small else 100)

    def ours() -> Floats:
        swept = dw.Experiment(x, y).sweep(degree=powers, lam=lams)
        return np.stack([swept.train, swept.validation], axis=1)

    def usual() -> Floats:
        z = StandardScaler().fit(x[train]).transform(x)
        scores = [
            validation_curve(
                make_pipeline(PolynomialFeatures(d, include_bias=False), StandardScaler(), Ridge()),
                z,
                y,
                param_name="ridge__alpha",
                param_range=lams,
                cv=[(train, held)],
                scoring="neg_mean_squared_error",
            )
            for d in powers
        ]
        return np.array(scores)[..., 0] / -2

    def lean() -> Floats:
        """One call fits every λ of a degree, as if each had a target of its own."""
        terms = np.vander(problems.standardise(x[train], x)[1][:, 0], 11, increasing=True)[:, 1:]
        parts = problems.standardise(terms[train], terms[held])
        targets = y[train] - y[train].mean(), y[held] - y[train].mean()
        copies = np.tile(targets[0][:, None], len(lams))
        found = np.empty((len(powers), 2, len(lams)))
        for d in powers:
            theta = ridge_regression(parts[0][:, :d], copies, lams, check_input=False)
            for k in range(2):
                residual = theta @ parts[k][:, :d].T
                residual -= targets[k]
                found[d - 1, k] = np.vecdot(residual, residual) / 2 / len(targets[k])
        return found

    loop = Peer("ridge_regression, all λ at once", unchecked(lean), 1e-8)
    title = "10 degrees × 100 λ, 20,000 rows"
    return Contest(title, 1000, ours, Peer("validation_curve", usual, 1e-8), [loop])


class Path:
    """Logistic regression along λ. An answer is the validation error at each, largest λ first."""

    def __init__(self, x: Matrix, y: Array, lams: Floats) -> None:
        self.x, self.y, self.lams = x, y, lams
        self.train, self.held = problems.split(x, y)

    def ours(self) -> Floats:
        return dw.Experiment(self.x, self.y).sweep(lam=self.lams).validation

    def usual(self, solver: str, tol: float) -> Floats:
        x = self.x
        if isinstance(x, np.ndarray):
            x = StandardScaler().fit(x[self.train]).transform(x)
        search = LogisticRegressionCV(
            Cs=1 / self.lams,
            l1_ratios=(0,),
            cv=[(self.train, self.held)],
            scoring="neg_log_loss",
            solver=solver,
            tol=tol,
            max_iter=10_000,
            refit=False,
            use_legacy_attributes=False,
        )
        return -np.ravel(search.fit(x, self.y).scores_)

    def lean(self, solver: str, tol: float) -> Floats:
        x, held, y = self.x[self.train], self.x[self.held], self.y[self.train]
        if isinstance(x, np.ndarray):
            x, held = problems.standardise(x, held)
        model = LogisticRegression(solver=solver, tol=tol, max_iter=10_000, warm_start=True)
        z = np.empty((len(self.lams), len(self.held)))
        for j, lam in enumerate(self.lams):
            model.C = 1 / lam
            model.fit(x, y)
            z[j] = held @ model.coef_[0] + model.intercept_
        return np.asarray(problems.log_loss(z, self.y[self.held]))

    def loop(self, solver: str, tol: float, tolerance: float) -> Peer:
        return Peer(f"warm {solver}", unchecked(partial(self.lean, solver, tol)), tolerance)


def logistic_path(small: bool) -> Contest:
    """The peers stop at their default tolerance, so they are less exact than we are."""
    data = problems.table(2000 if small else 20_000, 50, classify=True)
    path = Path(*data, np.geomspace(1e4, 1e-3, 10 if small else 50))
    usual = Peer("LogisticRegressionCV", partial(path.usual, "newton-cholesky", 1e-4), 1e-2)
    loops = [path.loop(solver, 1e-4, 1e-2) for solver in ("lbfgs", "newton-cholesky")]
    return Contest("Logistic, 50 λ, 20,000 × 50", 6, path.ours, usual, loops)


def sparse_path(small: bool) -> Contest:
    """Each peer has the loosest power of ten as its tolerance that matches us to 1e-5."""
    data = problems.words(600, 300) if small else problems.words(6000, 3000)
    path = Path(*data, np.geomspace(1e3, 1e-2, 10 if small else 50))
    usual = Peer("LogisticRegressionCV", partial(path.usual, "lbfgs", 1e-9), 1e-5)
    loops = [path.loop("newton-cg", 1e-8, 1e-5), path.loop("lbfgs", 1e-9, 1e-5)]
    return Contest("Logistic, 50 λ, 6,000 texts × 3,000 words", 6, path.ours, usual, loops)


def network(small: bool) -> Contest:
    """An answer is widths × λ validation errors.

    Networks from different random starts differ, so the gap is between geometric means.
    """
    x, y = problems.arrays(dw.datasets.digits())
    train, held = problems.split(x, y)
    widths = [16] if small else [4, 6, 8, 12, 16, 24, 32, 64]
    lams = [1.0, 3.0] if small else [0.1, 0.3, 1.0, 3.0, 10.0]

    def ours() -> Floats:
        exp = dw.Experiment(x, y, model=dw.NeuralNetwork())
        return exp.sweep(width=widths, lam=lams).validation

    def model(width: int, lam: float, rounds: int) -> MLPClassifier:
        return MLPClassifier(
            (width,), "tanh", solver="lbfgs", alpha=lam, max_iter=rounds, random_state=0
        )

    def usual() -> Floats:
        scores = [
            validation_curve(
                make_pipeline(StandardScaler(), model(width, 1.0, 200)),
                x,
                y,
                param_name="mlpclassifier__alpha",
                param_range=lams,
                cv=[(train, held)],
                scoring="neg_log_loss",
            )[1]
            for width in widths
        ]
        return -np.array(scores)[..., 0]

    def lean() -> Floats:
        """In float32, and stopped at half the usual rounds, a little short of our loss."""
        z, z_held = (a.astype(np.float32) for a in problems.standardise(x[train], x[held]))
        found = np.empty((len(widths), len(lams)))
        for i, j in np.ndindex(found.shape):
            p = model(widths[i], lams[j], 100).fit(z, y[train]).predict_proba(z_held)
            found[i, j] = -np.log(p[np.arange(len(held)), y[held]]).mean()
        return found

    def gap(ours: Floats, theirs: Floats) -> float:
        return abs(float(np.exp(np.log(ours / theirs).mean())) - 1)

    tolerance = 0.15 if small else 0.05
    loop = Peer("MLPClassifier, float32", unchecked(lean), tolerance, gap)
    title = "8 widths × 5 λ on digits"
    return Contest(title, 4, ours, Peer("MLPClassifier", usual, tolerance, gap), [loop])
