"""Markup that can be clicked and typed in."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import anywidget
import traitlets

from diagwidgets.html.render import STYLE

STATIC = Path(__file__).parents[2] / "static"


class Page(anywidget.AnyWidget):
    """Shows ``value``, and reports the use of any element that has a ``data-act``."""

    _esm = (STATIC / "page.js").read_text(encoding="utf-8")
    value = traitlets.Unicode().tag(sync=True)

    def __init__(self, name: str, on_act: Callable[[str, Any, Any], None]) -> None:
        super().__init__(_dom_classes=("dw-page", f"dw-{name}"))
        self._on_act = on_act
        self.on_msg(self._received)

    def _received(self, _: Any, message: dict[str, Any], buffers: list[Any]) -> None:
        if "act" in message:
            self.send({"heard": True})
            self._on_act(
                message["act"], message.get("key"), buffers[0] if buffers else message.get("value")
            )

    def revert(self) -> None:
        """Undo what the user did to the inputs, after a change that was refused."""
        self.send({"revert": True})

    def download(self, name: str, content: bytes) -> None:
        """Have the browser save a file, if it is the one that asked for it."""
        self.send({"download": name}, [content])


class Text(anywidget.AnyWidget):
    """Markup that is only read. Colab's widget manager cannot show an ``ipywidgets.HTML``."""

    _esm = """export default { render({ model, el }) {
      const show = () => (el.innerHTML = model.get("value"));
      model.on("change:value", show);
      show();
      return () => model.off("change:value", show);
    } };"""
    value = traitlets.Unicode().tag(sync=True)


class Header(Page):
    """The page at the top of every widget, which also brings the style sheet."""

    _css = STYLE
