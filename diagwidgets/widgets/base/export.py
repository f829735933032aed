"""Widgets as a page that needs no kernel."""

import base64
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ipywidgets import embed
from jupyter_core.paths import jupyter_path
from markupsafe import Markup

from diagwidgets.html.render import render
from diagwidgets.html.saving import page_path
from diagwidgets.widgets.base.display.renderer import reachable


def write_page(widgets: Sequence[Any], title: str, path: str | os.PathLike[str]) -> Path:
    """Write the page. It holds these widgets' state alone, and the installed chart code."""
    # anywidget keeps its code in traits whose values equal their defaults.
    state = {w.model_id: w._get_embed_state(drop_defaults=False) for w in reachable(widgets)}
    snippet = embed.embed_snippet(widgets, state=state, indent=None)
    modules = {name: _module(name) for name in ("anywidget", "bqplot", "bqscales")}
    target = page_path(path)
    target.write_text(render("export.page", title, Markup(snippet), modules), encoding="utf-8")
    return target


def _module(name: str) -> str:
    """A package's installed JavaScript, as a data URL."""
    for folder in jupyter_path("nbextensions", name):
        if (file := Path(folder) / "index.js").exists():
            return (
                "data:text/javascript;charset=utf-8;base64,"
                + base64.b64encode(file.read_bytes()).decode()
            )
    raise FileNotFoundError(
        f"The JavaScript of {name} is missing: pip install --force-reinstall {name}"
    )
