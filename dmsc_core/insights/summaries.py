"""The analyst's questions: how each topic does, what to fix first, what changed, who differs."""

from __future__ import annotations

import numpy as np
import pandas as pd
from scipy import special

from dmsc_core.insights.findings import Findings
from dmsc_core.insights.old_intervals import (
    ALPHA,
    FEWEST_TO_JUDGE,
    corrected_mean,
    margin_of,
    sample_mean,
    stands_out,
)
from dmsc_core.keywords import akr
from dmsc_core.keywords.tagger import OPINION
from dmsc_core.results.style import FEW
from dmsc_core.schema import Mask, Reviews

PERIODS = {"Week": "W", "Month": "M", "Quarter": "Q"}
MOST_GROUPS = 30


def scorecard(findings: Findings, rows: Mask) -> pd.DataFrame:
    """Columns `topic`, `mean`, `low`, `high`, `audited`, `mentions`, `share` and `counts`."""
    rows = rows & findings.read
    records = []
    for k, aspect in enumerate(findings.aspects):
        audit = findings.audit.given[rows, k], findings.audit.rating[rows, k]
        found = corrected_mean(findings.predicted[rows, k], *audit) or sample_mean(
            findings.value[rows, k]
        )
        counts = [int((findings.rating[rows, k] == rating).sum()) for rating in aspect.scale.values]
        ends = np.clip([found.mean, found.low, found.high], aspect.scale.low, aspect.scale.high)
        share = sum(counts) / max(rows.sum(), 1)
        records.append((aspect.name, *ends, found.audited, sum(counts), share, counts))
    columns = ["topic", "mean", "low", "high", "audited", "mentions", "share", "counts"]
    return pd.DataFrame(records, columns=columns)


def for_reading(card: pd.DataFrame) -> pd.DataFrame:
    """A long `scorecard` with the most mentioned first. The index is still each topic's number."""
    return (
        card if len(card) <= FEW else card.sort_values("mentions", ascending=False, kind="stable")
    )


def opinion_words(findings: Findings, k: int, rows: Mask, *, praise: bool) -> pd.DataFrame:
    """AKR's ranking among the reviews that praise a topic, or that complain of it."""
    high, low = (
        akr.tally(findings.words, k, OPINION, rows & (findings.side[:, k] == side))
        for side in (1, -1)
    )
    return (high.leaning(low) if praise else low.leaning(high)).ranked()


def priorities(findings: Findings, reviews: Reviews, rows: Mask) -> pd.DataFrame:
    """Topics by what to fix first. Columns `topic`, `k`, `complaints`, `share`, `association`.

    `share` is the complaints' share of all reviews, and `association` the correlation with the
    overall rating among reviews that mention the topic. The order is by their product. A topic
    with too few rated mentions has no association, and is ranked as if it had the median one.
    """
    rows = rows & findings.read
    overall = np.full(len(rows), np.nan) if reviews.overall is None else reviews.overall.values
    complaints = (findings.side[rows] < 0).sum(0)
    table = pd.DataFrame(
        {"topic": findings.names, "k": range(len(findings.names)), "complaints": complaints}
    )
    pairs = pd.DataFrame(findings.value[rows]).assign(overall=overall[rows])
    table["share"] = complaints / max(rows.sum(), 1)
    table["association"] = pairs.corr(min_periods=FEWEST_TO_JUDGE)["overall"].to_numpy()[:-1]
    known = table.association.dropna()
    link = table.association.fillna(known.median() if len(known) else 1).clip(lower=0)
    table["priority"] = table.share * link
    return table.sort_values(
        ["priority", "share"], ascending=False, kind="stable", ignore_index=True
    )


def to_fix(findings: Findings, reviews: Reviews, rows: Mask) -> pd.DataFrame:
    """The `priorities` that draw any complaint, each with its complaints' five best `words`."""
    table = priorities(findings, reviews, rows).query("complaints > 0")
    ranked = (opinion_words(findings, k, rows, praise=False) for k in table.k)
    return table.assign(words=[found.word.head(5).tolist() for found in ranked])


def periods(reviews: Reviews, size: str) -> pd.Series:
    """The first day of each review's week, month or quarter."""
    return pd.Series(reviews.dates).dt.to_period(PERIODS[size]).dt.start_time


def period_name(start: pd.Timestamp, size: str) -> str:
    names = {
        "Week": f"Week of {start.day} {start:%b %Y}",
        "Month": f"{start:%b %Y}",
        "Quarter": f"Q{start.quarter} {start.year}",
    }
    return names[size]


def fitting_period(reviews: Reviews, rows: Mask) -> str:
    """The finest period that leaves enough reviews in each, and not too many periods."""
    for size in ("Week", "Month"):
        count = periods(reviews, size)[rows].nunique()
        if count <= 3 or (count <= 36 and rows.sum() / count >= 30):
            return size
    return "Quarter"


def means_by(findings: Findings, key: pd.Series, rows: Mask) -> pd.DataFrame:
    """Columns `key`, `topic`, `k`, `mean`, `low`, `high` and `mentions`, by value of `key`."""
    grouped = pd.DataFrame(findings.value[rows]).groupby(key[rows].to_numpy())
    mean, spread, count = grouped.mean(), grouped.std().to_numpy(), grouped.count().to_numpy()
    margin = margin_of(spread, count)
    ends = np.array([[a.scale.low, a.scale.high] for a in findings.aspects]).T
    return pd.DataFrame(
        {
            "key": mean.index.repeat(mean.shape[1]),
            "topic": findings.names * len(mean),
            "k": np.tile(np.arange(mean.shape[1]), len(mean)),
            "mean": mean.to_numpy().ravel(),
            "low": np.clip(mean.to_numpy() - margin, *ends).ravel(),
            "high": np.clip(mean.to_numpy() + margin, *ends).ravel(),
            "mentions": count.ravel(),
        }
    )


def compare_groups(findings: Findings, key: pd.Series, rows: Mask) -> pd.DataFrame:
    """`means_by`, with `gap` from the other groups' mean, `too_small` and `differs`."""
    rows = rows & findings.read & key.notna().to_numpy()
    table = means_by(findings, key, rows)
    group, names = pd.factorize(key[rows], sort=True)
    total = np.nansum(findings.value[rows], 0)[table.k]
    others = (~np.isnan(findings.value[rows])).sum(0)[table.k] - table.mentions
    return table.assign(
        gap=table["mean"] - (total - table["mean"] * table.mentions) / others.where(others > 0),
        too_small=(table.mentions < FEWEST_TO_JUDGE) | (others < FEWEST_TO_JUDGE),
        differs=stands_out(findings.value[rows], group, len(names)).ravel(),
    )


def most_telling(groups: pd.DataFrame) -> pd.Series:
    """The row of `compare_groups` with the widest gap beyond chance, or else the most mentions."""
    return groups.loc[
        (groups.differs * groups.gap.abs().fillna(0) + groups.mentions / 1e9).idxmax()
    ]


def segment_names(reviews: Reviews, column: str) -> pd.Series:
    names = reviews.table[column].astype("str").fillna("").str.strip()
    return names.where(names != "", "(blank)")


def segments(reviews: Reviews, column: str, rows: Mask) -> pd.Series:
    """Each review's group. Past the largest `MOST_GROUPS`, the rest are one group."""
    names = segment_names(reviews, column)
    return names.where(names.isin(names[rows].value_counts().index[:MOST_GROUPS]), "(all others)")


def keyword_shifts(findings: Findings, before: Mask, after: Mask) -> pd.DataFrame:
    """Keywords whose share of reviews changed by more than chance, the largest rise first.

    Rows of the vocabulary, with `before` and `after`. The test is of two proportions with a
    continuity correction, at a false discovery rate of 5% (Benjamini and Hochberg).
    """
    from scipy import stats  # slow to import, and only this needs it

    words, size = findings.words, len(findings.words.vocabulary)
    counts, totals = [], []
    for rows in (before & findings.read, after & findings.read):
        kept = np.flatnonzero(rows[words.row] & (words.keyword >= 0))
        pairs = pd.unique(words.row[kept].astype(np.int64) * size + words.keyword[kept])
        counts.append(np.bincount(pairs % max(size, 1), minlength=size))
        totals.append(max(int(rows.sum()), 1))
    table = words.vocabulary.assign(before=counts[0] / totals[0], after=counts[1] / totals[1])
    both = counts[0] + counts[1]
    table, pooled = table[both >= FEWEST_TO_JUDGE], both[both >= FEWEST_TO_JUDGE] / sum(totals)
    step, change = 1 / totals[0] + 1 / totals[1], (table.after - table.before).to_numpy()
    z = (np.abs(change) - step / 2) / np.sqrt(pooled * (1 - pooled) * step + 1e-12)
    chance = stats.false_discovery_control((2 * special.ndtr(-z)).clip(max=1))
    table = table.assign(z=z * np.sign(change))[chance <= ALPHA]
    return table.sort_values("z", ascending=False).drop(columns="z")


def halves(reviews: Reviews, size: str, rows: Mask) -> tuple[list[pd.Timestamp], int]:
    """The periods that hold reviews, and where to split them for two halves of like size."""
    counts = periods(reviews, size)[rows].value_counts().sort_index()
    gaps = np.abs(counts.cumsum().to_numpy() - counts.sum() / 2)
    middle = int(gaps.argmin()) + 1 if len(counts) else 0
    return counts.index.tolist(), min(middle, len(counts) - 1)


def changes(findings: Findings, before: Mask, after: Mask) -> pd.DataFrame:
    """Columns `topic`, `k`, `before`, `after`, `change`, `too_small` and `differs`."""
    key = pd.Series(np.where(after, 1.0, np.where(before, 0.0, np.nan)))
    table = compare_groups(findings, key, before ^ after)
    later = table[table.key == 1]
    return later.assign(before=later["mean"] - later.gap, after=later["mean"], change=later.gap)[
        ["topic", "k", "before", "after", "change", "too_small", "differs"]
    ].reset_index(drop=True)
