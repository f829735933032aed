"""Peak memory of a learning curve on 1,000,000 rows × 50 numeric columns.

Run ``python -m benchmarks.memory [regression | binary]`` on Linux or macOS. The peak is the
process's own, so it counts Python, the libraries and the user's table too. The script fails if
that comes to four times the table's size.
"""

import resource
import sys

import numpy as np
import pandas as pd

import diagwidgets as dw

ROWS, COLUMNS, ALLOWED = 1_000_000, 50, 4


def peak_bytes() -> int:
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak if sys.platform == "darwin" else 1024 * peak


def main(task: str = "regression") -> int:
    rng = np.random.default_rng(0)
    x = rng.standard_normal((COLUMNS, ROWS)).T
    y = x @ rng.standard_normal(COLUMNS) + 3 * rng.standard_normal(ROWS)
    table = pd.DataFrame(x, columns=[f"x{j}" for j in range(COLUMNS)], copy=False)

    exp = dw.Experiment(table, y if task == "regression" else y > 0, task=task)
    print(*exp.notes, exp.learning_curve(), sep="\n")

    peak = peak_bytes()
    print(
        f"Table {x.nbytes / 1e6:,.0f} MB, peak {peak / 1e6:,.0f} MB: {peak / x.nbytes:.2f} times."
    )
    return int(peak >= ALLOWED * x.nbytes)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
