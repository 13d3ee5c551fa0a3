"""Spreadsheet files: XLSX, ODS and the older XLS."""

import io
import zipfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from datetime import time
from functools import partial
from itertools import islice
from typing import NamedTuple

import xlrd
from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from dmsc_core.errors import InputError
from dmsc_core.intake import limits, workbook_limits
from dmsc_core.intake.archive import is_zip
from dmsc_core.intake.cells import cell_text, quoted
from dmsc_core.intake.grid import read_grid
from dmsc_core.intake.header import Row
from dmsc_core.intake.options import ReadOptions
from dmsc_core.intake.source import SAVE_AS
from dmsc_core.intake.table import Table

_OLD_OFFICE = b"\xd0\xcf\x11\xe0"
_ODS = b"application/vnd.oasis.opendocument.spreadsheet"
_SAMPLE_ROWS = 200

Cells = tuple[int, Iterable[Iterable[object]]]
"""How many rows a sheet has, and their values."""


class _Sheet(NamedTuple):
    name: str
    visible: bool
    load: Callable[[], Cells]


def is_workbook(data: bytes) -> bool:
    """Return whether the file is in one of the two containers that spreadsheets use."""
    return is_zip(data) or data.startswith(_OLD_OFFICE)


def read_workbook(data: bytes, name: str, options: ReadOptions) -> Table:
    try:
        file_format = _checked_zip_format(data) if is_zip(data) else "xls"
        sheets = _xls_sheets(data) if file_format == "xls" else _calamine_sheets(data)
        chosen = _choose_sheet(sheets, options.sheet)
        table = read_grid(_rows(chosen.load()[1]), name, file_format, options.header_row)
    except (InputError, MemoryError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # a panic in calamine is not an Exception
        raise InputError(
            f"The workbook is damaged or cut short ({error}). Save it again as XLSX or CSV."
        ) from error
    names, notes = tuple(sheet.name for sheet in sheets), table.notes
    if len(sheets) > 1 and not options.sheet:
        choice = f"Read the sheet '{chosen.name}' of {quoted(names)}. For another, use --sheet."
        notes = (choice, *notes)
    return replace(table, sheets=names, sheet=chosen.name, notes=notes)


def _checked_zip_format(data: bytes) -> str:
    """Return "xlsx" or "ods", once the workbook is known to be within the limits."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        limits.check_unpacked(sum(part.file_size for part in archive.infolist()))
        if "xl/workbook.xml" in archive.namelist():
            workbook_limits.check_xlsx(archive)
            return "xlsx"
        if "mimetype" in archive.namelist() and archive.read("mimetype").startswith(_ODS):
            workbook_limits.check_ods(archive)
            return "ods"
    raise InputError(f"This is a document or a nested archive, not a table. {SAVE_AS}")


def _calamine_sheets(data: bytes) -> list[_Sheet]:
    book = CalamineWorkbook.from_filelike(io.BytesIO(data))

    def load(name: str) -> Cells:
        sheet = book.get_sheet_by_name(name)
        return sheet.height, () if sheet.start is None else sheet.iter_rows()

    return [
        _Sheet(meta.name, meta.visible == SheetVisibleEnum.Visible, partial(load, meta.name))
        for meta in book.sheets_metadata
        if meta.typ == SheetTypeEnum.WorkSheet
    ]


def _xls_sheets(data: bytes) -> list[_Sheet]:
    """Open an XLS file with xlrd, which neither fills a sheet's rectangle nor copies its texts."""
    workbook_limits.check_xls(data)
    try:
        book = xlrd.open_workbook(file_contents=data, ragged_rows=True, logfile=io.StringIO())
    except xlrd.XLRDError as error:
        raise InputError(
            f"This Office file has a password, is damaged, or is not a workbook. {SAVE_AS}"
        ) from error

    def value(cell: xlrd.sheet.Cell) -> object:
        if cell.ctype == xlrd.XL_CELL_DATE:
            moment = xlrd.xldate_as_datetime(cell.value, book.datemode)
            return moment.date() if moment.time() == time() else moment
        if cell.ctype == xlrd.XL_CELL_BOOLEAN:
            return bool(cell.value)
        return "" if cell.ctype == xlrd.XL_CELL_ERROR else cell.value

    def load(sheet: xlrd.sheet.Sheet) -> Cells:
        limits.check_shape(sheet.nrows - 1, sheet.ncols)
        cells = (cell for row in range(sheet.nrows) for cell in sheet.row_values(row))
        limits.check_unpacked(sum(len(cell) for cell in cells if isinstance(cell, str)))
        rows = ([*map(value, row), *[""] * (sheet.ncols - len(row))] for row in sheet.get_rows())
        return sheet.nrows, rows

    return [_Sheet(one.name, not one.visibility, partial(load, one)) for one in book.sheets()]


def _choose_sheet(sheets: list[_Sheet], wanted: str | None) -> _Sheet:
    """Return the wanted sheet, or the visible one with the most text: a cover often comes first."""
    if wanted:
        names = [sheet.name for sheet in sheets]
        if wanted not in names:
            raise InputError(f"There is no sheet '{wanted}'. Give --sheet one of {quoted(names)}.")
        return sheets[names.index(wanted)]
    visible = [sheet for sheet in sheets if sheet.visible] or sheets
    return visible[0] if len(visible) == 1 else max(visible, key=_estimated_characters)


def _estimated_characters(sheet: _Sheet) -> float:
    height, values = sheet.load()
    sizes = [len("".join(row.cells)) for row in islice(_rows(values), _SAMPLE_ROWS) if row.cells]
    return sum(sizes) / max(len(sizes), 1) * height


def _rows(values: Iterable[Iterable[object]]) -> Iterator[Row]:
    for number, row in enumerate(values, 1):
        cells = [cell_text(value) for value in row]
        yield Row(number, number, cells if any(cells) else [])
