"""The layout of word clouds. The browser draws them, so it shapes any script with its own fonts."""

import unicodedata
from dataclasses import dataclass
from functools import lru_cache

import pandas as pd

from dmsc_core.paths import ASSETS

WIDTH, HEIGHT = 560, 300
MOST_WORDS = 40
FONT = str(ASSETS / "Inter-SemiBold.otf")
_NARROW_ARABIC = "اأإآل"
Scores = tuple[tuple[str, float], ...]


@dataclass(frozen=True)
class Placed:
    """A word with its baseline starting at (`x`, `y`). `strength` is its share of the top score."""

    word: str
    x: float
    y: float
    size: int
    width: float
    strength: float


def scores_of(ranked: pd.DataFrame) -> Scores:
    top = ranked[ranked.word.str.len() <= 40].head(MOST_WORDS)
    return tuple(zip(top.word, top.score, strict=True))


def _is_wide(letter: str) -> bool:
    return unicodedata.east_asian_width(letter) == "W"


def _stand_in(letter: str) -> str:
    """Return a letter that `FONT` has, and that takes about as much room as this one."""
    if _is_wide(letter):
        return "@"
    if unicodedata.bidirectional(letter) == "AL":
        return "|" if letter in _NARROW_ARABIC else "§"
    return letter


@lru_cache(maxsize=128)
def layout(scores: Scores) -> list[Placed]:
    """Return the places of as many words as fit, best first."""
    from PIL import ImageFont
    from wordcloud import WordCloud

    if not scores:
        return []
    words, values = zip(*sorted(scores, key=lambda scored: -scored[1]), strict=True)
    cloud = WordCloud(
        FONT,
        WIDTH,
        HEIGHT,
        margin=8,
        prefer_horizontal=1,
        max_font_size=54,
        min_font_size=11,
        relative_scaling=0.45,
        random_state=0,
        color_func=lambda *_, **__: "#000",
    )
    shapes = ["".join(map(_stand_in, word)) for word in words]
    cloud.generate_from_frequencies(pd.Series(values, shapes))  # no dict: two shapes may be alike
    placed = []
    for word, ((shape, strength), size, (top, left), *_) in zip(words, cloud.layout_, strict=False):
        font = ImageFont.truetype(FONT, size)
        baseline = int(top) - font.getbbox(shape, anchor="ls")[1]
        baseline += size // 7 * any(map(_is_wide, word))  # such signs sit higher than the stand-in
        placed.append(Placed(word, int(left), baseline, size, font.getlength(shape), strength))
    return placed
