"""Seeded tables of the kinds that people bring, at any size."""

import numpy as np
import pandas as pd


def mixed(rows: int, task: str = "regression") -> pd.DataFrame:
    """18 numbers with gaps, 6 categories, a boolean, a date and an ID. The target is "y"."""
    rng = np.random.default_rng(rows)
    numbers = rng.standard_normal((rows, 18))
    signal = numbers @ rng.standard_normal(18) / 3 + numbers[:, 0] * numbers[:, 1]
    numbers[:, :6][rng.random((rows, 6)) < 0.05] = np.nan
    frame = pd.DataFrame(numbers.round(3), columns=[f"n{j}" for j in range(18)])
    for levels in (2, 3, 5, 8, 14, 40):
        codes = rng.integers(levels, size=rows)
        signal += rng.standard_normal(levels)[codes] / 2
        frame[f"c{levels}"] = pd.Series(codes).map("level {}".format)
    frame["flag"] = rng.random(rows) < 0.3
    frame["when"] = pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(1200, size=rows), "D")
    frame["id"] = np.arange(rows)
    signal += rng.standard_normal(rows)
    targets = {
        "regression": signal,
        "binary": signal > np.quantile(signal, 0.85),
        "multiclass": pd.qcut(signal, 5, labels=list("abcde")),
    }
    return frame.assign(y=targets[task])
