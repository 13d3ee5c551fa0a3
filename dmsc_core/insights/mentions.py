"""Which reviews complain of, or praise, each aspect or topic. Both kinds have the one shape."""

from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from dmsc_core.insights import measures, quotes
from dmsc_core.insights.groups import in_main_language
from dmsc_core.insights.measures import Measure
from dmsc_core.insights.quotes import Quotes
from dmsc_core.insights.topic_view import TopicView
from dmsc_core.results import style
from dmsc_core.results.analysis import Words
from dmsc_core.results.verdicts import rating_columns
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

    def shown_title(self, k: int) -> str:
        return quotation(self.titles[k]) if self.keys[k] in self.quoted else self.titles[k]

    def counts(self, rows: Mask) -> Array:
        """Returns (K,) the number of hits among these rows."""
        return np.count_nonzero(self.hits & rows[:, None], axis=0)

    def measure(self, k: int) -> Measure:
        return measures.share(self.shown_title(k), self.hits[:, k], self.read, self.polarity)


@dataclass(frozen=True, eq=False)
class MentionTree:
    """The aspects of one kind, such as complaints, and the topics under them.

    `aspects` has a second matrix if topics come from a sample: the aspects that no model rates.
    """

    aspects: list[MentionMatrix]
    topics: MentionMatrix | None = None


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


def _parents(view: TopicView, sizes: Mapping[int, int], rated: Sequence[str]) -> dict[str, str]:
    """Returns the rated aspect that stands for an aspect of topics, so that no table lists both.

    It starts with the same name, as "Career opp" does for "Career". Failing that, it holds most of
    that aspect's reviews, as "Catering" does for "Food". Each stands for one aspect at most.
    """
    held: Counter[tuple[str, str]] = Counter()
    totals: Counter[str] = Counter()
    for topic in view.topics.topics:
        if topic.id in sizes and topic.aspect != NO_ASPECT:
            held[topic.aspect, style.title(topic.rated_aspect or "")] += sizes[topic.id]
            totals[topic.aspect] += sizes[topic.id]
    found = rating_columns(rated, [Aspect(name) for name in totals])
    for (aspect, holder), size in held.most_common():
        if holder and 2 * size > totals[aspect] and holder not in found.values():
            found.setdefault(aspect, holder)
    return found | {NO_ASPECT: ""}


def of_topics(view: TopicView, rated: Sequence[str]) -> dict[str, MentionMatrix]:
    """Returns each kind's topics that are not hidden, the largest in view first.

    `rated` is the titles of the aspects that a model rates.
    """
    topics = [topic for topic in view.by_id.values() if not topic.hidden]
    ids = [topic.id for topic in topics]
    hits = view.topics.members(ids)
    sizes, found = hits.sum(0), {}
    parents = _parents(view, dict(zip(ids, sizes.tolist(), strict=True)), rated)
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


def _under(topics: MentionMatrix, aspect: str) -> list[int]:
    return [t for t, parent in enumerate(topics.parents) if parent == aspect]


def _aspects(topics: MentionMatrix, rated: MentionMatrix | None, more: list[str]) -> MentionMatrix:
    """Returns the rated aspects, if any, and then `more`, which count the reviews of their topics.

    An aspect's first quotes are its topics' passages, which are surer than the rating model's.
    """
    read = rated.read if rated else topics.read
    keys, titles = ([*rated.keys, *more], [*rated.titles, *more]) if rated else (more, more)
    columns = [*rated.hits.T] if rated else []
    columns += [topics.hits[:, _under(topics, name)].any(1) & read for name in more]
    hits = np.array(columns, dtype=bool).reshape(len(keys), len(read)).T

    def find_quotes(reviews: Reviews, k: int, among: Mask) -> Quotes:
        own = [topics.quotes(reviews, t, among & hits[:, k]) for t in _under(topics, titles[k])]
        rest = [rated.quotes(reviews, k, among)] if rated and k < len(rated.keys) else []
        return quotes.joined([quotes.joined(own, in_turn=True), *rest])

    parents, sampled_from = [""] * len(keys), None if rated else topics.sampled_from
    return MentionMatrix(
        ASPECT, topics.polarity, keys, titles, parents, read, hits, find_quotes, sampled_from
    )


def tree(rated: MentionMatrix | None, topics: MentionMatrix) -> MentionTree:
    """Returns the topics under their aspects. A rated aspect keeps the rating model's count."""
    rated = rated if rated and rated.keys else None
    known = {"", *(rated.titles if rated else ())}
    more = [name for name in dict.fromkeys(topics.parents) if name not in known]
    if rated is None or topics.read[rated.read].all():
        return MentionTree([_aspects(topics, rated, more)], topics)
    return MentionTree([_aspects(topics, rated, []), _aspects(topics, None, more)], topics)
