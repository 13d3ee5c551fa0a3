"""The cache of computed results. Anything in it can be deleted, and is then computed again.

A result lies in `FOLDER/cache/STAGE-vVERSION/KEY/`, where KEY is a hash of the model and the
settings. Results for single reviews are stored there in shards, so that pages can show a sample and
jobs can resume. A shard records its rows and a hash of each one's text, and counts for the rows
that still have that text. So after an addition, only new and edited reviews are left to do.
"""

from __future__ import annotations

import hashlib
import json
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import TypeVar

import numpy as np
import pandas as pd
import pyarrow as pa
from safetensors import SafetensorError
from safetensors.numpy import load_file, save

from dmsc_core.files import whole_folder
from dmsc_core.pipeline import stages
from dmsc_core.pipeline.stages import Stage
from dmsc_core.schema import Array, Mask, Rows

T = TypeVar("T")
_FOLDER, _INDEX = "cache", "rows.safetensors"


def key(inputs: object) -> str:
    """Return a short hash of anything that JSON can hold."""
    return hashlib.sha256(json.dumps(inputs).encode()).hexdigest()[:16]


def digests(texts: Sequence[str]) -> Array:
    """Return a 64-bit hash of each text."""
    return pd.util.hash_array(np.array(texts, dtype=object), categorize=False)


def place(folder: Path, stage: Stage, inputs: object) -> Path:
    """Return where a stage's result for these inputs lies, in the cache of a dataset's folder."""
    return folder / _FOLDER / stage.tag / key(inputs)


def evict(result: Path, stage: Stage) -> None:
    """Remove the oldest of the stage's results that lie beside this one."""
    others = sorted(result.parent.glob("[!.]*"), key=lambda other: other.stat().st_mtime_ns)
    for old in others[: -stage.kept]:
        shutil.rmtree(old, ignore_errors=True)


def drop_outdated(folder: Path) -> None:
    """Remove the results that other versions of the stages made."""
    current = {stage.tag for stage in stages.ALL}
    for found in (folder / _FOLDER).glob("*"):
        if found.name not in current:
            shutil.rmtree(found, ignore_errors=True)


def intact(result: Path, load: Callable[[Path], T]) -> T | None:
    """Load a result, or return None if it is missing or damaged. A damaged one is removed."""
    if not result.exists():  # another process may be about to put it there
        return None
    try:
        return load(result)
    except (OSError, pa.ArrowException, SafetensorError, json.JSONDecodeError):
        shutil.rmtree(result, ignore_errors=True)
        return None


def write_arrays(arrays: dict[str, Array], path: Path) -> None:
    path.write_bytes(save({name: np.ascontiguousarray(own) for name, own in arrays.items()}))


@dataclass(frozen=True, eq=False)
class Shard:
    """A folder with the results of some reviews.

    Attributes:
        rows: The reviews that it still counts for.
        kept: Marks those among the rows that it was written for.
    """

    folder: Path
    rows: Rows
    kept: Mask


@dataclass(frozen=True, eq=False)
class ShardCache:
    """One stage's results for the `wanted` reviews of a dataset, whose texts have `digests`."""

    stage: Stage
    place: Path
    digests: Array
    wanted: Mask

    def _folders(self) -> list[Path]:
        return sorted(self.place.glob("shard-*"))

    def shards(self) -> list[Shard]:
        """Return the shards that count for any row, oldest first. No row is in two."""
        found, open_rows = [], self.wanted.copy()
        for folder in self._folders():
            if (index := intact(folder, _index)) is None:
                continue
            rows = np.minimum(index["rows"], len(open_rows) - 1)
            same = (rows == index["rows"]) & (self.digests[rows] == index["digests"])
            if (kept := same & open_rows[rows]).any():
                open_rows[rows[kept]] = False
                found.append(Shard(folder, rows[kept], kept))
        return found

    def done(self) -> Mask:
        flags = np.zeros(len(self.wanted), dtype=bool)
        for shard in self.shards():
            flags[shard.rows] = True
        return flags

    def waiting(self) -> Mask:
        return self.wanted & ~self.done()

    def fingerprint(self, rows: Rows) -> str:
        """Return a hash of these rows and their texts."""
        return hashlib.sha256(rows.tobytes() + self.digests[rows].tobytes()).hexdigest()[:12]

    def stamp(self) -> str:
        """Return a value that changes as shards come and go."""
        return key([str(self.place), [folder.name for folder in self._folders()]])

    @contextmanager
    def new(self, rows: Rows, *, alone: bool = False) -> Iterator[Path]:
        """Yield a folder for the results of these rows. With `alone`, it replaces all others."""
        before = self._folders()
        number = int(before[-1].name.split("-")[1]) + 1 if before else 1
        with whole_folder(self.place / f"shard-{number:06}-{self.fingerprint(rows)}") as draft:
            write_arrays({"rows": rows, "digests": self.digests[rows]}, draft / _INDEX)
            yield draft
            for old in before if alone else ():
                shutil.rmtree(old, ignore_errors=True)
        evict(self.place, self.stage)


@lru_cache(maxsize=4096)
def _index(folder: Path) -> dict[str, Array]:
    """Return a shard's rows and digests. Its name holds their hash, so they never change."""
    return load_file(folder / _INDEX)
