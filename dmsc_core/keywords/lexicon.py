"""From attended words to keywords: lemmas, each with its negation, kind, written form and side."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from dmsc_core.keywords.foreign import foreign_keywords
from dmsc_core.keywords.tagger import (
    ASPECT,
    COMPLAINT,
    EITHER,
    NEITHER,
    OPINION,
    OTHER,
    PRAISE,
    UNKNOWN,
    Entry,
    look_up,
)
from dmsc_core.results.analysis import VOCABULARY, Words
from dmsc_core.schema import ENGLISH, Array, Mask
from dmsc_core.text import FUNCTION_WORDS, Tokens, boilerplate, clauses, is_word, tokenize, word_set
from dmsc_core.text.masking import in_details
from dmsc_core.text.sentence_starts import before

if TYPE_CHECKING:
    from spacy.language import Language

ToneReader = Callable[[Tokens, Array], Array]
"""Given English tokens and each one's clause, returns (C, 2) logits: complaint, then praise."""

_NEGATORS = word_set(
    """not no never hardly barely neither nor without cannot wasnt werent isnt arent didnt dont
    doesnt wouldnt couldnt cant wont hadnt hasnt havent"""
)
DEGREE = word_set(
    """very too quite really particularly especially overly exactly terribly entirely completely
    totally super always even ever all any most more much enough pretty rather fairly extremely
    absolutely definitely highly somewhat slightly truly incredibly real bit little"""
)
_LINKING_VERBS = word_set(
    """feel felt feels look looks looked seem seems seemed appear appeared find found think say call
    get got kept keep"""
)
# Words that may stand between a negator and the word that it negates.
LINKING = (FUNCTION_WORDS - {"and", "then", "which", "who"}) | DEGREE | _LINKING_VERBS
NEGATION_REACH = 6  # tokens
SHORTEST_MISSPELLING = 6  # letters: short slang is often one slip from a word
RAREST = 400_000  # a word rarer than one in so many could rank nowhere, and is not worth tagging

# Words that pass as nouns or opinions and say nothing of a review's subject.
EMPTY = (FUNCTION_WORDS | _NEGATORS | DEGREE | _LINKING_VERBS) | word_set(
    """go come make take give let put tell ask want know see use try need able just only still again
    back here now well out up down off over around however though although anyway actually probably
    maybe perhaps almost already else other same own many several few next first last such about
    thing lot way etc one will would could can should as yet far once right sure overall"""
)


def is_negator(form: str) -> bool:
    return form.lower() in _NEGATORS or form.lower().endswith("n't")


def _scope(previous: str, negator: str, after: list[str]) -> Iterator[int]:
    """Yield the words `after` a negator that it applies to."""
    if after[:1] in (["only"], ["just"], ["matter"], ["doubt"], ["wonder"]):
        return
    modal = negator.startswith(("can", "could")) or previous in ("can", "could", "ca")
    compares = any(w in ("more", "enough", "better") or w.endswith(("ier", "er")) for w in after)
    if modal and compares and ("enough" in after or {"be", "been", "ask", "asked"} & set(after)):
        return  # "could not have been friendlier", "can't recommend it enough"
    joined = True
    for place, word in enumerate(after):
        if word in ("or", "nor") or (word == "and" and not joined and place == 1):
            joined = True
        elif not joined or not is_word(word) or word in ("but", "and"):
            return
        elif word not in LINKING:
            yield place
            joined = False


def negated(tokens: Tokens) -> Array:
    """Whether each token is under a negation, as "clean" is in "wasn't very clean"."""
    lower = [form.lower() for form in tokens.forms]
    flags = np.zeros(len(tokens.form), dtype=bool)
    for at in np.flatnonzero(tokens.where(is_negator)).tolist():
        stop = min(at + 1 + NEGATION_REACH, tokens.bounds[tokens.text[at] + 1])
        after = [lower[form] for form in tokens.form[at + 1 : stop]]
        for place in _scope(lower[tokens.form[max(at - 1, 0)]], lower[tokens.form[at]], after):
            flags[at + 1 + place] = True
    return flags


@lru_cache(maxsize=50_000)
def _is_misspelled(word: str) -> bool:
    """Return whether a word is unknown, and a doubled, undoubled or swapped letter from known."""
    import simplemma

    known = partial(simplemma.is_known, lang=ENGLISH, low_memory=True)
    if len(word) < SHORTEST_MISSPELLING or known(word):
        return False
    for at, (letter, following) in enumerate(pairwise(word)):
        mended = (letter,) if letter == following else (following + letter, letter * 2 + following)
        if any(known(word[:at] + pair + word[at + 2 :]) for pair in mended):
            return True
    return False


def _keyword(entry: Entry, form: str, is_negated: bool, after_too: bool) -> tuple[str, ...] | None:
    """Return a token's word, kind and form, or None if it is no keyword."""
    lemma = entry.lemma
    if entry.kind == OTHER or lemma in EMPTY or len(lemma) < 2 or not lemma.isalpha():
        return None
    if entry.kind == OPINION and _is_misspelled(form.lower()):  # a noun may be a name
        return None
    lead = "too " if after_too and entry.kind == OPINION else ""
    if is_negated:
        lead = "no " if entry.kind == ASPECT else "not "
    return lead + lemma, entry.kind, lead + form.lower().removesuffix("'s")


def find_keywords(tagger: Language, tokens: Tokens, wanted: Array) -> tuple[Array, pd.DataFrame]:
    """Return each `wanted` token's row in a table of `word`, `kind` and `form`, or -1, and it."""
    word, entries = look_up(tagger, tokens, wanted)
    form, is_negated = tokens.form[wanted].astype(np.int64), negated(tokens)[wanted]
    after_too = (before(tokens.among({"too"})) & ~tokens.opens_text)[wanted]
    code = form * 4 + is_negated * 2 + after_too
    _, firsts, use = np.unique(code, return_index=True, return_inverse=True)
    rows: dict[tuple[str, ...], int] = {}
    keys = (
        _keyword(entries[word[at]], tokens.forms[form[at]], is_negated[at], after_too[at])
        for at in firsts
    )
    numbers = [-1 if key is None else rows.setdefault(key, len(rows)) for key in keys]
    table = pd.DataFrame(list(rows), columns=["word", "kind", "form"], dtype="str")
    return np.array(numbers, dtype=np.int32)[use], table


def _worth_tagging(tokens: Tokens, token: Array) -> Mask:
    spelling = pd.factorize(np.array(tokens.folded, dtype=object))[0][tokens.form[token]]
    common = np.bincount(spelling)[spelling] * RAREST >= len(token)
    return np.asarray(common & ~tokens.among(EMPTY)[token])


def _sides(logits: Array) -> Array:
    return np.where(logits.max(1) > 0, np.where(logits.argmax(1), PRAISE, COMPLAINT), NEITHER)


def _own_tones(uses: pd.DataFrame, tone: ToneReader) -> Array:
    """Return the side that each keyword takes by itself, as "rude" does and "arrived" does not."""
    opinion = (uses.kind == OPINION).to_numpy()
    number, forms = pd.factorize(uses.form[opinion])
    found = np.full(len(uses), NEITHER, dtype=object)
    if len(forms):
        tokens = tokenize([f"It was {form}." for form in forms])
        found[opinion] = _sides(tone(tokens, tokens.text))[number]
    return found


def _with_phrases(uses: pd.DataFrame, tokens: Tokens, tone: ToneReader) -> pd.DataFrame:
    """Return the keywords, by token, with a noun joined to an opinion word that needs one.

    "Long" says nothing by itself, and so becomes "long wait". "Rude" stays as it is.
    """
    noun, after_no = uses.reindex(uses.index + 1).set_axis(uses.index), before(tokens.among({"no"}))
    lacking = after_no[uses.index] & uses.word.str.startswith("not ")  # "no hot water"
    joins = (uses.kind == OPINION) & (noun.kind == ASPECT) & (lacking | (uses.tone == NEITHER))
    joins &= (np.diff(tokens.sentence, append=-1) == 0)[uses.index]
    uses = uses.copy()
    for column in ("word", "form"):
        first = uses[column].mask(lacking & joins, "no" + uses[column].str[3:])
        uses[column] = first.mask(joins, first + " " + noun[column])
    uses.loc[joins, "tone"] = _own_tones(uses[joins], tone)
    return uses


def tag_keywords(
    tagger: Language,
    words: Words,
    texts: Sequence[str],
    languages: Array,
    tone: ToneReader,
) -> Words:
    """Return a model's attended words with their keywords and clauses, by each text's language."""
    tokens = tokenize(texts)
    token, clause = tokens.at(words.row, words.start), clauses(tokens)
    usable = ~boilerplate(tokens)[token] & ~in_details(texts, words.row, words.start)
    english = np.flatnonzero(
        usable & (languages == ENGLISH)[words.row] & _worth_tagging(tokens, token)
    )
    entry, table = find_keywords(tagger, tokens, token[english])
    english, entry = english[entry >= 0], entry[entry >= 0]
    logits = tone(tokens, clause)[clause[token[english]]] if len(english) else np.zeros((0, 2))
    uses = table.assign(tone=_own_tones(table, tone)).iloc[entry].assign(side=_sides(logits))
    found = [_with_phrases(uses.set_axis(token[english]), tokens, tone).set_axis(english)]
    for code in sorted(set(languages) - {ENGLISH}):
        own = np.flatnonzero((languages == code)[tokens.text])
        names, forms = np.full((2, len(tokens.form)), "", dtype=object)
        names[own], forms[own] = foreign_keywords(code, tokens, own)
        at = np.flatnonzero(usable & (names[token] != ""))
        columns = {"word": names[token[at]], "kind": EITHER, "form": forms[token[at]]}
        found.append(pd.DataFrame(columns, index=at).assign(side=UNKNOWN, tone=UNKNOWN))
    uses, keyword = pd.concat(found)[VOCABULARY].astype("str"), np.full(len(token), -1, np.int32)
    keyword[uses.index] = uses.groupby(VOCABULARY, sort=False).ngroup()
    return replace(
        words,
        keyword=keyword,
        vocabulary=uses.drop_duplicates(ignore_index=True),
        opens=np.diff(clause[token], prepend=-1) != 0,
    )
