"""Run lessons and save their outputs for readers with no kernel.

    python -m diagwidgets.course.refresh notebooks/*.ipynb

A saved widget would open as "model not found", so only its still and its summary are kept.
"""

import base64
import io
import sys
from pathlib import Path
from typing import Any

from PIL import Image

WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"
_METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python"},
}


def refresh(path: Path) -> None:
    """Run a notebook from the top, and save it in place. If a cell fails, nothing is saved."""
    import nbclient
    import nbformat

    files: Any = nbformat  # it has no type hints
    notebook = files.read(path, as_version=4)
    nbclient.execute(
        notebook, cwd=str(path.parent), record_timing=False, store_widget_state=False,
        coalesce_streams=True,
    )  # fmt: skip
    notebook.metadata = _METADATA
    for cell in notebook.cells:
        for output in list(cell.get("outputs", [])):
            data = output.get("data", {"text/plain": ""})
            if WIDGET_VIEW in data or not data:
                cell.outputs.remove(output)
            if "dw-still" in data.get("text/html", ""):  # it only repeats the picture
                del data["text/html"]
            if "image/png" in data:
                data["image/png"] = _smaller(data["image/png"])
    files.write(notebook, path)


def _smaller(png: str) -> str:
    """The picture with a palette, which takes about a third of the bytes."""
    picture, saved = Image.open(io.BytesIO(base64.b64decode(png))).convert("RGB"), io.BytesIO()
    picture.quantize(128, Image.Quantize.MAXCOVERAGE).save(saved, "png", optimize=True)
    return base64.b64encode(saved.getvalue()).decode()


if __name__ == "__main__":
    for name in sys.argv[1:]:
        refresh(Path(name))
        print(name, flush=True)
