"""Which sentences speak of an aspect, estimated where nobody has labelled that.

The general model is too slow to read a large file for this. It reads a sample, and a logistic
regression on each sentence's words carries its view over to the rest.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import torch
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from dmsc_core.paths import GENERAL_MODEL
from dmsc_core.ratings.about import AspectSpec
from dmsc_core.ratings.general_model import GeneralModel
from dmsc_core.ratings.vectors import Vectors
from dmsc_core.results.verdicts import name_words
from dmsc_core.runtime.batching import piece_ids
from dmsc_core.runtime.checkpoint import read_manifest
from dmsc_core.schema import Array, Progress, Rows
from dmsc_core.text import FUNCTION_WORDS, Tokens

SAMPLE_CHARACTERS = 150_000  # about a minute of one core
LIKENESS_WEIGHT, LOOSENESS = 5, 3  # a cosine against a word's presence, and scikit-learn's C


def lower_words(tokens: Tokens) -> tuple[Array, pd.Index]:
    """Return each token's number among the distinct words, and those words."""
    word, words = pd.factorize(np.array([form.lower() for form in tokens.forms], dtype=object))
    return word[tokens.form], pd.Index(words)


def _directions(vectors: Vectors, words: Sequence[str]) -> Array:
    spelled = piece_ids(vectors.tokenizer, words)
    means = torch.stack([vectors.table[ids or [0]].mean(0) for ids in spelled])
    return torch.nn.functional.normalize(means).cpu().numpy()


def name_likeness(vectors: Vectors, names: Sequence[str], words: Sequence[str]) -> Array:
    """Return (names, words): each word's cosine with the closest word of each name."""
    others = _directions(vectors, words)
    parts = [[w for w in name_words(n) if w not in FUNCTION_WORDS] or [n] for n in names]
    return np.stack([(_directions(vectors, part) @ others.T).max(0) for part in parts])


def cued_sentences(tokens: Tokens, cues: Sequence[Sequence[str]]) -> Array:
    """Return (sentences, aspects): 1 where a sentence holds a cue, or its plural."""
    word, words = lower_words(tokens)
    about = np.zeros((tokens.sentence.max() + 1, len(cues)), dtype=np.float32)
    for column, given in zip(about.T, cues, strict=True):
        own = [cue.strip().lower() + ending for cue in given if cue.strip() for ending in ("", "s")]
        column[tokens.sentence[words.isin(own)[word]]] = 1
    return about


def sample(texts: Sequence[str]) -> Rows:
    rows = np.random.default_rng(0).permutation(len(texts))
    sizes = np.array([len(texts[row]) for row in rows])
    return rows[np.cumsum(sizes) - sizes < SAMPLE_CHARACTERS]


def ask_general(
    texts: Sequence[str],
    tokens: Tokens,
    rows: Rows,
    names: Sequence[str],
    progress: Progress | None = None,
) -> Array:
    """Return (sentences, aspects): `general`'s chances of a mention in `rows`, else NaN."""
    named = [AspectSpec(" ".join(name_words(name)) or name) for name in names]
    model = GeneralModel.load(read_manifest(GENERAL_MODEL)).about(named)
    found = model.match(model.encode([texts[row] for row in rows], progress))
    token = tokens.at(rows[found.passages.row], found.passages.start)
    about = np.full((tokens.sentence.max() + 1, len(names)), np.nan, np.float32)
    np.fmax.at(about, tokens.sentence[token], found.mentioned)
    return about


def carry_over(about: Array, tokens: Tokens, names: Sequence[str], vectors: Vectors) -> Array:
    """Fill the NaN rows, by each sentence's content words and their likeness to the names."""
    known = ~np.isnan(about[:, 0])
    if known.all():
        return about
    word, words = lower_words(tokens)
    content = (words.str.isalpha() & ~words.isin(FUNCTION_WORDS)).astype(np.float32)
    bag = sparse.csr_matrix((content[word], (tokens.sentence, word))).sign()
    first = np.flatnonzero(np.diff(tokens.sentence, prepend=-1))
    alike = name_likeness(vectors, names, list(words)) * content
    closest = np.column_stack([np.maximum.reduceat(own[word], first) for own in alike])
    features = sparse.hstack([bag, LIKENESS_WEIGHT * closest], format="csr")
    # A chance is a yes and a no, weighed by it.
    twice, said = sparse.vstack([features[known]] * 2), np.repeat([1, 0], known.sum())
    filled, rest = about.copy(), features[~known]
    for column in filled.T:
        regression = LogisticRegression(C=LOOSENESS, solver="liblinear", intercept_scaling=10)
        regression.fit(twice, said, np.append(column[known], 1 - column[known]))
        column[~known] = regression.predict_proba(rest)[:, 1]
    return filled


def estimate(
    texts: Sequence[str],
    tokens: Tokens,
    names: Sequence[str],
    vectors: Vectors,
    progress: Progress | None = None,
) -> Array:
    """Return the (sentences, aspects) chances of a mention."""
    about = ask_general(texts, tokens, sample(texts), names, progress)
    return carry_over(about, tokens, names, vectors)
