"""Problems are drawn once, and shared."""

from functools import cache

import pytest


@pytest.fixture(scope="session")
def drawn():
    """``drawn(Costs, "ada")`` is Ada's problem."""
    return cache(lambda kind, student: kind(student))


@pytest.fixture
def marking(monkeypatch):
    """Marks are given as under ``nbgrader autograde``, to any ID."""
    monkeypatch.setenv("NBGRADER_EXECUTION", "autograde")
    monkeypatch.setenv("DIAGWIDGETS_TRUST_ID", "1")
