"""Complaints and praise in order: the commonest, and what to fix first."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from dmsc_core.insights import costs, groups
from dmsc_core.insights.findings import Quote
from dmsc_core.insights.intervals import FEWEST_TO_JUDGE, FEWEST_TO_LIST, Estimate
from dmsc_core.insights.measures import Change
from dmsc_core.insights.remarks import TOPIC, Quotes, Remarks, differing
from dmsc_core.schema import Array, Mask

if TYPE_CHECKING:
    from dmsc_core.insights.summary import Summary

CANDIDATES, QUOTABLE = 20, range(25, 171)


@dataclass(frozen=True, eq=False)
class Point:
    """One thing that reviews complain of, or praise: the one at `k` in a ranking's remarks."""

    ranking: Ranking
    k: int

    @property
    def key(self) -> str | int:
        return self.ranking.remarks.keys[self.k]

    @property
    def title(self) -> str:
        return self.ranking.remarks.titles[self.k]

    @property
    def count(self) -> int:
        return int(self.ranking.counts[self.k])

    @property
    def share(self) -> float:
        return self.count / self.ranking.read

    @property
    def each(self) -> Estimate | None:
        """How much lower a review with this complaint rates."""
        return self.ranking.costs[self.k]

    @property
    def cost(self) -> Estimate | None:
        """What that takes off the mean overall rating."""
        if (each := self.each) is None:
            return None
        share = self.ranking.rated_shares[self.k]
        return Estimate(each.mean * share, each.low * share, each.high * share, each.count)

    @property
    def change(self) -> Change | None:
        return self.ranking.changes.get(self.k)

    @property
    def trend(self) -> Array:
        """Its share in each period, NaN in a thin one. Empty if it is too rare to draw."""
        if (periods := self.ranking.summary.periods) is None or self.count < FEWEST_TO_JUDGE:
            return np.array([])
        sums = self.ranking.remarks.measure(self.k).sums(periods.groups)
        enough = sums.count >= FEWEST_TO_JUDGE
        return np.where(enough, sums.mean, np.nan) if enough.sum() > 1 else np.array([])

    @property
    def under(self) -> str:
        return self.ranking.remarks.under[self.k]

    def quotes(self, count: int, unlike: Sequence[Quote] = ()) -> list[Quote]:
        """In the more telling half, those of a length that reads well come first."""
        found = self.ranking.quotes(self.k, self.ranking.summary.rows)
        best = [found.at(at) for at in range(min(len(found.rows), CANDIDATES))]
        close = max(FEWEST_TO_LIST, len(best) // 2)
        best[:close] = sorted(best[:close], key=lambda said: len(said.text) not in QUOTABLE)
        return differing(best, count, unlike)


@dataclass(frozen=True, eq=False)
class Ranking:
    """The remarks among a summary's rows. Complaints have costs, with `praise` held equal."""

    summary: Summary
    remarks: Remarks
    praise: Remarks | None = None

    @cached_property
    def read(self) -> int:
        return int((self.summary.rows & self.remarks.read).sum())

    @cached_property
    def counts(self) -> Array:
        return self.remarks.counts(self.summary.rows)

    @cached_property
    def at_odds(self) -> Mask:
        """(N,) reviews rated above the mean, if these are complaints; or below it, if praise."""
        overall, rated = self.summary.reviews.overall, self._rated(self.summary.rows)
        if overall is None or not rated.any():
            return np.zeros(len(rated), dtype=bool)
        return np.asarray((overall.values - overall.values[rated].mean()) * self.remarks.good < 0)

    def quotes(self, k: int, rows: Mask) -> Quotes:
        """Last come those that their review's rating does not bear out."""
        found = self.remarks.quotes(k, rows)
        order = np.argsort(self.at_odds[found.rows], kind="stable")
        return Quotes(found.rows[order], lambda at: found.at(order[at]))

    @cached_property
    def _distinct(self) -> Mask:
        return groups.once(self.summary.reviews, self.summary.rows)

    @cached_property
    def _listed(self) -> Mask:
        return np.asarray(self.remarks.counts(self._distinct) >= FEWEST_TO_LIST)

    @cached_property
    def credible(self) -> Mask:
        """A rare topic is often a stray group, so the ratings must bear out half of its reviews."""
        counts = self.remarks.counts(self._distinct)
        doubtful = 2 * self.remarks.counts(self._distinct & self.at_odds) > counts
        stray = doubtful & (counts < FEWEST_TO_JUDGE) & (self.remarks.kind == TOPIC)
        return np.asarray(self._listed & ~stray)

    def _rated(self, rows: Mask) -> Mask:
        overall = self.summary.reviews.overall
        return rows & self.remarks.read & (overall is not None and ~np.isnan(overall.values))

    @cached_property
    def rated_shares(self) -> Array:
        """Each one's share of the reviews that have an overall rating."""
        rated = self._rated(self.summary.rows)
        return self.remarks.counts(rated) / max(rated.sum(), 1)

    def costs_among(self, rows: Mask) -> list[Estimate | None]:
        reviews = self.summary.reviews
        if self.praise is None or reviews.overall is None:
            return [None] * len(self.remarks.keys)
        rows = groups.once(reviews, self._rated(rows))
        made = self.remarks.made[rows], self.praise.made[rows]
        return costs.rating_costs(reviews.overall.values[rows], *made)

    @cached_property
    def costs(self) -> list[Estimate | None]:
        return self.costs_among(self.summary.rows)

    @cached_property
    def changes(self) -> dict[int, Change]:
        return self.summary.change.of(self.remarks) if self.summary.change else {}

    @cached_property
    def commonest(self) -> list[Point]:
        order = np.argsort(-self.counts, kind="stable").tolist()
        return [Point(self, k) for k in order if self._listed[k]]

    @cached_property
    def costliest(self) -> list[Point]:
        order = costs.fix_first(self.counts, [Point(self, k).cost for k in range(len(self.counts))])
        return [Point(self, k) for k in order if self.credible[k]]

    @property
    def has_costs(self) -> bool:
        return any(self.costs)


def quoted(points: Sequence[Point], count: int) -> list[tuple[Point, list[Quote]]]:
    """Each with up to `count` quotes, none like another, or like a topic's name."""
    found, used = [], list[Quote]()
    for point in points:
        name = Quote(-1, (0, 0), ((point.title, 0.0),))
        own = point.quotes(count, [*used, name])
        found.append((point, own))
        used += own
    return found
