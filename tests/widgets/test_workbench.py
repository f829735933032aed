import io

import pandas as pd
import pytest

import diagwidgets as dw
from tests.widgets.user import act, banner, page


def upload(bench, name, content):
    bench._renderer.controls._handle_custom_msg({"act": "chunk", "key": 0}, [memoryview(content)])
    act(bench, "upload", name, len(content))


def start(bench, column):
    act(bench, "choose", "target", str(column))
    act(bench, "start")


def test_from_an_upload_to_a_test_score():
    bench = dw.Workbench()
    upload(bench, "curve.csv", dw.datasets.noisy_curve(300).frame.to_csv(index=False).encode())
    start(bench, 1)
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
    start(bench, 2)
    assert banner(bench) and bench.experiment is None
    start(bench, 1)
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


def answer(bench, option, label):
    choices = page(bench).select(f"[data-act=answer][data-key={option}] option")
    act(bench, "answer", option, next(c["value"] for c in choices if label in c.text))


def test_the_box_asks_with_controls_and_keeps_the_reading_notes():
    rows = "".join(f"0{i % 9 + 1}/0{i % 7 + 1}/2024\t1,{100 + i}\t{i % 13}.5\n" for i in range(60))
    bench = dw.Workbench()
    upload(bench, "sales.tsv", f"Sales\n\nday\tsize\ty\n{rows}".encode())
    while not bench._upload.columns:
        assert not page(bench).select("[data-act=start]") and banner(bench) == ""
        act(bench, "answer", bench._upload.questions[-1].option, "0")
    answers, notes = bench._upload.answers, bench._upload.notes
    assert "dayfirst" in answers and notes
    start(bench, 2)
    assert all(any(note in kept for kept in bench.experiment.notes) for note in notes)
    assert f"dayfirst={answers['dayfirst']}" in bench.as_code()


def test_a_second_sheet_can_be_chosen_and_a_wrong_file_leaves_no_start_button():
    with pd.ExcelWriter(saved := io.BytesIO()) as book:
        dw.datasets.shapes().frame.to_excel(book, sheet_name="moons", index=False)
        dw.datasets.noisy_curve().frame.to_excel(book, sheet_name="wave", index=False)
    upload(bench := dw.Workbench(), "two.xlsx", saved.getvalue())
    answer(bench, "sheet", "wave")
    assert bench._upload.columns == ("x", "y")
    answer(bench, "sheet", "moons")
    assert page(bench).select("[data-act=start]") and bench._upload.target == "label"
    upload(bench, "empty.csv", b"")
    assert "empty" in banner(bench) and not page(bench).select("[data-act=start]")


def test_after_start_all_can_change_and_looks_and_tags_stay_with_the_file():
    cars = dw.datasets.auto_mpg().frame[["mpg", "cylinders", "weight", "horsepower"]]
    upload(bench := dw.Workbench(), "cars.csv", cars.to_csv(index=False).encode())
    start(bench, 0)
    bench.tab = "errors"
    table = bench._widgets["errors"]
    table.tag("odd", where=[int(table.positions[0])])
    tags = table.tags
    act(bench, "evaluate")
    act(bench, "column", "2", False)
    act(bench, "kind", "0", "category")
    exp = bench.experiment
    assert exp.kinds["cylinders"] == "category" and exp.columns == ("cylinders", "weight")
    assert "seen 1×" in exp.title and exp.snapshot.tags == tags and not table._open
    bench.tab = "test"
    assert "2 columns\ncylinders, weight." in page(bench).text
    assert "leaves out horsepower" in page(bench).text
    act(bench, "choose", "shares", "3")
    start(bench, 2)
    assert "→ weight" in bench.experiment.title and not len(bench.experiment.split.test)
    upload(bench, "wave.csv", dw.datasets.noisy_curve().frame.to_csv(index=False).encode())
    act(bench, "start")
    assert "wave.csv → y" in page(bench).text and "(sealed)" in bench.experiment.title


def test_remedies_are_not_run_where_the_metric_is_undefined():
    frame = dw.datasets.shapes(n=120).frame
    split = ["validation" if i % 3 == 0 and not y else "train" for i, y in enumerate(frame.label)]
    bench = dw.Workbench(frame, "label", split=split, metric="roc_auc", tab="remedies")
    assert {outcome.text for outcome in page(bench).select(".dw-outcome")} == {"not run"}
