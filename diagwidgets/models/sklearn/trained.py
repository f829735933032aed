"""A model that the user has fitted, kept to be judged as it is."""

import copy
from dataclasses import dataclass, replace
from typing import Any, Self

from diagwidgets import wording
from diagwidgets.data.errors import DataError
from diagwidgets.models.model import Model
from diagwidgets.models.problem import Columns, Problem
from diagwidgets.models.sklearn.fitted import Fitted
from diagwidgets.models.sklearn.inputs import Inputs, Unnamed
from diagwidgets.models.sklearn.inspection import chain, holds_frozen, is_frozen
from diagwidgets.models.sklearn.scoring import MARGINS, PROBABILITIES, VOTES, ScoreRule


class Predictor:
    """An object that is vouched to be fitted, though it follows no convention that would say so."""

    def __init__(self, inner: Any) -> None:
        if not hasattr(inner, "predict"):
            raise TypeError(f"A model needs a predict method; got {inner!r}.")
        self.name = type(inner).__name__
        for name in (PROBABILITIES, MARGINS, VOTES, "classes_", "feature_names_in_"):
            if hasattr(inner, name):
                setattr(self, name, getattr(inner, name))

    def fit(self, x: Any, y: Any) -> None:
        """It can only predict."""
        raise TypeError(f"{self.name} cannot be refitted.")

    def __sklearn_is_fitted__(self) -> bool:
        return True

    def __deepcopy__(self, memo: Any) -> Self:
        return self

    def __repr__(self) -> str:
        return self.name


def vouched(given: Any) -> Any:
    """An estimator as it is, since it can tell whether it is fitted; else a ``Predictor``."""
    return given if hasattr(given, "get_params") or isinstance(given, Model) else Predictor(given)


@dataclass(frozen=True, eq=False)
class Trained:
    """A private copy of the fit and, once there is a table, the columns that it takes."""

    estimator: Any
    rule: ScoreRule
    frozen: bool
    columns: tuple[Any, ...] | None = None
    unnamed: bool = False  # it was trained on an array

    @classmethod
    def of(cls, given: Any) -> Self:
        """A copy, which a later ``fit`` of the user's leaves alone."""
        own = copy.deepcopy(given.estimator if is_frozen(given) else given)
        last = chain(getattr(own, "best_estimator_", own))[-1]
        if hasattr(last, "decision_function_shape"):  # one margin a class; predict is the same
            last.decision_function_shape = "ovr"
        return cls(own, ScoreRule.of(own), holds_frozen(given))

    def on(self, table: Columns) -> Self:
        """With its columns found in a table: by name if it knows names, else by their number."""
        if self.estimator is None:
            return self
        if named := self._named(table.every):
            return replace(self, columns=named, unnamed=False)
        width = getattr(self.estimator, "n_features_in_", None)
        if not width or not table.every:  # it takes texts, or the table is a sparse matrix
            return replace(self, columns=table.used)
        fitting = [names for names in table if len(names) == width]
        if not fitting:
            raise DataError(
                f"The model was trained on {wording.count(width, 'column')}, and the data has "
                f"{len(table.used)}: {wording.listing(table.used)}. Give it the columns that it "
                "was trained on, or name them with columns=."
            )
        return replace(self, columns=fitting[0], unnamed=self._has_no_names())

    def emptied(self) -> Self:
        """What its clones need to know of it, without the fit."""
        return replace(self, estimator=None)

    def fitted(self, described: str, problem: Problem) -> Fitted:
        """The fit, ready to score rows."""
        inputs = Unnamed() if self.unnamed else Inputs()
        return Fitted.as_trained(self.estimator, self.rule, inputs, described, problem)

    def _own_names(self) -> list[str]:
        names = getattr(self.estimator, "feature_names_in_", None)
        names = getattr(self.estimator, "feature_names_", None) if names is None else names
        return [] if names is None else list(names)

    def _has_no_names(self) -> bool:
        """The boosters make up names for an array's columns: "0", or "Column_0"."""
        return self._own_names()[:1] in ([], ["0"], ["Column_0"])

    def _named(self, names: tuple[Any, ...]) -> tuple[Any, ...]:
        """Which of these columns it knows by name, in its own order."""
        # LightGBM writes a space as _, and the boosters write every name as text.
        spelled = {str(n).replace(" ", "_"): n for n in names} | {str(n): n for n in names}
        return tuple(spelled[name] for name in self._own_names() if name in spelled)
