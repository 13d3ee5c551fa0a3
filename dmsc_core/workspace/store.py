"""The workspace folder and its database."""

from __future__ import annotations

import json
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import chain
from pathlib import Path
from typing import Any

from platformdirs import user_data_path

from dmsc_core.errors import StorageError

VARIABLE = "DMSC_WORKSPACE"

_TO_VERSION_1 = (
    """CREATE TABLE datasets (
        id TEXT PRIMARY KEY, name TEXT NOT NULL, rows INTEGER NOT NULL, created TEXT NOT NULL,
        options TEXT NOT NULL, notes TEXT NOT NULL, model TEXT, previous_model TEXT,
        use_overall INTEGER NOT NULL, tagger TEXT NOT NULL, own_aspects TEXT NOT NULL,
        term_model TEXT NOT NULL, listed_terms TEXT NOT NULL, audit_drawn INTEGER NOT NULL)""",
    """CREATE TABLE saves (
        id INTEGER PRIMARY KEY AUTOINCREMENT, source TEXT NOT NULL, created TEXT NOT NULL,
        dataset TEXT NOT NULL REFERENCES datasets ON DELETE CASCADE, skipped_row INTEGER)""",
    """CREATE TABLE labels (
        save INTEGER NOT NULL REFERENCES saves ON DELETE CASCADE, row INTEGER NOT NULL,
        aspect TEXT NOT NULL, low INTEGER NOT NULL, high INTEGER NOT NULL, rating INTEGER,
        PRIMARY KEY (save, row, aspect))""",
    """CREATE TABLE themes (
        dataset TEXT NOT NULL REFERENCES datasets ON DELETE CASCADE, lemma TEXT NOT NULL,
        theme TEXT NOT NULL, PRIMARY KEY (dataset, lemma))""",
    "CREATE TABLE view (key TEXT PRIMARY KEY, value TEXT NOT NULL)",
)
# Version 1's own aspects were names with one scale. They become the list, labelled on that scale.
_TO_VERSION_2 = (
    "ALTER TABLE datasets RENAME COLUMN own_aspects TO about",
    "ALTER TABLE datasets ADD COLUMN previous_about TEXT NOT NULL DEFAULT '[]'",
    "ALTER TABLE datasets ADD COLUMN label_scale TEXT NOT NULL DEFAULT 'null'",
    "UPDATE datasets SET label_scale = json_extract(about, '$[0].scale') WHERE about != '[]'",
    """CREATE TABLE answers (
        save INTEGER PRIMARY KEY REFERENCES saves ON DELETE CASCADE, aspect TEXT NOT NULL,
        row INTEGER NOT NULL, start INTEGER NOT NULL, end INTEGER NOT NULL,
        sentence TEXT NOT NULL, yes INTEGER NOT NULL)""",
)
_UPGRADES = (_TO_VERSION_1, _TO_VERSION_2)
FORMAT_VERSION = len(_UPGRADES)


def default_folder() -> Path:
    return Path(os.environ.get(VARIABLE) or user_data_path("dmsc-workbench", appauthor=False))


class Workspace:
    """Cheap to make, and safe to use from many threads and processes at once."""

    def __init__(self, folder: Path | None = None) -> None:
        self.folder = (folder or default_folder()).expanduser().resolve()
        self.datasets, self.models, self.jobs = (
            self.folder / name for name in ("datasets", "models", "jobs")
        )
        with self.database() as db:
            version = db.execute("PRAGMA user_version").fetchone()[0]
        if version > FORMAT_VERSION:
            raise StorageError(
                f"The workspace {self.folder} has format version {version}, newer than the "
                f"{FORMAT_VERSION} that this release reads. Upgrade DMSC Workbench, or choose "
                "another folder with --workspace."
            )
        if version < FORMAT_VERSION:
            with self.database(write=True) as db:  # another process may have got there first
                for statement in chain(
                    *_UPGRADES[db.execute("PRAGMA user_version").fetchone()[0] :]
                ):
                    db.execute(statement)
                db.execute(f"PRAGMA user_version = {FORMAT_VERSION}")

    @contextmanager
    def database(self, *, write: bool = False) -> Iterator[sqlite3.Connection]:
        """One transaction, on disk by the time the block ends, or not at all.

        The rollback journal is used and not WAL, which needs free space even to read.
        """
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            path = self.folder / "workspace.sqlite"
            with closing(sqlite3.connect(path, timeout=30, isolation_level=None)) as db:
                db.row_factory = sqlite3.Row
                db.execute("PRAGMA foreign_keys = ON")
                db.execute("PRAGMA synchronous = EXTRA")
                db.execute("BEGIN IMMEDIATE" if write else "BEGIN")
                yield db
                db.execute("COMMIT")
        except sqlite3.IntegrityError as error:
            raise StorageError("That dataset has been deleted, so nothing was saved.") from error
        except (sqlite3.Error, OSError) as error:
            raise StorageError(
                f"Could not {'save to' if write else 'open'} the workspace {self.folder}: {error}. "
                "What was saved before is unchanged. Check that the disk has room and that the "
                "folder can be written to, or choose another with --workspace."
            ) from error

    def view(self) -> dict[str, Any]:
        """The dashboard's filters and selections, as last left."""
        with self.database() as db:
            return {key: json.loads(value) for key, value in db.execute("SELECT * FROM view")}

    def remember(self, key: str, value: Any) -> None:
        with self.database(write=True) as db:
            db.execute("REPLACE INTO view VALUES (?, ?)", (key, json.dumps(value, default=str)))

    def forget(self, prefix: str) -> None:
        with self.database(write=True) as db:
            db.execute("DELETE FROM view WHERE instr(key, ?) = 1", (prefix,))
