"""Does the top remedy lower the error on fresh rows, where any remedy does?"""

from collections.abc import Iterator
from itertools import islice

import numpy as np
import pandas as pd

import diagwidgets as dw
from benchmarks.calibration.figures import Figure
from benchmarks.calibration.planted import REPORTING, Families, Planted, problems

EACH = 150  # problems, for regression and again for classification
MATERIAL = 0.02


def with_twice_the_rows(problem: Planted) -> dw.Experiment:
    exp, rng = problem.exp, np.random.default_rng([5, problem.exp.setup.seed])
    more = problem.source.features(len(exp.split.train), rng)
    x = pd.concat([problem.x, more], ignore_index=True)
    y = np.append(problem.y, problem.source.labels(more, rng))
    split = np.full(len(x), "train", dtype=object)
    split[exp.split.validation], split[exp.split.test] = "validation", "test"
    return dw.Experiment(x, y, model=exp.model, split=split, seed=exp.setup.seed)


def gains(problem: Planted) -> pd.DataFrame:
    """Each remedy that ran, in the order listed, with the share of fresh error that it removes."""
    exp, found = problem.exp, []
    model, before = exp.model, problem.fresh_error(exp)
    for remedy in exp.try_remedies():
        if remedy.name == "more examples":
            after = problem.fresh_error(with_twice_the_rows(problem))
        elif remedy.change is None:
            continue
        else:
            remedy.apply()
            after = problem.fresh_error(exp)
            exp.update(model=model, columns=None)
        found.append((remedy.name, remedy.outcome, 1 - after / before))
    return pd.DataFrame(found, columns=["name", "outcome", "gain"])


def run(families: Families = REPORTING, seed: int = 2027) -> Iterator[Figure]:
    every = [gains(p) for c in (False, True) for p in islice(problems(families, seed, c), EACH)]

    def top_helps(name: str, lists: list[pd.DataFrame], gain: float, **target: float) -> Figure:
        tops = [found.gain.iloc[0] > 0 for found in lists if found.gain.max() > gain]
        return Figure(f"{name} ({len(tops)} problems)", np.mean(tops), **target)

    settings = [found[found.name != "more examples"] for found in every]
    yield top_helps("top remedy helps, where any does at all", every, 0, least=0.9)
    yield top_helps(f"where any gains over {MATERIAL:.0%}", every, MATERIAL)
    yield top_helps("leaving out more examples, where any does at all", settings, 0, least=0.9)
    yield top_helps(f"leaving it out, where any gains over {MATERIAL:.0%}", settings, MATERIAL)
    said = pd.concat(every, ignore_index=True)
    more = said.name == "more examples"
    for name, rows, outcome in (
        ("settings", ~more, "helps"),
        ("'more examples'", more, "helps"),
        ("'more examples'", more, "likely to help"),
    ):
        gain = said.gain[rows & (said.outcome == outcome)]
        yield Figure(f"of {len(gain)} {name} marked {outcome!r}, those that do", (gain > 0).mean())
