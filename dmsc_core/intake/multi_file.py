"""Several files that were chosen together, as one table and as one set of reviews."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pandas as pd

from dmsc_core.errors import InputError
from dmsc_core.intake import dates, limits, names, uploads
from dmsc_core.intake.cells import STRING, as_text, quoted
from dmsc_core.intake.columns import guess_columns
from dmsc_core.intake.options import GUESS, ReadOptions, with_roles
from dmsc_core.intake.profile import profiles_of
from dmsc_core.intake.reviews import to_reviews
from dmsc_core.intake.table import Table, frame_of
from dmsc_core.intake.text_columns import choose_text
from dmsc_core.intake.uploads import Answers, Question
from dmsc_core.schema import ENGLISH, Array, Reviews, Upload

_FILES = "files"


def combine(tables: Sequence[Table]) -> Table:
    """Return the rows in order, under the union of the columns and one that names the file."""
    if not tables:
        raise InputError("There is no file to read. Add one.")
    if len(tables) == 1:
        return tables[0]
    _check_fit(tables)
    union = list(dict.fromkeys(name for table in tables for name in table.frame))
    limits.check_shape(sum(len(table.frame) for table in tables), len(union))
    size = sum(int(table.frame.memory_usage().sum()) for table in tables)
    limits.check_size(size, limits.MAX_UNPACKED_BYTES, "The files' size together")

    frame = frame_of(union, [_stack(tables, name) for name in union])
    frame.attrs = tables[0].frame.attrs | {_FILES: [(t.name, len(t.frame)) for t in tables]}
    origin = names.free_name("file", set(union))
    files = pd.Series([table.name for table in tables], dtype=STRING)
    frame[origin] = files.repeat([len(table.frame) for table in tables]).array

    notes = [f"{table.name}: {note}" for table in tables for note in table.notes]
    for table in tables:
        if absent := [name for name in union if name not in table.frame]:
            notes.append(f"{table.name} has no {quoted(absent)}; its rows are blank there.")
    formats = ", ".join(dict.fromkeys(table.format for table in tables))
    return Table(frame, f"{tables[0].name} and {len(tables) - 1} more", formats, notes=tuple(notes))


def files_of(table: Table) -> list[tuple[str, int]]:
    """Return the name and the number of rows of each file that a table was made of."""
    return list(table.frame.attrs.get(_FILES, [(table.name, len(table.frame))]))


def shown_date_order(table: Table, column: str) -> bool | None:
    """Return whether the day comes first in the first of a table's files that shows it."""
    ends = np.cumsum([0, *(rows for _, rows in files_of(table))])
    orders = (dates.shown_order(table.frame[column][a:b]) for a, b in pairwise(ends))
    return next((order for order in orders if order is not None), None)


def read_files(
    table: Table,
    options: ReadOptions = GUESS,
    answers: Answers | None = None,
    known: Array | None = None,
) -> tuple[Reviews, list[Question]]:
    """Read each of a table's files on its own terms. Return the reviews, and what to ask.

    `options` are for the first file, which gives the others their first guess.
    """
    frame, files = table.frame, files_of(table)
    if len(files) == 1:
        return to_reviews(frame, options, known), []
    options = with_roles(options, guess_columns(frame, options))
    if options.date and options.day_first is None:
        options = replace(options, day_first=shown_date_order(table, options.date))
    rows = files[0][1]
    first = to_reviews(frame[:rows], options, np.full(rows, ENGLISH, dtype=object))
    origins, questions = uploads.settle(frame, files, first, answers or {})
    origins = replace(origins, uploads=(Upload(), *origins.uploads[1:]))
    return to_reviews(frame, options, known, origins), [q for q in questions if q.file]


def _check_fit(tables: Sequence[Table]) -> None:
    first, *others = tables
    text = choose_text(profiles_of(first.frame))
    for table in others:
        if not any(name in table.frame for name in text or first.frame):
            raise InputError(
                f"{table.name} does not fit {first.name}: it has {quoted(list(table.frame))} "
                f"and not {quoted(text or list(first.frame))}. "
                "Give the text columns the same name, or load the files one at a time."
            )


def _stack(tables: Sequence[Table], name: str) -> pd.Series:
    types = {table.frame[name].dtype for table in tables if name in table.frame}
    parts = [
        table.frame.get(name, pd.Series("", index=table.frame.index, dtype=STRING))
        for table in tables
    ]
    same = len(types) == 1 and all(name in table.frame for table in tables)
    return pd.concat(parts if same else [as_text(part) for part in parts], ignore_index=True)
