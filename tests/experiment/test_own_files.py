"""An Experiment reads the user's files as read_table does, and never writes over them."""

import pandas as pd
import pytest

import diagwidgets as dw


@pytest.fixture
def cars(tmp_path):
    dw.datasets.auto_mpg().frame.to_csv(tmp_path / "cars.csv", index=False)
    return tmp_path / "cars.csv"


def test_the_options_of_read_table_reach_an_experiment_a_widget_and_its_code(tmp_path):
    path = tmp_path / "book.xlsx"
    frame = pd.DataFrame({"a": [f"{1 + i % 9:02}/02/2024" for i in range(40)], "b": range(40)})
    with pd.ExcelWriter(path) as book:
        for name in ("First", "Second"):
            frame.to_excel(book, sheet_name=name, index=False, header=False)
    with pytest.raises(dw.AmbiguousError, match="sheet="):
        dw.Experiment(path, "x1")
    table = dw.ErrorAnalysisTable(path, "x1", sheet="Second", header=False, dayfirst=True)
    assert set(table.result["x0"].dt.month) == {2}
    assert all(part in table.as_code() for part in ("sheet='Second'", "header=False", "dayfirst="))
    with pytest.raises(dw.DataError, match="dayfirst= can only say how to read a file"):
        dw.Experiment(frame, "b", dayfirst=True)


@pytest.mark.parametrize("name", ["cars.csv", "my tags", "link.html", "new.CSV"])
def test_no_page_replaces_data_or_tags(cars, name):
    table = dw.ErrorAnalysisTable(cars, "mpg", tags_file=cars.with_name("my tags"), tags={1: "x"})
    cars.with_name("link.html").symlink_to(cars)
    before = {path: path.read_bytes() for path in cars.parent.iterdir()}
    for save in (table.experiment.report, table.save_html):
        with pytest.raises(ValueError, match="your own work"):
            save(cars.with_name(name))
    assert {path: path.read_bytes() for path in cars.parent.iterdir()} == before


def test_a_page_replaces_an_earlier_page(cars):
    table = dw.ErrorAnalysisTable(cars, "mpg")
    for _ in range(2):
        assert table.save_html(cars.with_name("page")).stat().st_size


def test_predictions_without_rows_keep_tags_only_while_their_order_holds(tmp_path):
    def table(y):
        return dw.ErrorAnalysisTable(dw.Predictions(y, [0.4] * 6), tags_file=tmp_path / "t.csv")

    table([0, 0, 1, 1, 0, 1]).tag("odd", where=[3])
    assert table([0, 0, 1, 1, 0, 1]).tags == {3: ("odd",)}
    assert table([1, 0, 1, 1, 0, 0]).tags == {}
