"""The spam project: a quick model, its mistakes, three ideas, and one look at the test rows."""

from dataclasses import replace
from typing import Any

import numpy as np

from diagwidgets import datasets
from diagwidgets.course.assignments.answers import Answer, choice, number, reading
from diagwidgets.course.assignments.problem import Problem
from diagwidgets.diagnostics.final_score import Evaluation
from diagwidgets.experiment.experiment import Experiment
from diagwidgets.widgets.error_table import ErrorAnalysisTable

KINDS = ("pharma", "replica", "password stealing", "other")
IDEAS = ("stem", "unmask", "headers")
LEAD = 4  # mistakes by which the commonest kind must beat the next
_PARTS = np.repeat(["train", "validation", "test"], [500, 400, 400])
_POOL, _MOST_MISSES = 3500, 45


class Spam(Problem):
    """A mailbox with its own mix of spam, and headers that may or may not be telling."""

    def draw(self, rng: np.random.Generator) -> dict[str, Answer] | None:
        """See ``Problem.draw``."""
        self._mail = _mailbox(rng, str(rng.choice(KINDS)))
        p = self.experiment().predictions()
        kinds = self._mail.frame["kind"].to_numpy()[p.positions][p.wrong]
        missed = {kind: int((kinds == kind).sum()) for kind in KINDS}
        worst, second = sorted(KINDS, key=missed.__getitem__, reverse=True)[:2]
        if missed[worst] < missed[second] + LEAD:
            return None
        first, rows = len(kinds), len(p)
        tried = {idea: self.mistakes(**dict[str, Any]({idea: True})) for idea in IDEAS}
        everything = {"stem": True, "unmask": True, "headers": True}
        designs = [everything | {"lam": lam} for lam in (0.1, 1.0)]
        fewest, design = min(((self.mistakes(**d), d) for d in designs), key=lambda pair: pair[0])
        # Counts of rare mistakes vary by about their square root.
        self.goal = fewest + round(fewest**0.5)
        if self.goal >= first - LEAD:
            return None

        cell = "Filter the table: a missed spam has actual = 1, and a false alarm actual = 0."
        return {
            "missed": reading(sum(missed.values()), cell, whole=True),
            "false_alarms": reading(first - sum(missed.values()), cell, whole=True),
            "worst_kind": choice(worst, KINDS, "Filter by each kind in turn, and count the rows."),
            "error_left": reading(
                (first - missed[worst]) / rows,
                "Take that kind's mistakes from all the mistakes, and divide by all the rows.",
                most=1,
            ),
            **{
                f"with_{idea}": reading(count, f"Turn on only {idea}.", whole=True)
                for idea, count in tried.items()
            },
            "best_idea": choice(
                sorted(
                    (i for i in IDEAS if tried[i] <= min(tried.values()) + 2), key=tried.__getitem__
                ),
                IDEAS,
                "Judge each idea by one number: its mistakes on the validation rows.",
            ),
            "design": Answer(
                _design,
                lambda _: design,
                lambda value, _: self.mistakes(**value) <= self.goal,
                "Combine the ideas, then try λ in steps of about 3, until you meet your goal.",
            ),
            "design_mistakes": reading(
                lambda given: self.mistakes(**given["design"]),
                "Count your design's mistakes on the validation rows.",
                whole=True,
            ),
            "reported_error": reading(
                lambda given: self.evaluate(given["design"]).value,
                "Report the error on rows that chose nothing.",
                most=1,
            ),
        }

    def experiment(
        self, *, stem: bool = False, unmask: bool = False, headers: bool = False, lam: float = 1.0
    ) -> Experiment:
        """Logistic regression on the words of the subject and the body, with any of the ideas."""
        mail = self._mail if headers else self._mail.only("subject", "body")
        return Experiment(
            mail, split=_PARTS, metric="misclassification", stem=stem, unmask=unmask, lam=lam
        )

    def mistakes(self, **design: Any) -> int:
        """How many validation messages this design gets wrong. It takes ``experiment``'s words."""
        return int(self.experiment(**design).predictions().wrong.sum())

    def table(self) -> ErrorAnalysisTable:
        """The first model's mistakes, with no slices found for you."""
        hidden = {"code": "hidden", "sample": "hidden"}
        return ErrorAnalysisTable(self.experiment(), answers=False, controls=hidden)

    def evaluate(self, design: dict[str, Any]) -> Evaluation:
        """This design's error on the test rows."""
        return self.experiment(**self._tidied({"design": design})["design"]).evaluate()

    def __repr__(self) -> str:
        return f"{super().__repr__()}\nYour goal is at most {self.goal} validation mistakes."


def _mailbox(rng: np.random.Generator, worst: str) -> datasets.Dataset:
    """Messages on which the first model misses more of one kind than of any other."""
    pool = datasets.emails(_POOL, seed=int(rng.integers(2**31)))
    frame = pool.frame.copy()
    headers = [name for name in frame if name.startswith("hdr_")]
    mixed = np.flatnonzero(rng.random(_POOL) < rng.uniform(0, 0.6))
    frame.loc[mixed, headers] = frame.loc[rng.permutation(mixed), headers].to_numpy()

    # Thinning the other kinds' misses leaves the training rows, and so the model, as they were.
    train = int((_PARTS == "train").sum())
    split = np.repeat(["train", "validation"], [train, _POOL - train])
    p = Experiment(pool.only("subject", "body"), split=split).predictions()
    kinds = frame["kind"].to_numpy()[p.positions]
    misses = {kind: p.positions[p.wrong & (kinds == kind)] for kind in KINDS}
    kept = {kind: rows[: len(misses[worst]) // 3] for kind, rows in misses.items()}
    kept[worst] = misses[worst][:_MOST_MISSES]
    hard = np.concatenate(list(kept.values()))
    rest = np.setdiff1d(p.positions, np.concatenate(list(misses.values())))
    held = rng.permutation(np.append(hard, rest[: len(_PARTS) - train - len(hard)]))
    frame = frame.iloc[np.append(np.arange(train), held)].reset_index(drop=True)
    return replace(pool, name="Your mailbox", frame=frame, code="mailbox")


def _design(value: Any) -> dict[str, Any]:
    """The form of a design: keywords for ``Spam.experiment``."""
    if not isinstance(value, dict) or not value.keys() <= {*IDEAS, "lam"}:
        raise ValueError('a dict with the keys "stem", "unmask", "headers" and "lam"')
    if not all(isinstance(value.get(idea, False), bool) for idea in IDEAS):
        raise ValueError('a dict with True or False for "stem", "unmask" and "headers"')
    try:
        return value | {"lam": number(value.get("lam", 1.0))}
    except ValueError:
        raise ValueError('a dict whose "lam" is a number, 0 or more') from None
