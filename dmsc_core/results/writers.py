"""Tables as CSV, XLSX, Parquet or JSON Lines, in which no cell can run as a formula."""

from __future__ import annotations

import csv
import io
import json
import re
import tempfile
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from dmsc_core.errors import InputError
from dmsc_core.files import whole_file

Frames = Iterable[pd.DataFrame]
EXCEL_CELL = 32_767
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
    """Python values, None where missing."""
    return frame.astype(object).where(frame.notna(), None).itertuples(index=False, name=None)


def _cell(value: Any) -> str | float | None:
    """What a spreadsheet can hold: a number, a truth value, text or nothing."""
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


def _write_xlsx(frames: Frames, file: BinaryIO) -> None:
    import xlsxwriter

    with tempfile.TemporaryDirectory() as scratch:
        options = {"constant_memory": True, "tmpdir": scratch, "nan_inf_to_errors": True}
        book = xlsxwriter.Workbook(file, options | {"use_zip64": True})
        sheet, bold = book.add_worksheet("Results"), book.add_format({"bold": True})
        sheet.freeze_panes(1, 0)
        line = 0
        for number, frame in enumerate(frames):
            for column, name in enumerate(frame.columns if number == 0 else []):
                longest = frame[name].head(50).astype("str").str.len().fillna(0).to_numpy()
                sheet.set_column(column, column, min(max([len(str(name)), *longest]) + 2, 70))
                sheet.write_string(0, column, str(name), bold)
            for row in _rows(frame):
                line += 1
                for column, cell in enumerate(map(_cell, row)):
                    if isinstance(cell, str) and len(cell) > EXCEL_CELL:
                        raise InputError(
                            f"Row {line} has {len(cell):,} characters in "
                            f"'{frame.columns[column]}', "
                            f"and an Excel cell holds {EXCEL_CELL:,}. Save as CSV or Parquet."
                        )
                    if isinstance(cell, str) and cell:
                        sheet.write_string(line, column, cell)
                    elif cell not in (None, ""):
                        sheet.write(line, column, cell)
        try:
            book.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            raise error.args[0] from None


def _write_parquet(frames: Frames, file: BinaryIO) -> None:
    writer = None
    with ExitStack() as closing:
        for frame in frames:
            table = pa.Table.from_pandas(storable(frame), preserve_index=False)
            writer = writer or closing.enter_context(pq.ParquetWriter(file, table.schema))
            writer.write_table(table.cast(writer.schema))


def storable(frame: pd.DataFrame) -> pd.DataFrame:
    """With columns of Python objects as text: their Arrow type could differ from chunk to chunk."""

    def text(value: Any) -> str | None:
        cell = _cell(value)
        return None if cell is None or cell != cell else str(cell)

    loose = [name for name, kind in frame.dtypes.items() if kind == np.dtype(object)]
    return frame.assign(**{name: frame[name].map(text).astype("str") for name in loose})


def _write_jsonl(frames: Frames, file: BinaryIO) -> None:
    for frame in frames:
        for row in _rows(frame):
            record = dict(zip(frame.columns, row, strict=True))
            line = json.dumps(record, default=_json, ensure_ascii=False)
            # Some readers split lines on these, though JSON allows them inside a string.
            line = re.sub("[\x85\u2028\u2029]", lambda found: f"\\u{ord(found[0]):04x}", line)
            file.write(line.encode(errors="backslashreplace") + b"\n")


_WRITERS: dict[str, Callable[[Frames, BinaryIO], None]] = {
    "csv": _write_csv,
    "tsv": lambda frames, file: _write_csv(frames, file, "\t"),
    "xlsx": _write_xlsx,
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
    buffer = io.BytesIO()
    starts = range(0, max(len(frame), 1), 10_000)
    _WRITERS[form]((frame.iloc[at : at + 10_000] for at in starts), buffer)
    return buffer.getvalue()
