"""Names for a file's aspects, chosen from its own nouns and from the starter sets.

A candidate must be in the file's own words: on its own, the model finds a few sentences for any
name. Candidates are then taken in turn, each for the opinions that it adds to those before it.
Nouns can only be told in English, so other files get the starter set that suits them.
"""

from __future__ import annotations

import tomllib
from collections import Counter
from collections.abc import Sequence
from difflib import get_close_matches
from functools import cache
from itertools import compress
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from dmsc_core.keywords.tagger import load_tagger
from dmsc_core.ratings.about import Named, parse_list
from dmsc_core.results.analysis import MENTIONED
from dmsc_core.results.verdicts import name_words
from dmsc_core.schema import Array, Mask
from dmsc_core.text import FUNCTION_WORDS, tokenize, transcribe, word_set

if TYPE_CHECKING:
    from spacy.tokens import Doc

    from dmsc_core.ratings.general_model import GeneralModel
    from dmsc_core.ratings.sentences import Encoding

READY, SUGGESTED = 8, 18  # names in the first list, and in all
MOST_TAGGED, MOST_NOUNS = 1500, 30  # sentences that are tagged, and nouns that are tried
FEWEST = 3  # sentences that must hold a noun, and that a name must match
NAMING = 0.1  # of a noun's uses, capitalised or after "this", make it a brand or the product
TYPO = 0.8  # a noun spelled this much like such a name is that name
STARTER = 3  # a starter set's name counts as if it were used this many times as often
SHARED = 0.2  # what a sentence counts for once another name has it
ALIKE = 0.5  # two names' sentences in common, of all they have, that make them one
MOSTLY = 0.5  # of the reviews must be English, for their nouns to speak for the file
FALLBACK = (Named("quality"), Named("price"), Named("customer service"))

# Model-written: nouns that could stand in a review of anything.
_VAGUE = word_set(
    """thing stuff lot bit way kind sort part one end top everything nothing something anything
    product item time second minute hour day night week month year today morning evening moment
    people person everyone anyone someone guy family friend wife husband son daughter kid life
    star review experience problem issue complaint reason point level quality love fun use
    thank thanks customer"""
)


@cache
def starter_sets() -> dict[str, tuple[Named, ...]]:
    sets = tomllib.loads(Path(__file__).with_name("starter_sets.toml").read_text("utf-8"))
    return {title: parse_list(lines) for title, lines in sets.items()}


def _telling(words: str) -> set[str]:
    return {word.removesuffix("s") for word in set(words.lower().split()) - _VAGUE - FUNCTION_WORDS}


def count_nouns(sentences: Sequence[Doc]) -> Counter[str]:
    """Nouns and noun pairs, less brands, the product itself and vague ones."""
    uses, inside, capitalised, after_this = (Counter[str]() for _ in range(4))
    for sentence in sentences:
        for token in sentence:
            noun = (token.lemma_ or token.text).lower()
            if token.pos_ not in ("NOUN", "PROPN") or not token.is_alpha or len(noun) < 3:
                continue
            uses[noun] += 1
            if token.i:
                before = token.nbor(-1)
                inside[noun] += 1
                capitalised[noun] += not token.is_lower
                after_this[noun] += before.lower_ in ("this", "these")
                if before.pos_ == "NOUN" and before.is_alpha:
                    uses[f"{before.lower_} {noun}"] += 1
    own_names = {
        noun
        for noun, count in inside.items()
        if max(capitalised[noun], after_this[noun]) >= max(2, NAMING * count)
    }
    own_names |= {n for n in uses if uses[n] >= FEWEST and get_close_matches(n, own_names, 1, TYPO)}
    kept = {
        name: count
        for name, count in uses.items()
        if count >= FEWEST and _telling(name) and own_names.isdisjoint(name.split())
    }
    # "night vision" stands for "vision", if that is how the word is mostly used.
    pairs = [(name.split(), count) for name, count in kept.items() if " " in name]
    parts = {word for words, count in pairs for word in words if 2 * count > uses[word]}
    return Counter({name: count for name, count in kept.items() if name not in parts})


def candidates(sentences: Sequence[str]) -> dict[Named, int]:
    """Each with the number of sentences that use its words."""
    distinct = list(dict.fromkeys(sentences))
    spread = distinct[:: -(-len(distinct) // MOST_TAGGED)]
    tagged = list(load_tagger().pipe(read.text for read in transcribe(tokenize(spread))))
    held = [_telling(" ".join(f"{t.text} {t.lemma_}" for t in sentence)) for sentence in tagged]
    found = {}
    for named in dict.fromkeys(named for listed in starter_sets().values() for named in listed):
        wordings = [_telling(words) for words in (*named.name.split(" and "), *named.phrases)]
        uses = sum(any(wording <= words for wording in wordings if wording) for words in held)
        if uses >= FEWEST:
            found[named] = STARTER * uses
    taken = [_telling(words) for named in found for words in (named.name, *named.phrases)]
    nouns = count_nouns(tagged).most_common(MOST_NOUNS)
    return found | {Named(noun): uses for noun, uses in nouns if _telling(noun) not in taken}


def cover(opinion: Array, worth: Array, twins: Mask) -> list[int]:
    """Columns of `opinion` (S, K), which is 0 where a name does not match, in the order taken.

    Names that `twins` (K, K) pairs, or that match much the same sentences, are not both taken.
    """
    found = (opinion > 0).astype(np.float32)
    both, size = found.T @ found, found.sum(0)
    twins = twins | (both >= ALIKE * (size + size[:, None] - both))
    weight, free = np.ones(len(opinion)), size >= FEWEST
    taken: list[int] = []
    while free.any():
        taken.append(int(np.argmax(free * worth * (weight @ opinion))))
        weight[found[:, taken[-1]] > 0] = SHARED
        free &= ~twins[taken[-1]]
    return taken


def first_list(rating_columns: Sequence[str], suggested: Sequence[Named]) -> tuple[Named, ...]:
    """What the file itself has ratings for, if that is enough. Else the best suggestions."""
    rated = dict.fromkeys(" ".join(name_words(column)) for column in rating_columns)
    own = tuple(Named(name) for name in rated if 0 < len(name.split()) <= 3 and not name.isdigit())
    return own if len(own) >= FEWEST else tuple(suggested[:READY])


def _opinions(model: GeneralModel, names: Sequence[Named], encoding: Encoding) -> Array:
    """(S, K) how strongly each sentence judges each name; 0 where the name does not match."""
    matches = model.about(names).match(encoding)
    return np.maximum(matches.complaint, matches.praise) * (matches.mentioned >= MENTIONED)


def nearest_starter_set(model: GeneralModel, encoding: Encoding) -> tuple[Named, ...]:
    """The one whose own names, which no other set has, are surest of the most sentences."""
    sets = list(starter_sets().values())
    uses = Counter(named.name for listed in sets for named in listed)

    def fit(listed: Sequence[Named]) -> float:
        own = [Named(named.name) for named in listed if uses[named.name] == 1]
        return float((model.about(own).match(encoding).mentioned.max(1) ** 4).sum())

    return max(sets, key=fit)


def suggest(model: GeneralModel, encoding: Encoding, english: Mask) -> tuple[Named, ...]:
    """Best first, and never none. The first `READY` make a list to start from.

    `english` says which of the encoded texts are.
    """
    sentences, chosen = encoding.sentences, []
    if english.mean() >= MOSTLY:
        uses = candidates(list(compress(sentences.strings, english[sentences.row])))
    else:
        uses = dict.fromkeys(nearest_starter_set(model, encoding), 1)
    if names := list(uses):
        words = [_telling(named.name) for named in names]
        twins = np.array([[bool(one & other) for other in words] for one in words])
        taken = cover(_opinions(model, names, encoding), np.sqrt(list(uses.values())), twins)
        chosen = [names[k] for k in taken]
    if len(chosen) < len(FALLBACK):
        chosen += [named for named in FALLBACK if named.name not in {c.name for c in chosen}]
    return tuple(chosen[:SUGGESTED])
