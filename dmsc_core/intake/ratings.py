"""Ratings as people write them, and the scale of a column of them."""

from __future__ import annotations

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from dmsc_core.errors import InputError
from dmsc_core.intake import names
from dmsc_core.intake.cells import count_rows, distinct, is_missing
from dmsc_core.schema import Array, Ratings, Scale

_NUMBER = r"\d{1,6}(?:[.,]\d+)?(?:e[-+]?0?[01])?"
_UNIT = r"(?:stars?|points?|pts|bubbles?|sterne?|stelle|étoiles?|estrellas?|[★⭐*])"
_RATING = re.compile(
    r"(?:(?:overall|rated|rating|score|stars?|bubble)[ :_]*)?"
    rf"(?P<value>[-+]?{_NUMBER}) ?(?P<half>½)?[ -]?{_UNIT}? ?"
    rf"(?:(?:/|out of|of|von|sur|su|de) ?(?P<top>{_NUMBER})|(?P<percent>%))? ?{_UNIT}?"
    r"(?: ?[-–=:] ?[a-z ]+| ?\([a-z ]+\))?"
)
_STARS = re.compile(r"(?P<full>[★⭐*]*)(?P<half>½?)(?P<empty>[☆✩]*)")
_NUMBER_WORDS = {"one": "1", "two": "2", "three": "3", "four": "4", "five": "5"}
_YES_NO = {"yes": 1.0, "y": 1.0, "true": 1.0, "no": 0.0, "n": 0.0, "false": 0.0}
_PLAIN = str.maketrans("−．，／", "-.,/", "\ufe0f\u200b\u200e\u200f")
_TOPS = (5, 10, 20, 100)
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
    if match := _RATING.fullmatch(plain):
        value = float(match["value"].replace(",", ".")) + 0.5 * bool(match["half"])
        top = 100.0 if match["percent"] else float((match["top"] or "0").replace(",", "."))
        return Rating(value, top if top >= 1 else None)
    if plain and (match := _STARS.fullmatch(plain.replace(" ", ""))):
        value = len(match["full"]) + 0.5 * len(match["half"])
        return Rating(value, len(match[0]) if match["empty"] and len(match[0]) >= 5 else None)
    return None


def read_ratings(
    column: pd.Series, scale: Scale | None = None, *, maybe_binary: bool = False
) -> tuple[Ratings, list[str]]:
    """A column's ratings, on `scale` or on the one detected, and the warnings about them.

    A column of only 1 and 2 is binary if `maybe_binary`, and otherwise low ratings out of 5.
    """
    name = str(column.name)
    if scale is not None and scale.low >= scale.high:
        raise InputError(f"The scale {scale} of '{name}' is empty. Use --scale {name}=LOW-HIGH.")
    codes, cells = distinct(column)
    parsed = [parse_rating(cell) for cell in cells]
    values = np.array([rating.value if rating else np.nan for rating in parsed])[codes]
    tops = np.array([(rating and rating.top) or np.nan for rating in parsed])[codes]
    blank = np.array([is_missing(cell) for cell in cells], dtype=bool)[codes]
    fix = f"If the scale is another, use --scale {name}=LOW-HIGH."
    warnings = []

    if scale is None and np.isnan(tops).all() and _is_in_tenths(values):
        values = np.where(values > 0, values / 10, values)
        warnings.append(f"'{name}' runs to 50 and was read as stars: 40 is 4 of 5. {fix}")
    if scale is None:
        scale = _stated_scale(values, tops) or _detect_scale(values, name, maybe_binary)
        if scale == Scale(1, 2):
            warnings.append(f"'{name}' holds only 1 and 2 and was read as binary. {fix}")
    other_top = (tops > 1) & (tops != scale.high) & (values > 0)
    if other_top.any():
        converted = np.maximum(values / tops * scale.high, scale.low)
        values = np.where(other_top, converted, values)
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


def _is_in_tenths(values: Array) -> bool:
    given = values[values > 0]
    return bool(given.size and 20 < given.max() <= 50 and (given % 5 == 0).all())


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
