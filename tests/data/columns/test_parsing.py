"""Text to numbers and dates."""

from datetime import date
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

from diagwidgets.data.columns.parsing import parse_clock, parse_dates, parse_numbers
from diagwidgets.data.errors import DataError

nan = np.nan


def column(cells, dtype=object):
    return pd.Series(cells, name="x", dtype=dtype, index=[7] * len(cells))


@pytest.mark.parametrize("dtype", [object, "string", "category"])
@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1,234.5", " 12 ", "n/a", "#DIV/0!", None], [1234.5, 12, nan, nan, nan]),
        (["1.234,5", "2.000", "0,25"], [1234.5, 2000, 0.25]),
        (["1 234,5", "1\u00a0000", "2\u202f000"], [1234.5, 1000, 2000]),
        (["1'234.5", "12,34,567"], [1234.5, 1234567]),
        (["$5", "-$6.50", "$-7", "($1,200.00)"], [5, -6.5, -7, -1200]),
        (["5,50 €", "12 €"], [5.5, 12]),
        (["12.3%", "50 %"], [0.123, 0.5]),
        (["−3", "(4)", "5-", "+6", "－１２"], [-3, -4, -5, 6, -12]),
        (["1e-3", ".5", "-inf"], [0.001, 0.5, -np.inf]),
        (["1.234", "2.500"], [1.234, 2.5]),
        (["0,125", "1,250"], [0.125, 1.25]),
        (["$1,234", "$12"], [1234, 12]),
        (["950", "1,200", "12,345"], [950, 1200, 12345]),
        (["12 kg", "7.5 kg"], [12, 7.5]),
    ],
)
def test_numbers(cells, expected, dtype):
    result = parse_numbers(column(cells, dtype))
    pd.testing.assert_series_equal(result, column(expected, float), check_exact=True)


@pytest.mark.parametrize(
    "cells",
    [
        ["NA", "FR", "None"],
        ["NA", ""],
        [],
        ["00123", "45678"],
        ["9007199254740993", "12"],
        ["0", "1", "2", "3+"] * 10,
        ["2024-01-15", "2024-02-03"],
        ["12 kg", "5 lb"],
        ["1.2.3", "1.2.4"],
        [True, False],
    ],
)
def test_not_numbers(cells):
    assert parse_numbers(column(cells)) is None


def test_a_float_among_text_keeps_its_value():
    result = parse_numbers(column([1.234, "2,5", 3, Decimal("4.125"), None]), decimal=",")
    np.testing.assert_array_equal(result, [1.234, 2.5, 3, 4.125, nan])


def test_strays_are_reported():
    result = parse_numbers(column([*map(str, range(1000)), "about 5", "ten"]))
    assert result.isna().sum() == 2
    (note,) = result.attrs["notes"]
    assert all(part in note for part in ("'x'", "'about 5'", "'ten'"))


def test_force_reads_what_it_can():
    np.testing.assert_array_equal(parse_numbers(column(["a", "007"]), force=True), [nan, 7])
    assert parse_numbers(column(["a"]), force=True).isna().all()
    assert parse_dates(column(["a", None]), force=True).isna().all()


def test_ambiguous_numbers_need_the_mark():
    values = column(["1,234", "12"])
    with pytest.raises(DataError, match=r"'x' has '1,234'.*decimal="):
        parse_numbers(values)
    assert parse_numbers(values, decimal=".").tolist() == [1234, 12]
    assert parse_numbers(values, decimal=",").tolist() == [1.234, 12]


@pytest.mark.parametrize("marks", [",.", ".,", " ,", "'."])
def test_any_formatted_amount_comes_back(marks):
    rng = np.random.default_rng(0)
    amounts = (rng.normal(size=500) * 10.0 ** rng.integers(0, 10, 500)).round(2)
    cells = [f"{x:,.2f}".translate(str.maketrans(",.", marks)) for x in amounts]
    assert parse_numbers(column(cells)).tolist() == [float(f"{x:.2f}") for x in amounts]


@pytest.mark.parametrize(
    "form",
    [
        *["%Y-%m-%d", "%Y/%m/%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d-%m-%y", "%d %b %Y"],
        *["%B %d, %Y", "%d-%b-%y", "%a, %d %b %Y", "%Y-%m-%dT%H:%M:%SZ", "%d/%m/%Y %H:%M"],
        "%m/%d/%Y %I:%M:%S %p",
    ],
)
def test_any_formatted_date_comes_back(form):
    minutes = np.random.default_rng(0).integers(0, 20_000_000, 200)
    dates = pd.Timestamp("1990") + pd.to_timedelta(minutes, unit="min")
    expected = dates if "%M" in form else dates.normalize()
    assert parse_dates(column(list(dates.strftime(form)))).tolist() == expected.tolist()


@pytest.mark.parametrize(
    "cells", [["a", "b"], ["2024", "2025"], ["May", "June"], ["1.2.10"], ["12:30"], ["1/2"], []]
)
def test_not_dates(cells):
    assert parse_dates(column(cells)) is None


def test_ambiguous_dates_need_the_order():
    values = column(["01/02/2024", "03/04/2024"])
    with pytest.raises(DataError, match=r"'x' has '01/02/2024'.*dayfirst="):
        parse_dates(values)
    assert parse_dates(values, dayfirst=True).dt.month.tolist() == [2, 4]
    assert parse_dates(values, dayfirst=False).dt.month.tolist() == [1, 3]
    with pytest.raises(DataError, match="both"):
        parse_dates(column(["13/02/2024", "02/13/2024"]))


def test_zones_gaps_and_date_objects():
    result = parse_dates(column([date(2024, 1, 2), "n/a", "2024-01-02 12:00:00+02:00"]))
    assert result.tolist() == [pd.Timestamp("2024-01-02"), pd.NaT, pd.Timestamp("2024-01-02 10:00")]
    assert "UTC" in result.attrs["notes"][0]


def test_times_of_day_are_hours():
    result = parse_clock(column(["13:30", "1:30 PM", "12:15 am", "0:00:36", "n/a"]))
    np.testing.assert_array_equal(result, [13.5, 13.5, 0.25, 0.01, nan])
    assert parse_clock(column(["13:30", "16:9"])) is None


@pytest.mark.parametrize(
    ("name", "years", "expected"),
    [
        ("birth date", [55], [1955]),
        ("DOB", [55, 5], [1955, 2005]),
        ("joined", [55, 72, 99, 10], [1955, 1972, 1999, 2010]),
        ("maturity", [55], [2055]),
        ("day", [20, 28, 55], [2020, 2028, 2055]),
        ("day", [69, 99, 24], [1969, 1999, 2024]),
    ],
)
def test_two_digit_years(name, years, expected):
    cells = pd.Series([f"31/01/{year:02}" for year in years], name=name)
    assert parse_dates(cells).dt.year.tolist() == expected


def test_a_far_year_with_nothing_to_show_its_century_is_refused():
    with pytest.raises(DataError, match="1966 or in 2066"):
        parse_dates(column(["31/01/66", "15/03/67"]))
