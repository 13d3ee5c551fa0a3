"""Complaints and praise in order: the commonest, and what to fix first."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice

import numpy as np

from dmsc_core.insights import costs, groups, quotes, shares
from dmsc_core.insights.comparison import Comparison
from dmsc_core.insights.count_ranges import Count, estimate
from dmsc_core.insights.groups import Groups
from dmsc_core.insights.intervals import FEWEST_TO_LIST, Estimate
from dmsc_core.insights.measures import Change, Measure
from dmsc_core.insights.mentions import TOPIC, MentionMatrix, sample_scale
from dmsc_core.insights.quotes import Quote, Quotes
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
    def estimate(self) -> Count:
        return self.ranking.estimates[self.k]

    @property
    def count(self) -> int:
        """The number of reviews that say it: scaled up from a sample, and corrected by a check."""
        return self.estimate.value

    @property
    def share(self) -> float:
        return self.estimate.share if self.estimate.answers else self.hits / self.ranking.read

    @property
    def cost(self) -> Estimate | None:
        """How much the complaint takes off the mean outcome, if that is clear."""
        return costs.if_clear(self.cost_range)

    @property
    def cost_range(self) -> Estimate | None:
        """`cost`, or if that is not clear, a range from zero."""
        return costs.in_all(self.ranking.cost_ranges[self.k], self.ranking.rated_shares[self.k])

    @property
    def outcome_means(self) -> tuple[float, float]:
        """The mean outcome of the reviews that say it, and of the others. It must have a cost."""
        ranking = self.ranking
        says, values = ranking.mentions.hits[ranking.rated, self.k], ranking.outcomes[ranking.rated]
        return float(values[says].mean()), float(values[~says].mean())

    @property
    def change(self) -> Change | None:
        """Its share on both sides of the ranking's comparison, if that could be tested."""
        comparison = self.ranking.comparison
        found = comparison and comparison.change_of(self.ranking.mentions, self.k)
        return found if found and found.gap.judged else None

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
        comparison: What each item's change is measured in.
        outcome: What complaints are costed in.
        praise: Given for complaints, whose costs are estimated with the praise held equal.
    """

    reviews: Reviews
    rows: Mask
    mentions: MentionMatrix
    periods: Groups | None = None
    comparison: Comparison | None = None
    outcome: Measure | None = None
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
    def estimates(self) -> list[Count]:
        read, checks = self.rows & self.mentions.read, self.mentions.checks
        pairs = zip(self.counts.tolist(), self.mentions.keys, strict=True)
        return [estimate(hits, read, self.scale, checks.get(key)) for hits, key in pairs]

    @cached_property
    def sizes(self) -> Array:
        """(K,) each item's `count`, by which they are put in order."""
        return np.array([found.value for found in self.estimates], dtype=int)

    @cached_property
    def outcomes(self) -> Array:
        """(N,) each review's outcome, NaN where it has none."""
        return self.outcome.values if self.outcome else np.full(len(self.rows), np.nan)

    @cached_property
    def rated(self) -> Mask:
        return self.rows & self.mentions.read & ~np.isnan(self.outcomes)

    @cached_property
    def contradicted(self) -> Mask:
        """(N,) the reviews with an outcome above the mean, for complaints; or below, for praise."""
        if not self.rated.any():
            return self.rated
        above_mean = self.outcomes - self.outcomes[self.rated].mean()
        return np.asarray(above_mean * self.mentions.polarity < 0)

    def quotes(self, k: int, rows: Mask) -> Quotes:
        """Returns an item's quotes. For an aspect, those that their rating contradicts are last."""
        found = self.mentions.quotes(self.reviews, k, rows)
        if self.mentions.kind == TOPIC:
            return found
        order = np.argsort(self.contradicted[found.rows], kind="stable")
        return Quotes(found.rows[order], lambda at: found.at(order[at]))

    @cached_property
    def _listed(self) -> Mask:
        distinct = groups.distinct_texts(self.reviews, self.rows)
        return np.asarray(self.mentions.counts(distinct) >= FEWEST_TO_LIST)

    @cached_property
    def rated_shares(self) -> Array:
        """(K,) each item's share of the reviews that have an outcome."""
        return self.mentions.counts(self.rated) / max(self.rated.sum(), 1)

    @cached_property
    def cost_ranges(self) -> list[Estimate | None]:
        """How much lower the outcome is in a review with each complaint, other things equal."""
        if self.praise is None:
            return [None] * len(self.mentions.keys)
        rows = groups.distinct_texts(self.reviews, self.rated)
        hits = self.mentions.hits[rows], self.praise.hits[rows]
        return costs.cost_ranges(self.outcomes[rows], *hits)

    @cached_property
    def has_costs(self) -> bool:
        return any(map(costs.if_clear, self.cost_ranges))

    @cached_property
    def commonest(self) -> list[RankedItem]:
        order = np.argsort(-self.sizes, kind="stable").tolist()
        return [RankedItem(self, k) for k in order if self._listed[k]]

    @cached_property
    def costliest(self) -> list[RankedItem]:
        items = [RankedItem(self, k) for k in range(len(self.counts))]
        order = costs.fix_first(
            self.sizes, [item.cost_range if self.has_costs else None for item in items]
        )
        return [items[k] for k in order if self._listed[k]]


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
