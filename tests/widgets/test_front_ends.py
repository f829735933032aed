"""What Binder's kernel and Colab's widget manager need, and a notebook's outputs."""

import sys
from contextvars import ContextVar
from queue import Queue
from types import SimpleNamespace
from unittest import mock

import nbclient
import nbformat
import pytest

import diagwidgets as dw
from diagwidgets.course.refresh import WIDGET_VIEW
from diagwidgets.widgets.base.display.renderer import reachable
from diagwidgets.widgets.base.worker import Threads
from tests.widgets.user import WIDGETS

SLOW = """
import time, diagwidgets as dw
from sklearn.linear_model import Ridge
class Slow(Ridge):
    def fit(self, x, y):
        time.sleep(0.8)
        if self.alpha == 13:
            raise RuntimeError("unlucky")
        return super().fit(x, y)
dw.ErrorAnalysisTable(dw.datasets.noisy_curve(), model=Slow(1))
"""


def test_threads_get_the_context_in_which_ipykernel_keeps_its_message():
    parent, heard = ContextVar("parent"), Queue()
    parent.set("message")
    Threads().start(lambda: heard.put(parent.get(None)))
    Threads().later(0, lambda: heard.put(parent.get(None)))
    assert [heard.get(timeout=60), heard.get(timeout=60)] == ["message"] * 2


@pytest.mark.parametrize("name", [*WIDGETS, "Workbench"])
def test_colab_gets_its_metadata_and_no_model_that_it_lacks(name, moons, monkeypatch):
    widget = getattr(dw, name)(moons)
    assert "HTMLStyleModel" not in {part._model_name for part in reachable(widget)}
    colab = SimpleNamespace(
        enable_custom_widget_manager=lambda: None, _widgets=SimpleNamespace(_installed_url="url")
    )
    monkeypatch.setitem(sys.modules, "google.colab.output", colab)
    with mock.patch("diagwidgets.widgets.base.widget.display") as display:
        monkeypatch.setattr(widget._pictures, "add", lambda still: None)
        widget._ipython_display_()
    wanted = {WIDGET_VIEW: {"colab": {"custom_widget_manager": {"url": "url"}}}}
    assert display.call_args.kwargs["metadata"] == wanted


def test_with_no_browser_a_slow_widget_gives_its_answer_or_raises():
    cells = SLOW, "dw.ErrorAnalysisTable(dw.datasets.noisy_curve(), model=Slow(13))"
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)))
    good, bad = nbclient.execute(notebook, allow_errors=True).cells
    early, live, still = (output.data for output in good.outputs)
    assert (list(early), list(live)) == ([], [WIDGET_VIEW])
    assert "largest of 20 residuals" in still["text/plain"] and "image/png" in still
    assert "unlucky" in bad.outputs[-1].evalue
