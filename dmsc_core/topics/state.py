"""A dataset's topics as they outlive every analysis, and their counts in one analysis."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from dmsc_core.schema import POLARITIES, Mask
from dmsc_core.topics.catalogue import KINDS, OTHER, Statement
from dmsc_core.topics.finder import StatementList, TopicFinder
from dmsc_core.topics.passages import Corpus
from dmsc_core.topics.results import UNPLACED, Topic, Topics


@dataclass(frozen=True)
class EarlierTopic:
    """A topic that the user edited when topics were groups of passages. See `carry_over`.

    Attributes:
        keys: The hashes of its passages, which were cut at sentences.
    """

    name: str
    polarity: str
    hidden: bool
    keys: tuple[int, ...]


@dataclass(frozen=True)
class TopicState:
    """The statements that a dataset is judged against, and the topics that they make up.

    It holds no vector and no row, so it outlives the encoder and any change to the reviews.

    Attributes:
        topics: Every statement is in one, whether or not any review says it.
        searched: A hash of the passages and the catalogue's parts that were last searched.
        earlier: Topics that have yet to be carried over.
    """

    statements: StatementList = field(default_factory=StatementList)
    topics: tuple[Topic, ...] = ()
    searched: str = ""
    earlier: tuple[EarlierTopic, ...] = ()

    @cached_property
    def mark(self) -> str:
        """A hash of what the judge is asked. Renaming, merging and hiding leave it as it is."""
        asked = self.statements, sorted(self.owners), len(self.earlier)
        return hashlib.sha256(repr(asked).encode()).hexdigest()

    @cached_property
    def owners(self) -> dict[str, Topic]:
        """The topic of each statement, by its key."""
        return {statement.key: topic for topic in self.topics for statement in topic.statements}

    @property
    def next_id(self) -> int:
        return 1 + max((topic.id for topic in self.topics), default=-1)

    def with_topics_for(self, statements: Iterable[Statement]) -> TopicState:
        """Return the state with a new topic for each of these statements that is in none."""
        new = [statement for statement in statements if statement.key not in self.owners]
        made = (topic_of(statement, number) for number, statement in enumerate(new, self.next_id))
        return replace(self, topics=(*self.topics, *made))


def topic_of(statement: Statement, number: int) -> Topic:
    """Return the topic that counts just this statement, and is named by it."""
    bare = replace(statement, phrasings=()).masked()
    return Topic(number, bare.text, bare.kind, bare.aspect, (bare,), quoted=bare.from_file)


def extend(state: TopicState, corpus: Corpus, finder: TopicFinder) -> TopicState:
    """Return the state with the topics that these passages add. No topic's id changes."""
    keys, parts = corpus.passages.key[corpus.distinct], " ".join(finder.catalogue)
    searched = hashlib.sha256(keys.tobytes() + parts.encode()).hexdigest()[:16]
    if searched != state.searched:
        listed = finder.extend(corpus, state.statements)
        state = replace(state, statements=listed, searched=searched)
    return state.with_topics_for(finder.statements(state.statements))


def tabulate(state: TopicState, corpus: Corpus, finder: TopicFinder) -> pd.DataFrame:
    """Return all that `describe` needs of the passages. It holds for any state with this `mark`."""
    passages, judged = corpus.passages, finder.assign(corpus, state.statements)
    chances = np.column_stack([passages.chance_of(kind) for kind in KINDS])
    kind = np.where(chances.max(1) >= 0.5, chances.argmax(1), KINDS.index(OTHER))
    return pd.DataFrame({name: getattr(passages, name) for name in ("row", "start", "end")}).assign(
        polarity=pd.Categorical.from_codes(passages.side + 1, POLARITIES),
        kind=pd.Categorical.from_codes(kind, KINDS),
        statement=judged.statement.where(judged.counted, "").astype("category"),
        chance=judged.chance,
        ignored=corpus.copied | corpus.advertising,
    )


def describe(table: pd.DataFrame, state: TopicState, read: Mask) -> Topics:
    """Return the topics under their present names. This is quick, so a page may call it."""
    keys = table.statement.astype("category").cat
    owners = [state.owners.get(key) for key in keys.categories]
    ids = np.array([topic.id if topic else UNPLACED for topic in owners], np.int64)[keys.codes]
    kinds = np.array([topic.kind if topic else OTHER for topic in owners], object)[keys.codes]
    kind = pd.Categorical(np.where(ids == UNPLACED, table.kind, kinds), KINDS)
    return Topics(table.drop(columns="statement").assign(kind=kind, topic=ids), state.topics, read)
