"""Seconds and peak memory for each lesson, in a new kernel on one core.

Run ``python -m benchmarks.lessons`` on Linux or macOS; only Linux can pin it to a core. The time
includes starting the kernel and drawing the stills. The script fails if a lesson is over a limit.
"""

import os
import sys
from pathlib import Path
from time import perf_counter

import nbclient
import nbformat

from diagwidgets.course import lessons

SECONDS, MEGABYTES = 20, 700
PEAK = "import resource; print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)"


def measure(path: Path) -> tuple[float, float]:
    """Seconds, and the kernel's peak in megabytes."""
    notebook = nbformat.read(path, as_version=4)
    notebook.cells.append(nbformat.v4.new_code_cell(PEAK))
    start = perf_counter()
    nbclient.execute(notebook, store_widget_state=False)
    seconds = perf_counter() - start
    unit = 1 if sys.platform == "darwin" else 1024
    return seconds, int(notebook.cells[-1].outputs[0].text) * unit / 1e6


def main() -> int:
    os.environ.update(OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1")
    if hasattr(os, "sched_setaffinity"):  # the kernels inherit it
        os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    print("| Lesson | Seconds | Peak MB |\n|---|---|---|")
    over = []
    for path in lessons():
        seconds, megabytes = measure(path)
        print(f"| {path.stem} | {seconds:.1f} | {megabytes:.0f} |", flush=True)
        if seconds >= SECONDS or megabytes >= MEGABYTES:
            over.append(path.stem)
    print(f"\nOver {SECONDS} s or {MEGABYTES} MB: {', '.join(over) or 'none'}.")
    return int(bool(over))


if __name__ == "__main__":
    sys.exit(main())
