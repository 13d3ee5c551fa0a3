"""CSV and its dialects."""

from __future__ import annotations

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import TYPE_CHECKING

from dmsc_core.errors import InputError
from dmsc_core.intake import limits, names
from dmsc_core.intake.encoding import Text
from dmsc_core.intake.grid import read_grid
from dmsc_core.intake.header import Row
from dmsc_core.intake.options import ReadOptions
from dmsc_core.intake.table import Table

if TYPE_CHECKING:
    from _csv import Reader

_DELIMITERS = "\t,;|"
_ONE_COLUMN = "\x1f"
_NAMED_DELIMITERS = {
    "tab": "\t",
    "\\t": "\t",
    "comma": ",",
    "semicolon": ";",
    "pipe": "|",
    "none": "\x1f",
}
_SEP_LINE = re.compile(r'"?sep=(.)"?[,;\t]*[\r\n]', re.IGNORECASE)
_CODE_FENCE = re.compile(r"```\w*\s*")  # around a table copied from a chat
_SAMPLE_CHARS = 200_000
_SAMPLE_ROWS = 100


class _QuoteError(InputError):
    pass


@dataclass(frozen=True)
class _Dialect:
    delimiter: str
    padded: bool = False
    quotes: bool = True
    escape: str | None = None

    def parse(self, lines: Iterable[str], *, strict: bool = True) -> Reader:
        # The module's own limit would stop a long review before the check that names ours.
        csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_LINE_CHARS))
        return csv.reader(
            lines,
            delimiter=self.delimiter,
            skipinitialspace=self.padded,
            quoting=csv.QUOTE_MINIMAL if self.quotes else csv.QUOTE_NONE,
            escapechar=self.escape,
            strict=strict,
        )


def read_delimited(text: Text, name: str, options: ReadOptions) -> Table:
    sample = text.start(_SAMPLE_CHARS)
    declared = _SEP_LINE.match(sample)
    lines = re.findall(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+", sample)[bool(declared) :]
    if chosen := options.delimiter or (declared and declared[1]):
        delimiter = _parse_delimiter(chosen)
    else:
        delimiter = max((_ONE_COLUMN, *_DELIMITERS), key=lambda mark: _delimiter_score(lines, mark))
    dialect = _Dialect(delimiter, padded=_is_padded(lines, delimiter))
    file_format = {"\t": "tsv", _ONE_COLUMN: "text"}.get(delimiter, "csv")

    def read(dialect: _Dialect) -> Table:
        rows = _rows(text, dialect, skip=bool(declared))
        return read_grid(rows, name, file_format, options.header_row)

    notes: tuple[str, ...] = ()
    try:
        table = read(dialect)
    except _QuoteError as error:
        other = _fallback_dialect(text, dialect)
        if other is None:
            raise
        try:
            table = read(other)
        except InputError:
            raise error from None
        if not other.quotes:
            notes = (f"{str(error).partition('. ')[0]}, so all quotes were read as plain text.",)
    return replace(
        table,
        encoding=text.encoding,
        delimiter=None if delimiter == _ONE_COLUMN else delimiter,
        notes=text.notes + notes + table.notes,
    )


def _parse_delimiter(delimiter: str) -> str:
    delimiter = _NAMED_DELIMITERS.get(delimiter.lower(), delimiter)
    if len(delimiter) != 1 or delimiter in '"\r\n\\\0':
        raise InputError(
            f"'{delimiter}' cannot separate cells. Give --delimiter one character, tab or none."
        )
    return delimiter


def _first_rows(lines: list[str], dialect: _Dialect) -> list[list[str]]:
    rows: list[list[str]] = []
    try:
        filled = (row for row in dialect.parse(lines, strict=False) if any(map(str.strip, row)))
        rows.extend(islice(filled, _SAMPLE_ROWS))
    except csv.Error:
        pass  # the full read reports it, with its row
    return rows


def _delimiter_score(lines: list[str], delimiter: str) -> float:
    """Return how well a delimiter splits the first rows. It must beat reading one column."""
    # By hand: CleverCSV and DuckDB both split a file of one review a line at its commas.
    rows = _first_rows(lines, _Dialect(delimiter, padded=True))
    if delimiter == _ONE_COLUMN:
        named = bool(rows) and names.is_known(rows[0][0]) and not re.search(r"[\t,;|]", rows[0][0])
        return 1.4 if named else 0.5
    widths = Counter(len(row) for row in rows if len(row) > 1)
    if not widths:
        return 0.0
    width, count = widths.most_common(1)[0]
    share = count / len(rows)
    known = [sum(map(names.is_known, row)) for row in rows[:20] if len(row) > 1]
    opens_with_header = len(rows[0]) > 1 and known[0]
    if opens_with_header or (share > 0.5 and any(known[:1])) or max(known, default=0) > 1:
        return 1.5 + share + min(max(known), 5) / 10
    text = "".join(lines)
    if delimiter in ",;" and text.count(delimiter + " ") > 0.8 * text.count(delimiter):
        # Punctuation, unless every row has the same several cells.
        return 0.6 if share == 1 and width > 2 and len(rows) > 2 else 0.0
    return share + min(width, 20) / 200 + 0.1 * (delimiter != ",")


def _is_padded(lines: list[str], delimiter: str) -> bool:
    """Return whether a space follows every delimiter, as in `rating, text`."""
    rows = [row for row in _first_rows(lines, _Dialect(delimiter)) if len(row) > 1]
    if not rows or not all(cell.startswith(" ") for cell in rows[0][1:]):
        return False
    return all(row[1][:1] in ("", " ") for row in rows)


def _fallback_dialect(text: Text, dialect: _Dialect) -> _Dialect | None:
    if b'\\"' in text.data:
        return replace(dialect, escape="\\")
    if dialect.delimiter in ("\t", "|", _ONE_COLUMN):
        return replace(dialect, quotes=False)
    return None


def _rows(text: Text, dialect: _Dialect, *, skip: int) -> Iterator[Row]:
    reader = dialect.parse(islice(text.lines(), skip, None))
    number, line = skip + 1, skip + 1
    try:
        for cells in reader:
            if not (len(cells) == 1 and _CODE_FENCE.fullmatch(cells[0])):
                yield Row(number, line, cells)
            number, line = number + 1, reader.line_num + skip + 1
    except csv.Error as error:
        row = Row(number, line, [])
        if "field limit" in str(error):
            raise InputError(
                f"{row} has a cell over the limit of {limits.MAX_REVIEW_CHARS:,} characters for a "
                "review, or a quote that is never closed. Shorten the cell or close the quote."
            ) from error
        raise _QuoteError(
            f"{row} has an unclosed or stray quote. "
            'Close it, and write a quote inside a quoted cell twice ("").'
        ) from error
