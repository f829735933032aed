"""Other models against the current one, paired row by row so that the luck of the rows cancels."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import pandas as pd

from diagwidgets import wording
from diagwidgets.arrays import Floats, some
from diagwidgets.evaluation.fit import scored
from diagwidgets.evaluation.intervals import Estimate, contributions, gain_interval
from diagwidgets.evaluation.matrices import check
from diagwidgets.evaluation.metrics import METRICS, Metric
from diagwidgets.evaluation.setup import Setup
from diagwidgets.progress import steps


class Rival(NamedTuple):
    """One model's validation score, and that minus the current model's, with a 95% interval."""

    value: float
    change: Estimate
    outcome: str  # "better", "worse" or "within noise"


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(Mapping[str, Rival]):
    """Each model's ``value``, ``change`` and ``outcome``, by name, from ``Experiment.compare``.

    Attributes
    ----------
    current : float
        The current model's validation score.

    Examples
    --------
    >>> exp = dw.Experiment(dw.datasets.noisy_curve(300))
    >>> found = exp.compare({"cubic": dw.LinearRegression(degree=3)})
    >>> found["cubic"].value < found.current
    True
    """

    metric: Metric
    current: float
    rivals: Mapping[str, Rival]

    def __getitem__(self, name: str) -> Rival:
        return self.rivals[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.rivals)

    def __len__(self) -> int:
        return len(self.rivals)

    def to_frame(self) -> pd.DataFrame:
        """A row for each name.

        Returns
        -------
        DataFrame
            ``value``; ``change``, ``low`` and ``high`` against the current model; ``outcome``.

        Examples
        --------
        >>> exp = dw.Experiment(dw.datasets.noisy_curve())
        >>> exp.compare({"same": exp.model}).to_frame()["change"].tolist()
        [0.0]
        """
        rows = [(rival.value, *rival.change, rival.outcome) for rival in self.values()]
        return pd.DataFrame(rows, list(self), ["value", "change", "low", "high", "outcome"])

    def __repr__(self) -> str:
        lines = [
            f"  {name}: {wording.number(rival.value)}, a change of {rival.change}; {rival.outcome}"
            for name, rival in self.items()
        ]
        now = (
            f"The current model's validation {self.metric.label} is {wording.number(self.current)}."
        )
        return "\n".join([now, *lines])


def compare(setup: Setup, threshold: float, models: Mapping[str, Any]) -> Comparison:
    """Score each model on the rows that the current one is scored on."""
    if not isinstance(models, Mapping) or not models:
        raise TypeError('Name each model, as in compare({"trees": dw.BoostedTrees()}).')
    plain = replace(setup, log_target=False)
    others = {name: plain.changed(model=model) for name, model in models.items()}
    for other in others.values():
        check(other)
    metric = setup.metric
    if metric == METRICS["log_loss"] and not all(o.model.probabilities for o in others.values()):
        metric = METRICS["misclassification"]  # the default for a model with no probabilities
    current, before = _judged(setup, metric, threshold)
    rivals = {}
    for name, other in steps(list(others.items()), "Comparing"):
        value, after = _judged(other, metric, other.threshold_after(setup, threshold))
        change = gain_interval(after - before)._replace(value=value - current)
        rose, sure = change.value > 0, change.low > 0 or change.high < 0
        outcome = "better" if rose == metric.higher_is_better else "worse"
        rivals[name] = Rival(value, change, outcome if sure else "within noise")
    return Comparison(metric, current, rivals)


def _judged(setup: Setup, metric: Metric, threshold: float) -> tuple[float, Floats]:
    """The metric on the validation rows, and its contributions, which pair up between models."""
    data, found = setup.data, scored(setup)
    y, weights = data.target.y[found.rows], some(data.weights, found.rows)
    each = contributions(metric, y, found.scores, threshold, data.strata(found.rows)[1], weights)
    return float(metric(y, found.scores, threshold, weights)), each
