"""Does following the advice reach a model as good as a tuned LightGBM, on real tables?

The score is the geometric mean, over tables and two seeds, of our test error after ``improve()``
over LightGBM's, each ratio held between 1/2 and 2. Both are fitted on the training rows alone.
"""

from collections.abc import Iterator
from time import process_time

import numpy as np
import pandas as pd

from benchmarks.calibration.advice_tables import REPORTED, drawn, peer_errors, tables
from benchmarks.calibration.figures import Figure
from benchmarks.calibration.real import Real

SEEDS = (0, 1)


def trial(real: Real, seed: int) -> dict[str, object]:
    exp = real.experiment(seed=seed)
    peer_validation, peer_test = peer_errors(real, exp)
    began = process_time()
    steps = exp.improve()
    seconds, start = process_time() - began, real.experiment(seed=seed)
    remedies, end = start.try_remedies(), exp.diagnose()
    said = remedies.diagnosis
    helped = any(remedy.outcome == "helps" and remedy.settings for remedy in remedies)
    behind = [d.verdict == "good fit" and d.validation > 1.2 * peer_validation for d in (said, end)]
    return {
        "name": real.name,
        "ratio": exp.evaluate().value / peer_test,
        "start": start.evaluate().value / peer_test,
        "steps": len(steps),
        "seconds": seconds,
        "high_bias": said.verdict in ("high bias", "both"),
        "stranded": said.verdict in ("high bias", "both") and not helped,
        "flattered": any(behind),
    }


def score(ratios: pd.Series) -> float:
    return float(np.exp(np.log(ratios.clip(0.5, 2)).mean()))


def run() -> Iterator[Figure]:
    import sklearn.ensemble  # noqa: F401  (so that no run is charged for the import)

    found = pd.DataFrame([trial(real, seed) for real in tables(REPORTED) for seed in SEEDS])
    runs, bias = len(found), found.high_bias.sum()
    yield Figure(
        "test error of the default model, over tuned LightGBM's", score(found.start), form=".3f"
    )
    yield Figure("the same after improve()", score(found.ratio), most=0.97, form=".3f")
    yield Figure(f"runs over 25% behind, of {runs}", (found.ratio > 1.25).sum(), most=1, form="d")
    label = f"'high bias' with no remedy that helps, of {bias}"
    yield Figure(label, found.stranded.sum(), most=0, form="d")
    label = "'good fit' over 20% behind LightGBM on the validation rows"
    yield Figure(label, found.flattered.sum(), most=1, form="d")
    yield Figure("median CPU seconds of improve()", found.seconds.median(), most=2, form=".2f")
    yield Figure("the most", found.seconds.max(), form=".2f")
    yield Figure("median steps", found.steps.median(), form=".1f")
    for name, rows in found.groupby("name", sort=False):
        yield Figure(f"ratio on {name}", score(rows.ratio), form=".2f")
    unseen = pd.DataFrame([trial(real, seed) for real in drawn(24) for seed in SEEDS])
    yield Figure("on 24 drawn tables: the default model", score(unseen.start), form=".3f")
    yield Figure("the same after improve()", score(unseen.ratio), form=".3f")
    yield Figure(f"runs over 25% behind, of {len(unseen)}", (unseen.ratio > 1.25).sum(), form="d")
    yield Figure("'high bias' with no remedy that helps", unseen.stranded.sum(), form="d")
    yield Figure("'good fit' over 20% behind", unseen.flattered.sum(), form="d")
