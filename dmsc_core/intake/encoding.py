"""Bytes as lines of text."""

from __future__ import annotations

import codecs
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass

import chardet

from dmsc_core.errors import InputError
from dmsc_core.intake import limits
from dmsc_core.intake.source import SAVE_AS

_BLOCK = 1 << 20
_SAMPLE_BYTES = 200_000
_ASCII = re.compile(rb"[\0-\x7f]*")


@dataclass(frozen=True)
class Text:
    """Decoded on demand: as one Python string, a file with an emoji takes four times its size."""

    data: bytes
    encoding: str
    notes: tuple[str, ...] = ()

    def start(self, characters: int = 4096) -> str:
        return self._open().read(characters).lstrip("\ufeff")

    def whole(self) -> str:
        limits.check_size(len(self.data), limits.MAX_DOCUMENT_BYTES, "A file of this format")
        return self._open().read().lstrip("\ufeff")

    def lines(self) -> Iterator[str]:
        """Each line with its own ending."""
        stream = self._open()
        number = 0
        while line := stream.readline(limits.MAX_LINE_CHARS + 1):
            number += 1
            if len(line) > limits.MAX_LINE_CHARS:
                raise InputError(
                    f"Line {number} is over the limit of {limits.MAX_LINE_CHARS:,} characters. "
                    "Put each review on a line of its own."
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
        note = f"The file was read as {name}, as it is not UTF-8."
    return Text(data, name, (f"{note} If accents look wrong, name its encoding with --encoding.",))


def _detect(data: bytes) -> str:
    # Not charset-normalizer, which misreads English with a few accents and holds the file decoded.
    found = chardet.detect(
        _sample(data), encoding_era=chardet.EncodingEra.MODERN_WEB, compat_names=False
    )["encoding"]
    if found is None:
        raise InputError(f"This is binary data, not text. {SAVE_AS}")
    return "utf-8" if found in ("ascii", "utf-8-sig") else found


def _sample(data: bytes) -> bytes:
    """From near the first accent. A stray byte is left out, as one makes chardet rule out UTF-8."""
    first = next(_ASCII.finditer(data)).end() % len(data)
    start = max(first - 4096, 0) // 4 * 4
    sample = data[start : start + _SAMPLE_BYTES]
    whole = sample.decode(errors="ignore").encode()
    stray, accented = len(sample) - len(whole), sum(byte > 127 for byte in whole)
    return whole if 2 * stray <= accented else sample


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
