"""Reading what is drawn, and using the mouse."""

import re
import time

INK = "--dw-ink"


def lines(widget, panel, colour):
    """The SVG paths of one colour in a chart, in the order that they are drawn."""
    return widget.locator(f".dw-{panel} path.line[style*='{colour}']")


def points(path):
    """A path's points, in pixels."""
    pairs = re.findall(r"(-?[\d.e-]+),(-?[\d.e-]+)", path.get_attribute("d") or "")
    return [(float(x), float(y)) for x, y in pairs]


def shares(widget, panel, path):
    """A path's first point, as shares of the chart's width and height."""
    box = widget.locator(f".dw-{panel} .plotarea_background").bounding_box()
    x, y = points(path)[0]
    return x / box["width"], 1 - y / box["height"]


def until(check):
    """Wait until ``check()`` is true, and return what it gave."""
    for _ in range(600):
        if found := check():
            return found
        time.sleep(0.1)
    raise AssertionError("It never came true.")


def shape(path):
    """A path's outline, once it is drawn. Each try reads once, as a redraw may blank it."""
    return until(lambda: "M" in (outline := path.get_attribute("d") or "") and outline)


def drag(surface, start, end):
    """Drag between two places on an element, given as shares of its width and height."""
    surface.scroll_into_view_if_needed()
    box, mouse = surface.bounding_box(), surface.page.mouse
    first, last = (
        (box["x"] + x * box["width"], box["y"] + y * box["height"]) for x, y in (start, end)
    )
    mouse.move(*first)
    mouse.down()
    mouse.move(*last, steps=4)
    mouse.up()


def slider(widget, name):
    return widget.get_by_role("slider", name=name)


def open_more(widget):
    widget.locator("summary:visible", has_text="More").press("Enter")


def enter(box, text):
    box.fill(text)
    box.press("Enter")
