"""The cue words from which the beer and doctor models learned mentions.

A sentence counts if it holds one of the aspect's cue words. Cues are the words of the aspect's
name, words close to those in the embedding table, any that are given, and words whose
sentences' tone follows this aspect's rating more than the other aspects' ratings.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.linear_model import Ridge

from dmsc_core.keywords.lexicon import find_keywords
from dmsc_core.keywords.tagger import ASPECT, load_tagger
from dmsc_core.ratings.mention_targets import lower_words, name_likeness
from dmsc_core.ratings.vectors import Vectors
from dmsc_core.results.verdicts import name_words
from dmsc_core.runtime.batching import piece_ids
from dmsc_core.schema import Array, Aspect
from dmsc_core.text import FUNCTION_WORDS, Tokens

ALIKE = 0.55  # cosine from which a word counts as another way to say the name
SPELLED_ALIKE = 0.78  # the same, for a word of several pieces
STRONG = 4.0  # z-score from which a word's tone counts as following an aspect
MOST_LEARNED = 12
NEAR = 4  # tokens on each side that give a word its tone


def _follows(tokens: Tokens, word: Array, positions: Array) -> Array:
    """Return (aspects, words) z-scores of how the tone near a word goes with an aspect's rating."""
    level = pd.DataFrame(positions - pd.DataFrame(positions).mean().to_numpy())
    general = level.mean(axis=1).to_numpy()
    rated = ~np.isnan(general)
    bag = sparse.csr_matrix(
        (np.ones(len(word)), (tokens.text, word)), (len(general), word.max() + 1)
    )
    tone = Ridge(alpha=len(general) / 10).fit(bag.sign()[rated], general[rated]).coef_[word]
    around = np.zeros(len(word))
    for shift in range(1, NEAR + 1):
        together = tokens.sentence[shift:] == tokens.sentence[:-shift]
        around[shift:] += tone[:-shift] * together
        around[:-shift] += tone[shift:] * together
    toned = sparse.csr_matrix((around, (tokens.text, word)), bag.shape)
    scores = []
    for own in level.to_numpy().T:
        slope = np.nansum(own * general) / max(np.nansum((general * ~np.isnan(own)) ** 2), 1e-9)
        rest = np.nan_to_num(own - slope * general)
        scores.append(toned.T @ rest / np.sqrt(toned.power(2).T @ rest**2 + 1e-12))
    return np.stack(scores)


def find_cues(
    tokens: Tokens,
    aspects: Sequence[Aspect],
    ratings: Array,
    vectors: Vectors,
    given: Mapping[str, Sequence[str]],
) -> dict[str, list[str]]:
    """Return each aspect's cue words.

    `ratings` (N, K) is NaN wherever it must not be learned from.
    """
    word, words = lower_words(tokens)
    counts = np.bincount(word)
    usable = np.flatnonzero(words.str.isalpha() & ~words.isin(FUNCTION_WORDS) & (counts >= 2))
    if not len(usable):
        return {aspect.name: name_words(aspect.name) for aspect in aspects}
    alike = name_likeness(vectors, [aspect.name for aspect in aspects], list(words[usable]))
    # A rare word's pieces only look alike: "complacent" has nothing to do with "comp".
    in_pieces = np.array(
        [len(ids) > 1 for ids in piece_ids(vectors.tokenizer, list(words[usable]))]
    )
    alike[(alike < SPELLED_ALIKE) & in_pieces] = 0.1
    positions = np.column_stack(
        [a.scale.position(r) for a, r in zip(aspects, ratings.T, strict=True)]
    )
    strength = _follows(tokens, word, positions)[:, usable] + 6 * (alike - 0.1)

    promising = np.flatnonzero(np.isin(word, usable[strength.max(0) >= STRONG]))
    keyword, vocabulary = find_keywords(load_tagger(), tokens, promising)
    is_noun = np.append(vocabulary.kind == ASPECT, False)[keyword]
    noun = np.isin(usable, word[promising[is_noun]])
    cues = {}
    for k, aspect in enumerate(aspects):
        named = (alike[k] >= ALIKE) & (alike.argmax(0) == k)
        learned = np.flatnonzero(noun & (strength[k] >= STRONG) & (strength.argmax(0) == k))
        best = learned[np.argsort(-strength[k, learned])][:MOST_LEARNED]
        own = [cue.strip().lower() for cue in given.get(aspect.name, ())]
        cues[aspect.name] = list(dict.fromkeys([*own, *words[usable[named]], *words[usable[best]]]))
    return cues
