"""State flows one way: drawing changes nothing, and commands do what they say, once."""

import re
import threading

import pytest
import traitlets
from sklearn.linear_model import LinearRegression, Ridge

import diagwidgets as dw
from diagwidgets.evaluation import matrices
from diagwidgets.widgets.base.worker import Inline
from tests.widgets.user import WIDGETS, act, banner, page, scrub


class Gate:
    """Holds up one function when it is called off the main thread, until the block ends."""

    def __init__(self, monkeypatch, owner, name):
        self._reached, self._open, real = threading.Event(), threading.Event(), getattr(owner, name)

        def held(*args, **kwargs):
            if threading.current_thread() is not threading.main_thread():
                self._reached.set()
                self._open.wait(60)
            return real(*args, **kwargs)

        monkeypatch.setattr(owner, name, held)

    def __enter__(self):
        assert self._reached.wait(60)

    def __exit__(self, *_):
        self._open.set()


def fixed_and_broken(widget):
    return tuple(map(int, re.search(r"fixed (\d+) and broke (\d+)", widget.summary).groups()))


def moved(before, after, threshold):
    was, now = ((p.scores >= threshold) != p.y_true for p in (before, after))
    return (was & ~now).sum(), (~was & now).sum()


def test_a_cancelled_look_leaves_the_test_rows_sealed(cars, monkeypatch):
    bench = dw.Workbench(cars, tab="test")
    gate = Gate(monkeypatch, dw.LinearRegression, "fit")
    act(bench, "evaluate", wait=False)
    with gate:
        act(bench, "cancel", wait=False)
    bench._wait()
    assert banner(bench) == "Cancelled."
    cars.update(model=Ridge())
    assert cars.evaluation is None and "are sealed" in page(bench).text


def test_an_update_stands_while_a_tab_refreshes_on_its_worker(cars, monkeypatch):
    bench = dw.Workbench(cars, tab="lambda")
    bench.tab = "data"
    cars.update(degree=5)
    gate = Gate(monkeypatch, dw.LinearRegression, "fit")
    act(bench, "tab", "lambda", wait=False)
    with gate:
        cars.update(lam=30)
    bench._wait()
    assert cars.model.lam == 30 and "λ = 30," in repr(bench)
    assert bench._widgets["lambda"]._renderer.scrubber.stops == {"lam": "30.0"}


def test_a_slider_says_when_a_new_model_has_nothing_to_slide(cars):
    slider = dw.LambdaSlider(cars)
    cars.update(model=LinearRegression())
    assert repr(slider).startswith("LambdaSlider: Nothing to slide.")
    assert (slider.lam, banner(slider)) == (None, "")
    cars.update(model=Ridge(3))
    assert "alpha = 3" in repr(slider)


def test_a_view_that_fails_does_not_fail_the_update(cars):
    class Broken(Ridge):
        def fit(self, x, y):
            raise RuntimeError("unlucky")

    table = dw.ErrorAnalysisTable(cars)
    cars.update(model=Broken())
    assert "unlucky" in banner(table)
    cars.update(model=Ridge())
    assert banner(table) == "" and "last change" not in table.summary


def test_a_bad_filter_gives_a_message_and_all_goes_on():
    dial = dw.PRThresholdDial(dw.datasets.hypothyroid(), threshold=0.3)
    table = dw.ErrorAnalysisTable(dial)
    act(table, "search", value="age > sixty")
    assert "holds numbers" in banner(table) and table.search == ""
    dial.threshold = 0.5
    assert "at threshold 0.500" in repr(table) and banner(table) == ""
    act(table, "search", value="age > 60")
    assert "age > 60" in page(table).select_one(".dw-pager").text


def test_one_drag_is_one_change():
    slider = dw.LambdaSlider(dw.datasets.emails())
    exp, table = slider.experiment, dw.ErrorAnalysisTable(slider)
    before = exp.predictions()
    for lam in (3.0, 30.0, 1000.0, 3000.0, 10_000.0):
        scrub(slider, lam=lam)
        table._wait()
    assert fixed_and_broken(table) == moved(before, exp.predictions(), 0.5) == (6, 152)
    before, slider._renderer.scrubber.drag = exp.predictions(), "another"
    scrub(slider, lam=100.0)
    assert fixed_and_broken(table) == moved(before, exp.predictions(), 0.5)


def test_every_table_compares_the_same_two_models_at_one_threshold(moons):
    early, bench = dw.ErrorAnalysisTable(moons), dw.Workbench(moons, tab="errors")
    bench.tab = "data"
    moons.update(degree=1)
    before = moons.predictions()
    moons.update(degree=6, lam=0.01)
    moons.threshold = 0.8
    moons.update(degree=6, lam=0.01)
    moons.update(metric="f1")
    bench.tab = "errors"
    expected = moved(before, moons.predictions(), 0.8)
    assert expected != moved(before, moons.predictions(), 0.5)
    assert {fixed_and_broken(w) for w in (early, bench, dw.ErrorAnalysisTable(moons))} == {expected}


def test_going_back_is_no_new_setting(moons):
    bench = dw.Workbench(moons, tab="history")
    moons.update(degree=3)
    moons.update(target_error=0.1, threshold=0.7)
    act(bench, "back", "0")
    assert (moons.model.degree, moons.threshold, moons.setup.target_error) == (2, 0.5, 0.1)
    assert bench.history["threshold"].tolist() == [0.5, 0.7]
    assert "2 settings tried" in page(bench).text
    assert page(bench).select_one(".dw-pill").find_parent("tr").td.text == "0"


@pytest.mark.parametrize("redrawn", [False, True])
def test_two_clicks_on_one_list_apply_one_remedy_and_the_tab_says_which(cars, redrawn):
    bench = dw.Workbench(cars, tab="remedies")
    first, second = page(bench).select("[data-act=apply]")[:2]
    act(bench, "apply", first["data-key"], first["data-value"], wait=redrawn)
    act(bench, "apply", second["data-key"], second["data-value"])
    assert [step.reason for step in cars.history] == ["", first["data-key"]]
    assert page(bench).select_one(".dw-applied b").text == first["data-key"]


def test_two_clicks_on_the_test_button_are_one_look(cars):
    bench = dw.Workbench(cars, tab="test")
    looks = page(bench).select_one("[data-act=evaluate]")["data-value"]
    act(bench, "evaluate", value=looks)
    act(bench, "evaluate", value=looks)
    assert cars.evaluation.looks == 1


@pytest.mark.parametrize("cancelled", [False, True])
def test_a_slow_check_holds_up_neither_the_kernel_nor_an_update(cars, monkeypatch, cancelled):
    bench = dw.Workbench(dw.datasets.emails(200), tab="data")
    exp, gate = bench.experiment, Gate(monkeypatch, matrices, "check")
    act(bench, "text", "stem", True, wait=False)
    with gate:
        assert not exp.setup.text.stem
        cars.update(lam=3)
        exp.update(lam=3)
        if cancelled:
            act(bench, "cancel", wait=False)
    bench._wait()
    assert (exp.setup.text.stem, exp.model.lam) == (not cancelled, 3)


@pytest.mark.parametrize("injected", [False, True])
def test_everything_runs_inline_where_there_are_no_threads(moons, monkeypatch, injected):
    def refuse(_):
        assert not injected
        raise RuntimeError("can't start new thread")

    monkeypatch.setattr(threading.Thread, "start", refuse)
    bench = dw.Workbench(moons, tab="data", runner=Inline() if injected else None)
    act(bench, "tab", "curve", wait=False)
    explorer = bench._widgets["curve"]
    act(explorer, "seen", wait=False)
    act(explorer, "degree", value="4", wait=False)
    scrub(explorer, lam=10.0)
    assert explorer._view.memo.last("curve").setup.model == dw.LogisticRegression(4, 10)
    assert banner(bench) == banner(explorer) == ""


@pytest.mark.parametrize("name", [*WIDGETS, "Workbench"])
def test_drawing_changes_nothing(name, moons, tmp_path):
    before = moons.snapshot
    moons.observe(lambda: pytest.fail("notified"))
    widget = getattr(dw, name)(moons)
    act(widget, "seen")
    act(widget, "retry")
    widget.save_html(tmp_path / "page.html")
    assert moons.snapshot == before


def test_a_shared_trait_tells_its_observers_once_and_can_be_linked(cars):
    class Box(traitlets.HasTraits):
        value = traitlets.Float()

    slider, box, heard = dw.LambdaSlider(cars), Box(), []
    slider.observe(lambda change: heard.append((change.old, change.new)), "lam")
    traitlets.link((slider, "lam"), (box, "value"))
    cars.update(lam=3)
    assert box.value == 3
    box.value = 10
    assert (cars.model.lam, heard) == (10, [(1, 3), (3, 10)])
