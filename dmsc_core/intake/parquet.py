"""Parquet files."""

from __future__ import annotations

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from dmsc_core.errors import InputError
from dmsc_core.intake import limits, names
from dmsc_core.intake.table import Table, frame_of

# Dictionary encoding hides the unpacked size, so it is counted in small steps.
_BATCH_ROWS = 500


def is_parquet(data: bytes) -> bool:
    return data.startswith(b"PAR1") and (data.endswith(b"PAR1") or b"\0" in data[:200])


def read_parquet(data: bytes, name: str) -> Table:
    try:
        table = _load(pq.ParquetFile(pa.BufferReader(data)))
        kept = [n for n, key in enumerate(table.column_names) if key != "__index_level_0__"]
        unique, notes = names.make_unique(table.column_names[n] for n in kept)
        frame = frame_of(unique, [_series(table.column(n)) for n in kept])
    except MemoryError:
        raise
    except (pa.ArrowException, OSError, ValueError, KeyError, OverflowError) as error:
        raise InputError(
            f"The Parquet file is damaged or cut short ({error}). Copy or export it again."
        ) from error
    if frame.empty:
        raise InputError("The file has no rows. Export the reviews again.")
    return Table(frame, name, "parquet", notes=tuple(notes))


def _load(file: pq.ParquetFile) -> pa.Table:
    meta = file.metadata
    limits.check_shape(meta.num_rows, meta.num_columns)
    limits.check_unpacked(
        sum(meta.row_group(n).total_byte_size for n in range(meta.num_row_groups))
    )
    batches, size = [], 0
    for batch in file.iter_batches(_BATCH_ROWS, use_threads=False):
        batches.append(batch)
        size += sum(_decoded_size(column) for column in batch.columns)
        limits.check_unpacked(size)
    table = pa.Table.from_batches(batches, file.schema_arrow)
    table.validate(full=True)
    return table


def _decoded_size(column: pa.Array) -> int:
    return (column.dictionary_decode() if pa.types.is_dictionary(column.type) else column).nbytes


def _series(column: pa.ChunkedArray) -> pd.Series:
    return column.to_pandas(types_mapper=_nullable).rename(None)


def _nullable(kind: pa.DataType) -> pd.api.extensions.ExtensionDtype | None:
    """Left alone, pandas turns integers with nulls into floats, and lists into Python objects."""
    if pa.types.is_integer(kind):
        prefix = "Int" if pa.types.is_signed_integer(kind) else "UInt"
        return pd.api.types.pandas_dtype(f"{prefix}{kind.bit_width}")
    if pa.types.is_boolean(kind):
        return pd.BooleanDtype()
    return pd.ArrowDtype(kind) if pa.types.is_nested(kind) else None
