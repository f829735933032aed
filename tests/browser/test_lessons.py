"""Every lesson opens on pictures in JupyterLab, and then runs there with no error."""

import nbformat
import pytest
from playwright.sync_api import expect

from diagwidgets.course import copy_lessons, lessons


@pytest.mark.parametrize("path", lessons(), ids=lambda path: path.stem)
def test_lesson_opens_on_pictures_and_runs(server, path):
    cells = nbformat.read(path, as_version=4).cells
    saved = [output.get("data", {}) for cell in cells for output in cell.get("outputs", [])]
    stills = [data["text/plain"] for data in saved if "image/png" in data]
    widgets = [text for text in stills if not text.startswith("<")]  # the others are figures
    copy_lessons(server.root)
    notebook = server.open(path.name)
    page = notebook.page
    try:
        expect(page.locator(".jp-OutputArea-output img")).to_have_count(len(stills))
        notebook.run_all()
        expect(page.locator(".dw-widget")).to_have_count(len(widgets), timeout=60_000)
        for widget in page.locator(".dw-widget").all():
            expect(widget.locator(".dw-answer").first).to_contain_text(" ")
        expect(page.locator(".dw-widget [role=alert]:visible, mjx-merror")).to_have_count(0)
        assert notebook.errors == []
    finally:
        notebook.close()
