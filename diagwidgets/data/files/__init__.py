"""Read a table from a file, as people and spreadsheets save it."""

from diagwidgets.data.files.local import SUFFIXES
from diagwidgets.data.files.read import OPTIONS, read_rows, read_table

__all__ = ["OPTIONS", "SUFFIXES", "read_rows", "read_table"]
