"""The topics as a reader sees them under a filter: their names, aspects, quotes and coverage."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from dmsc_core.insights.groups import in_main_language
from dmsc_core.insights.intervals import FEWEST_TO_LIST
from dmsc_core.results import style
from dmsc_core.schema import Mask, Reviews
from dmsc_core.text import mend
from dmsc_core.text.masking import mask
from dmsc_core.topics.discovery import NAME_LENGTH, NO_ASPECT, as_name
from dmsc_core.topics.results import Topic, Topics


@dataclass(frozen=True, eq=False)
class TopicView:
    """The topics among the reviews in `rows`. `newest` is the reviews of the latest addition."""

    reviews: Reviews
    topics: Topics
    rows: Mask
    newest: Mask | None = None

    @cached_property
    def read(self) -> Mask:
        """(N,) the reviews in view that were read for topics."""
        return self.rows & self.topics.read

    @cached_property
    def _in_main_language(self) -> Mask:
        return in_main_language(self.reviews)

    def passages(self, topic: int, rows: Mask) -> pd.DataFrame:
        """Returns a passage of each of the topic's reviews: the main language's, surest first."""
        found = self.topics.quotes(topic, rows)
        return found.iloc[np.argsort(~self._in_main_language[found.row], kind="stable")]

    def _name(self, topic: Topic) -> str:
        """Returns its name. One that quotes a review out of view gives way to a passage in view."""
        if not topic.quoted or not (self.topics.read & ~self.rows).any():
            return topic.name
        found, texts, name = self.passages(topic.id, self.rows), self.reviews.texts, topic.name
        said = (mend(texts[at.row][at.start : at.end]) for at in found.itertuples())
        if found.empty or any(as_name(" ".join(text.split())) == name for text in said):
            return name
        best = found.iloc[np.argmax(found.end - found.start <= NAME_LENGTH)]
        return as_name(" ".join(mend(mask(texts[best.row], best.start, best.end)).split()))

    @cached_property
    def by_id(self) -> dict[int, Topic]:
        """Each topic as it is shown. One without an aspect of its own takes its rated aspect."""

        def aspect(topic: Topic) -> str:
            rated = topic.aspect == NO_ASPECT and topic.rated_aspect
            return style.title(rated) if rated else topic.aspect

        return {t.id: replace(t, name=self._name(t), aspect=aspect(t)) for t in self.topics.topics}

    @cached_property
    def new(self) -> set[int]:
        """The topics that came with the latest addition, in enough reviews to be listed."""
        if self.newest is None:
            return set()
        found = self.topics.counts(self.newest)
        return set(found.topic[found.reviews >= FEWEST_TO_LIST]) & set(
            self.topics.new_in(self.newest)
        )

    def share_covered(self, ids: Sequence[int]) -> float:
        """Returns the share of the complaining reviews that any of these problems counts."""
        complaining = self.topics.complaining & self.rows
        return float(self.topics.members(ids)[complaining].any(1).mean())
