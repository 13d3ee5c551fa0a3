"""Makes statements of the topics that a user edited when topics were groups of passages.

Such a topic takes over the statements whose passages it mostly held. The rest of its passages
become the phrasings of a statement of its own. Each gets an answer, so the judge cannot move it.
"""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import pandas as pd

from dmsc_core.schema import Array, Rows
from dmsc_core.text import fold
from dmsc_core.topics.catalogue import FOUND, OTHER, PRAISE, PROBLEM, REQUEST, Statement
from dmsc_core.topics.discovery import NO_ASPECT
from dmsc_core.topics.finder import TopicFinder
from dmsc_core.topics.passages import Corpus, text_key, unit
from dmsc_core.topics.results import NEGATIVE, POSITIVE, Topic
from dmsc_core.topics.state import EarlierTopic, TopicState, topic_of

PHRASINGS = 40
_KINDS = {NEGATIVE: PROBLEM, POSITIVE: PRAISE}
_SIDES = {PROBLEM: (-1,), PRAISE: (1,), OTHER: (-1, 0)}  # of the passages that such a topic counted


def _own_statement(old: EarlierTopic, aspect: str, corpus: Corpus, at: Rows) -> Statement:
    vectors = corpus.vectors(at)
    central = at[np.argsort(-vectors @ unit(vectors.sum(0)), kind="stable")[:PHRASINGS]]
    key = f"{FOUND}/earlier-{text_key(repr((fold(old.name), old.keys))) % 16**12:012x}"
    text, *phrasings = corpus.texts(central) or [old.name]
    kind = _KINDS.get(old.polarity, OTHER)
    return Statement(key, kind, aspect, text, tuple(phrasings))


def carry_over(state: TopicState, corpus: Corpus, keys: Array, finder: TopicFinder) -> TopicState:
    """Return the state with a topic for each of its `earlier` ones, of the same name.

    `keys` has, for each passage, the key of the earlier and longer passage that held it.
    """
    if not len(corpus.distinct):
        return state
    listed = finder.with_parts(corpus, state.statements)
    # A statement whose topic the user has edited since then is left where it is.
    edited = {key for key, t in state.owners.items() if t != topic_of(t.statements[0], t.id)}
    free = {s.key: s for s in finder.statements(listed) if s.key not in edited}
    judged = finder.assign(corpus, listed).iloc[corpus.distinct]
    said = judged.statement.where(judged.counted)
    sizes, sentences = said.value_counts(), keys[corpus.distinct]
    sides, carried = corpus.passages.side[corpus.distinct], list[Topic]()
    # Earlier topics had no kind for requests, and held them as complaints.
    requests = corpus.passages.chance_of(REQUEST)[corpus.distinct] >= 0.5
    for old in state.earlier:
        kind = _KINDS.get(old.polarity, OTHER)
        fits = np.isin(sides, _SIDES[kind]) | (requests & (kind == PROBLEM))
        inside = np.isin(sentences, old.keys) & fits
        held: pd.Series = said[inside].value_counts()
        mostly = held.index[(2 * held > sizes[held.index]) | (2 * held > inside.sum())]
        same_side = (key for key in mostly if key in free)
        taken = [free.pop(k) for k in same_side if (free[k].kind == PRAISE) == (kind == PRAISE)]
        groups = [corpus.distinct[inside & said.isin([s.key]).to_numpy()] for s in taken]
        rest = corpus.distinct[inside & ~said.isin([s.key for s in taken]).to_numpy()]
        if len(rest) or not taken:
            aspect = taken[0].aspect if taken else NO_ASPECT
            taken.append(_own_statement(old, aspect, corpus, rest))
            listed = listed.replacing([], taken[-1:])
            groups.append(rest)
        for statement, at in zip(taken, groups, strict=True):
            state = state.with_passages_under(statement, corpus.passages.key[at])
        bare = tuple(replace(statement, phrasings=()).masked() for statement in taken)
        number = state.next_id + len(carried)
        carried.append(Topic(number, old.name, kind, taken[0].aspect, bare, hidden=old.hidden))
    moved = {statement.key for topic in carried for statement in topic.statements}
    kept = (topic for topic in state.topics if topic.statements[0].key not in moved)
    return replace(state, statements=listed, topics=(*kept, *carried), earlier=())
