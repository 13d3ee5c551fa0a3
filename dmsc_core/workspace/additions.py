"""Adding a later export to a dataset, and taking the last one back.

A review keeps its row for good, so labels, answers and results need not move. An addition writes
the whole table anew as an edition, and one transaction then makes that the dataset's.
"""

from __future__ import annotations

import sqlite3
import uuid
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import astuple, dataclass, fields

import numpy as np
import pandas as pd
from filelock import FileLock

from dmsc_core.errors import InputError, StorageError
from dmsc_core.intake import ReadOptions, Table
from dmsc_core.intake.options import GUESS
from dmsc_core.intake.texts import join_texts
from dmsc_core.schema import Reviews
from dmsc_core.workspace import audits, datasets, identity, merging
from dmsc_core.workspace.datasets import Dataset
from dmsc_core.workspace.merging import Merge
from dmsc_core.workspace.store import Workspace, now

PARKED = 2**40
"""What was saved about a review that an undo took away waits for it at a row past this one."""
_OF_SAVES = "save IN (SELECT id FROM saves WHERE dataset = :dataset)"
_OWN = "dataset = :dataset"
ROW_COLUMNS = (
    ("labels", "row", _OF_SAVES),
    ("answers", "row", _OF_SAVES),
    ("saves", "skipped_row", _OWN),
    ("audit", "row", _OWN),
    ("edits", "row", _OWN),
)
_LAST_SAVE = "(SELECT coalesce(max(seq), 0) FROM sqlite_sequence WHERE name = 'saves')"


@dataclass(frozen=True)
class Addition:
    """
    Attributes:
        edition, before: The dataset's edition that it made, and the one that it replaced.
        name: The file's.
        first: The row of its first new review.
        new, known, edited: How many of the file's reviews were each.
    """

    edition: str
    before: str
    name: str
    created: str
    first: int
    new: int
    known: int
    edited: int


def describe(new: int, known: int, edited: int) -> str:
    return f"{new:,} new, {known:,} already there, {edited:,} edited"


def history(workspace: Workspace, dataset: Dataset) -> list[Addition]:
    """Oldest first."""
    names = ", ".join(field.name for field in fields(Addition))
    with workspace.database() as db:
        statement = f"SELECT {names} FROM additions WHERE dataset = ? ORDER BY rowid"
        return [Addition(*row) for row in db.execute(statement, (dataset.id,))]


def latest(workspace: Workspace, dataset: Dataset) -> Addition | None:
    return next((a for a in history(workspace, dataset) if a.edition == dataset.edition), None)


def compare(
    workspace: Workspace, dataset: Dataset, frame: pd.DataFrame, chosen: ReadOptions = GUESS
) -> Merge:
    """What adding this table would do."""
    with workspace.database() as db:
        statement = "SELECT row, old_version FROM edits WHERE dataset = ? AND edition NOT NULL"
        earlier = {tuple(row) for row in db.execute(statement, (dataset.id,))}
    saved = datasets.load_reviews(workspace, dataset)
    return merging.merge(saved, dataset.options, frame, chosen, earlier)


def _turn(workspace: Workspace, dataset_id: str) -> FileLock:
    """A scheduler and a page may both be adding."""
    datasets.get(workspace, dataset_id)
    return FileLock(datasets.folder(workspace, dataset_id) / "lock")


def add(workspace: Workspace, dataset_id: str, table: Table, chosen: ReadOptions = GUESS) -> Merge:
    """All of it or none. A table that changes nothing leaves no trace."""
    with _turn(workspace, dataset_id):
        dataset = datasets.get(workspace, dataset_id)
        merge = compare(workspace, dataset, table.frame, chosen)
        if merge.changes:
            audits.adopt(workspace, dataset, merge.saved)
            try:
                _save(workspace, dataset, merge, table.name)
            finally:
                _tidy(workspace, dataset_id)
        return merge


def _save(workspace: Workspace, dataset: Dataset, merge: Merge, name: str) -> None:
    made = Addition(
        uuid.uuid4().hex[:12], dataset.edition, name, now(), dataset.rows, *merge.counts
    )
    datasets.save_table(merge.table, datasets.table_file(workspace, dataset.id, made.edition))
    saved, edited = merge.saved, merge.rows[merge.edited].tolist()
    texts = join_texts(merge.table.iloc[edited], saved.columns.text)
    with workspace.database(write=True) as db:
        db.execute(f"INSERT INTO additions VALUES (?{', ?' * 8})", (dataset.id, *astuple(made)))
        db.executemany(
            f"INSERT INTO edits VALUES (?, ?, {_LAST_SAVE}, ?, ?, ?, ?)",
            (
                (dataset.id, row, saved.texts[row], text, merging.version(saved, row), made.edition)
                for row, text in zip(edited, texts, strict=True)
            ),
        )
        _unpark(db, dataset, merge)
        datasets.write(db, dataset.id, edition=made.edition, rows=len(merge.table))


def _tidy(workspace: Workspace, dataset_id: str) -> None:
    """Keep the first upload, the table in use and the one before it."""
    addition = latest(workspace, datasets.get(workspace, dataset_id))
    editions = (addition.edition, addition.before) if addition else ()
    kept = [datasets.table_file(workspace, dataset_id, edition) for edition in editions]
    for path in datasets.folder(workspace, dataset_id).glob("table-*.parquet"):
        if path not in kept:
            with suppress(OSError):
                path.unlink()


def _renumber(db: sqlite3.Connection, dataset_id: str, moves: Iterable[tuple[int, int]]) -> None:
    db.execute("CREATE TEMP TABLE moves (old INTEGER PRIMARY KEY, new INTEGER)")
    db.executemany("INSERT INTO moves VALUES (?, ?)", moves)
    for table, column, own in ROW_COLUMNS:
        statement = f"UPDATE {table} SET {column} = new FROM moves WHERE {column} = old AND {own}"
        db.execute(statement, {"dataset": dataset_id})
    db.execute("DROP TABLE moves")


def _in_use(db: sqlite3.Connection, dataset_id: str, first: int) -> list[int]:
    """The rows from `first` on about which anything is saved."""
    each = (
        f"SELECT {column} FROM {table} WHERE {own} AND {column} BETWEEN :first AND {PARKED}"
        for table, column, own in ROW_COLUMNS
    )
    found = db.execute(" UNION ".join(each), {"dataset": dataset_id, "first": first})
    return sorted(row for (row,) in found)


def _park(db: sqlite3.Connection, dataset_id: str, first: int, reviews: Reviews | None) -> None:
    """Without `reviews`, it cannot be told whose the records were, and they are parked for good."""
    statement, moves = "INSERT INTO parked (dataset, review) VALUES (?, ?)", []
    for row in _in_use(db, dataset_id, first):
        key = identity.key(reviews, row) if reviews and row < len(reviews) else None
        moves.append((row, PARKED + (db.execute(statement, (dataset_id, key)).lastrowid or 0)))
    _renumber(db, dataset_id, moves)


def _unpark(db: sqlite3.Connection, dataset: Dataset, merge: Merge) -> None:
    """Give the new reviews what was parked for them."""
    _park(db, dataset.id, dataset.rows, None)  # what a tab saved just as an undo went through
    waiting = defaultdict(list)
    statement = "SELECT number, review FROM parked WHERE dataset = ? ORDER BY number"
    for number, key in db.execute(statement, (dataset.id,)):
        waiting[key].append(number)
    moves = [
        (PARKED + numbers.pop(0), row)
        for row, at in enumerate(np.flatnonzero(merge.new) if waiting else (), dataset.rows)
        if (numbers := waiting.get(identity.key(merge.fresh, int(at))))
    ]
    _renumber(db, dataset.id, moves)
    db.executemany("DELETE FROM parked WHERE number = ?", [(old - PARKED,) for old, _ in moves])


def can_undo(workspace: Workspace, dataset: Dataset, addition: Addition) -> bool:
    before = datasets.table_file(workspace, dataset.id, addition.before)
    return dataset.edition == addition.edition and before.exists()


def undo(workspace: Workspace, dataset_id: str, addition: Addition) -> None:
    """Labels on its reviews return if those are added again. A second call does nothing."""
    with _turn(workspace, dataset_id):
        dataset = datasets.get(workspace, dataset_id)
        if addition not in history(workspace, dataset):
            return
        if not can_undo(workspace, dataset, addition):
            raise InputError(f"Only the last addition can be undone, and {addition.name} is not.")
        reviews = None
        with suppress(StorageError):  # undoing is also the way out of a damaged table
            reviews = datasets.load_reviews(workspace, dataset)
        with workspace.database(write=True) as db:
            _park(db, dataset_id, addition.first, reviews)
            db.execute(
                f"""INSERT INTO edits
                SELECT dataset, row, {_LAST_SAVE}, new_text, old_text, '', NULL
                FROM edits WHERE edition = ?""",
                (addition.edition,),
            )
            db.execute("DELETE FROM additions WHERE edition = ?", (addition.edition,))
            datasets.write(db, dataset_id, edition=addition.before, rows=addition.first)
        _tidy(workspace, dataset_id)


def earlier_texts(workspace: Workspace, dataset: Dataset) -> list[tuple[int, str]]:
    """The rows that were edited, with each text that they had."""
    with workspace.database() as db:
        statement = "SELECT row, old_text FROM edits WHERE dataset = ? AND row < ?"
        return [tuple(row) for row in db.execute(statement, (dataset.id, dataset.rows))]


def second_look(workspace: Workspace, dataset: Dataset) -> dict[int, str]:
    """The labelled rows whose text has changed since, each with the text that was labelled."""
    with workspace.database() as db:
        edits = db.execute(
            f"""SELECT row, old_text, new_text FROM edits
            JOIN (SELECT row, max(save) AS save FROM labels WHERE {_OF_SAVES} GROUP BY row)
            USING (row) WHERE {_OWN} AND row < :rows AND save <= last_save ORDER BY edits.rowid""",
            {"dataset": dataset.id, "rows": dataset.rows},
        ).fetchall()
    then = {row: old for row, old, _ in reversed(edits)}
    today = {row: new for row, _, new in edits}
    return {row: text for row, text in then.items() if text != today[row]}
