"""The user's own objects, written in code by the names that the user gave them."""

import sys
import weakref
from typing import Any


class Variable:
    """Prints as a notebook variable that holds this very object now, after any ``prefix``.

    If none does, it prints as a placeholder such as ``<your table>``, which cannot run.
    """

    def __init__(self, value: Any, what: str, prefix: str = "") -> None:
        self._what, self._prefix = what, prefix
        try:
            self._value: Any = weakref.ref(value)  # so as to keep no table alive
        except TypeError:  # a list has no weak references
            self._value = lambda: value

    def __reduce__(self) -> tuple[Any, ...]:
        return Variable, (None, self._what, self._prefix)

    def __str__(self) -> str:
        value, variables = self._value(), dict(vars(sys.modules["__main__"]))
        # IPython keeps recent outputs under names such as _ and _3.
        names = (n for n, v in variables.items() if v is value and not n.startswith("_"))
        placeholder = f"<your {self._what}>"
        return self._prefix + (placeholder if value is None else next(names, placeholder))
