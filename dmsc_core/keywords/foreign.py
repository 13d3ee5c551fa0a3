"""Keywords outside English: spaCy's stop words, simplemma's lemmas, and each language's negation.

No tagger is shipped for these languages, so a keyword is of no one kind.
"""

from __future__ import annotations

import re
import runpy
import tomllib
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from pathlib import Path

import numpy as np

from dmsc_core.schema import Array
from dmsc_core.text import Tokens, is_word, word_set

_REACH = 4  # tokens from a negator to its word
_NAMES = {"no": "nb"}  # both libraries know Norwegian as Bokmål


@dataclass(frozen=True)
class _Language:
    """`languages.toml` explains the fields."""

    code: str
    stop_words: frozenset[str]
    negators: frozenset[str]
    follows: bool
    affix: str
    judging: frozenset[str]

    def lemma(self, form: str) -> str:
        """Empty for a stop word. An elided article goes: "l'hôtel" is "hôtel"."""
        import simplemma

        parts = [part for part in form.split("'") if f"{_lower(part)}'" not in self.stop_words]
        spelled = next((part for part in parts if len(part) > 2), "")
        word = _lower(spelled)
        if not word.isalpha() or word in self.negators:
            return ""
        spelled = spelled if self.code == "de" else word  # there a capital marks a noun
        lemma = _lower(simplemma.lemmatize(spelled, lang=self.code, low_memory=True))
        if self.affix and re.search(self.affix, word) and not re.search(self.affix, lemma):
            lemma = word
        stopped = word in self.stop_words or lemma in self.stop_words
        return lemma if lemma in self.judging or not stopped else ""


def _lower(word: str) -> str:
    return word.replace("İ", "i").lower()


@cache
def _language(code: str) -> _Language:
    own = tomllib.loads(Path(__file__).with_name("languages.toml").read_text("utf-8"))[code]
    code = _NAMES.get(code, code)
    # Importing a language compiles its tokenizer too, which for French takes seconds.
    listed = runpy.run_path(str(files("spacy") / "lang" / code / "stop_words.py"))["STOP_WORDS"]
    return _Language(
        code,
        word_set(own.get("stop_words", "")).union(listed),
        word_set(own["negators"]),
        own.get("follows", False),
        own.get("affix", ""),
        word_set(own.get("judging", "")),
    )


def foreign_keywords(code: str, tokens: Tokens, own: Array) -> Array:
    """The keyword, or "", of each of the tokens `own`: all those of some texts in one language."""
    language, form, text = _language(code), tokens.form[own], tokens.text[own]
    present, index = np.unique(form, return_inverse=True)
    spelled = [tokens.forms[number] for number in present]
    found = np.array([language.lemma(one) for one in spelled], dtype=object)[index]
    ends = ~np.array([is_word(one) for one in spelled])[index]
    phrase = np.cumsum(ends | (np.diff(text, prepend=-1) != 0))
    free = found != ""
    negates = np.array([_lower(one) in language.negators for one in spelled])[index]
    for at in np.flatnonzero(negates).tolist():
        after = range(at + 1, at + 1 if language.follows else min(at + 1 + _REACH, len(own)))
        near = (*after, *range(at - 1, max(at - 1 - _REACH, -1), -1))
        word = next((w for w in near if free[w] and phrase[w] == phrase[at]), None)
        if word is not None:
            pair = [_lower(spelled[index[at]]), found[word]]
            found[word], free[word] = " ".join(pair[::-1] if language.follows else pair), False
    return found
