"""The review files in a folder, or that match a pattern."""

import glob
from pathlib import Path

from dmsc_core.errors import InputError

_READABLE = (".csv", ".tsv", ".txt", ".xlsx", ".json", ".jsonl", ".ndjson", ".parquet", ".gz")


def is_many(source: Path) -> bool:
    return source.is_dir() or (not source.exists() and any(c in str(source) for c in "*?["))


def files_in(source: Path) -> list[Path]:
    """A folder's review files, a pattern's matches, or the one file."""
    if not is_many(source):
        return [source]
    if source.is_dir():
        found = [p for p in source.iterdir() if p.suffix.lower() in _READABLE]
    else:
        found = [Path(p) for p in glob.glob(str(source), recursive=True)]  # noqa: PTH207
    found = sorted(p for p in found if p.is_file() and not p.name.startswith((".", "~$", "_dmsc")))
    if not found:
        raise InputError(
            f"No review file was found at {source}. They end in {', '.join(_READABLE)}."
        )
    return found
