"""The role of each column, guessed from its content first and its name second."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean

import pandas as pd

from dmsc_core.errors import InputError
from dmsc_core.intake import names
from dmsc_core.intake.cells import as_text, quoted
from dmsc_core.intake.ids import identifies_reviews
from dmsc_core.intake.options import GUESS, ReadOptions
from dmsc_core.intake.profile import Doubt, Profile, profiles_of
from dmsc_core.intake.rating_columns import RatingColumns
from dmsc_core.intake.text_columns import choose_text, text_doubts
from dmsc_core.schema import Columns

_ID_WORDS = names.ID | names.folded_words(
    "review reviews response respondent comment record ticket"
)
_NOT_DATE = names.REPLY - {"response"} | names.folded_words(
    "replied answer birth version scraped crawled"
)
_NOT_A_GROUP = names.folded_words("count total average avg reviews ratings")
_MAX_SEGMENTS = 2_000


@dataclass(frozen=True)
class Guess:
    """The role of each column, and the guesses among them that were close."""

    columns: Columns
    doubts: tuple[Doubt, ...]


def guess_roles(frame: pd.DataFrame, options: ReadOptions = GUESS) -> Guess:
    """Fill in the roles that `options` leaves open, and say which guesses were close."""
    chosen = _chosen_names(frame, options)
    profiles = profiles_of(frame)
    free = [profile for profile in profiles if profile.name not in chosen]

    def claim(*claimed: str | None) -> None:
        free[:] = [profile for profile in free if profile.name not in claimed]

    text = options.text or choose_text(free)
    if not text:
        raise InputError(
            f"No column holds review text; the columns are {quoted(list(frame))}. "
            "Name one with --text, or check --delimiter and --header-row."
        )
    claim(*text)
    date = _date(free) if options.date is None else options.date or None
    identity = _id(free, as_text(frame[text[-1]])) if options.id is None else options.id or None
    claim(date, identity)

    rated = RatingColumns(profiles, [*free], text, [*options.scales])
    overall, aspects = options.overall, options.aspects
    if overall is None:
        overall = _overall(rated, beside_chosen=bool(aspects))
    if aspects is None:
        aspects = tuple(p.name for p in rated.aspects(overall))
    recommend = _name(rated.recommend) if options.recommend is None else options.recommend
    nps = _name(rated.nps) if options.nps is None else options.nps

    segments = options.segments
    if segments is None:
        claim(overall, nps, *(p.name for p in rated.numeric if p.name != recommend))
        segments = tuple(profile.name for profile in free if _is_segment(profile))

    doubts = [] if options.text else [*text_doubts(free, text)]
    if options.overall is None or options.aspects is None:
        doubts += [d for d in rated.doubts(overall, aspects) if getattr(options, d.role) is None]
    if options.date is None and date is None:
        doubts += _date_doubts(free)
    roles = (overall or None, tuple(aspects), date, identity, tuple(segments))
    return Guess(Columns(tuple(text), *roles, recommend or None, nps or None), tuple(doubts))


def guess_columns(frame: pd.DataFrame, options: ReadOptions = GUESS) -> Columns:
    return guess_roles(frame, options).columns


def _name(profile: Profile | None) -> str | None:
    return profile.name if profile else None


def _chosen_names(frame: pd.DataFrame, options: ReadOptions) -> set[str]:
    roles: dict[str, Sequence[str | None] | None] = {
        "--text": options.text,
        "--overall": [options.overall],
        "--aspect": options.aspects,
        "--date": [options.date],
        "--id": [options.id],
        "--segment": options.segments,
    }
    shared: dict[str, Sequence[str | None] | None] = {
        "--scale": list(options.scales),
        "--recommend": [options.recommend],
        "--nps": [options.nps],
    }
    for flag, chosen in (roles | shared).items():
        for name in filter(None, chosen or ()):
            if name not in frame:
                raise InputError(
                    f"There is no column '{name}'. Give {flag} one of {quoted(list(frame))}."
                )
    return {name for chosen in roles.values() for name in chosen or () if name}


def _overall(rated: RatingColumns, *, beside_chosen: bool) -> str | None:
    """Return the overall rating. Beside chosen aspects, it must be named like one."""
    found = (p for p in rated.candidates if not beside_chosen or rated.is_named_overall(p))
    return _name(next(found, None))


def _date(profiles: list[Profile]) -> str | None:
    def merit(p: Profile) -> tuple[bool, ...]:
        filled, varies = fmean(map(bool, p.aligned)) > 0.5, len({c[:10] for c in p.sample}) > 1
        return filled, varies, not p.words & names.OTHER_DATE, bool(p.words & names.DATE)

    dated = [p for p in profiles if p.holds_dates and not p.words & _NOT_DATE]
    return _name(max(dated, key=merit, default=None))


def _date_doubts(profiles: list[Profile]) -> Iterator[Doubt]:
    for profile in profiles:
        named = "date" in profile.words and profile.words <= names.DATE | names.GENERIC
        if profile.sample and (named or profile.holds_ages) and not profile.words & _NOT_DATE:
            yield Doubt(
                "date",
                f"'{profile.name}' holds such as '{profile.sample[0][:40]}', which gives no date, "
                "so there are no trends. Export the reviews with dates like 2024-03-31.",
            )


def _id(profiles: list[Profile], texts: pd.Series) -> str | None:
    named = [p for p in profiles if p.words & names.ID and p.words <= _ID_WORDS | {"label"}]
    named += [p for p in profiles if p.name.lower() == "reviewid" and p not in named]
    named.sort(key=lambda p: (p.name != "review_id", "review" not in p.name.lower()))
    return next((p.name for p in named if identifies_reviews(p.column, texts)), None)


def _is_segment(profile: Profile) -> bool:
    words = profile.words
    named = bool(words & names.SEGMENT)
    if names.is_personal(profile.label):
        return False
    if not named and not profile.is_question and words & (names.PERSON | names.REPLY):
        return False
    if words & names.TITLE and profile.holds_opinions:
        return False
    if not profile.holds_words and (words & _NOT_A_GROUP or (words & names.QUANTITY and not named)):
        return False
    if profile.length > 80 or profile.holds_links or profile.holds_dates or profile.holds_ages:
        return False
    if ((profile.ratings % 1).any() and "version" not in words) or profile.share(_is_share):
        return False
    rows = len(profile.column)
    if named:
        most = max(rows * 2 // 3, min(rows - 1, 5))
    else:
        most = rows // 2 if words & names.ID else min(rows // 2, 100)
    if not 2 <= profile.count_distinct() <= min(most, _MAX_SEGMENTS):
        return False
    # A shop's address or a product's long number is nobody's personal detail.
    of_a_product = words & (names.PRODUCT | {"version", "sku", "item", "location"})
    return bool(of_a_product) or not profile.holds_personal_details


def _is_share(cell: str) -> bool:
    return cell.endswith("%") and cell[0].isdigit()
