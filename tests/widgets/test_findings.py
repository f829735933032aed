"""Findings lead every widget, the report and the command; and the views that go with them."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC

import diagwidgets as dw
from diagwidgets.cli import main
from diagwidgets.diagnostics.remedies import panel
from tests.widgets.user import WIDGETS, act, chart, page

RNG = np.random.default_rng(0)
X = pd.DataFrame(RNG.normal(size=(800, 5)), columns=list("abcde"))
TRUTH, WRONG = (X.sum(axis=1) > 0).to_numpy(), RNG.random(800) < 0.06
FLIPPED = X.assign(y=TRUTH ^ WRONG)
LEAKY = X.assign(y=TRUTH, **{"<b>paid": TRUTH * RNG.uniform(1, 9, 800)})


def banners(widget):
    return [found.get_text(" ", strip=True) for found in page(widget).select(".dw-finding")]


def click(widget, label):
    button = next(b for b in page(widget).select("[data-act=finding]") if b.text == label)
    act(widget, "finding", button["data-key"], button["data-value"])


@pytest.mark.parametrize("name", [*WIDGETS, "Workbench"])
def test_a_leak_leads_every_widget_until_it_is_answered(name):
    widget = getattr(dw, name)(LEAKY, "y")
    assert repr(widget).startswith(f"{name}: Possible leak. '<b>paid' gives 'y' away")
    assert widget.summary.count("gives 'y' away") == 1
    assert "leak" not in getattr(dw, name)(widget, answers=False).summary
    click(widget._in_front(), "No: ignore")
    assert widget.experiment.columns == tuple("abcde") and "leak" not in widget.summary
    widget.experiment.go_back(0)
    click(widget._in_front(), "Yes: keep")
    assert "leak" not in widget.summary and "confirm=['<b>paid']" in widget.as_code()


@pytest.mark.parametrize("name", ["LambdaSlider", "PRThresholdDial", "ErrorAnalysisTable"])
def test_the_first_view_waits_for_no_panel(name, monkeypatch):
    with monkeypatch.context() as patch:
        patch.delattr(panel, "_members")
        widget = getattr(dw, name)(FLIPPED, "y")
        assert banners(widget) == []
    act(widget, "seen")
    assert banners(widget)[0].startswith("Suspect labels.")
    assert widget.summary.startswith("Suspect labels.")


def test_a_button_recalibrates():
    frame = X.assign(y=X.a + X.b + RNG.logistic(size=800) > 2.5)
    model = LogisticRegression(class_weight="balanced")
    dial = dw.PRThresholdDial(frame, "y", model=model, view="calibration")
    act(dial, "seen")
    before = dial.experiment.predictions().calibration()
    np.testing.assert_allclose(chart(dial, "scores").marks["shares"].y, before.observed)
    assert repr(before) in dial.summary
    click(dial, "Recalibrate")
    assert dial.experiment.predictions().calibration().brier < before.brier and not banners(dial)
    dial.experiment.update(model=LinearSVC())
    assert "not probabilities" in dial.summary


def test_suspect_labels_are_listed_and_tagged():
    table = dw.ErrorAnalysisTable(FLIPPED, "y", show="suspect")
    exp = table.experiment
    assert table.positions.tolist() == exp.suspect_labels().positions.tolist()
    assert (table.result.likelier != table.result.actual).all()
    row = int(np.intersect1d(table.positions, exp.split.train)[0])
    act(table, "tag", str(row), "wrong label")
    table.only_tag, table.sort = "wrong label", "doubt"
    assert table.positions.tolist() == [row]
    table.only_tag, table.show = None, "errors"
    assert {*table.positions} <= {*exp.split.validation} and table.tags == {row: ("wrong label",)}
    with pytest.raises(ValueError, match="need an Experiment"):
        dw.ErrorAnalysisTable(exp.predictions(), show="suspect")


def test_the_data_tab_has_findings_importance_and_drift():
    frame = X.assign(y=X.a + 0.3 * X.b + RNG.normal(0, 0.3, 800), a=X.a + 3 * (X.index >= 480))
    bench = dw.Workbench(frame, "y", order_by=np.arange(800), tab="data")
    act(bench, "seen")
    assert banners(bench)[0].startswith("Data mismatch")
    rows = [row.get_text(" ", strip=True) for row in page(bench).select(".dw-tall tr")]
    rise = bench.experiment.importance().columns["a"].value
    assert "moved" in rows[1] and f"{rise:.2f}"[:3] in rows[1] and "moved" not in rows[2]
    bench.answers = False
    assert not banners(bench) and "importance" not in page(bench).text


@pytest.mark.parametrize(
    ("frame", "title"), [(LEAKY, "Possible leak"), (FLIPPED, "Suspect labels")]
)
def test_the_report_and_the_command_lead_with_it(frame, title, tmp_path, capsys):
    frame.to_csv(tmp_path / "rows.csv", index=False)
    assert main(["report", str(tmp_path / "rows.csv"), "--target=y", f"-o{tmp_path}/r.html"]) == 0
    assert capsys.readouterr().out.startswith(title)
    body = (tmp_path / "r.html").read_text().split("<main")[1]
    assert title in body.split("</h1>")[0] and "<b>paid" not in body
