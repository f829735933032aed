"""Text to values: columns of numbers and of dates, as people write them."""

from diagwidgets.data.columns.parsing.cells import MISSING, worth_trying
from diagwidgets.data.columns.parsing.dates import day_orders, is_date, parse_clock, parse_dates
from diagwidgets.data.columns.parsing.numbers import (
    EXACT,
    ambiguous_number,
    decimal_marks,
    is_number,
    parse_numbers,
)

__all__ = [
    "EXACT",
    "MISSING",
    "ambiguous_number",
    "day_orders",
    "decimal_marks",
    "is_date",
    "is_number",
    "is_value",
    "parse_clock",
    "parse_dates",
    "parse_numbers",
    "worth_trying",
]


def is_value(cell: str) -> bool:
    """Whether one cell is a number or a date."""
    return is_number(cell) or is_date(cell)
