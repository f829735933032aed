"""What a user feels, timed inside Chromium on real JupyterLab.

``python -m benchmarks.browser scrubs`` runs one part: scrubs, cells or edits.
"""

import sys
import tempfile
from pathlib import Path
from statistics import median, quantiles

from tests.browser.driver import Server, chromium
from tests.browser.looking import slider

IMPORTS = f"""
import os, sys; os.environ.pop("TQDM_DISABLE", None)
sys.path.append({str(Path(__file__).parents[1])!r})
import numpy as np, diagwidgets as dw; from diagwidgets import datasets
from benchmarks.tables import mixed
cars = datasets.auto_mpg().only("horsepower")
"""
INTERACT = """
import ipywidgets, matplotlib.pyplot as plt
exp, lams = dw.Experiment(cars, degree=8), np.geomspace(1e-3, 1e4, 15)
swept, frame = exp.sweep(lam=lams), cars.frame.dropna().sort_values("horsepower")

@ipywidgets.interact(stop=(0, 14))
def draw(stop):
    exp.update(lam=lams[stop])
    _, (left, right) = plt.subplots(1, 2, figsize=(10, 3.5))
    left.plot(frame.horsepower, frame.mpg, ".", frame.horsepower, exp.fit().predict(frame))
    right.semilogx(lams, swept.train, lams, swept.validation)
    right.axvline(lams[stop])
    plt.show()
"""
# Milliseconds from the next input event until what is drawn under `selector` differs.
WATCH = """(selector) => {
  const drawn = () => [...document.querySelectorAll(selector)]
    .map((node) => node.getAttribute("d") ?? node.getAttribute("src") ?? node.textContent).join();
  const before = drawn();
  let began;
  for (const type of ["keydown", "click"]) {
    window.addEventListener(type, (event) => (began ??= event.timeStamp), {capture: true, once: true});
  }
  window.taken = new Promise((resolve) => {
    const observer = new MutationObserver(() => {
      const now = performance.now(), after = drawn();
      if (began && after && after !== before) observer.disconnect(), resolve(now - began);
    });
    observer.observe(document.body, {subtree: true, childList: true, attributes: true, characterData: true});
  });
}"""  # noqa: E501
# Milliseconds from running a cell until there is any output, and until the widget is drawn.
RUN = """async ([source, selector]) => {
  const cell = window.jupyterapp.shell.currentWidget.content.widgets[0];
  cell.model.outputs.clear();
  cell.model.sharedModel.setSource(source);
  const began = performance.now(), times = [];
  window.jupyterapp.commands.execute("notebook:run-all-cells");
  for (const wanted of [".dw-answer, .jp-RenderedText", ".dw-answer", selector]) {
    while (!cell.node.querySelector(wanted)) await new Promise(requestAnimationFrame);
    times.push(performance.now() - began);
  }
  while (cell.node.textContent.includes("still to come")) await new Promise(requestAnimationFrame);
  return [times[0], times[2], performance.now() - began];
}"""
LINE, ROW = ".dw-curve path.line[d]", "[data-row]"
WIDGETS = {
    "LearningCurveExplorer": LINE,
    "LambdaSlider": LINE,
    "PRThresholdDial": LINE,
    "ErrorAnalysisTable": ".dw-listing",
}


def timed(lab, selector, actions):
    times = []
    for act in actions:
        lab.page.wait_for_timeout(250)
        lab.page.evaluate(WATCH, selector)
        act()
        times.append(lab.page.evaluate("window.taken"))
    return times


def presses(lab, control, keys):
    control.focus()
    return [lambda key=key: lab.page.keyboard.press(key) for key in keys]


def settled(lab, source):
    """Show a widget named w, and wait for the frames that it makes in the background."""
    widget = lab.show(f"w = {source}; w")
    lab.page.wait_for_timeout(1000)
    lab.execute("w._wait()")
    lab.page.wait_for_timeout(500)
    return widget


def scrubs(lab):
    keys = (["ArrowLeft"] * 5 + ["ArrowRight"] * 5) * 4
    lab.page.evaluate(RUN, [INTERACT + "dw.LambdaSlider(cars)", LINE])
    handle = lab.page.locator(".noUi-handle")
    peer = median(timed(lab, ".widget-output img", presses(lab, handle, keys)))
    print("| Key press to chart change | median ms | 95th percentile | times faster |")
    print(f"|---|---|---|---|\n| `interact` with matplotlib | {peer:.0f} | | |")
    for source, name in (
        ("LearningCurveExplorer(cars, degree=8)", "Training size"),
        ("LearningCurveExplorer(cars, degree=8)", "Lambda"),
        ("LambdaSlider(cars, degree=8)", "Lambda"),
        ("LambdaSlider(datasets.ames())", "Lambda"),
        ("PRThresholdDial(datasets.hypothyroid())", "Threshold"),
    ):
        control = slider(settled(lab, f"dw.{source}"), name)
        times = timed(lab, ".dw-widget path.line", presses(lab, control, keys))
        middle, high = median(times), quantiles(times, n=20)[-1]
        print(f"| {source}: {name} | {middle:.1f} | {high:.1f} | {peer / middle:.0f} |")


def cells(lab):
    sets = ("auto_mpg", "ames", "penguins", "wdbc", "hypothyroid", "digits")
    lab.execute("big = mixed(50_000, 'binary')")
    for name, selector in WIDGETS.items():  # so that no timing pays for an import
        lab.page.evaluate(RUN, [f"w = dw.{name}(datasets.shapes()); w", selector])
    print("| ms from running a cell to the drawn widget |", " | ".join(WIDGETS), "|")
    print("|---" * (len(WIDGETS) + 1) + "|")
    for data in (*(f"datasets.{name}()" for name in sets), "big, 'y'"):
        found = []
        for name, selector in WIDGETS.items():
            if name == "PRThresholdDial" and ("auto_mpg" in data or "ames" in data):
                found.append("")
                continue
            runs = []
            for _ in range(3):
                lab.execute("w.close(); w._wait()")
                lab.page.wait_for_timeout(300)
                runs.append(lab.page.evaluate(RUN, [f"w = dw.{name}({data}); w", selector]))
            first, drawn, whole = map(median, zip(*runs, strict=True))
            bar = f" (a bar at {first:,.0f})" * (drawn - first > 200)
            found.append(f"{drawn:,.0f}{bar}" + f"; verdict {whole:,.0f}" * (whole - drawn > 20))
        print(f"| {data} |", " | ".join(found), "|")


def edits(lab):
    print("| Change | median ms |\n|---|---|")
    for name in ("LearningCurveExplorer", "LambdaSlider"):
        control = settled(lab, f"dw.{name}(cars)").get_by_label("Degree", exact=True)
        times = timed(lab, ".dw-fit path.line", presses(lab, control, ["ArrowDown"] * 9))
        print(f"| A new degree in {name} | {median(times):.0f} |")
    lab.execute(
        "rows = mixed(200_000, 'binary'); scores = np.random.default_rng(0).random(200_000)"
    )
    table = settled(lab, "dw.ErrorAnalysisTable.from_predictions(rows.y, scores, rows=rows)")
    pages = [table.get_by_role("button", name="Next page").click] * 9
    names = ("n0", "n7", "n11", "c5", "c40", "when", "score")
    sorts = [table.get_by_role("button", name=name, exact=True).click for name in names]
    print(f"| A page of 100,000 errors | {median(timed(lab, ROW, pages)):.0f} |")
    print(f"| Sorting them by a new column | {median(timed(lab, ROW, sorts)):.0f} |")


def main(parts):
    with chromium() as browser, tempfile.TemporaryDirectory() as folder:
        server = Server(Path(folder), browser)
        try:
            for part in parts:
                lab = server.open(server.write("pass"))
                lab.execute(IMPORTS)
                {"scrubs": scrubs, "cells": cells, "edits": edits}[part](lab)
                print(flush=True)
                lab.close()
        finally:
            server.stop()


if __name__ == "__main__":
    main(sys.argv[1:] or ("scrubs", "cells", "edits"))
