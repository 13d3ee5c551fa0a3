"""The aspects and topics that one set of reviews says more or less often than another."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from dmsc_core.insights import intervals
from dmsc_core.insights.intervals import FEWEST_TO_JUDGE, FEWEST_TO_LIST, discoveries
from dmsc_core.insights.measures import Change
from dmsc_core.insights.mentions import MentionMatrix, MentionTree
from dmsc_core.insights.sides import Side
from dmsc_core.schema import Array, Mask

FEWEST_TO_TEST = 5
TOPICS_PART = 0.1
"""The part of an aspect's error rate that is kept for a topic that moves when it does not."""
FULL_WEIGHT = 0.08
"""The share of reviews from which a test has its full weight. A rarer thing can move less."""


@dataclass(frozen=True, eq=False)
class Shift:
    """The share of reviews that say column `k` of `mentions`, on two sides.

    Attributes:
        side: The side that says it more often.
        topics: An aspect's topics, those beyond chance first and then the widest gap.
        part: How much of the outcome's change goes with it, if it is a mover and that is clear.
    """

    mentions: MentionMatrix
    k: int
    change: Change
    side: Side
    topics: Sequence[Shift] = ()
    part: float | None = None

    @property
    def title(self) -> str:
        return self.mentions.shown_title(self.k)

    @property
    def kind(self) -> str:
        return self.mentions.kind

    @property
    def hits(self) -> Mask:
        return self.mentions.hits[:, self.k]

    @property
    def has_news(self) -> bool:
        """Whether it, or a topic under it, differs beyond chance."""
        return any(one.change.gap.differs for one in (self, *self.topics))


def widest_first(shifts: Sequence[Shift]) -> list[Shift]:
    """Returns the shifts with those beyond chance first, and then the widest gap."""
    return sorted(shifts, key=lambda s: (not s.has_news, -abs(np.nan_to_num(s.change.gap.size))))


@dataclass(frozen=True, eq=False)
class _Tests:
    """An exact test of each column of a matrix. `p` is NaN where there are too few reviews."""

    mentions: MentionMatrix
    counts: Array
    p: Array
    weights: Array

    @classmethod
    def of(cls, mentions: MentionMatrix, before: Side, after: Side) -> _Tests:
        rows = [side.distinct & mentions.read for side in (before, after)]
        sizes = [int(own.sum()) for own in rows]
        counts = np.column_stack([mentions.counts(own) for own in rows])
        both = counts.sum(1)
        tested = (both >= FEWEST_TO_TEST) & (min(sizes) >= FEWEST_TO_JUDGE)
        p = np.full(len(both), np.nan)
        p[tested] = [intervals.exact_p(own, sizes) for own in counts[tested]]
        return cls(mentions, both, p, np.minimum(both / max(sum(sizes), 1), FULL_WEIGHT))


def _simes(p_values: Array) -> float:
    """Returns the p-value of the hypothesis that all these tests' nulls hold, or NaN if none."""
    if not len(ordered := np.sort(p_values[~np.isnan(p_values)])):
        return np.nan
    return float((ordered * len(ordered) / np.arange(1, len(ordered) + 1)).min())


def find_shifts(tree: MentionTree, before: Side, after: Side, rate: float) -> list[Shift]:
    """Returns a shift for each aspect, with its topics, and for each topic that has no aspect.

    These families are tested first, at the false discovery `rate` (weighted Benjamini-Hochberg).
    Topics are then tested only within the families that passed, each at the level at which it did
    (Benjamini and Bogomolov). So a change that is spread over several topics is not lost.
    """

    def shift(tests: _Tests, k: int, differs: bool, topics: Sequence[Shift] = ()) -> Shift:
        measure = tests.mentions.measure(k)
        a, b = (measure.means(side.group)[0] for side in (before, after))
        gap = intervals.share_gap(a, b, not np.isnan(tests.p[k]), bool(differs))
        side = after if gap.size > 0 else before
        return Shift(tests.mentions, k, Change(measure, a, b, gap), side, widest_first(topics))

    wholes = [_Tests.of(own, before, after) for own in tree.aspects]
    parts = _Tests.of(tree.topics or tree.aspects[0], before, after)
    parents = np.array(tree.topics.parents if tree.topics else [], dtype=object)
    listed = parts.counts[: len(parents)] >= FEWEST_TO_LIST
    families = [
        (whole, k, under)
        for whole in wholes
        for k, title in enumerate(whole.mentions.titles)
        if len(under := np.flatnonzero(listed & (parents == title)))
        or whole.counts[k] >= FEWEST_TO_LIST
    ]
    families += [
        (parts, k, np.arange(0)) for k in np.flatnonzero(listed & (parents == "")).tolist()
    ]
    alone = [tests.p[k] / (1 - TOPICS_PART * bool(len(under))) for tests, k, under in families]
    p = np.fmin(alone, [_simes(parts.p[under]) / TOPICS_PART for _, _, under in families])
    tested = ~np.isnan(p)
    weights = tested * [parts.weights[u].max(initial=tests.weights[k]) for tests, k, u in families]
    weights /= weights.sum() or 1
    passed = tested.copy()
    passed[tested] = discoveries(p[tested] / weights[tested] / tested.sum(), rate)
    found = []
    for (tests, k, under), level in zip(
        families, rate * passed.sum() * weights * passed, strict=True
    ):
        moved = discoveries(parts.p[under], level)
        topics = [shift(parts, *one) for one in zip(under.tolist(), moved, strict=True)]
        found.append(shift(tests, k, level > 0 and tests.p[k] <= level, topics))
    return widest_first(found)
