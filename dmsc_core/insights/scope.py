"""Which reviews a summary is of, how they are split, and which two sets of them it compares."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date

import numpy as np
import pandas as pd

from dmsc_core.errors import InputError
from dmsc_core.insights import groups
from dmsc_core.insights.groups import remembered
from dmsc_core.results import style
from dmsc_core.schema import LANGUAGE, Mask, Reviews
from dmsc_core.text import containing

WINDOWS = {"day": (7,), "week": (4, 2), "month": (12, 6, 3), "quarter": (4, 2), "year": (1, 2)}
"""How many periods to set against as many before, in order of preference."""
ENOUGH_A_SIDE = 30


@dataclass(frozen=True)
class Days:
    """From `first` to `last`, both included."""

    first: date
    last: date

    @classmethod
    def of(cls, first: pd.Period, last: pd.Period) -> Days:
        return cls(first.start_time.date(), last.end_time.date())

    def periods(self, size: str) -> tuple[pd.Period, pd.Period]:
        return pd.Period(self.first, groups.SIZES[size]), pd.Period(self.last, groups.SIZES[size])

    def rows(self, reviews: Reviews) -> Mask:
        if reviews.dates is None:
            raise InputError(
                "Periods need dates, and no date column was found. Name it with --date."
            )
        after = np.datetime64(self.last) + np.timedelta64(1, "D")
        return np.asarray((reviews.dates >= np.datetime64(self.first)) & (reviews.dates < after))

    def __str__(self) -> str:
        """In the largest whole periods: "2024", "Q2 2024", "Mar to May 2024", "1 to 4 Jun 2024"."""
        for size in ("year", "quarter", "month", "day"):
            ends = self.periods(size)
            if Days.of(*ends) == self and (size != "quarter" or ends[0] == ends[1]):
                break
        first, last = (groups.period_name(end, size).split() for end in ends)
        shared = 0
        while shared < len(first) and first[-1 - shared] == last[-1 - shared]:
            shared += 1
        own = first[: len(first) - shared]
        return " ".join([*own, "to", *last] if own else last)


@remembered
def _containing(reviews: Reviews, words: str) -> Mask:
    return containing(reviews.texts, words)


@dataclass(frozen=True)
class Filter:
    """A review passes if it meets every part that is given. `segments` holds groups by column."""

    words: str = ""
    segments: Mapping[str, Sequence[str]] = field(default_factory=dict)
    days: Days | None = None
    overall: tuple[float, float] | None = None

    def rows(self, reviews: Reviews) -> Mask:
        passing = np.ones(len(reviews), dtype=bool)
        if self.words:
            passing &= _containing(reviews, self.words)
        for column, names in self.segments.items():
            passing &= groups.segment(reviews, column).isin(names)
        if self.days:
            passing &= self.days.rows(reviews)
        if self.overall and reviews.overall:
            values = reviews.overall.values
            passing &= (values >= self.overall[0]) & (values <= self.overall[1])
        return passing

    def __str__(self) -> str:
        parts = [f"containing “{self.words}”"] if self.words else []
        parts += [f"{style.title(c)}: {', '.join(names)}" for c, names in self.segments.items()]
        parts += [str(self.days)] if self.days else []
        parts += ["overall rating {:g} to {:g}".format(*self.overall)] if self.overall else []
        return "; ".join(parts)


@dataclass(frozen=True)
class Scope:
    """What is left as None is suited to the reviews.

    Attributes:
        size: The period of the trends: a key of `groups.SIZES`.
        segment: The column whose groups are set side by side.
        periods: The earlier and the later one. They take the place of the filter's days.
        pair: Two groups of `segment`: one, and the one that it is set against.
        first_added: In place of `periods`, compare the rows from this one on with those before.
    """

    filter: Filter = field(default_factory=Filter)
    size: str | None = None
    segment: str | None = None
    periods: tuple[Days, Days] | None = None
    pair: tuple[str, str] | None = None
    first_added: int | None = None


def span(reviews: Reviews, rows: Mask) -> Days | None:
    """From the first of these reviews to the last, in whole months if that is all the dates say."""
    days = pd.DatetimeIndex([] if reviews.dates is None else reviews.dates[rows]).dropna()
    if not len(days):
        return None
    return Days.of(*Days(days.min(), days.max()).periods(groups.sizes_of(reviews)[0]))


def recent_periods(reviews: Reviews, chosen: Filter, size: str) -> tuple[Days, Days] | None:
    """The latest few periods, after as many before them. Failing that, two halves.

    A filter of whole periods is itself the later side, if enough reviews come before it.
    """
    undated, rows = replace(chosen, days=None).rows(reviews), chosen.rows(reviews)
    found = groups.by_period(reviews, size, rows)
    if found.periods is None or not len(found.periods):
        return None

    def sides(last: pd.Period, count: int) -> tuple[Days, Days]:
        return Days.of(last - 2 * count + 1, last - count), Days.of(last - count + 1, last)

    def full(pair: Iterable[Days], among: Mask) -> bool:
        return all((days.rows(reviews) & among).sum() >= ENOUGH_A_SIDE for days in pair)

    if chosen.days:
        first, last = chosen.days.periods(size)
        pair = sides(last, (last - first).n + 1)
        if np.array_equal(pair[1].rows(reviews) & undated, rows) and full(pair, undated):
            return pair
    first, last = found.periods[0], found.periods[-1]
    if first == last:
        return None
    counts = (count for count in WINDOWS[size] if last - 2 * count + 1 >= first)
    pairs = (pair for pair in (sides(last, count) for count in counts) if full(pair, rows))
    before = found.count().cumsum()
    middle = int(np.abs(before[:-1] - before[-1] / 2).argmin())
    halves = Days.of(first, found.periods[middle]), Days.of(found.periods[middle + 1], last)
    earlier, later = next(pairs, halves)
    if chosen.days:
        earlier = replace(earlier, first=max(earlier.first, chosen.days.first))
        later = replace(later, last=min(later.last, chosen.days.last))
    return earlier, later


def _days(typed: str) -> Days:
    ends = [end.strip() for end in typed.split("..")]
    try:
        if len(ends) > 2 or not all(re.fullmatch(r"\d{4}(-?[Qq]\d|(-\d\d){0,2})", e) for e in ends):
            raise ValueError
        days = Days.of(pd.Period(ends[0]), pd.Period(ends[-1]))
    except ValueError:
        raise InputError(
            f"'{typed}' is not a period. Write 2024, 2024-Q2, 2024-03 or 2024-03-31, "
            "or two of those with .. between."
        ) from None
    if days.first > days.last:
        raise InputError(f"The period '{typed}' ends before it starts. Swap its two ends.")
    return days


def _column(reviews: Reviews, name: str) -> str:
    known = list(dict.fromkeys([*reviews.table.columns, LANGUAGE]))
    if name not in known:
        raise InputError(f"There is no column '{name}'. The columns are {', '.join(known)}.")
    return name


def _group(reviews: Reviews, typed: str) -> tuple[str, str]:
    column, equals, name = (part.strip() for part in typed.partition("="))
    if not equals:
        raise InputError(f"Write a group as COLUMN=VALUE, such as cabin=Economy, not '{typed}'.")
    names = groups.segment(reviews, _column(reviews, column)).categories.tolist()
    if column == LANGUAGE and name in reviews.languages and name not in names:
        name = groups.language_name(name)
    if name not in names:
        raise InputError(f"No review has '{name}' in '{column}'. It has {', '.join(names[:12])}.")
    return column, name


def parse_scope(
    reviews: Reviews,
    *,
    by: Sequence[str] = (),
    period: str | None = None,
    where: Sequence[str] = (),
    search: str = "",
    compare: Sequence[str] = (),
) -> Scope:
    """From the words of the command line and the Python API."""
    segments: dict[str, list[str]] = {}
    for column, name in (_group(reviews, typed) for typed in where):
        segments.setdefault(column, []).append(name)
    scope = Scope(Filter(search.strip(), segments, _days(period) if period else None))
    if not scope.filter.rows(reviews).any() and len(reviews):
        raise InputError(f"No review passes the filters ({scope.filter}). Widen them.")
    for name in by:
        if name in groups.SIZES and (reviews.dates is not None or name not in reviews.table):
            if name not in groups.sizes_of(reviews):
                raise InputError(
                    f"No date column tells one {name} from the next. "
                    "Choose a longer period, or name the column with --date."
                )
            scope = replace(scope, size=name)
        else:
            scope = replace(scope, segment=_column(reviews, name))
    if len(by) > bool(scope.size) + bool(scope.segment):
        raise InputError("Split by one period and one column at most, such as year and cabin.")
    return _comparing(reviews, scope, compare) if compare else scope


def _comparing(reviews: Reviews, scope: Scope, typed: Sequence[str]) -> Scope:
    if len(typed) == 2 and not any("=" in side for side in typed):
        earlier, later = sorted(map(_days, typed), key=lambda days: days.first)
        if earlier.last >= later.first:
            raise InputError(f"{earlier} and {later} overlap. Compare two separate periods.")
        for days in (earlier, later):
            if not replace(scope.filter, days=days).rows(reviews).any():
                raise InputError(f"There is no review from {days} to compare. Choose another.")
        return replace(scope, periods=(earlier, later))
    columns, names = zip(*(_group(reviews, side) for side in typed), strict=True)
    if len(typed) != 2 or len({*columns, scope.segment or columns[0]}) > 1 or names[0] == names[1]:
        raise InputError(
            "Compare two periods, such as 2023 and 2024, or two groups of the one column that the "
            "reviews are split by, such as cabin=Economy and cabin=Business."
        )
    return replace(scope, segment=columns[0], pair=(names[0], names[1]))
