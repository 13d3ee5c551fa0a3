"""Files and folders that appear whole or not at all."""

from __future__ import annotations

import os
import shutil
import signal
import sys
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from dmsc_core.errors import StorageError

_RETRY_SECONDS = (0.01, 0.05, 0.2, 0.5, 1.0)


def _draft_of(path: Path) -> Path:
    return path.with_name(f".draft-{uuid.uuid4().hex[:12]}{path.suffix}")


def _save_error(path: Path, error: OSError) -> StorageError:
    fix = (
        "Close it in any other program" if isinstance(error, PermissionError) else "Free some space"
    )
    return StorageError(
        f"Could not save {path}: {error.strerror or error}. Nothing was changed. "
        f"{fix}, or choose a place you can write to."
    )


def _move(source: Path, target: Path) -> None:
    """Rename, and retry for a while: Windows refuses while a reader has either path open."""
    for pause in _RETRY_SECONDS:
        with suppress(PermissionError):
            source.replace(target)
            return
        time.sleep(pause)
    source.replace(target)


@contextmanager
def stopping_cleanly() -> Iterator[None]:
    """Make SIGTERM unwind as Ctrl-C does, so that drafts are removed. For the main thread."""

    def stop(number: int, _: object) -> None:
        signal.signal(number, signal.SIG_IGN)  # a second one would cut the clearing up short
        print("Stopped. No unfinished file was kept.", file=sys.stderr)
        sys.exit(128 + number)

    before = signal.signal(signal.SIGTERM, stop)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)


@contextmanager
def whole_file(path: Path) -> Iterator[Path]:
    """Yield a draft to write. It takes `path`'s place if the block ends without an error."""
    draft = _draft_of(path)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield draft
        with draft.open("rb+") as written:
            os.fsync(written.fileno())
        _move(draft, path)
    except OSError as error:
        raise _save_error(path, error) from error
    finally:
        with suppress(OSError):
            draft.unlink()


@contextmanager
def whole_folder(path: Path) -> Iterator[Path]:
    """Yield a draft folder, which replaces `path` if the block ends without an error."""
    draft, old = _draft_of(path), _draft_of(path)
    try:
        draft.mkdir(parents=True)
        yield draft
        if path.exists():
            _move(path, old)
        _move(draft, path)
    except OSError as error:
        raise _save_error(path, error) from error
    finally:
        if old.exists() and not path.exists():  # stopped between the two moves
            old.rename(path)
        shutil.rmtree(draft, ignore_errors=True)
        shutil.rmtree(old, ignore_errors=True)
