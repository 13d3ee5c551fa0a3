"""Aspects that the user names: their phrases, their answers, and how a list is written."""

import unicodedata
import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from dmsc_core.errors import InputError
from dmsc_core.text.column_names import aspect_key

MOST_NAMES, MOST_PHRASES, LONGEST = 50, 20, 80


@dataclass(frozen=True)
class Answer:
    """A person's yes or no on whether a sentence mentions an aspect."""

    sentence: str
    yes: bool

    @property
    def checksum(self) -> int:
        return zlib.crc32(f"{self.yes} {self.sentence}".encode(errors="replace"))


@dataclass(frozen=True)
class AspectSpec:
    """An aspect that the user named. A sentence mentions it by matching its name or a phrase."""

    name: str
    phrases: tuple[str, ...] = ()
    answers: tuple[Answer, ...] = ()

    def __str__(self) -> str:
        return f"{self.name}={', '.join(self.phrases)}" if self.phrases else self.name


def _tidy(words: str) -> str:
    return " ".join(words.split())


def parse(line: str) -> AspectSpec:
    """Return the aspect that a line such as `NAME=PHRASE, PHRASE` describes.

    >>> parse(" fees = charges, commission ")
    AspectSpec(name='fees', phrases=('charges', 'commission'), answers=())
    """
    name, _, rest = line.partition("=")
    return AspectSpec(_tidy(name), tuple(dict.fromkeys(filter(None, map(_tidy, rest.split(","))))))


def _check_one(aspect: AspectSpec) -> None:
    if not aspect.name.strip():
        raise InputError("An aspect's name is blank. Name it in a few words, such as 'battery'.")
    if "=" in aspect.name:
        raise InputError(f"The name '{aspect.name}' holds '=', which sets off phrases. Drop it.")
    if len(aspect.phrases) > MOST_PHRASES:
        raise InputError(
            f"'{aspect.name}' has {len(aspect.phrases)} phrases. Keep the best {MOST_PHRASES}."
        )
    for words in (aspect.name, *aspect.phrases):
        if any(unicodedata.category(c) in ("Cc", "Cs") for c in words):
            raise InputError(f"{words!a} holds a character that cannot be shown. Type it again.")
        if not aspect_key(words):
            raise InputError(f"'{words}' holds no word. Name the aspect in words.")
        if len(words) > LONGEST:
            raise InputError(
                f"'{words[:30]}…' is too long for a name or phrase. Keep to {LONGEST} characters."
            )


def check(aspects: Sequence[AspectSpec]) -> None:
    """Raise an `InputError` if the list is empty, too long, or has a bad or repeated name."""
    if not aspects:
        raise InputError("No aspect is named. Name at least one, such as 'price'.")
    if len(aspects) > MOST_NAMES:
        raise InputError(f"{len(aspects)} aspects are named. Keep to {MOST_NAMES}.")
    seen: dict[str, str] = {}
    for aspect in aspects:
        _check_one(aspect)
        if (key := aspect_key(aspect.name)) in seen:
            twin = seen[key]
            raise InputError(
                f"'{twin}' is named twice. Keep one."
                if twin == aspect.name
                else f"'{twin}' and '{aspect.name}' differ only in case or punctuation. "
                "Keep one, or rename one."
            )
        seen[key] = aspect.name


def parse_list(lines: Iterable[str] | str) -> tuple[AspectSpec, ...]:
    """Return the checked aspects of a list, one a line. A single string is one aspect."""
    aspects = tuple(map(parse, [lines] if isinstance(lines, str) else lines))
    check(aspects)
    return aspects
