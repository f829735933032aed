"""Controls as plain descriptions. They are drawn from the state, and never hold any."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from diagwidgets import wording


@dataclass(frozen=True)
class Control:
    """Using it changes the option or setting ``name``; a button calls ``_on_<name>``."""

    kind: str  # "choice", "toggle", "number", "text" or "button"
    name: str
    label: str
    value: Any = None
    options: Mapping[Any, str] = field(default_factory=dict)
    hint: str = ""

    def parse(self, sent: Any) -> Any:
        """The value that the browser's message stands for."""
        if self.kind == "choice":
            return {repr(option): option for option in self.options}[sent]
        if self.kind == "number":
            return None if sent == "" else float(sent)
        return sent


def choice(
    name: str, label: str, value: Any, options: Iterable[Any] | Mapping[Any, str]
) -> Control:
    """A drop-down list, which always includes the current value."""
    named = (
        dict(options) if isinstance(options, Mapping) else {o: wording.setting(o) for o in options}
    )
    named.setdefault(value, wording.setting(value))
    return Control("choice", name, label, value, named)


def toggle(name: str, label: str, value: bool) -> Control:
    """A check box."""
    return Control("toggle", name, label, value)


def number(name: str, label: str, value: float | None, hint: str = "") -> Control:
    """A box for a number; empty means None."""
    return Control("number", name, label, value, hint=hint)


def button(name: str, label: str) -> Control:
    """A button."""
    return Control("button", name, label)


def read_policy(given: Any, names: Sequence[str]) -> dict[str, str]:
    """The ``controls=`` argument, as "hidden" or "locked" by control name."""
    if given is None:
        return {}
    if isinstance(given, str) or not isinstance(given, Iterable):
        raise TypeError(
            "controls= takes the names to keep, as in ['lam'], or a dict such as "
            f"{{'degree': 'locked', 'metric': 'hidden'}}; got {given!r}."
        )
    for name in given:
        if name not in names:
            raise ValueError(f"There is no control {name!r}. {wording.choices(name, names)}")
    if not isinstance(given, Mapping):
        return {name: "hidden" for name in names if name not in given}
    if wrong := [state for state in given.values() if state not in ("hidden", "locked")]:
        raise ValueError(f"A control is 'hidden' or 'locked'; got {wording.listing(wrong)}.")
    return dict(given)
