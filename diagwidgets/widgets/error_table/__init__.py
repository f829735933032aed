"""ErrorAnalysisTable: what do the mistakes have in common?"""

from diagwidgets.widgets.error_table.widget import ErrorAnalysisTable

__all__ = ["ErrorAnalysisTable"]
