"""No tag is lost in the error table: to the focus, a redraw, a spreadsheet or the kernel."""

import pytest
from playwright.sync_api import expect

from tests.browser.conftest import IMPORTS
from tests.browser.looking import enter, until

TABLE = "t = dw.ErrorAnalysisTable(datasets.hypothyroid(), threshold=0.1{}); t"


def boxes(table):
    return table.locator(".dw-tags input")


def chips(table):
    return table.locator(".dw-tags .dw-chip")


def test_a_typed_tag_is_not_lost(lab):
    table, keyboard = lab.show(TABLE.format("")), lab.page.keyboard
    first, second, third = lab.value("t.positions[:3].tolist()")
    boxes(table).nth(0).fill("left")
    boxes(table).nth(1).click()
    expect(chips(table)).to_have_text(["left"])

    keyboard.type("ha")
    lab.execute(f"t.tag('code', where=[{second}])")  # the row is redrawn under the typing
    expect(chips(table)).to_have_count(2)
    keyboard.type("lf")
    lab.execute("t.page = 1")
    until(lambda: lab.value("t.tags") == {first: ("left",), second: ("code", "half")})
    assert boxes(table).evaluate_all("boxes => boxes.every(box => !box.value)")

    lab.execute("t.page = 0")
    expect(chips(table)).to_have_count(3)
    boxes(table).nth(2).fill("dropped")
    keyboard.press("Escape")
    table.get_by_label("Tag all listed rows").fill("not yet")
    enter(boxes(table).nth(2), "kept")
    expect(chips(table)).to_have_count(4)
    assert lab.value(f"t.tags[{third}], len(t.tags)") == (("kept",), 3)
    expect(table.get_by_label("Tag all listed rows")).to_have_value("not yet")


def test_filters_are_removed_one_by_one(lab):
    dial = lab.show(
        "d = dw.PRThresholdDial(datasets.hypothyroid(), threshold=0.1)\n"
        "t = dw.ErrorAnalysisTable(d, page=1); display(d, t)"
    )
    table = lab.page.locator(".dw-ErrorAnalysisTable")
    dial.get_by_role("button", name="rightly cleared").click()
    expect(table.locator(".dw-pager")).to_contain_text("1–8 of")
    enter(table.get_by_label("Filter", exact=True), "agee > 60")
    expect(table.locator(".dw-status")).to_contain_text("Did you mean 'age'")
    enter(table.get_by_label("Filter", exact=True), "20 < age < 30")
    expect(table.locator(".dw-filter")).to_have_text(["rightly cleared", "20 < age < 30"])
    table.get_by_role("button", name="Remove filter rightly cleared").click()
    expect(table.locator(".dw-filter")).to_have_text(["20 < age < 30"])
    expect(dial.locator(".dw-grid [aria-pressed=true]")).to_have_count(0)


def test_what_a_spreadsheet_removed_is_offered_back(lab, server):
    table = lab.show(TABLE.format(", tags_file='stale.csv'"))
    stale = (server.root / "stale.csv").read_bytes()
    enter(boxes(table).first, "newer")
    expect(chips(table)).to_have_count(1)
    lab.page.mouse.move(0, 0)
    (server.root / "stale.csv").write_bytes(stale)
    table.locator(".dw-listing").hover()
    expect(table.get_by_role("alert")).to_contain_text("removed 1 tag from the tags file: 'newer'")
    table.get_by_role("button", name="Restore").click()
    expect(chips(table)).to_have_text(["newer"])
    expect(table.get_by_role("alert")).to_have_count(0)


@pytest.mark.parametrize("end", ["restartKernel", "shutdown"])
def test_a_table_whose_kernel_is_gone_says_so_and_its_keys_come_back(server, end):
    source = f"{IMPORTS}\n" + TABLE.format(f", tags_file='{end}.csv'")
    lab = server.open(server.write("pass"))
    table = lab.show(source)
    for i, name in enumerate(["rare", "common", "common"]):
        enter(boxes(table).nth(i), name)
        expect(chips(table)).to_have_count(i + 1)
    expect(table.locator(".dw-gone")).to_be_hidden()
    lab.page.evaluate(f"window.jupyterapp.shell.currentWidget.sessionContext.{end}()")
    enter(boxes(table).nth(3), "too late")
    expect(table.locator(".dw-gone")).to_be_visible()
    if end == "restartKernel":
        expect(boxes(table).nth(3)).to_have_value("too late")
        lab.wait_for_kernel()
        table = lab.show(source)
        table.locator("[data-row]").nth(4).press("1")
        expect(chips(table)).to_have_text(["rare", "common", "common", "rare"])
    lab.close()
