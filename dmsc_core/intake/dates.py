"""Dates as people write them. The order of day and month is decided for each file."""

import re
import unicodedata
from collections import Counter
from datetime import datetime, timedelta
from functools import cache, lru_cache

import numpy as np
import pandas as pd
from dateutil import parser

from dmsc_core.intake.cells import as_text, count_rows, distinct, is_missing
from dmsc_core.intake.names import fold
from dmsc_core.intake.notes import Notes
from dmsc_core.schema import Array, Origins

_LANGUAGES = ["en", "de", "es", "fr", "it", "nl", "pt", "pl", "cs", "ru", "tr"]
# These find a cell's date, and pandas reads it. dateutil's search finds one in "4 out of 5" too.
_DAY, _MONTH, _YEAR = r"[0-3]?\d", r"(0?\d|1[012])", r"[12]\d{3}"
_EITHER_ORDER = re.compile(r"(?<![\d./-])(\d\d?)([-/.]) ?(\d\d?)\2 ?'?((?!0)\d{4}|\d\d)(?![./]?\d)")
_TWO_SHORT_NUMBERS = r"(?:^|[^\d./-])\d\d?[-/.] ?\d\d?[-/.]"  # a quick test for `_EITHER_ORDER`
_IN_DIGITS = re.compile(
    rf"(?<!\d){_YEAR}[-/.年] ?{_MONTH}[-/.月] ?{_DAY}(?!\d)"
    rf"|^({_YEAR}[-/](?=\d\d){_MONTH}|{_MONTH}[-/]{_YEAR})$"
)
_NAME = r"[A-Z][a-z]+"
_IN_WORDS = re.compile(
    rf"(?<!\d)({_YEAR} {_NAME} {_DAY}|({_DAY} ?{_NAME} ?|{_NAME} {_DAY} )({_YEAR}|\d\d)"
    rf"|{_NAME} {_YEAR})(?!\d)"
)
_WORD = re.compile(r"[^\W\d]+")
_MONTH_AND_YEAR = re.compile(r"^(?=[^\W\d]+(-| ')\d\d$)")
_GAP = re.compile(r"([-/.,' 年月]|(?<=\d)(st|nd|rd|th|er)\b|\b(del?|(?<!out )of) )+")
_CLOCK = re.compile(
    r"(\d\d?):(\d\d)(?::(\d\d)(?:[.,]\d+)?)? ?(?:([ap])\.?m)?"
    r" ?(?:gmt|utc)?(?:[+-]\d\d:?(?:\d\d)?)?"
)
_RELATIVE = re.compile(
    r"\b(ago|fa|atras|geleden|temu|lalu|назад|once|today|yesterday|just now)$"
    r"|^(edited )?(hace|il y a|vor|ha|pred) \w+ \w+$"
)
_EXCEL_EPOCH = datetime(1899, 12, 30)
_UNIX_EPOCH = datetime(1970, 1, 1)
_LONGEST = 100


def parse_date(cell: str, day_first: bool = True) -> datetime | None:
    """Return the date and time as written, whatever its zone. A month alone gives its first day."""
    if len(cell) > _LONGEST or not re.search(r"\d\d", cell):
        return None
    plain = " ".join(unicodedata.normalize("NFKC", cell).lower().split())
    clock = _CLOCK.search(plain)
    try:
        day = _parse_day(plain.replace(clock[0], " ").strip() if clock else plain, day_first)
        return day + _time_of_day(clock) if day and clock else day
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


def _time_of_day(clock: re.Match[str]) -> timedelta:
    # By hand, as pandas is slow on most ways to write a time.
    hour, minute, second, half = clock.groups("0")
    whole = int(hour) % 12 + 12 * (half == "p") if half != "0" else int(hour)
    return timedelta(hours=whole, minutes=int(minute), seconds=int(second))


def _in_english(plain: str) -> str:
    """Return the cell with "Feb" for "febbraio", and single spaces for the gaps."""
    spaced = _GAP.sub(" ", _MONTH_AND_YEAR.sub("1 ", plain))
    if not _IN_WORDS.search(_WORD.sub("May", spaced)):
        return ""  # no month would make it a date, so none are loaded
    return _WORD.sub(lambda word: _months().get(fold(word[0]), "?"), spaced)


@cache
def _months() -> dict[str, str]:
    """Return the months by name, from dateparser, whose own parser is too slow to use."""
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
    """Read 20240305, Unix seconds or milliseconds, or a spreadsheet's day number."""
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
    """Whether a cell is like "6 days ago", which gives no date without the day of the export."""
    return len(cell) < 40 and bool(_RELATIVE.search(fold(cell.strip())))


def date_unit(dates: Array | None) -> str:
    """Return `month` or `year` if nearly all the dates are the very start of one, or else `day`."""
    known = np.array([]) if dates is None else dates[~np.isnat(dates)]
    for unit, code in (("year", "Y"), ("month", "M")):
        starts = known.astype(f"datetime64[{code}]")
        if len(np.unique(starts)) > (unit == "year") and (starts == known).mean() >= 0.9:
            return unit
    return "day"


def _parse_year(cell: str) -> datetime | None:
    return datetime(int(cell), 1, 1) if re.fullmatch(r"\s*(19|20)\d\d\s*", cell) else None


def _count_orders(column: pd.Series) -> Counter[bool | None]:
    """Count the distinct dates that must have the day first, or the month, or may have either."""
    orders: Counter[bool | None] = Counter()
    cells = as_text(column)
    for cell in cells[cells.str.contains(_TWO_SHORT_NUMBERS)].unique():
        if match := _EITHER_ORDER.search(cell[:_LONGEST]):
            first, second = int(match[1]), int(match[3])
            if first != second and 1 <= min(first, second) <= 12 and max(first, second) <= 31:
                orders[None if max(first, second) <= 12 else first > second] += 1
    return orders


def shown_order(column: pd.Series) -> bool | None:
    """Return whether the day comes first, if the dates show it, with at most a few odd ones."""
    orders = _count_orders(column)
    fewer, more = sorted((orders[True], orders[False]))
    return orders[True] == more if fewer < more and fewer <= max(1, more / 10) else None


def is_mixed(column: pd.Series) -> bool:
    """Whether both orders are common in a column."""
    orders = _count_orders(column)
    return bool(orders[True] and orders[False]) and shown_order(column) is None


def is_ambiguous(column: pd.Series) -> bool:
    """Whether the column has dates like 03/04/2024, and does not show their order."""
    return bool(_count_orders(column)[None]) and shown_order(column) is None


def example(column: pd.Series) -> str:
    """Return a date that can be read in either order."""
    cells = (cell for cell in distinct(column)[1] if _EITHER_ORDER.search(cell[:_LONGEST]))
    return next((cell[:40] for cell in cells if parse_date(cell) and parse_date(cell, False)), "")


def parse_dates(column: pd.Series, day_first: bool | None) -> Array:
    """Return a column's dates. Without an order, those that could be read either way are NaT."""
    codes, cells = distinct(column)
    mixed = is_mixed(column)
    if not _count_orders(column):
        day_first = True  # either order gives the same dates

    def parse(cell: str) -> datetime | None:
        if day_first is not None:
            return parse_date(cell, day_first) or (
                parse_date(cell, not day_first) if mixed else None
            )
        if not _EITHER_ORDER.search(cell[:_LONGEST]):
            return parse_date(cell)
        readings = {parse_date(cell, True), parse_date(cell, False)} - {None}
        return readings.pop() if len(readings) == 1 else None

    parsed = [parse(cell) or parse_number_date(cell) for cell in cells]
    if not any(parsed):
        parsed = [_parse_year(cell) for cell in cells]
    return np.array(parsed, dtype="datetime64[s]")[codes]


def read_dates(
    column: pd.Series, origins: Origins, day_first: bool | None, notes: Notes
) -> tuple[Array | None, bool | None]:
    """Return a column's dates, or None if it has none, and its first file's order.

    Each upload is read in its own order. One that has none follows `day_first`, or else the first
    upload that has one.
    """
    parts = [(upload, rows, column.iloc[rows]) for upload, rows in origins.parts(str(column.name))]
    if day_first is None:
        own = (shown_order(cells) if u.day_first is None else u.day_first for u, _, cells in parts)
        day_first = next((order for order in own if order is not None), None)
    orders_differ = len({day_first, *(upload.day_first for upload, *_ in parts)} - {None}) > 1
    dates = np.full(len(column), np.datetime64("NaT"), dtype="datetime64[s]")
    for upload, rows, cells in parts:
        order = day_first if upload.day_first is None else upload.day_first
        dates[rows], found = parse_dates(cells, order), Notes()
        if order is None and is_ambiguous(cells):
            found.assume(
                f"'{column.name}' has dates such as {example(cells)}, which could have the day or "
                "the month first, so they were not read.",
                "Use --day-first or --month-first.",
            )
        else:
            _warn_of_unread(cells, dates[rows], found)
            if orders_differ and upload.name and upload.day_first is None and is_ambiguous(cells):
                first = "day" if order else "month"
                found.assume(f"'{column.name}' is taken to have the {first} first.")
        notes.extend(found, upload.name)
    return (None if np.isnat(dates).all() else dates), day_first


def _warn_of_unread(column: pd.Series, dates: Array, notes: Notes) -> None:
    codes, cells = distinct(column)
    unread = np.isnat(dates) & ~np.array([is_missing(cell) for cell in cells], dtype=bool)[codes]
    if unread.any():
        notes.warn(
            f"'{column.name}' is not a date in {count_rows(unread, column)}; read as no date. "
            "Write dates like 2024-03-31, or choose another column with --date."
        )
