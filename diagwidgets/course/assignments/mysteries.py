"""Diagnosis: five mystery models, each with a planted fault or none."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from diagwidgets import wording
from diagwidgets.course.assignments.answers import Answer, choice, reading
from diagwidgets.course.assignments.problem import Problem, until_clear
from diagwidgets.datasets import Dataset
from diagwidgets.experiment.experiment import Experiment
from diagwidgets.widgets.learning_curve_explorer import LearningCurveExplorer

VERDICTS = ("high bias", "high variance", "both", "good fit")
FOR_BIAS = ("polynomial terms", "more features", "lower lambda")
FOR_VARIANCE = ("more examples", "fewer features", "higher lambda")
REMEDIES = {
    "high bias": FOR_BIAS,
    "high variance": FOR_VARIANCE,
    "both": FOR_BIAS + FOR_VARIANCE,
    "good fit": ("nothing",),
}
_PARTS = np.repeat(["train", "validation"], [120, 300])


class _Mystery(NamedTuple):
    data: Dataset
    lam: float
    target: float

    def experiment(self) -> Experiment:
        return Experiment(self.data, split=_PARTS, lam=self.lam, target_error=self.target)


class Mysteries(Problem):
    """Models A to E. Their verdicts are drawn apart, so none can be found by elimination."""

    def draw(self, rng: np.random.Generator) -> dict[str, Answer] | None:
        """See ``Problem.draw``."""
        verdicts = [VERDICTS[i] for i in rng.integers(len(VERDICTS), size=5)]
        if len({*verdicts}) < 3 or not {"high bias", "high variance"} <= {*verdicts}:
            return None
        self._models: dict[str, _Mystery] = {}
        answers = {}
        for letter, verdict in zip("abcde", verdicts, strict=True):
            self._models[letter], error = _clear_mystery(rng, letter, verdict)
            answers[f"error_{letter}"] = reading(
                error, "With the slider at 120 rows, copy the validation error above the curve."
            )
            answers[f"verdict_{letter}"] = choice(
                verdict,
                VERDICTS,
                "At 120 rows, compare training error with the target, then with validation error.",
            )
            answers[f"remedy_{letter}"] = choice(
                REMEDIES[verdict],
                (*REMEDIES["both"], "nothing"),
                "High bias needs a more flexible model; high variance, more rows or a simpler one.",
            )
        return answers

    def experiment(self, model: str) -> Experiment:
        """The Experiment behind model "A", "B", "C", "D" or "E"."""
        if (letter := str(model).lower()) not in self._models:
            raise ValueError(f"The models are 'A' to 'E'; got {model!r}.")
        return self._models[letter].experiment()

    def explorer(self, model: str) -> LearningCurveExplorer:
        """That model's learning curve, with its verdict and its settings hidden."""
        return LearningCurveExplorer(self.experiment(model), answers=False, controls=["size"])


def _clear_mystery(rng: np.random.Generator, letter: str, verdict: str) -> tuple[_Mystery, float]:
    """A model on which the engine and a wide rule of thumb agree, and its validation error."""

    def draw() -> tuple[_Mystery, float] | None:
        mystery = _plant(rng, letter, verdict)
        exp = mystery.experiment()
        fitted = exp.sweep(lam=[mystery.lam])
        train, held = float(fitted.train[0]), float(fitted.validation[0])
        clear = _at_a_glance(train, held, mystery.target) == verdict
        return (mystery, held) if clear and exp.diagnose().verdict == verdict else None

    return until_clear(draw)


def _at_a_glance(train: float, validation: float, target: float) -> str | None:
    """The verdict where nobody could doubt it; else None."""
    close, apart = 0.95 < validation / train < 1.2, validation > 2.5 * train
    if train > 2.5 * target:
        # Beside a far larger gap, the bias would hardly be worth naming.
        both = apart and train - target > validation / 5
        return "high bias" if close else "both" if both else None
    if close and validation <= target:
        return "good fit"
    return "high variance" if apart and train <= target and validation > 2 * target else None


def _plant(rng: np.random.Generator, letter: str, verdict: str) -> _Mystery:
    """Many columns give a linear model variance; a bend that it cannot follow gives it bias."""
    many, bent = verdict in ("high variance", "both"), verdict in ("high bias", "both")
    columns = int(rng.integers(70, 90) if many else rng.integers(3, 6))
    x = rng.uniform(-1, 1, (len(_PARTS), columns)) * 3**0.5
    weights = rng.normal(size=columns)
    noise = 10 ** rng.uniform(0, 1)
    y = x @ weights / np.linalg.norm(weights) * rng.uniform(2, 3) * (2 if many and bent else 1)
    y += bent * rng.uniform(3, 4.5) * (x[:, 0] ** 2 - 1) * (1 if many else 0.6)
    frame = pd.DataFrame(x).add_prefix("x").assign(y=noise * (y + rng.normal(size=len(y))))
    target = float(f"{1.1 * noise**2 / 2:.3g}")  # a little above what the noise allows
    name = f"Model {letter.upper()} (target error {wording.number(target)})"
    data = Dataset(name, frame, "y", "Generated by diagwidgets; not real data.", "data")
    return _Mystery(data, (20.0 if bent else 8.0) if many else 1.0, target)
