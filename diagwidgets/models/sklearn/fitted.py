"""One outside estimator, fitted on one subset, with its scores in our form."""

import copy
import pickle
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from diagwidgets import wording
from diagwidgets.arrays import Array, Bools, Floats, Ints, Matrix, take_rows
from diagwidgets.data.limits import check_size
from diagwidgets.models.level_means import LevelMeans
from diagwidgets.models.model import FitError, Fits, Part, Problem
from diagwidgets.models.sklearn.parameters import for_unseen_levels
from diagwidgets.models.solvers.batch import Batch


class Fitted:
    """One fitted clone. It sees the user's own labels, so that ``class_weight`` keeps its sense."""

    def __init__(
        self, estimator: Any, raw: bool, described: str, problem: Problem, rows: Ints
    ) -> None:
        self.estimator, self.raw, self.described = clone(estimator), raw, described
        self.method = score_method(estimator) if problem.classes else "predict"
        params = params_of(self.estimator)
        if unseeded := [k for k, v in params.items() if k.endswith("random_state") and v is None]:
            self.estimator.set_params(**dict.fromkeys(unseeded, problem.seed))
        # A subset can lack a level that the training rows have, which is no fault of the model's.
        subset = isinstance(problem, Part) or len(rows) < len(problem.y)
        if subset and (lenient := for_unseen_levels(params)):
            self.estimator.set_params(**lenient)
        x, y = take_rows(problem.x, rows), problem.y[rows]
        self.coded = slice(problem.scaled, problem.scaled + len(problem.levels))
        self.scaled, self.means = 0 if raw else problem.scaled, []
        if problem.levels:
            codes, targets = self._codes(x), problem.targets(rows[None])[0]
            learned = [
                LevelMeans.learn(column, levels, targets, problem.seed)
                for column, levels in zip(codes, problem.levels, strict=True)
            ]
            self.means = [means for means, _ in learned]
            x = self._with_means(x, [own for _, own in learned])
            self.scaled += len(self.means) * problem.outputs
        if self.scaled:
            numeric = _dense(x[:, : self.scaled])
            batch = Batch(numeric[None], self.scaled)
            self.mean, self.factor, self.floor = batch.mean[0], batch.factor[0], -np.inf
            if (tags := tags_of(estimator)) and tags.input_tags.positive_only:  # as MultinomialNB
                self.mean, self.floor = numeric.min(axis=0), 0.0
        self.labels = _as_labels(problem.classes)
        self._call("fit", x, self.labels[y] if problem.classes else y)
        if problem.classes:  # the class of each column of scores
            self.seen = np.asarray(getattr(self.estimator, "classes_", np.unique(self.labels[y])))

    def scores(self, x: Matrix) -> Floats:
        """One fit's scores, with classes in our order."""
        if self.means:
            x = self._with_means(x, [m(c) for m, c in zip(self.means, self._codes(x), strict=True)])
        out = np.asarray(self._call(self.method, x))
        if out.shape[:1] != x.shape[:1]:
            raise FitError(f"{self.described} gives shape {out.shape} for {x.shape[0]:,} rows.")
        if len(self.labels):
            table = self._votes(out) if self.method == "predict" else self._by_class(out)
            out = table[:, 1] if len(self.labels) == 2 else table
        else:
            out = out.ravel()
        scores = out.astype(float)
        if not np.isfinite(scores).all():
            raise FitError(f"{self.described} predicts NaN or infinity.")
        return scores

    def _codes(self, x: Matrix) -> Floats:
        return np.asarray(_dense(x[:, self.coded]).T)

    def _with_means(self, x: Matrix, means: list[Floats]) -> Matrix:
        """x with its columns of codes replaced."""
        numeric = np.hstack([_dense(x[:, : self.coded.start]), *means])
        return _beside(numeric, x[:, self.coded.stop :])

    def _votes(self, said: Array) -> Array:
        votes: Array = said.reshape(-1, 1) == self.labels
        if not (known := votes.any(axis=1)).all():
            raise FitError(
                f"{self.described} predicts {wording.listing(said.ravel()[~known], 3)}, and the "
                f"classes are {wording.listing(self.labels)}. Give scores through predict_proba."
            )
        return votes

    def _by_class(self, out: Array) -> Array:
        """A column for each of our classes; one that the fit never saw gets the lowest score."""
        margins = self.method == "decision_function"
        if len(self.seen) == 2 and out.size == len(out):
            out = np.column_stack([-out if margins else 1 - out, out])
        if out.shape[1:] != self.seen.shape or not np.isin(self.seen, self.labels).all():
            raise FitError(f"{self.described} must give one score for each of its classes.")
        table = np.full((len(out), len(self.labels)), float(out.min()) if margins else 0.0)
        table[:, (self.seen[:, None] == self.labels).argmax(axis=1)] = out
        return table

    def _given(self, x: Matrix) -> Matrix:
        """x as the estimator gets it. A copy: it may write to it, as with copy=False."""
        if hasattr(x, "toarray") and not self.raw and _refuses_sparse(self.estimator):
            subject = f"The dense matrix for {self.described}"
            check_size("cells", x.shape[0] * x.shape[1], subject, "Use a smaller vocabulary.")
            x = x.toarray()
        if not self.scaled:
            return x.copy()
        z = np.maximum((_dense(x[:, : self.scaled]) - self.mean) * self.factor, self.floor)
        return _beside(z, x[:, self.scaled :])

    def _call(self, method: str, x: Matrix, *rest: Any) -> Any:
        x = self._given(x)
        try:
            return getattr(self.estimator, method)(x, *rest)
        except Exception as error:
            reason = str(error).strip().split("\n\n")[0].rstrip(".")
            message = f"{self.described} failed in {method}: {reason}.{self._hint(reason)}"
            raise FitError(message) from error

    def _hint(self, reason: str) -> str:
        if "unknown categories" in reason:
            return " No training row has them: set handle_unknown= on the encoder."
        if self.raw and ("NaN" in reason or "convert" in reason):
            return (
                " It was given your own columns; for the encoded matrix, with no text or gaps, "
                "pass model=dw.Estimator(pipeline, raw=False)."
            )
        if self.scaled and "negative" in reason.lower():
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

    def scores(self, x: Matrix, which: slice) -> Floats:
        """See ``Fits.scores``."""
        return np.stack([fitted.scores(x) for fitted in self.fitted[which]])


def clone(estimator: Any) -> Any:
    """A copy that is safe to fit."""
    cloner = getattr(estimator, "__sklearn_clone__", None)
    return cloner() if cloner else copy.deepcopy(estimator)


def params_of(estimator: Any) -> dict[str, Any]:
    """The estimator's parameters, if it lists any."""
    return dict(estimator.get_params()) if hasattr(estimator, "get_params") else {}


def tags_of(estimator: Any) -> Any:
    """What a scikit-learn estimator says of itself, or None."""
    return estimator.__sklearn_tags__() if hasattr(estimator, "__sklearn_tags__") else None


def score_method(estimator: Any) -> str:
    """The most informative way in which a classifier gives scores."""
    methods = ("predict_proba", "decision_function", "predict")
    return next(method for method in methods if hasattr(estimator, method))


def _dense(x: Matrix) -> Matrix:
    return x if isinstance(x, np.ndarray) else x.toarray()


def _beside(numeric: Floats, rest: Matrix) -> Matrix:
    if isinstance(rest, np.ndarray):
        return np.hstack([numeric, rest])
    from scipy.sparse import csr_array, hstack

    return hstack([csr_array(numeric), rest], format="csr")


def _refuses_sparse(estimator: Any) -> bool:
    tags = tags_of(estimator)
    return tags is not None and not tags.input_tags.sparse


def _as_labels(classes: tuple[Any, ...]) -> Array:
    """Whole numbers and booleans as they are, and the rest as text: 0.5 is no class to them."""
    whole = all(isinstance(label, int) for label in classes)
    return np.array(classes if whole else [str(label) for label in classes])
