"""Ratings as people write them, and the scale of a column of them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from dmsc_core.errors import InputError
from dmsc_core.intake import names
from dmsc_core.intake.cells import count_rows, distinct, is_missing
from dmsc_core.intake.change_points import Stretch, stretch_with
from dmsc_core.intake.notes import Notes
from dmsc_core.intake.worded_ratings import read_ladder
from dmsc_core.schema import Array, Mask, Ratings, Scale

_NUMBER = r"\d{1,6}(?:[.,]\d+)?(?:e[-+]?0?[01])?"
_UNIT = (
    r"(?:stars?|points?|pts|bubbles?|stern(?:en?)?|stell[ae]|étoiles?|estrell?as?|ster(?:ren)?"
    r"|gwiazd\w*|hvězd\w*|зв[её]зд\w*|yıldız|puan|punkte?n?|punt[io]s?|[★⭐*])"
)
_RATED = (
    r"(?:overall|rated|rating|scored?|stars?|(?:ui_bubble_rating )?bubble|bewertet mit|noté|note"
    r"|valutata|valorad[ao] con|avaliado com|beoordeeld met|ocena|hodnocení|оценка)"
)
_RATING = re.compile(
    rf"(?:{_RATED}[ :_]*)?(?:(?P<first>5|10) (?:yıldız )?üzerinden )?"
    rf"(?P<value>[-+]?{_NUMBER}) ?(?P<half>½)?[ -]?{_UNIT}? ?"
    rf"(?:(?:/|out of|of|von|sur|su|de|van|uit|z|na|из) ?(?P<top>{_NUMBER})|(?P<percent>%))?"
    rf" ?{_UNIT}?(?: rating|\.)?(?: ?[-–=:] ?[^\W\d][\w ']*| ?\([^\W\d][\w ']*\))?"
)
_WITH_UNIT = re.compile(
    r"(?P<before>[^\W\d]\D{0,24})?(?P<value>\d\d?(?:[.,]\d)?)"
    r"(?:[^\d.,-]{1,12}(?P<top>5|10))? ?(?P<unit>[^\W\d]\D{0,19})?"
)
_LABELLED = re.compile(r"[^\W\d][\w ']* \((\d\d?)\)")
_SCALE_IN_NAME = re.compile(
    r"(?:(?<![\w.])|(?<=[a-z]_))(?P<low>[01])[ _]?(?:-|–|_|to|a|à|bis)[ _]?(?P<high>[3-7]|10|100)"
    r"(?![^\W_])|(?:out[ _]?of|/|(?<![^\W_])(?:von|sur|su|max|из))[ _]?(?P<top>5|10|100)(?![^\W_])"
    r"|(?<![^\W_])(?P<points>10|100)[ _-]?(?:point|pt)",
    re.IGNORECASE,
)
_STARS = re.compile(r"(?P<full>[★⭐*]*)(?P<half>½?)(?P<empty>[☆✩]*)")
_NUMBER_WORDS = {"one": "1", "two": "2", "three": "3", "four": "4", "five": "5"}
_YES_NO = {"yes": 1.0, "y": 1.0, "true": 1.0, "no": 0.0, "n": 0.0, "false": 0.0}
_PLAIN = str.maketrans("−．，／", "-.,/", "\ufe0f\u200b\u200e\u200f")
_TOPS = (5, 10, 20, 100)
FIVE = Scale(1, 5)
NO_ANSWER = (99, 999)
TOP_WITH_ZERO = 10
"""From this top on, a 0 is the lowest rating. Below it, a 0 more often stands for none."""
ENOUGH = 20
"""With fewer ratings than this, a value's absence says nothing of the scale."""


@dataclass(frozen=True)
class Rating:
    """The rating in one cell. `top` is the scale's end where the cell states it, as `4/5` does."""

    value: float
    top: float | None = None


def parse_rating(cell: str) -> Rating | None:
    if len(cell) > 60:
        return None
    plain = " ".join(cell.translate(_PLAIN).lower().split()).lstrip("'")
    if plain in _YES_NO:
        return Rating(_YES_NO[plain], 1)
    plain = re.sub(r"^[a-z]+(?= stars?$|$)", lambda m: _NUMBER_WORDS.get(m[0], m[0]), plain)
    if match := _LABELLED.fullmatch(plain):
        return Rating(float(match[1])) if read_ladder([plain.rpartition(" (")[0]]) else None
    if match := _RATING.fullmatch(plain):
        value = float(match["value"].replace(",", ".")) + 0.5 * bool(match["half"])
        stated = "100" if match["percent"] else match["top"] or match["first"] or "0"
        top = float(stated.replace(",", "."))
        return Rating(value, top if top >= 1 else None)
    if plain and (match := _STARS.fullmatch(plain.replace(" ", ""))):
        value = len(match["full"]) + 0.5 * len(match["half"])
        return Rating(value, len(match[0]) if match["empty"] and len(match[0]) >= 5 else None)
    return None


def parse_with_unit(cell: str) -> tuple[Rating, str] | None:
    """Read a number beside words of any language, as in "5 bintang". Return it and its unit."""
    if not (match := _WITH_UNIT.fullmatch(cell.strip())) or not (match["before"] or match["unit"]):
        return None
    top = float(match["top"]) if match["top"] else None
    unit = "" if match["before"] else match["unit"].lower()
    return Rating(float(match["value"].replace(",", ".")), top), unit


def parse_ratings(
    cells: Sequence[str], *, worded: bool, units: bool = False, wordings: Sequence[str] = ()
) -> tuple[Array, Array]:
    """Return each distinct cell's value and stated top, or NaN.

    `worded` reads "Very good" too, as a step among the cells and `wordings`. `units` reads
    "5 bintang" too.
    """
    parsed = [parse_rating(cell) for cell in cells]
    ladder = read_ladder([*cells, *wordings]) if worded else None
    for n, cell in enumerate(cells):
        if ladder and cell in ladder.values:
            parsed[n] = Rating(ladder.values[cell], ladder.scale.high)
        elif units and not parsed[n] and (found := parse_with_unit(cell)):
            parsed[n] = found[0]
    values = np.array([rating.value if rating else np.nan for rating in parsed], dtype=float)
    return values, np.array([(r and r.top) or np.nan for r in parsed], dtype=float)


def _parse_column(column: pd.Series, wordings: Sequence[str] = ()) -> tuple[Array, Array, Mask]:
    """Return each row's value and stated top, and which rows are blank."""
    codes, cells = distinct(column)
    values, tops = (found[codes] for found in parse_ratings(cells, worded=False))
    blank = np.array([is_missing(cell) for cell in cells], dtype=bool)[codes]
    if (unread := np.isnan(values) & ~blank).any():
        mostly = bool(2 * unread.sum() >= (~blank).sum())
        parsed = parse_ratings(cells, worded=True, units=mostly, wordings=wordings)
        worded, worded_tops = (found[codes] for found in parsed)
        if mostly or (worded_tops[~np.isnan(worded)] == 1).all():
            values, tops = worded, worded_tops
    return values, tops, blank


def numbers_in(column: pd.Series) -> Array:
    """Return each row's rating as written, on no scale yet."""
    return _parse_column(column)[0]


def states_its_scale(column: pd.Series) -> bool:
    """Whether most cells give their own scale, as "4/5", "Very good" and 80% do."""
    values, tops, _ = _parse_column(column)
    return _stated_scale(values, tops) is not None or _is_in_fractions(values, None)


def stated_tops(column: pd.Series) -> set[int]:
    """Return the tops that any of the cells state, such as the 10 of "4/10"."""
    tops = _parse_column(column)[1]
    return {round(top) for top in np.unique(tops[tops > 1])}


def convert(ratings: Ratings, scale: Scale) -> Array:
    """Return ratings on another scale: 8 of 10 is 4 of 5, and a yes or no is one of its ends."""
    if ratings.scale.high == scale.high:
        return ratings.values
    if 2 in (ratings.scale.size, scale.size):
        return ratings.on(scale)
    return np.maximum(ratings.values * scale.high / ratings.scale.high, scale.low)


def ten_point_days(column: pd.Series, dates: Array) -> Stretch | None:
    """Return when ratings were out of 10, if at other times they were out of 5."""
    codes, cells = distinct(column)
    values, tops = (found[codes] for found in parse_ratings(cells, worded=False))
    if not np.isnan(tops).all() or not 8 <= values[values < 99].max(initial=0) <= 10:
        return None
    found = stretch_with((values > 5) & (values <= 10), values > 0, dates)
    # Ratings out of 10 that merely fell would not stop short at a well-used 5.
    return found if found and (values[~found.rows & (values > 0)] == 5).mean() >= 0.1 else None


def read_ratings(
    column: pd.Series,
    scale: Scale | None = None,
    *,
    maybe_binary: bool = False,
    ten: Stretch | None = None,
    wordings: Sequence[str] = (),
) -> tuple[Ratings, Notes]:
    """Return a column's ratings, on `scale` or on the one detected, and the notes about them.

    A column of only 1 and 2 is binary if `maybe_binary`, and otherwise low ratings out of 5.
    With `ten`, those rows are out of 10 and the others out of 5.
    """
    name = str(column.name)
    if scale is not None and scale.low >= scale.high:
        raise InputError(f"The scale {scale} of '{name}' is empty. Use --scale {name}=LOW-HIGH.")
    values, tops, blank = _parse_column(column, wordings)
    fix, notes = f"If the scale is another, use --scale {name}=LOW-HIGH.", Notes()

    if np.isnan(tops).all() and _is_in_fractions(values, scale):
        values, tops = (values * 100).round(6), np.full(len(values), 100.0)
    elif (np.isnan(tops) | (tops == 50)).all() and is_in_tenths(values, scale):
        values, tops = np.where(values > 0, values / 10, values), tops / 10
        notes.warn(f"'{name}' runs to 50 and was read as stars: 40 is 4 of 5. {fix}")
    if ten is not None:
        tops = np.where(ten.rows | (values > 5), 10.0, 5.0)
    if scale is None:
        scale = _stated_scale(values, tops) or scale_in_name(values, name)
    if scale is None:
        scale = _detect_scale(values, name, maybe_binary)
        if scale == Scale(1, 2):
            notes.assume(f"'{name}' holds only 1 and 2 and was read as binary.", fix)
        elif scale == Scale(1, 7):
            notes.assume(f"'{name}' ends at 7, so 1-7 is a guess: it may be 1-10.", fix)
    other_top = (tops > 1) & (tops != scale.high) & (values > 0)
    if other_top.any():
        converted = np.maximum(values * scale.high / tops, scale.low)
        values = np.where(other_top, converted, values)
        if ten is None:
            rows = count_rows(other_top, column)
            notes.warn(f"'{name}' states another scale in {rows}; converted to {scale}.")

    if scale.low == 1:
        values = np.where(values == 0.5, 1.0, values)  # half a star is the lowest rating
    rated = (values >= scale.low) & (values <= scale.high)
    if (unread := np.isnan(values) & ~blank).any():
        notes.warn(
            f"'{name}' is not a rating in {count_rows(unread, column)}; read as not rated. "
            "Correct those cells to use them."
        )
    if (outside := ~rated & ~np.isin(values, (0, -1)) & ~np.isnan(values)).any():
        rows = count_rows(outside, column)
        notes.assume(f"'{name}' is outside {scale} in {rows}; read as not rated.", fix)
    return Ratings(np.where(rated, values, np.nan), scale), notes


def _is_in_fractions(values: Array, told: Scale | None) -> bool:
    """Whether these are percentages as a spreadsheet stores them, with 0.8 for 80%."""
    given = values[values > 0]
    if not given.size or given.max() > 1:
        return False
    return told.high == 100 if told else bool((given * 2 % 1).any())


def is_in_tenths(values: Array, told: Scale | None) -> bool:
    """Whether these are stars written as 10 to 50."""
    if told not in (None, FIVE):
        return False
    given, least = values[values > 0], 5 if told else 20
    return bool(given.size and least < given.max() <= 50 and (given % 5 == 0).all())


def scale_in_name(values: Array, name: str) -> Scale | None:
    """Return the scale in a name such as "Rating (1-10)", if the values bear it out."""
    if not (found := _SCALE_IN_NAME.search(name)):
        return None
    high = int(found["high"] or found["top"] or found["points"])
    scale = Scale(int(found["low"]), high) if found["low"] else _up_to(high, values)
    return scale if (values > high).mean() <= 0.05 else None


def _up_to(top: int, values: Array) -> Scale:
    return Scale(0 if top >= TOP_WITH_ZERO and (values == 0).any() else 1, top)


def _stated_scale(values: Array, tops: Array) -> Scale | None:
    stated, counts = np.unique(tops[~np.isnan(tops)], return_counts=True)
    if not stated.size or 2 * counts.sum() < (values > 0).sum():
        return None
    top = round(stated[counts.argmax()])
    return Scale(0, 1) if top == 1 else _up_to(top, values)


def _detect_scale(values: Array, name: str, maybe_binary: bool) -> Scale:
    given = values[values > 0]
    seen = set(np.unique(values[values >= 0]).tolist())
    if seen == {0, 1}:
        return Scale(0, 1)
    if seen == {1, 2} and maybe_binary:
        return Scale(1, 2)
    if names.words(name) & {"nps", "likely", "likelihood"} and 5 < given.max(initial=0) <= 10:
        return Scale(0, 10)
    if given.size >= ENOUGH and given.max() == 7 and (given > 5).mean() > 0.05:
        return Scale(1, 7)
    if (given <= 10).any() and not ((given > 10) & ~np.isin(given, NO_ANSWER)).any():
        given = given[given <= 10]  # surveys code "no answer" as 99
    # A few strays must not stretch the scale under all the other ratings.
    fitting = (top for top in _TOPS if (given > top).sum() <= 0.05 * given.size)
    return _up_to(next(fitting, _TOPS[-1]), values)
