"""One run of scikit-learn's HistGradientBoosting, which can be read after any round."""

from collections.abc import Mapping
from contextlib import AbstractContextManager
from functools import cache
from itertools import islice
from typing import Any

import numpy as np

from diagwidgets.arrays import Array, Floats, Ints, Matrix, some
from diagwidgets.models.level_means import LevelMeans
from diagwidgets.models.model import Fits
from diagwidgets.models.problem import Problem, Scoring
from diagwidgets.models.solvers.losses import as_scores

MOST_LEVELS = 64  # a tree splits on so many levels directly, and on more by their mean target
_PATIENCE = 1.6  # early stopping waits for rounds whose learning rates add up to this
_THREADED = 2_000_000  # cells; on fewer, threads cost more than they save
_NEVER = -40.0  # the log odds of a class that no training row has


class Booster:
    """Fitted trees. ``under`` is the fit of the model that they build on, if any.

    With ``held`` rows, boosting stops once they gain no more. The trees are the same either way.
    """

    def __init__(
        self,
        problem: Problem,
        settings: Mapping[str, Any],
        under: Fits | None = None,
        held: Scoring | None = None,
    ) -> None:
        from sklearn import ensemble

        own = problem if under is None else problem.part(0)
        self.under, self.classes, self.outputs = under, len(problem.classes), problem.outputs
        self.seen = np.unique(problem.y) if self.classes else np.zeros(0, int)
        self.unit = float(np.abs(problem.y).max()) or 1.0  # gradients are held in float32
        start = self._start(problem.x)
        y = self._left(problem.y, start)
        targets = problem.targets(np.arange(len(y))[None])[0] if self.classes else y[None]
        self.means, extra = {}, []
        for j, levels in enumerate(own.levels, own.scaled):
            if levels > MOST_LEVELS:
                self.means[j], column = LevelMeans.learn(
                    own.x[:, j], levels, targets, own.seed, own.weights
                )
                extra.append(column)
        x = self._columns(own.x, start, extra)
        # A column that is all gaps, or never varies, has nothing to split.
        self.used = (np.fmin.reduce(x) < np.fmax.reduce(x)) | (np.ptp(np.isnan(x) * 1, axis=0) > 0)
        self.used[list(self.means)] = False
        coded = np.zeros(x.shape[1], dtype=bool)
        coded[own.scaled : own.scaled + len(own.levels)] = np.array(own.levels) > 2
        self.trees = (
            ensemble.HistGradientBoostingClassifier
            if self.classes
            else ensemble.HistGradientBoostingRegressor
        )(
            min_samples_leaf=int(np.clip(len(y) // 20, 2, 10)),
            max_features=0.4,
            max_bins=int(np.clip(len(y) // 16, MOST_LEVELS + 1, 255)),
            categorical_features=coded[self.used] if coded[self.used].any() else None,
            early_stopping=held is not None,
            n_iter_no_change=round(_PATIENCE / settings["learning_rate"]),
            tol=0,
            random_state=problem.seed % 2**32,
            **settings,
        )
        watched = {}
        if held is not None:
            known = np.isin(held.y, self.seen) if self.classes else np.ones(len(held.y), bool)
            rows, start = self._given(held.x)
            watched = {
                "X_val": rows[known],
                "y_val": self._left(held.y, start)[known],
                "sample_weight_val": some(held.weights, known),
            }
        with _threads(x.size):
            self.trees.fit(self._used(x), y, problem.weights, **watched)

    @property
    def best_rounds(self) -> int:
        """The number of rounds that suited the held rows best."""
        return int(np.argmax(self.trees.validation_score_[1:])) + 1

    @property
    def nbytes(self) -> int:
        """About how much memory the trees hold, for the cache."""
        each = 1000 + 2 * 56 * self.trees.max_leaf_nodes  # a node takes 56 bytes
        return int(self.trees.n_iter_ * self.outputs * each)

    def scores(self, x: Matrix, rounds: Ints) -> Floats:
        """The scores after each of these numbers of rounds, as ``Fits.scores`` gives them."""
        rows, start = self._given(x)
        staged = self.trees.staged_decision_function if self.classes else self.trees.staged_predict
        wanted = set(rounds.tolist())
        with _threads(rows.size):
            stages = enumerate(islice(staged(rows), max(wanted)), 1)
            found = {k: z.reshape(len(rows), -1).T for k, z in stages if k in wanted}
        z = np.stack([found[k] for k in rounds])
        if not self.classes:
            return np.asarray(z[:, 0] * self.unit + start[:, 0])
        if len(self.seen) < self.classes:
            logits = np.full((len(z), self.classes, len(rows)), _NEVER)
            if len(self.seen) <= 2:  # one output: the second class against the first
                z = np.concatenate([np.zeros_like(z), z], axis=1)[:, : len(self.seen)]
            logits[:, self.seen] = z
            z = logits if self.outputs > 1 else np.diff(logits, axis=1)
        return as_scores(z, True)

    def _start(self, x: Matrix) -> Floats:
        """rows × outputs: the prediction, or the log odds, of the model underneath."""
        if self.under is None:
            return np.zeros((x.shape[0], 0 if self.classes else 1))
        scores = self.under.scores(x.matrices[1], slice(None))[0].reshape(x.shape[0], -1)
        if not self.classes:
            return np.asarray(scores)
        scores = scores.clip(1e-12, 1 - 1e-12)
        return np.asarray(np.log(scores / (1 - scores)))

    def _left(self, y: Array, start: Floats) -> Array:
        """What the trees are to predict."""
        return y if self.classes else (y - start[:, 0]) / self.unit

    def _columns(self, x: Floats, start: Floats, means: list[Floats]) -> Floats:
        return np.hstack([x, *means, *[start] * (self.under is not None)])

    def _used(self, x: Floats) -> Floats:
        return x[:, self.used] if self.used.any() else np.zeros((len(x), 1))

    def _given(self, x: Matrix) -> tuple[Floats, Floats]:
        """New rows as the trees take them, and their start."""
        own, start = x if self.under is None else x.matrices[0], self._start(x)
        means = [table(own[:, j]) for j, table in self.means.items()]
        return self._used(self._columns(own, start, means)), start


@cache
def _thread_pools() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="openmp")


def _threads(cells: int) -> AbstractContextManager[Any]:
    return _thread_pools().limit(limits=1 if cells < _THREADED else None)  # type: ignore[no-any-return]
