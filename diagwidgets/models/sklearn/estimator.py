"""Any scikit-learn-style estimator, as a model."""

import copy
from collections.abc import Iterator, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, Self

import numpy as np

from diagwidgets.arrays import plain
from diagwidgets.data.encoding.features import Features
from diagwidgets.models.model import Model, Problem, Subsets
from diagwidgets.models.sklearn.fitted import (
    EstimatorFits,
    Fitted,
    clone,
    params_of,
    score_method,
    tags_of,
)
from diagwidgets.models.sklearn.parameters import (
    boosting_rounds,
    find_param,
    grid_around,
    known_knob,
    searched,
)
from diagwidgets.models.tuning import BIAS, VARIANCE, Knob, Move, Options, Size, flexibility
from diagwidgets.variables import Variable

_MOST_LEVELS = 200  # a category with more reaches the estimator as each level's mean target


@dataclass(frozen=True, eq=False, repr=False)
class Estimator(Model):
    """An object with ``fit`` and ``predict``. It is cloned, so yours is never touched.

    Parameters
    ----------
    estimator : object
        The estimator or Pipeline.
    param : str, optional
        The parameter that LambdaSlider drives, and that ``lam`` stands for. Found for you where
        it has a usual name, such as ``C``, ``alpha`` or ``max_depth``.
    values : sequence, optional
        The values of ``param`` to try.
    simpler : {"high", "low"}, optional
        The end of ``param`` at which the model is simpler.
    raw : bool, optional
        Whether it gets your own columns (the default for a Pipeline) or the encoded matrix.

    Examples
    --------
    >>> from sklearn.tree import DecisionTreeRegressor
    >>> tree = dw.Estimator(DecisionTreeRegressor(), "max_depth", values=[1, 3])
    >>> dw.Experiment(dw.datasets.auto_mpg(), model=tree).sweep(lam=[1, 3]).best
    {'lam': 3}
    """

    estimator: Any
    param: str | None = None
    _: KW_ONLY
    values: Sequence[Any] | None = None
    simpler: str | None = None
    raw: bool | None = None
    original: Any = field(init=False)  # the clone made on entry
    changed: dict[str, Any] = field(init=False, default_factory=dict)  # set since then
    variable: Variable = field(init=False)  # the user's own object, for ``as_code``

    def __post_init__(self) -> None:
        given = self.estimator
        if isinstance(given, type):
            raise TypeError(f"Pass an instance, {given.__name__}(), not the class.")
        if not (hasattr(given, "fit") and hasattr(given, "predict")):
            raise TypeError(f"A model needs fit and predict methods; got {given!r}.")
        if self.simpler not in (None, "high", "low"):
            raise ValueError(f"simpler must be 'high' or 'low'; got {self.simpler!r}.")
        params = params_of(given)
        if self.param is not None and self.param not in params:
            raise ValueError(f"There is no parameter {self.param!r}. Choose from {sorted(params)}.")
        if self.param in searched(params):
            raise ValueError(
                f"The search sets {self.param!r} itself. Pass the estimator inside it."
            )
        piped = any(hasattr(part, "steps") for part in (given, *params.values()))
        own = clone(given)
        vars(self).update(variable=Variable(given, type(given).__name__))
        vars(self).update(estimator=own, original=own, param=self.param or find_param(params))
        if self.values is not None:
            vars(self).update(
                values=tuple(v.item() if isinstance(v, np.generic) else v for v in self.values)
            )
            if not self.values or self.param is None:
                raise ValueError("values= needs at least one value, and a param= that takes them.")
        vars(self).update(raw=piped if self.raw is None else self.raw)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Estimator) and self._key() == other._key()

    def __hash__(self) -> int:
        return hash(self._key())

    def __repr__(self) -> str:
        text = " ".join(repr(self.estimator).split())
        return type(self.estimator).__name__ if " at 0x" in text or len(text) > 90 else text

    def _key(self) -> tuple[int, str]:
        return id(self.original), repr(sorted((k, _identity(v)) for k, v in self.changed.items()))

    @property
    def lam(self) -> Any:
        """The value of ``param``."""
        return None if self.param is None else params_of(self.estimator)[self.param]

    @property
    def classifies(self) -> bool | None:
        """What the estimator says of itself."""
        tags = tags_of(self.estimator)
        kind = tags.estimator_type if tags else getattr(self.estimator, "_estimator_type", None)
        return {"classifier": True, "regressor": False}.get(kind or "")

    @property
    def probabilities(self) -> bool:
        """Whether scores come from ``predict_proba``."""
        return score_method(self.estimator) == "predict_proba"

    @property
    def default_threshold(self) -> float:
        """0 for margins; 0.5 for probabilities and hard 0/1 predictions."""
        return 0.0 if score_method(self.estimator) == "decision_function" else 0.5

    @property
    def knobs(self) -> dict[str, Knob]:
        """``param``, under the name lam, if there is one."""
        if self.param is None:
            return {}
        values, simpler = known_knob(self.param)
        chosen = values if self.values is None else self.values
        grid = (
            grid_around(params_of(self.original)[self.param]) if chosen is None else tuple(chosen)
        )
        return {"lam": Knob(self.param, grid, self.simpler or simpler)}

    def simpler_end(self, name: str) -> str | None:
        """Which end of any parameter is the simpler model, if that is known."""
        if name in ("lam", self.param):
            return super().simpler_end("lam")
        return known_knob(name)[1]

    def asks_for(self, names: Sequence[Any]) -> set[Any]:
        """Those of these columns that a ColumnTransformer in the estimator cannot do without.

        If it picks any by position, that is all of them: to drop one would shift the rest.
        """
        lists = [v for k, v in params_of(self.estimator).items() if k.endswith("transformers")]
        chosen = [step[2] for steps in lists for step in steps if not callable(step[2])]
        picks = [pick for columns in chosen for pick in np.atleast_1d(columns).tolist()]
        return set(names) & set(picks) if all(isinstance(p, str) for p in picks) else set(names)

    @property
    def _wants_texts(self) -> bool:
        """Whether it starts with a text vectoriser, which takes a list and not a table."""
        first = getattr(self.estimator, "estimator", self.estimator)  # a search wraps its Pipeline
        while hasattr(first, "steps"):
            first = first.steps[0][1]
        return hasattr(first, "build_analyzer")

    @property
    def features(self) -> Features:
        """The user's own columns for a Pipeline; else the encoded matrix."""
        return (
            Features(raw=True, texts=self._wants_texts)
            if self.raw
            else Features(coded_above=_MOST_LEVELS)
        )

    @property
    def path_setting(self) -> None:
        """Each value of a parameter needs a fit of its own."""

    @property
    def fits_together(self) -> bool:
        """So does each subset."""
        return False

    def curve_sizes(self, rows: int, classes: int) -> tuple[int, int]:
        """Few sizes, and no tiny ones: many estimators refuse a handful of rows."""
        return max(20, 5 * classes, rows // 30), 8

    def moves(self, size: Size) -> Iterator[Move]:
        """For a boosted model, also more and fewer rounds."""
        yield from super().moves(size)
        if name := boosting_rounds(params := self.parameters()):
            fewer: Options = [{name: params[name] // n} for n in (2, 4) if params[name] >= n]
            yield Move("more boosting rounds", BIAS, [{name: 3 * params[name]}])
            yield Move("fewer boosting rounds", VARIANCE, fewer, "it has one round")

    def _lams_to_try(self, way: int) -> list[Any]:
        """The next value on the grid, and two beyond it. The far end is seldom of any use."""
        values = [value for value in self.knobs["lam"].values if value != 0]
        *ranks, now = way * flexibility([*values, self.lam], self.simpler_end("lam"))
        beyond = [values[i] for i in np.argsort(ranks) if ranks[i] > now]
        return [beyond[len(beyond) * third // 3] for third in range(3) if beyond]

    @property
    def kind(self) -> str:
        """The estimator's class."""
        return type(self.estimator).__name__

    def as_code(self) -> str:
        """The estimator itself cannot be written out, so it is the user's variable."""
        given = {"values": self.values, "simpler": self.simpler, "raw": self.raw}
        extra = "".join(f", {k}={v!r}" for k, v in given.items() if v is not None)
        code = f"dw.Estimator({self.variable}, param={self.param!r}{extra})"
        changes = ", ".join(f"{name}={plain(value)!r}" for name, value in self.changed.items())
        return f"{code}.with_parameters({changes})" if changes else code

    def parameters(self) -> dict[str, Any]:
        """The estimator's own parameters, and lam."""
        return params_of(self.estimator) | ({} if self.param is None else {"lam": self.lam})

    def with_parameters(self, **changes: Any) -> Self:
        """A copy with these parameters."""
        named = {str(self.param) if k == "lam" else k: v for k, v in changes.items()}
        before = params_of(self.original)
        named = {k: v if v is before.get(k) else copy.deepcopy(v) for k, v in named.items()}
        wanted = (self.changed | named).items()
        changed = {k: v for k, v in wanted if _identity(v) != _identity(before.get(k))}
        model, estimator = copy.copy(self), clone(self.original)
        if changed:
            estimator.set_params(**copy.deepcopy(changed))
        vars(model).update(estimator=estimator, changed=changed)
        return model

    def affordable_repeats(self, problem: Problem) -> float:
        """The cost is unknown, so few."""
        return 5 if len(problem.y) <= 2000 else 3

    def is_quick(self, problem: Problem) -> bool:
        """The cost is unknown, so only on few rows."""
        return len(problem.y) <= 1000

    def fit(self, problem: Problem, subsets: Subsets, path: Sequence[Any]) -> EstimatorFits:
        """Fit a clone on each subset."""
        every = [order[:size] for size in subsets.sizes for order in subsets.orders]
        return EstimatorFits(
            [
                Fitted(self.estimator, bool(self.raw), self._described(len(rows)), problem, rows)
                for rows in every
            ]
        )

    def _described(self, rows: int) -> str:
        tuned = {self.param: self.lam} if self.param else {}
        settings = ", ".join(f"{k}={v!r}" for k, v in (tuned | self.changed).items())
        return f"{self!r} on {rows:,} training rows" + (f" with {settings}" if settings else "")


def adapted(model: Any) -> Model:
    """One of our models as it is, and anything else as an Estimator."""
    return model if isinstance(model, Model) else Estimator(model)


def _identity(value: Any) -> str:
    """Equal only for equal values. An object's repr may leave things out, so its address counts."""
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, dict):
        return f"dict({_identity(list(value.items()))})"
    if isinstance(value, tuple | list | np.ndarray):
        return f"[{', '.join(map(_identity, value))}]"
    plain = value is None or isinstance(value, str | int | float)
    return repr(value) if plain else f"<{id(value)}>"
