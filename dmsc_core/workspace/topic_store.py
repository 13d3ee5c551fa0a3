"""A dataset's topics, with a state for each edit so that it can be undone.

The states are in `topics/` in the dataset's folder, and outlive every analysis.
"""

from __future__ import annotations

import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from filelock import FileLock

from dmsc_core.errors import StorageError
from dmsc_core.files import whole_file
from dmsc_core.records import from_data, to_data
from dmsc_core.text.masking import mask
from dmsc_core.topics.state import TopicState
from dmsc_core.workspace import datasets, earlier_topics
from dmsc_core.workspace.store import Workspace

FORMAT_VERSION = 1
KEPT_STATES = 50
CONSENT = "reader.json"  # see `consent`
_ALL = "read-all"


@dataclass(frozen=True)
class Revision:
    """What a state's file holds.

    Attributes:
        edit: What led to it, in words. Empty for the first.
        draft: Whether the topics come from part of a first reading, and so give way.
    """

    number: int = 0
    edit: str = ""
    draft: bool = True
    state: TopicState = field(default_factory=TopicState)
    format_version: int = FORMAT_VERSION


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
            if not (newest := self._load()).edit:
                self._save(replace(newest, draft=True))
            with whole_file(self.folder / _ALL) as draft:
                draft.touch()

    def _lock(self) -> FileLock:
        self.want()
        return FileLock(self.folder / "lock")

    def _files(self) -> list[Path]:
        return sorted(self.folder.glob("state-*.json"))

    def stamp(self) -> tuple[object, ...]:
        """Return a value that changes with the newest state, and with what is wanted."""
        files = [*self._files()[-1:], *self.folder.glob(CONSENT)]
        newest = [(path.name, path.stat().st_mtime_ns) for path in files]
        return newest, self.wanted, self.wants_all

    def _first(self) -> Revision:
        """Return the state before any is saved, with what the user edited in version 2."""
        try:
            earlier = earlier_topics.edited_topics(self.folder)
        except (OSError, ValueError) as error:
            raise StorageError(
                f"One of the Parquet files of saved topics in {self.folder} cannot be read. "
                "Restore it, or delete it to go on without that edit."
            ) from error
        return Revision(edit="Carried over" if earlier else "", state=TopicState(earlier=earlier))

    def _load(self) -> Revision:
        if not (files := self._files()):
            return self._first()
        try:
            data = json.loads(files[-1].read_bytes())
            if data["format_version"] > FORMAT_VERSION:
                raise StorageError(
                    "These topics were saved by a newer DMSC Workbench. Upgrade to open them."
                )
            return from_data(Revision, data)
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise StorageError(
                f"The saved topics in {files[-1]} cannot be read. Delete that file to go back to "
                "the topics as they were one edit earlier."
            ) from error

    def _save(self, revision: Revision) -> None:
        with whole_file(self.folder / f"state-{revision.number:06}.json") as draft:
            draft.write_text(json.dumps(to_data(revision)), encoding="utf-8")
        for old in self._files()[:-KEPT_STATES]:
            old.unlink()

    def load(self) -> tuple[TopicState, bool]:
        """Return the newest state, and whether it is a draft."""
        newest = self._load()
        return newest.state, newest.draft

    def save_found(self, before: TopicState, found: TopicState, *, draft: bool) -> None:
        """Store the state that a job made from `before`, unless that has been edited meanwhile."""
        with self._lock():
            if (newest := self._load()).state == before:
                self._save(replace(newest, state=found, draft=draft))

    def last_edit(self) -> Revision | None:
        """Return the newest revision, if it can be undone."""
        with self._lock():
            return self._load() if len(self._files()) > 1 else None

    def edit(self, words: str, change: Callable[[TopicState], TopicState]) -> None:
        """Store an edit, unless it changes nothing, as with the second click of two."""
        with self._lock():
            newest = self._load()
            if (state := change(newest.state)) != newest.state:
                self._save(Revision(newest.number + 1, mask(words), draft=False, state=state))

    def undo(self, number: int) -> None:
        """Take back that edit, if it is still the newest."""
        with self._lock():
            if len(files := self._files()) > 1 and self._load().number == number:
                files[-1].unlink()
