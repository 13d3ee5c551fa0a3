"""BERT's encoder, in float32 or int8. Importing transformers' takes longer than a small file."""

from collections.abc import Mapping
from contextlib import nullcontext
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import cast

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from dmsc_core.runtime import graphs
from dmsc_core.runtime.weights import as_arrays, load_table
from dmsc_core.schema import Array

EPSILON = 1e-12
_NAMES_IN_RELEASE_2 = {
    "project": "qkv_proj",
    "join": "out_proj",
    "widen": "fc1",
    "narrow": "fc2",
    "first_norm": "attention_norm",
    "second_norm": "output_norm",
}


@dataclass(frozen=True)
class BertShape:
    vocabulary: int
    width: int = 384
    layers: int = 12
    heads: int = 12
    positions: int = 512


def blocking(mask: Tensor) -> Tensor:
    """Return the (B, 1, 1, T) mask that a layer adds to its attention scores."""
    return torch.where(mask, 0.0, -1e9)[:, None, None]


def _rename_stored_weights(
    _: nn.Module, weights: dict[str, Tensor], prefix: str, *__: object
) -> None:
    for (old, new), kind in product(_NAMES_IN_RELEASE_2.items(), ("weight", "bias")):
        if (name := f"{prefix}{old}.{kind}") in weights:
            weights[f"{prefix}{new}.{kind}"] = weights.pop(name)


class Layer(nn.Module):
    def __init__(self, shape: BertShape) -> None:
        super().__init__()
        self.heads, width = shape.heads, shape.width
        self.qkv_proj = nn.Linear(width, 3 * width)  # queries, keys and values
        self.out_proj = nn.Linear(width, width)
        self.fc1 = nn.Linear(width, 4 * width)
        self.fc2 = nn.Linear(4 * width, width)
        self.attention_norm, self.output_norm = (nn.LayerNorm(width, eps=EPSILON) for _ in range(2))
        self.register_load_state_dict_pre_hook(_rename_stored_weights)

    def forward(self, states: Tensor, blocked: Tensor) -> Tensor:
        q, k, v = self.qkv_proj(states).unflatten(-1, (3, self.heads, -1)).permute(2, 0, 3, 1, 4)
        attended = F.scaled_dot_product_attention(q, k, v, blocked)
        states = self.attention_norm(states + self.out_proj(attended.transpose(1, 2).flatten(2)))
        return self.output_norm(states + self.fc2(F.gelu(self.fc1(states))))


class Int8Layer(nn.Module):
    """A `Layer` for inference on a CPU, with a scale for each unit's weights and each piece.

    Without VNNI, x86 sums pairs of products in 16 bits, so one side must make do with seven bits:
    the inputs after GELU, as they hardly need a sign, and elsewhere the weights.
    """

    def __init__(self, layer: Layer) -> None:
        super().__init__()
        self.heads, width = layer.heads, layer.out_proj.in_features
        found: dict[str, Tensor] = {}
        for name, part in layer.named_children():
            found |= {
                name: part.get_parameter("weight"),
                f"{name}_bias": part.get_parameter("bias"),
            }
            if isinstance(part, nn.Linear):
                step = part.weight.abs().amax(1).clamp(min=1e-8) / (127 if name == "fc2" else 63)
                found[name] = (part.weight / step[:, None]).round_().to(torch.int8).T
                found[f"{name}_step"] = step
        scale = torch.where(torch.arange(3 * width) < width, (width // self.heads) ** -0.5, 1)
        found |= {name: found[name] * scale for name in ("qkv_proj_step", "qkv_proj_bias")}
        self.weights = as_arrays(found)

    def forward(self, states: Tensor, blocked: Tensor) -> Tensor:
        by_piece = states.detach().transpose(0, 1).numpy()
        given: dict[str, Array] = {
            "states": by_piece.reshape(-1, states.shape[-1]),
            "blocked": blocked.numpy(),
            "by_head": np.array([*by_piece.shape[:2], self.heads, -1], np.int64),
        }
        (output,) = graphs.run("int8_layer", self.weights | given)
        return torch.from_numpy(output.reshape(by_piece.shape)).transpose(0, 1)


class PackedEmbedding(nn.Embedding):
    """A model's word table, left as it is stored. In float32 it would be most of the model."""

    scale: Tensor

    def __init__(self, folder: Path) -> None:
        table, scale = map(torch.from_numpy, load_table(folder))
        super().__init__(len(table), table.shape[1], _weight=table, _freeze=True)
        self.register_buffer("scale", scale)

    def forward(self, pieces: Tensor) -> Tensor:
        return super().forward(pieces).float().mul_(self.scale[pieces])


class Bert(nn.Module):
    """An `empty` one skips its random start, and needs `load_state_dict(..., assign=True)`."""

    def __init__(self, shape: BertShape, *, empty: bool = False) -> None:
        super().__init__()
        self.shape = shape
        self.embedding = nn.Embedding.from_pretrained(torch.zeros(shape.vocabulary, shape.width))
        self.position = nn.Embedding(shape.positions, shape.width)
        self.norm = nn.LayerNorm(shape.width, eps=EPSILON)
        with torch.device("meta") if empty else nullcontext():
            self.layers = nn.ModuleList(Layer(shape) for _ in range(shape.layers))

    def embed(self, pieces: Tensor) -> Tensor:
        return self.norm(self.embedding(pieces) + self.position.weight[: pieces.shape[1]])

    def forward(self, states: Tensor, mask: Tensor, layers: slice = slice(None)) -> Tensor:
        """Run `layers` on the output of `embed`, or of the layer below them."""
        blocked = blocking(mask)
        for layer in list(self.layers)[layers]:
            states = layer(states, blocked)
        return states

    @torch.no_grad()
    def to_int8(self) -> None:
        self.layers = nn.ModuleList(Int8Layer(cast(Layer, layer)) for layer in self.layers)


_THEIR_NAMES = {
    "qkv_proj": ("attention.self.query", "attention.self.key", "attention.self.value"),
    "out_proj": ("attention.output.dense",),
    "attention_norm": ("attention.output.LayerNorm",),
    "fc1": ("intermediate.dense",),
    "fc2": ("output.dense",),
    "output_norm": ("output.LayerNorm",),
}


def from_hugging_face(theirs: Mapping[str, Tensor], layers: int, heads: int) -> Bert:
    """Return an encoder for single sentences, with the weights of a `BertModel`."""
    table, position, types = (
        theirs[f"embeddings.{name}_embeddings.weight"]
        for name in ("word", "position", "token_type")
    )
    ours = {"embedding.weight": table, "position.weight": position + types[0]}
    for kind in ("weight", "bias"):
        ours[f"norm.{kind}"] = theirs[f"embeddings.LayerNorm.{kind}"]
        for at, (name, parts) in product(range(layers), _THEIR_NAMES.items()):
            joined = [theirs[f"encoder.layer.{at}.{part}.{kind}"] for part in parts]
            ours[f"layers.{at}.{name}.{kind}"] = torch.cat(joined)
    bert = Bert(BertShape(len(table), table.shape[1], layers, heads, len(position)))
    bert.load_state_dict(ours)
    return bert
