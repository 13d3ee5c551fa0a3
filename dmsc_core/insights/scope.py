"""Which reviews a summary is of, how they are split, and which two sets of them it compares."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date

import numpy as np
import pandas as pd

from dmsc_core.errors import InputError
from dmsc_core.insights import groups
from dmsc_core.insights.groups import cached_per_reviews
from dmsc_core.results import style
from dmsc_core.schema import Mask, Reviews
from dmsc_core.text import containing

WINDOWS = {"day": (7,), "week": (4, 2), "month": (12, 6, 3), "quarter": (4, 2), "year": (1, 2)}
"""How many periods to set against as many before, in order of preference."""
ENOUGH_A_SIDE = 30
PERIODS = "periods"


@dataclass(frozen=True)
class DateRange:
    """The days from `first` to `last`, both included."""

    first: date
    last: date

    @classmethod
    def of(cls, first: pd.Period, last: pd.Period) -> DateRange:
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
        """Names the range in the largest whole periods: "2024", "Q2 2024", "1–4 Jun 2024"."""
        for size in ("year", "quarter", "month", "day"):
            ends = self.periods(size)
            if DateRange.of(*ends) == self and (size != "quarter" or ends[0] == ends[1]):
                break
        first, last = (groups.period_name(end, size).split() for end in ends)
        shared = 0
        while shared < len(first) and first[-1 - shared] == last[-1 - shared]:
            shared += 1
        return "–".join(" ".join(end) for end in (first[: len(first) - shared], last) if end)


@cached_per_reviews
def _containing(reviews: Reviews, words: str) -> Mask:
    return containing(reviews.texts, words)


@dataclass(frozen=True)
class Filter:
    """The conditions that a review must all meet. A row that repeats a review never passes.

    `segments` holds the wanted groups of each column.
    """

    words: str = ""
    segments: Mapping[str, Sequence[str]] = field(default_factory=dict)
    days: DateRange | None = None
    overall: tuple[float, float] | None = None

    def rows(self, reviews: Reviews) -> Mask:
        passing = ~reviews.repeat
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
    """Which reviews to summarise and how to split them. What is None is chosen to suit them.

    Attributes:
        size: The period of the trends: a key of `groups.SIZES`.
        segment: The column whose groups are set side by side.
        periods: The earlier and the later one. They take the place of the filter's days.
        pair: Two groups of `segment`: one, and the one that it is set against.
        first_added: In place of `periods`, compare the rows from this one on with those before.
        first_new: Where the latest addition starts. A topic that came with it is marked as new.
        between: The change to tell first: `PERIODS`, or a version against the one before it.
        outcome: What problems are costed in, and changes told in: a key of `measures.TITLES`.
        ours: A column and the user's own group in it. The other groups are competitors.
    """

    filter: Filter = field(default_factory=Filter)
    size: str | None = None
    segment: str | None = None
    periods: tuple[DateRange, DateRange] | None = None
    pair: tuple[str, str] | None = None
    first_added: int | None = None
    first_new: int | None = None
    between: str | None = None
    outcome: str | None = None
    ours: tuple[str, str] | None = None

    @property
    def own_filter(self) -> Filter:
        """The filter, narrowed to our own reviews."""
        own = {self.ours[0]: [self.ours[1]]} if self.ours else {}
        return replace(self.filter, segments={**self.filter.segments, **own})


def span(reviews: Reviews, rows: Mask | slice = slice(None)) -> DateRange | None:
    """Returns the range of these reviews' dates, in whole months if they give no day."""
    days = pd.DatetimeIndex([] if reviews.dates is None else reviews.dates[rows]).dropna()
    if not len(days):
        return None
    return DateRange.of(*DateRange(days.min(), days.max()).periods(groups.sizes_of(reviews)[0]))


def recent_periods(
    reviews: Reviews, chosen: Filter, size: str
) -> tuple[DateRange, DateRange] | None:
    """Returns the latest few periods and as many before them or, failing that, two halves.

    A filter of whole periods is itself the later side, if enough reviews come before it.
    """
    undated, rows = replace(chosen, days=None).rows(reviews), chosen.rows(reviews)
    found = groups.by_period(reviews, size, rows)
    if found.periods is None or not len(found.periods):
        return None

    def sides(last: pd.Period, count: int) -> tuple[DateRange, DateRange]:
        return DateRange.of(last - 2 * count + 1, last - count), DateRange.of(
            last - count + 1, last
        )

    def full(pair: Iterable[DateRange], among: Mask) -> bool:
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
    halves = (
        DateRange.of(first, found.periods[middle]),
        DateRange.of(found.periods[middle + 1], last),
    )
    earlier, later = next(pairs, halves)
    if chosen.days:
        earlier = replace(earlier, first=max(earlier.first, chosen.days.first))
        later = replace(later, last=min(later.last, chosen.days.last))
    return earlier, later
