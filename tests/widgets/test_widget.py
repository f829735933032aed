"""What every widget must do."""

import base64
import gc
import json
import threading
import weakref

import numpy as np
import pandas as pd
import pytest
from ipywidgets.widgets.widget import _remove_buffers
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVC

import diagwidgets as dw
from diagwidgets.widgets.base.display.renderer import reachable
from tests.widgets.user import WIDGETS, act, banner, markup, open_widgets, page, scrub

every = pytest.mark.parametrize("name", [*WIDGETS, "Workbench"])


def go_through_every_widget(exp):
    for name in WIDGETS:
        if exp.classes or name != "PRThresholdDial":
            widget = getattr(dw, name)(exp)
            assert page(widget).select_one(".dw-answer").get_text(strip=True)
            assert "undefined" not in widget.summary.replace("precision undefined", "")
            assert repr(widget) == f"{name}: {widget.summary}" and banner(widget) == ""
            assert "nan" not in repr(widget.result).split()


@pytest.mark.parametrize("name", ["ames", "penguins", "digits", "hypothyroid"])
def test_bundled_sets_need_no_cleaning(name):
    go_through_every_widget(dw.Experiment(getattr(dw.datasets, name)()))


@pytest.mark.parametrize("name", ["adult", "mammography", "sms_spam"])
def test_reference_sets_need_no_cleaning(name, reference):
    frame = reference(name)
    target = "label" if name == "sms_spam" else frame.columns[-1]
    go_through_every_widget(dw.Experiment(frame, target))


def pipeline():
    numbers = make_pipeline(SimpleImputer(), StandardScaler())
    columns = make_column_transformer(
        (numbers, make_column_selector(dtype_include="number")),
        (OneHotEncoder(handle_unknown="ignore"), ["island"]),
    )
    return make_pipeline(columns, LogisticRegression())


@pytest.mark.parametrize(
    "model",
    [
        RandomForestClassifier(5, random_state=0),
        SVC(),
        pipeline(),
        dw.NeuralNetwork((4,)),
        dw.BoostedTrees(8),
        dw.Average(
            dw.BoostedTrees(8, base=dw.LogisticRegression()), dw.LogisticRegression(knots=2)
        ),
    ],
    ids=["forest", "svc", "pipeline", "network", "trees", "mean"],
)
@pytest.mark.parametrize("target", ["species", "sex"])
def test_any_model_works_in_all_four(model, target):
    go_through_every_widget(dw.Experiment(dw.datasets.penguins().frame, target, model=model))


@every
def test_one_line_from_a_file(name, tmp_path):
    dw.datasets.shapes().frame.to_csv(tmp_path / "moons.csv", index=False)
    widget = getattr(dw, name)(tmp_path / "moons.csv", "label", degree=2)
    assert widget.experiment.model.degree == 2
    assert "moons.csv" in page(widget).select_one(".dw-title").text


@every
def test_a_reader_with_no_kernel_gets_a_still_and_a_summary(name, moons):
    widget = getattr(dw, name)(moons)
    bundle = widget._repr_mimebundle_()
    assert base64.b64decode(bundle["image/png"]).startswith(b"\x89PNG")
    assert bundle["text/plain"] == f"{name}: {widget.summary}"
    assert "\n" not in bundle["text/plain"]


@every
def test_a_misspelled_keyword_raises_and_leaves_nothing_open(name, moons):
    before = open_widgets()
    with pytest.raises(TypeError, match=r"anwsers.*Did you mean 'answers'"):
        getattr(dw, name)(moons, anwsers=False)
    with pytest.raises(ValueError, match="no control 'nothing'"):
        getattr(dw, name)(moons, controls=["nothing"])
    assert open_widgets() == before


@every
def test_close_leaves_nothing_registered_or_alive(name, moons):
    before = open_widgets()
    widget = getattr(dw, name)(moons)
    moons.update(degree=3)
    widget.close()
    widget.close()
    assert open_widgets() == before
    reference, widget = weakref.ref(widget), None
    gc.collect()
    assert reference() is None


def test_fifty_workbenches_leave_no_widget_registered():
    exp, before = dw.Experiment(dw.datasets.shapes(n=60)), open_widgets()
    for i in range(50):
        bench = dw.Workbench(exp, tab=["curve", "lambda", "threshold", "errors"][i % 4])
        bench.tab = "errors"
        bench.close()
    assert open_widgets() == before


def test_widgets_on_one_experiment_stay_in_step(moons):
    explorer, slider, dial, table = (getattr(dw, name)(moons) for name in WIDGETS)
    before = dial.result.average_precision
    scrub(slider, lam=100.0)
    for widget in (explorer, dial, table):
        widget._wait()
    assert explorer.lam == moons.model.lam == 100
    assert explorer._renderer.scrubber.stops["lam"] == "100.0"
    assert dial._view.memo.last("curve").average_precision != before
    dial.threshold = 0.7
    p = moons.predictions()
    assert table.threshold == 0.7
    assert len(table.result) == ((p.scores >= 0.7) != p.y_true).sum()


def test_a_refused_value_raises_from_code_and_changes_nothing(cars):
    slider = dw.LambdaSlider(cars)
    with pytest.raises(ValueError, match="lam"):
        slider.lam = -1
    assert slider.lam == cars.model.lam == 1


def test_a_refused_value_from_the_browser_goes_to_the_banner(moons):
    dial = dw.PRThresholdDial(moons)
    act(dial, "min_recall", value="7")
    assert "from 0 to 1" in banner(dial)
    act(dial, "threshold", value="")
    assert "must be a number" in banner(dial)
    act(dial, "min_recall", value="0.9")
    assert banner(dial) == ""


class Fussy(Ridge):
    gate, waiting = threading.Event(), threading.Event()

    def fit(self, x, y):
        if self.alpha == 13:
            raise RuntimeError("unlucky")
        if self.alpha == 7 and threading.current_thread() is not threading.main_thread():
            Fussy.waiting.set()
            Fussy.gate.wait(60)
        return super().fit(x, y)


@pytest.fixture
def fussy():
    Fussy.gate.clear()
    Fussy.waiting.clear()
    model = dw.Estimator(Fussy(), param="alpha", values=[1, 3, 7, 13])
    return dw.LearningCurveExplorer(dw.datasets.noisy_curve(), model=model, lam=1, repeats=1)


def test_a_failing_fit_raises_from_code_and_shows_in_the_banner(fussy):
    with pytest.raises(dw.FitError, match="unlucky"):
        fussy.lam = 13
    assert "unlucky" in banner(fussy)
    scrub(fussy, lam=3)
    assert banner(fussy) == ""
    scrub(fussy, lam=13)
    assert "unlucky" in banner(fussy)


def test_the_latest_request_wins(fussy):
    scrubber = fussy._renderer.scrubber
    scrubber.stops = scrubber.stops | {"lam": "7"}
    assert Fussy.waiting.wait(60)
    scrubber.stops = scrubber.stops | {"lam": "3"}
    Fussy.gate.set()
    fussy._wait()
    assert fussy._view.memo.last("curve").setup.model.lam == 3
    assert 2 not in fussy._view.memo.last("family").made


def test_cancel_keeps_the_old_chart_and_can_resume(fussy):
    scrubber = fussy._renderer.scrubber
    scrubber.stops = scrubber.stops | {"lam": "7"}
    assert Fussy.waiting.wait(60)
    act(fussy, "cancel", wait=False)
    Fussy.gate.set()
    fussy._wait()
    assert "Cancelled" in banner(fussy)
    assert fussy._view.memo.last("curve").setup.model.lam == 1
    act(fussy, "retry")
    assert (banner(fussy), fussy._view.memo.last("curve").setup.model.lam) == ("", 7)


def test_controls_can_be_hidden_or_locked(cars):
    slider = dw.LambdaSlider(cars, controls={"degree": "locked", "best": "hidden", "lam": "locked"})
    assert page(slider).select_one("[data-act=degree]").has_attr("disabled")
    assert not page(slider).select("[data-act=best]")
    act(slider, "degree", value="5")
    act(slider, "best")
    scrub(slider, lam=100.0)
    assert (cars.model.degree, cars.model.lam) == (3, 1)
    assert not page(dw.LambdaSlider(cars, controls=["lam"])).select("[data-act]")


@every
def test_answers_can_be_hidden_from_every_view(name, moons):
    widget = getattr(dw, name)(moons, answers=False)
    marks = [label for c in widget._stills() for label in getattr(c, "marks", ())]
    said = " ".join([page(widget).get_text(" "), widget.summary, *marks]).lower()
    for word in ("best", "bias", "variance", "good fit", "forecast", "fitting", "slice"):
        assert word not in said


@every
def test_copied_code_rebuilds_the_same_widget(name):
    exp = dw.Experiment(dw.datasets.shapes(seed=3), seed=2, folds=3)
    widget = getattr(dw, name)(exp)
    exp.update(degree=3, lam=0.3, metric="f1", threshold=0.4)
    act(widget, "code")
    assert page(widget).select_one(".dw-code").text == widget.as_code()
    names = {}
    exec(widget.as_code().replace(f"\ndw.{name}(", f"\nagain = dw.{name}("), names)
    assert names["again"].summary == widget.summary.split(" The last change")[0]
    assert names["exp"].threshold == 0.4


def test_markup_and_formulas_stay_text(tmp_path):
    evil, rng = "<img src=x onerror=alert(1)>$\\frac{$", np.random.default_rng(0)
    frame = pd.DataFrame({evil: rng.normal(size=400), "<b>": rng.choice([evil, "<i>"], 400)})
    noisy = frame[evil] + 9 * rng.normal(size=400) * (frame["<b>"] == evil)
    frame["</script>"] = np.where(noisy > 0.3, evil, "<u>no")
    exp = dw.Experiment(frame.set_axis([f"<s>{i}" for i in range(400)]), "</script>")
    table = dw.ErrorAnalysisTable(exp)
    table.tag(evil)
    bench = dw.Workbench(exp, tab="data")
    widgets = [table, bench, dw.PRThresholdDial(exp), dw.LambdaSlider(exp, view="coefficients")]
    exp.evaluate()
    texts = [exp.report(tmp_path / "report.html").read_text()]
    for widget in widgets:
        act(widget, "code")
        widget._repr_mimebundle_()
        texts.append(markup(widget))
    for text in texts:
        assert "&lt;" in text
        assert not any(tag in text for tag in ("<img src=x", "<u>", "<s>", "</script>"))


def sent_bytes(widget):
    total = 0
    for part in reachable(widget):
        state, _, buffers = _remove_buffers(part.get_state())
        total += len(json.dumps(state)) + sum(memoryview(b).nbytes for b in buffers)
    return total


def test_a_million_scores_send_under_two_megabytes():
    rng = np.random.default_rng(0)
    y = rng.random(1_000_000) < 0.1
    scores = 1 / (1 + np.exp(2 - 3 * y - rng.normal(size=len(y))))
    assert sent_bytes(dw.PRThresholdDial.from_predictions(y, scores)) < 2e6


def test_a_hundred_thousand_errors_send_under_two_megabytes():
    rng = np.random.default_rng(0)
    y, rows = rng.random(210_000) < 0.5, pd.DataFrame(rng.random((210_000, 4)))
    table = dw.ErrorAnalysisTable.from_predictions(y, rng.random(len(y)), rows=rows)
    assert len(table.positions) > 100_000
    assert sent_bytes(table) < 2e6
