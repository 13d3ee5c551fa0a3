"""Colours and names, the same on every page and in the report."""

import html
import re
from collections.abc import Iterable, Sequence
from typing import SupportsInt

from dmsc_core.schema import POLARITIES, SENTIMENT, Aspect, Scale
from dmsc_core.text.column_names import as_words

# After Okabe and Ito's colour-blind-safe set, held to a middle lightness that reads on white and
# on black alike.
PALETTE = (
    "#2f7fd1", "#d99a16", "#1a9e7a", "#cf6ba5", "#d0503c", "#8a5fd9", "#7a8699",
    "#35a3c0", "#a0714f", "#8a9a24",
)  # fmt: skip
NEGATIVE, NEUTRAL, POSITIVE = "#d4593c", "#8b93a1", "#2f7fd1"
POLARITY_COLOURS = dict(zip(POLARITIES, (NEGATIVE, NEUTRAL, POSITIVE), strict=True))
SENTIMENT_WORDS = ("negative", "neutral or mixed", "positive")
NET_SENTIMENT = (
    "Net sentiment runs from −1, all negative, to +1, all positive. Each review that mentions "
    "something counts once."
)
SPARK_BOX = "-2 -2 104 28"
MOST_LISTED = 12
FEW = 8
"""Up to this many aspects are all drawn, in order. Of more, those that matter come first."""


def colour(k: int) -> str:
    return PALETTE[k % len(PALETTE)]


def colours(together: Iterable[int]) -> dict[int, str]:
    """Return a colour for each aspect shown together: its own, or a free one if that is taken."""
    found: dict[int, str] = {}
    for k in together:
        free = (one for one in (colour(k), *PALETTE) if one not in found.values())
        found[k] = next(free, colour(k))
    return found


def side_colour(side: SupportsInt) -> str:
    return (NEGATIVE, NEUTRAL, POSITIVE)[int(side) + 1]


def rating_colour(rating: float, scale: Scale) -> str:
    """Return a rating's colour, from orange through grey to blue."""
    lean = 2 * (rating - scale.low) / (scale.high - scale.low) - 1
    far, near = bytes.fromhex((POSITIVE if lean > 0 else NEGATIVE)[1:]), (190, 196, 206)
    mixed = (round(b + abs(lean) * (a - b)) for a, b in zip(far, near, strict=True))
    return "#" + bytes(mixed).hex()


def title(name: str) -> str:
    """Return a column's or an aspect's name as words: `SeatComfort` is "Seat comfort"."""
    return capital(as_words(name))


def capital(words: str) -> str:
    """Return the words with a capital first, unless they start like "iPhone"."""
    return words if words[1:2].isupper() else words[:1].upper() + words[1:]


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def rating_name(rating: float, scale: Scale) -> str:
    return SENTIMENT_WORDS[int(rating) + 1] if scale == SENTIMENT else f"{rating:g}"


def scale_name(scale: Scale) -> str:
    return "negative to positive" if scale == SENTIMENT else str(scale)


def mean_name(aspects: Sequence[Aspect]) -> str:
    """Return what these aspects' means are called, such as net sentiment."""
    return "Net sentiment" if all(a.scale == SENTIMENT for a in aspects) else "Mean rating"


def out_of(scale: Scale) -> str:
    """Return the text that follows a rating to give its scale."""
    return "" if scale == SENTIMENT else f" / {scale.high}"


def signed(value: float, digits: int = 2) -> str:
    """Return a number with its sign, unless it rounds to zero."""
    shown = f"{round(value, 9):+.{digits}f}"
    return shown.replace("-", "−") if float(shown) else shown[1:]


def percent(share: float) -> str:
    return f"{share:.1%}" if 0 < share < 0.0995 or 0.99 < share < 1 else f"{share:.0%}"


def figure(value: float, scale: Scale) -> str:
    """Return a mean rating, or a signed net sentiment."""
    if value != value:
        return "–"
    return signed(value) if scale == SENTIMENT else f"{value:.2f}"


def spark_points(shares: Iterable[float]) -> str:
    """Return the points of a polyline in `SPARK_BOX`. A NaN is skipped."""
    heights = list(shares)
    top = max((height for height in heights if height > 0), default=1)
    steps = max(len(heights) - 1, 1)
    return " ".join(
        f"{100 * at / steps:.1f},{24 * (1 - height / top):.1f}"
        for at, height in enumerate(heights)
        if height == height
    )


def readable(text: str) -> str:
    """Return review text for display, with `<br>` as a line break and entities decoded."""
    text = re.sub(r"<br\s*/?>", "\n", text, flags=re.IGNORECASE)
    return re.sub(r"&#?\w{2,8};", lambda found: html.unescape(found[0]), text)
