"""One change to try, and what it was measured to do."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from diagwidgets import wording
from diagwidgets.arrays import Floats
from diagwidgets.evaluation.intervals import Estimate

MORE_EXAMPLES = "more examples"
HELPS, LIKELY = "helps", "likely to help"


@dataclass(frozen=True, repr=False)
class Remedy:
    """One change, and its effect on the validation metric.

    Attributes
    ----------
    name : str
        Such as "higher λ" or "boosted trees".
    fixes : str
        "high bias" or "high variance".
    detail : str
        What was tried, or why nothing could be.
    predicted : bool
        Whether the verdict says that it should help.
    change : Estimate or None
        The new metric minus the old, with a 95% interval (a 90% forecast, for more examples);
        None if it could not be run, or changes no prediction.
    gain : Estimate or None
        The same as the share of the error that it removes. For a metric where higher is better,
        the error is the distance from a perfect score.
    outcome : str
        "helps", "likely to help", "within noise", "no effect", "hurts", "unstable" or "not run".
    settings : mapping
        What ``apply`` passes to ``update``.

    Examples
    --------
    >>> exp = dw.Experiment(dw.datasets.noisy_curve(300))
    >>> remedy = exp.try_remedies()["bends"]
    >>> remedy.outcome
    'helps'
    >>> remedy.apply()
    >>> exp.model.knots
    3
    """

    name: str
    fixes: str
    detail: str
    predicted: bool = False
    change: Estimate | None = None
    gain: Estimate | None = None
    outcome: str = "not run"
    settings: Mapping[str, Any] = field(default_factory=dict)
    action: str = ""  # the change as the start of a sentence
    errors: Floats | None = field(default=None, compare=False)  # of each validation row, after it
    update: Callable[..., object] | None = field(default=None, compare=False)

    @property
    def promising(self) -> bool:
        """Whether it helps, or is likely to."""
        return self.outcome in (HELPS, LIKELY)

    def apply(self) -> None:
        """Make this change to the Experiment that it came from."""
        if self.name == MORE_EXAMPLES:
            raise ValueError("Only you can get more examples: make a new Experiment with them.")
        if not self.settings or self.update is None:
            raise ValueError(f"There is nothing to apply for {self.name}: {self.detail}.")
        self.update(**self.settings)

    @property
    def sentence(self) -> str:
        """A promising remedy and its gain, as in "Using boosted trees cuts the error by 28%."."""
        assert self.gain is not None
        verb = "should cut" if not self.settings else "cuts" if self.outcome == HELPS else "may cut"
        return f"{self.action} {verb} the error by {wording.percent(self.gain.value)}."

    @property
    def effect(self) -> str:
        """The change in the error as percentages, with its interval; "" if it was not run."""
        if self.gain is None:
            return ""
        value, high, low = (wording.change(-share) for share in self.gain)
        return f"{value} ({low} to {high})"

    def __repr__(self) -> str:
        effect = f", error {self.effect}" * (self.gain is not None)
        return f"{self.name} ({self.detail}): {self.outcome}{effect}"
