"""Parts of speech and lemmas from a spaCy pipeline, on as little text as will do."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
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
EITHER = "either"  # the kind of a keyword in a language that has no tagger
PRAISE, COMPLAINT, NEITHER, UNKNOWN = "praise", "complaint", "neither", "unknown"  # its side
KINDS = {"NOUN": ASPECT, "PROPN": ASPECT, "ADJ": OPINION, "ADV": OPINION, "VERB": OPINION}
SHIPPED = "tagger"
CONTEXT = 2  # tokens on each side
COMMON = 5  # occurrences from which a word is tagged more than once
_WINDOWS_A_DOC = 100


@dataclass(frozen=True)
class Entry:
    """How a word is mostly used."""

    lemma: str
    kind: str


@lru_cache(maxsize=2)
def load_tagger(name: str = SHIPPED) -> Language:
    """Return the shipped spaCy pipeline, or an installed one such as `en_core_web_sm`."""
    import spacy

    try:
        if name == SHIPPED:  # it is given tokens, and English's tokenizer rules are slow to load
            return spacy.load(
                CHECKPOINTS / SHIPPED, exclude=["tokenizer"], config={"nlp.lang": "xx"}
            )
        tagger = spacy.load(name, exclude=["parser", "ner"])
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


def _describes(participle: Token) -> bool:
    """Return whether a participle is used as an adjective, as in "is dated", so keeps its form."""
    before = participle.nbor(-1)
    led = before.pos_ in ("AUX", "ADV", "DET", "ADJ") and before.lemma_ != "have"
    return participle.pos_ == "ADJ" or (participle.pos_ == "VERB" and led)


def _tag(tagger: Language, tokens: Tokens, at: Array) -> Iterator[Entry]:
    """Yield the entry of each of these tokens, tagged in a short window."""
    from spacy.tokens import Doc

    places, owner = at[:, None] + np.arange(-CONTEXT, CONTEXT + 1), tokens.text[at][:, None]
    inside = (places >= tokens.bounds[owner]) & (places < tokens.bounds[owner + 1])
    forms = np.array([form or "." for form in tokens.forms] + ["."], dtype=object)
    windows = forms[np.where(inside, tokens.form[places * inside], -1)]
    starts = range(0, len(windows), _WINDOWS_A_DOC)
    docs = (Doc(tagger.vocab, windows[a : a + _WINDOWS_A_DOC].ravel().tolist()) for a in starts)
    for doc in tagger.pipe(docs, batch_size=4):
        for token in (doc[centre] for centre in range(CONTEXT, len(doc), windows.shape[1])):
            lemma = (token.lemma_ or token.text).lower().removesuffix("'s")
            if token.lower_.endswith("ed") and _describes(token):
                lemma = token.lower_
            elif token.pos_ == "ADV":  # "rudely" is listed with "rude"
                lemma = lemma.removesuffix("ly")
            yield Entry(lemma, KINDS.get(token.pos_, OTHER))


def look_up(tagger: Language, tokens: Tokens, wanted: Array) -> tuple[Array, list[Entry]]:
    """Return each `wanted` token's index into a list of entries, and that list.

    Tagging every token would take longer than rating the reviews. So a word is tagged once, a
    common word twice, and only where those two differ does it get the majority verdict of five.
    """
    spelling = pd.factorize(np.array(tokens.folded, dtype=object))[0]
    word = pd.factorize(spelling[tokens.form[wanted]])[0]
    order, counts = np.argsort(word, kind="stable"), np.bincount(word)
    first = np.cumsum(counts) - counts
    votes = [Counter[Entry]() for _ in counts]

    def vote(words: Array, shares: tuple[float, ...]) -> None:
        picked = first[words, None] + (counts[words, None] * shares).astype(int)
        entries = _tag(tagger, tokens, wanted[order[picked.ravel()]])
        for number, entry in zip(words.repeat(len(shares)).tolist(), entries, strict=True):
            votes[number][entry] += 1

    vote(np.arange(len(counts)), (0.5,))
    vote(np.flatnonzero(counts >= COMMON), (0.1,))
    vote(np.flatnonzero([len(own) > 1 for own in votes]), (0.3, 0.7, 0.9))
    return word, [own.most_common(1)[0][0] for own in votes]
