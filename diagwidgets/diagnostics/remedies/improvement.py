"""The path that ``improve`` took."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from diagwidgets import wording
from diagwidgets.diagnostics.findings.finding import Finding
from diagwidgets.diagnostics.remedies.remedy import Remedy
from diagwidgets.evaluation.metrics import Metric


@dataclass(frozen=True, repr=False)
class Improvement(Sequence[Remedy]):
    """The remedies that ``improve`` applied, in order.

    Attributes
    ----------
    before : float
        The validation metric at the start.
    after : float
        The same at the end. The remedies were chosen on those rows, so it flatters a little:
        ``evaluate()`` gives the honest figure.
    stopped_by : Finding or None
        The possible leak that it stopped at, if it did.

    Examples
    --------
    >>> steps = dw.Experiment(dw.datasets.noisy_curve(300)).improve()
    >>> steps.after < steps.before / 2
    True
    """

    metric: Metric
    before: float
    items: tuple[Remedy, ...]
    stopped_by: Finding | None = None

    def __getitem__(self, key: Any) -> Any:
        return self.items[key]

    def __len__(self) -> int:
        return len(self.items)

    @property
    def after(self) -> float:
        """The validation metric at the end."""
        return self.before + sum(remedy.change.value for remedy in self.items if remedy.change)

    def to_frame(self) -> pd.DataFrame:
        """One row per step: what was done, its gain, and the validation metric after it.

        Returns
        -------
        DataFrame

        Examples
        --------
        >>> import diagwidgets as dw
        >>> exp = dw.Experiment(dw.datasets.noisy_curve())
        >>> exp.improve().to_frame().columns.tolist()
        ['remedy', 'detail', 'outcome', 'gain', 'change', 'validation']
        """
        rows = [(r.name, r.detail, r.outcome, r.gain.value, r.change.value) for r in self]  # type: ignore[union-attr]
        frame = pd.DataFrame(rows, columns=["remedy", "detail", "outcome", "gain", "change"])
        return frame.assign(validation=self.before + frame["change"].cumsum())

    def __repr__(self) -> str:
        before, after = wording.number(self.before), wording.number(self.after)
        lines = [f"{i}. {remedy.sentence}" for i, remedy in enumerate(self.items, 1)]
        if self.stopped_by is not None:
            return "\n".join([*lines, f"Stopped. {self.stopped_by}"])
        if not self.items:
            return f"No remedy helps; validation {self.metric.label} stays at {before}."
        end = (
            f"Validation {self.metric.label} went from {before} to {after}; no other remedy helps."
        )
        return "\n".join([*lines, end])
