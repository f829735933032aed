"""What to say beside a metric's value, so that it can be read."""

import math

from diagwidgets import wording
from diagwidgets.evaluation.setup import Setup
from diagwidgets.evaluation.squared import typical_miss


def miss(setup: Setup, value: float) -> str:
    """A squared error or an R² in the target's units, such as "24,600"; "" for other metrics."""
    size = typical_miss(setup, value)
    return "" if size is None or math.isnan(size) else wording.number(size)


def at_threshold(setup: Setup) -> str:
    """For a metric that counts mistakes in two classes, the threshold that curves count at."""
    counts = setup.data.target.task == "binary" and setup.metric.name in ("f1", "misclassification")
    return f" at threshold {setup.default_threshold:g}" * counts


def beside(setup: Setup, value: float) -> str:
    """What follows a validation score: its typical miss, or its threshold, or nothing."""
    size = miss(setup, value)
    return f" (a typical miss of {size})" if size else at_threshold(setup)
