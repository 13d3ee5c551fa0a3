"""The aspects, topics and keywords that one set of reviews says more or less often than another."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

from dmsc_core.insights import intervals
from dmsc_core.insights.findings import Findings
from dmsc_core.insights.groups import Side
from dmsc_core.insights.intervals import FEWEST_TO_JUDGE, FEWEST_TO_LIST, discoveries
from dmsc_core.insights.measures import Change
from dmsc_core.insights.mentions import MentionMatrix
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
        rows: The reviews of the side that says it more often.
        topics: An aspect's topics, those beyond chance first and then the widest gap.
        part: How much of the outcome's change goes with it, if it is a mover and that is clear.
    """

    mentions: MentionMatrix
    k: int
    change: Change
    rows: Mask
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


def widest_first(shifts: Sequence[Shift]) -> list[Shift]:
    """Returns the shifts with those beyond chance first, and then the widest gap."""

    def order(shift: Shift) -> tuple[bool, float]:
        differs = any(one.change.gap.differs for one in (shift, *shift.topics))
        return not differs, -abs(np.nan_to_num(shift.change.gap.size))

    return sorted(shifts, key=order)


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
    """Returns the p-value of the hypothesis that all these tests' nulls hold."""
    ordered = np.sort(p_values[~np.isnan(p_values)])
    return float((ordered * len(ordered) / np.arange(1, len(ordered) + 1)).min(initial=1))


def find_shifts(aspects: MentionMatrix, before: Side, after: Side, rate: float) -> list[Shift]:
    """Returns a shift for each aspect, with its topics, and for each topic that has no aspect.

    These families are tested first, at the false discovery `rate` (weighted Benjamini-Hochberg).
    Topics are then tested only within the families that passed, each at the level at which it did
    (Benjamini and Bogomolov). So a change that is spread over several topics is not lost.
    """

    def shift(tests: _Tests, k: int, differs: bool, topics: Sequence[Shift] = ()) -> Shift:
        measure = tests.mentions.measure(k)
        a, b = (measure.means(side.group)[0] for side in (before, after))
        gap = intervals.share_gap(a, b, not np.isnan(tests.p[k]), bool(differs))
        rows = after.rows if gap.size > 0 else before.rows
        return Shift(tests.mentions, k, Change(measure, a, b, gap), rows, widest_first(topics))

    whole, parts = (_Tests.of(own, before, after) for own in (aspects, aspects.topics or aspects))
    parents = np.array(aspects.topics.parents if aspects.topics else [], dtype=object)
    listed = parts.counts[: len(parents)] >= FEWEST_TO_LIST
    families = [
        (whole, k, np.flatnonzero(listed & (parents == aspects.titles[k])))
        for k in np.flatnonzero(whole.counts >= FEWEST_TO_LIST).tolist()
    ]
    families += [
        (parts, k, np.arange(0)) for k in np.flatnonzero(listed & (parents == "")).tolist()
    ]
    p = np.array(
        [
            min(
                tests.p[k] / (1 - TOPICS_PART * bool(len(under))),
                _simes(parts.p[under]) / TOPICS_PART,
            )
            for tests, k, under in families
        ]
    )
    tested = ~np.isnan(p)
    weights = np.array([tests.weights[k] for tests, k, _ in families]) * tested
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


def keyword_shifts(findings: Findings, before: Mask, after: Mask) -> pd.DataFrame:
    """Returns the keywords whose share of reviews changed beyond chance, the largest rise first.

    Rows of the vocabulary, each `word` in its commonest form, with `before` and `after`. The test
    is of two proportions with a continuity correction, at a false discovery rate of 5% (Benjamini
    and Hochberg).
    """
    words, size = findings.words, len(findings.words.vocabulary)
    counts, totals = [], []
    for rows in (before & findings.read, after & findings.read):
        kept = np.flatnonzero(rows[words.row] & (words.keyword >= 0))
        pairs = pd.unique(
            words.row[kept].astype(np.int64) * size + words.usual[words.keyword[kept]]
        )
        counts.append(np.bincount(pairs % max(size, 1), minlength=size))
        totals.append(max(int(rows.sum()), 1))
    table = words.vocabulary.assign(
        word=words.vocabulary.form, before=counts[0] / totals[0], after=counts[1] / totals[1]
    )
    both = counts[0] + counts[1]
    table, pooled = table[both >= FEWEST_TO_JUDGE], both[both >= FEWEST_TO_JUDGE] / sum(totals)
    step, change = 1 / totals[0] + 1 / totals[1], (table.after - table.before).to_numpy()
    z = (np.abs(change) - step / 2) / np.sqrt(pooled * (1 - pooled) * step + 1e-12)
    table = table.assign(z=z * np.sign(change))[discoveries(2 * special.ndtr(-z))]
    return table.sort_values("z", ascending=False).drop(columns="z")
