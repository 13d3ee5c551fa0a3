"""The two sets of reviews that a comparison is of: periods, versions, groups or competitors."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from dmsc_core.insights import groups
from dmsc_core.insights.groups import BLANK, Groups
from dmsc_core.insights.intervals import FEWEST_TO_JUDGE
from dmsc_core.insights.scope import ENOUGH_A_SIDE, DateRange, Filter, span
from dmsc_core.results import style
from dmsc_core.schema import Mask, Reviews

MOST_VERSIONS, MOST_RIVALS = 6, 6


@dataclass(frozen=True, eq=False)
class Side:
    """One of two sets of reviews that are compared: a period, a version, a group or an addition."""

    reviews: Reviews
    name: str
    rows: Mask

    @property
    def column(self) -> tuple[str, str]:
        """Its name and its size, as the head of a table's column."""
        return style.capital(self.name), style.count(int(self.rows.sum()), "review")

    @cached_property
    def group(self) -> Groups:
        return groups.as_one(self.reviews, self.rows)

    @cached_property
    def distinct(self) -> Mask:
        return groups.distinct_texts(self.reviews, self.rows)

    def split(self, both: Groups) -> Groups:
        """Returns the same groups, with only this side's reviews."""
        return Groups.of(self.reviews, both.names, np.where(self.rows, both.code, -1))


def of_period(reviews: Reviews, chosen: Filter, days: DateRange) -> Side:
    """Returns a period as a side. If the reviews stop well short of it, so does its name."""
    rows, whole = replace(chosen, days=days).rows(reviews), span(reviews)
    if whole and days.first <= whole.last < days.last - (days.last - days.first) / 10:
        month_end = DateRange.of(*whole.periods("month")).last
        days = replace(days, last=month_end if month_end < days.last else whole.last)
    return Side(reviews, str(days), rows)


def of_versions(reviews: Reviews, rows: Mask) -> list[Side]:
    """Returns the latest versions in order. Small ones are joined until each side has enough."""
    if (column := groups.version_column(reviews)) is None:
        return []
    fewest = min(ENOUGH_A_SIDE, max(rows.sum() // 4, FEWEST_TO_JUDGE))
    versions = groups.segment(reviews, column)
    sizes = versions[rows].value_counts()
    runs: list[list[str]] = [[]]
    for name in reversed(sizes.index[(sizes > 0) & sizes.index.str.contains(r"\d")]):
        if sizes[runs[0]].sum() >= fewest:
            runs.insert(0, [])
        runs[0].insert(0, name)
    if len(runs) > 1 and sizes[runs[0]].sum() < fewest:
        runs[:2] = [runs[0] + runs[1]]

    def side(run: list[str]) -> Side:
        name = "–".join(dict.fromkeys([run[0], run[-1]]))
        return Side(reviews, "version " * name[0].isdigit() + name, rows & versions.isin(run))

    return [side(run) for run in runs if run][-MOST_VERSIONS:]


def _largest_first(reviews: Reviews, column: str, rows: Mask) -> list[str]:
    sizes = groups.segment(reviews, column)[rows].value_counts().drop(BLANK)
    return list(sizes[sizes > 0].sort_values(ascending=False, kind="stable").index)


def of_pair(
    reviews: Reviews, column: str, rows: Mask, pair: tuple[str, str] | None
) -> tuple[Side, Side]:
    """Returns the second group of the pair and then the first, or versions in their own order.

    The default pair is the two largest groups.
    """
    names = groups.segment(reviews, column)
    chosen = list(pair or [*_largest_first(reviews, column, rows), BLANK][:2])[::-1]
    if column == groups.version_column(reviews):
        chosen.sort(key=list(names.categories).index)
    before, after = (Side(reviews, name, rows & (names == name)) for name in chosen)
    return before, after


def of_rivals(reviews: Reviews, column: str, others: Mask) -> list[Side]:
    """Returns all the competitors as one side, and then the largest. One alone is given once."""
    names, largest = groups.segment(reviews, column), _largest_first(reviews, column, others)
    each = [Side(reviews, name, others & (names == name)) for name in largest[:MOST_RIVALS]]
    if len(each) < 2:
        return each
    rest = Side(reviews, "all the rest", others & (names != BLANK))
    return [rest, *(side for side in each if side.rows.sum() >= FEWEST_TO_JUDGE)]
