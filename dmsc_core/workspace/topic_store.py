"""A dataset's standing topics, with a state for each edit so that it can be undone.

The states are in `topics/` in the dataset's folder, and outlive every analysis. What pages read is
worked out from the newest one and kept with the encoding.
"""

from __future__ import annotations

import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from filelock import FileLock

from dmsc_core.errors import StorageError
from dmsc_core.files import whole_file, whole_folder
from dmsc_core.pipeline import topic_pass
from dmsc_core.records import from_data, to_data
from dmsc_core.schema import Rows
from dmsc_core.topics.corpus import Corpus
from dmsc_core.topics.standing import Standing, describe, extend, tabulate
from dmsc_core.topics.topic_results import Topic, Topics
from dmsc_core.workspace import datasets, parts
from dmsc_core.workspace.encoded import Encoded
from dmsc_core.workspace.store import Workspace
from dmsc_core.workspace.topic_parts import load_passages

KEPT_STATES = 50
REGROUP_AT = 1.5  # times as many reviews, while the first reading of a dataset goes on
_ALL, _TABLE = "read-all", "passages.parquet"


@dataclass(frozen=True)
class State:
    """What a state's file holds beside the passages' groups.

    Attributes:
        edit: What led to it, in words. Empty for the first.
        draft_of: If the topics come from part of a first reading, of how many reviews.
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
        """Have the reviews encoded for topics, even if their ratings need no encoding."""
        with suppress(OSError):  # the first thing to be saved there says what is wrong
            self.folder.mkdir(exist_ok=True)

    def want_all(self) -> None:
        with whole_file(self.folder / _ALL) as draft:
            draft.touch()

    def plan(self, encoded: Encoded, *, in_use: bool) -> list[Rows]:
        """The parts to encode. `in_use` says that the dataset's ratings need them all."""
        if in_use or (self.folder / _ALL).exists():
            return encoded.plan
        if not self.wanted:
            return encoded.sample_plan
        plan = encoded.plan
        return max(
            topic_pass.affordable(encoded.reviews, plan),
            plan[: len(encoded.parts.finished())],
            key=len,
        )

    def _lock(self) -> FileLock:
        self.want()
        return FileLock(self.folder / "lock")

    def _files(self) -> list[Path]:
        return sorted(self.folder.glob("state-*.parquet"))

    def stamp(self) -> list[tuple[str, int]]:
        """Changes with the newest state."""
        return [(path.name, path.stat().st_mtime_ns) for path in self._files()[-1:]]

    def _load(self) -> tuple[State, Standing]:
        if not (files := self._files()):
            return State(), Standing()
        try:
            table = pq.read_table(files[-1])
            state = from_data(State, json.loads(table.schema.metadata[b"state"]))
        except (OSError, pa.ArrowException, ValueError) as error:
            raise StorageError(
                f"The saved topics in {files[-1]} cannot be read. Delete that file to go back to "
                "the topics as they were one edit earlier."
            ) from error
        return state, Standing(state.topics, *(table[name].to_numpy() for name in ("key", "group")))

    def _save(self, state: State, standing: Standing) -> None:
        about = {"state": json.dumps(to_data(replace(state, topics=standing.topics)))}
        table = pa.table({"key": standing.keys, "group": standing.groups}, metadata=about)
        with whole_file(self.folder / f"state-{state.number:06}.parquet") as draft:
            pq.write_table(table, draft)
        for old in self._files()[:-KEPT_STATES]:
            old.unlink()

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

    def update(self, encoded: Encoded, *, in_use: bool) -> Topics | None:
        """The topics of all that is encoded so far. None while nothing is."""
        read = encoded.parts.done()
        if not read.any():
            return None
        whole, count = read.sum() >= parts.size(self.plan(encoded, in_use=in_use)), int(read.sum())
        # A sample stays a draft, so that its topics give way to those of all the reviews.
        draft_of = count if encoded.parts.left() else None

        def place(standing: Standing) -> Path:
            marks = encoded.parts.mark(np.flatnonzero(read)), standing.mark
            return encoded.place / f"topics-{parts.key(marks)}"

        with self._lock():
            state, standing = self._load()
            drafted = state.draft_of
            if drafted is not None and (count >= REGROUP_AT * drafted or whole and count > drafted):
                state, standing = replace(state, draft_of=draft_of), Standing()
            table = parts.intact(place(standing), lambda at: pd.read_parquet(at / _TABLE))
            if table is None or not standing.topics:
                if (found := corpus(encoded)) is None:
                    return None
                if (grown := extend(standing, found)) is not standing:
                    self._save(state, standing := grown)
                table = tabulate(standing, found)
                with whole_folder(place(standing)) as draft:
                    table.to_parquet(draft / _TABLE)
                parts.keep_newest(encoded.place, "topics", 2)
        return describe(table, standing.topics, read)


def corpus(encoded: Encoded) -> Corpus | None:
    passages = load_passages(encoded.parts)
    return None if passages is None else Corpus(passages, encoded.reviews)
