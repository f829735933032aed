import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from diagwidgets.charts.axes import linear_axis, log_axis, setting_axis

quick = settings(derandomize=True, deadline=None)


@quick
@given(st.floats(-1e12, 1e12), st.floats(0, 1e12))
def test_linear_ticks_are_few_distinct_and_in_range(low, span):
    axis = linear_axis("", low, low + span)
    assert 1 <= len(axis.ticks) == len(set(axis.ticks.values())) <= 7
    assert (np.abs(axis.share(list(axis.ticks)) - 0.5) < 0.501).all()


@quick
@given(st.floats(1e-12, 1e6), st.floats(1.1, 1e12))
def test_log_ticks_are_few_distinct_and_in_range(low, ratio):
    axis = log_axis("", low, low * ratio)
    assert 2 <= len(axis.ticks) == len(set(axis.ticks.values())) <= 7
    assert (np.abs(axis.share(list(axis.ticks)) - 0.5) < 0.501).all()


def test_zero_and_infinity_are_safe_to_draw():
    assert np.isfinite(log_axis("", 1, 100).place([0, np.inf, -1])).all()
    assert linear_axis("", 0, 4e9).place(np.array([3_000_000_000])).tolist() == [3e9]


def test_lambda_zero_gets_its_own_labelled_stop():
    axis, at = setting_axis("λ", [0, 0.01, 1, 100])
    assert axis.log and 0 < at[0] < 0.01 and axis.ticks[at[0]] == "0"
