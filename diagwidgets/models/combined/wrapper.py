"""A model that answers most questions by asking the model inside it."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from typing import Any

from diagwidgets.data.encoding.features import Features
from diagwidgets.models.model import Model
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

    def moves(self, size: Size) -> Iterator[Move]:
        return self.lead.moves(size)

    def simplifications(self) -> Options:
        return self.lead.simplifications()
