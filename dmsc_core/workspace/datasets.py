"""Uploaded tables, with how each is to be read and analysed."""

import hashlib
import json
import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from dmsc_core.errors import InputError, StorageError
from dmsc_core.files import whole_file
from dmsc_core.intake import ReadOptions, spelled_out
from dmsc_core.intake.cells import quoted
from dmsc_core.keywords.tagger import SHIPPED
from dmsc_core.paths import DEFAULT_TERM_MODEL
from dmsc_core.pipeline import cache
from dmsc_core.ratings.about import AspectSpec
from dmsc_core.records import from_data, to_data
from dmsc_core.schema import Array, Origins, Reviews, Scale, Upload
from dmsc_core.stored_tables import read_parquet, write_parquet
from dmsc_core.workspace import parse_cache
from dmsc_core.workspace.store import Workspace, now

LONGEST_NAME = 120
_ORIGIN, _REPEAT, _UPLOADS = "dmsc:origin:", "dmsc:repeat", b"dmsc:uploads"


@dataclass(frozen=True)
class Dataset:
    """An uploaded table, with how it is to be read and analysed.

    Attributes:
        id: A hash of the first upload, so the same upload finds its labels again.
        options: Every column's role spelled out, so that a later release's guesses change nothing.
        model: The rating model in use, or None if the reviews are only read for terms.
        about: The named aspects, without their answers. They are rated if `model` takes names.
        previous_model, previous_about: What a roll-back returns to.
        label_scale: Set if the named aspects are being labelled on a scale of the user's own.
        listed_terms: Terms to judge in place of those that the tagger finds.
        audit_drawn: How many reviews version 1 handed out, until `audits.adopt` lists them.
        edition: Names the table as the latest addition left it; "" for the first upload.
        ours: A column and the user's own group in it, if its other groups are competitors.
        deleted: When it was put in the bin.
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
    about: tuple[AspectSpec, ...] = ()
    previous_about: tuple[AspectSpec, ...] = ()
    label_scale: Scale | None = None
    term_model: str = DEFAULT_TERM_MODEL
    listed_terms: tuple[str, ...] = ()
    audit_drawn: int = 0
    edition: str = ""
    deleted: str | None = None
    ours: tuple[str, ...] = ()


_AS_JSON = ("options", "notes", "about", "previous_about", "label_scale", "listed_terms", "ours")


def _to_row(dataset: Dataset) -> dict[str, Any]:
    return {k: json.dumps(v) if k in _AS_JSON else v for k, v in to_data(dataset).items()}


def _from_row(row: sqlite3.Row) -> Dataset:
    return from_data(Dataset, dict(row) | {name: json.loads(row[name]) for name in _AS_JSON})


def folder(workspace: Workspace, dataset_id: str) -> Path:
    return workspace.datasets / dataset_id


def table_file(workspace: Workspace, dataset_id: str, edition: str) -> Path:
    return folder(workspace, dataset_id) / f"table{edition and '-'}{edition}.parquet"


def save_table(table: pd.DataFrame, origins: Origins | None, path: Path) -> None:
    """Store a table, with its origins as further columns and its uploads as metadata."""
    stored = pa.Table.from_pandas(table, preserve_index=False)
    if origins:
        for name in table:
            stored = stored.append_column(f"{_ORIGIN}{name}", pa.array(origins.cells[name]))
        uploads = json.dumps([to_data(upload) for upload in origins.uploads])
        stored = stored.append_column(_REPEAT, pa.array(origins.repeat))
        stored = stored.replace_schema_metadata(stored.schema.metadata | {_UPLOADS: uploads})
    with whole_file(path) as draft:
        # Without compression it takes 65% more room, and opens eight times as fast.
        write_parquet(stored, draft, compression="none")


def fingerprint(table: pd.DataFrame) -> str:
    digest = hashlib.sha256(json.dumps(list(table.columns)).encode())
    for first in range(0, len(table), 10_000):
        rows = table.iloc[first : first + 10_000].to_csv(
            index=False, header=False, lineterminator="\n"
        )
        digest.update(rows.encode(errors="replace"))
    return digest.hexdigest()[:16]


def add(workspace: Workspace, name: str, reviews: Reviews, **choices: Any) -> Dataset:
    """Save an upload. If it is there already, even in the bin, all about it stays as it was."""
    options = spelled_out(reviews)
    dataset = Dataset(fingerprint(reviews.table), name, len(reviews), now(), options, **choices)
    if find(workspace, dataset.id, binned=True):
        return reopen(workspace, dataset.id, reviews.table, reviews.origins)
    save_table(reviews.table, reviews.origins, table_file(workspace, dataset.id, ""))
    parse_cache.save(reviews, _reading(workspace, dataset), cache.digests(reviews.texts))
    row = _to_row(dataset)
    places = ", ".join(f":{key}" for key in row)
    workspace.execute(f"INSERT OR IGNORE INTO datasets ({', '.join(row)}) VALUES ({places})", row)
    return dataset


def reopen(
    workspace: Workspace, dataset_id: str, table: pd.DataFrame, origins: Origins | None
) -> Dataset:
    """Restore a dataset whose first upload came again, and mend its copy of that if damaged."""
    path = table_file(workspace, dataset_id, "")
    try:
        _read_stored(path)
    except OSError:
        save_table(table, origins, path)
    return update(workspace, dataset_id, deleted=None)


def every(workspace: Workspace, *, binned: bool = False) -> list[Dataset]:
    """Return the datasets, the newest first. With `binned`, those in the bin too."""
    found = map(_from_row, workspace.query("SELECT * FROM datasets ORDER BY rowid DESC"))
    return [dataset for dataset in found if binned or not dataset.deleted]


def find(workspace: Workspace, dataset_id: str, *, binned: bool = False) -> Dataset | None:
    return next((d for d in every(workspace, binned=binned) if d.id == dataset_id), None)


def get(workspace: Workspace, dataset_id: str) -> Dataset:
    dataset = find(workspace, dataset_id)
    if dataset is None:
        raise StorageError("That dataset has been deleted. Restore it from the Data page's bin.")
    return dataset


def titles(workspace: Workspace) -> dict[str, Dataset]:
    """Return the datasets by the names that the dashboard shows, which tell namesakes apart."""
    found = every(workspace)
    names = [dataset.name for dataset in found]
    return {
        f"{d.name} ({d.created[:10]}, {d.id[:4]})" if names.count(d.name) > 1 else d.name: d
        for d in found
    }


def by_title(workspace: Workspace, title: str) -> Dataset:
    found = titles(workspace)
    if title in found:
        return found[title]
    fix = f"Choose one of {quoted(list(found))}." if found else "Upload one on the Data page."
    raise InputError(f"The workspace {workspace.folder} has no dataset called '{title}'. {fix}")


def rename(workspace: Workspace, dataset_id: str, name: str) -> Dataset:
    name = " ".join(name.split())
    if not 0 < len(name) <= LONGEST_NAME:
        raise InputError(f"Give the dataset a name of 1 to {LONGEST_NAME} characters.")
    if any(other.name == name and other.id != dataset_id for other in every(workspace)):
        raise InputError(f"Another dataset is called '{name}'. Choose another name.")
    return update(workspace, dataset_id, name=name)


def write(db: sqlite3.Connection, dataset_id: str, **changes: Any) -> None:
    """Change the named fields, within a transaction that is open already."""
    for row in db.execute("SELECT * FROM datasets WHERE id = ?", (dataset_id,)).fetchall():
        assignments = ", ".join(f"{key} = :{key}" for key in changes)
        cells = _to_row(replace(_from_row(row), **changes))
        db.execute(f"UPDATE datasets SET {assignments} WHERE id = :id", cells)


def update(workspace: Workspace, dataset_id: str, **changes: Any) -> Dataset:
    """Change only the named fields, so that two tabs do not undo each other."""
    with workspace.database(write=True) as db:
        write(db, dataset_id, **changes)
    return get(workspace, dataset_id)


def _read_stored(
    path: Path, only: Sequence[str] | None = None
) -> tuple[pd.DataFrame, Origins | None]:
    stored, origins = read_parquet(path, only), None
    if only is None and (listed := (stored.schema.metadata or {}).get(_UPLOADS)):
        names = stored.column_names[: stored.num_columns // 2]
        origins = Origins(
            tuple(from_data(Upload, upload) for upload in json.loads(listed)),
            pd.DataFrame({name: stored[f"{_ORIGIN}{name}"].to_numpy() for name in names}),
            stored[_REPEAT].to_numpy(),
        )
        stored = stored.select(names)
    # Version 1 kept list and struct columns, which pandas cannot read back by itself.
    table = stored.to_pandas(
        types_mapper=lambda kind: pd.ArrowDtype(kind) if pa.types.is_nested(kind) else None
    )
    return table, origins


def _load(
    workspace: Workspace, dataset: Dataset, only: Sequence[str] | None = None
) -> tuple[pd.DataFrame, Origins | None]:
    path = table_file(workspace, dataset.id, dataset.edition)
    try:
        return _read_stored(path, only)
    except OSError as error:
        fix = "Undo the last addition, and add it" if dataset.edition else "Upload the same file"
        raise StorageError(
            f"The saved copy of {dataset.name} cannot be read ({path}). "
            f"{fix} again: its labels are kept."
        ) from error


def load_table(
    workspace: Workspace, dataset: Dataset, only: Sequence[str] | None = None
) -> pd.DataFrame:
    """Return a dataset's cells as they were uploaded, or `only` those columns."""
    return _load(workspace, dataset, only)[0]


def _reading(workspace: Workspace, dataset: Dataset) -> Path:
    return parse_cache.place(folder(workspace, dataset.id), dataset.edition, dataset.options)


def load_reviews(workspace: Workspace, dataset: Dataset) -> Reviews:
    table, origins = _load(workspace, dataset)
    return parse_cache.read(table, origins, dataset.options, _reading(workspace, dataset))


def load_digests(workspace: Workspace, dataset: Dataset, reviews: Reviews) -> Array:
    return parse_cache.load_digests(reviews.texts, _reading(workspace, dataset))


def theme_edits(workspace: Workspace, dataset_id: str) -> dict[str, str]:
    """Return the theme that the user put each lemma, or each found theme, in."""
    return dict(workspace.query("SELECT lemma, theme FROM themes WHERE dataset = ?", (dataset_id,)))


def edit_themes(workspace: Workspace, dataset_id: str, edits: dict[str, str] | None) -> None:
    """Add to the edits, or with None forget them all."""
    with workspace.database(write=True) as db:
        if edits is None:
            db.execute("DELETE FROM themes WHERE dataset = ?", (dataset_id,))
        rows = [(dataset_id, lemma, theme) for lemma, theme in (edits or {}).items()]
        db.executemany("REPLACE INTO themes VALUES (?, ?, ?)", rows)
