import numpy as np
import pytest
from sklearn.linear_model import LinearRegression
from sklearn.svm import SVC

import diagwidgets as dw
from tests.widgets.user import act, chart, page


def test_the_buttons_go_to_the_best_and_the_simplest(cars):
    slider = dw.LambdaSlider(cars, degree=8)
    swept = cars.sweep(lam=slider.result.grid["lam"])
    act(slider, "best")
    assert slider.lam == swept.best["lam"]
    assert slider.summary.startswith("Best λ.")
    assert chart(slider, "curve").marks["best"].y[0] == pytest.approx(swept.validation.min())
    act(slider, "simplest")
    assert slider.lam == swept.simplest["lam"] > swept.best["lam"]


def test_each_end_is_named_and_shaded():
    slider = dw.LambdaSlider(dw.datasets.wdbc(), lam=0.001)
    assert slider.summary.startswith("Overfitting.")
    slider.lam = 3000
    assert slider.summary.startswith("Underfitting.")
    marks = chart(slider, "curve").marks
    assert marks["overfit"].x.max() < marks["best"].x[0] < marks["underfit"].x.min()


def test_for_c_the_simpler_end_is_the_low_one():
    slider = dw.LambdaSlider(dw.datasets.wdbc(), model=SVC(), lam=0.001)
    assert slider.summary.startswith("Underfitting. At C = 0.001")
    assert chart(slider, "curve").x.label.startswith("(← simpler")


@pytest.mark.parametrize(
    ("data", "title"),
    [
        (dw.datasets.noisy_curve(), "The fit"),
        (dw.datasets.shapes(), "The decision boundary"),
        (dw.datasets.auto_mpg(), "Predicted against actual"),
        (dw.datasets.penguins(), "Scores by true class"),
    ],
)
def test_the_picture_suits_the_features(data, title):
    assert chart(dw.LambdaSlider(data), "fit").title == title


def test_the_boundary_is_where_the_model_gives_one_half(moons):
    line = chart(dw.LambdaSlider(moons), "fit").marks["fit"]
    points = np.column_stack([line.x, line.y])[~np.isnan(line.x)]
    np.testing.assert_allclose(moons.fit().predict(points), 0.5, atol=0.01)


def test_clicking_the_heat_map_adopts_a_cell(cars):
    slider = dw.LambdaSlider(cars, heat_map=True)
    cell = page(slider).select_one("[data-act=adopt][data-key='4,9']")
    act(slider, "adopt", cell["data-key"])
    assert (slider.degree, slider.lam) == (5, 10)
    assert f"{cell.contents[0]} in validation" in slider.summary


def test_it_slides_over_degree_width_and_layers(cars):
    assert list(dw.LambdaSlider(cars, over="degree").result.grid) == ["degree"]
    with pytest.raises(ValueError, match="does not suit"):
        dw.LambdaSlider(cars, over="width")
    network = dw.Experiment(dw.datasets.noisy_curve(40), model=dw.NeuralNetwork((4,)))
    slider = dw.LambdaSlider(network, over="layers")
    slider.layers = 2
    assert network.model.hidden == (4, 4)
    assert "layers = 2" in slider.summary


def test_coefficients_shrink_and_refits_fan_out(cars):
    slider = dw.LambdaSlider(cars, view="coefficients")
    path = np.abs(chart(slider, "fit").marks["path0"].y)
    assert path[-1] < path[0] / 10
    slider.view = "refits"
    assert "fan" in chart(slider, "fit").marks
    assert "bias² + noise" in page(slider).text


def test_a_model_with_nothing_to_slide_says_what_to_pass(cars):
    cars.update(model=LinearRegression())
    with pytest.raises(ValueError, match="param="):
        dw.LambdaSlider(cars)
