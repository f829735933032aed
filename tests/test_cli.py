"""The diagwidgets command. Bad input gets one line and a non-zero exit."""

import subprocess
import sys
from pathlib import Path

import pytest

import diagwidgets as dw
from diagwidgets import cli
from diagwidgets.course import lessons


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    dw.datasets.auto_mpg().only("horsepower").frame.to_csv("cars.csv", index=False)
    Path("empty.csv").touch()


def test_the_installed_command_runs():
    command = Path(sys.executable).with_name("diagwidgets")
    assert subprocess.check_output([command, "--version"], text=True).strip() == dw.__version__


def test_lab_copies_the_lessons_and_never_overwrites(capsys):
    assert cli.main(["lab", "my/work", "--copy-only"]) == 0
    copies = sorted(Path("my/work").iterdir())
    assert [copy.read_bytes() for copy in copies] == [path.read_bytes() for path in lessons()]
    copies[1].write_text("my answers")
    copies[2].unlink()
    assert cli.main(["lab", "my/work", "--copy-only"]) == 0
    assert copies[1].read_text() == "my answers"
    assert copies[2].read_bytes() == lessons()[2].read_bytes()
    said = capsys.readouterr().out.splitlines()[-1]
    assert said.startswith("Copied 1 lesson to") and said.endswith("Kept the 12 already there.")


def test_lab_starts_jupyterlab_on_the_tour(monkeypatch):
    monkeypatch.setattr(cli.os, "execv", lambda _, command: sys.exit(command))
    monkeypatch.setattr(cli.subprocess, "call", sys.exit)
    with pytest.raises(SystemExit) as started:
        cli.main(["lab", "--", "--no-browser"])
    folder = Path("diagwidgets-lessons").absolute()
    options = [f"--ServerApp.root_dir={folder}", "--no-browser", str(folder / "00-tour.ipynb")]
    assert started.value.code == [sys.executable, "-m", "jupyterlab", *options]


def test_lab_says_how_to_install_jupyterlab(monkeypatch, capsys):
    monkeypatch.setattr(cli, "find_spec", lambda name: None)
    assert cli.main(["lab"]) == 1
    assert 'pip install ".[lab]"' in capsys.readouterr().err


@pytest.mark.parametrize(
    ("words", "spec"),
    [
        ("https://github.com/OWNER/REPO", "gh/OWNER/REPO/HEAD"),
        ("github.com/OWNER/REPO.git/", "gh/OWNER/REPO/HEAD"),
        ("git@github.com:OWNER/REPO.git --ref v1", "gh/OWNER/REPO/v1"),
        ("https://github.com/OWNER/REPO/tree/term/2", "gh/OWNER/REPO/term%2F2"),
        ("https://gitlab.com/GROUP/PART/REPO/-/tree/main", "gl/GROUP%2FPART%2FREPO/main"),
        ("https://me:word@example.org/REPO.git", "git/https%3A%2F%2Fexample.org%2FREPO.git/HEAD"),
    ],
)
def test_binder_prints_a_link_for_each_lesson(words, spec, capsys):
    assert cli.main(["binder", *words.split()]) == 0
    assert [line.split() for line in capsys.readouterr().out.splitlines()] == [
        [path.stem, f"https://mybinder.org/v2/{spec}?urlpath=lab/tree/notebooks/{path.name}"]
        for path in lessons()
    ]


def test_report_writes_the_page_and_prints_the_verdict(capsys):
    words = "report cars.csv --target mpg --degree 2 --lam 3 --target-error 4 -o out.html"
    assert cli.main(words.split()) == 0
    expected = dw.Experiment("cars.csv", "mpg", degree=2, lam=3, target_error=4).diagnose()
    assert capsys.readouterr().out == f"{expected}\nWrote out.html.\n"
    assert expected.title in Path("out.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("words", "named"),
    [
        ("", "COMMAND"),
        ("lob", "lob"),
        ("lab cars.csv --copy-only", "is a file"),
        ("lab cars.csv/work --copy-only", "cars.csv"),
        ("binder", "URL"),
        ("binder nonsense", "nonsense"),
        ("binder https://github.com/OWNER", "OWNER/REPO"),
        ("report cars.csv", "--target"),
        ("report absent.csv --target mpg", "absent.csv"),
        ("report empty.csv --target mpg", "empty"),
        ("report . --target mpg", "folder"),
        ("report cars.csv --target mgp", "mgp"),
        ("report cars.csv --target mpg --degree two", "two"),
        ("report cars.csv --target mpg --lam -1", "-1"),
        ("report cars.csv --target mpg --metric best", "best"),
        ("report cars.csv --target mpg --ignore colour", "colour"),
        ("report cars.csv --target mpg --folds 1", "folds"),
        ("report cars.csv --target mpg --tags absent.csv", "absent.csv"),
        ("report cars.csv --target mpg -o cars.csv", ".html"),
        ("report cars.csv --target mpg -o cars.csv/out.html", "cars.csv"),
    ],
)
def test_bad_input_gets_one_line_and_a_failing_exit(words, named, capsys):
    assert cli.main(words.split()) == 1
    out, err = capsys.readouterr()
    (line,) = err.splitlines()
    assert line.startswith("diagwidgets: ") and named in line
    assert out == ""
    assert sorted(path.name for path in Path().iterdir()) == ["cars.csv", "empty.csv"]


def test_report_prints_a_leak_beside_the_verdict(tmp_path, capsys):
    frame = dw.datasets.noisy_curve(100).frame
    frame.assign(cents=100 * frame.y).to_csv(tmp_path / "t.csv", index=False)
    cli.main(["report", str(tmp_path / "t.csv"), "--target", "y"])
    assert "Note: 'cents' alone gives 'y'" in capsys.readouterr().out


def test_an_ambiguous_file_names_the_flags_that_read_it(tmp_path, capsys):
    lines = [f"{1 + i % 9:02}/02/2024;{i}.500;Москва;{2 * i + i % 3}" for i in range(1, 60)]
    (tmp_path / "t.csv").write_bytes("\n".join(lines).encode("cp1251"))
    words = ["report", str(tmp_path / "t.csv"), "--target=x3", "-o", str(tmp_path / "r.html")]
    for flag in ("--encoding=cp1251", "--no-header", "--dayfirst", "--decimal=,"):
        assert cli.main(words) == 1
        assert f" {flag} (" in capsys.readouterr().err
        words.append(flag)
    assert cli.main(words) == 0
