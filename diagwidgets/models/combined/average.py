"""The mean of several models' predictions."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from diagwidgets.arrays import Bools, Floats, Matrix
from diagwidgets.models.combined.wrapper import Wrapper
from diagwidgets.models.model import Fits, Model
from diagwidgets.models.problem import Columns, Problem, Subsets
from diagwidgets.models.sklearn.estimator import adapted


@dataclass(frozen=True, eq=False)
class AverageFits(Fits):
    """The first member has ``each`` fits along its path for every subset; the others have one."""

    members: list[Fits]
    each: int = 1

    @property
    def unbounded(self) -> Bools:
        """See ``Fits.unbounded``."""
        return self.members[0].unbounded

    def scores(self, x: Matrix, which: slice) -> Floats:
        """See ``Fits.scores``."""
        subset = np.arange(len(self.unbounded))[which] // self.each
        total = self.members[0].scores(x.matrices[0], which)
        for fits, own in zip(self.members[1:], x.matrices[1:], strict=True):
            total = total + fits.scores(own, slice(subset[0], subset[-1] + 1))[subset - subset[0]]
        return total / len(self.members)


@dataclass(frozen=True, init=False, repr=False)
class Average(Wrapper):
    """The mean of some models' predictions or probabilities. Models that err differently gain most.

    ``update``, ``sweep`` and the sliders change the parameters of the first.

    Parameters
    ----------
    *models : models or estimators
        Two or more. Classifiers must give probabilities.

    Examples
    --------
    >>> both = dw.Average(dw.BoostedTrees(), dw.LinearRegression(knots=3))
    >>> both.summary
    'the mean of boosted trees and a linear model with bends'
    """

    models: tuple[Model, ...]

    def __init__(self, *models: Any) -> None:
        vars(self).update(models=tuple(map(adapted, models)))
        if len(models) < 2:
            raise ValueError(f"An Average needs two or more models; got {len(models)}.")
        if len({model.classifies for model in self.models} - {None}) > 1:
            raise ValueError("An Average cannot mix a classifier with a regressor.")
        for model in self.models:
            if model.classifies and not model.probabilities:
                raise ValueError(f"{model!r} gives no probabilities, so it cannot be averaged.")

    def __repr__(self) -> str:
        return f"Average({', '.join(map(repr, self.models))})"

    def as_code(self) -> str:
        """See ``Model.as_code``."""
        return f"dw.Average({', '.join(model.as_code() for model in self.models)})"

    @property
    def lead(self) -> Model:
        """See ``Wrapper.lead``."""
        return self.models[0]

    def with_parameters(self, **changes: Any) -> Self:
        """A copy whose first model has these parameters."""
        return type(self)(self.lead.with_parameters(**changes), *self.models[1:])

    def adopted(self, columns: Columns | None) -> Self:
        return type(self)(*(model.adopted(columns) for model in self.models))

    def refitted(self) -> Self:
        return type(self)(*(model.refitted() for model in self.models))

    @property
    def as_is(self) -> bool:
        return any(model.as_is for model in self.models)

    def fit(self, problem: Problem, subsets: Subsets, path: Sequence[Any]) -> AverageFits:
        """Fit the first model along the path, and the others as they are."""
        members = [
            model.fit(problem.part(i), subsets, [model.path_value] if i else path)
            for i, model in enumerate(self.models)
        ]
        return AverageFits(members, len(path))

    def fit_from_parts(self, fit_part: Callable[[Model], Fits]) -> AverageFits:
        """See ``Model.fit_from_parts``."""
        return AverageFits([fit_part(model) for model in self.models])

    def affordable_repeats(self, problem: Problem) -> float:
        """As few as the slowest member's, and never many: each subset is fitted alone."""
        return min(5, *(m.affordable_repeats(problem.part(i)) for i, m in enumerate(self.models)))

    def is_quick(self, problem: Problem) -> bool:
        return all(model.is_quick(problem.part(i)) for i, model in enumerate(self.models))

    @property
    def fits_together(self) -> bool:
        return False

    def curve_sizes(self, rows: int, classes: int) -> tuple[int, int]:
        least, count = zip(
            *(model.curve_sizes(rows, classes) for model in self.models), strict=True
        )
        return max(least), min(count)

    @property
    def parts(self) -> tuple[Model, ...]:
        return self.models

    def averaged(self) -> tuple[Model, ...]:
        return self.models

    @property
    def classifies(self) -> bool | None:
        return next((m.classifies for m in self.models if m.classifies is not None), None)

    @property
    def tame(self) -> bool:
        return all(model.tame for model in self.models)

    @property
    def summary(self) -> str:
        *others, last = (model.summary for model in self.models)
        return f"the mean of {', '.join(others)} and {last}"
