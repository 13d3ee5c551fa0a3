"""Parts of speech and lemmas from a spaCy pipeline, on as little text as will do."""

from __future__ import annotations

from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from dmsc_core.errors import ModelError
from dmsc_core.paths import CHECKPOINTS
from dmsc_core.schema import Array
from dmsc_core.text import Tokens

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Token

ASPECT, OPINION, OTHER = "aspect", "opinion", ""
KINDS = {"NOUN": ASPECT, "PROPN": ASPECT, "ADJ": OPINION, "ADV": OPINION, "VERB": OPINION}
SHIPPED = "tagger"
CONTEXT = 3  # tokens on each side: all that the shipped pipeline's three layers can see
MOST_SAMPLES = 9
_WINDOWS_A_DOC = 100


@dataclass(frozen=True)
class Entry:
    """How a word is mostly used."""

    lemma: str
    kind: str


@lru_cache(maxsize=2)
def load_tagger(name: str = SHIPPED) -> Language:
    """The shipped pipeline, or an installed one such as `en_core_web_sm`."""
    import spacy

    try:
        tagger = spacy.load(
            CHECKPOINTS / SHIPPED if name == SHIPPED else name, exclude=["parser", "ner"]
        )
    except Exception as error:  # spaCy imports the named package and calls it, whatever it is
        raise ModelError(
            f"The spaCy pipeline '{name}' could not be loaded. Install it, for example with "
            "`python -m spacy download en_core_web_sm`, or leave the name out "
            "to use the shipped one."
        ) from error
    if not any(token.pos_ for token in tagger("The room was clean.")):
        raise ModelError(
            f"The spaCy pipeline '{name}' gives no parts of speech. Name one that does."
        )
    return tagger


def _samples(word: Array) -> Array:
    """Evenly spread occurrences of each word, more for a common word than for a rare one."""
    order = np.argsort(word, kind="stable")
    counts = np.unique(word, return_counts=True)[1]
    wanted = np.minimum(2 * np.log2(counts).astype(int) // 3 * 2 + 1, MOST_SAMPLES)
    number = np.arange(wanted.sum()) - np.repeat(np.cumsum(wanted) - wanted, wanted)
    within = ((number + 0.5) * np.repeat(counts / wanted, wanted)).astype(int)
    return order[np.repeat(np.cumsum(counts) - counts, wanted) + within]


def _describes(participle: Token) -> bool:
    """As in "is dated" and "nicely appointed", where the lemmas "date" and "appoint" mislead."""
    before = participle.nbor(-1)
    return before.pos_ in ("AUX", "ADV", "DET", "ADJ") and before.lemma_ != "have"


def look_up(tagger: Language, tokens: Tokens, wanted: Array) -> tuple[Array, list[Entry]]:
    """For the tokens numbered in `wanted`: each one's index into the list of entries.

    A word's entry is the majority verdict on a few of its occurrences, each tagged in a short
    window. Tagging every token would take longer than rating the reviews.
    """
    from spacy.tokens import Doc

    lower, spellings = pd.factorize(np.array([form.lower() for form in tokens.forms], dtype=object))
    word, present = pd.factorize(lower[tokens.form[wanted]])
    if not len(wanted):
        return word, []
    chosen = _samples(word)
    places = wanted[chosen][:, None] + np.arange(-CONTEXT, CONTEXT + 1)
    owner = tokens.text[wanted[chosen]][:, None]
    inside = (places >= tokens.bounds[owner]) & (places < tokens.bounds[owner + 1])
    forms = np.array([form or "." for form in tokens.forms] + ["."], dtype=object)
    windows = forms[np.where(inside, tokens.form[places * inside], -1)]

    votes: dict[int, Counter[Entry]] = defaultdict(Counter)
    starts = range(0, len(windows), _WINDOWS_A_DOC)
    docs = (Doc(tagger.vocab, windows[at : at + _WINDOWS_A_DOC].ravel().tolist()) for at in starts)
    for at, doc in zip(starts, tagger.pipe(docs, batch_size=4), strict=True):
        for offset, number in enumerate(word[chosen[at : at + _WINDOWS_A_DOC]].tolist()):
            token = doc[offset * windows.shape[1] + CONTEXT]
            lemma = (token.lemma_ or spellings[present[number]]).lower().removesuffix("'s")
            if token.lower_.endswith("ed") and token.pos_ == "VERB" and _describes(token):
                lemma = token.lower_
            votes[number][Entry(lemma, KINDS.get(token.pos_, OTHER))] += 1
    return word, [votes[number].most_common(1)[0][0] for number in range(len(present))]
