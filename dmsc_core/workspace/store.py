"""The workspace folder and its database."""

from __future__ import annotations

import json
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from platformdirs import user_data_path

from dmsc_core.errors import StorageError
from dmsc_core.workspace.upgrades import FORMAT_VERSION, upgrade, version_of

VARIABLE = "DMSC_WORKSPACE"


def default_folder() -> Path:
    return Path(os.environ.get(VARIABLE) or user_data_path("dmsc-workbench", appauthor=False))


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


class Workspace:
    """Cheap to make, and safe to use from many threads and processes at once."""

    def __init__(self, folder: Path | None = None) -> None:
        self.folder = (folder or default_folder()).expanduser().resolve()
        self.datasets, self.models, self.jobs, self.bin = (
            self.folder / name for name in ("datasets", "models", "jobs", "bin")
        )
        with self.database() as db:
            version = version_of(db)
        if version > FORMAT_VERSION:
            raise StorageError(
                f"The workspace {self.folder} has format version {version}, newer than the "
                f"{FORMAT_VERSION} that this release reads. Upgrade DMSC Workbench, or choose "
                "another folder with --workspace."
            )
        if version < FORMAT_VERSION:
            with self.database(write=True) as db:
                upgrade(db, self.folder)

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
