"""Reviews split into periods, or into the groups of a segment."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property, wraps
from typing import Any, TypeVar, cast
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from dmsc_core.insights.intervals import Sums
from dmsc_core.intake import language_name, segment_order
from dmsc_core.results import style
from dmsc_core.schema import LANGUAGE, Array, Mask, Reviews, Rows

SIZES = {"day": "D", "week": "W", "month": "M", "quarter": "Q", "year": "Y"}
MOST_PERIODS, REVIEWS_A_PERIOD = 24, 25
MOST_GROUPS = 30
BLANK, OTHERS = "(blank)", "(all others)"
TRUE, FALSE = ("true", "yes", "y"), ("false", "no", "n")
VERSION_NAME = re.compile(r"\b(version|release|build|firmware|generation)\b", re.IGNORECASE)
VERDICT_NAME = re.compile(r"\b(outlook|approv|sentiment|satisf|feedback)", re.IGNORECASE)
PRODUCT_NAME = re.compile(r"\b(product|model|edition)\b", re.IGNORECASE)
SHORTEST_REPEAT = 20
"""Different people write the same shorter text, such as "Great app"."""

Function = TypeVar("Function", bound=Callable[..., Any])


def cached_per_reviews(function: Function) -> Function:
    """Caches a function whose first argument is a `Reviews`, for as long as those exist."""
    results: WeakKeyDictionary[Reviews, dict[object, Any]] = WeakKeyDictionary()

    @wraps(function)
    def recall(reviews: Reviews, *arguments: object) -> Any:
        own = results.setdefault(reviews, {})
        if arguments not in own:
            own[arguments] = function(reviews, *arguments)
        return own[arguments]

    return cast(Function, recall)


@cached_per_reviews
def first_with_text(reviews: Reviews) -> Array:
    """Returns (N,) the first row that has each review's text."""
    first: dict[str, int] = {}
    rows = [
        first.setdefault(text, row) if len(text) >= SHORTEST_REPEAT else row
        for row, text in enumerate(reviews.texts)
    ]
    return np.array(rows, dtype=np.int64)


def distinct_texts(reviews: Reviews, rows: Mask) -> Mask:
    """Returns these rows, without those whose text an earlier one of them has."""
    kept = rows.copy()
    kept[rows] = ~pd.Index(first_with_text(reviews)[rows]).duplicated()
    return kept


@dataclass(frozen=True, eq=False)
class Groups:
    """Reviews divided into named groups.

    Attributes:
        code: (N,) each review's place in `names`, or -1 if it is in no group.
        copies: (N,) how often each review is in its group.
        periods: One for each name, if the groups are periods.
    """

    names: list[str]
    code: Array
    copies: Array
    periods: pd.PeriodIndex | None = None

    @classmethod
    def of(
        cls, reviews: Reviews, names: list[str], code: Array, periods: pd.PeriodIndex | None = None
    ) -> Groups:
        same = pd.factorize(first_with_text(reviews) * (len(names) + 1) + code)[0]
        return cls(names, code, np.bincount(same)[same], periods)

    def rows(self, name: str) -> Mask:
        return np.asarray(self.code == self.names.index(name))

    def count(self, rows: Mask | bool = True) -> Array:
        """Returns how many of these reviews each group has."""
        return np.bincount(self.code[(self.code >= 0) & rows], minlength=len(self.names))

    @cached_property
    def _inside(self) -> Rows:
        return np.flatnonzero(self.code >= 0)

    def sums(self, values: Array, known: Mask) -> Sums:
        kept = self._inside[known[self._inside]]
        code, own = self.code[kept], values[kept].astype(float)
        parts = (None, own, own**2, self.copies[kept])
        return Sums(*(np.bincount(code, part, len(self.names)).astype(float) for part in parts))


def as_one(reviews: Reviews, rows: Mask) -> Groups:
    return Groups.of(reviews, [""], np.where(rows, 0, -1))


def crossed(reviews: Reviews, first: Groups, second: Groups) -> tuple[Groups, Array, Array]:
    """Returns a group for each pair that occurs, and its place in `first` and in `second`."""
    inside = (first.code >= 0) & (second.code >= 0)
    code, width = np.full(len(inside), -1), max(len(second.names), 1)
    pairs, code[inside] = np.unique((first.code * width + second.code)[inside], return_inverse=True)
    a, b = np.divmod(pairs, width)
    names = [f"{first.names[i]}, {second.names[j]}" for i, j in zip(a, b, strict=True)]
    return Groups.of(reviews, names, code), a, b


def sizes_of(reviews: Reviews) -> list[str]:
    """Returns the periods that the dates can tell apart, the finest first."""
    sizes = list(SIZES)
    return [] if reviews.dates is None else sizes[sizes.index(reviews.date_unit) :]


@cached_per_reviews
def _periods(reviews: Reviews, size: str) -> pd.PeriodIndex:
    return pd.DatetimeIndex(reviews.dates).to_period(SIZES[size])


def period_name(period: pd.Period, size: str) -> str:
    start = period.start_time
    day = f"{start.day} {start:%b %Y}"
    names = (day, f"Week of {day}", f"{start:%b %Y}", f"Q{start.quarter} {start.year}", start.year)
    return str(names[list(SIZES).index(size)])


def by_period(reviews: Reviews, size: str, rows: Mask) -> Groups:
    """Returns the periods that hold any of these rows, in order."""
    code = np.full(len(rows), -1)
    code[rows], periods = _periods(reviews, size)[rows].factorize(sort=True)
    return Groups.of(reviews, [period_name(period, size) for period in periods], code, periods)


def fitting_size(reviews: Reviews, rows: Mask) -> str | None:
    """Returns the finest period with enough reviews in each and few gaps, or else the coarsest."""
    most, found = min(MOST_PERIODS, rows.sum() / REVIEWS_A_PERIOD), None
    for size in sizes_of(reviews):
        steps = _periods(reviews, size)[rows].dropna().asi8
        if (held := len(pd.unique(steps))) < 2:
            break
        found = size
        if held <= most and np.ptp(np.quantile(steps, [0.05, 0.95])) < 2 * held:
            break
    return found


def explanatory(reviews: Reviews, columns: Iterable[str | None]) -> list[str]:
    """Returns the columns that could explain a rating: all but the reviewers' own verdicts."""
    roles = reviews.columns
    verdicts = (roles.overall, roles.recommend, roles.nps, *roles.aspects)
    named = (column for column in dict.fromkeys(columns) if column and column not in verdicts)
    return [column for column in named if not VERDICT_NAME.search(style.title(column))]


@cached_per_reviews
def in_main_language(reviews: Reviews) -> Mask:
    """Returns (N,) which reviews are in the commonest language."""
    return np.isin(reviews.language, reviews.languages[:1])


def flag_names(column: str) -> tuple[str, str]:
    """Returns what to call the true and the false group of a yes-or-no column.

    >>> flag_names("is_verified"), flag_names("hasPhoto")
    (('Verified', 'Not verified'), ('Has photo', 'No photo'))
    """
    words = re.sub(r"^(is|was) ", "", style.title(column), flags=re.IGNORECASE).rstrip("?")
    inline = words if words[1:2].isupper() else words[:1].lower() + words[1:]
    return style.capital(words), re.sub("^Not has ", "No ", f"Not {inline}")


def _cells(reviews: Reviews, column: str) -> pd.Series:
    return reviews.segment(column).astype("str").fillna("").str.strip()


@cached_per_reviews
def renamed_values(reviews: Reviews, column: str) -> dict[str, str]:
    """Returns the group's name for each value that is not shown as written: codes and flags."""
    if column == LANGUAGE and column not in reviews.columns.segments:
        return {code: language_name(code) for code in reviews.languages}
    true, false = set(TRUE), set(FALSE)
    if re.search(r"^(is|was|has) |ed\b", style.title(column), re.IGNORECASE):
        true, false = true | {"1", "1.0"}, false | {"0", "0.0"}
    values = set(_cells(reviews, column).unique()) - {""}
    if not {value.lower() for value in values} <= true | false:
        return {}
    return {value: flag_names(column)[value.lower() in false] for value in values}


@cached_per_reviews
def version_column(reviews: Reviews) -> str | None:
    """Returns the column of app versions, or of numbered products such as "Pixel 9", if any."""
    for column in explanatory(reviews, reviews.table):
        title = style.title(column)
        if column in reviews.columns.text or column == reviews.columns.date:
            continue
        if VERSION_NAME.search(title) or (
            PRODUCT_NAME.search(title) and column in reviews.segments
        ):
            cells = _cells(reviews, column)
            values = pd.Series(cells[cells != ""].unique(), dtype="str")
            stems = values.str.extract(r"^(\D*)\d")[0].str.strip().str.lower()
            one_line = stems.nunique() == 1 and stems.notna().all() and stems.iloc[0] != ""
            if stems.count() > 1 and (VERSION_NAME.search(title) or one_line):
                return column
    return None


def _version_order(name: str) -> tuple[bool, list[int]]:
    """Returns a key by which 1.10 follows 1.9, and names without a number come last."""
    numbers = [int(digits) for digits in re.findall(r"\d{1,18}", name)]
    return not numbers, numbers


@cached_per_reviews
def segment(reviews: Reviews, column: str) -> pd.Categorical:
    """Returns each review's group. Numbers are in order, and other groups the commonest first."""
    names = _cells(reviews, column).replace(renamed_values(reviews, column))
    order = segment_order(names)
    if column == version_column(reviews):
        order.sort(key=_version_order)
    return pd.Categorical(names.replace("", BLANK), list(dict.fromkeys([*order, BLANK])))


def by_segment(reviews: Reviews, column: str, rows: Mask, most: int | None = MOST_GROUPS) -> Groups:
    """Returns the groups that hold any of these rows. All but the `most` largest are one."""
    found = segment(reviews, column)
    counts = np.bincount(found.codes[rows], minlength=len(found.categories))
    present = np.count_nonzero(counts)
    kept = np.sort(np.argsort(-counts, kind="stable")[:present][:most])
    place = np.full(len(counts), len(kept))
    place[kept] = np.arange(len(kept))
    names = [*found.categories[kept], *[OTHERS] * int(len(kept) < present)]
    return Groups.of(reviews, names, np.where(rows, place[found.codes], -1))
