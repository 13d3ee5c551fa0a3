"""Which of a grid's first rows name its columns."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from dmsc_core.errors import InputError
from dmsc_core.intake import names
from dmsc_core.intake.cells import is_missing
from dmsc_core.intake.dates import is_date
from dmsc_core.intake.ratings import parse_rating

_MAX_TITLE_ROWS = 20
_UNIT = re.compile(r"[(\[][^()\[\]]{1,12}[)\]]|[-–]+")
_NUMBERED_NAME = re.compile(r"(rating|score|stars?)[ _]?\d+", re.IGNORECASE)
_SURVEY_LABELS = frozenset({"Response", "Open-Ended Response"})


@dataclass(frozen=True)
class Row:
    """A row of cells, with its `number` in a spreadsheet and its first `line` in an editor."""

    number: int
    line: int
    cells: list[str]

    @property
    def filled(self) -> int:
        return sum(bool(cell.strip()) for cell in self.cells)

    def __str__(self) -> str:
        return f"Row {self.number}" + (f" (line {self.line})" if self.line != self.number else "")


@dataclass(frozen=True)
class Header:
    """A table's column names. `row` is 0 if none were written; `body` indexes the first data."""

    names: list[str]
    row: int
    body: int
    notes: list[str]
    questions: Sequence[str] = ()


def find_header(head: Sequence[Row], chosen: int | None) -> Header:
    """Read the header off a grid's first non-empty rows."""
    if chosen:
        start = next((index for index, row in enumerate(head) if row.number == chosen), None)
        if start is None:
            raise InputError(f"Row {chosen} is empty or absent. Give --header-row another row.")
    else:
        start = 0 if chosen == 0 else _count_title_rows(head)
    notes = []
    if start:
        title = " ".join(head[0].cells).strip()[:60]
        notes.append(
            f"Skipped {start} title row{'s' * (start > 1)} above the table ('{title}'). "
            "To choose the header, use --header-row."
        )
    row, below = head[start], head[start + 1 :]
    if chosen == 0 or not (chosen or _is_header(row, below)):
        if chosen is None:
            notes.append(
                f"{row} looks like a review, so the columns are named column_1 and so on. "
                f"If it is the header, use --header-row {row.number}."
            )
        return Header([f"column_{n + 1}" for n in range(len(row.cells))], 0, start, notes)

    extra = below[: _count_survey_rows(below)]
    written = row.cells
    if extra:
        numbers = " and ".join(str(row.number) for row in extra)
        notes.append(f"Skipped an extra header, row{'s' * (len(extra) > 1)} {numbers}.")
        if len(extra[0].cells) == len(written):
            written = _with_labels(written, extra[0].cells)
    questions = extra[0].cells if extra else ()
    return Header(list(written), row.number, start + 1 + len(extra), notes, questions)


def _with_labels(written: list[str], labels: list[str]) -> list[str]:
    """Return the names, with each part of a survey's matrix question named by its label."""
    spans = [not name and bool(label) for name, label in zip(written, labels, strict=True)]
    return [
        label if not name or (opens and label and label not in _SURVEY_LABELS) else name
        for name, label, opens in zip(written, labels, [*spans[1:], False], strict=True)
    ]


def is_total(row: Row) -> bool:
    """Return whether a last row sums the others."""
    label, *others = [cell.strip() for cell in row.cells if cell.strip()] or [""]
    is_label = label.lower().rstrip(":") in ("total", "totals", "grand total", "sum")
    return is_label and bool(others) and not any(map(str.isalpha, "".join(others)))


def _is_value(cell: str) -> bool:
    cell = cell.strip()
    if _NUMBERED_NAME.fullmatch(cell):
        return False
    return cell.isdigit() or parse_rating(cell) is not None or (len(cell) < 40 and is_date(cell))


def _count_known_names(row: Row) -> int:
    """Return how many cells are familiar names, or 0 for a row like "Date:, 2024-03-05"."""
    known = sum(names.is_known(cell) and not _is_value(cell) for cell in row.cells)
    values = sum(_is_value(cell) and cell.strip().lower() != "no" for cell in row.cells)
    return known if 2 * values < row.filled and not row.cells[0].endswith(":") else 0


def _count_title_rows(head: Sequence[Row]) -> int:
    width = Counter(len(row.cells) for row in reversed(head)).most_common(1)[0][0]
    if width == 1:
        # In one column, a title shows only by the familiar name that follows it.
        return next((n for n, row in enumerate(head[:-1][:4]) if _count_known_names(row)), 0)
    top = head[:_MAX_TITLE_ROWS]
    known = [_count_known_names(row) for row in top]
    best = max(range(len(top)), key=lambda n: (known[n] > 0 and top[n].filled > 1, known[n]))
    if known[best] and top[best].filled > 1:
        sparse = max(width / 2, min(known[best], 2))
        if all(row.filled <= sparse or len(row.cells) != width for row in top[:best]):
            return best
    for index, row in enumerate(top):
        if row.filled > 1 and len(row.cells) == width and not row.cells[0].endswith(":"):
            if index == 0 or _is_header(row, head[index + 1 :]):
                return index
            if 2 * row.filled > width:
                break
    # Without a header below it, a short first row may as well be a review with blank cells.
    return next((n for n, row in enumerate(top) if len(row.cells) > 1 or known[n]), 0)


def _columns(rows: Sequence[Row], width: int) -> list[list[str]]:
    whole = [row.cells for row in rows if len(row.cells) >= width]
    return [[cells[n] for cells in whole if not is_missing(cells[n])] for n in range(width)]


def _holds_values(cells: Sequence[str]) -> bool:
    return bool(cells) and fmean(map(_is_value, cells[:20])) >= 0.8


def _is_header(row: Row, below: Sequence[Row]) -> bool:
    if _count_known_names(row) or row.cells == [str(n) for n in range(len(row.cells))]:
        return True
    if len(row.cells) == 1:
        name = row.cells[0].strip()
        found = names.words(name)
        return name.endswith("?") or "_" in name or (len(found) <= 2 and bool(found & names.BODY))
    pairs = [
        (name.strip(), cells)
        for name, cells in zip(row.cells, _columns(below, len(row.cells)), strict=True)
        if not is_missing(name)
    ]
    if any(name.endswith("?") for name, _ in pairs) and not any(_is_value(n) for n, _ in pairs):
        return not any(name in cells for name, cells in pairs)
    if above_values := [_is_value(name) for name, cells in pairs if _holds_values(cells)]:
        return fmean(above_values) < 0.5
    if any(name in cells or _is_value(name) for name, cells in pairs):
        return False
    return all(len(name.split()) <= 3 or name.endswith("?") for name, _ in pairs)


def _count_survey_rows(below: Sequence[Row]) -> int:
    """Return how many extra header rows follow, as Qualtrics and SurveyMonkey write them."""
    for count, row in enumerate(below[:2], 1):
        if any(cell.startswith('{"ImportId"') for cell in row.cells):
            return count
    if len(below) < 2:
        return 0
    cells = below[0].cells
    labels = [
        cell
        for cell, column in zip(cells, _columns(below[1:], len(cells)), strict=True)
        if _holds_values(column)
    ]
    if any(_is_value(label) for label in labels):
        return 0
    units = [bool(_UNIT.fullmatch(cell.strip())) for cell in cells if cell.strip()]
    if _SURVEY_LABELS.intersection(cells) or (labels and units and all(units)):
        return 1
    worded = sum(not is_missing(label) for label in labels)
    asks = any(label.strip().endswith("?") or names.is_known(label) for label in labels)
    return int(worded >= 3 or (worded > 0 and asks))
