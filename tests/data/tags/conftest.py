import pytest

import diagwidgets as dw
from diagwidgets.data.tags import Rows, Tags


@pytest.fixture
def path(tmp_path):
    return tmp_path / "tags.csv"


@pytest.fixture
def opened(path):
    """The tags that a new session finds in the file, on this data."""

    def opened(data, target="y", **options):
        tags = Tags(Rows.of(dw.Experiment(data, target, **options).setup.data))
        tags.attach(path)
        return tags

    return opened
