import numpy as np
import pytest
from numpy.polynomial import Polynomial

import diagwidgets as dw
from tests.widgets.user import act, chart, page, scrub


def test_the_curve_is_the_median_of_the_engines_repeats(cars):
    marks, curve = chart(dw.LearningCurveExplorer(cars), "curve").marks, cars.learning_curve()
    np.testing.assert_allclose(marks["validation"].y, np.median(curve.validation, axis=1))
    np.testing.assert_allclose(marks["train"].y, np.median(curve.train, axis=1))
    assert marks["reference"].y[0] == cars.diagnose().reference
    assert marks["forecast"].y[-1] == pytest.approx(curve.forecast(marks["forecast"].x[-1]).value)


def test_the_picture_is_the_fit_to_the_subset_that_it_shows(cars):
    explorer = dw.LearningCurveExplorer(cars, lam=0, size=17)
    marks = chart(explorer, "fit").marks
    assert len(marks["train"].x) == 17
    expected = Polynomial.fit(marks["train"].x, marks["train"].y, 3)(marks["fit"].x)
    np.testing.assert_allclose(marks["fit"].y, expected, rtol=1e-7)


def test_scrubbing_sends_no_new_frames_and_the_axes_hold_still(cars):
    explorer = dw.LearningCurveExplorer(cars)
    act(explorer, "seen")
    serial, axes = explorer._renderer.scrubber.packed["serial"], chart(explorer, "curve").y
    scrub(explorer, size=int(explorer.result.sizes[3]), lam=100.0)
    assert (explorer.size, explorer.lam) == (explorer.result.sizes[3], 100)
    assert explorer._renderer.scrubber.packed["serial"] == serial
    assert chart(explorer, "curve").y == axes


def test_values_off_the_grid_get_their_own_stops(cars):
    explorer = dw.LearningCurveExplorer(cars)
    explorer.size, explorer.lam = 77, 0.123
    assert explorer._renderer.scrubber.stops == {"size": "77", "lam": "0.123"}
    with pytest.raises(ValueError, match="235"):
        explorer.size = 236


def test_the_headline_is_the_verdict_and_says_how_many_rows(cars):
    explorer = dw.LearningCurveExplorer(cars)
    assert page(explorer).select_one(".dw-answer b").text == f"{cars.diagnose().title}."
    act(explorer, "goal", value="0.5")
    assert "out of reach" in explorer.summary
    act(explorer, "target_error", value="2")
    assert explorer.summary.startswith("High bias")
    act(explorer, "target_error", value="")
    assert cars.setup.target_error is None


def test_a_pinned_curve_stays_when_the_model_changes(cars):
    explorer = dw.LearningCurveExplorer(cars)
    before = chart(explorer, "curve").marks["validation"].y
    act(explorer, "pin")
    explorer.degree = 1
    marks = chart(explorer, "curve").marks
    np.testing.assert_array_equal(marks["pinned_validation"].y, before)
    assert marks["validation"].y[-1] > before[-1]
    explorer.unpin()
    assert "pinned_validation" not in chart(explorer, "curve").marks


def test_mean_log_axes_and_single_repeats(cars):
    explorer = dw.LearningCurveExplorer(
        cars, average="mean", log_size=True, log_error=True, single_repeats=True, repeats=5
    )
    drawn, errors = chart(explorer, "curve"), explorer.result.validation
    assert drawn.x.log and drawn.y.log and errors.shape[1] == 5
    np.testing.assert_allclose(drawn.marks["validation"].y, errors.mean(axis=1))
    np.testing.assert_array_equal(drawn.marks["validation_spread"].y[: len(errors)], errors[:, 0])


def test_the_axis_suits_a_good_model_and_widens_only_for_a_curve_that_leaves_it():
    explorer = dw.LearningCurveExplorer(dw.datasets.noisy_curve(noise=0.05), degree=9, lam=0.001)

    def ends_at():
        drawn = chart(explorer, "curve")
        return drawn.y.share(drawn.marks["validation"].y)[-1]

    assert 0.15 < ends_at() < 1
    explorer.lam = 10_000
    assert 0.5 < ends_at() < 1


def test_a_log_axis_keeps_the_useful_errors_when_small_subsets_explode(cars):
    explorer = dw.LearningCurveExplorer(cars, degree=12, lam=0, log_error=True)
    drawn = chart(explorer, "curve")
    assert drawn.marks["validation"].y.max() > 1e7
    assert 0 < drawn.y.share(drawn.marks["train"].y)[-1] < 1
