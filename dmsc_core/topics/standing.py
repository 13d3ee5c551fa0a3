"""The topics that stand, and how passages that they have not met join them or form new ones."""

from __future__ import annotations

import hashlib
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from dmsc_core.schema import POLARITIES, Array, Mask, Rows
from dmsc_core.topics import grouping
from dmsc_core.topics.corpus import CENTRE_SAMPLE, Corpus
from dmsc_core.topics.grouping import SAMPLE
from dmsc_core.topics.topic_names import Namer
from dmsc_core.topics.topic_results import MOOD, POSITIVE, UNPLACED, Topic, Topics

UNMET = -2
MOOD_ALONE, MOOD_WORDS = 0.66, 9  # a longer passage is left to its group's mean
MOOD_NAMES = ("Displeased, with no reason given", "No opinion", "Pleased, with no reason given")
"""Groups 0 to 2 hold the passages of mood alone, by polarity."""
NOVELTY = 0.15  # how much better a new group must suit its passages than the standing ones do


@dataclass(frozen=True, eq=False)
class Standing:
    """Topics, and the group of each passage that has been met, by its key.

    It holds no vector and no row, so it outlives the encoder and any change to the reviews.
    """

    topics: tuple[Topic, ...] = ()
    keys: Array = field(default_factory=lambda: np.zeros(0, np.int64))
    groups: Array = field(default_factory=lambda: np.zeros(0, np.int32))

    def groups_of(self, keys: Array) -> Array:
        return np.append(self.groups, np.int32(UNMET))[pd.Index(self.keys).get_indexer(keys)]

    def placing(self, keys: Array, groups: Array, topics: tuple[Topic, ...]) -> Standing:
        keys, first = np.unique(np.concatenate([keys, self.keys]), return_index=True)
        return Standing(topics, keys, np.concatenate([groups, self.groups])[first].astype(np.int32))

    @property
    def mark(self) -> str:
        """Changes when any passage changes its group."""
        return hashlib.sha256(self.keys.tobytes() + self.groups.tobytes()).hexdigest()

    @property
    def free(self) -> int:
        """A number that no topic or group has had, nor any above it."""
        return 1 + max((n for t in self.topics for n in (t.id, *t.groups)), default=-1)


def _novel(corpus: Corpus, at: Rows, labels: Array, standing: Array) -> list[Rows]:
    """The groups of `labels` that are not what the `standing` centres say already."""
    found = [at[labels == label] for label in np.unique(labels[labels >= 0])]

    def differs(own: Rows) -> bool:
        settings = corpus.settings
        within = grouping.cohesion(corpus.vectors(own)) if len(own) > 1 else settings.fit + NOVELTY
        twin = (standing @ corpus.centre(own)).max() >= settings.same * within
        return bool(not twin and within >= corpus.nearest(own, standing)[1].mean() + NOVELTY)

    return list(filter(differs, found)) if len(standing) else found


def _settle(corpus: Corpus, group: Array, pool: Rows, old: dict[int, Rows], free: int) -> list[int]:
    """Place the unplaced passages of `pool`, in `group`. Returns the new groups, from `free`."""
    settings, made = corpus.settings, list[int]()
    centres = {number: corpus.centre(at) for number, at in old.items()}
    standing = np.array(list(centres.values()))
    # A topic takes one voice among under 100 opinions, two among under 1,000, and so on.
    fewest = len(str(np.count_nonzero(corpus.passages.side[pool]) // 10))
    for coarse in (True, False):
        some = pool[group[pool] < 0][:SAMPLE]
        vectors = corpus.vectors(some)
        labels = (
            grouping.group(vectors, settings)
            if coarse
            else grouping.pockets(vectors, corpus.times[some], fewest, settings)
        )
        for own in _novel(corpus, some, labels, standing):
            if corpus.times[own].sum() >= fewest:
                made.append(number := free + len(made))
                group[own], centres[number] = number, corpus.centre(own)
        if centres:
            rest = pool[group[pool] < 0]
            which, cosine = corpus.nearest(rest, np.array(list(centres.values())))
            group[rest] = np.where(cosine >= settings.fit, np.array(list(centres))[which], UNPLACED)
    return made


def extend(standing: Standing, corpus: Corpus) -> Standing:
    """With every passage met. One that was placed before stays where it is.

    Praise is grouped apart from the rest, so that no topic holds both sides of a matter.
    """
    passages, distinct = corpus.passages, corpus.distinct
    group = standing.groups_of(passages.key)
    if not (group[distinct] == UNMET).any():
        return standing
    old, group = corpus.members(group), group.clip(UNPLACED)
    alone = (passages.mood >= MOOD_ALONE) & (passages.words <= MOOD_WORDS) & (group < 0)
    moody = distinct[alone[distinct]]
    group[moody] = passages.side[moody] + 1
    free, found = max(standing.free, len(MOOD_NAMES)), list[list[int]]()
    for praise in (False, True):
        pool = distinct[(passages.side[distinct] > 0) == praise]
        theirs = (t.groups for t in standing.topics if (t.polarity == POSITIVE) == praise)
        own = {g: old[g] for groups in theirs for g in groups if g in old and g >= len(MOOD_NAMES)}
        made = np.array(_settle(corpus, group, pool, own, free), dtype=int)
        members, free = corpus.members(group), free + len(made)
        vectors = [corpus.vectors(members[number][:CENTRE_SAMPLE]) for number in made]
        same = grouping.alike(vectors, corpus.settings)
        found += [made[same == label].tolist() for label in np.unique(same)]

    topics, namer = list(standing.topics), Namer(corpus)
    held = {number for topic in topics for number in topic.groups}
    owned = [distinct[np.isin(group[distinct], groups)] for groups in found]
    # Lists keep this order among topics of one size, of which a small file has many.
    order = np.argsort([-corpus.appeal[own].max() for own in owned], kind="stable")
    for number, at in enumerate(order, start=standing.free):
        topics.append(namer.topic(number, found[at], owned[at]))
    for at, side in enumerate(sorted(set(group[moody].tolist()) - held)):
        number = standing.free + len(found) + at
        topics.append(Topic(number, MOOD_NAMES[side], POLARITIES[side], (side,), MOOD))
    return standing.placing(passages.key[distinct], group[distinct], tuple(topics))


def tabulate(standing: Standing, corpus: Corpus) -> pd.DataFrame:
    """All that `describe` needs of the passages. It holds through renaming, hiding and merging."""
    passages = corpus.passages
    group = standing.groups_of(passages.key).clip(UNPLACED)
    centres = {number: corpus.centre(at) for number, at in corpus.members(group).items()}
    telling = np.zeros(len(passages), np.float32)
    for number, own in pd.Series(group).groupby(group).indices.items():
        if number in centres:
            telling[own] = corpus.telling(own, centres[number])
    columns = {name: getattr(passages, name) for name in ("row", "start", "end")}
    side = passages.side.astype(np.int8)
    return pd.DataFrame(columns).assign(
        side=side, group=group, copied=corpus.copied, telling=telling
    )


def describe(table: pd.DataFrame, topics: tuple[Topic, ...], read: Mask) -> Topics:
    """`table` is from `tabulate`."""
    owners = {group: topic for topic in topics for group in topic.groups}
    ids = table.group.map({group: topic.id for group, topic in owners.items()})
    sides = table.group.map({g: POLARITIES.index(t.polarity) - 1 for g, t in owners.items()})
    passages = table[["row", "start", "end", "telling"]].assign(
        polarity=pd.Categorical.from_codes(table.side + 1, POLARITIES),
        topic=ids.fillna(UNPLACED).astype(np.int64),
        counted=((sides == table.side) | (sides == 0)) & ~table.copied,
    )
    return Topics(passages, topics, read)


def find(corpus: Corpus, read: Mask) -> Topics:
    """The topics of a file that has none standing."""
    standing = extend(Standing(), corpus)
    return describe(tabulate(standing, corpus), standing.topics, read)
