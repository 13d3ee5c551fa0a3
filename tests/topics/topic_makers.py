"""Made-up passages: a passage's vector is that of its subject, with noise."""

import zlib
from dataclasses import replace

import numpy as np

from dmsc_core.intake import read_reviews
from dmsc_core.ratings.passages import split
from dmsc_core.schema import OK
from dmsc_core.topics import moods
from dmsc_core.topics.corpus import Corpus
from dmsc_core.topics.topic_passages import to_passages, unit

WIDTH = 384
SUBJECTS = ("battery", "delivery", "refund", "screen", "zip", "Acme")
FILLING = [f"{first}{second}x" for first in "bcdf" for second in "aeo"]


def direction(name, encoder):
    rng = np.random.default_rng([encoder, zlib.crc32(name.encode())])
    return unit(rng.standard_normal(WIDTH))


def vector(text, encoder):
    subject = next((word for word in SUBJECTS if word in text), "mood")
    return unit(direction(subject, encoder) + 0.6 * direction(text, encoder))


def said(subject, count, first=0, verb="bad"):
    """Reviews on one subject that differ in their words. "good" ones are praise."""
    numbers = range(first, first + count)
    return [
        f"{FILLING[n % 12].title()} {verb} {subject} {FILLING[n // 12]}{'s' * (n % 3)}."
        for n in numbers
    ]


def passages(texts, encoder=0):
    cut = split(texts)
    meaning = np.array([vector(text, encoder) for text in cut.strings])
    tone = np.array([["bad" in text, "good" in text] for text in cut.strings], dtype=float)
    examples = [
        vector(t, encoder) if t in moods.MOODS else direction(t, encoder) for t in moods.EXAMPLES
    ]
    return to_passages(texts, cut.tokens, cut.row, meaning, tone, np.array(examples))


def reviews(texts):
    english = {"status": np.full(len(texts), OK), "language": np.full(len(texts), "en")}
    return replace(read_reviews(texts), **english)


def corpus(texts, encoder=0):
    return Corpus(passages(texts, encoder), reviews(texts))
