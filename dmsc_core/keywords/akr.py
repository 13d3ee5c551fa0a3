"""AKR: keywords ranked by the attention they draw (equations 9 to 11)."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import reduce

import numpy as np
import pandas as pd

from dmsc_core.errors import InputError
from dmsc_core.keywords.tagger import ASPECT, OPINION
from dmsc_core.results.analysis import Words
from dmsc_core.results.verdicts import Verdicts
from dmsc_core.schema import Array, Mask

COLUMNS = ["aspect", "kind", "rating", "word", "score", "count"]
LEAN = 1.5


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

    def leaning(self, other: Tally) -> Tally:
        """Only the words that draw more attention a review here than in `other`.

        Equation 11 alone lists "friendly" among complaints, since it is everywhere.
        """
        elsewhere = other.sums.set_index("word").attention.reindex(self.sums.word, fill_value=0)
        leans = self.sums.attention * other.reviews >= LEAN * self.reviews * elsewhere.to_numpy()
        return Tally(self.sums[leans], self.reviews)

    def ranked(self, gamma: float | None = None, stop_words: Collection[str] = ()) -> pd.DataFrame:
        """Columns `word`, `score` and `count`, best first."""
        gamma = default_gamma(self.reviews) if gamma is None else gamma
        sums, stops = self.sums, [word.strip().lower() for word in stop_words]
        bare = sums.word.str.replace(r"^(not|no) ", "", regex=True)
        sums = sums[(sums.attention > 0) & ~sums.word.isin(stops) & ~bare.isin(stops)]
        scored = sums.assign(score=sums.attention / (sums["count"] + gamma))
        best = scored.sort_values(["score", "word"], ascending=[False, True], ignore_index=True)
        return best[["word", "score", "count"]]


def tally(words: Words, aspect: int, kind: str, rows: Mask) -> Tally:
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


@dataclass(frozen=True, eq=False)
class Tallies:
    """Every group's tally for some reviews, and whether any true rating shaped the groups."""

    groups: dict[Group, Tally]
    rated: bool

    def __add__(self, other: Tallies) -> Tallies:
        groups = {group: own + other.groups[group] for group, own in self.groups.items()}
        return Tallies(groups, self.rated or other.rated)


def reviews_about(
    verdicts: Verdicts, k: int, *, rating: int | None = None, side: int | None = None
) -> Mask:
    """Those that mention an aspect: all, or with one rating, or on one `Scale.side`."""
    about, grouping = verdicts.mentioned[:, k], verdicts.grouping[:, k]
    if side is not None:
        return about & (verdicts.aspects[k].scale.side(grouping) == side)
    return about if rating is None else about & (grouping == rating)


def tally_all(words: Words, verdicts: Verdicts, rows: Mask) -> Tallies:
    """Every aspect's nouns, and its opinion words by rating, in the reviews that mention it."""
    groups: dict[Group, Tally] = {}
    for k, aspect in enumerate(verdicts.aspects):
        groups[aspect.name, ASPECT, None] = tally(
            words, k, ASPECT, rows & reviews_about(verdicts, k)
        )
        for rating in aspect.scale.values:
            rated = rows & reviews_about(verdicts, k, rating=rating)
            groups[aspect.name, OPINION, rating] = tally(words, k, OPINION, rated)
    return Tallies(groups, rated=not np.isnan(verdicts.truth[rows]).all())


def keyword_table(
    parts: Iterable[Tallies],
    *,
    gamma: float | None = None,
    stop_words: Collection[str] = (),
    top: int = 100,
) -> pd.DataFrame:
    """The best `top` words of each group. `attrs["grouped_by"]` says which ratings were used."""
    if (gamma is not None and not gamma >= 0) or top < 1:
        raise InputError("--gamma must be 0 or more, and --top must be 1 or more.")
    whole = reduce(Tallies.__add__, parts)
    tables = [
        found.ranked(gamma, stop_words).head(top).assign(aspect=aspect, kind=kind, rating=rating)
        for (aspect, kind, rating), found in whole.groups.items()
    ]
    table = pd.concat(tables, ignore_index=True)[COLUMNS].astype({"rating": "Int64"})
    table.attrs["grouped_by"] = grouped_by(whole.rated)
    return table


def occurrences(words: Words, aspect: int, word: str, kind: str, rows: Mask) -> Array:
    """The words behind a keyword, most attended first and one a review."""
    vocabulary = words.vocabulary
    entry = np.flatnonzero((vocabulary.word == word) & (vocabulary.kind == kind))
    found = np.flatnonzero(np.isin(words.keyword, entry))
    found = found[rows[words.row[found]]]
    found = found[np.argsort(-words.attention[found, aspect], kind="stable")]
    return found[np.sort(np.unique(words.row[found], return_index=True)[1])]
