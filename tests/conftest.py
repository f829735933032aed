"""Fixtures shared by every test."""

import os
from collections.abc import Callable
from pathlib import Path

import pandas as pd
import pytest


@pytest.fixture(scope="session")
def reference() -> Callable[[str], pd.DataFrame]:
    """Read a published data set by name, as in ``reference("adult")``.

    The sets are not part of the repository. The test is skipped unless the variable
    DIAGWIDGETS_REFERENCE_DATA names their folder.
    """
    folder = os.environ.get("DIAGWIDGETS_REFERENCE_DATA")
    if not folder:
        pytest.skip("DIAGWIDGETS_REFERENCE_DATA is not set")

    def read(name: str) -> pd.DataFrame:
        # Only an empty cell is missing: "None" and "NA" are real values in some sets.
        return pd.read_csv(Path(folder) / f"{name}.csv.gz", keep_default_na=False, na_values=[""])

    return read
