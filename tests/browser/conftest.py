"""One browser and one Jupyter server for all the tests of a process. They never skip."""

import pytest
from playwright.sync_api import expect

from tests.browser.driver import Server, chromium

expect.set_options(timeout=60_000)
IMPORTS = "import numpy as np, pandas as pd, diagwidgets as dw; from diagwidgets import datasets"


@pytest.fixture(scope="session")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="session")
def server(tmp_path_factory, browser):
    server = Server(tmp_path_factory.mktemp("jupyter"), browser)
    yield server
    server.stop()


@pytest.fixture(scope="module")
def _open_lab(server):
    notebook = server.open(server.write("pass"))
    notebook.execute(IMPORTS)
    yield notebook
    notebook.close()


@pytest.fixture
def lab(_open_lab):
    """A notebook of one cell in JupyterLab. Any error in the console fails the test."""
    _open_lab.errors.clear()
    yield _open_lab
    assert _open_lab.errors == []
