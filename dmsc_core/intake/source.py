"""A path or an upload as bytes: unpacked, and within the limits."""

import gzip
import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from dmsc_core.errors import InputError
from dmsc_core.intake import limits
from dmsc_core.intake.archive import is_zip, unzip

Source = Path | str | bytes

SAVE_AS = "Save the reviews as CSV, TSV, XLSX, JSON Lines or Parquet."
_OTHER_FORMATS = {
    b"%PDF-": "a PDF",
    b"\x89PNG": "an image",
    b"\xff\xd8\xff": "an image",
    b"GIF89a": "an image",
    b"{\\rtf": "an RTF document",
    b"SQLite format 3": "an SQLite database",
    b"7z\xbc\xaf": "a 7-Zip archive",
    b"Rar!\x1a": "a RAR archive",
    b"\xfd7zXZ": "an xz archive",
    b"BZh91AY": "a bzip2 archive",
    b"\x28\xb5\x2f\xfd": "a Zstandard archive",
    b"version https://git-lfs": "a Git LFS pointer",
}


def name_of(source: Source, name: str | None) -> str:
    return name or ("upload" if isinstance(source, bytes) else Path(source).name or str(source))


@contextmanager
def errors_about(name: str) -> Iterator[None]:
    """Say which file an error is about."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{name}: {error}") from error
    except MemoryError as error:
        raise InputError(f"{name}: The file does not fit in memory. {limits.SPLIT}") from error


def load(source: Source) -> bytes:
    """Return the file's bytes, taken out of any ZIP archive or gzip."""
    data = source if isinstance(source, bytes) else _read_file(Path(source))
    limits.check_size(len(data), limits.MAX_FILE_BYTES, "The file")
    if is_zip(data):
        data = unzip(data)
    if data.startswith(b"\x1f\x8b"):
        data = _gunzip(data)
    if not data:
        raise InputError("The file is empty. Export the reviews again.")
    for magic, kind in _OTHER_FORMATS.items():
        if data.startswith(magic):
            raise InputError(f"This is {kind}, not a table. {SAVE_AS}")
    return data


def _read_file(path: Path) -> bytes:
    try:
        if path.is_dir():
            raise InputError("This is a folder. Name a file in it.")
        limits.check_size(path.stat().st_size, limits.MAX_FILE_BYTES, "The file")
        with path.open("rb") as stream:
            return stream.read(limits.MAX_FILE_BYTES + 1)  # a pipe does not say its length
    except FileNotFoundError as error:
        raise InputError(f"There is no file at {path}. Check the path.") from error
    except (OSError, ValueError) as error:
        raise InputError(f"The file cannot be opened ({error}). Check the path.") from error


def _gunzip(packed: bytes) -> bytes:
    try:
        with gzip.open(io.BytesIO(packed)) as stream:
            data = stream.read(limits.MAX_UNPACKED_BYTES + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError("The gzip file is damaged or cut short. Copy it again.") from error
    limits.check_unpacked(len(data))
    return data
