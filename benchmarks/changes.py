"""How often "What changed" names a rise that is spread over three topics, and how often noise.

The reviews are simulated, so the data folder is not read.
"""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.common import Results, main
from dmsc_core.insights import measures
from dmsc_core.insights.findings import Findings
from dmsc_core.insights.summary import Summary
from dmsc_core.schema import Columns, Ratings, Reviews, Scale
from dmsc_core.topics.catalogue import PROBLEM
from dmsc_core.topics.results import Topic, Topics

RUNS, EARLIER, LATER, TOPICS_AN_ASPECT = 1000, 300, 50, 3
RISING = "Support"
OTHER_SHARES = (0.15, 0.1, 0.08, 0.06, 0.04, 0.03, 0.02)
"""The share of reviews that complain of each other aspect, in both periods."""


def simulated(rng: np.random.Generator, fall: float, others: tuple[float, ...]) -> Summary:
    """Return reviews in which complaints about `RISING` go from 6% to 25%.

    Each complaint takes a star off its review, and later reviews lose a further `fall`.
    """
    count = EARLIER + LATER
    later = np.arange(count) >= EARLIER
    shares = np.column_stack([np.where(later, 0.25, 0.06), np.tile(others, (count, 1))])
    complains = rng.random(shares.shape) < shares
    row, aspect = np.nonzero(complains)
    topic = aspect * TOPICS_AN_ASPECT + rng.integers(TOPICS_AN_ASPECT, size=len(row))
    stars = 4.7 - complains.sum(1) - fall * later + rng.normal(0, 0.8, count)
    texts = [f"This is review number {n}." for n in range(count)]
    reviews = Reviews(
        table=pd.DataFrame({"text": texts}),
        columns=Columns(("text",)),
        texts=texts,
        ids=texts,
        status=np.full(count, "ok"),
        duplicate=np.zeros(count, bool),
        language=np.full(count, "en"),
        overall=Ratings(stars.round().clip(1, 5), Scale(1, 5)),
        dates=np.where(later, "2024-12-15", "2023-12-15").astype("datetime64[s]"),
    )
    names = np.repeat([RISING, *(f"Aspect {k}" for k in range(len(others)))], TOPICS_AN_ASPECT)
    listed = tuple(Topic(n, f"Problem {n}", PROBLEM, str(name)) for n, name in enumerate(names))
    passages = pd.DataFrame({"row": row, "topic": topic}).assign(
        start=0, end=4, polarity="negative", kind=PROBLEM, chance=1.0, ignored=False
    )
    return Summary("", reviews, Findings.none(count), Topics(passages, listed, reviews.readable))


def named(summary: Summary) -> set[str]:
    """Return the aspects of the movers."""
    movers = (shift for comparison in summary.changes for shift in comparison.movers)
    return {shift.mentions.parents[shift.k] or shift.title for shift in movers}


def named_topic_by_topic(summary: Summary) -> bool:
    """Return whether the baseline finds the rise: a test of each topic, with Bonferroni's rule."""
    assert summary.change
    topics = summary.by_kind[PROBLEM].mentions
    shares = [topics.measure(k) for k in range(len(topics.keys))]
    found = measures.changes(shares, summary.change.before.group, summary.change.after.group)
    return any(c.gap.differs and p == RISING for c, p in zip(found, topics.parents, strict=True))


def rates(runs: int, fall: float, others: tuple[float, ...] = OTHER_SHARES) -> Results:
    rng, found = np.random.default_rng(0), []
    for _ in range(runs):
        summary = simulated(rng, fall, others)
        assert summary.reviews.dates is not None
        shuffled = replace(summary.reviews, dates=rng.permutation(summary.reviews.dates))
        movers = named(summary)
        found.append(
            {
                "rise_named": RISING in movers,
                "rise_named_topic_by_topic": named_topic_by_topic(summary),
                "false_discovery_rate": len(movers - {RISING}) / max(len(movers), 1),
                "shuffled_dates_name_something": bool(named(replace(summary, reviews=shuffled))),
            }
        )
    return dict(pd.DataFrame(found).mean())


def measure(_: Path, runs: str = str(RUNS)) -> Results:
    return {
        "8 aspects, and the rating falls by a further star": rates(int(runs), 1),
        "8 aspects, and the rating falls only with the rise": rates(int(runs), 0),
        "15 aspects, and the rating falls by a further star": rates(int(runs), 1, OTHER_SHARES * 2),
    }


if __name__ == "__main__":
    main(measure)
