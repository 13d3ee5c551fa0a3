"""A topic's name, its polarity, and whether it is set apart."""

from __future__ import annotations

import re
import textwrap
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from dmsc_core.results.style import capital
from dmsc_core.schema import Rows
from dmsc_core.text import CONTRASTS, fold
from dmsc_core.text.masking import mask
from dmsc_core.topics import moods
from dmsc_core.topics.corpus import CENTRE_SAMPLE, Corpus
from dmsc_core.topics.grouping import SAMPLE
from dmsc_core.topics.topic_results import BRAND, MOOD, NEGATIVE, NEUTRAL, POSITIVE, Topic

LONGEST = 90
COMPLAINING = 0.2  # of a topic's passages; only those count for it
MOODY, FEWEST = 0.6, 3  # the mean mood of fewer passages is too unsteady to hide them by
CAPITALISED, COMMON = 0.3, 0.01  # of a brand's uses; of the file's passages
SHARED, HOLDS, ALWAYS = 0.4, 0.6, 0.9  # of a topic's passages
DISTINCTIVE, STEM = 3, 5  # times as common as in the file; letters
_WORD = re.compile(r"[^\W\d_]{2,}")
_MID_SENTENCE = re.compile(r"(?<=[^\W\d_] )[^\W\d_]{2,}")


def as_name(passage: str) -> str:
    """
    >>> as_name("- but the lift was <b>broken</b>!!")
    'The lift was broken'
    """
    text = re.sub(r"^[^\w$€£¿¡[]+", "", re.sub(r"</?\w{1,6} ?/?>", "", passage))
    first, _, rest = text.partition(" ")
    text = rest if rest and fold(first.rstrip(",")) in CONTRASTS else text
    if len(text := text.rstrip(" .,;:!…-(")) > LONGEST:
        text = textwrap.wrap(text, LONGEST - 1)[0].rstrip(" .,;:") + "…"
    return capital(text)


def _stems(texts: Iterable[str]) -> Counter[str]:
    """In how many of the texts each word's first letters are."""
    return Counter(
        stem for text in texts for stem in {w[:STEM] for w in _WORD.findall(text.lower())}
    )


_MOOD_STEMS = _stems(moods.MOODS)


class Namer:
    """Learns a file's proper names from its capitals. German gives one to every noun."""

    def __init__(self, corpus: Corpus) -> None:
        self.corpus, sample = corpus, corpus.distinct[:SAMPLE]
        texts = self._texts(sample)
        self.usual = {stem: count / len(texts) for stem, count in _stems(texts).items()}
        languages = corpus.reviews.language[corpus.passages.row[sample]]
        cased = (t for t, code in zip(texts, languages, strict=True) if code != "de")
        words = [
            word for text in cased if not text.istitle() for word in _MID_SENTENCE.findall(text)
        ]
        uses = Counter(map(str.lower, words))
        titled = Counter(word.lower() for word in words if word.istitle())
        self.proper = {w[:STEM] for w, n in titled.items() if n >= max(CAPITALISED * uses[w], 2)}

    def _texts(self, at: Rows) -> list[str]:
        found, texts = self.corpus.passages, self.corpus.reviews.texts
        spans = zip(*(own[at].tolist() for own in (found.row, found.start, found.end)), strict=True)
        return [texts[row][start:end] for row, start, end in spans]

    def _held_by_a_name(self, texts: Sequence[str]) -> bool:
        """Most of the texts have one proper name, and they share no other telling word."""
        shared = {
            stem: count / len(texts)
            for stem, count in _stems(texts).items()
            if count >= max(SHARED * len(texts), 2)
        }
        brands = (stem for stem in self.proper if self.usual.get(stem, 0) >= COMMON)
        telling = (
            share >= min(DISTINCTIVE * self.usual.get(stem, 0), ALWAYS)
            for stem, share in shared.items()
            if len(stem) > 3 and stem not in self.proper and stem not in _MOOD_STEMS
        )
        return any(shared.get(stem, 0) >= HOLDS for stem in brands) and not any(telling)

    def topic(self, number: int, groups: Sequence[int], at: Rows) -> Topic:
        """Of these distinct passages, which are all praise or all not."""
        corpus, at = self.corpus, at[:CENTRE_SAMPLE]
        side = corpus.passages.side[at]
        polarity, voices = NEUTRAL, at
        if (side > 0).mean() > 0.5:
            polarity, voices = POSITIVE, at[side > 0]
        elif (side < 0).mean() >= COMPLAINING:
            polarity, voices = NEGATIVE, at[side < 0]
        best = voices[np.argmax(corpus.telling(voices, corpus.centre(voices)))]
        moody = len(voices) >= FEWEST and corpus.passages.mood[voices].mean() >= MOODY
        apart = MOOD if moody else ""
        apart = BRAND if self._held_by_a_name(self._texts(voices)) else apart
        found = corpus.passages
        name = as_name(
            mask(corpus.reviews.texts[found.row[best]], found.start[best], found.end[best])
        )
        return Topic(number, name, polarity, tuple(groups), apart)
