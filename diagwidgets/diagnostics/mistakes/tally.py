"""What each tag accounts for, and the most that fixing it could gain."""

from collections import defaultdict
from collections.abc import Mapping

import numpy as np
import pandas as pd

from diagwidgets.arrays import Bools
from diagwidgets.diagnostics.predictions import Predictions


def tally(
    p: Predictions, tags: Mapping[int, tuple[str, ...]], sample: Bools | None = None
) -> pd.DataFrame:
    """One row per tag, largest share first.

    ``rows`` counts the tagged errors, and ``share`` is their share of all error. ``error`` is
    the error now, and ``ceiling`` what it would be if they were all put right: the share of
    rows that are wrong or, for regression, the mean squared error. With a random ``sample`` of
    the errors, only those rows count, and their shares stand for all the errors.
    """
    weights = np.ones(len(p)) if p.weights is None else p.weights
    loss, wrong = p.loss * weights, p.wrong
    counted = wrong if sample is None else wrong & sample
    scale = loss[wrong].sum() / max(loss[counted].sum(), 1e-300) / max(loss.sum(), 1e-300)
    rows = defaultdict(list)
    for row, names in tags.items():
        for name in names:
            rows[name].append(row)
    error, found = loss.sum() / weights.sum(), {}
    for name, positions in rows.items():
        mine = counted & np.isin(p.positions, positions)
        share = loss[mine].sum() * scale
        found[name] = int(mine.sum()), share, error, max(error * (1 - share), 0.0)
    frame = pd.DataFrame.from_dict(
        found, orient="index", columns=["rows", "share", "error", "ceiling"]
    )
    return frame.rename_axis("tag").sort_values("share", ascending=False, kind="stable")
