"""A table as reviews."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from hashlib import blake2b
from pathlib import Path

import numpy as np
import pandas as pd

from dmsc_core.errors import InputError
from dmsc_core.intake import limits, names
from dmsc_core.intake.cells import STRING, as_text, count_rows
from dmsc_core.intake.columns import guess_roles
from dmsc_core.intake.dates import date_unit, read_dates
from dmsc_core.intake.languages import describe_languages
from dmsc_core.intake.notes import Notes
from dmsc_core.intake.options import GUESS, ReadOptions
from dmsc_core.intake.rated import read_rated
from dmsc_core.intake.reader import read_table
from dmsc_core.intake.repeats import find_repeats
from dmsc_core.intake.source import Source, errors_about
from dmsc_core.intake.texts import join_texts, scan_texts
from dmsc_core.schema import (
    EMPTY,
    NO_WORDS,
    NOT_ENGLISH,
    REPEAT,
    Array,
    Origins,
    Reviews,
)

_PROBLEMS = {EMPTY: "is empty", NO_WORDS: "has no words"}


def to_reviews(
    frame: pd.DataFrame,
    options: ReadOptions = GUESS,
    known: Array | None = None,
    origins: Origins | None = None,
    warnings: Sequence[str] = (),
) -> Reviews:
    """Read a table as reviews.

    `known` has each row's language where it was found before, and None where it was not.
    `origins` is for a table that is made of several files. `warnings` are from reading the file.
    """
    if frame.empty:
        raise InputError("There are no reviews to read. Give at least one.")
    limits.check_shape(*frame.shape)
    unique, renamed = names.make_unique(frame.columns)
    frame = frame.set_axis(unique, axis="columns").reset_index(drop=True)
    guess = guess_roles(frame, options)
    frame.attrs, columns = {}, guess.columns
    notes = Notes([*warnings, *renamed, *(doubt.message for doubt in guess.doubts)])
    files = origins or Origins.of_one_file(frame)

    _check_lengths(frame, columns.text)
    texts = join_texts(frame, columns.text)
    (status, language), digests = scan_texts(texts, known), _digests(texts)
    _warn_of_unread_texts(status, language, notes)
    dates, day_first = None, None
    if columns.date:
        dates, day_first = read_dates(frame[columns.date], files, options.day_first, notes)
    rated = read_rated(frame, columns, options, dates, files)
    notes.extend(rated.notes)
    reviews = Reviews(
        table=frame,
        columns=columns,
        texts=texts,
        ids=_ids(frame, columns.id, digests).tolist(),
        status=status,
        duplicate=pd.Series(digests).duplicated().to_numpy() & (status != EMPTY),
        language=language,
        overall=rated.ratings[columns.overall] if columns.overall else None,
        ratings={name: rated.ratings[name] for name in columns.aspects},
        dates=dates,
        date_unit=date_unit(dates),
        recommend=rated.recommend,
        nps=rated.nps,
        day_first=day_first,
        rescaled=rated.rescaled,
    )
    repeat = find_repeats(reviews, digests, files, notes) if files.repeat is None else files.repeat
    if count := int(repeat.sum()):
        status[repeat] = REPEAT
        rows = "1 row repeats" if count == 1 else f"{count:,} rows repeat"
        notes.assume(f"{rows} another review. Each review counts once.")
    return replace(
        reviews,
        warnings=tuple(notes.warnings),
        assumptions=tuple(notes.assumptions),
        origins=origins and replace(origins, repeat=repeat),
    )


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
        table = read_table(source, name=name, options=options)
        with errors_about(table.name):
            return to_reviews(table.frame, options, warnings=table.notes)
    if isinstance(source, pd.DataFrame):
        return to_reviews(source, options)
    texts = as_text(pd.Series(list(source), dtype=object))
    return to_reviews(pd.DataFrame({"text": texts}), ReadOptions(text=("text",)))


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


def _check_lengths(frame: pd.DataFrame, text: Sequence[str]) -> None:
    lengths = np.sum([as_text(frame[name]).str.len().to_numpy(np.int64) for name in text], axis=0)
    if (too_long := lengths > limits.MAX_REVIEW_CHARS).any():
        raise InputError(
            f"The text is over the limit of {limits.MAX_REVIEW_CHARS:,} characters in "
            f"{count_rows(too_long)}. Shorten or split it, or choose another column with --text."
        )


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
