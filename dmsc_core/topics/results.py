"""The topics of some reviews, as pages, the summary and the commands read them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from dmsc_core.results.analysis import Analysis, voiced
from dmsc_core.schema import POLARITIES, Mask
from dmsc_core.text.masking import mask
from dmsc_core.topics.catalogue import PROBLEM, Statement
from dmsc_core.topics.check import Check

NEGATIVE, NEUTRAL, POSITIVE = POLARITIES
UNPLACED = -1
ASPECT_SHARE = 1 / 3  # of a topic's reviews, from which a rated aspect holds it
NEW_SHARE, NEW_RATE = 0.75, 10


@dataclass(frozen=True)
class Topic:
    """A statement, or several that the user merged, under a name.

    Attributes:
        id: The same in every analysis of a dataset.
        kind: One of `catalogue.KINDS`.
        aspect: That of its first statement, such as "Support".
        statements: What it counts, without their phrasings.
        quoted: Whether its name is a passage of the file.
        rated_aspect: The dataset's rated aspect that holds its passages. See `Topics.under`.
    """

    id: int
    name: str
    kind: str
    aspect: str
    statements: tuple[Statement, ...] = ()
    quoted: bool = False
    hidden: bool = False
    rated_aspect: str | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "name", mask(self.name))  # a found or typed name may hold details


@dataclass(frozen=True, eq=False)
class Topics:
    """Some reviews' passages, and the topics that they say.

    Attributes:
        passages: One row each, with `row`, `start`, `end`, `polarity`, `kind`, `topic` (an id, or
            `UNPLACED` unless it is counted), the `chance` that it says its likeliest topic, and
            `ignored` (it is advertising, or a copy of an earlier passage). A saved question or a
            person's yes gives a passage a further row. A check needs its `key` and `statement`.
        read: (N,) the reviews that were split into passages.
        sampled_from: (N,) if `read` is only a sample, all the reviews that could have been read.
        checks: By topic, the answers that a person gave. `passages` follow them.
        reader: The chat model that read the reviews, if the built-in reader did not.
        unread: How many reviews it was sent, and could not read. They are not in `read`.
    """

    passages: pd.DataFrame
    topics: tuple[Topic, ...]
    read: Mask
    sampled_from: Mask | None = None
    checks: Mapping[int, Check] = field(default_factory=dict)
    reader: str = ""
    unread: int = 0

    @classmethod
    def none(cls, read: Mask) -> Topics:
        types = dict.fromkeys(("row", "start", "end", "topic"), "int64")
        types |= {"polarity": "str", "kind": "str", "chance": "float32", "ignored": "bool"}
        return cls(pd.DataFrame(columns=list(types)).astype(types), (), read)

    @cached_property
    def by_id(self) -> dict[int, Topic]:
        return {topic.id: topic for topic in self.topics}

    @cached_property
    def _counted(self) -> pd.DataFrame:
        return self.passages[self.passages.topic != UNPLACED]

    @cached_property
    def _surest(self) -> pd.DataFrame:
        """Each review's surest passage in each topic, the surest first."""
        counted = self._counted.sort_values("chance", ascending=False, kind="stable")
        return counted.drop_duplicates(["topic", "row"])

    def _among(self, rows: Mask | None) -> pd.DataFrame:
        return self._surest if rows is None else self._surest[rows[self._surest.row]]

    def _reviews_of(self, passages: pd.DataFrame) -> Mask:
        return np.bincount(passages.row, minlength=len(self.read)) > 0

    def counts(self, rows: Mask | None = None) -> pd.DataFrame:
        """Return the topics that count any review among `rows`, the largest first.

        The columns are `topic`, `name`, `kind`, `aspect`, `rated_aspect`, `quoted`, `hidden` and
        `reviews`.
        """
        sizes = self._among(rows).topic.value_counts().to_dict()
        names = ["name", "kind", "aspect", "rated_aspect", "quoted", "hidden"]
        found = [
            (topic.id, *(getattr(topic, name) for name in names), sizes[topic.id])
            for topic in self.topics
            if topic.id in sizes
        ]
        table = pd.DataFrame(found, columns=["topic", *names, "reviews"])
        table = table.astype({"topic": int, "quoted": bool, "hidden": bool, "reviews": int})
        return table.sort_values("reviews", ascending=False, kind="stable", ignore_index=True)

    def listed(self, kind: str, rows: Mask | None = None) -> pd.DataFrame:
        """Return the `counts` of one kind's topics, without the hidden ones."""
        table = self.counts(rows)
        return table[(table.kind == kind) & ~table.hidden].reset_index(drop=True)

    def members(self, ids: Sequence[int] | pd.Series) -> Mask:
        """Return the (N, T) reviews that each of these topics counts."""
        found = np.zeros((len(self.read), len(ids)), dtype=bool)
        column = pd.Index(ids).get_indexer(self._surest.topic)
        found[self._surest.row[column >= 0], column[column >= 0]] = True
        return found

    def quotes(self, topic: int, rows: Mask | None = None) -> pd.DataFrame:
        """Return a passage of each review that the topic counts, the surest first."""
        found = self._among(rows)
        return found[found.topic == topic]

    def overlapping(self, spans: pd.DataFrame) -> pd.DataFrame:
        """Return the passages that overlap these spans of `row`, `start` and `end`."""
        both = self.passages.merge(spans[["row", "start", "end"]], on="row", suffixes=("", "_span"))
        return both[(both.start < both.end_span) & (both.start_span < both.end)]

    @cached_property
    def _complaints(self) -> pd.DataFrame:
        own = self.passages[~self.passages.ignored]
        return own[(own.polarity == NEGATIVE) | ((own.kind == PROBLEM) & (own.topic != UNPLACED))]

    @cached_property
    def complaining(self) -> Mask:
        """(N,) the reviews that have a negative passage, or count under a problem."""
        return self._reviews_of(self._complaints)

    @cached_property
    def covered(self) -> Mask:
        """(N,) the reviews that count under a problem on the list. All of them complain."""
        return self._reviews_of(self._counted[self._counted.topic.isin(self.listed(PROBLEM).topic)])

    def coverage(self, rows: Mask | None = None) -> tuple[int, int]:
        """Return how many complaining reviews the listed problems cover, and how many there are."""
        among = self.read if rows is None else rows
        return int((self.covered & among).sum()), int((self.complaining & among).sum())

    def rest(self, rows: Mask | None = None) -> pd.DataFrame:
        """Return a passage of each complaining review that is not `covered`.

        Those that state a problem come before those that give no reason.
        """
        left = ~self.covered if rows is None else ~self.covered & rows
        found = self._complaints[left[self._complaints.row]]
        return found.iloc[np.argsort(found.kind != PROBLEM, kind="stable")].drop_duplicates("row")

    def new_in(self, added: Mask) -> list[int]:
        """Return the topics that came with these reviews: the others hardly ever had them."""
        now, before = (self._among(rows).topic.value_counts() for rows in (added, ~added))
        before = before.reindex(now.index, fill_value=0)
        sizes = (self.read & added).sum(), (self.read & ~added).sum()
        rarer = NEW_RATE * before * sizes[0] < now * sizes[1]
        return now.index[rarer & (now >= NEW_SHARE * (now + before))].tolist()

    def under(self, analysis: Analysis) -> Topics:
        """Return the topics, each with its `rated_aspect`.

        That is the one named like its own aspect. Failing that, it is the one whose keyword most
        often lies in its passages, or none if that is seldom so.
        """
        own = self._counted[analysis.read[self._counted.row]]
        row, start, end = (own[name].to_numpy() for name in ("row", "start", "end"))
        at, names = analysis.focus[row], [aspect.name for aspect in analysis.aspects]
        for polarity, offsets in (NEGATIVE, analysis.complaint_at), (POSITIVE, analysis.praise_at):
            at = np.where((own.polarity == polarity).to_numpy()[:, None], offsets[row], at)
        inside = voiced(analysis.mentioned[row]) & (at >= start[:, None]) & (at < end[:, None])
        table = pd.DataFrame(inside, columns=names)
        shares = table.groupby([own.topic.to_numpy(), row]).any().groupby(level=0).mean()
        found = shares[(shares >= ASPECT_SHARE).any(axis=1)].idxmax(axis=1)
        alike = {name.casefold(): name for name in names}
        linked = (
            replace(topic, rated_aspect=alike.get(topic.aspect.casefold(), found.get(topic.id)))
            for topic in self.topics
        )
        return replace(self, topics=tuple(linked))

    def with_check(self, topic: int, check: Check, counted: pd.DataFrame) -> Topics:
        """Return the topics, with these passages in the place of those that one of them counted."""
        others = self.passages.assign(topic=self.passages.topic.replace(topic, UNPLACED))
        own = counted[others.columns].assign(topic=topic, kind=self.by_id[topic].kind)
        passages = pd.concat([others, own.astype({"kind": others.kind.dtype})], ignore_index=True)
        return replace(self, passages=passages, checks={**self.checks, topic: check})

    def table(self) -> pd.DataFrame:
        """Return a row for each passage, as `dmsc topics` writes it.

        `topic` is `UNPLACED` unless the passage is counted, so distinct rows give a topic's count.
        """
        own = self.passages.sort_values("topic", ascending=False, kind="stable")
        own = own[(own.topic != UNPLACED) | ~own.duplicated(["row", "start"])]
        table = own[["row", "start", "end"]].assign(
            polarity=own.polarity.astype("str"),
            topic=own.topic,
            name=own.topic.map({topic.id: topic.name for topic in self.topics}).astype("str"),
            kind=own.kind.astype("str"),
            aspect=own.topic.map({topic.id: topic.aspect for topic in self.topics}).astype("str"),
            chance=own.chance.astype(float).round(3),
        )
        table = table.assign(reader=self.reader) if self.reader else table
        return table.sort_values(["row", "start"], ignore_index=True)
