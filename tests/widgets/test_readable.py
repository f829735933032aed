"""Numbers can be read, and each agrees with the picture and the threshold beside it."""

import re

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from sklearn.metrics import mean_absolute_error, root_mean_squared_error

import diagwidgets as dw
from diagwidgets import wording
from diagwidgets.charts.axes import linear_axis, log_axis, short_names
from diagwidgets.models.solvers.boosting import Booster
from tests.widgets.user import act, chart, page


def houses(**settings):
    """Prices whose noise is a fixed share of them."""
    rng = np.random.default_rng(0)
    area = rng.uniform(30, 300, 1500)
    frame = pd.DataFrame({"area": area, "price": 4000 * area * rng.normal(1, 0.1, 1500)})
    return dw.Experiment(frame, "price", **settings)


def frame_text(widget, slot):
    markup = widget._view.frames.frame(widget._view.at)[slot]
    return " ".join(BeautifulSoup(markup, "html.parser").text.split())


def test_a_squared_error_comes_with_a_typical_miss_and_no_exponent():
    exp = houses()
    p, slider, explorer = exp.predictions(), dw.LambdaSlider(exp), dw.LearningCurveExplorer(exp)
    miss = wording.number(root_mean_squared_error(p.y_true, p.scores))
    texts = [repr(exp.learning_curve()), repr(exp.sweep(lam=[1])), slider.summary]
    texts += [frame_text(explorer, "curve.caption"), page(dw.Workbench(exp, tab="history")).text]
    for text in texts:
        assert miss in text and "billion" in text and not re.search(r"\de\d", text)
    test = exp.setup.data.table.frame.iloc[exp.split.test]
    expected = root_mean_squared_error(test.price, exp.fit().predict(test))
    assert exp.evaluate().typical_miss == pytest.approx(expected)
    assert wording.number(expected) in page(dw.Workbench(exp, tab="test")).text


def test_the_scale_is_in_the_label():
    axis = linear_axis("error", 0, 1.2e9)
    assert (axis.label, axis.ticks[5e8]) == ("error (billions)", "0.5")
    axis = log_axis("error", 1e8, 1e10)
    assert (axis.label, axis.ticks[1e10]) == ("error (billions)", "10")
    assert log_axis("error", 1, 1e6).ticks[1e6] == "10⁶"


def test_slices_use_the_metric_and_point_to_a_log_target():
    exp = houses(metric="mae")
    p, found = exp.predictions(), exp.predictions().slices()[0]
    rows = found.positions
    assert found.value == pytest.approx(mean_absolute_error(p.y_true[rows], p.scores[rows]))
    table = dw.ErrorAnalysisTable(exp)
    assert "mean absolute error" in page(table).select_one("th.dw-folds").text
    assert "try a log target" in repr(found) and "try a log target" in page(table).text
    exp.update(metric="r2")
    assert "R²" in page(table).select_one("th.dw-folds").text


def test_a_slice_that_is_worse_in_proportion_too_gets_no_hint():
    rng = np.random.default_rng(0)
    y = rng.uniform(100, 300, 1000)
    said = y * rng.normal(1, np.where(y > 250, 0.3, 0.02))
    assert not dw.Predictions(y, said, {"size": y}).slices()[0].large_targets


def test_the_decomposition_is_in_the_metrics_units():
    exp = dw.Experiment(dw.datasets.noisy_curve(noise=0.5))
    assert exp.decompose().in_metric["noise"] == pytest.approx(0.125)
    assert "half mean squared error" in repr(exp.decompose())
    exp.update(metric="r2")
    assert exp.decompose().in_metric["noise"] == pytest.approx(
        0.25 / exp.predictions().y_true.var()
    )


@pytest.mark.parametrize("spread", [1, 1e-4, 1e-12, 1e7])
def test_a_printed_threshold_gives_the_same_counts(spread):
    rng = np.random.default_rng(0)
    y, scores = rng.random(300) < 0.3, 0.9 + spread * rng.normal(size=300)
    curve = dw.Predictions(y, scores).thresholds()
    for threshold in [*scores, np.nextafter(scores.max(), np.inf)]:
        typed = float(curve.written(threshold).replace("−", "-"))
        assert ((scores >= typed) == (scores >= threshold)).all()


def test_a_report_gives_each_f1_its_threshold_and_names_the_columns(moons, tmp_path):
    moons.update(metric="f1", threshold=0.3)
    text = BeautifulSoup(moons.report(tmp_path / "r.html").read_text("utf-8"), "html.parser").text
    assert "count F1 at threshold 0.5." in text and "Threshold 0.300" in text
    assert f"uses 2 columns\n{', '.join(moons.columns)}" in text


def test_a_new_metric_clears_the_goal_and_rescores_the_pin(cars):
    explorer = dw.LearningCurveExplorer(cars, goal=8)
    explorer.pin()
    cars.update(metric="r2")
    expected = np.median(explorer.result.validation, axis=1)
    cars.update(degree=1)
    assert explorer.goal is None and "Reaching" not in explorer.summary
    assert chart(explorer, "curve").marks["pinned_validation"].y == pytest.approx(expected)


def test_the_goal_and_the_captions_follow_what_is_drawn(cars):
    explorer = dw.LearningCurveExplorer(cars, degree=8, lam=0, average="mean", goal=15)
    curve = explorer.result
    rows = int(re.search(r"about (\d+) rows", explorer.summary)[1])
    assert rows > curve.sizes[curve.validation.mean(axis=1) > 15].max() > curve.size_for(15).value
    explorer.size = int(curve.sizes[5])
    assert "mean of 50 repeats" in frame_text(explorer, "curve.caption")
    assert wording.number(curve.validation[5, 0]) in frame_text(explorer, "fit.caption")


@pytest.mark.parametrize("name", ["LearningCurveExplorer", "LambdaSlider"])
def test_a_score_has_no_log_scale(cars, name):
    widget = getattr(dw, name)(cars, degree=8, lam=0, metric="r2", log_error=True)
    axis = chart(widget, "curve").y
    widget.log_error = False
    assert axis == chart(widget, "curve").y and not page(widget).select("[data-act=log_error]")


def test_a_heavy_penalty_keeps_the_curve_on_the_chart():
    explorer = dw.LearningCurveExplorer(dw.datasets.ames(), answers=False, repeats=3)
    explorer.lam = 10_000
    drawn = chart(explorer, "curve")
    assert (drawn.y.share(drawn.marks["validation"].y) <= 1).all()


def test_long_names_are_not_cut_alike():
    names = [f"customer complaint about {topic}" for topic in ("billing", "bills", "delivery")]
    for most in (9, 20):
        cut = short_names([*names, "a" * 30 + "1", "a" * 30 + "2", "other"], most)
        assert len(set(cut)) == 6 and max(map(len, cut)) <= most and cut[2] == "…delivery"


def test_every_number_of_rounds_comes_from_one_fit_to_each_subset(monkeypatch):
    model, fits, real = dw.BoostedTrees(3), [], Booster.__init__
    explorer = dw.LearningCurveExplorer(
        dw.datasets.noisy_curve(), model=model, repeats=1, answers=False
    )
    monkeypatch.setattr(Booster, "__init__", lambda *args: fits.append(real(*args)))
    act(explorer, "seen")
    family = explorer._view.memo.last("family")
    assert len(family.made) == len(family.values) and len(fits) == len(family.plan.sizes)
    alone = dw.Experiment(dw.datasets.noisy_curve(), model=dw.BoostedTrees(20))
    together = family.made[family.values.index(20)].curve
    assert together.validation == pytest.approx(alone.learning_curve(repeats=1).validation)
