"""FEDAR without torch: its settings, its inputs and outputs, and its trained weights as arrays.

Importing torch takes longer than rating a small file, so only training needs `fedar.py`, which
also names the shapes.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np

from dmsc_core.schema import Array, Mask

Values = TypeVar("Values", bound=Any)  # arrays or tensors
OVERALL_KNOTS = 5
NEVER = -1e4  # a logit whose probability is zero, yet finite in half precision


@dataclass(frozen=True)
class FedarConfig:
    """FEDAR's sizes, and a switch for each of its parts.

    Attributes:
        attention_dim: None attends at the states' own width, as in the paper. With a number, the
            deliberation query is projected down to it.
        skip_function_words: Attend to content words only. The encoder still reads every token.
    """

    hidden_dim: int = 96
    layers: int = 1
    factors: int = 8
    attention_dim: int | None = 32
    classifier_dim: int = 64
    dropout: float = 0.15
    freeze_embeddings: bool = True
    highway: bool = True
    bidirectional: bool = True
    max_feature: bool = True
    mean_feature: bool = True
    factorization: bool = True
    global_attention: bool = True
    deliberation: bool = True
    overall: bool = True
    mentions: bool = True
    skip_function_words: bool = True

    @property
    def state_dim(self) -> int:
        features = self.max_feature + self.mean_feature + self.factorization
        return (1 + self.bidirectional) * (self.hidden_dim + features)


PAPER_SIZE = FedarConfig(
    hidden_dim=600, layers=4, attention_dim=None, classifier_dim=600, dropout=0.2
)


class Batch(NamedTuple, Generic[Values]):
    pieces: Values  # (B, T)
    lengths: Values  # (B,)
    first: Values  # (B, W) position of each word's first piece
    last: Values  # (B, W) and of its last
    mask: Values  # (B, W)


class Reading(NamedTuple, Generic[Values]):
    summary: Values  # (B, K, H) s^k of equation 6
    global_attention: Values  # (B, K, W)
    deliberate_attention: Values  # (B, K, W)
    mention: Values  # (B, K, W) logit that a word speaks of an aspect

    @property
    def attention(self) -> Values:
        return (self.global_attention + self.deliberate_attention) / 2


@dataclass(frozen=True, eq=False)
class RatingHead:
    """A trained `fedar.Classifier` (equation 7). One that was made for one aspect serves all K."""

    weights: Mapping[str, Array]
    unused: Mask  # (K, C) the classes past each aspect's scale

    def __call__(self, summary: Array, overall: Array | None = None) -> Array:
        """Return (B, K, C) logits from (B, K, H) summaries and (B,) overall ratings."""
        weights = self.weights
        hidden = summary.swapaxes(0, 1) @ weights["hidden"] + weights["hidden_bias"][:, None]
        if overall is not None and "overall" in weights:
            distance = np.abs(overall[:, None] * (OVERALL_KNOTS - 1) - np.arange(OVERALL_KNOTS))
            hidden += np.fmax(1 - distance, 0).astype(np.float32) @ weights["overall"]
        logits = (hidden.clip(min=0) @ weights["output"]).swapaxes(0, 1) + weights["output_bias"]
        return np.where(self.unused, np.float32(NEVER), np.ascontiguousarray(logits))


def under(prefix: str, arrays: Mapping[str, Array]) -> dict[str, Array]:
    """Return the arrays whose names begin with `prefix`, named without it."""
    return {name.removeprefix(prefix): a for name, a in arrays.items() if name.startswith(prefix)}


@dataclass(frozen=True, eq=False)
class FedarWeights:
    """A trained `fedar.Fedar`: its state dict, and each aspect's number of classes."""

    config: FedarConfig
    arrays: Mapping[str, Array]
    classes: Sequence[int]

    @cached_property
    def classifier(self) -> RatingHead:
        unused = np.arange(max(self.classes)) >= np.array(self.classes)[:, None]
        return RatingHead(under("classifier.", self.arrays), unused)
