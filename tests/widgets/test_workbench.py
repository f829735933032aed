import pytest

import diagwidgets as dw
from tests.widgets.user import act, banner, page


def upload(bench, name, content):
    bench._renderer.controls._handle_custom_msg({"act": "chunk", "key": 0}, [memoryview(content)])
    act(bench, "upload", name, len(content))


def test_from_an_upload_to_a_test_score():
    bench = dw.Workbench()
    upload(bench, "curve.csv", dw.datasets.noisy_curve(300).frame.to_csv(index=False).encode())
    act(bench, "start", value="1")
    exp = bench.experiment
    assert (exp.task, exp.columns) == ("regression", ("x",))
    act(bench, "tab", "remedies")
    act(bench, "apply", "polynomial terms")
    assert exp.model.degree > 1
    first, second = bench.history["validation"]
    assert second < first
    act(bench, "tab", "test")
    assert exp.evaluation is None
    act(bench, "evaluate")
    assert exp.evaluation.looks == 1
    act(bench, "back", "0")
    assert exp.model.degree == 1
    assert "settings have changed" in page(bench).text
    assert exp.evaluation.looks == 1


def test_a_bad_upload_or_target_says_why_and_can_be_tried_again():
    bench = dw.Workbench()
    upload(bench, "empty.csv", b"")
    assert "empty" in banner(bench)
    rows = "".join(f"{i % 17},{i * 0.37 % 5},same\n" for i in range(60))
    upload(bench, "rows.csv", f"a,b,c\n{rows}".encode())
    act(bench, "start", value="2")
    assert banner(bench) and bench.experiment is None
    act(bench, "start", value="1")
    assert banner(bench) == "" and bench.experiment.task == "regression"


def test_hidden_tabs_compute_nothing(moons, monkeypatch):
    bench = dw.Workbench(moons)
    bench.tab = "lambda"
    bench.tab = "data"
    with monkeypatch.context() as patch:
        patch.setattr(dw.LogisticRegression, "fit", lambda *_: pytest.fail("fitted"))
        moons.update(degree=4)
    bench.tab = "lambda"
    assert bench._widgets["lambda"]._view.memo.last("sweep").setup.model.degree == 4


def test_the_data_tab_changes_columns_model_and_text():
    bench = dw.Workbench(dw.datasets.emails(200), tab="data")
    exp, start = bench.experiment, bench.experiment.setup
    act(bench, "column", "0", False)
    act(bench, "text", "stem", True)
    act(bench, "model", value="neural network")
    assert "subject" not in exp.columns and exp.setup.text.stem
    assert bench.history["change"].tolist()[1:3] == ["drop 'subject'", "stem = True"]
    bench.go_back(0)
    assert exp.setup == start


def test_tabs_that_do_not_apply_or_are_hidden_are_absent(cars):
    bench = dw.Workbench(cars, controls={"test": "hidden"}, tab="data")
    tabs = [tab["data-key"] for tab in page(bench).select("[role=tab]")]
    assert tabs == ["data", "curve", "lambda", "errors", "remedies", "history"]


def test_the_improve_button_takes_steps_and_then_goes_away():
    bench = dw.Workbench(dw.datasets.auto_mpg(), tab="remedies")
    assert page(bench).select("[data-act=improve]")
    act(bench, "improve")
    history = bench.history
    assert history["validation"].iloc[-1] < 0.7 * history["validation"][0]
    assert history["reason"][1] in page(bench).select_one(".dw-applied").text
    assert not page(bench).select("[data-act=improve]")
    assert bench.experiment.evaluation is None
    names = {}
    exec(bench.as_code(), names)
    assert names["exp"].setup.learner == bench.experiment.setup.learner
