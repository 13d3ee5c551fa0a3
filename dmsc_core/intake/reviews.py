"""A table as reviews: whole, or in chunks that add up to the same."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from hashlib import blake2b
from pathlib import Path

import numpy as np
import pandas as pd

from dmsc_core.errors import InputError
from dmsc_core.intake import limits, names
from dmsc_core.intake.cells import arrow_strings, as_text, count_rows, string_column
from dmsc_core.intake.columns import guess_roles
from dmsc_core.intake.dates import date_unit, read_dates
from dmsc_core.intake.languages import describe_languages
from dmsc_core.intake.options import GUESS, ReadOptions
from dmsc_core.intake.profile import Profile
from dmsc_core.intake.rated import Rated, read_rated
from dmsc_core.intake.reader import read_table
from dmsc_core.intake.source import Source, errors_about
from dmsc_core.intake.texts import join_texts, scan_texts
from dmsc_core.schema import (
    EMPTY,
    NO_WORDS,
    NOT_ENGLISH,
    Array,
    Columns,
    Reviews,
)

_CHUNK_CHARS = 20_000_000
_PROBLEMS = {EMPTY: "is empty", NO_WORDS: "has no words"}


def to_reviews(
    frame: pd.DataFrame, options: ReadOptions = GUESS, known: Array | None = None
) -> Reviews:
    """`known` has each row's language where it was found before, and None where it was not."""
    return _survey(frame, options, (), known).reviews(slice(None))


def read_reviews(
    source: Source | pd.DataFrame | Sequence[str],
    *,
    name: str | None = None,
    options: ReadOptions = GUESS,
) -> Reviews:
    """Read a file (its path or its bytes), a data frame, or a list of texts.

    >>> reviews = read_reviews(b"review;stars\\nA quiet room;4/5")
    >>> reviews.texts, reviews.overall.values.tolist()
    (['A quiet room'], [4.0])
    """
    if isinstance(source, Path | str | bytes):
        return _survey_file(source, name, options).reviews(slice(None))
    if isinstance(source, pd.DataFrame):
        return to_reviews(source, options)
    texts = as_text(pd.Series(list(source), dtype=object))
    return to_reviews(pd.DataFrame({"text": texts}), ReadOptions(text=("text",)))


class ReviewStream(Iterator[Reviews]):
    """A file's reviews in chunks. `total`, `columns` and `warnings` are the whole file's."""

    def __init__(self, survey: _Survey, rows: int) -> None:
        self.total = len(survey.frame)
        self.columns = survey.columns
        self.warnings = survey.warnings
        self._chunks = map(survey.reviews, _chunks(survey.lengths, rows))

    def __next__(self) -> Reviews:
        return next(self._chunks)


def stream_reviews(
    path: Source, *, options: ReadOptions = GUESS, rows: int = 10_000
) -> ReviewStream:
    """Chunks of at most `rows` reviews. Any `InputError` is raised here, before the first."""
    return ReviewStream(_survey_file(path, None, options), max(rows, 1))


@dataclass(frozen=True, eq=False)
class _Survey:
    """All that takes whole columns to decide, held compactly: no Python string a row."""

    frame: pd.DataFrame
    columns: Columns
    lengths: Array
    ids: pd.Series
    status: Array
    duplicate: Array
    language: Array
    rated: Rated
    dates: Array | None
    date_unit: str
    warnings: tuple[str, ...]

    def reviews(self, rows: slice) -> Reviews:
        table = self.frame.iloc[rows].reset_index(drop=True)
        rated = {name: r.take(rows) for name, r in self.rated.ratings.items()}
        return Reviews(
            table=table,
            columns=self.columns,
            texts=join_texts(table, self.columns.text),
            ids=self.ids.iloc[rows].tolist(),
            status=self.status[rows],
            duplicate=self.duplicate[rows],
            language=self.language[rows],
            overall=rated[self.columns.overall] if self.columns.overall else None,
            ratings={name: rated[name] for name in self.columns.aspects},
            dates=None if self.dates is None else self.dates[rows],
            warnings=self.warnings,
            date_unit=self.date_unit,
            recommend=self.rated.recommend and self.rated.recommend.take(rows),
            nps=self.rated.nps and self.rated.nps.take(rows),
            assumptions=tuple(self.rated.caveats),
            rescaled=self.rated.rescaled,
        )


def _survey_file(source: Source, name: str | None, options: ReadOptions) -> _Survey:
    table = read_table(source, name=name, options=options)
    with errors_about(table.name):
        return _survey(table.frame, options, table.notes)


def _survey(
    frame: pd.DataFrame, options: ReadOptions, notes: Sequence[str], known: Array | None = None
) -> _Survey:
    if frame.empty:
        raise InputError("There are no reviews to read. Give at least one.")
    limits.check_shape(*frame.shape)
    unique, renamed = names.make_unique(frame.columns)
    frame = frame.set_axis(unique, axis="columns").reset_index(drop=True)
    guess = guess_roles(frame, options)
    frame.attrs, columns = {}, guess.columns
    warnings = [*notes, *renamed, *(doubt.message for doubt in guess.doubts)]

    lengths = _lengths(frame, columns.text)
    status, language = scan_texts(_each_text(frame, columns.text, lengths), known)
    digests = _digests(_each_text(frame, columns.text, lengths))
    duplicate = pd.Series(digests).duplicated().to_numpy() & (status != EMPTY)
    for kind, problem in _PROBLEMS.items():
        if (flags := status == kind).any():
            warnings.append(f"The text {problem} in {count_rows(flags)}; kept, but not analysed.")
    if (foreign := status == NOT_ENGLISH).any():
        warnings.append(
            f"The text is not English in {count_rows(foreign)}: "
            f"{describe_languages(language[foreign])}. Aspects that you name are found in many "
            "languages; the other models leave these rows out."
        )
    if duplicate.any():
        warnings.append(f"The text repeats an earlier row's in {count_rows(duplicate)}.")

    dates, found = (
        read_dates(frame[columns.date], options.day_first) if columns.date else (None, [])
    )
    rated = read_rated(frame, columns, options, dates)
    warnings += rated.warnings + found
    ids, found = _ids(frame, columns.id, digests)
    return _Survey(
        frame=frame,
        columns=columns,
        lengths=lengths,
        ids=ids,
        status=status,
        duplicate=duplicate,
        language=language,
        rated=rated,
        dates=dates,
        date_unit=date_unit(dates),
        warnings=(*warnings, *found),
    )


def _lengths(frame: pd.DataFrame, text: Sequence[str]) -> Array:
    lengths = np.sum([as_text(frame[name]).str.len().to_numpy(np.int64) for name in text], axis=0)
    if (too_long := lengths > limits.MAX_REVIEW_CHARS).any():
        raise InputError(
            f"The text is over the limit of {limits.MAX_REVIEW_CHARS:,} characters in "
            f"{count_rows(too_long)}. Shorten or split it, or choose another column with --text."
        )
    return lengths


def _chunks(lengths: Array, rows: int) -> Iterator[slice]:
    """Runs of at most `rows` rows, cut shorter where the reviews are long."""
    ends = np.cumsum(lengths)
    start = 0
    while start < len(lengths):
        fitting = int(np.searchsorted(ends, ends[start] + _CHUNK_CHARS, side="right"))
        stop = min(start + rows, fitting)
        yield slice(start, stop)
        start = stop


def _each_text(frame: pd.DataFrame, text: Sequence[str], lengths: Array) -> Iterator[str]:
    for rows in _chunks(lengths, 10_000):
        yield from join_texts(frame.iloc[rows], text)


def _digests(texts: Iterable[str]) -> Array:
    """A 64-bit hash of each text."""
    hashes = (blake2b(text.encode(errors="replace"), digest_size=8).digest() for text in texts)
    return np.frombuffer(b"".join(hashes), ">u8").astype(np.uint64)


def _ids(frame: pd.DataFrame, column: str | None, digests: Array) -> tuple[pd.Series, list[str]]:
    if column and Profile(frame[column]).identifies_rows():
        return as_text(frame[column]), []
    short = pd.Series(digests >> np.uint64(16))
    # Counted by the short hash, so that two texts that share one still get different ids.
    repeats = short.groupby(short, sort=False).cumcount()
    ids = [
        f"r{digest:012x}-{earlier + 1}" if earlier else f"r{digest:012x}"
        for digest, earlier in zip(short, repeats, strict=True)
    ]
    warning = (
        f"'{column}' has blank or repeated values, so ids were made from the text. "
        "Choose another column with --id."
    )
    return string_column([arrow_strings(ids)]), [warning] if column else []
