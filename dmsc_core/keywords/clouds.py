"""Word clouds, laid out once and drawn as a picture or as text."""

from __future__ import annotations

import io
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import pandas as pd

from dmsc_core.paths import ASSETS

WIDTH, HEIGHT = 560, 300
MOST_WORDS = 40
FONT = str(ASSETS / "Inter-SemiBold.otf")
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


def _cloud(scores: Scores, **options: Any) -> Any:
    from wordcloud import WordCloud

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
        **options,
    )
    return cloud.generate_from_frequencies(dict(scores))


@lru_cache(maxsize=128)
def layout(scores: Scores) -> list[Placed]:
    from PIL import ImageFont

    if not scores:
        return []
    placed = []
    for (word, strength), size, (top, left), *_ in _cloud(scores, color_func=_ink("#000")).layout_:
        font = ImageFont.truetype(FONT, size)
        baseline = int(top) - font.getbbox(word, anchor="ls")[1]
        placed.append(Placed(word, int(left), baseline, size, font.getlength(word), strength))
    return placed


def _ink(colour: str) -> Any:
    return lambda *_, **__: colour


def png(scores: Scores, colour: str) -> bytes:
    buffer = io.BytesIO()
    cloud = _cloud(scores, scale=3, background_color="white", color_func=_ink(colour))
    cloud.to_image().save(buffer, "PNG")
    return buffer.getvalue()
