"""A Parquet file, which keeps its own types."""

from pathlib import Path

import pandas as pd

from diagwidgets.data.columns import parsing
from diagwidgets.data.errors import DataError
from diagwidgets.data.files.local import check_size
from diagwidgets.data.files.typed import with_rows


def read_parquet(file: Path) -> pd.DataFrame:
    """The table, with any named index as columns."""
    try:
        import pyarrow
        import pyarrow.parquet
    except ImportError as error:
        raise ImportError("Reading Parquet needs pyarrow. Run: pip install pyarrow") from error
    try:
        with file.open("rb") as stream:
            source = pyarrow.parquet.ParquetFile(stream)
            groups = map(source.metadata.row_group, range(source.num_row_groups))
            check_size(sum(group.total_byte_size for group in groups))
            table = source.read()
    except pyarrow.ArrowException as error:
        raise DataError("The file is not Parquet, or is damaged. Save it again.") from error
    # Whole numbers with gaps would become floats, and long IDs would lose digits.
    frame = table.to_pandas(integer_object_nulls=True, date_as_object=False)
    for name in frame.columns[frame.dtypes == "object"].unique():
        if pd.api.types.infer_dtype(frame[name]) == "integer":
            long = frame[name].dropna().abs().max() >= parsing.EXACT
            frame[name] = pd.array(frame[name].tolist()) if long else frame[name].astype(float)
    frame = frame.reset_index(drop=not any(frame.index.names))
    frame.columns = [str(name).strip() for name in frame.columns]
    if frame.columns.has_duplicates:
        name = frame.columns[frame.columns.duplicated()][0]
        raise DataError(f"Several columns are named {name!r}. Give each column its own name.")
    return with_rows(frame)
