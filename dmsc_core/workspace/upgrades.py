"""The database's tables, as the steps from each version of the format to the next."""

import sqlite3
from contextlib import closing
from itertools import chain
from pathlib import Path

from dmsc_core.files import whole_file

DATABASE = "workspace.sqlite"
_OF_DATASET = "dataset TEXT NOT NULL REFERENCES datasets ON DELETE CASCADE"

_TO_VERSION_1 = (
    """CREATE TABLE datasets (
        id TEXT PRIMARY KEY, name TEXT NOT NULL, rows INTEGER NOT NULL, created TEXT NOT NULL,
        options TEXT NOT NULL, notes TEXT NOT NULL, model TEXT, previous_model TEXT,
        use_overall INTEGER NOT NULL, tagger TEXT NOT NULL, own_aspects TEXT NOT NULL,
        term_model TEXT NOT NULL, listed_terms TEXT NOT NULL, audit_drawn INTEGER NOT NULL)""",
    f"""CREATE TABLE saves (
        id INTEGER PRIMARY KEY AUTOINCREMENT, source TEXT NOT NULL, created TEXT NOT NULL,
        {_OF_DATASET}, skipped_row INTEGER)""",
    """CREATE TABLE labels (
        save INTEGER NOT NULL REFERENCES saves ON DELETE CASCADE, row INTEGER NOT NULL,
        aspect TEXT NOT NULL, low INTEGER NOT NULL, high INTEGER NOT NULL, rating INTEGER,
        PRIMARY KEY (save, row, aspect))""",
    f"""CREATE TABLE themes (
        {_OF_DATASET}, lemma TEXT NOT NULL, theme TEXT NOT NULL, PRIMARY KEY (dataset, lemma))""",
    "CREATE TABLE view (key TEXT PRIMARY KEY, value TEXT NOT NULL)",
)
_TO_VERSION_2 = (
    # Version 1's own aspects were names with one scale: they become the list, labelled on it.
    "ALTER TABLE datasets RENAME COLUMN own_aspects TO about",
    "ALTER TABLE datasets ADD COLUMN previous_about TEXT NOT NULL DEFAULT '[]'",
    "ALTER TABLE datasets ADD COLUMN label_scale TEXT NOT NULL DEFAULT 'null'",
    "UPDATE datasets SET label_scale = json_extract(about, '$[0].scale') WHERE about != '[]'",
    "ALTER TABLE datasets ADD COLUMN edition TEXT NOT NULL DEFAULT ''",
    "ALTER TABLE datasets ADD COLUMN deleted TEXT",
    """CREATE TABLE answers (
        save INTEGER PRIMARY KEY REFERENCES saves ON DELETE CASCADE, aspect TEXT NOT NULL,
        row INTEGER NOT NULL, start INTEGER NOT NULL, end INTEGER NOT NULL,
        sentence TEXT NOT NULL, yes INTEGER NOT NULL)""",
    f"CREATE TABLE audit ({_OF_DATASET}, row INTEGER NOT NULL, PRIMARY KEY (dataset, row))",
    f"""CREATE TABLE additions (
        {_OF_DATASET}, edition TEXT PRIMARY KEY, before TEXT NOT NULL, name TEXT NOT NULL,
        created TEXT NOT NULL, first INTEGER NOT NULL, new INTEGER NOT NULL,
        known INTEGER NOT NULL, edited INTEGER NOT NULL)""",
    f"""CREATE TABLE edits (
        {_OF_DATASET}, row INTEGER NOT NULL, last_save INTEGER NOT NULL, old_text TEXT NOT NULL,
        new_text TEXT NOT NULL, old_version TEXT NOT NULL,
        edition TEXT REFERENCES additions ON DELETE SET NULL)""",
    f"""CREATE TABLE parked (
        number INTEGER PRIMARY KEY AUTOINCREMENT, {_OF_DATASET}, review TEXT)""",
)
_TO_VERSION_3 = (
    "CREATE TABLE tabs (id TEXT PRIMARY KEY, view TEXT NOT NULL)",
    f"CREATE TABLE earlier_models ({_OF_DATASET}, model TEXT NOT NULL, about TEXT NOT NULL)",
    f"""CREATE TABLE ticks (
        {_OF_DATASET}, row INTEGER NOT NULL, text_key INTEGER NOT NULL,
        PRIMARY KEY (dataset, row))""",
    # The import that brought a review into the audit, so that undoing it takes the review out.
    "ALTER TABLE audit ADD COLUMN save INTEGER REFERENCES saves ON DELETE CASCADE",
    "ALTER TABLE datasets ADD COLUMN ours TEXT NOT NULL DEFAULT '[]'",
)
_STEPS = (_TO_VERSION_1, _TO_VERSION_2, _TO_VERSION_3)
FORMAT_VERSION = len(_STEPS)


def version_of(db: sqlite3.Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def upgrade(db: sqlite3.Connection, folder: Path) -> None:
    """Back up the database, then bring it to the newest format in the caller's transaction."""
    version = version_of(db)  # another process may have got there first
    if 0 < version < FORMAT_VERSION:
        with (
            whole_file(folder / f"workspace-version-{version}.sqlite") as draft,
            # A connection cannot back itself up while it holds the write lock.
            closing(sqlite3.connect(folder / DATABASE)) as source,
            closing(sqlite3.connect(draft)) as copy,
        ):
            source.backup(copy)
    for statement in chain(*_STEPS[version:]):
        db.execute(statement)
    db.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
