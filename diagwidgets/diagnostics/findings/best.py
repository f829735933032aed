"""Findings are about the data, so they are judged by a plain loss, with the best model at hand."""

from dataclasses import replace

from diagwidgets.diagnostics.remedies.panel import panel, with_all_columns
from diagwidgets.evaluation.fit import validation_error
from diagwidgets.evaluation.metrics import METRICS, Metric
from diagwidgets.evaluation.setup import Setup
from diagwidgets.evaluation.squared import for_judging


def in_terms_of(setup: Setup, metric: Metric) -> Setup:
    """The same fit, scored by another metric."""
    return replace(setup, metric=metric, chosen_metric=metric, target_error=None)


def by_loss(setup: Setup) -> Setup:
    """The same fit, scored by half MSE or log loss; by mistakes, if it gives no probabilities."""
    classes = "log_loss" if setup.model.probabilities else "misclassification"
    return in_terms_of(setup, METRICS[classes if setup.data.target.classes else "half_mse"])


def contenders(setup: Setup) -> list[Setup]:
    """The panel's members on all columns, and the user's model, by their loss, best first.

    ``diagnose`` has fitted them all already.
    """
    members = [member.setup for member in panel(with_all_columns(for_judging(setup)))]
    comparable = not setup.data.target.classes or setup.model.probabilities
    return sorted(
        map(by_loss, members + [setup] * (comparable or not members)), key=validation_error
    )


def best_on_its_columns(setup: Setup) -> Setup:
    """The best model at hand that has just the columns in use."""
    return next((c for c in contenders(setup) if c.columns == setup.columns), by_loss(setup))
