"""Running a widget's code gives the same widget."""

import numpy as np
import pytest
from sklearn.tree import DecisionTreeClassifier

import diagwidgets as dw

PENGUINS = dw.datasets.penguins().frame


def rebuilt(widget, **names):
    *setup, last = widget.as_code().splitlines()
    exec("\n".join(setup), names)
    return eval(last, names)


@pytest.mark.parametrize("saved", [True, False])
def test_tags_come_along(tmp_path, saved):
    table = dw.ErrorAnalysisTable(PENGUINS, "sex", tags_file=tmp_path / "t.csv" if saved else None)
    table.tag("heavy", where="body_mass_g > 3500")
    assert table.tags
    assert rebuilt(table, data=PENGUINS).tags == table.tags


def test_numpy_and_pandas_values_need_no_import():
    exp = dw.Experiment(
        PENGUINS,
        "sex",
        model=DecisionTreeClassifier(),
        ignore=PENGUINS.columns[:2],
        split=np.array([0.7, 0.3]),
    )
    exp.update(max_depth=np.int64(2))
    dial = dw.PRThresholdDial(exp)
    again = rebuilt(dial, data=PENGUINS, estimator=DecisionTreeClassifier())
    assert (again.summary, again.experiment.columns) == (dial.summary, exp.columns)
