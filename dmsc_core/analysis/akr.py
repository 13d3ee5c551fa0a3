"""AKR: keywords ranked by the attention they draw (equations 9 to 11)."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from dmsc_core.analysis.results import Words
from dmsc_core.analysis.verdicts import Verdicts
from dmsc_core.models.tagger import ASPECT, OPINION
from dmsc_core.schema import Array

COLUMNS = ["aspect", "kind", "rating", "word", "score", "count"]


def default_gamma(reviews: int) -> float:
    """The paper's 100 suits a few thousand reviews; smaller corpora need less smoothing."""
    return max(2.0, reviews / 30)


def grouped_by(any_true_rating: bool) -> str:
    if any_true_rating:
        return "Opinions are grouped by true ratings where reviews have them, else by predictions."
    return "Opinions are grouped by predicted ratings."


@dataclass(frozen=True, eq=False)
class Tally:
    """Equation 10's sums over one corpus. Tallies of a corpus's parts add up to the whole's.

    Attributes:
        sums: Columns `word`, `attention` and `count`.
    """

    sums: pd.DataFrame
    reviews: int

    def __add__(self, other: Tally) -> Tally:
        sums = pd.concat([self.sums, other.sums]).groupby("word", as_index=False).sum()
        return Tally(sums, self.reviews + other.reviews)

    def ranked(self, gamma: float | None = None, stop_words: Collection[str] = ()) -> pd.DataFrame:
        """Columns `word`, `score` and `count`, best first."""
        gamma = default_gamma(self.reviews) if gamma is None else gamma
        sums, stops = self.sums, [word.strip().lower() for word in stop_words]
        bare = sums.word.str.replace(r"^(not|no) ", "", regex=True)
        sums = sums[(sums.attention > 0) & ~sums.word.isin(stops) & ~bare.isin(stops)]
        scored = sums.assign(score=sums.attention / (sums["count"] + gamma))
        best = scored.sort_values(["score", "word"], ascending=[False, True], ignore_index=True)
        return best[["word", "score", "count"]]


def tally(words: Words, aspect: int, kind: str, rows: Array) -> Tally:
    """Sum one aspect's attention over the reviews that the mask `rows` keeps."""
    kept = np.flatnonzero(rows[words.row] & (words.keyword >= 0))
    keyword, size = words.keyword[kept], len(words.vocabulary)
    sums = words.vocabulary.assign(
        attention=np.bincount(keyword, words.attention[kept, aspect], minlength=size),
        count=np.bincount(keyword, minlength=size),
    )
    sums = sums[(sums.kind == kind) & (sums["count"] > 0)]
    return Tally(sums.drop(columns="kind"), int(rows.sum()))


Group = tuple[str, str, int | None]
"""An aspect's name, a kind of keyword and, for opinions, a rating."""


def tally_all(words: Words, verdicts: Verdicts, rows: Array) -> dict[Group, Tally]:
    """Every aspect's nouns, and its opinion words by rating, in the reviews that mention it."""
    tallies: dict[Group, Tally] = {}
    for k, aspect in enumerate(verdicts.aspects):
        about = rows & verdicts.mentioned[:, k]
        tallies[aspect.name, ASPECT, None] = tally(words, k, ASPECT, about)
        for rating in aspect.scale.values:
            rated = about & (verdicts.grouping[:, k] == rating)
            tallies[aspect.name, OPINION, rating] = tally(words, k, OPINION, rated)
    return tallies


def keyword_table(
    parts: Iterable[dict[Group, Tally]],
    *,
    gamma: float | None = None,
    stop_words: Collection[str] = (),
    top: int = 100,
) -> pd.DataFrame:
    """The best `top` words of each group, from the tallies of a corpus's parts."""
    whole: dict[Group, Tally] = {}
    for part in parts:
        for group, found in part.items():
            whole[group] = whole[group] + found if group in whole else found
    tables = [
        found.ranked(gamma, stop_words).head(top).assign(aspect=aspect, kind=kind, rating=rating)
        for (aspect, kind, rating), found in whole.items()
    ]
    return pd.concat(tables, ignore_index=True)[COLUMNS].astype({"rating": "Int64"})


def occurrences(words: Words, aspect: int, word: str, kind: str, rows: Array) -> Array:
    """The words behind a keyword, most attended first and one a review."""
    vocabulary = words.vocabulary
    entry = np.flatnonzero((vocabulary.word == word) & (vocabulary.kind == kind))
    found = np.flatnonzero(np.isin(words.keyword, entry))
    found = found[rows[words.row[found]]]
    found = found[np.argsort(-words.attention[found, aspect], kind="stable")]
    return found[np.sort(np.unique(words.row[found], return_index=True)[1])]
