"""A file's proper names, and the praise that is only of a brand."""

import re
from collections import Counter

import numpy as np

from dmsc_core.schema import Array, Mask, Rows
from dmsc_core.topics.index import WordingIndex
from dmsc_core.topics.passages import Corpus

SAMPLE = 9000  # passages
CAPITALISED = 0.5  # of a proper name's uses inside a sentence
FEWEST, LEAST_SHARE = 5, 0.02  # of the sampled reviews, for a brand
RESTS_ON_BRAND = 0.2  # the fall in cosine without it, chosen on the dev censuses
WORD = re.compile(r"[^\W\d_]{2,}")
_MID_SENTENCE = re.compile(r"(?<=[^\W\d_] )[^\W\d_]{2,}")


def _is_english(word: str) -> bool:
    from simplemma import is_known  # slow to import

    return is_known(word, "en", low_memory=True)


def proper_names(corpus: Corpus) -> set[str]:
    """Returns a file's brands, places and people, by its capitals. German has one on every noun.

    Hurried writers seldom give a brand its capital, so a few do for a word of no dictionary.
    """
    at = corpus.distinct[:SAMPLE]
    texts = corpus.texts(at[corpus.reviews.language[corpus.passages.row[at]] != "de"])
    cased = (text for text in texts if not text.istitle() and not text.isupper())
    words = [word for text in cased for word in _MID_SENTENCE.findall(text)]
    uses = Counter(map(str.lower, words))
    capitalised = Counter(word.lower() for word in words if word[0].isupper())
    return {
        word
        for word, n in capitalised.items()
        if n >= CAPITALISED * uses[word] or (n > 1 and not _is_english(word))
    }


def brands(corpus: Corpus) -> list[str]:
    """Returns the proper names that many of the reviews use."""
    at = corpus.distinct[:SAMPLE]
    rows = corpus.passages.row[at].tolist()
    pairs = zip(rows, corpus.texts(at), strict=True)
    used = {(row, word) for row, text in pairs for word in WORD.findall(text.lower())}
    reviews, fewest = Counter(word for _, word in used), max(FEWEST, LEAST_SHARE * len(set(rows)))
    return sorted(name for name in proper_names(corpus) if reviews[name] >= fewest)


def rests_on_brand(corpus: Corpus, at: Rows, centres: Array, index: WordingIndex) -> Mask:
    """Returns the passages that are far from their statement's centre once a brand reads "it".

    To the encoder, "I love Bonusbank" praises the perks.
    """
    found = np.zeros(len(at), bool)
    if len(at) < FEWEST or not (names := "|".join(brands(corpus))):
        return found
    brand = re.compile(rf"\b(?:{names})(?: (?:{names}))*\b", re.IGNORECASE)
    plain = {
        n: brand.sub("it", text) for n, text in enumerate(corpus.texts(at)) if brand.search(text)
    }
    if named := list(plain):
        moved = corpus.vectors(at[named]) - index(list(plain.values()))
        found[named] = (moved * centres[named]).sum(1) > RESTS_ON_BRAND
    return found
