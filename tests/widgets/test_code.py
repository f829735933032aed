"""Running a widget's code gives the same widget."""

import sys

import numpy as np
import pytest
from sklearn.tree import DecisionTreeClassifier

import diagwidgets as dw

PENGUINS = dw.datasets.penguins().frame


@pytest.fixture
def notebook():
    """The user's variables."""
    before = dict(names := vars(sys.modules["__main__"]))
    yield names
    names.clear()
    names.update(before)


def rebuilt(widget, names):
    *setup, last = widget.as_code().splitlines()
    exec("\n".join(setup), names := dict(names))
    return eval(last, names)


@pytest.mark.parametrize("saved", [True, False])
def test_tags_come_along(tmp_path, saved, notebook):
    notebook["birds"] = PENGUINS
    table = dw.ErrorAnalysisTable(PENGUINS, "sex", tags_file=tmp_path / "t.csv" if saved else None)
    table.tag("heavy", where="body_mass_g > 3500")
    assert table.tags
    assert rebuilt(table, notebook).tags == table.tags


def test_numpy_and_pandas_values_need_no_import(notebook):
    notebook.update(birds=PENGUINS, tree=DecisionTreeClassifier())
    exp = dw.Experiment(
        PENGUINS,
        "sex",
        model=notebook["tree"],
        ignore=PENGUINS.columns[:2],
        split=np.array([0.7, 0.3]),
    )
    exp.update(max_depth=np.int64(2))
    dial = dw.PRThresholdDial(exp)
    again = rebuilt(dial, notebook)
    assert (again.summary, again.experiment.columns) == (dial.summary, exp.columns)


def test_code_names_the_very_table_or_else_cannot_run(notebook):
    notebook.update(data=PENGUINS, us=PENGUINS.iloc[:150])
    slider = dw.LambdaSlider(notebook["us"], "body_mass_g")
    assert rebuilt(slider, notebook).summary == slider.summary
    notebook["us"] = PENGUINS
    assert "<your data>" in slider.as_code()
    with pytest.raises(SyntaxError):
        rebuilt(slider, notebook)


def test_predictions_and_metrics_have_their_own_names(notebook):
    notebook.update(p=dw.Predictions([0, 1], [0.2, 0.7]), worst=lambda y, s: abs(y - s).max())
    assert "PRThresholdDial(p," in dw.PRThresholdDial(notebook["p"]).as_code()
    table = dw.ErrorAnalysisTable(dw.datasets.noisy_curve(), metric=notebook["worst"])
    assert "metric=worst," in table.as_code()
