"""The ``diagwidgets`` command."""

import argparse
import os
import shlex
import subprocess
import sys
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from diagwidgets import AmbiguousError, Experiment, FitError, __version__, wording
from diagwidgets.course.lessons import binder_links, copy_lessons, lessons


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command. Bad input gets one line and a non-zero exit."""
    words = list(sys.argv[1:] if argv is None else argv)
    end = words.index("--") if words[:1] == ["lab"] and "--" in words else len(words)
    try:
        arguments = vars(_parser(words[end + 1 :]).parse_args(words[:end]))
        status: int | None = arguments.pop("run")(**arguments)
    except AmbiguousError as error:
        ways = (f"{_flag(error.option, value)} ({label})" for value, label in error.choices.items())
        print("diagwidgets:", *f"{error.doubt} Add {' or '.join(ways)}.".split(), file=sys.stderr)
        return 1
    except (ValueError, TypeError, OSError, ImportError, FitError) as error:
        print("diagwidgets:", *str(error).split(), file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return status or 0


def _flag(option: str, value: Any) -> str:
    """An option of read_table, as it is typed in a shell."""
    if isinstance(value, bool):
        return f"--{option}" if value else f"--no-{option}"
    return f"--{option}={shlex.quote(value)}"


def _report(file: Path, output: Path, tags: Path | None = None, **settings: Any) -> None:
    if output.suffix.lower() not in (".html", ".htm"):
        raise ValueError(f"The report is a web page, so its name must end in .html; got {output}.")
    exp = Experiment(file, **settings)
    if tags is not None:
        exp.tags.load(tags)
    exp.report(output)
    notes = [f"Note: {note}" for note in exp.notes]  # a leak, say, changes what the verdict means
    print(exp.diagnose(), *notes, f"Wrote {output}.", sep="\n")


def _lab(folder: Path, copy_only: bool, options: list[str]) -> int:
    folder = folder.expanduser().absolute()
    copied = len(copy_lessons(folder))
    kept = len(lessons()) - copied
    said = f"Copied {wording.count(copied, 'lesson')} to {folder}."
    print(said + f" Kept the {kept} already there." * bool(kept), flush=True)
    if copy_only:
        return 0
    if find_spec("jupyterlab") is None:
        raise ImportError(
            'JupyterLab is missing. In the diagwidgets source folder, run: pip install ".[lab]"'
        )
    tour = folder / lessons()[0].name
    command = [sys.executable, "-m", "jupyterlab", f"--ServerApp.root_dir={folder}", *options]
    # JupyterLab takes this process over, so that Ctrl-C is its own to handle. Windows cannot do so.
    if os.name != "nt":
        os.execv(sys.executable, [*command, str(tour)])
    return subprocess.call([*command, str(tour)])


def _binder(url: str, ref: str | None) -> None:
    links = binder_links(url, ref)
    for name, link in links.items():
        print(name.ljust(max(map(len, links))), link)


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> Any:
        raise ValueError(f"{message}. See {self.prog} --help.")


def _parser(jupyter_options: list[str]) -> argparse.ArgumentParser:
    parser = _Parser(prog="diagwidgets", description="What to try next with a model.")
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    lab = commands.add_parser(
        "lab",
        help="copy the lessons out, and open them in JupyterLab",
        epilog="Options after -- go to JupyterLab, as in: diagwidgets lab -- --no-browser",
    )
    lab.set_defaults(run=_lab, options=jupyter_options)
    lab.add_argument(
        "folder", type=Path, nargs="?", default=Path("diagwidgets-lessons"), metavar="DIR",
        help="default: %(default)s; a lesson that is already there is never overwritten",
    )  # fmt: skip
    lab.add_argument("--copy-only", action="store_true", help="do not start JupyterLab")

    binder = commands.add_parser("binder", help="print each lesson's Binder link")
    binder.set_defaults(run=_binder)
    binder.add_argument("url", metavar="URL", help="a public copy of this repository")
    binder.add_argument("--ref", help="a branch, tag or commit; default: HEAD")

    report = commands.add_parser(
        "report", help="diagnose a table, as one HTML page", argument_default=argparse.SUPPRESS
    )
    report.set_defaults(run=_report, output=Path("report.html"))
    add = report.add_argument
    add("file", type=Path, metavar="FILE", help="CSV, TSV, xlsx, JSON lines or Parquet")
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
    add("--no-groups", dest="groups", action="store_false", help="do not infer groups")
    add("--no-order-by", dest="order_by", action="store_false", help="do not infer an order")
    add("--confirm", nargs="+", action="extend", metavar="COLUMN", help="known when you predict")
    add("--split", metavar="COLUMN", help="each row's train, validation or test")
    add("--folds", type=int, metavar="K", help="cross-validate")
    add("--seed", type=int, metavar="N", help="default: 0")
    add("--tags", type=Path, metavar="TAGS.csv", help="a tags file to tally")
    add = report.add_argument_group("for a file that can be read in several ways").add_argument
    add("--sheet", metavar="NAME", help="a sheet, by name or by position from 0; or a zip's file")
    add("--header", action=argparse.BooleanOptionalAction, help="the first row names the columns")
    add("--decimal", choices=[".", ","], metavar="MARK", help="a point or a comma")
    add("--dayfirst", action=argparse.BooleanOptionalAction, help="01/02/2024 is 1 February")
    add("--encoding", metavar="CODEC", help="such as cp1251 or gbk")
    return parser
