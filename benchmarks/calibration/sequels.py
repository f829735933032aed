"""Learning curves whose sequel is known, for fitting and scoring the forecast.

A curve comes from an Experiment that holds only m training rows. Its sequel is the median error of
fits to 2m and 4m rows of the same table, on the same validation rows. Those are a quarter of the
table, and then only m / 3 rows, as under the default split.

The first run takes about 12 CPU minutes. Curves are kept in ``CACHE``: delete it after a change to
the models, or to how tables or curves are made.
"""

import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import joblib
import numpy as np
import pandas as pd
from sklearn import ensemble

import diagwidgets as dw
from benchmarks.drawn_tables import Drawn, stream, tables
from diagwidgets.diagnostics.curves.forecast import Forecaster
from diagwidgets.diagnostics.curves.learning_curve import default_repeats, default_sizes
from diagwidgets.evaluation.matrices import design, matrix, subset_orders
from diagwidgets.evaluation.metrics import METRICS
from diagwidgets.evaluation.trials import subset_scores
from diagwidgets.models.problem import Subsets

CACHE = Path.home() / ".cache" / "diagwidgets" / "sequels"
TABLES = 80  # of each set
CURVES = {"linear": 6, "quadratic": 2, "boosted": 2, "forest": 1}  # for each table
TIMES = (2, 4)  # the rows, in a sequel
FLAT = 0.08  # the mean change in log error at four times the rows
FEWEST_ROWS, FEWEST_VALIDATION = 60, 20
SEQUEL_REPEATS = {"linear": 11, "quadratic": 7, "boosted": 3, "forest": 3}
QUADRATIC_COLUMNS = 8  # at most; more would make hundreds of terms
REGRESSION_METRICS = ("half_mse", "rmse", "mae", "r2")
CLASS_METRICS = ("log_loss", "misclassification", "f1", "roc_auc")


class Sequel(NamedTuple):
    """A curve in one metric, with errors of sizes × repeats, and what came after it."""

    table: str
    model: str
    metric: str
    rows: int  # for validation
    few: bool  # whether those are m / 3
    sizes: np.ndarray
    train: np.ndarray
    validation: np.ndarray
    truth: np.ndarray  # at each of TIMES

    @property
    def forecaster(self) -> Forecaster:
        metric = METRICS[self.metric]
        return Forecaster.of(metric, self.sizes, self.train, self.validation, self.rows)

    @property
    def now(self) -> float:
        """The shortfall at m rows."""
        return METRICS[self.metric].shortfall(np.median(self.validation[-1]))

    @property
    def falls(self) -> np.ndarray:
        """The true fall in log shortfall, at each of ``TIMES``."""
        return np.log(self.now / METRICS[self.metric].shortfall(self.truth))

    def with_repeats(self, count: int) -> "Sequel":
        return self._replace(train=self.train[:, :count], validation=self.validation[:, :count])


def describe(curves: list[Sequel]) -> pd.DataFrame:
    """A row for each curve. It is flat if the curves of its table, model and metric hardly move."""
    facts = pd.DataFrame(curves)[["table", "model", "metric", "few"]]
    moved = pd.Series([abs(one.falls[-1]) for one in curves])
    return facts.assign(
        flat=moved.groupby([facts.table, facts.model, facts.metric]).transform("mean") < FLAT,
        default_metric=facts.metric.isin([REGRESSION_METRICS[0], CLASS_METRICS[0]]),
    )


def sequels(which: str) -> list[Sequel]:
    """Of one set of tables, less those whose error is 0 or undefined: no ratio can score them."""
    found = []
    for table in tables(which, TABLES):
        path = CACHE / f"{table.name}-{table.target}.joblib".replace("/", "-")
        if not path.exists():
            CACHE.mkdir(parents=True, exist_ok=True)
            joblib.dump([tuple(one) for one in of_table(table)], part := path.with_suffix(".part"))
            part.replace(path)
        found += [Sequel(*one) for one in joblib.load(path)]
    return list(filter(_can_be_scored, found))


def _can_be_scored(one: Sequel) -> bool:
    errors = np.append(one.truth, np.median(one.validation[-1]))
    return bool((METRICS[one.metric].shortfall(errors) > 0).all())


def of_table(table: Drawn) -> Iterator[Sequel]:
    for model, count in CURVES.items():
        for nth in range(count):
            try:
                with warnings.catch_warnings(action="ignore"):
                    yield from list(_trial(table, model, stream(table.name, model, nth)))
            except (dw.DataError, dw.FitError) as error:  # as when few rows lack a class
                print(f"  left out {table.name}, {model}: {error}", flush=True)


def _settings(table: Drawn, model: str, rng: np.random.Generator) -> dict[str, Any]:
    kind = "Regressor" if table.task == "regression" else "Classifier"
    if model == "boosted":
        boosting = getattr(ensemble, f"HistGradientBoosting{kind}")
        settings = {"max_leaf_nodes": 12, "min_samples_leaf": 10, "max_features": 0.4}
        return {"model": boosting(learning_rate=0.07, random_state=0, **settings)}
    if model == "forest":
        forest = getattr(ensemble, f"RandomForest{kind}")
        return {"model": forest(25, min_samples_leaf=2, random_state=0)}
    return {"degree": 1 + (model == "quadratic"), "lam": float(rng.choice([0.1, 1, 1, 10]))}


def _trial(table: Drawn, model: str, rng: np.random.Generator) -> Iterator[Sequel]:
    """One model at one m, in each metric, on many validation rows and on few."""
    frame, seed = table.frame, int(rng.integers(10**6))
    if model == "quadratic":
        columns = rng.permutation(frame.columns.drop(table.target))[:QUADRATIC_COLUMNS]
        frame = frame[[*columns, table.target]]
    settings = {"task": table.task, "seed": seed} | _settings(table, model, rng)
    whole = dw.Experiment(frame, table.target, split=(0.75, 0.25, 0), **settings)
    train, held = whole.split.train, rng.permutation(whole.split.validation)
    m = int(np.exp(rng.uniform(*np.log([FEWEST_ROWS, len(train) // max(TIMES)]))))
    own = np.append(train[subset_orders(whole.setup, 0, 1)[0, :m]], held)
    split = ["train"] * m + ["validation"] * len(held)
    settings |= {
        "kinds": whole.kinds,
        "positive": whole.positive if table.task == "binary" else None,
    }
    small = dw.Experiment(frame.iloc[own], table.target, split=split, **settings).setup

    sizes, later = default_sizes(small), [times * m for times in TIMES]
    orders, scores = _fits(small, sizes, default_repeats(small), np.arange(len(own)))
    _, later_scores = _fits(whole.setup, later, SEQUEL_REPEATS[model], held)
    y = small.data.target.y
    fitted = [
        (y[rows := orders[:, :size]], each[np.arange(len(orders))[:, None], rows])
        for size, each in zip(sizes, scores, strict=True)
    ]
    for name in REGRESSION_METRICS if table.task == "regression" else CLASS_METRICS:
        errors = np.array([METRICS[name](*pair, 0.5) for pair in fitted])
        for few, count in enumerate([len(held), max(m // 3, FEWEST_VALIDATION)]):
            truth = _errors(name, y[m : m + count], later_scores[:, :, :count])
            curve = _errors(name, y[m : m + count], scores[:, :, m : m + count])
            facts = table.name, model, name, count, bool(few)
            yield Sequel(*facts, np.array(sizes), errors, curve, np.median(truth, axis=1))


def _fits(setup: Any, sizes: Any, repeats: int, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A learning curve's shuffles, and its fits' scores: kept, so one fit serves every metric."""
    orders, problem = subset_orders(setup, 0, repeats), design(setup, 0).problem
    x = matrix(setup, 0, rows)
    if sizes[-1] < len(problem.y):
        return orders, subset_scores(setup, problem, Subsets(orders, sizes), x)
    smaller = subset_scores(setup, problem, Subsets(orders, sizes[:-1]), x)
    last = subset_scores(setup, problem, Subsets.whole(sizes[-1]), x)  # the same in every repeat
    return orders, np.concatenate([smaller, last.repeat(repeats, axis=1)])


def _errors(metric: str, y: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """Sizes × repeats."""
    labels = np.broadcast_to(y, scores.shape[1:3])
    return np.array([METRICS[metric](labels, each, 0.5) for each in scores])
