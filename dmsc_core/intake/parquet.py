"""Parquet files."""

import json
from itertools import islice

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from dmsc_core.errors import InputError
from dmsc_core.intake import limits, names
from dmsc_core.intake.cells import STRING, arrow_strings, string_column
from dmsc_core.intake.table import Table, frame_of

_BATCH_ROWS = 2_000
_BATCH_BYTES = 20_000_000
_TEXT_TYPES = (pa.string(), pa.large_string(), pa.binary(), pa.large_binary())


def is_parquet(data: bytes) -> bool:
    return data.startswith(b"PAR1") and (data.endswith(b"PAR1") or b"\0" in data[:200])


def read_parquet(data: bytes, name: str) -> Table:
    try:
        table = _load(data)
        while any(pa.types.is_struct(kind) for kind in table.schema.types):
            table = table.flatten()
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
    file = pq.ParquetFile(pa.BufferReader(data), page_checksum_verification=True)
    meta = file.metadata
    limits.check_shape(meta.num_rows, meta.num_columns)
    groups = (meta.row_group(n) for n in range(meta.num_row_groups))
    limits.check_unpacked(sum(group.total_byte_size for group in groups))
    batches, size = [], 0
    for batch in file.iter_batches(_safe_batch_rows(data, file), use_threads=False):
        batches.append(batch)
        size += sum(_decoded_size(column) for column in batch.columns)
        limits.check_unpacked(size)
    table = pa.Table.from_batches(batches, file.schema_arrow)
    table.validate(full=True)
    return table


def _safe_batch_rows(data: bytes, file: pq.ParquetFile) -> int:
    """Return how many rows to decode at once. A long text may be stored once for them all."""
    flat = [field.name for field in file.schema_arrow if not pa.types.is_nested(field.type)]
    packed = pq.ParquetFile(pa.BufferReader(data), read_dictionary=flat)
    widest = 1
    for group in range(file.num_row_groups):
        # A group's first row brings its dictionaries along.
        for first in islice(packed.iter_batches(1, [group], use_threads=False), 1):
            widest = max(widest, sum(_longest_entry(column) for column in first.columns))
    return min(_BATCH_ROWS, 1 + _BATCH_BYTES // widest)


def _longest_entry(column: pa.Array) -> int:
    if not pa.types.is_dictionary(column.type) or column.type.value_type not in _TEXT_TYPES:
        return 0
    return pc.max(pc.binary_length(column.dictionary)).as_py() or 0


def _decoded_size(column: pa.Array) -> int:
    return (column.dictionary_decode() if pa.types.is_dictionary(column.type) else column).nbytes


def _series(column: pa.ChunkedArray) -> pd.Series:
    """Return the column for pandas, with lists and bytes as text, which every output can hold."""
    if pa.types.is_nested(column.type) or "binary" in str(column.type):
        return string_column(
            arrow_strings([*map(_text, part.to_pylist())]) for part in column.chunks
        )
    return column.to_pandas(types_mapper=_pandas_type).rename(None)


def _text(value: object) -> str | None:
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    return None if value is None else json.dumps(value, default=str, ensure_ascii=False)


def _pandas_type(kind: pa.DataType) -> pd.api.extensions.ExtensionDtype | None:
    """Return a pandas type that keeps integers with nulls whole, and texts out of objects."""
    if pa.types.is_string(kind) or pa.types.is_large_string(kind):
        return STRING
    if pa.types.is_integer(kind):
        prefix = "Int" if pa.types.is_signed_integer(kind) else "UInt"
        return pd.api.types.pandas_dtype(f"{prefix}{kind.bit_width}")
    return pd.BooleanDtype() if pa.types.is_boolean(kind) else None
