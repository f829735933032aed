"""What a browser would send to a widget, and what it would be given to show."""

import ipywidgets
from bs4 import BeautifulSoup

from diagwidgets.widgets.base.display.renderer import reachable

WIDGETS = ("LearningCurveExplorer", "LambdaSlider", "PRThresholdDial", "ErrorAnalysisTable")


def act(widget, name, key=None, value=None, wait=True):
    """Use the control whose data-act is ``name``."""
    message = {"act": name, "key": key, "value": value}
    widget._renderer.controls._handle_custom_msg(message, [])
    if wait:
        widget._wait()


def scrub(widget, **values):
    """Move sliders to these stops."""
    scrubber = widget._renderer.scrubber
    scrubber.stops = scrubber.stops | {name: repr(value) for name, value in values.items()}
    widget._wait()


def markup(widget):
    """All the markup that is on show, or in a frame."""
    parts = [w.value for w in reachable(widget) if isinstance(getattr(w, "value", None), str)]
    frame_sets = [w.packed for w in reachable(widget) if w.has_trait("packed")]
    return "\n".join(
        parts + [text for frame_set in frame_sets for text in frame_set.get("texts", [])]
    )


def page(widget):
    return BeautifulSoup(markup(widget), "html.parser")


def banner(widget):
    return BeautifulSoup(widget._renderer.status.value, "html.parser").get_text(" ", strip=True)


def chart(widget, name):
    """A chart as it is drawn at the current stops."""
    return widget._view.frames.chart(name, widget._view.at)


def open_widgets():
    return set(ipywidgets.widgets.widget._instances)
