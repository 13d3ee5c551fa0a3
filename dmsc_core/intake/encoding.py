"""Bytes as lines of text."""

import codecs
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from dmsc_core.errors import InputError
from dmsc_core.intake import limits
from dmsc_core.intake.source import SAVE_AS

_BLOCK = 1 << 20
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x1f]")
_NOT_ASCII = re.compile(rb"[\x80-\xff]{1,1000}")
_SAMPLE_RUNS, _SAMPLE_BYTES = 10_000, 100_000


@dataclass(frozen=True)
class Text:
    """A text file, decoded on demand: as one string, it can take four times its size."""

    data: bytes
    encoding: str
    notes: tuple[str, ...] = ()

    def start(self, characters: int = 4096) -> str:
        return self._open().read(characters).lstrip("\ufeff")

    def whole(self) -> str:
        limits.check_size(len(self.data), limits.MAX_DOCUMENT_BYTES, "A file of this format")
        return self._open().read().lstrip("\ufeff")

    def lines(self) -> Iterator[str]:
        """Yield each line with its own ending."""
        stream = self._open()
        number = 0
        while line := stream.readline(limits.MAX_LINE_CHARS + 1):
            number += 1
            if len(line) > limits.MAX_LINE_CHARS:
                raise InputError(
                    f"Line {number} is over the limit of {limits.MAX_LINE_CHARS:,} characters. "
                    "Put each review on a line of its own, and keep it to "
                    f"{limits.MAX_REVIEW_CHARS:,} characters."
                )
            yield line.lstrip("\ufeff")

    def _open(self) -> io.TextIOWrapper:
        return io.TextIOWrapper(io.BytesIO(self.data), self.encoding, "replace", newline="")


def decode(data: bytes, encoding: str | None = None) -> Text:
    name = encoding or _detect(data)
    try:
        Text(data, name).start()
    except (LookupError, ValueError) as error:
        raise InputError(
            f"The file cannot be read as '{name}'. Give --encoding one such as utf-8 or cp1252."
        ) from error
    if line := _first_bad_line(data, name):
        note = f"Some bytes are not valid {name}, first on line {line}, and were read as \ufffd."
    elif encoding or name.startswith("utf"):
        return Text(data, name)
    else:
        note = f"The file was read as {name}, since it is not UTF-8."
    return Text(data, name, (f"{note} If accents look wrong, name its encoding with --encoding.",))


def _detect(data: bytes) -> str:
    runs = list(islice(_NOT_ASCII.finditer(data), _SAMPLE_RUNS))
    # One broken byte makes chardet rule out UTF-8. Other encodings seldom form whole characters.
    letters = b" ".join(run[0] for run in runs).decode(errors="replace").replace(" ", "")
    if letters and 2 * letters.count("\ufffd") <= len(letters):
        return "utf-8"
    if not runs and not _CONTROL.search(data, 0, _SAMPLE_BYTES):
        return "utf-8"
    import chardet  # its models take longer to load than a small file takes to read

    # Not charset-normalizer, which misreads English with a few accents and holds the file decoded.
    found = chardet.detect(
        data,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        max_bytes=(runs[0].start() if runs else 0) + _SAMPLE_BYTES,
        compat_names=False,
    )["encoding"]
    if found is None:
        raise InputError(f"This is binary data, not text. {SAVE_AS}")
    return "utf-8" if found in ("ascii", "utf-8-sig") else found


def _first_bad_line(data: bytes, encoding: str) -> int | None:
    decoder = codecs.getincrementaldecoder(encoding)()
    line = 1
    for start in range(0, len(data), _BLOCK):
        block = data[start : start + _BLOCK]
        try:
            line += decoder.decode(block, final=start + _BLOCK >= len(data)).count("\n")
        except UnicodeError as error:
            return line + block.count(b"\n", 0, getattr(error, "start", 0))
    return None
