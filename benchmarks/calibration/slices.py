"""Are planted slices found, and nothing else?"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

import diagwidgets as dw
from benchmarks.calibration.figures import Figure
from benchmarks.calibration.real import real_sets

ROWS = 4000
RUNS = 200
WORDS = ("invoice", "meeting", "password", "holiday", "urgent", "receipt", "lunch", "report")


def table(rng: np.random.Generator) -> pd.DataFrame:
    """Numbers, categories, gaps and text, as in a table of loans."""
    frame = pd.DataFrame(rng.normal(size=(ROWS, 8))).add_prefix("x")
    said = rng.random((ROWS, len(WORDS))) < 0.06
    return frame.assign(
        income=rng.lognormal(11, 0.5, ROWS).round(),
        age=np.where(rng.random(ROWS) < 0.06, np.nan, rng.integers(18, 80, ROWS)),
        term=rng.choice(["36 months", "60 months"], ROWS, p=[0.7, 0.3]),
        region=rng.choice(list("abcdefghijklmnop"), ROWS),
        note=[
            f"please see the note about {' '.join(np.compress(row, WORDS))} from desk {i}"
            for i, row in enumerate(said)
        ],
    )


def planted(frame: pd.DataFrame, kind: int) -> np.ndarray:
    """Five kinds of slice, each of 5% to 7% of the rows."""
    long = frame.term == "60 months"
    return [
        frame.x0 >= frame.x0.quantile(0.95),
        frame.age.isna(),
        frame.region == "c",
        frame.note.str.contains("password"),
        long & (frame.income <= frame.income[long].nsmallest(ROWS // 20).max()),
    ][kind].to_numpy()


def predictions(
    frame: pd.DataFrame, error: np.ndarray, classify: bool, rng: np.random.Generator, **keywords
) -> dw.Predictions:
    """``error`` is each row's chance of a mistake, or its expected squared residual."""
    if not classify:
        y = rng.normal(size=len(frame))
        return dw.Predictions(y, rng.normal(y, np.sqrt(error)), frame, **keywords)
    y = rng.integers(2, size=len(frame))
    return dw.Predictions(y, 0.1 + 0.8 * (y ^ (rng.random(len(y)) < error)), frame, **keywords)


def comes_first(run: int, classify: bool, base: float) -> bool:
    """Whether the first slice shares more than half of its union with the planted one."""
    rng = np.random.default_rng([11, classify, run])
    inside = planted(frame := table(rng), run % 5)
    found = predictions(frame, np.where(inside, 4 * base, base), classify, rng).slices()
    shared = inside[found[0].positions].sum() if found else 0
    return bool(found) and shared > (inside.sum() + len(found[0].positions) - shared) / 2


def shuffled() -> Iterator[bool]:
    """Real rows and real errors, dealt to each other at random."""
    for real in real_sets():
        p, rng = real.experiment().predictions(), np.random.default_rng(12)
        for _ in range(40):
            if p.task == "regression":
                order = rng.permutation(len(p))
                y, scores = p.y_true[order], p.scores[order]
            else:
                y = (p.y_true == p.y_true[0]).astype(int)
                scores = 0.1 + 0.8 * (y ^ rng.permutation(p.wrong))
            task = "regression" if p.task == "regression" else "binary"
            yield bool(dw.Predictions(y, scores, p.rows, task=task).slices())


def by_chance(run: int, grouped: bool) -> bool:
    """With groups, ten rows share their features and their proneness to error."""
    rng = np.random.default_rng([13, grouped, run])
    groups = np.arange(ROWS) // (10 if grouped else 1)
    frame, error = table(rng).iloc[groups], rng.beta(0.3, 2.7, ROWS)[groups]
    error = error if grouped else np.full(ROWS, 0.1)
    return bool(
        predictions(frame, error, run % 2, rng, groups=groups if grouped else None).slices()
    )


def run() -> Iterator[Figure]:
    found = list(shuffled())
    yield Figure(f"any slice, of {len(found)} shuffles on real sets", np.mean(found), most=0.05)
    for grouped, what in ((False, "random errors"), (True, "errors that cluster in groups")):
        share = np.mean([by_chance(i, grouped) for i in range(RUNS)])
        yield Figure(f"any slice, of {RUNS} runs with {what}", share, most=0.05)
    for classify, base, what in (
        (True, 0.1, "base error 10%"),
        (True, 0.05, "base error 5%"),
        (False, 1.0, "regression"),
    ):
        share = np.mean([comes_first(i, classify, base) for i in range(RUNS)])
        yield Figure(f"planted slice first, of {RUNS} runs: {what}", share, least=0.9)
