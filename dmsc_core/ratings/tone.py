"""The network that says whether an English clause criticises, and whether it praises.

It is small and convolutional, knows of no aspect, and is used through `polarity.PolarityCombiner`.
It reads word pieces end to end, with no padding, and never looks past a clause's own sentence.

`recipes/tone.py` trains it in torch.

Shapes: T word pieces, C clauses, D width.
"""

from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
from safetensors.numpy import load_file, save_file
from tokenizers import Tokenizer

from dmsc_core.paths import CHECKPOINTS
from dmsc_core.ratings.word_pieces import spell
from dmsc_core.runtime import checkpoint, graphs
from dmsc_core.runtime.batching import run_starts
from dmsc_core.runtime.cores import in_parallel
from dmsc_core.runtime.weights import quantize
from dmsc_core.schema import Array
from dmsc_core.text import Tokens

SHIPPED = CHECKPOINTS / "tone"
PIECES = "pieces.json"  # not `checkpoint.TOKENIZER`, which marks a model that a user can choose
WIDTH, DILATIONS = 64, (1, 2, 4, 1)
BATCH_PIECES = 4000  # larger batches fall out of the cache, and are slower


class Stream(NamedTuple):
    """Whole sentences, end to end. All are (T,), and clauses count from 0 without a gap."""

    pieces: Array
    sentence: Array
    clause: Array


def window(sentence: Array, step: int) -> Array:
    """(T, 3) the pieces `step` to the left, here, and `step` to the right; T past a sentence."""
    near = np.arange(len(sentence))[:, None] + np.array([-step, 0, step])
    inside = np.pad(sentence, step, constant_values=-1)[near + step] == sentence[:, None]
    return np.where(inside, near, len(sentence))


def to_stream(tokens: Tokens, clause: Array, tokenizer: Tokenizer) -> Stream:
    pieces, size = spell(tokens, tokenizer)
    return Stream(pieces, np.repeat(tokens.sentence, size), np.repeat(clause, size))


@dataclass(frozen=True, eq=False)
class Tone:
    """The network's weights, the vectors of its pieces, and their tokenizer."""

    weights: dict[str, Array]
    table: Array
    tokenizer: Tokenizer

    def _pooled(self, stream: Stream) -> Array:
        """Return the (C, 2 D) maximum and mean of each clause's states."""
        states = self.table[stream.pieces]
        for number, step in enumerate(DILATIONS):
            layer = {name: self.weights[f"layers.{number}.{name}"] for name in ("weight", "bias")}
            given = layer | {"states": states, "window": window(stream.sentence, step)}
            (states,) = graphs.run("tone_layer", given)
        first = run_starts(stream.clause)
        lengths = np.diff(first, append=len(states)).astype(np.float32)[:, None]
        return np.hstack(
            [np.maximum.reduceat(states, first), np.add.reduceat(states, first) / lengths]
        )

    def read(self, whole: Stream) -> Array:
        """Return the clauses' (C, 2) logits: of a complaint, and of praise."""
        starts, weights = run_starts(whole.sentence), self.weights
        firsts = starts[np.unique(starts // BATCH_PIECES, return_index=True)[1]].tolist()
        parts = [Stream(*(of[a:b] for of in whole)) for a, b in pairwise([*firsts, None])]
        pooled = np.vstack(
            [np.zeros((0, 2 * WIDTH), np.float32), *in_parallel(self._pooled, parts)]
        )
        hidden = (pooled @ weights["output.0.weight"].T + weights["output.0.bias"]).clip(min=0)
        return hidden @ weights["output.2.weight"].T + weights["output.2.bias"]

    def save(self, folder: Path) -> None:
        table, scale = quantize(self.table)
        weights = {name: weight.astype(np.float16) for name, weight in self.weights.items()}
        save_file(weights | {"table": table, "scale": scale}, folder / checkpoint.WEIGHTS)
        self.tokenizer.save(str(folder / PIECES), pretty=False)


@cache
def load_tone(folder: Path = SHIPPED) -> Tone:
    with checkpoint.reading(folder):
        stored = load_file(folder / checkpoint.WEIGHTS)
        table = stored.pop("table") * stored.pop("scale")
        weights = {name: weight.astype(np.float32) for name, weight in stored.items()}
        return Tone(weights, table, Tokenizer.from_file(str(folder / PIECES)))
