"""Stores people's labels. The latest save wins, and undoing it uncovers the one before.

A label is stored with the aspect's name and scale as they were when it was given. It is matched to
today's aspects by `aspect_key`, and put on today's scale, only when it is read.
"""

import sqlite3
from collections.abc import Sequence
from dataclasses import astuple
from functools import cache
from typing import NamedTuple

import numpy as np

from dmsc_core.results.verdicts import Label, Labels, on_scale
from dmsc_core.schema import Array, Aspect, Scale
from dmsc_core.text.column_names import aspect_key
from dmsc_core.workspace.datasets import Dataset
from dmsc_core.workspace.store import OF_SAVES, Workspace, now

IN_APP = "app"
"""The source of a save on the Label page. An import's source is the name of its file."""


class Import(NamedTuple):
    """A file of labels that was imported. `save` is the number that `undo` takes."""

    save: int
    name: str
    labels: int


def begin(db: sqlite3.Connection, dataset_id: str, source: str, skipped: int | None = None) -> int:
    """Open a save, which is what `undo` removes."""
    statement = "INSERT INTO saves (source, created, dataset, skipped_row) VALUES (?, ?, ?, ?)"
    return int(db.execute(statement, (source, now(), dataset_id, skipped)).lastrowid or 0)


def write(db: sqlite3.Connection, dataset_id: str, labels: Sequence[Label], source: str) -> int:
    """Save labels within a transaction that is open already."""
    number = begin(db, dataset_id, source)
    rows = [(number, int(x.row), x.aspect.name, *astuple(x.aspect.scale), x.rating) for x in labels]
    db.executemany("INSERT INTO labels VALUES (?, ?, ?, ?, ?, ?)", rows)
    return number


def save(
    workspace: Workspace, dataset_id: str, labels: Sequence[Label], source: str = IN_APP
) -> int:
    """Save all the labels or none. Returns the number that `undo` takes."""
    with workspace.database(write=True) as db:
        return write(db, dataset_id, labels, source)


def _labelled_after(db: sqlite3.Connection, dataset_id: str, row: int, seen: int) -> bool:
    statement = (
        "SELECT 1 FROM labels JOIN saves ON save = id WHERE dataset = ? AND row = ? AND id > ?"
    )
    return db.execute(statement, (dataset_id, int(row), seen)).fetchone() is not None


def labelled_after(workspace: Workspace, dataset_id: str, row: int, seen: int) -> bool:
    """Return whether a review has been labelled since the save numbered `seen`."""
    with workspace.database() as db:
        return _labelled_after(db, dataset_id, row, seen)


def save_after(
    workspace: Workspace, dataset_id: str, labels: Sequence[Label], seen: int
) -> int | None:
    """Save one review's labels, or return None if it has been labelled since the save `seen`."""
    with workspace.database(write=True) as db:
        if _labelled_after(db, dataset_id, labels[0].row, seen):
            return None
        return write(db, dataset_id, labels, IN_APP)


def copy(db: sqlite3.Connection, dataset_id: str, old: str, new: str) -> None:
    """Give an aspect's labels, under any spelling of its name, to its new name too."""
    db.execute(
        f"""REPLACE INTO labels SELECT save, row, :new, low, high, rating FROM labels
        WHERE aspect_key(aspect) = aspect_key(:old) AND {OF_SAVES}""",
        {"dataset": dataset_id, "old": old, "new": new},
    )


def imports(workspace: Workspace, dataset_id: str) -> list[Import]:
    """Return the dataset's imports, the latest first."""
    statement = """SELECT id, source, count(*) FROM saves JOIN labels ON save = id
        WHERE dataset = ? AND source != ? GROUP BY id ORDER BY id DESC"""
    return [Import(*found) for found in workspace.query(statement, (dataset_id, IN_APP))]


def skip(workspace: Workspace, dataset_id: str, row: int) -> int:
    with workspace.database(write=True) as db:
        return begin(db, dataset_id, IN_APP, int(row))


def undo(workspace: Workspace, number: int) -> None:
    workspace.execute("DELETE FROM saves WHERE id = ?", (number,))


def unskip(workspace: Workspace, dataset_id: str) -> None:
    workspace.execute("DELETE FROM saves WHERE dataset = ? AND skipped_row NOT NULL", (dataset_id,))


def revision(workspace: Workspace, dataset_id: str) -> tuple[int, int]:
    """Return the count of saves and the latest's number, which change when the labels do."""
    statement = "SELECT count(*), coalesce(max(id), 0) FROM saves WHERE dataset = ?"
    ((count, latest),) = workspace.query(statement, (dataset_id,))
    return count, latest


def skipped(workspace: Workspace, dataset: Dataset) -> Array:
    flags = np.zeros(dataset.rows, dtype=bool)
    statement = "SELECT skipped_row FROM saves WHERE dataset = ? AND skipped_row < ?"
    flags[[row for (row,) in workspace.query(statement, (dataset.id, dataset.rows))]] = True
    return flags


def load(
    workspace: Workspace, dataset: Dataset, aspects: Sequence[Aspect], *, up_to: int | None = None
) -> Labels:
    """Return the labels of these aspects, on their scales. With `up_to`, as of that save."""
    found = workspace.query(
        """SELECT row, aspect, low, high, rating FROM labels JOIN saves ON save = id
        WHERE dataset = ? AND row < ? AND id <= coalesce(?, id) ORDER BY id""",
        (dataset.id, dataset.rows, up_to),
    )
    labels = Labels.none(dataset.rows, len(aspects))
    by_name = {aspect.name: k for k, aspect in enumerate(aspects)}
    by_key = {aspect_key(aspect.name): k for k, aspect in enumerate(aspects)}

    @cache
    def read(name: str, low: int, high: int, rating: int | None) -> tuple[int, float, float] | None:
        k = by_name.get(name, by_key.get(aspect_key(name)))
        label = Label(0, Aspect(name, Scale(low, high)), rating)
        return None if k is None else (k, *on_scale(label, aspects[k].scale))

    for row, *stored in found:
        if (cell := read(*stored)) is None:
            continue
        k, rating, margin = cell
        if margin and abs(labels.rating[row, k] - rating) <= margin:
            continue  # "positive" only confirms an earlier 5
        labels.given[row, k], labels.rating[row, k], labels.margin[row, k] = True, rating, margin
    return labels
