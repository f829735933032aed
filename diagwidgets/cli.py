"""The ``diagwidgets`` command."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from diagwidgets import Experiment, FitError, __version__


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command. Bad input gets one line and a non-zero exit."""
    try:
        arguments = vars(_parser().parse_args(argv))
        arguments.pop("run")(**arguments)
    except (ValueError, TypeError, OSError, ImportError, FitError) as error:
        print("diagwidgets:", *str(error).split(), file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0


def _report(file: Path, output: Path, tags: Path | None = None, **settings: Any) -> None:
    if output.suffix.lower() not in (".html", ".htm"):
        raise ValueError(f"The report is a web page, so its name must end in .html; got {output}.")
    exp = Experiment(file, **settings)
    if tags is not None:
        exp.tags.attach(tags.resolve(strict=True))
    exp.report(output)
    print(exp.diagnose(), f"Wrote {output}.", sep="\n")


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> Any:
        raise ValueError(f"{message}. See {self.prog} --help.")


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="diagwidgets", description="What to try next with a model.")
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    report = commands.add_parser(
        "report", help="diagnose a table, as one HTML page", argument_default=argparse.SUPPRESS
    )
    report.set_defaults(run=_report, output=Path("report.html"))
    add = report.add_argument
    add("file", type=Path, metavar="FILE", help="CSV, TSV, xlsx or Parquet")
    add("--target", required=True, metavar="COLUMN", help="the column to predict")
    add("-o", "--output", type=Path, metavar="OUT.html", help="default: report.html")
    add("--task", choices=["regression", "binary", "multiclass"], help="default: inferred")
    add("--positive", metavar="LABEL", help="the positive class")
    add("--metric", metavar="NAME", help="default: half_mse or log_loss")
    add("--target-error", type=float, metavar="X", help="the error that would satisfy you")
    add("--degree", type=int, metavar="N", help="default: 1")
    add("--lam", type=float, metavar="X", help="λ; default: 1")
    add("--ignore", nargs="+", action="extend", metavar="COLUMN", help="never used as features")
    add("--groups", metavar="COLUMN", help="rows of one group stay on one side of the split")
    add("--order-by", metavar="COLUMN", help="train on earlier rows, validate on later ones")
    add("--split", metavar="COLUMN", help="each row's train, validation or test")
    add("--folds", type=int, metavar="K", help="cross-validate")
    add("--seed", type=int, metavar="N", help="default: 0")
    add("--tags", type=Path, metavar="TAGS.csv", help="a tags file to tally")
    return parser
