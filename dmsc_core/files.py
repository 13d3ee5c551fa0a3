"""Files and folders that appear whole or not at all."""

from __future__ import annotations

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from dmsc_core.errors import StorageError


def _draft_of(path: Path) -> Path:
    return path.with_name(f".draft-{uuid.uuid4().hex[:12]}{path.suffix}")


def _refusal(path: Path, error: OSError) -> StorageError:
    return StorageError(
        f"Could not save {path}: {error.strerror or error}. Nothing was changed. "
        "Free some space, or choose a place you can write to."
    )


@contextmanager
def whole_file(path: Path) -> Iterator[Path]:
    """Yield a draft to write. It takes `path`'s place if the block ends without an error."""
    draft = _draft_of(path)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield draft
        with draft.open("rb+") as written:
            os.fsync(written.fileno())
        draft.replace(path)
    except OSError as error:
        raise _refusal(path, error) from error
    finally:
        with suppress(OSError):
            draft.unlink()


@contextmanager
def whole_folder(path: Path) -> Iterator[Path]:
    """Like `whole_file`, for a folder. One that is already at `path` is replaced."""
    draft, old = _draft_of(path), _draft_of(path)
    try:
        draft.mkdir(parents=True)
        yield draft
        if path.exists():
            path.rename(old)
        draft.rename(path)
    except OSError as error:
        if old.exists():
            old.rename(path)
        raise _refusal(path, error) from error
    finally:
        shutil.rmtree(draft, ignore_errors=True)
        shutil.rmtree(old, ignore_errors=True)
