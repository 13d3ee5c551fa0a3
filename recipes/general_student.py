"""`general` distilled into six layers: python -m recipes.general_student DATA FOLDER STATE

The student keeps the teacher's word table and heads. Its layers learn, on unlabelled text, to give
the teacher's token states, and through those heads the teacher's outputs.
"""

import sys
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from dmsc_core.models import load_general_model
from dmsc_core.ratings.fedar import Batch
from dmsc_core.ratings.general_model import GeneralModel
from dmsc_core.ratings.general_network import General
from dmsc_core.ratings.general_reader import Reader
from dmsc_core.runtime.batching import by_length
from dmsc_core.runtime.bert import Bert
from dmsc_core.runtime.weights import load_weights
from dmsc_core.schema import Array
from dmsc_core.text import tokenize
from dmsc_core.topics.catalogue import read_catalogue
from dmsc_core.training.loop import DevScore, Schedule, fit
from recipes.aspect_data import public, written
from recipes.common import report
from recipes.general import calibrate, save
from recipes.statement_data import reviews_with_kinds

KEPT_LAYERS = (0, 2, 4, 7, 9, 11)
SCHEDULE = Schedule(4, 4e-4, weight_decay=0)
STEPS_A_ROUND, PIECES_A_STEP, NAMES_A_STEP = 600, 450, 8
ROWS_A_DOMAIN, HOTEL_ROWS, PHRASINGS = 2500, 800, 12_000


class Outputs(NamedTuple):
    """What the student must match, for S passages and Q names."""

    states: Tensor  # (P, D) of every piece of the passages and the names
    statement: Tensor  # (S, D / 2)
    kind: Tensor  # (S, C) logits
    mention: Tensor  # (S, Q) logits
    tone: Tensor  # (S, Q, 2) logits


def outputs(network: General, passages: Batch, names: Batch) -> Outputs:
    (inputs, mask), (name_inputs, name_mask) = network.embed(passages), network.embed(names)
    top, name_top = network.encoder(inputs, mask), network.encoder(name_inputs, name_mask)
    text = network.encode(passages, top, mask)
    queries = network.encode_names(names, name_top, name_mask)
    seen = network(text, network.spelling(passages), passages.mask, queries)
    return Outputs(
        torch.cat([top[mask], name_top[name_mask]]),
        network.statement_vectors(text.embedding),
        network.kind_logits(text.embedding),
        seen.mention,
        seen.tone,
    )


def distillation_loss(student: Outputs, teacher: Outputs) -> Tensor:
    """Return the loss, which is zero for a student that gives the teacher's outputs."""
    kinds, wanted_kinds = (own.kind.log_softmax(-1) for own in (student, teacher))
    return (
        2 * F.mse_loss(student.states, teacher.states) / teacher.states.var()
        + (student.statement - teacher.statement).square().sum(-1).mean()
        + F.kl_div(kinds, wanted_kinds, reduction="batchmean", log_target=True)
        + 0.2 * F.smooth_l1_loss(student.mention, teacher.mention)
        + 0.3 * F.smooth_l1_loss(student.tone, teacher.tone)
    )


def unlabelled(data: Path) -> tuple[list[str], list[str]]:
    """Return texts and aspect names, all from training splits."""
    rng = np.random.default_rng(0)

    def some(texts: list[str], count: int) -> list[str]:
        return [texts[at] for at in rng.permutation(len(texts))[:count]]

    domains = [domain for domain in [*public(data, "seen"), *written()] if domain.part("train")]
    texts = reviews_with_kinds(data).text.tolist()
    for domain in domains:
        texts += some([row.text for row in domain.part("train", short=True)], ROWS_A_DOMAIN)
    texts += some(pd.read_parquet(data / "hotels/train.parquet").text.tolist(), HOTEL_ROWS)
    lines = [line for part in read_catalogue().values() for line in part.statements]
    texts += some([text for line in lines for text in line.phrasings], PHRASINGS)
    texts += [text for text in texts if not text.isascii()]  # other languages are scarce
    names = [name for domain in domains for name in domain.names]
    names += [f"the {name}" for name in names]  # as `Reader.query` asks
    names += [line.key.rpartition("/")[2].replace("_", " ") for line in lines]
    return [text for text in texts if text.strip()], names


def first_student(teacher: GeneralModel) -> General:
    """Return the teacher in float32, with only `KEPT_LAYERS`, and all else frozen."""
    encoder = Bert(teacher.settings.encoder)
    network = General(teacher.settings.general, encoder)
    network.load_state_dict(load_weights(teacher.folder))
    network.requires_grad_(False).eval()
    encoder.layers = nn.ModuleList(encoder.layers[at] for at in KEPT_LAYERS).requires_grad_(True)
    encoder.shape = replace(encoder.shape, layers=len(KEPT_LAYERS))
    return network


class DistillationTask:
    """A step is some passages of like length, against some random names."""

    def __init__(self, teacher: Reader, student: General, texts: list[str], names: list[str]):
        self.teacher, self.student = teacher, student
        self.network = student.get_submodule("encoder")
        self.passages = teacher.pieces(teacher.split(texts).tokens)
        self.names = teacher.pieces(tokenize(names))
        rng = np.random.default_rng(0)
        order = rng.permutation(len(self.passages.lengths))
        groups = list(by_length(self.passages.lengths[order] + 2, budget=PIECES_A_STEP, most=64))
        self.groups = [order[groups[at]] for at in rng.permutation(len(groups))]
        self.planned = 0

    def parameter_groups(self, learning_rate: float) -> list[dict[str, Any]]:
        trained = [p for p in self.network.parameters() if p.requires_grad]
        return [{"params": trained, "lr": learning_rate}]

    def batches(self, rng: np.random.Generator) -> list[Array]:
        steps = range(self.planned, self.planned + STEPS_A_ROUND)
        self.planned = steps.stop
        return [self.groups[step % len(self.groups)] for step in steps]

    def loss(self, rows: Array) -> Tensor:
        device, asked = self.teacher.device, torch.randint(len(self.names.lengths), (NAMES_A_STEP,))
        given = self.passages.batch(rows, device), self.names.batch(asked.numpy(), device)
        with torch.no_grad():
            wanted = outputs(self.teacher.network, *given)
        return distillation_loss(outputs(self.student, *given), wanted)

    def check(self) -> DevScore | None:
        return None


def main(data: Path, folder: Path, state_file: Path) -> None:
    teacher = load_general_model("general")
    student = first_student(teacher)
    task = DistillationTask(teacher.reader, student, *unlabelled(data))
    fit(task, SCHEDULE, state_file=state_file, watch=report)
    save(Reader(student, teacher.reader.tokenizer), folder)
    calibrate(data, folder)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
