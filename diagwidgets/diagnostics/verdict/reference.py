"""The error that can be had: that of the panel's best member, on all the usable columns."""

from dataclasses import dataclass

from diagwidgets.arrays import Floats
from diagwidgets.diagnostics.remedies.panel import panel, with_all_columns
from diagwidgets.evaluation.fit import constant_errors, training_error, validation_errors
from diagwidgets.evaluation.setup import Setup
from diagwidgets.models.model import Model


@dataclass(frozen=True, eq=False)
class Reference:
    """The winner's name, its errors on the validation rows, and its training shortfall."""

    name: str
    errors: Floats
    train: float
    model: Model | None = None  # None for a constant


def panel_reference(setup: Setup) -> Reference:
    """The best member, or a constant if none beats that."""
    constant, members = constant_errors(setup), panel(with_all_columns(setup))
    if not members or not validation_errors(best := members[0].setup).mean() < constant.mean():
        return Reference("a constant", constant, float(constant.mean()))
    name = best.learner.summary + " on all columns" * (best.columns != setup.columns)
    if best.learner.summary == setup.learner.summary and best.learner != setup.learner:
        name += f" with {best.learner.tuned}"
    train = setup.metric.shortfall(training_error(best))
    return Reference(name, validation_errors(best), train, best.learner)
