"""Faults of exports, undone for what a model reads: wrong encodings, entities and glued words."""

from __future__ import annotations

import gzip
import html
import re
from collections.abc import Container, Iterator
from functools import cache, lru_cache
from pathlib import Path

FILLER = "\u2060"  # the word joiner, which has no width
WORD_LISTS = Path(__file__).with_name("word_lists.txt.gz")
SHORTEST_PART = 3

_ENTITY = re.compile(r"&#?\w{2,8};")
_OPENS_MOJIBAKE = re.compile(r"[^\W\0-\x7f]|×")  # so that quotes and emoji do not import ftfy
# On a word's shape, in which A is a capital, a is any other letter and 0 a digit.
_CASE_SEAM = re.compile(r"(?<=aa)(?=Aa|A$|A')|(?<=AA)(?=Aaa)|(?<=0)(?=Aaa)")


@lru_cache(maxsize=10_000)
def _decode(garbled: str) -> str:
    from ftfy import fix_encoding

    meant = fix_encoding(garbled)
    if len(meant.encode(errors="replace")) == len(garbled):  # each byte became a character
        return "".join(letter.ljust(len(letter.encode()), FILLER) for letter in meant)
    return meant.ljust(len(garbled), FILLER) if len(meant) < len(garbled) else garbled


def mend_in_place(text: str) -> str:
    """Return the text with entities and mojibake decoded, padded with `FILLER` to keep offsets."""
    if "&" in text:
        text = _ENTITY.sub(lambda found: html.unescape(found[0]).ljust(len(found[0]), FILLER), text)
    if text.isascii() or not _OPENS_MOJIBAKE.search(text):
        return text
    from ftfy.chardata import UTF8_DETECTOR_RE

    return UTF8_DETECTOR_RE.sub(lambda found: _decode(found[0]), text)


def mend(text: str) -> str:
    """Return the text as its writer typed it: `didnâ€™t` is `didn’t`. Offsets do not hold."""
    return mend_in_place(text).replace(FILLER, "")


@cache
def word_lists() -> tuple[frozenset[str], frozenset[str]]:
    """Return the common English words, and all words known to be whole (`recipes.word_lists`)."""
    common, rarer = gzip.decompress(WORD_LISTS.read_bytes()).decode().split("\n\n")
    return frozenset(common.split()), frozenset(common.split() + rarer.split())


def joints(word: str, common: Container[str]) -> Iterator[int]:
    """Yield where a word in lower case could be cut into two common ones."""
    places = range(SHORTEST_PART, len(word) - SHORTEST_PART + 1)
    return (at for at in places if word[:at] in common and word[at:] in common)


def _shape(letter: str) -> str:
    return (
        "A" if letter.isupper() else "a" if letter.isalpha() else "0" if letter.isdigit() else "'"
    )


def _case_seams(word: str) -> Iterator[int]:
    if word[1:].islower():
        return
    seen = [at for at, letter in enumerate(word) if letter.isalnum() or letter in "'’"]
    shape = "".join(_shape(word[at]) for at in seen)
    yield from (seen[seam.start()] for seam in _CASE_SEAM.finditer(shape))


def seams(word: str) -> list[int]:
    """Return where words were glued: `roomlocationStayed` gives 4 and 12, `YouTube` nothing."""
    common, whole = word_lists()
    if not 4 <= len(word) <= 60 or not word[0].isalnum() or word.lower() in whole:
        return []
    found, edges = [], [0, *_case_seams(word), len(word)]
    for start, end in zip(edges, edges[1:], strict=False):
        found.append(start)
        part = word[start:end]
        if part.isascii() and part.lower() not in whole:
            even = sorted(joints(part.lower(), common), key=lambda at: abs(2 * at - len(part)))
            found += [start + at for at in even[:1]]
    return found[1:]
