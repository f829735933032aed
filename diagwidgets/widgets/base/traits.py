"""The two kinds of trait: a setting that widgets share, and a widget's own option."""

from typing import Any, TypeVar

import traitlets

T = TypeVar("T")


class Validated(traitlets.Any):
    """Any value. Unlike ``traitlets.Any``, it takes None to the validators too."""

    allow_none = False


class Shared(traitlets.Any):
    """Holds no value, so it has none to write back: it reads the snapshot, and sets by command."""

    def __init__(self, help: str) -> None:
        super().__init__(help=help)
        self.tag(shared=True)

    def get(self, obj: Any, cls: Any = None) -> Any:
        return obj._value(self.name)

    def set(self, obj: Any, value: Any) -> None:
        if value is not self.get(obj):
            obj._assign(self.name, value)


def option(trait: T) -> T:
    """A trait that changes only what this widget shows. Its name may start with an underscore."""
    return trait.tag(option=True)  # type: ignore[attr-defined, no-any-return]
