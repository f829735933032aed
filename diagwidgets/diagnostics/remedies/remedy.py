"""The classic next moves: which the verdict predicts will help, and what each really does."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, overload

import numpy as np
import pandas as pd

from diagwidgets import wording
from diagwidgets.data.errors import DataError
from diagwidgets.diagnostics.curves.learning_curve import learning_curve
from diagwidgets.diagnostics.remedies.moves import moves
from diagwidgets.diagnostics.verdict.diagnosis import Diagnosis, diagnose
from diagwidgets.evaluation.fit import scored, validation_errors
from diagwidgets.evaluation.intervals import Estimate, mean_interval
from diagwidgets.evaluation.matrices import check
from diagwidgets.evaluation.setup import Setup, cached
from diagwidgets.models import FitError
from diagwidgets.models.tuning import Move
from diagwidgets.progress import steps

MORE_EXAMPLES = "more examples"
SLIGHT = 0.01  # of the validation error: a smaller change is no help and no harm, however sure
LIKELY = 0.05  # of the validation error: a forecast of this much gain seldom turns out a loss


@dataclass(frozen=True, repr=False)
class Remedy:
    """One move, and its effect on the validation metric.

    Attributes
    ----------
    fixes : "high bias" or "high variance".
    predicted : whether the verdict says that it should help.
    change : the new metric minus the old, with a 95% interval (a 90% forecast, for more
        examples); None if the move could not be run, or changes no prediction.
    settings : what ``apply`` passes to ``update``.
    detail : what was tried, or why nothing could be.
    outcome : "helps", "hurts", "within noise", "no effect" (under 1% either way) or "not run".
        More examples are "likely to help" where the forecast is a gain of 5% or more, but its
        interval reaches 0.
    """

    name: str
    fixes: str
    predicted: bool
    detail: str
    change: Estimate | None = None
    outcome: str = "not run"
    settings: Mapping[str, Any] = field(default_factory=dict)
    update: Callable[..., object] | None = field(default=None, compare=False)

    def apply(self) -> None:
        """Make this change to the Experiment that it came from."""
        if self.name == MORE_EXAMPLES:
            raise ValueError("Only you can get more examples: make a new Experiment with them.")
        if not self.settings or self.update is None:
            raise ValueError(f"There is nothing to apply for {self.name}: {self.detail}.")
        self.update(**self.settings)

    def __repr__(self) -> str:
        effect = "" if self.change is None else f", change {self.change}"
        return f"{self.name} ({self.detail}): {self.outcome}{effect}"


@dataclass(frozen=True, repr=False)
class Remedies(Sequence[Remedy]):
    """The remedies, best first. Index by position or by name."""

    diagnosis: Diagnosis
    items: tuple[Remedy, ...]

    @overload
    def __getitem__(self, key: int | str) -> Remedy: ...
    @overload
    def __getitem__(self, key: slice) -> Sequence[Remedy]: ...
    def __getitem__(self, key: int | str | slice) -> Remedy | Sequence[Remedy]:
        if not isinstance(key, str):
            return self.items[key]
        named = {remedy.name: remedy for remedy in self.items}
        if (name := key.replace("lambda", "λ").replace("lam", "λ")) not in named:
            raise KeyError(f"No remedy {key!r}. {wording.choices(key, named)}")
        return named[name]

    def __len__(self) -> int:
        return len(self.items)

    def bound(self, update: Callable[..., object]) -> "Remedies":
        """The same remedies, each able to apply itself through ``update``."""
        return replace(self, items=tuple(replace(remedy, update=update) for remedy in self.items))

    def to_frame(self) -> pd.DataFrame:
        """One row per remedy."""
        names = ["remedy", "fixes", "predicted", "outcome", "change", "low", "high", "detail"]
        rows = [
            (r.name, r.fixes, r.predicted, r.outcome, *(r.change or [np.nan] * 3), r.detail)
            for r in self.items
        ]
        return pd.DataFrame(rows, columns=names)

    def __repr__(self) -> str:
        d = self.diagnosis
        lines = [f"{'*' if remedy.predicted else ' '} {remedy}" for remedy in self.items]
        now = f"{d.metric.label} {wording.number(d.validation)}"
        return "\n".join(
            [f"{d.title}; validation {now}. Best first; * = predicted to help.", *lines]
        )


@cached(lambda setup: (setup.score_key(), setup.target_error))
def try_remedies(setup: Setup) -> Remedies:
    """Run each move at a few strengths, keep its best, and list the moves by their effect."""
    diagnosis = diagnose(setup)
    found = [_more_examples(setup)]
    found += [_run(setup, move) for move in steps(list(moves(setup)), "Trying remedies")]
    sign = -1 if setup.metric.higher_is_better else 1
    found.sort(key=lambda r: np.inf if r.change is None else sign * r.change.value)
    faults = ("high bias", "high variance") if diagnosis.verdict == "both" else [diagnosis.verdict]
    marked = (replace(r, predicted=r.fixes in faults and not diagnosis.no_signal) for r in found)
    return Remedies(diagnosis, tuple(marked))


def _more_examples(setup: Setup) -> Remedy:
    curve = learning_curve(setup)
    rows = int(curve.sizes[-1])
    now, twice = curve.forecaster.band(np.array([rows, 2.0 * rows])).T
    remedy = Remedy(MORE_EXAMPLES, "high variance", False, f"forecast for {2 * rows:,} rows")
    if np.isnan(twice).any():
        return replace(remedy, detail="the learning curve is undefined")
    remedy = _measured(setup, remedy, Estimate(*(twice - now[0]).tolist()))
    likely = remedy.outcome == "within noise" and twice[0] < (1 - LIKELY) * now[0]
    return replace(remedy, outcome="likely to help") if likely else remedy


def _run(setup: Setup, move: Move) -> Remedy:
    before, excuse, tried = validation_errors(setup), move.excuse, []
    scores = scored(setup).scores
    for settings in steps(move.options, "Trying remedies"):
        try:
            check(changed := setup.changed(**settings))
            worse = validation_errors(changed) - before
        except (DataError, FitError) as error:
            excuse = str(error).rstrip(".")
            continue
        if np.abs(scored(changed).scores - scores).max() <= 1e-9 * np.ptp(scores):
            excuse = f"{_describe(setup, settings)} changes no prediction"
        elif np.isnan(worse.mean()):
            excuse = f"{setup.metric.label} is undefined on the validation rows"
        else:
            tried.append((worse, settings))
    if not tried:
        return Remedy(move.name, move.fixes, False, excuse)
    worse, settings = min(tried, key=lambda pair: pair[0].mean())
    remedy = Remedy(move.name, move.fixes, False, _describe(setup, settings), settings=settings)
    # The best of several looks better than it is, so its interval is wider (Bonferroni).
    return _measured(setup, remedy, mean_interval(worse, 1 - 0.05 / len(tried)))


def _measured(setup: Setup, remedy: Remedy, worse: Estimate) -> Remedy:
    """Record a change in shortfall as an outcome, and as a change in the metric."""
    slight = SLIGHT * abs(validation_errors(setup).mean())
    if abs(worse.value) <= slight and (worse.high < 0 or worse.low > 0 or worse.low >= -slight):
        outcome = "no effect"
    else:
        outcome = "helps" if worse.high < 0 else "hurts" if worse.low > 0 else "within noise"
    if setup.metric.higher_is_better:
        worse = Estimate(-worse.value, -worse.high, -worse.low)
    return replace(remedy, change=worse, outcome=outcome)


def _describe(setup: Setup, settings: Mapping[str, Any]) -> str:
    if "columns" in settings:
        added = [name for name in settings["columns"] if name not in setup.columns]
        return (
            f"add {wording.listing(added, 3)}"
            if added
            else f"keep {wording.listing(settings['columns'], 3)}"
        )
    return setup.model.describe(settings)
