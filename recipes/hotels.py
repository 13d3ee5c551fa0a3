"""Train checkpoints/hotels: python -m recipes.hotels DATA OUT STATE_FILE"""

from __future__ import annotations

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import torch
import torch.nn.functional as F
from torch import Tensor
from transformers import AutoModel, AutoTokenizer

import dmsc_core
from dmsc_core.ratings import vectors
from dmsc_core.ratings.domain import describe
from dmsc_core.ratings.fedar import Fedar, FedarConfig
from dmsc_core.ratings.fedar_task import Examples, FedarTask
from dmsc_core.ratings.fixed_calibration import calibrate
from dmsc_core.ratings.fixed_model import FixedModel
from dmsc_core.ratings.word_pieces import to_pieces
from dmsc_core.runtime.scaling import Platt
from dmsc_core.schema import Aspect, Scale
from dmsc_core.text import tokenize
from dmsc_core.training import calibration
from dmsc_core.training.loop import Schedule, fit
from recipes.common import card_in, record, report
from recipes.hotel_evidence import (
    ASPECTS,
    fill_unlabelled,
    read_evidence,
    read_oats,
    targets,
    with_floors,
)

STARS = Scale(1, 5)
VECTORS = "sentence-transformers/all-MiniLM-L6-v2", 192
SCHEDULE = Schedule(epochs=4, learning_rate=4e-3)
MENTION_SCHEDULE = Schedule(epochs=1, learning_rate=3e-3)
EVIDENCE_REPEATS = 3
MENTION_EVERY = 20  # the mention output's last training reads one rated review in so many


def encoder_vectors(name: str, dim: int) -> vectors.Vectors:
    """Return a Hugging Face encoder's word-piece table, cut to its first principal components."""
    tokenizer = AutoTokenizer.from_pretrained(name).backend_tokenizer
    tokenizer.no_padding()
    tokenizer.no_truncation()
    table = AutoModel.from_pretrained(name).get_input_embeddings().weight.detach()
    table = table - table.mean(0)
    components = torch.linalg.svd(table, full_matrices=False).Vh[:dim]
    return vectors.Vectors(tokenizer, vectors.as_stored(table @ components.T))


def hotel_tasks(data: Path, words: vectors.Vectors, every: int = 1) -> tuple[FedarTask, FedarTask]:
    """Return the whole model's training task, and a short one for its mention output alone.

    Both use rated reviews, with sentence labels from a teacher, and the sentence-labelled reviews.
    With `every`, only one rated review in so many is read.
    """
    train, dev = (
        pd.read_parquet(data / f"hotels/{name}.parquet")[::every] for name in ("train", "dev")
    )
    evidence, oats = read_evidence(data, "train"), read_oats(data)
    labelled = evidence + oats
    rated = pd.concat([train, dev], ignore_index=True)
    texts = [*rated.text, *(review.text for review in labelled)]
    tokens = tokenize(texts)
    rows = rated.reindex(range(len(rated) + len(labelled)))

    known = targets(tokens, dict(enumerate(labelled, start=len(rated))))
    trust = np.ones(len(known))
    trust[tokens.sentence[(tokens.text >= len(rated)) & (tokens.text < len(rows) - len(oats))]] = 3
    pieces = to_pieces(tokens, words.tokenizer, skip_function_words=True)
    examples = Examples(
        pieces,
        classes=STARS.classes(rows[list(ASPECTS)].to_numpy(float, na_value=np.nan)),
        overall=STARS.position(rows.overall.to_numpy(np.float32, na_value=np.nan)),
        weight=rows.weight.fillna(1).to_numpy(np.float32),
        sentence=tokens.sentence[pieces.token],
        about=fill_unlabelled(tokens, known, trust),
    )
    repeats = np.tile(len(rated) + np.arange(len(evidence)), EVIDENCE_REPEATS - 1)
    fitted = np.concatenate([np.arange(len(train)), np.arange(len(rated), len(rows)), repeats])
    torch.manual_seed(SCHEDULE.seed)
    network = Fedar(FedarConfig(), words.table, [STARS.size] * len(ASPECTS))
    whole = FedarTask(network, examples, fitted, np.arange(len(train), len(rated)))
    raised = replace(examples, about=with_floors(examples.about, tokens, texts))
    fewer = np.concatenate(
        [np.arange(0, len(train), MENTION_EVERY // every), fitted[len(train) :], repeats]
    )
    return whole, FedarTask(network, raised, fewer, dev=fewer[:0])


def fit_platt(logits: Tensor, mentioned: Tensor) -> Platt:
    """Return the Platt scaling of (N, K) mention logits, given the true mentions."""

    def loss(values: Tensor) -> Tensor:
        scaled = values[0].exp() * logits + 4 * values[1]
        return F.binary_cross_entropy_with_logits(scaled, mentioned, reduction="sum")

    log_slope, shift = calibration.minimise(loss, 2)
    return Platt(float(np.exp(log_slope)), 4 * shift)


def with_mentions(model: FixedModel, data: Path) -> FixedModel:
    """Train the mention output alone, and calibrate it. No rating changes."""
    task = replace(hotel_tasks(data, model.vectors, MENTION_EVERY)[1], network=model.network)
    model.network.requires_grad_(False).mention.requires_grad_(True)
    fit(task, MENTION_SCHEDULE, watch=report)
    model, dev = replace(model, weights=task.network.frozen()), read_evidence(data, "dev")
    logits = torch.from_numpy(model.encode([review.text for review in dev]).mention)
    mentioned = torch.tensor([review.mentions for review in dev], dtype=torch.float32)
    return replace(model, mention_scaling=fit_platt(logits, mentioned))


def main(data: Path, out: Path, state_file: Path) -> None:
    words = encoder_vectors(*VECTORS)
    task, _ = hotel_tasks(data, words)
    print(fit(task, SCHEDULE, state_file=state_file, watch=report))
    aspects = tuple(Aspect(name, STARS) for name in ASPECTS)
    model = calibrate(
        FixedModel(task.network.frozen(), words.tokenizer, aspects, mentions="trained"), task
    )
    domain = describe(pd.read_parquet(data / "hotels/train.parquet").text.tolist())
    replace(with_mentions(model, data), domain=domain).save(out, card_in(out))
    record(out, held_out=dmsc_core.evaluate(data / "hotels/test.parquet", out))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
