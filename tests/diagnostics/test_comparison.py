import numpy as np
import pytest
from scipy import stats
from sklearn.svm import SVC

import diagwidgets as dw
from diagwidgets.charts.results import chart_of

CURVE = dw.datasets.noisy_curve(1000)


@pytest.mark.parametrize("weights", [None, np.arange(1000) % 3 + 1], ids=["plain", "weighted"])
def test_the_change_is_paired_row_by_row(weights):
    models = {"near": dw.LinearRegression(5, lam=3), "line": dw.LinearRegression()}
    exp = dw.Experiment(CURVE, degree=5, metric="mae", weights=weights)
    frame, now = exp.compare(models).to_frame(), exp.predictions()
    assert frame.index.tolist() == ["near", "line"] and len(exp.history) == 1
    for name, model in models.items():
        other = dw.Experiment(CURVE, model=model, weights=weights).predictions()
        each, w = other.badness - now.badness, np.ones(200) if weights is None else now.weights
        assert frame.value[name] == pytest.approx(np.average(other.badness, weights=w))
        assert frame.change[name] == pytest.approx(np.average(each, weights=w))
        low, high = stats.bootstrap(
            (each, w),
            lambda each, w, axis: np.average(each, axis, w),
            paired=True,
            method="percentile",
            random_state=0,
        ).confidence_interval
        found = frame.loc[name, ["low", "high"]].tolist()
        assert found == pytest.approx([low, high], abs=0.06 * (high - low))
    assert frame.outcome["line"] == "worse"


def test_higher_can_be_better_and_the_chart_shows_each_model():
    found = dw.Experiment(CURVE, metric="r2").compare({"$bent$": dw.LinearRegression(knots=3)})
    assert found["$bent$"].change.low > 0 and found["$bent$"].outcome == "better"
    assert chart_of(found).marks["values"].x.tolist() == [found["$bent$"].change.value]
    assert dw.plot(found) is not None


def test_a_model_with_no_probabilities_is_compared_by_its_mistakes():
    exp = dw.Experiment(dw.datasets.shapes())
    exp.update(threshold=0.3)
    found = exp.compare({"svm": SVC(), "same": exp.model})
    assert found.current == found["same"].value == exp.predictions().wrong.mean()
    exp.update(model=SVC())
    assert found["svm"].value == exp.predictions().wrong.mean()
    with pytest.raises(TypeError, match="Name each model"):
        exp.compare([SVC()])
