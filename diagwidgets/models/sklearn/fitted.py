"""One outside estimator, fitted on one subset, with its scores in our form."""

import pickle
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, Self

import numpy as np

from diagwidgets import wording
from diagwidgets.arrays import Array, Bools, Floats, Ints, Matrix, take_rows
from diagwidgets.data.columns.labels import find_labels
from diagwidgets.models.model import FitError, Fits
from diagwidgets.models.problem import Part, Problem
from diagwidgets.models.sklearn.arguments import fit_estimator, weight_names
from diagwidgets.models.sklearn.inputs import Inputs, inputs_for
from diagwidgets.models.sklearn.inspection import chain, clone, params_of, parts_of, set_params
from diagwidgets.models.sklearn.libraries import library_of, quiet
from diagwidgets.models.sklearn.parameters import for_unseen_levels
from diagwidgets.models.sklearn.scoring import (
    MARGINS,
    VOTES,
    ScoreRule,
    agreeing,
    as_labels,
    read_classes,
    threshold_setter,
    tied,
)

_CHECKED = 100  # training rows on which our reading of a fit's scores is compared with its predict
_MISREAD = 0.1  # margins that contradict predict on a greater share of them mean something else
_WANTS_FLOAT32 = re.compile(r"float32|\b[Ff]loat\b.*\b[Dd]ouble\b|\b[Dd]ouble\b.*\b[Ff]loat\b")


class Fitted:
    """An estimator that has been fitted, here or by the user, and how its output is read."""

    def __init__(
        self, estimator: Any, rule: ScoreRule, inputs: Inputs, described: str, problem: Problem
    ) -> None:
        self.estimator, self.rule, self.inputs, self.described = estimator, rule, inputs, described
        self.classes, self.threshold = problem.classes, rule.cut(problem.classes)
        self.labels: Array = as_labels(problem.classes)  # what the estimator calls each class
        self.single = False  # whether it takes float32 only
        self.misread = False  # whether its margins are not to be read as one for each class
        self.asks_predict = True  # whether every row's class is checked, and not only a tie's
        self.caveat = ""

    @classmethod
    def anew(
        cls, estimator: Any, rule: ScoreRule, raw: bool, described: str, problem: Problem
    ) -> Self:
        """Fit a clone. It sees the user's own labels, so that ``class_weight`` keeps its sense."""
        if problem.weights is not None and not weight_names(estimator):
            raise FitError(
                f"{described} takes no sample_weight (nor can a Pipeline that resamples), so it "
                "cannot honour weights=. Choose another model, or drop weights=."
            )
        made = cls(clone(estimator), rule, inputs_for(estimator, raw), described, problem)
        _prepare(made.estimator, problem)
        if problem.classes and library_of(chain(estimator)[-1]) == "xgboost":
            made.labels = _counted_from_zero(made.labels, problem.y)
        y = made.labels[problem.y] if problem.classes else problem.y
        x = made.inputs.learn(problem)
        made._attempt("fit", partial(made._fit, y=y, problem=problem), x)
        return made._checked(problem, np.unique(y))

    @classmethod
    def as_trained(
        cls, trained: Any, rule: ScoreRule, inputs: Inputs, described: str, problem: Problem
    ) -> Self:
        """The user's own fit, untouched."""
        made = cls(trained, rule, inputs, described, problem)
        return made._checked(problem, np.sort(made.labels))

    def scores(self, x: Matrix) -> Floats:
        """One fit's scores, with classes in our order."""
        if not self.classes:
            return self._finite(self._call("predict", x).ravel())
        if self.rule.method == VOTES or self.misread:
            votes = np.eye(len(self.classes))[self._said(x)]
            return votes if len(self.classes) > 2 else votes[:, 1] - 0.5 + self.threshold
        scores = self._by_class(self._call(self.rule.method, x))
        asked = tied(scores, self.threshold) | self.asks_predict
        if len(rows := np.flatnonzero(asked)):
            scores[rows] = agreeing(scores[rows], self._said(take_rows(x, rows)), self.threshold)
        return scores

    def _fit(self, x: Matrix, y: Array, problem: Problem) -> None:
        y = y.astype(np.float32) if self.single and not self.classes else y
        fit_estimator(self.estimator, x, y, problem)

    def _checked(self, problem: Problem, labels: Array) -> Self:
        """Find the class of each column of scores, and see that they mean what predict says."""
        if not self.classes:
            return self
        self.columns = self._positions(np.asarray(getattr(self.estimator, "classes_", labels)))
        if self.rule.method == VOTES:
            return self
        x = take_rows(problem.x, slice(None, None, len(problem.y) // _CHECKED + 1))
        scores = self._call(self.rule.method, x)
        if self.rule.method == MARGINS and scores.ndim > 1 and scores.shape[1] > len(self.columns):
            self.misread = True  # one for each pair of classes, say
            return self
        scores = self._by_class(scores)
        differ = read_classes(scores, self.threshold) != self._said(x)
        share = float(np.mean(differ & ~tied(scores, self.threshold)))
        self.misread = not self.rule.probabilities and share > _MISREAD
        self.asks_predict = share > 0 or not isinstance(problem, Part)  # curves are spared the cost
        if self.rule.probabilities and share:
            self.caveat = (
                f"The model's predict contradicts its predict_proba on {wording.percent(share)} of "
                "the rows checked, so such rows' probabilities are moved to agree with it. If it "
                "has a threshold of its own, give that through FixedThresholdClassifier."
            )
        return self

    def _said(self, x: Matrix) -> Ints:
        return self._positions(self._call("predict", x).ravel())

    def _positions(self, labels: Array) -> Ints:
        """Our class for each of the estimator's labels."""
        distinct, which = np.unique(labels, return_inverse=True)
        found = find_labels(distinct.tolist(), self.labels.tolist())
        if self.classes[0] == f"not {self.classes[1]}":
            found = found.clip(min=0)  # one class against the rest
        if (found < 0).any():
            raise FitError(
                f"{self.described} predicts {wording.listing(distinct[found < 0], 3)}, and the "
                f"classes are {wording.listing(self.classes)}. The target must hold the labels "
                "that the model predicts, and scores must come from predict_proba."
            )
        return np.asarray(found[which])

    def _by_class(self, out: Array) -> Floats:
        """A column for each of our classes; one that the fit never saw gets the lowest score."""
        out, margins = self._finite(out), self.rule.method == MARGINS
        if len(self.columns) == 2 and out.size == len(out):
            out = np.column_stack([-out if margins else 1 - out, out])
        if out.shape[1:] != self.columns.shape:
            raise FitError(f"{self.described} must give one score for each of its classes.")
        table = np.full((len(out), len(self.classes)), float(out.min()) - 1 if margins else 0.0)
        table[:, self.columns] = out
        if len(self.classes) > 2:
            return table
        if not self.rule.tuned:
            return table[:, 1]
        found = ScoreRule.of(threshold_setter(self.estimator))
        return np.asarray(table[:, 1] - found.cut(self.classes))

    def _finite(self, out: Array) -> Floats:
        if not np.isfinite(scores := out.astype(float)).all():
            raise FitError(f"{self.described} predicts NaN or infinity.")
        return scores

    def _call(self, method: str, x: Matrix) -> Array:
        out = np.asarray(self._attempt(method, getattr(self.estimator, method), self.inputs(x)))
        if out.shape[:1] != x.shape[:1]:
            raise FitError(f"{self.described} gives shape {out.shape} for {x.shape[0]:,} rows.")
        return out

    def _attempt(self, name: str, method: Callable[[Matrix], Any], x: Matrix) -> Any:
        """Call a method; once more in float32, if the estimator turns out to want that."""
        try:
            return method(_as_float32(x) if self.single else x)
        except Exception as error:
            reason = str(error).strip().split("\n\n")[0].rstrip(".")
            if not self.single and _WANTS_FLOAT32.search(reason):
                self.single = True
                return self._attempt(name, method, x)
            message = f"{self.described} failed in {name}: {reason}.{self._hint(reason)}"
            raise FitError(message) from error

    def _hint(self, reason: str) -> str:
        if "unknown categories" in reason:
            return " No training row has them: set handle_unknown= on the encoder."
        if "'groups' parameter" in reason:
            return " Pass groups= to the Experiment."
        if type(self.inputs) is Inputs and ("NaN" in reason or "convert" in reason):
            return (
                " It was given your own columns; for the encoded matrix, with no text or gaps, "
                "pass model=dw.Estimator(estimator, raw=False)."
            )
        if self.inputs.scaled and "Negative values" in reason:
            return (
                " It was given standardised columns; for your own, "
                "pass model=dw.Estimator(estimator, raw=True)."
            )
        return ""

    @cached_property
    def nbytes(self) -> int:
        """About how much memory the fit holds, for the cache: a forest can hold a great deal."""
        arrays: list[pickle.PickleBuffer] = []
        try:
            rest = pickle.dumps(self.estimator, protocol=5, buffer_callback=arrays.append)
        except (pickle.PicklingError, AttributeError, TypeError):  # it holds a lambda, say
            return 10_000_000
        return len(rest) + sum(memoryview(array).nbytes for array in arrays)


@dataclass(frozen=True, eq=False)
class EstimatorFits(Fits):
    """Fitted clones, in the order of ``Fits``."""

    fitted: list[Fitted]

    @property
    def unbounded(self) -> Bools:
        """Nothing is known of an outside solver, so no fit is marked."""
        return np.zeros(len(self.fitted), dtype=bool)

    @property
    def caveat(self) -> str:
        """See ``Fits.caveat``."""
        return self.fitted[0].caveat

    def scores(self, x: Matrix, which: slice) -> Floats:
        """See ``Fits.scores``."""
        return np.stack([fitted.scores(x) for fitted in self.fitted[which]])


def _prepare(estimator: Any, problem: Problem) -> None:
    """Seed a clone, silence it, and have it give one margin for each class."""
    params = params_of(estimator)
    unseeded = [k for k, value in params.items() if k.endswith("random_state") and value is None]
    found: dict[str, Any] = dict.fromkeys(unseeded, problem.seed)
    found |= {name: "ovr" for name in params if name.endswith("decision_function_shape")}
    for path, part in parts_of(estimator):
        found |= {path + name: value for name, value in quiet(part).items()}
    if isinstance(problem, Part):  # it can lack a level that the training rows have
        found |= for_unseen_levels(params)
    set_params(estimator, found)
    for _, part in parts_of(estimator) if problem.left_out else ():
        if hasattr(part, "transformers"):
            part.transformers = [_without(problem.left_out, *step) for step in part.transformers]


def _without(left_out: tuple[Any, ...], name: str, step: Any, columns: Any) -> tuple[str, Any, Any]:
    """One entry of a ColumnTransformer, less the columns that the user has left out."""
    if callable(columns) or isinstance(columns, slice):
        return name, step, columns
    picks = np.atleast_1d(columns).tolist()
    kept = [pick for pick in picks if not (isinstance(pick, str) and pick in left_out)]
    return name, step, columns if len(kept) == len(picks) else kept


def _counted_from_zero(labels: Array, y: Ints) -> Array:
    """Labels for XGBoost, which takes only 0, 1, 2… with none left out.

    Numbers keep their order; of two words, the positive is 1. Absent classes come last.
    """
    order = labels if labels.dtype.kind in "biu" else np.arange(len(labels))
    absent = ~np.isin(np.arange(len(labels)), y)
    return np.argsort(np.lexsort([order, absent]))


def _as_float32(x: Matrix) -> Matrix:
    if hasattr(x, "columns"):
        return x.astype(dict.fromkeys(x.select_dtypes("number"), np.float32))
    return x.astype(np.float32) if x.dtype.kind in "fiu" else x
