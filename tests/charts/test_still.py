import numpy as np
import pytest
from matplotlib.figure import Figure

import diagwidgets as dw


@pytest.mark.parametrize(
    ("data", "folds"),
    [(dw.datasets.noisy_curve(), 3), (dw.datasets.shapes(), None), (dw.datasets.penguins(), None)],
)
def test_every_result_can_be_plotted(data, folds):
    exp = dw.Experiment(data, folds=folds)
    p = exp.predictions()
    results = [exp.fit(), exp.learning_curve(), exp.diagnose(), exp.try_remedies(), exp.evaluate()]
    results += [p, p.slices(), exp.sweep(lam=[0, 1, 100]), exp.sweep(degree=[1, 2], lam=[1, 9])]
    results += [p.thresholds(), p.thresholds().best()] if exp.classes else [exp.decompose()]
    for result in results:
        figure = dw.plot(result)
        assert figure.axes[0].get_title("left")
        assert figure._repr_png_().startswith(b"\x89PNG")


def test_it_draws_the_results_numbers_on_the_users_axes():
    swept = dw.Experiment(dw.datasets.noisy_curve()).sweep(degree=[1, 3, 5])
    figure = Figure()
    assert dw.plot(swept, figure.add_subplot()) is figure
    np.testing.assert_allclose(figure.axes[0].lines[1].get_ydata(), swept.validation)


def test_anything_else_is_refused():
    with pytest.raises(TypeError, match="Expected a result"):
        dw.plot([1, 2])
