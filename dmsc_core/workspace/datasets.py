"""Uploaded tables, with how each is to be read and analysed."""

from __future__ import annotations

import hashlib
import json
import shutil
import sqlite3
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from dmsc_core.errors import StorageError
from dmsc_core.files import whole_file
from dmsc_core.intake import ReadOptions, to_reviews
from dmsc_core.keywords.tagger import SHIPPED
from dmsc_core.paths import DEFAULT_TERM_MODEL
from dmsc_core.ratings.about import Named
from dmsc_core.records import from_data, to_data
from dmsc_core.schema import Reviews, Scale
from dmsc_core.workspace import jobs
from dmsc_core.workspace.store import Workspace


@dataclass(frozen=True)
class Dataset:
    """
    Attributes:
        id: A hash of the table, so the same upload finds its labels again.
        options: Every column's role spelled out, so that a later release's guesses change nothing.
        model: The rating model in use, or None if the reviews are only read for terms.
        about: The named aspects, without their answers. They are rated if `model` takes names.
        previous_model, previous_about: What a roll-back returns to.
        label_scale: Set if the named aspects are being labelled on a scale of the user's own.
        listed_terms: Terms to judge in place of those that the tagger finds.
        audit_drawn: How many reviews of the audit pool have been handed out.
    """

    id: str
    name: str
    rows: int
    created: str
    options: ReadOptions
    notes: tuple[str, ...] = ()
    model: str | None = None
    previous_model: str | None = None
    use_overall: bool = False
    tagger: str = SHIPPED
    about: tuple[Named, ...] = ()
    previous_about: tuple[Named, ...] = ()
    label_scale: Scale | None = None
    term_model: str = DEFAULT_TERM_MODEL
    listed_terms: tuple[str, ...] = ()
    audit_drawn: int = 0


_AS_JSON = ("options", "notes", "about", "previous_about", "label_scale", "listed_terms")


def _to_row(dataset: Dataset) -> dict[str, Any]:
    return {k: json.dumps(v) if k in _AS_JSON else v for k, v in to_data(dataset).items()}


def _from_row(row: sqlite3.Row) -> Dataset:
    return from_data(Dataset, dict(row) | {name: json.loads(row[name]) for name in _AS_JSON})


def settled(reviews: Reviews, day_first: bool | None = None) -> ReadOptions:
    """The options that read the same table in the same way again, with no guess left."""
    columns = reviews.columns
    scales = {name: ratings.scale for name, ratings in reviews.ratings.items()}
    if columns.overall and reviews.overall is not None:
        scales[columns.overall] = reviews.overall.scale
    return ReadOptions(
        text=columns.text,
        overall=columns.overall or "",
        aspects=columns.aspects,
        date=columns.date or "",
        id=columns.id or "",
        segments=columns.segments,
        scales=scales,
        day_first=day_first,
    )


def folder(workspace: Workspace, dataset_id: str) -> Path:
    return workspace.datasets / dataset_id


def _fingerprint(table: pd.DataFrame) -> str:
    digest = hashlib.sha256(json.dumps(list(table.columns)).encode())
    for first in range(0, len(table), 10_000):
        rows = table.iloc[first : first + 10_000].to_csv(
            index=False, header=False, lineterminator="\n"
        )
        digest.update(rows.encode(errors="replace"))
    return digest.hexdigest()[:16]


def add(
    workspace: Workspace,
    name: str,
    reviews: Reviews,
    *,
    day_first: bool | None = None,
    **choices: Any,
) -> Dataset:
    """Save an upload. If the table is there already, its choices change and its labels stay."""
    created = datetime.now(UTC).isoformat(timespec="seconds")
    options = settled(reviews, day_first)
    dataset = Dataset(_fingerprint(reviews.table), name, len(reviews), created, options, **choices)
    with whole_file(folder(workspace, dataset.id) / "table.parquet") as draft:
        reviews.table.to_parquet(draft, index=False)
    if find(workspace, dataset.id):
        return update(workspace, dataset.id, options=options, **choices)
    row = _to_row(dataset)
    with workspace.database(write=True) as db:
        places = ", ".join(f":{key}" for key in row)
        db.execute(f"INSERT OR IGNORE INTO datasets ({', '.join(row)}) VALUES ({places})", row)
    return dataset


def every(workspace: Workspace) -> list[Dataset]:
    """Newest first."""
    with workspace.database() as db:
        return [_from_row(row) for row in db.execute("SELECT * FROM datasets ORDER BY rowid DESC")]


def find(workspace: Workspace, dataset_id: str) -> Dataset | None:
    return next((dataset for dataset in every(workspace) if dataset.id == dataset_id), None)


def get(workspace: Workspace, dataset_id: str) -> Dataset:
    dataset = find(workspace, dataset_id)
    if dataset is None:
        raise StorageError("That dataset has been deleted. Upload its file again.")
    return dataset


def write(db: sqlite3.Connection, dataset_id: str, **changes: Any) -> None:
    """`update`, within a transaction that is open already."""
    for row in db.execute("SELECT * FROM datasets WHERE id = ?", (dataset_id,)).fetchall():
        assignments = ", ".join(f"{key} = :{key}" for key in changes)
        cells = _to_row(replace(_from_row(row), **changes))
        db.execute(f"UPDATE datasets SET {assignments} WHERE id = :id", cells)


def update(workspace: Workspace, dataset_id: str, **changes: Any) -> Dataset:
    """Change only the named fields, so that two tabs do not undo each other."""
    with workspace.database(write=True) as db:
        write(db, dataset_id, **changes)
    return get(workspace, dataset_id)


def delete(workspace: Workspace, dataset_id: str) -> None:
    """With its results, labels, themes and jobs. Models trained on it stay."""
    for job in jobs.every(workspace):
        if job.dataset == dataset_id:
            jobs.discard(workspace, job.id)
    with workspace.database(write=True) as db:
        db.execute("PRAGMA secure_delete = ON")
        db.execute("DELETE FROM datasets WHERE id = ?", (dataset_id,))
    workspace.forget(dataset_id)
    shutil.rmtree(folder(workspace, dataset_id), ignore_errors=True)


def load_reviews(workspace: Workspace, dataset: Dataset) -> Reviews:
    path = folder(workspace, dataset.id) / "table.parquet"
    try:
        table = pd.read_parquet(path)
    except (OSError, pa.ArrowException) as error:
        raise StorageError(
            f"The saved copy of {dataset.name} cannot be read ({path}). "
            "Upload the same file again: its labels are kept."
        ) from error
    return to_reviews(table, dataset.options)


def theme_edits(workspace: Workspace, dataset_id: str) -> dict[str, str]:
    """The theme that the user put each lemma, or each found theme, in."""
    with workspace.database() as db:
        return dict(db.execute("SELECT lemma, theme FROM themes WHERE dataset = ?", (dataset_id,)))


def edit_themes(workspace: Workspace, dataset_id: str, edits: dict[str, str] | None) -> None:
    """Add to the edits, or with None forget them all."""
    with workspace.database(write=True) as db:
        if edits is None:
            db.execute("DELETE FROM themes WHERE dataset = ?", (dataset_id,))
        rows = [(dataset_id, lemma, theme) for lemma, theme in (edits or {}).items()]
        db.executemany("REPLACE INTO themes VALUES (?, ?, ?)", rows)
