"""Planted faults that are found, false alarms, suspect labels beside cleanlab's, and the cost.

The real tables need the ``bench`` extra.
"""

import time
from collections.abc import Iterator
from itertools import islice
from unittest import mock

import numpy as np
import pandas as pd

import diagwidgets as dw
from benchmarks.calibration.advice_tables import REPORTED, tables
from benchmarks.calibration.faults import FAULTS, flipped
from benchmarks.calibration.figures import Figure
from benchmarks.calibration.planted import REPORTING, problems
from benchmarks.calibration.real import BUNDLED, Real
from diagwidgets.diagnostics.verdict import diagnosis

RUNS = 20
CLEAN = 50  # problems of each task


def run() -> Iterator[Figure]:
    for part in (planted, clean, real, labels):
        yield from part()


def planted() -> Iterator[Figure]:
    for name, plant in FAULTS.items():
        hits = 0
        for seed in range(RUNS):
            exp, kind, columns = plant(np.random.default_rng([1, seed]))
            hits += any(f.kind == kind and columns <= {*f.columns} for f in exp.diagnose().findings)
        yield Figure(f"found: {name} ({RUNS} runs)", hits / RUNS, least=0.9)


def clean() -> Iterator[Figure]:
    every = [p for task in (False, True) for p in islice(problems(REPORTING, 1, task), CLEAN)]
    kinds = [{f.kind for f in p.exp.diagnose().findings} - {"dominant column"} for p in every]
    name = f"clean problems with a finding but 'dominant column' ({len(every)})"
    yield Figure(name, float(np.mean(list(map(bool, kinds)))), most=0.05)


def real() -> Iterator[Figure]:
    dw.Experiment(dw.datasets.shapes()).diagnose()  # so that no import is timed
    leaks, inferred, costs = 0, 0, []
    for table in tables(REPORTED):
        exp = table.experiment()
        costs.append(_cost(exp))
        leaks += exp.diagnose().verdict == "possible leak"
        inferred += bool(exp.setup.data.inferred)
    yield Figure(f"real tables called a possible leak, of {len(costs)}", leaks, most=1, form="d")
    yield Figure("real tables whose split was inferred", inferred, form="d")
    costs += [_cost(dw.Experiment(getattr(dw.datasets, name)())) for name in BUNDLED]
    rest, own = np.array(costs).T
    yield Figure("CPU time that findings add to diagnose(), in all", own.sum() / rest.sum())
    yield Figure(f"the same, on the worst of {len(costs)} tables", max(own / rest), most=0.5)


def _cost(exp: dw.Experiment) -> tuple[float, float]:
    """The CPU time of ``diagnose`` apart from the findings, and that of the findings."""
    find, spent = diagnosis.findings, []

    def timed(*args: object) -> object:
        start = time.process_time()
        found = find(*args)
        spent.append(time.process_time() - start)
        return found

    start = time.process_time()
    with mock.patch.object(diagnosis, "findings", timed):
        exp.diagnose()
    return time.process_time() - start - sum(spent), sum(spent)


def labels(listed: str = REPORTED) -> Iterator[Figure]:
    """Each method ranks the same rows. The top of a ranking is as long as there are flips."""
    top, flagged = np.zeros(2), np.zeros(2)
    flips = rows = count = 0
    for table in tables(listed):
        if not (exp := table.experiment()).classes:
            continue
        flagged += len(exp.suspect_labels().positions), _cleanlab(table, exp)[1]
        spoiled = table._replace(frame=flipped(table.frame, table.target, np.random.default_rng(0)))
        wrong = (spoiled.frame[table.target] != table.frame[table.target]).to_numpy()
        ours = (exp := spoiled.experiment()).suspect_labels().ranking
        k = int(wrong[ours].sum())
        top += [wrong[ranking[:k]].sum() for ranking in (ours, _cleanlab(spoiled, exp)[0])]
        flips, rows, count = flips + k, rows + len(ours), count + 1
    yield Figure(f"flips at the top of cleanlab's ranking ({count} real tables)", top[1] / flips)
    yield Figure("flips at the top of ours", top[0] / flips, least=top[1] / flips)
    yield Figure("rows that cleanlab flags with none flipped", flagged[1] / rows)
    yield Figure("rows that we flag", flagged[0] / rows, most=flagged[1] / rows / 2)


def _cleanlab(table: Real, exp: dw.Experiment) -> tuple[np.ndarray, int]:
    """Its ranking of all but the test rows, from five folds of boosted trees; how many it flags."""
    from cleanlab.filter import find_label_issues
    from cleanlab.rank import get_label_quality_scores
    from sklearn.ensemble import HistGradientBoostingClassifier
    from sklearn.model_selection import cross_val_predict

    rows = np.union1d(exp.split.train, exp.split.validation)
    x = table.frame.drop(columns=table.target).iloc[rows]
    x = x.apply(lambda c: c if pd.api.types.is_numeric_dtype(c) else c.astype("category"))
    y, trees = exp.setup.data.target.y[rows], HistGradientBoostingClassifier(random_state=0)
    p = cross_val_predict(trees, x, y, cv=5, method="predict_proba")
    return rows[np.argsort(get_label_quality_scores(y, p))], find_label_issues(y, p, n_jobs=1).sum()
