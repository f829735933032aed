import numpy as np
import pandas as pd
import pytest
from scipy.special import expit


@pytest.fixture
def line():
    """y is linear in a, b and c, with R² 0.8."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(600, 4)), columns=list("abcd"))
    return frame.assign(y=frame.a - frame.b + frame.c + rng.normal(0, 0.85, 600))


@pytest.fixture
def rare():
    """Two classes, logistic in a and b, of which about a tenth are positive."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(2000, 3)), columns=list("abc"))
    return frame.assign(y=(rng.random(2000) < expit(1.2 * (frame.a - frame.b) - 3)).astype(int))
