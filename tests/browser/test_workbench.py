"""The whole loop, slow work, and accessibility."""

import os
import pickle
import signal

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

import diagwidgets as dw
from tests.browser.looking import INK, enter, lines, open_more, shape, slider, until

SLOW = """
import threading, time
from sklearn.linear_model import Ridge
gate = threading.Event()
class Slow(Ridge):
    def fit(self, x, y):
        if self.alpha != 1:
            gate.wait(1)
        return super().fit(x, y)
model = dw.Estimator(Slow(), param="alpha", values=[1, 10, 1000, 100000])
w = dw.LearningCurveExplorer(datasets.noisy_curve(), model=model, repeats=3); w
"""


def test_from_an_upload_to_the_test_score(lab, tmp_path):
    (tmp_path / "rings.csv").touch()
    bench = lab.show("w = dw.Workbench(); w")

    def go(tab, expected):
        bench.get_by_role("tab", name=tab).click()
        expect(bench.locator(".dw-answer")).to_contain_text(expected)

    bench.get_by_label("Table").set_input_files(tmp_path / "rings.csv")
    expect(bench.get_by_role("alert")).to_contain_text("empty")
    rings = dw.datasets.shapes("circles", 1000).frame
    rings.to_csv(tmp_path / "rings.csv", index=False)  # corrected, and chosen again
    assert bench.get_by_label("Table").input_value() == ""
    bench.get_by_label("Table").set_input_files(tmp_path / "rings.csv")
    bench.get_by_label("Target").select_option("label")
    bench.get_by_role("button", name="Start").click()
    expect(bench.locator(".dw-answer")).to_contain_text("2 columns in use")
    go("Learning curve", "High bias")
    go("Remedies", "High bias")
    bench.get_by_role("button", name="Apply polynomial terms").click()
    until(lambda: lab.value("w.experiment.model.degree") > 1)
    go("Learning curve", lab.value("w.experiment.diagnose().title"))
    go("Complexity", "At λ = 1")
    slider(bench, "Lambda").press("End")
    until(lambda: lab.value("w.experiment.model.lam") == 10_000)
    go("History", "3 settings tried")
    bench.get_by_role("button", name="Go back to step 1").click()
    until(lambda: lab.value("w.experiment.model.lam") == 1)
    go("Threshold", "Finds")
    enter(bench.get_by_label("Exact threshold"), "0.4")
    go("Errors", "at threshold 0.400")
    for key in ("ArrowRight", "ArrowRight", "ArrowRight", "Enter"):
        lab.page.keyboard.press(key)
    expect(bench.locator(".dw-answer")).to_contain_text("200 test rows are sealed")
    assert lab.value("w.experiment.evaluation") is None
    bench.get_by_role("button", name="Open the test set").click()
    expect(bench.locator(".dw-answer")).to_contain_text("Test log loss is")
    assert lab.value("w.experiment.evaluation.looks") == 1
    with lab.page.expect_download() as saved:
        bench.get_by_role("button", name="Download the report").click()
    assert "Test log loss is" in saved.value.path().read_text("utf-8")
    with lab.page.expect_download() as saved:
        bench.get_by_role("button", name="Download the model").click()
    model = pickle.loads(saved.value.path().read_bytes())
    assert saved.value.suggested_filename.endswith(" model.pkl")
    assert (model.threshold, model.fit_.rows) == (0.4, len(rings))
    assert len(model.predict(rings)) == len(rings)
    go("Data", "2 columns in use")
    bench.get_by_text("Change the file").click()
    bench.get_by_label("Target").select_option(rings.columns[0])
    bench.get_by_role("button", name="Start again").click()
    expect(bench.locator(".dw-title")).to_contain_text("regression")
    go("Complexity", "typical miss")


def test_improve_takes_steps_that_the_history_explains(lab):
    bench = lab.show("w = dw.Workbench(datasets.noisy_curve(), tab='remedies'); w")
    bench.get_by_role("button", name="Improve").click()
    expect(bench.locator(".dw-answer")).to_contain_text("Nothing tried helps")
    expect(bench.get_by_role("button", name="Improve")).to_have_count(0)
    bench.get_by_role("tab", name="History").click()
    expect(bench.locator("tr").nth(2)).to_contain_text(lab.value("w.experiment.history[1].reason"))
    assert lab.value("w.history.validation.is_monotonic_decreasing, w.experiment.evaluation") == (
        True,
        None,
    )


def test_a_double_click_applies_one_remedy(lab):
    bench = lab.show("w = dw.Workbench(datasets.noisy_curve(), tab='remedies'); w")
    bench.get_by_role("button", name="Apply polynomial terms").click()
    expect(bench.locator(".dw-applied")).to_contain_text("polynomial terms")
    bench.locator("[data-act=apply]").first.dispatch_event("click", {"detail": 2})  # a late second
    bench.get_by_role("tab", name="History").click()
    expect(bench.locator(".dw-answer")).to_contain_text("2 settings tried")
    lab.execute("w._wait()")
    assert lab.value("len(w.history)") == 2


def test_each_drag_is_one_step(lab):
    widget = lab.show("w = dw.LambdaSlider(datasets.noisy_curve()); w")
    box, mouse = slider(widget, "Lambda").bounding_box(), lab.page.mouse
    left, right, y = box["x"] + 1, box["x"] + box["width"] - 1, box["y"] + box["height"] / 2
    for steps, start, end, lam in ((2, left, right, 10_000), (3, right, left, 0)):
        mouse.move(start, y)
        mouse.down()
        mouse.move(end, y, steps=20)
        mouse.up()
        until(lambda lam=lam: lab.value("w.lam") == lam)
        assert lab.value("len(w.experiment.history)") == steps


def test_a_slow_model_can_be_cancelled_and_the_last_value_wins(lab):
    widget = lab.show(SLOW)
    lam, fit = slider(widget, "Lambda"), lines(widget, "fit", INK)
    before = shape(fit)
    lam.press("ArrowRight")
    expect(widget.get_by_role("progressbar")).to_be_visible()
    assert lab.value("w.lam") == 10  # the kernel still answers
    widget.get_by_role("button", name="Cancel").click()
    expect(widget.get_by_role("button", name="Resume")).to_be_visible()
    lab.execute("w._wait()")
    expect(fit).to_have_attribute("d", before)

    lam.press("End")
    lam.press("ArrowLeft")
    until(lambda: lab.value("w.lam") == 1000)
    lab.execute("gate.set(); w._wait()")
    last = lab.value("dw.wording.number(np.median(w.result.validation[-1]))")
    expect(widget.locator(".dw-is-validation")).to_have_text(last)
    expect(lam).to_have_attribute("aria-valuenow", "1000")
    expect(widget.locator(".dw-banner")).to_have_count(0)


@pytest.mark.parametrize(
    ("model", "knob", "name", "end"),
    [("degree=8", "lam", "Lambda", 10_000), ("model=dw.BoostedTrees(5)", "rounds", "Rounds", 400)],
)
def test_the_scrubbers_move_the_charts_while_the_kernel_is_stopped(lab, model, knob, name, end):
    widget = lab.show(f"w = dw.LambdaSlider(datasets.noisy_curve(), {model}); w")
    fit, kernel = lines(widget, "fit", INK), lab.value("__import__('os').getpid()")
    before, code = shape(fit), widget.locator(".dw-code")
    open_more(widget)
    widget.get_by_role("button", name="Copy as code").click()
    expect(code).to_be_visible()
    os.kill(kernel, signal.SIGSTOP)  # busier than any cell could make it
    try:
        slider(widget, name).press("End")
        expect(fit).not_to_have_attribute("d", before)
        expect(widget.locator(".dw-answer")).to_contain_text(f"= {end},")
        widget.get_by_role("button", name="Copy as code").click()
        expect(code).to_be_hidden()
    finally:
        os.kill(kernel, signal.SIGCONT)
    until(lambda: f"{knob}={end}" in lab.page.evaluate("getSelection().toString()"))


@pytest.mark.parametrize("theme", ["Dark", "Light"])
def test_axe_finds_no_serious_violation(lab, theme):
    lab.theme(theme)
    lab.show(
        "exp = dw.Experiment(datasets.emails(400)); exp.evaluate(); exp.update(lam=3)\n"
        "t = dw.ErrorAnalysisTable(exp); t.tag('spelling')\n"
        "display(dw.LearningCurveExplorer(datasets.noisy_curve()), dw.Workbench(), t)\n"
        "display(dw.LambdaSlider(datasets.noisy_curve(), heat_map=True))\n"
        "display(dw.PRThresholdDial(exp, fn_cost=5), dw.ErrorAnalysisTable(datasets.digits()))\n"
        "display(*(dw.Workbench(exp, tab=t) for t in ('data', 'remedies', 'history', 'test')))"
    )
    expect(lab.page.locator(".dw-widget .dw-answer")).to_have_count(10)
    for widget in lab.page.locator(".dw-widget:has(.dw-more)").all():
        open_more(widget)
    found = Axe().run(lab.page, context=".dw-widget").response
    assert found["testEngine"]["name"] == "axe-core"
    serious = [v for v in found["violations"] if v["impact"] in ("serious", "critical")]
    assert [
        (v["id"], v["nodes"][0]["html"], v["nodes"][0]["failureSummary"]) for v in serious
    ] == []


def test_markup_in_the_users_data_stays_text(lab):
    lab.show(
        "evil = '<img src=x onerror=\"window.hacked=1\">$x^2$'\n"
        "frame = datasets.shapes().frame.set_axis([evil, '<b>b', 'y'], axis=1)\n"
        "exp = dw.Experiment(frame.assign(y=np.where(frame.y, evil, '$no$')), 'y')\n"
        "t = dw.ErrorAnalysisTable(exp); t.tag(evil)\n"
        "display(dw.LambdaSlider(exp), dw.PRThresholdDial(exp), t)"
    )
    widgets = lab.page.locator(".dw-widget")
    expect(widgets.locator(".dw-chip").first).to_contain_text("<img src=x onerror")
    expect(widgets.locator(".dw-fit .axislabel").first).to_contain_text("<img src=x")
    expect(widgets.locator(".dw-fit .dw-legend")).to_contain_text("$no$")
    lab.page.wait_for_timeout(1000)  # MathJax would typeset a moment later
    expect(widgets.locator("img, mjx-container")).to_have_count(0)
    assert lab.page.evaluate("window.hacked") is None
