"""The lessons as they are committed, and the script that refreshes them."""

import json
import re

import nbformat
import pytest
from nbclient.exceptions import CellExecutionError

from diagwidgets.course import lessons
from diagwidgets.course.refresh import WIDGET_VIEW, refresh
from diagwidgets.models import textbook


def outputs(notebook):
    return [output for cell in notebook.cells for output in cell.get("outputs", [])]


def test_there_is_a_tour_and_twelve_lessons():
    assert [int(path.name[:2]) for path in lessons()] == list(range(13))


@pytest.mark.parametrize("path", lessons(), ids=lambda path: path.stem)
def test_a_lesson_is_saved_with_pictures_and_no_widgets(path):
    notebook = nbformat.read(path, as_version=4)
    nbformat.validate(notebook)
    assert "widgets" not in notebook.metadata
    assert WIDGET_VIEW not in json.dumps(notebook)
    assert any("image/png" in output.get("data", {}) for output in outputs(notebook))
    assert not [o for o in outputs(notebook) if "ename" in o or o.get("name") == "stderr"]
    counts = [cell.execution_count for cell in notebook.cells if cell.cell_type == "code"]
    assert counts == list(range(1, len(counts) + 1))
    assert path.stat().st_size < 150_000


def test_the_tour_lists_the_lessons_and_each_leads_to_the_next():
    names = [path.name for path in lessons()]
    links = [re.findall(r"\]\(([^)]+)\)", path.read_text("utf-8")) for path in lessons()]
    links = [[link for link in found if link.endswith(".ipynb")] for found in links]
    assert links == [names[1:], *([name] for name in [*names[2:], names[0]])]


def test_each_pointer_to_the_textbook_works_with_and_without_the_repository():
    texts = {path: path.read_text("utf-8") for path in lessons()}
    named = {name for text in texts.values() for name in re.findall(r"textbook\.(\w+)\?\?", text)}
    assert named == {"fit_logistic", "fit_ridge", "learning_curve", "backpropagate"}
    assert named <= vars(textbook).keys()
    for path, text in texts.items():
        links = re.findall(r"\]\(([^)]+textbook\.py)\)", text)
        assert len(links) == text.count("from diagwidgets.models import textbook")
        assert all((path.parent / link).is_file() for link in links)


def write(path, source):
    nbformat.write(nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(source)]), path)
    return path


def test_refresh_keeps_the_still_and_the_summary(tmp_path):
    source = "import diagwidgets as dw; dw.LambdaSlider(dw.datasets.noisy_curve())"
    refresh(path := write(tmp_path / "lesson.ipynb", source))
    notebook = nbformat.read(path, as_version=4)
    assert outputs(notebook)[-1].data.keys() == {"image/png", "text/plain"}
    assert "widgets" not in notebook.metadata


def test_refresh_saves_nothing_if_a_cell_fails(tmp_path):
    before = (path := write(tmp_path / "lesson.ipynb", "1 / 0")).read_bytes()
    with pytest.raises(CellExecutionError):
        refresh(path)
    assert path.read_bytes() == before
