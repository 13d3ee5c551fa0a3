"""Terms grouped into themes."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from dmsc_core.schema import Array

OTHER = "Other"
MOST_THEMES = 14
CORE_LEMMAS = 250
APART = 0.72
"""The mean cosine distance from which two groups of lemmas stay separate themes."""


@dataclass(frozen=True, eq=False)
class TermPart:
    """The terms of some reviews.

    Attributes:
        rows: The reviews that were read, whether or not they hold a term.
        terms: Columns `row`, `start`, `end`, `term`, `polarity`, `confidence` and `lemma`.
        cues: The opinion words that weigh on each term: columns `term` (a position in `terms`),
            `start`, `end`, `word` and `weight`.
        vectors: The mean vector of each of `lemmas`.
    """

    rows: Array
    terms: pd.DataFrame
    cues: pd.DataFrame
    lemmas: Array
    vectors: Array


def join_parts(parts: Sequence[TermPart]) -> TermPart:
    firsts = np.cumsum([0] + [len(part.terms) for part in parts])
    cues = [p.cues.assign(term=p.cues.term + at) for p, at in zip(parts, firsts, strict=False)]
    terms = pd.concat([part.terms for part in parts], ignore_index=True)
    counts = terms.lemma.value_counts()
    sums = np.zeros((len(counts), parts[0].vectors.shape[1]), dtype=np.float32)
    for part in parts:
        own = part.terms.lemma.value_counts().reindex(part.lemmas).to_numpy(np.float32)
        sums[counts.index.get_indexer(part.lemmas)] += part.vectors * own[:, None]
    return TermPart(
        np.concatenate([part.rows for part in parts]),
        terms,
        pd.concat(cues, ignore_index=True),
        counts.index.to_numpy(dtype=object),
        (sums / counts.to_numpy()[:, None]).astype(np.float16),
    )


def _unit(vectors: Array) -> Array:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(min=1e-9)


def group(part: TermPart) -> dict[str, str]:
    """The theme of every lemma, named after its commonest one."""
    from scipy.cluster.hierarchy import fcluster, linkage

    counts = (
        part.terms.lemma.value_counts().sort_index().sort_values(ascending=False, kind="stable")
    )
    lemmas, weight = counts.index.tolist(), counts.to_numpy()
    if len(lemmas) <= 8:
        return {lemma: lemma.capitalize() for lemma in lemmas}
    vectors = part.vectors[pd.Index(part.lemmas).get_indexer(lemmas)].astype(np.float32)
    vectors = _unit(vectors - vectors[:CORE_LEMMAS].mean(0))
    core = vectors[:CORE_LEMMAS]
    cluster = fcluster(linkage(core, "average", "cosine"), APART, "distance")
    sizes = np.bincount(cluster, weight[: len(core)])
    kept = [c for c in np.argsort(-sizes, kind="stable")[:MOST_THEMES] if sizes[c]]
    names = [lemmas[int(np.argmax(cluster == c))].capitalize() for c in kept]
    return dict.fromkeys(lemmas, names[0])


def with_edits(themes: Mapping[str, str], edits: Mapping[str, str]) -> dict[str, str]:
    """Apply the user's choices. A lemma seen since follows the one its theme is named for."""
    return {
        lemma: edits.get(lemma) or edits.get(theme.lower()) or theme
        for lemma, theme in themes.items()
    }


def summary(terms: pd.DataFrame, by: str) -> pd.DataFrame:
    """Mentions of each polarity and net sentiment, by a column of `terms`, commonest first."""
    counts = pd.crosstab(terms[by], terms.polarity).rename_axis(columns=None)
    counts = counts.reindex(columns=["negative", "neutral", "positive"], fill_value=0)
    mentions = counts.sum(axis=1)
    table = counts.assign(mentions=mentions, net=(counts.positive - counts.negative) / mentions)
    return (
        table.sort_values("mentions", ascending=False, kind="stable").rename_axis(by).reset_index()
    )


def opinion_words(cues: pd.DataFrame, terms: pd.DataFrame) -> pd.DataFrame:
    """The words that weigh most on some terms, each with the `polarity` it mostly goes with."""
    own = cues.join(terms.polarity, on="term", how="inner")
    weights = own.groupby(["word", "polarity"], as_index=False).weight.sum().sort_values("weight")
    words = weights.groupby("word", as_index=False).agg(
        score=("weight", "sum"), polarity=("polarity", "last")
    )
    return words[words.score > 0].sort_values(["score", "word"], ascending=[False, True])
