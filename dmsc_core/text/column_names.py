"""The words of a column's name, however it is spelled."""

from __future__ import annotations

import re
import unicodedata

from dmsc_core.text.repairs import seams

_CAMEL_CASE = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z]{2})(?=[A-Z][a-z]{2})")
_RATING_AFFIX = re.compile(r"^(score|(sub)?ratings?)[_.]|_(score|rating)$", re.IGNORECASE)
_SEPARATOR = re.compile(r"_|(?<=[^\W\d]{2})\.(?=[^\W\d]{2})|(?<=\w\w)(?=&)|(?<=&)(?=\w\w)")


def split_camel_case(name: str) -> str:
    """Return the name with a space at each change of case: `reviewText` is "review Text"."""
    return _CAMEL_CASE.sub(" ", name)


def aspect_key(name: str) -> str:
    """Return an aspect's identity: its letters and digits, without case or separators.

    >>> {aspect_key(name) for name in ("check_in", "Check-in", "check in", "CheckIn")}
    {'checkin'}
    """
    folded = unicodedata.normalize("NFKC", name).casefold()
    return "".join(c for c in folded if unicodedata.category(c)[0] in "LMN")


def as_words(name: str) -> str:
    """Return a name as separate words, in lower case where its capitals only marked them.

    `TypeOfTraveller`, `type_of_traveller` and `TYPE_OF_TRAVELLER` all give those three words.
    A name with spaces is kept as it is, and so are acronyms and brands such as `PayPal`.
    """
    if " " in name.strip():
        return " ".join(name.replace("_", " ").split())
    parts = _SEPARATOR.sub(" ", _RATING_AFFIX.sub("", name)).split()
    if name.isupper() and any(len(part) > 4 for part in parts):
        return " ".join(parts).lower()
    words = [word for part in parts for word in _unglued(part)]
    if len(words) > 1:
        words = [word.lower() if word.istitle() else word for word in words]
    return " ".join(words) or name


def _unglued(part: str) -> list[str]:
    words = split_camel_case(part).split()
    return words if len(words) > 1 and seams(part) else [part]
