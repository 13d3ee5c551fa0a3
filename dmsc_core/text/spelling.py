"""Words by their spelling alone: lists of them, case and search."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence

import numpy as np

from dmsc_core.schema import Mask
from dmsc_core.text.repairs import mend

_ARABIC_MARKS = re.compile(r"[\u064b-\u065f\u0670\u0640]")
_ALEFS = str.maketrans("\u0623\u0625\u0622", "\u0627" * 3)


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


FUNCTION_WORDS = word_set(
    """a an the and or of to in on at by for from with as into that this these those which who i me
    my we us our you your he him his she her it its they them their there it's i'm i've we've am is
    are was were be been being has have had do does did so then also"""
)


def is_word(form: str) -> bool:
    return form[:1].isalnum()


def fold(text: str) -> str:
    """Return a text for comparing in any case. Turkish İ is i, and accents are composed."""
    return unicodedata.normalize("NFC", text).replace("İ", "i").casefold()


def split_list(typed: str) -> tuple[str, ...]:
    """Return the distinct items of a list typed with commas or line breaks."""
    items = (" ".join(item.split()) for item in re.split("[,\n]", typed))
    return tuple(dict.fromkeys(filter(None, items)))


def _for_search(text: str) -> str:
    """Return a text without its case, half and full widths, or Arabic vowel marks and hamzas."""
    text = unicodedata.normalize("NFKC", fold(mend(text)))
    return text if text.isascii() else _ARABIC_MARKS.sub("", text).translate(_ALEFS)


def containing(texts: Sequence[str], words: str) -> Mask:
    """Return which texts hold every one of the words, in any case."""
    needles, folded = _for_search(words).split(), map(_for_search, texts)
    return np.array([all(needle in text for needle in needles) for text in folded])
