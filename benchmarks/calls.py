"""Milliseconds for each public call, widget and command, at a usual size and at ten times it.

Each call starts from a new Experiment, so nothing is cached. ``python -m benchmarks.calls text``
runs one kind of data.
"""

import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median
from time import perf_counter

import diagwidgets as dw
from benchmarks.tables import mixed

ROWS = 5_000
KINDS = ("regression", "binary", "multiclass", "text")
METRICS = {"regression": ("mae", "r2"), "other": ("misclassification", "f1", "roc_auc")}


def table(kind, rows):
    if kind != "text":
        return mixed(rows, kind)
    mail = dw.datasets.emails(rows)
    return mail.frame.drop(columns=list(mail.ignore)).rename(columns={mail.target: "y"})


def shown(widget):
    """Build a widget, with the still that displaying it draws."""

    def call(exp):
        made = widget(exp)
        made._repr_mimebundle_()
        made.close()

    return call


def calls(kind, folder):
    classes = kind != "regression"
    found = {
        "notes": lambda exp: exp.notes,
        "fit": lambda exp: exp.fit(),
        "learning_curve": lambda exp: exp.learning_curve(),
        "sweep, 12 λ": lambda exp: exp.sweep(lam=[3.0**k for k in range(-5, 7)]),
        "diagnose": lambda exp: exp.diagnose(),
        "try_remedies": lambda exp: exp.try_remedies(),
        "decompose": None if classes else lambda exp: exp.decompose(),
        "best threshold": (lambda exp: exp.predictions().thresholds().best()) if classes else None,
        "slices": lambda exp: exp.predictions().slices(),
        "evaluate": lambda exp: exp.evaluate(),
        "report": lambda exp: exp.report(folder / "report.html"),
        "LearningCurveExplorer": shown(dw.LearningCurveExplorer),
        "LambdaSlider": shown(dw.LambdaSlider),
        "PRThresholdDial": shown(dw.PRThresholdDial) if classes else None,
        "ErrorAnalysisTable": shown(dw.ErrorAnalysisTable),
    }
    for metric in METRICS.get(kind, METRICS["other"]):
        found[f"learning_curve, {metric}"] = lambda exp, metric=metric: (
            exp.update(metric=metric),
            exp.learning_curve(),
        )
    return {name: call for name, call in found.items() if call}


def milliseconds(call, *args, **keywords):
    began = perf_counter()
    call(*args, **keywords)
    return 1000 * (perf_counter() - began)


def timings(kind, rows, folder):
    frame, file = table(kind, rows), folder / "table.csv"
    frame.to_csv(file, index=False)
    found = {
        "read_table": milliseconds(dw.read_table, file),
        "Experiment": milliseconds(dw.Experiment, frame, "y"),
    }
    for name, call in calls(kind, folder).items():
        found[name] = milliseconds(call, dw.Experiment(frame, "y"))
    command = [Path(sys.executable).with_name("diagwidgets"), "report", file, "--target", "y"]
    found["diagwidgets report"] = milliseconds(
        subprocess.run, [*command, "-o", folder / "out.html"], check=True, capture_output=True
    )
    return found


def import_times():
    script = "from time import perf_counter as t; a = t(); import {}; print(t() - a)"
    runs = [
        [
            float(subprocess.check_output([sys.executable, "-c", script.format(name)]))
            for name in ("diagwidgets", "pandas")
        ]
        for _ in range(9)
    ]
    ours, theirs = (1000 * median(times) for times in zip(*runs, strict=True))
    return f"import diagwidgets: {ours:.0f} ms, {ours / theirs:.2f} times import pandas."


def main(kinds):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for kind in kinds:  # so that no timing pays for an import
            timings(kind, 300, folder)
        found = {kind: [timings(kind, n, folder) for n in (ROWS, 10 * ROWS)] for kind in kinds}
    print(f"| ms at {ROWS:,} → {10 * ROWS:,} rows |", " | ".join(kinds), "|")
    print("|---" * (len(kinds) + 1) + "|")
    for call in dict.fromkeys(name for usual, _ in found.values() for name in usual):
        cells = [f"{a[call]:,.0f} → {b[call]:,.0f}" if call in a else "" for a, b in found.values()]
        print(f"| {call} |", " | ".join(cells), "|")
    print(f"\n{import_times()}")


if __name__ == "__main__":
    main(sys.argv[1:] or KINDS)
