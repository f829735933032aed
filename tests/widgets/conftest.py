import ipywidgets
import pytest

import diagwidgets as dw
from diagwidgets.widgets.base.widget import Widget


@pytest.fixture(autouse=True)
def _close_widgets():
    yield
    for widget in list(ipywidgets.widgets.widget._instances.values()):
        if isinstance(widget, Widget):
            widget.close()


@pytest.fixture
def cars():
    return dw.Experiment(dw.datasets.auto_mpg().only("horsepower"), degree=3)


@pytest.fixture
def moons():
    return dw.Experiment(dw.datasets.shapes(noise=0.35), degree=2)
