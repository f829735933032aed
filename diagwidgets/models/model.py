"""What every model takes, gives and offers to tune."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import fields, replace
from typing import Any, Self

from diagwidgets import wording
from diagwidgets.arrays import Bools, Floats, Matrix
from diagwidgets.data.encoding.features import Features
from diagwidgets.models.problem import Columns, Problem, Scoring, Subsets
from diagwidgets.models.tuning import (
    BIAS,
    LAMBDAS,
    VARIANCE,
    Knob,
    Move,
    Options,
    Size,
    checked_lam,
)


class FitError(RuntimeError):
    """An estimator failed. The message gives the number of rows and the parameters.

    Examples
    --------
    >>> import diagwidgets as dw
    >>> from sklearn.linear_model import Ridge
    >>> try:
    ...     dw.Experiment(dw.datasets.noisy_curve(), model=Ridge(alpha=-1)).fit()
    ... except dw.FitError as error:
    ...     print("alpha=-1" in str(error))
    True
    """


class Fits(ABC):
    """Fitted models in one flat list: by size, within that by repeat, then along the path."""

    moments: Floats | None = None
    """Where it comes free, 2 × fits: each one's training MSE, and the variance of its targets."""

    @property
    @abstractmethod
    def unbounded(self) -> Bools:
        """For each fit, whether its cost has no minimum (separable classes at λ = 0)."""

    @abstractmethod
    def scores(self, x: Matrix, which: slice) -> Floats:
        """fits × rows predictions or positive-class scores; fits × rows × classes for more.

        Fits that were made together also take repeats × rows × columns: each repeat's own rows.
        """

    @property
    def coefficients(self) -> Floats | None:
        """fits × outputs × (1 + columns), intercept first, if the model is linear."""
        return None

    @property
    def caveat(self) -> str:
        """A sentence on anything in the first fit that could mislead; usually ""."""
        return ""


class Model(ABC):
    """A frozen description of a model. Subclasses are dataclasses.

    A model answers for itself: code outside this package asks it the questions below, and never
    which class it is.
    """

    lam: Any

    # How it is fitted

    @abstractmethod
    def fit(self, problem: Problem, subsets: Subsets, path: Sequence[Any]) -> Fits:
        """Fit every subset at each of these values of the setting ``path_setting``."""

    @abstractmethod
    def affordable_repeats(self, problem: Problem) -> float:
        """About how many repeats of a learning curve are quick, from the sizes alone."""

    @property
    def path_setting(self) -> str | None:
        """The setting whose values one call of ``fit`` can run through, if there is one."""
        return "lam"

    @property
    def path_value(self) -> Any:
        """The model's own value of that setting."""
        return None if self.path_setting is None else getattr(self, self.path_setting)

    def checked_path(self, values: Sequence[Any]) -> list[Any]:
        """Values of that setting as ``fit`` takes them, or a ValueError."""
        return [checked_lam(lam) for lam in values]

    def fit_all(self, problem: Problem) -> Fits:
        """One fit, on every row."""
        return self.fit(problem, Subsets.whole(len(problem.y)), [self.path_value])

    def fit_from_parts(self, fit_part: Callable[["Model"], Fits]) -> Fits | None:
        """``fit_all``, if it can be put together from fits of the ``parts``, which may be known."""
        return None

    def stopped_early(self, problem: Problem, held: Scoring) -> tuple[Any, Fits] | None:
        """If it can, fit along the path while the held rows gain: the best value, and its fit."""
        return None

    def is_quick(self, problem: Problem) -> bool:
        """Whether a dozen fits take under about a second, from the sizes alone."""
        return self.affordable_repeats(problem) >= 3

    @property
    def fits_together(self) -> bool:
        """Whether many subsets are best fitted in one call. If not, each is a job for joblib."""
        return True

    @property
    def is_outside(self) -> bool:
        """Whether another library fits it, and so may refuse a subset."""
        return False

    def curves_at_once(self, weights: int) -> int:
        """How many stops of the path to draw curves for in one call, at so many weights each."""
        return 1

    def curve_sizes(self, rows: int, classes: int) -> tuple[int, int]:
        """The smallest subset of a default learning curve, and how many sizes it has."""
        return max(4, 2 * classes, rows // 100), 12

    def check(self, width: int, outputs: int) -> None:  # noqa: B027
        """Refuse a problem that is too large for this model."""

    # If the user has fitted it already

    @property
    def came_fitted(self) -> bool:
        """Whether it was fitted when the user passed it."""
        return False

    def adopted(self, columns: Columns | None) -> Self:
        """The model on entering an Experiment. Without ``columns``, no row is sure to be new to it.

        With them, the validation rows are a table of their own, so a fit of the user's is kept.
        """
        return self

    def refitted(self) -> Self:
        """The model without any fit of the user's."""
        return self

    @property
    def as_is(self) -> bool:
        """Whether it is judged by the user's own fit. ``fit`` still makes new ones, for curves."""
        return False

    def as_trained(self, problem: Problem) -> Fits | None:
        """The user's own fit, to stand for ``fit_all``, if it is judged by that."""
        return None

    @property
    def fixed_columns(self) -> tuple[Any, ...] | None:
        """The columns that the user's own fit takes, in its order."""
        return None

    # What it takes and gives

    @property
    def features(self) -> Features:
        """The form in which it wants its features."""
        return Features()

    @property
    def parts(self) -> tuple["Model", ...]:
        """The models that it is made of, if each needs features of its own."""
        return ()

    @property
    def tame(self) -> bool:
        """Whether its predictions grow no faster than a straight line outside the training rows."""
        return True

    def asks_for(self, names: Sequence[Any]) -> set[Any]:
        """Those of these columns that it names, and so cannot do without."""
        return set()

    @property
    def classifies(self) -> bool | None:
        """True or False if the model does only classification or only regression."""
        return None

    @property
    def probabilities(self) -> bool:
        """Whether a classifier's scores are probabilities, as opposed to margins or votes."""
        return True

    def default_threshold(self, classes: tuple[Any, ...]) -> float:
        """The score from which a row is of the second class, unless the user says otherwise."""
        return 0.5

    @property
    def has_coefficients(self) -> bool:
        """Whether its fits have ``coefficients``."""
        return False

    @property
    def least_squares(self) -> bool:
        """Whether its fit and squared error depend only on the rows' means and covariances."""
        return False

    # What can be tuned

    def parameters(self) -> dict[str, Any]:
        """Every parameter that ``update`` and ``sweep`` accept, with its value."""
        return {field.name: getattr(self, field.name) for field in fields(self)}  # type: ignore[arg-type]

    def with_parameters(self, **changes: Any) -> Self:
        """A copy with these parameters."""
        return replace(self, **changes)  # type: ignore[type-var]

    @property
    def knobs(self) -> dict[str, Knob]:
        """The parameters that a slider can drive, by the name that ``update`` takes.

        A slider starts on the first.
        """
        return {"lam": Knob("lam", LAMBDAS, "high")}

    def stops(self, name: str, size: Size) -> tuple[Any, ...]:
        """The values of a knob that are quick enough for a control to offer."""
        return self.knobs[name].values

    def simpler_end(self, name: str) -> str | None:
        """Which end of a parameter, "high" or "low", is the simpler model, if that is known."""
        return self.knobs[name].simpler if name in self.knobs else None

    def true_value(self, name: str, value: Any) -> Any:
        """What a parameter's value stands for, as max_depth = −1 stands for ∞."""
        return value

    @property
    def lam_remedies(self) -> dict[str, str]:
        """The names of the remedies "lower λ" and "higher λ", in the parameter's own terms."""
        label = self.label("lam")
        ways = ("higher", "lower") if self.simpler_end("lam") == "low" else ("lower", "higher")
        return {"lower λ": f"{ways[0]} {label}", "higher λ": f"{ways[1]} {label}"}

    def moves(self, size: Size) -> Iterator[Move]:
        """The remedies that change this model's own parameters."""
        yield self._polynomial_terms(size)
        looser, stricter = self.lam_remedies.values()
        for name, fixes, way in ((looser, BIAS, 1), (stricter, VARIANCE, -1)):
            if self.simpler_end("lam") is None:
                excuse = "say which parameter regularises, with dw.Estimator(param=, simpler=)"
                yield Move(name, fixes, [], excuse)
            else:
                options = [{"lam": lam} for lam in dict.fromkeys(self._lams_to_try(way))]
                yield Move(name, fixes, options, f"{self.label('lam')} can go no further", True)

    def averaged(self) -> tuple["Model", ...]:
        """The models that it brings to an ``Average``: itself, unless it is one."""
        return (self,)

    def simplifications(self) -> Options:
        """Parameters that would give it fewer features."""
        return []

    def _polynomial_terms(self, size: Size) -> Move:
        return Move("polynomial terms", BIAS, [], "this model takes no degree")

    def _lams_to_try(self, way: int) -> list[Any]:
        """A near, a middling and a far λ, towards a more (1) or less (−1) flexible model."""
        if self.lam == 0:
            return [0.003, 0.03, 3.0] if way < 0 else []
        return [float(f"{self.lam * 10.0 ** (-way * power):.2g}") for power in (1, 2, 4)]

    # How it is written

    @property
    def kind(self) -> str:
        """What sort of model it is, whatever its parameters."""
        return type(self).__name__

    @property
    def summary(self) -> str:
        """What it is in a few words, for the middle of a sentence."""
        return self.kind

    @property
    def tuned(self) -> str:
        """The value of the setting that it is tuned along, in words."""
        return self.describe({self.path_setting: self.path_value} if self.path_setting else {})

    def label(self, name: str) -> str:
        """What a parameter is called on screen: λ, or an estimator's own name for it."""
        return wording.parameter(self.knobs[name].name if name in self.knobs else name)

    def describe(self, settings: Mapping[str, Any]) -> str:
        """Settings in words, as in "degree = 2, λ = 0.3"."""
        own = {self.knobs[n].name if n in self.knobs else n: v for n, v in settings.items()}
        return wording.settings(own)

    def as_code(self) -> str:
        """Python that makes this model, given ``import diagwidgets as dw``."""
        return f"dw.{self!r}"
