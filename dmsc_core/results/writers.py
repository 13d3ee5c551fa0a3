"""Tables as CSV, XLSX, Parquet or JSON Lines, in which no cell can run as a formula."""

import csv
import io
import json
import re
import tempfile
import traceback
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from datetime import date, datetime, time
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from dmsc_core.errors import InputError, StorageError
from dmsc_core.files import whole_file

Frames = Iterable[pd.DataFrame]
EXCEL_CELL, EXCEL_ROWS = 32_767, 1_048_576
_INFINITE = {np.inf: "Infinity", -np.inf: "-Infinity"}
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
_NUMBER = re.compile(r"[+-]?(\d+([.,]\d*)?|[.,]\d+)([eE][+-]?\d+)?%?")


def as_text(cell: str) -> str:
    """Put an apostrophe before what a spreadsheet would run. Plain numbers stay numbers."""
    return "'" + cell if _FORMULA.match(cell) and not _NUMBER.fullmatch(cell) else cell


def _json(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    return value.isoformat() if hasattr(value, "isoformat") else str(value)


def _rows(frame: pd.DataFrame) -> Iterable[tuple[Any, ...]]:
    """Return the rows as Python values, with None where a cell is missing."""
    return frame.astype(object).where(frame.notna(), None).itertuples(index=False, name=None)


def _cell(value: Any) -> str | float | None:
    """Return a value that a spreadsheet can hold: a number, a truth value, text or None."""
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, list | dict | np.ndarray):
        return json.dumps(value, default=_json, ensure_ascii=False)
    return str(value)


def _write_csv(frames: Frames, file: BinaryIO, delimiter: str = ",") -> None:
    # The byte-order mark is how Excel knows UTF-8. Quoting all text keeps a cell whole where
    # Excel splits on another character.
    text = io.TextIOWrapper(file, encoding="utf-8-sig", errors="replace", newline="")
    writer = csv.writer(text, delimiter=delimiter, quoting=csv.QUOTE_NONNUMERIC)
    for number, frame in enumerate(frames):
        if number == 0:
            writer.writerow(as_text(str(name)) for name in frame.columns)
        for row in _rows(frame):
            writer.writerow(as_text(c) if isinstance(c, str) else c for c in map(_cell, row))
    text.detach()


def _write_xlsx(sheets: Mapping[str, Frames], file: BinaryIO) -> None:
    import xlsxwriter

    # Zipped in memory: on a full disk, xlsxwriter leaves its archive open, to fail again later.
    zipped = io.BytesIO()
    with tempfile.TemporaryDirectory() as scratch, ExitStack() as closing:
        options = {"constant_memory": True, "tmpdir": scratch, "nan_inf_to_errors": True}
        book = xlsxwriter.Workbook(zipped, options | {"use_zip64": True})
        closing.callback(_close_scratch_files, book)
        for name, frames in sheets.items():
            _write_sheets(book, name, frames)
        try:
            book.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            traceback.clear_frames(error.args[0].__traceback__)  # which closes the archive
            raise error.args[0] from None
    file.write(zipped.getbuffer())


def _close_scratch_files(book: Any) -> None:
    for sheet in book.worksheets():
        with suppress(OSError):
            sheet.row_data_fh.close()


def _write_sheets(book: Any, name: str, frames: Frames) -> None:
    """Write a table to one sheet, and go on to more if its rows run out."""
    day = book.add_format({"num_format": "yyyy-mm-dd"})
    moment = book.add_format({"num_format": "yyyy-mm-dd hh:mm:ss"})
    sheet, written = None, 0
    for frame in frames:
        sheet = sheet or _add_sheet(book, name, frame)
        for row in _rows(frame):
            full, line = divmod(written, EXCEL_ROWS - 1)
            if full and not line:
                sheet = _add_sheet(book, f"{name} {full + 1}", frame)
            written += 1
            for column, value in enumerate(row):
                if _is_excel_date(value):
                    timed = isinstance(value, datetime) and value.time() != time()
                    sheet.write_datetime(line + 1, column, value, moment if timed else day)
                elif isinstance(cell := _excel_cell(value), str):
                    if len(cell) > EXCEL_CELL:
                        raise InputError(
                            f"Row {written} has {len(cell):,} characters in "
                            f"'{frame.columns[column]}', "
                            f"and an Excel cell holds {EXCEL_CELL:,}. Save as CSV or Parquet."
                        )
                    sheet.write_string(line + 1, column, cell)
                elif cell is not None:
                    sheet.write(line + 1, column, cell)


def _add_sheet(book: Any, name: str, frame: pd.DataFrame) -> Any:
    sheet, bold = book.add_worksheet(name), book.add_format({"bold": True})
    sheet.freeze_panes(1, 0)
    for column, header in enumerate(frame.columns):
        longest = frame[header].head(50).astype("str").str.len().fillna(0).to_numpy()
        sheet.set_column(column, column, min(max([len(str(header)), *longest]) + 2, 70))
        sheet.write_string(0, column, str(header), bold)
    return sheet


def _is_excel_date(value: Any) -> bool:
    """Return whether Excel can hold a date: it has no time zone, and is from 1900 on."""
    return isinstance(value, date) and value.year > 1900 and not getattr(value, "tzinfo", None)


def _excel_cell(value: Any) -> str | float | None:
    """Return a cell for Excel, where an id of over 15 digits has to be text."""
    cell = _cell(value)
    if (isinstance(cell, int) and abs(cell) >= 10**15) or cell in _INFINITE:
        return str(cell)
    return None if cell == "" else cell


def _write_parquet(frames: Frames, file: BinaryIO) -> None:
    writer = None
    with ExitStack() as closing:
        for frame in frames:
            table = pa.Table.from_pandas(storable(frame), preserve_index=False)
            writer = writer or closing.enter_context(pq.ParquetWriter(file, table.schema))
            writer.write_table(table.cast(writer.schema))


def storable(frame: pd.DataFrame) -> pd.DataFrame:
    """Return a frame with its object columns as text, so that every chunk has one Arrow type."""

    def text(value: Any) -> str | None:
        cell = _cell(value)
        return None if cell is None or cell != cell else str(cell)

    loose = [name for name, kind in frame.dtypes.items() if kind == np.dtype(object)]
    return frame.assign(**{name: frame[name].map(text).astype("str") for name in loose})


def _write_jsonl(frames: Frames, file: BinaryIO) -> None:
    for frame in frames:
        for row in _rows(frame):
            cells = (_INFINITE.get(c, c) if isinstance(c, float) else c for c in row)  # not JSON
            record = dict(zip(frame.columns, cells, strict=True))
            line = json.dumps(record, default=_json, ensure_ascii=False)
            # Some readers split lines on these, though JSON allows them inside a string.
            line = re.sub("[\x85\u2028\u2029]", lambda found: f"\\u{ord(found[0]):04x}", line)
            file.write(line.encode(errors="backslashreplace") + b"\n")


_WRITERS: dict[str, Callable[[Frames, BinaryIO], None]] = {
    "csv": _write_csv,
    "tsv": lambda frames, file: _write_csv(frames, file, "\t"),
    "xlsx": lambda frames, file: _write_xlsx({"Results": frames}, file),
    "parquet": _write_parquet,
    "jsonl": _write_jsonl,
}
TABLE_FORMATS = tuple(_WRITERS)


def format_of(path: Path) -> str:
    found = path.suffix.lower().removeprefix(".").replace("ndjson", "jsonl")
    if found not in _WRITERS:
        endings = ", ".join(f".{name}" for name in _WRITERS)
        raise InputError(
            f"Cannot tell the format of '{path.name}'. End its name in one of {endings}."
        )
    return found


def write_table(frames: Frames, path: Path, form: str | None = None) -> None:
    """Write chunks with the same columns, one at a time, to a file that appears when complete."""
    writer = _WRITERS[form or format_of(path)]
    with whole_file(path) as draft, draft.open("wb") as file:
        writer(frames, file)


def table_bytes(frame: pd.DataFrame, form: str) -> bytes:
    with _download() as buffer:
        _WRITERS[form](_in_chunks(frame), buffer)
    return buffer.getvalue()


def workbook_bytes(sheets: Mapping[str, pd.DataFrame]) -> bytes:
    with _download() as buffer:
        _write_xlsx({name: _in_chunks(frame) for name, frame in sheets.items()}, buffer)
    return buffer.getvalue()


def _in_chunks(frame: pd.DataFrame) -> Frames:
    return (frame.iloc[at : at + 10_000] for at in range(0, max(len(frame), 1), 10_000))


@contextmanager
def _download() -> Iterator[io.BytesIO]:
    try:
        yield io.BytesIO()
    except OSError as error:
        raise StorageError(
            f"The workbook could not be made: {error.strerror or error}. "
            "Free some space, or download a CSV file."
        ) from error
