"""What one pass of a rating model leaves behind: arrays that pages only filter and draw."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from dmsc_core.schema import Array, Aspect, Mask, Reviews, Rows

MENTIONED = 0.5
"""An aspect counts as mentioned from this probability up."""
AUDIENCES = 20
"""How many variants of a model's classifier vote on each rating."""
NOT_READ = "not_read"
VOCABULARY = ["word", "kind", "form", "side", "tone"]


@dataclass(frozen=True, eq=False)
class Words:
    """The attended words of all the reviews, end to end and in order.

    Attributes:
        row: The review that each word is in.
        attention: (words, aspects), summing to 1 over each review's words.
        keyword: The word's row in `vocabulary`, or -1 if it is no keyword.
        vocabulary: A row for each way that a keyword is used. `word` is its lemma with its
            negation, `kind` its class, and `form` the same as it was written. `side` is "praise"
            or "complaint" by the tone of its clause, "neither", or "unknown" outside English.
            `tone` is the same for the keyword by itself, out of any clause.
        opens: Whether the word is the first attended one of its clause. Set with the keywords.
    """

    row: Array
    start: Array
    end: Array
    attention: Array
    keyword: Array
    vocabulary: pd.DataFrame
    opens: Array = field(default_factory=lambda: np.zeros(0, bool))

    @classmethod
    def untagged(cls, row: Array, start: Array, end: Array, attention: Array) -> Words:
        """Return words as a model gives them, with no keywords yet."""
        vocabulary = pd.DataFrame(columns=VOCABULARY, dtype="str")
        keyword, opens = np.full(len(row), -1, np.int32), np.zeros(len(row), bool)
        return cls(row, start, end, attention, keyword, vocabulary, opens)

    def of(self, row: int) -> slice:
        first, last = np.searchsorted(self.row, np.array([row, row + 1], dtype=self.row.dtype))
        return slice(int(first), int(last))


class DeferredWords(Words):
    """Words that are loaded on first use. They are most of a result, and no figure needs them."""

    @classmethod
    def of_loader(cls, load: Callable[[], Words]) -> Words:
        words = object.__new__(cls)
        vars(words)["load"] = load
        return words

    def __getattr__(self, name: str) -> Any:
        if name not in self.__dataclass_fields__:
            raise AttributeError(name)
        vars(self).update(vars(vars(self)["load"]()))
        return vars(self)[name]


@dataclass(frozen=True, eq=False)
class Analysis:
    """Results for N reviews, K aspects and C classes. Rows that were not read hold NaN.

    Attributes:
        probabilities: (N, K, C). Class c is the rating `scale.low + c`.
        text_only: The same, never having seen the overall rating.
        mentioned: (N, K) probability that the review speaks of the aspect.
        complaint, praise: (N, K) probabilities that it criticises the aspect, and praises it.
        complaint_at, praise_at: (N, K) offset of a word in the passage that does so most.
        focus: (N, K) offset of the strongest word of the sentence most about the aspect.
        uncertainty: (N,) LEAD's score, as a logarithm. Higher is less sure.
        doubt: (N, K) the audiences' mean cross-entropy with the predicted rating.
        votes: (N, K, C) how many audiences chose each rating. Any others chose "not mentioned".
        uncertainty_baselines: Other uncertainty scores by name, each (N,), if they were asked for.
    """

    aspects: tuple[Aspect, ...]
    probabilities: Array
    text_only: Array
    mentioned: Array
    complaint: Array
    praise: Array
    complaint_at: Array
    praise_at: Array
    focus: Array
    uncertainty: Array
    doubt: Array
    votes: Array
    uncertainty_baselines: dict[str, Array]
    words: Words

    def __len__(self) -> int:
        return len(self.uncertainty)

    @property
    def read(self) -> Mask:
        """(N,) the reviews that have results."""
        return ~np.isnan(self.uncertainty)

    @property
    def ratings(self) -> Array:
        """(N, K) the likeliest rating."""
        return likeliest(self.probabilities, self.aspects)

    @property
    def expected(self) -> Array:
        """(N, K) the mean of the predicted distribution."""
        return expected(self.probabilities, self.aspects)

    @property
    def scores(self) -> dict[str, Array]:
        """Every uncertainty score, by name."""
        return {"LEAD": self.uncertainty} | self.uncertainty_baselines

    def marking_unread(self, reviews: Reviews) -> Reviews:
        """Return the reviews, with a status that tells which of them a job has yet to reach."""
        waiting = reviews.readable & ~self.read
        return replace(reviews, status=np.where(waiting, NOT_READ, reviews.status))

    def spread(self, rows: Rows, total: int) -> Analysis:
        """Return these results at `rows` of `total` reviews, with blanks for the unread ones."""
        placed = partial(scatter, rows=rows, total=total)
        return replace(
            self,
            uncertainty_baselines={
                name: placed(score) for name, score in self.uncertainty_baselines.items()
            },
            words=replace(self.words, row=rows[self.words.row].astype(np.int32)),
            **{name: placed(getattr(self, name)) for name in PER_REVIEW},
        )

    def take(self, rows: Rows) -> Analysis:
        """Return these reviews' results, without their words."""
        uncertainty_baselines = {
            name: score[rows] for name, score in self.uncertainty_baselines.items()
        }
        taken = {name: getattr(self, name)[rows] for name in PER_REVIEW}
        return replace(self.without_words(), uncertainty_baselines=uncertainty_baselines, **taken)

    def without_rows(self) -> Analysis:
        return self.take(np.arange(0))

    def without_words(self) -> Analysis:
        none = {name: getattr(self.words, name)[:0].copy() for name in PER_WORD}
        return replace(self, words=replace(self.words, **none))


@dataclass(frozen=True, eq=False)
class Explanation:
    """A text with W attended words. Both attentions are (K, W)."""

    aspects: tuple[Aspect, ...]
    text: str
    start: Array
    end: Array
    global_attention: Array
    deliberate_attention: Array
    probabilities: Array  # (K, C)
    mentioned: Array  # (K,)
    complaint: Array  # (K,)
    praise: Array  # (K,)

    @property
    def attention(self) -> Array:
        return (self.global_attention + self.deliberate_attention) / 2


PER_REVIEW = tuple(f.name for f in fields(Analysis) if f.type == "Array")
PER_WORD = tuple(f.name for f in fields(Words) if f.type == "Array")


def _lows(aspects: Sequence[Aspect]) -> Array:
    return np.array([aspect.scale.low for aspect in aspects])


def likeliest(probabilities: Array, aspects: Sequence[Aspect]) -> Array:
    ratings = probabilities.argmax(-1) + _lows(aspects)
    return np.where(np.isnan(probabilities[..., 0]), np.nan, ratings)


def expected(probabilities: Array, aspects: Sequence[Aspect]) -> Array:
    return probabilities @ np.arange(probabilities.shape[-1]) + _lows(aspects)


def voiced(chance: Array) -> Mask:
    """Return which chances of a complaint, or of praise, count as one. Each is also a mention."""
    return chance >= MENTIONED


def sides(probabilities: Array, aspects: Sequence[Aspect]) -> tuple[Array, Array]:
    """Return the (N, K) chances of a rating below the middle of its scale, and above it."""
    middle = np.array([(aspect.scale.size - 1) / 2 for aspect in aspects])[:, None]
    classes = np.arange(probabilities.shape[-1])
    return (probabilities * (classes < middle)).sum(-1), (probabilities * (classes > middle)).sum(
        -1
    )


def _as_records(table: Array) -> Array:
    """Return a view with each row as one item, which is copied several times as fast."""
    return np.ascontiguousarray(table).view(f"V{table.shape[1] * table.itemsize}")[:, 0]


def scatter(values: Array, rows: Rows, total: int) -> Any:
    """Return these values at `rows` of `total` reviews, with blanks for the unread ones."""
    blank = np.nan if values.dtype.kind == "f" else 0
    whole = np.full((total, *values.shape[1:]), blank, dtype=values.dtype)
    whole[rows] = values
    return whole


def gather_words(parts: Iterable[tuple[Rows, Words]], words_in: Array, aspects: int) -> Words:
    """Return the words of several parts in row order, with one part in memory at a time.

    `words_in` (N,) is how many attended words each review has.
    """
    firsts, size = np.cumsum(words_in) - words_in, int(words_in.sum())
    row = np.repeat(np.arange(len(words_in), dtype=np.int32), words_in)
    start, end = np.zeros((2, size), np.int32)
    words = Words.untagged(row, start, end, np.zeros((size, aspects), np.float16))
    entries: dict[tuple[str, ...], int] = {}
    for rows, own in parts:
        counts = words_in[rows]
        at = np.repeat(firsts[rows] - np.cumsum(counts) + counts, counts) + np.arange(len(own.row))
        uses = map(tuple, own.vocabulary.to_numpy())
        renumber = np.array([*(entries.setdefault(use, len(entries)) for use in uses), -1])
        words.start[at], words.end[at] = own.start, own.end
        _as_records(words.attention)[at] = _as_records(own.attention)
        words.keyword[at], words.opens[at] = renumber[own.keyword], own.opens
    vocabulary = pd.DataFrame(list(entries), columns=VOCABULARY, dtype="str")
    return replace(words, vocabulary=vocabulary)


def concatenate(parts: Sequence[Analysis]) -> Analysis:
    """Return the analysis of several chunks of reviews, as if they had been one."""
    if len(parts) == 1:
        return parts[0]
    ends = np.cumsum([len(part) for part in parts])
    placed = [(np.arange(end - len(p), end), p.words) for p, end in zip(parts, ends, strict=True)]
    words_in = np.concatenate([np.bincount(part.words.row, minlength=len(part)) for part in parts])
    baselines = {
        name: np.concatenate([part.uncertainty_baselines[name] for part in parts])
        for name in parts[0].uncertainty_baselines
    }
    return Analysis(
        parts[0].aspects,
        uncertainty_baselines=baselines,
        words=gather_words(placed, words_in, len(parts[0].aspects)),
        **{name: np.concatenate([getattr(part, name) for part in parts]) for name in PER_REVIEW},
    )
