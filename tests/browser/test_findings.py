"""Findings arrive in a live widget, and their buttons work."""

from playwright.sync_api import expect

CARS = "cars = datasets.auto_mpg().frame; cars = cars.assign(litres=235 / cars.mpg)\n"
FLIPPED = """
x = np.random.default_rng(0).normal(size=(800, 5))
y = (x.sum(axis=1) > 0) ^ (np.arange(800) % 20 == 0)
"""


def test_a_leak_is_ignored_by_a_button(lab):
    bench = lab.show(CARS + "w = dw.Workbench(cars, 'mpg'); w")
    bench.get_by_role("button", name="No: ignore").click()
    expect(bench.locator(".dw-finding")).to_have_count(0)
    assert lab.value("'litres' in w.experiment.columns") is False


def test_wrong_labels_come_from_the_background_and_are_listed(lab):
    bench = lab.show(FLIPPED + "w = dw.Workbench(x, y, tab='errors'); w")
    expect(bench.locator(".dw-finding")).to_contain_text("Suspect labels")
    bench.get_by_label("List", exact=True).select_option(label="suspect labels")
    expect(bench.get_by_role("columnheader", name="likelier")).to_be_visible()
