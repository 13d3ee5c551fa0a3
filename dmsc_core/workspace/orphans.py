"""The labels and answers of reviews that an undo took away, kept until those are added again.

Such records are moved to a row past `FIRST_ORPHAN`, and the table `parked` says whose they are.
"""

import hashlib
import json
import sqlite3
from collections import defaultdict
from collections.abc import Iterable

import numpy as np
import pandas as pd

from dmsc_core.intake import identity, matching
from dmsc_core.schema import Reviews
from dmsc_core.workspace.merging import Merge
from dmsc_core.workspace.store import OF_SAVES

FIRST_ORPHAN = 2**40
LAST_SAVE = "(SELECT coalesce(max(seq), 0) FROM sqlite_sequence WHERE name = 'saves')"
_OWN = "dataset = :dataset"
ROW_COLUMNS = (
    ("labels", "row", OF_SAVES),
    ("answers", "row", OF_SAVES),
    ("saves", "skipped_row", _OWN),
    ("audit", "row", _OWN),
    ("edits", "row", _OWN),
    ("ticks", "row", _OWN),
)
"""Each table that refers to a review's row: its name, the column, and its dataset's records."""


def detach(db: sqlite3.Connection, dataset_id: str, first: int, reviews: Reviews | None) -> None:
    """Set aside the records of the rows from `first` on. Without `reviews`, that is for good."""
    rows = _rows_in_use(db, dataset_id, first)
    known = identity.facts(reviews)[first:] if reviews and rows else pd.DataFrame()
    statement, moves = "INSERT INTO parked (dataset, review) VALUES (?, ?)", []
    for row in rows:
        review = known.loc[row].to_json() if row in known.index else None
        moves.append(
            (row, FIRST_ORPHAN + (db.execute(statement, (dataset_id, review)).lastrowid or 0))
        )
    _renumber(db, dataset_id, moves)


def reattach(db: sqlite3.Connection, dataset_id: str, merge: Merge) -> None:
    """Give an export's new reviews the records that they had, even if they were edited since."""
    first, new = len(merge.saved), np.flatnonzero(merge.new)
    detach(db, dataset_id, first, None)  # what a tab saved just as an undo went through
    statement = "SELECT number, review FROM parked WHERE dataset = ? AND review NOT NULL"
    parked = dict(db.execute(statement + " ORDER BY number", (dataset_id,)).fetchall())
    if not parked or not len(new):
        return
    described = {n: json.loads(review) for n, review in parked.items() if review.startswith("{")}
    waiting = pd.DataFrame.from_dict(described, orient="index").fillna("").astype("str")
    numbers = np.full(len(new), matching.NEW)
    if described:
        numbers = matching.match(waiting, identity.facts(merge.fresh).iloc[new])
    hashed = defaultdict(list)
    for number in sorted(parked.keys() - described.keys()):
        hashed[parked[number]].append(number)
    for place in np.flatnonzero(numbers == matching.NEW) if hashed else ():
        if same := hashed.get(_version_2_key(merge.fresh, new[place])):
            numbers[place] = same.pop(0)

    found = [(int(numbers[p]), first + p, new[p]) for p in np.flatnonzero(numbers >= 0).tolist()]
    _renumber(db, dataset_id, [(FIRST_ORPHAN + number, row) for number, row, _ in found])
    for number, row, at in found:
        db.execute("DELETE FROM parked WHERE number = ?", (number,))
        now = merge.fresh.texts[at]
        then = described[number][identity.WRITTEN] if number in described else now
        if identity.plain(then) != identity.plain(now):  # so that its label gets a second look
            edit = f"INSERT INTO edits VALUES (?, ?, {LAST_SAVE}, ?, ?, '', NULL)"
            db.execute(edit, (dataset_id, row, then, now))


def _version_2_key(reviews: Reviews, row: int) -> str:
    """Return the hash by which workspace version 2 knew such a review."""
    text = identity.plain(reviews.texts[row])
    if len(text) < 60 and reviews.dates is not None:
        text += f" {reviews.dates[row].astype('datetime64[D]')}"
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:32]


def _rows_in_use(db: sqlite3.Connection, dataset_id: str, first: int) -> list[int]:
    """Return the rows from `first` on about which anything is saved."""
    each = (
        f"SELECT {column} FROM {table} WHERE {own} AND {column} BETWEEN :first AND {FIRST_ORPHAN}"
        for table, column, own in ROW_COLUMNS
    )
    found = db.execute(" UNION ".join(each), {"dataset": dataset_id, "first": first})
    return sorted(row for (row,) in found)


def _renumber(db: sqlite3.Connection, dataset_id: str, moves: Iterable[tuple[int, int]]) -> None:
    db.execute("CREATE TEMP TABLE moves (old INTEGER PRIMARY KEY, new INTEGER)")
    db.executemany("INSERT INTO moves VALUES (?, ?)", moves)
    for table, column, own in ROW_COLUMNS:
        statement = f"UPDATE {table} SET {column} = new FROM moves WHERE {column} = old AND {own}"
        db.execute(statement, {"dataset": dataset_id})
    db.execute("DROP TABLE moves")
