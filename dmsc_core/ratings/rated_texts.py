"""What a rating model is trained on, and how its rows are split."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from dmsc_core.errors import InputError
from dmsc_core.intake.cells import as_text
from dmsc_core.intake.ratings import read_ratings
from dmsc_core.results.tables import SENTIMENTS, SILENT
from dmsc_core.results.verdicts import Labels, rating_columns, true_ratings
from dmsc_core.schema import SENTIMENT, Array, Aspect, Reviews, Rows

TRAIN, DEV, TEST, UNUSED = range(4)
HOLD_OUT_EVERY, DEV_EVERY = 5, 10
MOST_HELD_OUT = 3000
FEWEST_FOR_DEV = 300
FEWEST_REVIEWS = 5


@dataclass(frozen=True, eq=False)
class RatedTexts:
    """N readable texts.

    Attributes:
        ratings: (N, K) whole numbers on each aspect's scale, or NaN.
        mentioned: (N, K) 1 or 0 where a labeller said so, else NaN.
        overall: (N,) the overall rating's position on its scale, or NaN.
        split: (N,) `TRAIN`, `DEV`, `TEST`, or `UNUSED` for a text with no label.
    """

    aspects: tuple[Aspect, ...]
    texts: list[str]
    ratings: Array
    mentioned: Array
    overall: Array
    split: Array

    @property
    def classes(self) -> Array:
        """(N, K) each rating's class on its aspect's scale, or -1."""
        pairs = zip(self.aspects, self.ratings.T, strict=True)
        return np.column_stack([aspect.scale.classes(column) for aspect, column in pairs])

    @property
    def counts(self) -> Array:
        """(K,) how many ratings there are to learn from."""
        return (~np.isnan(self.ratings[self.split == TRAIN])).sum(0)

    def take(self, rows: Rows) -> RatedTexts:
        texts = [self.texts[row] for row in rows]
        arrays = (a[rows] for a in (self.ratings, self.mentioned, self.overall, self.split))
        return RatedTexts(self.aspects, texts, *arrays)

    def part(self, *splits: int) -> RatedTexts:
        return self.take(np.flatnonzero(np.isin(self.split, splits)))

    def __add__(self, other: RatedTexts) -> RatedTexts:
        names = ("ratings", "mentioned", "overall", "split")
        arrays = (np.concatenate([getattr(self, n), getattr(other, n)]) for n in names)
        return RatedTexts(self.aspects, self.texts + other.texts, *arrays)

    def check(self, cued: Collection[str] = ()) -> None:
        if strangers := set(cued) - {aspect.name for aspect in self.aspects}:
            raise InputError(
                f"Cue words were given for '{min(strangers)}', which is not an aspect."
            )
        rated = int((~np.isnan(self.ratings[self.split == TRAIN])).any(1).sum())
        if rated < FEWEST_REVIEWS:
            raise InputError(
                f"Training needs at least {FEWEST_REVIEWS} rated reviews besides those held out, "
                f"and found {rated}. Label more reviews, or choose columns that hold ratings."
            )


def _labels(reviews: Reviews, column: str) -> pd.Series:
    return as_text(reviews.table[column]).str.strip().str.lower().str.removeprefix("'")


def with_sentiment_labels(reviews: Reviews, *, named: bool) -> Reviews:
    """With the label columns of a queue of named aspects as ratings from -1 to 1.

    The reader takes -1 for "not rated", and guesses no column without a 2 to be a rating. Unless
    the aspects are known to be `named`, it takes our ids and a negative label to tell such a queue.
    """
    if not named and "review_id" not in reviews.table:
        return reviews
    spelled = dict.fromkeys(SILENT, "") | {word: str(n) for word, n in SENTIMENTS.items()}
    names = (name for name in reviews.table if name.startswith("label_"))
    columns = {name: _labels(reviews, name).replace(spelled) for name in names}
    numbers = {n: pd.to_numeric(cells, errors="coerce") for n, cells in columns.items()}
    small = [name for name in columns if not (numbers[name] > 1).any()]
    if not named and not any((numbers[name] == -1).any() for name in small):
        return reviews
    found = {name: read_ratings(columns[name], SENTIMENT) for name in small}
    overruled = {name.removeprefix("label_") for name in small if numbers[name].notna().any()}
    kept = {name: ratings for name, ratings in reviews.ratings.items() if name not in overruled}
    return replace(
        reviews,
        ratings=kept | {name: ratings for name, (ratings, _) in found.items()},
        warnings=(*reviews.warnings, *(note for _, notes in found.values() for note in notes)),
    )


def _mentions(reviews: Reviews, aspects: Sequence[Aspect], ratings: Array) -> Array:
    """(N, K) as the label columns of a filled-in queue have them."""
    mentioned = np.full(ratings.shape, np.nan)
    for k, aspect in enumerate(aspects):
        if (column := f"label_{aspect.name}") in reviews.table:
            cells = _labels(reviews, column)
            mentioned[((cells != "") & ~np.isnan(ratings[:, k])).to_numpy(), k] = 1
            mentioned[cells.isin(SILENT).to_numpy(), k] = 0
    return mentioned


def named_aspects(reviews: Reviews, names: Sequence[str]) -> tuple[Aspect, ...]:
    """Each on the scale of the column that rates it. One that none rates keeps -1 to 1."""
    columns = rating_columns(list(reviews.ratings), [Aspect(name) for name in names])
    if not columns:
        rating = ", ".join(reviews.ratings) or "pick it with --aspect"
        raise InputError(
            f"No column rates {', '.join(names)}. Add one such as 'label_{names[0]}', or name each "
            f"aspect after its rating column: {rating}."
        )
    scales = {name: reviews.ratings[column].scale for name, column in columns.items()}
    return tuple(Aspect(name, scales.get(name, SENTIMENT)) for name in names)


def file_aspects(reviews: Reviews) -> tuple[Aspect, ...]:
    """An aspect for each of the file's rating columns, on that column's scale."""
    if not reviews.ratings:
        raise InputError(
            "No aspect rating columns were found. Name each with --aspect; "
            f"the columns are {', '.join(map(str, reviews.table.columns))}."
        )
    aspects = []
    for column, ratings in reviews.ratings.items():
        bare = column.removeprefix("label_")  # as in a filled-in queue
        aspects.append(Aspect(column if bare in reviews.ratings else bare, ratings.scale))
    return tuple(aspects)


def _every(rows: Array, step: int) -> Array:
    """Every `step`th row, or fewer where that would be more than is worth holding out."""
    step = max(step, -(-len(rows) // MOST_HELD_OUT))
    return rows[step - 1 :: step]


def rated_texts(
    reviews: Reviews,
    aspects: Sequence[Aspect],
    *,
    labels: Labels | None = None,
    audit: Rows | None = None,
    hold_out: bool = True,
    dev: bool = True,
) -> RatedTexts:
    """The file's ratings, overridden by labels, split into train, dev and test.

    Args:
        audit: Rows that go to the test, whatever else does.
        hold_out: Test on every fifth row that the file rates. Rows that people labelled are
            trained on instead: they were picked for doubt, and would be a biased test.
        dev: Keep every tenth training row for choosing the epoch and calibrating.
    """
    labels = labels or Labels.none(len(reviews), len(aspects))
    ratings = labels.over(true_ratings(reviews, aspects))
    labelled = labels.done
    split = np.where(labelled | ~np.isnan(ratings).all(1), TRAIN, UNUSED)
    if hold_out:
        fifth = _every(np.arange(len(reviews)), HOLD_OUT_EVERY)
        split[fifth[(split[fifth] == TRAIN) & ~labelled[fifth]]] = TEST
    if audit is not None:
        split[audit] = TEST
    unbiased = np.flatnonzero((split == TRAIN) & ~labelled & reviews.readable)
    if dev and len(unbiased) >= FEWEST_FOR_DEV:
        split[_every(unbiased, DEV_EVERY)] = DEV
    # Copies of a text stay on one side, or the test would reward memory.
    apart = pd.Series(np.where(split == UNUSED, -1, split)).groupby(pd.Series(reviews.texts))
    strictest = apart.transform("max").to_numpy()
    split = np.where(strictest > TRAIN, strictest, split)

    overall = np.full(len(reviews), np.nan) if reviews.overall is None else reviews.overall.position
    mentioned = labels.over_mentions(_mentions(reviews, aspects, ratings))
    whole = RatedTexts(tuple(aspects), reviews.texts, ratings, mentioned, overall, split)
    return whole.take(np.flatnonzero(reviews.readable))


def from_files(
    train: Reviews,
    dev: Reviews | None = None,
    test: Reviews | None = None,
    names: Sequence[str] = (),
) -> RatedTexts:
    """Training data from one file, with dev and test rows from files of their own if given."""
    aspects = named_aspects(train, names) if names else file_aspects(train)
    data = rated_texts(train, aspects, hold_out=test is None, dev=dev is None)
    for split, reviews in ((DEV, dev), (TEST, test)):
        if reviews is not None:
            extra = rated_texts(reviews, aspects, hold_out=False, dev=False).part(TRAIN)
            if not extra.texts:
                raise InputError(
                    f"The {'dev' if split == DEV else 'test'} file has no ratings for "
                    f"{', '.join(aspect.name for aspect in aspects)}. Give it the same columns."
                )
            data += replace(extra, split=np.full(len(extra.texts), split))
    return data
