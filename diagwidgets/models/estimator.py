"""Any scikit-learn-style estimator, as a model."""

import copy
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, field
from numbers import Integral, Real
from typing import Any, ClassVar, Self

import numpy as np

from diagwidgets.arrays import Bools, Floats, Matrix
from diagwidgets.models.batch import Batch
from diagwidgets.models.model import Knob, Model, Problem, Subsets

_DECADES = tuple(float(f"{digit}e{power}") for power in range(-3, 3) for digit in (1, 3))
# The parameters that are found without help, most telling first.
_KNOWN = {
    "C": ((*_DECADES, 1e3), "low"),
    "alpha": ((1e-4, 3e-4, *_DECADES, 1e3), "high"),
    "n_neighbors": ((1, 2, 3, 5, 8, 12, 20), "high"),
    "max_depth": ((1, 2, 3, 4, 6, 8, 12, 20), "low"),
    "max_leaf_nodes": ((2, 4, 8, 16, 32, 64, 128), "low"),
    "min_samples_leaf": ((1, 2, 5, 10, 20, 50, 100), "high"),
    "l2_regularization": ((0.0, *_DECADES[4:], 1e3), "high"),
    "reg_lambda": ((0.0, *_DECADES[4:], 1e3), "high"),
    "var_smoothing": (tuple(10.0**power for power in range(-9, 2)), "high"),
    "gamma": (_DECADES[:9], "low"),
    "degree": ((1, 2, 3, 4, 5), "low"),
}


class FitError(RuntimeError):
    """An estimator failed. The message gives the number of rows and the parameters."""


@dataclass(frozen=True, eq=False, repr=False)
class Estimator(Model):
    """An object with ``fit`` and ``predict``. It is cloned, so yours is never touched.

    Parameters
    ----------
    estimator : the estimator or Pipeline.
    param : the parameter that LambdaSlider drives, and that ``lam`` stands for.
    values : the values of ``param`` to try.
    simpler : "high" or "low", the end of ``param`` at which the model is simpler.
    raw : whether it gets your own columns (default for a Pipeline) or the encoded matrix.
    """

    estimator: Any
    param: str | None = None
    _: KW_ONLY
    values: Sequence[Any] | None = None
    simpler: str | None = None
    raw: bool | None = None
    original: Any = field(init=False)  # the clone made on entry
    changed: dict[str, Any] = field(init=False, default_factory=dict)  # set since then
    degree: ClassVar[int] = 1  # type: ignore[misc]
    batched: ClassVar[bool] = False
    points: ClassVar[int] = 8

    def __post_init__(self) -> None:
        given = self.estimator
        if isinstance(given, type):
            raise TypeError(f"Pass an instance, {given.__name__}(), not the class.")
        if not (hasattr(given, "fit") and hasattr(given, "predict")):
            raise TypeError(f"A model needs fit and predict methods; got {given!r}.")
        if self.simpler not in (None, "high", "low"):
            raise ValueError(f"simpler must be 'high' or 'low'; got {self.simpler!r}.")
        params = _params(given)
        if self.param is not None and self.param not in params:
            raise ValueError(f"There is no parameter {self.param!r}. Choose from {sorted(params)}.")
        piped = any(hasattr(part, "steps") for part in (given, *params.values()))
        clone = _clone(given)
        vars(self).update(estimator=clone, original=clone, param=self.param or _find_param(params))
        vars(self).update(raw=piped if self.raw is None else self.raw)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Estimator) and self._key() == other._key()

    def __hash__(self) -> int:
        return hash(self._key())

    def __repr__(self) -> str:
        text = " ".join(repr(self.estimator).split())
        return type(self.estimator).__name__ if " at 0x" in text or len(text) > 90 else text

    def _key(self) -> tuple[int, str]:
        return id(self.original), repr(sorted(self.changed.items()))

    @property
    def lam(self) -> Any:  # type: ignore[override]
        """The value of ``param``."""
        return None if self.param is None else _params(self.estimator)[self.param]

    @property
    def classifies(self) -> bool | None:
        """What the estimator says of itself."""
        tags = _tags(self.estimator)
        kind = tags.estimator_type if tags else getattr(self.estimator, "_estimator_type", None)
        return {"classifier": True, "regressor": False}.get(kind or "")

    @property
    def probabilities(self) -> bool:
        """Whether scores come from ``predict_proba``, or are hard 0/1 predictions."""
        return _method(self.estimator) != "decision_function"

    @property
    def knobs(self) -> dict[str, Knob]:
        """``param``, under the name lam, if there is one."""
        if self.param is None:
            return {}
        values, simpler = _KNOWN.get(self.param.rsplit("__")[-1], (None, None))
        chosen = values if self.values is None else self.values
        grid = _around(_params(self.original)[self.param]) if chosen is None else tuple(chosen)
        return {"lam": Knob(self.param, grid, self.simpler or simpler)}

    def simpler_end(self, name: str) -> str | None:
        """Which end of any parameter is the simpler model, if that is known."""
        if name in ("lam", self.param):
            return self.knobs["lam"].simpler
        return _KNOWN.get(name.rsplit("__")[-1], (None, None))[1]

    def named_columns(self) -> set[Any]:
        """The columns that a ColumnTransformer in the estimator asks for by name."""
        lists = [v for k, v in _params(self.estimator).items() if k.endswith("transformers")]
        chosen = [step[2] for steps in lists for step in steps if not callable(step[2])]
        return {
            name for columns in chosen for name in np.atleast_1d(columns) if isinstance(name, str)
        }

    @property
    def wants_texts(self) -> bool:
        """Whether it starts with a text vectoriser, which takes a list and not a table."""
        return hasattr(getattr(self.estimator, "steps", [(None, None)])[0][1], "build_analyzer")

    def parameters(self) -> dict[str, Any]:
        """The estimator's own parameters, and lam."""
        return _params(self.estimator) | ({} if self.param is None else {"lam": self.lam})

    def with_parameters(self, **changes: Any) -> Self:
        """A copy with these parameters."""
        named = {str(self.param) if k == "lam" else k: v for k, v in changes.items()}
        before = _params(self.original)
        changed = {k: v for k, v in (self.changed | named).items() if v is not before.get(k)}
        changed = {k: v for k, v in changed.items() if repr(v) != repr(before.get(k))}
        model, estimator = copy.copy(self), _clone(self.original)
        if changed:
            estimator.set_params(**changed)
        vars(model).update(estimator=estimator, changed=changed)
        return model

    def affordable_repeats(self, problem: Problem) -> float:
        """The cost is unknown, so few."""
        return 5 if len(problem.y) <= 2000 else 3

    def fit(self, problem: Problem, subsets: Subsets, lams: Sequence[Any]) -> "EstimatorFits":
        """Fit every subset at every value of ``param``, one at a time."""
        models = [self if lam is self.lam else self.with_parameters(lam=lam) for lam in lams]
        rows = [order[:size] for size in subsets.sizes for order in subsets.orders]
        return EstimatorFits([Fitted(model, problem, r) for r in rows for model in models])


def take_rows(x: Matrix, rows: Any) -> Matrix:
    """Rows by position, from an array, a sparse matrix or a DataFrame."""
    return x.iloc[rows] if hasattr(x, "iloc") else x[rows]


class Fitted:
    """One fitted clone. It sees the user's own labels, so that ``class_weight`` keeps its sense."""

    def __init__(self, model: Estimator, problem: Problem, rows: Any) -> None:
        self.model, self.classes, self.size = model, problem.classes, len(rows)
        self.estimator = _clone(model.estimator)
        params = _params(self.estimator)
        if unseeded := [k for k, v in params.items() if k.endswith("random_state") and v is None]:
            self.estimator.set_params(**dict.fromkeys(unseeded, problem.seed))
        x, y = take_rows(problem.x, rows), problem.y[rows]
        self.scaled = 0 if model.raw or not isinstance(x, np.ndarray) else problem.scaled
        if self.scaled:
            batch = Batch(x[None, :, : self.scaled], self.scaled)
            self.mean, self.factor = batch.mean[0], batch.factor[0]
        self.labels = np.array(self.classes)
        self._call("fit", x, self.labels[y] if self.classes else y)

    def scores(self, x: Matrix) -> Floats:
        """One fit's scores, with classes in our order."""
        if not self.classes:
            return self._finite(np.ravel(self._call("predict", x)))
        method = _method(self.model.estimator)
        out = np.asarray(self._call(method, x))
        if method == "predict":
            table = (out.reshape(-1, 1) == self.labels).astype(float)
        else:
            out = np.column_stack([-out, out]) if out.ndim == 1 else out
            seen = np.asarray(getattr(self.estimator, "classes_", np.sort(self.labels)))
            table = np.full(
                (len(out), len(self.labels)), 0 if self.model.probabilities else out.min()
            )
            table = table.astype(float)
            table[:, (seen[:, None] == self.labels).argmax(axis=1)] = out
        return self._finite(table[:, 1] if len(self.classes) == 2 else table)

    def _finite(self, scores: Any) -> Floats:
        if not np.isfinite(scores := np.asarray(scores, dtype=float)).all():
            raise FitError(f"{self._described()} predicts NaN or infinity.")
        return np.asarray(scores)

    def _described(self) -> str:
        tuned = {self.model.param: self.model.lam} if self.model.param else {}
        settings = ", ".join(f"{k}={v!r}" for k, v in (tuned | self.model.changed).items())
        return (
            f"{self.model!r} on {self.size:,} training rows{f' with {settings}' * bool(settings)}"
        )

    def _call(self, method: str, x: Matrix, *rest: Any) -> Any:
        if self.scaled:
            x = np.hstack([(x[:, : self.scaled] - self.mean) * self.factor, x[:, self.scaled :]])
        elif hasattr(x, "toarray") and not self.model.raw:
            tags = _tags(self.estimator)
            x = x if tags is None or tags.input_tags.sparse else x.toarray()
        try:
            return getattr(self.estimator, method)(x, *rest)
        except Exception as error:
            reason = str(error).strip().split("\n\n")[0].rstrip(".")
            hint = (
                " It was given your own columns; for the encoded matrix, with no text or gaps, "
                "pass model=dw.Estimator(pipeline, raw=False)."
            ) * bool(self.model.raw and ("NaN" in reason or "convert" in reason))
            raise FitError(f"{self._described()} failed in {method}: {reason}.{hint}") from error


@dataclass(frozen=True, eq=False)
class EstimatorFits:
    """Fitted clones, in the order of ``Fits``."""

    fitted: list[Fitted]

    @property
    def unbounded(self) -> Bools:
        """Nothing is known of an outside solver, so no fit is marked."""
        return np.zeros(len(self.fitted), dtype=bool)

    def scores(self, x: Matrix, which: slice) -> Floats:
        """See ``Fits.scores``."""
        return np.stack([fitted.scores(x) for fitted in self.fitted[which]])


def _clone(estimator: Any) -> Any:
    cloner = getattr(estimator, "__sklearn_clone__", None)
    return cloner() if cloner else copy.deepcopy(estimator)


def _params(estimator: Any) -> dict[str, Any]:
    return dict(estimator.get_params()) if hasattr(estimator, "get_params") else {}


def _tags(estimator: Any) -> Any:
    return estimator.__sklearn_tags__() if hasattr(estimator, "__sklearn_tags__") else None


def _method(estimator: Any) -> str:
    methods = ("predict_proba", "decision_function", "predict")
    return next(method for method in methods if hasattr(estimator, method))


def _find_param(params: dict[str, Any]) -> str | None:
    """The most telling known parameter, from a Pipeline's last step if several steps have it."""
    for known in _KNOWN:
        for name in reversed(params):
            step = name.removesuffix(known)
            # In gradient boosting, alpha is a quantile and not a penalty.
            quantile = known == "alpha" and f"{step}n_estimators" in params
            if step != name and (not step or step.endswith("__")) and not quantile:
                return name
    return None


def _around(value: Any) -> tuple[Any, ...]:
    """A grid for a parameter that we know nothing about but its present value."""
    if isinstance(value, bool) or not isinstance(value, Real) or not float(value) > 0:
        raise ValueError(
            f"Say which values to try around {value!r}: dw.Estimator(..., values=[...])."
        )
    grid = float(value) * np.array([1 / 16, 1 / 8, 1 / 4, 1 / 2, 1, 2, 4])
    if isinstance(value, Integral):
        return tuple(sorted({max(round(v), 1) for v in grid.tolist()}))
    return tuple(v for v in grid.tolist() if v <= 1 or float(value) > 1)  # it may be a share
