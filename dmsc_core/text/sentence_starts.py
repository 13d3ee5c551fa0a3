"""Where sentences start, by one rule for all languages, since a file may mix them."""

from __future__ import annotations

import unicodedata
from typing import TYPE_CHECKING

import numpy as np

from dmsc_core.schema import Mask
from dmsc_core.text.spelling import FUNCTION_WORDS, is_word, word_set

if TYPE_CHECKING:
    from dmsc_core.text.tokens import Tokens

# Abbreviations that lead into a name or a number, and those that may also end a sentence.
_LEADING = word_set(
    """mr mrs dr prof vs approx incl sr sra srta dra avda av ej aprox mme mlle env cf hr bzw ca
    ggf inkl evtl vgl nr sog zzgl bspw sig dott ing dhr mevr bijv bv ong np ul tzw tzn ww např tzv
    tj cca mj ул им напр проф тов örn doç sn"""
)
_TRAILING = word_set(
    """etc min mins max hrs ft sq ltd inc tel dept apt appt esp hab ud uds pág núm ex usw std str
    ecc es enz itd itp godz zł tys atd apod hod kč руб коп тыс мин др пр см кв стр гг vb vs dk
    cad sok"""
)
_BEFORE_ORDINAL = word_set("am im vom zum zur beim dem den der das ab bis seit")
_DOMAINS = word_set("com net org co uk de fr nl pl cz ru")


def before(marks: Mask, steps: int = 1) -> Mask:
    """Whether the token so many steps before each is marked."""
    return np.concatenate([np.zeros(steps, bool), marks])[: len(marks)]


def after(marks: Mask, steps: int = 1) -> Mask:
    return before(marks[::-1], steps)[::-1]


def _is_stop(form: str) -> bool:
    return form != "" and form.strip(".!?…。！？؟") == ""


def _inner_dots(tokens: Tokens, capital: Mask) -> Mask:
    """Return the full stops of abbreviations, ordinals, list numbers and web addresses."""
    dot = tokens.where(".".__eq__) & tokens.joined & (tokens.end - tokens.start == 1)
    letter = tokens.where(lambda form: len(form) == 1 and form.isalpha() and form != "I")
    number = tokens.where(lambda form: len(form) <= 2 and form.isdigit())
    heads_list = tokens.opens_text | before(tokens.where(lambda form: form in (".", ":")))
    ordinal = number & (heads_list | before(tokens.among(_BEFORE_ORDINAL)))
    runs_on = before(letter | tokens.among(_TRAILING)) & (~after(capital) | after(letter))
    counts = before(number) & after(tokens.where(str.islower))
    address = after(tokens.among(_DOMAINS) & tokens.joined & ~capital)
    return dot & (before(tokens.among(_LEADING) | ordinal) | runs_on | counts | address)


def _closers(tokens: Tokens) -> Mask:
    """Return what stays with the stop before it: emoji, and closing quotes and brackets."""
    always = tokens.where(lambda f: f != "" and unicodedata.category(f[0]) in ("So", "Pe"))
    quote = tokens.among(word_set("\" ' “ ” ‘ « » ‹ ›"))
    spaced = tokens.among(word_set("» ›")) & ~after(tokens.joined)  # French: « Non. » Puis
    return always | (quote & tokens.joined) | spaced


def sentence_starts(tokens: Tokens) -> Mask:
    """Whether each token is the first of a sentence."""
    capital, word = tokens.where(lambda form: form[:1].isupper()), tokens.where(is_word)
    stop = tokens.where(_is_stop) & ~_inner_dots(tokens, capital)
    closer = _closers(tokens) & ~tokens.opens_text
    ending = stop[np.maximum.accumulate(np.where(closer, 0, np.arange(len(stop))))]
    # "did the jobThe room" is two sentences, and "GoHenry" is a name.
    glued = (
        tokens.joined & capital & before(word) & (~before(capital) | tokens.among(FUNCTION_WORDS))
    )
    inverted = tokens.among(word_set("¿ ¡")) & before(word) & after(capital)
    return tokens.opens_text | (before(ending) & ~ending) | glued | inverted
