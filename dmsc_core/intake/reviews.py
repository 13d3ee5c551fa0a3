"""A table as reviews: whole, or in chunks that add up to the same."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from hashlib import blake2b
from pathlib import Path

import numpy as np
import pandas as pd

from dmsc_core.errors import InputError
from dmsc_core.intake import limits, names, repeats
from dmsc_core.intake.cells import STRING, as_text, count_rows
from dmsc_core.intake.columns import guess_roles
from dmsc_core.intake.dates import date_unit, read_dates
from dmsc_core.intake.ids import id_cells, identifies_reviews
from dmsc_core.intake.languages import describe_languages
from dmsc_core.intake.notes import Notes
from dmsc_core.intake.options import GUESS, ReadOptions
from dmsc_core.intake.rated import Rated, read_rated
from dmsc_core.intake.reader import read_table
from dmsc_core.intake.source import Source, errors_about
from dmsc_core.intake.texts import join_texts, scan_texts
from dmsc_core.schema import (
    EMPTY,
    NO_WORDS,
    NOT_ENGLISH,
    REPEAT,
    Array,
    Columns,
    Mask,
    Origins,
    Reviews,
    Rows,
)

_CHUNK_CHARS = 20_000_000
_PROBLEMS = {EMPTY: "is empty", NO_WORDS: "has no words"}


def to_reviews(
    frame: pd.DataFrame,
    options: ReadOptions = GUESS,
    known: Array | None = None,
    origins: Origins | None = None,
) -> Reviews:
    """Read a table as reviews.

    `known` has each row's language where it was found before, and None where it was not.
    `origins` is for a table that is made of several files.
    """
    reviews = _survey(frame, options, (), known, origins).reviews(slice(None))
    return replace(reviews, origins=origins and replace(origins, repeat=reviews.repeat))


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
    """A file's reviews in chunks. `total` and `warnings` are the whole file's."""

    def __init__(self, survey: _Survey, rows: int) -> None:
        self.total = len(survey.frame)
        self.warnings = tuple(survey.notes.warnings)
        self._chunks = map(survey.reviews, _chunks(survey.lengths, rows))

    def __next__(self) -> Reviews:
        return next(self._chunks)


def stream_reviews(
    path: Source, *, options: ReadOptions = GUESS, rows: int = 10_000
) -> ReviewStream:
    """Read a file in chunks of at most `rows` reviews. Any `InputError` is raised at once."""
    return ReviewStream(_survey_file(path, None, options), max(rows, 1))


@dataclass(frozen=True, eq=False)
class _Survey:
    """What is decided from whole columns, held compactly: there is no Python string a row."""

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
    day_first: bool | None
    notes: Notes

    def reviews(self, rows: Rows | slice) -> Reviews:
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
            warnings=tuple(self.notes.warnings),
            date_unit=self.date_unit,
            recommend=self.rated.recommend and self.rated.recommend.take(rows),
            nps=self.rated.nps and self.rated.nps.take(rows),
            assumptions=tuple(self.notes.assumptions),
            day_first=self.day_first,
            rescaled=self.rated.rescaled,
        )


def _survey_file(source: Source, name: str | None, options: ReadOptions) -> _Survey:
    table = read_table(source, name=name, options=options)
    with errors_about(table.name):
        return _survey(table.frame, options, table.notes)


def _survey(
    frame: pd.DataFrame,
    options: ReadOptions,
    warnings: Sequence[str],
    known: Array | None = None,
    origins: Origins | None = None,
) -> _Survey:
    if frame.empty:
        raise InputError("There are no reviews to read. Give at least one.")
    limits.check_shape(*frame.shape)
    unique, renamed = names.make_unique(frame.columns)
    frame = frame.set_axis(unique, axis="columns").reset_index(drop=True)
    guess = guess_roles(frame, options)
    frame.attrs, columns = {}, guess.columns
    notes = Notes([*warnings, *renamed, *(doubt.message for doubt in guess.doubts)])
    origins = origins or Origins.of_one_file(frame)

    lengths = _lengths(frame, columns.text)
    status, language = scan_texts(_each_text(frame, columns.text, lengths), known)
    digests = _digests(_each_text(frame, columns.text, lengths))
    _warn_of_unread_texts(status, language, notes)
    dates, day_first = None, None
    if columns.date:
        dates, day_first = read_dates(frame[columns.date], origins, options.day_first, notes)
    rated = read_rated(frame, columns, options, dates, origins)
    notes.extend(rated.notes)
    survey = _Survey(
        frame=frame,
        columns=columns,
        lengths=lengths,
        ids=_ids(frame, columns.id, digests),
        status=status,
        duplicate=pd.Series(digests).duplicated().to_numpy() & (status != EMPTY),
        language=language,
        rated=rated,
        dates=dates,
        date_unit=date_unit(dates),
        day_first=day_first,
        notes=notes,
    )
    repeat = _repeats(survey, digests, origins) if origins.repeat is None else origins.repeat
    if count := int(repeat.sum()):
        status[repeat] = REPEAT
        rows = "1 row repeats" if count == 1 else f"{count:,} rows repeat"
        notes.assume(f"{rows} another review. Each review counts once.")
    return survey


def _warn_of_unread_texts(status: Array, language: Array, notes: Notes) -> None:
    for kind, problem in _PROBLEMS.items():
        if (flags := status == kind).any():
            notes.warn(f"The text {problem} in {count_rows(flags)}; kept, but not analysed.")
    if (foreign := status == NOT_ENGLISH).any():
        notes.warn(
            f"The text is not English in {count_rows(foreign)}: "
            f"{describe_languages(language[foreign])}. Aspects that you name are found in many "
            "languages; the other models leave these rows out."
        )


def _repeats(survey: _Survey, digests: Array, origins: Origins) -> Mask:
    """Return which rows are the same review as another."""
    frame, name = survey.frame, survey.columns.id
    repeat, files = np.zeros(len(frame), dtype=bool), origins.cells.iloc[:, 0].to_numpy()
    if repeats.lists_terms(frame):
        return repeat
    texts = pd.Series(digests)
    suspect, has_ids = texts.duplicated(keep=False).to_numpy(), False
    if name:
        ids = id_cells(frame[name])
        parts = (rows for _, rows in origins.parts(name))
        has_ids = any(identifies_reviews(ids.iloc[at], texts.iloc[at]) for at in parts)
        suspect = suspect | (has_ids & ids.duplicated(keep=False) & (ids != "")).to_numpy()
        if not has_ids:
            survey.notes.warn(
                f"'{name}' does not give each review an id of its own, so reviews are known by "
                "their text. Choose another column with --id."
            )
    if len(rows := np.flatnonzero(suspect | (len(origins.uploads) > 1))):
        repeat[rows] = repeats.find_repeats(survey.reviews(rows), files[rows], ids=has_ids)
    return repeat


def _lengths(frame: pd.DataFrame, text: Sequence[str]) -> Array:
    lengths = np.sum([as_text(frame[name]).str.len().to_numpy(np.int64) for name in text], axis=0)
    if (too_long := lengths > limits.MAX_REVIEW_CHARS).any():
        raise InputError(
            f"The text is over the limit of {limits.MAX_REVIEW_CHARS:,} characters in "
            f"{count_rows(too_long)}. Shorten or split it, or choose another column with --text."
        )
    return lengths


def _chunks(lengths: Array, rows: int) -> Iterator[slice]:
    """Yield runs of at most `rows` rows, cut shorter where the reviews are long."""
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
    """Return a 64-bit hash of each text."""
    hashes = (blake2b(text.encode(errors="replace"), digest_size=8).digest() for text in texts)
    return np.frombuffer(b"".join(hashes), ">u8").astype(np.uint64)


def _ids(frame: pd.DataFrame, column: str | None, digests: Array) -> pd.Series:
    """Return each row's own id, or one made from its text if it has none or an earlier row's."""
    own = as_text(frame[column]) if column else pd.Series("", frame.index, dtype=STRING)
    lacking = (own.duplicated() | (own.str.strip() == "")).to_numpy()
    short = pd.Series(digests[lacking] >> np.uint64(16))
    # Counted by the short hash, so that two texts that share one still get different ids.
    earlier = short.groupby(short, sort=False).cumcount()
    ids = own.copy()
    ids[lacking] = [
        f"r{digest:012x}-{count + 1}" if count else f"r{digest:012x}"
        for digest, count in zip(short, earlier, strict=True)
    ]
    return ids
