"""Numbers and lists as they are printed."""

import numpy as np
import pytest

from diagwidgets import wording


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (0.5, "0.500"),
        (-0.0, "0"),
        (99.96, "100"),
        (-12345.6, "−12,300"),
        (999_999, "1.00 million"),
        (-3.03e8, "−303 million"),
        (1.38e9, "1.38 billion"),
        (2e15, "2.00 × 10¹⁵"),
        (1.234e-7, "1.23 × 10⁻⁷"),
        (np.nan, "undefined"),
        (np.inf, "∞"),
    ],
)
def test_number(value, text):
    assert wording.number(value) == text


@pytest.mark.parametrize(
    ("share", "text"),
    [(0, "0%"), (1e-5, "<0.1%"), (0.048, "4.8%"), (0.5, "50%"), (0.99999, "99.9%"), (1, "100%")],
)
def test_percent(share, text):
    assert wording.percent(share) == text


def test_lists():
    assert wording.listing(np.arange(1003), 2) == "0, 1 and 1,001 more"
    assert wording.choices("lamb", ["degree", "lam"]) == "Did you mean 'lam'?"
    assert wording.choices("q", ["degree", "lam"]) == "Choose from 'degree', 'lam'."


def test_a_pipelines_step_is_named_only_where_it_tells_two_parameters_apart():
    assert wording.settings({"svc__C": 1, "lam": 0.5}) == "C = 1, λ = 0.5"
    assert wording.settings({"a__C": 1, "b__C": 2}) == "a__C = 1, b__C = 2"
