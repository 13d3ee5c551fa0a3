"""Bytes as lines of text."""

from __future__ import annotations

import codecs
import io
from collections.abc import Iterator
from dataclasses import dataclass

from dmsc_core.errors import InputError
from dmsc_core.intake import limits
from dmsc_core.intake.source import SAVE_AS

_BLOCK = 1 << 20
_ASCII = bytes(range(128))
_CONTROLS = frozenset(map(chr, range(32))) - frozenset("\t\n\r\v\f\x1a")
_BOMS = {
    codecs.BOM_UTF32_LE: "utf-32",  # begins with UTF-16's mark, so it comes first
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}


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
    text = _as_told(data, encoding) if encoding else _as_guessed(data)
    start = text.start()
    if sum(character in _CONTROLS for character in start) > 2 + len(start) / 50:
        raise InputError(f"This is binary data, not text in {text.encoding}. {SAVE_AS}")
    return text


def _as_told(data: bytes, encoding: str) -> Text:
    try:
        Text(b"", encoding).start()
        line = _first_bad_line(data, encoding)
    except (LookupError, ValueError) as error:
        raise InputError(
            f"'{encoding}' is not a text encoding. Give --encoding one such as utf-8 or cp1252."
        ) from error
    if line:
        raise InputError(f"Line {line} is not valid {encoding}. Try another --encoding, or none.")
    return Text(data, encoding)


def _as_guessed(data: bytes) -> Text:
    encoding = _wide_encoding(data) or "utf-8"
    line = _first_bad_line(data, encoding)
    if not line:
        return Text(data, encoding)
    if encoding != "utf-8" or _is_mostly_utf8(data):
        note = (
            f"Some bytes are not valid {encoding}, first on line {line}, and were read as "
            "\ufffd. If the file has another encoding, name it with --encoding."
        )
        return Text(data, encoding, (note,))
    encoding = _legacy_encoding(data)
    note = f"The file is not UTF-8 and was read as {encoding}. If accents look wrong, use "
    return Text(data, encoding, (note + "--encoding.",))


def _wide_encoding(data: bytes) -> str | None:
    for mark, encoding in _BOMS.items():
        if data.startswith(mark):
            return encoding
    start = data[:4096]
    even, odd = start[::2].count(0), start[1::2].count(0)
    if abs(even - odd) > len(start) / 4:
        return "utf-16-be" if even > odd else "utf-16-le"
    return None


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


def _is_mostly_utf8(data: bytes) -> bool:
    valid = invalid = 0
    for start in range(0, len(data), _BLOCK):
        text = data[start : start + _BLOCK].decode(errors="replace")
        replaced = text.count("\ufffd")
        invalid += replaced
        valid += len(text) - len(text.encode("ascii", "ignore")) - replaced
    return data.startswith(codecs.BOM_UTF8) or valid >= invalid


def _legacy_encoding(data: bytes) -> str:
    """Detectors mistake a few Western accents for other code pages, so cp1252 has the benefit."""
    sample = data[:_BLOCK]
    few_accents = len(sample.translate(None, _ASCII)) < 10 + len(sample) / 8
    if few_accents and not _first_bad_line(data, "cp1252"):
        return "cp1252"

    from charset_normalizer import from_bytes

    match = from_bytes(data if len(data) < _BLOCK else sample.rpartition(b"\n")[0]).best()
    if match is None or _first_bad_line(data, match.encoding):
        raise InputError(
            f"This is not text in any known encoding. Name one with --encoding. Or: {SAVE_AS}"
        )
    return match.encoding
