"""The text of each review, and whether a model can read it."""

import html
import re
import unicodedata
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from dmsc_core.intake.cells import as_text
from dmsc_core.intake.languages import LanguageTally
from dmsc_core.schema import EMPTY, ENGLISH, NO_WORDS, NOT_ENGLISH, OK, UNSUPPORTED_LANGUAGE, Array

_SAMPLE_CHARS = 600
_MARKUP = re.compile(r"</?(?:br|p|div|span|b|i|u|em|strong|ul|ol|li)\s*/?>", re.IGNORECASE)
_LETTER = re.compile(r"[^\W\d_]")
# With the vowel signs of Indic scripts and Thai, which are not letters to `re`.
_WORD = re.compile(r"[^\W\d_]+(?:['’\u0900-\u0e4e]+[^\W\d_]*)*")
# What tools write for no value. "None" and "nothing" are answers.
_PLACEHOLDERS = frozenset(
    {"", "na", "n/a", "n.a.", "n.a", "#n/a", "nan", "<na>", "null", "\\n", "undefined", "{}", "[]"}
    | {"#name?", "#value!", "#ref!", "[deleted]", "[removed]", "(blank)", "(empty)"}
)


def is_placeholder(cell: str) -> bool:
    return cell.isspace() or (len(cell) < 20 and cell.strip().lower() in _PLACEHOLDERS)


def join_texts(frame: pd.DataFrame, columns: Sequence[str]) -> list[str]:
    """Return each row's text: these columns joined with a line feed, without the blank ones."""
    parts = [as_text(frame[name]).tolist() for name in columns]
    if len(parts) == 1:
        return parts[0]
    return ["\n".join(filter(str.strip, cells)) for cells in zip(*parts, strict=True)]


def scan_texts(texts: Iterable[str], known: Array | None = None) -> tuple[Array, Array]:
    """Return each text's status for an English-only model, and its language.

    `known` has the languages that were found before, and None for the others.
    """
    statuses, tally = [], LanguageTally()
    for row, text in enumerate(texts):
        if known is not None and known[row]:
            statuses.append(OK)
            tally.add_known(known[row])
        else:
            words = _first_words(text)
            statuses.append(EMPTY if words is None else OK if words else NO_WORDS)
            tally.add(words or [])
    status, language = np.array(statuses, dtype=object), tally.decide()
    status[(status == OK) & (language != ENGLISH)] = NOT_ENGLISH
    return status, language


def status_of(text: str, languages: Sequence[str] = (ENGLISH,)) -> str:
    """Return one text's status, for a model that reads these languages."""
    status, language = (str(found[0]) for found in scan_texts([text]))
    if language and len(languages) > 1:
        return OK if language in languages else UNSUPPORTED_LANGUAGE
    return status


def _first_words(text: str) -> list[str] | None:
    """Return enough lower-case words to tell a review's language, or None if it is empty."""
    if all(map(is_placeholder, text.split("\n"))):
        return None
    if "<" in text or "&" in text:
        text = html.unescape(re.sub(r"&#\d{8,}", " ", _MARKUP.sub(" ", text)))
    first = _LETTER.search(text)
    if first is None:
        return []
    start = unicodedata.normalize("NFKC", text[first.start() : first.start() + _SAMPLE_CHARS])
    return _WORD.findall(start.replace("İ", "i").lower())
