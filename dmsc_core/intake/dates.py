"""Dates as people write them. The order of day and month is decided for a whole column."""

from __future__ import annotations

import re
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta, timezone

import numpy as np
import pandas as pd

from dmsc_core.intake.cells import count_rows, distinct, is_missing
from dmsc_core.schema import Array

# English, Italian, French, German, Spanish, Portuguese and Dutch.
_MONTH_NAMES = (
    "january gennaio janvier januar enero janeiro januari",
    "february febbraio février februar febrero fevereiro februari",
    "march marzo mars märz mrz março maart",
    "april aprile avril abril",
    "may maggio mai mayo maio mei",
    "june giugno juin juni junio junho",
    "july luglio juillet juli julio julho",
    "august agosto août augustus",
    "september settembre septembre septiembre setembro",
    "october ottobre octobre oktober octubre outubro",
    "november novembre noviembre novembro",
    "december dicembre décembre dezember diciembre dezembro",
)
_MONTHS = {
    form: number
    for number, spellings in enumerate(_MONTH_NAMES, 1)
    for name in spellings.split()
    for form in (name, name[:3], name[:4])
    if form != "jui"
}
_MONTH = rf"(?<![^\W\d])(?P<month>{'|'.join(sorted(_MONTHS, key=len, reverse=True))})(?![^\W\d])"
_DAY = r"(?<!\d)(?P<day>\d{1,2})(?:st|nd|rd|th|er)?"
_YEAR = r"'?(?P<year>\d{4}|\d{2})(?!\d)"
_GAP = r"(?:[-/., ]+(?:(?:of|de) )?)"
_EITHER_ORDER = re.compile(
    rf"(?<![\d./-])(?P<day>\d{{1,2}})([-/.]) ?(?P<month>\d{{1,2}})\2 ?{_YEAR}(?![./]\d)"
)
_FIXED_ORDER = tuple(
    re.compile(pattern)
    for pattern in (
        r"(?<!\d)(?P<year>\d{4})[-/.年] ?(?P<month>\d{1,2})[-/.月] ?(?P<day>\d{1,2})(?!\d)",
        rf"(?<!\d)(?P<year>\d{{4}}){_GAP}{_MONTH}{_GAP}{_DAY}(?!\d)",
        rf"{_DAY}{_GAP}?{_MONTH}{_GAP}?{_YEAR}",
        rf"{_MONTH}{_GAP}{_DAY}{_GAP}{_YEAR}",
        rf"{_MONTH}{_GAP}(?P<year>\d{{4}})(?!\d)",
        rf"^{_MONTH}(?:-| ')(?P<year>\d{{2}})$",
        r"^(?P<year>\d{4})[-/](?P<month>\d{2})$",
        r"^(?P<month>\d{1,2})[-/](?P<year>\d{4})$",
    )
)
_TIME = re.compile(
    r"(?P<hour>\d{1,2}):(?P<minute>\d{2})(?::(?P<second>\d{2})(?:[.,]\d+)?)?\s?(?P<half>[ap]\.?m)?"
    r"\s?(?:gmt|utc)?(?:(?P<sign>[+-])(?P<hours>\d{2}):?(?P<minutes>\d{2})?)?"
)
_EXCEL_EPOCH = datetime(1899, 12, 30)
_UNIX_EPOCH = datetime(1970, 1, 1)
_LONGEST = 100


def parse_date(cell: str, day_first: bool = True) -> datetime | None:
    """The date in a cell, in UTC if it has a zone; a month alone gives its first day."""
    if len(cell) > _LONGEST:
        return None
    plain = " ".join(cell.lower().split())
    # "Tue Mar 05 10:00:00 +0000 2024" has its time inside its date.
    clock = _TIME.search(plain)
    plain = plain.replace(clock[0], " ").strip() if clock else plain
    try:
        if match := _EITHER_ORDER.search(plain):
            day, month = match.group("day", "month") if day_first else match.group("month", "day")
            return _moment(match["year"], month, day, clock)
        for pattern in _FIXED_ORDER:
            if match := pattern.search(plain):
                day = match.groupdict().get("day", "1")
                return _moment(match["year"], match["month"], day, clock)
    except (ValueError, OverflowError):
        pass
    return None


def _moment(year: str, month: str, day: str, clock: re.Match[str] | None) -> datetime:
    century = 0 if len(year) == 4 else 2000 if int(year) < 69 else 1900
    date = datetime(century + int(year), _MONTHS.get(month) or int(month), int(day))
    if not 1900 <= date.year < 2200:
        raise ValueError(year)
    if clock is None:
        return date
    hour = int(clock["hour"])
    if clock["half"]:
        hour = hour % 12 + 12 * clock["half"].startswith("p")
    offset = timedelta(hours=int(clock["hours"] or 0), minutes=int(clock["minutes"] or 0))
    zone = timezone(-offset if clock["sign"] == "-" else offset)
    date += timedelta(hours=hour, minutes=int(clock["minute"]), seconds=int(clock["second"] or 0))
    return date.replace(tzinfo=zone).astimezone(UTC).replace(tzinfo=None)


def parse_number_date(cell: str) -> datetime | None:
    """20240305, Unix seconds or milliseconds, or a spreadsheet's day number."""
    cell = cell.strip().removesuffix(".0")
    if re.fullmatch(r"(19|20)\d{6}", cell):
        return parse_date(f"{cell[:4]}-{cell[4:6]}-{cell[6:]}")
    if re.fullmatch(r"[3-5]\d{4}([.,]\d+)?", cell):
        return _EXCEL_EPOCH + timedelta(seconds=round(float(cell.replace(",", ".")) * 86_400))
    if re.fullmatch(r"([6-9]|[12]\d)\d{8}(\d{3}|\.\d+)?", cell):
        return _UNIX_EPOCH + timedelta(seconds=float(cell) / (1000 if float(cell) > 1e11 else 1))
    return None


def is_date(cell: str) -> bool:
    return bool(parse_date(cell) or parse_date(cell, day_first=False))


def _is_day_first(cells: Sequence[str]) -> bool | None:
    """None if the order matters and the cells show neither order, or both."""
    day_first = month_first = matters = False
    for cell in cells:
        if match := _EITHER_ORDER.search(cell[:_LONGEST]):
            first, second = int(match["day"]), int(match["month"])
            day_first |= second <= 12 < first <= 31
            month_first |= first <= 12 < second <= 31
            matters |= first != second and min(first, second) >= 1 and max(first, second) <= 12
    if day_first != month_first:
        return day_first
    return None if matters or day_first else True


def dates_are_ambiguous(frame: pd.DataFrame, column: str) -> bool:
    """Whether only the user can say if the column's day or month comes first."""
    return column in frame and _is_day_first(distinct(frame[column])[1]) is None


def read_dates(column: pd.Series, day_first: bool | None = None) -> tuple[Array | None, list[str]]:
    """A column's dates, or None if they cannot be read, and the warnings about them."""
    codes, cells = distinct(column)
    if day_first is None:
        day_first = _is_day_first(cells)
    if day_first is None:
        example = next(cell for cell in cells if _EITHER_ORDER.search(cell[:_LONGEST]))
        return None, [
            f"The dates in '{column.name}', such as '{example[:40]}', do not settle whether the "
            "day or the month comes first, so they were not read. Use --day-first or --month-first."
        ]
    parsed = [parse_date(cell, day_first) or parse_number_date(cell) for cell in cells]
    dates = np.array(parsed, dtype="datetime64[s]")[codes]
    unread = np.isnat(dates) & ~np.array([is_missing(cell) for cell in cells], dtype=bool)[codes]
    warnings = []
    if unread.any():
        warnings.append(
            f"'{column.name}' is not a date in {count_rows(unread, column)}; read as no date. "
            "Write dates like 2024-03-31, or choose another column with --date."
        )
    return (None if np.isnat(dates).all() else dates), warnings
