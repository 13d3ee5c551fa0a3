"""Rows of cells, from delimited text or a sheet, as a table."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from dmsc_core.errors import InputError
from dmsc_core.intake import limits, names
from dmsc_core.intake.cells import arrow_strings, string_column
from dmsc_core.intake.header import Header, Row, find_header, is_total
from dmsc_core.intake.table import QUESTIONS, Table, frame_of

_HEAD_ROWS = 60
_BATCH_SIZE = 8_000_000
_CELL_OVERHEAD = 50


class ColumnBuilder:
    """A builder that moves rows into Arrow in batches, so that few Python strings are alive."""

    def __init__(self, width: int) -> None:
        self.rows = 0
        self._chunks: list[list[pa.Array]] = [[] for _ in range(width)]
        self._batch: list[Sequence[str | None]] = []
        self._size = 0

    def add(self, cells: Sequence[str | None]) -> None:
        self.rows += 1
        self._batch.append(cells)
        self._size += sum(map(len, filter(None, cells))) + _CELL_OVERHEAD * len(cells)
        if self._size > _BATCH_SIZE:
            self._flush()

    def widen(self) -> None:
        """Add a column, null in the rows so far."""
        limits.check_shape(self.rows, len(self._chunks) + 1)
        self._flush()
        self._chunks.append([pa.nulls(self.rows, pa.large_string())])

    def finish(self) -> list[pd.Series]:
        self._flush()
        return [string_column(chunks) for chunks in self._chunks]

    def _flush(self) -> None:
        limits.check_shape(self.rows, len(self._chunks))
        if self._batch:
            for chunks, cells in zip(self._chunks, zip(*self._batch, strict=True), strict=True):
                chunks.append(arrow_strings(cells))
        self._batch, self._size = [], 0


def read_grid(rows: Iterable[Row], name: str, file_format: str, header_row: int | None) -> Table:
    if header_row is not None and header_row < 0:
        raise InputError("Rows count from 1. Give --header-row a row, or 0 for no header.")
    filled = _non_empty(rows)
    head = _take_head(filled, header_row or 0)
    header = find_header(head, header_row)
    width = len(header.names)

    builder = ColumnBuilder(width)
    previous = head[header.body - 1].number if header.body else head[0].number - 1
    empty = repeated = 0
    short, first_short = 0, ""
    for row in chain(head[header.body :], filled):
        empty += row.number - previous - 1
        previous = row.number
        if header.row and width > 1 and row.cells == header.names:
            repeated += 1
        else:
            if any(map(str.strip, header.names[len(row.cells) :])) and row.cells != [""]:
                short, first_short = short + 1, first_short or f"{row}, '{row.cells[0][:40]}'"
            builder.add(row.cells if len(row.cells) == width else _fit_to_header(row, header))
    if not builder.rows:
        raise InputError(
            "The file has a header and no rows. If its only row is a review, use --header-row 0."
        )

    written, columns = list(header.names), builder.finish()
    notes = list(header.notes)
    if builder.rows > 1 and is_total(row):
        columns = [column.iloc[:-1] for column in columns]
        notes.append(f"Skipped the totals in row {row.number}.")
    while len(columns) > 1 and not written[-1].strip() and _is_blank(columns[-1]):
        del written[-1], columns[-1]
    unique, renamed = names.make_unique(written)
    notes += renamed
    if empty:
        notes.append(f"Skipped {empty:,} empty row{'s' * (empty > 1)}.")
    if repeated:
        notes.append(f"Skipped {repeated:,} row{'s' * (repeated > 1)} repeating the header.")
    if short:
        notes.append(
            f"{short:,} row{'s have' if short > 1 else ' has'} too few cells (first: "
            f"{first_short}); the missing ones were read as blank. If a review was cut at a line "
            "break, put quotes round it."
        )
    frame = frame_of(unique, columns)
    if header.questions:
        frame.attrs[QUESTIONS] = dict(zip(unique, header.questions, strict=False))
    return Table(frame, name, file_format, header_row=header.row, notes=tuple(notes))


def _non_empty(rows: Iterable[Row]) -> Iterator[Row]:
    for row in rows:
        if row.number > 2 * limits.MAX_ROWS or len(row.cells) > limits.MAX_COLUMNS:
            limits.check_shape(row.number, len(row.cells))
        # A lone "" is how a one-column CSV writes an empty review.
        if any(map(str.strip, row.cells)) or (row.cells == [""] and row.number > 1):
            yield row


def _take_head(rows: Iterator[Row], header_row: int) -> list[Row]:
    head: list[Row] = []
    for row in rows:
        if len(head) > 10_000:
            raise InputError(f"Row {header_row} is too far down. Give --header-row an earlier row.")
        head.append(row)
        if row.number >= header_row + _HEAD_ROWS and len(head) >= _HEAD_ROWS:
            break
    if not head:
        raise InputError("The file is empty. Export the reviews again.")
    return head


def _fit_to_header(row: Row, header: Header) -> list[str]:
    """Return the row's cells at the header's width. Only blank cells may be cut off."""
    width, count = len(header.names), len(row.cells)
    if not any(map(str.strip, row.cells[width:])):
        return (row.cells + [""] * width)[:width]
    raise InputError(
        f"{row} has {count} cells where the table has {width}; it begins '{row.cells[0][:40]}'. "
        "Put quotes round a cell that holds the delimiter, or check --delimiter and --header-row."
    )


def _is_blank(column: pd.Series) -> bool:
    return not pc.max(pc.binary_length(pa.array(column))).as_py()
