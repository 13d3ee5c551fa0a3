"""The workspace folder and its database."""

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
from dmsc_core.text.column_names import aspect_key
from dmsc_core.workspace.upgrades import DATABASE, FORMAT_VERSION, upgrade, version_of

VARIABLE = "DMSC_WORKSPACE"
OF_SAVES = "save IN (SELECT id FROM saves WHERE dataset = :dataset)"
OLDEST_SQLITE = (3, 33)  # the first with UPDATE ... FROM
_SMALLEST_DATABASE = 512  # one page of the smallest size, in bytes
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


Cells = tuple[Any, ...] | dict[str, Any]


def default_folder() -> Path:
    return Path(os.environ.get(VARIABLE) or user_data_path("dmsc-workbench", appauthor=False))


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


class Workspace:
    """The folder that holds what users gave and chose. Threads and processes may share it."""

    def __init__(self, folder: Path | None = None) -> None:
        if sqlite3.sqlite_version_info < OLDEST_SQLITE:
            raise StorageError(
                f"This Python has SQLite {sqlite3.sqlite_version}, and the workspace needs "
                f"{'.'.join(map(str, OLDEST_SQLITE))} or later. Install a newer SQLite or Python."
            )
        self.folder = (folder or default_folder()).expanduser().resolve()
        self.datasets, self.models, self.jobs, self.bin = (
            self.folder / name for name in ("datasets", "models", "jobs", "bin")
        )
        self._file = self.folder / DATABASE
        with self.database() as db:
            version = version_of(db)
            self._check_whole(db)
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
        """Open a transaction, which is on disk by the time the block ends, or not at all.

        The rollback journal is used and not WAL, which needs free space even to read.
        """
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            # SQLite would take a missing or emptied file for a new database.
            if any(self.datasets.glob("[!.]*")) and self._size() < _SMALLEST_DATABASE:
                raise self._damaged("missing or empty")
            with closing(sqlite3.connect(self._file, timeout=30, isolation_level=None)) as db:
                db.row_factory = sqlite3.Row
                db.create_function("aspect_key", 1, aspect_key)
                db.execute("PRAGMA foreign_keys = ON")
                db.execute("PRAGMA synchronous = EXTRA")
                db.execute("BEGIN IMMEDIATE" if write else "BEGIN")
                yield db
                db.execute("COMMIT")
        except sqlite3.IntegrityError as error:
            raise StorageError("That dataset has been deleted, so nothing was saved.") from error
        except (sqlite3.Error, OSError) as error:
            if getattr(error, "sqlite_errorcode", 0) & 0xFF in _DAMAGE:
                raise self._damaged("cut short or unreadable") from error
            raise StorageError(
                f"Could not {'save to' if write else 'open'} the workspace {self.folder}: {error}. "
                "What was saved before is unchanged. Check that the disk has room and that the "
                "folder can be written to, or choose another with --workspace."
            ) from error

    def query(self, statement: str, cells: Cells = ()) -> list[Any]:
        with self.database() as db:
            return db.execute(statement, cells).fetchall()

    def execute(self, statement: str, cells: Cells) -> None:
        """Make one change, in a transaction of its own."""
        with self.database(write=True) as db:
            db.execute(statement, cells)

    def _size(self) -> int:
        return self._file.stat().st_size if self._file.exists() else 0

    def _check_whole(self, db: sqlite3.Connection) -> None:
        """Raise if the database is damaged. SQLite reads a last page that is cut short as zeros."""
        pages, page_size, check = (
            db.execute(f"PRAGMA {name}").fetchone()[0]
            for name in ("page_count", "page_size", "quick_check")
        )
        if check != "ok" or self._size() < pages * page_size:
            raise self._damaged("cut short or unreadable")

    def _damaged(self, state: str) -> StorageError:
        copies = sorted(self.folder.glob("workspace-version-*.sqlite"))
        older = (
            f", or with {copies[-1].name}, which was saved at the last upgrade" if copies else ""
        )
        return StorageError(
            f"The workspace {self.folder} is damaged: {DATABASE}, which holds its labels and "
            f"settings, is {state}. Nothing was changed. To restore it, stop the dashboard and "
            f"replace that file with a backup{older}. Without one, choose a new folder with "
            "--workspace, and upload each dataset's newest table file from the old datasets folder."
        )

    def view(self) -> dict[str, Any]:
        """Return the dashboard's filters and selections, as they were last left."""
        return {key: json.loads(value) for key, value in self.query("SELECT * FROM view")}

    def remember(self, key: str, value: Any) -> None:
        self.execute("REPLACE INTO view VALUES (?, ?)", (key, json.dumps(value, default=str)))

    def forget(self, prefix: str) -> None:
        self.execute("DELETE FROM view WHERE instr(key, ?) = 1", (prefix,))
