"""The complaints, or the praise, of aspects and of topics in one shape, with quotes that differ."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from dmsc_core.insights import measures
from dmsc_core.insights.findings import Findings, Quote, quote
from dmsc_core.insights.groups import main_language
from dmsc_core.insights.measures import Measure
from dmsc_core.results import style
from dmsc_core.schema import Array, Mask, Reviews, Rows
from dmsc_core.topics.topic_results import NEGATIVE, POSITIVE, Topics

TOPIC = "topic"
MOST_TOPICS = 60
ALIKE = 0.6


@dataclass(frozen=True, eq=False)
class Quotes:
    """One for each of `rows`, the most telling first. `at` makes the one at a place in them."""

    rows: Rows
    at: Callable[[int], Quote]


@dataclass(frozen=True, eq=False)
class Remarks:
    """Which of N reviews complain of, or which praise, each of K aspects, themes or topics.

    Attributes:
        good: 1 for praise, -1 for complaints.
        keys: What tells them apart: an aspect's name, or a topic's number.
        under: For a topic, the aspect that it belongs to. Empty if there is none.
        read: (N,) the reviews that were looked at.
        made: (N, K)
        quotes: Of the one at `k`, among some rows.
    """

    kind: str
    good: int
    keys: Sequence[str | int]
    titles: Sequence[str]
    under: Sequence[str]
    read: Mask
    made: Mask
    quotes: Callable[[int, Mask], Quotes]

    def counts(self, rows: Mask) -> Array:
        """(K,) how many of these reviews make each."""
        return np.count_nonzero(self.made & rows[:, None], axis=0)

    def measure(self, k: int) -> Measure:
        return measures.share(self.titles[k], self.made[:, k], self.read, self.good)


def of_aspects(reviews: Reviews, findings: Findings, good: int) -> Remarks:
    voiced = findings.praise if good > 0 else findings.complaints

    def quotes(k: int, rows: Mask) -> Quotes:
        found = np.flatnonzero(rows & voiced.made[:, k])
        foreign = ~main_language(reviews)[found]
        found = found[np.lexsort((-voiced.sure[found, k], foreign, reviews.duplicate[found]))]
        offsets = voiced.at[found, k]
        return Quotes(found, lambda at: quote(reviews, findings.words, k, found[at], offsets[at]))

    titles = [style.title(name) for name in findings.names]
    return Remarks(
        "aspect",
        good,
        findings.names,
        titles,
        [""] * len(titles),
        findings.read,
        voiced.made,
        quotes,
    )


def of_topics(reviews: Reviews, topics: Topics, good: int, rows: Mask) -> Remarks:
    """The `MOST_TOPICS` that are largest among these rows."""
    listed = topics.listed(POSITIVE if good > 0 else NEGATIVE, rows).head(MOST_TOPICS)
    ids = listed.topic.tolist()

    def quotes(k: int, among: Mask) -> Quotes:
        found = topics.quotes(ids[k], among)

        def passage(at: int) -> Quote:
            row, start, end = (int(found[name].iloc[at]) for name in ("row", "start", "end"))
            return Quote(row, (start, end), ((reviews.texts[row][start:end], 0.0),))

        return Quotes(found.row.to_numpy(), passage)

    made = np.asfortranarray(topics.members(ids))
    under = [style.title(topics.by_id[topic].aspect or "") for topic in ids]
    return Remarks(TOPIC, good, ids, listed.name.tolist(), under, topics.read, made, quotes)


def differing(quotes: Iterable[Quote], count: int, unlike: Sequence[Quote] = ()) -> list[Quote]:
    """The first `count` that share under `ALIKE` of their words with each other and `unlike`."""

    def words(said: Quote) -> set[str]:
        return set(re.findall(r"\w+", said.text.casefold()))

    kept, seen = list[Quote](), [words(said) for said in unlike]
    for said in quotes:
        own = words(said)
        if all(len(own & other) < ALIKE * max(len(own), len(other)) for other in seen):
            kept.append(said)
            seen.append(own)
        if len(kept) >= count:
            break
    return kept
