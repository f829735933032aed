"""Progress of nested loops, for a listener and for a bar."""

import threading

import pytest

from diagwidgets import progress


def work():
    for _ in progress.steps(range(2), "Outer"):
        for _ in progress.steps(range(2), "Inner"):
            pass


def test_nested_loops_share_one_rising_fraction():
    heard = []
    with progress.listening(lambda *report: heard.append(report)):
        work()
    assert list(dict.fromkeys(heard)) == [("Outer", f) for f in (0, 0.25, 0.5, 0.75, 1)]
    assert heard == sorted(heard)


def test_a_listener_hears_only_its_own_thread():
    heard = []
    with progress.listening(lambda *report: heard.append(report)):
        thread = threading.Thread(target=work)
        thread.start()
        thread.join()
        assert heard == []
        work()
    assert heard[-1] == ("Outer", 1)


@pytest.mark.parametrize(("patience", "expected"), [(0, ["Long", "closed"]), (1e9, [])])
def test_a_bar_appears_for_long_work_and_closes_on_an_interrupt(patience, expected, monkeypatch):
    events = []

    class Bar:
        n = 0

        def __init__(self, desc, **options):
            events.append(desc)

        def update(self, step):
            self.n += step

        def close(self):
            events.append("closed")

    monkeypatch.setattr("tqdm.tqdm", Bar)
    monkeypatch.setattr(progress, "PATIENCE", patience)
    with pytest.raises(KeyboardInterrupt):
        for _ in progress.steps(range(3), "Long"):
            raise KeyboardInterrupt
    assert events == expected
