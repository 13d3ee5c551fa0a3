"""Dates as people write them. The order of day and month is decided for a whole column."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence
from datetime import datetime, timedelta
from functools import cache, lru_cache

import numpy as np
import pandas as pd
from dateutil import parser

from dmsc_core.intake.cells import count_rows, distinct, is_missing
from dmsc_core.intake.names import fold
from dmsc_core.schema import Array

_LANGUAGES = ["en", "de", "es", "fr", "it", "nl", "pt", "pl", "cs", "ru", "tr"]
# These find a cell's date, and pandas reads it. dateutil's search finds one in "4 out of 5" too.
_DAY, _MONTH, _YEAR = r"[0-3]?\d", r"(0?\d|1[012])", r"[12]\d{3}"
_EITHER_ORDER = re.compile(r"(?<![\d./-])(\d\d?)([-/.]) ?(\d\d?)\2 ?'?((?!0)\d{4}|\d\d)(?![./]?\d)")
_IN_DIGITS = re.compile(
    rf"(?<!\d){_YEAR}[-/.年] ?{_MONTH}[-/.月] ?{_DAY}(?!\d)"
    rf"|^({_YEAR}[-/](?=\d\d){_MONTH}|{_MONTH}[-/]{_YEAR})$"
)
_NAME = r"[A-Z][a-z]+"
_IN_WORDS = re.compile(
    rf"(?<!\d)({_YEAR} {_NAME} {_DAY}|({_DAY} ?{_NAME} ?|{_NAME} {_DAY} )({_YEAR}|\d\d)"
    rf"|{_NAME} {_YEAR})(?!\d)"
)
_MONTH_AND_YEAR = re.compile(r"^(?=[^\W\d]+(-| ')\d\d$)")
_GAP = re.compile(r"([-/.,' 年月]|(?<=\d)(st|nd|rd|th|er)\b|\b(del?|(?<!out )of) )+")
_CLOCK = re.compile(
    r"(\d\d?):(\d\d)(?::(\d\d)(?:[.,]\d+)?)? ?(?:([ap])\.?m)?"
    r" ?(?:gmt|utc)?(?:([+-])(\d\d):?(\d\d)?)?"
)
_RELATIVE = re.compile(
    r"\b(ago|fa|atras|geleden|temu|назад|once|today|yesterday|just now)$"
    r"|^(edited )?(hace|il y a|vor|ha|pred) \w+ \w+$"
)
_EXCEL_EPOCH = datetime(1899, 12, 30)
_UNIX_EPOCH = datetime(1970, 1, 1)
_LONGEST = 100


def parse_date(cell: str, day_first: bool = True) -> datetime | None:
    """The date in a cell, in UTC if it has a zone; a month alone gives its first day."""
    if len(cell) > _LONGEST or not re.search(r"\d\d", cell):
        return None
    plain = " ".join(unicodedata.normalize("NFKC", cell).lower().split())
    clock = _CLOCK.search(plain)
    try:
        day = _parse_day(plain.replace(clock[0], " ").strip() if clock else plain, day_first)
        return day + _time_in_utc(clock) if day and clock else day
    except (ValueError, OverflowError):
        return None


@lru_cache(maxsize=1 << 14)
def _parse_day(plain: str, day_first: bool) -> datetime | None:
    if either := _EITHER_ORDER.search(plain):
        day, month, year = either.group(1, 3, 4) if day_first else either.group(3, 1, 4)
        if not 1 <= int(month) <= 12:  # pandas would swap them
            return None
        date = pd.Timestamp(f"{month}/{day}/{year}")
    elif found := _IN_DIGITS.search(plain) or _IN_WORDS.search(_in_english(plain)):
        date = pd.Timestamp(_GAP.sub(" ", found[0]))
    else:
        return None
    if str(date.year) not in plain:  # two digits, for which pandas' century moves with the clock
        date = date.replace(year=1969 + (date.year - 69) % 100)
    return date.to_pydatetime() if 1900 <= date.year < 2200 else None


def _time_in_utc(clock: re.Match[str]) -> timedelta:
    # By hand: pandas is slow on most ways to write a time, and takes GMT+0100 for -01:00.
    hour, minute, second, half, sign, hours, minutes = clock.groups("0")
    offset = int(f"{sign}1") * (60 * int(hours) + int(minutes))
    whole = int(hour) % 12 + 12 * (half == "p") if half != "0" else int(hour)
    return timedelta(hours=whole, minutes=int(minute) - offset, seconds=int(second))


def _in_english(plain: str) -> str:
    """With "Feb" for "febbraio", and single spaces for the gaps."""
    spaced = _GAP.sub(" ", _MONTH_AND_YEAR.sub("1 ", plain))
    return re.sub(r"[^\W\d]+", lambda word: _months().get(fold(word[0]), "?"), spaced)


@cache
def _months() -> dict[str, str]:
    """dateparser's names, without its parser, which takes milliseconds a cell."""
    from dateparser.languages.loader import default_loader

    months: dict[str, set[str]] = {}
    for locale in default_loader.get_locales(languages=_LANGUAGES):
        for english in parser.parserinfo.MONTHS:
            for name in map(fold, locale.info[english[-1].lower()]):
                for form in (name, name[:3], name[:4]):
                    months.setdefault(form, set()).add(english[0])
    # Not "jui", which is juin or juillet, nor the Czech ones that are in products' names.
    sure = {form: found.pop() for form, found in months.items() if len(found) == 1}
    return {form: month for form, month in sure.items() if form not in ("pro", "led", "list")}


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


def is_relative(cell: str) -> bool:
    """Such as "6 days ago", which gives no date without the day of the export."""
    return len(cell) < 40 and bool(_RELATIVE.search(fold(cell.strip())))


def date_unit(dates: Array | None) -> str:
    """`month` or `year` if nearly all the dates are the very start of one, and otherwise `day`."""
    known = np.array([]) if dates is None else dates[~np.isnat(dates)]
    for unit, code in (("year", "Y"), ("month", "M")):
        starts = known.astype(f"datetime64[{code}]")
        if len(np.unique(starts)) > (unit == "year") and (starts == known).mean() >= 0.9:
            return unit
    return "day"


def _parse_year(cell: str) -> datetime | None:
    return datetime(int(cell), 1, 1) if re.fullmatch(r"\s*(19|20)\d\d\s*", cell) else None


def _is_day_first(cells: Sequence[str]) -> bool | None:
    """None if the order matters and the cells show neither order, or both."""
    day_first = month_first = matters = False
    for cell in cells:
        if match := _EITHER_ORDER.search(cell[:_LONGEST]):
            first, second = int(match[1]), int(match[3])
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
    if not any(parsed):
        parsed = [_parse_year(cell) for cell in cells]
    dates = np.array(parsed, dtype="datetime64[s]")[codes]
    unread = np.isnat(dates) & ~np.array([is_missing(cell) for cell in cells], dtype=bool)[codes]
    warnings = []
    if unread.any():
        warnings.append(
            f"'{column.name}' is not a date in {count_rows(unread, column)}; read as no date. "
            "Write dates like 2024-03-31, or choose another column with --date."
        )
    return (None if np.isnat(dates).all() else dates), warnings
