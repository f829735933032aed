"""Any scikit-learn-style estimator, as a model."""

import copy
from collections.abc import Iterator, Sequence
from dataclasses import KW_ONLY, dataclass, field
from functools import cached_property, partial
from typing import Any, Self

import numpy as np

from diagwidgets.arrays import plain
from diagwidgets.data.encoding.features import Features
from diagwidgets.models.model import Model
from diagwidgets.models.problem import Columns, Problem, Subsets
from diagwidgets.models.sklearn.fitted import EstimatorFits, Fitted
from diagwidgets.models.sklearn.inputs import picked_columns, wants_own_columns
from diagwidgets.models.sklearn.inspection import (
    clone,
    holds_frozen,
    is_fitted,
    offers,
    params_of,
    set_params,
    tags_of,
    thawed,
)
from diagwidgets.models.sklearn.parameters import (
    boosting_rounds,
    find_param,
    grid_around,
    known_knob,
    searched,
    true_value,
)
from diagwidgets.models.sklearn.scoring import ScoreRule
from diagwidgets.models.sklearn.trained import Trained
from diagwidgets.models.tuning import BIAS, VARIANCE, Knob, Move, Options, Size, flexibility
from diagwidgets.variables import Variable

_MOST_LEVELS = 200  # a category with more reaches the estimator as each level's mean target


@dataclass(frozen=True, eq=False, repr=False)
class Estimator(Model):
    """An object with ``fit`` and ``predict``. It is copied, so yours is never touched.

    One that is fitted is judged as it is where the Experiment has ``validation=``, and is
    otherwise refitted.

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
        Whether it gets your own columns or the encoded matrix. It gets your own if it is a
        Pipeline, names some columns as categorical, or is judged as it is.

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
    trained: Trained | None = field(init=False, default=None)  # the user's own fit
    was_fitted: bool = field(init=False, default=False)

    def __post_init__(self) -> None:
        given = self.estimator
        if isinstance(given, type):
            raise TypeError(f"Pass an instance, {given.__name__}(), not the class.")
        if not (hasattr(given, "fit") and offers(given, "predict")):
            raise TypeError(f"A model needs fit and predict methods; got {given!r}.")
        if self.simpler not in (None, "high", "low"):
            raise ValueError(f"simpler must be 'high' or 'low'; got {self.simpler!r}.")
        fitted = is_fitted(given)
        own = thawed(given) if fitted else clone(given)
        params = params_of(own)
        if self.param is not None and self.param not in params:
            raise ValueError(f"There is no parameter {self.param!r}. Choose from {sorted(params)}.")
        if self.param in searched(params):
            raise ValueError(
                f"The search sets {self.param!r} itself. Pass the estimator inside it."
            )
        if fitted and (self.raw is not False or holds_frozen(given)):
            vars(self).update(trained=Trained.of(given))
        vars(self).update(was_fitted=fitted, variable=Variable(given, type(given).__name__))
        vars(self).update(estimator=own, original=own, param=self.param or find_param(params))
        if self.values is not None:
            vars(self).update(
                values=tuple(v.item() if isinstance(v, np.generic) else v for v in self.values)
            )
            if not self.values or self.param is None:
                raise ValueError("values= needs at least one value, and a param= that takes them.")
        vars(self).update(raw=wants_own_columns(own) if self.raw is None else self.raw)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Estimator) and self._key() == other._key()

    def __hash__(self) -> int:
        return hash(self._key())

    def __repr__(self) -> str:
        text = " ".join(repr(self.estimator).split())
        return type(self.estimator).__name__ if " at 0x" in text or len(text) > 90 else text

    def _key(self) -> tuple[Any, ...]:
        changes = repr(sorted((k, _identity(v)) for k, v in self.changed.items()))
        return id(self.original), changes, self.raw, self.as_is, self.fixed_columns, self._rule

    def _with(self, **fields: Any) -> Self:
        model = copy.copy(self)
        vars(model).update(fields)
        vars(model).pop("_rule", None)
        return model

    @property
    def came_fitted(self) -> bool:
        return self.was_fitted

    def adopted(self, columns: Columns | None) -> Self:
        """See ``Model.adopted``."""
        frozen = holds_frozen(self.original) or (self.trained is not None and self.trained.frozen)
        if frozen and columns is None:
            raise ValueError(
                "A FrozenEstimator cannot be refitted, and may have seen any row of the data. Pass "
                "rows that it has not seen as validation= (and test=), or use "
                "dw.Predictions.from_model(model, rows, target). To refit it, pass its .estimator."
            )
        if self.trained is None:
            return self._with(raw=True) if frozen else self
        if columns is None:
            return self._with(trained=None)
        return self._with(trained=self.trained.on(columns), raw=True)

    def refitted(self) -> Self:
        """See ``Model.refitted``."""
        return self._with(trained=self.trained and self.trained.emptied())

    @property
    def as_is(self) -> bool:
        """Whether it is the user's own fit, with no parameter changed."""
        kept = self.trained is not None and self.trained.estimator is not None
        return kept and self.fixed_columns is not None and not self.changed

    @property
    def fixed_columns(self) -> tuple[Any, ...] | None:
        """Those that the user's own fit was trained on. Its clones get the same."""
        return None if self.trained is None else self.trained.columns

    @property
    def is_outside(self) -> bool:
        return True

    @cached_property
    def _rule(self) -> ScoreRule:
        """A threshold that the user's fit has learned holds for its clones too."""
        rule = ScoreRule.of(self.estimator)
        return self.trained.rule if rule.tuned and self.trained else rule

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
        return self._rule.probabilities

    def default_threshold(self, classes: tuple[Any, ...]) -> float:
        """Its own, if it has one; else 0 for margins, and 0.5 for probabilities and votes."""
        return self._rule.cut(classes)

    @property
    def knobs(self) -> dict[str, Knob]:
        """``param``, under the name lam, if there is one."""
        if self.param is None:
            return {}
        values, simpler = known_knob(self.original, self.param)
        chosen = values if self.values is None else self.values
        grid = (
            grid_around(params_of(self.original)[self.param]) if chosen is None else tuple(chosen)
        )
        return {"lam": Knob(self.param, grid, self.simpler or simpler)}

    def stops(self, name: str, size: Size) -> tuple[Any, ...]:
        """No more neighbours than a fold is sure to have."""
        values = super().stops(name, size)
        counts_rows = str(self.param).endswith("n_neighbors") and self.values is None
        return tuple(v for v in values if v <= size.rows / 2) if counts_rows else values

    def simpler_end(self, name: str) -> str | None:
        """Which end of any parameter is the simpler model, if that is known."""
        if name in ("lam", self.param):
            return super().simpler_end("lam")
        return known_knob(self.original, name)[1]

    def true_value(self, name: str, value: Any) -> Any:
        """See ``Model.true_value``."""
        return true_value(self.original, str(self.param) if name == "lam" else name, value)

    def asks_for(self, names: Sequence[Any]) -> set[Any]:
        """Those of these columns that the estimator refers to, and so cannot do without.

        If it picks any by position, that is all of them: to drop one would shift the rest.
        """
        picks = picked_columns(params_of(self.estimator))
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
        if name := boosting_rounds(self.estimator):
            params = self.parameters()
            fewer: Options = [{name: params[name] // n} for n in (2, 4) if params[name] >= n]
            yield Move("more boosting rounds", BIAS, [{name: 3 * params[name]}])
            yield Move("fewer boosting rounds", VARIANCE, fewer, "it has one round")

    def _lams_to_try(self, way: int) -> list[Any]:
        """The next value on the grid, and two beyond it. The far end is seldom of any use."""
        values = [value for value in self.knobs["lam"].values if value != 0]
        sizes = [self.true_value("lam", value) for value in (*values, self.lam)]
        *ranks, now = way * flexibility(sizes, self.simpler_end("lam"))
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
        estimator = set_params(clone(self.original), copy.deepcopy(changed))
        return self._with(estimator=estimator, changed=changed)

    def affordable_repeats(self, problem: Problem) -> float:
        """The cost is unknown, so few."""
        return 5 if len(problem.y) <= 2000 else 3

    def is_quick(self, problem: Problem) -> bool:
        """The cost is unknown, so only on few rows."""
        return len(problem.y) <= 1000

    def fit(self, problem: Problem, subsets: Subsets, path: Sequence[Any]) -> EstimatorFits:
        """Fit a clone on each subset."""
        every = [order[:size] for size in subsets.sizes for order in subsets.orders]
        fit = partial(Fitted.anew, self.estimator, self._rule, bool(self.raw))
        return EstimatorFits([fit(self._described(len(r)), problem.take(r)) for r in every])

    def as_trained(self, problem: Problem) -> EstimatorFits | None:
        """See ``Model.as_trained``."""
        if self.trained is None or not self.as_is:
            return None
        return EstimatorFits([self.trained.fitted(f"Your fitted {self!r}", problem)])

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
