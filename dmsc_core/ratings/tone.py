"""The network that says whether an English clause criticises, and whether it praises.

It is small and convolutional, knows of no aspect, and is used through `polarity.PolarityCombiner`.
It reads word pieces end to end, with no padding, and never looks past a clause's own sentence.

Shapes: T word pieces, C clauses, D width.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
import torch.nn.functional as F
from safetensors.torch import load_file, save_file
from tokenizers import Tokenizer
from torch import Tensor, nn

from dmsc_core.paths import CHECKPOINTS
from dmsc_core.ratings.word_pieces import spell
from dmsc_core.runtime import checkpoint, graphs
from dmsc_core.runtime.cores import infer
from dmsc_core.runtime.weights import dequantize, quantize
from dmsc_core.schema import Array
from dmsc_core.text import Tokens

SHIPPED = CHECKPOINTS / "tone"
PIECES = "pieces.json"  # not `checkpoint.TOKENIZER`, which marks a model that a user can choose
WIDTH, DILATIONS = 64, (1, 2, 4, 1)
BATCH_PIECES = 4000  # larger batches fall out of the cache, and are slower


class Stream(NamedTuple):
    """Whole sentences, end to end. All are (T,), and clauses count from 0 without a gap."""

    pieces: Tensor
    sentence: Tensor
    clause: Tensor


def _window(sentence: Array, step: int) -> Array:
    """(T, 3) the pieces `step` to the left, here, and `step` to the right; T past a sentence."""
    near = np.arange(len(sentence))[:, None] + np.array([-step, 0, step])
    inside = np.pad(sentence, step, constant_values=-1)[near + step] == sentence[:, None]
    return np.where(inside, near, len(sentence))


def _convolve(layer: nn.Module, states: Tensor, window: Array) -> Tensor:
    if torch.is_grad_enabled():
        return states + layer(F.pad(states, (0, 0, 0, 1))[window].flatten(1)).relu()
    given = graphs.as_inputs(layer.state_dict() | {"states": states}) | {"window": window}
    return torch.from_numpy(graphs.run("tone_layer", given)[0])


class ToneNetwork(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.ModuleList(nn.Linear(3 * WIDTH, WIDTH) for _ in DILATIONS)
        self.output = nn.Sequential(nn.Linear(2 * WIDTH, WIDTH), nn.ReLU(), nn.Linear(WIDTH, 2))

    def forward(self, states: Tensor, stream: Stream) -> Tensor:
        """(T, D) vectors of the pieces to (C, 2) logits: of a complaint, and of praise."""
        for layer, step in zip(self.layers.children(), DILATIONS, strict=True):
            states = _convolve(layer, states, _window(stream.sentence.numpy(), step))
        lengths = stream.clause.bincount()
        pooled = [torch.segment_reduce(states, how, lengths=lengths) for how in ("max", "mean")]
        return self.output(torch.cat(pooled, 1))


def to_stream(tokens: Tokens, clause: Array, tokenizer: Tokenizer) -> Stream:
    pieces, size = spell(tokens, tokenizer)
    arrays = (pieces, np.repeat(tokens.sentence, size), np.repeat(clause, size))
    return Stream(*(torch.from_numpy(array).long() for array in arrays))


@dataclass(frozen=True, eq=False)
class Tone:
    """The network, its vectors and their tokenizer. It is quick enough to stay on the CPU."""

    network: ToneNetwork
    table: Tensor
    tokenizer: Tokenizer

    def read(self, whole: Stream) -> Array:
        """Return the clauses' (C, 2) logits: of a complaint, and of praise."""
        starts = np.flatnonzero(np.diff(whole.sentence.numpy(), prepend=-1))
        firsts = starts[np.unique(starts // BATCH_PIECES, return_index=True)[1]].tolist()

        def read(part: slice) -> Array:
            pieces, sentence, number = (of[part] for of in whole)
            stream = Stream(pieces, sentence, number - number[0])
            return self.network(F.embedding(pieces, self.table), stream).numpy()

        parts = [slice(a, b) for a, b in zip(firsts, [*firsts[1:], None], strict=False)]
        return np.concatenate(
            [np.zeros((0, 2), np.float32), *infer(read, parts, self.table.device)]
        )

    def save(self, folder: Path) -> None:
        table, scale = quantize(self.table.detach())
        weights = {name: weight.half() for name, weight in self.network.state_dict().items()}
        save_file(weights | {"table": table, "scale": scale}, folder / checkpoint.WEIGHTS)
        self.tokenizer.save(str(folder / PIECES), pretty=False)


@cache
def load_tone(folder: Path = SHIPPED) -> Tone:
    with checkpoint.reading(folder):
        weights, network = load_file(folder / checkpoint.WEIGHTS), ToneNetwork()
        table = dequantize(weights.pop("table"), weights.pop("scale"))
        network.load_state_dict(weights)
        return Tone(network.eval(), table, Tokenizer.from_file(str(folder / PIECES)))
