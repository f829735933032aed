"""Formats that name their own columns: Parquet and JSON lines."""

import io
import json
from pathlib import Path

import pandas as pd

from diagwidgets.data.columns import parsing
from diagwidgets.data.errors import DataError
from diagwidgets.data.files.local import check_size


def read_records(text: str) -> pd.DataFrame:
    """One JSON object a line, or one list of them."""
    lines = ",".join(line for line in text.split("\n") if line.strip())
    try:
        records = json.loads(text if lines.lstrip().startswith("[") else f"[{lines}]")
    except json.JSONDecodeError as error:
        near = error.doc[max(error.pos - 30, 0) : error.pos + 10]
        raise DataError(f"The file is not JSON lines: it breaks off near {near!r}.") from error
    if not records or not all(isinstance(record, dict) for record in records):
        raise DataError('The file is not JSON lines. Write each row as {"name": value, …}.')
    frame = pd.DataFrame(records, dtype=object)
    if len(frame) == 1 and frame.map(pd.api.types.is_list_like).any(axis=None):
        raise DataError("The file is one JSON document, not a table. Export it as CSV.")
    return frame


def read_parquet(source: bytes | Path) -> pd.DataFrame:
    """A file's bytes, or a folder of parts, with their own types and any named index."""
    try:
        import pyarrow
        import pyarrow.parquet as pq
    except ImportError as error:
        raise ImportError("Reading Parquet needs pyarrow. Run: pip install pyarrow") from error
    try:
        if isinstance(source, Path):
            from pyarrow.dataset import dataset

            found = dataset(source, partitioning="hive")
            parts = [part.metadata for part in found.get_fragments()]
            # Left to itself, Arrow keeps only the columns of the first part.
            schemas = [found.schema, *(part.schema.to_arrow_schema() for part in parts)]
            schema = pyarrow.unify_schemas(schemas, promote_options="permissive")
            read = dataset(source, schema, partitioning="hive").to_table
        else:
            file = pq.ParquetFile(io.BytesIO(source))
            parts, read = [file.metadata], file.read
        groups = (part.row_group(i) for part in parts for i in range(part.num_row_groups))
        check_size(sum(group.total_byte_size for group in groups))
        # Whole numbers with gaps would become floats, and long IDs would lose digits.
        frame = read().to_pandas(integer_object_nulls=True, date_as_object=False)
    except pyarrow.ArrowException as error:
        raise DataError("The file is not Parquet, or is damaged. Save it again.") from error
    for name in frame.columns[frame.dtypes == "object"].unique():
        if pd.api.types.infer_dtype(frame[name]) == "integer":
            long = frame[name].dropna().abs().max() >= parsing.EXACT
            frame[name] = pd.array(frame[name].tolist()) if long else frame[name].astype(float)
    for name in filter(None, reversed(frame.index.names)):
        level = frame.index.get_level_values(name)
        if name not in frame or not level.equals(pd.Index(frame[name])):
            frame.insert(0, f"{name} (index)" if name in frame else name, level)
    frame.columns = [str(name).strip() for name in frame.columns]
    if frame.columns.has_duplicates:
        name = frame.columns[frame.columns.duplicated()][0]
        raise DataError(f"Several columns are named {name!r}. Give each column its own name.")
    if frame.empty:
        raise DataError("The file has a header but no rows.")
    return frame.reset_index(drop=True)
