"""The remedies beside the verdict: which it predicts will help, and what each really does."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import overload

import numpy as np
import pandas as pd

from diagwidgets import wording
from diagwidgets.diagnostics.remedies.measure import measured, more_examples, ranked
from diagwidgets.diagnostics.remedies.moves import moves
from diagwidgets.diagnostics.remedies.remedy import MORE_EXAMPLES, Remedy
from diagwidgets.diagnostics.verdict.diagnosis import Diagnosis, diagnose
from diagwidgets.diagnostics.verdict.explanation import next_step
from diagwidgets.evaluation.setup import Setup, cached
from diagwidgets.evaluation.squared import for_judging
from diagwidgets.models.tuning import BIAS, VARIANCE, Move


@dataclass(frozen=True, repr=False)
class Remedies(Sequence[Remedy]):
    """The remedies, best first. Index by position or by name.

    Attributes
    ----------
    diagnosis : Diagnosis
        The verdict that they were predicted from.

    Examples
    --------
    >>> remedies = dw.Experiment(dw.datasets.noisy_curve(300)).try_remedies()
    >>> remedies[0].outcome, remedies["more features"].outcome
    ('helps', 'not run')
    """

    diagnosis: Diagnosis
    items: tuple[Remedy, ...]
    aliases: Mapping[str, str] = field(default_factory=dict)  # "lower λ" may be "higher C"
    note: str = ""

    @overload
    def __getitem__(self, key: int | str) -> Remedy: ...
    @overload
    def __getitem__(self, key: slice) -> Sequence[Remedy]: ...
    def __getitem__(self, key: int | str | slice) -> Remedy | Sequence[Remedy]:
        if not isinstance(key, str):
            return self.items[key]
        named = {remedy.name: remedy for remedy in self.items[::-1]}
        classic = key.replace("lambda", "λ").replace("lam", "λ")
        if (name := key if key in named else self.aliases.get(classic, classic)) not in named:
            raise KeyError(f"No remedy {key!r}. {wording.choices(key, named)}")
        return named[name]

    def __len__(self) -> int:
        return len(self.items)

    def bound(self, update: Callable[..., object]) -> "Remedies":
        """The same remedies, each able to apply itself through ``update``."""
        return replace(self, items=tuple(replace(remedy, update=update) for remedy in self.items))

    def to_frame(self) -> pd.DataFrame:
        """One row per remedy.

        Returns
        -------
        DataFrame

        Examples
        --------
        >>> import diagwidgets as dw
        >>> exp = dw.Experiment(dw.datasets.noisy_curve())
        >>> exp.try_remedies().to_frame().columns.tolist()[:4]
        ['remedy', 'fixes', 'predicted', 'outcome']
        """
        names = ["remedy", "fixes", "predicted", "outcome", "change", "low", "high", "detail"]
        rows = [
            (r.name, r.fixes, r.predicted, r.outcome, *(r.change or [np.nan] * 3), r.detail)
            for r in self.items
        ]
        gains = [remedy.gain.value if remedy.gain else np.nan for remedy in self.items]
        return pd.DataFrame(rows, columns=names).assign(gain=gains)

    def __repr__(self) -> str:
        d = self.diagnosis
        lines = [f"{'*' if remedy.predicted else ' '} {remedy}" for remedy in self.items]
        now = f"{d.metric.label} {wording.number(d.validation)}"
        return "\n".join(
            [f"{d.title}; validation {now}. Best first; * = predicted to help.{self.note}", *lines]
        )


@cached(lambda setup: (setup.score_key(), setup.target_error))
def try_remedies(setup: Setup) -> Remedies:
    """Run each move at a few strengths, keep its best, and list the moves by their effect."""
    diagnosis = diagnose(setup)
    if diagnosis.verdict == "possible leak":  # a gain would only show who reads the leak best
        why = "first ignore or confirm the columns that may leak"
        waiting = [*moves(for_judging(setup)), Move(MORE_EXAMPLES, VARIANCE, [])]
        return Remedies(diagnosis, tuple(Remedy(r.name, r.fixes, why) for r in waiting))
    found = ranked([*measured(setup), more_examples(setup)])
    if diagnosis.cause is None:
        diagnosis = replace(diagnosis, advice=next_step(found, every=True))
    faults = (BIAS, VARIANCE) if diagnosis.verdict == "both" else [diagnosis.verdict]
    marked = (replace(r, predicted=r.fixes in faults and not diagnosis.no_signal) for r in found)
    return Remedies(diagnosis, tuple(marked), setup.model.lam_remedies, setup.refit_note)
