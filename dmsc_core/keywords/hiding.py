"""Words that the user names: how they are found in a text, and hidden from results."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from dmsc_core.results.analysis import Words
from dmsc_core.schema import Array, Mask

_PLURALS = (
    ("y", "ies"), ("lf", "lves"), ("af", "aves"), ("ife", "ives"), ("man", "men"),
    ("child", "children"), ("person", "people"), ("foot", "feet"), ("tooth", "teeth"),
    *((end, f"{end}es") for end in ("ss", "us", "x", "z", "ch", "sh", "o")), ("", "s"),
)  # fmt: skip
_NO_PLURALS = ("news", "goods", "odds", "means")  # of "new", "good", "odd" and "mean"


def _numbers(word: str) -> list[str]:
    """Return a word with its possible singular and plural. Some are no words, and match nothing."""
    lower, turns = word.lower(), (*_PLURALS, *(pair[::-1] for pair in _PLURALS))
    if lower in _NO_PLURALS:
        return [word]
    others = (lower.removesuffix(old) + new for old, new in turns if lower.endswith(old))
    return [word, *(other for other in others if len(other) > 2 and other not in _NO_PLURALS)]


def phrase_pattern(phrases: Iterable[str]) -> re.Pattern[str]:
    """Return a pattern for the phrases as whole words, in any case, singular or plural."""
    spellings = {
        r"[\s-]+".join(map(re.escape, [*words[:-1], last]))
        for words in filter(None, map(str.split, phrases))
        for last in _numbers(words[-1])
    }
    either = "|".join(sorted(spellings, key=len, reverse=True)) or "(?!)"
    return re.compile(rf"(?<!\w)(?:{either})(?!\w)", re.IGNORECASE)


def _within(texts: Sequence[str], phrases: Collection[str], row: Array, start: Array) -> Mask:
    """Return which of these characters lie in one of the phrases."""
    if not phrases:
        return np.zeros(len(row), bool)
    pattern = phrase_pattern(phrases)
    edges = [
        (number << 32) + edge
        for number, text in enumerate(texts)
        for found in pattern.finditer(text)
        for edge in found.span()
    ]
    places = (row.astype(np.int64) << 32) + start
    return np.asarray(np.searchsorted(np.array(edges, np.int64), places, side="right") % 2 == 1)


def _covered(hidden: Collection[str], names: Collection[str]) -> tuple[Mask, list[str]]:
    """Return which names hold a hidden entry, and the entries that must be sought in the texts.

    Those are the ones that are no name, such as "room service", which is listed as two words.
    """
    pattern, known = phrase_pattern(hidden), set(names)
    named = np.array([bool(pattern.search(name)) for name in names], dtype=bool)
    return named, [entry for entry in hidden if entry.strip().lower() not in known]


def is_hidden(
    texts: Sequence[str], hidden: Collection[str], names: pd.Series, row: Array, start: Array
) -> Mask:
    """Return which occurrences are hidden. `names` has the name that each is listed under."""
    name, distinct = pd.factorize(names)
    named, sought = _covered(hidden, distinct)
    return np.asarray(named[name] | _within(texts, sought, row, start))


def hide(words: Words, texts: Sequence[str], hidden: Collection[str]) -> Words:
    """Return the words with the hidden ones no longer keywords, for every cloud and list."""
    if not hidden:
        return words
    lemmas = words.vocabulary.word
    named, sought = _covered(hidden, [*lemmas, *words.vocabulary.form])
    named = lemmas.isin(lemmas[named.reshape(2, -1).any(0)]).to_numpy()  # in all its forms
    gone = np.append(named, False)[words.keyword] | _within(texts, sought, words.row, words.start)
    return replace(words, keyword=np.where(gone, -1, words.keyword))
