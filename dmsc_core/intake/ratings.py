"""Ratings as people write them, and the scale of a column of them."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from dmsc_core.errors import InputError
from dmsc_core.intake import names
from dmsc_core.intake.cells import count_rows, distinct, is_missing
from dmsc_core.intake.changes import Stretch, stretch_with
from dmsc_core.intake.wordings import read_ladder
from dmsc_core.schema import Array, Ratings, Scale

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
_LABELLED = re.compile(r"[^\W\d][\w ']* \((\d\d?)\)")
_SCALE_IN_NAME = re.compile(
    r"(?<![\w.])([01]) ?(?:-|–|to|a|à|bis) ?([3-7]|10|100)\b|(?:out of|/) ?(5|10|100)\b",
    re.IGNORECASE,
)
_STARS = re.compile(r"(?P<full>[★⭐*]*)(?P<half>½?)(?P<empty>[☆✩]*)")
_NUMBER_WORDS = {"one": "1", "two": "2", "three": "3", "four": "4", "five": "5"}
_YES_NO = {"yes": 1.0, "y": 1.0, "true": 1.0, "no": 0.0, "n": 0.0, "false": 0.0}
_PLAIN = str.maketrans("−．，／", "-.,/", "\ufe0f\u200b\u200e\u200f")
_TOPS = (5, 10, 20, 100)
FIVE = Scale(1, 5)
ENOUGH = 20
"""With fewer ratings than this, a value's absence says nothing of the scale."""


@dataclass(frozen=True)
class Rating:
    """One cell. `top` is the scale's end where the cell states it, as `4/5` does."""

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


def parse_ratings(cells: Sequence[str], *, worded: bool) -> tuple[Array, Array]:
    """Each distinct cell's value and stated top, or NaN. `worded` reads "Very good" too."""
    parsed = [parse_rating(cell) for cell in cells]
    if worded and (ladder := read_ladder(cells)):
        for n, cell in enumerate(cells):
            if cell in ladder.values:
                parsed[n] = Rating(ladder.values[cell], ladder.scale.high)
    values = np.array([rating.value if rating else np.nan for rating in parsed], dtype=float)
    return values, np.array([(r and r.top) or np.nan for r in parsed], dtype=float)


def ten_point_days(column: pd.Series, dates: Array) -> Stretch | None:
    """When ratings were out of 10, if at other times they were out of 5."""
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
) -> tuple[Ratings, list[str]]:
    """A column's ratings, on `scale` or on the one detected, and the warnings about them.

    A column of only 1 and 2 is binary if `maybe_binary`, and otherwise low ratings out of 5.
    With `ten`, those rows are out of 10 and the others out of 5.
    """
    name = str(column.name)
    if scale is not None and scale.low >= scale.high:
        raise InputError(f"The scale {scale} of '{name}' is empty. Use --scale {name}=LOW-HIGH.")
    codes, cells = distinct(column)
    values, tops = (found[codes] for found in parse_ratings(cells, worded=False))
    blank = np.array([is_missing(cell) for cell in cells], dtype=bool)[codes]
    if (unread := np.isnan(values) & ~blank).any():
        worded, worded_tops = (found[codes] for found in parse_ratings(cells, worded=True))
        if 2 * unread.sum() >= (~blank).sum() or (worded_tops[~np.isnan(worded)] == 1).all():
            values, tops = worded, worded_tops
    fix = f"If the scale is another, use --scale {name}=LOW-HIGH."
    warnings = []

    if (
        scale in (None, FIVE)
        and (np.isnan(tops) | (tops == 50)).all()
        and _is_in_tenths(values, scale)
    ):
        values, tops = np.where(values > 0, values / 10, values), tops / 10
        warnings.append(f"'{name}' runs to 50 and was read as stars: 40 is 4 of 5. {fix}")
    if ten is not None:
        tops = np.where(ten.rows | (values > 5), 10.0, 5.0)
    if scale is None:
        scale = _stated_scale(values, tops) or _named_scale(values, name)
    if scale is None:
        scale = _detect_scale(values, name, maybe_binary)
        if scale == Scale(1, 2):
            warnings.append(f"'{name}' holds only 1 and 2 and was read as binary. {fix}")
        elif scale == Scale(1, 7):
            warnings.append(f"'{name}' ends at 7, so 1-7 is a guess: it may be 1-10. {fix}")
    other_top = (tops > 1) & (tops != scale.high) & (values > 0)
    if other_top.any():
        converted = np.maximum(values / tops * scale.high, scale.low)
        values = np.where(other_top, converted, values)
        if ten is None:
            rows = count_rows(other_top, column)
            warnings.append(f"'{name}' states another scale in {rows}; converted to {scale}.")

    if scale.low == 1:
        values = np.where(values == 0.5, 1.0, values)  # half a star is the lowest rating
    rated = (values >= scale.low) & (values <= scale.high)
    zero = ~rated & (values == 0)
    for flags, problem, advice in (
        (np.isnan(values) & ~blank, "is not a rating", "Correct those cells to use them."),
        (zero & (scale.high > 5), f"is 0 on a scale of {scale}", fix),
        (~rated & ~zero & (values != -1) & ~np.isnan(values), f"is outside {scale}", fix),
    ):
        if flags.any():
            rows = count_rows(flags, column)
            warnings.append(f"'{name}' {problem} in {rows}; read as not rated. {advice}")
    return Ratings(np.where(rated, values, np.nan), scale), warnings


def _is_in_tenths(values: Array, told: Scale | None) -> bool:
    given, least = values[values > 0], 5 if told else 20
    return bool(given.size and least < given.max() <= 50 and (given % 5 == 0).all())


def _named_scale(values: Array, name: str) -> Scale | None:
    """As in "Rating (1-10)", if the values bear it out."""
    if not (found := _SCALE_IN_NAME.search(name)):
        return None
    low, high = int(found[1] or 1), int(found[2] or found[3])
    return Scale(low, high) if (values > high).mean() <= 0.05 else None


def _stated_scale(values: Array, tops: Array) -> Scale | None:
    stated, counts = np.unique(tops[~np.isnan(tops)], return_counts=True)
    if not stated.size or 2 * counts.sum() < (values > 0).sum():
        return None
    top = round(stated[counts.argmax()])
    return Scale(0, 1) if top == 1 else Scale(1, top)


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
    if (given <= 10).any() and not ((given > 10) & (given != 99) & (given != 999)).any():
        given = given[given <= 10]  # surveys code "no answer" as 99
    # A few strays must not stretch the scale under all the other ratings.
    fitting = (top for top in _TOPS if (given > top).sum() <= 0.05 * given.size)
    return Scale(1, next(fitting, _TOPS[-1]))
