"""Train checkpoints/tone: python -m recipes.tone DATA OUT"""

from __future__ import annotations

import sys
from pathlib import Path
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from sklearn.metrics import average_precision_score
from torch import Tensor, nn

from dmsc_core.ratings.fixed_model import FixedModel
from dmsc_core.ratings.tone import DILATIONS, WIDTH, Stream, Tone, to_stream, window
from dmsc_core.ratings.vectors import Vectors
from dmsc_core.runtime.batching import ranges
from dmsc_core.runtime.checkpoint import read_manifest
from dmsc_core.runtime.weights import as_arrays
from dmsc_core.schema import Array
from dmsc_core.text import Tokens, clauses, tokenize
from dmsc_core.training.loop import DevScore, Schedule, fit
from recipes.common import report
from recipes.tone_data import Example, marked, oats, rated

SCHEDULE = Schedule(epochs=3, learning_rate=4e-3, weight_decay=0.05)
BATCH, WORD_DROPOUT, STARS_WEIGHT, RATED_SHARE = 160, 0.1, 1.0, 0.4


class ToneNetwork(nn.Module):
    """The network that `Tone` runs, for training."""

    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.ModuleList(nn.Linear(3 * WIDTH, WIDTH) for _ in DILATIONS)
        self.output = nn.Sequential(nn.Linear(2 * WIDTH, WIDTH), nn.ReLU(), nn.Linear(WIDTH, 2))

    def forward(self, states: Tensor, stream: Stream) -> Tensor:
        """Return the (C, 2) logits of a complaint and of praise, from (T, D) vectors of pieces."""
        for layer, step in zip(self.layers.children(), DILATIONS, strict=True):
            near = F.pad(states, (0, 0, 0, 1))[window(stream.sentence, step)]
            states = states + layer(near.flatten(1)).relu()
        lengths = torch.from_numpy(np.bincount(stream.clause))
        pooled = [torch.segment_reduce(states, how, lengths=lengths) for how in ("max", "mean")]
        return self.output(torch.cat(pooled, 1))


class ProjectedTone(nn.Module):
    """Its table is a projection of pretrained vectors, plus a change of each that it learns."""

    def __init__(self, pretrained: Tensor) -> None:
        super().__init__()
        self.pretrained = pretrained / pretrained.std()
        self.project = nn.Sequential(
            nn.Linear(pretrained.shape[1], 2 * WIDTH), nn.GELU(), nn.Linear(2 * WIDTH, WIDTH)
        )
        self.change = nn.Parameter(torch.zeros(len(pretrained), WIDTH))
        self.tone = ToneNetwork()

    def vectors(self, pieces: Tensor) -> Tensor:
        known = F.dropout(self.pretrained[pieces], 0.2, self.training)
        return self.project(known) + F.embedding(pieces, self.change)

    def forward(self, stream: Stream) -> Tensor:
        distinct, index = torch.from_numpy(stream.pieces).long().unique(return_inverse=True)
        states = F.embedding(index, self.vectors(distinct))
        if self.training:
            states = states * (torch.rand(len(states), 1) > WORD_DROPOUT)
        return self.tone(states, stream)


def clause_targets(examples: list[Example], tokens: Tokens, clause: Array) -> Array:
    """Return the (C, 2) targets of complaint and praise.

    A clause lacks a side if its text does, or if only the other is marked in it.
    """
    text = tokens.text[np.flatnonzero(np.diff(clause, prepend=-1))]
    targets = np.where(np.array([e.sides for e in examples])[text] == 0, 0, np.nan)
    row, start, end, side = np.array([(n, *s) for n, e in enumerate(examples) for s in e.spans]).T
    first, last = clause[tokens.at(row, start)], clause[tokens.at(row, end - 1)]
    single = (first == last) & (text[first] == row)
    targets[first[single]] = 0
    targets[first[single], side[single]] = 1
    return targets.astype(np.float32)


def _known_loss(logits: Tensor, targets: Tensor) -> Tensor:
    known = ~targets.isnan()
    return F.binary_cross_entropy_with_logits(logits[known], targets[known], reduction="sum")


class ToneTask:
    def __init__(self, words: Vectors, train: list[Example], dev: list[Example]) -> None:
        examples = train + dev
        tokens = tokenize([example.text for example in examples])
        clause = clauses(tokens)
        self.network = ProjectedTone(words.table)
        self.stream = to_stream(tokens, clause, words.tokenizer)
        self.first_clause = np.append(clause[tokens.bounds[:-1]], clause[-1] + 1)
        self.first_piece = np.searchsorted(self.stream.clause, self.first_clause)
        self.targets = torch.from_numpy(clause_targets(examples, tokens, clause))
        self.sides = torch.tensor([example.sides for example in examples])
        self.liked = torch.tensor([float(example.liked) for example in examples])
        self.train, self.dev = np.split(np.arange(len(examples)), [len(train)])

    def parameter_groups(self, learning_rate: float) -> list[dict[str, Any]]:
        weights = dict(self.network.named_parameters())
        inner = [weights.pop(n) for n in list(weights) if n.endswith("weight") and "layers" in n]
        return [
            {"params": [weights.pop("change")], "lr": learning_rate / 2},
            {"params": list(weights.values()), "lr": learning_rate},
            {"params": inner, "lr": learning_rate, "muon": True},
        ]

    def batches(self, rng: np.random.Generator) -> list[Array]:
        wanted = self.liked[self.train].isnan().numpy() | (
            rng.random(len(self.train)) < RATED_SHARE
        )
        return np.array_split(rng.permutation(self.train[wanted]), wanted.sum() // BATCH)

    def _read(self, rows: Array) -> tuple[Tensor, Tensor]:
        """Return the logits of these texts' clauses, and how many each text has."""
        at = ranges(self.first_piece[rows], np.diff(self.first_piece)[rows])
        pieces, sentence, clause = (of[at] for of in self.stream)
        stream = Stream(pieces, sentence, np.cumsum(np.diff(clause, prepend=-1) != 0) - 1)
        return self.network(stream), torch.from_numpy(np.diff(self.first_clause)[rows]).long()

    def loss(self, rows: Array) -> Tensor:
        logits, lengths = self._read(rows)
        targets = self.targets[ranges(self.first_clause[rows], lengths.numpy())]
        strongest = torch.segment_reduce(logits, "max", lengths=lengths)
        leaning = torch.segment_reduce(logits[:, 1] - logits[:, 0], "mean", lengths=lengths)
        marks = 0.5 * _known_loss(logits, targets) + _known_loss(strongest, self.sides[rows])
        return (marks + STARS_WEIGHT * _known_loss(leaning, self.liked[rows])) / len(rows)

    def check(self) -> DevScore:
        logits, lengths = self._read(self.dev)
        strongest, truth = (
            torch.segment_reduce(logits, "max", lengths=lengths),
            self.sides[self.dev],
        )
        loss = _known_loss(strongest, truth).item() / len(truth)
        right = ((strongest > 0) == (truth > 0)).all(1).float().mean().item()
        # The order alone matters: `PolarityCombiner` calibrates the logits.
        return DevScore(loss, right, merit=average_precision_score(truth, strongest))


def main(data: Path, out: Path) -> None:
    torch.manual_seed(SCHEDULE.seed)
    words = FixedModel.load(read_manifest("hotels")).vectors
    train, dev = [*marked(data), *rated(data)], list(oats(data, held_out=True))
    task = ToneTask(words, *([e for e in part if e.text.strip()] for part in (train, dev)))
    fit(task, SCHEDULE, watch=report)
    out.mkdir(exist_ok=True)
    table = task.network.vectors(torch.arange(len(words.table)))
    Tone(as_arrays(task.network.tone.state_dict()), table.numpy(force=True), words.tokenizer).save(
        out
    )


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
