"""The settings that were tried, in order, as one immutable value."""

import math
from collections.abc import Hashable
from dataclasses import dataclass, replace

import pandas as pd

from diagwidgets import wording
from diagwidgets.evaluation.fit import validation_error
from diagwidgets.evaluation.intervals import Estimate
from diagwidgets.evaluation.setup import Setup


@dataclass(frozen=True, repr=False)
class Step:
    """One setting that was tried.

    Attributes
    ----------
    setup : Setup
        Everything that decided its answers.
    threshold : float
        The last threshold that was used with it.
    change : str
        How it differs from the step that it was made from.
    reason : str
        Why it was taken, such as a remedy's name; empty if no reason was given.
    gain : Estimate or None
        The share of the validation error that it removed, if that was measured beforehand.
    """

    setup: Setup
    threshold: float
    change: str
    reason: str = ""
    gain: Estimate | None = None

    def __repr__(self) -> str:
        text = f"{self.reason}: {self.change}" if self.reason else self.change
        return text if self.gain is None else f"{text}, error {wording.change(-self.gain.value)}"


@dataclass(frozen=True)
class History:
    """Steps are only recorded here; each is scored when the history is looked at."""

    steps: tuple[Step, ...]
    current: int = 0
    replaced: Step | None = None  # the step that the last change of model left behind
    drag: Hashable = None  # names the drag of a slider that made the latest change, if one did
    before_drag: "History | None" = None

    @classmethod
    def starting_at(cls, setup: Setup) -> "History":
        """A history of one step."""
        return cls((Step(setup, setup.default_threshold, f"Start: {setup.model!r}"),))

    @property
    def now(self) -> Step:
        """The step in force."""
        return self.steps[self.current]

    def after(
        self,
        setup: Setup,
        threshold: float,
        reason: str = "",
        gain: Estimate | None = None,
        drag: Hashable = None,
    ) -> "History":
        """The history once these are in force. All the stops along one drag make one step."""
        if setup.score_key() == self.now.setup.score_key():
            return self._amended(setup, threshold)
        continued = drag is not None and drag == self.drag
        base = self.before_drag if continued and self.before_drag else self._between_drags()
        if setup.score_key() == base.now.setup.score_key():  # dragged back to where it began
            made = base._amended(setup, threshold)
        else:
            step = Step(setup, threshold, difference(base.now.setup, setup), reason, gain)
            made = replace(base, steps=(*base.steps, step))._moved_to(len(base.steps))
        return made if drag is None else replace(made, drag=drag, before_drag=base)

    def back_at(self, index: int) -> "History":
        """The history with an earlier step in force. The target error stays, if its metric does."""
        if not -len(self.steps) <= index < len(self.steps):
            raise IndexError(f"The steps are numbered 0 to {len(self.steps) - 1}; got {index}.")
        made = self._between_drags()._moved_to(index % len(self.steps))
        left, setup = self.now.setup, made.now.setup
        if setup.metric == left.metric:
            setup = replace(setup, target_error=left.target_error)
        return made._amended(setup, made.now.threshold)

    def to_frame(self) -> pd.DataFrame:
        """A row for each step, with its validation score; for two classes, also its threshold."""
        frame = pd.DataFrame(
            [
                (s.change, s.setup.metric.name, validation_error(s.setup), s.threshold, s.reason)
                for s in self.steps
            ],
            columns=["change", "metric", "validation", "threshold", "reason"],
        ).assign(gain=[step.gain.value if step.gain else math.nan for step in self.steps])
        binary = self.now.setup.data.target.task == "binary"
        return frame if binary else frame.drop(columns="threshold")

    def _amended(self, setup: Setup, threshold: float) -> "History":
        """A new threshold or target error belongs to the step in force, and makes no new one."""
        steps = list(self.steps)
        steps[self.current] = replace(self.now, setup=setup, threshold=threshold)
        return replace(self, steps=tuple(steps))

    def _moved_to(self, index: int) -> "History":
        refitted = self.steps[index].setup.fit_key() != self.now.setup.fit_key()
        return replace(self, current=index, replaced=self.now if refitted else self.replaced)

    def _between_drags(self) -> "History":
        return replace(self, drag=None, before_drag=None)


def difference(old: Setup, new: Setup) -> str:
    """The settings that differ, in words."""
    before, after = old.settings(), new.settings()
    before["metric"], after["metric"] = old.metric.name, new.metric.name
    names = [
        name
        for name in after
        if name in before
        and name not in ("model", "target_error", "columns")
        and repr(before[name]) != repr(after[name])
    ]
    own = [name for name in names if name in new.model.parameters()]
    if old.model.kind != new.model.kind or (old.model != new.model and not own):
        said = [repr(new.model)]
    else:
        said = [new.model.describe({name: after[name]}) for name in _enough(old, new, own)]
    said += [wording.settings({name: after[name]}) for name in names if name not in own]
    for verb, a, b in (("add", new.columns, old.columns), ("drop", old.columns, new.columns)):
        if moved := [name for name in a if name not in b]:
            said.append(f"{verb} {wording.listing(moved, 3)}")
    if confirmed := [name for name in new.confirmed if name not in old.confirmed]:
        said.append(f"confirm {wording.listing(confirmed, 3)}")
    return ", ".join(dict.fromkeys(said)) or "other settings"


def _enough(old: Setup, new: Setup, names: list[str]) -> list[str]:
    """One parameter, if it explains the whole change, as a network's width does its ``hidden``."""
    values = new.model.parameters()
    for name in names if len(names) > 1 else ():
        if (
            name in old.model.knobs
            and old.model.with_parameters(**{name: values[name]}) == new.model
        ):
            return [name]
    return names
