"""Which reviews complain of, or praise, each aspect or topic. Both kinds have the one shape."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from dmsc_core.insights import measures, quotes
from dmsc_core.insights.groups import in_main_language
from dmsc_core.insights.measures import Measure
from dmsc_core.insights.quotes import Quotes
from dmsc_core.insights.topic_view import TopicView
from dmsc_core.results import style
from dmsc_core.results.analysis import Words
from dmsc_core.schema import Array, Aspect, Mask, Reviews
from dmsc_core.topics import catalogue
from dmsc_core.topics.check import Check
from dmsc_core.topics.discovery import NO_ASPECT
from dmsc_core.topics.results import Topic, Topics

ASPECT, TOPIC = "aspect", "topic"
COMPLAINT, NEITHER, PRAISE = -1, 0, 1
POLARITY_OF_KIND = {
    catalogue.PROBLEM: COMPLAINT,
    catalogue.REQUEST: NEITHER,
    catalogue.PRAISE: PRAISE,
    catalogue.OTHER: NEITHER,
}


@dataclass(frozen=True, eq=False)
class MentionMatrix:
    """The complaints, or the praise, of N reviews about K aspects or topics.

    Attributes:
        kind: `ASPECT` or `TOPIC`.
        polarity: `COMPLAINT`, `PRAISE`, or `NEITHER` for requests and other topics.
        keys: Each aspect's name, or each topic's id.
        parents: The title of the aspect that each topic lies under. Empty if there is none.
        read: (N,) the reviews that the model has read.
        hits: (N, K) whether the review makes this complaint, or gives this praise.
        quotes: Given the reviews, `k` and some rows, returns a quote for each hit among them.
        sampled_from: (N,) if `read` is only a sample, all the reviews that could have been read.
        quoted: The keys whose title is a passage of the file.
        new: The keys that came with the latest addition.
        checks: A person's answers on a topic, by its key.
        topics: For aspects, the topics of the same kind, if topics were looked for.
    """

    kind: str
    polarity: int
    keys: Sequence[str | int]
    titles: Sequence[str]
    parents: Sequence[str]
    read: Mask
    hits: Mask
    quotes: Callable[[Reviews, int, Mask], Quotes]
    sampled_from: Mask | None = None
    quoted: Collection[str | int] = ()
    new: Collection[str | int] = ()
    checks: Mapping[str | int, Check] = field(default_factory=dict)
    topics: MentionMatrix | None = None

    def shown_title(self, k: int) -> str:
        return quotation(self.titles[k]) if self.keys[k] in self.quoted else self.titles[k]

    def counts(self, rows: Mask) -> Array:
        """Returns (K,) the number of hits among these rows."""
        return np.count_nonzero(self.hits & rows[:, None], axis=0)

    def measure(self, k: int) -> Measure:
        return measures.share(self.shown_title(k), self.hits[:, k], self.read, self.polarity)


def quotation(words: str) -> str:
    return words if words.startswith("“") else f"“{words}”"


def sample_scale(found: MentionMatrix | Topics, rows: Mask) -> float:
    """Returns how many of these rows each one that was read stands for: 1 unless sampled."""
    if found.sampled_from is None or not (read := (rows & found.read).sum()):
        return 1.0
    return float((rows & (found.sampled_from | found.read)).sum() / read)


def of_aspects(
    aspects: Sequence[Aspect],
    polarity: int,
    read: Mask,
    hits: Mask,
    confidence: Array,
    offsets: Array,
    words: Words,
) -> MentionMatrix:
    """Returns a rating model's complaints or praise.

    Args:
        confidence: (N, K) the higher, the earlier the review is quoted.
        offsets: (N, K) the offset of a word in the sentence to quote.
    """

    def find_quotes(reviews: Reviews, k: int, rows: Mask) -> Quotes:
        found = np.flatnonzero(rows & hits[:, k])
        foreign = ~in_main_language(reviews)[found]
        found = found[np.lexsort((-confidence[found, k], foreign, reviews.duplicate[found]))]
        starts = offsets[found, k]
        return Quotes(found, lambda at: quotes.of_word(reviews, words, k, found[at], starts[at]))

    names = [aspect.name for aspect in aspects]
    titles, parents = list(map(style.title, names)), [""] * len(names)
    return MentionMatrix(ASPECT, polarity, names, titles, parents, read, hits, find_quotes)


def _rated_names(topics: Sequence[Topic], sizes: Array) -> dict[str, str]:
    """Returns the rated aspect that stands for an aspect of topics, as Catering does for Food.

    It holds most of that aspect's reviews, and has no topics under its own name.
    """
    held: dict[str, Counter[str]] = defaultdict(Counter)
    for topic, size in zip(topics, sizes.tolist(), strict=True):
        held[topic.aspect][style.title(topic.rated_aspect or "")] += size
    named = {"", *(aspect.casefold() for aspect in held)}
    return {
        aspect: rated
        for aspect, own in held.items()
        for rated, size in own.items()
        if aspect != NO_ASPECT and 2 * size > own.total() and rated.casefold() not in named
    }


def of_topics(view: TopicView) -> dict[str, MentionMatrix]:
    """Returns each kind's topics that are not hidden, the largest in view first."""
    topics = [topic for topic in view.by_id.values() if not topic.hidden]
    hits = view.topics.members([topic.id for topic in topics])
    sizes, found = hits.sum(0), {}
    parents = {NO_ASPECT: ""} | _rated_names(topics, sizes)
    order = np.argsort(-hits[view.rows].sum(0), kind="stable")
    for kind in catalogue.KINDS:
        own = [at for at in order.tolist() if topics[at].kind == kind and sizes[at]]
        found[kind] = _of_kind(view, kind, [topics[at] for at in own], hits[:, own], parents)
    return found


def _of_kind(
    view: TopicView, kind: str, shown: Sequence[Topic], hits: Mask, parents: Mapping[str, str]
) -> MentionMatrix:
    ids = [topic.id for topic in shown]

    def find_quotes(reviews: Reviews, k: int, among: Mask) -> Quotes:
        return quotes.of_passages(reviews, view.passages(ids[k], among))

    return MentionMatrix(
        kind=TOPIC,
        polarity=POLARITY_OF_KIND[kind],
        keys=ids,
        titles=[topic.name for topic in shown],
        parents=[parents.get(topic.aspect, topic.aspect) for topic in shown],
        read=view.topics.read,
        hits=np.asfortranarray(hits),
        quotes=find_quotes,
        sampled_from=view.topics.sampled_from,
        quoted={topic.id for topic in shown if topic.quoted},
        new=view.new,
        checks={n: check for n, check in view.topics.checks.items() if n in ids},
    )


def with_topics(rated: MentionMatrix, topics: MentionMatrix) -> MentionMatrix:
    """Returns aspects that also count the reviews of the topics under them.

    An aspect that only topics lie under comes after the rated ones.
    """
    places = {title.casefold(): k for k, title in enumerate(rated.titles)}
    more = [
        name for name in dict.fromkeys(topics.parents) if name and name.casefold() not in places
    ]
    titles, own = [*rated.titles, *more], len(rated.keys)
    shown = {title.casefold(): title for title in titles}
    topics = replace(topics, parents=[shown.get(name.casefold(), "") for name in topics.parents])
    under = [[t for t, name in enumerate(topics.parents) if name == title] for title in titles]
    read = topics.read & rated.read if own else topics.read
    hits = np.zeros((len(read), len(titles)), dtype=bool, order="F")
    hits[:, :own] = rated.hits
    for k, columns in enumerate(under):
        hits[:, k] = (hits[:, k] | topics.hits[:, columns].any(1)) & read

    def find_quotes(reviews: Reviews, k: int, among: Mask) -> Quotes:
        found = [topics.quotes(reviews, t, among & read) for t in under[k]]
        rest = [rated.quotes(reviews, k, among & read)] if k < own else []
        return quotes.joined([quotes.joined(found, in_turn=True), *rest])

    return replace(
        rated,
        polarity=topics.polarity,
        keys=[*rated.keys, *more],
        titles=titles,
        parents=[""] * len(titles),
        read=read,
        hits=hits,
        quotes=find_quotes,
        sampled_from=topics.sampled_from,
        topics=topics,
    )
