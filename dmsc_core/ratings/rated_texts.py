"""What a rating model is trained on, and how its rows are split."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from dmsc_core.errors import InputError
from dmsc_core.intake.cells import as_text
from dmsc_core.intake.ratings import read_ratings
from dmsc_core.results.tables import SENTIMENTS, SILENT
from dmsc_core.results.verdicts import Labels, rating_columns, true_ratings
from dmsc_core.runtime.held_out import HELD_OUT, TrainedOn, hash_fractions, overlap_with_test
from dmsc_core.schema import SENTIMENT, Array, Aspect, Mask, Reviews, Rows
from dmsc_core.text.column_names import aspect_key

TRAIN, DEV, TEST, UNUSED = range(4)
DEV_SHARE = 0.1
MOST_SCORED = 3000  # of the test, and of dev
FEWEST_FOR_DEV = 300
FEWEST_REVIEWS = 5
_ARRAYS = ("ratings", "mentioned", "overall", "split", "allowed")


@dataclass(frozen=True, eq=False)
class RatedTexts:
    """N readable texts, with their ratings and their part in training.

    Attributes:
        ratings: (N, K) whole numbers on each aspect's scale, or NaN.
        mentioned: (N, K) 1 or 0 where a labeller said so, else NaN.
        overall: (N,) the overall rating's position on its scale, or NaN.
        split: (N,) `TRAIN`, `DEV`, `TEST`, or `UNUSED` for a text with no label.
        notes: What the user should know of how they were split.
        allowed: (N, K, C) where a label gives only a side, such as "positive", the classes on that
            side. Its cell of `ratings` is NaN.
    """

    aspects: tuple[Aspect, ...]
    texts: list[str]
    ratings: Array
    mentioned: Array
    overall: Array
    split: Array
    notes: tuple[str, ...] = ()
    allowed: Mask = field(default_factory=lambda: np.zeros(0, bool))

    def __post_init__(self) -> None:
        if self.allowed.shape[:2] != self.ratings.shape:
            classes = max((aspect.scale.size for aspect in self.aspects), default=0)
            object.__setattr__(self, "allowed", np.zeros((*self.ratings.shape, classes), bool))

    @property
    def rated(self) -> Mask:
        """(N, K) whether there is a rating, or a side, to learn from."""
        return np.asarray(~np.isnan(self.ratings) | self.allowed.any(-1))

    @property
    def classes(self) -> Array:
        """(N, K) each rating's class on its aspect's scale, or -1."""
        pairs = zip(self.aspects, self.ratings.T, strict=True)
        return np.column_stack([aspect.scale.classes(column) for aspect, column in pairs])

    @property
    def counts(self) -> Array:
        """(K,) how many ratings there are to learn from."""
        return self.rated[self.split == TRAIN].sum(0)

    def take(self, rows: Rows) -> RatedTexts:
        texts = [self.texts[row] for row in rows]
        return replace(self, texts=texts, **{name: getattr(self, name)[rows] for name in _ARRAYS})

    def part(self, *splits: int) -> RatedTexts:
        return self.take(np.flatnonzero(np.isin(self.split, splits)))

    def without(self, dropped: Mask, *notes: str) -> RatedTexts:
        return replace(self.take(np.flatnonzero(~dropped)), notes=(*self.notes, *notes))

    def new_to(self, start: TrainedOn) -> RatedTexts:
        """Return the data without the test texts that the start model has seen."""
        seen = (self.split == TEST) & start.holds(self.texts)
        return self.without(seen, *start.warnings(int(seen.sum())))

    def __add__(self, other: RatedTexts) -> RatedTexts:
        arrays = {n: np.concatenate([getattr(self, n), getattr(other, n)]) for n in _ARRAYS}
        texts, notes = self.texts + other.texts, self.notes + other.notes
        return RatedTexts(self.aspects, texts, notes=notes, **arrays)

    def check(self, cued: Collection[str] = ()) -> None:
        if strangers := set(cued) - {aspect.name for aspect in self.aspects}:
            raise InputError(
                f"Cue words were given for '{min(strangers)}', which is not an aspect."
            )
        rated = int(self.rated[self.split == TRAIN].any(1).sum())
        if rated < FEWEST_REVIEWS:
            raise InputError(
                f"Training needs at least {FEWEST_REVIEWS} rated reviews besides those held out, "
                f"and found {rated}. Label more reviews, or choose columns that hold ratings."
            )


def _labels(reviews: Reviews, column: str) -> pd.Series:
    return as_text(reviews.table[column]).str.strip().str.lower().str.removeprefix("'")


def with_sentiment_labels(reviews: Reviews, *, named: bool) -> Reviews:
    """Return the reviews with a queue's sentiment labels read as ratings from -1 to 1.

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
        warnings=(
            *reviews.warnings,
            *(note for _, notes in found.values() for note in notes.warnings),
        ),
    )


def _mentions(reviews: Reviews, aspects: Sequence[Aspect], ratings: Array) -> Array:
    """Return (N, K): 1 or 0 where a filled-in queue says whether an aspect is mentioned."""
    mentioned = np.full(ratings.shape, np.nan)
    columns = {aspect_key(name): name for name in reviews.table}
    for k, aspect in enumerate(aspects):
        if column := columns.get(aspect_key(f"label_{aspect.name}")):
            cells = _labels(reviews, column)
            mentioned[((cells != "") & ~np.isnan(ratings[:, k])).to_numpy(), k] = 1
            mentioned[cells.isin(SILENT).to_numpy(), k] = 0
    return mentioned


def named_aspects(reviews: Reviews, names: Sequence[str]) -> tuple[Aspect, ...]:
    """Return the aspects, each on the scale of the column that rates it, or else on -1 to 1."""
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
    """Return an aspect for each of the file's rating columns, on that column's scale."""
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


def _first(wanted: Mask, lot: Array) -> Rows:
    """Return as many of the wanted rows as are worth scoring, chosen by lot."""
    rows = np.flatnonzero(wanted)
    return rows[np.argsort(lot[rows], kind="stable")[:MOST_SCORED]]


def rated_texts(
    reviews: Reviews,
    aspects: Sequence[Aspect],
    *,
    labels: Labels | None = None,
    audit: Mask | None = None,
    hold_out: bool = True,
    dev: bool = True,
) -> RatedTexts:
    """Return the file's ratings, overridden by labels, and split into train, dev and test.

    Args:
        audit: Rows that were labelled at random. They are held out, whatever their text. Any other
            label on a held-out text is ignored: it was picked for doubt, and would bias the test.
        hold_out: Keep the held-out fifth from training, and test on it.
        dev: Keep a tenth of what the file alone rates for choosing the epoch and calibrating.
    """
    lot = hash_fractions(reviews.texts)
    audit = np.zeros(len(reviews), bool) if audit is None else audit
    apart = ((lot < HELD_OUT) & hold_out) | np.isin(lot, lot[audit])
    labels = (labels or Labels.none(len(reviews), len(aspects))).only(audit | ~apart)
    ratings = labels.over(true_ratings(reviews, aspects))
    mentioned = labels.over_mentions(_mentions(reviews, aspects, ratings))
    usable = reviews.readable & ~(np.isnan(ratings) & np.isnan(mentioned)).all(1)
    split = np.where(usable & ~apart, TRAIN, UNUSED)
    split[_first(usable & apart, np.where(audit, 0, lot))] = TEST
    unbiased = (split == TRAIN) & ~np.isin(lot, lot[labels.done])
    if dev and unbiased.sum() >= FEWEST_FOR_DEV:
        split[_first(unbiased & (lot > 1 - DEV_SHARE), lot)] = DEV

    overall = np.full(len(reviews), np.nan) if reviews.overall is None else reviews.overall.position
    allowed = labels.allowed_classes(aspects, max(aspect.scale.size for aspect in aspects))
    allowed[~np.isnan(ratings)] = False  # the file's own rating agrees, and is exact
    whole = RatedTexts(
        tuple(aspects), reviews.texts, ratings, mentioned, overall, split, allowed=allowed
    )
    return whole.without(~reviews.readable | (apart & (split != TEST)))


def _own_file(reviews: Reviews, aspects: Sequence[Aspect], split: int) -> RatedTexts:
    rated = rated_texts(reviews, aspects, hold_out=False, dev=False).part(TRAIN)
    if not rated.texts:
        raise InputError(
            f"The {'dev' if split == DEV else 'test'} file has no ratings for "
            f"{', '.join(aspect.name for aspect in aspects)}. Give it the same columns."
        )
    return replace(rated, split=np.full(len(rated.texts), split))


def from_files(
    train: Reviews,
    dev: Reviews | None = None,
    test: Reviews | None = None,
    names: Sequence[str] = (),
) -> RatedTexts:
    """Return training data from one file, with dev and test rows from files of their own if given.

    A text in two of them counts in the test, or failing that in training.
    """
    aspects = named_aspects(train, names) if names else file_aspects(train)
    data = rated_texts(train, aspects, hold_out=test is None, dev=dev is None)
    if test is not None:
        tested = _own_file(test, aspects, TEST)
        shared, notes = overlap_with_test(data.texts, tested.texts, among=data.split != UNUSED)
        data = data.without(shared, *notes) + tested
    if dev is not None:
        chosen_on = _own_file(dev, aspects, DEV)
        known = np.isin(
            hash_fractions(chosen_on.texts), hash_fractions(data.part(TRAIN, TEST).texts)
        )
        data += chosen_on.without(known)
    return data
