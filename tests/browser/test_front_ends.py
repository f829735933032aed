"""Notebook 7, Voilà, a saved page and the report."""

import re
import shutil
import subprocess
import tarfile

import pytest
from playwright.sync_api import expect

import diagwidgets as dw
from tests.browser.driver import Notebook
from tests.browser.looking import INK, lines, shape, slider

ALL_FOUR = """
import diagwidgets as dw
exp = dw.Experiment(dw.datasets.shapes(), degree=3)
for widget in (dw.LearningCurveExplorer, dw.LambdaSlider, dw.PRThresholdDial, dw.ErrorAnalysisTable):
    display(widget(exp))
"""  # noqa: E501


def scrub(page, widget, name, panel):
    """Move a scrubber to its start, and see its chart change."""
    root = page.locator(f".dw-{widget}")
    line = lines(root, panel, INK).last
    before = shape(line)
    slider(root, name).press("Home")
    expect(line).not_to_have_attribute("d", before)


@pytest.mark.parametrize("front_end", ["notebook", "voila"])
def test_the_widgets_work_outside_jupyterlab(server, front_end):
    notebook = server.open(server.write(ALL_FOUR), front_end)
    if front_end == "notebook":
        notebook.run_all()
    page = notebook.page
    expect(page.locator(".dw-widget .dw-answer")).to_have_count(4)
    scrub(page, "LambdaSlider", "Lambda", "fit")
    scrub(page, "PRThresholdDial", "Threshold", "curve")
    table = page.locator(".dw-ErrorAnalysisTable .dw-answer")
    expect(table).to_contain_text("at threshold 0")  # which went through Python
    expect(table).not_to_contain_text("0.500")
    page.context.close()


def serve_from_npm(page, folder):
    """Answer for the two scripts that a saved page takes from a CDN, so as to need no network."""
    for spec, pattern in (
        ("requirejs@2.3.4", r"/require(?:\.min)?(\.js)$"),
        ("@jupyter-widgets/html-manager@1", r"/html-manager@[^/]+/(.+)$"),
    ):
        packed = subprocess.check_output(["npm", "pack", "--silent", spec], cwd=folder, text=True)
        root = folder / spec.replace("/", "-")
        with tarfile.open(folder / packed.split()[-1]) as archive:
            archive.extractall(root, filter="data")

        def answer(route, request, root=root, pattern=pattern):
            name = re.search(pattern, request.url)[1]
            route.fulfill(path=root / "package" / ("require.js" if name == ".js" else name))

        page.route(re.compile(pattern), answer)


def test_a_saved_page_scrubs_with_no_kernel(browser, tmp_path):
    bench = dw.Workbench(dw.datasets.shapes(), degree=3)
    path = bench.save_html(tmp_path / "page.html")
    bench.close()
    opened = Notebook(browser.new_page())
    if shutil.which("npm"):
        serve_from_npm(opened.page, tmp_path)
        # npm's require.js is not minified, so the CDN's checksum does not apply to it.
        path.write_text(re.sub(r' integrity="[^"]+"', "", path.read_text("utf-8")), "utf-8")
    opened.page.goto(path.as_uri())
    expect(opened.page.locator(".dw-widget .dw-answer")).to_have_count(4)
    scrub(opened.page, "LearningCurveExplorer", "Training size", "fit")
    scrub(opened.page, "LearningCurveExplorer", "Lambda", "fit")
    scrub(opened.page, "LambdaSlider", "Lambda", "fit")
    scrub(opened.page, "PRThresholdDial", "Threshold", "curve")
    assert opened.errors == []
    opened.page.close()


def test_the_report_asks_for_nothing(browser, tmp_path):
    path = dw.Experiment(dw.datasets.wdbc()).report(tmp_path / "report.html")
    page, asked = browser.new_page(), []
    page.on("request", lambda request: asked.append(request.url))
    page.goto(path.as_uri())
    assert page.evaluate("[...document.images].map((i) => i.naturalWidth > 0)") == [True, True]
    assert [url for url in asked if not url.startswith("data:")] == [path.as_uri()]
    page.close()
