"""AKR: keywords ranked by the attention they draw (equations 9 to 11).

Unless the `plain` equations are asked for, a word counts only in the aspect's own clauses, an
opinion word only on the side of its own clause, and a word of one review not at all.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cache, partial, reduce
from operator import add

import numpy as np
import pandas as pd

from dmsc_core.errors import InputError
from dmsc_core.keywords.tagger import ASPECT, COMPLAINT, EITHER, NEITHER, OPINION, PRAISE, UNKNOWN
from dmsc_core.results.analysis import Words
from dmsc_core.results.verdicts import Verdicts
from dmsc_core.schema import Array, Aspect, Mask, Scale

COLUMNS = ["aspect", "kind", "rating", "word", "score", "count", "side"]
SIDES = {1: PRAISE, 0: OPINION, -1: COMPLAINT}  # the words for each side of a scale
LEAN = 1.5  # times the other side's share of reviews
OWN = 0.2  # of the attention on the aspect's strongest clause in the review
TONELESS = 0.1  # of its attention, for a word that takes no side by itself
DOUBT = 2  # reviews in which a word has half its score
LEADERS = 5
OPPOSITE, ALONE = {PRAISE: COMPLAINT, COMPLAINT: PRAISE}, " alone"

Group = str | int
"""Some of an aspect's reviews: `ASPECT` for all, a rating, or a side, which may end in `ALONE`."""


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
        sums: A row for each `word` and `form`. `attention` and `count` are over the uses that
            count, and `uses` takes in those on another side too. Over a word's forms, `seen` adds
            up to the number of reviews in which it counts.
    """

    sums: pd.DataFrame
    reviews: int
    plain: bool

    def __add__(self, other: Tally) -> Tally:
        sums = pd.concat([self.sums, other.sums]).groupby(["word", "form"], as_index=False).sum()
        return Tally(sums, self.reviews + other.reviews, self.plain)

    def _seen(self, words: pd.Series) -> Array:
        """Return the number of reviews in which each of these words counts."""
        return self.sums.groupby("word").seen.sum().reindex(words, fill_value=0).to_numpy()

    def leaning(self, other: Tally) -> Tally:
        """Return the words that a clearly larger share of the reviews use here than in `other`.

        Equation 11 alone lists "friendly" among complaints, since it is everywhere.
        """
        here, there = self._seen(self.sums.word), other._seen(self.sums.word)
        leans = here * other.reviews >= LEAN * self.reviews * there
        return self if self.plain else replace(self, sums=self.sums[leans])

    def within(self, other: Tally) -> Tally:
        """Return the tally of the words that `other` has too."""
        shared = other._seen(self.sums.word) > 0
        return self if self.plain else replace(self, sums=self.sums[shared])

    def ranked(self, gamma: float | None = None) -> pd.DataFrame:
        """Return the columns `word`, in its commonest form, `score` and `count`, best first."""
        gamma = default_gamma(self.reviews) if gamma is None else gamma
        forms = self.sums.sort_values(["count", "form"], ascending=[False, True])
        shown = forms.groupby("word").form.transform("first")
        sums = forms.drop(columns=["word", "form"]).groupby(shown.rename("word")).sum()
        sums = sums[(sums.attention > 0) & (self.plain | (sums.seen > 1))]
        score = sums.attention / (sums["count"] + gamma)
        if not self.plain:
            score = shrink_rare(score, sums.seen) * (sums["count"] / sums.uses) ** 2
        scored = sums.assign(score=score).reset_index()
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
    kinds = [ASPECT if kind == ASPECT else OPINION, EITHER]
    return kept[np.append(words.vocabulary.kind.isin(kinds), False)[words.keyword[kept]]]


def _on_side(words: Words, found: Array, kind: str, plain: bool) -> Mask:
    """Return which words `found` lie in a clause of the side `kind`, and do not oppose it."""
    if plain or kind not in (PRAISE, COMPLAINT):
        return np.ones(len(found), bool)
    side, tone = words.vocabulary.side, words.vocabulary.tone
    fits = side.isin([kind, UNKNOWN]) & tone.isin([kind, NEITHER, UNKNOWN])
    return np.asarray(fits)[words.keyword[found]]


def tally(words: Words, aspect: int, kind: str, rows: Mask, *, plain: bool = False) -> Tally:
    """Sum one aspect's attention over the reviews that the mask `rows` keeps.

    `kind` is `ASPECT` for nouns, `OPINION`, or `PRAISE` or `COMPLAINT` for one side's opinions.
    """
    kept = _counted(words, aspect, kind, rows, plain)
    entry, keyword = pd.factorize(words.keyword[kept])
    names = words.vocabulary.iloc[keyword][["word", "form"]]
    counts = _on_side(words, kept, kind, plain)
    word = pd.factorize(names.word)[0][entry[counts]]  # one, if two languages have it
    repeated = pd.Series(words.row[kept[counts]].astype(np.int64) * len(names) + word).duplicated()
    total = partial(np.bincount, minlength=len(names))
    weight = np.ones(len(names))
    if kind in (PRAISE, COMPLAINT) and not plain:
        weight[words.vocabulary.tone.iloc[keyword] == NEITHER] = TONELESS
    sums = names.assign(
        attention=weight * total(entry[counts], words.attention[kept[counts], aspect]),
        count=total(entry[counts]),
        uses=total(entry),
        seen=total(entry[counts][~repeated]),
    )
    return Tally(sums.groupby(["word", "form"], as_index=False).sum(), int(rows.sum()), plain)


def reviews_in(group: Group, verdicts: Verdicts, k: int) -> Mask:
    """Return the reviews that mention aspect `k`, take a side on it, or give it a rating."""
    if group == ASPECT:
        return verdicts.mentioned[:, k]
    if isinstance(group, int):
        return np.asarray(verdicts.mentioned[:, k] & (verdicts.grouping[:, k] == group))
    taking = {PRAISE: verdicts.praises[:, k], COMPLAINT: verdicts.complains[:, k]}
    side = group.removesuffix(ALONE)
    return taking[side] & ~taking[OPPOSITE[side]] if group.endswith(ALONE) else taking[side]


def kind_in(group: Group, scale: Scale) -> str:
    """Return the kind of words that count in a group. A rating's are those of its side."""
    if isinstance(group, int):
        return SIDES[int(scale.side(np.array(group)))]
    return group.removesuffix(ALONE)


def tallier(
    words: Words, verdicts: Verdicts, k: int, rows: Mask, *, plain: bool = False
) -> Callable[[Group], Tally]:
    """Return a function that tallies aspect `k` in any group of the reviews `rows`."""

    @cache
    def tally_of(group: Group) -> Tally:
        kind, own = kind_in(group, verdicts.aspects[k].scale), reviews_in(group, verdicts, k)
        return tally(words, k, kind, rows & own, plain=plain)

    return tally_of


def cloud(group: Group, scale: Scale, tally_of: Callable[[Group], Tally]) -> Tally:
    """Return a cloud's words. Opinion words must lean away from the other side of the scale.

    Those of praise, or of complaints, must also be used in some review that takes only that side.
    """
    own = tally_of(group)
    if (other := OPPOSITE.get(kind_in(group, scale))) is None:
        return own
    if isinstance(group, str):
        return own.leaning(tally_of(other)).within(tally_of(group + ALONE))
    opposed = (tally_of(rating) for rating in scale.values if kind_in(rating, scale) == other)
    return own.leaning(reduce(add, opposed))


@dataclass(frozen=True, eq=False)
class Tallies:
    """Each aspect's tally in every group, and whether any true rating shaped the groups."""

    aspects: dict[Aspect, dict[Group, Tally]]
    rated: bool

    def __add__(self, other: Tallies) -> Tallies:
        sums = {
            aspect: {group: own + other.aspects[aspect][group] for group, own in groups.items()}
            for aspect, groups in self.aspects.items()
        }
        return Tallies(sums, self.rated or other.rated)


def tally_all(words: Words, verdicts: Verdicts, rows: Mask, *, plain: bool = False) -> Tallies:
    found = {}
    for k, aspect in enumerate(verdicts.aspects):
        tally_of = tallier(words, verdicts, k, rows, plain=plain)
        groups: list[Group] = [ASPECT, *aspect.scale.values]
        groups += [PRAISE, COMPLAINT, PRAISE + ALONE, COMPLAINT + ALONE]
        found[aspect] = {group: tally_of(group) for group in groups}
    return Tallies(found, rated=not np.isnan(verdicts.truth[rows]).all())


def keyword_table(
    parts: Iterable[Tallies], *, gamma: float | None = None, top: int = 100
) -> pd.DataFrame:
    """Return the best `top` words of each cloud: nouns, each rating, praise and complaints.

    `attrs["grouped_by"]` says which ratings were used.
    """
    if (gamma is not None and not gamma >= 0) or top < 1:
        raise InputError("--gamma must be 0 or more, and --top must be 1 or more.")
    whole, tables = reduce(Tallies.__add__, parts), []
    for aspect, tallies in whole.aspects.items():
        clouds: list[Group] = [ASPECT, *aspect.scale.values, PRAISE, COMPLAINT]
        for group in clouds:
            best = cloud(group, aspect.scale, tallies.__getitem__).ranked(gamma).head(top)
            kind = ASPECT if group == ASPECT else OPINION
            rating = group if isinstance(group, int) else None
            side = group if group in OPPOSITE else None
            tables.append(best.assign(aspect=aspect.name, kind=kind, rating=rating, side=side))
    table = pd.concat(tables, ignore_index=True)[COLUMNS].astype({"rating": "Int64", "side": "str"})
    table.attrs["grouped_by"] = grouped_by(whole.rated)
    return table


def occurrences(
    words: Words, aspect: int, word: str, kind: str, rows: Mask, *, plain: bool = False
) -> Array:
    """Return the uses of a keyword in all its forms, most attended first and one a review."""
    found = _counted(words, aspect, kind, rows, plain)
    lemmas = words.vocabulary.word
    same = lemmas.isin(lemmas[words.vocabulary.form == word]).to_numpy()
    found = found[same[words.keyword[found]] & _on_side(words, found, kind, plain)]
    found = found[np.argsort(-words.attention[found, aspect], kind="stable")]
    return found[np.sort(np.unique(words.row[found], return_index=True)[1])]
