"""A dataset's topics as they outlive every analysis, and their counts in one analysis."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from dmsc_core.schema import POLARITIES, Array, Mask
from dmsc_core.topics.ask import DOUBTFUL, SAYS, ask
from dmsc_core.topics.catalogue import KINDS, OTHER, Statement
from dmsc_core.topics.check import Answers, Check
from dmsc_core.topics.finder import COUNTED, StatementList, TopicFinder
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
class Answer:
    """A person's word on whether a passage says a statement. It outranks the judge.

    Attributes:
        passage: The passage's key, which holds in any analysis and under any encoder.
        drawn: Whether Check drew the passage at random. If not, an edit put it under the statement,
            and nobody has read it.
    """

    statement: str
    passage: int
    yes: bool = True
    drawn: bool = False


@dataclass(frozen=True)
class TopicState:
    """The statements that a dataset is judged against, and the topics that they make up.

    It holds no vector and no row, so it outlives the encoder and any change to the reviews.

    Attributes:
        topics: Every statement is in one, whether or not any review says it.
        searched: A hash of the passages and the catalogue's parts that were last searched.
        earlier: Topics that have yet to be carried over.
        answers: In the order in which they were given.
    """

    statements: StatementList = field(default_factory=StatementList)
    topics: tuple[Topic, ...] = ()
    searched: str = ""
    earlier: tuple[EarlierTopic, ...] = ()
    answers: tuple[Answer, ...] = ()

    @cached_property
    def mark(self) -> str:
        """A hash of what the judge is asked. Names, merges, hiding and answers leave it alone."""
        asked = self.statements, sorted(self.owners), len(self.earlier)
        return hashlib.sha256(repr(asked).encode()).hexdigest()

    @cached_property
    def owners(self) -> dict[str, Topic]:
        """The topic of each statement, by its key."""
        return {statement.key: topic for topic in self.topics for statement in topic.statements}

    @property
    def next_id(self) -> int:
        return 1 + max((topic.id for topic in self.topics), default=-1)

    @cached_property
    def checked(self) -> list[Topic]:
        """The topics that a person has given answers on."""
        keys = {answer.statement for answer in self.answers if answer.drawn}
        return [topic for topic in self.topics if any(s.key in keys for s in topic.statements)]

    def drawn_answers(self, topic: Topic) -> Answers:
        """Return the answers that a person gave on a topic, the newest last."""
        keys = {statement.key for statement in topic.statements}
        own = (answer for answer in self.answers if answer.drawn and answer.statement in keys)
        return {(answer.statement, answer.passage): answer.yes for answer in own}

    def with_passages_under(self, statement: Statement, keys: Array) -> TopicState:
        """Return the state in which these passages count under the statement, and no other."""
        new = (Answer(statement.key, key) for key in keys.tolist())
        return replace(self, answers=(*self.answers, *new))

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


def passage_table(corpus: Corpus) -> pd.DataFrame:
    """Return the columns of `tabulate` that no statement changes, with a row for each passage."""
    passages = corpus.passages
    chances = np.column_stack([passages.chance_of(kind) for kind in KINDS])
    kind = np.where(chances.max(1) >= 0.5, chances.argmax(1), KINDS.index(OTHER))
    own = pd.DataFrame({name: getattr(passages, name) for name in ("row", "start", "end", "key")})
    return own.assign(
        polarity=pd.Categorical.from_codes(passages.side + 1, POLARITIES),
        kind=pd.Categorical.from_codes(kind, KINDS),
        ignored=corpus.copied | corpus.advertising,
    )


def tabulate(state: TopicState, corpus: Corpus, finder: TopicFinder) -> pd.DataFrame:
    """Return all that `describe` needs of the passages. It holds for any state with this `mark`.

    Each passage has a row with its likeliest `statement`, and one more for each saved question
    that it may answer.
    """
    own, listed = passage_table(corpus), state.statements
    tables = [own.join(finder.assign(corpus, listed))]
    for question in listed.asked:
        chance = ask(corpus, finder, listed, question.text).chance
        said = own.assign(statement=question.key, chance=chance, counted=chance >= SAYS)
        tables.append(said[chance >= DOUBTFUL])
    return pd.concat(tables, ignore_index=True).astype({"statement": "category"})


def _with_edits(table: pd.DataFrame, state: TopicState) -> pd.DataFrame:
    """Return the table with each passage under the statement that an edit put it under."""
    own = (answer for answer in state.answers if not answer.drawn)
    if not (put := {a.passage: a.statement for a in own if a.statement in state.owners}):
        return table
    moved = table.key.isin(put) & ~table.ignored & ~table.duplicated(["row", "start"])
    statement = table.statement.astype("str").mask(moved, table.key[moved].map(put))
    chance = table.chance.where(statement == table.statement.astype("str"), 0)
    chance = chance.mask(moved, chance.clip(COUNTED))
    return table.assign(statement=statement, chance=chance, counted=table.counted | moved)


def describe(table: pd.DataFrame, state: TopicState, read: Mask) -> Topics:
    """Return the topics under their present names. This is quick, so a page may call it."""
    table = _with_edits(table, state)
    keys = table.statement.astype("category").cat
    owners = [state.owners.get(key) for key in keys.categories]
    ids = np.array([topic.id if topic else UNPLACED for topic in owners], np.int64)[keys.codes]
    ids = np.where(table.counted, ids, UNPLACED)
    kinds = np.array([topic.kind if topic else OTHER for topic in owners], object)[keys.codes]
    kind = pd.Categorical(np.where(ids == UNPLACED, table.kind, kinds), KINDS)
    passages = table.drop(columns="counted").assign(kind=kind, topic=ids)
    return Topics(passages, state.topics, read)


def check_of(topic: Topic, topics: Topics, state: TopicState, corpus: Corpus) -> Check:
    """Return a topic's check, with the state's answers. It is quick once the topic has any."""
    answers = state.drawn_answers(topic)
    if begun := topics.checks.get(topic.id):
        return Check(begun.pool, answers)
    keys = [statement.key for statement in topic.statements]
    return Check.of(topics.passages, topic.id, keys, corpus, answers)


def with_answers(topics: Topics, state: TopicState, corpus: Corpus) -> Topics:
    """Return the topics of `describe` as a person's answers leave them. Nothing is judged."""
    checks = {topic.id: check_of(topic, topics, state, corpus) for topic in state.checked}
    for number, check in checks.items():
        topics = topics.with_check(number, check, check.counted(corpus))
    return topics
