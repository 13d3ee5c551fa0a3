"""How much a file may hold. These bound the reader's memory, as it holds a file whole."""

from dmsc_core.errors import InputError

MAX_FILE_BYTES = 250_000_000
MAX_UNPACKED_BYTES = 250_000_000
"""The most that gzip, ZIP, a workbook or Parquet may hold."""
MAX_DOCUMENT_BYTES = 30_000_000
"""The most for a format that is parsed in one piece: JSON, XML and three-line term files."""
MAX_ROWS = 1_000_000
MAX_COLUMNS = 1_000
MAX_CELLS = 20_000_000
MAX_REVIEW_CHARS = 100_000
MAX_LINE_CHARS = 2_000_000
MAX_DEPTH = 50
"""The most levels that JSON or XML may be nested."""

SPLIT = "Split it into smaller files, or remove the columns you do not need."


def check_size(size: int, limit: int, what: str) -> None:
    if size > limit:
        raise InputError(f"{what} is over the limit of {limit / 1e6:g} MB. {SPLIT}")


def check_unpacked(size: int) -> None:
    check_size(size, MAX_UNPACKED_BYTES, "The file's unpacked size")


def check_depth(depth: float) -> None:
    if depth > MAX_DEPTH:
        raise InputError(
            f"The file's nesting is over the limit of {MAX_DEPTH} levels. "
            "Export the reviews as a flat list, or as CSV."
        )


def check_shape(rows: int, columns: int) -> None:
    for count, limit, unit in (
        (columns, MAX_COLUMNS, "columns"),
        (rows, MAX_ROWS, "rows"),
        (rows * columns, MAX_CELLS, "cells"),
    ):
        if count > limit:
            raise InputError(f"The table is over the limit of {limit:,} {unit}. {SPLIT}")
