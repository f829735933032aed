"""The course folder through real nbgrader, by the commands in docs/teaching.md."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
import pandas as pd
import pytest

from diagwidgets.course.assignments import Costs, ModelSelection, Mysteries, Spam, answer_key
from diagwidgets.course.lessons import copy_lessons

FOLDER = Path(__file__).parents[3] / "notebooks" / "assignments"
PROBLEMS = {
    "1-model-selection": ModelSelection,
    "2-diagnosis": Mysteries,
    "3-thresholds": Costs,
    "4-spam": Spam,
}

WIDGET = re.compile(r"problem\.(\w+_slider|explorer|dial|table)\(")


class Course:
    """A copy of the folder, with Jupyter's settings kept apart from the user's."""

    def __init__(self, root):
        self.folder = Path(shutil.copytree(FOLDER, root / "course"))
        # Progress bars stay on: nbgrader takes any output on stderr for a failure.
        dropped = "TQDM_DISABLE", "DIAGWIDGETS_TRUST_ID", "PYTHONDONTWRITEBYTECODE"
        self._env = {name: value for name, value in os.environ.items() if name not in dropped}
        for name in ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "IPYTHONDIR"):
            self._env[name] = str(root / name)
        if sys.dont_write_bytecode:  # or every kernel would compile every library again
            self._env["PYTHONPYCACHEPREFIX"] = str(root / "bytecode")

    def nbgrader(self, *words):
        command = [sys.executable, "-m", "nbgrader", *words]
        done = subprocess.run(
            command, cwd=self.folder, env=self._env, capture_output=True, text=True, timeout=1200
        )
        assert done.returncode == 0, done.stderr

    def submit(self, student, name, notebook):
        folder = self.folder / "submitted" / student / name
        folder.mkdir(parents=True, exist_ok=True)
        nbformat.write(notebook, folder / f"{name}.ipynb")

    def grades(self):
        """Grade everything; each student's points, by assignment."""
        self.nbgrader("autograde", "*", "--force")
        self.nbgrader("export")
        table = pd.read_csv(self.folder / "grades.csv")
        assert set(table["max_score"]) == {20}
        return table.pivot(index="student_id", columns="assignment", values="score")


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    course = Course(tmp_path_factory.mktemp("nbgrader"))
    course.nbgrader("generate_assignment", "*")
    return course


def read(step, name, folder=FOLDER):
    return nbformat.read(folder / step / name / f"{name}.ipynb", 4)


def is_answer(cell):
    return cell.metadata.get("nbgrader", {}).get("solution", False)


def typed(name, student, answers):
    """The released notebook, with the ID and these literals in place of the dots.

    Its widgets are left out, being most of the work; ``solved`` keeps them.
    """
    notebook = read("release", name)
    notebook.cells = [cell for cell in notebook.cells if not WIDGET.match(cell.source)]
    for cell in filter(is_answer, notebook.cells):
        for blank, value in {"student_id": student, **answers}.items():
            cell.source = re.sub(rf'(?m)^{blank} = "?\.\.\."?', f"{blank} = {value!r}", cell.source)
    return notebook


def solved(name, student):
    """The released notebook, with the source's solutions in its answer cells."""
    notebook = read("release", name)
    for cell, source in zip(notebook.cells, read("source", name).cells, strict=True):
        if is_answer(cell):
            cell.source = source.source.replace('"instructor"', repr(student))
    return notebook


def test_the_release_is_what_nbgrader_makes_of_the_source(course):
    for step in ("source", "release"):
        assert {path.name for path in (FOLDER / step).glob("[!.]*")} == set(PROBLEMS)
    for name in PROBLEMS:
        made = course.folder / "release" / name / f"{name}.ipynb"
        # A copy keeps its time, so this shows that nbgrader did not skip the folder.
        assert made.stat().st_mtime > (FOLDER / made.relative_to(course.folder)).stat().st_mtime
        assert read("release", name, course.folder) == read("release", name)


def test_solutions_get_full_marks_and_blanks_and_copies_get_none(course, drawn):
    keys = {
        student: {name: answer_key(drawn(kind, student)) for name, kind in PROBLEMS.items()}
        for student in ("ada", "bo")
    }
    for name in PROBLEMS:
        course.submit("ada", name, solved(name, "ada"))
        course.submit("bo", name, typed(name, " Bo", keys["bo"][name]))
    grades = course.grades()
    assert grades.to_dict("index") == {who: dict.fromkeys(PROBLEMS, 20) for who in ("ada", "bo")}

    for name in PROBLEMS:
        course.submit("ada", name, typed(name, "ada", {}))
        course.submit("bo", name, typed(name, "bo", keys["ada"][name]))
    name = "3-thresholds"
    course.submit("cy", name, typed(name, "bo", keys["bo"][name]))  # Bo's file, ID and all
    assert course.grades().to_dict("index") == {
        who: dict.fromkeys(PROBLEMS, 0) for who in ("ada", "bo", "cy")
    }

    # Each zero is for the right reason, and not for a crash.
    def first_error(student, name):
        cells = read(f"autograded/{student}", name, course.folder).cells
        return next(o.evalue for c in cells for o in c.get("outputs", []) if "evalue" in o)

    assert "'cy' submitted it" in first_error("cy", name)
    for name in PROBLEMS:
        assert "has no answer yet" in first_error("ada", name)
        assert "is not right" in first_error("bo", name)


@pytest.mark.parametrize("name", PROBLEMS)
def test_a_released_notebook_holds_no_solution(name):
    cells = read("release", name).cells
    assert not any(cell.get("outputs") for cell in cells)
    assert not re.search(r"SOLUTION|HIDDEN|answer_key|\.grade\(", str([c.source for c in cells]))
    assert any(map(is_answer, cells))
    for cell in filter(is_answer, cells):
        for line in cell.source.splitlines():
            assert re.fullmatch(r'(\w+ = "?\.\.\."?)? *(#.*)?', line)


def test_the_lessons_come_without_the_assignments(tmp_path):
    assert copy_lessons(tmp_path)
    for path in tmp_path.rglob("*"):
        assert not re.search("BEGIN SOLUTION|course.assignments", path.read_text("utf-8"))
