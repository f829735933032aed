"""A small table that the tests of the data layer vary."""

import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def frame(rng):
    """200 rows: the numbers a and b, and a 0/1 target y that follows a, with 1 the rarer."""
    a, b, noise = rng.normal(size=(3, 200))
    return pd.DataFrame({"a": a, "b": b, "y": (a + noise > 0.5).astype(int)})
