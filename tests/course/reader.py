"""Read a lesson as a student does: run its cells in order, and stop at a sentence."""

import nbformat
import numpy as np

from diagwidgets.course import lessons
from diagwidgets.widgets.base.widget import Widget


class Reader:
    """The lesson's variables are this object's attributes."""

    def __init__(self, number):
        self._cells, self._names = nbformat.read(lessons()[number], as_version=4).cells, {}

    def __getattr__(self, name):
        return self._names[name]

    def at(self, phrase):
        """Run every cell above the next prose that says this. It fails if none does."""
        while self._cells:
            cell = self._cells[0]
            if cell.cell_type == "markdown" and phrase in cell.source:
                return
            if cell.cell_type == "code":
                exec(cell.source, self._names)
            del self._cells[0]
        raise AssertionError(f"The lesson no longer says {phrase!r}.")

    def close(self):
        for value in self._names.values():
            if isinstance(value, Widget):
                value.close()


def errors(sweep):
    """A sweep over one setting, as training and validation errors by that setting's value."""
    (values,) = sweep.grid.values()
    return (dict(zip(values, e, strict=True)) for e in (sweep.train, sweep.validation))


def medians(curve):
    """A learning curve, as training and validation errors by size."""
    sizes = curve.sizes.tolist()
    pair = curve.train, curve.validation
    return (dict(zip(sizes, np.median(e, axis=1), strict=True)) for e in pair)


def rises(values):
    """Whether they never fall, beyond rounding."""
    return bool(np.all(np.diff(list(values)) > -1e-9))
