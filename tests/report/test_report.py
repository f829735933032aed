import pytest
from bs4 import BeautifulSoup

import diagwidgets as dw


def report(exp, folder):
    return BeautifulSoup(exp.report(folder / "out.html").read_text("utf-8"), "html.parser")


@pytest.mark.parametrize("name", ["noisy_curve", "shapes", "penguins"])
def test_the_page_stands_alone(name, tmp_path):
    exp = dw.Experiment(getattr(dw.datasets, name)())
    page = report(exp, tmp_path)
    assert page.h1.text == exp.diagnose().title
    assert not page.select("script, link, iframe, [href], button")
    assert {tag["src"][:15] for tag in page.select("[src]")} == {"data:image/png;"}
    assert "url(" not in page.style.text and "@import" not in page.style.text
    assert ("Threshold" in page.main.text) == (name == "shapes")


def test_the_test_score_appears_only_after_the_user_has_looked(tmp_path):
    exp = dw.Experiment(dw.datasets.shapes())
    exp.tags.change(exp.split.validation, "everything")
    text = report(exp, tmp_path).main.text
    assert "everything" in text and "Test log loss" not in text
    assert exp.evaluate().looks == 1
    assert "Test log loss" in report(exp, tmp_path).main.text
