"""The topics of some reviews, as pages, the summary and the commands read them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from dmsc_core.results.analysis import Analysis, voiced
from dmsc_core.schema import POLARITIES, Mask
from dmsc_core.text.masking import mask

NEGATIVE, NEUTRAL, POSITIVE = POLARITIES
MOOD, BRAND, HIDDEN = "mood", "brand", "hidden"
UNPLACED = -1
ASPECT_SHARE = 1 / 3
NEW_SHARE, NEW_RATE = 0.75, 10


@dataclass(frozen=True)
class Topic:
    """
    Attributes:
        id: The same in every analysis of a dataset.
        groups: The groups of passages that it is made of. New passages join a group.
        apart: Why it is left off the lists: `MOOD`, `BRAND` or `HIDDEN`. Empty if it is listed.
    """

    id: int
    name: str
    polarity: str
    groups: tuple[int, ...] = ()
    apart: str = ""
    aspect: str | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "name", mask(self.name))  # a stored or typed name may hold details


@dataclass(frozen=True, eq=False)
class Topics:
    """
    Attributes:
        passages: One row each: `row`, `start`, `end`, `polarity`, `topic` (an id, or `UNPLACED`),
            `counted` (it has its topic's polarity, and is no copy of an earlier passage) and
            `telling` (the higher, the better it is to quote).
        read: (N,) the reviews that were split into passages.
        sampled_from: (N,) if `read` is only a sample, all the reviews that could have been read.
    """

    passages: pd.DataFrame
    topics: tuple[Topic, ...]
    read: Mask
    sampled_from: Mask | None = None

    @classmethod
    def none(cls, read: Mask) -> Topics:
        kinds = dict.fromkeys(("row", "start", "end", "topic"), "int64")
        kinds |= {"polarity": "str", "counted": "bool", "telling": "float32"}
        return cls(pd.DataFrame(columns=list(kinds)).astype(kinds), (), read)

    @cached_property
    def by_id(self) -> dict[int, Topic]:
        return {topic.id: topic for topic in self.topics}

    @cached_property
    def _voices(self) -> pd.DataFrame:
        """Each review's best passage in each topic, the best first."""
        counted = self.passages[self.passages.counted]
        counted = counted.sort_values("telling", ascending=False, kind="stable")
        return counted.drop_duplicates(["topic", "row"])

    def _among(self, rows: Mask | None) -> pd.DataFrame:
        return self._voices if rows is None else self._voices[rows[self._voices.row]]

    def counts(self, rows: Mask | None = None) -> pd.DataFrame:
        """Columns `topic`, `name`, `polarity`, `apart`, `aspect` and `reviews`, the largest first.

        A topic with no review among `rows` is left out.
        """
        sizes = self._among(rows).topic.value_counts()
        found = [
            (topic.id, topic.name, topic.polarity, topic.apart, topic.aspect, sizes[topic.id])
            for topic in self.topics
            if topic.id in sizes
        ]
        columns = ["topic", "name", "polarity", "apart", "aspect", "reviews"]
        table = pd.DataFrame(found, columns=columns).astype({"topic": int, "reviews": int})
        return table.sort_values("reviews", ascending=False, kind="stable", ignore_index=True)

    def listed(self, polarity: str, rows: Mask | None = None) -> pd.DataFrame:
        """The `counts` of one polarity's topics, without those that are set apart."""
        table = self.counts(rows)
        return table[(table.polarity == polarity) & (table.apart == "")].reset_index(drop=True)

    def members(self, ids: Sequence[int] | pd.Series) -> Mask:
        """(N, T) the reviews that each of these topics counts."""
        found = np.zeros((len(self.read), len(ids)), dtype=bool)
        column = pd.Index(ids).get_indexer(self._voices.topic)
        found[self._voices.row[column >= 0], column[column >= 0]] = True
        return found

    def quotes(self, topic: int, rows: Mask | None = None) -> pd.DataFrame:
        """A passage of each review that the topic counts, the most telling first."""
        found = self._among(rows)
        return found[found.topic == topic]

    def new_in(self, added: Mask) -> list[int]:
        """The topics that came with these reviews: the others hardly ever had them."""
        now, before = (self._among(rows).topic.value_counts() for rows in (added, ~added))
        before = before.reindex(now.index, fill_value=0)
        sizes = (self.read & added).sum(), (self.read & ~added).sum()
        rarer = NEW_RATE * before * sizes[0] < now * sizes[1]
        return now.index[rarer & (now >= NEW_SHARE * (now + before))].tolist()

    def under(self, analysis: Analysis) -> Topics:
        """With each topic's aspect: the one whose telling word most often lies in its passages.

        A topic whose passages are seldom any aspect's has none.
        """
        own = self.passages[self.passages.counted & analysis.read[self.passages.row]]
        row, start, end = (own[name].to_numpy() for name in ("row", "start", "end"))
        at = analysis.focus[row]
        for polarity, offsets in (NEGATIVE, analysis.complaint_at), (POSITIVE, analysis.praise_at):
            at = np.where((own.polarity == polarity).to_numpy()[:, None], offsets[row], at)
        inside = voiced(analysis.mentioned[row]) & (at >= start[:, None]) & (at < end[:, None])
        table = pd.DataFrame(inside, columns=[aspect.name for aspect in analysis.aspects])
        shares = table.groupby([own.topic.to_numpy(), row]).any().groupby(level=0).mean()
        found = shares[(shares >= ASPECT_SHARE).any(axis=1)].idxmax(axis=1)
        return replace(self, topics=tuple(replace(t, aspect=found.get(t.id)) for t in self.topics))

    def table(self) -> pd.DataFrame:
        """Returns a row for each passage: `row`, `start`, `end`, `polarity`, `topic` and `name`.

        `topic` is `UNPLACED` unless the passage is counted, so distinct rows give a topic's count.
        """
        table = self.passages[["row", "start", "end", "polarity"]]
        table = table.assign(topic=self.passages.topic.where(self.passages.counted, UNPLACED))
        names = table.topic.map({topic.id: topic.name for topic in self.topics})
        table = table.assign(polarity=table.polarity.astype("str"), name=names.astype("str"))
        return table.sort_values(["row", "start"], ignore_index=True)
