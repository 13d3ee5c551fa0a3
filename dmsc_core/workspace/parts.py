"""Results that are stored a part at a time, so that pages can show a sample and jobs can resume.

A part records its rows and a hash of each one's text, and counts for those that still read the
same. So when reviews are added, edited or taken back, only what no part covers is left to do.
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
from dmsc_core.schema import Array, Mask, Rows

T = TypeVar("T")
_INDEX = "rows.safetensors"


def key(inputs: object) -> str:
    return hashlib.sha256(json.dumps(inputs).encode()).hexdigest()[:16]


def digests(texts: Sequence[str]) -> Array:
    """A 64-bit hash of each text."""
    return pd.util.hash_array(np.array(texts, dtype=object), categorize=False)


@dataclass(frozen=True, eq=False)
class Part:
    """`kept` marks, among the rows that it was written for, the `rows` that it still counts for."""

    folder: Path
    rows: Rows
    kept: Mask


@dataclass(frozen=True, eq=False)
class Parts:
    """The parts in the folder `place`, for reviews with these `digests`, of which some are read."""

    place: Path
    digests: Array
    wanted: Mask

    def finished(self) -> list[Part]:
        """Oldest first. No row is in two."""
        found, open_rows = [], self.wanted.copy()
        for folder in sorted(self.place.glob("part-*")):
            if (index := intact(folder, _index)) is None:
                continue
            rows = np.minimum(index["rows"], len(open_rows) - 1)
            same = (rows == index["rows"]) & (self.digests[rows] == index["digests"])
            if (kept := same & open_rows[rows]).any():
                open_rows[rows[kept]] = False
                found.append(Part(folder, rows[kept], kept))
        return found

    def done(self) -> Mask:
        flags = np.zeros(len(self.wanted), dtype=bool)
        for part in self.finished():
            flags[part.rows] = True
        return flags

    def waiting(self) -> Rows:
        return np.flatnonzero(self.wanted & ~self.done())

    def left(self) -> int:
        return len(self.waiting())

    def mark(self, rows: Rows) -> str:
        """A key for these rows as they read now."""
        return hashlib.sha256(rows.tobytes() + self.digests[rows].tobytes()).hexdigest()[:12]

    def stamp(self) -> tuple[Path, int, int] | None:
        """Changes as parts come and go. None while there are none."""
        count = len(list(self.place.glob("part-*")))
        return (self.place, self.place.stat().st_mtime_ns, count) if count else None

    @contextmanager
    def new(self, rows: Rows) -> Iterator[Path]:
        """Yield a folder in which to write the results of these rows."""
        last = max((int(old.name.split("-")[1]) for old in self.place.glob("part-*")), default=0)
        with whole_folder(self.place / f"part-{last + 1:06}-{self.mark(rows)}") as draft:
            write_arrays({"rows": rows, "digests": self.digests[rows]}, draft / _INDEX)
            yield draft


@lru_cache(maxsize=4096)
def _index(folder: Path) -> dict[str, Array]:
    """A part's name holds a hash of this, so it never changes."""
    return load_file(folder / _INDEX)


def write_arrays(arrays: dict[str, Array], path: Path) -> None:
    path.write_bytes(save({name: np.ascontiguousarray(own) for name, own in arrays.items()}))


def size(plan: Sequence[Rows]) -> int:
    return sum(map(len, plan))


def keep_newest(parent: Path, kind: str, count: int) -> None:
    for old in sorted(parent.glob(f"{kind}-*"), key=lambda place: place.stat().st_mtime)[:-count]:
        shutil.rmtree(old, ignore_errors=True)


def intact(place: Path, load: Callable[[Path], T]) -> T | None:
    """None if a result is missing or damaged. It is then removed, and so computed again."""
    if not place.exists():  # another process may be about to put it there
        return None
    try:
        return load(place)
    except (OSError, pa.ArrowException, SafetensorError, json.JSONDecodeError):
        shutil.rmtree(place, ignore_errors=True)
        return None
