"""The records that every layer shares."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Array = NDArray[Any]
Mask = NDArray[np.bool_]
"""True for each review, or each cell, that is kept."""
Rows = NDArray[np.intp]
"""Positions of reviews, in an order that may matter."""
Span = tuple[int, int]
"""The characters `start:end` of a text."""
Progress = Callable[[int, int], None]
"""Called with (done, total) as long work advances."""

OK = "ok"
EMPTY = "empty"
NO_WORDS = "no_words"
NOT_ENGLISH = "not_english"
UNSUPPORTED_LANGUAGE = "unsupported_language"
REPEAT = "repeat"
"""The status of a row that is the same review as another row, and so is in no figure."""
WHY_LEFT_OUT = {
    EMPTY: "empty",
    NO_WORDS: "without words",
    NOT_ENGLISH: "not in English",
    UNSUPPORTED_LANGUAGE: "in a language that the model does not read",
}

ENGLISH = "en"
LANGUAGE = "language"
"""The column of results, and the segment, that holds each review's language."""

POLARITIES = ("negative", "neutral", "positive")


def within(progress: Progress | None, first: int, total: int) -> Progress:
    """Return a callback that reports progress within a part as progress in the whole."""
    return lambda done, _: progress(first + done, total) if progress else None


@dataclass(frozen=True)
class Scale:
    """Ratings from `low` to `high`. A model's classes are the whole numbers in that range.

    >>> list(Scale(1, 3).values)
    [1, 2, 3]
    """

    low: int
    high: int

    @property
    def size(self) -> int:
        return self.high - self.low + 1

    @property
    def values(self) -> range:
        return range(self.low, self.high + 1)

    def position(self, ratings: Array) -> Array:
        """Return where ratings lie between the scale's ends, from 0 to 1."""
        return np.clip((ratings - self.low) / (self.high - self.low), 0, 1)

    def side(self, ratings: Array) -> Array:
        """Return 1 above the scale's middle, which is praise, and -1 below it, a complaint."""
        return np.sign(self.position(ratings) - 0.5)

    def classes(self, ratings: Array) -> Array:
        """Return the nearest class of each rating, halves rounded up; -1 for NaN."""
        nearest = np.clip(np.floor(ratings - self.low + 0.5), 0, self.size - 1)
        return np.nan_to_num(nearest, nan=-1).astype(np.int64)

    def __str__(self) -> str:
        return f"{self.low}-{self.high}"


SENTIMENT = Scale(-1, 1)
"""Negative, neutral or mixed, positive."""


@dataclass(frozen=True)
class Aspect:
    """Something that reviews rate, such as the room."""

    name: str
    scale: Scale = Scale(1, 5)


@dataclass(frozen=True, eq=False)
class Ratings:
    """One rating a review, as floats on `scale`. NaN is "not rated"."""

    values: Array
    scale: Scale

    @property
    def position(self) -> Array:
        return self.scale.position(self.values)

    def on(self, scale: Scale) -> Array:
        """Return the same ratings on another scale, end mapped to end."""
        if scale == self.scale:
            return self.values
        return scale.low + self.position * (scale.high - scale.low)

    def take(self, rows: Rows | slice) -> Ratings:
        return Ratings(self.values[rows], self.scale)


@dataclass(frozen=True)
class Columns:
    """The role of each input column, by name. `recommend` and `nps` may have another role too."""

    text: tuple[str, ...]
    overall: str | None = None
    aspects: tuple[str, ...] = ()
    date: str | None = None
    id: str | None = None
    segments: tuple[str, ...] = ()
    recommend: str | None = None
    nps: str | None = None


@dataclass(frozen=True)
class Upload:
    """How one file among several is read, where that is not as the table is.

    Attributes:
        name: The file's name, for messages. A dataset's first file has none.
        day_first: The order of its dates.
        scales: The scales of its rating columns.
        wordings: For a column of ratings in words, the steps that the earlier files used.
    """

    name: str = ""
    day_first: bool | None = None
    scales: dict[str, Scale] = field(default_factory=dict)
    wordings: dict[str, tuple[str, ...]] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Origins:
    """Which upload each cell of a table came from, so that each is read on its own terms.

    Attributes:
        cells: The table's shape, with each cell's place in `uploads`.
        repeat: Which rows repeat another review, once that is settled.
    """

    uploads: tuple[Upload, ...]
    cells: pd.DataFrame
    repeat: Mask | None = None

    @classmethod
    def of_one_file(cls, table: pd.DataFrame) -> Origins:
        return cls((Upload(),), pd.DataFrame(0, table.index, table.columns, dtype=np.int32))

    def parts(self, column: str) -> Iterator[tuple[Upload, Rows]]:
        """Yield each upload that has cells in a column, with their rows."""
        origin = self.cells[column].to_numpy()
        for number in np.unique(origin):
            yield self.uploads[number], np.flatnonzero(origin == number)


@dataclass(frozen=True, eq=False)
class Reviews:
    """A table of reviews and what was read from it. Every sequence has one entry a row.

    Attributes:
        table: Every input row and column, untouched, indexed from 0.
        texts: The text columns joined with a line feed. All offsets point into these.
        ids: Unique and stable: the same row of the same file always has the same id.
        status: `ok`, or why a model cannot read the row: `empty`, `no_words`, `not_english`,
            `repeat`, or after `read_in`, `unsupported_language`.
        language: An ISO 639 code such as `es`, or "" where there are no words.
        duplicate: Whether an earlier row has the same text. It may be another person's review.
        ratings: The file's aspect ratings, by column name.
        dates: `datetime64[s]`, NaT where a row has none.
        date_unit: `day`, or `month` or `year` if the dates tell no more than that.
        recommend: 1 where the reviewer would recommend it, and 0 where not.
        nps: How likely the reviewer is to recommend it, from 0 to 10.
        assumptions: The choices in reading that change a figure, as sentences to show beside it.
        rescaled: Whether a rating's scale changed part-way, and both were put on one.
        day_first: The order of dates such as 03/04/2024, or None if there are none to read.
        origins: Where each cell came from, if the table is made of several files.
    """

    table: pd.DataFrame
    columns: Columns
    texts: list[str]
    ids: list[str]
    status: Array
    duplicate: Mask
    language: Array
    overall: Ratings | None = None
    ratings: dict[str, Ratings] = field(default_factory=dict)
    dates: Array | None = None
    warnings: tuple[str, ...] = ()
    date_unit: str = "day"
    recommend: Ratings | None = None
    nps: Ratings | None = None
    assumptions: tuple[str, ...] = ()
    rescaled: bool = False
    day_first: bool | None = None
    origins: Origins | None = None

    def __len__(self) -> int:
        return len(self.texts)

    @property
    def days(self) -> Array:
        """Each row's date if the file tells the day, and otherwise NaT."""
        if self.dates is None or self.date_unit != "day":
            return np.full(len(self), "NaT", "datetime64[s]")
        return self.dates

    @property
    def readable(self) -> Mask:
        return np.asarray(self.status == OK)

    @property
    def repeat(self) -> Mask:
        """Which rows are the same review as another row."""
        return np.asarray(self.status == REPEAT)

    @property
    def count(self) -> int:
        """The number of reviews, with each counted once."""
        return len(self) - int(self.repeat.sum())

    @property
    def rating_columns(self) -> dict[str, Ratings]:
        """The aspect ratings and the overall rating, by column name."""
        name = self.columns.overall
        return self.ratings | ({name: self.overall} if name and self.overall else {})

    def read_in(self, languages: Collection[str]) -> Reviews:
        """Return the reviews with the statuses for a model that reads these languages."""
        foreign = NOT_ENGLISH if set(languages) == {ENGLISH} else UNSUPPORTED_LANGUAGE
        status = np.where(self.language == "", self.status, foreign)
        status[pd.Index(self.language).isin(languages)] = OK
        status[self.repeat] = REPEAT
        return replace(self, status=status)

    @property
    def languages(self) -> list[str]:
        """The languages of the reviews, the commonest first."""
        return [code for code, _ in Counter(self.language.tolist()).most_common() if code]

    @cached_property
    def segments(self) -> tuple[str, ...]:
        """The columns to compare by, and `language` if over 1% are not in the main language."""
        counts = Counter(filter(None, self.language.tolist()))
        mixed = max(counts.values(), default=0) < 0.99 * counts.total()
        return tuple(dict.fromkeys([*self.columns.segments, *[LANGUAGE] * mixed]))

    def segment(self, name: str) -> pd.Series:
        """Return a column, or the detected `language` unless the file has such a segment."""
        if name == LANGUAGE and name not in self.columns.segments:
            return pd.Series(self.language, name=name, dtype="str")
        return self.table[name]

    def take(self, rows: Rows | slice) -> Reviews:
        """Return the reviews at these positions, in this order."""
        each = np.arange(len(self))[rows]
        return replace(
            self,
            table=self.table.iloc[rows].reset_index(drop=True),
            texts=[self.texts[row] for row in each],
            ids=[self.ids[row] for row in each],
            status=self.status[rows],
            duplicate=self.duplicate[rows],
            language=self.language[rows],
            overall=self.overall and self.overall.take(rows),
            recommend=self.recommend and self.recommend.take(rows),
            nps=self.nps and self.nps.take(rows),
            ratings={name: column.take(rows) for name, column in self.ratings.items()},
            dates=None if self.dates is None else self.dates[rows],
            origins=None,
        )
