"""Parquet files."""

from __future__ import annotations

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from dmsc_core.errors import InputError
from dmsc_core.intake import limits, names
from dmsc_core.intake.table import Table, frame_of

_BATCH_ROWS = 2_000


def is_parquet(data: bytes) -> bool:
    return data.startswith(b"PAR1") and (data.endswith(b"PAR1") or b"\0" in data[:200])


def read_parquet(data: bytes, name: str) -> Table:
    try:
        table = _load(data)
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


def _load(data: bytes) -> pa.Table:
    file = pq.ParquetFile(pa.BufferReader(data))
    meta = file.metadata
    limits.check_shape(meta.num_rows, meta.num_columns)
    groups = (meta.row_group(n) for n in range(meta.num_row_groups))
    limits.check_unpacked(sum(group.total_byte_size for group in groups))
    limits.check_unpacked(sum(_text_size(data, field) for field in file.schema_arrow))
    batches, size = [], 0
    for batch in file.iter_batches(_BATCH_ROWS, use_threads=False):
        batches.append(batch)
        size += batch.nbytes
        limits.check_unpacked(size)
    table = pa.Table.from_batches(batches, file.schema_arrow)
    table.validate(full=True)
    return table


def _text_size(data: bytes, field: pa.Field) -> int:
    """A repeated text is stored once, so measure a text column before spelling it out."""
    kind = field.type.value_type if pa.types.is_dictionary(field.type) else field.type
    if kind not in (pa.string(), pa.large_string(), pa.binary(), pa.large_binary()):
        return 0
    file = pq.ParquetFile(pa.BufferReader(data), read_dictionary=[field.name])
    return sum(
        pc.sum(pc.binary_length(chunk.dictionary).take(chunk.indices), min_count=0).as_py()
        for group in range(file.num_row_groups)
        for chunk in file.read_row_group(group, [field.name], use_threads=False).column(0).chunks
        if pa.types.is_dictionary(chunk.type)
    )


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
