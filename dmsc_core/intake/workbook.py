"""XLSX workbooks."""

from __future__ import annotations

import io
import re
import zipfile
from collections.abc import Iterator
from itertools import islice

from python_calamine import CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from dmsc_core.errors import InputError
from dmsc_core.intake import limits
from dmsc_core.intake.cells import cell_text, quoted
from dmsc_core.intake.grid import read_grid
from dmsc_core.intake.header import Row
from dmsc_core.intake.options import ReadOptions
from dmsc_core.intake.source import SAVE_AS
from dmsc_core.intake.table import Table

_FILLED_CELL = re.compile(rb"""<(?:\w+:)?c\s[^<>]*?\br=["']([A-Za-z]+)(\d+)["'][^<>]*(?<!/)>""")
_SHARED_CELL = re.compile(rb"""\bt=["']s["'][^<>]*>\s*<(?:\w+:)?v>(\d+)""")
_SHARED_END = re.compile(rb"</(?:\w+:)?si>|<(?:\w+:)?si/>")


def is_zip(data: bytes) -> bool:
    return data.startswith((b"PK\x03\x04", b"PK\x05\x06"))


def read_workbook(data: bytes, name: str, options: ReadOptions) -> Table:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            _check_limits(archive)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = [meta.name for meta in book.sheets_metadata if meta.typ == SheetTypeEnum.WorkSheet]
        if options.sheet and options.sheet not in sheets:
            raise InputError(
                f"There is no sheet '{options.sheet}'. Give --sheet one of {quoted(sheets)}."
            )
        chosen = options.sheet or _wordiest(book, sheets)
        grid = read_grid(_rows(book.get_sheet_by_name(chosen)), options.header_row)
    except (InputError, MemoryError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # a panic in calamine is not an Exception
        raise InputError(
            f"The workbook is damaged or cut short ({error}). Save it again as XLSX or CSV."
        ) from error
    notes = grid.notes
    if len(sheets) > 1 and not options.sheet:
        notes = (
            f"Read the sheet '{chosen}' of {quoted(sheets)}. For another, use --sheet.",
            *notes,
        )
    return Table(
        grid.frame,
        name,
        "xlsx",
        header_row=grid.header_row,
        sheets=tuple(sheets),
        sheet=chosen,
        notes=notes,
    )


def _check_limits(archive: zipfile.ZipFile) -> None:
    """Calamine allocates a sheet's whole rectangle and a copy of each shared string a cell uses.

    It aborts the process if that fails, so both are measured first.
    """
    parts = archive.namelist()
    if "xl/workbook.xml" not in parts:
        raise InputError(f"This is a ZIP archive or a document, not an XLSX workbook. {SAVE_AS}")
    limits.check_unpacked(sum(part.file_size for part in archive.infolist()))
    lengths: list[int] = []
    for part in parts:
        if part.lower() == "xl/sharedstrings.xml":
            lengths = _string_lengths(archive.read(part))
    for part in parts:
        if "sheets/" in part and part.endswith(".xml"):
            _check_sheet(archive.read(part), lengths)


def _string_lengths(xml: bytes) -> list[int]:
    lengths, start = [], 0
    for match in _SHARED_END.finditer(xml):
        lengths.append(match.start() - start)
        start = match.end()
    return lengths


def _check_sheet(xml: bytes, string_lengths: list[int]) -> None:
    rows, letters = 0, set()
    for match in _FILLED_CELL.finditer(xml):
        letters.add(match[1])
        rows = max(rows, int(match[2]))
    limits.check_shape(rows - 1, max(map(_column_number, letters), default=0))
    limits.check_unpacked(sum(string_lengths[int(cell[1])] for cell in _SHARED_CELL.finditer(xml)))


def _column_number(letters: bytes) -> int:
    return sum((code - 64) * 26**place for place, code in enumerate(reversed(letters.upper())))


def _wordiest(book: CalamineWorkbook, sheets: list[str]) -> str:
    """The visible sheet with the most text: a cover or a summary often comes first."""
    hidden = {m.name for m in book.sheets_metadata if m.visible != SheetVisibleEnum.Visible}
    visible = [name for name in sheets if name not in hidden] or sheets

    def amount(name: str) -> float:
        sheet = book.get_sheet_by_name(name)
        sizes = [len("".join(row.cells)) for row in islice(_rows(sheet), 200) if row.cells]
        return sum(sizes) / max(len(sizes), 1) * sheet.height

    return visible[0] if len(visible) == 1 else max(visible, key=amount)


def _rows(sheet: CalamineSheet) -> Iterator[Row]:
    if sheet.start is None:
        return
    for number, values in enumerate(sheet.iter_rows(), 1):
        cells = [cell_text(value) for value in values]
        yield Row(number, number, cells if any(cells) else [])
