"""Keywords outside English: spaCy's stop words, simplemma's lemmas, and each language's negation.

No tagger is shipped for these languages, so a keyword is of no one kind.
"""

import re
import runpy
import tomllib
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from itertools import accumulate, pairwise
from pathlib import Path
from statistics import mode

import numpy as np
import pandas as pd

from dmsc_core.schema import Array
from dmsc_core.text import Tokens, is_word, word_set
from dmsc_core.text.unspaced import UNSPACED

_REACH = 4  # tokens from a negator to its word
_NAMES = {"no": "nb"}  # both libraries know Norwegian as Bokmål
_WITHOUT_LEMMAS = ("zh", "ja", "ko")  # simplemma has none, and one sign can be a word


@dataclass(frozen=True)
class _Language:
    """One language's rules for keywords. `languages.toml` explains the fields."""

    code: str
    stop_words: frozenset[str]
    negators: frozenset[str]
    trailing: frozenset[str]
    affix: str
    judging: frozenset[str]
    rewrites: list[list[str]]

    def rewritten(self, form: str) -> str:
        """Return a token without the particles, endings or marks that its language adds."""
        for pattern, replacement in self.rewrites:
            form = re.sub(pattern, replacement, form)
        return form

    def negates(self, form: str) -> bool:
        return _lower(form) in self.negators or _lower(form) in self.trailing

    def _bare(self, form: str) -> str:
        """Return a token without an elided article, as "hôtel" of "l'hôtel"."""
        parts = [part for part in form.split("'") if f"{_lower(part)}'" not in self.stop_words]
        return next((part for part in parts if len(part) > 2), "")

    def written(self, form: str) -> str:
        return _lower(self._bare(form) or form)

    def lemma(self, form: str) -> str:
        """Return a token's lemma, or "" for a stop word."""
        if self.code in _WITHOUT_LEMMAS:
            word = _lower(form)
            stopped = word in self.stop_words and word not in self.judging
            return word if word.isalpha() and not stopped and not self.negates(word) else ""
        import simplemma

        spelled = self._bare(form)
        word = _lower(spelled)
        if not word.isalpha() or self.negates(word):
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
        word_set(own.get("negators", "")),
        word_set(own.get("trailing", "")),
        own.get("affix", ""),
        word_set(own.get("judging", "")),
        own.get("rewrites", []),
    )


def _chinese_words(forms: list[str]) -> tuple[list[str], Array]:
    """Return the dictionary word that each token lies in, and whether it is that word's first.

    The tokens are cut for the encoder, often inside a word. One of several words takes its longest.
    """
    import rjieba

    spelled = [form if UNSPACED.search(form) else f" {form} " for form in forms]
    words = rjieba.cut("".join(spelled))
    word_at = np.repeat(np.arange(len(words)), list(map(len, words))).tolist()
    spans = pairwise([0, *accumulate(map(len, spelled))])
    numbers = [mode(word_at[start:end]) for start, end in spans]
    found = [
        words[number] if form == given else form
        for form, given, number in zip(forms, spelled, numbers, strict=True)
    ]
    return found, np.diff(numbers, prepend=-1) != 0


def foreign_keywords(code: str, tokens: Tokens, own: Array) -> tuple[Array, Array]:
    """Return the keyword, or "", and the written form of each of the tokens `own`.

    Those are all the tokens of some texts in one language.
    """
    language, opens_text = _language(code), tokens.opens_text[own]
    forms, opens_word = (
        np.array(tokens.forms, dtype=object)[tokens.form[own]],
        np.ones(len(own), bool),
    )
    if code == "zh":
        for text in np.split(np.arange(len(own)), np.flatnonzero(opens_text)[1:]):
            forms[text], opens_word[text] = _chinese_words(forms[text].tolist())
    index, distinct = pd.factorize(forms)
    spelled = [language.rewritten(one) for one in distinct]
    lemmas = np.array([language.lemma(one) for one in spelled], dtype=object)
    found = np.where(opens_word, lemmas[index], "")
    written = np.array([language.written(one) for one in spelled], dtype=object)[index]
    phrase = np.cumsum(~np.array([is_word(one) for one in spelled])[index] | opens_text)
    free, space = found != "", "" if code == "zh" else " "
    negates = np.array([language.negates(one) for one in spelled])[index] & opens_word
    for at in np.flatnonzero(negates).tolist():
        negator = _lower(spelled[index[at]])
        trails = negator in language.trailing
        after = range(at + 1, at + 1 if trails else min(at + 1 + _REACH, len(own)))
        near = (*after, *range(at - 1, max(at - 1 - _REACH, -1), -1))
        word = next((w for w in near if free[w] and phrase[w] == phrase[at]), None)
        if word is not None:
            free[word] = False
            for names in (found, written):
                pair = [negator, names[word]]
                names[word] = space.join(pair[::-1] if trails else pair)
    return found, written
