"""What is on the screen is true: axes, slow builds, narrow widgets, and a reopened notebook."""

import re

import nbformat
import pytest
from playwright.sync_api import expect

from tests.browser.looking import INK, lines, open_more, shape, slider, until

CARS = "dw.datasets.auto_mpg().only('horsepower')"
HELD_VERDICT = """
import time
from unittest import mock
from diagwidgets import progress
from diagwidgets.widgets.learning_curve_explorer import frames
def held(setup):
    for _ in progress.steps(range(600), "Diagnosing"):
        time.sleep(0.1)
    return dw.Experiment(datasets.noisy_curve()).diagnose()
with mock.patch.object(frames, "diagnose", held):
    w = dw.Workbench(datasets.noisy_curve())
w
"""
OVERFLOWING = """(root) =>
  [...root.querySelectorAll(".dw-caption, .dw-grid th, .dw-scroll, .dw-measures")]
  .filter((el) => el.scrollWidth > el.clientWidth + 1).map((el) => el.textContent)"""


@pytest.mark.parametrize("seed", ["0", "1", "2"])
def test_axes_are_labelled_rightly_after_each_change(server, seed):
    lab = server.open(server.write("pass", kernel=server.kernel(seed, PYTHONHASHSEED=seed)))
    lab.show(
        f"import diagwidgets as dw; e = dw.LearningCurveExplorer({CARS}, answers=False)\n"
        "s = dw.LambdaSlider(e); display(e, s)"
    )
    explorer, sliding = (
        lab.page.locator(f".dw-{n}") for n in ("LearningCurveExplorer", "LambdaSlider")
    )
    open_more(explorer)
    open_more(sliding)

    def labelled(widget, name, condition):
        until(lambda: lab.value(condition))
        lab.execute(f"{name}._wait(); c = {name}._stills()[1]")
        ticks = lab.value("[*c.x.ticks.values(), *c.y.ticks.values()]")
        expect(widget.locator(".dw-curve .tick text")).to_have_text(ticks)

    explorer.get_by_label("Log size").check()
    labelled(explorer, "e", "e.log_size")
    explorer.get_by_label("Log error").check()
    labelled(explorer, "e", "e.log_error")
    explorer.get_by_label("Metric").select_option("r2")
    labelled(explorer, "e", "e.metric == 'r2'")
    sliding.get_by_label("Slide").select_option("degree")
    labelled(sliding, "s", "s.over == 'degree'")
    lab.close()


def test_a_slow_first_build_shows_its_curve_and_its_bar_and_can_be_cancelled(lab):
    lab.start(HELD_VERDICT)
    widget = lab.page.locator(".dw-Workbench")
    expect(widget.locator(".dw-answer")).to_contain_text("The verdict is still to come")
    shape(lines(widget, "fit", INK))
    expect(widget.get_by_role("progressbar")).to_be_visible()
    widget.get_by_role("button", name="Cancel").click()
    expect(lab.page.locator(".jp-OutputArea")).to_contain_text("Cancelled. Run the cell again")
    expect(widget).to_have_count(0)
    lab.start(HELD_VERDICT.replace("600", "15"))
    expect(lab.page.locator(".dw-still img")).to_have_attribute("alt", re.compile("^High bias"))
    expect(widget.locator(".dw-answer")).to_contain_text("High bias")
    lab.start("for _ in progress.steps(range(20), 'Long'): time.sleep(0.1)")
    expect(lab.page.locator(".jp-OutputArea progress")).to_be_visible()
    expect(lab.page.locator(".jp-OutputArea progress")).to_have_count(0)


def test_a_reopened_notebook_shows_each_widget_as_it_was_left(server):
    name = server.write(f"import diagwidgets as dw; dw.Workbench({CARS}, tab='lambda')")
    lab = server.open(name)
    lab.run_all()
    picture = lab.page.locator(".dw-still img")
    slider(lab.page, "Lambda").press("End")
    expect(picture).to_have_attribute("alt", re.compile("At λ = 10000,"))
    expect(picture).to_be_hidden()
    lab.command("docmanager:save")
    until(lambda: "λ = 10000" in str(nbformat.read(server.root / name, 4)))
    lab.close()
    lab = server.open(name)
    picture = lab.page.locator(".dw-still img")
    expect(picture).to_be_visible()
    expect(picture).to_have_attribute("alt", re.compile("At λ = 10000,"))
    expect(lab.page.get_by_text("model not found")).to_be_hidden()
    lab.close()


def test_nothing_is_cut_off_in_a_narrow_widget(lab):
    widget = lab.show(
        "frame = datasets.noisy_curve().frame * 1e5\n"
        "dw.LearningCurveExplorer(frame, 'y', answers=False, layout={'width': '640px'})"
    )
    expect(widget.locator(".dw-curve .dw-caption")).to_contain_text("billion")
    assert widget.evaluate(OVERFLOWING) == []
    widget = lab.show("dw.PRThresholdDial(datasets.hypothyroid(), layout={'width': '640px'})")
    expect(widget.locator(".dw-measures")).to_contain_text("always no")
    assert widget.evaluate(OVERFLOWING) == []
    widget = lab.show(
        "names = np.array([f'customer complaint about topic {c}' for c in 'ABCDEFGHI'])\n"
        "y = np.arange(180) % 9; scores = np.random.default_rng(0).random((180, 9))\n"
        "dw.ErrorAnalysisTable.from_predictions(names[y], scores, layout={'width': '640px'})"
    )
    assert len(set(widget.locator(".dw-classes th[scope=row]").all_inner_texts())) == 9
    assert widget.locator(".dw-classes").evaluate(OVERFLOWING) == []
