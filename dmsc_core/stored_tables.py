"""The Parquet files that the workspace keeps. Each page has a checksum, so damage is noticed."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq


def write_parquet(table: pa.Table | pd.DataFrame, path: Path, **options: Any) -> None:
    """Write a table, without a frame's index. `options` are those of pyarrow's `write_table`."""
    if isinstance(table, pd.DataFrame):
        table = pa.Table.from_pandas(table, preserve_index=False)
    pq.write_table(table, path, write_page_checksum=True, **options)


def read_parquet(path: Path, columns: Sequence[str] | None = None) -> pa.Table:
    """Read a table, and raise `OSError` if it is damaged. Pages with no checksum pass."""
    try:
        with pq.ParquetFile(path, page_checksum_verification=True) as file:
            return file.read(columns)
    except (pa.ArrowException, ValueError) as error:
        raise OSError(f"{path.name} is damaged: {error}") from error
