"""What a browser would send to a widget, and what it would be given to show."""

import ipywidgets
from bs4 import BeautifulSoup

from diagwidgets.widgets.stage import reachable

WIDGETS = ("LearningCurveExplorer", "LambdaSlider", "PRThresholdDial", "ErrorAnalysisTable")


def act(widget, name, key=None, value=None, wait=True):
    """Use the control whose data-act is ``name``."""
    message = {"act": name, "key": key, "value": value}
    widget._stage.controls._handle_custom_msg(message, [])
    if wait:
        widget._worker.wait()


def scrub(widget, **values):
    """Move sliders to these stops."""
    scrubber = widget._stage.scrubber
    scrubber.stops = scrubber.stops | {name: repr(value) for name, value in values.items()}
    widget._worker.wait()


def markup(widget):
    """All the markup that is on show, or in a frame."""
    parts = [w.value for w in reachable(widget) if isinstance(getattr(w, "value", None), str)]
    reels = [w.reel for w in reachable(widget) if w.has_trait("reel")]
    return "\n".join(parts + [text for reel in reels for text in reel.get("texts", [])])


def page(widget):
    return BeautifulSoup(markup(widget), "html.parser")


def banner(widget):
    return BeautifulSoup(widget._stage.status.value, "html.parser").get_text(" ", strip=True)


def chart(widget, name):
    """A chart as it is drawn at the current stops."""
    return widget._scene.reel.chart(name, widget._scene.at)


def open_widgets():
    return set(ipywidgets.widgets.widget._instances)
