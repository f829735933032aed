"""Read a table from a file, as people and spreadsheets save it."""

from diagwidgets.data.files.read import read_cells, read_table

__all__ = ["read_cells", "read_table"]
