"""Terms grouped into themes."""

from __future__ import annotations

import tomllib
from collections.abc import Collection, Mapping
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from dmsc_core.schema import Array
from dmsc_core.terms.term_parts import TermPart

OTHER = "Other"
MOST_THEMES = 14
CORE_LEMMAS = 400
FEWEST_TO_GROUP = 9
ALIKE, ALIKE_IF_COMMON = 0.35, 0.62  # cosines from which two lemmas belong together


def _unit(vectors: Array) -> Array:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(min=1e-9)


@cache
def _starters() -> dict[str, str]:
    listed = tomllib.loads(Path(__file__).with_name("common_themes.toml").read_text("utf-8"))
    return {w.replace("-", " "): theme for theme, words in listed.items() for w in words.split()}


def _common_theme(lemma: str) -> str | None:
    """By the whole lemma, else by its last telling word: "sound quality" is about sound."""
    words = [word for word in reversed(lemma.split()) if word != "quality"]
    return next((_starters()[word] for word in (lemma, *words) if word in _starters()), None)


def _directions(vectors: Array, counts: Array) -> Array:
    """Unit vectors, in which a lemma's use in context and its spelling count about equally."""
    context, spelling = np.array_split(vectors.astype(np.float32), 2, axis=1)
    context = _unit(context - np.average(context, 0, np.sqrt(counts)))
    return _unit(np.hstack([0.75 * context, 0.66 * _unit(spelling)]))


def _attach(theme: pd.Series, vectors: Array, needed: Array) -> pd.Series:
    """Give each lemma with no theme that of its nearest common lemma with one, if near enough."""
    placed = np.flatnonzero(theme.notna())[:CORE_LEMMAS]
    if not len(placed):
        return theme
    likeness = vectors @ vectors[placed].T
    nearest = pd.Series(theme.to_numpy()[placed[likeness.argmax(1)]], theme.index)
    return theme.fillna(nearest.where(likeness.max(1) >= needed))


def group(part: TermPart) -> dict[str, str]:
    """The theme of every lemma.

    Lemmas join a common theme by name or by likeness. The rest are clustered, and each cluster is
    named after its commonest lemma. Beyond the largest `MOST_THEMES`, all is `OTHER`.
    """
    from scipy.cluster.hierarchy import fcluster, linkage

    counts = (
        part.terms.lemma.value_counts().sort_index().sort_values(ascending=False, kind="stable")
    )
    if len(counts) < FEWEST_TO_GROUP:
        return {lemma: lemma.capitalize() for lemma in counts.index}
    vectors = _directions(
        part.vectors[pd.Index(part.lemmas).get_indexer(counts.index)], counts.to_numpy()
    )
    # A lemma that is common enough to be a theme by itself needs a closer match to join another.
    needed = np.where(counts >= max(0.02 * counts.sum(), 5), ALIKE_IF_COMMON, ALIKE)
    theme = _attach(
        pd.Series(map(_common_theme, counts.index), counts.index, object), vectors, needed
    )
    free = np.flatnonzero(theme.isna())[:CORE_LEMMAS]
    if len(free):
        tree = linkage(vectors[free], "average", "cosine") if len(free) > 1 else None
        cluster = np.zeros(1) if tree is None else fcluster(tree, 1 - ALIKE, "distance")
        names = pd.Series(counts.index[free]).groupby(cluster).transform("first")
        theme.iloc[free] = names.str.capitalize().tolist()
    largest = counts.groupby(theme).sum().nlargest(MOST_THEMES).index
    return theme.where(theme.isin(largest), OTHER).to_dict()


def with_edits(themes: Mapping[str, str], edits: Mapping[str, str]) -> dict[str, str]:
    """Apply the user's choices, which name a new theme for a lemma or for a whole found theme.

    Lemmas are in lower case and found themes are capitalised, so one mapping holds both.
    """
    return {lemma: edits.get(lemma) or edits.get(theme, theme) for lemma, theme in themes.items()}


def merge(
    found: Mapping[str, str], now: Mapping[str, str], merged: Collection[str], name: str
) -> dict[str, str]:
    """The edits that make one theme of some that stand `now`, after earlier edits of `found`."""
    members = [lemma for lemma, theme in now.items() if theme in merged]
    # Found themes that move whole take along the lemmas that a run has yet to reach.
    whole = set(found.values()) - {found[lemma] for lemma in now.keys() - set(members)}
    return dict.fromkeys([*members, *whole], name)


def summary(terms: pd.DataFrame, by: str) -> pd.DataFrame:
    """Mentions of each polarity and net sentiment, by a column of `terms`, commonest first.

    `OTHER` comes last.
    """
    counts = pd.crosstab(terms[by], terms.polarity).rename_axis(columns=None)
    counts = counts.reindex(columns=["negative", "neutral", "positive"], fill_value=0)
    mentions = counts.sum(axis=1)
    table = counts.assign(mentions=mentions, net=(counts.positive - counts.negative) / mentions)
    table = table.sort_values("mentions", ascending=False, kind="stable")
    return table.iloc[np.argsort(table.index == OTHER, kind="stable")].rename_axis(by).reset_index()


def opinion_words(cues: pd.DataFrame, terms: pd.DataFrame) -> pd.DataFrame:
    """The words that weigh most on some terms, each with the `polarity` it mostly goes with."""
    own = cues.join(terms.polarity, on="term", how="inner")
    weights = own.groupby(["word", "polarity"], as_index=False).weight.sum().sort_values("weight")
    words = weights.groupby("word", as_index=False).agg(
        score=("weight", "sum"), polarity=("polarity", "last")
    )
    return words[words.score > 0].sort_values(["score", "word"], ascending=[False, True])
