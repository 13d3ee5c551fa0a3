"""Which columns hold what the customer wrote."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from statistics import fmean

from dmsc_core.intake import names
from dmsc_core.intake.cells import quoted
from dmsc_core.intake.profile import Doubt, Profile

_NOT_TEXT = names.REPLY | names.LINK | names.ID | names.NAME
_NOT_TEXT |= names.folded_words("address translated translation language tags bio")
_OF_THE_PRODUCT = names.SEGMENT | names.folded_words("job movie book item listing")
_OF_THE_REVIEW = names.BODY - {"description"}
_PLAIN_BODY = names.BODY | names.GENERIC | {"full", "2", "label"}
_FURTHER = names.OVERALL | names.folded_words(
    "additional other further extra improve improvement improvements suggestion suggestions why"
)
_COPIES = names.folded_words("english clean cleaned processed lemmatized html")
_ROLES = names.folded_words("owner seller manager management developer merchant")
_OPEN_QUESTION = re.compile(
    names.fold(
        r"\b(comments?\b|suggestion|remarks|anything else|own words|tell us (more|why)|explain"
        r"|(any|other|more|further|additional) feedback|comentario|sugerencia|sugest|commentaire"
        r"|remarque|kommentar|anmerkung|commenti|suggeriment|opmerking|uwagi|komentarz|komentář"
        r"|připomínk|комментари|пожелани|yorum|öneri)"
    )
)
_CLOSED_QUESTION = re.compile(
    r"\b(of the following|of these|select|choose|tick|that apply)\b", re.I
)
_MOST_OPTIONS = 20
_REPLY = re.compile(
    names.fold(
        r"^(dear|estimad[oa]|cher|chère|sehr geehrte|gentile|prezad[oa]|geachte|szanown|vážen"
        r"|уважаем|sayın)|(thanks?|thank you)[\w ,]{0,25} for (your|taking|sharing|leaving"
        r"|choosing|staying|letting|bringing|reaching|the [\w -]{0,12}(review|feedback|rating))"
        r"|we('re| are)( \w+)? (sorry|glad|thrilled|delighted) (to hear|to read|that you|you)"
        r"|(sorry|glad) (to hear|you)|we( \w+)? apologi[sz]e|we appreciate your|welcom\w+ you"
        r"|(contact|e-?mail|reach out to) (us|our)|see(ing)? you again|your (feedback|kind words)"
        r"|gracias por (su|tu|compartir)|merci( \w+)? (pour|de) (votre|ton)|dank(e)? für (ihr|dein)"
        r"|grazie( \w+)? per (la sua|la tua|il suo|il tuo|aver)|obrigad[oa] pel[oa] s(eu|ua)"
        r"|bedankt voor (je|uw)|dziękujemy za|děkujeme za|спасибо за (ваш|отзыв)|yorumunuz için"
        r"|^(hi|hello|hey)\b(?=.*\byour?\b)(?=.*\b(our team|let us|we('re|'ll| are| will))\b)"
    )
)


def choose_text(profiles: Sequence[Profile]) -> tuple[str, ...]:
    """Return the text columns, in the order title, body, pros, cons and other open answers."""
    worded = [p for p in profiles if p.holds_words]
    own = _without_overlaps([p for p in worded if _is_written_by_customer(p)])
    if any(p.is_prose or _asks_for_comments(p) for p in own if not _is_choice(p)):
        own = [p for p in own if not _is_choice(p)]
    titles = [p for p in own if p.words & names.TITLE and not (p.is_question and p.is_prose)]
    rest = [p for p in own if p not in titles and not (p.is_worded and _has_free_text(own))]
    sides = [p for p in rest if p.words & (names.PROS | names.CONS) and _is_answer(p, rest)]
    rest = [p for p in rest if p not in sides]
    bodies = _body_columns(rest, has_sides=len(sides) > 1)
    if not (bodies or sides):
        bodies = (
            []
            if any(not _names_the_subject(p, worded) for p in titles)
            else _most_text(_fallback_columns(profiles, rest))
        )
    if bodies or sides:
        titles += [p for p in rest if not p.label and p not in bodies and _may_be_title(p)]
        titles = [p for p in titles if not _names_the_subject(p, worded)]
    sides.sort(key=lambda p: bool(p.words & names.CONS))
    asked = [p for p in bodies if p.is_question]
    if asked:  # a survey's answers keep its order
        sides = [p for p in own if p in sides or p in asked]
    parts = (*titles[:1], *(p for p in bodies if p not in asked), *sides)
    return tuple(p.name for p in parts)


def text_doubts(profiles: Sequence[Profile], text: Sequence[str]) -> Iterator[Doubt]:
    long = (p for p in profiles if p.is_prose and p.length > 40 and not _is_choice(p))
    if unread := [p.name for p in long if p.name not in text]:
        yield Doubt(
            "text",
            f"The review is {quoted(text)}; the text in {quoted(unread)} was left out. "
            "To choose the columns, use --text for each.",
        )


def holds_replies(profile: Profile) -> bool:
    """Return whether most of a column's cells read like a firm's reply."""
    return profile.share(lambda cell: _REPLY.search(names.fold(cell))) > 0.5


def _is_written_by_customer(profile: Profile) -> bool:
    """Return whether a column is the customer's words, not a reply or a description."""
    if holds_replies(profile):
        return False
    if profile.is_question:
        return True
    words = profile.words - _ROLES if "review" in profile.words else profile.words
    of_review = words & (_OF_THE_REVIEW | names.PROS | names.CONS)
    about_product = words & _OF_THE_PRODUCT and not of_review
    about_person = words & names.PERSON and not (of_review or profile.holds_opinions)
    return not (words & _NOT_TEXT or about_product or about_person)


def _asks_for_comments(profile: Profile) -> bool:
    """Return whether a survey's question invites free text, however short the answers are."""
    asks = profile.is_question and _OPEN_QUESTION.search(names.fold(profile.label))
    return bool(asks) and not profile.is_worded and not _CLOSED_QUESTION.search(profile.label)


def _is_choice(profile: Profile) -> bool:
    """Return whether a survey's answers were picked from a list, even if they read as prose."""
    if not profile.is_question or _asks_for_comments(profile):
        return False
    # People do not write the same words twice, and a list's options end in no full stop.
    picks = [pick.strip() for cell in profile.sample for pick in cell.split(";") if pick.strip()]
    counts = Counter(picks)
    repeated = sum(
        n for pick, n in counts.items() if n > 1 and " " in pick and pick[-1] not in ".!"
    )
    enough = 0.3 if _CLOSED_QUESTION.search(profile.label) else 0.8
    return sum(n > 1 for n in counts.values()) <= _MOST_OPTIONS and repeated > enough * len(picks)


def _has_free_text(profiles: Sequence[Profile]) -> bool:
    return any(p.is_prose or (p.words & names.BODY and not p.is_worded) for p in profiles)


def _is_answer(side: Profile, rest: Sequence[Profile]) -> bool:
    """Return whether pros or cons are free text, unlike `Would you like a call?`."""
    if side.is_question:
        return side.is_prose or side.holds_phrases
    named = side.words <= names.PROS | names.CONS | _PLAIN_BODY
    return side.is_prose or side.holds_phrases or (named and len(rest) > 1)


def _body_columns(rest: Sequence[Profile], *, has_sides: bool) -> list[Profile]:
    """Return the main text, and any that answer other questions or fill its blank rows."""
    named = [p for p in rest if p.words & names.BODY and (p.is_prose or p.words <= _PLAIN_BODY)]
    prose = [
        p
        for p in rest
        if p.is_prose or _asks_for_comments(p) or (p.is_question and p.holds_opinions)
    ]
    # What repeats far more than its rivals describes the product.
    varied = max((p.variety for p in named + prose if not p.is_question), default=0)
    named = [p for p in named if p.variety > varied / 2 or p.holds_opinions and p.variety > 0.3]
    named = [p for p in named if not any(_is_copy(p, other) for other in named)]
    main = _most_text(named or [p for p in prose if not has_sides or p.holds_opinions])

    def adds(other: Profile) -> bool:
        if other.is_question or other.words & _FURTHER:
            return True
        if other.words & (names.ASPECT | {"product"}) and other.words & _OF_THE_REVIEW:
            return True
        if not (other.label and main):
            return False
        return (not named and other.holds_opinions) or _fills_blanks_of(other, main[0])

    return [p for p in rest if p in main or (p in prose and adds(p))]


def _is_copy(profile: Profile, original: Profile) -> bool:
    """Return whether a column is a copy of another, as `text_en` is of `text`."""
    extra = profile.words - original.words
    marked = original.words < profile.words and all(len(w) == 2 or w in _COPIES for w in extra)
    return marked and bool(original.sample) and not _fills_blanks_of(profile, original)


def _most_text(profiles: Sequence[Profile]) -> list[Profile]:
    def score(p: Profile) -> float:
        filled = fmean(map(bool, p.aligned)) + 0.1
        return p.length * filled * (0.2 + p.variety) * (1 + 2 * p.holds_opinions)

    return [max(profiles, key=score)] if profiles else []


def _fills_blanks_of(one: Profile, other: Profile) -> bool:
    """Return whether one column fills the other's blank rows, as `text.de` and `text.en` do."""
    rows = list(zip(one.aligned, other.aligned, strict=True))
    alone, both = sum(bool(a and not b) for a, b in rows), sum(bool(a and b) for a, b in rows)
    return bool(one.words & other.words) and alone > 4 * both


def _without_overlaps(own: list[Profile]) -> list[Profile]:
    """Return the columns without any that only joins others, or that another contains."""
    for whole in sorted((p for p in own if p.is_prose), key=lambda p: -p.length)[:5]:
        parts = [p for p in own if p is not whole and whole in own and _contains(whole, p)]
        joined = len(parts) > 1 and sum(map(_size, parts)) > 0.6 * _size(whole)
        dropped = [whole] if joined else [p for p in parts if p.holds_phrases or p.is_prose]
        own = [p for p in own if p not in dropped]
    return own


def _size(profile: Profile) -> int:
    return sum(map(len, profile.aligned))


def _contains(whole: Profile, part: Profile) -> bool:
    rows = zip(whole.aligned, part.aligned, strict=True)
    found = [piece.rstrip(".…").lower() in text.lower() for text, piece in rows if piece]
    return _size(whole) > _size(part) and bool(found) and fmean(found) > 0.9


def _fallback_columns(profiles: Sequence[Profile], own: list[Profile]) -> list[Profile]:
    """Return columns that may be reviews despite a misleading name, or short or odd cells."""
    return (
        [p for p in profiles if p.is_prose]
        or [p for p in profiles if p.words and p.words <= names.BODY and not p.ratings.size]
        or [p for p in own if p.holds_opinions]
        or [p for p in own if p.share(lambda cell: " " in cell) > 0.2 or len(own) == 1]
        or [p for p in profiles if p.holds_words and p.words & (names.REPLY | names.BODY)]
    )


def _may_be_title(profile: Profile) -> bool:
    return profile.length < 100 and profile.holds_phrases and not profile.is_question


def _names_the_subject(title: Profile, worded: Sequence[Profile]) -> bool:
    """Return whether a title is the name of what is reviewed, or of the reviewer."""
    labels = [p for p in worded if p.words & (names.NAME | names.SEGMENT) and p is not title]
    known = names.words(" ".join(cell for p in labels for cell in p.sample))

    def repeats(cell: str) -> bool:
        words = names.words(cell)
        return len(words & known) > 0.75 * len(words)

    if title.share(repeats) > 0.6:
        return True
    if title.is_worded or "review" in title.words or len(title.sample) <= 2:
        return False
    repeated = title.variety <= 0.5
    if title.share(_is_proper_name) > 0.6:
        return repeated or title.length > 40 or not title.holds_opinions
    return repeated and not title.holds_phrases


def _is_proper_name(cell: str) -> bool:
    capitals = [not word.islower() for word in cell.split()]
    return len(capitals) > 1 and fmean(capitals) > 0.65 and not cell.isupper()
