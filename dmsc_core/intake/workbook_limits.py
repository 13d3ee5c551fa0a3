"""Checks on a workbook before it is parsed.

Calamine allocates a sheet's whole rectangle, and a copy of each text for each cell that uses it.
If that fails it aborts the process, so a small file that would unfold too far is refused first.
"""

import io
import re
import zipfile
from itertools import pairwise

from xlrd.compdoc import CompDoc

from dmsc_core.intake import limits

_FILLED_CELL = re.compile(rb"""<(?:\w+:)?c\s[^<>]*?\br=["']([A-Za-z]+)(\d+)["'][^<>]*(?<!/)>""")
_SHARED_CELL = re.compile(rb"""\bt=["']s["'][^<>]*>\s*<(?:\w+:)?v>(\d+)""")
_SHARED_END = re.compile(rb"</(?:\w+:)?si>|<(?:\w+:)?si/>")

_MOST_SHORT_SECTORS = 64  # a short stream has under 4,096 bytes, in sectors of 64

_ODS_TAG = re.compile(rb"<table:(?:covered-)?(table|table-row|table-cell)(?=[\s/>])([^<>]*)>|\Z")
_ODS_REPEAT = re.compile(rb"""-repeated\s*=\s*["']\+?(\d+)""")
_ODS_SPACES = re.compile(rb"""text:c\s*=\s*["']\+?(\d+)""")


def check_xls(data: bytes) -> None:
    """Raise `ValueError` if a chain of short sectors loops, as xlrd would follow it for ever."""
    document = CompDoc(data, logfile=io.StringIO())
    short = (one for one in document.dirlist[1:] if 0 < one.tot_size < document.min_size_std_stream)
    for stream in short:
        sector, steps = stream.first_SID, 0
        while 0 <= sector < len(document.SSAT):
            sector, steps = document.SSAT[sector], steps + 1
            if steps > min(len(document.SSAT), _MOST_SHORT_SECTORS):
                raise ValueError("its sectors form a loop")


def check_xlsx(archive: zipfile.ZipFile) -> None:
    lengths: list[int] = []
    for part in archive.namelist():
        if part.lower() == "xl/sharedstrings.xml":
            lengths = _string_lengths(archive.read(part))
    for part in archive.namelist():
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


def check_ods(archive: zipfile.ZipFile) -> None:
    """Check all the sheets as one table, since all are loaded at once.

    ODS writes equal rows, cells and spaces once, with a count. Blank ones at an end cost nothing.
    """
    xml = archive.read("content.xml")
    height = width = size = 0  # up to the last filled cell
    row = column = row_repeat = 0
    for tag, following in pairwise(_ODS_TAG.finditer(xml)):
        count = _ODS_REPEAT.search(tag[2])
        repeat = int(count[1]) if count else 1
        if tag[1] == b"table":
            row = height
        elif tag[1] == b"table-row":
            row, column, row_repeat = row + repeat, 0, repeat
        else:
            column += repeat
            if b"value" in tag[2] or b"formula" in tag[2]:
                height, width = row, max(width, column)
                spaces = sum(map(int, _ODS_SPACES.findall(xml, tag.end(), following.start())))
                size += row_repeat * repeat * (following.start() - tag.start() + spaces)
    limits.check_shape(height - 1, width)
    limits.check_unpacked(size)
