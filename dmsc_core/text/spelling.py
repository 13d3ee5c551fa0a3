"""Words by their spelling alone: lists of them, case and search."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence

import numpy as np

from dmsc_core.schema import Mask
from dmsc_core.text.repairs import mend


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
    """For comparing in any case. Turkish İ is i, and an accent is one with its letter."""
    return unicodedata.normalize("NFC", text).replace("İ", "i").casefold()


def split_list(typed: str) -> tuple[str, ...]:
    """The distinct items of a list typed with commas or line breaks."""
    items = (" ".join(item.split()) for item in re.split("[,\n]", typed))
    return tuple(dict.fromkeys(filter(None, items)))


def containing(texts: Sequence[str], words: str) -> Mask:
    """Which texts hold every one of the words, in any case."""
    needles, folded = fold(mend(words)).split(), (fold(mend(text)) for text in texts)
    return np.array([all(needle in text for needle in needles) for text in folded])
