"""Whose problem this is: the ID that was typed, checked against the one that nbgrader knows."""

import os
import sys
import unicodedata
from pathlib import Path

from diagwidgets.course.assignments.answers import Mistake

TRUST = "DIAGWIDGETS_TRUST_ID"  # set to 1 to grade a notebook whose ID was honestly mistyped


def grading() -> bool:
    """Whether ``nbgrader autograde`` started this kernel."""
    return os.environ.get("NBGRADER_EXECUTION") == "autograde"


def identify(typed: object) -> str:
    """The ID without case or spaces. While grading, it must be the submitter's own."""
    student = _plain(str(typed)) if isinstance(typed, str | int) else ""
    if not student.strip(".…"):
        raise Mistake('Type your student ID between the quotes in student_id = "...", and run it.')
    if grading() and os.environ.get(TRUST) != "1" and student != _plain(real := _submitter()):
        raise Mistake(
            f"This notebook answers the problem of {student!r}, but {real!r} submitted it, "
            "so it earns no marks. If the ID was mistyped, tell your instructor."
        )
    return student


def _plain(text: str) -> str:
    """Pasted text can hold full-width digits and invisible marks (category Cf)."""
    letters = unicodedata.normalize("NFKC", text).casefold()
    return "".join(c for c in letters if not c.isspace() and unicodedata.category(c) != "Cf")


def _submitter() -> str:
    """nbgrader passes no ID to the kernel, but starts it in autograded/STUDENT/ASSIGNMENT."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    return Path(getattr(shell, "starting_dir", None) or Path.cwd()).parent.name  # despite any %cd
