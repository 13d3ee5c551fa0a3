"""Made-up passages: a passage's vector is that of its subject, with noise."""

import zlib

import numpy as np

from dmsc_core.intake import read_reviews
from dmsc_core.ratings.sentences import split
from dmsc_core.topics import moods
from dmsc_core.topics.corpus import Corpus
from dmsc_core.topics.topic_passages import to_passages, unit

WIDTH = 384
SUBJECTS = ("battery", "delivery", "refund", "screen", "zip", "Acme")
FILLING = "alpha bravo charlie delta echo foxtrot golf hotel india juliet kilo lima".split()


def direction(name, encoder):
    rng = np.random.default_rng([encoder, zlib.crc32(name.encode())])
    return unit(rng.standard_normal(WIDTH))


def vector(text, encoder):
    subject = next((word for word in SUBJECTS if word in text), "mood")
    return unit(direction(subject, encoder) + 0.6 * direction(text, encoder))


def said(subject, count, first=0, verb="bad"):
    """Reviews on one subject that differ in their words. "good" ones are praise."""
    names = (f"{FILLING[n % 12]} {FILLING[n // 12 % 12]}" for n in range(first, first + count))
    return [f"A {verb} {subject}, {name}." for name in names]


def passages(texts, encoder=0):
    cut = split(texts)
    meaning = np.array([vector(text, encoder) for text in cut.strings])
    tone = np.array([["bad" in text, "good" in text] for text in cut.strings], dtype=float)
    examples = [
        vector(t, encoder) if t in moods.MOODS else direction(t, encoder) for t in moods.EXAMPLES
    ]
    return to_passages(texts, cut.tokens, cut.row, meaning, tone, np.array(examples))


def corpus(texts, encoder=0):
    return Corpus(passages(texts, encoder), read_reviews(texts))
