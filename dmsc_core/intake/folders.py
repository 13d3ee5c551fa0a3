"""The review files in a folder, or that match a pattern."""

import glob
from pathlib import Path, PurePath

from dmsc_core.errors import InputError

SUFFIXES = (
    *(".csv", ".tsv", ".txt", ".xlsx", ".xlsm", ".xls", ".ods", ".json", ".jsonl", ".ndjson"),
    *(".xml", ".parquet", ".gz", ".zip"),
)
_HIDDEN = (".", "~$", "_dmsc")


def is_review_file(path: PurePath) -> bool:
    return path.suffix.lower() in SUFFIXES and not path.name.startswith(_HIDDEN)


def is_many(source: Path) -> bool:
    """Return whether the source is a folder or a pattern."""
    return source.is_dir() or (not source.exists() and any(c in str(source) for c in "*?["))


def files_in(source: Path) -> list[Path]:
    """Return a folder's review files, a pattern's matches, or the one file."""
    if not is_many(source):
        return [source]
    if source.is_dir():
        found = list(filter(is_review_file, source.iterdir()))
    else:
        found = [Path(p) for p in glob.glob(str(source), recursive=True)]  # noqa: PTH207
    found = sorted(p for p in found if p.is_file() and not p.name.startswith(_HIDDEN))
    if not found:
        raise InputError(
            f"No review file was found at {source}. They end in {', '.join(SUFFIXES)}."
        )
    return found
