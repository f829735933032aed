"""A model that answers most questions by asking the model inside it."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from diagwidgets.data.encoding.features import Features
from diagwidgets.models.model import Model
from diagwidgets.models.problem import Columns, Problem
from diagwidgets.models.sklearn.estimator import adapted
from diagwidgets.models.tuning import Knob, Move, Options, Size


class Wrapper(Model):
    """Its parameters, knobs and remedies are those of its ``lead``."""

    @property
    @abstractmethod
    def lead(self) -> Model:
        """The model that answers."""

    @property
    def lam(self) -> Any:
        return self.lead.lam

    @property
    def path_setting(self) -> str | None:
        return self.lead.path_setting

    @property
    def path_value(self) -> Any:
        return self.lead.path_value

    def checked_path(self, values: Sequence[Any]) -> list[Any]:
        return self.lead.checked_path(values)

    def curves_at_once(self, weights: int) -> int:
        return self.lead.curves_at_once(weights)

    @property
    def features(self) -> Features:
        return self.lead.features

    def asks_for(self, names: Sequence[Any]) -> set[Any]:
        return self.lead.asks_for(names)

    def parameters(self) -> dict[str, Any]:
        return self.lead.parameters()

    @property
    def knobs(self) -> dict[str, Knob]:
        return self.lead.knobs

    def stops(self, name: str, size: Size) -> tuple[Any, ...]:
        return self.lead.stops(name, size)

    def simpler_end(self, name: str) -> str | None:
        return self.lead.simpler_end(name)

    def true_value(self, name: str, value: Any) -> Any:
        return self.lead.true_value(name, value)

    @property
    def is_outside(self) -> bool:
        return any(model.is_outside for model in (self.lead, *self.parts))

    @property
    def came_fitted(self) -> bool:
        return any(model.came_fitted for model in (self.lead, *self.parts))

    def moves(self, size: Size) -> Iterator[Move]:
        return self.lead.moves(size)

    def simplifications(self) -> Options:
        return self.lead.simplifications()


@dataclass(frozen=True, repr=False)
class Around(Wrapper):
    """A wrapper around one model, which changes what goes into it or what comes out."""

    model: Model

    def __post_init__(self) -> None:
        vars(self).update(model=adapted(self.model))

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.model!r})"

    def as_code(self) -> str:
        """See ``Model.as_code``."""
        return f"dw.{type(self).__name__}({self.model.as_code()})"

    @property
    def lead(self) -> Model:
        """See ``Wrapper.lead``."""
        return self.model

    def with_parameters(self, **changes: Any) -> Self:
        """A copy whose inner model has these parameters."""
        return replace(self, model=self.model.with_parameters(**changes))

    def adopted(self, columns: Columns | None) -> Self:
        """The inner model is always fitted anew, so a fit of the user's is not kept."""
        return replace(self, model=self.model.adopted(columns).refitted())

    def refitted(self) -> Self:
        return replace(self, model=self.model.refitted())

    @property
    def fixed_columns(self) -> tuple[Any, ...] | None:
        return self.model.fixed_columns

    def is_quick(self, problem: Problem) -> bool:
        return self.model.is_quick(problem)

    def check(self, width: int, outputs: int) -> None:
        self.model.check(width, outputs)

    @property
    def parts(self) -> tuple[Model, ...]:
        return self.model.parts
