"""A dataset's topics, with a state for each edit so that it can be undone.

The states are in `topics/` in the dataset's folder, and outlive every analysis.
"""

from __future__ import annotations

import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import pyarrow as pa
from filelock import FileLock

from dmsc_core.errors import StorageError
from dmsc_core.files import whole_file
from dmsc_core.records import from_data, to_data
from dmsc_core.stored_tables import read_parquet, write_parquet
from dmsc_core.topics.standing import Standing
from dmsc_core.topics.topic_results import Topic
from dmsc_core.workspace import datasets
from dmsc_core.workspace.store import Workspace

KEPT_STATES = 50
_ALL = "read-all"


@dataclass(frozen=True)
class State:
    """What a state's file holds beside the passages' groups.

    Attributes:
        edit: What led to it, in words. Empty for the first.
        draft_of: None unless the topics come from part of a first reading.
    """

    number: int = 0
    topics: tuple[Topic, ...] = ()
    edit: str = ""
    draft_of: int | None = 0


@dataclass(frozen=True)
class TopicStore:
    folder: Path

    @classmethod
    def of(cls, workspace: Workspace, dataset_id: str) -> TopicStore:
        return cls(datasets.folder(workspace, dataset_id) / "topics")

    @property
    def wanted(self) -> bool:
        return self.folder.exists()

    def want(self) -> None:
        """Have the dataset's job find topics."""
        with suppress(OSError):  # the first thing to be saved there says what is wrong
            self.folder.mkdir(exist_ok=True)

    @property
    def wants_all(self) -> bool:
        return (self.folder / _ALL).exists()

    def want_all(self) -> None:
        """Have every review read. Unless they were edited, the sample's topics then give way."""
        with self._lock():
            state, standing = self._load()
            if not state.edit:
                self._save(replace(state, draft_of=0), standing)
            with whole_file(self.folder / _ALL) as draft:
                draft.touch()

    def _lock(self) -> FileLock:
        self.want()
        return FileLock(self.folder / "lock")

    def _files(self) -> list[Path]:
        return sorted(self.folder.glob("state-*.parquet"))

    def stamp(self) -> tuple[object, ...]:
        """Return a value that changes with the newest state, and with what is wanted."""
        newest = [(path.name, path.stat().st_mtime_ns) for path in self._files()[-1:]]
        return newest, self.wanted, self.wants_all

    def _load(self) -> tuple[State, Standing]:
        if not (files := self._files()):
            return State(), Standing()
        try:
            table = read_parquet(files[-1])
            state = from_data(State, json.loads(table.schema.metadata[b"state"]))
        except (OSError, ValueError) as error:
            raise StorageError(
                f"The saved topics in {files[-1]} cannot be read. Delete that file to go back to "
                "the topics as they were one edit earlier."
            ) from error
        return state, Standing(state.topics, *(table[name].to_numpy() for name in ("key", "group")))

    def _save(self, state: State, standing: Standing) -> None:
        about = {"state": json.dumps(to_data(replace(state, topics=standing.topics)))}
        table = pa.table({"key": standing.keys, "group": standing.groups}, metadata=about)
        with whole_file(self.folder / f"state-{state.number:06}.parquet") as draft:
            write_parquet(table, draft)
        for old in self._files()[:-KEPT_STATES]:
            old.unlink()

    def load(self) -> tuple[Standing, bool]:
        """Return the newest state, and whether it is a draft."""
        state, standing = self._load()
        return standing, state.draft_of is not None

    def save_found(self, before: Standing, found: Standing, *, draft: bool) -> None:
        """Store the state that a job made from `before`, unless that has been edited meanwhile."""
        with self._lock():
            state, standing = self._load()
            if (standing.topics, standing.mark) == (before.topics, before.mark):
                self._save(replace(state, draft_of=0 if draft else None), found)

    def last_edit(self) -> State | None:
        """The newest state, if it can be undone."""
        with self._lock():
            return self._load()[0] if len(self._files()) > 1 else None

    def edit(self, words: str, change: Callable[[Standing], Standing]) -> None:
        with self._lock():
            state, standing = self._load()
            self._save(State(state.number + 1, edit=words, draft_of=None), change(standing))

    def undo(self, number: int) -> None:
        """If that is still the newest edit. Passages that came since then are placed again."""
        with self._lock():
            if len(files := self._files()) > 1 and self._load()[0].number == number:
                files[-1].unlink()
