"""Made-up passages and a made-up judge: a text's vector is that of its subject, with noise."""

import zlib
from dataclasses import replace

import numpy as np

from dmsc_core.intake import read_reviews
from dmsc_core.ratings.passages import split
from dmsc_core.schema import OK
from dmsc_core.text.kinds import PASSAGE_KINDS
from dmsc_core.topics.catalogue import Part, Statement
from dmsc_core.topics.finder import TopicFinder
from dmsc_core.topics.index import WordingIndex
from dmsc_core.topics.judge import FEATURES, JudgeWeights
from dmsc_core.topics.passages import Corpus, to_passages, unit
from dmsc_core.topics.state import TopicState, describe, extend, tabulate

WIDTH = 384
SUBJECTS = ("battery", "delivery", "refund", "screen", "zip")
KIND_WORDS = {"bad": "problem", "good": "praise", "buy": "advertising", "ugh": "displeased"}
FILLING = [f"{first}{second}x" for first in "bcdf" for second in "aeo"]


def direction(name, encoder):
    rng = np.random.default_rng([encoder, zlib.crc32(name.encode())])
    return unit(rng.standard_normal(WIDTH))


def vector(text, encoder=0):
    """Praise lies apart from complaints, and "hot" ones lie a little apart from the rest."""
    subject = next((word for word in SUBJECTS if word in text.lower()), text)
    main = direction(subject + "+" * ("good" in text), encoder)
    return unit(main + 0.3 * direction(text, encoder) + 0.5 * ("hot" in text) * direction("hot", 0))


def said(subject, count, first=0, verb="bad"):
    """Reviews on one subject that differ in their words. "good" ones are praise."""
    numbers = range(first, first + count)
    return [
        f"{FILLING[n % 12].title()} {verb} {subject} {FILLING[n // 12]}{'s' * (n % 3)}."
        for n in numbers
    ]


def passages(texts, encoder=0):
    cut = split(texts)
    vectors = np.array([vector(text, encoder) for text in cut.strings])
    kinds = [
        next((kind for word, kind in KIND_WORDS.items() if word in text.lower()), "other")
        for text in cut.strings
    ]
    chances = np.equal.outer(kinds, PASSAGE_KINDS).astype(float)
    return to_passages(texts, cut.tokens, cut.row, vectors, chances)


def reviews(texts):
    english = {"status": np.full(len(texts), OK), "language": np.full(len(texts), "en")}
    return replace(read_reviews(texts), **english)


def corpus(texts, encoder=0):
    return Corpus(passages(texts, encoder), reviews(texts))


def line(key, kind, aspect, text):
    return Statement(f"common/{key}", kind, aspect, text, (f"{text} too", f"{text} again"))


LINES = (
    line("battery", "problem", "Power", "The battery is weak"),
    line("delivery", "problem", "Delivery", "The delivery is late"),
    line("refund", "problem", "Money", "No refund comes"),
    line("lasts", "praise", "Power", "The battery is good"),
    line("background", "none", "-", "Background"),
)


def finder(encoder=0):
    """Its judge gives even odds to a passage whose cosine with a statement's centre is 0.7."""
    index = WordingIndex(lambda texts: np.array([vector(text, encoder) for text in texts]))
    layer = [[20.0 * (name == "centre")] for name in FEATURES]
    weights = JudgeWeights([0.0] * len(FEATURES), [1.0] * len(FEATURES), [layer], [[-14.0]])
    return TopicFinder({"common": Part("common", "Common", None, LINES)}, index, *[weights] * 3)


def found(texts, state=None, encoder=0):
    """The state after these reviews, and their topics."""
    own, judge = corpus(texts, encoder), finder(encoder)
    state = extend(state or TopicState(), own, judge)
    return state, describe(tabulate(state, own, judge), state, np.ones(len(texts), dtype=bool))


def sizes(topics, kind="problem"):
    table = topics.listed(kind)
    return dict(zip(table.name, table.reviews, strict=True))


def topic(state, word):
    return next(t for t in state.topics if word in t.name)
