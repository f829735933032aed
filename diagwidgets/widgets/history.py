"""The settings that were tried in a Workbench, and the way back to each."""

from time import monotonic
from typing import Any, NamedTuple

import pandas as pd

from diagwidgets import wording
from diagwidgets.data.encoding.text import TEXT_OPTIONS
from diagwidgets.evaluation.fit import validation_error
from diagwidgets.evaluation.setup import Setup

_ONE_DRAG = 1.5  # seconds; quicker changes to one setting count as one step


class _Step(NamedTuple):
    setup: Setup
    change: str
    names: frozenset[str]
    when: float


class History:
    """Steps are only recorded; each is scored when the history is looked at."""

    def __init__(self) -> None:
        self._steps: list[_Step] = []

    def record(self, setup: Setup, by_hand: bool = False) -> None:
        """Add a step, unless nothing changed. The stops along one drag make one step."""
        steps = self._steps
        if steps and steps[-1].setup.score_key() == setup.score_key():
            return
        changed = _difference(steps[-1].setup, setup) if steps else {}
        dragging = by_hand and len(steps) > 1 and steps[-1].names == changed.keys()
        if dragging and monotonic() - steps[-1].when < _ONE_DRAG:
            steps.pop()
        text = ", ".join(changed.values()) or f"Start: {setup.model!r}"
        steps.append(_Step(setup, text, frozenset(changed), monotonic()))

    def to_frame(self) -> pd.DataFrame:
        """Each change, with its validation score."""
        rows = [(s.change, s.setup.metric.name, validation_error(s.setup)) for s in self._steps]
        return pd.DataFrame(rows, columns=["change", "metric", "validation"])

    def settings(self, step: int) -> dict[str, Any]:
        """What ``update`` needs to bring a step back."""
        setup = self._steps[step].setup
        names = (
            "model",
            "metric",
            "target_error",
            *TEXT_OPTIONS,
            *["columns"] * bool(setup.columns),
        )
        return {name: value for name, value in setup.settings().items() if name in names}


def _difference(old: Setup, new: Setup) -> dict[str, str]:
    """Each setting that differs, in words."""
    before, after = old.settings(), new.settings()
    hidden = (
        "model",
        "target_error",
        "width",
        "layers",
        "columns",
    )
    names = [
        n for n in after if n in before and n not in hidden and repr(before[n]) != repr(after[n])
    ]
    said = {new.model.label(n): new.model.describe({n: after[n]}) for n in names}
    if old.model.kind != new.model.kind or not (said or old.model == new.model):
        said = {"model": repr(new.model)}
    for verb, a, b in (("add", new.columns, old.columns), ("drop", old.columns, new.columns)):
        if moved := [name for name in a if name not in b]:
            said[f"{verb} {moved}"] = f"{verb} {wording.listing(moved, 3)}"
    return said
