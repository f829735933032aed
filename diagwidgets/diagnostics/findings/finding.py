"""One thing that is wrong with the data, or with how the model meets it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from diagwidgets import wording

LEAK, OUTLIER, DRIFT = "leak", "outlier", "drift"
CALIBRATION, LABELS, DOMINANT = "calibration", "labels", "dominant column"
TITLES = {  # worst first
    LEAK: "Possible leak",
    OUTLIER: "Outlier",
    DRIFT: "Data mismatch",
    CALIBRATION: "Probabilities are off",
    LABELS: "Suspect labels",
    DOMINANT: "One column dominates",
}


@dataclass(frozen=True, repr=False)
class Finding:
    """A fault or a doubt, with its measured effect. It reads as a sentence.

    Attributes
    ----------
    kind : str
        "leak", "outlier", "drift", "calibration", "labels" or "dominant column".
    text : str
        What was found.
    advice : str
        What to do about it.
    columns : tuple
        The columns that it is about, as you named them; the target can be one.
    positions : tuple of int
        The rows that it is about, by position in the data as given.
    error : float
        The validation metric as things stand.
    error_without : float
        The same without those columns or rows, or after recalibrating. For drift, it is the metric
        on held-out training rows. NaN for labels.
    fixes : mapping
        The label of each one-step answer, and what it passes to ``update``.

    Examples
    --------
    >>> frame = dw.datasets.auto_mpg().frame
    >>> exp = dw.Experiment(frame.assign(litres=235 / frame.mpg), "mpg")
    >>> finding = exp.diagnose().findings[0]
    >>> finding.kind, finding.columns
    ('leak', ('litres',))
    >>> exp.update(ignore=finding.columns)
    >>> exp.diagnose().findings
    ()
    """

    kind: str
    text: str
    advice: str
    columns: tuple[Any, ...] = ()
    positions: tuple[int, ...] = ()
    error: float = float("nan")
    error_without: float = float("nan")
    fixes: Mapping[str, Mapping[str, Any]] = field(default_factory=dict, hash=False)
    question: str = ""  # what only the user knows, which the fixes answer
    decisive: bool = False  # it explains the error, so bias and variance cannot be judged

    @property
    def title(self) -> str:
        """The kind as a heading."""
        return TITLES[self.kind]

    def __repr__(self) -> str:
        return f"{self.title}. {self.text} {self.advice}"


def named(columns: tuple[Any, ...]) -> str:
    """As in "'a', 'b' and 'c'"."""
    if not 2 <= len(columns) <= 5:
        return wording.listing(columns)
    return f"{wording.listing(columns[:-1])} and {wording.listing(columns[-1:])}"
