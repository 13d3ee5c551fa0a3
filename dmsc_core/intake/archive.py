"""ZIP archives, and the one review file in them."""

import io
import lzma
import re
import zipfile
import zlib
from pathlib import PurePosixPath

from dmsc_core.errors import InputError
from dmsc_core.intake import limits
from dmsc_core.intake.cells import quoted
from dmsc_core.intake.folders import SUFFIXES, is_review_file

_DOCUMENT_PARTS = ("[Content_Types].xml", "mimetype", "xl/workbook.xml")
_NOTES = re.compile(r"read[ _]?me|licen[sc]e", re.IGNORECASE)
_DAMAGE = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, OSError, ValueError)


def is_zip(data: bytes) -> bool:
    return data.startswith((b"PK\x03\x04", b"PK\x05\x06"))


def unzip(data: bytes) -> bytes:
    """Return the archive's review file. A workbook, which is a ZIP too, is returned as it is."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if any(part in archive.namelist() for part in _DOCUMENT_PARTS):
                return data
            member = _review_file(archive)
            limits.check_unpacked(member.file_size)
            with archive.open(member) as file:
                return file.read(member.file_size)
    except RuntimeError as error:
        raise InputError(
            "The ZIP archive needs a password, or uses a rare kind of compression. "
            "Unpack it, and give the file inside."
        ) from error
    except _DAMAGE as error:
        raise InputError(
            "The ZIP archive or workbook is damaged or cut short. Copy or export it again."
        ) from error


def _review_file(archive: zipfile.ZipFile) -> zipfile.ZipInfo:
    paths = {member: PurePosixPath(member.filename) for member in archive.infolist()}
    found = [m for m, path in paths.items() if is_review_file(path) and not _NOTES.match(path.name)]
    if not found:
        raise InputError(
            f"The ZIP archive holds no review file. They end in {', '.join(SUFFIXES)}."
        )
    if len(found) > 1:
        raise InputError(
            f"The ZIP archive holds {len(found)} review files: "
            f"{quoted([member.filename for member in found], 5)}. "
            "Unpack it, and choose the files that you want."
        )
    return found[0]
