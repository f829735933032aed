"""Every example in a docstring runs, and prints what it says. Each has ``dw`` in scope."""

import doctest
from importlib import import_module
from pathlib import Path

import pytest

import diagwidgets as dw

PACKAGE = Path(dw.__file__).parent


def modules_with_examples():
    """Found from the files, so that a module that nothing imports is not missed."""
    for path in sorted(PACKAGE.rglob("*.py")):
        if ">>> " in path.read_text("utf-8"):
            parts = path.relative_to(PACKAGE.parent).with_suffix("").parts
            yield import_module(".".join(parts).removesuffix(".__init__"))


MODULES = list(modules_with_examples())
DOCTESTS = [
    found
    for module in MODULES
    for found in doctest.DocTestFinder().find(module, extraglobs={"dw": dw})
    if found.examples
]


@pytest.mark.parametrize("docstring", DOCTESTS, ids=lambda found: found.name)
def test_the_examples_print_what_they_say(docstring, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # some write files
    report, flags = [], doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    result = doctest.DocTestRunner(verbose=False, optionflags=flags).run(
        docstring, out=report.append
    )
    assert not result.failed, "".join(report)


def test_no_example_is_where_doctest_does_not_look():
    written = sum(
        line.lstrip().startswith(">>> ")
        for module in MODULES
        for line in Path(module.__file__).read_text("utf-8").splitlines()
    )
    assert sum(len(found.examples) for found in DOCTESTS) >= written > 0
