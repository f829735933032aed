"""All markup comes from auto-escaping templates, so that users' text stays text."""

from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from diagwidgets import wording
from diagwidgets.charts.chart import COLOURS, SQUARE
from diagwidgets.diagnostics import phrases

STYLE = (Path(__file__).parent / "style.css").read_text(encoding="utf-8")


def colour(name: str) -> str:
    """A CSS colour that follows the theme, with the still's colour to fall back on."""
    return f"var(--dw-{name}, {COLOURS[name]})"


templates = Environment(
    loader=PackageLoader("diagwidgets.html"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
templates.filters.update(number=wording.number, percent=wording.percent, colour=colour, repr=repr)
templates.filters.update(counted=wording.count, change=wording.change)
templates.globals.update(
    beside=phrases.beside, miss=phrases.miss, at_threshold=phrases.at_threshold
)
templates.globals.update(SQUARE=SQUARE, INFINITY=float("inf"))


def render(macro: str, *args: Any, **kwargs: Any) -> Markup:
    """Call a template's macro, named as "file.macro"."""
    file, name = macro.split(".")
    return Markup(getattr(templates.get_template(f"{file}.html").module, name)(*args, **kwargs))
