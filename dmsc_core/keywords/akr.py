"""AKR: keywords ranked by the attention they draw (equations 9 to 11).

Unless the `plain` equations are asked for, a word counts only in the aspect's own clauses, an
opinion word only on the side that it leans to, and a word of one review never leads.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial, reduce

import numpy as np
import pandas as pd

from dmsc_core.errors import InputError
from dmsc_core.keywords.tagger import ASPECT, EITHER, OPINION
from dmsc_core.results.analysis import Words
from dmsc_core.results.verdicts import Verdicts
from dmsc_core.schema import Array, Aspect, Mask

COLUMNS = ["aspect", "kind", "rating", "word", "score", "count"]
LEAN = 1.5  # times the other side's share of reviews
OWN = 0.2  # of the attention on the aspect's strongest clause in the review
DOUBT = 2  # reviews in which a word has half its score
LEADERS = 5


def default_gamma(reviews: int) -> float:
    """Return the smoothing: the paper's 100 for thousands of reviews, and less for fewer."""
    return max(2.0, reviews / 30)


def grouped_by(any_true_rating: bool) -> str:
    if any_true_rating:
        return "Opinions are grouped by true ratings where reviews have them, else by predictions."
    return "Opinions are grouped by predicted ratings."


def shrink_rare(score: pd.Series, seen: pd.Series) -> pd.Series:
    """Return the scores, shrunk for words that are `seen` in few reviews.

    A word from a single review stays behind the `LEADERS`.
    """
    score, once = score * seen / (seen + DOUBT), seen == 1
    room = 0.99 * score[~once].nlargest(LEADERS).min() / score[once].max()
    return score.where(~once, score * room) if room < 1 else score


@dataclass(frozen=True, eq=False)
class Tally:
    """Equation 10's sums over one corpus. Tallies of a corpus's parts add up to the whole's.

    Attributes:
        sums: Columns `word`, `attention`, `count` and `seen`, the number of reviews with the word.
    """

    sums: pd.DataFrame
    reviews: int
    plain: bool

    def __add__(self, other: Tally) -> Tally:
        sums = pd.concat([self.sums, other.sums]).groupby("word", as_index=False).sum()
        return Tally(sums, self.reviews + other.reviews, self.plain)

    def leaning(self, other: Tally) -> Tally:
        """Return the words that a clearly larger share of the reviews use here than in `other`.

        Equation 11 alone lists "friendly" among complaints, since it is everywhere.
        """
        elsewhere = other.sums.set_index("word").seen.reindex(self.sums.word, fill_value=0)
        leans = self.sums.seen * other.reviews >= LEAN * self.reviews * elsewhere.to_numpy()
        return self if self.plain else replace(self, sums=self.sums[leans])

    def within(self, other: Tally) -> Tally:
        """Return the tally of the words that `other` has too."""
        shared = self.sums.word.isin(other.sums.word)
        return self if self.plain else replace(self, sums=self.sums[shared])

    def ranked(self, gamma: float | None = None) -> pd.DataFrame:
        """Return the columns `word`, `score` and `count`, best first."""
        gamma = default_gamma(self.reviews) if gamma is None else gamma
        sums = self.sums[self.sums.attention > 0]
        score = sums.attention / (sums["count"] + gamma)
        scored = sums.assign(score=score if self.plain else shrink_rare(score, sums.seen))
        best = scored.sort_values(["score", "word"], ascending=[False, True], ignore_index=True)
        return best[["word", "score", "count"]]


def _counted(words: Words, aspect: int, kind: str, rows: Mask, plain: bool) -> Array:
    """Return which words count as keywords of this kind for an aspect, in the reviews `rows`."""
    kept = np.flatnonzero(rows[words.row])
    if not plain and len(kept) and words.opens.any():
        first = np.flatnonzero(words.opens[kept])
        mass = np.add.reduceat(words.attention[kept, aspect], first, dtype=np.float32)
        strongest = pd.Series(mass).groupby(words.row[kept[first]]).transform("max").to_numpy()
        kept = kept[np.repeat(mass >= OWN * strongest, np.diff(first, append=len(kept)))]
    return kept[np.append(words.vocabulary.kind.isin([kind, EITHER]), False)[words.keyword[kept]]]


def tally(words: Words, aspect: int, kind: str, rows: Mask, *, plain: bool = False) -> Tally:
    """Sum one aspect's attention over the reviews that the mask `rows` keeps."""
    kept = _counted(words, aspect, kind, rows, plain)
    entry, keyword = pd.factorize(words.keyword[kept])
    name, names = pd.factorize(words.vocabulary.word.iloc[keyword])  # one, if two languages have it
    word, size = name[entry], len(names)
    in_review = pd.unique(words.row[kept].astype(np.int64) * size + word) % max(size, 1)
    sums = {
        "word": names,
        "attention": np.bincount(word, words.attention[kept, aspect], minlength=size),
        "count": np.bincount(word, minlength=size),
        "seen": np.bincount(in_review, minlength=size),
    }
    return Tally(pd.DataFrame(sums), int(rows.sum()), plain)


def sides(
    words: Words,
    k: int,
    praising: Mask,
    complaining: Mask,
    *,
    gamma: float | None = None,
    plain: bool = False,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return an aspect's ranked opinion words, for praising and for complaining reviews.

    A review that does both cannot tell a word's side, so a one-sided review must use it too.
    """
    count = partial(tally, words, k, OPINION, plain=plain)
    high, low = count(praising), count(complaining)
    return (
        high.leaning(low).within(count(praising & ~complaining)).ranked(gamma),
        low.leaning(high).within(count(complaining & ~praising)).ranked(gamma),
    )


@dataclass(frozen=True, eq=False)
class AspectTallies:
    """One aspect's nouns, and its opinion words for each rating of its scale."""

    aspect: Aspect
    nouns: Tally
    opinions: dict[int, Tally]

    def __add__(self, other: AspectTallies) -> AspectTallies:
        opinions = {rating: own + other.opinions[rating] for rating, own in self.opinions.items()}
        return AspectTallies(self.aspect, self.nouns + other.nouns, opinions)

    def rated(self, rating: int) -> Tally:
        """Return the words of one rating that lean away from the other side of the scale."""
        scale, own = self.aspect.scale, self.opinions[rating]
        side = dict(zip(scale.values, scale.side(np.array(scale.values)), strict=True))
        opposed = [one for other, one in self.opinions.items() if side[other] * side[rating] < 0]
        return own.leaning(reduce(Tally.__add__, opposed)) if opposed else own


@dataclass(frozen=True, eq=False)
class Tallies:
    """Every aspect's tallies for some reviews, and whether any true rating shaped the groups."""

    aspects: list[AspectTallies]
    rated: bool

    def __add__(self, other: Tallies) -> Tallies:
        aspects = [own + more for own, more in zip(self.aspects, other.aspects, strict=True)]
        return Tallies(aspects, self.rated or other.rated)


def rated_as(verdicts: Verdicts, k: int, rating: int) -> Mask:
    """Return the reviews that mention an aspect, and are grouped under this rating of it."""
    return np.asarray(verdicts.mentioned[:, k] & (verdicts.grouping[:, k] == rating))


def tally_aspect(
    words: Words, verdicts: Verdicts, k: int, rows: Mask, *, plain: bool = False
) -> AspectTallies:
    aspect, count = verdicts.aspects[k], partial(tally, words, k, plain=plain)
    opinions = {r: count(OPINION, rows & rated_as(verdicts, k, r)) for r in aspect.scale.values}
    return AspectTallies(aspect, count(ASPECT, rows & verdicts.mentioned[:, k]), opinions)


def tally_all(words: Words, verdicts: Verdicts, rows: Mask, *, plain: bool = False) -> Tallies:
    numbers = range(len(verdicts.aspects))
    aspects = [tally_aspect(words, verdicts, k, rows, plain=plain) for k in numbers]
    return Tallies(aspects, rated=not np.isnan(verdicts.truth[rows]).all())


def keyword_table(
    parts: Iterable[Tallies], *, gamma: float | None = None, top: int = 100
) -> pd.DataFrame:
    """Return the best `top` words of each group.

    `attrs["grouped_by"]` says which ratings were used.
    """
    if (gamma is not None and not gamma >= 0) or top < 1:
        raise InputError("--gamma must be 0 or more, and --top must be 1 or more.")
    whole, tables = reduce(Tallies.__add__, parts), []
    for own in whole.aspects:
        for rating in (None, *own.opinions):
            kind, found = (ASPECT, own.nouns) if rating is None else (OPINION, own.rated(rating))
            best = found.ranked(gamma).head(top)
            tables.append(best.assign(aspect=own.aspect.name, kind=kind, rating=rating))
    table = pd.concat(tables, ignore_index=True)[COLUMNS].astype({"rating": "Int64"})
    table.attrs["grouped_by"] = grouped_by(whole.rated)
    return table


def occurrences(
    words: Words, aspect: int, word: str, kind: str, rows: Mask, *, plain: bool = False
) -> Array:
    """Return the words behind a keyword, most attended first and one a review."""
    found = _counted(words, aspect, kind, rows, plain)
    found = found[(words.vocabulary.word == word).to_numpy()[words.keyword[found]]]
    found = found[np.argsort(-words.attention[found, aspect], kind="stable")]
    return found[np.sort(np.unique(words.row[found], return_index=True)[1])]
