"""Clauses, found without a parser: the stretches of a sentence that each make one statement."""

from __future__ import annotations

import unicodedata

import numpy as np

from dmsc_core.schema import Array, Mask
from dmsc_core.text.sentence_starts import after, before
from dmsc_core.text.spelling import FUNCTION_WORDS, is_word, word_set
from dmsc_core.text.tokens import Tokens

FEWEST_WORDS = 3  # on each side of a cut between passages
LONGEST_PHRASE = 2  # words, as in "great view"
CONTRASTS = word_set(
    """; but although though however whereas except pero aunque cependant pourtant aber jedoch
    obwohl allerdings però tuttavia porém embora contudo maar hoewel echter jednak lecz chociaż
    avšak ačkoli но однако хотя зато fakat ancak ； ؛ 但是 不过 可是 하지만 그런데 لكن ولكن"""
)
# Another word in another language, or in another place: these need a comma or a subject too.
_WEAK_CONTRASTS = word_set("yet while mais ma mas ale ama а")
_COMMAS = word_set(", ， 、 ،")
_JOINERS = _COMMAS | word_set("and y et und e и ve - – —")
# A clause that opens with one of these is misread without the clause that follows it.
_CONDITIONS = word_set("if unless when whenever once si cuando quand wenn falls se quando если")
_BULLETS = word_set("• · ● ▪ ► → + - – *")
_SUBJECTS = word_set(
    """the i we it they he she there my our their le la les il je nous on c'est pas lo gli non o os
    não nie el los las der die das het"""
)
_REFERRING = word_set("it it's its they they're he she this that that's not pas non não nie")
_VERBS = word_set(
    """is are was were am has have had do does did will would can could isn't aren't wasn't weren't
    don't doesn't didn't won't can't couldn't it's es son era estaba está fue est sont était étaient
    ist sind war waren è sono erano é são estava foi zijn jest są był była było byl byla bylo jsou
    был была было были"""
)
_PLURAL_VERBS = word_set("are were aren't weren't have son sont étaient sind waren sono erano são")
_NO_CONTENT = (FUNCTION_WORDS | _VERBS | _SUBJECTS | _JOINERS) | word_set(
    "very really quite too not no always extremely rather pretty super bit little most more"
)


def _statements(tokens: Tokens, starts: Mask) -> Mask:
    """Return the commas and "and"s that stand between two statements, and not inside a list."""
    hyphen = tokens.among({"-", "–"}) & tokens.joined
    joiner = tokens.among(_JOINERS) & ~hyphen
    opens = starts | (joiner & ~before(joiner))
    stretch, first = np.cumsum(opens) - 1, np.flatnonzero(opens)
    leads = ~joiner & (opens | before(joiner))

    def count(marks: Mask) -> Array:
        return np.bincount(stretch[marks], minlength=len(first))

    is_verb = tokens.among(_VERBS)
    content = count(tokens.where(is_word) & ~tokens.among(_NO_CONTENT) & ~before(hyphen))
    verb, subject = count(is_verb) > 0, count(leads & tokens.among(_SUBJECTS)) > 0
    whole = (verb & (count(leads & is_verb) == 0)) | (subject & (content >= 2))
    # Whether a verb has come since the last sure start: "was clean, quiet and the bed was soft".
    verbs: Array = np.cumsum(verb) - verb
    stated = verbs > np.maximum.accumulate(np.where(starts[first], verbs, 0))
    comma = tokens.among(_COMMAS)[first]
    shared = (count(tokens.among(_PLURAL_VERBS)) > 0) & ~comma  # "bed size and view were good"
    phrases = ~stated & before(content >= 2) & (content >= 2) & ~shared  # "Great view, tiny room"
    cuts = np.zeros(len(opens), bool)
    cuts[first] = (stated & whole) | phrases
    return cuts


def _turns(tokens: Tokens, sentence: Mask) -> Mask:
    """Return where a sentence turns, at "but" or a semicolon."""
    comma, subject = tokens.among(_COMMAS | {";"}), tokens.among(_SUBJECTS)
    weak = tokens.among(_WEAK_CONTRASTS) & (before(comma) | after(subject))
    return (tokens.among(CONTRASTS) | weak) & ~sentence & after(tokens.where(is_word) & ~sentence)


def _numbered(tokens: Tokens, sentence: Mask, cuts: Mask) -> Array:
    """Return each token's clause number. A conjunction opens a clause, and a comma ends one."""
    late = cuts & ~sentence & tokens.among(_COMMAS | {";", "；", "؛"})
    return np.cumsum(sentence | (cuts & ~late) | before(late), dtype=np.int32) - 1


def clauses(tokens: Tokens) -> Array:
    """Return each token's clause, numbered through all the texts."""
    sentence = np.diff(tokens.sentence, prepend=-1) > 0
    turns = _turns(tokens, sentence)
    return _numbered(tokens, sentence, turns | _statements(tokens, sentence | turns))


def _own_turns(tokens: Tokens, sentence: Mask) -> Mask:
    """Return the turns to a new subject: "The battery is big but it dies fast" has none."""
    turns = _turns(tokens, sentence)
    stretch = np.cumsum(sentence | turns) - 1
    long = np.bincount(stretch, tokens.where(is_word) & ~turns) >= FEWEST_WORDS
    verb = np.bincount(stretch, tokens.among(_VERBS) & ~before(turns)) > 0
    own = (verb[stretch] | after(tokens.among(_SUBJECTS))) & ~after(tokens.among(_REFERRING))
    return np.asarray(turns & own & (long & before(long))[stretch])


def _list_items(tokens: Tokens) -> Mask:
    """Return where words go on after an emoji, and where a bullet or number opens a list item."""
    word, sentence = tokens.where(is_word), tokens.sentence
    emoji = tokens.where(lambda form: form > "\u2600" and unicodedata.category(form[0]) == "So")
    number = tokens.where(lambda form: len(form) == 1 and form.isdigit())
    numbered = number & after(tokens.among({")"}) & tokens.joined) & ~before(tokens.among({"("}))
    bullet = tokens.among(_BULLETS) & ~tokens.joined & after(tokens.where(str.isalpha))
    # A dash or a plus is a bullet only where it touches its word, or where several stand.
    bullet &= after(tokens.joined) | (np.bincount(sentence, bullet) > 1)[sentence]
    cuts = (before(emoji) & word) | bullet | (numbered & ~tokens.joined)
    opens = np.diff(sentence, prepend=-1) > 0
    stretch = np.cumsum(opens | cuts) - 1
    long = np.bincount(stretch, word) >= 2  # "I ❤ it" is one passage
    return np.asarray(cuts & (long & before(long))[stretch])


def _glued_fields(tokens: Tokens) -> Mask:
    """Where a site ran two fields together, as in "NothingGreat view". "GoPro" is too short."""
    word = tokens.where(lambda form: form.isascii() and form.isalpha())
    return np.asarray(tokens.joined & word & before(word & (tokens.end - tokens.start >= 5)))


def passages(tokens: Tokens) -> Array:
    """Return each token's passage: a part of a sentence that says one thing by itself."""
    starts = (
        (np.diff(tokens.sentence, prepend=-1) > 0) | _list_items(tokens) | _glued_fields(tokens)
    )
    turns = _own_turns(tokens, starts)
    statements = _statements(tokens, starts | _turns(tokens, starts))
    referring, joiner = tokens.among(_REFERRING), tokens.among(_JOINERS)
    leans_back = after(referring) | (after(joiner) & after(referring, 2))
    stretch = np.cumsum(starts | turns | statements) - 1
    conditional = np.bincount(stretch, tokens.among(_CONDITIONS)) > 0
    # Russian puts a comma before every dependent clause and seldom has a verb "to be", so the
    # rule for statements would cut it into scraps. Only its short phrases are parted.
    cyrillic = tokens.where(lambda form: "\u0400" <= form[:1] <= "\u04ff")
    long = np.bincount(stretch, cyrillic & ~joiner) > LONGEST_PHRASE
    own = statements & joiner & ~leans_back & ~(before(conditional | long) | long)[stretch]
    return _numbered(tokens, starts, turns | own)


def sentence_passages(tokens: Tokens) -> Array:
    """Return each token's passage as models of format version 1 read it: cut only at a turn."""
    sentence = np.diff(tokens.sentence, prepend=-1) > 0
    return _numbered(tokens, sentence, _own_turns(tokens, sentence))
