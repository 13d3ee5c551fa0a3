"""The role of each column, guessed from its name and its content."""

from __future__ import annotations

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from dmsc_core.errors import InputError
from dmsc_core.intake import names
from dmsc_core.intake.cells import quoted
from dmsc_core.intake.options import GUESS, ReadOptions
from dmsc_core.intake.profile import Profile
from dmsc_core.schema import Columns

_NOT_TEXT = names.REPLY | names.LINK | names.ID | {"name", "address", "translated", "language"}
_OF_THE_PRODUCT = names.SEGMENT | {"job", "movie", "book", "item", "listing", "place"}
_OF_THE_REVIEW = names.BODY - {"description"}
_ID_WORDS = names.ID | {"review", "reviews", "response", "respondent", "comment", "record"}
_NOT_DATE = names.REPLY | {"replied", "birth", "version"}
_MAX_SEGMENTS = 2_000


def guess_columns(frame: pd.DataFrame, options: ReadOptions = GUESS) -> Columns:
    """Fill in the roles that `options` leaves open. A guessed column has no other role."""
    chosen = _chosen_names(frame, options)
    free = [profile for profile in _profiles(frame) if profile.name not in chosen]

    def claim(*claimed: str | None) -> None:
        free[:] = [profile for profile in free if profile.name not in claimed]

    text = options.text or _text(free)
    if not text:
        raise InputError(
            f"No column holds review text; the columns are {quoted(list(frame))}. "
            "Name one with --text, or check --delimiter and --header-row."
        )
    claim(*text)
    date = _date(free) if options.date is None else options.date or None
    identity = _id(free) if options.id is None else options.id or None
    claim(date, identity)
    rated = [profile for profile in free if _is_rating(profile, options)]
    is_only_rating = len(rated) == 1 and not (options.overall or options.aspects)
    likely_overall = _overall(rated, is_only_rating)
    overall = likely_overall if options.overall is None else options.overall or None
    aspects = options.aspects
    if aspects is None:
        aspects = tuple(profile.name for profile in rated if profile.name != likely_overall)
    claim(*(profile.name for profile in rated))
    segments = options.segments
    if segments is None:
        segments = tuple(profile.name for profile in free if _is_segment(profile))
    return Columns(tuple(text), overall, tuple(aspects), date, identity, tuple(segments))


def guess_text(frame: pd.DataFrame) -> tuple[str, ...]:
    return _text(_profiles(frame))


def unread_prose(frame: pd.DataFrame, columns: Columns) -> list[str]:
    """The columns of running text that are not part of the review."""
    used = {*columns.text, *columns.segments}
    return [p.name for p in _profiles(frame) if p.name not in used and p.is_prose and p.length > 50]


def _profiles(frame: pd.DataFrame) -> list[Profile]:
    return [Profile(frame[name]) for name in frame if not names.is_exported(name, frame.columns)]


def _chosen_names(frame: pd.DataFrame, options: ReadOptions) -> set[str]:
    roles: dict[str, Sequence[str | None] | None] = {
        "--text": options.text,
        "--overall": [options.overall],
        "--aspect": options.aspects,
        "--date": [options.date],
        "--id": [options.id],
        "--segment": options.segments,
    }
    for flag, chosen in (roles | {"--scale": list(options.scales)}).items():
        for name in filter(None, chosen or ()):
            if name not in frame:
                raise InputError(
                    f"There is no column '{name}'. Give {flag} one of {quoted(list(frame))}."
                )
    return {name for chosen in roles.values() for name in chosen or () if name}


def _text(profiles: list[Profile]) -> tuple[str, ...]:
    """Title, body, pros, cons: in that order, whatever the file's."""
    worded = [p for p in profiles if p.holds_words]
    own = [p for p in worded if not _is_someone_elses(p)]
    titles = [p for p in own if p.words & names.TITLE]
    rest = [p for p in own if p not in titles]
    pros = [p for p in rest if p.words & names.PROS and not p.words & names.CONS]
    cons = [p for p in rest if p.words & names.CONS]
    rest = [p for p in rest if p not in pros + cons]
    bodies = [p for p in rest if p.words & names.BODY and _may_be_body(p)]
    if not bodies and not (pros and cons):
        # A survey's "Response" is the review when nothing else is.
        bodies = [p for p in rest if p.is_prose] or ([] if titles else _last_resort(profiles, rest))
        if bodies:
            pros = cons = []
    body = [max(bodies, key=lambda p: p.length * (0.2 + p.variety))] if bodies else []
    titles = [p for p in titles if not (body and _is_label(p, worded))]
    return tuple(p.name for p in (*titles[:1], *body, *pros, *cons))


def _is_someone_elses(profile: Profile) -> bool:
    words = profile.words
    if len(words) > 5:  # a survey's question
        return False
    about_product = words & _OF_THE_PRODUCT and not words & _OF_THE_REVIEW
    about_person = words & names.PERSON and not words & (names.BODY | names.TITLE)
    return bool(words & _NOT_TEXT or about_product or about_person)


def _may_be_body(profile: Profile) -> bool:
    """Not `review_type` or `review_source`."""
    return profile.is_prose or profile.words <= names.BODY | names.GENERIC | {"full", "2"}


def _last_resort(profiles: list[Profile], own: list[Profile]) -> list[Profile]:
    """Reviews under a name that misleads, too short to look like prose, or without letters."""
    return (
        [p for p in profiles if p.is_prose]
        or [p for p in profiles if p.words and p.words <= names.BODY and not p.ratings.size]
        or [p for p in own if p.share(lambda cell: " " in cell) > 0.2 or len(own) == 1]
        or [p for p in profiles if p.holds_words and p.words & names.REPLY]
    )


def _is_label(title: Profile, worded: list[Profile]) -> bool:
    """Whether a title only repeats the name of what is reviewed."""
    labels = [p for p in worded if "name" in p.words or p.words & names.SEGMENT]
    known = names.words(" ".join(cell for p in labels if p is not title for cell in p.sample))

    def repeats(cell: str) -> bool:
        words = names.words(cell)
        return len(words & known) > 0.75 * len(words)

    return title.share(repeats) > 0.6


def _date(profiles: list[Profile]) -> str | None:
    def merit(profile: Profile) -> tuple[bool, bool]:
        return not profile.words & names.OTHER_DATE, bool(profile.words & names.DATE)

    dated = [p for p in profiles if p.holds_dates and not p.words & _NOT_DATE]
    return max(dated, key=merit).name if dated else None


def _id(profiles: list[Profile]) -> str | None:
    named = [p for p in profiles if p.words & names.ID and p.words <= _ID_WORDS]
    named += [p for p in profiles if p.name.lower() == "reviewid" and p not in named]
    named.sort(key=lambda p: (p.name != "review_id", "review" not in p.name.lower()))
    return next((p.name for p in named if p.identifies_rows()), None)


def _is_rating(profile: Profile, options: ReadOptions) -> bool:
    if profile.name in options.scales:
        return True
    words, values = profile.words, profile.ratings
    is_question = len(words) > 5
    if not values.size or (words & names.NOT_RATING and not is_question):
        return False
    if "stars" in words and words & {"hotel", "business"}:  # the hotel's class
        return False
    given = values[values > 0]
    if words & names.RATING or words & {"overall", "satisfaction"}:
        return bool((values <= 100).mean() >= 0.8)
    if not given.size or (profile.counts_rows and not words & names.ASPECT):
        return False
    on_steps = (given * 2 % 1 == 0).mean() >= 0.9 and values.min() >= -1
    if words & names.ASPECT:
        return bool(on_steps and np.quantile(given, 0.95, method="lower") <= 10)
    if not words:
        in_tens = (given % 10 == 0).all() and given.max() <= 100
        return bool(given.max() > 1 and (given.max() <= 10 or in_tens))
    return bool(on_steps and 2 < given.max() <= 10 and given.size > 0.6 * values.size)


def _overall(rated: list[Profile], is_only_rating: bool) -> str | None:
    general = [p for p in rated if not (p.words & names.ASPECT and "overall" not in p.words)]
    plain = [p for p in general if _is_plain_rating(p.name)]
    for candidates in (
        [p for p in plain if p.words & names.OVERALL],
        plain,
        [p for p in general if "overall" in p.words],
        general if is_only_rating else [],
    ):
        if candidates:
            return candidates[0].name
    return None


def _is_plain_rating(name: str) -> bool:
    """Such as `review_score` or `Rating (1-5)`, but not `score_5`."""
    words = names.words(re.sub(r"\d+ ?(-|–|to) ?\d+|(/|of)[ _]?\d+", " ", name))
    return bool(words) and words <= names.RATING | names.OVERALL | names.GENERIC


def _is_segment(profile: Profile) -> bool:
    named = bool(profile.words & names.SEGMENT)
    if not named and profile.words & (names.PERSON | names.REPLY | names.TITLE):
        return False
    if not named and profile.words & names.QUANTITY and not profile.holds_words:
        return False
    if profile.length > 80 or profile.holds_links or profile.holds_dates:
        return False
    if (profile.ratings % 1).any() and "version" not in profile.words:
        return False
    rows = len(profile.column)
    if named:
        most = max(rows * 2 // 3, min(rows - 1, 5))
    else:
        most = rows // 2 if profile.words & names.ID else min(rows // 2, 100)
    return 2 <= profile.count_distinct() <= min(most, _MAX_SEGMENTS)
