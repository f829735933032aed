import numpy as np
import pytest
from bs4 import BeautifulSoup
from sklearn import metrics

import diagwidgets as dw
from tests.widgets.user import act, chart, page


def test_every_frame_has_the_counts_of_its_threshold(moons):
    frame_set, p = dw.PRThresholdDial(moons)._view.frames, moons.predictions()
    for i, threshold in enumerate(frame_set.tracks[0].values):
        cells = BeautifulSoup(frame_set.by_stop[i,]["confusion"], "html.parser").select("button")
        expected = metrics.confusion_matrix(p.y_true, p.scores >= threshold)[::-1, ::-1]
        assert [int(cell.contents[0]) for cell in cells] == expected.ravel().tolist()


def test_the_area_under_the_drawn_steps_is_the_average_precision(moons):
    steps, p = chart(dw.PRThresholdDial(moons), "curve").marks["curve"], moons.predictions()
    area = np.trapezoid(steps.y, steps.x)
    assert area == pytest.approx(metrics.average_precision_score(p.y_true, p.scores))


def test_the_button_goes_to_the_best_f1(moons):
    dial, p = dw.PRThresholdDial(moons), moons.predictions()
    act(dial, "best")
    best = max(metrics.f1_score(p.y_true, p.scores >= t) for t in p.scores)
    assert dial.point.f1 == pytest.approx(best)


def test_a_typed_threshold_is_exact_and_causes_no_refit(moons):
    dial, scores = dw.PRThresholdDial(moons), moons.predictions().scores
    act(dial, "threshold", value="0.123456789")
    assert moons.threshold == 0.123456789
    assert dial._renderer.scrubber.stops == {"threshold": "0.123456789"}
    assert moons.predictions().scores is scores


def test_each_goal_has_its_own_best_threshold(moons):
    dial = dw.PRThresholdDial(moons, fn_cost=20, min_precision=0.9)
    _, cheapest, precise = page(dial).select("[data-act=go]")
    act(dial, "go", cheapest["data-key"])
    assert dial.threshold == dial.result.best(fp_cost=1, fn_cost=20).threshold
    act(dial, "go", precise["data-key"])
    assert dial.point.precision >= 0.9


def test_a_floor_that_cannot_be_met_says_so():
    dial = dw.PRThresholdDial.from_predictions([0, 1, 0], [0.2, 0.5, 0.9], min_precision=0.9)
    assert "No threshold meets that floor" in page(dial).text


def test_a_lower_prevalence_lowers_precision_alone(moons):
    dial = dw.PRThresholdDial(moons)
    before = dial.point
    dial.prevalence = 0.01
    hits, alarms = 0.01 * before.recall, 0.99 * before.fp / (before.fp + before.tn)
    assert dial.point.precision == pytest.approx(hits / (hits + alarms))
    assert dial.point.recall == before.recall


def test_a_confusion_cell_filters_the_linked_table():
    p = dw.Predictions([1, 1, 0, 0, 1], [0.9, 0.2, 0.7, 0.1, 0.8])
    dial, table = dw.PRThresholdDial(p), dw.ErrorAnalysisTable(p)
    for cell, rows in {"0,0": [0, 4], "0,1": [1], "1,0": [2], "1,1": [3]}.items():
        act(dial, "cell", cell)
        assert sorted(table.positions) == rows
    act(dial, "cell", "1,1")
    assert sorted(table.positions) == [1, 2]


def test_multiclass_takes_one_class_against_the_rest():
    dial = dw.PRThresholdDial(dw.datasets.penguins())
    act(dial, "positive", value="'Gentoo'")
    truth = dial.experiment.predictions().to_frame()["actual"]
    assert dial.point.tp + dial.point.fn == (truth == "Gentoo").sum()


@pytest.mark.parametrize(
    ("y", "scores", "said"),
    [
        ([0, 1, 1, 0], [0, 1, 0, 0], "nothing to tune"),
        ([0, 1, 1, 0], [0.5] * 4, "nothing to tune"),
        ([0, 0, 0], [0.1, 0.2, 0.9], "no positive rows"),
        ([0, 1, 1, 0], [-3e9, 4e9, -1e9, 5.0], "Finds 1 of 2"),
    ],
)
def test_odd_scores(y, scores, said):
    dial = dw.PRThresholdDial.from_predictions(y, scores, task="binary", view="metrics")
    dial.view, dial.curve = "histogram", "roc"
    assert said in dial._repr_mimebundle_()["text/plain"]


def test_regression_is_refused(cars):
    with pytest.raises(ValueError, match="needs classes"):
        dw.PRThresholdDial(cars)
