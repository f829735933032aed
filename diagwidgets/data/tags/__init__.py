"""Tags on rows: the user's own work, kept in a file and found again when the table changes."""

from diagwidgets.data.tags.rows import Rows
from diagwidgets.data.tags.status import TagsStatus
from diagwidgets.data.tags.tags import Tags

__all__ = ["Rows", "Tags", "TagsStatus"]
