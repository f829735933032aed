"""Mean squared error as bias², variance and noise, over fits on resampled training rows."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from diagwidgets import wording
from diagwidgets.arrays import Floats, Ints, ReadOnly, some
from diagwidgets.data.limits import check_size
from diagwidgets.data.splitting.shuffles import generator
from diagwidgets.evaluation.matrices import design
from diagwidgets.evaluation.preview import preview
from diagwidgets.evaluation.setup import Setup, cached
from diagwidgets.evaluation.squared import in_metric
from diagwidgets.evaluation.trials import subset_scores
from diagwidgets.models.problem import Subsets, stack_rows
from diagwidgets.models.tuning import checked_count

_MOST_ROWS = 20_000  # validation rows scored
_REPEATS, _SLOW_REPEATS = 50, 12  # fits by default, and for a slow model
_QUICK = 20  # a model is slow if it cannot afford this many repeats of a learning curve
_RESAMPLING_STREAM = 8  # names the random stream


@dataclass(frozen=True, eq=False, repr=False)
class Decomposition(ReadOnly):
    """The validation rows' mean squared error in parts, from ``Experiment.decompose``.

    Attributes
    ----------
    bias2 : float
        The squared distance of the average fit from the truth. Where the truth is unknown,
        this is bias² + noise.
    variance : float
        How much the fits differ from their average.
    noise : float or None
        The variance of the target about the truth; None where that is unknown.
    in_metric : dict
        Each part by its name, in the units that ``label`` names: those of the Experiment's
        metric, if its parts add up.
    repeats : int
        The number of resampled fits.
    fan : ndarray of shape (repeats, points), or None
        Each fit's curve, where there is one feature.

    Examples
    --------
    >>> line = dw.Experiment(dw.datasets.noisy_curve(noise=0.5)).decompose()
    >>> line.noise, line.bias2 > line.variance
    (0.25, True)
    """

    bias2: float
    variance: float
    noise: float | None
    repeats: int
    fan: Floats | None = None
    label: str = "mean squared error"
    per_mse: float = 1.0  # what a mean squared error of 1 is in the units of ``label``

    @property
    def in_metric(self) -> dict[str, float]:
        """Each part in the units of ``label``."""
        return {name: self.per_mse * value for name, value in self.parts.items()}

    @property
    def parts(self) -> dict[str, float]:
        """Each part by its name."""
        if self.noise is None:
            return {"bias² + noise": self.bias2, "variance": self.variance}
        return {"bias²": self.bias2, "variance": self.variance, "noise": self.noise}

    @property
    def total(self) -> float:
        """The mean squared error to expect of one resampled fit."""
        return sum(self.parts.values())

    def to_frame(self) -> pd.DataFrame:
        """One row per part.

        Returns
        -------
        DataFrame
            The column ``mse``, indexed by the parts' names.

        Examples
        --------
        >>> dw.Experiment(dw.datasets.noisy_curve()).decompose().to_frame().index.tolist()
        ['bias²', 'variance', 'noise']
        """
        return pd.DataFrame({"mse": self.parts})

    def __repr__(self) -> str:
        parts = ", ".join(f"{name} {wording.number(v)}" for name, v in self.in_metric.items())
        total, miss = map(wording.number, (self.per_mse * self.total, self.total**0.5))
        return (
            f"Over {self.repeats} resampled fits, {self.label} is {total} "
            f"(a typical miss of {miss}): {parts}."
        )


def decompose(setup: Setup, repeats: int | None = None) -> Decomposition:
    """The parts of the error. A root or an absolute error has none, so those get the MSE's."""
    found, metric = _decompose(setup, repeats), setup.metric
    if metric.from_mse is None or metric.name == "rmse":
        return found
    label = f"1 − {metric.label}" if metric.higher_is_better else metric.label
    total = float(metric.shortfall(in_metric(setup, found.total / 2)))
    return replace(found, label=label, per_mse=total / (found.total or 1))


@cached(Setup.fit_key)
def _decompose(setup: Setup, repeats: int | None) -> Decomposition:
    """Refit on bootstrap samples of the training rows (of whole groups, if there are groups)."""
    if setup.data.classes is not None:
        raise ValueError(
            "decompose() splits squared error, so it is for regression. Try diagnose()."
        )
    made, (train, validation) = design(setup, 0), setup.split.folds[0]
    if repeats is None:
        quick = setup.learner.affordable_repeats(made.problem) >= _QUICK
        repeats = _REPEATS if quick else _SLOW_REPEATS
    if checked_count(repeats, "repeats", 10_000) < 2:
        raise ValueError("Variance needs at least 2 repeats.")
    check_size("cells", repeats * len(train), "The resampling", "Use fewer repeats.")
    rng, groups = generator(setup.seed, _RESAMPLING_STREAM), setup.data.strata(train)[1]
    samples = np.array([_resample(len(train), groups, rng) for _ in range(repeats)])
    x, y, shown = made.x[:_MOST_ROWS], made.y[:_MOST_ROWS], preview(setup)
    if shown.axes:
        x = stack_rows(x, shown.probe)
    scores = subset_scores(setup, made.problem, Subsets(samples, (len(train),), True), x)[0]
    scores, fan = scores[:, : len(y)], scores[:, len(y) :] if shown.axes else None
    noise, dataset = None, setup.dataset
    own_target = dataset is not None and dataset.target == setup.data.target_column
    if dataset and own_target and dataset.truth is not None and dataset.noise is not None:
        y = dataset.truth(setup.data.table.frame.iloc[validation[:_MOST_ROWS]])
        noise = dataset.noise**2
    each = [(scores.mean(axis=0) - y) ** 2, scores.var(axis=0)]
    bias2, variance = np.average(each, 1, some(made.weights, slice(_MOST_ROWS)))
    return Decomposition(float(bias2), float(variance), noise, repeats, fan)


def _resample(n: int, groups: Ints | None, rng: np.random.Generator) -> Ints:
    if groups is None:
        return rng.integers(n, size=n)
    groups = np.unique(groups, return_inverse=True)[1]
    count = int(groups.max()) + 1
    times = np.bincount(rng.integers(count, size=count), minlength=count)
    return np.resize(rng.permutation(np.repeat(np.arange(n), times[groups])), n)
