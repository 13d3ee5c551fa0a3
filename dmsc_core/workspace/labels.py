"""People's labels. The latest save wins, and undoing it uncovers the one before."""

from __future__ import annotations

import sqlite3
from collections.abc import Sequence
from dataclasses import astuple
from datetime import UTC, datetime

import numpy as np

from dmsc_core.results.verdicts import Label, Labels
from dmsc_core.schema import SENTIMENT, Array, Aspect, Ratings, Scale
from dmsc_core.workspace.datasets import Dataset
from dmsc_core.workspace.store import Workspace


def begin(db: sqlite3.Connection, dataset_id: str, source: str, skipped: int | None = None) -> int:
    """Open a save, which is what `undo` removes."""
    now = datetime.now(UTC).isoformat(timespec="seconds")
    statement = "INSERT INTO saves (source, created, dataset, skipped_row) VALUES (?, ?, ?, ?)"
    return int(db.execute(statement, (source, now, dataset_id, skipped)).lastrowid or 0)


def write(db: sqlite3.Connection, dataset_id: str, labels: Sequence[Label], source: str) -> int:
    """`save`, within a transaction that is open already."""
    number = begin(db, dataset_id, source)
    rows = [(number, int(x.row), x.aspect.name, *astuple(x.aspect.scale), x.rating) for x in labels]
    db.executemany("INSERT INTO labels VALUES (?, ?, ?, ?, ?, ?)", rows)
    return number


def save(
    workspace: Workspace, dataset_id: str, labels: Sequence[Label], source: str = "app"
) -> int:
    """Save all the labels or none. Returns the number that `undo` takes."""
    with workspace.database(write=True) as db:
        return write(db, dataset_id, labels, source)


def save_after(
    workspace: Workspace, dataset_id: str, labels: Sequence[Label], seen: int
) -> int | None:
    """`save` for one review. None, and nothing is saved, if it was labelled after save `seen`."""
    statement = (
        "SELECT 1 FROM labels JOIN saves ON save = id WHERE dataset = ? AND row = ? AND id > ?"
    )
    with workspace.database(write=True) as db:
        if db.execute(statement, (dataset_id, int(labels[0].row), seen)).fetchone():
            return None
        return write(db, dataset_id, labels, "app")


def skip(workspace: Workspace, dataset_id: str, row: int) -> int:
    with workspace.database(write=True) as db:
        return begin(db, dataset_id, "app", int(row))


def undo(workspace: Workspace, number: int) -> None:
    with workspace.database(write=True) as db:
        db.execute("DELETE FROM saves WHERE id = ?", (number,))


def unskip(workspace: Workspace, dataset_id: str) -> None:
    with workspace.database(write=True) as db:
        db.execute("DELETE FROM saves WHERE dataset = ? AND skipped_row NOT NULL", (dataset_id,))


def revision(workspace: Workspace, dataset_id: str) -> tuple[int, int]:
    """Differs whenever the dataset's labels do."""
    with workspace.database() as db:
        statement = "SELECT count(*), coalesce(max(id), 0) FROM saves WHERE dataset = ?"
        count, latest = db.execute(statement, (dataset_id,)).fetchone()
    return count, latest


def skipped(workspace: Workspace, dataset: Dataset) -> Array:
    flags = np.zeros(dataset.rows, dtype=bool)
    with workspace.database() as db:
        statement = "SELECT skipped_row FROM saves WHERE dataset = ? AND skipped_row < ?"
        flags[[row for (row,) in db.execute(statement, (dataset.id, dataset.rows))]] = True
    return flags


def _converted(rating: int, given: Scale, wanted: Scale) -> float:
    if given == wanted:
        return rating
    if wanted == SENTIMENT:
        return float(given.side(np.array(rating)))
    return float(wanted.low + wanted.classes(Ratings(np.array(rating), given).on(wanted)))


def load(
    workspace: Workspace, dataset: Dataset, aspects: Sequence[Aspect], *, up_to: int | None = None
) -> Labels:
    """The labels for these aspects, on their scales; with `up_to`, as they stood at that save."""
    with workspace.database() as db:
        found = db.execute(
            """SELECT row, aspect, low, high, rating FROM labels JOIN saves ON save = id
            WHERE dataset = ? AND row < ? AND id <= coalesce(?, id) ORDER BY id""",
            (dataset.id, dataset.rows, up_to),
        ).fetchall()
    labels = Labels.none(dataset.rows, len(aspects))
    column = {aspect.name: k for k, aspect in enumerate(aspects)}
    for row, name, low, high, rating in found:
        if name not in column:
            continue
        k, scale = column[name], aspects[column[name]].scale
        rating = np.nan if rating is None else _converted(rating, Scale(low, high), scale)
        labels.given[row, k], labels.rating[row, k] = True, rating
    return labels
