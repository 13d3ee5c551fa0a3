"""One review up close: both attentions, and a check that its highlights matter."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import torch

from dmsc_core.ratings.encoding import encode
from dmsc_core.ratings.fixed_model import RatingModel
from dmsc_core.results.analysis import expected, highlighted
from dmsc_core.schema import Array
from dmsc_core.text import tokenize

RANDOM_DRAWS = 20


@dataclass(frozen=True, eq=False)
class Explanation:
    """A text with W attended words. Both attentions are (K, W)."""

    text: str
    start: Array
    end: Array
    global_attention: Array
    deliberate_attention: Array
    probabilities: Array  # (K, C)
    mentioned: Array  # (K,)

    @property
    def attention(self) -> Array:
        return (self.global_attention + self.deliberate_attention) / 2


@dataclass(frozen=True)
class Removal:
    """An aspect's expected rating with and without some words.

    Attributes:
        without_random: One rating for each draw of as many words, picked at random.
    """

    words: tuple[str, ...]
    original: float
    without_highlighted: float
    without_random: tuple[float, ...]


def _overall(model: RatingModel, position: float | None, texts: int) -> torch.Tensor | None:
    return None if position is None else torch.full((texts,), position, device=model.device)


@torch.inference_mode()
def explain(model: RatingModel, text: str, overall: float | None = None) -> Explanation:
    """`text` must not be blank. `overall` is the overall rating's position on its scale."""
    tokens = tokenize([text])
    pieces = model.pieces(tokens)
    reading = model.network(pieces.batch(np.array([0]), model.device))
    return Explanation(
        text=text,
        start=tokens.start[pieces.token],
        end=tokens.end[pieces.token],
        global_attention=reading.global_attention[0].cpu().numpy(),
        deliberate_attention=reading.deliberate_attention[0].cpu().numpy(),
        probabilities=model.logits(reading.summary, _overall(model, overall, 1))[0]
        .softmax(-1)
        .cpu()
        .numpy(),
        mentioned=model.mention_scaling(reading.mention.amax(-1))[0].sigmoid().cpu().numpy(),
    )


@torch.inference_mode()
def remove_words(
    model: RatingModel, seen: Explanation, aspect: int, weights: Array, overall: float | None = None
) -> Removal:
    """Delete the words that `weights` highlights, then as many at random, and rate again."""

    def without(words: Array) -> str:
        edges = [0, *np.column_stack([seen.start, seen.end])[np.sort(words)].ravel(), None]
        kept = " ".join(seen.text[a:b] for a, b in zip(edges[::2], edges[1::2], strict=True))
        return kept if kept.strip() else "."

    top = np.flatnonzero(highlighted(weights))
    rng = np.random.default_rng(0)
    draws = [rng.choice(len(weights), len(top), replace=False) for _ in range(RANDOM_DRAWS)]
    tokens = tokenize([seen.text, *map(without, [top, *draws])])
    summary = encode(model, tokens, model.pieces(tokens)).summary
    probabilities = model.logits(summary, _overall(model, overall, len(summary))).softmax(-1)
    ratings = expected(probabilities.cpu().numpy(), model.aspects)[:, aspect].tolist()
    words = tuple(seen.text[seen.start[word] : seen.end[word]] for word in top)
    return Removal(words, ratings[0], ratings[1], tuple(ratings[2:]))
