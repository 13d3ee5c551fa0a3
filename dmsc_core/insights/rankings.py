"""Complaints and praise in order: the commonest, and what to fix first."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice

import numpy as np

from dmsc_core.insights import costs, groups, quotes, shares
from dmsc_core.insights.groups import Groups
from dmsc_core.insights.intervals import FEWEST_TO_JUDGE, FEWEST_TO_LIST, Estimate
from dmsc_core.insights.measures import Change
from dmsc_core.insights.mentions import TOPIC, MentionMatrix, sample_scale
from dmsc_core.insights.quotes import Quote, Quotes
from dmsc_core.insights.sides import Sides
from dmsc_core.schema import Array, Mask, Reviews

QUOTE_CANDIDATES, SUREST = 20, 4
QUOTABLE_LENGTHS = range(25, quotes.SHORT_SENTENCE + 1)


@dataclass(frozen=True, eq=False)
class RankedItem:
    """One aspect or topic that reviews complain of or praise: column `k` of a ranking."""

    ranking: Ranking
    k: int

    @property
    def key(self) -> str | int:
        return self.ranking.mentions.keys[self.k]

    @property
    def title(self) -> str:
        return self.ranking.mentions.titles[self.k]

    @property
    def shown_title(self) -> str:
        """Its title, in quotation marks if that is a passage of the file."""
        return self.ranking.mentions.shown_title(self.k)

    @property
    def is_new(self) -> bool:
        return self.key in self.ranking.mentions.new

    @property
    def parent(self) -> str:
        return self.ranking.mentions.parents[self.k]

    @property
    def hits(self) -> int:
        """The number of reviews that say it, of those that were read."""
        return int(self.ranking.counts[self.k])

    @property
    def count(self) -> int:
        """The number of reviews that say it, scaled up if only a sample was read."""
        return round(self.hits * self.ranking.scale)

    @property
    def share(self) -> float:
        return self.hits / self.ranking.read

    @property
    def cost_per_review(self) -> Estimate | None:
        """How much lower a review with this complaint rates."""
        return self.ranking.costs[self.k]

    @property
    def cost(self) -> Estimate | None:
        """How much the complaint takes off the mean overall rating."""
        if (each := self.cost_per_review) is None:
            return None
        share = self.ranking.rated_shares[self.k]
        return Estimate(each.mean * share, each.low * share, each.high * share, each.count)

    @property
    def change(self) -> Change | None:
        return self.ranking.changes.get(self.k)

    @cached_property
    def trend(self) -> Array:
        """Its share in each period, NaN in a thin one. Empty if it is too rare to draw."""
        ranking, mentions = self.ranking, self.ranking.mentions
        among = ranking.rows & mentions.read
        return shares.trend(ranking.periods, among, mentions.hits[:, self.k]).share.to_numpy(float)

    def quotes(self, count: int, unlike: Sequence[str] = ()) -> list[Quote]:
        """Returns its surest quotes.

        Of the first few, those that their review's rating bears out come first, and then those of
        a readable length.
        """
        ranking = self.ranking

        def doubts(quote: Quote) -> tuple[bool, bool]:
            return ranking.contradicted[quote.row], len(quote.text) not in QUOTABLE_LENGTHS

        found = ranking.quotes(self.k, ranking.rows)
        each = map(found.at, range(min(len(found.rows), QUOTE_CANDIDATES)))
        surest = sorted(islice(each, SUREST), key=doubts)
        return quotes.distinct(chain(surest, each), count, unlike)


@dataclass(frozen=True, eq=False)
class Ranking:
    """The complaints, the praise or the requests among some rows.

    Attributes:
        periods: The steps of each item's trend.
        sides: What each item's change is measured between.
        praise: Given for complaints, whose costs are estimated with the praise held equal.
    """

    reviews: Reviews
    rows: Mask
    mentions: MentionMatrix
    periods: Groups | None = None
    sides: Sides | None = None
    praise: MentionMatrix | None = None

    @cached_property
    def read(self) -> int:
        return int((self.rows & self.mentions.read).sum())

    @cached_property
    def scale(self) -> float:
        return sample_scale(self.mentions, self.rows)

    @cached_property
    def counts(self) -> Array:
        return self.mentions.counts(self.rows)

    @cached_property
    def contradicted(self) -> Mask:
        """(N,) the reviews rated above the mean, for complaints; or below it, for praise."""
        overall, rated = self.reviews.overall, self._rated(self.rows)
        if overall is None or not rated.any():
            return np.zeros(len(rated), dtype=bool)
        above_mean = overall.values - overall.values[rated].mean()
        return np.asarray(above_mean * self.mentions.polarity < 0)

    def quotes(self, k: int, rows: Mask) -> Quotes:
        """Returns an item's quotes. For an aspect, those that their rating contradicts are last."""
        found = self.mentions.quotes(self.reviews, k, rows)
        if self.mentions.kind == TOPIC:
            return found
        order = np.argsort(self.contradicted[found.rows], kind="stable")
        return Quotes(found.rows[order], lambda at: found.at(order[at]))

    @cached_property
    def _distinct(self) -> Mask:
        return groups.distinct_texts(self.reviews, self.rows)

    @cached_property
    def _listed(self) -> Mask:
        return np.asarray(self.mentions.counts(self._distinct) >= FEWEST_TO_LIST)

    @cached_property
    def credible(self) -> Mask:
        """(K,) the listed items, less rare topics that most of their own ratings contradict."""
        counts = self.mentions.counts(self._distinct)
        doubtful = 2 * self.mentions.counts(self._distinct & self.contradicted) > counts
        stray = doubtful & (counts < FEWEST_TO_JUDGE) & (self.mentions.kind == TOPIC)
        return np.asarray(self._listed & ~stray)

    def _rated(self, rows: Mask) -> Mask:
        overall = self.reviews.overall
        return rows & self.mentions.read & (overall is not None and ~np.isnan(overall.values))

    @cached_property
    def rated_shares(self) -> Array:
        """(K,) each item's share of the reviews that have an overall rating."""
        rated = self._rated(self.rows)
        return self.mentions.counts(rated) / max(rated.sum(), 1)

    def costs_among(self, rows: Mask) -> list[Estimate | None]:
        if self.praise is None or self.reviews.overall is None:
            return [None] * len(self.mentions.keys)
        rows = groups.distinct_texts(self.reviews, self._rated(rows))
        hits = self.mentions.hits[rows], self.praise.hits[rows]
        return costs.rating_costs(self.reviews.overall.values[rows], *hits)

    @cached_property
    def costs(self) -> list[Estimate | None]:
        return self.costs_among(self.rows)

    @property
    def has_costs(self) -> bool:
        return any(self.costs)

    def changes_between(self, sides: Sides) -> dict[int, Change]:
        """Returns, by `k`, the change in the share of each item that is common enough to test."""
        enough = np.flatnonzero(self.mentions.counts(sides.rows) >= FEWEST_TO_JUDGE).tolist()
        changes = sides.changes([self.mentions.measure(k) for k in enough])
        return dict(zip(enough, changes, strict=True))

    @cached_property
    def changes(self) -> dict[int, Change]:
        return self.changes_between(self.sides) if self.sides else {}

    @cached_property
    def commonest(self) -> list[RankedItem]:
        order = np.argsort(-self.counts, kind="stable").tolist()
        return [RankedItem(self, k) for k in order if self._listed[k]]

    @cached_property
    def costliest(self) -> list[RankedItem]:
        items = [RankedItem(self, k) for k in range(len(self.counts))]
        order = costs.fix_first(self.counts, [item.cost for item in items])
        return [items[k] for k in order if self.credible[k]]


def with_quotes(items: Sequence[RankedItem], count: int) -> list[tuple[RankedItem, list[Quote]]]:
    """Returns each item with up to `count` quotes, none like another.

    A quote that only repeats the item's name is given if there is no other.
    """
    found, used = [], list[str]()
    for item in items:
        own = item.quotes(count, [*used, item.title]) or item.quotes(1, used)
        found.append((item, own))
        used += [quote.text for quote in own]
    return found
