"""Each widget in JupyterLab, by mouse and by keyboard: what is drawn, and what Python reads."""

import pytest
from playwright.sync_api import expect

from tests.browser.looking import (
    INK,
    drag,
    enter,
    lines,
    open_more,
    points,
    shape,
    shares,
    slider,
    until,
)

CARS = "datasets.auto_mpg().only('horsepower')"


def test_the_explorer_scrubs_size_and_lambda(lab):
    widget = lab.show(f"w = dw.LearningCurveExplorer({CARS}, degree=6); w")
    size, fit, rows = (
        slider(widget, "Training size"),
        lines(widget, "fit", INK),
        lines(widget, "fit", "--dw-train"),
    )
    until(lambda: len(points(rows)) == 235)
    size.press("Home")
    size.press("ArrowRight")
    until(lambda: len(points(rows)) == lab.value("w.size") == lab.value("int(w.result.sizes[1])"))
    drag(size, (0.1, 0.5), (0.6, 0.5))
    until(lambda: 10 < lab.value("w.size") == len(points(rows)) < 235)
    expect(widget.locator(".dw-fit .dw-caption")).to_contain_text(f"from {len(points(rows))} ")

    before = shape(fit)
    slider(widget, "Lambda").press("End")
    expect(fit).not_to_have_attribute("d", before)
    expect(widget.locator(".dw-answer")).to_contain_text("High bias")
    until(lambda: lab.value("w.experiment.model.lam") == 10_000)

    lab.execute("w.size = 50")
    expect(size).to_have_attribute("aria-valuenow", "50")
    until(lambda: len(points(rows)) == 50)


def test_the_explorers_controls(lab):
    widget = lab.show(f"w = dw.LearningCurveExplorer({CARS}); w")
    widget.get_by_role("button", name="Pin curve").press("Enter")
    expect(widget.locator(".dw-curve .dw-legend")).to_contain_text("pinned")
    pinned = shape(lines(widget, "curve", "--dw-muted").last)
    widget.get_by_label("Degree").press("ArrowDown")
    until(lambda: lab.value("w.degree") == 2)
    open_more(widget)
    widget.get_by_label("Log size").press("Space")
    expect(lines(widget, "curve", "--dw-muted").last).not_to_have_attribute("d", pinned)
    widget.get_by_label("Single repeats").check()
    spread = lines(widget, "curve", "--dw-validation").first
    until(lambda: shape(spread).count("M") == 50)
    widget.get_by_label("Average").select_option("mean")
    enter(widget.get_by_label("How many rows"), "0.1")
    expect(widget.locator(".dw-aside")).to_contain_text("out of reach")
    widget.get_by_label("Metric").select_option("mae")
    expect(widget.locator(".dw-curve .axislabel").last).to_contain_text("absolute")
    widget.get_by_role("button", name="Copy as code").click()
    expect(widget.locator(".dw-code")).to_contain_text("average='mean'")
    expect(widget.locator(".dw-aside")).not_to_contain_text("Reaching")
    expect(widget.locator(".dw-curve .dw-legend")).to_contain_text("pinned")
    expect(widget.locator(".dw-curve .dw-caption")).to_contain_text("mean of 50 repeats")
    assert lab.page.evaluate("getSelection().toString()") == lab.value("w.as_code()")


def test_the_lambda_slider(lab):
    widget = lab.show("w = dw.LambdaSlider(datasets.noisy_curve(), degree=8); w")
    lam, fit = slider(widget, "Lambda"), lines(widget, "fit", INK)
    cursor, before = lines(widget, "curve", INK).last, shape(fit)
    lam.press("End")
    expect(fit).not_to_have_attribute("d", before)
    expect(widget.locator(".dw-answer")).to_contain_text("Underfitting. At λ = 10000")
    until(lambda: shares(widget, "curve", cursor)[0] > 0.9)
    drag(lam, (0.9, 0.5), (0, 0.5))
    until(lambda: lab.value("w.lam") == 0 and shares(widget, "curve", cursor)[0] < 0.1)
    drag(widget.locator(".dw-curve .plotarea_background"), (0.1, 0.5), (0.99, 0.5))
    until(lambda: lab.value("w.lam") == 10_000)
    widget.get_by_role("button", name="Go to best").click()
    expect(widget.locator(".dw-answer b")).to_have_text("Best λ.")
    assert lab.value("w.lam == w.result.best['lam']")

    open_more(widget)
    widget.get_by_label("Show").select_option("refits")
    expect(widget.locator(".dw-fit .dw-caption")).to_contain_text("variance")
    widget.get_by_label("Show").select_option("coefficients")
    expect(widget.locator(".dw-fit .dw-caption")).to_contain_text("Coefficients")
    widget.get_by_label("Heat map").check()
    widget.locator(".dw-heat [data-key='2,0']").click()
    until(lambda: lab.value("w.degree, w.lam") == (3, 0))
    for key in ("ArrowDown", "Enter"):
        lab.page.keyboard.press(key)
    until(lambda: lab.value("w.degree") == 4)
    widget.get_by_label("Slide").select_option("degree")
    slider(widget, "Degree").press("Home")
    until(lambda: lab.value("w.degree") == 1)


def test_the_dial(lab):
    widget = lab.show("w = dw.PRThresholdDial(datasets.hypothyroid()); w")
    dial, here = slider(widget, "Threshold"), lines(widget, "curve", INK).last

    def drawn_as_in_python():
        recall, precision, tp = lab.value("w.point.recall, w.point.precision, w.point.tp")
        where = [1.06 * share - 0.03 for share in shares(widget, "curve", here)]
        found = widget.locator(".dw-confusion button").first.inner_text().split()[0]
        return where == pytest.approx([recall, precision], abs=0.02) and found == str(tp)

    shape(here)
    dial.press("ArrowLeft")
    until(lambda: 0.48 < lab.value("w.threshold") < 0.5)
    drag(dial, (0.5, 0.1), (0.9, 0.5))  # a quarter turn, of the three that the dial has
    until(lambda: lab.value("w.threshold") == pytest.approx(5 / 6, abs=0.02))
    until(drawn_as_in_python)
    enter(widget.get_by_label("Exact threshold"), "0.0421")
    expect(dial).to_have_attribute("aria-valuenow", "0.0421")
    until(drawn_as_in_python)
    drag(widget.locator(".dw-scores .plotarea_background"), (0.1, 0.5), (0.5, 0.5))
    until(lambda: lab.value("w.threshold") == pytest.approx(0.5, abs=0.02))
    drag(widget.locator(".dw-curve .plotarea_background"), (0.7, 0.1), (0.25, 0.05))
    until(lambda: lab.value("w.point.recall") < 0.35)
    widget.get_by_role("button", name="Go to best F1").click()
    until(lambda: lab.value("w.threshold == w.result.best().threshold"))

    open_more(widget)
    enter(widget.get_by_label("Least recall"), "1")
    widget.get_by_role("button", name="Go to Recall ≥ 1").click()
    expect(widget.locator(".dw-answer")).to_contain_text("Finds 30 of 30")
    enter(widget.get_by_label("Least recall"), "0.95")
    printed = widget.locator(".dw-goals tr", has_text="0.95").locator("b").inner_text()
    enter(widget.get_by_label("Exact threshold"), printed)
    expect(widget.locator(".dw-answer")).to_contain_text("Finds 29 of 30")
    enter(widget.get_by_label("Cost of a miss"), "-1")
    expect(widget.get_by_role("alert")).to_contain_text("0 or more")
    expect(widget.get_by_label("Cost of a miss")).to_have_value("")
    enter(widget.get_by_label("Prevalence"), "0.005")
    expect(widget.locator(".dw-answer")).to_contain_text("0.5% prevalence")
    widget.get_by_label("Curve").select_option("ROC")
    widget.get_by_label("Beside it").select_option("metrics against threshold")
    widget.get_by_label("(P + R) / 2").check()
    expect(widget.locator(".dw-curve .dw-caption")).to_contain_text("ROC AUC")
    expect(widget.locator(".dw-scores .dw-legend")).to_contain_text("(P + R) / 2")


def test_the_table_follows_the_dial_and_takes_tags(lab):
    dial = lab.show(
        "d = dw.PRThresholdDial(datasets.hypothyroid(), threshold=0.1)\n"
        "t = dw.ErrorAnalysisTable(d, tags_file='tags.csv'); display(d, t)"
    )
    table, keyboard = lab.page.locator(".dw-ErrorAnalysisTable"), lab.page.keyboard
    labels, status = table.locator("tbody th[scope=row]"), table.locator(".dw-pager [role=status]")

    def listed_as_in_python():
        page = "[str(label) for label in t.result.index[8 * t.page :][:8]]"
        return labels.all_inner_texts() == lab.value(page)

    until(listed_as_in_python)
    table.get_by_role("button", name="Next page").click()
    expect(status).to_contain_text("9–")
    table.get_by_role("button", name="age", exact=True).click()
    until(lambda: lab.value("t.sort, t.page") == ("age", 0) and listed_as_in_python())

    table.locator("[data-row]").first.press("t")
    keyboard.type("<b>odd")
    keyboard.press("Enter")
    expect(table.locator(".dw-tags .dw-chip")).to_have_text(["<b>odd"])
    keyboard.press("ArrowDown")
    keyboard.press("1")
    expect(table.locator(".dw-tags .dw-chip")).to_have_count(2)
    assert lab.value("sorted(t.tags) == sorted(t.positions[:2])")
    assert lab.value("len(pd.read_csv('tags.csv'))") == 2
    table.locator(".dw-tags .dw-chip").first.click()
    expect(table.locator(".dw-tags .dw-chip")).to_have_count(1)

    enter(table.get_by_label("Filter"), "sex = F")
    expect(status).to_contain_text("sex = F")
    enter(table.get_by_label("Tag all listed rows"), "women")
    expect(table.locator(".dw-tally")).to_contain_text("women")
    assert lab.value("int(t.tally['rows']['women']) == len(t.result)")
    table.get_by_role("button", name="Clear filters").click()
    table.get_by_label("Sample 100").check()
    until(lambda: lab.value("t.sample, t.search") == (True, ""))
    table.get_by_label("Sample 100").uncheck()

    slider(dial, "Threshold").press("End")
    expect(table.locator(".dw-answer")).to_contain_text("30 mistakes")
    rule = table.locator("[data-act=slice]").first
    rule.click()
    expect(status).to_contain_text(rule.inner_text())
    rule.click()
    dial.get_by_role("button", name="rightly cleared").click()
    expect(status).to_contain_text("of 603 rows: rightly cleared")
    lab.execute("d.experiment.update(lam=0.01, threshold=0.5)")
    expect(table.locator(".dw-aside")).to_contain_text("The last change of model fixed")


def test_digits_show_as_pictures_and_the_matrix_filters(lab):
    table = lab.show("t = dw.ErrorAnalysisTable(datasets.digits()); t")
    until(lambda: table.locator("img").first.evaluate("image => image.naturalWidth") == 8)
    table.locator(".dw-classes [data-key='3,3']").click()
    expect(table.locator(".dw-pager")).to_contain_text("3 taken for 3")


def test_the_widgets_survive_a_page_reload(server):
    # A kernel of its own: ipywidgets allows a few seconds to restore all that a kernel holds.
    lab = server.open(server.write("pass"))
    lab.show(
        "import diagwidgets as dw; from diagwidgets import datasets\n"
        "exp = dw.Experiment(datasets.shapes(), degree=3)\n"
        "display(dw.LearningCurveExplorer(exp), dw.LambdaSlider(exp), dw.PRThresholdDial(exp))\n"
        "dw.Workbench(exp).close()\n"
        "dw.ErrorAnalysisTable(exp)"
    )
    widget = lab.page.locator(".dw-LambdaSlider")
    fit = lines(widget, "fit", INK)
    slider(widget, "Lambda").press("End")
    until(lambda: lab.value("exp.model.lam") == 10_000)
    lab.command("docmanager:save")
    lab.page.reload()
    lab.wait_for_kernel()
    expect(lab.page.locator(".dw-widget .dw-answer")).to_have_count(4)
    expect(widget.locator(".dw-answer")).to_contain_text("λ = 10000")
    before = shape(fit)
    slider(widget, "Lambda").press("Home")
    expect(fit).not_to_have_attribute("d", before)
    until(lambda: lab.value("exp.model.lam") == 0)
    assert lab.errors == []
    lab.close()
