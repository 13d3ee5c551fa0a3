"""BERT's encoder, for the general model. Importing transformers' takes longer than a small file."""

from __future__ import annotations

from dataclasses import dataclass

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from dmsc_core.runtime.int8 import Int8Linear


@dataclass(frozen=True)
class BertShape:
    vocabulary: int
    width: int = 384
    layers: int = 12
    heads: int = 12
    positions: int = 512


class Layer(nn.Module):
    def __init__(self, shape: BertShape) -> None:
        super().__init__()
        self.heads, width = shape.heads, shape.width
        self.project: nn.Module = nn.Linear(width, 3 * width)  # queries, keys and values
        self.join: nn.Module = nn.Linear(width, width)
        self.widen: nn.Module = nn.Linear(width, 4 * width)
        self.narrow: nn.Module = nn.Linear(4 * width, width)
        self.first_norm, self.second_norm = (nn.LayerNorm(width, eps=1e-12) for _ in range(2))

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        q, k, v = self.project(states).unflatten(-1, (3, self.heads, -1)).permute(2, 0, 3, 1, 4)
        attended = F.scaled_dot_product_attention(q, k, v, mask[:, None, None])
        states = self.first_norm(states + self.join(attended.transpose(1, 2).flatten(2)))
        return self.second_norm(states + self.narrow(F.gelu(self.widen(states))))


class Bert(nn.Module):
    def __init__(self, shape: BertShape) -> None:
        super().__init__()
        self.shape = shape
        self.embedding = nn.Embedding.from_pretrained(torch.zeros(shape.vocabulary, shape.width))
        self.position = nn.Embedding(shape.positions, shape.width)
        self.norm = nn.LayerNorm(shape.width, eps=1e-12)
        self.layers = nn.ModuleList(Layer(shape) for _ in range(shape.layers))

    def embed(self, pieces: Tensor) -> Tensor:
        return self.norm(self.embedding(pieces) + self.position.weight[: pieces.shape[1]])

    def forward(self, states: Tensor, mask: Tensor, layers: slice = slice(None)) -> Tensor:
        """From what `embed` gives, or from the layer below `layers`."""
        for layer in list(self.layers)[layers]:
            states = layer(states, mask)
        return states

    def to_int8(self) -> None:
        for name, layer in list(self.named_modules()):
            if isinstance(layer, nn.Linear):
                self.set_submodule(name, Int8Linear(layer, after_gelu=name.endswith("narrow")))
