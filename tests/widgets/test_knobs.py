"""The sliders follow whatever knobs a model says that it has."""

from dataclasses import dataclass

import numpy as np
import pytest

import diagwidgets as dw
from diagwidgets.models.tuning import Knob
from tests.widgets.user import act, page, scrub


@dataclass(frozen=True, repr=False)
class Boosted(dw.LinearRegression):
    """Ridge regression in which the penalty is divided among the rounds."""

    rounds: int = 10
    learning_rate: float = 0.1

    @property
    def knobs(self):
        return {
            "rounds": Knob("rounds", (1, 10, 100), "low"),
            "learning_rate": Knob("learning_rate", (0.1, 0.3), "low"),
            "lam": super().knobs["lam"],
        }

    def fit(self, problem, subsets, path):
        return super().fit(problem, subsets, [lam / self.rounds for lam in path])


@pytest.fixture
def exp():
    return dw.Experiment(dw.datasets.noisy_curve(), model=Boosted(lam=100))


def roles(widget):
    return [track.role for track in widget._view.frames.tracks]


def test_the_slider_starts_on_the_first_knob_and_can_take_any(exp):
    slider = dw.LambdaSlider(exp, heat_map=True)
    assert (slider.over, roles(slider), slider.leaves) == ("rounds", ["Rounds"], None)
    scrub(slider, rounds=100)
    assert slider.rounds == exp.model.rounds == 100
    act(slider, "adopt", "1,0")
    assert (slider.learning_rate, slider.rounds) == (0.3, 1)
    act(slider, "over", value="'learning_rate'")
    assert roles(slider) == ["Learning rate"]
    slider.over = "lam"
    assert roles(slider) == ["Lambda"] and "over='lam'" in slider.as_code()


def test_a_slider_that_was_given_no_knob_moves_to_a_new_models_first(cars):
    slider = dw.LambdaSlider(cars)
    cars.update(model=Boosted())
    assert roles(slider) == ["Rounds"]


def test_the_explorer_has_a_curve_for_each_value_of_the_first_knob(exp):
    explorer = dw.LearningCurveExplorer(exp, repeats=2)
    assert roles(explorer) == ["Training size", "Rounds"]
    assert page(explorer).select("select[data-act=lam]")
    act(explorer, "seen")
    for j, rounds in enumerate((1, 10, 100)):
        plain = dw.Experiment(dw.datasets.noisy_curve(), lam=100 / rounds).learning_curve(repeats=2)
        made = explorer._view.memo.last("family").made[j].curve
        np.testing.assert_allclose(made.validation, plain.validation)
