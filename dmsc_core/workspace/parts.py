"""Results that are stored a part at a time, so that pages can show a sample and jobs can resume.

`passes.sample_first` always cuts a dataset alike, so a part's folder is named after its first row.
"""

from __future__ import annotations

import shutil
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

import pyarrow as pa
from safetensors import SafetensorError

from dmsc_core.schema import Rows

T = TypeVar("T")


def folder(place: Path, rows: Rows) -> Path:
    return place / f"part-{rows[0]}"


def count(place: Path) -> int:
    return len(list(place.glob("part-*")))


def finished(place: Path, plan: Sequence[Rows]) -> list[Rows]:
    return [rows for rows in plan if folder(place, rows).exists()]


def waiting(place: Path, plan: Sequence[Rows]) -> list[Rows]:
    return [rows for rows in plan if not folder(place, rows).exists()]


def size(plan: Sequence[Rows]) -> int:
    return sum(map(len, plan))


def intact(place: Path, load: Callable[[Path], T]) -> T | None:
    """None if a result is missing or damaged. It is then removed, and so computed again."""
    try:
        return load(place)
    except (OSError, pa.ArrowException, SafetensorError):
        shutil.rmtree(place, ignore_errors=True)
        return None
